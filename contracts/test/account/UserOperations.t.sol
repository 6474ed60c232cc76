// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";
import {Puppet} from "../mocks/Puppet.sol";

contract UserOperationsTest is Fixture {
    uint256 private constant MAX_COST = 0.001 ether;

    function setUp() public override {
        super.setUp();
        permission.gasBudget = uint96(3 * MAX_COST);
        _apply();
    }

    function test_AFirstOperationPaysItsWayFromTheBalance() public {
        _handle(_payment(10e6));
        vm.assertEq(_balance(usdc, ALICE), 10e6);
        vm.assertEq(address(account).balance, 10 ether - MAX_COST);
        vm.assertEq(_state().gasBudgetLeft, 2 * MAX_COST);
        vm.assertEq(account.usageOf(NATIVE).today, 0);
    }

    function test_RunsABatch() public {
        _handle(_operation(_calls(_pay(usdc, ALICE, 1e6), _pay(NATIVE, BOB, 2))));
        vm.assertEq(BOB.balance, 2);
    }

    function test_TheBudgetIsATotalUntilRenewed() public {
        for (uint256 i; i < 3; ++i) {
            _handle(_payment(1));
        }
        vm.warp(MIDNIGHT + 2 days);
        _apply();
        _assertFigures(_refused(_payment(1), Rule.GasBudget), MAX_COST, 0);
        IHub.AccountAt[] memory accounts = _at(_version());
        vm.prank(OWNER);
        hub.renewGasBudget(accounts);
        _handle(_payment(1));
        vm.assertEq(_balance(usdc, ALICE), 4);
    }

    function test_NewLimitsMayRenewTheBudget() public {
        _handle(_payment(1));
        IHub.LimitChange[] memory changes = _change(_version());
        changes[0].renewGasBudget = true;
        vm.prank(OWNER);
        hub.setLimits(changes);
        vm.assertEq(_state().gasBudgetLeft, 3 * MAX_COST);
    }

    function test_ABudgetLoweredBelowWhatWasSpentLeavesNothing() public {
        _handle(_payment(1));
        permission.gasBudget = 1;
        _apply();
        _assertFigures(_refused(_payment(1), Rule.GasBudget), MAX_COST, 0);
    }

    function test_AnAgentThatBundlesForItselfGetsNoMoreThanTheBudget() public {
        UserOperation memory operation = _payment(1);
        (operation.maxFeePerGas, operation.maxPriorityFeePerGas) = (3 gwei + 1, 3 gwei + 1);
        _refused(operation, Rule.GasBudget);
        operation = _payment(1);
        operation.preVerificationGas = 2_050_001;
        _refused(operation, Rule.GasBudget);
        operation.preVerificationGas = 2_050_000;
        BUNDLING.handleOps(_bundle(_signed(operation, AGENT_KEY)), agent);
        vm.assertGt(agent.balance, 2 * MAX_COST);
        vm.assertLe(agent.balance, 3 * MAX_COST);
    }

    function test_NoBudgetRefusesEvenAFreeOperation() public {
        permission.gasBudget = 0;
        _apply();
        UserOperation memory operation = _payment(1);
        (operation.maxFeePerGas, operation.maxPriorityFeePerGas) = (0, 0);
        _refused(operation, Rule.GasBudget);
    }

    function test_RefusesAPaymaster() public {
        UserOperation memory operation = _payment(1);
        operation.paymasterAndData = abi.encodePacked(STRANGER);
        _refused(operation, Rule.PaymasterRefused);
    }

    function test_RefusesAnythingButExecution() public {
        UserOperation memory operation = _payment(1);
        operation.callData = abi.encodeCall(account.withdrawAsset, (usdc, 1));
        _refused(operation, Rule.UnknownCall);
        operation.callData = "";
        _refused(operation, Rule.UnknownCall);
    }

    function test_ValidationRefusesAFrozenOrRevokedAgent() public {
        _freeze();
        _refused(_payment(1), Rule.Frozen);
        _unfreeze();
        _revoke();
        _refused(_payment(1), Rule.Revoked);
    }

    function test_ValidationLeavesTheClockToTheEntryPoint() public {
        vm.warp(permission.validUntil + 1);
        UserOperation memory operation = _signed(_payment(1), AGENT_KEY);
        vm.assertEq(_validate(operation), uint256(permission.validUntil) << 160);
        _assertFailedOp(operation, "AA22 expired or not due");
    }

    function test_ValidationNeedsNeitherTheHubNorThePermissionsData() public {
        UserOperation memory operation = _signed(_payment(1), AGENT_KEY);
        vm.etch(account.status().permissionData, "");
        vm.etch(address(hub), hex"fe");
        vm.etch(address(stops), hex"fe");
        vm.etch(parts.meter, hex"fe");
        vm.etch(usdc, hex"fe");
        vm.assertEq(_validate(operation), uint256(permission.validUntil) << 160);
    }

    function test_OnlyTheAgentsSignatureForThisChainCounts() public {
        _assertFailedOp(_signed(_payment(1), AGENT_KEY + 1), "AA24 signature error");
        _assertFailedOp(_payment(1), "AA24 signature error");
        UserOperation memory operation = _signed(_payment(1), AGENT_KEY);
        vm.chainId(8453);
        _assertFailedOp(operation, "AA24 signature error");
    }

    function test_ABundlersEstimateIsNotHeldToTheBudget() public {
        UserOperation memory operation = _signed(_payment(1), AGENT_KEY);
        operation.callGasLimit = 30_000_000;
        vm.assertEq(uint160(_validate(operation)), 1);
    }

    function test_OnlyTheEntryPointValidates() public {
        UserOperation memory operation = _payment(1);
        vm.expectRevert(abi.encodeWithSelector(IAgentAccount.Unauthorized.selector, agent));
        vm.prank(agent);
        account.validateUserOp(operation, 0, 1 ether);
    }

    function test_OperationsValidatedTogetherAreJudgedOneByOne() public {
        permission.assets[0].maxDaily = 15e6;
        _apply();
        _handleBoth(_payment(10e6), _payment(10e6));
        vm.assertEq(_balance(usdc, ALICE), 10e6);
        vm.assertEq(_state().gasBudgetLeft, MAX_COST);
    }

    function test_AFreezeInTheBundleStopsWhatFollows() public {
        _assertOrderStopsNextOperation(false);
    }

    function test_ARotationInTheBundleStopsTheOldKey() public {
        _assertOrderStopsNextOperation(true);
    }

    /// @dev The owner is a contract that gives its order when the first operation pays it.
    function _assertOrderStopsNextOperation(bool rotates) private {
        permission.recipients.push(OWNER);
        _apply();
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, BOB, false, 0);
        vm.etch(OWNER, Deploy.ours("Puppet", "").code);
        Puppet(payable(OWNER)).willCall(address(hub), rotates ? abi.encodeCall(hub.rotate, (rotations)) : bytes(""));
        _handleBoth(_operation(_calls(_pay(NATIVE, OWNER, 1))), _payment(1e6));
        vm.assertEq(account.usageOf(NATIVE).today, 1);
        vm.assertEq(_balance(usdc, ALICE), 0);
    }

    function _payment(uint256 amount) private view returns (UserOperation memory) {
        return _operation(_calls(_pay(usdc, ALICE, amount)));
    }

    function _handle(UserOperation memory operation) private {
        BUNDLING.handleOps(_bundle(_signed(operation, AGENT_KEY)), STRANGER);
    }

    function _handleBoth(UserOperation memory first, UserOperation memory second) private {
        ++second.nonce;
        UserOperation[] memory operations = new UserOperation[](2);
        (operations[0], operations[1]) = (_signed(first, AGENT_KEY), _signed(second, AGENT_KEY));
        BUNDLING.handleOps(operations, STRANGER);
    }

    function _validate(UserOperation memory operation) private returns (uint256) {
        bytes32 hash = BUNDLING.getUserOpHash(operation);
        vm.prank(ENTRY_POINT);
        return account.validateUserOp(operation, hash, 0);
    }

    function _refused(UserOperation memory operation, Rule rule) private returns (Verdict memory verdict) {
        operation = _signed(operation, AGENT_KEY);
        _assertFailedOp(operation, "AA23 reverted (or OOG)");
        bytes32 hash = BUNDLING.getUserOpHash(operation);
        verdict = _sendAs(ENTRY_POINT, abi.encodeCall(account.validateUserOp, (operation, hash, 0)));
        vm.assertEq(uint256(verdict.rule), uint256(rule), "rule");
    }

    function _assertFailedOp(UserOperation memory operation, string memory reason) private {
        vm.expectRevert(abi.encodeWithSelector(IBundling.FailedOp.selector, 0, reason));
        BUNDLING.handleOps(_bundle(operation), STRANGER);
    }
}
