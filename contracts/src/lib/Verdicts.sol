// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibCall} from "solady/utils/LibCall.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {Rule, Verdict} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";

/// @notice Reverts with a verdict that needs no figures.
function deny(Rule rule, uint256 callIndex, address asset, address counterparty) pure {
    Verdicts.raise(Verdict(rule, callIndex, asset, counterparty, 0, 0, 0), "");
}

/// @notice Reverts with a verdict that concerns the whole batch.
function deny(Rule rule) pure {
    deny(rule, 0, address(0), address(0));
}

/// @notice Reverts with a verdict.
function deny(Verdict memory verdict) pure {
    Verdicts.raise(verdict, "");
}

/// @title Carries a verdict in revert data
/// @dev Every denial is a revert, and an explanation is that same revert, caught. So the two can't drift apart.
library Verdicts {
    uint256 private constant ENCODED_LENGTH = 4 + 7 * 32;

    /// @notice Reverts with one of the three selectors that the agent's tools know, the verdict, then `reply`.
    function raise(Verdict memory verdict, bytes memory reply) internal pure {
        bytes4 selector = IAgentAccount.X402PolicyViolation.selector;
        if (verdict.rule >= Rule.AssetNotListed) selector = IAgentAccount.ConstraintViolated.selector;
        if (verdict.rule == Rule.BalanceUnreadable || verdict.rule == Rule.CallFailed) {
            selector = IAgentAccount.ExecutionFailed.selector;
        }
        LibCall.bubbleUpRevert(bytes.concat(selector, abi.encode(verdict), reply));
    }

    /// @notice Undoes `raise`. Anything shorter, such as running out of gas, is no verdict and reverts again.
    /// @dev A target can't forge one: its revert data only ever travels as `reply`.
    function parse(bytes memory data) internal pure returns (Verdict memory verdict, bytes memory reply) {
        if (data.length < ENCODED_LENGTH) LibCall.bubbleUpRevert(data);
        return (abi.decode(LibBytes.slice(data, 4), (Verdict)), LibBytes.slice(data, ENCODED_LENGTH));
    }
}
