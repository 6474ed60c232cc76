// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IHub} from "../interfaces/IHub.sol";
import {Relay} from "./Relay.sol";

/// @title Stops agents, and takes the money back
/// @dev An order for many accounts passes over any address that isn't the owner's, and reports it. It catches no
/// failure: our accounts refuse such an order only for lack of gas, and then the whole order must revert.
abstract contract Endings is Relay {
    /// @inheritdoc IHub
    function freeze(address owner, address[] calldata accounts) external {
        _stops().requireGuardian(owner, msg.sender);
        for (uint256 i; i < accounts.length; ++i) {
            if (_obeys(owner, accounts[i])) IAgentAccount(accounts[i]).freeze();
        }
    }

    /// @inheritdoc IHub
    function setGuardians(uint40 version, address[] calldata guardians) external {
        _stops().setGuardians(_giver(), version, guardians);
    }

    /// @inheritdoc IHub
    /// @dev Every account is revoked before any token's code runs.
    function revoke(address[] calldata accounts, bool sweep, address[] calldata tokens) external {
        address owner = _giver();
        for (uint256 i; i < accounts.length; ++i) {
            if (_obeys(owner, accounts[i])) IAgentAccount(accounts[i]).revoke();
        }
        if (sweep) _withdraw(owner, accounts, tokens);
    }

    /// @inheritdoc IHub
    function withdraw(address[] calldata accounts, address[] calldata tokens) external {
        _withdraw(_giver(), accounts, tokens);
    }

    /// @inheritdoc IHub
    function withdrawAmount(address account, address asset, uint256 amount) external {
        _accountOf(_giver(), account).withdrawAsset(asset, amount);
    }

    /// @inheritdoc IHub
    function withdrawNfts(address account, address collection, uint256[] calldata ids) external {
        _accountOf(_giver(), account).withdrawNfts(collection, ids);
    }

    /// @inheritdoc IHub
    function freezeAll(address owner) public {
        _stops().stopFor(owner, msg.sender);
    }

    function _withdraw(address owner, address[] calldata accounts, address[] calldata tokens) private {
        for (uint256 i; i < accounts.length; ++i) {
            if (_obeys(owner, accounts[i])) IAgentAccount(accounts[i]).withdraw(tokens);
        }
    }

    function _obeys(address owner, address account) private returns (bool) {
        if (_hasOurCode(account) && IAgentAccount(account).owner() == owner) return true;
        emit Skipped(owner, account);
        return false;
    }
}
