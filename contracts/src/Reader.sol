// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {AssetLimit, ENTRY_POINT, Status, Usage} from "./Types.sol";
import {IAgentAccount} from "./interfaces/IAgentAccount.sol";
import {IHub} from "./interfaces/IHub.sol";
import {IMeter} from "./interfaces/IMeter.sol";
import {IOwners} from "./interfaces/IOwners.sol";
import {IReader} from "./interfaces/IReader.sol";
import {IStops, stopsOf} from "./interfaces/IStops.sol";
import {deployed} from "./lib/Deployed.sol";
import {Ids} from "./lib/Ids.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {Probe} from "./lib/Probe.sol";
import {Packing} from "./permissions/Packing.sol";

/// @title Reads many accounts in one call
/// @dev The hub passes the question on, so the hub here is always `msg.sender`. Enforcement uses none of this.
contract Reader is IReader {
    // So that a token which burns gas spoils its own balance and no more.
    uint256 private constant GAS_PER_BALANCE = 100_000;

    IMeter private immutable METER;

    constructor(address meter) {
        METER = IMeter(deployed(meter));
    }

    /// @inheritdoc IReader
    function statesOf(address[] calldata accounts, address[] calldata extraTokens)
        external
        view
        returns (AccountState[] memory states, uint256 timestamp)
    {
        states = new AccountState[](accounts.length);
        for (uint256 i; i < accounts.length; ++i) {
            AccountState memory state = states[i];
            state.account = accounts[i];
            state.owner = IHub(msg.sender).ownerOf(state.account);
            if (state.owner == address(0)) continue;
            state.exists = true;
            _readStatus(state);
            _readHoldings(state, extraTokens);
            (, state.epoch) = stopsOf(msg.sender).stopsAndEpoch(state.owner);
            IOwners.Succession memory succession = IHub(msg.sender).successionOf(state.owner);
            (state.heir, state.handoverAt) = (succession.heir, succession.readyAt);
        }
        return (states, block.timestamp);
    }

    /// @inheritdoc IReader
    function ownerState(address owner)
        external
        view
        returns (IStops.Record memory, address[] memory, IOwners.Team memory)
    {
        return (stopsOf(msg.sender).recordOf(owner), guardiansOf(owner), IHub(msg.sender).teamOf(owner));
    }

    /// @inheritdoc IReader
    function guardiansOf(address owner) public view returns (address[] memory) {
        return stopsOf(msg.sender).guardiansOf(owner);
    }

    function _readStatus(AccountState memory state) private view {
        Status memory status = IAgentAccount(state.account).status();
        state.signer = status.signer;
        state.agentId = Ids.agentId(state.account);
        state.permissionId = Ids.permissionId(state.account);
        state.revoked = status.revoked;
        state.frozen = status.frozen;
        state.stopUncopied = status.stopUncopied;
        state.version = status.version;
        state.number = status.number;
        state.createdAt = status.createdAt;
        state.permission = Packing.unpack(PermissionData.read(status.permissionData));
        state.gasBudgetLeft = Math.zeroFloorSub(state.permission.gasBudget, status.gasSpent);
        if (state.permission.budgets.length == 0) return;
        state.budgetsSpent = METER.spentOf(state.account, status.permissionData);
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
