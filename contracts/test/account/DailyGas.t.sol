// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Ordering.sol";

/// @notice A budget of one operation a day, which has been spent.
contract DailyGasTest is Ordering {
    function setUp() public override {
        super.setUp();
        (permission.gasBudget, permission.gasIsDaily) = (0.001 ether, true);
        _apply();
        _submit(_bundledPayment());
    }

    function test_AnyoneRenewsItOnceInEachUtcDay() public {
        vm.warp(MIDNIGHT + 1 days - 1);
        _refusesRenewal(_overLimit(Rule.GasBudget));
        _skip(1);
        _submitFails(_bundledPayment(), "AA23 reverted (or OOG)");
        uint40 version = _version();
        account.renewDailyGas();
        vm.assertEq(_version(), version);
        _submit(_bundledPayment());
        _refusesRenewal(_overLimit(Rule.GasBudget));
        vm.assertEq(_state().gasBudgetLeft, 0);
    }

    function test_UnusedDaysDoNotAddUp() public {
        _skip(5 days);
        account.renewDailyGas();
        _submit(_bundledPayment());
        _submitFails(_bundledPayment(), "AA23 reverted (or OOG)");
    }

    function test_OnlyADailyBudgetIsRenewed() public {
        permission.gasIsDaily = false;
        _apply();
        _skip(1 days);
        _refusesRenewal(_overLimit(Rule.GasBudget));
    }

    function test_NotWhileTheAgentIsFrozenStoppedOrRevoked() public {
        _skip(1 days);
        _freeze();
        _refusesRenewal(_violation(Rule.Frozen));
        _unfreeze();
        _stop();
        _refusesRenewal(_violation(Rule.Frozen));
        _unfreeze();
        _revoke();
        _refusesRenewal(_violation(Rule.Revoked));
    }

    function test_TheOwnersRenewalIsThatDaysToo() public {
        _skip(1 days);
        _order(abi.encodeCall(hub.renewGasBudget, (_at(_version()))));
        _submit(_bundledPayment());
        _refusesRenewal(_overLimit(Rule.GasBudget));
    }

    function test_NewPayeesKeepItDaily() public {
        _order(abi.encodeCall(hub.setRecipients, (_list(address(account)), _version(), _list(ALICE))));
        _skip(1 days);
        account.renewDailyGas();
        vm.assertEq(_state().gasBudgetLeft, 0.001 ether);
    }

    function test_AnUnfreezingSkipsANonceOnlyWhereThereIsABudget() public {
        _stop();
        _unfreeze();
        vm.assertEq(BUNDLING.getNonce(address(account), 0), 2);
        permission.gasBudget = 0;
        _apply();
        _stop();
        _unfreeze();
        vm.assertEq(BUNDLING.getNonce(address(account), 0), 2);
    }

    function _refusesRenewal(bytes memory reason) private {
        _callFails(STRANGER, address(account), abi.encodeCall(account.renewDailyGas, ()), reason);
    }
}
