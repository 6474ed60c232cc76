// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Step} from "../Types.sol";
import {Adapter} from "./Adapter.sol";
import {Context} from "./Args.sol";
import {Selectors as S} from "./Selectors.sol";
import {SwapCalls} from "./SwapCalls.sol";

/// @title Uniswap's first v3 router, and PancakeSwap's
contract V3RouterAdapter is Adapter {
    function _describe(Context memory c, bytes calldata data) internal view override returns (Step memory) {
        return SwapCalls.decode(c, data, false);
    }

    function _selectors() internal pure override returns (bytes memory) {
        return bytes.concat(S.INPUT_SINGLE, S.OUTPUT_SINGLE, S.INPUT, S.OUTPUT, S.MULTICALL);
    }
}
