// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";
import {Approval, ENTRY_POINT, Rule} from "../Types.sol";
import {IEntryPoint} from "../interfaces/External.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {deny} from "../lib/Verdicts.sol";
import {AccountBase} from "./AccountBase.sol";

/// @title Changes to what the agent may do
/// @dev An order that widens anything names the version that the owner saw, so any later change or freeze voids it.
/// An order that stops the agent or replaces its key names none, so no freeze can block it.
abstract contract Controls is AccountBase {
    /// @inheritdoc IAgentAccount
    /// @dev The hub calls this once, in the call that deploys the clone.
    function initialize(address agentKey, address permissionData, uint16 number) external {
        _requireHub();
        _createdAt = uint40(block.timestamp);
        _number = number;
        _setSigner(agentKey);
        _setPermission(permissionData);
    }

    /// @inheritdoc IAgentAccount
    function fundGas(uint256 agentGas, uint256 deposit) external payable {
        _requireHub();
        _requireNotRevoked();
        if (agentGas == 0 && deposit == 0) return;
        emit GasFunded(_signer, agentGas, deposit);
        if (deposit != 0) IEntryPoint(ENTRY_POINT).depositTo{value: deposit}(address(this));
        if (agentGas != 0) SafeTransferLib.safeTransferETH(_signer, agentGas);
    }

    /// @inheritdoc IAgentAccount
    function setLimits(uint40 version, address permissionData, bool renewGas) external {
        // Something that the agent calls may relay the order. Its batch must not be judged by two permissions.
        if (_executing) deny(Rule.Reentered);
        _acceptWidening(version);
        _setPermission(permissionData);
        if (renewGas) _renewGasBudget();
    }

    /// @inheritdoc IAgentAccount
    function renewGasBudget(uint40 version) external {
        _acceptWidening(version);
        _renewGasBudget();
    }

    /// @inheritdoc IAgentAccount
    function approve(uint40 version, Approval calldata approval) external {
        _acceptWidening(version);
        _approvals[approval.asset][approval.counterparty] =
            StoredApproval(approval.maxAmount, approval.validUntil, _approvalEpoch);
        emit Approved(_version, approval);
    }

    /// @inheritdoc IAgentAccount
    function unfreeze(uint40 version) external {
        _acceptWidening(version);
        _frozen = false;
        emit Unfrozen(_version);
    }

    /// @inheritdoc IAgentAccount
    function rotate(address agentKey) external {
        _requireHub();
        _requireNotRevoked();
        _rotatedInThisTransaction = true;
        _voidOrdersAndApprovals();
        _setSigner(agentKey);
    }

    /// @inheritdoc IAgentAccount
    function freeze() external {
        if (msg.sender != _signer) _requireOwnerOrHub();
        if (_revoked) return;
        _frozen = true;
        _voidOrdersAndApprovals();
        emit Frozen(_version);
    }

    /// @inheritdoc IAgentAccount
    function revoke() external {
        _requireOwnerOrHub();
        if (_revoked) return;
        _revoked = true;
        _voidOrdersAndApprovals();
        emit Revoked(_version);
    }

    function _acceptWidening(uint40 version) private {
        _requireHub();
        _requireNotRevoked();
        if (version != _version) revert StaleVersion(version, _version);
        unchecked {
            ++_version;
        }
    }

    /// @dev Unchecked, so that not even 2^40 freezes could make a revocation revert.
    function _voidOrdersAndApprovals() private {
        unchecked {
            ++_version;
            ++_approvalEpoch;
        }
    }

    function _setSigner(address agentKey) private {
        if (agentKey == address(0) || agentKey == owner()) revert InvalidSigner(agentKey);
        _signer = agentKey;
        emit SignerSet(_version, agentKey);
    }

    function _setPermission(address permissionData) private {
        bytes memory terms = PermissionData.read(permissionData);
        _permissionData = permissionData;
        _validUntil = PermissionData.validUntil(terms);
        _gasBudget = PermissionData.gasBudget(terms);
        emit LimitsSet(_version, permissionData);
    }

    function _renewGasBudget() private {
        _gasSpent = 0;
        emit GasBudgetRenewed(_version);
    }

    function _requireNotRevoked() private view {
        if (_revoked) revert PermissionRevoked();
    }
}
