// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

// The protocols' functions as their own sources declare them, apart from the selectors in src/.

/// @notice Uniswap's first v3 router, and PancakeSwap's.
interface IRouter {
    struct Single {
        address tokenIn;
        address tokenOut;
        uint24 fee;
        address recipient;
        uint256 deadline;
        uint256 amount;
        uint256 bound;
        uint160 sqrtPriceLimitX96;
    }

    struct MultiHop {
        bytes path;
        address recipient;
        uint256 deadline;
        uint256 amount;
        uint256 bound;
    }

    function exactInputSingle(Single calldata) external payable;
    function exactOutputSingle(Single calldata) external payable;
    function exactInput(MultiHop calldata) external payable;
    function exactOutput(MultiHop calldata) external payable;
    function multicall(bytes[] calldata) external payable;
    function refundETH() external payable;
    function unwrapWETH9(uint256 least, address recipient) external payable;
    function sweepToken(address token, uint256 least, address recipient) external payable;
}

interface IRouter02 {
    struct Single {
        address tokenIn;
        address tokenOut;
        uint24 fee;
        address recipient;
        uint256 amount;
        uint256 bound;
        uint160 sqrtPriceLimitX96;
    }

    struct MultiHop {
        bytes path;
        address recipient;
        uint256 amount;
        uint256 bound;
    }

    function exactInputSingle(Single calldata) external payable;
    function exactOutputSingle(Single calldata) external payable;
    function exactInput(MultiHop calldata) external payable;
    function exactOutput(MultiHop calldata) external payable;
    function multicall(uint256 deadline, bytes[] calldata) external payable;
    function unwrapWETH9(uint256 least) external payable;
}

interface IPositions {
    struct Mint {
        address token0;
        address token1;
        uint24 fee;
        int24 tickLower;
        int24 tickUpper;
        uint256 amount0Desired;
        uint256 amount1Desired;
        uint256 amount0Min;
        uint256 amount1Min;
        address recipient;
        uint256 deadline;
    }

    struct Increase {
        uint256 id;
        uint256 amount0Desired;
        uint256 amount1Desired;
        uint256 amount0Min;
        uint256 amount1Min;
        uint256 deadline;
    }

    struct Decrease {
        uint256 id;
        uint128 liquidity;
        uint256 amount0Min;
        uint256 amount1Min;
        uint256 deadline;
    }

    struct Collect {
        uint256 id;
        address recipient;
        uint128 amount0Max;
        uint128 amount1Max;
    }

    function createAndInitializePoolIfNecessary(address token0, address token1, uint24 fee, uint160 sqrtPriceX96)
        external;
    function mint(Mint calldata) external payable;
    function increaseLiquidity(Increase calldata) external payable;
    function decreaseLiquidity(Decrease calldata) external payable;
    function collect(Collect calldata) external payable;
    function burn(uint256 id) external payable;
    function safeTransferFrom(address from, address to, uint256 id) external;
    function balanceOf(address holder) external view returns (uint256);
    function ownerOf(uint256 id) external view returns (address);
}
