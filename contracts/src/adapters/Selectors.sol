// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title The functions of each protocol that we recognise
library Selectors {
    // Uniswap's first v3 router, and PancakeSwap's: each swap has a deadline.
    bytes4 internal constant INPUT_SINGLE =
        bytes4(keccak256("exactInputSingle((address,address,uint24,address,uint256,uint256,uint256,uint160))"));
    bytes4 internal constant OUTPUT_SINGLE =
        bytes4(keccak256("exactOutputSingle((address,address,uint24,address,uint256,uint256,uint256,uint160))"));
    bytes4 internal constant INPUT = bytes4(keccak256("exactInput((bytes,address,uint256,uint256,uint256))"));
    bytes4 internal constant OUTPUT = bytes4(keccak256("exactOutput((bytes,address,uint256,uint256,uint256))"));

    // SwapRouter02: the deadline moved to `multicall`.
    bytes4 internal constant INPUT_SINGLE_02 =
        bytes4(keccak256("exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))"));
    bytes4 internal constant OUTPUT_SINGLE_02 =
        bytes4(keccak256("exactOutputSingle((address,address,uint24,address,uint256,uint256,uint160))"));
    bytes4 internal constant INPUT_02 = bytes4(keccak256("exactInput((bytes,address,uint256,uint256))"));
    bytes4 internal constant OUTPUT_02 = bytes4(keccak256("exactOutput((bytes,address,uint256,uint256))"));
    bytes4 internal constant MULTICALL_DEADLINE = bytes4(keccak256("multicall(uint256,bytes[])"));
    bytes4 internal constant MULTICALL_BLOCKHASH = bytes4(keccak256("multicall(bytes32,bytes[])"));
    bytes4 internal constant UNWRAP_TO_SENDER = bytes4(keccak256("unwrapWETH9(uint256)"));

    // Every router.
    bytes4 internal constant MULTICALL = bytes4(keccak256("multicall(bytes[])"));
    bytes4 internal constant UNWRAP_TO = bytes4(keccak256("unwrapWETH9(uint256,address)"));
    bytes4 internal constant REFUND = bytes4(keccak256("refundETH()"));

    // Uniswap v3 positions.
    bytes4 internal constant MINT =
        bytes4(keccak256("mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))"));
    bytes4 internal constant INCREASE =
        bytes4(keccak256("increaseLiquidity((uint256,uint256,uint256,uint256,uint256,uint256))"));
    bytes4 internal constant DECREASE =
        bytes4(keccak256("decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))"));
    bytes4 internal constant COLLECT = bytes4(keccak256("collect((uint256,address,uint128,uint128))"));
    bytes4 internal constant BURN = bytes4(keccak256("burn(uint256)"));

    // Aave v3.
    bytes4 internal constant SUPPLY = bytes4(keccak256("supply(address,uint256,address,uint16)"));
    bytes4 internal constant REDEEM = bytes4(keccak256("withdraw(address,uint256,address)"));
}
