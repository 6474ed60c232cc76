// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {NATIVE} from "../Types.sol";
import {IERC20} from "../interfaces/External.sol";

/// @title Reads from contracts that may be missing or hostile
/// @dev Nothing here reverts, and no reply is copied beyond the words that were asked for.
library Probe {
    /// @notice The first `count` words of the reply. `ok` is false if the call failed or gave fewer.
    function words(address target, bytes memory query, uint16 count, uint256 gasLimit)
        internal
        view
        returns (bool ok, bytes memory reply)
    {
        uint16 size = count * 32;
        (ok,, reply) = LibCall.tryStaticCall(target, gasLimit, size, query);
        ok = ok && reply.length == size;
    }

    /// @notice The first word of the reply, or zero and false.
    function number(address target, bytes memory query, uint256 gasLimit) internal view returns (bool, uint256) {
        (bool ok, bytes memory reply) = words(target, query, 1, gasLimit);
        return (ok, ok ? uint256(LibBytes.load(reply, 0)) : 0);
    }

    /// @notice The address that the target answers, or zero.
    function addressFrom(address target, bytes memory query) internal view returns (address) {
        (, uint256 word) = number(target, query, gasleft());
        return address(uint160(word));
    }

    /// @notice The holder's balance of a token or of the native coin.
    function balanceOf(address asset, address holder, uint256 gasLimit) internal view returns (bool, uint256) {
        if (asset == NATIVE) return (true, holder.balance);
        return number(asset, abi.encodeCall(IERC20.balanceOf, (holder)), gasLimit);
    }
}
