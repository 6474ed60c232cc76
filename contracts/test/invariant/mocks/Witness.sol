// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice How value moved, as told by the contract that moved it.
enum Flow {
    // The holder sent it to `party`.
    Paid,
    // The venue `party` took it, or was sent it with a call.
    Pulled,
    // It became the holder's deposit at the EntryPoint.
    Deposited,
    // The venue `party` gave it to the holder.
    Returned,
    // A venue did as it was told, and what was due to the holder went to `party`.
    Diverted,
    // A token answered false.
    Refused,
    // A router sold `asset` for the token `party`.
    Traded,
    // A route of the venue `party` ran through `asset`.
    Routed
}

/// @notice What the hostile token, the payees and the venues are up to in this transaction.
enum Mischief {
    None,
    ReturnsFalse,
    ReturnsNothing,
    Reverts,
    BurnsGas,
    TakesExtra,
    HidesBalances,
    KeepsAllowances,
    CallsBack,
    PullsLess,
    Seizes
}

/// @notice The test, as the mocks see it. Its notes are storage, so a revert undoes them along with the movement.
interface Witness {
    function note(address holder, Flow flow, address asset, address party, uint256 amount) external;

    function noteAllowance(bool wasOpen, bool isOpen) external;

    /// @notice The thief's token has control in mid-route, and would like `value` of `wanted` to reach the trader.
    /// @param value In the units of `worth`.
    function inMidRoute(address token, address wanted, uint256 value) external;

    /// @notice The honest lender's token for `asset`, or zero.
    function receiptOf(address asset) external view returns (address);

    /// @notice Under `CallsBack`, hands control to the agent in the middle of a call.
    function intrude() external;

    function mischief() external view returns (Mischief);

    /// @notice The token that a venue takes under `Seizes`, with no allowance.
    function victim() external view returns (address);

    /// @notice The market's price, in basis points of the fair one.
    function rate() external view returns (uint256);

    /// @notice The fair price of one base unit, in 10^-18 dollars.
    function worth(address asset) external view returns (uint256);
}
