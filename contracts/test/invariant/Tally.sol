// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title Keeps what a run broke, and counts what it achieved, since an account that does nothing keeps every promise
abstract contract Tally {
    /// @notice The first promise that was broken. It is kept, not raised, since a caller might swallow a revert.
    string public broken;

    mapping(bytes32 what => uint256) private _counts;

    function timesSeen(string memory what) public view returns (uint256) {
        return _counts[bytes32(bytes(what))];
    }

    function _keep(bool kept, string memory otherwise) internal {
        if (!kept && bytes(broken).length == 0) broken = otherwise;
    }

    function _saw(bytes32 what) internal {
        ++_counts[what];
    }

    function _saw(string memory prefix, string memory what) internal {
        _saw(bytes32(bytes(string.concat(prefix, what))));
    }
}
