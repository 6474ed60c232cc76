// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LEND, LIQUIDITY, Rule, SWAP, VenueKind, WRAP} from "../Types.sol";
import {PermissionData} from "../lib/PermissionData.sol";

/// @title Which venues a permission opens
library Venues {
    using PermissionData for bytes;

    /// @notice A venue must be listed, and the action that its kind serves must be allowed.
    function objection(bytes memory terms, address target) internal pure returns (Rule) {
        (bool listed, VenueKind kind) = terms.venueAt(target);
        if (!listed) return Rule.VenueNotListed;
        if (terms.actions() & _actionOf(kind) == 0) return Rule.ActionNotAllowed;
        return Rule.None;
    }

    function _actionOf(VenueKind kind) private pure returns (uint8) {
        if (kind == VenueKind.Weth) return WRAP;
        if (kind == VenueKind.UniswapV3Positions) return LIQUIDITY;
        return kind == VenueKind.AaveV3Pool ? LEND : SWAP;
    }
}
