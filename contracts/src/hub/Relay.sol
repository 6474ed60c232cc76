// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {IHub} from "../interfaces/IHub.sol";
import {Statement} from "../interfaces/IStatements.sol";
import {Registry} from "./Registry.sol";

/// @title Takes an order on the owner's signature over its words
/// @dev The hub then calls itself with the order, so a relayed order and a direct one run the same code.
abstract contract Relay is Registry {
    uint256 private constant MAX_LIFETIME = 1 hours;
    uint256 private constant WHOLE = type(uint256).max;

    /// @inheritdoc IHub
    mapping(address owner => mapping(uint64 nonce => uint256)) public progressOf;

    address private transient _relayedFor;

    /// @inheritdoc IHub
    function relay(Statement calldata statement, bytes[] calldata signatures, uint256 upTo) external {
        uint256 from = progressOf[statement.owner][statement.nonce];
        if (from >= upTo) revert StatementUsed();
        if (block.timestamp > statement.deadline) revert StatementExpired();
        if (statement.deadline > block.timestamp + MAX_LIFETIME) revert DeadlineTooFar();
        _requireSigned(statement, signatures);

        (bytes memory order, uint256 reached) = _page(statement.order, from, upTo);
        progressOf[statement.owner][statement.nonce] = reached;
        emit Relayed(statement.owner, statement.nonce, reached);
        _relayedFor = statement.owner;
        LibCall.callContract(address(this), order);
    }

    /// @dev Who gave the order. The hub calls itself only in `relay`, just after saying for whom. Read this before
    /// any other contract is called, since that one may relay another owner's statement.
    function _giver() internal view returns (address) {
        return msg.sender == address(this) ? _relayedFor : msg.sender;
    }

    /// @dev The owner needs no signature, and so can simulate a relay, at its true cost, before signing anything.
    function _requireSigned(Statement calldata statement, bytes[] calldata signatures) private view {
        string[] memory parts = STATEMENTS.messages(address(this), statement);
        // Zero is what a bad signature recovers to.
        if (statement.owner == address(0) || signatures.length != parts.length) revert NotSignedByOwner();
        for (uint256 i; i < parts.length; ++i) {
            address signer = ECDSA.tryRecoverCalldata(ECDSA.toEthSignedMessageHash(bytes(parts[i])), signatures[i]);
            if (signer != statement.owner && msg.sender != statement.owner) revert NotSignedByOwner();
        }
    }

    /// @dev The order for its accounts from index `from` up to `upTo`, and the progress that it makes. Only a revocation
    /// or a withdrawal has pages.
    function _page(bytes calldata order, uint256 from, uint256 upTo) private pure returns (bytes memory, uint256) {
        address[] memory accounts;
        address[] memory tokens;
        if (bytes4(order) == IHub.revoke.selector) {
            bool sweep;
            (accounts, sweep, tokens) = abi.decode(order[4:], (address[], bool, address[]));
            (accounts, upTo) = _slice(accounts, from, upTo);
            return (abi.encodeCall(IHub.revoke, (accounts, sweep, tokens)), upTo);
        }
        if (bytes4(order) == IHub.withdraw.selector) {
            (accounts, tokens) = abi.decode(order[4:], (address[], address[]));
            (accounts, upTo) = _slice(accounts, from, upTo);
            return (abi.encodeCall(IHub.withdraw, (accounts, tokens)), upTo);
        }
        // Another statement with this nonce has begun.
        if (from != 0) revert StatementUsed();
        return (order, WHOLE);
    }

    function _slice(address[] memory all, uint256 from, uint256 upTo)
        private
        pure
        returns (address[] memory page, uint256 reached)
    {
        reached = upTo < all.length ? upTo : WHOLE;
        page = new address[]((reached == WHOLE ? all.length : upTo) - from);
        for (uint256 i; i < page.length; ++i) {
            page[i] = all[from + i];
        }
    }
}
