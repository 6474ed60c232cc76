// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../../src/Types.sol";
import {IOwners} from "../../src/interfaces/IOwners.sol";
import {Tally} from "./Tally.sol";
import {World} from "./World.sol";
import {Flow} from "./mocks/Witness.sol";

/// @title What the owner ordered for each account, and what it has spent
/// @dev No figure here comes from our contracts, and no rule from their libraries.
abstract contract Tabs is World, Tally {
    struct Move {
        Flow flow;
        address asset;
        address party;
        uint256 amount;
    }

    struct Spent {
        uint256 amount;
        uint256 count;
    }

    /// @param appointment Of the member who gave it, or zero for the owner.
    struct Leave {
        Approval approval;
        uint256 appointment;
    }

    struct Chequebook {
        address token;
        address payee;
        uint256 amount;
        uint256 count;
        uint256 writtenAt;
        uint256 era;
        // A bit for each cheque.
        uint256 cashed;
    }

    struct Tab {
        Permission permission;
        address signer;
        address permissionData;
        bool frozen;
        // Frozen by nothing but a stop that nobody has copied, so that it can still pay fees.
        bool onlyStopped;
        bool revoked;
        uint256 fees;
        uint256 gasRenewedOn;
        // A freeze, a stop or a rotation starts a new era, and so leaves the approvals and cheques behind.
        uint256 era;
        mapping(uint256 era => mapping(address asset => mapping(address party => Leave[]))) approvals;
        mapping(bytes32 anchor => Chequebook) chequebooks;
        mapping(address asset => mapping(uint256 day => Spent)) daily;
        mapping(address asset => uint256) total;
        mapping(bytes32 budgetAndPeriod => uint256) budgets;
        // The transaction under way.
        Move[] moves;
        uint256 expectedBalance;
        uint256 expectedDeposit;
        // For the agent's use.
        bytes32 permissionId;
        uint256 position;
    }

    // The member's role. Its key is zero while they have none.
    IOwners.Member internal role;
    uint256 internal appointment;

    mapping(address account => Tab) private _tabs;

    /// @dev Of the account whose turn it is.
    function _tab() internal view returns (Tab storage) {
        return _tabs[address(account)];
    }

    function _otherTab() internal view returns (Tab storage) {
        return _tabs[address(other)];
    }

    function _terms() internal view returns (Permission storage) {
        return _tab().permission;
    }

    function _today(address asset) internal view returns (Spent storage) {
        return _tab().daily[asset][block.timestamp / 1 days];
    }

    function _approvals(address asset, address party) internal view returns (Leave[] storage) {
        return _tab().approvals[_tab().era][asset][party];
    }

    function _limit(address asset) internal view returns (bool listed, AssetLimit memory limit) {
        AssetLimit[] storage limits = _terms().assets;
        for (uint256 i; i < limits.length; ++i) {
            if (limits[i].asset == asset) return (true, limits[i]);
        }
    }

    function _isListed(address asset) internal view returns (bool listed) {
        (listed,) = _limit(asset);
    }

    function _venue(address target) internal view returns (bool listed, Action action) {
        Venue[] storage venues = _terms().venues;
        for (uint256 i; i < venues.length; ++i) {
            if (venues[i].target == target) return (true, venues[i].action);
        }
    }

    function _mayUse(address venue) internal view returns (bool listed) {
        (listed,) = _venue(venue);
    }

    function _isLive() internal view returns (bool) {
        return !_tab().revoked && !_tab().frozen && block.timestamp <= _terms().validUntil;
    }

    function _isWithinHours() internal view returns (bool) {
        uint256 from = _terms().activeFrom;
        uint256 length = (_terms().activeUntil + 1 days - from) % 1 days;
        return length == 0 || (block.timestamp - from) % 1 days < length;
    }

    function _hasFeed(address asset) internal view returns (bool) {
        (, AssetLimit memory limit) = _limit(asset);
        return limit.feed > DOLLAR;
    }

    function _hasPrice(address asset) internal view returns (bool) {
        (, AssetLimit memory limit) = _limit(asset);
        if (limit.feed <= DOLLAR) return limit.feed == DOLLAR;
        return block.timestamp - feedsUpdatedAt <= limit.feedMaxAge && block.timestamp >= sequencerTrustedFrom;
    }

    function _isRouter(address venue) internal view returns (bool) {
        return venue == router || venue == oldRouter;
    }

    function _spends(Move memory move, address asset) internal pure returns (bool) {
        return move.asset == asset && move.flow <= Flow.Deposited;
    }
}
