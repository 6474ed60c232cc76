// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

error NotDeployed(address part);

/// @notice Each constructor requires its parts to be there. An address commits to its code and its parts' addresses, so
/// a hub with the right code vouches for them all.
function deployed(address part) view returns (address) {
    if (part.code.length == 0) revert NotDeployed(part);
    return part;
}
