// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, CONTRACTS_VERSION, Permission} from "./Types.sol";
import {Orders} from "./hub/Orders.sol";
import {Registry} from "./hub/Registry.sol";
import {Relay} from "./hub/Relay.sol";
import {States} from "./hub/States.sol";
import {IHub} from "./interfaces/IHub.sol";
import {IStatements} from "./interfaces/IStatements.sol";

/// @title One per network: creates accounts, carries an owner's orders to them, and lists them
/// @notice It has no admin, upgrade or fee, and holds no money. This file only establishes who gave an order.
contract Hub is Orders, Relay, States {
    constructor(address agentAccount, IStatements statements) Registry(agentAccount, statements) {}

    /// @notice A plain transfer of zero freezes all of the sender's agents, so any wallet app can stop them.
    receive() external payable {
        if (msg.value != 0) revert ValueRefused();
        _freezeAll(msg.sender);
    }

    /// @inheritdoc IHub
    function create(
        bytes32 salt,
        address signer,
        address guardian,
        Permission calldata permission,
        uint256 agentGas,
        uint256 deposit
    ) external payable returns (address account) {
        address owner = _giver();
        if (guardian != address(0) && !_isGuardian(owner, guardian)) _addGuardian(owner, guardian);
        account = _create(owner, salt, signer, permission);
        _fund(owner, account, msg.value, agentGas, deposit);
    }

    /// @inheritdoc IHub
    function fund(address account, uint256 agentGas, uint256 deposit) external payable {
        _fund(_giver(), account, msg.value, agentGas, deposit);
    }

    /// @inheritdoc IHub
    function setLimits(LimitChange[] calldata changes) external {
        _setLimits(_giver(), changes);
    }

    /// @inheritdoc IHub
    function setRecipients(address[] calldata accounts, uint256 versionSum, address[] calldata recipients) external {
        _setRecipients(_giver(), accounts, versionSum, recipients);
    }

    /// @inheritdoc IHub
    function renewGasBudget(AccountAt[] calldata accounts) external {
        _renewGasBudget(_giver(), accounts);
    }

    /// @inheritdoc IHub
    function approve(address account, uint40 version, Approval calldata approval) external {
        _approve(_giver(), account, version, approval);
    }

    /// @inheritdoc IHub
    function rotate(Rotation[] calldata rotations) external {
        _rotate(_giver(), rotations);
    }

    /// @inheritdoc IHub
    function unfreeze(AccountAt[] calldata accounts) external {
        _unfreeze(_giver(), accounts);
    }

    /// @inheritdoc IHub
    function revoke(address[] calldata accounts, bool sweep, address[] calldata tokens) external {
        _revoke(_giver(), accounts, sweep, tokens);
    }

    /// @inheritdoc IHub
    function withdraw(address[] calldata accounts, address[] calldata tokens) external {
        _withdraw(_giver(), accounts, tokens);
    }

    /// @inheritdoc IHub
    function withdrawNfts(address account, address collection, uint256[] calldata ids) external {
        _withdrawNfts(_giver(), account, collection, ids);
    }

    /// @inheritdoc IHub
    function setGuardians(address[] calldata guardians) external {
        _setGuardians(_giver(), guardians);
    }

    /// @inheritdoc IHub
    function freeze(address owner, address[] calldata accounts) external {
        _requireOwnerOrGuardian(owner);
        _freeze(owner, accounts);
    }

    /// @inheritdoc IHub
    function freezeAll(address owner) external {
        _requireOwnerOrGuardian(owner);
        _freezeAll(owner);
    }

    /// @inheritdoc IHub
    function contractsVersion() external pure returns (uint256) {
        return CONTRACTS_VERSION;
    }

    function _requireOwnerOrGuardian(address owner) private view {
        if (msg.sender != owner && !_isGuardian(owner, msg.sender)) revert NotGuardian(owner, msg.sender);
    }

    function _isGuardian(address owner, address key) private view returns (bool) {
        address[] storage guardians = _guardians[owner];
        for (uint256 i; i < guardians.length; ++i) {
            if (guardians[i] == key) return true;
        }
        return false;
    }
}
