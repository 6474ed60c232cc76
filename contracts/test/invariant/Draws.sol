// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import "../../src/Types.sol";
import {Books} from "./Books.sol";

/// @title Draws a permission, into the books
abstract contract Draws is Books {
    // From when the owner's trust in the rogue venue and its adapter holds, or zero.
    uint256 internal rogueTrustedFrom;

    function _drawPermission() internal {
        (bool hadRogue, Action rogueAction) = _venue(rogue);
        delete _tab().permission;
        Permission storage p = _terms();
        p.pays = _chance(96);
        for (uint256 i; i < LISTABLE; ++i) {
            if (_chance(96)) p.assets.push(_drawLimit(assets[i]));
        }
        p.anyRecipient = _chance(15);
        if (!p.anyRecipient) p.recipients = _drawRecipients();
        for (uint256 i; i < knownVenues.length; ++i) {
            if (_chance(96)) p.venues.push(knownVenues[i]);
        }
        if (_isRogueTrusted()) rogueAction = [Action.Swap, Action.Swap, Action.Liquidity, Action.Lend][_below(4)];
        if (_isRogueTrusted() || hadRogue) p.venues.push(Venue(rogue, rogueAdapter, rogueAction));
        if (_chance(60)) _drawBudgets();
        p.maxSlippageBps = [100, 300, 300, BPS][_below(4)];
        p.gasBudget = _chance(5) ? 0 : uint96(0.05 ether + _below(1 ether));
        p.gasIsDaily = _chance(50);
        p.validUntil = _chance(70) ? NEVER : uint40(block.timestamp + _below(2 days));
        if (_chance(88)) return;
        p.activeFrom = uint32(_below(1 days));
        p.activeUntil = uint32((p.activeFrom + 6 hours + _below(18 hours)) % 1 days);
    }

    function _drawRecipients() internal returns (address[] memory list) {
        list = new address[](4);
        uint256 count;
        for (uint256 i; i < payees.length; ++i) {
            if (_chance(85)) list[count++] = payees[i];
        }
        if (address(other) != address(0) && _chance(90)) list[count++] = address(other);
        assembly ("memory-safe") {
            mstore(list, count)
        }
    }

    function _isRogueTrusted() internal view returns (bool) {
        return rogueTrustedFrom != 0 && block.timestamp >= rogueTrustedFrom;
    }

    /// @dev Of few kinds, so that the same budget often outlives a change of limits.
    function _drawBudgets() private {
        Permission storage p = _terms();
        for (uint256 i; i <= Math.min(p.recipients.length, 2); ++i) {
            address payee = i == 0 ? address(0) : p.recipients[i - 1];
            for (uint256 j; j <= p.assets.length; ++j) {
                address asset = j == p.assets.length ? DOLLAR : p.assets[j].asset;
                if (asset == DOLLAR || asset == usd || asset == usdc) _drawPeriods(asset, payee);
            }
        }
    }

    function _drawPeriods(address asset, address payee) private {
        for (uint256 i; i <= uint256(type(Period).max); ++i) {
            Period period = Period(i);
            bool isOwnCap = (period == Period.Once || period == Period.Day) && payee == address(0) && asset != DOLLAR;
            if (isOwnCap || !_chance(payee == address(0) ? 25 : 10)) continue;
            uint256 most = [uint256(40), 50, 150, 300, 500][i] * (asset == DOLLAR && payee == address(0) ? 4 : 1);
            // Each of these assets counts in millionths of a dollar.
            Budget memory it = Budget(asset, payee, period, uint96(1e6 * _below(most)));
            // Often just above what the period has seen, so that even a month's budget is reached.
            if (_chance(15)) it.cap = uint96(_tab().budgets[_budgetKey(it)] / _unitOf(it) + 1e6 * _below(30));
            _terms().budgets.push(it);
        }
    }

    function _drawLimit(address asset) private returns (AssetLimit memory limit) {
        limit.asset = asset;
        limit.maxPerTx = _drawCap(asset, 70, 90);
        limit.maxDaily = _drawCap(asset, 80, 150);
        limit.maxTotal = _drawCap(asset, 15, 60);
        limit.maxTotal = uint96(Math.min(limit.maxTotal + _tab().total[asset], UNLIMITED));
        limit.askFrom = _drawCap(asset, asset == usd ? 40 : 15, 16);
        limit.maxTxCount = _chance(12) ? uint32(_below(6)) : UNLIMITED_COUNT;
        if (_chance(3)) return limit;
        if (asset == usdc ? _chance(50) : asset == usd && _chance(8)) limit.feed = DOLLAR;
        else (limit.feed, limit.feedMaxAge) = (_feedOf(asset), 1 hours);
    }

    function _drawCap(address asset, uint256 percentCapped, uint256 mostDollars) private returns (uint96) {
        return _chance(percentCapped) ? uint96(_dollars(asset, _below(mostDollars + 1))) : UNLIMITED;
    }
}
