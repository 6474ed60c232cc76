// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Action, AssetLimit, DOLLAR, Permission, Venue} from "../Types.sol";
import {OldPermission} from "../interfaces/IOld.sol";
import {Entry, Kind, Known} from "../lib/Known.sol";
import {Lists} from "../lib/Lists.sol";

/// @title A version 1 permission as version 2 has it
/// @dev It allows nothing that the old one didn't.
library Inheritance {
    function convert(OldPermission memory old, bytes memory known) internal view returns (Permission memory p) {
        p.pays = old.actions & 1 != 0;
        p.assets = old.assets;
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory limit = p.assets[i];
            // Version 1 found no price at either address.
            if (limit.feed <= DOLLAR) (limit.feed, limit.feedMaxAge) = (address(0), 0);
        }
        (p.anyRecipient, p.recipients) = (old.anyRecipient, old.recipients);
        p.venues = _venues(old, known);
        (p.maxSlippageBps, p.gasBudget, p.validUntil) = (old.maxSlippageBps, old.gasBudget, old.validUntil);
        (p.activeFrom, p.activeUntil) = (old.activeFrom, old.activeUntil);
    }

    /// @dev A venue whose action the old permission lacked couldn't be called, so it is left out.
    function _venues(OldPermission memory old, bytes memory known) private view returns (Venue[] memory venues) {
        venues = new Venue[](old.venues.length);
        uint256 count;
        for (uint256 i; i < venues.length; ++i) {
            Entry memory adapter = Known.find(known, Kind.Adapter, address(uint160(old.venues[i].kind)));
            if (!adapter.exists || old.actions & (2 << adapter.detail) == 0) continue;
            venues[count++] = Venue(old.venues[i].target, adapter.partner, Action(adapter.detail));
        }
        Lists.cut(venues, count);
    }
}
