// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ENTRY_POINT, NATIVE, Operation, Rule, Step, VenueKind} from "../Types.sol";
import {IERC20} from "../interfaces/External.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Args, Context, refuse, stepOf} from "./Args.sol";
import {PositionCalls} from "./PositionCalls.sol";
import {Selectors} from "./Selectors.sol";
import {SwapCalls} from "./SwapCalls.sol";

/// @title Decodes a call, other than a payment, into what it spends and who receives it
/// @dev What isn't recognised is denied. Of the permission, only the venues matter here: they give selectors meaning.
library Decoder {
    using Args for bytes;

    /// @dev The caller has ruled out forbidden targets, so a call to the EntryPoint is `depositTo`.
    function decode(Context memory c, bytes calldata data) internal view returns (Step memory) {
        if (c.target == ENTRY_POINT) {
            data.expectWords(c, 1);
            return stepOf(c, Operation.Deposit, data.addressAt(c, 0), NATIVE, c.value);
        }
        return data.selector() == IERC20.approve.selector ? _approval(c, data) : _venueCall(c, data);
    }

    function _approval(Context memory c, bytes calldata data) private pure returns (Step memory step) {
        _expectNoValue(c);
        data.expectWords(c, 2);
        step = stepOf(c, Operation.Approve, data.addressAt(c, 0), c.target, data.word(c, 1));
        step.counterparty = step.recipient;
    }

    function _venueCall(Context memory c, bytes calldata data) private view returns (Step memory) {
        (bool listed, VenueKind kind) = PermissionData.venueAt(c.terms, c.target);
        if (!listed) refuse(c, PermissionData.listsAsset(c.terms, c.target) ? Rule.UnknownCall : Rule.VenueNotListed);
        if (!Selectors.belongsTo(data.selector(), kind)) refuse(c, Rule.UnknownCall);
        if (kind == VenueKind.Weth) return _wethCall(c, data);
        if (kind != VenueKind.AaveV3Pool && kind != VenueKind.UniswapV3Positions) {
            return SwapCalls.decode(c, data, kind == VenueKind.UniswapV3Router02);
        }
        _expectNoValue(c);
        return kind == VenueKind.AaveV3Pool ? _aaveCall(c, data) : PositionCalls.decode(c, data);
    }

    function _wethCall(Context memory c, bytes calldata data) private pure returns (Step memory) {
        if (data.selector() == Selectors.WRAP) {
            data.expectWords(c, 0);
            return stepOf(c, Operation.Wrap, c.account, NATIVE, c.value);
        }
        _expectNoValue(c);
        data.expectWords(c, 1);
        return stepOf(c, Operation.Unwrap, c.account, c.target, data.word(c, 0));
    }

    /// @dev Both begin (asset, amount, recipient).
    function _aaveCall(Context memory c, bytes calldata data) private pure returns (Step memory step) {
        bool isSupply = data.selector() == Selectors.SUPPLY;
        data.expectWords(c, isSupply ? 4 : 3);
        step = stepOf(c, Operation.Redeem, data.addressAt(c, 2), data.addressAt(c, 0), 0);
        if (step.asset0 == NATIVE) refuse(c, Rule.UnknownCall);
        if (isSupply) (step.operation, step.amount0) = (Operation.Supply, data.word(c, 1));
    }

    function _expectNoValue(Context memory c) private pure {
        if (c.value != 0) refuse(c, Rule.UnexpectedValue);
    }
}
