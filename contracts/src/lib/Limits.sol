// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {AssetLimit, Rule, UNLIMITED, UNLIMITED_COUNT, Usage} from "../Types.sol";
import {PermissionData} from "./PermissionData.sol";

/// @title The rules of time and amount, shared by enforcement and by the views that the agent's tools read
library Limits {
    using PermissionData for bytes;

    /// @notice What stops the agent from doing anything at all just now, if anything does.
    function standing(bytes memory terms, bool revoked, bool frozen) internal view returns (Rule) {
        if (revoked) return Rule.Revoked;
        if (frozen) return Rule.Frozen;
        if (block.timestamp > terms.validUntil()) return Rule.Expired;
        if (!_isActive(terms)) return Rule.OutsideHours;
        return Rule.None;
    }

    /// @notice The first cap that `count` calls spending `amount` in all would break, with what was attempted and what
    /// is left. Caps that waiting won't lift come first.
    function breach(AssetLimit memory limit, Usage memory usage, uint256 amount, uint256 count)
        internal
        pure
        returns (Rule, uint256, uint256)
    {
        (uint256 total, uint256 daily, uint256 calls) = remaining(limit, usage);
        if (amount > limit.maxPerTx && limit.maxPerTx != UNLIMITED) return (Rule.PerTxCap, amount, limit.maxPerTx);
        if (amount > total) return (Rule.LifetimeCap, amount, total);
        if (amount > daily) return (Rule.DailyCap, amount, daily);
        if (count > calls) return (Rule.CountCap, count, calls);
        return (Rule.None, 0, 0);
    }

    /// @notice What is left of the lifetime, daily and count caps. Unlimited is the greatest `uint256`.
    function remaining(AssetLimit memory limit, Usage memory usage)
        internal
        pure
        returns (uint256 total, uint256 daily, uint256 calls)
    {
        total = _left(limit.maxTotal, usage.total, UNLIMITED);
        daily = _left(limit.maxDaily, usage.today, UNLIMITED);
        calls = _left(limit.maxTxCount, usage.countToday, UNLIMITED_COUNT);
    }

    /// @notice Whether spending `amount` at once waits for the owner.
    function holds(AssetLimit memory limit, uint256 amount) internal pure returns (bool) {
        return limit.askFrom != UNLIMITED && amount >= limit.askFrom;
    }

    /// @notice The current UTC day, counted from 1970.
    function today() internal view returns (uint256) {
        unchecked {
            return block.timestamp / 1 days;
        }
    }

    function _isActive(bytes memory terms) private view returns (bool) {
        (uint256 from, uint256 until) = terms.activeHours();
        uint256 second = block.timestamp % 1 days;
        if (from < until) return second >= from && second < until;
        // The span wraps midnight. With both ends at zero, that is the whole day.
        return second >= from || second < until;
    }

    function _left(uint256 cap, uint256 used, uint256 unlimited) private pure returns (uint256) {
        return cap == unlimited ? type(uint256).max : Math.zeroFloorSub(cap, used);
    }
}
