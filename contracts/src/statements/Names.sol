// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibString} from "solady/utils/LibString.sol";
import {Action, NATIVE} from "../Types.sol";
import {Entry, Kind, Known} from "../lib/Known.sol";
import {Probe} from "../lib/Probe.sol";
import {Text} from "./Text.sol";

string constant TAKES_ALL = ", which can TAKE ALL that it may spend or has deposited";

/// @title Chains, tokens and venues in words
/// @dev Only what is in the table, `known`, goes by a name alone.
library Names {
    using Known for bytes;
    using Text for address;

    uint256 private constant COIN_DECIMALS = 18;
    uint256 private constant MAX_DECIMALS = 36;
    uint256 private constant MAX_SYMBOL_BYTES = 11;
    uint256 private constant GAS_PER_QUESTION = 100_000;

    function chain(bytes memory known) internal view returns (string memory) {
        Entry memory entry = known.find(Kind.Chain, address(0));
        return entry.exists ? entry.name : string.concat("chain ", Text.digits(block.chainid));
    }

    /// @notice An asset's name, and the decimals in which its amounts are given. An unknown token's come from the token
    /// itself, so they are in the name, and signed.
    function asset(bytes memory known, address token) internal view returns (string memory name, uint256 decimals) {
        Entry memory entry = known.find(Kind.Asset, token);
        if (entry.exists) return (entry.name, entry.detail);
        if (token == NATIVE) return (string.concat("coins of chain ", Text.digits(block.chainid)), COIN_DECIMALS);
        bool ok;
        (ok, decimals) = Probe.number(token, abi.encodeWithSignature("decimals()"), GAS_PER_QUESTION);
        if (ok && decimals <= MAX_DECIMALS) name = string.concat(_symbol(token), Text.digits(decimals), " decimals");
        else (name, decimals) = ("base units", 0);
        name = string.concat("token ", token.checksummed(), " (", name, ")");
    }

    /// @notice As in [2.5] USDC.
    function amount(bytes memory known, address token, uint256 units) internal view returns (string memory) {
        (string memory name, uint256 decimals) = asset(known, token);
        return string.concat(Text.amount(units, decimals), " ", name);
    }

    /// @notice For an asset of which no amount is given.
    function brief(bytes memory known, address token) internal view returns (string memory name) {
        if (token != NATIVE && !known.find(Kind.Asset, token).exists) return token.checksummed();
        (name,) = asset(known, token);
    }

    /// @notice As in "swap on Uniswap v3".
    function venue(bytes memory known, address target, address adapter, uint256 action)
        internal
        view
        returns (string memory name)
    {
        Entry memory entry = known.pair(Kind.Venue, target, adapter);
        name = entry.name;
        if (!entry.exists || entry.detail != action) {
            string memory reader = Text.when(adapter != address(0), string.concat(" read by ", adapter.checksummed()));
            name = string.concat("UNKNOWN CODE ", target.checksummed(), reader, TAKES_ALL);
        }
        return string.concat(verb(action), " on ", name);
    }

    function verb(uint256 action) internal pure returns (string memory) {
        string[4] memory verbs = ["swap", "wrap", "provide liquidity", "lend"];
        return verbs[uint256(Action(action))];
    }

    /// @dev A symbol is hostile text. Without spaces or punctuation it can't pass for more of the sentence.
    function _symbol(address token) private view returns (string memory symbol) {
        (bool ok, bytes memory reply) = Probe.words(token, abi.encodeWithSignature("symbol()"), 3, GAS_PER_QUESTION);
        if (!ok || uint256(LibBytes.load(reply, 0)) != 32) return "";
        uint256 length = uint256(LibBytes.load(reply, 32));
        if (length == 0 || length > MAX_SYMBOL_BYTES) return "";
        symbol = string(LibBytes.slice(reply, 64, 64 + length));
        if (!LibString.is7BitASCII(symbol, LibString.ALPHANUMERIC_7_BIT_ASCII)) return "";
        return string.concat(symbol, ", ");
    }
}
