// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {
    AssetLimit,
    ENTRY_POINT,
    NEVER,
    Permission,
    Rule,
    TRANSFER,
    UNLIMITED,
    UNLIMITED_COUNT,
    Usage
} from "../Types.sol";
import {IToolViews} from "../interfaces/IToolViews.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Permissions} from "../lib/Permissions.sol";
import {Quotas} from "./Quotas.sol";

/// @title Answers the agent's released tools in their conventions
/// @dev Enforcement uses nothing here.
abstract contract ToolViews is Quotas, IToolViews {
    struct ActionData {
        uint256 amount;
        address asset;
        address target;
        uint256 chainId;
        address recipient;
        bool recipientResolved;
    }

    /// @inheritdoc IToolViews
    function entryPoint() external pure returns (address) {
        return ENTRY_POINT;
    }

    /// @inheritdoc IToolViews
    function spendResolver() external view returns (address) {
        return address(RESOLVER);
    }

    /// @inheritdoc IToolViews
    function supportsDirectSignerExecution() external pure returns (bool) {
        return true;
    }

    /// @inheritdoc IToolViews
    function enforcementMode() external pure returns (uint8) {
        return 0;
    }

    /// @inheritdoc IToolViews
    function enforcer() external view returns (address) {
        return address(this);
    }

    /// @inheritdoc IToolViews
    function policyRegistry() external view returns (address) {
        return address(this);
    }

    /// @inheritdoc IToolViews
    function identityRegistry() external view returns (address) {
        return address(this);
    }

    /// @inheritdoc IToolViews
    function getPermission(bytes32 permission)
        external
        view
        returns (bytes32, bytes32, bytes32, address, uint256, uint256, bool, uint32, uint32)
    {
        if (permission != permissionId()) return (0, 0, 0, address(0), 0, 0, false, 0, 0);
        Permission memory p = PermissionData.loadLimits(_permissionData);
        return (
            permission,
            _permissionData.codehash,
            agentId(),
            owner(),
            _createdAt,
            p.validUntil == NEVER ? 0 : p.validUntil,
            _revoked,
            p.activeFrom,
            p.activeUntil
        );
    }

    /// @inheritdoc IToolViews
    function getPermissionAssets(bytes32 permission) external view returns (address[] memory assets) {
        if (permission != permissionId()) return assets;
        AssetLimit[] memory limits = PermissionData.loadLimits(_permissionData).assets;
        uint256 count;
        for (uint256 i; i < limits.length; ++i) {
            if (_canLeave(limits[i])) limits[count++] = limits[i];
        }
        assets = new address[](count);
        for (uint256 i; i < count; ++i) {
            assets[i] = limits[i].asset;
        }
    }

    /// @inheritdoc IToolViews
    function getAllowedRecipients(bytes32 permission) external view returns (address[] memory recipients) {
        Permission memory p = PermissionData.load(_permissionData);
        bool paysSomeone = p.actions & TRANSFER != 0 && (p.anyRecipient || p.recipients.length != 0);
        if (paysSomeone && permission == permissionId()) return p.recipients;
        recipients = new address[](1);
        recipients[0] = address(this);
    }

    /// @inheritdoc IToolViews
    function assetLimits(bytes32 permission, address asset) external view returns (uint256, uint256, uint256, bool) {
        AssetLimit memory limit = _limitOf(asset);
        if (permission != permissionId() || !_canLeave(limit)) return (0, 0, 0, false);
        uint256 daily = limit.maxDaily == UNLIMITED ? limit.maxTotal : limit.maxDaily;
        return (
            limit.maxPerTx == UNLIMITED ? 0 : limit.maxPerTx,
            daily == UNLIMITED ? 0 : daily,
            limit.maxTxCount == UNLIMITED_COUNT ? 0 : limit.maxTxCount,
            true
        );
    }

    /// @inheritdoc IToolViews
    function agentUsage(bytes32 agent, address asset) external view returns (uint256, uint256, uint256) {
        (uint256 volume, uint256 count) = getUsage(agent, asset);
        return (volume, _today() * 1 days, count);
    }

    /// @inheritdoc IToolViews
    function getRemainingQuota(bytes32 permission, bytes32 agent, address asset)
        external
        view
        returns (uint256, uint256)
    {
        AssetLimit memory limit = _limitOf(asset);
        if (!isPermissionValid(permission) || !isAgentActive(agent) || !_canLeave(limit)) return (0, 0);
        (uint256 total, uint256 daily, uint256 calls) = _remaining(limit);
        return (Math.min(total, daily), calls);
    }

    /// @inheritdoc IToolViews
    function checkAction(bytes32 agent, bytes32 permission, bytes32 actionHash, bytes calldata actionData)
        external
        view
        returns (bool)
    {
        return checkActionWithPending(agent, permission, actionHash, actionData, 0, 0);
    }

    /// @inheritdoc IToolViews
    function checkActionWithPending(
        bytes32 agent,
        bytes32 permission,
        bytes32 actionHash,
        bytes calldata actionData,
        uint256 volume,
        uint256 count
    ) public view returns (bool) {
        if (agent != agentId() || permission != permissionId() || actionData.length != 6 * 32) return false;
        return _allows(actionHash, abi.decode(actionData, (ActionData)), volume, count);
    }

    /// @inheritdoc IToolViews
    function isPermissionValid(bytes32 permission) public view returns (bool) {
        return permission == permissionId() && !_revoked && block.timestamp <= _validUntil;
    }

    /// @inheritdoc IToolViews
    function isAgentActive(bytes32 agent) public view returns (bool) {
        return agent == agentId() && !_frozen;
    }

    /// @inheritdoc IToolViews
    function getUsage(bytes32 agent, address asset) public view returns (uint256, uint256) {
        if (agent != agentId()) return (0, 0);
        Usage memory usage = usageOf(asset);
        return (usage.today, usage.countToday);
    }

    function _allows(bytes32 actionHash, ActionData memory a, uint256 volume, uint256 count)
        private
        view
        returns (bool)
    {
        if (a.chainId != block.chainid || !a.recipientResolved) return false;
        if (_standing(PermissionData.loadLimits(_permissionData)) != Rule.None) return false;
        if (a.recipient == address(0)) a.recipient = address(this);
        address counterparty =
            RESOLVER.counterpartyOf(hub(), _permissionData, actionHash, a.asset, a.target, a.recipient);
        if (counterparty == address(0)) return false;
        // A call to a venue that only brings value home.
        if (a.amount == 0 && a.recipient == address(this) && counterparty == a.target) return true;
        AssetLimit memory limit = _limitOf(a.asset);
        volume = Math.saturatingAdd(volume, a.amount);
        (Rule rule,,) = _breach(limit, volume, Math.saturatingAdd(count, 1));
        return rule == Rule.None && (!_isHeld(limit, volume) || _isApproved(a.asset, counterparty, a.amount));
    }

    function _limitOf(address asset) private view returns (AssetLimit memory) {
        return Permissions.limitOf(PermissionData.loadLimits(_permissionData), asset);
    }

    function _canLeave(AssetLimit memory limit) private pure returns (bool) {
        return limit.maxPerTx != 0 && limit.maxDaily != 0 && limit.maxTotal != 0 && limit.maxTxCount != 0;
    }
}
