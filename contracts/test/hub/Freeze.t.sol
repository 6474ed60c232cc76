// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";

contract FreezeTest is Fixture {
    address private constant GUARDIAN = address(0x6A2D);

    IAgentAccount private second;

    function setUp() public override {
        super.setUp();
        second = _create();
        vm.prank(OWNER);
        hub.setGuardians(0, _list(ALICE, GUARDIAN));
    }

    function test_AnAgentFreezesItselfUntilTheOwnerSaysOtherwise() public {
        vm.prank(agent);
        account.freeze();
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        _unfreeze();
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_APlainTransferFreezesAllOfTheOwnersAgents() public {
        vm.prank(STRANGER);
        IAgentAccount strangers = IAgentAccount(hub.create(0, 0, agent, address(0), permission, 0, 0));
        vm.prank(OWNER);
        Deploy.call(address(hub), "");
        vm.assertTrue(account.status().frozen && second.status().frozen);
        vm.assertFalse(strangers.status().frozen);
    }

    function test_TheHubRefusesMoneyAndTheWrongWallet() public {
        vm.prank(OWNER);
        (, bytes memory reply) = address(hub).call{value: 1}("");
        vm.assertEq(reply, abi.encodeWithSelector(IHub.ValueRefused.selector));
        vm.prank(GUARDIAN);
        (, reply) = address(hub).call("");
        vm.assertEq(reply, abi.encodeWithSelector(IStops.NoAccounts.selector, GUARDIAN));
    }

    function test_AGuardianFreezesSomeOrAll() public {
        vm.prank(GUARDIAN);
        hub.freeze(OWNER, _list(address(second)));
        vm.assertTrue(second.status().frozen && !account.status().frozen);
        vm.prank(GUARDIAN);
        hub.freezeAll(OWNER);
        vm.assertTrue(account.status().frozen);
    }

    function test_AGuardianCannotReachAnotherOwnersAgent() public {
        vm.prank(STRANGER);
        address strangers = hub.create(0, 0, agent, address(0), permission, 0, 0);
        vm.expectEmit(address(hub));
        emit IHub.Skipped(OWNER, strangers);
        vm.prank(GUARDIAN);
        hub.freeze(OWNER, _list(strangers, address(account)));
        vm.assertTrue(account.status().frozen && !IAgentAccount(strangers).status().frozen);
    }

    function test_ARemovedGuardianCannotFreeze() public {
        _freeze();
        uint40 version = stops.recordOf(OWNER).guardiansVersion;
        vm.prank(OWNER);
        hub.setGuardians(version, _list(ALICE));
        vm.assertEq(abi.encode(reader.guardiansOf(OWNER)), abi.encode(_list(ALICE)));
        bytes memory refusal = abi.encodeWithSelector(IStops.NotGuardian.selector, OWNER, GUARDIAN);
        vm.expectRevert(refusal);
        vm.prank(GUARDIAN);
        hub.freezeAll(OWNER);
        vm.expectRevert(refusal);
        vm.prank(GUARDIAN);
        hub.freeze(OWNER, _list(address(account)));
    }

    function test_AnOwnerHasAtMostEightGuardians() public {
        hub.setGuardians(0, new address[](8));
        uint40 version = stops.recordOf(address(this)).guardiansVersion;
        vm.expectRevert(abi.encodeWithSelector(IStops.TooManyGuardians.selector));
        hub.setGuardians(version, new address[](9));
    }

    function test_EvenARepeatedFreezeVoidsAnEarlierUnfreeze() public {
        _freeze();
        uint40 seen = _version();
        _freeze();
        vm.expectEmit(address(hub));
        emit IHub.LeftFrozen(OWNER, address(account));
        vm.prank(OWNER);
        hub.unfreeze(_at(seen));
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
    }

    function test_OneOrderRotatesAndUnfreezes() public {
        _freeze();
        agent = BOB;
        _rotate(agent, true, _version());
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_ALaterFreezeStopsTheUnfreezeButNotTheRotation() public {
        _freeze();
        uint40 seen = _version();
        vm.prank(GUARDIAN);
        hub.freeze(OWNER, _list(address(account)));
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, BOB, true, seen);
        vm.expectEmit(address(hub));
        emit IHub.LeftFrozen(OWNER, address(account));
        vm.prank(OWNER);
        hub.rotate(rotations);
        vm.assertEq(account.signer(), BOB);
        vm.assertTrue(account.status().frozen);
    }

    function test_AFrozenKeyCannotVoidItsOwnReplacement() public {
        _freeze();
        uint40 seen = _version();
        vm.prank(agent);
        account.freeze();
        agent = BOB;
        _rotate(agent, true, seen);
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_NoOtherOrderUnfreezes() public {
        _freeze();
        _apply();
        _rotate(BOB, false, _version());
        vm.assertTrue(account.status().frozen);
    }

    function test_AFreezeBlocksNeitherRevocationNorWithdrawal() public {
        _freeze();
        vm.prank(OWNER);
        hub.revoke(_list(address(account)), true, _list(usdc));
        vm.assertTrue(account.status().revoked);
        vm.assertEq(_balance(usdc, OWNER), 1000e6);
    }

    function test_StoppingARevokedAccountAgainChangesNothing() public {
        _revoke();
        bytes memory before = abi.encode(account.status());
        _revoke();
        vm.prank(GUARDIAN);
        hub.freeze(OWNER, _list(address(account), address(second)));
        vm.assertEq(abi.encode(account.status()), before);
        vm.assertTrue(second.status().frozen);
        _stop();
        _denied(_pay(usdc, ALICE, 1), Rule.Revoked);
    }
}
