// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, MAX_GUARDIANS, Permission, Status} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Registry} from "./Registry.sol";
import {Validation} from "./Validation.sol";

/// @title Carries out an owner's orders
/// @dev Each function trusts its caller to have established that `owner` gave the order.
///
/// An order that stops or empties accounts passes over any address that isn't the owner's, and reports it. It catches
/// no failure: our accounts refuse such an order only for lack of gas, and then the whole order must revert.
abstract contract Orders is Registry {
    function _create(address owner, bytes32 salt, address signer, Permission calldata permission)
        internal
        returns (address account)
    {
        uint16 number;
        (account, number) = _deploy(owner, salt);
        IAgentAccount(account).initialize(signer, _store(permission), number);
    }

    function _fund(address owner, address account, uint256 value, uint256 agentGas, uint256 deposit) internal {
        _accountOf(owner, account).fundGas{value: value}(agentGas, deposit);
    }

    function _setLimits(address owner, LimitChange[] calldata changes) internal {
        for (uint256 i; i < changes.length; ++i) {
            LimitChange calldata change = changes[i];
            _accountOf(owner, change.account)
                .setLimits(change.version, _store(change.permission), change.renewGasBudget);
        }
    }

    /// @dev Every version is read before any is advanced, so an account that is listed twice refuses its second turn.
    function _setRecipients(address owner, address[] calldata accounts, uint256 versionSum, address[] memory recipients)
        internal
    {
        if (accounts.length == 0) revert NoAccounts(owner);
        Status[] memory seen = new Status[](accounts.length);
        uint256 sum;
        for (uint256 i; i < accounts.length; ++i) {
            seen[i] = _accountOf(owner, accounts[i]).status();
            sum += seen[i].version;
        }
        if (sum != versionSum) revert StaleVersionSum(versionSum, sum);

        for (uint256 i; i < accounts.length; ++i) {
            Permission memory permission = PermissionData.unpack(PermissionData.read(seen[i].permissionData));
            permission.anyRecipient = false;
            permission.recipients = recipients;
            IAgentAccount(accounts[i]).setLimits(seen[i].version, _store(permission), false);
        }
    }

    function _renewGasBudget(address owner, AccountAt[] calldata accounts) internal {
        for (uint256 i; i < accounts.length; ++i) {
            _accountOf(owner, accounts[i].account).renewGasBudget(accounts[i].version);
        }
    }

    function _approve(address owner, address account, uint40 version, Approval calldata approval) internal {
        _accountOf(owner, account).approve(version, approval);
    }

    function _rotate(address owner, Rotation[] calldata rotations) internal {
        for (uint256 i; i < rotations.length; ++i) {
            Rotation calldata rotation = rotations[i];
            IAgentAccount account = _accountOf(owner, rotation.account);
            if (rotation.unfreeze) {
                if (account.status().version == rotation.version) account.unfreeze(rotation.version);
                else emit LeftFrozen(owner, rotation.account);
            }
            account.rotate(rotation.signer);
        }
    }

    function _unfreeze(address owner, AccountAt[] calldata accounts) internal {
        for (uint256 i; i < accounts.length; ++i) {
            _accountOf(owner, accounts[i].account).unfreeze(accounts[i].version);
        }
    }

    function _freeze(address owner, address[] calldata accounts) internal {
        bytes32 codeHash = _codeHashOf(owner);
        for (uint256 i; i < accounts.length; ++i) {
            if (_obeys(owner, accounts[i], codeHash)) IAgentAccount(accounts[i]).freeze();
        }
    }

    function _freezeAll(address owner) internal {
        address[] storage accounts = _accounts[owner];
        uint256 count = accounts.length;
        // Most likely the wrong wallet, whose holder must not believe that their agents have stopped.
        if (count == 0) revert NoAccounts(owner);
        for (uint256 i; i < count; ++i) {
            IAgentAccount(accounts[i]).freeze();
        }
    }

    /// @dev Every account is revoked before any token's code runs.
    function _revoke(address owner, address[] calldata accounts, bool sweep, address[] calldata tokens) internal {
        bytes32 codeHash = _codeHashOf(owner);
        for (uint256 i; i < accounts.length; ++i) {
            if (_obeys(owner, accounts[i], codeHash)) IAgentAccount(accounts[i]).revoke();
        }
        if (sweep) _withdraw(owner, accounts, tokens);
    }

    function _withdraw(address owner, address[] calldata accounts, address[] calldata tokens) internal {
        bytes32 codeHash = _codeHashOf(owner);
        for (uint256 i; i < accounts.length; ++i) {
            if (_obeys(owner, accounts[i], codeHash)) IAgentAccount(accounts[i]).withdraw(tokens);
        }
    }

    function _withdrawNfts(address owner, address account, address collection, uint256[] calldata ids) internal {
        _accountOf(owner, account).withdrawNfts(collection, ids);
    }

    function _setGuardians(address owner, address[] calldata guardians) internal {
        if (guardians.length > MAX_GUARDIANS) revert TooManyGuardians();
        _guardians[owner] = guardians;
        emit GuardiansSet(owner, guardians);
    }

    function _addGuardian(address owner, address guardian) internal {
        address[] storage guardians = _guardians[owner];
        if (guardians.length >= MAX_GUARDIANS) revert TooManyGuardians();
        guardians.push(guardian);
        emit GuardiansSet(owner, guardians);
    }

    function _store(Permission memory permission) private returns (address permissionData) {
        Validation.check(permission);
        return PermissionData.store(permission);
    }

    function _obeys(address owner, address account, bytes32 codeHash) private returns (bool) {
        if (account.codehash == codeHash) return true;
        emit Skipped(owner, account);
        return false;
    }
}
