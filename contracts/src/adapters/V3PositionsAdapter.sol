// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {NATIVE, Operation, Rule, Step} from "../Types.sol";
import {IERC721} from "../interfaces/External.sol";
import {Probe} from "../lib/Probe.sol";
import {Adapter} from "./Adapter.sol";
import {Args, Context, refuse, stepOf} from "./Args.sol";
import {Selectors} from "./Selectors.sol";

/// @title Uniswap v3's NonfungiblePositionManager
/// @dev Adding liquidity is billed the desired amounts. Removing it needs no price check: at fair prices, a position
/// is worth least when its pool is at the fair price, so rigging the pool first can only give the account more.
contract V3PositionsAdapter is Adapter {
    using Args for bytes;

    function _selectors() internal pure override returns (bytes memory) {
        return bytes.concat(Selectors.MINT, Selectors.INCREASE, Selectors.DECREASE, Selectors.COLLECT, Selectors.BURN);
    }

    function _describe(Context memory c, bytes calldata data) internal view override returns (Step memory step) {
        bytes4 selector = data.selector();
        step = stepOf(c, Operation.ManagePosition, c.account, NATIVE, 0);
        if (selector == Selectors.MINT) {
            data.expectWords(11);
            (step.asset0, step.asset1) = (data.addressAt(0), data.addressAt(1));
            step.recipient = data.addressAt(9);
            _add(c, step, data.word(2), data.word(5), data.word(6));
        } else {
            uint256 fee = _readPosition(c, step, data.word(0));
            if (selector == Selectors.INCREASE) {
                data.expectWords(6);
                _add(c, step, fee, data.word(1), data.word(2));
            } else if (selector == Selectors.COLLECT) {
                data.expectWords(4);
                step.recipient = data.addressAt(1);
            } else {
                data.expectWords(selector == Selectors.DECREASE ? 5 : 1);
            }
        }
        // Every pool orders its two tokens so.
        if (step.asset0 == NATIVE || step.asset0 >= step.asset1) refuse(Rule.UnknownCall);
    }

    function _add(Context memory c, Step memory step, uint256 fee, uint256 amount0, uint256 amount1) private view {
        step.operation = Operation.AddLiquidity;
        (step.amount0, step.amount1) = (amount0, amount1);
        address factory = Probe.addressFrom(c.target, abi.encodeWithSignature("factory()"));
        step.pool = Probe.addressFrom(
            factory, abi.encodeWithSignature("getPool(address,address,uint24)", step.asset0, step.asset1, fee)
        );
    }

    /// @dev Leaves the tokens at zero, which `_describe` refuses, if the position can't be read.
    function _readPosition(Context memory c, Step memory step, uint256 id) private view returns (uint256 fee) {
        address holder = Probe.addressFrom(c.target, abi.encodeCall(IERC721.ownerOf, (id)));
        if (holder != c.account) refuse(Rule.PositionNotOwned);
        (bool ok, bytes memory position) =
            Probe.words(c.target, abi.encodeWithSignature("positions(uint256)", id), 5, gasleft());
        if (!ok) return 0;
        step.asset0 = address(uint160(uint256(LibBytes.load(position, 64))));
        step.asset1 = address(uint160(uint256(LibBytes.load(position, 96))));
        return uint256(LibBytes.load(position, 128));
    }
}
