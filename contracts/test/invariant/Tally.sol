// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title Counts what a run achieved, since promises are easily kept by an account that does nothing
abstract contract Tally {
    mapping(bytes32 what => uint256) private _counts;

    function timesSeen(string memory what) public view returns (uint256) {
        return _counts[bytes32(bytes(what))];
    }

    function _saw(bytes32 what) internal {
        ++_counts[what];
    }

    function _saw(string memory prefix, string memory what) internal {
        _saw(bytes32(bytes(string.concat(prefix, what))));
    }
}
