// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibClone} from "solady/utils/LibClone.sol";
import {MAX_ACCOUNTS, Status} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IHub} from "../interfaces/IHub.sol";
import {IOldHub} from "../interfaces/IOld.sol";
import {IPermissions} from "../interfaces/IPermissions.sol";
import {IStatements} from "../interfaces/IStatements.sol";
import {IStops, stopsOf} from "../interfaces/IStops.sol";
import {deployed} from "../lib/Deployed.sol";

/// @title Which accounts are whose
abstract contract Registry is IHub {
    // The part of a clone's creation code that only returns the rest.
    uint256 private constant CLONE_CONSTRUCTOR_SIZE = 10;
    // ERC-1167's 45 bytes, the hub and the first owner.
    uint256 private constant CLONE_SIZE = 85;

    // In the order of the constructor's arguments, which is how script/artifacts.js tells them apart.
    address internal immutable AGENT_ACCOUNT;
    IStatements internal immutable STATEMENTS;
    IPermissions internal immutable PERMISSIONS;
    address internal immutable READER;
    IOldHub internal immutable OLD_HUB;

    mapping(address owner => address[]) internal _accounts;

    /// @dev The old hub may never be deployed on this network.
    constructor(address agentAccount, address statements, address permissions, address reader, address oldHub) {
        AGENT_ACCOUNT = deployed(agentAccount);
        STATEMENTS = IStatements(deployed(statements));
        PERMISSIONS = IPermissions(deployed(permissions));
        READER = deployed(reader);
        OLD_HUB = IOldHub(oldHub);
    }

    /// @inheritdoc IHub
    function accountsOf(address owner, uint256 start, uint256 count)
        external
        view
        returns (address[] memory accounts, uint256 total)
    {
        total = _accounts[owner].length;
        accounts = new address[](Math.min(count, Math.zeroFloorSub(total, start)));
        for (uint256 i; i < accounts.length; ++i) {
            accounts[i] = _accounts[owner][start + i];
        }
    }

    /// @inheritdoc IHub
    function accountAddress(address owner, bytes32 salt) public view returns (address) {
        return LibClone.predictDeterministicAddress(AGENT_ACCOUNT, _cloneArguments(owner), salt, address(this));
    }

    /// @inheritdoc IHub
    /// @dev Anyone can deploy the same code over storage of their choosing. Only the list tells ours from such a copy.
    function ownerOf(address account) public view returns (address) {
        if (!_hasOurCode(account)) return address(0);
        Status memory status = IAgentAccount(account).status();
        address[] storage accounts = _accounts[status.owner];
        return status.number < accounts.length && accounts[status.number] == account ? status.owner : address(0);
    }

    /// @dev Deploys the clone, lists it, and gives it its key and permission.
    function _deploy(address owner, uint40 epoch, bytes32 salt, address signer, address permissionData)
        internal
        returns (IAgentAccount)
    {
        IStops.Record memory record = _stops().mark(owner);
        if (epoch != record.epoch) revert StaleEpoch(epoch, record.epoch);
        address account = accountAddress(owner, salt);
        if (account.code.length != 0) revert AccountExists(account);
        uint16 number = _list(owner, LibClone.cloneDeterministic(AGENT_ACCOUNT, _cloneArguments(owner), salt));
        emit AccountCreated(owner, account, number, salt);
        IAgentAccount(account).initialize(signer, permissionData, number, record.count);
        return IAgentAccount(account);
    }

    function _list(address owner, address account) internal returns (uint16 number) {
        number = uint16(_accounts[owner].length);
        if (number >= MAX_ACCOUNTS) revert TooManyAccounts();
        _accounts[owner].push(account);
    }

    function _accountOf(address owner, address account) internal view returns (IAgentAccount) {
        if (ownerOf(account) != owner) revert NotOwnersAccount(owner, account);
        return IAgentAccount(account);
    }

    /// @dev An address that has it obeys this hub and behaves as we wrote, so it is safe to ask, to stop or to empty.
    function _hasOurCode(address account) internal view returns (bool) {
        // Solady's reader runs out of gas on code shorter than a clone's.
        if (account.code.length != CLONE_SIZE) return false;
        address firstOwner = address(bytes20(LibClone.argsOnClone(account, 20, 40)));
        bytes memory creationCode = LibClone.initCode(AGENT_ACCOUNT, _cloneArguments(firstOwner));
        return account.codehash == keccak256(LibBytes.slice(creationCode, CLONE_CONSTRUCTOR_SIZE));
    }

    /// @dev Returns how many stops the owner has had.
    function _requireEpoch(address owner, uint40 epoch) internal view returns (uint40) {
        (uint40 stops, uint40 current) = _stops().stopsAndEpoch(owner);
        if (epoch != current) revert StaleEpoch(epoch, current);
        return stops;
    }

    function _stops() internal view returns (IStops) {
        return stopsOf(address(this));
    }

    function _cloneArguments(address owner) private view returns (bytes memory) {
        return abi.encodePacked(address(this), owner);
    }
}
