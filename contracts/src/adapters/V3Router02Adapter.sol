// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Step} from "../Types.sol";
import {Adapter} from "./Adapter.sol";
import {Context} from "./Args.sol";
import {Selectors as S} from "./Selectors.sol";
import {SwapCalls} from "./SwapCalls.sol";

/// @title Uniswap's SwapRouter02, and PancakeSwap's smart router
contract V3Router02Adapter is Adapter {
    function _describe(Context memory c, bytes calldata data) internal view override returns (Step memory) {
        return SwapCalls.decode(c, data, true);
    }

    function _selectors() internal pure override returns (bytes memory) {
        return bytes.concat(
            S.INPUT_SINGLE_02,
            S.OUTPUT_SINGLE_02,
            S.INPUT_02,
            S.OUTPUT_02,
            S.MULTICALL,
            S.MULTICALL_DEADLINE,
            S.MULTICALL_BLOCKHASH
        );
    }
}
