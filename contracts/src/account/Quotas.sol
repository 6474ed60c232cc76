// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {Approval, AssetLimit, Rule, Step, UNLIMITED, UNLIMITED_COUNT, Usage, Verdict} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {Limits} from "../lib/Limits.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Steps} from "../lib/Steps.sol";
import {deny} from "../lib/Verdicts.sol";
import {AccountBase} from "./AccountBase.sol";

/// @title Enforces the rules that depend on the account's state: its standing and caps, and the meter's
/// @dev Usage is kept by asset, apart from the permission, so no change of limits or key resets it.
abstract contract Quotas is AccountBase {
    using Limits for AssetLimit;
    using PermissionData for bytes;

    using Steps for Step[];

    /// @inheritdoc IAgentAccount
    function usageOf(address asset) public view returns (Usage memory usage) {
        StoredUsage storage stored = _usage[asset];
        usage.total = stored.total;
        if (stored.day == Limits.today()) (usage.today, usage.countToday) = (stored.today, stored.countToday);
    }

    /// @inheritdoc IAgentAccount
    function approvalOf(address, address) external view returns (uint128, uint40) {
        _askResolver();
    }

    /// @inheritdoc IAgentAccount
    function approvalsOf(address, address) external view returns (Approval[] memory) {
        _askResolver();
    }

    function _requireStanding(bytes memory terms) internal view {
        Rule rule = Limits.standing(terms, _revoked, _frozen || _isStopped());
        if (rule == Rule.None) return;
        Verdict memory verdict;
        verdict.rule = rule;
        if (rule == Rule.Expired) (verdict.attempted, verdict.allowed) = (block.timestamp, terms.validUntil());
        if (rule == Rule.OutsideHours) {
            (uint256 from,) = terms.activeHours();
            uint256 opening = Limits.today() * 1 days + from;
            verdict.retryAt = opening > block.timestamp ? opening : opening + 1 days;
        }
        deny(verdict);
    }

    /// @dev Denies a batch that breaks a cap or a budget, or lacks an approval. With `record`, also bills it; nothing is
    /// ever refunded.
    function _bill(bytes memory terms, Step[] memory steps, bool record) internal {
        uint256 assets = terms.assetCount();
        // Bit i is set if asset i waits for the owner.
        uint256 held;
        for (uint256 i; i < assets; ++i) {
            (uint256 amount, uint256 count, uint256 lastIndex) = steps.total(terms.assetAt(i));
            if (count == 0) continue;
            AssetLimit memory limit = terms.limitAt(i);
            Usage memory usage = usageOf(limit.asset);
            _requireCaps(limit, usage, amount, count, lastIndex);
            if (record) _addUsage(limit.asset, usage, amount, count);
            if (limit.holds(amount)) held |= 1 << i;
        }
        if (held != 0 || terms.budgetCount() != 0) METER.bill(_permissionData, steps, held, _era, record);
    }

    function _requireCaps(AssetLimit memory limit, Usage memory usage, uint256 amount, uint256 count, uint256 callIndex)
        private
        view
    {
        (Rule rule, uint256 attempted, uint256 allowed) = limit.breach(usage, amount, count);
        if (rule == Rule.None) return;
        uint256 resetsAt = rule == Rule.DailyCap || rule == Rule.CountCap ? (Limits.today() + 1) * 1 days : 0;
        deny(Verdict(rule, callIndex, limit.asset, address(0), attempted, allowed, resetsAt));
    }

    function _addUsage(address asset, Usage memory usage, uint256 amount, uint256 count) private {
        uint96 today = uint96(_addUpTo(usage.today, amount, UNLIMITED));
        uint96 total = uint96(_addUpTo(usage.total, amount, UNLIMITED));
        uint32 calls = uint32(_addUpTo(usage.countToday, count, UNLIMITED_COUNT));
        uint32 day = uint32(Limits.today());
        StoredUsage storage stored = _usage[asset];
        (stored.today, stored.total, stored.countToday, stored.day) = (today, total, calls, day);
    }

    /// @dev Only unlimited spending can reach `most`, and any cap set afterwards then leaves nothing.
    function _addUpTo(uint256 used, uint256 more, uint256 most) private pure returns (uint256) {
        return Math.min(Math.saturatingAdd(used, more), most);
    }
}
