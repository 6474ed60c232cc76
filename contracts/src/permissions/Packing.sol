// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {AssetLimit, Budget, Permission, Receipt, Venue} from "../Types.sol";
import {ANY_RECIPIENT, GAS_IS_DAILY, PAYS, PermissionData} from "../lib/PermissionData.sol";

/// @title A permission in the form that `PermissionData` reads, and back
library Packing {
    using Buffer for Buffer.DynamicBuffer;
    using PermissionData for bytes;

    /// @dev The permission has been validated, so each count fits a byte and each hour three.
    function pack(Permission memory p, Receipt[] memory receipts, address sequencer)
        internal
        pure
        returns (bytes memory)
    {
        Buffer.DynamicBuffer memory terms;
        terms.p(_header(p, receipts.length));
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory a = p.assets[i];
            terms.p(abi.encodePacked(a.asset, a.maxPerTx, a.maxDaily, a.maxTotal));
            terms.p(abi.encodePacked(a.maxTxCount, a.feedMaxAge, a.feed, a.askFrom));
        }
        for (uint256 i; i < p.venues.length; ++i) {
            Venue memory venue = p.venues[i];
            terms.p(abi.encodePacked(venue.target, venue.adapter, venue.action));
        }
        for (uint256 i; i < p.recipients.length; ++i) {
            terms.p(abi.encodePacked(p.recipients[i]));
        }
        for (uint256 i; i < p.budgets.length; ++i) {
            Budget memory budget = p.budgets[i];
            terms.p(abi.encodePacked(budget.asset, budget.payee, budget.period, budget.cap));
        }
        for (uint256 i; i < receipts.length; ++i) {
            terms.p(abi.encodePacked(receipts[i].venue, receipts[i].asset, receipts[i].token));
        }
        if (sequencer != address(0)) terms.p(abi.encodePacked(sequencer));
        return terms.data;
    }

    /// @notice The permission as it was stored.
    function unpack(bytes memory terms) internal pure returns (Permission memory p) {
        p.pays = terms.has(PAYS);
        p.anyRecipient = terms.has(ANY_RECIPIENT);
        p.gasIsDaily = terms.has(GAS_IS_DAILY);
        p.maxSlippageBps = terms.maxSlippageBps();
        p.gasBudget = terms.gasBudget();
        p.validUntil = terms.validUntil();
        (p.activeFrom, p.activeUntil) = terms.activeHours();
        p.assets = new AssetLimit[](terms.assetCount());
        for (uint256 i; i < p.assets.length; ++i) {
            p.assets[i] = terms.limitAt(i);
        }
        p.venues = new Venue[](terms.venueCount());
        for (uint256 i; i < p.venues.length; ++i) {
            p.venues[i] = terms.venueAt(i);
        }
        p.recipients = new address[](terms.recipientCount());
        for (uint256 i; i < p.recipients.length; ++i) {
            p.recipients[i] = terms.recipientAt(i);
        }
        p.budgets = new Budget[](terms.budgetCount());
        for (uint256 i; i < p.budgets.length; ++i) {
            p.budgets[i] = terms.budgetAt(i);
        }
    }

    function _header(Permission memory p, uint256 receipts) private pure returns (bytes memory) {
        uint8 flags = (p.pays ? PAYS : 0) | (p.anyRecipient ? ANY_RECIPIENT : 0) | (p.gasIsDaily ? GAS_IS_DAILY : 0);
        uint256 counts = p.assets.length << 40 | p.venues.length << 32 | p.recipients.length << 24 | p.budgets.length
            << 16 | receipts << 8;
        return bytes.concat(
            abi.encodePacked(flags, p.maxSlippageBps, p.gasBudget, p.validUntil),
            abi.encodePacked(uint24(p.activeFrom), uint24(p.activeUntil), uint48(counts))
        );
    }
}
