// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Swaps.sol";
import {OddToken} from "../mocks/OddToken.sol";

contract PriceFloorTest is Swaps {
    function test_ASandwichedSwapWithNoMinimumIsStopped() public {
        exchanges.sell(usdc, weth, 40_000e6);
        Verdict memory verdict = _stopped(_buyWeth(2000e6), Rule.PriceFloor);
        vm.assertEq(verdict.asset, weth);
        vm.assertEq(verdict.allowed, 0.97 ether);
        vm.assertGt(verdict.attempted, 0.95 ether);
    }

    function test_AMoveWithinTheFloorPasses() public {
        exchanges.sell(usdc, weth, 25_000e6);
        _passes(_buyWeth(2000e6));
    }

    function test_TheFloorHoldsOnEveryRouter() public onEveryRouter {
        _stopped(_buyWeth(90_000e6), Rule.PriceFloor);
    }

    function test_TheOutputIsAListedAssetEvenWithNoFloor() public {
        permission.assets.pop();
        permission.maxSlippageBps = BPS;
        _apply();
        Call[] memory calls = _trade(usdc, 1e6, _multiHop(_viaWeth(usdc, dai), address(account), 1e6, 0));
        vm.assertEq(_denied(calls, Rule.AssetNotListed).asset, dai);
        _denied(_trade(dai, 1e6, _single(dai, weth, address(account), 1e6, 0))[1], Rule.AssetNotListed);
    }

    function test_AnAssetMayBeBoughtThatMayNotBeSold() public {
        permission.assets[2].maxPerTx = 0;
        _apply();
        _passes(_buyWeth(100e6));
        _denied(_trade(weth, 1, _single(weth, usdc, address(account), 1, 0)), Rule.PerTxCap);
    }

    function test_AStaleFeedDenies() public {
        vm.warp(_now() + 1 hours);
        _passes(_buyWeth(1e6));
        vm.warp(_now() + 1);
        _assertFigures(_denied(_buyWeth(1e6), Rule.FeedUnusable), 1 hours + 1, 1 hours);
    }

    function test_AMissingFeedDenies() public {
        (permission.assets[2].feed, permission.assets[2].feedMaxAge) = (address(0), 0);
        _apply();
        vm.assertEq(_denied(_buyWeth(1e6), Rule.FeedUnusable).asset, weth);
    }

    function test_ANonsensicalAnswerDenies() public {
        int256[3] memory answers = [int256(0), -2000e8, type(int256).max];
        for (uint256 i; i < answers.length; ++i) {
            etherFeed.set(answers[i], _now());
            _denied(_buyWeth(1e6), Rule.FeedUnusable);
        }
        etherFeed.set(2000e8, _now() + 1);
        _denied(_buyWeth(1e6), Rule.FeedUnusable);
    }

    function test_ATokenWithTooManyDecimalsHasNoPrice() public {
        OddToken(dai).setDecimals(29);
        _denied(_trade(weth, 1e9, _single(weth, dai, address(account), 1e9, 0)), Rule.FeedUnusable);
    }

    function test_WithNoFloorNoFeedIsNeeded() public {
        (permission.assets[2].feed, permission.assets[2].feedMaxAge) = (address(0), 0);
        permission.maxSlippageBps = BPS;
        _apply();
        exchanges.sell(usdc, weth, 2_000_000e6);
        _passes(_buyWeth(2000e6));
        vm.assertLe(_held(weth), 10.3 ether);
    }
}
