// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";
import {OddToken} from "../mocks/OddToken.sol";
import {Puppet} from "../mocks/Puppet.sol";
import {Reserves} from "../mocks/Reserves.sol";

contract HostileContractsTest is Fixture {
    OddToken private odd;
    OddToken private receipt;
    Puppet private puppet;
    address private token;
    address private venue;

    function setUp() public override {
        super.setUp();
        token = Deploy.ours("OddToken", "");
        venue = Deploy.ours("Puppet", "");
        (odd, puppet) = (OddToken(token), Puppet(payable(venue)));
        odd.mint(address(account), 1000);
        _listUnlimited(token, address(0));
        receipt = OddToken(Deploy.ours("OddToken", ""));
        Reserves.setAll(venue, address(0));
        Reserves.set(venue, token, address(receipt));
        Reserves.set(venue, usdc, Deploy.ours("OddToken", ""));
        _listVenue(venue, parts.aaveAdapter, Action.Lend, "Lender");
        _apply();
    }

    function test_ATokenThatReturnsFalseFailsTheCall() public {
        odd.setQuirk(OddToken.Quirk.ReturnsFalse);
        _stopped(_calls(_pay(token, ALICE, 1)), Rule.CallFailed);
        vm.assertEq(_stopped(_supply(token, 1), Rule.CallFailed).callIndex, 0);
    }

    function test_ATokenThatReturnsNothingWorks() public {
        odd.setQuirk(OddToken.Quirk.ReturnsNothing);
        _passes(_pay(token, ALICE, 1));
        vm.assertEq(odd.balanceOf(ALICE), 1);
    }

    function test_AShortReplyIsNotTrue() public {
        vm.mockCall(token, abi.encodePacked(odd.transfer.selector), hex"00");
        _stopped(_calls(_pay(usdc, ALICE, 1), _pay(token, ALICE, 1)), Rule.CallFailed);
    }

    function test_SimulationGivesTheTargetsOwnReason() public {
        odd.setQuirk(OddToken.Quirk.Reverts);
        bytes memory simulated =
            Deploy.call(address(account), _encode(account.simulate.selector, _calls(_pay(token, ALICE, 1))));
        (Verdict memory verdict, bytes memory reply) = abi.decode(simulated, (Verdict, bytes));
        vm.assertTrue(verdict.rule == Rule.CallFailed);
        vm.assertEq(reply, abi.encodeWithSignature("Error(string)", "paused"));
    }

    function test_ATokenMayNotTakeMoreThanWasBilled() public {
        odd.setQuirk(OddToken.Quirk.TakesExtra);
        _assertFigures(_stopped(_calls(_pay(token, ALICE, 5)), Rule.ExcessOutflow), 6, 5);
    }

    function test_ATokenWithNoCodeIsNotPaid() public {
        _listUnlimited(STRANGER, address(0));
        _apply();
        _stopped(_calls(_pay(STRANGER, ALICE, 1)), Rule.BalanceUnreadable);
    }

    function test_AVenueOrEntryPointWithNoCodeIsSentNothing() public {
        _listVenue(STRANGER, address(0), Action.Wrap, "WETH");
        _apply();
        _stopped(_calls(Call(STRANGER, 1, abi.encodeWithSignature("deposit()"))), Rule.CallFailed);
        vm.etch(ENTRY_POINT, "");
        _stopped(
            _calls(Call(ENTRY_POINT, 1, abi.encodeCall(IEntryPoint.depositTo, (address(account))))), Rule.CallFailed
        );
        vm.assertEq(address(account).balance, 10 ether);
    }

    function test_AnAgentCannotReenter() public {
        agent = token;
        _rotate(agent, false, 0);
        odd.setCallback(
            address(account), abi.encodeCall(account.executeAsAgent, (usdc, 0, _wrap(_pay(usdc, ALICE, 1).data)))
        );
        _passes(_pay(token, ALICE, 1));
        vm.assertTrue(abi.decode(LibBytes.slice(odd.callbackReply(), 4), (Verdict)).rule == Rule.Reentered);
        vm.assertEq(_balance(usdc, ALICE), 0);
    }

    function test_TwoActionsMayShareATransaction() public {
        _rotate(venue, false, 0);
        bytes memory payment = abi.encodeCall(account.executeAsAgent, (usdc, 0, _wrap(_pay(usdc, ALICE, 1).data)));
        puppet.willCall(address(account), payment);
        puppet.willCall(address(account), payment);
        Deploy.call(venue, "");
        vm.assertEq(account.usageOf(usdc).today, 2);
    }

    function test_APayeeCannotForgeAVerdict() public {
        delete permission.venues;
        permission.recipients.push(venue);
        _apply();
        bytes[] memory datas = new bytes[](0);
        puppet.willCall(
            address(account), abi.encodeCall(account.rehearse, (new address[](0), new uint256[](0), datas, false))
        );
        _stopped(_calls(_pay(NATIVE, venue, 1)), Rule.CallFailed);
    }

    function test_AnApprovalIsForExactlyItsConsumer() public {
        Call memory consumer = _supply(token, 5)[1];
        _assertFigures(_denied(_calls(_approve(token, venue, 6), consumer), Rule.UnpairedApproval), 6, 5);
        _denied(_calls(_approve(token, venue, 4), consumer), Rule.UnpairedApproval);
        _denied(_calls(_approve(usdc, venue, 5), consumer), Rule.UnpairedApproval);
        _denied(_calls(_approve(token, venue, 5), _pay(token, ALICE, 5)), Rule.UnpairedApproval);
        _denied(_calls(_approve(token, venue, 5), _pay(token, venue, 5)), Rule.RecipientNotAllowed);
        _denied(_approve(token, venue, 5), Rule.UnpairedApproval);
        _denied(_then(_supply(token, 5), _approve(token, venue, 5)), Rule.UnpairedApproval);
        _denied(_then(_calls(_approve(token, venue, 5), _approve(token, venue, 5)), consumer), Rule.UnpairedApproval);
    }

    function test_AnApprovalCannotGoToAnotherVenue() public {
        Reserves.setAll(STRANGER, address(0));
        _listVenue(STRANGER, parts.aaveAdapter, Action.Lend, "Other");
        _apply();
        _denied(_calls(_approve(token, STRANGER, 5), _supply(token, 5)[1]), Rule.UnpairedApproval);
    }

    function test_OneApprovalServesOneCall() public {
        Call[] memory calls = _supply(token, 5);
        vm.assertEq(_denied(_then(calls, calls[1]), Rule.MissingApproval).callIndex, 2);
    }

    function test_ApproveAndPullRepeatedIsBilledEachTime() public {
        Call[] memory calls = _supply(usdc, 6e6);
        _assertFigures(_denied(_then(_then(calls, calls[0]), calls[1]), Rule.PerTxCap), 12e6, 10e6);
    }

    function test_WhatAVenueLeavesOfAnAllowanceIsCleared() public {
        _venuePulls(2);
        _passes(_supply(token, 5));
        vm.assertEq(odd.allowance(address(account), venue), 0);
        vm.assertEq(account.usageOf(token).today, 5);
    }

    function test_AnAllowanceThatCannotBeClearedFailsTheCall() public {
        odd.setQuirk(OddToken.Quirk.KeepsAllowances);
        _stopped(_supply(token, 5), Rule.CallFailed);
    }

    function test_AnAllowanceThatCannotBeReadFailsTheCall() public {
        vm.mockCallRevert(token, abi.encodePacked(IERC20.allowance.selector), "");
        _stopped(_supply(token, 5), Rule.CallFailed);
    }

    function test_AUsedUpAllowanceNeedsNoClearing() public {
        odd.setQuirk(OddToken.Quirk.RefusesZeroApproval);
        _venuePulls(5);
        vm.expectCall(token, _approve(token, venue, 0).data, 0);
        _passes(_supply(token, 5));
    }

    function test_AVenueMayNotTakeAnotherAsset() public {
        puppet.willCall(token, abi.encodeCall(odd.seize, (address(account), 7)));
        Verdict memory verdict = _stopped(_supply(usdc, 5), Rule.ExcessOutflow);
        vm.assertEq(verdict.asset, token);
        _assertFigures(verdict, 7, 0);
    }

    function test_ASelectorMeansNothingOnAnotherKindOfVenue() public {
        _denied(Call(venue, 0, abi.encodeWithSignature("withdraw(uint256)", 1)), Rule.UnknownCall);
        _denied(
            Call(venue, 0, abi.encodeWithSignature("borrow(address,uint256,address)", token, 1, account)),
            Rule.UnknownCall
        );
    }

    function _venuePulls(uint256 amount) private {
        puppet.willCall(token, abi.encodeCall(odd.transferFrom, (address(account), venue, amount)));
        puppet.willCall(address(receipt), abi.encodeCall(receipt.mint, (address(account), amount)));
    }

    function _supply(address asset, uint256 amount) private view returns (Call[] memory) {
        bytes memory data = abi.encodeWithSignature("supply(address,uint256,address,uint16)", asset, amount, account, 0);
        return _calls(_approve(asset, venue, amount), Call(venue, 0, data));
    }
}
