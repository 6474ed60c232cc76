// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, NATIVE, Rule, Verdict} from "./Types.sol";
import {Controls} from "./account/Controls.sol";
import {AccountBase} from "./account/AccountBase.sol";
import {UserOperations} from "./account/UserOperations.sol";
import {Withdrawals} from "./account/Withdrawals.sol";
import {IAgentAccount} from "./interfaces/IAgentAccount.sol";
import {IMeter} from "./interfaces/IMeter.sol";
import {IResolver} from "./interfaces/IResolver.sol";
import {Limits} from "./lib/Limits.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {Verdicts, deny} from "./lib/Verdicts.sol";

/// @title One agent's account
/// @notice The code behind every account, each an immutable clone of it. It has no upgrade and no delegatecall, and it
/// signs nothing but cheques that it has been billed for.
contract AgentAccount is Controls, Withdrawals, UserOperations {
    constructor(IResolver resolver, IMeter meter) AccountBase(resolver, meter) {}

    /// @dev Empty, since WETH pays out with only 2,300 gas.
    receive() external payable {}

    /// @dev The resolver answers `IToolViews`. What it doesn't know reverts.
    fallback() external {
        _askResolver();
    }

    /// @inheritdoc IAgentAccount
    function executeAsAgent(address target, uint256 value, bytes calldata data) external {
        _requireAgent();
        _run(_single(target, value, data));
    }

    /// @inheritdoc IAgentAccount
    function executeBatchAsAgent(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas)
        external
    {
        _requireAgent();
        _run(_batch(targets, values, datas));
    }

    /// @inheritdoc IAgentAccount
    function simulate(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas)
        external
        returns (Verdict memory, bytes memory)
    {
        (, bytes memory outcome) = address(this).call(abi.encodeCall(this.rehearse, (targets, values, datas, true)));
        return Verdicts.parse(outcome);
    }

    /// @inheritdoc IAgentAccount
    /// @dev Open to anyone, because no path through it returns.
    function rehearse(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas, bool perform)
        external
    {
        Call[] memory calls = _batch(targets, values, datas);
        if (perform) _run(calls);
        else _judge(PermissionData.read(_permissionData), calls, false);
        deny(Rule.None);
    }

    /// @inheritdoc IAgentAccount
    function explain(address[] calldata targets, uint256[] calldata values, bytes[] calldata datas)
        external
        view
        returns (Verdict memory verdict)
    {
        (, bytes memory outcome) =
            address(this).staticcall(abi.encodeCall(this.rehearse, (targets, values, datas, false)));
        (verdict,) = Verdicts.parse(outcome);
    }

    /// @inheritdoc IAgentAccount
    /// @dev Not during the agent's own call, whose balance checks would take the cheque for that call's outflow.
    function isValidSignature(bytes32 digest, bytes calldata signature) external view returns (bytes4) {
        Rule standing = Limits.standing(PermissionData.read(_permissionData), _revoked, _frozen || _isStopped());
        bool isValid = standing == Rule.None && !_executing && METER.honours(address(this), _era, digest, signature);
        return isValid ? this.isValidSignature.selector : bytes4(type(uint32).max);
    }

    /// @notice Accepts any NFT, so that a liquidity position can be moved in.
    function onERC721Received(address, address, uint256, bytes calldata) external pure returns (bytes4) {
        return this.onERC721Received.selector;
    }

    function _requireAgent() private view {
        if (msg.sender != _signer) deny(Rule.NotAgent, 0, NATIVE, msg.sender);
    }
}
