// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {AssetLimit, BPS, DOLLAR, NATIVE, Rule, Step, Verdict} from "../Types.sol";
import {IERC20} from "../interfaces/External.sol";
import {PermissionData} from "./PermissionData.sol";
import {Probe} from "./Probe.sol";
import {deny} from "./Verdicts.sol";

/// @title Prices from the feeds that the owner chose: for the floor, and for budgets in dollars
/// @dev A price here is USD per base unit, times 10^36. Rounding always favours the account.
library Prices {
    using PermissionData for bytes;

    uint256 private constant SCALE_DECIMALS = 36;
    // From a price times an amount to millionths of a dollar.
    uint256 private constant PER_MICRODOLLAR = 1e30;
    // Time for the feeds to catch up once a sequencer is back.
    uint256 private constant SEQUENCER_GRACE = 1 hours;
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
        return (_marketPrice(terms, callIndex, step.asset0), _marketPrice(terms, callIndex, step.asset1));
    }

    /// @notice What `amount` of the asset is billed as, in millionths of a dollar.
    function dollarsOf(bytes memory terms, uint256 callIndex, address asset, uint256 amount)
        internal
        view
        returns (uint256)
    {
        uint256 price = _price(terms, callIndex, asset);
        // Beyond this the product could overflow, and it is over any cap.
        return amount > type(uint128).max ? type(uint256).max : Math.fullMulDivUp(amount, price, PER_MICRODOLLAR);
    }

    /// @notice The most of the asset that is billed as no more than `dollars`.
    function boughtBy(bytes memory terms, address asset, uint256 dollars) internal view returns (uint256) {
        return Math.fullMulDiv(dollars, PER_MICRODOLLAR, _price(terms, 0, asset));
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

    /// @dev Counting as a dollar needs no trust and no delay, so it can't be what a floor rests on.
    function _marketPrice(bytes memory terms, uint256 callIndex, address asset) private view returns (uint256) {
        if (terms.limitOf(asset).feed == DOLLAR) deny(Rule.FeedUnusable, callIndex, asset, DOLLAR);
        return _price(terms, callIndex, asset);
    }

    function _price(bytes memory terms, uint256 callIndex, address asset) private view returns (uint256 price) {
        AssetLimit memory limit = terms.limitOf(asset);
        uint256 answer = 1;
        uint256 decimals = asset == NATIVE ? 18 : _decimals(asset);
        if (limit.feed != DOLLAR) {
            _requireSequencer(terms.sequencer(), callIndex);
            uint256 age;
            (answer, age) = _latest(limit.feed);
            if (age > limit.feedMaxAge) {
                deny(Verdict(Rule.FeedUnusable, callIndex, asset, limit.feed, age, limit.feedMaxAge, 0));
            }
            decimals += _decimals(limit.feed);
        }
        if (decimals <= SCALE_DECIMALS) price = Math.saturatingMul(answer, 10 ** (SCALE_DECIMALS - decimals));
        if (price == 0 || price > MAX_PRICE) deny(Rule.FeedUnusable, callIndex, asset, limit.feed);
    }

    /// @dev The feed answers zero while the sequencer is up, and says since when. It says zero until it is first set.
    function _requireSequencer(address feed, uint256 callIndex) private view {
        if (feed == address(0)) return;
        (bool ok, bytes memory round) = Probe.words(feed, abi.encodeWithSignature("latestRoundData()"), 3, gasleft());
        if (!ok) deny(Rule.SequencerDown, callIndex, NATIVE, feed);
        (, uint256 answer, uint256 since) = abi.decode(round, (uint256, uint256, uint256));
        if (answer != 0 || since == 0) deny(Rule.SequencerDown, callIndex, NATIVE, feed);
        uint256 usableAt = Math.saturatingAdd(since, SEQUENCER_GRACE);
        if (block.timestamp < usableAt) deny(Verdict(Rule.SequencerDown, callIndex, NATIVE, feed, 0, 0, usableAt));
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
