// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";

contract PaymentsTest is Fixture {
    function test_PaysExactlyTheCapAndNotOneUnitMore() public {
        Verdict memory verdict = _denied(_pay(usdc, ALICE, 10e6 + 1), Rule.PerTxCap);
        _assertFigures(verdict, 10e6 + 1, 10e6);
        vm.assertEq(verdict.asset, usdc);
        _passes(_pay(usdc, ALICE, 10e6));
        vm.assertEq(_balance(usdc, ALICE), 10e6);
    }

    function test_PaysNativeWithinItsOwnCap() public {
        _denied(_pay(NATIVE, ALICE, 1 ether + 1), Rule.PerTxCap);
        _passes(_calls(_pay(NATIVE, ALICE, 1 ether), _pay(usdc, BOB, 10e6)));
        vm.assertEq(ALICE.balance, 1 ether);
        vm.assertEq(account.usageOf(NATIVE).today, 1 ether);
    }

    function test_SumsABatch() public {
        Verdict memory verdict = _denied(_calls(_pay(usdc, ALICE, 6e6), _pay(usdc, BOB, 5e6)), Rule.PerTxCap);
        _assertFigures(verdict, 11e6, 10e6);
        vm.assertEq(verdict.callIndex, 1);
    }

    function test_ASumThatWouldOverflowIsStillTooMuch() public {
        _denied(_calls(_pay(usdc, ALICE, type(uint256).max), _pay(usdc, BOB, 2)), Rule.PerTxCap);
    }

    function test_TheDailyCapResetsAtUtcMidnight() public {
        _passes(_pay(usdc, ALICE, 10e6));
        _passes(_pay(usdc, ALICE, 10e6));
        _passes(_pay(usdc, ALICE, 9e6));
        vm.warp(MIDNIGHT + 1 days - 1);
        Verdict memory verdict = _denied(_pay(usdc, ALICE, 1e6 + 1), Rule.DailyCap);
        _assertFigures(verdict, 1e6 + 1, 1e6);
        vm.assertEq(verdict.retryAt, MIDNIGHT + 1 days);
        _passes(_pay(usdc, ALICE, 1e6));
        vm.warp(MIDNIGHT + 1 days);
        _passes(_pay(usdc, ALICE, 10e6));
        vm.assertEq(abi.encode(account.usageOf(usdc)), abi.encode(Usage(10e6, 1, 40e6)));
    }

    function test_MoneyComingBackRefundsNothing() public {
        _passes(_pay(usdc, address(account), 10e6));
        vm.assertEq(account.usageOf(usdc).today, 10e6);
    }

    function test_EveryCallCountsEvenForZero() public {
        permission.assets[0].maxTxCount = 2;
        _apply();
        _passes(_pay(usdc, ALICE, 0));
        _assertFigures(_denied(_calls(_pay(usdc, ALICE, 1), _pay(usdc, BOB, 1)), Rule.CountCap), 2, 1);
        _passes(_pay(usdc, ALICE, 1));
        _denied(_pay(usdc, ALICE, 1), Rule.CountCap);
        vm.warp(MIDNIGHT + 1 days);
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_TheLifetimeCapNeverResets() public {
        permission.assets[0].maxTotal = 15e6;
        _apply();
        _passes(_pay(usdc, ALICE, 10e6));
        vm.warp(MIDNIGHT + 5 days);
        _assertFigures(_denied(_pay(usdc, ALICE, 5e6 + 1), Rule.LifetimeCap), 5e6 + 1, 5e6);
        _passes(_pay(usdc, ALICE, 5e6));
    }

    function test_ACapOfZeroIsNothing() public {
        permission.assets[0].maxDaily = 0;
        _apply();
        _denied(_pay(usdc, ALICE, 1), Rule.DailyCap);
    }

    function test_UnlimitedGoesBeyondWhatUsageCanRecord() public {
        permission.assets[0] =
            AssetLimit(usdc, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED_COUNT, address(0), 0);
        _apply();
        IMintable(usdc).mint(address(account), 1 << 100);
        _passes(_pay(usdc, ALICE, 1 << 100));
        permission.assets[0].maxDaily = UNLIMITED - 1;
        _apply();
        _denied(_pay(usdc, ALICE, 1), Rule.DailyCap);
    }

    function test_PaysOnlyListedRecipients() public {
        vm.assertEq(_denied(_pay(usdc, STRANGER, 1), Rule.RecipientNotAllowed).counterparty, STRANGER);
        _denied(_calls(_pay(NATIVE, ALICE, 1), _pay(NATIVE, STRANGER, 1)), Rule.RecipientNotAllowed);
    }

    function test_AnEmptyListIsNobody() public {
        delete permission.recipients;
        _apply();
        _denied(_pay(usdc, ALICE, 1), Rule.RecipientNotAllowed);
    }

    function test_AnyoneIsNotTheZeroAddress() public {
        delete permission.recipients;
        permission.anyRecipient = true;
        _apply();
        _passes(_pay(usdc, STRANGER, 1));
        _denied(_pay(usdc, address(0), 1), Rule.RecipientNotAllowed);
        _denied(_pay(NATIVE, address(0), 1), Rule.ForbiddenTarget);
    }

    function test_AnAssetWithNoLimitCannotLeave() public {
        permission.assets.pop();
        _apply();
        _denied(_pay(NATIVE, ALICE, 1), Rule.AssetNotListed);
        _denied(_pay(STRANGER, ALICE, 1), Rule.AssetNotListed);
    }

    function test_PayingNeedsTheTransferAction() public {
        permission.pays = false;
        _apply();
        _denied(_pay(usdc, ALICE, 1), Rule.ActionNotAllowed);
    }

    function test_ActsThroughItsLastSecond() public {
        vm.warp(permission.validUntil);
        _passes(_pay(usdc, ALICE, 1));
        vm.warp(permission.validUntil + 1);
        _assertFigures(_denied(_pay(usdc, ALICE, 1), Rule.Expired), permission.validUntil + 1, permission.validUntil);
    }

    function test_KeepsToActiveHours() public {
        (permission.activeFrom, permission.activeUntil) = (13 hours, 18 hours);
        _apply();
        vm.warp(MIDNIGHT + 13 hours - 1);
        vm.assertEq(_denied(_pay(usdc, ALICE, 1), Rule.OutsideHours).retryAt, MIDNIGHT + 13 hours);
        vm.warp(MIDNIGHT + 13 hours);
        _passes(_pay(usdc, ALICE, 1));
        vm.warp(MIDNIGHT + 18 hours);
        vm.assertEq(_denied(_pay(usdc, ALICE, 1), Rule.OutsideHours).retryAt, MIDNIGHT + 37 hours);
    }

    function test_ActiveHoursMayWrapMidnight() public {
        (permission.activeFrom, permission.activeUntil) = (22 hours, 2 hours);
        _apply();
        _denied(_pay(usdc, ALICE, 1), Rule.OutsideHours);
        vm.warp(MIDNIGHT + 22 hours);
        _passes(_pay(usdc, ALICE, 1));
        vm.warp(MIDNIGHT + 26 hours - 1);
        _passes(_pay(usdc, ALICE, 1));
        vm.warp(MIDNIGHT + 26 hours);
        _denied(_pay(usdc, ALICE, 1), Rule.OutsideHours);
    }

    function test_ReportsEachPayment() public {
        bytes memory data = _wrap(_pay(usdc, ALICE, 5e6).data);
        vm.expectEmit(address(account));
        emit IAgentAccount.Acted(Operation.Pay, ALICE, usdc, 5e6, usdc, 0);
        vm.prank(agent);
        account.executeAsAgent(usdc, 0, data);
    }
}
