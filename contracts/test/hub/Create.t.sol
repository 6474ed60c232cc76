// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IPermissions} from "../../src/interfaces/IPermissions.sol";
import {Reserves} from "../mocks/Reserves.sol";
import "../support/Fixture.sol";

contract CreateTest is Fixture {
    bytes32 private constant SALT = keccak256("salt");

    function test_OneCallDeploysAndFundsEverything() public {
        vm.prank(OWNER);
        address created = hub.create{value: 10 ether}(0, SALT, BOB, address(0), permission, 1 ether, 2 ether);
        vm.assertEq(created.balance, 7 ether);
        vm.assertEq(BOB.balance, 1 ether);
        vm.assertEq(BUNDLING.balanceOf(created), 2 ether);
        vm.assertEq(address(hub).balance, 0);
        vm.assertEq(IAgentAccount(created).owner(), OWNER);
        vm.assertEq(IAgentAccount(created).signer(), BOB);
    }

    function test_TheAddressCodeAndIdsFollowTheDocumentedRecipe() public view {
        bytes memory implementation = LibBytes.slice(address(account).code, 10, 30);
        bytes memory code = abi.encodePacked(
            hex"363d3d373d3d3d363d73", implementation, hex"5af43d82803e903d91602b57fd5bf3", hub, OWNER
        );
        vm.assertEq(address(account).code, code);
        bytes32 initCodeHash = keccak256(bytes.concat(hex"6100553d81600a3d39f3", code));
        bytes32 hash = keccak256(abi.encodePacked(hex"ff", hub, uint256(1), initCodeHash));
        vm.assertEq(address(account), address(uint160(uint256(hash))));
        vm.assertEq(account.agentId(), keccak256(abi.encodePacked("aegis-owner.agent", block.chainid, account)));
        vm.assertEq(
            account.permissionId(), keccak256(abi.encodePacked("aegis-owner.permission", block.chainid, account))
        );
    }

    function test_FundsSentAheadStayTheOwners() public {
        address expected = hub.accountAddress(OWNER, SALT);
        vm.deal(expected, 5 ether);
        vm.prank(STRANGER);
        vm.assertTrue(hub.create(0, SALT, agent, address(0), permission, 0, 0) != expected);
        vm.prank(OWNER);
        vm.assertEq(hub.create(0, SALT, agent, address(0), permission, 0, 0), expected);
        vm.prank(OWNER);
        IAgentAccount(expected).withdraw(new address[](0));
        vm.assertEq(OWNER.balance, 1005 ether);
    }

    function test_AnAccountIsCreatedOnce() public {
        vm.expectRevert(abi.encodeWithSelector(IHub.AccountExists.selector, account));
        vm.prank(OWNER);
        hub.create(0, bytes32(uint256(1)), agent, address(0), permission, 0, 0);
    }

    function test_AnOwnerHasAtMostAThousandAccounts() public {
        // The length of the owner's list, which is the hub's first mapping.
        bytes32 length = keccak256(abi.encode(OWNER, 0));
        vm.store(address(hub), length, bytes32(MAX_ACCOUNTS - 1));
        vm.assertEq(_create().status().number, MAX_ACCOUNTS - 1);
        vm.expectRevert(abi.encodeWithSelector(IHub.TooManyAccounts.selector));
        _createAtSalt();
    }

    function test_TheAgentKeyIsNeitherZeroNorTheOwners() public {
        address[] memory keys = _list(address(0), OWNER);
        for (uint256 i; i < keys.length; ++i) {
            agent = keys[i];
            vm.expectRevert(abi.encodeWithSelector(IAgentAccount.InvalidSigner.selector, agent));
            _createAtSalt();
        }
    }

    function test_FundPaysGasOutOfTheAccount() public {
        vm.prank(OWNER);
        hub.fund{value: 1 ether}(0, address(account), 2 ether, 3 ether);
        vm.assertEq(address(account).balance, 6 ether);
        vm.assertEq(agent.balance, 2 ether);
        vm.assertEq(BUNDLING.balanceOf(address(account)), 3 ether);
    }

    function test_FundingThatPaysNoGasReportsNone() public {
        vm.recordLogs();
        vm.prank(OWNER);
        hub.fund{value: 1 ether}(0, address(account), 0, 0);
        vm.assertEq(vm.getRecordedLogs().length, 0);
        vm.assertEq(address(account).balance, 11 ether);
    }

    function test_ARevokedAccountIsNotFunded() public {
        _revoke();
        vm.expectRevert(abi.encodeWithSelector(IAgentAccount.PermissionRevoked.selector));
        vm.prank(OWNER);
        hub.fund{value: 1 ether}(0, address(account), 0, 0);
    }

    function test_APermissionIsStoredWithNoPadding() public view {
        // A STOP, the header, two assets and two recipients.
        vm.assertEq(account.status().permissionData.code.length, 1 + 32 + 2 * 96 + 2 * 20);
    }

    function test_TheLargestPermissionIsKeptWhole() public {
        _fillLists();
        (permission.gasIsDaily, permission.gasBudget) = (true, UNLIMITED);
        (permission.activeFrom, permission.activeUntil) = (1, 1 days);
        account = _create();
        vm.assertEq(abi.encode(_state().permission), abi.encode(permission));
        IMintable(usdc).mint(address(account), 1);
        _passes(_pay(usdc, permission.recipients[MAX_RECIPIENTS - 1], 1));
    }

    function testFuzz_EveryFieldIsKept(AssetLimit memory limit, uint96 gasBudget, uint40 lifetime) public {
        if (limit.asset == usdc || limit.asset == DOLLAR) return;
        if (limit.feed <= DOLLAR) limit.feedMaxAge = 0;
        else Table.feed(limit.feed, limit.asset, 0, "Chainlink");
        permission.assets[1] = limit;
        permission.gasBudget = gasBudget;
        permission.validUntil = uint40(_now()) | lifetime;
        _apply();
        vm.assertEq(abi.encode(_state().permission), abi.encode(permission));
    }

    function test_RefusesListsThatAreTooLong() public {
        _fillLists();
        permission.budgets.push(Budget(usdc, permission.recipients[MAX_RECIPIENTS - 1], Period.Day, 1));
        _assertFlaw(IPermissions.Flaw.TooManyBudgets);
        permission.venues.push(Venue(STRANGER, address(0), Action.Wrap));
        _assertFlaw(IPermissions.Flaw.TooManyVenues);
        permission.recipients.push(STRANGER);
        _assertFlaw(IPermissions.Flaw.TooManyRecipients);
        _listUnlimited(STRANGER, address(0));
        _assertFlaw(IPermissions.Flaw.TooManyAssets);
    }

    /// @dev Each flaw is checked before the ones above it, so they can pile up.
    function test_RefusesWhatIsAmbiguous() public {
        permission.venues.push(Venue(STRANGER, address(0), Action.Wrap));
        permission.venues.push(Venue(STRANGER, parts.aaveAdapter, Action.Lend));
        _assertFlaw(IPermissions.Flaw.DuplicateVenue);
        permission.venues[0] = Venue(usdc, parts.positionsAdapter, Action.Liquidity);
        _assertFlaw(IPermissions.Flaw.VenueIsAsset);
        permission.recipients.push(address(0));
        _assertFlaw(IPermissions.Flaw.ZeroRecipient);
        permission.anyRecipient = true;
        _assertFlaw(IPermissions.Flaw.RecipientsWithAnyone);
        _listUnlimited(usdc, address(0));
        _assertFlaw(IPermissions.Flaw.DuplicateAsset);
        (permission.activeFrom, permission.activeUntil) = (5, 5);
        _assertFlaw(IPermissions.Flaw.BadHours);
        (permission.activeFrom, permission.activeUntil) = (1 days, 5);
        _assertFlaw(IPermissions.Flaw.BadHours);
        (permission.activeFrom, permission.activeUntil) = (5, 1 days + 1);
        _assertFlaw(IPermissions.Flaw.BadHours);
        permission.maxSlippageBps = BPS + 1;
        _assertFlaw(IPermissions.Flaw.SlippageAboveWhole);
        permission.validUntil = uint40(_now() - 1);
        _assertFlaw(IPermissions.Flaw.AlreadyExpired);
    }

    function test_RefusesAnUnknownAction() public {
        _listVenue(STRANGER, parts.routerAdapter, Action.Swap, "Router");
        bytes memory order = abi.encodeCall(hub.create, (0, SALT, agent, address(0), permission, 0, 0));
        // The venue's action is the last word but for the length of the budgets.
        order[order.length - 33] = 0x04;
        (bool ok, bytes memory reply) = address(hub).call(order);
        vm.assertFalse(ok);
        vm.assertEq(reply.length, 0);
        order[order.length - 33] = 0x00;
        Deploy.call(address(hub), order);
    }

    function test_ArcsOneBalanceTakesOneLimit() public {
        address arcUsdc = 0x3600000000000000000000000000000000000000;
        _denied(_pay(arcUsdc, ALICE, 1), Rule.AssetNotListed);
        permission.assets[0].asset = arcUsdc;
        _assertFlaw(IPermissions.Flaw.SameBalanceTwice);
        permission.assets.pop();
        _apply();
        _denied(_pay(NATIVE, ALICE, 1), Rule.AssetNotListed);
    }

    function _createAtSalt() private {
        vm.prank(OWNER);
        hub.create(0, SALT, agent, address(0), permission, 0, 0);
    }

    /// @dev Two lenders of every asset make the most receipts.
    function _fillLists() private {
        address[4] memory adapters = [parts.routerAdapter, address(0), parts.positionsAdapter, parts.aaveAdapter];
        for (uint160 i = 1; i <= MAX_RECIPIENTS; ++i) {
            if (permission.recipients.length < MAX_RECIPIENTS) {
                permission.recipients.push(address(type(uint160).max - i));
            }
            if (permission.assets.length < MAX_ASSETS) _listUnlimited(address(0x1000 + i), address(0x2000 + i));
            if (i <= MAX_BUDGETS) {
                permission.budgets.push(Budget(usdc, permission.recipients[i], Period(i % 5), uint96(i)));
            }
            if (i > MAX_VENUES) continue;
            Action action = i <= 2 ? Action.Lend : Action(i % 3);
            if (action == Action.Lend) Reserves.setAll(address(0x3000 + i), address(0x4000 + i));
            _listVenue(address(0x3000 + i), adapters[uint256(action)], action, "Venue");
        }
    }

    function _assertFlaw(IPermissions.Flaw flaw) private {
        bytes memory refusal = abi.encodeWithSelector(IPermissions.InvalidPermission.selector, flaw);
        vm.expectRevert(refusal);
        _createAtSalt();
        IHub.LimitChange[] memory changes = _change(_version());
        vm.expectRevert(refusal);
        vm.prank(OWNER);
        hub.setLimits(changes);
    }
}
