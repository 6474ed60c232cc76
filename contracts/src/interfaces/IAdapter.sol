// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, Rule, Step} from "../Types.sol";

// All that an adapter gets, for any question.
uint256 constant ADAPTER_GAS = 400_000;

/// @title Says what a call to one kind of venue does
/// @notice It only describes. The account bills what it says, and denies whatever takes more.
interface IAdapter {
    /// @notice The call isn't allowed. `asset` is the one at fault, or zero.
    error Refused(Rule rule, address asset);

    /// @param assets The tokens that a route may pass through. Zeros among them mean nothing.
    function describe(address account, address[] calldata assets, Call calldata call)
        external
        view
        returns (Step memory);

    /// @notice The selectors that `describe` knows, end to end, and padded with zeros.
    function selectors() external pure returns (bytes32[2] memory);
}

interface ILendingAdapter is IAdapter {
    /// @notice The token that the venue gives for `asset`, or zero if it takes none of it.
    function receiptOf(address venue, address asset) external view returns (address);

    /// @notice How much of `asset` an `amount` of its receipt token is worth.
    function worth(address venue, address asset, uint256 amount) external view returns (uint256);
}
