// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {IERC20} from "../../src/interfaces/External.sol";
import {Deploy} from "./Deploy.sol";
import {IPositions, IRouter} from "./Protocols.sol";
import {vm} from "./Vm.sol";

/// @notice Sets up the real Uniswap v3 and PancakeSwap v3, and trades on them as the rest of the market.
contract Exchanges {
    string private constant UNISWAP = "@uniswap/v3-periphery/artifacts/contracts/";
    string private constant PANCAKE = "@pancakeswap/v3-periphery/artifacts/contracts/";
    string private constant ROUTER = "SwapRouter.sol/SwapRouter.json";
    string private constant POSITIONS = "NonfungiblePositionManager.sol/NonfungiblePositionManager.json";

    address public router;
    address public router02;
    address public positions;
    address public pancakeRouter;

    /// @notice What a PancakeSwap pool asks its deployer for. npm has no bytecode for theirs, so this is the deployer.
    bytes private _poolParameters;
    address private _pancakePositions;

    function open(address weth) external {
        address factory =
            Deploy.npm("@uniswap/v3-core/artifacts/contracts/UniswapV3Factory.sol/UniswapV3Factory.json", "");
        router = Deploy.npm(string.concat(UNISWAP, ROUTER), abi.encode(factory, weth));
        positions = Deploy.npm(string.concat(UNISWAP, POSITIONS), abi.encode(factory, weth, 0));
        router02 = Deploy.npm(
            "@uniswap/swap-router-contracts/artifacts/contracts/SwapRouter02.sol/SwapRouter02.json",
            abi.encode(0, factory, positions, weth)
        );
        factory = Deploy.npm(
            "@pancakeswap/v3-core/artifacts/contracts/PancakeV3Factory.sol/PancakeV3Factory.json", abi.encode(this)
        );
        pancakeRouter = Deploy.npm(string.concat(PANCAKE, ROUTER), abi.encode(this, factory, weth));
        _pancakePositions = Deploy.npm(string.concat(PANCAKE, POSITIONS), abi.encode(this, factory, weth, 0));
    }

    /// @notice On each exchange, a full-range 0.05% pool of these amounts, which set its price.
    function addPools(address a, uint256 amountA, address b, uint256 amountB) external {
        if (a > b) (a, amountA, b, amountB) = (b, amountB, a, amountA);
        uint160 sqrtPrice = uint160(Math.sqrt(Math.fullMulDiv(amountB, 1 << 192, amountA)));
        IPositions.Mint memory mint;
        (mint.token0, mint.token1, mint.fee, mint.tickLower, mint.tickUpper) = (a, b, 500, -887_270, 887_270);
        (mint.amount0Desired, mint.amount1Desired) = (amountA, amountB);
        (mint.recipient, mint.deadline) = (address(this), type(uint256).max);
        _addPool(positions, mint, sqrtPrice);
        _addPool(_pancakePositions, mint, sqrtPrice);
    }

    /// @notice Moves the price on Uniswap.
    function sell(address tokenIn, address tokenOut, uint256 amount) external {
        IERC20(tokenIn).approve(router, amount);
        IRouter(router)
            .exactInputSingle(IRouter.Single(tokenIn, tokenOut, 500, address(this), type(uint256).max, amount, 0, 0));
    }

    function deploy(address factory, address token0, address token1, uint24 fee, int24 spacing)
        external
        returns (address pool)
    {
        _poolParameters = abi.encode(factory, token0, token1, fee, spacing);
        bytes memory code = vm.parseBytes(
            Deploy.hexOf("@pancakeswap/v3-core/artifacts/contracts/PancakeV3Pool.sol/PancakeV3Pool.json")
        );
        bytes32 salt = keccak256(abi.encode(token0, token1, fee));
        assembly ("memory-safe") {
            pool := create2(0, add(code, 32), mload(code), salt)
        }
    }

    function parameters() external view returns (address, address, address, uint24, int24) {
        return abi.decode(_poolParameters, (address, address, address, uint24, int24));
    }

    function _addPool(address manager, IPositions.Mint memory mint, uint160 sqrtPrice) private {
        IERC20(mint.token0).approve(manager, type(uint256).max);
        IERC20(mint.token1).approve(manager, type(uint256).max);
        IPositions(manager).createAndInitializePoolIfNecessary(mint.token0, mint.token1, mint.fee, sqrtPrice);
        IPositions(manager).mint(mint);
    }
}
