// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib} from "solady/utils/FixedPointMathLib.sol";
import {NATIVE, Operation, Rule, Step} from "../Types.sol";
import {IAdapter} from "../interfaces/IAdapter.sol";
import {Probe} from "../lib/Probe.sol";
import {Args, Context, refuse, stepOf} from "./Args.sol";
import {Selectors} from "./Selectors.sol";

/// @title Decodes calls to the v3 routers of Uniswap and PancakeSwap
/// @dev One call is one trade: one asset in, another out. A `multicall` may split it over several routes, and may end
/// by unwrapping the output or refunding unspent ETH. An exact-output swap is billed its maximum input.
library SwapCalls {
    using Args for bytes;

    // A path is a token, then a fee and a token for each hop.
    uint256 private constant TOKEN_SIZE = 20;
    uint256 private constant HOP_SIZE = 23;

    /// @param is02 Whether the router is a SwapRouter02.
    function decode(Context memory c, bytes calldata data, bool is02) internal view returns (Step memory step) {
        bytes4 selector = data.selector();
        if (selector == Selectors.MULTICALL) {
            step = _multicall(c, data, data.elements(0), is02);
        } else if (selector == Selectors.MULTICALL_DEADLINE || selector == Selectors.MULTICALL_BLOCKHASH) {
            step = _multicall(c, data, data.elements(1), is02);
        } else {
            step = _swap(c, data, is02);
        }
        if (c.value == 0) return step;
        // A router that holds ETH pays a WETH input with it, so the ETH is what the account spends.
        if (c.value != step.amount0 || step.asset0 != _weth(c)) refuse(Rule.UnexpectedValue);
        step.asset0 = NATIVE;
    }

    function _multicall(Context memory c, bytes calldata data, uint256[] memory at, bool is02)
        private
        view
        returns (Step memory step)
    {
        (bytes calldata inner,) = data.bytesAt(at[0]);
        step = _swap(c, inner, is02);
        for (uint256 i = 1; i < at.length; ++i) {
            (inner,) = data.bytesAt(at[i]);
            bytes4 selector = inner.selector();
            if (selector == Selectors.REFUND) {
                inner.expectWords(0);
            } else if (selector == Selectors.UNWRAP_TO) {
                inner.expectWords(2);
                _unwrap(c, step, inner.addressAt(1));
            } else if (selector == Selectors.UNWRAP_TO_SENDER && is02) {
                inner.expectWords(1);
                _unwrap(c, step, c.account);
            } else {
                _addRoute(step, _swap(c, inner, is02));
            }
        }
    }

    /// @dev No route can follow an unwrap: its output is a token, and the trade's is now native.
    function _addRoute(Step memory step, Step memory route) private pure {
        if (route.asset0 != step.asset0 || route.asset1 != step.asset1) refuse(Rule.UnknownCall);
        if (route.recipient != step.recipient) refuse(Rule.RecipientNotSelf);
        step.amount0 = FixedPointMathLib.saturatingAdd(step.amount0, route.amount0);
    }

    function _unwrap(Context memory c, Step memory step, address recipient) private view {
        if (step.recipient != c.target || step.asset1 == NATIVE || step.asset1 != _weth(c)) {
            refuse(Rule.UnknownCall);
        }
        step.asset1 = NATIVE;
        step.recipient = recipient;
    }

    function _swap(Context memory c, bytes calldata data, bool is02) private pure returns (Step memory step) {
        bytes4 selector = data.selector();
        uint256 deadlineWords = is02 ? 0 : 1;
        if (selector == (is02 ? Selectors.INPUT_SINGLE_02 : Selectors.INPUT_SINGLE)) {
            step = _single(c, data, deadlineWords, false);
        } else if (selector == (is02 ? Selectors.OUTPUT_SINGLE_02 : Selectors.OUTPUT_SINGLE)) {
            step = _single(c, data, deadlineWords, true);
        } else if (selector == (is02 ? Selectors.INPUT_02 : Selectors.INPUT)) {
            step = _multiHop(c, data, deadlineWords, false);
        } else if (selector == (is02 ? Selectors.OUTPUT_02 : Selectors.OUTPUT)) {
            step = _multiHop(c, data, deadlineWords, true);
        } else {
            refuse(Rule.UnknownCall);
        }
        // To SwapRouter02 an input of zero means whatever the router holds.
        if (step.amount0 == 0) refuse(Rule.UnknownCall);
        // A round trip would hide its outflow from the balance checks.
        if (step.asset0 == step.asset1) refuse(Rule.UnknownCall);
        if (step.asset0 == NATIVE || step.asset1 == NATIVE) refuse(Rule.UnknownCall);
        // The routers' shorthands for the sender and for themselves.
        if (is02 && step.recipient == address(1)) step.recipient = c.account;
        else if (step.recipient == (is02 ? address(2) : address(0))) step.recipient = c.target;
    }

    /// @dev (tokenIn, tokenOut, fee, recipient, [deadline], amount, bound on the other amount, price limit).
    function _single(Context memory c, bytes calldata data, uint256 deadlineWords, bool exactOutput)
        private
        pure
        returns (Step memory step)
    {
        data.expectWords(7 + deadlineWords);
        step = stepOf(c, Operation.Swap, data.addressAt(3), NATIVE, 0);
        step.asset0 = data.addressAt(0);
        step.asset1 = data.addressAt(1);
        step.amount0 = data.word(deadlineWords + (exactOutput ? 5 : 4));
    }

    /// @dev (offset of the struct, offset of the path, recipient, [deadline], amount, bound on the other amount, path).
    /// An exact-output path runs backwards.
    function _multiHop(Context memory c, bytes calldata data, uint256 deadlineWords, bool exactOutput)
        private
        pure
        returns (Step memory step)
    {
        data.expectOffset(0, 0, 1);
        data.expectOffset(1, 1, 5 + deadlineWords);
        step = stepOf(c, Operation.Swap, data.addressAt(2), NATIVE, 0);
        step.amount0 = data.word(deadlineWords + (exactOutput ? 4 : 3));
        (step.asset0, step.asset1) = _ends(c, data, 5 + deadlineWords);
        if (exactOutput) (step.asset0, step.asset1) = (step.asset1, step.asset0);
    }

    function _ends(Context memory c, bytes calldata data, uint256 pathIndex) private pure returns (address, address) {
        (bytes calldata path, uint256 end) = data.bytesAt(pathIndex);
        data.expectWords(end);
        if (path.length % HOP_SIZE != TOKEN_SIZE) refuse(Rule.UnknownCall);
        for (uint256 at = HOP_SIZE; at + TOKEN_SIZE < path.length; at += HOP_SIZE) {
            _requireListed(c, address(bytes20(path[at:])));
        }
        return (address(bytes20(path)), address(bytes20(path[path.length - TOKEN_SIZE:])));
    }

    /// @dev A token in mid-route runs its own code between the account's two readings of its balances, and whatever
    /// it makes arrive then would pass for the trade's output.
    function _requireListed(Context memory c, address token) private pure {
        for (uint256 i; i < c.assets.length; ++i) {
            if (c.assets[i] == token && token != NATIVE) return;
        }
        revert IAdapter.Refused(Rule.AssetNotListed, token);
    }

    function _weth(Context memory c) private view returns (address) {
        return Probe.addressFrom(c.target, abi.encodeWithSignature("WETH9()"));
    }
}
