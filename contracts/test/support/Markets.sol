// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "./Fixture.sol";
import {Feed} from "../mocks/Feed.sol";
import {OddToken} from "../mocks/OddToken.sol";
import {Exchanges} from "./Exchanges.sol";
import {IPositions, IRouter, IRouter02} from "./Protocols.sol";

/// @notice A trader's account, and pools of USDC with WETH and WETH with DAI in which an ether costs 2,000 dollars.
/// @dev Its assets are USDC, native, WETH and DAI, in that order. It can't pay anyone.
abstract contract Markets is Fixture {
    Exchanges internal exchanges;
    address internal weth;
    address internal dai;
    address internal router;
    address internal router02;
    address internal pancakeRouter;
    address internal positions;
    Feed internal etherFeed;

    function setUp() public virtual override {
        super.setUp();
        weth = Deploy.npm("canonical-weth/build/contracts/WETH9.json", "");
        dai = Deploy.ours("OddToken", "");
        exchanges = Exchanges(Deploy.ours("Exchanges", ""));
        exchanges.open(weth);
        _give(address(exchanges), 100_000_000e6, 50_000 ether, 100_000_000e18);
        exchanges.addPools(usdc, 2_000_000e6, weth, 1000 ether);
        exchanges.addPools(dai, 2_000_000e18, weth, 1000 ether);
        (router, router02) = (exchanges.router(), exchanges.router02());
        (pancakeRouter, positions) = (exchanges.pancakeRouter(), exchanges.positions());

        _give(address(account), 99_000e6, 10 ether, 0);
        address dollarFeed = Deploy.ours("Feed", abi.encode(1e8));
        etherFeed = Feed(Deploy.ours("Feed", abi.encode(2000e8)));
        delete permission.assets;
        _listUnlimited(usdc, dollarFeed);
        _listUnlimited(NATIVE, address(etherFeed));
        _listUnlimited(weth, address(etherFeed));
        _listUnlimited(dai, dollarFeed);
        permission.pays = false;
        _listVenue(weth, address(0), Action.Wrap, "WETH");
        _listVenue(router, parts.routerAdapter, Action.Swap, "Uniswap v3 first router");
        _listVenue(router02, parts.router02Adapter, Action.Swap, "Uniswap v3");
        _listVenue(pancakeRouter, parts.routerAdapter, Action.Swap, "PancakeSwap v3");
        _listVenue(positions, parts.positionsAdapter, Action.Liquidity, "Uniswap v3 positions");
        _apply();
    }

    function _held(address asset) internal view returns (uint256) {
        return _balance(asset, address(account));
    }

    function _give(address to, uint256 usdcAmount, uint256 wethAmount, uint256 daiAmount) private {
        IMintable(usdc).mint(to, usdcAmount);
        OddToken(dai).mint(to, daiAmount);
        vm.deal(address(this), wethAmount);
        (bool ok,) = weth.call{value: wethAmount}("");
        vm.assertTrue(ok && IERC20(weth).transfer(to, wethAmount));
    }
}
