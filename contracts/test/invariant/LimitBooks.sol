// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../../src/Types.sol";
import {Tabs} from "./Tabs.sol";
import {Flow} from "./mocks/Witness.sol";

/// @title Judges amounts: by caps, budgets and approvals
abstract contract LimitBooks is Tabs {
    /// @dev One call to a venue may pull twice, so all of a batch's pulls count as one call.
    function _judgeCaps(address asset, Move[] memory moves) internal {
        Spent memory spent;
        bool pulled;
        for (uint256 i; i < moves.length; ++i) {
            if (!_spends(moves[i], asset)) continue;
            spent.amount += moves[i].amount;
            if (moves[i].flow == Flow.Paid || !pulled) ++spent.count;
            pulled = pulled || moves[i].flow != Flow.Paid;
        }
        if (spent.count == 0) return;
        Spent storage today = _today(asset);
        today.amount += spent.amount;
        today.count += spent.count;
        uint256 total = _tab().total[asset] += spent.amount;

        (bool listed, AssetLimit memory limit) = _limit(asset);
        _keep(listed, "2: an asset with no limit left");
        _keep(limit.maxPerTx == UNLIMITED || spent.amount <= limit.maxPerTx, "1: over the per-transaction cap");
        _keep(limit.maxDaily == UNLIMITED || today.amount <= limit.maxDaily, "1: over the daily cap");
        _keep(limit.maxTotal == UNLIMITED || total <= limit.maxTotal, "1: over the lifetime cap");
        _keep(today.count <= limit.maxTxCount, "1: over the count");
        if (spent.amount == limit.maxPerTx || today.amount == limit.maxDaily) _saw("spent a cap exactly");
        if (limit.askFrom == UNLIMITED || spent.amount < limit.askFrom) return;
        for (uint256 i; i < moves.length; ++i) {
            if (_spends(moves[i], asset)) _judgeHeld(moves, i);
        }
    }

    /// @dev A week's budget is seldom used up, so the meter is also held to having forgotten nothing.
    function _judgeBudgets(Move[] memory moves) internal {
        Budget[] memory budgets = _terms().budgets;
        if (budgets.length == 0) return;
        uint256[] memory billed = meter.spentOf(address(account), _tab().permissionData);
        for (uint256 i; i < budgets.length; ++i) {
            _judgeBudget(budgets[i], moves);
            uint256 spent = _tab().budgets[_budgetKey(budgets[i])];
            _keep(billed[i] * _unitOf(budgets[i]) >= spent, "budgets: more remains than the period's spending leaves");
        }
    }

    /// @dev The books count dollars more finely than a budget does.
    function _unitOf(Budget memory budget) internal pure returns (uint256) {
        return budget.asset == DOLLAR ? MICRODOLLAR : 1;
    }

    /// @dev A budget counts what leaves while it is in force, through any change of its cap.
    function _judgeBudget(Budget memory budget, Move[] memory moves) private {
        bool inDollars = budget.asset == DOLLAR;
        uint256 spent;
        for (uint256 i; i < moves.length; ++i) {
            Move memory move = moves[i];
            if (!_spends(move, inDollars ? move.asset : budget.asset) || isReceipt[move.asset]) continue;
            if (budget.payee != address(0) && (move.flow != Flow.Paid || move.party != budget.payee)) continue;
            if (inDollars) _keep(_hasPrice(move.asset), "budgets: billed in dollars with no price");
            spent += inDollars ? move.amount * worth[move.asset] : move.amount;
        }
        if (spent == 0) return;
        if (budget.period != Period.Once) spent = _tab().budgets[_budgetKey(budget)] += spent;
        uint256 cap = budget.cap * _unitOf(budget);
        _keep(spent <= cap, "budgets: over one");
        if (spent == cap) _saw("spent a budget exactly");
        if (inDollars) _saw("budgeted dollars");
        if (budget.payee != address(0)) _saw("budgeted a payee");
        _saw("budgeted ", ["a batch", "an hour", "a day", "a week", "a month"][uint256(budget.period)]);
    }

    function _budgetKey(Budget memory budget) internal view returns (bytes32) {
        return keccak256(abi.encode(budget.asset, budget.payee, budget.period, _endOf(budget.period)));
    }

    /// @dev The moves like move `index` need one approval together, and use up the smallest that will do.
    function _judgeHeld(Move[] memory moves, uint256 index) private {
        Move memory move = moves[index];
        uint256 share;
        for (uint256 i; i < moves.length; ++i) {
            if (moves[i].flow != move.flow || moves[i].asset != move.asset || moves[i].party != move.party) continue;
            if (i < index) return;
            share += moves[i].amount;
        }
        Leave[] storage open = _approvals(move.asset, move.party);
        uint256 best = open.length;
        for (uint256 i; i < open.length; ++i) {
            Approval memory it = open[i].approval;
            if (it.maxAmount < share || block.timestamp > it.validUntil || !_isFor(it, move, moves)) continue;
            if (open[i].appointment != 0 && open[i].appointment != appointment) continue;
            if (best == open.length || it.maxAmount < open[best].approval.maxAmount) best = i;
        }
        _keep(best != open.length, "ask first: a held action had no live approval");
        if (best == open.length) return;
        _saw(open[best].appointment == 0 ? bytes32("used an approval") : bytes32("used a member's approval"));
        if (move.flow != Flow.Paid) _saw("used an approval at a venue");
        open[best] = open[open.length - 1];
        open.pop();
    }

    function _isFor(Approval memory it, Move memory move, Move[] memory moves) private view returns (bool) {
        if (move.flow == Flow.Paid) return it.operation == Operation.Pay;
        if (move.party == rogue) return it.operation != Operation.Pay;
        if (it.operation != _operationAt(move.party, move.asset)) return false;
        if (it.operation != Operation.Swap) return true;
        for (uint256 i; i < moves.length; ++i) {
            if (moves[i].flow != Flow.Traded) continue;
            if (moves[i].asset == _wrapped(it.asset) && moves[i].party == _wrapped(it.bought)) return true;
        }
        return false;
    }

    function _operationAt(address venue, address asset) internal view returns (Operation) {
        if (venue == ENTRY_POINT) return Operation.Deposit;
        if (venue == weth) return asset == NATIVE ? Operation.Wrap : Operation.Unwrap;
        if (venue == lender) return Operation.Supply;
        return venue == address(positions) ? Operation.AddLiquidity : Operation.Swap;
    }

    function _wrapped(address asset) private view returns (address) {
        return asset == NATIVE ? weth : asset;
    }
}
