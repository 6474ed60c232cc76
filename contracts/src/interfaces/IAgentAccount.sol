// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, Operation, Status, Usage, Verdict} from "../Types.sol";
import {UserOperation} from "./External.sol";

/// @title One agent's account: it holds the money and enforces the permission
/// @notice It also answers all of `IToolViews`.
interface IAgentAccount {
    /// @notice The agent made a call. Amounts are what was billed; a token approval has no event of its own.
    event Acted(
        Operation operation,
        address indexed counterparty,
        address indexed asset0,
        uint256 amount0,
        address asset1,
        uint256 amount1
    );
    event LimitsSet(uint40 version, address permissionData);
    event GasBudgetRenewed(uint40 version);
    event GasFunded(address indexed signer, uint256 agentGas, uint256 deposit);
    /// @notice The agent key's code refused the coin, which stays in the account.
    event KeyNotPaid(address indexed signer, uint256 amount);
    event Approved(uint40 version, Approval approval);

    event SignerSet(uint40 version, address indexed signer);
    event Frozen(uint40 version);
    event Unfrozen(uint40 version);
    event Revoked(uint40 version);
    event OwnerSet(address indexed owner);
    event ExecutedAsOwner(address indexed target, uint256 value);
    /// @notice `asset` went to the owner. The EntryPoint's address stands for the deposit.
    event Withdrawn(address indexed asset, uint256 amount);
    /// @notice `asset` could not be sent, and is still in the account.
    event WithdrawalFailed(address indexed asset);
    event NftWithdrawn(address indexed collection, uint256 id);

    /// @notice The permission or the call's shape forbids it. An ABI-encoded `Verdict` follows the selector.
    error X402PolicyViolation();
    /// @notice A limit forbids it. An ABI-encoded `Verdict` follows the selector.
    error ConstraintViolated();
    /// @notice The target failed. An ABI-encoded `Verdict` follows the selector, then up to 256 bytes of its reply.
    error ExecutionFailed();

    error InvalidSigner(address signer);
    error NotEnoughGas();
    error NotRevoked(address account);
    error PermissionRevoked();
    error StaleVersion(uint40 named, uint40 current);
    error Unauthorized(address caller);

    // The agent. Each call's data comes in an envelope: `0xae915909 ‖ permissionId ‖ calldata`.

    /// @notice Makes one call, with the agent key as the sender.
    function executeAsAgent(address target, uint256 value, bytes calldata data) external;

    /// @notice Makes several calls, all or none, with the agent key as the sender.
    function executeBatchAsAgent(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas) external;

    /// @notice Makes one call for a UserOperation.
    function execute(address target, uint256 value, bytes calldata data) external;

    /// @notice Makes several calls, all or none, for a UserOperation.
    function executeBatch(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas) external;

    /// @notice ERC-4337 v0.6 validation. Charges the operation's maximum cost to the gas budget.
    function validateUserOp(UserOperation calldata operation, bytes32 hash, uint256 missingFunds)
        external
        returns (uint256 validationData);

    /// @notice Stops the agent until the owner unfreezes it. For the agent, the owner and the hub. The agent's own
    /// does nothing to an account that is frozen already.
    function freeze() external;

    // The owner, directly or through the hub.

    /// @notice Ends the permission for good.
    function revoke() external;

    /// @notice Sends all of each token, the deposit and the native balance to the owner.
    /// @dev An asset that fails is reported by `WithdrawalFailed`, and holds up no other. Each gets a fixed amount of
    /// gas, and the whole call reverts if that isn't there, so a low gas limit never skips one.
    function withdraw(address[] calldata tokens) external;

    /// @notice Sends up to `amount` of one asset to the owner, with all the gas there is, or reverts.
    /// @param asset A token, zero for the native balance, or the EntryPoint for the deposit.
    function withdrawAsset(address asset, uint256 amount) external;

    /// @notice Sends NFTs to the owner.
    function withdrawNfts(address collection, uint256[] calldata ids) external;

    /// @notice Makes any call from a revoked account, for what a withdrawal can't reach. For the owner directly.
    function executeAsOwner(address target, uint256 value, bytes calldata data) external returns (bytes memory);

    // The hub alone, which has checked the order: see `IHub`.

    function initialize(address agentKey, address permissionData, uint16 number, uint40 stops) external;
    function inherit(address[] calldata assets, Usage[] calldata usage, uint96 gasSpent) external;
    function fundGas(uint256 agentGas, uint256 deposit) external payable;
    function setLimits(uint40 version, address permissionData, bool renewGas) external;
    function renewGasBudget(uint40 version) external;
    function approve(uint40 version, Approval calldata approval, uint32 role) external;
    function rotate(address replaced, address agentKey) external;
    function unfreeze(uint40 version) external returns (bool isDone);
    function handOver(address newOwner, uint16 number) external;

    // Anyone.

    /// @notice Copies a stop of the owner's into the account, where ERC-4337 validation can see it.
    function copyStop() external;

    /// @notice Makes a daily gas budget whole again: once in a UTC day, and not while the agent is frozen.
    function renewDailyGas() external;

    /// @notice ERC-1271, for cheques alone, and only while the agent may act: see `ICheques`.
    function isValidSignature(bytes32 digest, bytes calldata signature) external view returns (bytes4);

    /// @notice Judges a batch by every rule that needs no execution. A single call is a batch of one.
    function explain(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas)
        external
        view
        returns (Verdict memory);

    /// @notice Judges a batch by executing it as the agent and undoing it. Meant for `eth_call`.
    /// @return verdict Exactly what execution would say.
    /// @return reply With `CallFailed`, up to 256 bytes of what the target answered.
    function simulate(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas)
        external
        returns (Verdict memory verdict, bytes memory reply);

    /// @notice The inside of `explain` and, with `perform`, of `simulate`. Always reverts, with the verdict.
    function rehearse(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas, bool perform)
        external;

    function contractsVersion() external pure returns (uint256);
    function hub() external view returns (address);
    function owner() external view returns (address);
    function signer() external view returns (address);
    function status() external view returns (Status memory);
    function usageOf(address asset) external view returns (Usage memory);

    /// @notice `keccak256("aegis-owner.agent" ‖ uint256 chain id ‖ account)`.
    function agentId() external view returns (bytes32);

    /// @notice `keccak256("aegis-owner.permission" ‖ uint256 chain id ‖ account)`.
    function permissionId() external view returns (bytes32);

    /// @notice Those that could be used now.
    function approvalsOf(address asset, address counterparty) external view returns (Approval[] memory);

    /// @notice The largest of those, or zeros.
    function approvalOf(address asset, address counterparty)
        external
        view
        returns (uint128 maxAmount, uint40 validUntil);
}
