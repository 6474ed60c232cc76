// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";
import {OddToken} from "../mocks/OddToken.sol";

contract WithdrawTest is Fixture {
    OddToken private odd;
    IAgentAccount private second;

    function setUp() public override {
        super.setUp();
        second = _create();
        IMintable(usdc).mint(address(second), 5e6);
        odd = OddToken(Deploy.ours("OddToken", ""));
        odd.mint(address(account), 100);
        vm.prank(OWNER);
        hub.fund{value: 3 ether}(0, address(account), 0, 3 ether);
    }

    function test_TheOwnerTakesEverythingBackWithoutTheHub() public {
        vm.etch(address(hub), "");
        _revoke();
        vm.prank(OWNER);
        account.withdraw(_list(usdc, address(odd)));
        vm.assertEq(OWNER.balance, 1010 ether);
        vm.assertEq(_balance(usdc, OWNER), 1000e6);
        vm.assertEq(odd.balanceOf(OWNER), 100);
    }

    function test_OneOrderRevokesAndSweepsManyAccounts() public {
        vm.prank(OWNER);
        hub.revoke(_both(), true, _list(usdc));
        vm.assertTrue(account.status().revoked && second.status().revoked);
        vm.assertEq(_balance(usdc, OWNER), 1005e6);
        vm.assertEq(OWNER.balance, 1010 ether);
    }

    function test_RevokingAndWithdrawingAreSeparate() public {
        vm.prank(OWNER);
        hub.revoke(_list(address(account)), false, _list(usdc));
        vm.prank(OWNER);
        hub.withdraw(_list(address(second)), _list(usdc));
        vm.assertEq(_balance(usdc, OWNER), 5e6);
        vm.assertFalse(second.status().revoked);
    }

    function test_RevokingCostsTheSameWhateverThePermissionAndItsHistory() public {
        for (uint160 i = 1; permission.recipients.length < MAX_RECIPIENTS; ++i) {
            permission.recipients.push(address(i));
        }
        _apply();
        _approveHeld(usdc, ALICE, 1);
        _passes(_pay(usdc, ALICE, 1));
        _revoke();
        uint256 gas = vm.lastCallGas().gasTotalUsed;
        vm.prank(OWNER);
        second.revoke();
        vm.assertEq(vm.lastCallGas().gasTotalUsed, gas);
    }

    function test_ABadTokenIsReportedAndHoldsNothingElse() public {
        OddToken.Quirk[4] memory quirks = [
            OddToken.Quirk.Reverts, OddToken.Quirk.ReturnsFalse, OddToken.Quirk.BurnsGas, OddToken.Quirk.HidesBalances
        ];
        for (uint256 i; i < quirks.length; ++i) {
            uint256 snapshot = vm.snapshotState();
            odd.setQuirk(quirks[i]);
            vm.expectEmit(address(account));
            emit IAgentAccount.WithdrawalFailed(address(odd));
            vm.prank(OWNER);
            hub.revoke{gas: 1_500_000}(_both(), true, _list(address(odd), usdc));
            vm.assertEq(_balance(usdc, OWNER), 1005e6);
            vm.revertToState(snapshot);
        }
    }

    function test_AnAddressThatIsNotAnAccountIsReportedAndNeverCalled() public {
        vm.etch(STRANGER, hex"fe");
        vm.expectEmit(address(hub));
        emit IHub.Skipped(OWNER, STRANGER);
        vm.prank(OWNER);
        hub.revoke(_list(STRANGER, address(account)), true, _list(usdc));
        vm.assertTrue(account.status().revoked);
    }

    function test_EveryAccountIsRevokedBeforeAnyTokenRuns() public {
        odd.setCallback(address(second), abi.encodeCall(second.status, ()));
        vm.prank(OWNER);
        hub.revoke(_both(), true, _list(address(odd)));
        vm.assertTrue(abi.decode(odd.callbackReply(), (Status)).revoked);
    }

    function test_AnOwnerThatRefusesEthStillGetsTokens() public {
        vm.etch(OWNER, hex"5f5ffd");
        vm.expectEmit(address(account));
        emit IAgentAccount.WithdrawalFailed(NATIVE);
        vm.prank(OWNER);
        account.withdraw(_list(usdc));
        vm.assertEq(_balance(usdc, OWNER), 1000e6);
    }

    /// @dev So whatever limit `eth_estimateGas` settles on moves everything.
    function test_WithAnyGasLimitASweepIsWholeOrReverts() public {
        bytes memory order = abi.encodeCall(hub.revoke, (_both(), true, _list(usdc)));
        uint256 limit = 30_000;
        for (bool ok; !ok; limit += 5000) {
            vm.prank(OWNER);
            (ok,) = address(hub).call{gas: limit}(order);
            vm.assertEq(_balance(usdc, OWNER), ok ? 1005e6 : 0);
            vm.assertEq(OWNER.balance, ok ? 1010 ether : 997 ether);
        }
    }

    function test_ASweepStartsOnlyWithItsWholeAllowanceOfGas() public {
        vm.expectRevert(abi.encodeWithSelector(IAgentAccount.NotEnoughGas.selector));
        vm.prank(OWNER);
        account.withdraw{gas: 250_000}(_list(usdc));
    }

    function test_ATokenTooDearToSweepCanBeTakenAloneAndInParts() public {
        odd.setQuirk(OddToken.Quirk.NeedsMuchGas);
        vm.prank(OWNER);
        account.withdraw(_list(address(odd)));
        vm.assertEq(odd.balanceOf(OWNER), 0);
        vm.prank(OWNER);
        account.withdrawAsset(address(odd), 30);
        vm.assertEq(odd.balanceOf(OWNER), 30);
        vm.prank(OWNER);
        account.withdrawAsset(address(odd), type(uint256).max);
        vm.assertEq(odd.balanceOf(OWNER), 100);
    }

    function test_WithNoEntryPointThereIsNoDepositToMiss() public {
        vm.etch(ENTRY_POINT, "");
        vm.recordLogs();
        vm.prank(OWNER);
        second.withdraw(new address[](0));
        vm.assertEq(vm.getRecordedLogs().length, 0);
    }

    function _both() private view returns (address[] memory) {
        return _list(address(account), address(second));
    }
}
