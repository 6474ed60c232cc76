// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibClone} from "solady/utils/LibClone.sol";
import {MAX_ACCOUNTS} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IHub} from "../interfaces/IHub.sol";
import {IStatements} from "../interfaces/IStatements.sol";

/// @title Which accounts and guardians are whose
abstract contract Registry is IHub {
    // The part of a clone's creation code that only returns the rest.
    uint256 private constant CLONE_CONSTRUCTOR_SIZE = 10;

    // In the order of the constructor's arguments, which is how script/artifacts.js tells them apart.
    address internal immutable AGENT_ACCOUNT;
    IStatements internal immutable STATEMENTS;

    mapping(address owner => address[]) internal _accounts;
    mapping(address owner => address[]) internal _guardians;

    constructor(address agentAccount, IStatements statements) {
        AGENT_ACCOUNT = agentAccount;
        STATEMENTS = statements;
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
    function guardiansOf(address owner) external view returns (address[] memory) {
        return _guardians[owner];
    }

    /// @inheritdoc IHub
    function accountAddress(address owner, bytes32 salt) public view returns (address) {
        return LibClone.predictDeterministicAddress(AGENT_ACCOUNT, _cloneArguments(owner), salt, address(this));
    }

    /// @dev Deploys the clone, and adds it to the owner's list as entry `number`.
    function _deploy(address owner, bytes32 salt) internal returns (address account, uint16 number) {
        uint256 count = _accounts[owner].length;
        if (count >= MAX_ACCOUNTS) revert TooManyAccounts();
        account = accountAddress(owner, salt);
        if (account.code.length != 0) revert AccountExists(account);
        _accounts[owner].push(LibClone.cloneDeterministic(AGENT_ACCOUNT, _cloneArguments(owner), salt));
        emit AccountCreated(owner, account, count, salt);
        return (account, uint16(count));
    }

    /// @dev The code hash that all of an owner's accounts share. An address that has it obeys that owner and this hub,
    /// and behaves as we wrote, so it is safe to stop or to empty.
    function _codeHashOf(address owner) internal view returns (bytes32) {
        bytes memory creationCode = LibClone.initCode(AGENT_ACCOUNT, _cloneArguments(owner));
        return keccak256(LibBytes.slice(creationCode, CLONE_CONSTRUCTOR_SIZE));
    }

    /// @dev Anyone can deploy the same code over storage of their choosing. Only the list tells ours from such a copy.
    function _isAccountOf(address owner, address account) internal view returns (bool) {
        if (account.codehash != _codeHashOf(owner)) return false;
        uint256 number = IAgentAccount(account).status().number;
        return number < _accounts[owner].length && _accounts[owner][number] == account;
    }

    function _accountOf(address owner, address account) internal view returns (IAgentAccount) {
        if (!_isAccountOf(owner, account)) revert NotOwnersAccount(owner, account);
        return IAgentAccount(account);
    }

    function _cloneArguments(address owner) private view returns (bytes memory) {
        return abi.encodePacked(address(this), owner);
    }
}
