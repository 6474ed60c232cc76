// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {IHub} from "./interfaces/IHub.sol";
import {IStatements, IWords, Statement} from "./interfaces/IStatements.sol";
import {deployed} from "./lib/Deployed.sol";
import {Known} from "./lib/Known.sol";
import {Names} from "./statements/Names.sol";
import {TeamText} from "./statements/TeamText.sol";
import {Text} from "./statements/Text.sol";

/// @title Puts an order into the words that its owner signs
/// @notice Stateless and ownerless. The hub acts only on signatures over these words, so what the owner's device showed
/// is what the chain enforces.
contract Statements is IStatements {
    using Text for address;
    using Text for uint256;

    // A Trezor One shows anything longer as hex.
    uint256 private constant MAX_MESSAGE_BYTES = 1024;
    // Leaves room for a part's number and the whole text's hash.
    uint256 private constant MAX_PART_BYTES = 900;

    address private immutable KNOWN;
    IWords private immutable LIMIT_WORDS;
    IWords private immutable ORDER_WORDS;

    constructor(address known, address limitWords, address orderWords) {
        KNOWN = deployed(known);
        LIMIT_WORDS = IWords(deployed(limitWords));
        ORDER_WORDS = IWords(deployed(orderWords));
    }

    /// @inheritdoc IStatements
    function messages(address hub, Statement calldata statement, bool isSafe) external view returns (string[] memory) {
        bytes memory known = Known.read(KNOWN);
        string memory text = _order(known, hub, statement);
        bytes4 selector = bytes4(statement.order);
        // A new account's address commits to its owner, and an account has only one hub.
        if (selector == IHub.create.selector && !isSafe) text = string.concat(text, "On ");
        else text = string.concat(text, "From ", statement.owner.checksummed(), " on ");
        text = string.concat(text, Names.chain(known));
        if (!_needsItsAccounts(selector)) text = string.concat(text, ", hub ", hub.checksummed());
        text = string.concat(text, ", order ", Text.digits(statement.nonce));
        return _split(string.concat(text, ", void ", Text.date(statement.deadline), "."));
    }

    function _order(bytes memory known, address hub, Statement calldata statement)
        private
        view
        returns (string memory text)
    {
        text = TeamText.words(known, statement.order);
        if (bytes(text).length == 0) text = LIMIT_WORDS.words(hub, statement.owner, statement.order);
        if (bytes(text).length == 0) text = ORDER_WORDS.words(hub, statement.owner, statement.order);
        if (bytes(text).length == 0) revert NoWords();
    }

    /// @dev Whether the order names its accounts by address, and any other hub would refuse them.
    function _needsItsAccounts(bytes4 selector) private pure returns (bool) {
        return selector == IHub.create.selector || selector == IHub.fund.selector || selector == IHub.setLimits.selector
            || selector == IHub.renewGasBudget.selector || selector == IHub.approve.selector
            || selector == IHub.rotate.selector || selector == IHub.unfreeze.selector
            || selector == IHub.withdrawAmount.selector || selector == IHub.withdrawNfts.selector;
    }

    /// @dev At spaces. Each part names the whole text's hash, so it is of no use beside the parts of any other.
    function _split(string memory whole) private pure returns (string[] memory parts) {
        uint256 length = bytes(whole).length;
        uint256 count;
        for (uint256 start; start < length; start = _endOfPart(whole, start) + 1) {
            ++count;
        }
        parts = new string[](length <= MAX_MESSAGE_BYTES ? 1 : count);
        parts[0] = whole;
        if (parts.length == 1) return parts;

        string memory hash = LibString.toHexString(uint256(keccak256(bytes(whole))), 32);
        uint256 from;
        for (uint256 i; i < count; ++i) {
            uint256 end = _endOfPart(whole, from);
            string memory label = string.concat("Part ", (i + 1).digits(), " of ", count.digits(), ": ");
            parts[i] = string.concat(label, LibString.slice(whole, from, end), " [of ", hash, "]");
            from = end + 1;
        }
    }

    /// @dev No word is nearly as long as a part, so there is always a space to end at.
    function _endOfPart(string memory whole, uint256 start) private pure returns (uint256) {
        uint256 length = bytes(whole).length;
        return length - start <= MAX_PART_BYTES ? length : LibString.lastIndexOf(whole, " ", start + MAX_PART_BYTES);
    }
}
