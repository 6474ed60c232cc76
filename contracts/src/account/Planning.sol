// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, MAX_CALLS, NATIVE, Rule, Step, Verdict} from "../Types.sol";
import {Payments, isForbidden} from "../lib/Payments.sol";
import {deny} from "../lib/Verdicts.sol";
import {AccountBase} from "./AccountBase.sol";
import {Pairing} from "./Pairing.sol";

/// @title Turns what the agent sent into steps that the permission allows, but for their amounts
abstract contract Planning is AccountBase {
    // The agent's tools put these four bytes and the permission's id before each call's data.
    bytes4 private constant ENVELOPE_MAGIC = 0xae915909;
    uint256 private constant ENVELOPE_SIZE = 36;

    function _single(address target, uint256 value, bytes calldata data) internal view returns (Call[] memory calls) {
        calls = new Call[](1);
        _open(calls[0], 0, target, value, data);
    }

    function _batch(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas)
        internal
        view
        returns (Call[] memory calls)
    {
        uint256 count = targets.length;
        if (count != values.length || count != datas.length) deny(Rule.BadBatch);
        if (count == 0 || count > MAX_CALLS) deny(Verdict(Rule.BadBatch, 0, NATIVE, address(0), count, MAX_CALLS, 0));
        calls = new Call[](count);
        for (uint256 i; i < count; ++i) {
            _open(calls[i], i, targets[i], values[i], datas[i]);
        }
    }

    function _plan(bytes memory terms, Call[] memory calls) internal view returns (Step[] memory steps) {
        steps = new Step[](calls.length);
        address ourHub = hub();
        bool onlyPayments = true;
        for (uint256 i; i < calls.length; ++i) {
            Call memory call = calls[i];
            if (isForbidden(call.target, bytes4(call.data), address(this), ourHub)) {
                deny(Rule.ForbiddenTarget, i, NATIVE, call.target);
            }
            if (Payments.isPayment(call)) {
                _planPayment(terms, i, call, steps[i]);
            } else {
                steps[i] = RESOLVER.resolve(_permissionData, i, call);
                onlyPayments = false;
            }
        }
        if (!onlyPayments) Pairing.check(steps);
    }

    function _planPayment(bytes memory terms, uint256 index, Call memory call, Step memory step) private view {
        Payments.decode(call, index, step);
        Rule rule = Payments.objection(terms, address(this), step.asset0, step.recipient);
        if (rule != Rule.None) deny(rule, index, step.asset0, step.recipient);
    }

    /// @dev Fills in `call`, without its envelope.
    function _open(Call memory call, uint256 index, address target, uint256 value, bytes calldata data) private view {
        if (data.length < ENVELOPE_SIZE) deny(Rule.BadEnvelope, index, NATIVE, target);
        if (bytes4(data) != ENVELOPE_MAGIC) deny(Rule.BadEnvelope, index, NATIVE, target);
        if (bytes32(data[4:]) != permissionId()) deny(Rule.BadEnvelope, index, NATIVE, target);
        (call.target, call.value, call.data) = (target, value, data[ENVELOPE_SIZE:]);
    }
}
