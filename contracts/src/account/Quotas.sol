// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {AssetLimit, Permission, Rule, Step, UNLIMITED, UNLIMITED_COUNT, Usage, Verdict} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {Permissions} from "../lib/Permissions.sol";
import {Steps} from "../lib/Steps.sol";
import {deny} from "../lib/Verdicts.sol";
import {AccountBase} from "./AccountBase.sol";

/// @title The rules that depend on time and usage: standing, caps and approvals
/// @dev Usage is kept by asset, apart from the permission, so no change of limits or key resets it.
abstract contract Quotas is AccountBase {
    using Steps for Step;
    using Steps for Step[];

    /// @inheritdoc IAgentAccount
    function usageOf(address asset) public view returns (Usage memory usage) {
        StoredUsage storage stored = _usage[asset];
        usage.total = stored.total;
        if (stored.day == _today()) (usage.today, usage.countToday) = (stored.today, stored.countToday);
    }

    /// @inheritdoc IAgentAccount
    function approvalOf(address asset, address counterparty)
        public
        view
        returns (uint128 maxAmount, uint40 validUntil)
    {
        StoredApproval storage approval = _approvals[asset][counterparty];
        if (approval.epoch != _approvalEpoch) return (0, 0);
        if (block.timestamp > approval.validUntil) return (0, 0);
        return (approval.maxAmount, approval.validUntil);
    }

    /// @dev What stops the agent from doing anything at all just now, if anything does.
    function _standing(Permission memory p) internal view returns (Rule) {
        if (_revoked) return Rule.Revoked;
        if (_frozen) return Rule.Frozen;
        if (block.timestamp > p.validUntil) return Rule.Expired;
        if (!Permissions.isActiveAt(p, block.timestamp)) return Rule.OutsideHours;
        return Rule.None;
    }

    function _requireStanding(Permission memory p) internal view {
        Rule rule = _standing(p);
        if (rule == Rule.None) return;
        Verdict memory verdict;
        verdict.rule = rule;
        if (rule == Rule.Expired) (verdict.attempted, verdict.allowed) = (block.timestamp, p.validUntil);
        if (rule == Rule.OutsideHours) {
            uint256 opening = _today() * 1 days + p.activeFrom;
            verdict.retryAt = opening > block.timestamp ? opening : opening + 1 days;
        }
        deny(verdict);
    }

    /// @dev The first cap that `count` calls spending `amount` in all would break, with what was attempted and what is
    /// left. Caps that waiting won't lift come first.
    function _breach(AssetLimit memory limit, uint256 amount, uint256 count)
        internal
        view
        returns (Rule, uint256, uint256)
    {
        uint256 perTx = _left(limit.maxPerTx, 0, UNLIMITED);
        (uint256 total, uint256 daily, uint256 calls) = _remaining(limit);
        if (amount > perTx) return (Rule.PerTxCap, amount, perTx);
        if (amount > total) return (Rule.LifetimeCap, amount, total);
        if (amount > daily) return (Rule.DailyCap, amount, daily);
        if (count > calls) return (Rule.CountCap, count, calls);
        return (Rule.None, 0, 0);
    }

    /// @dev What is left of the lifetime, daily and count caps. Unlimited is the greatest `uint256`.
    function _remaining(AssetLimit memory limit) internal view returns (uint256 total, uint256 daily, uint256 calls) {
        Usage memory usage = usageOf(limit.asset);
        total = _left(limit.maxTotal, usage.total, UNLIMITED);
        daily = _left(limit.maxDaily, usage.today, UNLIMITED);
        calls = _left(limit.maxTxCount, usage.countToday, UNLIMITED_COUNT);
    }

    /// @dev Approvals are judged last, so that the owner is never asked for an action that a cap would stop anyway.
    function _requireQuota(Permission memory p, Step[] memory steps) internal view {
        bool anyHeld;
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory limit = p.assets[i];
            (uint256 amount, uint256 count, uint256 lastIndex) = steps.total(limit.asset);
            if (count == 0) continue;
            _requireCaps(limit, amount, count, lastIndex);
            anyHeld = anyHeld || _isHeld(limit, amount);
        }
        if (!anyHeld) return;
        for (uint256 i; i < p.assets.length; ++i) {
            (uint256 amount,,) = steps.total(p.assets[i].asset);
            if (_isHeld(p.assets[i], amount)) _requireApprovals(p.assets[i].asset, steps);
        }
    }

    /// @dev Records a batch that has passed `_requireQuota`, before any of it runs. Nothing is ever refunded.
    function _charge(Permission memory p, Step[] memory steps) internal {
        for (uint256 i; i < p.assets.length; ++i) {
            address asset = p.assets[i].asset;
            (uint256 amount, uint256 count,) = steps.total(asset);
            if (count == 0) continue;
            Usage memory usage = usageOf(asset);
            _usage[asset] = StoredUsage({
                today: uint96(_addUpTo(usage.today, amount, UNLIMITED)),
                total: uint96(_addUpTo(usage.total, amount, UNLIMITED)),
                countToday: uint32(_addUpTo(usage.countToday, count, UNLIMITED_COUNT)),
                day: uint32(_today())
            });
            if (_isHeld(p.assets[i], amount)) _useApprovals(asset, steps);
        }
    }

    function _isHeld(AssetLimit memory limit, uint256 amount) internal pure returns (bool) {
        return limit.askFrom != UNLIMITED && amount >= limit.askFrom;
    }

    function _isApproved(address asset, address counterparty, uint256 amount) internal view returns (bool) {
        (uint256 maxAmount, uint256 validUntil) = approvalOf(asset, counterparty);
        return validUntil != 0 && amount <= maxAmount;
    }

    function _today() internal view returns (uint256) {
        return block.timestamp / 1 days;
    }

    function _requireCaps(AssetLimit memory limit, uint256 amount, uint256 count, uint256 callIndex) private view {
        (Rule rule, uint256 attempted, uint256 allowed) = _breach(limit, amount, count);
        if (rule == Rule.None) return;
        uint256 resetsAt = rule == Rule.DailyCap || rule == Rule.CountCap ? (_today() + 1) * 1 days : 0;
        deny(Verdict(rule, callIndex, limit.asset, address(0), attempted, allowed, resetsAt));
    }

    /// @dev In a held batch, each counterparty's share needs an approval of its own.
    function _requireApprovals(address asset, Step[] memory steps) private view {
        for (uint256 i; i < steps.length; ++i) {
            if (!steps[i].spends(asset)) continue;
            address counterparty = steps[i].counterparty;
            uint256 share = steps.totalTo(asset, counterparty);
            if (_isApproved(asset, counterparty, share)) continue;
            (uint256 approved,) = approvalOf(asset, counterparty);
            deny(Verdict(Rule.NeedsApproval, i, asset, counterparty, share, approved, 0));
        }
    }

    function _useApprovals(address asset, Step[] memory steps) private {
        for (uint256 i; i < steps.length; ++i) {
            address counterparty = steps[i].counterparty;
            if (!steps[i].spends(asset) || _approvals[asset][counterparty].validUntil == 0) continue;
            delete _approvals[asset][counterparty];
            emit ApprovalUsed(asset, counterparty);
        }
    }

    function _left(uint256 cap, uint256 used, uint256 unlimited) private pure returns (uint256) {
        return cap == unlimited ? type(uint256).max : Math.zeroFloorSub(cap, used);
    }

    /// @dev Only unlimited spending can reach `most`, and any cap set afterwards then leaves nothing.
    function _addUpTo(uint256 used, uint256 more, uint256 most) private pure returns (uint256) {
        return Math.min(Math.saturatingAdd(used, more), most);
    }
}
