// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {
    Action,
    AssetLimit,
    BPS,
    Budget,
    DOLLAR,
    NATIVE,
    NEVER,
    Permission,
    UNLIMITED,
    UNLIMITED_COUNT,
    Venue
} from "../Types.sol";
import {Entry, Kind, Known} from "../lib/Known.sol";
import {Names, TAKES_ALL} from "./Names.sol";
import {Text} from "./Text.sol";

/// @title A permission in words
/// @dev A field is left out only at one value, so its absence says as much as its presence. That holds for permissions
/// that pass `Validation`, and no other is ever stored. Each sentence ends with a space.
library PermissionText {
    using Buffer for Buffer.DynamicBuffer;
    using Names for bytes;
    using Text for Buffer.DynamicBuffer;
    using Text for address;

    /// @dev Budgets are in the order in which they are worded, and `next` is the first that hasn't been.
    struct Page {
        bytes known;
        Permission p;
        uint256 next;
    }

    uint256 private constant USUAL_SLIPPAGE_BPS = 300;
    uint256 private constant DOLLAR_DECIMALS = 6;

    function words(bytes memory known, Permission memory p) internal view returns (string memory) {
        Page memory page = Page(known, p, 0);
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < p.assets.length; ++i) {
            text.p(bytes(_limits(page, p.assets[i])));
        }
        string memory dollars = _budgets(page, DOLLAR, address(0), DOLLAR_DECIMALS);
        if (bytes(dollars).length != 0) text.p("Dollars, all assets: ", bytes(dollars), ". ");
        bool trades;
        for (uint256 i; i < p.venues.length; ++i) {
            Venue memory it = p.venues[i];
            text.p("May ", bytes(known.venue(it.target, it.adapter, uint256(it.action))), ". ");
            trades = trades || it.action == Action.Swap || it.action == Action.Liquidity;
        }
        return string.concat(_recipients(page), text.s(), _floor(p, trades), _gas(known, p), _times(p));
    }

    function _limits(Page memory page, AssetLimit memory limit) private view returns (string memory) {
        (string memory name, uint256 decimals) = page.known.asset(limit.asset);
        string memory budgets = _budgets(page, limit.asset, address(0), decimals);
        Buffer.DynamicBuffer memory items;
        _cap(items, limit.maxPerTx, decimals, " each");
        _cap(items, limit.maxDaily, decimals, " a day");
        if (bytes(budgets).length != 0) items.item(budgets);
        else if (limit.maxDaily == UNLIMITED && limit.maxTotal == UNLIMITED) items.item("UNLIMITED a day");
        _cap(items, limit.maxTotal, decimals, " in all");
        if (limit.maxTxCount != UNLIMITED_COUNT) _cap(items, limit.maxTxCount, 0, " times a day");
        if (limit.askFrom != UNLIMITED) items.item(string.concat("ask from ", Text.amount(limit.askFrom, decimals)));
        if (limit.feed != address(0)) items.item(_price(page.known, limit));
        return string.concat(name, ": ", items.s(), ". ");
    }

    function _cap(Buffer.DynamicBuffer memory items, uint256 cap, uint256 decimals, string memory span) private pure {
        if (cap != UNLIMITED) items.item(string.concat(Text.amount(cap, decimals), span));
    }

    /// @dev The next budgets, as long as they are for this asset and payee.
    function _budgets(Page memory page, address asset, address payee, uint256 decimals)
        private
        pure
        returns (string memory)
    {
        string[5] memory spans = [" each", " an hour", " a day", " a week", " a month"];
        Buffer.DynamicBuffer memory items;
        for (; page.next < page.p.budgets.length; ++page.next) {
            Budget memory budget = page.p.budgets[page.next];
            if (budget.asset != asset || budget.payee != payee) break;
            items.item(string.concat(Text.amount(budget.cap, decimals), spans[uint256(budget.period)]));
        }
        return items.s();
    }

    function _price(bytes memory known, AssetLimit memory limit) private view returns (string memory) {
        if (limit.feed == DOLLAR) return "counts as 1 dollar";
        Entry memory feed = Known.pair(known, Kind.Feed, limit.feed, limit.asset);
        string memory age = string.concat(" within ", Text.amount(limit.feedMaxAge, 0), " seconds");
        if (!feed.exists) {
            return string.concat("priced", age, " by UNKNOWN CODE ", limit.feed.checksummed(), TAKES_ALL);
        }
        return string.concat("priced by ", feed.name, Text.when(limit.feedMaxAge != feed.detail, age));
    }

    function _recipients(Page memory page) private view returns (string memory who) {
        Buffer.DynamicBuffer memory items;
        for (uint256 i; i < page.p.recipients.length; ++i) {
            items.item(_payee(page, page.p.recipients[i]));
        }
        bool isAnyone = page.p.anyRecipient;
        bool isNobody = !isAnyone && page.p.recipients.length == 0;
        who = isAnyone ? "ANYONE" : isNobody ? "nobody" : string.concat("only ", items.s());
        if (page.p.pays) return string.concat("Pays ", who, ". ");
        return isNobody ? "Can't pay. " : string.concat("Can't pay, or would pay ", who, ". ");
    }

    function _payee(Page memory page, address payee) private view returns (string memory text) {
        text = payee.checksummed();
        while (page.next < page.p.budgets.length && page.p.budgets[page.next].payee == payee) {
            address asset = page.p.budgets[page.next].asset;
            (string memory name, uint256 decimals) = ("dollars", DOLLAR_DECIMALS);
            if (asset != DOLLAR) (name, decimals) = page.known.asset(asset);
            text = string.concat(text, " (", name, ": ", _budgets(page, asset, payee, decimals), ")");
        }
    }

    function _floor(Permission memory p, bool trades) private pure returns (string memory) {
        if (p.maxSlippageBps == USUAL_SLIPPAGE_BPS && !trades) return "";
        if (p.maxSlippageBps == BPS) return "Trades have NO price floor. ";
        return string.concat("Trades may lose ", Text.amount(p.maxSlippageBps, 2), "%. ");
    }

    function _gas(bytes memory known, Permission memory p) private view returns (string memory) {
        if (p.gasBudget == 0 && !p.gasIsDaily) return "";
        return string.concat("Gas budget ", known.amount(NATIVE, p.gasBudget), p.gasIsDaily ? " a day. " : ". ");
    }

    function _times(Permission memory p) private pure returns (string memory text) {
        if (p.activeFrom != 0 || p.activeUntil != 0) {
            text = string.concat("Active ", Text.clock(p.activeFrom), " to ", Text.clock(p.activeUntil), " UTC. ");
        }
        if (p.validUntil == NEVER) return string.concat(text, "NEVER ends. ");
        return string.concat(text, "Ends ", Text.date(p.validUntil), ". ");
    }
}
