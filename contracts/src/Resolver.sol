// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {BPS, Call, Operation, Receipt, Rule, Step, Verdict} from "./Types.sol";
import {IAgentAccount} from "./interfaces/IAgentAccount.sol";
import {IMeter} from "./interfaces/IMeter.sol";
import {IResolver} from "./interfaces/IResolver.sol";
import {Payments, isForbidden} from "./lib/Payments.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {Prices} from "./lib/Prices.sol";
import {deny} from "./lib/Verdicts.sol";
import {Adapters} from "./resolver/Adapters.sol";
import {Decoder, Request} from "./resolver/Decoder.sol";
import {ToolViews} from "./resolver/ToolViews.sol";

/// @title Decodes an agent's calls and judges them against a permission
/// @notice Stateless and ownerless. One serves every account on a network.
contract Resolver is IResolver, ToolViews {
    using PermissionData for bytes;
    using Prices for bytes;

    // What a lender's rounding may lose, beside a ten-thousandth.
    uint256 private constant ROUNDING = 2;

    constructor(IMeter meter) ToolViews(meter) {}

    /// @inheritdoc IResolver
    function resolve(address permissionData, uint256 callIndex, Call calldata call)
        external
        view
        returns (Step memory step)
    {
        bytes memory terms = PermissionData.read(permissionData);
        step = Decoder.decode(Request(msg.sender, terms, callIndex, call));
        Rule rule = _objection(terms, step);
        if (rule == Rule.RecipientNotSelf) deny(rule, callIndex, step.asset0, step.recipient);
        if (rule != Rule.None) deny(rule, callIndex, step.asset0, step.counterparty);
        if (!terms.listsAsset(step.asset1)) deny(Rule.AssetNotListed, callIndex, step.asset1, step.counterparty);
        bool lends = step.operation == Operation.Supply || step.operation == Operation.Redeem;
        if (lends && !_hasReceipt(terms, step)) deny(Rule.ReceiptShort, callIndex, step.asset0, step.counterparty);
        bool isPriced = step.operation == Operation.Swap || step.operation == Operation.AddLiquidity;
        // The floor itself waits for execution, but an unusable feed can be reported now.
        if (isPriced && terms.hasFloor()) terms.pricesOf(callIndex, step);
    }

    /// @inheritdoc IResolver
    function checkResult(address permissionData, uint256 callIndex, Step calldata step, uint256 spent, uint256 received)
        external
        view
    {
        bytes memory terms = PermissionData.read(permissionData);
        if (step.operation == Operation.Swap) {
            if (terms.hasFloor()) terms.checkSwap(callIndex, step, spent, received);
            return;
        }
        if (step.operation == Operation.Supply) received = Adapters.worth(terms, callIndex, step, received);
        else spent = Adapters.worth(terms, callIndex, step, spent);
        uint256 least = Math.zeroFloorSub(spent, spent / BPS + ROUNDING);
        if (received < least) {
            deny(Verdict(Rule.ReceiptShort, callIndex, step.asset0, step.counterparty, received, least, 0));
        }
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
            step = Decoder.decode(Request(account, terms, 0, call));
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
            spend.requireRecipientSelf = step.operation > Operation.Approve && step.operation != Operation.Cheques;
            spend.recipient = step.recipient;
        } catch {
            spend.recognized = false;
        }
    }

    function _objection(bytes memory terms, Step memory step) private view returns (Rule) {
        if (step.operation == Operation.Cheques) {
            return Payments.objection(terms, msg.sender, step.asset0, step.counterparty);
        }
        if (step.operation == Operation.Approve) {
            if (!terms.listsVenue(step.counterparty)) return Rule.VenueNotListed;
        } else if (step.recipient != msg.sender) {
            return Rule.RecipientNotSelf;
        }
        return terms.listsAsset(step.asset0) ? Rule.None : Rule.AssetNotListed;
    }

    function _hasReceipt(bytes memory terms, Step memory step) private pure returns (bool) {
        for (uint256 i; i < terms.receiptCount(); ++i) {
            Receipt memory receipt = terms.receiptAt(i);
            if (receipt.venue == step.counterparty && receipt.asset == step.asset0) return true;
        }
        return false;
    }
}
