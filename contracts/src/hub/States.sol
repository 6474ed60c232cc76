// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibClone} from "solady/utils/LibClone.sol";
import {AssetLimit, ENTRY_POINT, Status, Usage} from "../Types.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IHub} from "../interfaces/IHub.sol";
import {Ids} from "../lib/Ids.sol";
import {PermissionData} from "../lib/PermissionData.sol";
import {Probe} from "../lib/Probe.sol";
import {Registry} from "./Registry.sol";

/// @title Reads many accounts in one call
abstract contract States is Registry {
    // So that a token which burns gas spoils its own balance and no more.
    uint256 private constant GAS_PER_BALANCE = 100_000;
    // ERC-1167's 45 bytes, the hub and the owner.
    uint256 private constant CLONE_SIZE = 85;

    /// @inheritdoc IHub
    function statesOf(address[] calldata accounts, address[] calldata extraTokens)
        external
        view
        returns (AccountState[] memory states, uint256 timestamp)
    {
        states = new AccountState[](accounts.length);
        for (uint256 i; i < accounts.length; ++i) {
            AccountState memory state = states[i];
            state.account = accounts[i];
            address owner = _claimedOwner(state.account);
            if (!_isAccountOf(owner, state.account)) continue;
            (state.exists, state.owner) = (true, owner);
            _readStatus(state);
            _readHoldings(state, extraTokens);
        }
        return (states, block.timestamp);
    }

    /// @dev Read from the code, so that an address which isn't ours is never called.
    function _claimedOwner(address account) private view returns (address) {
        // Solady's reader runs out of gas on code shorter than a clone's.
        if (account.code.length != CLONE_SIZE) return address(0);
        return address(bytes20(LibClone.argsOnClone(account, 20, 40)));
    }

    function _readStatus(AccountState memory state) private view {
        Status memory status = IAgentAccount(state.account).status();
        state.signer = status.signer;
        state.agentId = Ids.agentId(state.account);
        state.permissionId = Ids.permissionId(state.account);
        state.revoked = status.revoked;
        state.frozen = status.frozen;
        state.version = status.version;
        state.number = status.number;
        state.createdAt = status.createdAt;
        state.permission = PermissionData.unpack(PermissionData.read(status.permissionData));
        state.gasBudgetLeft = Math.zeroFloorSub(state.permission.gasBudget, status.gasSpent);
    }

    function _readHoldings(AccountState memory state, address[] calldata extraTokens) private view {
        AssetLimit[] memory assets = state.permission.assets;
        state.usage = new Usage[](assets.length);
        state.balances = new Balance[](assets.length + extraTokens.length);
        for (uint256 i; i < state.balances.length; ++i) {
            Balance memory balance = state.balances[i];
            balance.asset = i < assets.length ? assets[i].asset : extraTokens[i - assets.length];
            (balance.readable, balance.amount) = Probe.balanceOf(balance.asset, state.account, GAS_PER_BALANCE);
            if (i < assets.length) state.usage[i] = IAgentAccount(state.account).usageOf(balance.asset);
        }
        state.nativeBalance = state.account.balance;
        state.signerBalance = state.signer.balance;
        (, state.deposit) = Probe.balanceOf(ENTRY_POINT, state.account, gasleft());
    }
}
