// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {Action, Call, ENTRY_POINT, NATIVE, Operation, Rule, Step, Venue} from "../Types.sol";
import {IERC20} from "../interfaces/External.sol";
import {ICheques, MAX_CHEQUES, MAX_CHEQUE_LIFE} from "../interfaces/IMeter.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {deny} from "../lib/Verdicts.sol";
import {Adapters} from "./Adapters.sol";

/// @notice The call that is being decoded, and for whom.
struct Request {
    address account;
    bytes terms;
    uint256 callIndex;
    Call call;
}

function refuse(Request memory r, Rule rule) pure {
    deny(rule, r.callIndex, address(0), r.call.target);
}

/// @title Decodes a call, other than a payment, into what it spends and who receives it
/// @dev No adapter is asked about a token's own functions, WETH or the EntryPoint. Only the canonical encoding is
/// recognised, and what isn't recognised is denied.
library Decoder {
    using PermissionData for bytes;

    bytes4 private constant WRAP = bytes4(keccak256("deposit()"));
    bytes4 private constant UNWRAP = bytes4(keccak256("withdraw(uint256)"));
    // A venue may itself be a token, as a vault is. These would leave an allowance that no balance shows.
    bytes4 private constant INCREASE_ALLOWANCE = bytes4(keccak256("increaseAllowance(address,uint256)"));
    bytes4 private constant APPROVE_ALL = bytes4(keccak256("setApprovalForAll(address,bool)"));

    /// @dev The caller has ruled out forbidden targets, so a call to the EntryPoint is `depositTo`.
    function decode(Request memory r) internal view returns (Step memory) {
        Call memory call = r.call;
        if (call.target == ENTRY_POINT) {
            _expectWords(r, 1);
            return _step(Operation.Deposit, ENTRY_POINT, _address(r), NATIVE, call.value);
        }
        bytes4 selector = call.data.length < 4 ? bytes4(0) : bytes4(call.data);
        if (selector == IERC20.approve.selector) {
            _expectNoValue(r, 2);
            return _step(Operation.Approve, _address(r), _address(r), call.target, _word(r, 1));
        }
        if (selector == INCREASE_ALLOWANCE || selector == APPROVE_ALL) refuse(r, Rule.UnknownCall);
        if (selector == ICheques.writeCheques.selector) return _cheques(r);

        Venue memory venue = r.terms.venueOf(call.target);
        if (venue.target == address(0)) {
            refuse(r, r.terms.listsAsset(call.target) ? Rule.UnknownCall : Rule.VenueNotListed);
        }
        if (!accepts(venue, keccak256(abi.encodePacked(call.target, selector)))) {
            refuse(r, Rule.UnknownCall);
        }
        if (venue.action != Action.Wrap) return Adapters.describe(r, venue);
        if (selector == WRAP) {
            _expectWords(r, 0);
            return _step(Operation.Wrap, call.target, r.account, NATIVE, call.value);
        }
        _expectNoValue(r, 1);
        return _step(Operation.Unwrap, call.target, r.account, call.target, _word(r, 0));
    }

    /// @notice Whether the venue has a function for which `keccak256(target ‖ selector)` is `actionHash`.
    function accepts(Venue memory venue, bytes32 actionHash) internal view returns (bool) {
        bytes memory list = venue.action == Action.Wrap ? bytes.concat(WRAP, UNWRAP) : Adapters.selectors(venue);
        for (uint256 at; at < list.length; at += 4) {
            bytes4 selector = bytes4(LibBytes.load(list, at));
            if (selector != 0 && actionHash == keccak256(abi.encodePacked(venue.target, selector))) return true;
        }
        return false;
    }

    /// @dev The whole book is billed at once.
    function _cheques(Request memory r) private view returns (Step memory) {
        _expectNoValue(r, 5);
        uint256 count = _word(r, 2);
        if (count == 0 || count > MAX_CHEQUES) refuse(r, Rule.UnknownCall);
        if (_word(r, 3) > block.timestamp + MAX_CHEQUE_LIFE) refuse(r, Rule.UnknownCall);
        uint256 amount = Math.saturatingMul(_word(r, 1), count);
        return _step(Operation.Cheques, _address(r), _address(r), r.call.target, amount);
    }

    function _step(Operation operation, address counterparty, address recipient, address asset, uint256 amount)
        private
        pure
        returns (Step memory)
    {
        return Step(operation, counterparty, recipient, asset, amount, asset, 0, address(0));
    }

    function _expectNoValue(Request memory r, uint256 words) private pure {
        if (r.call.value != 0) refuse(r, Rule.UnexpectedValue);
        _expectWords(r, words);
    }

    function _expectWords(Request memory r, uint256 words) private pure {
        if (r.call.data.length != 4 + 32 * words) refuse(r, Rule.UnknownCall);
    }

    /// @dev The first argument.
    function _address(Request memory r) private pure returns (address) {
        if (_word(r, 0) > type(uint160).max) refuse(r, Rule.UnknownCall);
        return address(uint160(_word(r, 0)));
    }

    function _word(Request memory r, uint256 index) private pure returns (uint256) {
        return uint256(LibBytes.load(r.call.data, 4 + 32 * index));
    }
}
