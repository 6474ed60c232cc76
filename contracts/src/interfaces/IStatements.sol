// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice An order that its owner signed as text, for anyone to relay.
/// @param owner Who gives the order: an owner, or their member, heir or recovery address.
/// @param order The calldata with which the owner could have called the hub themselves.
/// @param nonce Any number that the owner hasn't used. They are unordered, so a withheld statement blocks nothing.
/// @param deadline The last second at which it may be relayed, which must then be at most an hour away, or a week for
/// a Safe.
struct Statement {
    address owner;
    bytes order;
    uint64 nonce;
    uint40 deadline;
}

/// @title Puts an order into the words that its owner signs
interface IStatements {
    /// @notice The order is empty, or isn't one that can be relayed.
    error NoWords();

    /// @notice The EIP-191 messages, in order, whose signatures let `hub` carry out `statement` on this chain. Each is
    /// one line of printable ASCII, of at most 1,024 bytes. No other order has the same ones.
    /// @param isSafe Whether the owner is a Safe, whose co-signers may share others.
    function messages(address hub, Statement calldata statement, bool isSafe)
        external
        view
        returns (string[] memory parts);
}

/// @title Words one family of orders
interface IWords {
    /// @notice Sentences that each end with a space. Empty for an order of another family, or one that does nothing.
    function words(address hub, address owner, bytes calldata order) external view returns (string memory);
}
