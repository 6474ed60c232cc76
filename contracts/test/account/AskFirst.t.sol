// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";

contract AskFirstTest is Fixture {
    function setUp() public override {
        super.setUp();
        permission.assets[0].askFrom = 8e6;
        _apply();
    }

    function test_HoldsFromTheThresholdOn() public {
        _passes(_pay(usdc, ALICE, 8e6 - 1));
        Verdict memory verdict = _denied(_pay(usdc, ALICE, 8e6), Rule.NeedsApproval);
        _assertFigures(verdict, 8e6, 0);
        vm.assertEq(verdict.counterparty, ALICE);
    }

    function test_AnApprovalIsForOneUse() public {
        _approveHeld(usdc, ALICE, 9e6);
        _passes(_pay(usdc, ALICE, 8e6));
        _denied(_pay(usdc, ALICE, 8e6), Rule.NeedsApproval);
    }

    function test_AnApprovalNamesItsAssetPayeeAndMost() public {
        _approveHeld(NATIVE, BOB, 9e6);
        _approveHeld(usdc, ALICE, 9e6);
        _denied(_pay(usdc, BOB, 9e6), Rule.NeedsApproval);
        _assertFigures(_denied(_pay(usdc, ALICE, 9e6 + 1), Rule.NeedsApproval), 9e6 + 1, 9e6);
        _passes(_pay(usdc, ALICE, 9e6));
    }

    function test_ASmallPaymentLeavesTheApproval() public {
        _approveHeld(usdc, ALICE, 9e6);
        _passes(_pay(usdc, ALICE, 1e6));
        _passes(_pay(usdc, ALICE, 9e6));
    }

    function test_AnApprovalExpires() public {
        _approveHeld(usdc, ALICE, 9e6);
        vm.warp(_now() + 1 hours + 1);
        _denied(_pay(usdc, ALICE, 9e6), Rule.NeedsApproval);
    }

    function test_AnApprovalDiesOnAFreeze() public {
        _approveHeld(usdc, ALICE, 9e6);
        _freeze();
        _unfreeze();
        _denied(_pay(usdc, ALICE, 9e6), Rule.NeedsApproval);
    }

    function test_AnApprovalDiesOnAStop() public {
        _approveHeld(usdc, ALICE, 9e6);
        _stop();
        _unfreeze();
        _denied(_pay(usdc, ALICE, 9e6), Rule.NeedsApproval);
    }

    function test_AnApprovalDiesOnARotation() public {
        _approveHeld(usdc, ALICE, 9e6);
        agent = address(0x4E3);
        _rotate(agent, false, 0);
        _denied(_pay(usdc, ALICE, 9e6), Rule.NeedsApproval);
    }

    function test_AnApprovalDiesOnARevocation() public {
        _approveHeld(usdc, ALICE, 9e6);
        _revoke();
        (uint256 maxAmount,) = account.approvalOf(usdc, ALICE);
        vm.assertEq(maxAmount, 0);
    }

    function test_AnApprovalLiftsNoOtherRule() public {
        _approveHeld(usdc, ALICE, 50e6);
        _approveHeld(usdc, STRANGER, 9e6);
        _denied(_pay(usdc, ALICE, 11e6), Rule.PerTxCap);
        _denied(_pay(usdc, STRANGER, 9e6), Rule.RecipientNotAllowed);
    }

    function test_TheOwnerIsNotAskedForWhatACapWouldStop() public {
        _denied(_calls(_pay(usdc, ALICE, 9e6), _pay(NATIVE, ALICE, 2 ether)), Rule.PerTxCap);
    }

    function test_ABatchIsHeldByItsSum() public {
        Call[] memory calls = _calls(_pay(usdc, ALICE, 4e6), _pay(usdc, ALICE, 4e6));
        _approveHeld(usdc, ALICE, 4e6);
        _assertFigures(_denied(calls, Rule.NeedsApproval), 8e6, 4e6);
        _approveHeld(usdc, ALICE, 8e6);
        _passes(calls);
    }

    function test_EachPayeeOfAHeldBatchNeedsAnApproval() public {
        Call[] memory calls = _then(_calls(_pay(usdc, ALICE, 7e6), _pay(usdc, BOB, 1e6)), _pay(NATIVE, ALICE, 1));
        _approveHeld(usdc, ALICE, 8e6);
        vm.assertEq(_denied(calls, Rule.NeedsApproval).counterparty, BOB);
        _approveHeld(usdc, BOB, 1e6);
        _passes(calls);
        (uint256 maxAmount,) = account.approvalOf(usdc, BOB);
        vm.assertEq(maxAmount, 0);
    }

    function test_AThresholdOfZeroHoldsEverything() public {
        permission.assets[0].askFrom = 0;
        _apply();
        _denied(_pay(usdc, ALICE, 0), Rule.NeedsApproval);
        _passes(_pay(NATIVE, ALICE, 1));
    }
}
