// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";

contract OrdersTest is Fixture {
    // Places among `_widenings`.
    uint256 private constant APPROVAL = 2;
    uint256 private constant UNFREEZING = 3;

    function test_NewLimitsKeepTodaysUsage() public {
        _passes(_pay(usdc, ALICE, 10e6));
        permission.assets[0].maxDaily = 5e6;
        _apply();
        _assertFigures(_denied(_pay(usdc, ALICE, 1), Rule.DailyCap), 1, 0);
    }

    function test_UsageOutlastsAnAssetsRemoval() public {
        _passes(_pay(NATIVE, ALICE, 1 ether));
        AssetLimit memory limit = permission.assets[1];
        permission.assets.pop();
        _apply();
        permission.assets.push(limit);
        _apply();
        vm.assertEq(_state().usage[1].today, 1 ether);
    }

    function test_NewLimitsRenewAnExpiredPermission() public {
        vm.warp(permission.validUntil + 1);
        permission.validUntil = NEVER;
        _apply();
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_ARotationReplacesTheKeyAndKeepsUsage() public {
        _passes(_pay(usdc, ALICE, 10e6));
        _rotate(BOB, false, 0);
        bytes memory payment = abi.encodeCall(account.executeAsAgent, (usdc, 0, _wrap(_pay(usdc, ALICE, 1).data)));
        vm.assertTrue(_sendAs(agent, payment).rule == Rule.NotAgent);
        vm.assertTrue(_sendAs(BOB, payment).rule == Rule.None);
        vm.assertEq(account.usageOf(usdc).today, 10e6 + 1);
    }

    function test_RevocationIsFinal() public {
        _revoke();
        _denied(_pay(usdc, ALICE, 1), Rule.Revoked);
        bytes memory refusal = abi.encodePacked(IAgentAccount.PermissionRevoked.selector);
        bytes[] memory orders = _widenings(_version());
        for (uint256 i; i < UNFREEZING; ++i) {
            _assertRefused(OWNER, address(hub), orders[i], refusal);
        }
        _assertPassedOver(orders[UNFREEZING]);
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, BOB, false, 0);
        _assertRefused(OWNER, address(hub), abi.encodeCall(hub.rotate, (rotations)), refusal);
    }

    function test_AWideningOrderIsGoodForOneVersion() public {
        for (uint256 i; i <= UNFREEZING; ++i) {
            uint40 version = _version();
            bytes memory order = _widenings(version)[i];
            vm.prank(OWNER);
            Deploy.call(address(hub), order);
            if (i == APPROVAL) {
                // It alone leaves the version as it was.
                vm.assertEq(_version(), version);
                _apply();
            }
            bytes memory stale = abi.encodeWithSelector(IAgentAccount.StaleVersion.selector, version, _version());
            if (i == UNFREEZING) _assertPassedOver(order);
            else _assertRefused(OWNER, address(hub), order, stale);
        }
    }

    function test_NobodyElseGivesOrdersThroughTheHub() public {
        vm.prank(OWNER);
        hub.setGuardians(0, _list(BOB));
        bytes memory refusal = abi.encodeWithSelector(IHub.NotOwnersAccount.selector, BOB, account);
        bytes[] memory orders = _widenings(0);
        for (uint256 i; i < orders.length; ++i) {
            // A member may approve, so that order is refused for want of a role.
            bytes memory noRole = abi.encodeWithSelector(IHub.Unauthorized.selector, BOB);
            _assertRefused(BOB, address(hub), orders[i], i == APPROVAL ? noRole : refusal);
        }
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, BOB, false, 0);
        _assertRefused(BOB, address(hub), abi.encodeCall(hub.rotate, (rotations)), refusal);
        _assertRefused(BOB, address(hub), abi.encodeCall(hub.fund, (0, address(account), 1, 0)), refusal);
        _assertRefused(
            BOB, address(hub), abi.encodeCall(hub.withdrawNfts, (address(account), usdc, new uint256[](0))), refusal
        );

        _assertRefused(BOB, address(hub), abi.encodeCall(hub.withdrawAmount, (address(account), usdc, 1)), refusal);

        vm.prank(BOB);
        hub.revoke(_list(address(account)), true, _list(usdc));
        vm.assertFalse(_state().revoked);
        vm.assertEq(_balance(usdc, address(account)), 1000e6);
    }

    function test_OnlyTheHubChangesAnAccount() public {
        address data = account.status().permissionData;
        bytes[9] memory calls = [
            abi.encodeCall(account.initialize, (BOB, data, 0, 0)),
            abi.encodeCall(account.inherit, (new address[](0), new Usage[](0), 0)),
            abi.encodeCall(account.handOver, (BOB, 0)),
            abi.encodeCall(account.fundGas, (1, 0)),
            abi.encodeCall(account.setLimits, (0, data, true)),
            abi.encodeCall(account.renewGasBudget, (0)),
            abi.encodeCall(account.approve, (0, Approval(usdc, ALICE, 1, NEVER, Operation.Pay, address(0)), 0)),
            abi.encodeCall(account.rotate, (agent, BOB)),
            abi.encodeCall(account.unfreeze, (0))
        ];
        for (uint256 i; i < calls.length; ++i) {
            _assertUnauthorized(agent, calls[i]);
            _assertUnauthorized(OWNER, calls[i]);
        }
    }

    function test_OnlyTheOwnerRevokesOrWithdraws() public {
        _assertUnauthorized(agent, abi.encodeCall(account.revoke, ()));
        _assertUnauthorized(agent, abi.encodeCall(account.withdraw, (_list(usdc))));
        _assertUnauthorized(agent, abi.encodeCall(account.withdrawAsset, (usdc, 1)));
        _assertUnauthorized(agent, abi.encodeCall(account.withdrawNfts, (usdc, new uint256[](0))));
        _assertUnauthorized(STRANGER, abi.encodeCall(account.freeze, ()));
    }

    function test_ACopyOfTheCodeIsNotAnAccount() public {
        vm.etch(STRANGER, address(account).code);
        bytes memory refusal = abi.encodeWithSelector(IHub.NotOwnersAccount.selector, OWNER, STRANGER);
        _assertRefused(OWNER, address(hub), abi.encodeCall(hub.fund, (0, STRANGER, 0, 0)), refusal);
        account = IAgentAccount(STRANGER);
        vm.assertFalse(_state().exists);
        // One that claims a number beyond the owner's list.
        vm.store(STRANGER, bytes32(uint256(1)), bytes32(uint256(7) << 232));
        vm.assertEq(account.status().number, 7);
        vm.assertFalse(_state().exists);
    }

    function _widenings(uint40 version) private view returns (bytes[] memory orders) {
        orders = new bytes[](4);
        orders[0] = abi.encodeCall(hub.setLimits, (_change(version)));
        orders[1] = abi.encodeCall(hub.renewGasBudget, (_at(version)));
        orders[2] = abi.encodeCall(
            hub.approve, (address(account), version, Approval(usdc, ALICE, 1, NEVER, Operation.Pay, address(0)))
        );
        orders[3] = abi.encodeCall(hub.unfreeze, (_at(version)));
    }

    function _assertPassedOver(bytes memory unfreezing) private {
        bytes memory before = abi.encode(account.status());
        vm.expectEmit(address(hub));
        emit IHub.LeftFrozen(OWNER, address(account));
        vm.prank(OWNER);
        Deploy.call(address(hub), unfreezing);
        vm.assertEq(abi.encode(account.status()), before);
    }

    function _assertUnauthorized(address sender, bytes memory data) private {
        _assertRefused(
            sender, address(account), data, abi.encodeWithSelector(IAgentAccount.Unauthorized.selector, sender)
        );
    }

    function _assertRefused(address sender, address target, bytes memory data, bytes memory refusal) private {
        vm.prank(sender);
        (bool ok, bytes memory reply) = target.call(data);
        vm.assertFalse(ok);
        vm.assertEq(reply, refusal);
    }
}
