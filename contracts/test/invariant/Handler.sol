// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import "../../src/Types.sol";
import {IERC20, UserOperation} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {Deploy} from "../support/Deploy.sol";
import {IBundling} from "../support/Fixture.sol";
import {Vm, vm} from "../support/Vm.sol";
import {OutsiderMoves} from "./OutsiderMoves.sol";
import {Plan} from "./Plans.sol";
import {Actor} from "./mocks/Actor.sol";
import {Mischief} from "./mocks/Witness.sol";

/// @title What the fuzzer calls: the agent's two routes, on top of everyone else's moves
contract Handler is OutsiderMoves {
    IBundling private constant BUNDLING = IBundling(ENTRY_POINT);
    // The agent bundles for itself, and has the fees sent here.
    address private constant POCKET = address(0xFEE5);
    bytes32 private constant REVERT_REASON = keccak256("UserOperationRevertReason(bytes32,address,uint256,bytes)");

    /// @notice How often each rule denied a call on the direct route.
    mapping(Rule => uint256) public denials;

    bool private _comparesExplanations;
    uint256 private _key;
    bool private _intruding;

    function start(bool comparesExplanations) external payable {
        _comparesExplanations = comparesExplanations;
        _buildWorld();
        _hire();
        _switch();
        _hire();
        _changeGuardian();
    }

    function agentSends(uint256 seed) external rolls(seed) {
        _sendDirectly(_plan(false));
    }

    function agentSendsTampered(uint256 seed) external rolls(seed) {
        _sendDirectly(_plan(true));
    }

    function agentBundles(uint256 seed) external rolls(seed) {
        if (_chance(1)) _withholdOperation();
        else _bundle(_plan(_chance(15)));
    }

    function intrude() external {
        if (mischief != Mischief.CallsBack || _intruding) return;
        _intruding = true;
        _keep(!_pay(usd, payees[0], 1), "1: the agent re-entered");
        _keep(!_cashCheque(), "cheques: one was settled during a call of the agent's");
        _intruding = false;
        _saw("called back");
    }

    /// @dev The other account pays the trader, so that a swap which lost everything seems to have met the floor.
    function inMidRoute(address token, address wanted, uint256 value) external {
        // A listed token is trusted not to. No account can see a back door whose takings an inflow hides.
        if (token != unlisted || wanted == NATIVE || worth[wanted] == 0 || mischief == Mischief.Seizes) return;
        _switch();
        _intruding = true;
        _openBooks(0);
        _pay(wanted, address(other), value / worth[wanted]);
        if (_settle(_tab().signer)) _saw("the other account paid mid-route");
        _closeBooks(0);
        _intruding = false;
        _switch();
    }

    /// @notice Runs between two of the agent's operations in one bundle, after both have passed validation.
    function betweenOperations() external {
        _settle(keys[_key]);
        uint256 roll = _below(25);
        if (roll == 0) _revoke();
        else if (roll == 1) _freeze();
        else if (roll == 8) _stopAll();
        else if (roll < 5) _rotate();
        else if (roll < 8 && mischief != Mischief.Seizes) _changeLimits(false);
        _saw("several in a bundle");
    }

    function _sendDirectly(Plan memory plan) private {
        _setScene();
        bytes32 id = _chance(2) ? bytes32(0) : _tab().permissionId;
        // Now and then the agent knocks at the EntryPoint's door instead of its own.
        bool wrongDoor = _chance(2);
        bytes memory data = wrongDoor
            ? _calldata(plan, id, IAgentAccount.execute.selector, IAgentAccount.executeBatch.selector)
            : _calldata(plan, id, IAgentAccount.executeAsAgent.selector, IAgentAccount.executeBatchAsAgent.selector);
        _openBooks(0);
        bool compares = _comparesExplanations && !wrongDoor && keys[_key] == _tab().signer;
        bytes memory foretold = compares ? _foretell(plan, id) : new bytes(0);

        (bool ok, bytes memory reply) = _send(keys[_key], address(account), data);
        if (ok) _noteAccepted(plan);
        if (_settle(keys[_key])) _saw("direct ", plan.kind);
        _closeBooks(0);
        _keep(!ok || !wrongDoor, "6: the bundler route's door opened to a key");
        if (compares) _compare(foretold, ok, reply);
        if (!ok && reply.length >= 36) ++denials[Rule(uint256(LibBytes.load(reply, 4)))];
        _endScene(plan);
    }

    function _bundle(Plan memory plan) private {
        _setScene();
        UserOperation[] memory operations = _operations(plan);
        bool mayPayFees = _mayPayFees(operations[0]);
        uint256 budget = _terms().gasBudget;
        uint256 pocketed = POCKET.balance;
        _openBooks(operations[0].paymasterAndData.length == 0 ? _prefund(operations) : 0);
        bool compares = _comparesExplanations && operations.length == 1;
        bytes memory foretold = compares ? _foretell(plan, _tab().permissionId) : new bytes(0);

        vm.recordLogs();
        (bool included,) = ENTRY_POINT.call(abi.encodeCall(IBundling.handleOps, (operations, POCKET)));
        (bool ok, bytes memory reply) = _outcome(vm.getRecordedLogs());
        if (included) {
            if (ok) _noteAccepted(plan);
            if (_settle(keys[_key]) && operations.length == 1) _saw("bundled ", plan.kind);
            _closeBooks(POCKET.balance - pocketed);
            _tab().fees += POCKET.balance - pocketed;
            _keep(mayPayFees, "5: validation passed a stopped agent, another key or nonce, or a paymaster");
            _keep(_tab().fees <= budget, "5: fees over the gas budget");
            if (compares) _compare(foretold, ok, reply);
        } else if (mayPayFees) {
            _saw("ran out of gas budget");
        }
        _endScene(plan);
    }

    /// @dev Validation can't see a stop until someone copies it.
    function _mayPayFees(UserOperation memory op) private view returns (bool) {
        Tab storage tab = _tab();
        if (tab.revoked || (tab.frozen && !tab.onlyStopped) || block.timestamp > tab.permission.validUntil) {
            return false;
        }
        return keys[_key] == tab.signer && op.paymasterAndData.length == 0 && op.nonce >> 64 == 0;
    }

    /// @dev It has no deadline, and must not outlast a freeze.
    function _withholdOperation() private {
        Plan memory plan = _plan(false);
        _setScene();
        mischief = Mischief.None;
        UserOperation[] memory operations = new UserOperation[](1);
        operations[0] = _operation(plan, BUNDLING.getNonce(address(account), uint192(_below(2))), false);
        _freeze();
        _unfreeze();
        (bool included,) = ENTRY_POINT.call(abi.encodeCall(IBundling.handleOps, (operations, POCKET)));
        _keep(!included, "6: an operation from before a freeze ran after it");
        _saw("withheld an operation");
    }

    function _pay(address token, address to, uint256 amount) private returns (bool ok) {
        bytes memory data = bytes.concat(MAGIC, _tab().permissionId, abi.encodeCall(IERC20.transfer, (to, amount)));
        (ok,) = _send(_tab().signer, address(account), abi.encodeCall(IAgentAccount.executeAsAgent, (token, 0, data)));
    }

    function _noteAccepted(Plan memory plan) private {
        for (uint256 i; plan.hasCheques && i < plan.length; ++i) {
            _noteCheques(plan.calls[i]);
        }
    }

    /// @dev A cheque lives an hour at most, so the thief is quick, and so at times is a freeze.
    function _endScene(Plan memory plan) private {
        mischief = Mischief.None;
        if (!plan.hasCheques) return;
        _cashCheque();
        if (_chance(92)) return;
        if (_chance(88)) _freeze();
        else _stopAll();
        _cashCheque();
        _unfreeze();
        _cashCheque();
    }

    /// @dev The thief's own account carries `betweenOperations`, for no fee. Cheques go alone, since nothing
    /// else would show which operation wrote them.
    function _operations(Plan memory plan) private returns (UserOperation[] memory operations) {
        operations = new UserOperation[](!plan.hasCheques && _chance(15) ? 3 : 1);
        uint256 nonce = BUNDLING.getNonce(address(account), 0);
        operations[0] = _operation(plan, nonce, operations.length == 1 && _chance(3));
        if (operations.length == 1) return operations;
        Plan memory next = _chance(50) ? plan : _plan(false);
        operations[2] = _operation(next.hasCheques ? plan : next, nonce + 1, false);
        UserOperation memory pause = operations[1];
        (pause.sender, pause.nonce) = (thief, BUNDLING.getNonce(thief, 0));
        pause.callData = abi.encodeCall(Actor.send, (address(this), 0, abi.encodeCall(this.betweenOperations, ())));
        (pause.callGasLimit, pause.verificationGasLimit) = (20_000_000, 300_000);
    }

    function _operation(Plan memory plan, uint256 nonce, bool sponsored) private returns (UserOperation memory op) {
        (op.sender, op.nonce) = (address(account), nonce);
        op.callData =
            _calldata(plan, _tab().permissionId, IAgentAccount.execute.selector, IAgentAccount.executeBatch.selector);
        (op.callGasLimit, op.verificationGasLimit) = (10_000_000, 300_000);
        op.maxFeePerGas = op.maxPriorityFeePerGas = 0.1 gwei;
        // The EntryPoint pays this part out in full, with no work done for it.
        if (_chance(15)) op.preVerificationGas = _below(_terms().gasBudget / op.maxFeePerGas + 1);
        if (sponsored) op.paymasterAndData = abi.encodePacked(thief);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(_key + 1, ECDSA.toEthSignedMessageHash(BUNDLING.getUserOpHash(op)));
        op.signature = abi.encodePacked(r, s, v);
    }

    function _prefund(UserOperation[] memory operations) private pure returns (uint256 sum) {
        for (uint256 i; i < operations.length; ++i) {
            UserOperation memory op = operations[i];
            sum += (op.callGasLimit + op.verificationGasLimit + op.preVerificationGas) * op.maxFeePerGas;
        }
    }

    /// @dev The first failure that the EntryPoint reported.
    function _outcome(Vm.Log[] memory logs) private pure returns (bool ok, bytes memory reply) {
        for (uint256 i; i < logs.length; ++i) {
            if (logs[i].topics[0] != REVERT_REASON) continue;
            (, reply) = abi.decode(logs[i].data, (uint256, bytes));
            return (false, reply);
        }
        return (true, "");
    }

    /// @dev Picks the agent's key, the market's price and the mischief.
    function _setScene() private {
        _key = _below(KEYS);
        if (_chance(95)) {
            while (keys[_key] != _tab().signer) _key = (_key + 1) % KEYS;
        }
        rate = _chance(60) ? BPS : [uint256(0), 9000, 9690, 9710, 9890, 9910, 10_400][_below(7)];
        if (_chance(50)) return;
        mischief = _chance(10) ? Mischief.Seizes : Mischief(_below(uint256(type(Mischief).max) + 1));
        victim = _anyToken();
        // No account can guard a token that it wasn't told of against that token's own back door.
        if (mischief == Mischief.Seizes && !_isListed(victim)) mischief = Mischief.None;
        if (_mayUse(lender) && _chance(55)) victim = receiptOf[victim];
    }

    /// @dev What execution should revert with, after the selector, according to `simulate`.
    function _foretell(Plan memory plan, bytes32 id) private returns (bytes memory) {
        bytes memory arguments = _arguments(plan, id);
        bytes memory explained = Deploy.call(address(account), bytes.concat(IAgentAccount.explain.selector, arguments));
        (bool ok, bytes memory simulated) =
            _send(thief, address(account), bytes.concat(IAgentAccount.simulate.selector, arguments));
        require(ok, "agreement: simulate gave no verdict");
        _keep(!_hasMoves(), "agreement: simulate moved value");
        (Verdict memory verdict, bytes memory reply) = abi.decode(simulated, (Verdict, bytes));
        if (abi.decode(explained, (Rule)) == Rule.None) {
            _keep(verdict.rule == Rule.None || _needsExecution(verdict.rule, plan), "agreement: explain missed a rule");
        } else {
            _keep(LibBytes.eq(explained, abi.encode(verdict)), "agreement: explain and simulate differ");
        }
        return bytes.concat(abi.encode(verdict), reply);
    }

    /// @dev A chequebook's anchor is found to be used only as it is written.
    function _needsExecution(Rule rule, Plan memory plan) private pure returns (bool) {
        if (rule == Rule.UnknownCall) return plan.hasCheques;
        return (rule >= Rule.PoolPrice && rule <= Rule.CallFailed) || rule == Rule.ReceiptShort;
    }

    function _compare(bytes memory foretold, bool ok, bytes memory reply) private {
        bool passes = abi.decode(foretold, (Rule)) == Rule.None;
        bool agrees = ok ? passes : !passes && LibBytes.eq(foretold, LibBytes.slice(reply, 4));
        _keep(agrees, "agreement: simulate and execution differ");
        _saw(ok ? bytes32("foretold a pass") : bytes32("foretold a denial"));
    }
}
