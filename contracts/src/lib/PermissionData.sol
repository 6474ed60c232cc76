// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {SSTORE2} from "solady/utils/SSTORE2.sol";
import {AssetLimit, Permission, Venue, VenueKind} from "../Types.sol";

/// @title Keeps a permission as the code of an immutable data contract
/// @dev Code costs a fraction of storage to write and to read, and a new permission replaces the old one by a single
/// pointer, with nothing to clear. The packed form, `terms`, is read in place, so an action pays only for the fields
/// that it needs. It is a header word, three words per asset, 21 bytes per venue and 20 per recipient. The counts fit a
/// byte because the hub has bounded them.
library PermissionData {
    uint256 private constant HEADER_SIZE = 32;
    uint256 private constant ASSET_SIZE = 96;
    uint256 private constant VENUE_SIZE = 21;
    uint256 private constant RECIPIENT_SIZE = 20;

    /// @notice Deploys the data contract of a permission that has been validated.
    function store(Permission memory p) internal returns (address pointer) {
        bytes memory terms = bytes.concat(
            abi.encodePacked(p.actions, p.anyRecipient, p.maxSlippageBps, p.gasBudget),
            abi.encodePacked(p.validUntil, p.activeFrom, p.activeUntil),
            abi.encodePacked(uint8(p.assets.length), uint8(p.venues.length), uint8(p.recipients.length))
        );
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory a = p.assets[i];
            terms = abi.encodePacked(terms, a.asset, a.maxPerTx, a.maxDaily, a.maxTotal);
            terms = abi.encodePacked(terms, a.maxTxCount, a.feedMaxAge, a.feed, a.askFrom);
        }
        for (uint256 i; i < p.venues.length; ++i) {
            terms = abi.encodePacked(terms, p.venues[i].target, p.venues[i].kind);
        }
        return SSTORE2.write(bytes.concat(terms, _pack(p.recipients)));
    }

    /// @notice The packed permission, for the functions below.
    function read(address pointer) internal view returns (bytes memory terms) {
        return SSTORE2.read(pointer);
    }

    /// @notice The permission as it was stored.
    function unpack(bytes memory terms) internal pure returns (Permission memory p) {
        p.actions = actions(terms);
        p.anyRecipient = anyRecipient(terms);
        p.maxSlippageBps = maxSlippageBps(terms);
        p.gasBudget = gasBudget(terms);
        p.validUntil = validUntil(terms);
        (p.activeFrom, p.activeUntil) = activeHours(terms);
        p.assets = new AssetLimit[](assetCount(terms));
        for (uint256 i; i < p.assets.length; ++i) {
            p.assets[i] = limitAt(terms, i);
        }
        (uint256 venues, uint256 recipients, uint256 end) = _sections(terms);
        p.venues = new Venue[]((recipients - venues) / VENUE_SIZE);
        for (uint256 i; i < p.venues.length; ++i) {
            uint256 offset = venues + i * VENUE_SIZE;
            p.venues[i] = Venue(_address(terms, offset), _kind(terms, offset));
        }
        p.recipients = new address[]((end - recipients) / RECIPIENT_SIZE);
        for (uint256 i; i < p.recipients.length; ++i) {
            p.recipients[i] = _address(terms, recipients + i * RECIPIENT_SIZE);
        }
    }

    function actions(bytes memory terms) internal pure returns (uint8) {
        return uint8(_word(terms, 0) >> 248);
    }

    function anyRecipient(bytes memory terms) internal pure returns (bool) {
        return uint8(_word(terms, 0) >> 240) != 0;
    }

    function maxSlippageBps(bytes memory terms) internal pure returns (uint16) {
        return uint16(_word(terms, 0) >> 224);
    }

    function gasBudget(bytes memory terms) internal pure returns (uint96) {
        return uint96(_word(terms, 0) >> 128);
    }

    function validUntil(bytes memory terms) internal pure returns (uint40) {
        return uint40(_word(terms, 0) >> 88);
    }

    function activeHours(bytes memory terms) internal pure returns (uint32 from, uint32 until) {
        uint256 header = _word(terms, 0);
        return (uint32(header >> 56), uint32(header >> 24));
    }

    function assetCount(bytes memory terms) internal pure returns (uint256) {
        return uint8(_word(terms, 0) >> 16);
    }

    /// @param index Below `assetCount`.
    function assetAt(bytes memory terms, uint256 index) internal pure returns (address) {
        unchecked {
            return _address(terms, HEADER_SIZE + index * ASSET_SIZE);
        }
    }

    /// @param index Below `assetCount`.
    function limitAt(bytes memory terms, uint256 index) internal pure returns (AssetLimit memory limit) {
        unchecked {
            uint256 offset = HEADER_SIZE + index * ASSET_SIZE;
            uint256 word = _word(terms, offset);
            limit.asset = address(uint160(word >> 96));
            limit.maxPerTx = uint96(word);
            word = _word(terms, offset + 32);
            limit.maxDaily = uint96(word >> 160);
            limit.maxTotal = uint96(word >> 64);
            limit.maxTxCount = uint32(word >> 32);
            limit.feedMaxAge = uint32(word);
            word = _word(terms, offset + 64);
            limit.feed = address(uint160(word >> 96));
            limit.askFrom = uint96(word);
        }
    }

    /// @notice The asset's limit. For an asset that isn't listed it is all zeros, which allows nothing.
    function limitOf(bytes memory terms, address asset) internal pure returns (AssetLimit memory limit) {
        for (uint256 i; i < assetCount(terms); ++i) {
            if (assetAt(terms, i) == asset) return limitAt(terms, i);
        }
    }

    function listsAsset(bytes memory terms, address asset) internal pure returns (bool) {
        uint256 count = assetCount(terms);
        for (uint256 i; i < count; ++i) {
            if (assetAt(terms, i) == asset) return true;
        }
        return false;
    }

    function listsRecipient(bytes memory terms, address payee) internal pure returns (bool) {
        (, uint256 offset, uint256 end) = _sections(terms);
        unchecked {
            for (; offset < end; offset += RECIPIENT_SIZE) {
                if (_address(terms, offset) == payee) return true;
            }
        }
        return false;
    }

    function venueAt(bytes memory terms, address target) internal pure returns (bool listed, VenueKind kind) {
        (uint256 offset, uint256 end,) = _sections(terms);
        for (; offset < end; offset += VENUE_SIZE) {
            if (_address(terms, offset) == target) return (true, _kind(terms, offset));
        }
    }

    /// @dev Where the venues begin, where the recipients begin, and where they end.
    function _sections(bytes memory terms) private pure returns (uint256 venues, uint256 recipients, uint256 end) {
        uint256 header = _word(terms, 0);
        unchecked {
            venues = HEADER_SIZE + ((header >> 16) & 0xff) * ASSET_SIZE;
            recipients = venues + ((header >> 8) & 0xff) * VENUE_SIZE;
            end = recipients + (header & 0xff) * RECIPIENT_SIZE;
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

    function _kind(bytes memory terms, uint256 offset) private pure returns (VenueKind) {
        return VenueKind(uint8(_word(terms, offset) >> 88));
    }

    function _address(bytes memory terms, uint256 offset) private pure returns (address) {
        return address(uint160(_word(terms, offset) >> 96));
    }

    function _word(bytes memory terms, uint256 offset) private pure returns (uint256) {
        return uint256(LibBytes.load(terms, offset));
    }
}
