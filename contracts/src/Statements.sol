// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {IStatements, Statement} from "./interfaces/IStatements.sol";
import {OrderText} from "./statements/OrderText.sol";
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

    /// @inheritdoc IStatements
    function messages(address hub, Statement calldata statement) external view returns (string[] memory parts) {
        string memory order = OrderText.words(hub, statement.owner, statement.order);
        if (bytes(order).length == 0) revert NoWords();
        string memory place = string.concat("Chain ", block.chainid.digits(), ", hub ", hub.checksummed());
        string memory number = Text.digits(statement.nonce);
        return
            _split(string.concat(order, place, ", order ", number, ", void after ", Text.date(statement.deadline), "."));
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
