// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, Permission} from "../Types.sol";
import {IOwners} from "./IOwners.sol";
import {Code} from "./IPermissions.sol";
import {Statement} from "./IStatements.sol";

/// @title One per network, ownerless: creates accounts, carries an owner's orders to them, and lists them
/// @notice Unless it says otherwise, a function acts for `msg.sender` as the owner, or through `relay` for whoever
/// signed it. A plain transfer of zero to the hub is `freezeAll` for the sender. It also answers all of `IReader`.
/// `epoch` is the owner's on `Stops`, so that any stop voids the order.
interface IHub is IOwners {
    /// @notice An account, at the version that the owner saw when they gave the order.
    struct AccountAt {
        address account;
        uint40 version;
    }

    /// @notice A whole new permission for an account. Usage is kept, and so is the gas spent unless `renewGasBudget`.
    struct LimitChange {
        address account;
        uint40 version;
        Permission permission;
        bool renewGasBudget;
    }

    /// @notice A new agent key. `version` matters to `unfreeze` only, so that no freeze can block the rotation.
    /// @param replaced The key that the account must still have.
    struct Rotation {
        address account;
        address replaced;
        address signer;
        bool unfreeze;
        uint40 version;
    }

    /// @notice `account` was created as entry `number` of the owner's list.
    event AccountCreated(address indexed owner, address indexed account, uint256 number, bytes32 salt);
    /// @notice A freeze, revocation or withdrawal passed over an address that isn't one of the owner's accounts.
    event Skipped(address indexed owner, address indexed account);
    /// @notice An unfreezing passed over an account that has changed since, or is revoked. A rotation still took effect.
    event LeftFrozen(address indexed owner, address indexed account);
    /// @notice The owner's permissions may rest on `code` from `usableAt`, unless a stop comes first.
    event Trusted(address indexed owner, Code code, uint40 usableAt);
    /// @notice `account` succeeds `predecessor`, of version 1.
    event Moved(address indexed owner, address indexed predecessor, address indexed account);
    /// @notice A statement ran, as far as `progress`: see `progressOf`.
    event Relayed(address indexed owner, uint64 indexed nonce, uint256 progress);

    error AccountExists(address account);
    error DeadlineTooFar();

    error NoAccounts(address owner);

    error NotOwnersAccount(address owner, address account);
    error NotSignedByOwner();
    error StaleEpoch(uint40 named, uint40 current);
    error StaleVersion(uint40 named, uint40 current);
    error StaleVersionSum(uint256 given, uint256 current);
    error StatementExpired();
    error StatementUsed();
    error TooManyAccounts();
    error Unauthorized(address caller);
    error UntrustedCode(address target);
    error ValueRefused();

    /// @notice Deploys an account with its permission, and funds it as `fund` does.
    /// @param salt The app counts from zero, so that it can find coin that was sent ahead of an account.
    /// @param guardian Joins the owner's guardians, unless it is zero.
    function create(
        uint40 epoch,
        bytes32 salt,
        address signer,
        address guardian,
        Permission calldata permission,
        uint256 agentGas,
        uint256 deposit
    ) external payable returns (address account);

    /// @notice Gives `msg.value` to the account, which then pays `agentGas` to the agent key and `deposit` to the
    /// EntryPoint out of its balance.
    function fund(uint40 epoch, address account, uint256 agentGas, uint256 deposit) external payable;

    /// @notice Replaces permissions, all or none.
    function setLimits(LimitChange[] calldata changes) external;

    /// @notice Lets each account pay only `recipients`, all or none. The rest of its permission, its usage and the gas
    /// spent are kept. It refuses an empty list of accounts, and one that is repeated, revoked or expired.
    /// @param versionSum Of the versions that the owner saw. Each counts without its lowest bit, which only
    /// its agent's own freeze sets.
    function setRecipients(address[] calldata accounts, uint256 versionSum, address[] calldata recipients) external;

