// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IOwners} from "../interfaces/IOwners.sol";
import {Members} from "./Members.sol";

/// @title A change of owner, after a delay in which the owner can veto it
/// @dev It mends a lost key. A stolen one withdraws at once, and needs none of this.
abstract contract Successions is Members {
    uint256 private constant OWNERS_DELAY = 2 days;
    uint256 private constant RECOVERYS_DELAY = 14 days;

    mapping(address owner => address) private _recovery;
    mapping(address owner => Succession) private _successions;
    mapping(address owner => uint16) private _handedOver;

    /// @inheritdoc IOwners
    function setRecovery(uint40 version, address recovery) external {
        address owner = _giver();
        _acceptTeamChange(owner, version);
        _recovery[owner] = recovery;
        emit RecoverySet(owner, recovery);
        if (_successions[owner].byRecovery) _cancel(owner);
    }

    /// @inheritdoc IOwners
    function nameHeir(uint40 version, address heir) external {
        address owner = _giver();
        _acceptTeamChange(owner, version);
        _name(owner, heir, false);
    }

    /// @inheritdoc IOwners
    function recover(address owner, address heir) external {
        address caller = _giver();
        if (caller != _recovery[owner]) revert NotRecovery(owner, caller);
        Succession memory standing = successionOf(owner);
        // The owner's own heir needs nothing more from the owner.
        if (standing.accepted && !standing.byRecovery) revert InvalidHeir(heir);
        _name(owner, heir, true);
    }

    /// @inheritdoc IOwners
    function acceptOwnership(address owner) external {
        address heir = _giver();
        if (successionOf(owner).heir != heir) revert NoSuccession(owner);
        _successions[owner].accepted = true;
        emit HeirAccepted(owner, heir);
    }

    /// @inheritdoc IOwners
    function cancelSuccession() external {
        address owner = _giver();
        _noteTeamChange(owner);
        _cancel(owner);
    }

    /// @inheritdoc IOwners
    function handOver(address owner, uint256 count) external {
        Succession memory succession = successionOf(owner);
        if (!succession.accepted || block.timestamp < succession.readyAt) revert SuccessionNotReady(owner);
        address[] storage accounts = _accounts[owner];
        uint256 next = _handedOver[owner];
        uint256 end = Math.min(Math.saturatingAdd(next, count), accounts.length);
        _handedOver[owner] = uint16(end);
        _stops().mark(succession.heir);
        for (; next < end; ++next) {
            IAgentAccount account = IAgentAccount(accounts[next]);
            _unseat(succession.heir, account.signer());
            account.handOver(succession.heir, _list(succession.heir, address(account)));
        }
        if (end < accounts.length) return;
        delete _successions[owner];
        delete _recovery[owner];
        delete _seats[owner];
        _noteTeamChange(owner);
    }

    /// @inheritdoc IOwners
    function teamOf(address owner) external view returns (Team memory team) {
        (team.version, team.isSafe, team.recovery) = (_teamVersion(owner), _isSafe[owner], _recovery[owner]);
        (team.handedOver, team.succession, team.seats) = (_handedOver[owner], successionOf(owner), _seats[owner]);
    }

    /// @inheritdoc IOwners
    function successionOf(address owner) public view returns (Succession memory none) {
        Succession storage succession = _successions[owner];
        if (succession.readyAt != 0 && succession.ownStops == _stops().recordOf(owner).ownCount) return succession;
    }

    function _name(address owner, address heir, bool byRecovery) private {
        if (heir == address(0) || heir == owner) revert InvalidHeir(heir);
        uint40 readyAt = uint40(block.timestamp + (byRecovery ? RECOVERYS_DELAY : OWNERS_DELAY));
        // Marked, so that the owner's veto by a plain transfer can't revert.
        _successions[owner] = Succession(heir, readyAt, _stops().mark(owner).ownCount, byRecovery, false);
        emit HeirNamed(owner, heir, readyAt, byRecovery);
    }

    function _cancel(address owner) private {
        delete _successions[owner];
        emit SuccessionCancelled(owner);
    }
}
