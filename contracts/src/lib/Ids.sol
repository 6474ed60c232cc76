// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title The ids by which the agent's tools know an account
/// @dev An account has one agent and one permission for life, so both are derived and neither is stored.
library Ids {
    function agentId(address account) internal view returns (bytes32) {
        return keccak256(abi.encodePacked("aegis-owner.agent", block.chainid, account));
    }

    function permissionId(address account) internal view returns (bytes32) {
        return keccak256(abi.encodePacked("aegis-owner.permission", block.chainid, account));
    }
}
