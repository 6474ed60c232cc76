// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {SSTORE2} from "solady/utils/SSTORE2.sol";
import {AssetLimit, Permission, Venue, VenueKind} from "../Types.sol";

/// @title Keeps a permission as the code of an immutable data contract
/// @dev Code costs a fraction of storage to write and to read, and a new permission replaces the old one by a single
/// pointer, with nothing to clear. The layout is a header word, three words per asset, 21 bytes per venue and 20 per
/// recipient. The counts fit a byte because the hub has bounded them.
library PermissionData {
    uint256 private constant HEADER_SIZE = 32;
    uint256 private constant ASSET_SIZE = 96;
    uint256 private constant VENUE_SIZE = 21;
    uint256 private constant RECIPIENT_SIZE = 20;

    /// @notice Deploys the data contract of a permission that has been validated.
    function store(Permission memory p) internal returns (address pointer) {
        bytes memory data = bytes.concat(
            abi.encodePacked(p.actions, p.anyRecipient, p.maxSlippageBps, p.gasBudget),
            abi.encodePacked(p.validUntil, p.activeFrom, p.activeUntil),
            abi.encodePacked(uint8(p.assets.length), uint8(p.venues.length), uint8(p.recipients.length))
        );
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory a = p.assets[i];
            data = abi.encodePacked(data, a.asset, a.maxPerTx, a.maxDaily, a.maxTotal);
            data = abi.encodePacked(data, a.maxTxCount, a.feedMaxAge, a.feed, a.askFrom);
        }
        for (uint256 i; i < p.venues.length; ++i) {
            data = abi.encodePacked(data, p.venues[i].target, p.venues[i].kind);
        }
        return SSTORE2.write(bytes.concat(data, _pack(p.recipients)));
    }

    /// @notice Reads the whole permission back.
    function load(address pointer) internal view returns (Permission memory p) {
        bytes memory data = SSTORE2.read(pointer);
        p = _decodeLimits(data);
        uint256 header = _word(data, 0);
        p.venues = new Venue[](uint8(header >> 8));
        p.recipients = new address[](uint8(header));
        unchecked {
            uint256 offset = HEADER_SIZE + p.assets.length * ASSET_SIZE;
            for (uint256 i; i < p.venues.length; ++i) {
                uint256 word = _word(data, offset);
                p.venues[i] = Venue(address(uint160(word >> 96)), VenueKind(uint8(word >> 88)));
                offset += VENUE_SIZE;
            }
            for (uint256 i; i < p.recipients.length; ++i) {
                p.recipients[i] = address(uint160(_word(data, offset + i * RECIPIENT_SIZE) >> 96));
            }
        }
    }

    /// @notice Reads all but the venues and recipients, which come back empty.
    function loadLimits(address pointer) internal view returns (Permission memory) {
        return _decodeLimits(SSTORE2.read(pointer));
    }

    function _decodeLimits(bytes memory data) private pure returns (Permission memory p) {
        uint256 word = _word(data, 0);
        p.actions = uint8(word >> 248);
        p.anyRecipient = uint8(word >> 240) != 0;
        p.maxSlippageBps = uint16(word >> 224);
        p.gasBudget = uint96(word >> 128);
        p.validUntil = uint40(word >> 88);
        p.activeFrom = uint32(word >> 56);
        p.activeUntil = uint32(word >> 24);
        p.assets = new AssetLimit[](uint8(word >> 16));
        unchecked {
            for (uint256 i; i < p.assets.length; ++i) {
                AssetLimit memory a = p.assets[i];
                uint256 offset = HEADER_SIZE + i * ASSET_SIZE;
                word = _word(data, offset);
                a.asset = address(uint160(word >> 96));
                a.maxPerTx = uint96(word);
                word = _word(data, offset + 32);
                a.maxDaily = uint96(word >> 160);
                a.maxTotal = uint96(word >> 64);
                a.maxTxCount = uint32(word >> 32);
                a.feedMaxAge = uint32(word);
                word = _word(data, offset + 64);
                a.feed = address(uint160(word >> 96));
                a.askFrom = uint96(word);
            }
        }
    }

    /// @dev Appending one at a time would copy the list 200 times. Each word's padding is overwritten by the next
    /// address, or cut off.
    function _pack(address[] memory addresses) private pure returns (bytes memory packed) {
        uint256 length = addresses.length * RECIPIENT_SIZE;
        packed = new bytes(length + 32);
        for (uint256 i; i < addresses.length; ++i) {
            bytes32 word = bytes20(addresses[i]);
            assembly ("memory-safe") {
                mstore(add(add(packed, 32), mul(i, RECIPIENT_SIZE)), word)
            }
        }
        LibBytes.truncate(packed, length);
    }

    function _word(bytes memory data, uint256 offset) private pure returns (uint256) {
        return uint256(LibBytes.load(data, offset));
    }
}
