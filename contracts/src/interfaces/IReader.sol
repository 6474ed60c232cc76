// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Permission, Usage} from "../Types.sol";
import {IOwners} from "./IOwners.sol";
import {IStops} from "./IStops.sol";

/// @title Reads many accounts in one call
/// @notice Ask the hub, which passes the question on.
interface IReader {
    /// @notice An account's holding. Where `readable` is false the amount is unknown, not zero.
    struct Balance {
        address asset;
        bool readable;
        uint256 amount;
    }

    /// @notice All there is to know of one account. `Status` explains the fields that it shares.
    /// @param exists False, with all else but `account` empty, for an address that this hub didn't create.
    /// @param usage One for each of `permission.assets`, in order.
    /// @param balances One for each of `permission.assets`, then one for each extra token asked for.
    /// @param deposit At the EntryPoint; zero on a network that has none.
    /// @param budgetsSpent One for each of `permission.budgets`, in its present period.
    /// @param epoch The owner's.
    /// @param heir Who is to become its owner from `handoverAt`, or zero.
    struct AccountState {
        address account;
        bool exists;
        address owner;
        address signer;
        bytes32 agentId;
        bytes32 permissionId;
        bool revoked;
        bool frozen;
        uint40 version;
        uint16 number;
        uint40 createdAt;
        Permission permission;
        Usage[] usage;
        Balance[] balances;
        uint256 nativeBalance;
        uint256 deposit;
        uint256 signerBalance;
        uint256 gasBudgetLeft;
        uint256[] budgetsSpent;
        bool stopUncopied;
        uint40 epoch;
        address heir;
        uint40 handoverAt;
    }

    /// @notice The state of each account, of any owner, and the block time at which it holds.
    function statesOf(address[] calldata accounts, address[] calldata extraTokens)
        external
        view
        returns (AccountState[] memory states, uint256 timestamp);

    /// @notice An owner's stops and guardians, and their team.
    function ownerState(address owner)
        external
        view
        returns (IStops.Record memory stops, address[] memory guardians, IOwners.Team memory team);

    /// @notice The keys that may freeze the owner's agents.
    function guardiansOf(address owner) external view returns (address[] memory);
}
