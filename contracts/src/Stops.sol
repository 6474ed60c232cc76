// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {MAX_GUARDIANS} from "./Types.sol";
import {IOldHub} from "./interfaces/IOld.sol";
import {IStops} from "./interfaces/IStops.sol";
import {advanced} from "./lib/Serials.sol";

/// @title Counts each owner's stops, for every account to read before it acts
/// @notice It has no admin, and nothing here can undo a stop.
contract Stops is IStops {
    address private immutable HUB;
    IOldHub private immutable OLD_HUB;

    mapping(address owner => Record) private _records;
    mapping(address owner => address[]) private _guardians;

    constructor(IOldHub oldHub) {
        HUB = msg.sender;
        OLD_HUB = oldHub;
    }

    receive() external payable {
        if (msg.value != 0) revert ValueRefused();
        stop(msg.sender);
    }

    /// @inheritdoc IStops
    function stopFor(address owner, address by) external {
        _requireHub();
        if (!_records[owner].hasAccounts) revert NoAccounts(owner);
        _count(owner, by);
    }

    /// @inheritdoc IStops
    function setGuardians(address owner, uint40 version, address[] calldata guardians) external {
        if (msg.sender != owner) _requireHub();
        uint40 current = _records[owner].guardiansVersion;
        if (version != current) revert StaleVersion(version, current);
        _guardians[owner] = guardians;
        _noteGuardians(owner);
    }

    /// @inheritdoc IStops
    function addGuardian(address owner, address guardian) external {
        _requireHub();
        if (_isGuardian(owner, guardian)) return;
        _guardians[owner].push(guardian);
        _noteGuardians(owner);
    }

    /// @inheritdoc IStops
    function mark(address owner) external returns (Record memory) {
        if (msg.sender != HUB) requireGuardian(owner, msg.sender);
        _records[owner].hasAccounts = true;
        return _records[owner];
    }

    /// @inheritdoc IStops
    function recordOf(address owner) external view returns (Record memory) {
        return _records[owner];
    }

    /// @inheritdoc IStops
    function stopsAndEpoch(address owner) external view returns (uint40, uint40) {
        Record storage record = _records[owner];
        return (record.count, record.epoch);
    }

    /// @inheritdoc IStops
    function guardiansOf(address owner) external view returns (address[] memory) {
        return _guardians[owner];
    }

    /// @inheritdoc IStops
    /// @dev It catches no failure of the old hub's, or a wallet's gas estimate could find a limit that skips that call.
    function stop(address owner) public {
        _count(owner, msg.sender);
        bool hasOld = _hasOldAccounts(owner);
        if (hasOld && _isOldGuardian(owner)) return OLD_HUB.freezeAll(owner);
        // Most likely the wrong wallet, whose holder must not believe that their agents have stopped.
        if (!_records[owner].hasAccounts) {
            if (hasOld) revert OnlyOldAccounts(owner);
            revert NoAccounts(owner);
        }
        if (hasOld) emit OldHubNotReached(owner);
    }

    /// @inheritdoc IStops
    function requireGuardian(address owner, address by) public view {
        if (by != owner && !_isGuardian(owner, by)) revert NotGuardian(owner, by);
    }

    function _count(address owner, address by) private {
        requireGuardian(owner, by);
        Record storage record = _records[owner];
        unchecked {
            ++record.count;
            if (by == owner) ++record.ownCount;
        }
        record.epoch = advanced(record.epoch);
        emit Stopped(owner, by, record.epoch);
    }

    function _noteGuardians(address owner) private {
        if (_guardians[owner].length > MAX_GUARDIANS) revert TooManyGuardians();
        _records[owner].guardiansVersion = advanced(_records[owner].guardiansVersion);
        emit GuardiansSet(owner, _guardians[owner]);
    }

    function _hasOldAccounts(address owner) private view returns (bool) {
        if (address(OLD_HUB).code.length == 0) return false;
        (, uint256 total) = OLD_HUB.accountsOf(owner, 0, 0);
        return total != 0;
    }

    function _isOldGuardian(address owner) private view returns (bool) {
        address[] memory guardians = OLD_HUB.guardiansOf(owner);
        for (uint256 i; i < guardians.length; ++i) {
            if (guardians[i] == address(this)) return true;
        }
        return false;
    }

    function _isGuardian(address owner, address key) private view returns (bool) {
        address[] storage guardians = _guardians[owner];
        for (uint256 i; i < guardians.length; ++i) {
            if (guardians[i] == key) return true;
        }
        return false;
    }

    function _requireHub() private view {
        if (msg.sender != HUB) revert Unauthorized(msg.sender);
    }
}
