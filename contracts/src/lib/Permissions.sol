// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {AssetLimit, Permission, VenueKind} from "../Types.sol";

/// @title Look-ups in a permission
library Permissions {
    /// @notice The asset's limit. For an asset that isn't listed it is all zeros, which allows nothing.
    function limitOf(Permission memory p, address asset) internal pure returns (AssetLimit memory limit) {
        for (uint256 i; i < p.assets.length; ++i) {
            if (p.assets[i].asset == asset) return p.assets[i];
        }
    }

    function lists(Permission memory p, address asset) internal pure returns (bool) {
        for (uint256 i; i < p.assets.length; ++i) {
            if (p.assets[i].asset == asset) return true;
        }
        return false;
    }

    function venueAt(Permission memory p, address target) internal pure returns (bool listed, VenueKind kind) {
        for (uint256 i; i < p.venues.length; ++i) {
            if (p.venues[i].target == target) return (true, p.venues[i].kind);
        }
    }

    /// @notice Whether `payee` may be paid. The zero address never may: that would be a burn, and surely a mistake.
    function mayPay(Permission memory p, address payee) internal pure returns (bool) {
        if (p.anyRecipient) return payee != address(0);
        for (uint256 i; i < p.recipients.length; ++i) {
            if (p.recipients[i] == payee) return true;
        }
        return false;
    }

    /// @notice Whether `timestamp` is within the active hours.
    function isActiveAt(Permission memory p, uint256 timestamp) internal pure returns (bool) {
        uint256 second = timestamp % 1 days;
        if (p.activeFrom < p.activeUntil) return second >= p.activeFrom && second < p.activeUntil;
        // The span wraps midnight. With both ends at zero, that is the whole day.
        return second >= p.activeFrom || second < p.activeUntil;
    }
}
