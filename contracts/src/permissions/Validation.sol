// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {
    Action,
    AssetLimit,
    BPS,
    Budget,
    DOLLAR,
    ENTRY_POINT,
    MAX_ASSETS,
    MAX_BUDGETS,
    MAX_RECIPIENTS,
    MAX_VENUES,
    NATIVE,
    Period,
    Permission,
    UNLIMITED,
    Venue
} from "../Types.sol";
import {IPermissions} from "../interfaces/IPermissions.sol";
import {stopsOf} from "../interfaces/IStops.sol";

function refuse(IPermissions.Flaw flaw) pure {
    revert IPermissions.InvalidPermission(flaw);
}

/// @title Refuses a permission that is ambiguous, or that wouldn't mean what it seems to
library Validation {
    // On Arc this token and the native coin are one balance, so a limit on each would add up to more than either.
    address private constant ARC_USDC = 0x3600000000000000000000000000000000000000;
    // Some tokens allow it everything, so one call to it could give them away later.
    address private constant PERMIT2 = 0x000000000022D473030F116dDEE9F6B43aC78BA3;
    uint256 private constant NOWHERE = type(uint256).max;

    /// @dev The expiry is left to the caller. `msg.sender` is the hub.
    function check(Permission memory p, address meter) internal view {
        if (p.maxSlippageBps > BPS) refuse(IPermissions.Flaw.SlippageAboveWhole);
        if (p.activeFrom >= 1 days || p.activeUntil > 1 days) refuse(IPermissions.Flaw.BadHours);
        if (p.activeFrom == p.activeUntil && p.activeFrom != 0) refuse(IPermissions.Flaw.BadHours);
        _checkAssets(p);
        _checkRecipients(p);
        _checkVenues(p, meter);
        _checkBudgets(p);
    }

    function lists(Permission memory p, address asset) internal pure returns (bool) {
        return _assetIndex(p, asset) != NOWHERE;
    }

    function _checkAssets(Permission memory p) private pure {
        if (p.assets.length > MAX_ASSETS) refuse(IPermissions.Flaw.TooManyAssets);
        if (lists(p, NATIVE) && lists(p, ARC_USDC)) refuse(IPermissions.Flaw.SameBalanceTwice);
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory limit = p.assets[i];
            if (_assetIndex(p, limit.asset) != i) refuse(IPermissions.Flaw.DuplicateAsset);
            if (limit.asset == DOLLAR) refuse(IPermissions.Flaw.BadPrice);
            // The statement gives an age only with a feed.
            if (limit.feed <= DOLLAR && limit.feedMaxAge != 0) refuse(IPermissions.Flaw.BadPrice);
        }
    }

    function _checkRecipients(Permission memory p) private pure {
        if (p.recipients.length > MAX_RECIPIENTS) refuse(IPermissions.Flaw.TooManyRecipients);
        if (p.anyRecipient && p.recipients.length != 0) refuse(IPermissions.Flaw.RecipientsWithAnyone);
        // The agent's tools read a list that holds zero as anyone.
        if (_payeeIndex(p, address(0)) != NOWHERE) refuse(IPermissions.Flaw.ZeroRecipient);
    }

    function _checkVenues(Permission memory p, address meter) private view {
        if (p.venues.length > MAX_VENUES) refuse(IPermissions.Flaw.TooManyVenues);
        for (uint256 i; i < p.venues.length; ++i) {
            Venue memory venue = p.venues[i];
            if (_isForbidden(venue.target, meter)) refuse(IPermissions.Flaw.ForbiddenVenue);
            if (venue.action == Action.Wrap) {
                if (venue.adapter != address(0)) refuse(IPermissions.Flaw.BadAdapter);
            } else {
                if (venue.adapter.code.length == 0) refuse(IPermissions.Flaw.BadAdapter);
                // An adapter could pass a token's `increaseAllowance` off as a trade.
                if (lists(p, venue.target)) refuse(IPermissions.Flaw.VenueIsAsset);
            }
            for (uint256 j; j < i; ++j) {
                if (venue.target == p.venues[j].target) refuse(IPermissions.Flaw.DuplicateVenue);
            }
        }
    }

    /// @dev One order only, so that a statement can give each budget beside its asset or its payee.
    function _checkBudgets(Permission memory p) private pure {
        if (p.budgets.length > MAX_BUDGETS) refuse(IPermissions.Flaw.TooManyBudgets);
        uint256 least;
        for (uint256 i; i < p.budgets.length; ++i) {
            Budget memory budget = p.budgets[i];
            uint256 asset = budget.asset == DOLLAR ? MAX_ASSETS : _assetIndex(p, budget.asset);
            uint256 payee = budget.payee == address(0) ? 0 : _payeeIndex(p, budget.payee);
            if (asset == NOWHERE || payee == NOWHERE || budget.cap == UNLIMITED) refuse(IPermissions.Flaw.BadBudget);
            if (budget.payee != address(0)) ++payee;
            // The asset has caps of its own for these.
            bool isOwnCap = budget.period == Period.Once || budget.period == Period.Day;
            if (isOwnCap && payee == 0 && budget.asset != DOLLAR) refuse(IPermissions.Flaw.BadBudget);
            uint256 rank = payee << 16 | asset << 8 | uint256(budget.period);
            if (rank < least) refuse(IPermissions.Flaw.BadBudget);
            least = rank + 1;
        }
    }

    /// @dev Those that take the account's word for something. The account refuses itself.
    function _isForbidden(address target, address meter) private view returns (bool) {
        return target == address(0) || target == msg.sender || target == address(stopsOf(msg.sender)) || target == meter
            || target == ENTRY_POINT || target == PERMIT2;
    }

    function _assetIndex(Permission memory p, address asset) private pure returns (uint256) {
        for (uint256 i; i < p.assets.length; ++i) {
            if (p.assets[i].asset == asset) return i;
        }
        return NOWHERE;
    }

    function _payeeIndex(Permission memory p, address payee) private pure returns (uint256) {
        for (uint256 i; i < p.recipients.length; ++i) {
            if (p.recipients[i] == payee) return i;
        }
        return NOWHERE;
    }
}
