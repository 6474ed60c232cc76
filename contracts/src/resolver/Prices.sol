// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {AssetLimit, BPS, NATIVE, Rule, Step, Verdict} from "../Types.sol";
import {IERC20} from "../interfaces/External.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Probe} from "../lib/Probe.sol";
import {deny} from "../lib/Verdicts.sol";

/// @title The price floor, from the feeds that the owner chose
/// @dev A price here is USD per base unit, times 10^36. Rounding always favours the account.
library Prices {
    using PermissionData for bytes;

    uint256 private constant SCALE_DECIMALS = 36;
    uint256 private constant Q96 = 1 << 96;
    // Over 20 million USD for one base unit. Below it, none of the products here can overflow.
    uint256 private constant MAX_PRICE = 1 << 144;

    function hasFloor(bytes memory terms) internal pure returns (bool) {
        return terms.maxSlippageBps() < BPS;
    }

    /// @notice The prices of the step's two assets. A missing, stale or nonsensical feed denies.
    function pricesOf(bytes memory terms, uint256 callIndex, Step memory step)
        internal
        view
        returns (uint256, uint256)
    {
        return (_price(terms, callIndex, step.asset0), _price(terms, callIndex, step.asset1));
    }

    /// @notice Denies with what was received and the least that would do.
    function checkSwap(bytes memory terms, uint256 callIndex, Step memory step, uint256 spent, uint256 received)
        internal
        view
    {
        (uint256 priceIn, uint256 priceOut) = pricesOf(terms, callIndex, step);
        uint256 least = Math.fullMulDivUp(spent, priceIn * (BPS - terms.maxSlippageBps()), priceOut * BPS);
        if (received < least) {
            deny(Verdict(Rule.PriceFloor, callIndex, step.asset1, step.counterparty, received, least, 0));
        }
    }

    /// @notice Denies with the gap between the pool's price and the feeds', and the widest allowed, in basis points.
    /// @dev The gap bounds the share of the new liquidity that arbitrage can take as the pool returns to the fair price.
    function checkPool(bytes memory terms, uint256 callIndex, Step memory step) internal view {
        (uint256 price0, uint256 price1) = pricesOf(terms, callIndex, step);
        uint256 gap = _gap(step.pool, price0, price1);
        if (gap > terms.maxSlippageBps()) {
            deny(Verdict(Rule.PoolPrice, callIndex, step.asset0, step.pool, gap, terms.maxSlippageBps(), 0));
        }
    }

    /// @dev A pool that is missing or has no price yet is as far off as can be.
    function _gap(address pool, uint256 price0, uint256 price1) private view returns (uint256) {
        (, uint256 sqrtPrice) = Probe.number(pool, abi.encodeWithSignature("slot0()"), gasleft());
        if (sqrtPrice == 0 || sqrtPrice > type(uint160).max) return BPS;
        // The pool is fair when sqrtPrice² = price0 / price1. One factor goes to each side, so that neither overflows.
        uint256 a = Math.fullMulDiv(price1, sqrtPrice, Q96);
        uint256 b = Math.fullMulDiv(price0, Q96, sqrtPrice);
        return BPS - Math.fullMulDiv(Math.min(a, b), BPS, Math.max(a, b));
    }

    function _price(bytes memory terms, uint256 callIndex, address asset) private view returns (uint256 price) {
        AssetLimit memory limit = terms.limitOf(asset);
        (uint256 answer, uint256 age) = _latest(limit.feed);
        if (age > limit.feedMaxAge) {
            deny(Verdict(Rule.FeedUnusable, callIndex, asset, limit.feed, age, limit.feedMaxAge, 0));
        }
        uint256 decimals = _decimals(limit.feed) + (asset == NATIVE ? 18 : _decimals(asset));
        if (decimals <= SCALE_DECIMALS) price = Math.saturatingMul(answer, 10 ** (SCALE_DECIMALS - decimals));
        if (price == 0 || price > MAX_PRICE) deny(Rule.FeedUnusable, callIndex, asset, limit.feed);
    }

    /// @dev An unreadable feed, or one dated in the future, answers zero. A negative answer reads as above `MAX_PRICE`.
    function _latest(address feed) private view returns (uint256 answer, uint256 age) {
        (bool ok, bytes memory round) = Probe.words(feed, abi.encodeWithSignature("latestRoundData()"), 5, gasleft());
        if (!ok) return (0, 0);
        uint256 updatedAt;
        (, answer,, updatedAt) = abi.decode(round, (uint256, uint256, uint256, uint256));
        if (updatedAt > block.timestamp) return (0, 0);
        age = block.timestamp - updatedAt;
    }

    /// @dev Unreadable decimals count as too many.
    function _decimals(address source) private view returns (uint256) {
        (bool ok, uint256 decimals) = Probe.number(source, abi.encodeCall(IERC20.decimals, ()), gasleft());
        return ok && decimals <= SCALE_DECIMALS ? decimals : SCALE_DECIMALS + 1;
    }
}
