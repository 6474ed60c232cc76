// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Permission, Usage} from "../Types.sol";
import {IOldHub} from "./IOld.sol";

/// @notice What a permission rests on that a device can't judge: a venue with its adapter, or a feed for an asset.
/// @param action Of a venue. One more than the last `Action` for a feed.
struct Code {
    address target;
    address partner;
    uint8 action;
}

uint8 constant PRICES = 4;

/// @title Checks permissions, and stores them for accounts to read
/// @notice Stateless and ownerless. The caller is taken for the hub.
interface IPermissions {
    /// @notice What is wrong with a permission.
    enum Flaw {
        UnknownAction,
        TooManyAssets,
        TooManyRecipients,
        TooManyVenues,
        DuplicateAsset,
        DuplicateVenue,
        SameBalanceTwice,
        VenueIsAsset,
        ZeroRecipient,
        RecipientsWithAnyone,
        SlippageAboveWhole,
        AlreadyExpired,
        BadHours,
        ForbiddenVenue,
        BadAdapter,
        TooManyReceipts,
        BadPrice,
        TooManyBudgets,
        BadBudget
    }

    /// @notice A version 1 account, as its successor takes it over.
    /// @param usage One for each of `assets`.
    /// @param unknown What it rests on that isn't known.
    struct Legacy {
        address signer;
        bool frozen;
        address permissionData;
        uint96 gasSpent;
        address[] assets;
        Usage[] usage;
        Code[] unknown;
    }

    error InvalidPermission(Flaw flaw);
    error NotOwnersAccount(address owner, address account);
    error NotRevoked(address account);

    /// @param previous The data of the permission that it replaces, or zero.
    /// @return data The new data contract.
    /// @return unknown What it rests on that is neither known nor in `previous`.
    function store(Permission calldata permission, address previous)
        external
        returns (address data, Code[] memory unknown);

    /// @notice Stores `previous` again, to pay only `recipients`. A payee's budgets go when the payee does.
    function storeWithRecipients(address previous, address[] calldata recipients) external returns (address data);

    /// @notice Stores the permission of the owner's revoked account on the old hub.
    function inherit(IOldHub oldHub, address owner, address account) external returns (Legacy memory);
}
