// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IMeter} from "../../src/interfaces/IMeter.sol";
import "../support/Ordering.sol";

contract ApprovalsTest is Ordering {
    function setUp() public override {
        super.setUp();
        (permission.assets[0].askFrom, permission.assets[0].maxDaily) = (1e6, UNLIMITED);
        permission.assets[1].askFrom = 100;
        _apply();
    }

    function test_SeveralStandTogetherAndEachIsUsedOnce() public {
        bytes memory limits = _limits();
        bytes memory prepared = _approval(_leave(ALICE, 5e6));
        _approveHeld(usdc, ALICE, 5e6);
        _order(prepared);
        _order(limits);
        _passes(_pay(usdc, ALICE, 5e6));
        _passes(_pay(usdc, ALICE, 1e6));
        _denied(_pay(usdc, ALICE, 1e6), Rule.NeedsApproval);
    }

    function test_APaymentTakesTheSmallestThatWillDo() public {
        uint24[4] memory amounts = [uint24(6e6), 2e6, 4e6, 8e6];
        for (uint256 i; i < amounts.length; ++i) {
            _approveHeld(usdc, ALICE, amounts[i]);
        }
        vm.assertEq(_largest(), 8e6);
        _assertFigures(_denied(_pay(usdc, ALICE, 8e6 + 1), Rule.NeedsApproval), 8e6 + 1, 8e6);
        _passes(_pay(usdc, ALICE, 2e6 + 1));
        _passes(_pay(usdc, ALICE, 8e6));
        Approval[] memory open = account.approvalsOf(usdc, ALICE);
        vm.assertEq(LibBytes.slice(abi.encode(open), 64), abi.encode(_leave(ALICE, 6e6), _leave(ALICE, 2e6)));
        vm.assertEq(_largest(), 6e6);
    }

    function test_ABatchNeedsOneForEachPayeesSum() public {
        Call[] memory calls = _then(_calls(_pay(usdc, ALICE, 2e6), _pay(usdc, BOB, 1)), _pay(usdc, ALICE, 2e6));
        calls = _then(_then(_calls(_pay(NATIVE, ALICE, 99), calls[0]), calls[1]), calls[2]);
        _approveHeld(usdc, ALICE, 2e6);
        _approveHeld(usdc, ALICE, 2e6);
        _assertVerdict(_denied(calls, Rule.NeedsApproval), Verdict(Rule.NeedsApproval, 1, usdc, ALICE, 4e6, 2e6, 0));
        _approveHeld(usdc, ALICE, 4e6);
        vm.assertEq(_denied(calls, Rule.NeedsApproval).counterparty, BOB);
        _approveHeld(usdc, BOB, 1);
        _passes(calls);
        vm.assertEq(account.approvalsOf(usdc, ALICE).length, 2);
    }

    function test_OnlyTheHeldAssetOfABatchNeedsOne() public {
        Call[] memory calls = _calls(_pay(usdc, BOB, 1), _pay(NATIVE, ALICE, 100));
        vm.assertEq(_denied(calls, Rule.NeedsApproval).asset, NATIVE);
        _approveHeld(NATIVE, ALICE, 100);
        _passes(calls);
    }

    function test_OneOfAnotherKindIsOfNoUse() public {
        _approveHeld(usdc, ALICE, 5e6, Operation.Supply, address(0));
        _approveHeld(usdc, ALICE, 5e6, Operation.Swap, NATIVE);
        _approveHeld(usdc, ALICE, 5e6, Operation.Pay, usdc);
        _assertFigures(_denied(_pay(usdc, ALICE, 5e6), Rule.NeedsApproval), 5e6, 0);

        Call memory deposit = Call(ENTRY_POINT, 100, abi.encodeCall(IEntryPoint.depositTo, (address(account))));
        _approveHeld(NATIVE, ENTRY_POINT, 100);
        _denied(deposit, Rule.NeedsApproval);
        _approveHeld(NATIVE, ENTRY_POINT, 100, Operation.Deposit, address(0));
        _passes(deposit);
    }

    function test_SixteenAtOnceAndAUsedOrExpiredOneMakesRoom() public {
        for (uint256 i; i < 16; ++i) {
            _approveHeld(usdc, ALICE, 1e6);
        }
        _orderFails(_approval(_leave(ALICE, 1e6)), _error(IMeter.TooManyApprovals.selector));
        _approveHeld(usdc, BOB, 1e6);
        _passes(_pay(usdc, ALICE, 1e6));
        _approveHeld(usdc, ALICE, 1e6);
        _skip(1 hours);
        _orderFails(_approval(_leave(ALICE, 1e6)), _error(IMeter.TooManyApprovals.selector));
        _skip(1);
        _approveHeld(usdc, ALICE, 1e6);
        vm.assertEq(account.approvalsOf(usdc, ALICE).length, 1);
    }

    function test_ATimeInThePastCancelsAllForThatPayee() public {
        _approveHeld(usdc, ALICE, 1e6);
        _approveHeld(usdc, BOB, 1e6);
        Approval memory approval = _leave(ALICE, 2e6);
        approval.validUntil = uint40(_now());
        _order(_approval(approval));
        vm.assertEq(account.approvalsOf(usdc, ALICE).length, 2);
        --approval.validUntil;
        _order(_approval(approval));
        _denied(_pay(usdc, ALICE, 1e6), Rule.NeedsApproval);
        _passes(_pay(usdc, BOB, 1e6));
    }

    function test_NoneOutlivesAStopOrANewKey() public {
        _approveHeld(usdc, ALICE, 1e6);
        _stop();
        vm.assertEq(_largest(), 0);
        _unfreeze();
        _denied(_pay(usdc, ALICE, 1e6), Rule.NeedsApproval);

        _approveHeld(usdc, ALICE, 1e6);
        agent = STRANGER;
        _order(_rotation(agent));
        _denied(_pay(usdc, ALICE, 1e6), Rule.NeedsApproval);
    }

    function test_NoneIsShownOrGivenWhileTheAgentCannotAct() public {
        _approveHeld(usdc, ALICE, 1e6);
        _freeze();
        vm.assertEq(_largest(), 0);
        _orderFails(_approval(_leave(ALICE, 1e6)), _violation(Rule.Frozen));
        _unfreeze();
        _stop();
        _orderFails(_approval(_leave(ALICE, 1e6)), _violation(Rule.Frozen));
        _unfreeze();
        _approveHeld(usdc, ALICE, 1e6);
        _revoke();
        vm.assertEq(_largest(), 0);
        _orderFails(_approval(_leave(ALICE, 1e6)), _error(IAgentAccount.PermissionRevoked.selector));
    }

    function test_WhoeverCallsTheMeterApprovesOnlyForThemselves() public {
        IMeter.OpenApproval memory open = IMeter.OpenApproval(_leave(ALICE, 1e6), 0, 0);
        _callAs(agent, parts.meter, abi.encodeCall(IMeter.approve, (open)));
        _denied(_pay(usdc, ALICE, 1e6), Rule.NeedsApproval);
    }

    function _largest() private view returns (uint256 amount) {
        (amount,) = account.approvalOf(usdc, ALICE);
    }
}
