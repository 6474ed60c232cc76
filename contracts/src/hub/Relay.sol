// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {LibString} from "solady/utils/LibString.sol";
import {SignatureCheckerLib} from "solady/utils/SignatureCheckerLib.sol";
import {ISafe} from "../interfaces/External.sol";
import {IHub} from "../interfaces/IHub.sol";
import {IOwners} from "../interfaces/IOwners.sol";
import {Statement} from "../interfaces/IStatements.sol";
import {Probe} from "../lib/Probe.sol";
import {Registry} from "./Registry.sol";

/// @title Takes an order on the owner's signature over its words
/// @dev The hub then calls itself with the order, so a relayed order and a direct one run the same code.
abstract contract Relay is Registry {
    uint256 private constant MAX_LIFETIME = 1 hours;
    // Co-signers take longer to pass an order round.
    uint256 private constant MAX_SAFE_LIFETIME = 7 days;
    uint256 private constant GAS_FOR_THRESHOLD = 50_000;
    uint256 private constant WHOLE = type(uint256).max;

    /// @inheritdoc IHub
    mapping(address owner => mapping(uint64 nonce => uint256)) public progressOf;

    mapping(address owner => bool) internal _isSafe;

    address private transient _relayedFor;

    /// @inheritdoc IOwners
    function enrollSafe(bool isSafe) external {
        // With no code, any signature would pass.
        if (msg.sender.code.length == 0) revert Unauthorized(msg.sender);
        _isSafe[msg.sender] = isSafe;
        emit SafeEnrolled(msg.sender, isSafe);
    }

    /// @inheritdoc IHub
    function relay(Statement calldata statement, bytes[] calldata signatures, uint256 upTo) public {
        uint256 from = progressOf[statement.owner][statement.nonce];
        if (from >= upTo) revert StatementUsed();
        if (block.timestamp > statement.deadline) revert StatementExpired();
        bool isSafe = _isSafe[statement.owner];
        if (statement.deadline > block.timestamp + (isSafe ? MAX_SAFE_LIFETIME : MAX_LIFETIME)) {
            revert DeadlineTooFar();
        }
        _requireSigned(statement, signatures, isSafe);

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
    function _requireSigned(Statement calldata statement, bytes[] calldata signatures, bool isSafe) private view {
        address owner = statement.owner;
        string[] memory parts = STATEMENTS.messages(address(this), statement, isSafe);
        // Zero is what a bad signature recovers to.
        if (owner == address(0) || signatures.length != parts.length) revert NotSignedByOwner();
        for (uint256 i; i < parts.length; ++i) {
            if (!_isSigned(owner, isSafe, bytes(parts[i]), signatures[i]) && msg.sender != owner) {
                revert NotSignedByOwner();
            }
        }
    }

    /// @dev A plain key comes first, since under EIP-7702 it may have code. A Safe's check returns nothing, so any
    /// contract with an empty fallback would pass it: only one that has enrolled, and has a threshold, is asked.
    function _isSigned(address owner, bool isSafe, bytes memory text, bytes calldata signature)
        private
        view
        returns (bool ok)
    {
        bytes memory message =
            bytes.concat("\x19Ethereum Signed Message:\n", bytes(LibString.toString(text.length)), text);
        bytes32 hash = keccak256(message);
        if (ECDSA.tryRecoverCalldata(hash, signature) == owner) return true;
        if (owner.code.length == 0) return false;
        (, uint256 threshold) = Probe.number(owner, abi.encodeCall(ISafe.getThreshold, ()), GAS_FOR_THRESHOLD);
        // A Safe would answer ERC-1271 too, which would bypass its guard unasked.
        if (isSafe != (threshold != 0)) return false;
        if (!isSafe) return SignatureCheckerLib.isValidERC1271SignatureNowCalldata(owner, hash, signature);
        (ok,,) = LibCall.tryStaticCall(
            owner, gasleft(), 0, abi.encodeCall(ISafe.checkSignatures, (hash, message, signature))
        );
    }

    /// @dev The order for its accounts from index `from` up to `upTo`, and the progress that it makes. Only a revocation,
    /// a withdrawal or a migration has pages.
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
        if (bytes4(order) == IHub.migrate.selector) {
            uint40 epoch;
            (epoch, accounts) = abi.decode(order[4:], (uint40, address[]));
            (accounts, upTo) = _slice(accounts, from, upTo);
            return (abi.encodeCall(IHub.migrate, (epoch, accounts)), upTo);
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
