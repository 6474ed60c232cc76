// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice The next version or epoch after `current`: a count of changes, then 23 bits of the last block's hash, so that
/// no order can be signed for one that is still to come.
/// @dev The lowest bit marks an agent's own freeze, which the next change takes into the count. It wraps, so that
/// nothing that stops an agent can ever overflow.
function advanced(uint40 current) view returns (uint40) {
    unchecked {
        return ((current >> 24) + (current & 1) + 1) << 24 | (uint40(uint256(blockhash(block.number - 1))) & 0xfffffe);
    }
}
