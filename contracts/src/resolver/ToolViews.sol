// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {
    Approval,
    AssetLimit,
    ENTRY_POINT,
    NATIVE,
    NEVER,
    Rule,
    Status,
    UNLIMITED,
    UNLIMITED_COUNT,
    Usage
} from "../Types.sol";
import {IERC20, IEntryPoint} from "../interfaces/External.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IMeter} from "../interfaces/IMeter.sol";
import {IToolViews} from "../interfaces/IToolViews.sol";
import {deployed} from "../lib/Deployed.sol";
import {Ids} from "../lib/Ids.sol";
import {Limits} from "../lib/Limits.sol";
import {Payments, isForbidden} from "../lib/Payments.sol";
import {ANY_RECIPIENT, PAYS, PermissionData} from "../lib/PermissionData.sol";
import {Decoder} from "./Decoder.sol";

/// @title Answers the agent's released tools in their conventions
/// @dev The tools ask the account, which passes the question on, so the account here is always `msg.sender`. That keeps
/// all this out of the contract that holds the money. Enforcement uses none of it.
abstract contract ToolViews is IToolViews {
    using Limits for AssetLimit;
    using PermissionData for bytes;

    struct ActionData {
        uint256 amount;
        address asset;
        address target;
        uint256 chainId;
        address recipient;
        bool recipientResolved;
    }

    IMeter private immutable METER;

    constructor(IMeter meter) {
        METER = IMeter(deployed(address(meter)));
    }

    /// @inheritdoc IToolViews
    function entryPoint() external pure returns (address) {
        return ENTRY_POINT;
    }

    /// @inheritdoc IToolViews
    function spendResolver() external view returns (address) {
        return address(this);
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
        return msg.sender;
    }

    /// @inheritdoc IToolViews
    function policyRegistry() external view returns (address) {
        return msg.sender;
    }

    /// @inheritdoc IToolViews
    function identityRegistry() external view returns (address) {
        return msg.sender;
    }

    /// @inheritdoc IToolViews
    function getPermission(bytes32 permission) external view returns (PermissionRecord memory record) {
        if (!_isPermission(permission)) return record;
        Status memory status = _status();
        bytes memory terms = _terms();
        record.id = permission;
        record.policyId = status.permissionData.codehash;
        record.agentId = Ids.agentId(msg.sender);
        record.grantor = status.owner;
        record.validFrom = status.createdAt;
        record.validUntil = terms.validUntil() == NEVER ? 0 : terms.validUntil();
        record.revoked = status.revoked;
        (record.activeFrom, record.activeUntil) = terms.activeHours();
    }

    /// @inheritdoc IToolViews
    function getPermissionAssets(bytes32 permission) external view returns (address[] memory assets) {
        if (!_isPermission(permission)) return assets;
        bytes memory terms = _terms();
        uint256 count;
        for (uint256 i; i < terms.assetCount(); ++i) {
            if (_canLeave(terms.limitAt(i))) ++count;
        }
        assets = new address[](count);
        for (uint256 i = terms.assetCount(); count != 0;) {
            if (_canLeave(terms.limitAt(--i))) assets[--count] = terms.assetAt(i);
        }
    }

    /// @inheritdoc IToolViews
    function getAllowedRecipients(bytes32 permission) external view returns (address[] memory recipients) {
        bytes memory terms = _terms();
        recipients = new address[](terms.recipientCount());
        for (uint256 i; i < recipients.length; ++i) {
            recipients[i] = terms.recipientAt(i);
        }
        bool paysSomeone = terms.has(PAYS) && (terms.has(ANY_RECIPIENT) || recipients.length != 0);
        if (paysSomeone && _isPermission(permission)) return recipients;
        recipients = new address[](1);
        recipients[0] = msg.sender;
    }

    /// @inheritdoc IToolViews
    function assetLimits(bytes32 permission, address asset) external view returns (uint256, uint256, uint256, bool) {
        AssetLimit memory limit = _terms().limitOf(asset);
        if (!_isPermission(permission) || !_canLeave(limit)) return (0, 0, 0, false);
        IMeter.Bounds memory bounds = _bounds(asset, address(0));
        uint256 perTx = limit.maxPerTx == UNLIMITED ? _told(bounds.perTx, false) : limit.maxPerTx;
        uint256 daily = limit.maxDaily;
        if (daily == UNLIMITED) daily = _told(Math.min(limit.maxTotal, bounds.daily), bounds.isCapped);
        return (perTx, daily, limit.maxTxCount == UNLIMITED_COUNT ? 0 : limit.maxTxCount, true);
    }

    /// @inheritdoc IToolViews
    function agentUsage(bytes32 agent, address asset) external view returns (uint256, uint256, uint256) {
        (uint256 volume, uint256 count) = getUsage(agent, asset);
        return (volume, Limits.today() * 1 days, count);
    }

    /// @inheritdoc IToolViews
    function getRemainingQuota(bytes32 permission, bytes32 agent, address asset)
        external
        view
        returns (uint256, uint256)
    {
        AssetLimit memory limit = _terms().limitOf(asset);
        if (!isPermissionValid(permission) || !isAgentActive(agent) || !_canLeave(limit)) return (0, 0);
        (uint256 total, uint256 daily, uint256 calls) = limit.remaining(_account().usageOf(asset));
        return (Math.min(Math.min(total, daily), _bounds(asset, address(0)).left), calls);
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
        if (!_isAgent(agent) || !_isPermission(permission) || actionData.length != 6 * 32) {
            return false;
        }
        return _allows(actionHash, abi.decode(actionData, (ActionData)), volume, count);
    }

    /// @inheritdoc IToolViews
    function isPermissionValid(bytes32 permission) public view returns (bool) {
        return _isPermission(permission) && !_status().revoked && block.timestamp <= _terms().validUntil();
    }

    /// @inheritdoc IToolViews
    function isAgentActive(bytes32 agent) public view returns (bool) {
        return _isAgent(agent) && !_status().frozen;
    }

    /// @inheritdoc IToolViews
    function getUsage(bytes32 agent, address asset) public view returns (uint256, uint256) {
        if (!_isAgent(agent)) return (0, 0);
        Usage memory usage = _account().usageOf(asset);
        return (usage.today, usage.countToday);
    }

    /// @notice See `IAgentAccount`.
    function approvalOf(address asset, address counterparty)
        public
        view
        returns (uint128 maxAmount, uint40 validUntil)
    {
        Approval[] memory open = approvalsOf(asset, counterparty);
        for (uint256 i; i < open.length; ++i) {
            if (open[i].maxAmount >= maxAmount) (maxAmount, validUntil) = (open[i].maxAmount, open[i].validUntil);
        }
    }

    /// @notice See `IAgentAccount`.
    function approvalsOf(address asset, address counterparty) public view returns (Approval[] memory open) {
        Status memory status = _status();
        if (!status.revoked && !status.frozen) return METER.approvalsOf(msg.sender, status.era, asset, counterparty);
    }

    function _allows(bytes32 actionHash, ActionData memory a, uint256 volume, uint256 count)
        private
        view
        returns (bool)
    {
        Status memory status = _status();
        bytes memory terms = _terms();
        if (a.chainId != block.chainid || !a.recipientResolved) return false;
        if (Limits.standing(terms, status.revoked, status.frozen) != Rule.None) return false;
        if (a.recipient == address(0)) a.recipient = msg.sender;
        address counterparty = _counterparty(terms, actionHash, a);
        if (counterparty == address(0)) return false;
        // A call to a venue that only brings value home.
        if (a.amount == 0 && a.recipient == msg.sender && counterparty == a.target) return true;
        return _fits(terms.limitOf(a.asset), counterparty, a.amount, Math.saturatingAdd(volume, a.amount), count);
    }

    function _fits(AssetLimit memory limit, address counterparty, uint256 amount, uint256 sum, uint256 earlierCalls)
        private
        view
        returns (bool)
    {
        (Rule rule,,) = limit.breach(_account().usageOf(limit.asset), sum, Math.saturatingAdd(earlierCalls, 1));
        IMeter.Bounds memory bounds = _bounds(limit.asset, counterparty);
        if (amount > Math.min(bounds.perTx, bounds.left)) return false;
        bounds = _bounds(limit.asset, address(0));
        if (sum > Math.min(bounds.perTx, bounds.left)) return false;
        (uint256 approved, uint256 validUntil) = approvalOf(limit.asset, counterparty);
        return rule == Rule.None && (!limit.holds(sum) || (validUntil != 0 && amount <= approved));
    }

    /// @dev Whom an approval of the action would name, or zero if the permission has no such call.
    function _counterparty(bytes memory terms, bytes32 actionHash, ActionData memory a) private view returns (address) {
        if (a.target == ENTRY_POINT && _names(actionHash, a.target, IEntryPoint.depositTo.selector)) {
            return a.asset == NATIVE && a.recipient == msg.sender ? ENTRY_POINT : address(0);
        }
        if (isForbidden(a.target, 0, msg.sender, _account().hub())) return address(0);
        if (a.asset == NATIVE && _names(actionHash, a.target, 0)) return _payee(terms, NATIVE, a.target);
        if (a.asset == a.target && _names(actionHash, a.target, IERC20.transfer.selector)) {
            return _payee(terms, a.asset, a.recipient);
        }
        if (a.asset == a.target && _names(actionHash, a.target, IERC20.approve.selector)) {
            return terms.listsVenue(a.recipient) ? a.recipient : address(0);
        }
        bool isVenueCall = terms.listsVenue(a.target) && Decoder.accepts(terms.venueOf(a.target), actionHash);
        return isVenueCall && a.recipient == msg.sender ? a.target : address(0);
    }

    /// @dev With no price, nothing that counts in dollars can leave.
    function _bounds(address asset, address payee) private view returns (IMeter.Bounds memory) {
        try METER.boundsOf(msg.sender, _status().permissionData, asset, payee) returns (IMeter.Bounds memory bounds) {
            return bounds;
        } catch {
            return IMeter.Bounds(type(uint256).max, type(uint256).max, 0, true);
        }
    }

    /// @dev To the tools zero is unlimited, so it is never said of what something caps.
    function _told(uint256 cap, bool isCapped) private pure returns (uint256) {
        if (cap >= UNLIMITED) return isCapped ? UNLIMITED : 0;
        return Math.max(cap, 1);
    }

    function _payee(bytes memory terms, address asset, address payee) private view returns (address) {
        return Payments.objection(terms, msg.sender, asset, payee) == Rule.None ? payee : address(0);
    }

    function _names(bytes32 actionHash, address target, bytes4 selector) private pure returns (bool) {
        return actionHash == keccak256(abi.encodePacked(target, selector));
    }

    function _canLeave(AssetLimit memory limit) private pure returns (bool) {
        return limit.maxPerTx != 0 && limit.maxDaily != 0 && limit.maxTotal != 0 && limit.maxTxCount != 0;
    }

    function _isAgent(bytes32 agent) private view returns (bool) {
        return agent == Ids.agentId(msg.sender);
    }

    function _isPermission(bytes32 permission) private view returns (bool) {
        return permission == Ids.permissionId(msg.sender);
    }

    function _terms() private view returns (bytes memory) {
        return PermissionData.read(_status().permissionData);
    }

    function _status() private view returns (Status memory) {
        return _account().status();
    }

    function _account() private view returns (IAgentAccount) {
        return IAgentAccount(msg.sender);
    }
}
