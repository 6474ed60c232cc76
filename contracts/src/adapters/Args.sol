// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {Operation, Rule, Step} from "../Types.sol";
import {IAdapter} from "../interfaces/IAdapter.sol";

/// @notice The call that is being decoded, and for whom.
struct Context {
    address account;
    address[] assets;
    address target;
    uint256 value;
}

/// @notice Denies the call that is being decoded.
function refuse(Rule rule) pure {
    revert IAdapter.Refused(rule, address(0));
}

/// @notice A step that concerns one asset, and whose counterparty is the call's target.
function stepOf(Context memory c, Operation operation, address recipient, address asset, uint256 amount)
    pure
    returns (Step memory)
{
    return Step(operation, c.target, recipient, asset, amount, asset, 0, address(0));
}

/// @title Reads a call's arguments, in their canonical encoding only
/// @dev Decoders disagree about short, padded, dirty and oddly offset calldata, and we can't know which one the target
/// has. They all agree about the canonical encoding, so anything else is an unknown call.
library Args {
    uint256 private constant MAX_INNER_CALLS = 8;

    /// @notice The function's selector, or zero if there isn't a whole one.
    function selector(bytes calldata data) internal pure returns (bytes4) {
        return data.length < 4 ? bytes4(0) : bytes4(data);
    }

    /// @notice Requires exactly `count` words after the selector.
    function expectWords(bytes calldata data, uint256 count) internal pure {
        if (data.length != 4 + 32 * count) refuse(Rule.UnknownCall);
    }

    /// @notice Word `index` after the selector.
    function word(bytes calldata data, uint256 index) internal pure returns (uint256) {
        unchecked {
            if (data.length < 36 + 32 * index) refuse(Rule.UnknownCall);
            return uint256(LibBytes.loadCalldata(data, 4 + 32 * index));
        }
    }

    function addressAt(bytes calldata data, uint256 index) internal pure returns (address) {
        uint256 value = word(data, index);
        if (value > type(uint160).max) refuse(Rule.UnknownCall);
        return address(uint160(value));
    }

    /// @notice Requires the offset at word `index` to point, from word `base`, at word `destination`.
    function expectOffset(bytes calldata data, uint256 index, uint256 base, uint256 destination) internal pure {
        if (word(data, index) != 32 * (destination - base)) refuse(Rule.UnknownCall);
    }

    /// @notice The byte string whose length is word `index`, and the index of the word after it.
    function bytesAt(bytes calldata data, uint256 index) internal pure returns (bytes calldata content, uint256 next) {
        uint256 length = word(data, index);
        uint256 start = 36 + 32 * index;
        if (length > data.length - start) refuse(Rule.UnknownCall);
        return (data[start:start + length], index + 1 + (length + 31) / 32);
    }

    /// @notice For a `bytes[]` that is the last argument, number `index`: where each element is, for `bytesAt`.
    function elements(bytes calldata data, uint256 index) internal pure returns (uint256[] memory at) {
        expectOffset(data, index, 0, index + 1);
        uint256 count = word(data, index + 1);
        if (count == 0 || count > MAX_INNER_CALLS) refuse(Rule.UnknownCall);
        at = new uint256[](count);
        uint256 base = index + 2;
        uint256 next = base + count;
        for (uint256 i; i < count; ++i) {
            expectOffset(data, base + i, base, next);
            at[i] = next;
            (, next) = bytesAt(data, next);
        }
        expectWords(data, next);
    }
}
