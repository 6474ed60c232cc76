// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DateTimeLib} from "solady/utils/DateTimeLib.sol";
import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibString} from "solady/utils/LibString.sol";
import {NATIVE} from "../Types.sol";
import {Probe} from "../lib/Probe.sol";

/// @title Numbers, times and tokens in words
/// @dev Every form here can be read back to exactly one value.
library Text {
    using Buffer for Buffer.DynamicBuffer;

    uint256 private constant ARC_TESTNET = 5_042_002;
    uint256 private constant COIN_DECIMALS = 18;
    uint256 private constant MAX_DECIMALS = 36;
    uint256 private constant MAX_SYMBOL_BYTES = 11;
    uint256 private constant GAS_PER_QUESTION = 100_000;
    // In the year 6325: up to here a year has four digits.
    uint256 private constant LAST_DATE = 1 << 37;

    function when(bool condition, string memory words) internal pure returns (string memory) {
        return condition ? words : "";
    }

    function digits(uint256 value) internal pure returns (string memory) {
        return LibString.toString(value);
    }

    function checksummed(address value) internal pure returns (string memory) {
        return LibString.toHexStringChecksummed(value);
    }

    /// @notice Appends to a list, after a comma unless it is the first.
    function item(Buffer.DynamicBuffer memory items, string memory words) internal pure {
        items.p(bytes(when(items.data.length != 0, ", "))).p(bytes(words));
    }

    function list(address[] memory addresses) internal pure returns (string memory) {
        Buffer.DynamicBuffer memory items;
        for (uint256 i; i < addresses.length; ++i) {
            item(items, checksummed(addresses[i]));
        }
        return items.s();
    }

    function listOrNobody(address[] memory addresses) internal pure returns (string memory) {
        return addresses.length == 0 ? "nobody" : list(addresses);
    }

    /// @notice As in 1,250.5.
    function amount(uint256 units, uint256 decimals) internal pure returns (string memory) {
        string memory whole = _grouped(units / 10 ** decimals);
        uint256 fraction = units % 10 ** decimals;
        if (fraction == 0) return whole;
        for (; fraction % 10 == 0; fraction /= 10) {
            --decimals;
        }
        return string.concat(whole, ".", _padded(fraction, decimals));
    }

    function coin() internal view returns (string memory) {
        return block.chainid == ARC_TESTNET ? "native USDC" : "ETH";
    }

    function coins(uint256 units) internal view returns (string memory) {
        return string.concat(amount(units, COIN_DECIMALS), " ", coin());
    }

    /// @notice An asset's name, and the decimals in which its amounts are given. Both come from the token itself.
    function asset(address token) internal view returns (string memory name, uint256 decimals) {
        if (token == NATIVE) return (coin(), COIN_DECIMALS);
        bool ok;
        (ok, decimals) = Probe.number(token, abi.encodeWithSignature("decimals()"), GAS_PER_QUESTION);
        if (ok && decimals <= MAX_DECIMALS) name = _symbol(token);
        else (name, decimals) = ("base units of a token", 0);
        name = string.concat(name, " at ", checksummed(token));
    }

    function clock(uint256 second) internal pure returns (string memory) {
        return string.concat(_padded(second / 3600, 2), ":", _padded(second / 60 % 60, 2), ":", _padded(second % 60, 2));
    }

    function date(uint256 time) internal pure returns (string memory) {
        if (time > LAST_DATE) return string.concat("Unix time ", digits(time));
        (uint256 year, uint256 month, uint256 day) = DateTimeLib.timestampToDate(time);
        string memory calendar = string.concat(digits(year), "-", _padded(month, 2), "-", _padded(day, 2));
        return string.concat(calendar, " ", clock(time % 1 days), " UTC");
    }

    /// @dev A symbol is hostile text. Without spaces or punctuation it can't pass for more of the sentence.
    function _symbol(address token) private view returns (string memory symbol) {
        (bool ok, bytes memory reply) = Probe.words(token, abi.encodeWithSignature("symbol()"), 3, GAS_PER_QUESTION);
        if (!ok || uint256(LibBytes.load(reply, 0)) != 32) return "the token";
        uint256 length = uint256(LibBytes.load(reply, 32));
        if (length == 0 || length > MAX_SYMBOL_BYTES) return "the token";
        symbol = string(LibBytes.slice(reply, 64, 64 + length));
        if (!LibString.is7BitASCII(symbol, LibString.ALPHANUMERIC_7_BIT_ASCII)) return "the token";
    }

    function _grouped(uint256 value) private pure returns (string memory) {
        return value < 1000 ? digits(value) : string.concat(_grouped(value / 1000), ",", _padded(value % 1000, 3));
    }

    function _padded(uint256 value, uint256 width) private pure returns (string memory text) {
        text = digits(value);
        while (bytes(text).length < width) text = string.concat("0", text);
    }
}
