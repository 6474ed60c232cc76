// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibCall} from "solady/utils/LibCall.sol";
import {CONTRACTS_VERSION, Status} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IMeter} from "../interfaces/IMeter.sol";
import {IResolver} from "../interfaces/IResolver.sol";
import {stopsOf} from "../interfaces/IStops.sol";
import {deployed} from "../lib/Deployed.sol";
import {Ids} from "../lib/Ids.sol";

/// @title An account's storage and identity
/// @dev The hub and the first owner are the clone's immutable arguments, so the account's address commits to both.
abstract contract AccountBase is IAgentAccount {
    /// @dev `day` is the UTC day that `today` and `countToday` belong to.
    struct StoredUsage {
        uint96 today;
        uint96 total;
        uint32 countToday;
        uint32 day;
    }

    IResolver internal immutable RESOLVER;
    IMeter internal immutable METER;

    // One slot, and all that a freeze or a revocation writes. The agent acts only while its owner's stops number `_stops`.
    address internal _signer;
    bool internal _frozen;
    bool internal _revoked;
    uint40 internal _changes;
    uint40 internal _stops;

    // `_validUntil` and `_gasBudget` repeat the permission, so that ERC-4337 validation reads nothing but this storage.
    address internal _permissionData;
    uint40 internal _validUntil;
    uint32 internal _createdAt;
    uint16 internal _number;
    bool internal _handedOver;

    uint96 internal _gasBudget;
    uint96 internal _gasSpent;
    uint32 internal _gasRenewedOn;
    uint32 internal _era;

    // Read only once the account has been handed over, which spares each payment a slot.
    address internal _laterOwner;

    mapping(address asset => StoredUsage) internal _usage;

    bool internal transient _executing;
    bool internal transient _rotatedInThisTransaction;

    constructor(IResolver resolver, IMeter meter) {
        RESOLVER = IResolver(deployed(address(resolver)));
        METER = IMeter(deployed(address(meter)));
    }

    /// @inheritdoc IAgentAccount
    function contractsVersion() external pure returns (uint256) {
        return CONTRACTS_VERSION;
    }

    /// @inheritdoc IAgentAccount
    function signer() external view returns (address) {
        return _signer;
    }

    /// @inheritdoc IAgentAccount
    function status() external view returns (Status memory it) {
        bool isStopped = _isStopped();
        (it.signer, it.frozen, it.revoked, it.version) = (_signer, _frozen || isStopped, _revoked, _version());
        (it.number, it.createdAt, it.permissionData, it.gasSpent) = (_number, _createdAt, _permissionData, _gasSpent);
        (it.owner, it.era, it.stopUncopied) = (owner(), _era, isStopped && !_frozen);
    }

    /// @inheritdoc IAgentAccount
    function hub() public view returns (address) {
        return _cloneArgument(0);
    }

    /// @inheritdoc IAgentAccount
    function owner() public view returns (address) {
        return _handedOver ? _laterOwner : _cloneArgument(20);
    }

    /// @inheritdoc IAgentAccount
    function agentId() public view returns (bytes32) {
        return Ids.agentId(address(this));
    }

    /// @inheritdoc IAgentAccount
    function permissionId() public view returns (bytes32) {
        return Ids.permissionId(address(this));
    }

    /// @dev With the owner's epoch in it, a stop voids whatever names the version, and need not touch the account.
    function _version() internal view returns (uint40) {
        (, uint40 epoch) = _stopsAndEpoch();
        unchecked {
            return _changes + epoch;
        }
    }

    function _isStopped() internal view returns (bool) {
        (uint40 stops,) = _stopsAndEpoch();
        return stops != _stops;
    }

    function _stopsAndEpoch() internal view returns (uint40, uint40) {
        return stopsOf(hub()).stopsAndEpoch(owner());
    }

    /// @dev Ends this call with the resolver's answer to it, from a call that can change nothing.
    function _askResolver() internal view {
        bytes memory answer = LibCall.staticCallContract(address(RESOLVER), msg.data);
        assembly ("memory-safe") {
            return(add(answer, 32), mload(answer))
        }
    }

    function _requireHub() internal view {
        if (msg.sender != hub()) revert Unauthorized(msg.sender);
    }

    function _requireOwnerOrHub() internal view {
        if (msg.sender != hub() && msg.sender != owner()) revert Unauthorized(msg.sender);
    }

    /// @dev They follow ERC-1167's 45 bytes. Every action reads them, so it allocates nothing.
    function _cloneArgument(uint256 offset) private view returns (address argument) {
        assembly ("memory-safe") {
            extcodecopy(address(), 0, add(45, offset), 20)
            argument := shr(96, mload(0))
        }
    }
}
