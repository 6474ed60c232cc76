// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibClone} from "solady/utils/LibClone.sol";
import {CONTRACTS_VERSION, Status} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IResolver} from "../interfaces/IResolver.sol";
import {Ids} from "../lib/Ids.sol";

/// @title An account's storage and identity
/// @dev The hub and the owner are the clone's immutable arguments, so the account's address commits to both.
abstract contract AccountBase is IAgentAccount {
    /// @dev `day` is the UTC day that `today` and `countToday` belong to.
    struct StoredUsage {
        uint96 today;
        uint96 total;
        uint32 countToday;
        uint32 day;
    }

    struct StoredApproval {
        uint128 maxAmount;
        uint40 validUntil;
        uint40 epoch;
    }

    IResolver internal immutable RESOLVER;

    // One slot, and all that a freeze or a revocation writes. An approval lives only in the epoch that it was given in.
    address internal _signer;
    bool internal _frozen;
    bool internal _revoked;
    uint40 internal _version;
    uint40 internal _approvalEpoch;

    // `_validUntil` and `_gasBudget` repeat the permission, so that ERC-4337 validation reads nothing but this storage.
    address internal _permissionData;
    uint40 internal _validUntil;
    uint40 internal _createdAt;
    uint16 internal _number;

    uint96 internal _gasBudget;
    uint96 internal _gasSpent;

    mapping(address asset => StoredUsage) internal _usage;
    mapping(address asset => mapping(address counterparty => StoredApproval)) internal _approvals;

    bool internal transient _executing;
    bool internal transient _rotatedInThisTransaction;

    constructor(IResolver resolver) {
        RESOLVER = resolver;
    }

    /// @inheritdoc IAgentAccount
    function contractsVersion() external pure returns (uint256) {
        return CONTRACTS_VERSION;
    }

    /// @inheritdoc IAgentAccount
    function signer() external view returns (address) {
        return _signer;
    }

    /// @inheritdoc IAgentAccount
    function status() external view returns (Status memory) {
        return Status(_signer, _frozen, _revoked, _version, _number, _createdAt, _permissionData, _gasSpent);
    }

    /// @inheritdoc IAgentAccount
    function hub() public view returns (address) {
        return _cloneArgument(0);
    }

    /// @inheritdoc IAgentAccount
    function owner() public view returns (address) {
        return _cloneArgument(20);
    }

    /// @inheritdoc IAgentAccount
    function agentId() public view returns (bytes32) {
        return Ids.agentId(address(this));
    }

    /// @inheritdoc IAgentAccount
    function permissionId() public view returns (bytes32) {
        return Ids.permissionId(address(this));
    }

    function _requireHub() internal view {
        if (msg.sender != hub()) revert Unauthorized(msg.sender);
    }

    function _requireOwnerOrHub() internal view {
        if (msg.sender != hub() && msg.sender != owner()) revert Unauthorized(msg.sender);
    }

    function _cloneArgument(uint256 offset) private view returns (address) {
        return address(bytes20(LibClone.argsOnClone(address(this), offset, offset + 20)));
    }
}
