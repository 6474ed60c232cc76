// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, Operation, Rule, Step} from "./Types.sol";
import {IAgentAccount} from "./interfaces/IAgentAccount.sol";
import {IResolver} from "./interfaces/IResolver.sol";
import {Payments, isForbidden} from "./lib/Payments.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {deny} from "./lib/Verdicts.sol";
import {Context} from "./resolver/Args.sol";
import {Decoder} from "./resolver/Decoder.sol";
import {Prices} from "./resolver/Prices.sol";
import {ToolViews} from "./resolver/ToolViews.sol";
import {Venues} from "./resolver/Venues.sol";

/// @title Decodes an agent's calls and judges them against a permission
/// @notice Stateless and ownerless. One serves every account on a network.
contract Resolver is IResolver, ToolViews {
    using PermissionData for bytes;
    using Prices for bytes;

    /// @inheritdoc IResolver
    function resolve(address permissionData, uint256 callIndex, Call calldata call)
        external
        view
        returns (Step memory step)
    {
        bytes memory terms = PermissionData.read(permissionData);
        step = Decoder.decode(Context(msg.sender, terms, callIndex, call.target, call.value), call.data);
        Rule rule = step.operation == Operation.Deposit ? Rule.None : Venues.objection(terms, step.counterparty);
        if (rule != Rule.None) deny(rule, callIndex, step.asset0, step.counterparty);
        bool comesHome = step.operation == Operation.Approve || step.recipient == msg.sender;
        if (!comesHome) deny(Rule.RecipientNotSelf, callIndex, step.asset0, step.recipient);
        if (!terms.listsAsset(step.asset0)) deny(Rule.AssetNotListed, callIndex, step.asset0, step.counterparty);
        if (!terms.listsAsset(step.asset1)) deny(Rule.AssetNotListed, callIndex, step.asset1, step.counterparty);
        bool isPriced = step.operation == Operation.Swap || step.operation == Operation.AddLiquidity;
        // The floor itself waits for execution, but an unusable feed can be reported now.
        if (isPriced && terms.hasFloor()) terms.pricesOf(callIndex, step);
    }

    /// @inheritdoc IResolver
    function checkSwap(address permissionData, uint256 callIndex, Step calldata step, uint256 spent, uint256 received)
        external
        view
    {
        bytes memory terms = PermissionData.read(permissionData);
        if (terms.hasFloor()) terms.checkSwap(callIndex, step, spent, received);
    }

    /// @inheritdoc IResolver
    function checkPool(address permissionData, uint256 callIndex, Step calldata step) external view {
        bytes memory terms = PermissionData.read(permissionData);
        if (terms.hasFloor()) terms.checkPool(callIndex, step);
    }

    /// @inheritdoc IResolver
    function decode(address account, Call calldata call) external view returns (Step memory step) {
        if (isForbidden(call.target, bytes4(call.data), account, IAgentAccount(account).hub())) {
            deny(Rule.ForbiddenTarget);
        }
        if (Payments.isPayment(call)) {
            Payments.decode(call, 0, step);
        } else {
            bytes memory terms = PermissionData.read(IAgentAccount(account).status().permissionData);
            step = Decoder.decode(Context(account, terms, 0, call.target, call.value), call.data);
        }
    }

    /// @inheritdoc IResolver
    function resolveSpend(address account, address target, uint256 value, bytes calldata data)
        external
        view
        returns (Spend memory spend)
    {
        try this.decode(account, Call(target, value, data)) returns (Step memory step) {
            (spend.amount0, spend.token0) = (step.amount0, step.asset0);
            if (step.operation == Operation.AddLiquidity) (spend.amount1, spend.token1) = (step.amount1, step.asset1);
            spend.recognized = spend.recipientResolved = true;
            spend.requireRecipientSelf = step.operation > Operation.Approve;
            spend.recipient = step.recipient;
        } catch {
            spend.recognized = false;
        }
    }
}
