// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, Step} from "../Types.sol";

/// @title Decodes an agent's calls and judges them against a permission
/// @notice Stateless. The rules that depend on usage are the account's. A denial reverts as `Verdicts.raise` does.
interface IResolver {
    /// @notice What a call spends, and who receives it, as the agent's tools read it.
    struct Spend {
        uint256 amount0;
        address token0;
        uint256 amount1;
        address token1;
        bool recognized;
        bool requireRecipientSelf;
        address recipient;
        bool recipientResolved;
    }

    /// @notice Decodes a call of the calling account's that isn't a payment, and denies it unless the permission allows
    /// it. The account has already ruled out forbidden targets.
    function resolve(address permissionData, uint256 callIndex, Call calldata call) external view returns (Step memory);

    /// @notice Denies a swap, a supply or a redemption whose real result is worth too little. What is lent is received as
    /// its receipt token, and what is redeemed is spent as one.
    function checkResult(address permissionData, uint256 callIndex, Step calldata step, uint256 spent, uint256 received)
        external
        view;

    /// @notice Denies adding liquidity while the pool's price is too far from the feeds'.
    function checkPool(address permissionData, uint256 callIndex, Step calldata step) external view;

    /// @notice Decodes any call as `account` would. Reverts if it isn't recognised.
    function decode(address account, Call calldata call) external view returns (Step memory);

    /// @notice `decode` in the form that the agent's tools expect. It never reverts, and consults no limit.
    function resolveSpend(address account, address target, uint256 value, bytes calldata data)
        external
        view
        returns (Spend memory);
}
