// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IToolViews} from "../../src/interfaces/IToolViews.sol";
import "../support/Ordering.sol";

/// @dev It is noon on Friday, 4 October 2024.
contract BudgetsTest is Ordering {
    function setUp() public override {
        super.setUp();
        (permission.assets[0].maxPerTx, permission.assets[0].maxDaily) = (UNLIMITED, UNLIMITED);
        permission.validUntil = NEVER;
    }

    // The calendar.

    function test_AnHourEndsOnTheHour() public {
        _budget(usdc, address(0), Period.Hour, 5e6);
        _fillsUntil(MIDNIGHT + 12 hours + 59 minutes, MIDNIGHT + 13 hours);
        _fillsUntil(MIDNIGHT + 13 hours, MIDNIGHT + 14 hours);
    }

    function test_APayeesDayEndsAtMidnight() public {
        _budget(usdc, ALICE, Period.Day, 5e6);
        _fillsUntil(MIDNIGHT + 12 hours, MIDNIGHT + 1 days);
        _fillsUntil(MIDNIGHT + 1 days, MIDNIGHT + 2 days);
    }

    function test_AWeekEndsAsMondayBegins() public {
        _budget(usdc, address(0), Period.Week, 5e6);
        _fillsUntil(MIDNIGHT + 12 hours, MIDNIGHT + 3 days);
        _fillsUntil(MIDNIGHT + 3 days, MIDNIGHT + 10 days);
    }

    function test_AMonthEndsOnTheFirstWhateverItsLength() public {
        _budget(usdc, address(0), Period.Month, 5e6);
        // The first of October 2024 to the first of March 2025, and then February 2028.
        uint16[6] memory firsts = [20_001, 20_028, 20_058, 20_089, 20_120, 20_148];
        for (uint256 i = 1; i < firsts.length; ++i) {
            _fillsUntil(uint256(firsts[i - 1]) * 1 days, uint256(firsts[i]) * 1 days);
        }
        _fillsUntil(21_215 days, 21_244 days);
    }

    function test_ADenialNamesTheBudget() public {
        _budget(usdc, address(0), Period.Hour, 9e6);
        _budget(usdc, BOB, Period.Week, 5e6);
        _passes(_pay(usdc, BOB, 2e6));
        Call[] memory calls = _then(_calls(_pay(usdc, BOB, 1e6), _pay(usdc, BOB, 2e6 + 1)), _pay(usdc, ALICE, 1));
        Verdict memory expected = Verdict(Rule.OverBudget, 1, usdc, BOB, 3e6 + 1, 3e6, MIDNIGHT + 3 days);
        _assertVerdict(_denied(calls, Rule.OverBudget), expected);
        bytes memory reason = abi.encodeWithSelector(IAgentAccount.ConstraintViolated.selector, expected, Period.Week);
        _callFails(agent, address(account), _encode(account.executeBatchAsAgent.selector, calls), reason);
    }

    // What counts.

    function test_ABudgetCountsItsOwnAssetAndAccount() public {
        _budget(usdc, address(0), Period.Week, 5e6);
        _passes(_pay(NATIVE, ALICE, 1 ether));
        _passes(_calls(_pay(usdc, ALICE, 2e6), _pay(usdc, BOB, 3e6)));
        _denied(_pay(usdc, BOB, 1), Rule.OverBudget);
        account = _create();
        IMintable(usdc).mint(address(account), 5e6);
        _passes(_pay(usdc, BOB, 5e6));
    }

    function test_EachPayeeHasTheirOwnShareWithinTheWhole() public {
        _budget(usdc, address(0), Period.Month, 10e6);
        _budget(usdc, ALICE, Period.Month, 4e6);
        _budget(usdc, BOB, Period.Month, 7e6);
        _passes(_calls(_pay(usdc, ALICE, 4e6), _pay(usdc, BOB, 5e6)));
        vm.assertEq(_denied(_pay(usdc, ALICE, 1), Rule.OverBudget).counterparty, ALICE);
        vm.assertEq(_denied(_pay(usdc, BOB, 1e6 + 1), Rule.OverBudget).counterparty, address(0));
        uint256[] memory spent = _state().budgetsSpent;
        vm.assertEq(abi.encodePacked(spent), abi.encode(9e6, 4e6, 5e6));
    }

    function test_APayeesCapForOneBatchKeepsNoCount() public {
        _budget(usdc, ALICE, Period.Once, 5e6);
        _assertVerdict(
            _denied(_calls(_pay(usdc, ALICE, 5e6), _pay(usdc, ALICE, 1)), Rule.OverBudget),
            Verdict(Rule.OverBudget, 1, usdc, ALICE, 5e6 + 1, 5e6, 0)
        );
        _passes(_pay(usdc, ALICE, 5e6));
        _passes(_calls(_pay(usdc, ALICE, 5e6), _pay(usdc, BOB, 6e6)));
    }

    function test_AGasDepositCountsButIsNoPayment() public {
        permission.recipients = [ENTRY_POINT];
        _budget(NATIVE, address(0), Period.Week, 10);
        _budget(NATIVE, ENTRY_POINT, Period.Week, 1);
        Call memory deposit = Call(ENTRY_POINT, 10, abi.encodeCall(IEntryPoint.depositTo, (address(account))));
        _passes(deposit);
        _denied(deposit, Rule.OverBudget);
    }

    function test_TheBundlerRouteIsBilledToo() public {
        permission.gasBudget = 1 ether;
        _budget(usdc, address(0), Period.Week, 1e6);
        _submit(_bundledPayment());
        _submit(_bundledPayment());
        vm.assertEq(_balance(usdc, ALICE), 1e6);
    }

    function test_TheOwnerIsNotAskedForWhatABudgetStops() public {
        permission.assets[0].askFrom = 1e6;
        _budget(usdc, address(0), Period.Week, 5e6);
        _denied(_pay(usdc, ALICE, 5e6 + 1), Rule.OverBudget);
        _denied(_pay(usdc, ALICE, 5e6), Rule.NeedsApproval);
    }

    // Changes.

    function test_ACounterOutlivesNewLimitsAKeyAndAStop() public {
        _budget(usdc, address(0), Period.Month, 5e6);
        _passes(_pay(usdc, ALICE, 4e6));
        delete permission.budgets;
        _apply();
        _budget(usdc, address(0), Period.Month, 3e6);
        _assertFigures(_denied(_pay(usdc, ALICE, 1), Rule.OverBudget), 1, 0);
        _passes(_pay(NATIVE, ALICE, 1));
        permission.budgets[0].cap = 6e6;
        _apply();
        _stop();
        agent = STRANGER;
        _rotate(agent, true, _version());
        _assertFigures(_denied(_pay(usdc, ALICE, 3e6), Rule.OverBudget), 3e6, 2e6);
    }

    function test_NewPayeesKeepTheBudgetsOfThoseWhoStay() public {
        _budget(usdc, address(0), Period.Month, 9e6);
        _budget(usdc, ALICE, Period.Day, 2e6);
        _budget(NATIVE, ALICE, Period.Day, 3);
        _budget(usdc, BOB, Period.Week, 4e6);
        Budget[] memory all = permission.budgets;
        _passes(_pay(usdc, BOB, 4e6));

        _payOnly(_list(BOB, ALICE));
        _assertBudgets(abi.encode(all[0], all[3], all[1], all[2]));
        _payOnly(_list(BOB, BOB));
        _assertBudgets(abi.encode(all[0], all[3]));
        _denied(_pay(usdc, BOB, 1), Rule.OverBudget);
        _payOnly(_list(ALICE));
        _assertBudgets(abi.encode(all[0]));
        _passes(_pay(usdc, ALICE, 5e6));
    }

    // Validation.

    function test_RefusesABudgetThatMeansNothing() public {
        _refusesBudget(Budget(STRANGER, address(0), Period.Week, 1));
        _refusesBudget(Budget(usdc, STRANGER, Period.Week, 1));
        _refusesBudget(Budget(usdc, address(0), Period.Week, UNLIMITED));
        _refusesBudget(Budget(usdc, address(0), Period.Once, 1));
        _refusesBudget(Budget(usdc, address(0), Period.Day, 1));
        _budget(usdc, address(0), Period.Week, UNLIMITED - 1);
    }

    function test_RefusesBudgetsOutOfOrderOrTwice() public {
        _budget(NATIVE, address(0), Period.Week, 1);
        _refusesBudget(Budget(NATIVE, address(0), Period.Week, 2));
        _refusesBudget(Budget(NATIVE, address(0), Period.Hour, 1));
        _refusesBudget(Budget(usdc, address(0), Period.Month, 1));
        _budget(DOLLAR, address(0), Period.Once, 1);
        _refusesBudget(Budget(NATIVE, address(0), Period.Month, 1));
        _budget(usdc, BOB, Period.Once, 1);
        _refusesBudget(Budget(DOLLAR, ALICE, Period.Month, 1));
        _refusesBudget(Budget(DOLLAR, address(0), Period.Month, 1));
    }

    function test_RefusesMoreThan128() public {
        delete permission.recipients;
        for (uint160 payee = 1000; payee <= 1128; ++payee) {
            permission.recipients.push(address(payee));
            permission.budgets.push(Budget(usdc, address(payee), Period.Day, 1));
        }
        _assertFlaw(IPermissions.Flaw.TooManyBudgets);
        permission.budgets.pop();
        _apply();
        _denied(_pay(usdc, address(1127), 2), Rule.OverBudget);
    }

    // What the agent's tools are told.

    function test_TheToolsSeeTheLeastThatAnyBudgetLeaves() public {
        _budget(usdc, address(0), Period.Hour, 5e6);
        _budget(usdc, address(0), Period.Month, 8e6);
        _budget(NATIVE, address(0), Period.Month, 1);
        _budget(usdc, ALICE, Period.Day, 1);
        _passes(_pay(usdc, BOB, 4e6));
        vm.assertEq(_quota(), 1e6);
        _skip(1 hours);
        vm.assertEq(_quota(), 4e6);
        _stop();
        vm.assertEq(_quota(), 0);
        vm.assertFalse(IToolViews(address(account)).isAgentActive(account.agentId()));
    }

    function test_TheToolsAreNeverToldThatACappedAssetIsUnlimited() public {
        _apply();
        _assertTold(0, 0);
        _budget(usdc, ALICE, Period.Day, 1);
        _assertTold(0, UNLIMITED);
        delete permission.budgets;
        _budget(usdc, address(0), Period.Hour, 1e6);
        _assertTold(0, 24e6);
        _budget(usdc, address(0), Period.Week, 20e6);
        _assertTold(0, 20e6);
        _budget(usdc, address(0), Period.Month, 0);
        _assertTold(0, 1);
    }

    function test_CheckActionKnowsTheBudgets() public {
        _budget(usdc, address(0), Period.Week, 9e6);
        _budget(usdc, ALICE, Period.Once, 2e6);
        _budget(usdc, BOB, Period.Day, 5e6);
        vm.assertTrue(_checks(ALICE, 2e6, 0) && !_checks(ALICE, 2e6 + 1, 0));
        vm.assertTrue(_checks(BOB, 5e6, 0) && !_checks(BOB, 5e6 + 1, 0));
        vm.assertTrue(_checks(BOB, 5e6, 4e6) && !_checks(BOB, 5e6, 4e6 + 1));
    }

    function _budget(address asset, address payee, Period period, uint96 cap) private {
        permission.budgets.push(Budget(asset, payee, period, cap));
        _apply();
    }

    /// @dev A cap of 5 USDC is whole at `start`, and what is spent then counts until `end`.
    function _fillsUntil(uint256 start, uint256 end) private {
        vm.warp(start);
        _passes(_pay(usdc, ALICE, 2e6));
        vm.warp(end - 1);
        Verdict memory verdict = _denied(_pay(usdc, ALICE, 3e6 + 1), Rule.OverBudget);
        _assertFigures(verdict, 3e6 + 1, 3e6);
        vm.assertEq(verdict.retryAt, end);
        _passes(_pay(usdc, ALICE, 3e6));
    }

    function _refusesBudget(Budget memory budget) private {
        permission.budgets.push(budget);
        _assertFlaw(IPermissions.Flaw.BadBudget);
        permission.budgets.pop();
    }

    function _payOnly(address[] memory payees) private {
        _order(abi.encodeCall(hub.setRecipients, (_list(address(account)), _version(), payees)));
    }

    function _assertBudgets(bytes memory entries) private view {
        vm.assertEq(LibBytes.slice(abi.encode(_state().permission.budgets), 64), entries);
    }

    function _quota() private view returns (uint256 left) {
        (left,) = IToolViews(address(account)).getRemainingQuota(account.permissionId(), account.agentId(), usdc);
    }

    function _assertTold(uint256 perTx, uint256 daily) private view {
        (uint256 toldPerTx, uint256 toldDaily,,) =
            IToolViews(address(account)).assetLimits(account.permissionId(), usdc);
        vm.assertEq(abi.encode(toldPerTx, toldDaily), abi.encode(perTx, daily));
    }

    function _checks(address payee, uint256 amount, uint256 pending) private view returns (bool) {
        bytes32 action = keccak256(abi.encodePacked(usdc, IERC20.transfer.selector));
        bytes memory data = abi.encode(amount, usdc, usdc, block.chainid, payee, true);
        return IToolViews(address(account))
            .checkActionWithPending(account.agentId(), account.permissionId(), action, data, pending, 0);
    }
}
