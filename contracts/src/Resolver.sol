// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {
    Call,
    ENTRY_POINT,
    ENVELOPE_MAGIC,
    ENVELOPE_SIZE,
    LEND,
    LIQUIDITY,
    NATIVE,
    Operation,
    Permission,
    Rule,
    SWAP,
    Step,
    TRANSFER,
    VenueKind,
    WRAP
} from "./Types.sol";
import {IERC20, IEntryPoint} from "./interfaces/External.sol";
import {IAgentAccount} from "./interfaces/IAgentAccount.sol";
import {IResolver} from "./interfaces/IResolver.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {Permissions} from "./lib/Permissions.sol";
import {Steps} from "./lib/Steps.sol";
import {deny} from "./lib/Verdicts.sol";
import {Context, refuse} from "./resolver/Args.sol";
import {Decoder} from "./resolver/Decoder.sol";
import {Pairing} from "./resolver/Pairing.sol";
import {Prices} from "./resolver/Prices.sol";
import {Selectors} from "./resolver/Selectors.sol";

/// @title Decodes an agent's calls and judges them against a permission
/// @notice Stateless and ownerless. One serves every account on a network.
contract Resolver is IResolver {
    using Permissions for Permission;
    using Prices for Permission;
    using Steps for Step;

    /// @inheritdoc IResolver
    function plan(address hub, address permissionData, bytes32 permissionId, Call[] calldata calls)
        external
        view
        returns (Step[] memory steps)
    {
        Context memory c = Context(msg.sender, hub, PermissionData.load(permissionData), 0, address(0), 0);
        steps = new Step[](calls.length);
        for (uint256 i; i < calls.length; ++i) {
            Call calldata call = calls[i];
            (c.callIndex, c.target, c.value) = (i, call.target, call.value);
            steps[i] = Decoder.decode(c, _openEnvelope(c, call.data, permissionId));
            _permit(c, steps[i]);
        }
        Pairing.check(steps);
    }

    /// @inheritdoc IResolver
    function checkSwap(address permissionData, uint256 callIndex, Step calldata step, uint256 spent, uint256 received)
        external
        view
    {
        Permission memory p = PermissionData.loadLimits(permissionData);
        if (p.hasFloor()) p.checkSwap(callIndex, step, spent, received);
    }

    /// @inheritdoc IResolver
    function checkPool(address permissionData, uint256 callIndex, Step calldata step) external view {
        Permission memory p = PermissionData.loadLimits(permissionData);
        if (p.hasFloor()) p.checkPool(callIndex, step);
    }

    /// @inheritdoc IResolver
    function decode(address account, address target, uint256 value, bytes calldata data)
        external
        view
        returns (Step memory)
    {
        Permission memory p = PermissionData.load(IAgentAccount(account).status().permissionData);
        return Decoder.decode(Context(account, IAgentAccount(account).hub(), p, 0, target, value), data);
    }

    /// @inheritdoc IResolver
    function resolveSpend(address account, address target, uint256 value, bytes calldata data)
        external
        view
        returns (uint256, address, uint256, address, bool, bool, address, bool)
    {
        (bool recognized, Step memory s) = _tryDecode(account, target, value, data);
        if (s.operation != Operation.AddLiquidity) s.asset1 = address(0);
        return (
            s.amount0,
            s.asset0,
            s.amount1,
            s.asset1,
            recognized,
            s.operation > Operation.Approve,
            s.recipient,
            recognized
        );
    }

    /// @inheritdoc IResolver
    function counterpartyOf(
        address hub,
        address permissionData,
        bytes32 actionHash,
        address asset,
        address target,
        address recipient
    ) external view returns (address) {
        if (_names(actionHash, ENTRY_POINT, IEntryPoint.depositTo.selector)) {
            return target == ENTRY_POINT && asset == NATIVE && recipient == msg.sender ? ENTRY_POINT : address(0);
        }
        if (Decoder.isForbidden(target, msg.sender, hub)) return address(0);
        Permission memory p = PermissionData.load(permissionData);
        if (asset == NATIVE && _names(actionHash, target, 0)) return _payee(p, target);
        if (asset == target && _names(actionHash, target, IERC20.transfer.selector)) return _payee(p, recipient);
        if (asset == target && _names(actionHash, target, IERC20.approve.selector)) {
            (bool usable,) = _usableVenue(p, recipient);
            return usable ? recipient : address(0);
        }
        return recipient == msg.sender && _namesVenueCall(p, actionHash, target) ? target : address(0);
    }

    function _openEnvelope(Context memory c, bytes calldata data, bytes32 permissionId)
        private
        pure
        returns (bytes calldata)
    {
        if (data.length < ENVELOPE_SIZE) refuse(c, Rule.BadEnvelope);
        if (bytes4(data) != ENVELOPE_MAGIC || bytes32(data[4:]) != permissionId) refuse(c, Rule.BadEnvelope);
        return data[ENVELOPE_SIZE:];
    }

    /// @dev Everything that the permission says of one call, but for amounts.
    function _permit(Context memory c, Step memory step) private view {
        Permission memory p = c.permission;
        uint256 i = c.callIndex;
        if (step.operation == Operation.Pay) {
            if (p.actions & TRANSFER == 0) deny(Rule.ActionNotAllowed, i, step.asset0, step.recipient);
            if (!_mayPay(p, step.recipient)) deny(Rule.RecipientNotAllowed, i, step.asset0, step.recipient);
        } else if (step.operation == Operation.Approve) {
            _requireVenue(p, i, step);
        } else {
            if (step.callsVenue()) _requireVenue(p, i, step);
            if (step.recipient != c.account) deny(Rule.RecipientNotSelf, i, step.asset0, step.recipient);
        }
        if (!p.lists(step.asset0)) deny(Rule.AssetNotListed, i, step.asset0, step.counterparty);
        if (!p.lists(step.asset1)) deny(Rule.AssetNotListed, i, step.asset1, step.counterparty);
        bool isPriced = step.operation == Operation.Swap || step.operation == Operation.AddLiquidity;
        // The floor itself waits for execution, but an unusable feed can be reported now.
        if (isPriced && p.hasFloor()) p.pricesOf(i, step);
    }

    function _requireVenue(Permission memory p, uint256 callIndex, Step memory step) private pure {
        (bool listed, VenueKind kind) = p.venueAt(step.counterparty);
        if (!listed) deny(Rule.VenueNotListed, callIndex, step.asset0, step.counterparty);
        if (p.actions & _actionOf(kind) == 0) deny(Rule.ActionNotAllowed, callIndex, step.asset0, step.counterparty);
    }

    function _actionOf(VenueKind kind) private pure returns (uint8) {
        if (kind == VenueKind.Weth) return WRAP;
        if (kind == VenueKind.UniswapV3Positions) return LIQUIDITY;
        return kind == VenueKind.AaveV3Pool ? LEND : SWAP;
    }

    /// @dev The account may always pay itself, since that is how the tools are told that it may pay nobody.
    function _mayPay(Permission memory p, address payee) private view returns (bool) {
        return payee == msg.sender || p.mayPay(payee);
    }

    function _tryDecode(address account, address target, uint256 value, bytes calldata data)
        private
        view
        returns (bool recognized, Step memory unknown)
    {
        try this.decode(account, target, value, data) returns (Step memory step) {
            return (true, step);
        } catch {
            return (false, unknown);
        }
    }

    function _payee(Permission memory p, address payee) private view returns (address) {
        return p.actions & TRANSFER != 0 && _mayPay(p, payee) ? payee : address(0);
    }

    function _usableVenue(Permission memory p, address target) private pure returns (bool usable, VenueKind kind) {
        (usable, kind) = p.venueAt(target);
        usable = usable && p.actions & _actionOf(kind) != 0;
    }

    function _namesVenueCall(Permission memory p, bytes32 actionHash, address target) private pure returns (bool) {
        (bool usable, VenueKind kind) = _usableVenue(p, target);
        bytes memory selectors = Selectors.acceptedBy(kind);
        for (uint256 i; i < selectors.length / 4; ++i) {
            if (_names(actionHash, target, Selectors.at(selectors, i))) return usable;
        }
        return false;
    }

    function _names(bytes32 actionHash, address target, bytes4 selector) private pure returns (bool) {
        return actionHash == keccak256(abi.encodePacked(target, selector));
    }
}
