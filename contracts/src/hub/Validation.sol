// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {
    BPS,
    LEND,
    LIQUIDITY,
    MAX_ASSETS,
    MAX_RECIPIENTS,
    MAX_VENUES,
    NATIVE,
    Permission,
    SWAP,
    TRANSFER,
    VenueKind,
    WRAP
} from "../Types.sol";
import {IHub} from "../interfaces/IHub.sol";

/// @title Refuses a permission that is ambiguous, or that wouldn't mean what it seems to
library Validation {
    // On Arc this token and the native coin are one balance, so a limit on each would add up to more than either.
    address private constant ARC_USDC = 0x3600000000000000000000000000000000000000;

    function check(Permission memory p) internal view {
        if (p.actions > TRANSFER | SWAP | WRAP | LIQUIDITY | LEND) _refuse(IHub.Flaw.UnknownAction);
        if (p.maxSlippageBps > BPS) _refuse(IHub.Flaw.SlippageAboveWhole);
        // This also rules out zero, which the EntryPoint would take for never.
        if (p.validUntil < block.timestamp) _refuse(IHub.Flaw.AlreadyExpired);
        if (p.activeFrom >= 1 days || p.activeUntil > 1 days) _refuse(IHub.Flaw.BadHours);
        if (p.activeFrom == p.activeUntil && p.activeFrom != 0) _refuse(IHub.Flaw.BadHours);
        _checkAssets(p);
        _checkRecipients(p);
        _checkVenues(p);
    }

    function _checkAssets(Permission memory p) private pure {
        if (p.assets.length > MAX_ASSETS) _refuse(IHub.Flaw.TooManyAssets);
        if (_lists(p, NATIVE) && _lists(p, ARC_USDC)) _refuse(IHub.Flaw.SameBalanceTwice);
        for (uint256 i; i < p.assets.length; ++i) {
            for (uint256 j; j < i; ++j) {
                if (p.assets[i].asset == p.assets[j].asset) _refuse(IHub.Flaw.DuplicateAsset);
            }
        }
    }

    function _checkRecipients(Permission memory p) private pure {
        if (p.recipients.length > MAX_RECIPIENTS) _refuse(IHub.Flaw.TooManyRecipients);
        if (p.anyRecipient && p.recipients.length != 0) _refuse(IHub.Flaw.RecipientsWithAnyone);
        for (uint256 i; i < p.recipients.length; ++i) {
            // The agent's tools read a list that holds zero as anyone.
            if (p.recipients[i] == address(0)) _refuse(IHub.Flaw.ZeroRecipient);
        }
    }

    function _checkVenues(Permission memory p) private pure {
        if (p.venues.length > MAX_VENUES) _refuse(IHub.Flaw.TooManyVenues);
        for (uint256 i; i < p.venues.length; ++i) {
            // Taken for a token, a position manager's `approve` would give a position away.
            if (p.venues[i].kind != VenueKind.Weth && _lists(p, p.venues[i].target)) _refuse(IHub.Flaw.VenueIsAsset);
            for (uint256 j; j < i; ++j) {
                if (p.venues[i].target == p.venues[j].target) _refuse(IHub.Flaw.DuplicateVenue);
            }
        }
    }

    function _lists(Permission memory p, address asset) private pure returns (bool) {
        for (uint256 i; i < p.assets.length; ++i) {
            if (p.assets[i].asset == asset) return true;
        }
        return false;
    }

    function _refuse(IHub.Flaw flaw) private pure {
        revert IHub.InvalidPermission(flaw);
    }
}
