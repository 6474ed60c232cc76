// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/BothVersions.sol";

contract StopsTest is BothVersions {
    function test_OneStopHoldsEveryAccountOfThatOwnerAlone() public {
        IAgentAccount first = account;
        vm.prank(ALICE);
        address alices = hub.create(0, 0, agent, address(0), permission, 0, 0);
        _open(false);
        vm.recordLogs();
        _callAs(OWNER, address(stops), "");
        vm.assertEq(_timesLogged(IStops.Stopped.selector), 1);
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        _unfreeze();
        _passes(_pay(usdc, ALICE, 1));
        account = first;
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        vm.assertFalse(IAgentAccount(alices).status().frozen);
    }

    function test_AnAccountMadeAfterAStopWorksUntilTheNext() public {
        _stop();
        _open(false);
        _passes(_pay(usdc, ALICE, 1));
        _stop();
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
    }

    function test_AStopVoidsWhateverNamesAVersion() public {
        _freeze();
        bytes memory limits = _limits();
        bytes memory renewal = abi.encodeCall(hub.renewGasBudget, (_at(_version())));
        bytes memory unfreezing = abi.encodeCall(hub.unfreeze, (_at(_version())));
        bytes memory member = _member(BOB, 1, 1);
        _stop();
        _orderFails(limits, _error(IHub.StaleVersion.selector));
        _orderFails(renewal, _error(IHub.StaleVersion.selector));
        _orderFails(member, _error(IHub.StaleVersion.selector));
        _order(unfreezing);
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
    }

    function test_OnlyTheOwnerAndTheirGuardiansStop() public {
        bytes memory stop = abi.encodeCall(stops.stop, (OWNER));
        _order(_guardians(_list(ALICE, BOB)));
        _callFails(STRANGER, address(stops), stop, _error(IStops.NotGuardian.selector, OWNER, STRANGER));
        _callAs(BOB, address(stops), stop);
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        _stop();
        IStops.Record memory record = stops.recordOf(OWNER);
        vm.assertEq(abi.encode(record.count, record.ownCount), abi.encode(2, 1));
        vm.assertEq(_state().epoch, record.epoch);
    }

    function test_TheWrongWalletGetsNoFalseComfort() public {
        _callFails(ALICE, address(stops), "", _error(IStops.NoAccounts.selector, ALICE));
        _deployOld();
        _callFails(ALICE, address(stops), "", _error(IStops.NoAccounts.selector, ALICE));
        _orderFailsAs(ALICE, "", _error(IStops.NoAccounts.selector, ALICE));
        _callAs(ALICE, address(oldHub), abi.encodeCall(oldHub.setGuardians, (_list(address(stops)))));
        _callFails(ALICE, address(stops), "", _error(IStops.NoAccounts.selector, ALICE));
    }

    function test_NoStrangerCanMarkTheWrongWallet() public {
        bytes memory marking = abi.encodeCall(stops.mark, (ALICE));
        _callFails(STRANGER, address(stops), marking, _error(IStops.NotGuardian.selector, ALICE, STRANGER));
        _callAs(ALICE, address(stops), marking);
        _callAs(ALICE, address(stops), "");
    }

    function test_RefusesCoin() public {
        vm.prank(OWNER);
        (bool ok, bytes memory reply) = address(stops).call{value: 1}("");
        vm.assertFalse(ok);
        vm.assertEq(reply, _error(IStops.ValueRefused.selector));
    }

    function test_OnlyTheHubSpeaksForOthers() public {
        bytes memory reason = _error(IStops.Unauthorized.selector, STRANGER);
        _callFails(STRANGER, address(stops), abi.encodeCall(stops.stopFor, (OWNER, OWNER)), reason);
        _callFails(STRANGER, address(stops), abi.encodeCall(stops.addGuardian, (OWNER, STRANGER)), reason);
        _callFails(STRANGER, address(stops), abi.encodeCall(stops.setGuardians, (OWNER, 0, _list(BOB))), reason);
        _callFails(STRANGER, address(account), abi.encodeCall(account.handOver, (STRANGER, 0)), reason);
        _callFails(STRANGER, address(account), abi.encodeCall(account.unfreeze, (0)), reason);
        bytes memory inheriting = abi.encodeCall(account.inherit, (new address[](0), new Usage[](0), 0));
        _callFails(STRANGER, address(account), inheriting, reason);
    }

    // Version 1.

    function test_ReachesVersion1WhereItIsNamed() public {
        address old = _withOld(OWNER, _list(BOB, address(stops)));
        _order(_guardians(_list(ALICE)));
        vm.recordLogs();
        _callAs(ALICE, address(stops), abi.encodeCall(stops.stop, (OWNER)));
        vm.assertEq(_timesLogged(IStops.OldHubNotReached.selector), 0);
        vm.assertTrue(IOldAccount(old).status().frozen && account.status().frozen);
    }

    function test_StopsTheRestAndSaysSoWhereItIsNot() public {
        address old = _withOld(OWNER, _list(BOB));
        vm.expectEmit(address(stops));
        emit IStops.OldHubNotReached(OWNER);
        _stop();
        vm.assertTrue(!IOldAccount(old).status().frozen && account.status().frozen);
    }

    function test_ReportsNothingToAnOwnerWithNoOldAccounts() public {
        _deployOld();
        _oldOrder(abi.encodeCall(oldHub.setGuardians, (_list(address(stops)))));
        vm.recordLogs();
        _stop();
        vm.assertEq(_timesLogged(IStops.OldHubNotReached.selector), 0);
    }

    function test_AnOwnerOfOnlyOldAccountsMustHaveNamedIt() public {
        address old = _withOld(ALICE, _list(BOB));
        _callFails(ALICE, address(stops), "", _error(IStops.OnlyOldAccounts.selector, ALICE));
        _callAs(ALICE, address(oldHub), abi.encodeCall(oldHub.setGuardians, (_list(address(stops)))));
        _callAs(ALICE, address(stops), "");
        vm.assertTrue(IOldAccount(old).status().frozen);
    }

    function test_TheHubsOwnStopLeavesVersion1Alone() public {
        address old = _withOld(OWNER, _list(address(stops)));
        _order("");
        vm.assertTrue(!IOldAccount(old).status().frozen && account.status().frozen);
    }

    /// @dev A wallet's estimate is the least gas at which the call succeeds.
    function test_NoGasLimitStopsOneVersionAndSkipsTheOther() public {
        address old = _withOld(OWNER, _list(address(stops)));
        bool ok;
        uint256 limit = 25_000;
        for (; !ok && limit < 300_000; limit += 250) {
            vm.prank(OWNER);
            (ok,) = address(stops).call{gas: limit}("");
            vm.assertTrue(IOldAccount(old).status().frozen == ok && account.status().frozen == ok);
        }
        vm.assertTrue(ok && limit > 26_000);
    }

    // Guardians.

    function test_AListOfGuardiansNamesTheOneItReplaces() public {
        bytes memory first = abi.encodeCall(stops.setGuardians, (OWNER, 0, _list(ALICE)));
        vm.expectEmit(address(stops));
        emit IStops.GuardiansSet(OWNER, _list(ALICE));
        _callAs(OWNER, address(stops), first);
        uint40 version = stops.recordOf(OWNER).guardiansVersion;
        _callFails(OWNER, address(stops), first, abi.encodeWithSelector(IStops.StaleVersion.selector, 0, version));
        _order(_guardians(_list(BOB)));
        vm.assertEq(abi.encode(reader.guardiansOf(OWNER)), abi.encode(_list(BOB)));
    }

    function test_ACreationAddsItsGuardianOnce() public {
        bytes memory withheld = _guardians(_list(STRANGER));
        _order(_creation("first", agent, ALICE));
        _orderFails(withheld, _error(IStops.StaleVersion.selector));
        bytes memory prepared = _guardians(_list(BOB));
        _order(_creation("second", agent, ALICE));
        (, address[] memory guardians,) = reader.ownerState(OWNER);
        vm.assertEq(abi.encode(guardians), abi.encode(_list(ALICE)));
        _order(prepared);
    }

    function test_ACreationsGuardianIsNotItsAgent() public {
        _orderFails(_creation("first", agent, agent), _error(IOwners.InvalidMember.selector, agent));
    }

    function test_EightGuardiansAtMost() public {
        _orderFails(_guardians(new address[](9)), _error(IStops.TooManyGuardians.selector));
        _order(_guardians(new address[](8)));
        _orderFails(_creation("ninth", agent, ALICE), _error(IStops.TooManyGuardians.selector));
    }

    // The bundler route, whose validation can't see a stop.

    function test_UntilAStopIsCopiedOnlyFeesLeave() public {
        permission.gasBudget = 1 ether;
        _apply();
        _stop();
        vm.assertTrue(_state().frozen && _state().stopUncopied);
        _submit(_bundledPayment());
        vm.assertEq(_balance(usdc, ALICE), 0);
        vm.assertEq(account.status().gasSpent, 0.001 ether);

        uint40 version = _version();
        _callAs(STRANGER, address(account), abi.encodeCall(account.copyStop, ()));
        vm.assertTrue(_state().frozen && !_state().stopUncopied);
        vm.assertEq(_version(), version);
        _submitFails(_bundledPayment(), "AA23 reverted (or OOG)");
    }

    function test_WithNoStopThereIsNothingToCopy() public {
        account.copyStop();
        _stop();
        _unfreeze();
        account.copyStop();
        vm.assertFalse(_state().stopUncopied);
        _passes(_pay(usdc, ALICE, 1));
    }

    function _withOld(address owner, address[] memory guardians) private returns (address old) {
        _deployOld();
        old = address(_createOld(owner, _oldPermission()));
        _callAs(owner, address(oldHub), abi.encodeCall(oldHub.setGuardians, (guardians)));
    }
}
