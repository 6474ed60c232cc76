// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";
import {IERC721} from "../../src/interfaces/External.sol";
import {IResolver} from "../../src/interfaces/IResolver.sol";
import {IToolViews} from "../../src/interfaces/IToolViews.sol";
import {Reserves} from "../mocks/Reserves.sol";

contract ToolViewsTest is Fixture {
    IToolViews private views;
    bytes32 private agentId;
    bytes32 private id;

    function setUp() public override {
        super.setUp();
        (views, agentId, id) = (IToolViews(address(account)), account.agentId(), account.permissionId());
    }

    function test_TheAccountIsItsOwnRegistries() public view {
        vm.assertEq(
            abi.encode(views.enforcer(), views.policyRegistry(), views.identityRegistry()),
            abi.encode(account, account, account)
        );
        vm.assertEq(
            abi.encode(views.entryPoint(), views.enforcementMode(), views.supportsDirectSignerExecution()),
            abi.encode(ENTRY_POINT, 0, true)
        );
    }

    function test_ThePermissionIsNineWords() public {
        (permission.activeFrom, permission.activeUntil) = (1 hours, 2 hours);
        _apply();
        bytes32 policyId = account.status().permissionData.codehash;
        vm.assertEq(
            Deploy.call(address(account), abi.encodeWithSignature("getPermission(bytes32)", id)),
            abi.encode(id, policyId, agentId, OWNER, _now(), MIDNIGHT + 30 days, false, 1 hours, 2 hours)
        );
        vm.assertEq(views.getPermission(agentId).grantor, address(0));
    }

    function test_ValidityIgnoresHoursAndFreezesButNotExpiryOrRevocation() public {
        (permission.activeFrom, permission.activeUntil) = (1 hours, 2 hours);
        _apply();
        vm.assertTrue(views.isAgentActive(agentId) && !views.isAgentActive(id) && !views.isPermissionValid(agentId));
        _freeze();
        vm.assertTrue(views.isPermissionValid(id) && !views.isAgentActive(agentId));
        vm.warp(permission.validUntil + 1);
        vm.assertFalse(views.isPermissionValid(id));
        vm.warp(permission.validUntil);
        _revoke();
        vm.assertTrue(!views.isPermissionValid(id) && views.getPermission(id).revoked);
    }

    function test_UnlimitedIsZeroToTheTools() public {
        vm.assertEq(_limits(usdc), abi.encode(10e6, 30e6, 0, true));
        (permission.assets[0].maxPerTx, permission.assets[0].maxDaily) = (UNLIMITED, UNLIMITED);
        _apply();
        vm.assertEq(_limits(usdc), abi.encode(0, 0, 0, true));
        permission.assets[0].maxTotal = 7e6;
        _apply();
        vm.assertEq(_limits(usdc), abi.encode(0, 7e6, 0, true));
    }

    function test_NothingNeverLooksUnlimited() public {
        permission.assets[0].maxTxCount = 0;
        _apply();
        vm.assertEq(_limits(usdc), abi.encode(0, 0, 0, false));
        vm.assertEq(_quota(), abi.encode(0, 0));
        vm.assertEq(abi.encode(views.getPermissionAssets(id)), abi.encode(_list(NATIVE)));
        vm.assertEq(views.getPermissionAssets(agentId).length, 0);
    }

    function test_NobodyNeverLooksLikeAnyone() public {
        bytes memory nobody = abi.encode(_list(address(account)));
        vm.assertEq(abi.encode(views.getAllowedRecipients(id)), abi.encode(_list(ALICE, BOB)));
        vm.assertEq(abi.encode(views.getAllowedRecipients(agentId)), nobody);
        delete permission.recipients;
        _apply();
        vm.assertEq(abi.encode(views.getAllowedRecipients(id)), nobody);
        permission.anyRecipient = true;
        _apply();
        vm.assertEq(views.getAllowedRecipients(id).length, 0);
        permission.pays = false;
        _apply();
        vm.assertEq(abi.encode(views.getAllowedRecipients(id)), nobody);
    }

    function test_UsageAndQuotaFollowTheDay() public {
        (permission.assets[0].maxTxCount, permission.assets[0].maxTotal) = (5, 32e6);
        _apply();
        _passes(_pay(usdc, ALICE, 4e6));
        vm.assertEq(_usage(), abi.encode(4e6, MIDNIGHT, 1));
        vm.assertEq(_quota(), abi.encode(26e6, 4));
        vm.warp(MIDNIGHT + 1 days);
        vm.assertEq(_usage(), abi.encode(0, MIDNIGHT + 1 days, 0));
        vm.assertEq(_quota(), abi.encode(28e6, 5));
        _freeze();
        vm.assertEq(_quota(), abi.encode(0, 0));
    }

    function test_CheckActionJudgesAPayment() public {
        bytes4 transfer = IERC20.transfer.selector;
        vm.assertTrue(_check(usdc, transfer, usdc, 10e6, ALICE, 0));
        vm.assertTrue(_check(ALICE, 0, NATIVE, 1 ether, ALICE, 0));
        vm.assertFalse(_check(usdc, transfer, usdc, 10e6 + 1, ALICE, 0));
        vm.assertFalse(_check(usdc, transfer, usdc, 6e6, ALICE, 5e6));
        vm.assertFalse(_check(usdc, transfer, usdc, 1, STRANGER, 0));
        vm.assertFalse(_check(usdc, IERC721.transferFrom.selector, usdc, 1, ALICE, 0));
        vm.assertFalse(views.checkAction(agentId, id, keccak256(abi.encodePacked(usdc, transfer)), ""));
        permission.assets[0].askFrom = 8e6;
        _apply();
        vm.assertFalse(_check(usdc, transfer, usdc, 9e6, ALICE, 0));
        _approveHeld(usdc, ALICE, 9e6);
        vm.assertTrue(_check(usdc, transfer, usdc, 9e6, ALICE, 0));
        _freeze();
        vm.assertFalse(_check(usdc, transfer, usdc, 1, ALICE, 0));
    }

    function test_CheckActionBindsASelectorToItsVenue() public {
        bytes4 supply = bytes4(keccak256("supply(address,uint256,address,uint16)"));
        vm.assertFalse(_check(STRANGER, supply, usdc, 1, address(0), 0));
        Reserves.setAll(STRANGER, BOB);
        _listVenue(STRANGER, parts.aaveAdapter, Action.Lend, "Lender");
        _apply();
        vm.assertTrue(_check(STRANGER, supply, usdc, 1, address(0), 0));
        vm.assertTrue(_check(usdc, IERC20.approve.selector, usdc, 1, STRANGER, 0));
        vm.assertTrue(_check(ENTRY_POINT, IEntryPoint.depositTo.selector, NATIVE, 1, address(0), 0));
        vm.assertFalse(_check(STRANGER, supply, usdc, 1, ALICE, 0));
        vm.assertFalse(_check(STRANGER, bytes4(keccak256("deposit()")), NATIVE, 1, address(0), 0));
    }

    function test_ResolveSpendDecodesWithoutJudging() public {
        _listVenue(BOB, address(0), Action.Wrap, "WETH");
        _apply();
        vm.assertEq(_resolve(_pay(usdc, STRANGER, 99e6)), abi.encode(99e6, usdc, 0, 0, true, false, STRANGER, true));
        vm.assertEq(_resolve(_pay(NATIVE, ALICE, 5)), abi.encode(5, 0, 0, 0, true, false, ALICE, true));
        vm.assertEq(
            _resolve(Call(BOB, 5, abi.encodeWithSignature("deposit()"))),
            abi.encode(5, 0, 0, 0, true, true, account, true)
        );
        vm.assertEq(_resolve(Call(usdc, 0, hex"12345678")), new bytes(256));
        vm.assertEq(_resolve(_pay(NATIVE, address(hub), 0)), new bytes(256));
    }

    function test_AnyOtherQuestionReverts() public view {
        (bool ok,) = address(account).staticcall(abi.encodeWithSignature("supportsInterface(bytes4)", bytes4(id)));
        vm.assertFalse(ok);
    }

    function test_NotEvenTheAgentsSignatureIsTheAccounts() public view {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(AGENT_KEY, id);
        vm.assertTrue(account.isValidSignature(id, abi.encodePacked(r, s, v)) == 0xffffffff);
        vm.assertTrue(account.isValidSignature(id, "") == 0xffffffff);
    }

    function _check(address target, bytes4 selector, address asset, uint256 amount, address recipient, uint256 pending)
        private
        view
        returns (bool)
    {
        bytes32 hash = keccak256(abi.encodePacked(target, selector));
        bytes memory data = abi.encode(amount, asset, target, block.chainid, recipient, true);
        if (pending == 0) return views.checkAction(agentId, id, hash, data);
        return views.checkActionWithPending(agentId, id, hash, data, pending, 1);
    }

    function _resolve(Call memory call) private returns (bytes memory) {
        bytes memory query =
            abi.encodeCall(IResolver.resolveSpend, (address(account), call.target, call.value, call.data));
        return Deploy.call(views.spendResolver(), query);
    }

    function _limits(address asset) private returns (bytes memory) {
        return Deploy.call(address(account), abi.encodeCall(views.assetLimits, (id, asset)));
    }

    function _quota() private returns (bytes memory) {
        return Deploy.call(address(account), abi.encodeCall(views.getRemainingQuota, (id, agentId, usdc)));
    }

    function _usage() private returns (bytes memory) {
        return Deploy.call(address(account), abi.encodeCall(views.agentUsage, (agentId, usdc)));
    }
}
