// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {SSTORE2} from "solady/utils/SSTORE2.sol";
import {Action, AssetLimit, Budget, DOLLAR, MAX_BUDGETS, MAX_RECEIPTS, Permission, Receipt, Venue} from "./Types.sol";
import {ADAPTER_GAS, ILendingAdapter} from "./interfaces/IAdapter.sol";
import {IOldAccount, IOldHub} from "./interfaces/IOld.sol";
import {Code, IPermissions, PRICES} from "./interfaces/IPermissions.sol";
import {deployed} from "./lib/Deployed.sol";
import {Entry, Kind, Known} from "./lib/Known.sol";
import {Lists} from "./lib/Lists.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {Probe} from "./lib/Probe.sol";
import {Inheritance} from "./permissions/Inheritance.sol";
import {Packing} from "./permissions/Packing.sol";
import {Validation, refuse} from "./permissions/Validation.sol";

/// @title Checks permissions, and stores them for accounts to read
contract Permissions is IPermissions {
    using PermissionData for bytes;

    // Of venue, in version 1. Between them they use every adapter.
    uint160 private constant OLD_KINDS = 6;

    address private immutable KNOWN;
    address private immutable METER;

    constructor(address known, address meter) {
        KNOWN = deployed(known);
        METER = deployed(meter);
        bytes memory table = Known.read(known);
        for (uint160 kind; kind < OLD_KINDS; ++kind) {
            address adapter = Known.find(table, Kind.Adapter, address(kind)).partner;
            if (adapter != address(0)) deployed(adapter);
        }
    }

    /// @inheritdoc IPermissions
    function store(Permission memory permission, address previous) external returns (address, Code[] memory unknown) {
        _requireUnexpired(permission);
        address data = _store(permission);
        if (permission.venues.length != 0 || _hasFeed(permission)) unknown = _unknown(permission, previous);
        return (data, unknown);
    }

    /// @inheritdoc IPermissions
    function storeWithRecipients(address previous, address[] memory recipients) external returns (address) {
        bytes memory terms = PermissionData.read(previous);
        Permission memory p = Packing.unpack(terms);
        _requireUnexpired(p);
        (p.anyRecipient, p.recipients) = (false, recipients);
        p.budgets = _kept(p.budgets, recipients);
        Validation.check(p, METER);
        Receipt[] memory receipts = new Receipt[](terms.receiptCount());
        for (uint256 i; i < receipts.length; ++i) {
            receipts[i] = terms.receiptAt(i);
        }
        return SSTORE2.write(Packing.pack(p, receipts, terms.sequencer()));
    }

    /// @inheritdoc IPermissions
    /// @dev An expired permission moves too, and stays expired.
    function inherit(IOldHub oldHub, address owner, address account) external returns (Legacy memory legacy) {
        address[] memory accounts = new address[](1);
        accounts[0] = account;
        (IOldHub.AccountState[] memory states,) = oldHub.statesOf(accounts, new address[](0));
        IOldHub.AccountState memory old = states[0];
        if (!old.exists || old.owner != owner) revert NotOwnersAccount(owner, account);
        if (!old.revoked) revert NotRevoked(account);
        (legacy.signer, legacy.frozen, legacy.usage) = (old.signer, old.frozen, old.usage);
        legacy.gasSpent = IOldAccount(account).status().gasSpent;
        Permission memory permission = Inheritance.convert(old.permission, Known.read(KNOWN));
        (legacy.permissionData, legacy.unknown) = (_store(permission), _unknown(permission, address(0)));
        legacy.assets = new address[](old.usage.length);
        for (uint256 i; i < legacy.assets.length; ++i) {
            legacy.assets[i] = old.permission.assets[i].asset;
        }
    }

    function _store(Permission memory p) private returns (address) {
        Validation.check(p, METER);
        address sequencer;
        if (_hasFeed(p)) sequencer = Known.find(Known.read(KNOWN), Kind.Sequencer, address(0)).partner;
        return SSTORE2.write(Packing.pack(p, _receipts(p), sequencer));
    }

    /// @dev An asset for which the adapter names no token can't be lent there.
    function _receipts(Permission memory p) private view returns (Receipt[] memory receipts) {
        uint256 count;
        for (uint256 i; i < p.venues.length; ++i) {
            Venue memory venue = p.venues[i];
            for (uint256 j; venue.action == Action.Lend && j < p.assets.length; ++j) {
                address token = _receiptOf(venue, p.assets[j].asset);
                if (token == address(0)) continue;
                if (count == 0) receipts = new Receipt[](MAX_RECEIPTS);
                if (count == MAX_RECEIPTS) refuse(Flaw.TooManyReceipts);
                // Another venue's adapter could have it approved away. A vault is its own receipt.
                for (uint256 k; k < p.venues.length; ++k) {
                    if (k != i && p.venues[k].target == token) refuse(Flaw.VenueIsAsset);
                }
                receipts[count++] = Receipt(venue.target, p.assets[j].asset, token);
            }
        }
        if (count != 0) Lists.cut(receipts, count);
    }

    /// @dev A failure refuses the permission, so that a relayer can't lose a receipt by sending too little gas.
    function _receiptOf(Venue memory venue, address asset) private view returns (address) {
        bytes memory question = abi.encodeCall(ILendingAdapter.receiptOf, (venue.target, asset));
        (bool ok, uint256 token) = Probe.number(venue.adapter, question, ADAPTER_GAS);
        if (!ok) refuse(Flaw.BadAdapter);
        return address(uint160(token));
    }

    function _unknown(Permission memory p, address previous) private view returns (Code[] memory codes) {
        bytes memory known = Known.read(KNOWN);
        // An empty header lists nothing.
        bytes memory before = previous == address(0) ? new bytes(32) : PermissionData.read(previous);
        codes = new Code[](p.venues.length + p.assets.length);
        uint256 count;
        for (uint256 i; i < p.venues.length; ++i) {
            Venue memory venue = p.venues[i];
            // The account may hold it, listed or not.
            if (venue.action != Action.Wrap && Known.find(known, Kind.Asset, venue.target).exists) {
                refuse(Flaw.VenueIsAsset);
            }
            Entry memory entry = Known.pair(known, Kind.Venue, venue.target, venue.adapter);
            if (entry.exists && entry.detail == uint256(venue.action)) continue;
            if (keccak256(abi.encode(before.venueOf(venue.target))) == keccak256(abi.encode(venue))) continue;
            codes[count++] = Code(venue.target, venue.adapter, uint8(venue.action));
        }
        for (uint256 i; i < p.assets.length; ++i) {
            AssetLimit memory limit = p.assets[i];
            if (limit.feed <= DOLLAR || before.limitOf(limit.asset).feed == limit.feed) continue;
            if (Known.pair(known, Kind.Feed, limit.feed, limit.asset).exists) continue;
            codes[count++] = Code(limit.feed, limit.asset, PRICES);
        }
        Lists.cut(codes, count);
    }

    /// @dev Those for no payee, and then each remaining payee's, in the order of the new list.
    function _kept(Budget[] memory budgets, address[] memory recipients) private pure returns (Budget[] memory kept) {
        kept = new Budget[](budgets.length);
        bool[MAX_BUDGETS] memory isTaken;
        uint256 count;
        for (uint256 i; i <= recipients.length && count < budgets.length; ++i) {
            address payee = i == 0 ? address(0) : recipients[i - 1];
            for (uint256 j; j < budgets.length; ++j) {
                if (isTaken[j] || budgets[j].payee != payee) continue;
                (kept[count++], isTaken[j]) = (budgets[j], true);
            }
        }
        Lists.cut(kept, count);
    }

    function _hasFeed(Permission memory p) private pure returns (bool) {
        for (uint256 i; i < p.assets.length; ++i) {
            if (p.assets[i].feed > DOLLAR) return true;
        }
        return false;
    }

    /// @dev This also rules out zero, which the EntryPoint would take for never.
    function _requireUnexpired(Permission memory p) private view {
        if (p.validUntil < block.timestamp) refuse(Flaw.AlreadyExpired);
    }
}
