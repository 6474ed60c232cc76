// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {Approval, Operation, Rule, Step, Verdict} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IMeter} from "../interfaces/IMeter.sol";
import {IOwners} from "../interfaces/IOwners.sol";
import {Steps} from "../lib/Steps.sol";
import {deny} from "../lib/Verdicts.sol";

/// @title Leave for held actions
/// @dev An approval is for one kind of action, so that leave to swap on a router can't be spent as a payment to it.
abstract contract Approvals is IMeter {
    using Steps for Step;

    struct Stored {
        uint128 maxAmount;
        uint40 validUntil;
        uint32 era;
        uint32 role;
        Operation operation;
        address bought;
    }

    // For one asset and counterparty, at once.
    uint256 private constant MAX_OPEN = 16;
    uint256 private constant NONE = type(uint256).max;

    mapping(address account => mapping(address asset => mapping(address counterparty => Stored[]))) private _approvals;

    /// @inheritdoc IMeter
    function approve(OpenApproval calldata open) external {
        Approval calldata it = open.approval;
        Stored[] storage list = _approvals[msg.sender][it.asset][it.counterparty];
        if (it.validUntil < block.timestamp) {
            delete _approvals[msg.sender][it.asset][it.counterparty];
            return;
        }
        uint256 free;
        while (free < list.length && _isLive(msg.sender, list[free], open.era)) ++free;
        if (free == MAX_OPEN) revert TooManyApprovals();
        if (free == list.length) list.push();
        list[free] = Stored(it.maxAmount, it.validUntil, open.era, open.role, it.operation, it.bought);
    }

    /// @inheritdoc IMeter
    function approvalsOf(address account, uint32 era, address asset, address counterparty)
        external
        view
        returns (Approval[] memory live)
    {
        Stored[] storage list = _approvals[account][asset][counterparty];
        uint256 count;
        for (uint256 i; i < list.length; ++i) {
            if (_isLive(account, list[i], era)) ++count;
        }
        live = new Approval[](count);
        for (uint256 i = list.length; count != 0;) {
            Stored storage it = list[--i];
            if (!_isLive(account, it, era)) continue;
            live[--count] = Approval(asset, counterparty, it.maxAmount, it.validUntil, it.operation, it.bought);
        }
    }

    /// @dev In a held batch, the calls of one kind to one counterparty need one approval together. They take the
    /// smallest that will do.
    function _useApprovals(address asset, Step[] memory steps, uint32 era, bool record) internal {
        for (uint256 i; i < steps.length; ++i) {
            (uint256 share, bool isFirst) = _share(asset, steps, i);
            if (!isFirst) continue;
            Stored[] storage list = _approvals[msg.sender][asset][steps[i].counterparty];
            (uint256 best, uint256 largest) = _best(list, steps[i], share, era);
            if (best == NONE) deny(Verdict(Rule.NeedsApproval, i, asset, steps[i].counterparty, share, largest, 0));
            if (!record) continue;
            delete list[best];
            emit ApprovalUsed(msg.sender, asset, steps[i].counterparty);
        }
    }

    /// @dev What the calls like call `index` spend together, and whether it is the first of them.
    function _share(address asset, Step[] memory steps, uint256 index) private pure returns (uint256 share, bool) {
        if (!steps[index].spends(asset)) return (0, false);
        (Operation operation, address bought) = _kind(steps[index]);
        for (uint256 i; i < steps.length; ++i) {
            if (!steps[i].spends(asset) || steps[i].counterparty != steps[index].counterparty) continue;
            if (!_isKind(steps[i], operation, bought)) continue;
            if (i < index) return (0, false);
            share = Math.saturatingAdd(share, steps[i].bill(asset));
        }
        return (share, true);
    }

    function _best(Stored[] storage list, Step memory step, uint256 share, uint32 era)
        private
        view
        returns (uint256 best, uint256 largest)
    {
        best = NONE;
        for (uint256 i; i < list.length; ++i) {
            Stored storage it = list[i];
            if (!_isLive(msg.sender, it, era) || !_isKind(step, it.operation, it.bought)) continue;
            largest = Math.max(largest, it.maxAmount);
            if (it.maxAmount >= share && (best == NONE || it.maxAmount < list[best].maxAmount)) best = i;
        }
    }

    function _isKind(Step memory step, Operation operation, address bought) private pure returns (bool) {
        (Operation its, address itBuys) = _kind(step);
        return its == operation && itBuys == bought;
    }

    /// @dev Cheques are a payment.
    function _kind(Step memory step) private pure returns (Operation, address bought) {
        if (step.operation == Operation.Swap) bought = step.asset1;
        return (step.pays() ? Operation.Pay : step.operation, bought);
    }

    function _isLive(address account, Stored storage it, uint32 era) private view returns (bool) {
        if (block.timestamp > it.validUntil || it.era != era) return false;
        return it.role == 0 || IOwners(IAgentAccount(account).hub()).hasRole(IAgentAccount(account).owner(), it.role);
    }
}
