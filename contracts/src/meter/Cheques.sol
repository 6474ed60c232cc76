// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {Rule} from "../Types.sol";
import {ISignedToken} from "../interfaces/External.sol";
import {IMeter, MAX_CHEQUES} from "../interfaces/IMeter.sol";
import {Probe} from "../lib/Probe.sol";
import {deny} from "../lib/Verdicts.sol";

/// @title Books of cheques that an account has already been billed for: see `ICheques`
/// @dev The digest is built here, with the token's own address in the domain. A domain read from the token would let a
/// worthless token authorise another's transfers. A link gives away only the links before it.
abstract contract Cheques is IMeter {
    struct Book {
        address payee;
        uint40 validBefore;
        uint32 era;
        uint16 count;
        uint256 amount;
        bytes32 domain;
    }

    bytes32 private constant DOMAIN =
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    bytes32 private constant AUTHORISATION = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );

    mapping(address account => mapping(bytes32 anchor => Book)) private _books;

    /// @inheritdoc IMeter
    function openBook(uint256 callIndex, address token, bytes calldata order, uint32 era) external {
        (address payee, uint256 amount, uint16 count, uint40 validBefore, bytes32 anchor) =
            abi.decode(order[4:], (address, uint256, uint16, uint40, bytes32));
        // Its cheques' nonces are used up, or will be.
        if (_books[msg.sender][anchor].count != 0) deny(Rule.UnknownCall, callIndex, token, payee);
        _books[msg.sender][anchor] = Book(payee, validBefore, era, count, amount, _domain(callIndex, token));
    }

    /// @inheritdoc IMeter
    function honours(address account, uint32 era, bytes32 digest, bytes calldata signature)
        external
        view
        returns (bool)
    {
        if (signature.length != 65) return false;
        (bytes32 anchor, uint256 number) = abi.decode(signature, (bytes32, uint256));
        if (number == 0 || number > MAX_CHEQUES) return false;
        for (uint256 i; i < number; ++i) {
            anchor = keccak256(abi.encode(anchor));
        }
        Book storage book = _books[account][anchor];
        if (number > book.count || book.era != era || block.timestamp >= book.validBefore) return false;
        return digest == _digest(account, book, keccak256(abi.encode(anchor, number)));
    }

    function _digest(address account, Book storage book, bytes32 nonce) private view returns (bytes32) {
        bytes memory fields = abi.encode(AUTHORISATION, account, book.payee, book.amount, 0, book.validBefore, nonce);
        return keccak256(bytes.concat("\x19\x01", book.domain, keccak256(fields)));
    }

    function _domain(uint256 callIndex, address token) private view returns (bytes32) {
        bytes32 name = _hashed(callIndex, token, ISignedToken.name.selector);
        bytes32 version = _hashed(callIndex, token, ISignedToken.version.selector);
        return keccak256(abi.encode(DOMAIN, name, version, block.chainid, token));
    }

    function _hashed(uint256 callIndex, address token, bytes4 question) private view returns (bytes32) {
        (bool ok, bytes memory reply) = Probe.words(token, abi.encodePacked(question), 3, gasleft());
        uint256 length = ok ? uint256(LibBytes.load(reply, 32)) : type(uint256).max;
        if (length > 32) deny(Rule.UnknownCall, callIndex, token, token);
        return keccak256(LibBytes.slice(reply, 64, 64 + length));
    }
}