    /// @notice Makes each account's whole gas budget available again.
    function renewGasBudget(AccountAt[] calldata accounts) external;

    /// @notice Lets one held action through, beside any other approvals. For the owner, and within their role for a member.
    function approve(address account, uint40 version, Approval calldata approval) external;

    /// @notice Replaces agent keys.
    function rotate(Rotation[] calldata rotations) external;

    /// @notice Lets frozen agents act again. It passes over any that has changed since, and reports it.
    function unfreeze(AccountAt[] calldata accounts) external;

    /// @notice Ends permissions for good. With `sweep`, then withdraws as `withdraw` does.
    function revoke(address[] calldata accounts, bool sweep, address[] calldata tokens) external;

    /// @notice Sends each account's `tokens`, deposit and native balance to the owner: see `IAgentAccount.withdraw`.
    function withdraw(address[] calldata accounts, address[] calldata tokens) external;

    /// @notice Sends the owner up to `amount` of one asset: see `IAgentAccount.withdrawAsset`.
    function withdrawAmount(address account, address asset, uint256 amount) external;

    /// @notice Sends NFTs, such as liquidity positions, to the owner.
    function withdrawNfts(address account, address collection, uint256[] calldata ids) external;

    /// @notice Replaces the list of keys that may freeze the owner's agents, if it is still at `version`.
    function setGuardians(uint40 version, address[] calldata guardians) external;

    /// @notice Lets the owner's permissions rest on venues and feeds that weren't known at release, from 48 hours on. Any
    /// stop cancels that, but not for an account that has them already.
    function trust(uint40 epoch, Code[] calldata codes) external;

    /// @notice Gives each revoked account of the old hub a successor, with its key, limits and usage. It starts frozen,
    /// unless `move` has just seen its predecessor at work. Code that isn't known must be trusted first.
    function migrate(uint40 epoch, address[] calldata accounts) external;

    /// @notice Relays a `revocation` to the old hub, unless that is done, and then `statement`, which is a `migrate`.
    /// Both list the same accounts, and go as far as `upTo`. Anyone may call it.
    function move(
        Statement calldata revocation,
        bytes[] calldata revocationSignatures,
        Statement calldata statement,
        bytes[] calldata signatures,
        uint256 upTo
    ) external;

    /// @notice Carries out any order above for an owner who signed its words. Anyone may call it.
    /// @param signatures One for each of `IStatements.messages`: a key's, a wallet's by ERC-1271, or a Safe's co-signers'.
    /// @param upTo A revocation, withdrawal or migration stops before this index of its accounts, and a later call goes on from
    /// there. The greatest `uint256` is all of them.
    function relay(Statement calldata statement, bytes[] calldata signatures, uint256 upTo) external;

    /// @notice Zero for an unused nonce, the greatest `uint256` for a used one, and else how many accounts are done.
    function progressOf(address owner, uint64 nonce) external view returns (uint256);

    /// @notice Freezes some of `owner`'s agents. For the owner and their guardians.
    function freeze(address owner, address[] calldata accounts) external;

    /// @notice Stops all of `owner`'s agents but those of version 1. For the owner and their guardians.
    function freezeAll(address owner) external;

    /// @notice The version of this hub and of the accounts that it creates.
    function contractsVersion() external pure returns (uint256);

    /// @notice Where `create` puts, or has put, the account.
    function accountAddress(address owner, bytes32 salt) external view returns (address);

    /// @notice Up to `count` of the owner's accounts from index `start`, oldest first, and how many there are in all.
    /// One that has been handed over keeps its place.
    function accountsOf(address owner, uint256 start, uint256 count)
        external
        view
        returns (address[] memory accounts, uint256 total);

    /// @notice Zero for an address that this hub didn't create.
    function ownerOf(address account) external view returns (address);

    /// @notice From when the owner's permissions may rest on `code`, or zero.
    function trustedFrom(address owner, Code calldata code) external view returns (uint40);
}
