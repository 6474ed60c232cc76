// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IStatements, Statement} from "../src/interfaces/IStatements.sol";
import "./support/Fixture.sol";
import {signParts} from "./support/Signatures.sol";

/// @notice Whole-transaction gas with the real USDC and EntryPoint, beside SimpleAccount, which has no limits at all.
contract GasBenchmark is Fixture {
    address private constant CONSOLE = 0x000000000000000000636F6e736F6c652e6c6f67;
    // With no zero byte, which would make calldata cheaper.
    address private constant PAYEE = 0x1111111111111111111111111111111111111111;

    address private simpleFactory;
    address private simple;

    function setUp() public override {
        super.setUp();
        permission.assets.pop();
        permission.assets[0].maxTxCount = 20;
        permission.assets[0].maxTotal = 500e6;
        permission.assets[0].askFrom = 8e6;
        permission.recipients = [PAYEE];
        permission.gasBudget = 1 ether;
        _apply();
        simpleFactory =
            Deploy.npm("@account-abstraction/contracts/artifacts/SimpleAccountFactory.json", abi.encode(ENTRY_POINT));
        simple = abi.decode(Deploy.call(simpleFactory, _createSimple(0)), (address));
        vm.deal(simple, 10 ether);
        IMintable(usdc).mint(simple, 1000e6);
    }

    function test_CreateAnOwnersFirstAccount() public {
        permission.gasBudget = 0;
        bytes memory create = abi.encodeCall(hub.create, (keccak256("salt"), agent, address(0), permission, 0, 0));
        _report("Create", _gas(BOB, address(hub), create), _gas(BOB, simpleFactory, _createSimple(1)), 350_000);
    }

    function test_CreateWithAFirstGuardian() public {
        _log(string.concat("Create with a guardian: ", vm.toString(_gas(BOB, address(hub), _createWithGuardian()))));
        vm.assertEq(hub.guardiansOf(BOB)[0], PAYEE);
    }

    function test_CreateByARelayedStatement() public {
        uint256 key = 0x0117E2;
        Statement memory statement =
            Statement(vm.addr(key), _createWithGuardian(), 123_456_789, uint40(_now() + 1 hours));
        string[] memory parts = IStatements(Deploy.ours("Statements", "")).messages(address(hub), statement);
        bytes memory relay = abi.encodeCall(hub.relay, (statement, signParts(key, parts), type(uint256).max));
        _log(string.concat("Create with a guardian, relayed: ", vm.toString(_gas(BOB, address(hub), relay))));
        vm.assertEq(hub.guardiansOf(statement.owner)[0], PAYEE);
    }

    function test_RepeatPaymentDirect() public {
        bytes memory transfer = _pay(usdc, PAYEE, 1e6).data;
        bytes memory ours = abi.encodeCall(account.executeAsAgent, (usdc, 0, _wrap(transfer)));
        bytes memory floor = abi.encodeCall(account.execute, (usdc, 0, transfer));
        _gas(agent, address(account), ours);
        _report("Repeat payment, direct", _gas(agent, address(account), ours), _gas(agent, simple, floor), 85_000);
    }

    function test_RepeatPaymentUserOperation() public {
        vm.deal(BOB, 1 ether);
        _operationGas(address(account));
        _operationGas(simple);
        _report("Repeat payment, UserOperation", _operationGas(address(account)), _operationGas(simple), 165_000);
    }

    function test_FreezeEachFurtherAgent() public {
        uint256 one = _gas(OWNER, address(hub), "");
        for (uint256 i; i < 50; ++i) {
            _create();
        }
        _unfreeze();
        uint256 each = (_gas(OWNER, address(hub), "") - one) / 50;
        _log(
            string.concat(
                "Freeze by plain transfer: ", vm.toString(one), ", and for each further agent ", vm.toString(each)
            )
        );
        vm.assertLe(each, 20_000);
        // Ethereum caps a transaction at 2^24 gas.
        vm.assertLe(one + each * MAX_ACCOUNTS, 1 << 24);
    }

    function test_SetRecipientsOfFiftyAgents() public {
        for (uint256 i = 1; i < 50; ++i) {
            _create();
        }
        (address[] memory all,) = hub.accountsOf(OWNER, 0, 50);
        uint256 versionSum = _version();
        uint256[3] memory sizes = [5, 20, MAX_RECIPIENTS];
        for (uint256 i; i < sizes.length; ++i) {
            address[] memory recipients = new address[](sizes[i]);
            for (uint256 j; j < recipients.length; ++j) {
                recipients[j] = address(uint160(PAYEE) + uint160(j));
            }
            uint256 gas = _gas(OWNER, address(hub), abi.encodeCall(hub.setRecipients, (all, versionSum, recipients)));
            versionSum += all.length;
            _log(string.concat("Give 50 agents ", vm.toString(sizes[i]), " recipients: ", vm.toString(gas)));
        }
    }

    function _operationGas(address sender) private returns (uint256) {
        UserOperation memory operation = _operation(_calls(_pay(usdc, PAYEE, 1e6)));
        if (sender == simple) {
            operation.callData = abi.encodeCall(account.execute, (usdc, 0, _pay(usdc, PAYEE, 1e6).data));
        }
        (operation.sender, operation.nonce) = (sender, BUNDLING.getNonce(sender, 0));
        uint256 before = _balance(usdc, PAYEE);
        uint256 gas =
            _gas(BOB, ENTRY_POINT, abi.encodeCall(BUNDLING.handleOps, (_bundle(_signed(operation, AGENT_KEY)), BOB)));
        vm.assertEq(_balance(usdc, PAYEE), before + 1e6);
        return gas;
    }

    function _createWithGuardian() private returns (bytes memory) {
        permission.gasBudget = 0;
        return abi.encodeCall(hub.create, (keccak256("salt"), agent, PAYEE, permission, 0, 0));
    }

    function _createSimple(uint256 salt) private view returns (bytes memory) {
        return abi.encodeWithSignature("createAccount(address,uint256)", agent, salt);
    }

    /// @dev In isolation a call is a transaction, so this includes the base cost and the calldata.
    function _gas(address sender, address target, bytes memory data) private returns (uint256) {
        vm.prank(sender);
        Deploy.call(target, data);
        return vm.lastCallGas().gasTotalUsed;
    }

    function _report(string memory work, uint256 ours, uint256 floor, uint256 most) private view {
        _log(string.concat(work, ": ours ", vm.toString(ours), ", SimpleAccount ", vm.toString(floor)));
        vm.assertLe(ours, most);
    }

    function _log(string memory line) private view {
        (bool ok,) = CONSOLE.staticcall(abi.encodeWithSignature("log(string)", line));
        vm.assertTrue(ok);
    }
}
