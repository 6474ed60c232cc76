// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib} from "solady/utils/FixedPointMathLib.sol";
import {NATIVE, Operation, Rule, Step} from "../Types.sol";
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
            step = _multicall(c, data, data.elements(c, 0), is02);
        } else if (selector == Selectors.MULTICALL_DEADLINE || selector == Selectors.MULTICALL_BLOCKHASH) {
            step = _multicall(c, data, data.elements(c, 1), is02);
        } else {
            step = _swap(c, data, is02);
        }
        if (c.value == 0) return step;
        // A router that holds ETH pays a WETH input with it, so the ETH is what the account spends.
        if (c.value != step.amount0 || step.asset0 != _weth(c)) refuse(c, Rule.UnexpectedValue);
        step.asset0 = NATIVE;
    }

    function _multicall(Context memory c, bytes calldata data, uint256[] memory at, bool is02)
        private
        view
        returns (Step memory step)
    {
        (bytes calldata inner,) = data.bytesAt(c, at[0]);
        step = _swap(c, inner, is02);
        for (uint256 i = 1; i < at.length; ++i) {
            (inner,) = data.bytesAt(c, at[i]);
            bytes4 selector = inner.selector();
            if (selector == Selectors.REFUND) {
                inner.expectWords(c, 0);
            } else if (selector == Selectors.UNWRAP_TO) {
                inner.expectWords(c, 2);
                _unwrap(c, step, inner.addressAt(c, 1));
            } else if (selector == Selectors.UNWRAP_TO_SENDER && is02) {
                inner.expectWords(c, 1);
                _unwrap(c, step, c.account);
            } else {
                _addRoute(c, step, _swap(c, inner, is02));
            }
        }
    }

    /// @dev No route can follow an unwrap: its output is a token, and the trade's is now native.
    function _addRoute(Context memory c, Step memory step, Step memory route) private pure {
        if (route.asset0 != step.asset0 || route.asset1 != step.asset1) refuse(c, Rule.UnknownCall);
        if (route.recipient != step.recipient) refuse(c, Rule.RecipientNotSelf);
        step.amount0 = FixedPointMathLib.saturatingAdd(step.amount0, route.amount0);
    }

    function _unwrap(Context memory c, Step memory step, address recipient) private view {
        if (step.recipient != c.target || step.asset1 == NATIVE || step.asset1 != _weth(c)) {
            refuse(c, Rule.UnknownCall);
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
            refuse(c, Rule.UnknownCall);
        }
        // To SwapRouter02 an input of zero means whatever the router holds.
        if (step.amount0 == 0) refuse(c, Rule.UnknownCall);
        // A round trip would hide its outflow from the balance checks.
        if (step.asset0 == step.asset1) refuse(c, Rule.UnknownCall);
        if (step.asset0 == NATIVE || step.asset1 == NATIVE) refuse(c, Rule.UnknownCall);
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
        data.expectWords(c, 7 + deadlineWords);
        step = stepOf(c, Operation.Swap, data.addressAt(c, 3), NATIVE, 0);
        step.asset0 = data.addressAt(c, 0);
        step.asset1 = data.addressAt(c, 1);
        step.amount0 = data.word(c, deadlineWords + (exactOutput ? 5 : 4));
    }

    /// @dev (offset of the struct, offset of the path, recipient, [deadline], amount, bound on the other amount, path).
    /// An exact-output path runs backwards.
    function _multiHop(Context memory c, bytes calldata data, uint256 deadlineWords, bool exactOutput)
        private
        pure
        returns (Step memory step)
    {
        data.expectOffset(c, 0, 0, 1);
        data.expectOffset(c, 1, 1, 5 + deadlineWords);
        step = stepOf(c, Operation.Swap, data.addressAt(c, 2), NATIVE, 0);
        step.amount0 = data.word(c, deadlineWords + (exactOutput ? 4 : 3));
        (step.asset0, step.asset1) = _ends(c, data, 5 + deadlineWords);
        if (exactOutput) (step.asset0, step.asset1) = (step.asset1, step.asset0);
    }

    function _ends(Context memory c, bytes calldata data, uint256 pathIndex) private pure returns (address, address) {
        (bytes calldata path, uint256 end) = data.bytesAt(c, pathIndex);
        data.expectWords(c, end);
        if (path.length % HOP_SIZE != TOKEN_SIZE) refuse(c, Rule.UnknownCall);
        return (address(bytes20(path)), address(bytes20(path[path.length - TOKEN_SIZE:])));
    }

    function _weth(Context memory c) private view returns (address) {
        return Probe.addressFrom(c.target, abi.encodeWithSignature("WETH9()"));
    }
}
