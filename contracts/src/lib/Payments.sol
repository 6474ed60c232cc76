// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {Call, ENTRY_POINT, NATIVE, Operation, Rule, Step} from "../Types.sol";
import {IERC20, IEntryPoint} from "../interfaces/External.sol";
import {ANY_RECIPIENT, PAYS, PermissionData} from "./PermissionData.sol";
import {deny} from "./Verdicts.sol";

/// @notice Whether a call would reach something that has authority over the account, other than to make a deposit.
/// The zero address is out too, since as an asset it names the native coin.
function isForbidden(address target, bytes4 selector, address account, address hub) pure returns (bool) {
    if (target == ENTRY_POINT) return selector != IEntryPoint.depositTo.selector;
    return target == account || target == hub || target == NATIVE;
}

/// @title Decodes and judges a plain payment, native or ERC-20
/// @dev The commonest call by far, so the account does this itself and saves the trip to the resolver.
library Payments {
    using PermissionData for bytes;

    function isPayment(Call memory call) internal pure returns (bool) {
        return call.data.length == 0 || bytes4(call.data) == IERC20.transfer.selector;
    }

    /// @notice Fills in `step`. As everywhere, only the canonical encoding is recognised.
    function decode(Call memory call, uint256 index, Step memory step) internal pure {
        address payee = call.target;
        (step.operation, step.amount0) = (Operation.Pay, call.value);
        if (call.data.length != 0) {
            if (call.value != 0) deny(Rule.UnexpectedValue, index, NATIVE, call.target);
            if (call.data.length != 68) deny(Rule.UnknownCall, index, NATIVE, call.target);
            uint256 word = uint256(LibBytes.load(call.data, 4));
            if (word > type(uint160).max) deny(Rule.UnknownCall, index, NATIVE, call.target);
            payee = address(uint160(word));
            step.asset0 = step.asset1 = call.target;
            step.amount0 = uint256(LibBytes.load(call.data, 36));
        }
        step.counterparty = step.recipient = payee;
    }

    /// @notice What the permission has against a payment, but for its amount.
    function objection(bytes memory terms, address account, address asset, address payee) internal pure returns (Rule) {
        if (!terms.has(PAYS)) return Rule.ActionNotAllowed;
        if (!_mayPay(terms, account, payee)) return Rule.RecipientNotAllowed;
        if (!terms.listsAsset(asset)) return Rule.AssetNotListed;
        return Rule.None;
    }

    /// @dev The account may always pay itself, since that is how the tools are told that it may pay nobody. The zero
    /// address is never paid: that would be a burn, and surely a mistake. Nor is a venue, since a router hands
    /// what it holds to whoever asks.
    function _mayPay(bytes memory terms, address account, address payee) private pure returns (bool) {
        if (terms.listsVenue(payee)) return false;
        return terms.listsRecipient(payee) || payee == account || (terms.has(ANY_RECIPIENT) && payee != address(0));
    }
}
