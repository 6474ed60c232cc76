// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {AssetLimit, BPS, LIQUIDITY, NEVER, Permission, SWAP, UNLIMITED, UNLIMITED_COUNT, Venue} from "../Types.sol";
import {Text} from "./Text.sol";

/// @title A permission in words
/// @dev A field is left out only at one value, so its absence says as much as its presence. Each sentence starts with
/// a space.
library PermissionText {
    using Buffer for Buffer.DynamicBuffer;
    using Text for Buffer.DynamicBuffer;
    using Text for address;

    uint256 private constant USUAL_SLIPPAGE_BPS = 300;

    function words(Permission memory p) internal view returns (string memory) {
        Buffer.DynamicBuffer memory text;
        text.p(bytes(_actions(p.actions)));
        for (uint256 i; i < p.assets.length; ++i) {
            text.p(bytes(_limits(p.assets[i])));
        }
        text.p(bytes(_recipients(p)));
        for (uint256 i; i < p.venues.length; ++i) {
            text.p(bytes(_venue(p.venues[i])));
        }
        string memory budget = Text.when(p.gasBudget != 0, string.concat(" Gas budget: ", Text.coins(p.gasBudget), "."));
        return string.concat(text.s(), _floor(p), budget, _times(p));
    }

    function _actions(uint256 actions) private pure returns (string memory) {
        if (actions == 0) return " It may do nothing.";
        string[8] memory names = ["pay", "swap", "wrap", "provide liquidity", "lend", "do 32", "do 64", "do 128"];
        Buffer.DynamicBuffer memory items;
        for (uint256 bit; bit < names.length; ++bit) {
            if (actions >> bit & 1 == 1) items.item(names[bit]);
        }
        return string.concat(" It may ", items.s(), ".");
    }

    function _limits(AssetLimit memory limit) private view returns (string memory) {
        (string memory name, uint256 decimals) = Text.asset(limit.asset);
        Buffer.DynamicBuffer memory items;
        items.item(string.concat(_cap(limit.maxPerTx, decimals), " at a time"));
        items.item(string.concat(_cap(limit.maxDaily, decimals), " a day"));
        if (limit.maxTxCount != UNLIMITED_COUNT) {
            items.item(string.concat(Text.digits(limit.maxTxCount), " transactions a day"));
        }
        if (limit.maxTotal != UNLIMITED) items.item(string.concat(_cap(limit.maxTotal, decimals), " in all"));
        if (limit.askFrom != UNLIMITED) items.item(string.concat("ask me from ", _cap(limit.askFrom, decimals)));
        if (limit.feed != address(0) || limit.feedMaxAge != 0) {
            string memory age = Text.digits(limit.feedMaxAge);
            items.item(string.concat("priced by ", limit.feed.checksummed(), " within ", age, " seconds"));
        }
        return string.concat(" Limits for ", name, ": ", items.s(), ".");
    }

    function _cap(uint256 cap, uint256 decimals) private pure returns (string memory) {
        return cap == UNLIMITED ? "UNLIMITED" : Text.amount(cap, decimals);
    }

    function _recipients(Permission memory p) private pure returns (string memory) {
        string memory who = p.anyRecipient
            ? string.concat("ANYONE", Text.when(p.recipients.length != 0, ", "), Text.list(p.recipients))
            : Text.listOrNobody(p.recipients);
        return string.concat(" Recipients: ", who, ".");
    }

    function _venue(Venue memory venue) private pure returns (string memory) {
        string[6] memory kinds = [
            "WETH",
            "a Uniswap v3 router",
            "a Uniswap v3 Router02",
            "a PancakeSwap v3 router",
            "a Uniswap v3 position manager",
            "an Aave v3 pool"
        ];
        return string.concat(" It may call ", venue.target.checksummed(), " as ", kinds[uint256(venue.kind)], ".");
    }

    function _floor(Permission memory p) private pure returns (string memory) {
        if (p.maxSlippageBps == USUAL_SLIPPAGE_BPS && p.actions & (SWAP | LIQUIDITY) == 0) return "";
        if (p.maxSlippageBps == BPS) return " Trades have NO price floor.";
        return string.concat(" Trades may lose up to ", Text.amount(p.maxSlippageBps, 2), "%.");
    }

    function _times(Permission memory p) private pure returns (string memory text) {
        if (p.activeFrom != 0 || p.activeUntil != 0) {
            text = string.concat(" Active from ", Text.clock(p.activeFrom), " to ", Text.clock(p.activeUntil), " UTC.");
        }
        if (p.validUntil == NEVER) return string.concat(text, " It NEVER expires.");
        return string.concat(text, " It expires ", Text.date(p.validUntil), ".");
    }
}
