// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibTransient} from "solady/utils/LibTransient.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IHub} from "../interfaces/IHub.sol";
import {IOldAccount} from "../interfaces/IOld.sol";
import {IPermissions} from "../interfaces/IPermissions.sol";
import {IStatements, Statement} from "../interfaces/IStatements.sol";
import {Orders} from "./Orders.sol";

/// @title Moves agents here from version 1
/// @dev The key, limits and usage are read from the revoked account, and never taken from the order. The successor's salt
/// is its predecessor's address, so there is only one.
abstract contract Moves is Orders {
    using LibTransient for LibTransient.TUint256;

    // The accounts that were unrevoked when this transaction's `move` began. A statement names agents by number, and
    // must not bring back to work one whose key was stolen long ago.
    uint256 private constant SEEN_LIVE = uint256(keccak256("aegis-owner.seen-live"));

    /// @inheritdoc IHub
    function move(
        Statement calldata revocation,
        bytes[] calldata revocationSignatures,
        Statement calldata statement,
        bytes[] calldata signatures,
        uint256 upTo
    ) external {
        if (bytes4(statement.order) != IHub.migrate.selector) {
            revert IStatements.NoWords();
        }
        _noteLive(statement, upTo);
        if (OLD_HUB.progressOf(revocation.owner, revocation.nonce) < upTo) {
            OLD_HUB.relay(revocation, revocationSignatures, upTo);
        }
        relay(statement, signatures, upTo);
    }

    /// @inheritdoc IHub
    function migrate(uint40 epoch, address[] calldata accounts) external {
        address owner = _giver();
        for (uint256 i; i < accounts.length; ++i) {
            IPermissions.Legacy memory old = PERMISSIONS.inherit(OLD_HUB, owner, accounts[i]);
            _requireNoMember(owner, old.signer);
            // Version 1's sentences don't warn of unknown code.
            _requireTrusted(owner, old.unknown);
            bytes32 salt = bytes32(uint256(uint160(accounts[i])));
            IAgentAccount account = _deploy(owner, epoch, salt, old.signer, old.permissionData);
            account.inherit(old.assets, old.usage, old.gasSpent);
            if (old.frozen || _seenLive(accounts[i]).get() == 0) account.freeze();
            emit Moved(owner, accounts[i], address(account));
        }
    }

    /// @dev An address that isn't one of the old hub's may say anything here, since `migrate` then refuses it.
    function _noteLive(Statement calldata statement, uint256 upTo) private {
        (, address[] memory accounts) = abi.decode(statement.order[4:], (uint40, address[]));
        for (uint256 i = progressOf[statement.owner][statement.nonce]; i < accounts.length && i < upTo; ++i) {
            if (!IOldAccount(accounts[i]).status().revoked) _seenLive(accounts[i]).set(1);
        }
    }

    function _seenLive(address account) private pure returns (LibTransient.TUint256 storage) {
        return LibTransient.tUint256(SEEN_LIVE ^ uint160(account));
    }
}
