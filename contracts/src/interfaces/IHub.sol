// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, Permission, Usage} from "../Types.sol";
import {Statement} from "./IStatements.sol";

/// @title One per network, ownerless: creates accounts, carries an owner's orders to them, and lists them
/// @notice Unless it says otherwise, a function acts for `msg.sender` as the owner, or through `relay` for whoever
/// signed it. A plain transfer of zero to the hub freezes all of the sender's accounts.
interface IHub {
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
    struct Rotation {
        address account;
        address signer;
        bool unfreeze;
        uint40 version;
    }

    /// @notice An account's holding. Where `readable` is false the amount is unknown, not zero.
    struct Balance {
        address asset;
        bool readable;
        uint256 amount;
    }

    /// @notice All there is to know of one account.
    /// @param exists False, with all else but `account` empty, for an address that this hub didn't create.
    /// @param usage One for each of `permission.assets`, in order.
    /// @param balances One for each of `permission.assets`, then one for each extra token asked for.
    /// @param deposit At the EntryPoint; zero on a network that has none.
    struct AccountState {
        address account;
        bool exists;
        address owner;
        address signer;
        bytes32 agentId;
        bytes32 permissionId;
        bool revoked;
        bool frozen;
        uint40 version;
        uint16 number;
        uint40 createdAt;
        Permission permission;
        Usage[] usage;
        Balance[] balances;
        uint256 nativeBalance;
        uint256 deposit;
        uint256 signerBalance;
        uint256 gasBudgetLeft;
    }

    /// @notice What is wrong with a permission.
    enum Flaw {
        UnknownAction,
        TooManyAssets,
        TooManyRecipients,
        TooManyVenues,
        DuplicateAsset,
        DuplicateVenue,
        SameBalanceTwice,
        VenueIsAsset,
        ZeroRecipient,
        RecipientsWithAnyone,
        SlippageAboveWhole,
        AlreadyExpired,
        BadHours
    }

    /// @notice `account` was created as entry `number` of the owner's list.
    event AccountCreated(address indexed owner, address indexed account, uint256 number, bytes32 salt);
    /// @notice A freeze, revocation or withdrawal passed over an address that isn't one of the owner's accounts.
    event Skipped(address indexed owner, address indexed account);
    /// @notice A rotation took effect, but its unfreeze named an old version and did not.
    event LeftFrozen(address indexed owner, address indexed account);
    /// @notice These are now the owner's only guardians.
    event GuardiansSet(address indexed owner, address[] guardians);
    /// @notice A statement ran, as far as `progress`: see `progressOf`.
    event Relayed(address indexed owner, uint64 indexed nonce, uint256 progress);

    error AccountExists(address account);
    error DeadlineTooFar();
    error InvalidPermission(Flaw flaw);
    error NoAccounts(address owner);
    error NotGuardian(address owner, address caller);
    error NotOwnersAccount(address owner, address account);
    error NotSignedByOwner();
    error StaleVersionSum(uint256 given, uint256 current);
    error StatementExpired();
    error StatementUsed();
    error TooManyAccounts();
    error TooManyGuardians();
    error ValueRefused();

    /// @notice Deploys an account with its permission, and funds it as `fund` does.
    /// @param guardian Joins the owner's guardians, unless it is zero.
    function create(
        bytes32 salt,
        address signer,
        address guardian,
        Permission calldata permission,
        uint256 agentGas,
        uint256 deposit
    ) external payable returns (address account);

    /// @notice Gives `msg.value` to the account, which then pays `agentGas` to the agent key and `deposit` to the
    /// EntryPoint out of its balance.
    function fund(address account, uint256 agentGas, uint256 deposit) external payable;

    /// @notice Replaces permissions, all or none.
    function setLimits(LimitChange[] calldata changes) external;

    /// @notice Lets each account pay only `recipients`, all or none. The rest of its permission, its usage and the gas
    /// spent are kept. It refuses an empty list of accounts, and one that is repeated, revoked or expired.
    /// @param versionSum Of the versions that the owner saw. Versions only grow, so a change to any of them changes it.
    function setRecipients(address[] calldata accounts, uint256 versionSum, address[] calldata recipients) external;

    /// @notice Makes each account's whole gas budget available again.
    function renewGasBudget(AccountAt[] calldata accounts) external;

    /// @notice Lets one held action through. It replaces any approval for the same asset and counterparty.
    function approve(address account, uint40 version, Approval calldata approval) external;

    /// @notice Replaces agent keys.
    function rotate(Rotation[] calldata rotations) external;

    /// @notice Lets frozen agents act again, all or none.
    function unfreeze(AccountAt[] calldata accounts) external;

    /// @notice Ends permissions for good. With `sweep`, then withdraws as `withdraw` does.
    function revoke(address[] calldata accounts, bool sweep, address[] calldata tokens) external;

    /// @notice Sends each account's `tokens`, deposit and native balance to the owner: see `IAgentAccount.withdraw`.
    function withdraw(address[] calldata accounts, address[] calldata tokens) external;

    /// @notice Sends NFTs, such as liquidity positions, to the owner.
    function withdrawNfts(address account, address collection, uint256[] calldata ids) external;

    /// @notice Replaces the list of keys that may freeze the owner's agents.
    function setGuardians(address[] calldata guardians) external;

    /// @notice Carries out any order above for an owner who signed its words. Anyone may call it.
    /// @param signatures One for each of `IStatements.messages`.
    /// @param upTo A revocation or withdrawal stops before this index of its accounts, and a later call goes on from
    /// there. The greatest `uint256` is all of them.
    function relay(Statement calldata statement, bytes[] calldata signatures, uint256 upTo) external;

    /// @notice Zero for an unused nonce, the greatest `uint256` for a used one, and else how many accounts are done.
    function progressOf(address owner, uint64 nonce) external view returns (uint256);

    /// @notice Freezes some of `owner`'s agents. For the owner and their guardians.
    function freeze(address owner, address[] calldata accounts) external;

    /// @notice Freezes all of `owner`'s agents. For the owner and their guardians.
    function freezeAll(address owner) external;

    /// @notice The version of this hub and of the accounts that it creates.
    function contractsVersion() external pure returns (uint256);

    /// @notice Where `create` puts, or has put, the account.
    function accountAddress(address owner, bytes32 salt) external view returns (address);

    /// @notice Up to `count` of the owner's accounts from index `start`, oldest first, and how many there are in all.
    function accountsOf(address owner, uint256 start, uint256 count)
        external
        view
        returns (address[] memory accounts, uint256 total);

    /// @notice The keys that may freeze the owner's agents.
    function guardiansOf(address owner) external view returns (address[] memory);

    /// @notice The state of each account, of any owner, and the block time at which it holds.
    function statesOf(address[] calldata accounts, address[] calldata extraTokens)
        external
        view
        returns (AccountState[] memory states, uint256 timestamp);
}
