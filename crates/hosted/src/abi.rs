//! The parts of each contract's interface that the app uses.
#![allow(unreachable_pub, missing_debug_implementations, reason = "sol! makes every item public")]

use alloy::sol;

sol! {
    struct PermissionRecord {
        bytes32 id;
        bytes32 policyId;
        bytes32 agentId;
        address grantor;
        uint256 validFrom;
        uint256 validUntil;
        bool revoked;
        uint32 activeFrom;
        uint32 activeUntil;
    }

    interface Account {
        function owner() external view returns (address);
        function signer() external view returns (address);
        function entryPoint() external view returns (address);
        function enforcer() external view returns (address);
        function spendResolver() external view returns (address);
        function agentId() external view returns (bytes32);
        function supportsDirectSignerExecution() external view returns (bool);
        function executeBatch(address[] targets, uint256[] values, bytes[] datas) external;
    }

    interface Enforcer {
        function policyRegistry() external view returns (address);
        function identityRegistry() external view returns (address);
        function getPermissionAssets(bytes32 permission) external view returns (address[]);
        function getAllowedRecipients(bytes32 permission) external view returns (address[]);
        function assetLimits(bytes32 permission, address asset)
            external view returns (uint256 perTx, uint256 daily, uint256 count, bool configured);
        function getUsage(bytes32 agent, address asset) external view returns (uint256 volume, uint256 count);
    }

    interface Registry {
        function getPermission(bytes32 permission) external view returns (PermissionRecord);
        function getAgentPermissions(bytes32 agent) external view returns (bytes32[]);
        function revokePermission(bytes32 permission) external;
        function isAgentActive(bytes32 agent) external view returns (bool);
    }

    interface EntryPoint {
        function balanceOf(address account) external view returns (uint256);
        function depositTo(address account) external payable;
        function withdrawTo(address to, uint256 amount) external;
    }

    interface Erc20 {
        function transfer(address to, uint256 amount) external returns (bool);
    }
}
