// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {AssetLimit, Usage} from "../Types.sol";
import {Statement} from "./IStatements.sol";

// The little that we call of version 1.

struct OldVenue {
    address target;
    uint8 kind;
}

/// @param actions Bits, from the lowest: pay, then each `Action`.
struct OldPermission {
    uint8 actions;
    AssetLimit[] assets;
    bool anyRecipient;
    address[] recipients;
    OldVenue[] venues;
    uint16 maxSlippageBps;
    uint96 gasBudget;
    uint40 validUntil;
    uint32 activeFrom;
    uint32 activeUntil;
}

struct OldStatus {
    address signer;
    bool frozen;
    bool revoked;
    uint40 version;
    uint16 number;
    uint40 createdAt;
    address permissionData;
    uint96 gasSpent;
}

interface IOldAccount {
    function status() external view returns (OldStatus memory);
    function usageOf(address asset) external view returns (Usage memory);
}

interface IOldHub {
    struct Balance {
        address asset;
        bool readable;
        uint256 amount;
    }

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
        OldPermission permission;
        Usage[] usage;
        Balance[] balances;
        uint256 nativeBalance;
        uint256 deposit;
        uint256 signerBalance;
        uint256 gasBudgetLeft;
    }

    function freezeAll(address owner) external;
    function relay(Statement calldata statement, bytes[] calldata signatures, uint256 upTo) external;
    function progressOf(address owner, uint64 nonce) external view returns (uint256);
    function guardiansOf(address owner) external view returns (address[] memory);

    function accountsOf(address owner, uint256 start, uint256 count)
        external
        view
        returns (address[] memory accounts, uint256 total);

    function statesOf(address[] calldata accounts, address[] calldata extraTokens)
        external
        view
        returns (AccountState[] memory states, uint256 timestamp);
}
