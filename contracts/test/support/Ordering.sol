// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IOwners} from "../../src/interfaces/IOwners.sol";
import {Code, IPermissions, PRICES} from "../../src/interfaces/IPermissions.sol";
import {IStatements, Statement} from "../../src/interfaces/IStatements.sol";
import "./Fixture.sol";
import {signParts} from "./Signatures.sol";

/// @notice Gives orders as calldata, so that one can be prepared now and sent later, by anyone.
abstract contract Ordering is Fixture {
    uint256 internal constant WHOLE = type(uint256).max;

    uint64 private _lastNonce;

    function _order(bytes memory order) internal {
        _callAs(OWNER, address(hub), order);
    }

    function _orderAs(address sender, bytes memory order) internal {
        _callAs(sender, address(hub), order);
    }

    function _callAs(address sender, address target, bytes memory data) internal returns (bytes memory) {
        vm.prank(sender);
        return Deploy.call(target, data);
    }

    function _orderFails(bytes memory order, bytes memory reason) internal {
        _callFails(OWNER, address(hub), order, reason);
    }

    function _orderFailsAs(address sender, bytes memory order, bytes memory reason) internal {
        _callFails(sender, address(hub), order, reason);
    }

    /// @dev The revert must begin with `reason`.
    function _callFails(address sender, address target, bytes memory data, bytes memory reason) internal {
        vm.prank(sender);
        (bool ok, bytes memory reply) = target.call(data);
        vm.assertTrue(!ok, "it must revert");
        vm.assertEq(LibBytes.slice(reply, 0, reason.length), reason);
    }

    function _error(bytes4 selector) internal pure returns (bytes memory) {
        return abi.encodePacked(selector);
    }

    function _error(bytes4 selector, address subject) internal pure returns (bytes memory) {
        return abi.encodeWithSelector(selector, subject);
    }

    function _error(bytes4 selector, address first, address second) internal pure returns (bytes memory) {
        return abi.encodeWithSelector(selector, first, second);
    }

    function _violation(Rule rule) internal pure returns (bytes memory) {
        return abi.encodeWithSelector(IAgentAccount.X402PolicyViolation.selector, rule);
    }

    function _overLimit(Rule rule) internal pure returns (bytes memory) {
        return abi.encodeWithSelector(IAgentAccount.ConstraintViolated.selector, rule);
    }

    function _assertVerdict(Verdict memory given, Verdict memory expected) internal pure {
        vm.assertEq(abi.encode(given), abi.encode(expected));
    }

    // Orders.

    function _creation(bytes32 salt, address key, address guardian) internal view returns (bytes memory) {
        return abi.encodeCall(hub.create, (_epoch(OWNER), salt, key, guardian, permission, 0, 0));
    }

    function _limits() internal view returns (bytes memory) {
        return abi.encodeCall(hub.setLimits, (_change(_version())));
    }

    function _approval(Approval memory approval) internal view returns (bytes memory) {
        return abi.encodeCall(hub.approve, (address(account), _version(), approval));
    }

    /// @dev To pay USDC, within the hour.
    function _leave(address payee, uint128 maxAmount) internal view returns (Approval memory) {
        return Approval(usdc, payee, maxAmount, uint40(_now() + 1 hours), Operation.Pay, address(0));
    }

    function _rotation(address key) internal view returns (bytes memory) {
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), account.signer(), key, false, 0);
        return abi.encodeCall(hub.rotate, (rotations));
    }

    function _guardians(address[] memory keys) internal view returns (bytes memory) {
        return abi.encodeCall(hub.setGuardians, (stops.recordOf(OWNER).guardiansVersion, keys));
    }

    function _member(address key, uint96 maxPerTx, uint96 maxDaily) internal view returns (bytes memory) {
        return abi.encodeCall(hub.setMember, (hub.teamOf(OWNER).version, IOwners.Member(key, usdc, maxPerTx, maxDaily)));
    }

    function _assertFlaw(IPermissions.Flaw flaw) internal {
        _orderFails(_limits(), abi.encodeWithSelector(IPermissions.InvalidPermission.selector, flaw));
    }

    // Statements.

    function _statement(address giver, bytes memory order) internal returns (Statement memory) {
        return Statement(giver, order, ++_lastNonce, uint40(_now() + 1 hours));
    }

    function _messages(Statement memory statement) internal view returns (string[] memory) {
        return IStatements(parts.statements).messages(address(hub), statement, hub.teamOf(statement.owner).isSafe);
    }

    /// @dev The call that relays `order`, signed by `key`.
    function _signedBy(uint256 key, bytes memory order) internal returns (bytes memory) {
        Statement memory statement = _statement(vm.addr(key), order);
        return abi.encodeCall(hub.relay, (statement, signParts(key, _messages(statement)), WHOLE));
    }

    // The bundler route.

    function _handling(UserOperation memory operation) internal view returns (bytes memory) {
        return abi.encodeCall(BUNDLING.handleOps, (_bundle(_signed(operation, AGENT_KEY)), STRANGER));
    }

    /// @dev The call to the EntryPoint that pays Alice one USDC.
    function _bundledPayment() internal view returns (bytes memory) {
        return _handling(_operation(_calls(_pay(usdc, ALICE, 1e6))));
    }

    function _submit(bytes memory handling) internal {
        _callAs(STRANGER, ENTRY_POINT, handling);
    }

    function _submitFails(bytes memory handling, string memory reason) internal {
        _callFails(STRANGER, ENTRY_POINT, handling, abi.encodeWithSelector(IBundling.FailedOp.selector, 0, reason));
    }

    /// @dev How often the event was logged since `vm.recordLogs`.
    function _timesLogged(bytes32 topic) internal returns (uint256 count) {
        Vm.Log[] memory logs = vm.getRecordedLogs();
        for (uint256 i; i < logs.length; ++i) {
            if (logs[i].topics.length != 0 && logs[i].topics[0] == topic) ++count;
        }
    }
}
