// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {Action, DOLLAR, NATIVE, Operation, Rule, Step, Venue} from "../Types.sol";
import {ADAPTER_GAS, IAdapter, ILendingAdapter} from "../interfaces/IAdapter.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Prices} from "../lib/Prices.sol";
import {Probe} from "../lib/Probe.sol";
import {deny} from "../lib/Verdicts.sol";
import {Request, refuse} from "./Decoder.sol";

/// @title Asks an adapter, and takes nothing on trust
/// @dev It gets fixed gas, a reply of fixed size is read, and any failure denies.
library Adapters {
    using PermissionData for bytes;

    uint16 private constant STEP_SIZE = 8 * 32;
    uint256 private constant REFUSAL_SIZE = 4 + 2 * 32;

    /// @notice The step, if it is one that the venue's action allows and it bills the coin that the call carries.
    function describe(Request memory r, Venue memory venue) internal view returns (Step memory step) {
        bytes memory question = abi.encodeCall(IAdapter.describe, (r.account, _waypoints(r.terms), r.call));
        (bool ok,, bytes memory reply) = LibCall.tryStaticCall(venue.adapter, ADAPTER_GAS, STEP_SIZE, question);
        if (!ok) _refuse(r, reply);
        if (reply.length != STEP_SIZE) refuse(r, Rule.UnknownCall);

        uint256[8] memory words = abi.decode(reply, (uint256[8]));
        if (words[0] > uint256(type(Operation).max)) refuse(r, Rule.UnknownCall);
        (step.operation, step.counterparty, step.recipient) = (Operation(words[0]), venue.target, _address(words[2]));
        (step.asset0, step.amount0) = (_address(words[3]), words[4]);
        (step.asset1, step.amount1, step.pool) = (_address(words[5]), words[6], _address(words[7]));
        if (!_serves(step, venue.action)) refuse(r, Rule.UnknownCall);
        if (r.call.value != (step.asset0 == NATIVE ? step.amount0 : 0)) refuse(r, Rule.UnexpectedValue);
    }

    /// @notice Empty if it doesn't say.
    function selectors(Venue memory venue) internal view returns (bytes memory) {
        (bool ok, bytes memory list) =
            Probe.words(venue.adapter, abi.encodeCall(IAdapter.selectors, ()), 2, ADAPTER_GAS);
        return ok ? list : bytes("");
    }

    /// @notice What an amount of the step's receipt token is worth in its asset.
    function worth(bytes memory terms, uint256 callIndex, Step memory step, uint256 amount)
        internal
        view
        returns (uint256)
    {
        bytes memory question = abi.encodeCall(ILendingAdapter.worth, (step.counterparty, step.asset0, amount));
        (bool ok, uint256 answer) = Probe.number(terms.venueOf(step.counterparty).adapter, question, ADAPTER_GAS);
        if (!ok) deny(Rule.UnknownCall, callIndex, step.asset0, step.counterparty);
        return answer;
    }

    /// @dev The assets that a route may pass through. Any token can be listed at once, but only a known or trusted one has
    /// a feed, so under a floor it must have one.
    function _waypoints(bytes memory terms) private pure returns (address[] memory assets) {
        assets = new address[](terms.assetCount());
        for (uint256 i; i < assets.length; ++i) {
            if (!Prices.hasFloor(terms) || terms.limitAt(i).feed > DOLLAR) assets[i] = terms.assetAt(i);
        }
    }

    /// @dev One asset twice would hide an outflow from the balance checks, or be billed once.
    function _serves(Step memory step, Action action) private pure returns (bool) {
        bool hasTwoAssets = step.asset0 != step.asset1;
        if (step.operation == Operation.AddLiquidity) {
            return action == Action.Liquidity && hasTwoAssets && step.asset1 != NATIVE;
        }
        if (step.amount1 != 0) return false;
        if (step.operation == Operation.Swap) return action == Action.Swap && hasTwoAssets;
        if (step.operation == Operation.Supply) return action == Action.Lend && !hasTwoAssets;
        if (step.amount0 != 0) return false;
        if (step.operation == Operation.Redeem) return action == Action.Lend && !hasTwoAssets;
        return step.operation == Operation.ManagePosition && action == Action.Liquidity;
    }

    /// @dev It may choose only among rules that nothing but another call can satisfy.
    function _refuse(Request memory r, bytes memory reply) private pure {
        if (reply.length == REFUSAL_SIZE && bytes4(reply) == IAdapter.Refused.selector) {
            uint256 rule = uint256(LibBytes.load(reply, 4));
            uint256 allowed = 1 << uint256(Rule.UnexpectedValue) | 1 << uint256(Rule.RecipientNotSelf) | 1
                << uint256(Rule.PositionNotOwned) | 1 << uint256(Rule.AssetNotListed);
            address asset = _address(uint256(LibBytes.load(reply, 36)));
            if ((allowed >> rule) & 1 != 0) deny(Rule(rule), r.callIndex, asset, r.call.target);
        }
        refuse(r, Rule.UnknownCall);
    }

    function _address(uint256 word) private pure returns (address) {
        return address(uint160(word));
    }
}
