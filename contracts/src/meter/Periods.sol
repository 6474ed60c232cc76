// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DateTimeLib} from "solady/utils/DateTimeLib.sol";
import {Period} from "../Types.sol";

/// @title The calendar, in UTC
library Periods {
    // The first of January 1970 was a Thursday.
    uint256 private constant SINCE_MONDAY = 3 days;

    /// @notice When the present period ends, which also names it. Zero for `Once`.
    function end(Period period) internal view returns (uint256) {
        if (period == Period.Once) return 0;
        if (period == Period.Hour) return _next(block.timestamp, 1 hours);
        if (period == Period.Day) return _next(block.timestamp, 1 days);
        if (period == Period.Week) return _next(block.timestamp + SINCE_MONDAY, 1 weeks) - SINCE_MONDAY;
        (uint256 year, uint256 month,) = DateTimeLib.timestampToDate(block.timestamp);
        return DateTimeLib.dateToTimestamp(year + month / 12, month % 12 + 1, 1);
    }

    function _next(uint256 time, uint256 length) private pure returns (uint256) {
        return time - time % length + length;
    }
}
