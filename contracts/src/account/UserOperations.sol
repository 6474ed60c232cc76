// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {ENTRY_POINT, NATIVE, Rule, Verdict} from "../Types.sol";
import {UserOperation} from "../interfaces/External.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {deny} from "../lib/Verdicts.sol";
import {Execution} from "./Execution.sol";

/// @title The bundler route: ERC-4337 v0.6
/// @dev Validation obeys ERC-7562: it reads no clock and no storage but the account's. So it settles only who may
/// spend gas, and how much. The calls themselves are judged in execution, exactly as on the direct route. It can't
/// see a stop either, until someone calls `copyStop`.
abstract contract UserOperations is Execution {
    uint256 private constant SIGNATURE_FAILED = 1;

    /// @inheritdoc IAgentAccount
    function validateUserOp(UserOperation calldata operation, bytes32 hash, uint256 missingFunds)
        external
        returns (uint256 validationData)
    {
        if (msg.sender != ENTRY_POINT) revert Unauthorized(msg.sender);
        if (_revoked) deny(Rule.Revoked);
        if (_frozen) deny(Rule.Frozen);
        if (operation.paymasterAndData.length != 0) deny(Rule.PaymasterRefused);
        // With one sequence of nonces, an unfreezing can end the operation that waits.
        if (operation.nonce >> 64 != 0) deny(Rule.BadBatch);
        bytes4 selector = bytes4(operation.callData);
        if (selector != this.execute.selector && selector != this.executeBatch.selector) deny(Rule.UnknownCall);

        address recovered = ECDSA.tryRecoverCalldata(ECDSA.toEthSignedMessageHash(hash), operation.signature);
        bool isSigned = recovered != address(0) && recovered == _signer;
        _chargeGas(operation, isSigned);
        // The EntryPoint checks that it was paid, and says so better than we could.
        if (missingFunds != 0) LibCall.tryCall(ENTRY_POINT, missingFunds, type(uint256).max, 0, "");
        return uint256(_validUntil) << 160 | (isSigned ? 0 : SIGNATURE_FAILED);
    }

    /// @inheritdoc IAgentAccount
    function execute(address target, uint256 value, bytes calldata data) external {
        _requireValidatedOperation();
        _run(_single(target, value, data));
    }

    /// @inheritdoc IAgentAccount
    function executeBatch(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas) external {
        _requireValidatedOperation();
        _run(_batch(targets, values, datas));
    }

    /// @dev Bills the most that the EntryPoint could take, since an agent that bundles for itself can take all of it.
    /// Bundlers estimate with huge gas limits, which void the signature. The EntryPoint never runs such an operation,
    /// so it is spared the budget check, though not the write, whose gas the estimate must include.
    function _chargeGas(UserOperation calldata operation, bool isSigned) private {
        if (_gasBudget == 0) deny(Rule.GasBudget);
        uint256 cost = (operation.callGasLimit + operation.verificationGasLimit + operation.preVerificationGas)
            * operation.maxFeePerGas;
        uint256 left = Math.zeroFloorSub(_gasBudget, _gasSpent);
        if (isSigned && cost > left) deny(Verdict(Rule.GasBudget, 0, NATIVE, ENTRY_POINT, cost, left, 0));
        _gasSpent += uint96(Math.min(cost, left));
    }

    /// @dev A bundle validates all its operations before it runs any, and an earlier one may carry the owner's order to
    /// rotate the key. What the old key signed must not run after that.
    function _requireValidatedOperation() private view {
        if (msg.sender != ENTRY_POINT) deny(Rule.NotAgent, 0, NATIVE, msg.sender);
        if (_rotatedInThisTransaction) deny(Rule.NotAgent);
    }
}
