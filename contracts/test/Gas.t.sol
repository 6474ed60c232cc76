// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ICheques} from "../src/interfaces/IMeter.sol";
import {OldPermission} from "../src/interfaces/IOld.sol";
import {IStatements, Statement} from "../src/interfaces/IStatements.sol";
import {Feed} from "./mocks/Feed.sol";
import "./support/Fixture.sol";
import {signParts} from "./support/Signatures.sol";

interface IFirstVersion {
    function create(bytes32, address, address, OldPermission calldata, uint256, uint256) external returns (address);
    function messages(address hub, Statement calldata statement) external view returns (string[] memory);
}

/// @notice Whole-transaction gas with the real USDC and EntryPoint, beside SimpleAccount, which has no limits at all.
contract GasBenchmark is Fixture {
    address private constant CONSOLE = 0x000000000000000000636F6e736F6c652e6c6f67;
    // With no zero byte, which would make calldata cheaper.
    address private constant PAYEE = 0x1111111111111111111111111111111111111111;
    uint256 private constant HOLDER_KEY = 0x0117E2;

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
        bytes memory create = abi.encodeCall(hub.create, (0, 0, agent, address(0), permission, 0, 0));
        _report("Create", _gas(BOB, address(hub), create), _gas(BOB, simpleFactory, _createSimple(1)), 300_000 - 1);
    }

    function test_CreateWithAFirstGuardian() public {
        _log("Create with a guardian", _gas(BOB, address(hub), _createWithGuardian()));
        vm.assertEq(reader.guardiansOf(BOB)[0], PAYEE);
    }

    function test_CreateByARelayedStatement() public {
        Statement memory statement =
            Statement(vm.addr(HOLDER_KEY), _createWithGuardian(), 123_456_789, uint40(_now() + 1 hours));
        bytes memory relay = abi.encodeCall(hub.relay, (statement, _sign(statement), type(uint256).max));
        _log("Create with a guardian, relayed", _gas(BOB, address(hub), relay));
        vm.assertEq(reader.guardiansOf(statement.owner)[0], PAYEE);
    }

    function test_RepeatPaymentDirect() public {
        bytes memory transfer = _pay(usdc, PAYEE, 1e6).data;
        bytes memory ours = abi.encodeCall(account.executeAsAgent, (usdc, 0, _wrap(transfer)));
        bytes memory floor = abi.encodeCall(account.execute, (usdc, 0, transfer));
        _gas(agent, address(account), ours);
        _report("Repeat payment, direct", _gas(agent, address(account), ours), _gas(agent, simple, floor), 90_000 - 1);
    }

    function test_RepeatPaymentUserOperation() public {
        vm.deal(BOB, 1 ether);
        _operationGas(address(account));
        _operationGas(simple);
        _report("Repeat payment, UserOperation", _operationGas(address(account)), _operationGas(simple), 165_000);
    }

    function test_StopAnyNumberOfAgents() public {
        Deploy.oldHub();
        address[] memory guardians = new address[](MAX_GUARDIANS);
        for (uint256 i; i < guardians.length; ++i) {
            guardians[i] = _guardian(i);
        }
        vm.prank(OWNER);
        hub.setGuardians(0, guardians);
        uint256[3] memory one = _stopGas("1 agent");
        for (uint256 i = 1; i < 50; ++i) {
            account = _create();
        }
        vm.assertEq(abi.encode(_stopGas("50 agents")), abi.encode(one));
    }

    function test_AnHourlyBudget() public {
        _reportBudget("an hourly budget", Budget(usdc, address(0), Period.Hour, 20e6));
    }

    function test_AMonthlyBudgetAloneAndAsASecond() public {
        uint256 snapshot = vm.snapshotState();
        _reportBudget("a monthly budget", Budget(usdc, address(0), Period.Month, 20e6));
        vm.revertToState(snapshot);
        permission.budgets.push(Budget(usdc, address(0), Period.Hour, 20e6));
        _apply();
        _reportBudget("a monthly budget beside an hourly one", Budget(usdc, address(0), Period.Month, 20e6));
    }

    function test_APayeesBudget() public {
        _reportBudget("a payee's budget", Budget(usdc, PAYEE, Period.Day, 20e6));
    }

    function test_ADollarBudgetByAFeed() public {
        address feed = Deploy.ours("Feed", abi.encode(1e8));
        Table.feed(feed, usdc, 1 days, "Chainlink");
        (permission.assets[0].feed, permission.assets[0].feedMaxAge) = (feed, 1 days);
        _reportBudget("a dollar budget, by a mock feed", Budget(DOLLAR, address(0), Period.Day, 20e6));
    }

    function test_ADollarBudgetAtOneDollar() public {
        permission.assets[0].feed = DOLLAR;
        _reportBudget("a dollar budget, at 1 dollar", Budget(DOLLAR, address(0), Period.Day, 20e6));
    }

    function test_AHeldPayment() public {
        _directGas(_pay(usdc, PAYEE, 1e6));
        _approveHeld(usdc, PAYEE, 9e6);
        _log("Approve a held payment", vm.lastCallGas().gasTotalUsed);
        _log("Held payment", _directGas(_pay(usdc, PAYEE, 9e6)));
        vm.assertEq(account.approvalsOf(usdc, PAYEE).length, 0);
    }

    function test_ABookOfCheques() public {
        _directGas(_pay(usdc, PAYEE, 1e6));
        bytes memory book = abi.encodeCall(ICheques.writeCheques, (PAYEE, 1000, 1000, _now() + 1 hours, keccak256("")));
        _log("Write a book of 1,000 cheques", _directGas(Call(usdc, 0, book)));
        vm.assertEq(account.usageOf(usdc).today, 2e6);
    }

    function test_MoveOneAgent() public {
        address holder = vm.addr(HOLDER_KEY);
        address[] memory old = _list(_createOld(holder));
        IMintable(usdc).mint(old[0], 1000e6);
        vm.deal(old[0], 1 ether);
        uint40 deadline = uint40(_now() + 1 hours);
        Statement memory revocation =
            Statement(holder, abi.encodeCall(hub.revoke, (old, true, _list(usdc))), 1, deadline);
        Statement memory migration = Statement(holder, abi.encodeCall(hub.migrate, (0, old)), 2, deadline);
        bytes[] memory signatures =
            signParts(HOLDER_KEY, IFirstVersion(Deploy.oldStatements()).messages(Deploy.oldHub(), revocation));
        bytes memory move =
            abi.encodeCall(hub.move, (revocation, signatures, migration, _sign(migration), type(uint256).max));
        _log("Move one agent, with its revocation and sweep", _gas(BOB, address(hub), move));
        vm.assertEq(_balance(usdc, holder), 1000e6);
        vm.assertFalse(IAgentAccount(hub.accountAddress(holder, bytes32(uint256(uint160(old[0]))))).status().frozen);
    }

    function test_SetRecipientsOfFiftyAgents() public {
        for (uint256 i = 1; i < 50; ++i) {
            _create();
        }
        (address[] memory all,) = hub.accountsOf(OWNER, 0, 50);
        uint256[3] memory sizes = [5, 20, MAX_RECIPIENTS];
        for (uint256 i; i < sizes.length; ++i) {
            address[] memory recipients = new address[](sizes[i]);
            for (uint256 j; j < recipients.length; ++j) {
                recipients[j] = address(uint160(PAYEE) + uint160(j));
            }
            uint256 versionSum = _version() + 49 * uint256(IAgentAccount(all[1]).status().version);
            uint256 gas = _gas(OWNER, address(hub), abi.encodeCall(hub.setRecipients, (all, versionSum, recipients)));
            _log(string.concat("Give 50 agents ", vm.toString(sizes[i]), " recipients: ", vm.toString(gas)));
        }
    }

    /// @dev By the owner's transfer, and by the first and the last of the most guardians that they can have.
    function _stopGas(string memory agents) private returns (uint256[3] memory gas) {
        address[3] memory senders = [OWNER, _guardian(0), _guardian(MAX_GUARDIANS - 1)];
        string[3] memory names = ["the owner", "the first guardian", "the eighth guardian"];
        for (uint256 i; i < senders.length; ++i) {
            _unfreeze();
            gas[i] = _gas(senders[i], address(stops), i == 0 ? bytes("") : abi.encodeCall(stops.stop, (OWNER)));
            vm.assertTrue(account.status().frozen);
            _log(string.concat("Stop ", agents, ", by ", names[i]), gas[i]);
            _assertCeiling(gas[i], 60_000);
        }
    }

    function _guardian(uint256 index) private pure returns (address) {
        return address(uint160(PAYEE) + uint160(index));
    }

    /// @dev Against the same payment with only the asset's own caps.
    function _reportBudget(string memory limit, Budget memory budget) private {
        _directGas(_pay(usdc, PAYEE, 1e6));
        uint256 plain = _directGas(_pay(usdc, PAYEE, 1e6));
        permission.budgets.push(budget);
        _apply();
        uint256 first = _directGas(_pay(usdc, PAYEE, 1e6));
        uint256 repeat = _directGas(_pay(usdc, PAYEE, 1e6));
        vm.assertEq(_state().budgetsSpent[permission.budgets.length - 1], 2e6);
        _log(string.concat("Payment with ", limit, ", first"), first);
        _log(string.concat("  repeat: ", vm.toString(repeat), ", which adds ", vm.toString(repeat - plain)));
    }

    function _directGas(Call memory call) private returns (uint256) {
        return _gas(agent, address(account), abi.encodeCall(account.executeAsAgent, (call.target, 0, _wrap(call.data))));
    }

    function _sign(Statement memory statement) private view returns (bytes[] memory) {
        return signParts(HOLDER_KEY, IStatements(parts.statements).messages(address(hub), statement, false));
    }

    function _createOld(address owner) private returns (address) {
        OldPermission memory old;
        (old.actions, old.assets, old.recipients) = (1, permission.assets, permission.recipients);
        (old.maxSlippageBps, old.validUntil) = (permission.maxSlippageBps, permission.validUntil);
        IFirstVersion oldHub = IFirstVersion(Deploy.oldHub());
        vm.prank(owner);
        return oldHub.create(0, agent, address(0), old, 0, 0);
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
        return abi.encodeCall(hub.create, (0, 0, agent, PAYEE, permission, 0, 0));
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
        _assertCeiling(ours, most);
    }

    /// @dev The ceilings are for what we deploy, which the quick profile doesn't build.
    function _assertCeiling(uint256 gas, uint256 most) private view {
        if (!Deploy.isQuick()) vm.assertLe(gas, most);
    }

    function _log(string memory work, uint256 gas) private view {
        _log(string.concat(work, ": ", vm.toString(gas)));
    }

    function _log(string memory line) private view {
        (bool ok,) = CONSOLE.staticcall(abi.encodeWithSignature("log(string)", line));
        vm.assertTrue(ok);
    }
}
