// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {Budget, DOLLAR, Period, Rule, Step, Verdict} from "../Types.sol";
import {IMeter} from "../interfaces/IMeter.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Prices} from "../lib/Prices.sol";
import {Steps} from "../lib/Steps.sol";
import {Verdicts} from "../lib/Verdicts.sol";
import {Periods} from "./Periods.sol";

/// @title Caps by period, by payee and in dollars
/// @dev A counter belongs to its asset, payee and period, and not to the permission, so no change of limits resets it.
abstract contract Budgets is IMeter {
    using PermissionData for bytes;
    using Prices for bytes;
    using Steps for Step;

    /// @dev `spent` is within a cap, and belongs to the period that ends at `end`.
    struct Counter {
        uint96 spent;
        uint40 end;
    }

    uint256 private constant NO_BOUND = type(uint256).max;

    mapping(bytes32 key => Counter) private _counters;

    /// @inheritdoc IMeter
    function spentOf(address account, address permissionData) external view returns (uint256[] memory spent) {
        bytes memory terms = PermissionData.read(permissionData);
        spent = new uint256[](terms.budgetCount());
        for (uint256 i; i < spent.length; ++i) {
            spent[i] = _spent(account, terms.budgetAt(i));
        }
    }

    /// @inheritdoc IMeter
    function boundsOf(address account, address permissionData, address asset, address payee)
        external
        view
        returns (Bounds memory bounds)
    {
        bytes memory terms = PermissionData.read(permissionData);
        bounds = Bounds(NO_BOUND, NO_BOUND, NO_BOUND, false);
        for (uint256 i; i < terms.budgetCount(); ++i) {
            Budget memory budget = terms.budgetAt(i);
            if (budget.asset != asset && budget.asset != DOLLAR) continue;
            bounds.isCapped = true;
            if (budget.payee != address(0) && budget.payee != payee) continue;
            uint256 cap = budget.cap;
            uint256 left = Math.zeroFloorSub(cap, _spent(account, budget));
            if (budget.asset == DOLLAR) (cap, left) = (terms.boughtBy(asset, cap), terms.boughtBy(asset, left));
            if (budget.period == Period.Once) {
                bounds.perTx = Math.min(bounds.perTx, cap);
            } else {
                bounds.daily = Math.min(bounds.daily, budget.period == Period.Hour ? 24 * cap : cap);
                bounds.left = Math.min(bounds.left, left);
            }
        }
    }

    function _billBudgets(bytes memory terms, Step[] memory steps, bool record) internal {
        // Each is read at most once, however many budgets are in dollars.
        uint256[] memory dollars = new uint256[](steps.length);
        for (uint256 i; i < terms.budgetCount(); ++i) {
            Budget memory budget = terms.budgetAt(i);
            (uint256 amount, uint256 lastIndex) = _share(terms, budget, steps, dollars);
            if (amount == 0) continue;
            uint256 spent = _spent(msg.sender, budget);
            _requireRoom(budget, lastIndex, amount, Math.zeroFloorSub(budget.cap, spent));
            if (!record || budget.period == Period.Once) continue;
            _counters[_key(msg.sender, budget)] = Counter(uint96(spent + amount), uint40(Periods.end(budget.period)));
        }
    }

    /// @dev What the batch takes of a budget, and its last call that takes any.
    function _share(bytes memory terms, Budget memory budget, Step[] memory steps, uint256[] memory dollars)
        private
        view
        returns (uint256 amount, uint256 lastIndex)
    {
        for (uint256 i; i < steps.length; ++i) {
            Step memory step = steps[i];
            if (budget.payee != address(0) && !(step.pays() && step.counterparty == budget.payee)) continue;
            if (budget.asset == DOLLAR && dollars[i] == 0) dollars[i] = _dollars(terms, i, step);
            uint256 part = budget.asset == DOLLAR ? dollars[i] : step.bill(budget.asset);
            if (part != 0) (amount, lastIndex) = (Math.saturatingAdd(amount, part), i);
        }
    }

    function _dollars(bytes memory terms, uint256 index, Step memory step) private view returns (uint256 dollars) {
        uint256 amount = step.bill(step.asset0);
        if (amount != 0) dollars = terms.dollarsOf(index, step.asset0, amount);
        amount = step.asset1 == step.asset0 ? 0 : step.bill(step.asset1);
        if (amount != 0) dollars = Math.saturatingAdd(dollars, terms.dollarsOf(index, step.asset1, amount));
    }

    function _requireRoom(Budget memory budget, uint256 callIndex, uint256 amount, uint256 left) private view {
        if (amount <= left) return;
        uint256 resetsAt = Periods.end(budget.period);
        Verdict memory verdict = Verdict(Rule.OverBudget, callIndex, budget.asset, budget.payee, amount, left, resetsAt);
        Verdicts.raise(verdict, abi.encode(budget.period));
    }

    function _spent(address account, Budget memory budget) private view returns (uint256) {
        if (budget.period == Period.Once) return 0;
        Counter storage counter = _counters[_key(account, budget)];
        return block.timestamp < counter.end ? counter.spent : 0;
    }

    function _key(address account, Budget memory budget) private pure returns (bytes32) {
        return keccak256(abi.encode(account, budget.asset, budget.payee, budget.period));
    }
}
