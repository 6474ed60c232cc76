// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Ordering.sol";

contract SuccessionTest is Ordering {
    address private constant HEIR = address(0x4E12);
    address private constant RECOVERY = address(0x2EC0);

    function test_TheOwnersHeirTakesOverAfterTwoDays() public {
        _name(OWNER, HEIR);
        _accept(OWNER, HEIR);
        vm.assertEq(abi.encode(_state().heir, _state().handoverAt), abi.encode(HEIR, _now() + 2 days));
        _skip(2 days - 1);
        _isNotReady();
        _passes(_pay(usdc, ALICE, 1e6));
        _skip(1);
        hub.handOver(OWNER, WHOLE);
        vm.assertEq(account.owner(), HEIR);
        vm.assertEq(hub.ownerOf(address(account)), HEIR);
        vm.assertEq(_state().heir, address(0));
        _isNotReady();
    }

    function test_TheHeirMustAcceptAndNobodyElseCan() public {
        _refusesAcceptance(HEIR);
        _name(OWNER, HEIR);
        _refusesAcceptance(STRANGER);
        _skip(2 days);
        _isNotReady();
        _accept(OWNER, HEIR);
        hub.handOver(OWNER, WHOLE);
    }

    function test_AnotherHeirStartsOver() public {
        _makeReady(OWNER, HEIR);
        _name(OWNER, ALICE);
        _refusesAcceptance(HEIR);
        _skip(2 days);
        _isNotReady();
    }

    function test_AnHeirIsSomebodyElse() public {
        _orderFails(_naming(OWNER, address(0)), _error(IOwners.InvalidHeir.selector, address(0)));
        _orderFails(_naming(OWNER, OWNER), _error(IOwners.InvalidHeir.selector, OWNER));
    }

    function test_AccountsArriveFrozenWithTheirUsageAndObeyTheHeir() public {
        _passes(_pay(usdc, ALICE, 1e6));
        _pass(OWNER, HEIR);
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        vm.assertEq(account.usageOf(usdc).total, 1e6);
        _orderAs(HEIR, abi.encodeCall(hub.unfreeze, (_at(_version()))));
        _stop();
        _passes(_pay(usdc, ALICE, 1));
        _callAs(HEIR, address(stops), "");
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        _orderAs(HEIR, abi.encodeCall(hub.withdrawAmount, (address(account), usdc, 5)));
        vm.assertEq(_balance(usdc, HEIR), 5);
    }

    function test_TheOldOwnerHasNoPower() public {
        _pass(OWNER, HEIR);
        _orderFails(_limits(), _error(IHub.NotOwnersAccount.selector, OWNER, address(account)));
        _orderFails(_approval(_leave(ALICE, 1)), _error(IHub.Unauthorized.selector, OWNER));
        _callFails(OWNER, address(account), abi.encodeCall(account.revoke, ()), _error(IHub.Unauthorized.selector));
        _order(abi.encodeCall(hub.revoke, (_list(address(account)), true, _list(usdc))));
        vm.assertFalse(account.status().revoked);
        vm.assertEq(_balance(usdc, address(account)), 1000e6);
    }

    function test_MembersAndRecoveryStayBehind() public {
        _order(_member(BOB, 1, 1));
        _setRecovery(RECOVERY);
        _orderAs(HEIR, abi.encodeCall(hub.setMember, (0, IOwners.Member(agent, usdc, 1, 1))));
        _makeReady(OWNER, HEIR);
        bytes memory withheld = _member(STRANGER, 1, 1);
        hub.handOver(OWNER, WHOLE);

        (,, IOwners.Team memory team) = reader.ownerState(OWNER);
        vm.assertEq(abi.encode(team.seats.length, team.recovery, team.succession.heir), abi.encode(0, 0, 0));
        _orderFails(withheld, _error(IHub.StaleVersion.selector));
        // The agent's key is no longer the heir's member, and may now be the old owner's.
        vm.assertEq(hub.teamOf(HEIR).seats.length, 0);
        _order(_member(agent, 1, 1));
    }

    function test_AccountsGoInPagesAndJoinTheHeirsOwn() public {
        IAgentAccount[3] memory all = [account, _create(), _create()];
        _callAs(OWNER, address(all[1]), abi.encodeCall(account.revoke, ()));
        vm.prank(HEIR);
        address own = hub.create(0, 0, agent, address(0), permission, 0, 0);
        _makeReady(OWNER, HEIR);
        hub.handOver(OWNER, 2);
        vm.assertEq(
            abi.encode(all[1].owner(), all[2].owner(), hub.teamOf(OWNER).handedOver), abi.encode(HEIR, OWNER, 2)
        );
        hub.handOver(OWNER, WHOLE);
        (address[] memory listed,) = hub.accountsOf(HEIR, 0, 10);
        vm.assertEq(abi.encodePacked(listed), abi.encode(own, all));
        vm.assertEq(all[2].status().number, 3);
        vm.assertTrue(all[1].status().revoked);
    }

    function test_AnAccountCanComeBackAndGoAgain() public {
        _pass(OWNER, HEIR);
        _pass(HEIR, OWNER);
        _unfreeze();
        _passes(_pay(usdc, ALICE, 1));
        _pass(OWNER, BOB);
        (, uint256 total) = hub.accountsOf(BOB, 0, 0);
        vm.assertEq(abi.encode(hub.ownerOf(address(account)), total), abi.encode(BOB, 1));
    }

    // Vetoes.

    function test_TheOwnerCancelsItAndVoidsAWithheldOne() public {
        _makeReady(OWNER, HEIR);
        bytes memory withheld = _naming(OWNER, STRANGER);
        _order(abi.encodeCall(hub.cancelSuccession, ()));
        _isNotReady();
        _orderFails(withheld, _error(IHub.StaleVersion.selector));
    }

    function test_TheOwnersStopCancelsItAndAGuardiansDoesNot() public {
        _order(_guardians(_list(BOB)));
        _makeReady(OWNER, HEIR);
        _stop();
        _isNotReady();
        _refusesAcceptance(HEIR);
        _makeReady(OWNER, HEIR);
        _callAs(BOB, address(stops), abi.encodeCall(stops.stop, (OWNER)));
        hub.handOver(OWNER, WHOLE);
        vm.assertEq(account.owner(), HEIR);
    }

    function test_AnOwnerWithNoAccountYetCanVeto() public {
        _name(ALICE, HEIR);
        _orderAs(ALICE, "");
        vm.assertEq(hub.successionOf(ALICE).heir, address(0));
    }

    // Recovery.

    function test_TheRecoveryAddressNamesAnHeirWhoWaitsFourteenDays() public {
        _setRecovery(RECOVERY);
        _orderAs(RECOVERY, _recovering(HEIR));
        _accept(OWNER, HEIR);
        _skip(14 days - 1);
        _isNotReady();
        _skip(1);
        hub.handOver(OWNER, WHOLE);
        vm.assertEq(account.owner(), HEIR);
    }

    function test_NobodyElseRecovers() public {
        _orderFailsAs(RECOVERY, _recovering(HEIR), _error(IOwners.NotRecovery.selector, OWNER, RECOVERY));
        bytes memory setting = abi.encodeCall(hub.setRecovery, (0, RECOVERY));
        _order(setting);
        _orderFailsAs(STRANGER, _recovering(HEIR), _error(IOwners.NotRecovery.selector, OWNER, STRANGER));
        _setRecovery(address(0));
        _orderFails(setting, _error(IHub.StaleVersion.selector));
        _orderFailsAs(RECOVERY, _recovering(HEIR), _error(IOwners.NotRecovery.selector, OWNER, RECOVERY));
    }

    function test_ANewRecoveryAddressCancelsOnlyWhatTheLastAskedFor() public {
        _setRecovery(RECOVERY);
        _orderAs(RECOVERY, _recovering(HEIR));
        _setRecovery(BOB);
        _refusesAcceptance(HEIR);
        _name(OWNER, HEIR);
        _setRecovery(RECOVERY);
        _accept(OWNER, HEIR);
    }

    function test_RecoveryDisplacesAnyHeirButOneWhoAcceptedTheOwnersOffer() public {
        _setRecovery(RECOVERY);
        _name(OWNER, ALICE);
        _orderAs(RECOVERY, _recovering(BOB));
        _accept(OWNER, BOB);
        _orderAs(RECOVERY, _recovering(HEIR));
        _name(OWNER, ALICE);
        _accept(OWNER, ALICE);
        _orderFailsAs(RECOVERY, _recovering(HEIR), _error(IOwners.InvalidHeir.selector, HEIR));
    }

    function _naming(address owner, address heir) private view returns (bytes memory) {
        return abi.encodeCall(hub.nameHeir, (hub.teamOf(owner).version, heir));
    }

    function _name(address owner, address heir) private {
        bytes memory order = _naming(owner, heir);
        _orderAs(owner, order);
        _orderFailsAs(owner, order, _error(IHub.StaleVersion.selector));
    }

    function _accept(address owner, address heir) private {
        _orderAs(heir, abi.encodeCall(hub.acceptOwnership, (owner)));
    }

    function _makeReady(address owner, address heir) private {
        _name(owner, heir);
        _accept(owner, heir);
        _skip(2 days);
    }

    function _pass(address owner, address heir) private {
        _makeReady(owner, heir);
        hub.handOver(owner, WHOLE);
    }

    function _setRecovery(address recovery) private {
        _order(abi.encodeCall(hub.setRecovery, (hub.teamOf(OWNER).version, recovery)));
    }

    function _recovering(address heir) private view returns (bytes memory) {
        return abi.encodeCall(hub.recover, (OWNER, heir));
    }

    function _refusesAcceptance(address heir) private {
        _orderFailsAs(heir, abi.encodeCall(hub.acceptOwnership, (OWNER)), _error(IOwners.NoSuccession.selector, OWNER));
    }

    function _isNotReady() private {
        bytes memory reason = _error(IOwners.SuccessionNotReady.selector, OWNER);
        _orderFailsAs(STRANGER, abi.encodeCall(hub.handOver, (OWNER, WHOLE)), reason);
    }
}
