// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, Step} from "../Types.sol";

/// @title Decodes an agent's calls and judges them against a permission
/// @notice Stateless. The rules that depend on usage are the account's. A denial reverts as `Verdicts.raise` does.
interface IResolver {
    /// @notice Decodes a batch for the calling account, and denies it unless the permission allows every call.
    function plan(address hub, address permissionData, bytes32 permissionId, Call[] calldata calls)
        external
        view
        returns (Step[] memory);

    /// @notice Denies a swap whose real result is worth too little at the feeds' prices.
    function checkSwap(address permissionData, uint256 callIndex, Step calldata step, uint256 spent, uint256 received)
        external
        view;

    /// @notice Denies adding liquidity while the pool's price is too far from the feeds'.
    function checkPool(address permissionData, uint256 callIndex, Step calldata step) external view;

    /// @notice Decodes one call, without its envelope, as `account` would. Reverts if it isn't recognised.
    function decode(address account, address target, uint256 value, bytes calldata data)
        external
        view
        returns (Step memory);

    /// @notice `decode` in the form that the agent's tools expect. It never reverts, and consults no limit.
    function resolveSpend(address account, address target, uint256 value, bytes calldata data)
        external
        view
        returns (
            uint256 amount0,
            address token0,
            uint256 amount1,
            address token1,
            bool recognized,
            bool requireRecipientSelf,
            address recipient,
            bool recipientResolved
        );

    /// @notice For the calling account's `checkAction`: whether the permission has a call of this kind.
    /// @param actionHash `keccak256(target ‖ selector)`.
    /// @return counterparty Whom an approval of the action would name, or zero if the action isn't allowed.
    function counterpartyOf(
        address hub,
        address permissionData,
        bytes32 actionHash,
        address asset,
        address target,
        address recipient
    ) external view returns (address counterparty);
}
