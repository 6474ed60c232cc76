// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {Call, NATIVE, Operation, Receipt, Rule, Step, Verdict} from "../Types.sol";
import {IERC20} from "../interfaces/External.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Probe} from "../lib/Probe.sol";
import {Steps} from "../lib/Steps.sol";
import {Verdicts, deny} from "../lib/Verdicts.sol";
import {Planning} from "./Planning.sol";
import {Quotas} from "./Quotas.sol";

/// @title The one road by which an agent's calls are judged and made, whatever their route
/// @dev Judge the whole batch, bill it, then make each call and check that it did no more than it was billed for.
abstract contract Execution is Planning, Quotas {
    using PermissionData for bytes;
    using Steps for Step;

    uint16 private constant MAX_REPLY = 256;

    /// @dev Applies every rule that needs no execution. Without `record` it writes nothing.
    function _judge(bytes memory terms, Call[] memory calls, bool record) internal returns (Step[] memory steps) {
        if (_executing) deny(Rule.Reentered);
        _requireStanding(terms);
        steps = _plan(terms, calls);
        _bill(terms, steps, record);
    }

    function _run(Call[] memory calls) internal {
        bytes memory terms = PermissionData.read(_permissionData);
        Step[] memory steps = _judge(terms, calls, true);
        _executing = true;
        address key = _signer;
        for (uint256 i; i < calls.length; ++i) {
            Step memory step = steps[i];
            // An earlier call may have relayed the owner's order to stop the agent, or to replace its key.
            if (i != 0) _requireStillAgent(terms, key);
            if (step.callsVenue()) _callVenue(i, calls[i], step, terms);
            else if (step.operation == Operation.Cheques) METER.openBook(i, step.asset0, calls[i].data, _era);
            else if (step.asset0 == NATIVE) _call(i, calls[i], step);
            else _callToken(i, calls[i], step);
            if (step.operation == Operation.Approve) continue;
            emit Acted(step.operation, step.counterparty, step.asset0, step.amount0, step.asset1, step.amount1);
        }
        _executing = false;
    }

    function _requireStillAgent(bytes memory terms, address key) private view {
        _requireStanding(terms);
        if (_signer != key) deny(Rule.NotAgent);
    }

    function _callToken(uint256 index, Call memory call, Step memory step) private {
        uint256 before = _balance(index, step.asset0);
        bytes memory reply = _call(index, call, step);
        if (!_isTrueOrEmpty(reply)) _fail(index, step, reply);
        _requireBilled(index, step, step.asset0, Math.zeroFloorSub(before, _balance(index, step.asset0)));
    }

    /// @dev A venue runs code that we haven't decoded, so every listed asset and receipt token is watched.
    function _callVenue(uint256 index, Call memory call, Step memory step, bytes memory terms) private {
        uint256[] memory before = _balances(index, terms);
        // Judged here and not with the batch, whose earlier calls may have moved the pool.
        if (step.operation == Operation.AddLiquidity) RESOLVER.checkPool(_permissionData, index, step);
        _call(index, call, step);
        _clearAllowance(index, step, step.asset0);
        if (step.asset1 != step.asset0) _clearAllowance(index, step, step.asset1);
        _checkResult(index, step, terms, before);
    }

    function _checkResult(uint256 index, Step memory step, bytes memory terms, uint256[] memory before) private view {
        uint256[] memory current = _balances(index, terms);
        // What the call took of one token, and what it gave of another.
        uint256[2] memory moved;
        for (uint256 i; i < before.length; ++i) {
            (address token, bool isSpent, bool isReceived) = _watched(terms, step, i);
            uint256 outflow = Math.zeroFloorSub(before[i], current[i]);
            if (isSpent) moved[0] = outflow;
            if (isReceived) moved[1] = Math.zeroFloorSub(current[i], before[i]);
            // Only the receipt that is being redeemed may leave unbilled.
            if (!isSpent || i < terms.assetCount()) _requireBilled(index, step, token, outflow);
        }
        Operation operation = step.operation;
        if (operation == Operation.Swap || operation == Operation.Supply || operation == Operation.Redeem) {
            RESOLVER.checkResult(_permissionData, index, step, moved[0], moved[1]);
        }
    }

    /// @dev Of the listed assets, and then of the receipt tokens.
    function _balances(uint256 index, bytes memory terms) private view returns (uint256[] memory balances) {
        uint256 assets = terms.assetCount();
        balances = new uint256[](assets + terms.receiptCount());
        for (uint256 i; i < balances.length; ++i) {
            balances[i] = _balance(index, i < assets ? terms.assetAt(i) : terms.receiptAt(i - assets).token);
        }
    }

    /// @dev Entry `i` of `_balances`, and whether the step is judged by what it spends of that token, or receives.
    function _watched(bytes memory terms, Step memory step, uint256 i) private pure returns (address, bool, bool) {
        bool redeems = step.operation == Operation.Redeem;
        bool supplies = step.operation == Operation.Supply;
        if (i < terms.assetCount()) {
            address asset = terms.assetAt(i);
            return (asset, asset == step.asset0 && !redeems, asset == step.asset1 && !supplies);
        }
        Receipt memory receipt = terms.receiptAt(i - terms.assetCount());
        bool isIts = receipt.venue == step.counterparty && receipt.asset == step.asset0;
        return (receipt.token, isIts && redeems, isIts && supplies);
    }

    function _call(uint256 index, Call memory call, Step memory step) private returns (bytes memory reply) {
        bool ok;
        (ok,, reply) = LibCall.tryCall(call.target, call.value, gasleft(), MAX_REPLY, call.data);
        if (!ok) _fail(index, step, reply);
        // A call to an address with no code seems to succeed, and its value would be lost.
        if (step.operation != Operation.Pay && call.target.code.length == 0) _fail(index, step, reply);
    }

    /// @dev Some tokens refuse to approve zero, so an allowance that was used up is left alone.
    function _clearAllowance(uint256 index, Step memory step, address token) private {
        if (step.pulls(token) == 0 || _hasNoAllowance(token, step.counterparty)) return;
        (,, bytes memory reply) =
            LibCall.tryCall(token, 0, gasleft(), MAX_REPLY, abi.encodeCall(IERC20.approve, (step.counterparty, 0)));
        if (!_hasNoAllowance(token, step.counterparty)) _fail(index, step, reply);
    }

    function _hasNoAllowance(address token, address spender) private view returns (bool) {
        (bool ok, uint256 left) =
            Probe.number(token, abi.encodeCall(IERC20.allowance, (address(this), spender)), gasleft());
        return ok && left == 0;
    }

    function _requireBilled(uint256 index, Step memory step, address asset, uint256 outflow) private pure {
        uint256 billed = step.bill(asset);
        if (outflow > billed) deny(Verdict(Rule.ExcessOutflow, index, asset, step.counterparty, outflow, billed, 0));
    }

    /// @dev This also proves that a token has code, without which any call to it would seem to succeed.
    function _balance(uint256 index, address asset) private view returns (uint256) {
        (bool ok, uint256 amount) = Probe.balanceOf(asset, address(this), gasleft());
        if (!ok) deny(Rule.BalanceUnreadable, index, asset, address(0));
        return amount;
    }

    function _isTrueOrEmpty(bytes memory reply) private pure returns (bool) {
        return reply.length == 0 || (reply.length >= 32 && uint256(LibBytes.load(reply, 0)) == 1);
    }

    function _fail(uint256 index, Step memory step, bytes memory reply) private pure {
        Verdicts.raise(Verdict(Rule.CallFailed, index, step.asset0, step.counterparty, step.amount0, 0, 0), reply);
    }
}
