// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";
import {Approval, ENTRY_POINT, Rule, Usage} from "../Types.sol";
import {IEntryPoint} from "../interfaces/External.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {IMeter} from "../interfaces/IMeter.sol";
import {Limits} from "../lib/Limits.sol";
import {GAS_IS_DAILY, PermissionData} from "../lib/PermissionData.sol";
import {advanced} from "../lib/Serials.sol";
import {deny} from "../lib/Verdicts.sol";
import {AccountBase} from "./AccountBase.sol";

/// @title Changes to what the agent may do
/// @dev An order that widens anything names the version that the owner saw, so any later change, freeze or stop voids
/// it. An order that stops the agent or replaces its key names none, so no freeze can block it. The agent's own freeze
/// only sets the version's lowest bit, which a change of limits ignores: the agent can't veto those.
abstract contract Controls is AccountBase {
    using PermissionData for bytes;

    // Enough for a wallet's code to take the coin, and little for a relayer to lose.
    uint256 private constant GAS_FOR_KEY = 50_000;
    // A call forwards at most 63/64 of the gas, and costs something to make.
    uint256 private constant GAS_BEFORE_KEY = GAS_FOR_KEY * 64 / 63 + 15_000;

    /// @inheritdoc IAgentAccount
    /// @dev The hub calls this once, in the call that deploys the clone. Its events name version zero.
    function initialize(address agentKey, address permissionData, uint16 number, uint40 stops) external {
        _requireHub();
        (_createdAt, _number, _stops) = (uint32(block.timestamp), number, stops);
        _setSigner(agentKey);
        _setPermission(permissionData);
        emit SignerSet(0, agentKey);
        emit LimitsSet(0, permissionData);
    }

    /// @inheritdoc IAgentAccount
    function inherit(address[] calldata assets, Usage[] calldata usage, uint96 gasSpent) external {
        _requireHub();
        for (uint256 i; i < assets.length; ++i) {
            _usage[assets[i]] = StoredUsage(usage[i].today, usage[i].total, usage[i].countToday, uint32(Limits.today()));
        }
        _gasSpent = gasSpent;
    }

    /// @inheritdoc IAgentAccount
    function fundGas(uint256 agentGas, uint256 deposit) external payable {
        _requireLiveOrder();
        if (agentGas == 0 && deposit == 0) return;
        if (Math.saturatingAdd(agentGas, deposit) > address(this).balance) revert SafeTransferLib.ETHTransferFailed();
        if (deposit != 0) IEntryPoint(ENTRY_POINT).depositTo{value: deposit}(address(this));
        if (agentGas != 0 && !_payKey(agentGas)) {
            emit KeyNotPaid(_signer, agentGas);
            agentGas = 0;
        }
        emit GasFunded(_signer, agentGas, deposit);
    }

    /// @inheritdoc IAgentAccount
    function setLimits(uint40 version, address permissionData, bool renewGas) external {
        // Something that the agent calls may relay the order. Its batch must not be judged by two permissions.
        if (_executing) deny(Rule.Reentered);
        _acceptChange(version);
        _setPermission(permissionData);
        emit LimitsSet(_version(), permissionData);
        if (renewGas) _renewGasBudget();
    }

    /// @inheritdoc IAgentAccount
    function renewGasBudget(uint40 version) external {
        _acceptChange(version);
        _renewGasBudget();
    }

    /// @inheritdoc IAgentAccount
    function renewDailyGas() external {
        if (!PermissionData.read(_permissionData).has(GAS_IS_DAILY) || _gasRenewedOn == Limits.today()) {
            deny(Rule.GasBudget);
        }
        if (_revoked) deny(Rule.Revoked);
        if (_frozen || _isStopped()) deny(Rule.Frozen);
        _renewGasBudget();
    }

    /// @inheritdoc IAgentAccount
    /// @dev It advances no version, so approvals void neither each other nor an order that co-signers are passing round.
    function approve(uint40 version, Approval calldata approval, uint32 role) external {
        _requireLiveOrder();
        if (version != _version()) revert StaleVersion(version, _version());
        if (_frozen || _isStopped()) deny(Rule.Frozen);
        METER.approve(IMeter.OpenApproval(approval, _era, role));
        emit Approved(version, approval);
    }

    /// @inheritdoc IAgentAccount
    function unfreeze(uint40 version) external returns (bool) {
        _requireHub();
        if (_revoked || version != _version()) return false;
        _frozen = false;
        (_stops,) = _stopsAndEpoch();
        _beginEra();
        // A UserOperation has no deadline. This ends the one that has waited since before the freeze.
        if (_gasBudget != 0 && ENTRY_POINT.code.length != 0) IEntryPoint(ENTRY_POINT).incrementNonce(0);
        emit Unfrozen(_version());
        return true;
    }

    /// @inheritdoc IAgentAccount
    function rotate(address replaced, address agentKey) external {
        _requireLiveOrder();
        if (replaced != _signer) revert InvalidSigner(replaced);
        _rotatedInThisTransaction = true;
        _beginEra();
        _setSigner(agentKey);
        emit SignerSet(_version(), agentKey);
    }

    /// @inheritdoc IAgentAccount
    function handOver(address newOwner, uint16 number) external {
        _requireHub();

        (_handedOver, _laterOwner, _number) = (true, newOwner, number);
        emit OwnerSet(newOwner);
        _freeze();
    }

    /// @inheritdoc IAgentAccount
    function freeze() external {
        if (msg.sender != _signer) {
            _requireOwnerOrHub();
            return _freeze();
        }
        copyStop();
        if (_frozen || _revoked) return;
        (_frozen, _changes) = (true, _changes | 1);
        emit Frozen(_version());
    }

    /// @inheritdoc IAgentAccount
    function revoke() external {
        _requireOwnerOrHub();
        if (_revoked) return;
        (_revoked, _changes) = (true, advanced(_changes));
        emit Revoked(_version());
    }

    /// @inheritdoc IAgentAccount
    /// @dev It changes no version, so that a stranger can't void an unfreezing with it.
    function copyStop() public {
        if (_isStopped()) _frozen = true;
    }

    function _freeze() private {
        if (_revoked) return;
        (_frozen, _changes) = (true, advanced(_changes));
        emit Frozen(_version());
    }

    function _acceptChange(uint40 version) private {
        _requireLiveOrder();
        if (version | 1 != _version() | 1) revert StaleVersion(version, _version());
        _changes = advanced(_changes);
    }

    /// @dev Nothing is approved or written while the agent is frozen, and nothing from before outlives this.
    function _beginEra() private {
        _changes = advanced(_changes);
        ++_era;
    }

    function _payKey(uint256 amount) private returns (bool) {
        // Else a relayer could skip the payment, and use the statement up.
        if (gasleft() < GAS_BEFORE_KEY) revert NotEnoughGas();
        return SafeTransferLib.trySafeTransferETH(_signer, amount, GAS_FOR_KEY);
    }

    function _setSigner(address agentKey) private {
        if (agentKey == address(0) || agentKey == owner()) revert InvalidSigner(agentKey);
        _signer = agentKey;
    }

    function _setPermission(address permissionData) private {
        bytes memory terms = PermissionData.read(permissionData);
        (_permissionData, _validUntil, _gasBudget) = (permissionData, terms.validUntil(), terms.gasBudget());
        if (terms.has(GAS_IS_DAILY)) _gasRenewedOn = uint32(Limits.today());
    }

    function _renewGasBudget() private {
        (_gasSpent, _gasRenewedOn) = (0, uint32(Limits.today()));
        emit GasBudgetRenewed(_version());
    }

    function _requireLiveOrder() private view {
        _requireHub();
        if (_revoked) revert PermissionRevoked();
    }
}
