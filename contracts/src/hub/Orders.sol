// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Approval, Permission, Status} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IHub} from "../interfaces/IHub.sol";
import {Code} from "../interfaces/IPermissions.sol";
import {Members} from "./Members.sol";

/// @title An owner's orders that make or change a permission
abstract contract Orders is Members {
    struct Trust {
        uint40 from;
        uint40 stops;
    }

    // Time for the owner, or a guardian on another machine, to notice what a lying computer had them sign.
    uint256 private constant TRUST_DELAY = 48 hours;

    mapping(bytes32 ownerAndCode => Trust) private _trusts;

    /// @inheritdoc IHub
    function create(
        uint40 epoch,
        bytes32 salt,
        address signer,
        address guardian,
        Permission calldata permission,
        uint256 agentGas,
        uint256 deposit
    ) external payable returns (address) {
        address owner = _giver();
        _requireNoMember(owner, signer);
        // Its stops would void every change to the owner's other agents.
        if (guardian == signer && guardian != address(0)) revert InvalidMember(signer);
        IAgentAccount account = _deploy(owner, epoch, salt, signer, _store(owner, permission, address(0)));
        if (guardian != address(0)) _stops().addGuardian(owner, guardian);
        account.fundGas{value: msg.value}(agentGas, deposit);
        return address(account);
    }

    /// @inheritdoc IHub
    function fund(uint40 epoch, address account, uint256 agentGas, uint256 deposit) external payable {
        address owner = _giver();
        _requireEpoch(owner, epoch);
        _accountOf(owner, account).fundGas{value: msg.value}(agentGas, deposit);
    }

    /// @inheritdoc IHub
    function setLimits(LimitChange[] calldata changes) external {
        address owner = _giver();
        for (uint256 i; i < changes.length; ++i) {
            LimitChange calldata change = changes[i];
            IAgentAccount account = _accountOf(owner, change.account);
            address data = _store(owner, change.permission, account.status().permissionData);
            account.setLimits(change.version, data, change.renewGasBudget);
        }
    }

    /// @inheritdoc IHub
    /// @dev Every version is read before any is advanced, so an account that is listed twice refuses its second turn.
    function setRecipients(address[] calldata accounts, uint256 versionSum, address[] calldata recipients) external {
        address owner = _giver();
        if (accounts.length == 0) revert NoAccounts(owner);
        Status[] memory seen = new Status[](accounts.length);
        uint256 sum;
        for (uint256 i; i < accounts.length; ++i) {
            seen[i] = _accountOf(owner, accounts[i]).status();
            sum += seen[i].version >> 1 << 1;
        }
        if (sum != versionSum) revert StaleVersionSum(versionSum, sum);
        for (uint256 i; i < accounts.length; ++i) {
            address data = PERMISSIONS.storeWithRecipients(seen[i].permissionData, recipients);
            IAgentAccount(accounts[i]).setLimits(seen[i].version, data, false);
        }
    }

    /// @inheritdoc IHub
    function renewGasBudget(AccountAt[] calldata accounts) external {
        address owner = _giver();
        for (uint256 i; i < accounts.length; ++i) {
            _accountOf(owner, accounts[i].account).renewGasBudget(accounts[i].version);
        }
    }

    /// @inheritdoc IHub
    function approve(address account, uint40 version, Approval calldata approval) external {
        address giver = _giver();
        address owner = ownerOf(account);
        if (owner == address(0)) revert NotOwnersAccount(giver, account);
        IAgentAccount(account).approve(version, approval, giver == owner ? 0 : _billMember(owner, giver, approval));
    }

    /// @inheritdoc IHub
    function rotate(Rotation[] calldata rotations) external {
        address owner = _giver();
        for (uint256 i; i < rotations.length; ++i) {
            Rotation calldata rotation = rotations[i];
            _requireNoMember(owner, rotation.signer);
            if (rotation.unfreeze) _unfreeze(owner, rotation.account, rotation.version);
            _accountOf(owner, rotation.account).rotate(rotation.replaced, rotation.signer);
        }
    }

    /// @inheritdoc IHub
    function unfreeze(AccountAt[] calldata accounts) external {
        address owner = _giver();
        for (uint256 i; i < accounts.length; ++i) {
            _unfreeze(owner, accounts[i].account, accounts[i].version);
        }
    }

    /// @inheritdoc IHub
    function trust(uint40 epoch, Code[] calldata codes) external {
        address owner = _giver();
        Trust memory given = Trust(uint40(block.timestamp + TRUST_DELAY), _requireEpoch(owner, epoch));
        // So that a stop which cancels this can't revert for want of an account.
        _stops().mark(owner);
        for (uint256 i; i < codes.length; ++i) {
            _trusts[keccak256(abi.encode(owner, codes[i]))] = given;
            emit Trusted(owner, codes[i], given.from);
        }
    }

    /// @inheritdoc IHub
    function trustedFrom(address owner, Code memory code) public view returns (uint40) {
        Trust storage given = _trusts[keccak256(abi.encode(owner, code))];
        (uint40 stops,) = _stops().stopsAndEpoch(owner);
        return given.stops == stops ? given.from : 0;
    }

    function _requireTrusted(address owner, Code[] memory codes) internal view {
        for (uint256 i; i < codes.length; ++i) {
            uint256 from = trustedFrom(owner, codes[i]);
            if (from == 0 || block.timestamp < from) revert UntrustedCode(codes[i].target);
        }
    }

    function _unfreeze(address owner, address account, uint40 version) private {
        if (!_accountOf(owner, account).unfreeze(version)) emit LeftFrozen(owner, account);
    }

    function _store(address owner, Permission calldata permission, address previous) private returns (address) {
        (address data, Code[] memory unknown) = PERMISSIONS.store(permission, previous);
        _requireTrusted(owner, unknown);
        return data;
    }
}
