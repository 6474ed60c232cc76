// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice The next version or epoch after `current`. The step comes from the last block's hash, so that no order can be
/// signed for one that is still to come.
/// @dev Always even: an account marks its agent's own freeze with the lowest bit. It wraps, so that nothing that stops
/// an agent can ever overflow.
function advanced(uint40 current) view returns (uint40) {
    unchecked {
        return (current | 1) + 1 + 2 * uint40(uint24(uint256(blockhash(block.number - 1))));
    }
}
