// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {SSTORE2} from "solady/utils/SSTORE2.sol";
import {Action, AssetLimit, Budget, Period, Receipt, Venue} from "../Types.sol";

uint256 constant HEADER_SIZE = 32;
uint256 constant ASSET_SIZE = 96;
uint256 constant VENUE_SIZE = 41;
uint256 constant RECIPIENT_SIZE = 20;
uint256 constant BUDGET_SIZE = 53;
uint256 constant RECEIPT_SIZE = 60;

// The bits of the header's first byte.
uint8 constant PAYS = 1;
uint8 constant ANY_RECIPIENT = 2;
uint8 constant GAS_IS_DAILY = 4;

/// @title Reads a permission that is kept as the code of an immutable data contract
/// @dev Code costs a fraction of storage to write and to read, and a new permission replaces the old one by a single
/// pointer, with nothing to clear. The packed form, `terms`, is read in place, so an action pays only for the fields
/// that it needs. It is a header word; the assets, venues, recipients, budgets and receipts; and the sequencer's feed, if
/// there is one. `Packing` writes it. Each index below must be under its list's count.
library PermissionData {
    function read(address pointer) internal view returns (bytes memory terms) {
        return SSTORE2.read(pointer);
    }

    function has(bytes memory terms, uint8 flag) internal pure returns (bool) {
        return uint8(_word(terms, 0) >> 248) & flag != 0;
    }

    function maxSlippageBps(bytes memory terms) internal pure returns (uint16) {
        return uint16(_word(terms, 0) >> 232);
    }

    function gasBudget(bytes memory terms) internal pure returns (uint96) {
        return uint96(_word(terms, 0) >> 136);
    }

    function validUntil(bytes memory terms) internal pure returns (uint40) {
        return uint40(_word(terms, 0) >> 96);
    }

    function activeHours(bytes memory terms) internal pure returns (uint32 from, uint32 until) {
        uint256 header = _word(terms, 0);
        return (uint24(header >> 72), uint24(header >> 48));
    }

    function assetCount(bytes memory terms) internal pure returns (uint256) {
        return uint8(_word(terms, 0) >> 40);
    }

    function venueCount(bytes memory terms) internal pure returns (uint256) {
        return uint8(_word(terms, 0) >> 32);
    }

    function recipientCount(bytes memory terms) internal pure returns (uint256) {
        return uint8(_word(terms, 0) >> 24);
    }

    function budgetCount(bytes memory terms) internal pure returns (uint256) {
        return uint8(_word(terms, 0) >> 16);
    }

    function receiptCount(bytes memory terms) internal pure returns (uint256) {
        return uint8(_word(terms, 0) >> 8);
    }

    function assetAt(bytes memory terms, uint256 index) internal pure returns (address) {
        unchecked {
            return _address(terms, HEADER_SIZE + index * ASSET_SIZE);
        }
    }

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

    function venueAt(bytes memory terms, uint256 index) internal pure returns (Venue memory) {
        uint256 offset = _venues(terms) + index * VENUE_SIZE;
        Action action = Action(uint8(_word(terms, offset + 20) >> 88));
        return Venue(_address(terms, offset), _address(terms, offset + 20), action);
    }

    function recipientAt(bytes memory terms, uint256 index) internal pure returns (address) {
        return _address(terms, _recipients(terms) + index * RECIPIENT_SIZE);
    }

    function budgetAt(bytes memory terms, uint256 index) internal pure returns (Budget memory) {
        uint256 offset = _budgets(terms) + index * BUDGET_SIZE;
        uint256 rest = _word(terms, offset + 21);
        return Budget(_address(terms, offset), _address(terms, offset + 20), Period(uint8(rest >> 96)), uint96(rest));
    }

    function receiptAt(bytes memory terms, uint256 index) internal pure returns (Receipt memory) {
        uint256 offset = _receipts(terms) + index * RECEIPT_SIZE;
        return Receipt(_address(terms, offset), _address(terms, offset + 20), _address(terms, offset + 40));
    }

    /// @notice The feed that says whether the network's sequencer is up, or zero.
    function sequencer(bytes memory terms) internal pure returns (address) {
        uint256 offset = _receipts(terms) + receiptCount(terms) * RECEIPT_SIZE;
        return offset == terms.length ? address(0) : _address(terms, offset);
    }

    /// @notice The asset's limit. For an asset that isn't listed it is all zeros, which allows nothing.
    function limitOf(bytes memory terms, address asset) internal pure returns (AssetLimit memory limit) {
        for (uint256 i; i < assetCount(terms); ++i) {
            if (assetAt(terms, i) == asset) return limitAt(terms, i);
        }
    }

    /// @notice All zeros for one that isn't listed.
    function venueOf(bytes memory terms, address target) internal pure returns (Venue memory venue) {
        for (uint256 i; i < venueCount(terms); ++i) {
            if (venueAt(terms, i).target == target) return venueAt(terms, i);
        }
    }

    function listsAsset(bytes memory terms, address asset) internal pure returns (bool) {
        return _finds(terms, HEADER_SIZE, _venues(terms), ASSET_SIZE, asset);
    }

    function listsVenue(bytes memory terms, address target) internal pure returns (bool) {
        return _finds(terms, _venues(terms), _recipients(terms), VENUE_SIZE, target);
    }

    function listsRecipient(bytes memory terms, address payee) internal pure returns (bool) {
        return _finds(terms, _recipients(terms), _budgets(terms), RECIPIENT_SIZE, payee);
    }

    function _finds(bytes memory terms, uint256 offset, uint256 end, uint256 size, address wanted)
        private
        pure
        returns (bool)
    {
        unchecked {
            for (; offset < end; offset += size) {
                if (_address(terms, offset) == wanted) return true;
            }
        }
        return false;
    }

    // Where each list begins.

    function _venues(bytes memory terms) private pure returns (uint256) {
        unchecked {
            return HEADER_SIZE + assetCount(terms) * ASSET_SIZE;
        }
    }

    function _recipients(bytes memory terms) private pure returns (uint256) {
        unchecked {
            return _venues(terms) + venueCount(terms) * VENUE_SIZE;
        }
    }

    function _budgets(bytes memory terms) private pure returns (uint256) {
        unchecked {
            return _recipients(terms) + recipientCount(terms) * RECIPIENT_SIZE;
        }
    }

    function _receipts(bytes memory terms) private pure returns (uint256) {
        unchecked {
            return _budgets(terms) + budgetCount(terms) * BUDGET_SIZE;
        }
    }

    function _address(bytes memory terms, uint256 offset) private pure returns (address) {
        return address(uint160(_word(terms, offset) >> 96));
    }

    function _word(bytes memory terms, uint256 offset) private pure returns (uint256) {
        return uint256(LibBytes.load(terms, offset));
    }
}
