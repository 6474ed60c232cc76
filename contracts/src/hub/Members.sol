// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, MAX_MEMBERS, Status} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IOwners} from "../interfaces/IOwners.sol";
import {advanced} from "../lib/Serials.sol";
import {Relay} from "./Relay.sol";

/// @title People who may approve held actions for an owner, up to an amount
abstract contract Members is Relay {
    // So that a member can't save up many days' approvals for one day.
    uint256 private constant MAX_APPROVAL_LIFE = 1 days;

    mapping(address owner => Seat[]) internal _seats;
    mapping(address owner => uint40) private _teamChanges;
    mapping(address owner => uint32) private _roles;

    /// @inheritdoc IOwners
    function setMember(uint40 version, Member calldata member) external {
        address owner = _giver();
        _acceptTeamChange(owner, version);
        if (member.key == owner || _isAgentKey(owner, member.key)) revert InvalidMember(member.key);
        (bool isSeated, uint256 index) = _seatOf(owner, member.key);
        if (index == MAX_MEMBERS) revert TooManyMembers();
        Seat storage seat = isSeated ? _seats[owner][index] : _seats[owner].push();
        if (seat.member.asset != member.asset) seat.approvedToday = 0;
        (seat.member, seat.role) = (member, ++_roles[owner]);
        emit MemberSet(owner, member);
    }

    /// @inheritdoc IOwners
    function removeMember(address key) external {
        address owner = _giver();
        _noteTeamChange(owner);
        _unseat(owner, key);
    }

    /// @inheritdoc IOwners
    function hasRole(address owner, uint32 role) external view returns (bool) {
        Seat[] storage seats = _seats[owner];
        for (uint256 i; i < seats.length; ++i) {
            if (seats[i].role == role) return true;
        }
        return false;
    }

    /// @dev Bills a member for an approval, and returns their role.
    function _billMember(address owner, address key, Approval calldata approval) internal returns (uint32) {
        (bool isSeated, uint256 index) = _seatOf(owner, key);
        if (!isSeated) revert Unauthorized(key);
        Seat storage seat = _seats[owner][index];
        uint32 today = uint32(block.timestamp / 1 days);
        uint256 approved = uint256(seat.day == today ? seat.approvedToday : 0) + approval.maxAmount;
        if (approval.asset != seat.member.asset || approval.counterparty == key) revert BeyondRole(key);
        if (approval.maxAmount > seat.member.maxPerTx || approved > seat.member.maxDaily) revert BeyondRole(key);
        // A time in the past would cancel the owner's approvals too.
        if (approval.validUntil < block.timestamp || approval.validUntil > block.timestamp + MAX_APPROVAL_LIFE) {
            revert BeyondRole(key);
        }
        (seat.day, seat.approvedToday) = (today, uint96(approved));
        return seat.role;
    }

    function _requireNoMember(address owner, address agentKey) internal view {
        (bool isSeated,) = _seatOf(owner, agentKey);
        if (isSeated) revert InvalidMember(agentKey);
    }

    function _unseat(address owner, address key) internal {
        (bool isSeated, uint256 index) = _seatOf(owner, key);
        if (!isSeated) return;
        Seat[] storage seats = _seats[owner];
        seats[index] = seats[seats.length - 1];
        seats.pop();
        emit MemberRemoved(owner, key);
    }

    function _teamVersion(address owner) internal view returns (uint40) {
        (, uint40 epoch) = _stops().stopsAndEpoch(owner);
        unchecked {
            return _teamChanges[owner] + epoch;
        }
    }

    function _acceptTeamChange(address owner, uint40 version) internal {
        if (version != _teamVersion(owner)) revert StaleVersion(version, _teamVersion(owner));
        _noteTeamChange(owner);
    }

    function _noteTeamChange(address owner) internal {
        _teamChanges[owner] = advanced(_teamChanges[owner]);
    }

    /// @dev Where the member sits, or else the end of the list.
    function _seatOf(address owner, address key) private view returns (bool, uint256 index) {
        Seat[] storage seats = _seats[owner];
        for (; index < seats.length; ++index) {
            if (seats[index].member.key == key) return (true, index);
        }
        return (false, index);
    }

    function _isAgentKey(address owner, address key) private view returns (bool) {
        address[] storage accounts = _accounts[owner];
        for (uint256 i; i < accounts.length; ++i) {
            if (IAgentAccount(accounts[i]).signer() != key) continue;
            Status memory status = IAgentAccount(accounts[i]).status();
            if (!status.revoked && status.owner == owner) return true;
        }
        return false;
    }
}
