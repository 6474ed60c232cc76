// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title What the agent's released tools read, in their conventions
/// @notice To them a zero cap is unlimited and an empty recipient list is anyone. So an asset that can't leave at all is
/// reported as not configured, and an agent that may pay nobody reports a list of just its own account.
interface IToolViews {
    /// @param policyId A hash of the current limits.
    /// @param validUntil Zero is never.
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

    function entryPoint() external pure returns (address);
    function spendResolver() external view returns (address);
    function supportsDirectSignerExecution() external pure returns (bool);

    /// @notice Always 0: by policy alone.
    function enforcementMode() external pure returns (uint8);

    /// @notice The account itself.
    function enforcer() external view returns (address);

    /// @notice The account itself.
    function policyRegistry() external view returns (address);

    /// @notice The account itself.
    function identityRegistry() external view returns (address);

    /// @notice All zeros for any permission but this account's.
    function getPermission(bytes32 permission) external view returns (PermissionRecord memory);

    /// @notice Neither revoked nor expired. Active hours are left out, or the tools would fail their checks at night.
    function isPermissionValid(bytes32 permission) external view returns (bool);

    /// @notice Neither frozen nor stopped.
    function isAgentActive(bytes32 agent) external view returns (bool);

    /// @notice The assets that can leave.
    function getPermissionAssets(bytes32 permission) external view returns (address[] memory);

    function getAllowedRecipients(bytes32 permission) external view returns (address[] memory);

    /// @notice The tools have no field for other limits. So with no cap of the asset's own, each is the least of those.
    function assetLimits(bytes32 permission, address asset)
        external
        view
        returns (uint256 maxPerTx, uint256 maxDaily, uint256 maxTxCount, bool configured);

    /// @notice Usage in the current UTC day.
    function agentUsage(bytes32 agent, address asset)
        external
        view
        returns (uint256 volume, uint256 dayStart, uint256 count);

    /// @notice Usage in the current UTC day.
    function getUsage(bytes32 agent, address asset) external view returns (uint256 volume, uint256 count);

    /// @notice What the caps and budgets leave for now, but for payees' own. The type's maximum is unlimited.
    function getRemainingQuota(bytes32 permission, bytes32 agent, address asset)
        external
        view
        returns (uint256 volume, uint256 count);

    /// @notice Whether such an action is within the permission now. It sees no calldata, so `simulate` is more exact.
    /// @param actionHash `keccak256(target ‖ selector)`.
    /// @param actionData `abi.encode(amount, asset, target, chainId, recipient, recipientResolved)`, where a zero
    /// recipient is the account.
    function checkAction(bytes32 agent, bytes32 permission, bytes32 actionHash, bytes calldata actionData)
        external
        view
        returns (bool);

    /// @notice `checkAction`, after earlier calls of the same batch have spent `volume` in `count` calls.
    function checkActionWithPending(
        bytes32 agent,
        bytes32 permission,
        bytes32 actionHash,
        bytes calldata actionData,
        uint256 volume,
        uint256 count
    ) external view returns (bool);
}
