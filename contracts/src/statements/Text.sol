// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DateTimeLib} from "solady/utils/DateTimeLib.sol";
import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {LibString} from "solady/utils/LibString.sol";

/// @title Numbers, times and lists in words
/// @dev Every form here can be read back to exactly one value.
library Text {
    using Buffer for Buffer.DynamicBuffer;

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

    /// @notice As in [1,250.5]. A device may break a line anywhere, and the brackets show where a number goes on.
    function amount(uint256 units, uint256 decimals) internal pure returns (string memory text) {
        text = _grouped(units / 10 ** decimals);
        uint256 fraction = units % 10 ** decimals;
        if (fraction != 0) {
            for (; fraction % 10 == 0; fraction /= 10) {
                --decimals;
            }
            text = string.concat(text, ".", _padded(fraction, decimals));
        }
        return string.concat("[", text, "]");
    }

    /// @notice With seconds only if there are any.
    function clock(uint256 second) internal pure returns (string memory text) {
        text = string.concat(_padded(second / 3600, 2), ":", _padded(second / 60 % 60, 2));
        if (second % 60 != 0) text = string.concat(text, ":", _padded(second % 60, 2));
    }

    /// @notice A sentence, unless the owner has never stopped their agents.
    function epoch(uint256 number) internal pure returns (string memory) {
        return when(number != 0, string.concat("Epoch ", digits(number), ". "));
    }

    /// @notice To follow what it is the version of, unless that has never changed.
    function version(uint256 number) internal pure returns (string memory) {
        return when(number != 0, string.concat(" (version ", digits(number), ")"));
    }

    function account(address it, uint256 number) internal pure returns (string memory) {
        return string.concat("account ", checksummed(it), version(number));
    }

    function date(uint256 time) internal pure returns (string memory) {
        if (time > LAST_DATE) return string.concat("Unix time ", digits(time));
        (uint256 year, uint256 month, uint256 day) = DateTimeLib.timestampToDate(time);
        string memory calendar = string.concat(digits(year), "-", _padded(month, 2), "-", _padded(day, 2));
        return string.concat(calendar, " ", clock(time % 1 days), " UTC");
    }

    function _grouped(uint256 value) private pure returns (string memory) {
        return value < 1000 ? digits(value) : string.concat(_grouped(value / 1000), ",", _padded(value % 1000, 3));
    }

    function _padded(uint256 value, uint256 width) private pure returns (string memory text) {
        text = digits(value);
        while (bytes(text).length < width) text = string.concat("0", text);
    }
}
