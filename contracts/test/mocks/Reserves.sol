// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {vm} from "../support/Vm.sol";

/// @notice Makes any address answer as an Aave pool does when asked for an asset's deposit token.
library Reserves {
    bytes4 private constant QUESTION = bytes4(keccak256("getReserveData(address)"));

    /// @notice For every asset that has none of its own. Zero is no token.
    function setAll(address pool, address receipt) internal {
        vm.mockCall(pool, abi.encodePacked(QUESTION), _reserve(receipt));
    }

    function set(address pool, address asset, address receipt) internal {
        vm.mockCall(pool, abi.encodeWithSelector(QUESTION, asset), _reserve(receipt));
    }

    function _reserve(address receipt) private pure returns (bytes memory) {
        return bytes.concat(new bytes(8 * 32), abi.encode(receipt));
    }
}
