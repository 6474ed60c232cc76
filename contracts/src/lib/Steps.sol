// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib} from "solady/utils/FixedPointMathLib.sol";
import {NATIVE, Operation, Step} from "../Types.sol";

/// @title What a decoded call spends
library Steps {
    function callsVenue(Step memory step) internal pure returns (bool) {
        return step.operation >= Operation.Wrap && step.operation <= Operation.Redeem;
    }

    /// @notice Whether it goes to a payee.
    function pays(Step memory step) internal pure returns (bool) {
        return step.operation == Operation.Pay || step.operation == Operation.Cheques;
    }

    /// @notice Whether the call counts against the asset's limits. A payment of zero does.
    function spends(Step memory step, address asset) internal pure returns (bool) {
        Operation operation = step.operation;
        if (operation == Operation.AddLiquidity) {
            return (asset == step.asset0 && step.amount0 != 0) || (asset == step.asset1 && step.amount1 != 0);
        }
        return asset == step.asset0 && operation != Operation.Approve && operation != Operation.ManagePosition
            && operation != Operation.Redeem;
    }

    /// @notice The most of the asset that the call may take out of the account.
    function bill(Step memory step, address asset) internal pure returns (uint256) {
        if (!spends(step, asset)) return 0;
        return asset == step.asset0 ? step.amount0 : step.amount1;
    }

    /// @notice How much of the token the venue takes through an allowance.
    function pulls(Step memory step, address token) internal pure returns (uint256) {
        if (token == NATIVE || !callsVenue(step) || step.operation == Operation.Unwrap) return 0;
        return bill(step, token);
    }

    /// @notice A batch's bill for one asset, how many of its calls spend it, and the last that does.
    function total(Step[] memory steps, address asset)
        internal
        pure
        returns (uint256 amount, uint256 count, uint256 lastIndex)
    {
        for (uint256 i; i < steps.length; ++i) {
            Step memory step = steps[i];
            if (!spends(step, asset)) continue;
            amount = FixedPointMathLib.saturatingAdd(amount, asset == step.asset0 ? step.amount0 : step.amount1);
            ++count;
            lastIndex = i;
        }
    }
}
