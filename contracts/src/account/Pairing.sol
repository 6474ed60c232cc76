// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Operation, Rule, Step, Verdict} from "../Types.sol";
import {Steps} from "../lib/Steps.sol";
import {deny} from "../lib/Verdicts.sol";

/// @title Pairs each token approval with the call that consumes it
/// @dev The approvals directly before a call must be the very ones that it needs: to its target, for exactly what it
/// is billed, once each. The account clears what the call leaves of them.
library Pairing {
    using Steps for Step;

    function check(Step[] memory steps) internal pure {
        uint256 first;
        for (uint256 i; i < steps.length; ++i) {
            if (steps[i].operation == Operation.Approve) continue;
            _match(steps, first, i);
            first = i + 1;
        }
        if (first < steps.length) _unpaired(steps[first], first, 0);
    }

    /// @dev The steps from `first` up to `index` are approvals, and `index` is their consumer.
    function _match(Step[] memory steps, uint256 first, uint256 index) private pure {
        Step memory consumer = steps[index];
        uint256 needed0 = consumer.pulls(consumer.asset0);
        uint256 needed1 = consumer.asset1 == consumer.asset0 ? 0 : consumer.pulls(consumer.asset1);
        for (uint256 i = first; i < index; ++i) {
            Step memory approval = steps[i];
            uint256 needed;
            if (approval.asset0 == consumer.asset0) (needed, needed0) = (needed0, 0);
            else if (approval.asset0 == consumer.asset1) (needed, needed1) = (needed1, 0);
            if (approval.counterparty != consumer.counterparty) _unpaired(approval, i, 0);
            if (approval.amount0 != needed) _unpaired(approval, i, needed);
        }
        if (needed0 != 0) _missing(consumer, index, consumer.asset0, needed0);
        if (needed1 != 0) _missing(consumer, index, consumer.asset1, needed1);
    }

    function _unpaired(Step memory approval, uint256 index, uint256 needed) private pure {
        deny(Verdict(Rule.UnpairedApproval, index, approval.asset0, approval.counterparty, approval.amount0, needed, 0));
    }

    function _missing(Step memory consumer, uint256 index, address token, uint256 needed) private pure {
        deny(Verdict(Rule.MissingApproval, index, token, consumer.counterparty, 0, needed, 0));
    }
}
