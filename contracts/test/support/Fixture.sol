// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import "../../src/Types.sol";
import {IERC20, IEntryPoint, UserOperation} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IReader} from "../../src/interfaces/IReader.sol";
import {IStops, stopsOf} from "../../src/interfaces/IStops.sol";
import {Deploy, Parts} from "./Deploy.sol";
import {Table} from "./Table.sol";
import {Vm, vm} from "./Vm.sol";

interface IMintable is IERC20 {
    function mint(address to, uint256 amount) external;
}

interface IBundling is IEntryPoint {
    error FailedOp(uint256 index, string reason);

    function getNonce(address sender, uint192 key) external view returns (uint256);
    function getUserOpHash(UserOperation calldata operation) external view returns (bytes32);
    function handleOps(UserOperation[] calldata operations, address beneficiary) external;
}

/// @notice A hub, the real EntryPoint and USDC, and one funded account that may pay Alice and Bob.
/// @dev A test edits `permission` and calls `_apply`. Calls are built without their envelope.
abstract contract Fixture {
    uint256 internal constant AGENT_KEY = 0xA6E27;
    uint256 internal constant MIDNIGHT = 20_000 days;
    address internal constant OWNER = address(0x0117E2);
    address internal constant ALICE = address(0xA11CE);
    address internal constant BOB = address(0xB0B00);
    address internal constant STRANGER = address(0xBAD00);
    IBundling internal constant BUNDLING = IBundling(ENTRY_POINT);

    Parts internal parts;
    IHub internal hub;
    IReader internal reader;
    IStops internal stops;
    IAgentAccount internal account;
    address internal agent;
    address internal usdc;
    Permission internal permission;
    uint256 private _salt;

    function setUp() public virtual {
        vm.warp(MIDNIGHT + 12 hours);
        vm.deal(OWNER, 1000 ether);
        agent = vm.addr(AGENT_KEY);
        Deploy.entryPoint();
        parts = Deploy.parts();
        hub = parts.hub;
        (reader, stops) = (IReader(address(hub)), stopsOf(address(hub)));
        usdc = Deploy.usdc();

        permission.pays = true;
        permission.assets.push(AssetLimit(usdc, 10e6, 30e6, UNLIMITED, UNLIMITED, UNLIMITED_COUNT, address(0), 0));
        permission.assets
            .push(AssetLimit(NATIVE, 1 ether, 2 ether, UNLIMITED, UNLIMITED, UNLIMITED_COUNT, address(0), 0));
        permission.recipients = [ALICE, BOB];
        permission.maxSlippageBps = 300;
        permission.validUntil = uint40(MIDNIGHT + 30 days);
        account = _create();
        vm.deal(address(account), 10 ether);
        IMintable(usdc).mint(address(account), 1000e6);
    }

    // The owner.

    function _create() internal returns (IAgentAccount) {
        uint40 epoch = _epoch(OWNER);
        vm.prank(OWNER);
        return IAgentAccount(hub.create(epoch, bytes32(++_salt), agent, address(0), permission, 0, 0));
    }

    function _apply() internal {
        IHub.LimitChange[] memory changes = _change(_version());
        vm.prank(OWNER);
        hub.setLimits(changes);
    }

    function _change(uint40 version) internal view returns (IHub.LimitChange[] memory changes) {
        changes = new IHub.LimitChange[](1);
        changes[0] = IHub.LimitChange(address(account), version, permission, false);
    }

    /// @dev The feed becomes a known one.
    function _listUnlimited(address asset, address feed) internal {
        uint32 maxAge = feed > DOLLAR ? 1 hours : 0;
        if (feed > DOLLAR) Table.feed(feed, asset, maxAge, "Chainlink");
        permission.assets
            .push(AssetLimit(asset, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED_COUNT, feed, maxAge));
    }

    /// @dev The venue becomes a known one.
    function _listVenue(address target, address adapter, Action action, bytes32 name) internal {
        Venue memory venue = Venue(target, adapter, action);
        Table.venue(venue, name);
        permission.venues.push(venue);
    }

    function _approveHeld(address asset, address counterparty, uint128 maxAmount) internal {
        _approveHeld(asset, counterparty, maxAmount, Operation.Pay, address(0));
    }

    function _approveHeld(address asset, address counterparty, uint128 maxAmount, Operation operation, address bought)
        internal
    {
        uint40 version = _version();
        Approval memory approval = Approval(asset, counterparty, maxAmount, uint40(_now() + 1 hours), operation, bought);
        vm.prank(OWNER);
        hub.approve(address(account), version, approval);
    }

    function _freeze() internal {
        vm.prank(OWNER);
        account.freeze();
    }

    function _stop() internal {
        vm.prank(OWNER);
        stops.stop(OWNER);
    }

    function _unfreeze() internal {
        IHub.AccountAt[] memory accounts = _at(_version());
        vm.prank(OWNER);
        hub.unfreeze(accounts);
    }

    function _revoke() internal {
        vm.prank(OWNER);
        account.revoke();
    }

    function _rotate(address signer, bool unfreeze, uint40 version) internal {
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), account.signer(), signer, unfreeze, version);
        vm.prank(OWNER);
        hub.rotate(rotations);
    }

    function _at(uint40 version) internal view returns (IHub.AccountAt[] memory accounts) {
        accounts = new IHub.AccountAt[](1);
        accounts[0] = IHub.AccountAt(address(account), version);
    }

    // The agent's calls.

    function _pay(address asset, address to, uint256 amount) internal pure returns (Call memory) {
        if (asset == NATIVE) return Call(to, amount, "");
        return Call(asset, 0, abi.encodeCall(IERC20.transfer, (to, amount)));
    }

    function _approve(address token, address spender, uint256 amount) internal pure returns (Call memory) {
        return Call(token, 0, abi.encodeCall(IERC20.approve, (spender, amount)));
    }

    function _calls(Call memory a) internal pure returns (Call[] memory calls) {
        calls = new Call[](1);
        calls[0] = a;
    }

    function _calls(Call memory a, Call memory b) internal pure returns (Call[] memory) {
        return _then(_calls(a), b);
    }

    function _then(Call[] memory first, Call memory last) internal pure returns (Call[] memory calls) {
        calls = new Call[](first.length + 1);
        for (uint256 i; i < first.length; ++i) {
            calls[i] = first[i];
        }
        calls[first.length] = last;
    }

    function _wrap(bytes memory data) internal view returns (bytes memory) {
        return bytes.concat(hex"ae915909", account.permissionId(), data);
    }

    /// @dev Calldata for any of the functions that take (targets, values, datas).
    function _encode(bytes4 selector, Call[] memory calls) internal view returns (bytes memory) {
        address[] memory targets = new address[](calls.length);
        uint256[] memory values = new uint256[](calls.length);
        bytes[] memory datas = new bytes[](calls.length);
        for (uint256 i; i < calls.length; ++i) {
            (targets[i], values[i], datas[i]) = (calls[i].target, calls[i].value, _wrap(calls[i].data));
        }
        return abi.encodeWithSelector(selector, targets, values, datas);
    }

    /// @dev Calldata for `single` if there is one call, and otherwise for `batch`.
    function _encode(bytes4 single, bytes4 batch, Call[] memory calls) internal view returns (bytes memory) {
        if (calls.length != 1) return _encode(batch, calls);
        return abi.encodeWithSelector(single, calls[0].target, calls[0].value, _wrap(calls[0].data));
    }

    // The direct route. Each assertion also holds `explain` and `simulate` to the same verdict.

    function _passes(Call memory call) internal {
        _passes(_calls(call));
    }

    function _passes(Call[] memory calls) internal {
        _denied(calls, Rule.None);
    }

    function _denied(Call memory call, Rule rule) internal returns (Verdict memory) {
        return _denied(_calls(call), rule);
    }

    function _denied(Call[] memory calls, Rule rule) internal returns (Verdict memory verdict) {
        bytes memory explained = Deploy.call(address(account), _encode(IAgentAccount.explain.selector, calls));
        verdict = _attempt(calls, rule);
        vm.assertEq(explained, abi.encode(verdict));
    }

    /// @dev For a rule that only execution can judge, which `explain` must pass.
    function _stopped(Call[] memory calls, Rule rule) internal returns (Verdict memory) {
        bytes memory explained = Deploy.call(address(account), _encode(IAgentAccount.explain.selector, calls));
        vm.assertEq(abi.decode(explained, (uint256)), 0, "explained rule");
        return _attempt(calls, rule);
    }

    function _attempt(Call[] memory calls, Rule rule) private returns (Verdict memory verdict) {
        bytes memory simulated = Deploy.call(address(account), _encode(IAgentAccount.simulate.selector, calls));
        verdict = _sendAs(
            agent, _encode(IAgentAccount.executeAsAgent.selector, IAgentAccount.executeBatchAsAgent.selector, calls)
        );
        vm.assertEq(uint256(verdict.rule), uint256(rule), "rule");
        vm.assertEq(LibBytes.slice(simulated, 0, 7 * 32), abi.encode(verdict));
    }

    /// @dev The verdict in the revert, or an empty one if the call succeeded.
    function _sendAs(address sender, bytes memory data) internal returns (Verdict memory verdict) {
        vm.prank(sender);
        (bool ok, bytes memory reply) = address(account).call(data);
        if (ok) return verdict;
        verdict = abi.decode(LibBytes.slice(reply, 4), (Verdict));
        vm.assertTrue(verdict.rule != Rule.None, "a revert names a rule");
    }

    function _assertFigures(Verdict memory verdict, uint256 attempted, uint256 allowed) internal pure {
        vm.assertEq(verdict.attempted, attempted, "attempted");
        vm.assertEq(verdict.allowed, allowed, "allowed");
    }

    // The bundler route.

    /// @dev Unsigned. It can cost at most 1,000,000 gas at 1 gwei: 0.001 ETH.
    function _operation(Call[] memory calls) internal view returns (UserOperation memory operation) {
        operation.sender = address(account);
        operation.nonce = BUNDLING.getNonce(address(account), 0);
        operation.callData = _encode(IAgentAccount.execute.selector, IAgentAccount.executeBatch.selector, calls);
        (operation.callGasLimit, operation.verificationGasLimit) = (750_000, 200_000);
        operation.preVerificationGas = 50_000;
        (operation.maxFeePerGas, operation.maxPriorityFeePerGas) = (1 gwei, 1 gwei);
    }

    function _signed(UserOperation memory operation, uint256 key) internal view returns (UserOperation memory) {
        bytes32 digest = keccak256(bytes.concat("\x19Ethereum Signed Message:\n32", BUNDLING.getUserOpHash(operation)));
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, digest);
        operation.signature = abi.encodePacked(r, s, v);
        return operation;
    }

    function _bundle(UserOperation memory operation) internal pure returns (UserOperation[] memory operations) {
        operations = new UserOperation[](1);
        operations[0] = operation;
    }

    // Reading.

    function _state() internal view returns (IReader.AccountState memory) {
        (IReader.AccountState[] memory states,) = reader.statesOf(_list(address(account)), new address[](0));
        return states[0];
    }

    function _version() internal view returns (uint40) {
        return account.status().version;
    }

    function _epoch(address owner) internal view returns (uint40) {
        return stops.recordOf(owner).epoch;
    }

    function _balance(address asset, address holder) internal view returns (uint256) {
        return asset == NATIVE ? holder.balance : IERC20(asset).balanceOf(holder);
    }

    function _now() internal view returns (uint256) {
        return vm.getBlockTimestamp();
    }

    /// @dev To a new block, with a hash of its own.
    function _skip(uint256 time) internal {
        vm.warp(_now() + time);
        vm.roll(vm.getBlockNumber() + 1);
    }

    function _list(address a) internal pure returns (address[] memory list) {
        list = new address[](1);
        list[0] = a;
    }

    function _list(address a, address b) internal pure returns (address[] memory list) {
        list = new address[](2);
        (list[0], list[1]) = (a, b);
    }
}
