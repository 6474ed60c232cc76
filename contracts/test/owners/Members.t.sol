// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Ordering.sol";

/// @notice A member who may approve 5 USDC at a time and 8 a day.
contract MembersTest is Ordering {
    uint256 private constant MEMBER_KEY = 0x3E3BE2;

    address private member;

    function setUp() public override {
        super.setUp();
        member = vm.addr(MEMBER_KEY);
        permission.assets[0].askFrom = 1e6;
        _apply();
        _order(_member(member, 5e6, 8e6));
    }

    function test_ApprovesDirectlyOrByStatementAndAdvancesNoVersion() public {
        uint40 version = _version();
        _approves(_leave(ALICE, 5e6));
        _orderAs(STRANGER, _signedBy(MEMBER_KEY, _approval(_leave(BOB, 3e6))));
        vm.assertEq(_version(), version);
        _passes(_calls(_pay(usdc, ALICE, 5e6), _pay(usdc, BOB, 3e6)));
    }

    function test_NobodyElseApproves() public {
        _orderFailsAs(STRANGER, _approval(_leave(ALICE, 1)), _error(IHub.Unauthorized.selector, STRANGER));
        bytes memory elsewhere = abi.encodeCall(hub.approve, (STRANGER, 0, _leave(ALICE, 1)));
        _orderFailsAs(member, elsewhere, _error(IHub.NotOwnersAccount.selector, member, STRANGER));
        vm.prank(ALICE);
        account = IAgentAccount(hub.create(0, 0, agent, address(0), permission, 0, 0));
        _orderFailsAs(member, _approval(_leave(BOB, 1)), _error(IHub.Unauthorized.selector, member));
    }

    function test_UpToAnAmountAtATimeAndInAUtcDayOverAllAgents() public {
        _isBeyond(_leave(ALICE, 5e6 + 1));
        _approves(_leave(ALICE, 5e6));
        account = _create();
        vm.warp(MIDNIGHT + 1 days - 1);
        _isBeyond(_leave(ALICE, 3e6 + 1));
        _approves(_leave(ALICE, 3e6));
        _skip(1);
        _approves(_leave(ALICE, 5e6));
        _isBeyond(_leave(ALICE, 3e6 + 1));
    }

    function test_InOneAssetAndNeverToThemselves() public {
        _isBeyond(_leave(member, 1));
        Approval memory approval = _leave(ALICE, 1);
        approval.asset = NATIVE;
        _isBeyond(approval);
    }

    function test_ForADayAtMostAndCancelsNothing() public {
        Approval memory approval = _leave(ALICE, 1);
        approval.validUntil = uint40(_now() - 1);
        _isBeyond(approval);
        ++approval.validUntil;
        _approves(approval);
        approval.validUntil += 1 days;
        _approves(approval);
        ++approval.validUntil;
        _isBeyond(approval);
    }

    function test_RaisesNoLimitAndTakesNothing() public {
        _order(_member(member, UNLIMITED, UNLIMITED));
        _approves(_leave(ALICE, 11e6));
        _approves(_leave(STRANGER, 1e6));
        _denied(_pay(usdc, ALICE, 11e6), Rule.PerTxCap);
        _denied(_pay(usdc, STRANGER, 1e6), Rule.RecipientNotAllowed);
        bytes memory reason = _error(IHub.NotOwnersAccount.selector, member, address(account));
        _orderFailsAs(member, _limits(), reason);
        _orderFailsAs(member, abi.encodeCall(hub.withdrawAmount, (address(account), usdc, 1)), reason);
    }

    function test_TheirApprovalsEndWithTheirRoleAndNoOthersDo() public {
        _order(_member(STRANGER, 5e6, 8e6));
        _approves(_leave(ALICE, 5e6));
        _orderAs(STRANGER, _approval(_leave(ALICE, 2e6)));
        _approveHeld(usdc, ALICE, 1e6);
        _remove(member);
        _assertFigures(_denied(_pay(usdc, ALICE, 5e6), Rule.NeedsApproval), 5e6, 2e6);
        _orderFailsAs(member, _approval(_leave(ALICE, 1)), _error(IHub.Unauthorized.selector, member));
        _order(_member(member, 5e6, 8e6));
        vm.assertEq(account.approvalsOf(usdc, ALICE).length, 2);
    }

    function test_ANewAppointmentEndsTheirApprovalsAndKeepsTheDaysCount() public {
        _approves(_leave(ALICE, 5e6));
        _order(_member(member, 6e6, 8e6));
        vm.assertEq(hub.teamOf(OWNER).seats.length, 1);
        _denied(_pay(usdc, ALICE, 5e6), Rule.NeedsApproval);
        _isBeyond(_leave(ALICE, 3e6 + 1));

        _order(abi.encodeCall(hub.setMember, (hub.teamOf(OWNER).version, IOwners.Member(member, NATIVE, 1, 1))));
        vm.assertEq(hub.teamOf(OWNER).seats[0].approvedToday, 0);
    }

    function test_AnAppointmentIsVoidAfterAnyOtherChangeOfTeam() public {
        bytes memory appointment = _member(BOB, 1, 1);
        _order(appointment);
        _orderFails(appointment, _error(IHub.StaleVersion.selector));
        appointment = _member(STRANGER, 1, 1);
        _remove(STRANGER);
        _orderFails(appointment, _error(IHub.StaleVersion.selector));
        vm.assertEq(hub.teamOf(OWNER).seats.length, 2);
    }

    function test_NoAgentKeyIsAMember() public {
        _orderFails(_member(OWNER, 1, 1), _error(IOwners.InvalidMember.selector, OWNER));
        _orderFails(_member(agent, 1, 1), _error(IOwners.InvalidMember.selector, agent));
        _orderFails(_creation("another", member, address(0)), _error(IOwners.InvalidMember.selector, member));
        _orderFails(_rotation(member), _error(IOwners.InvalidMember.selector, member));
        _revoke();
        _order(_member(agent, 1, 1));
    }

    function test_SixteenAtMost() public {
        for (uint160 key = 1; key < 16; ++key) {
            _order(_member(address(key), 1, 1));
        }
        _orderFails(_member(BOB, 1, 1), _error(IOwners.TooManyMembers.selector));
        _order(_member(address(15), 2, 2));
    }

    function _approves(Approval memory approval) private {
        _orderAs(member, _approval(approval));
    }

    function _isBeyond(Approval memory approval) private {
        _orderFailsAs(member, _approval(approval), _error(IOwners.BeyondRole.selector, member));
    }

    function _remove(address key) private {
        _order(abi.encodeCall(hub.removeMember, (key)));
    }
}
