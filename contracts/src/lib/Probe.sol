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

    /// @notice The holder's balance of a token or of the native coin, or zero and false.
    /// @dev Every token call pays for this twice, so it asks in scratch space and allocates nothing.
    function balanceOf(address asset, address holder, uint256 gasLimit)
        internal
        view
        returns (bool ok, uint256 amount)
    {
        if (asset == NATIVE) return (true, holder.balance);
        bytes32 selector = IERC20.balanceOf.selector;
        uint256 argument = uint160(holder);
        assembly ("memory-safe") {
            mstore(0, selector)
            mstore(4, argument)
            ok := staticcall(gasLimit, asset, 0, 36, 0, 32)
            ok := and(ok, gt(returndatasize(), 31))
            amount := mul(ok, mload(0))
        }
    }
}
