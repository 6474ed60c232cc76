// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibCall} from "solady/utils/LibCall.sol";
import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";
import {ENTRY_POINT, NATIVE} from "../Types.sol";
import {IERC20, IERC721, IEntryPoint} from "../interfaces/External.sol";
import {IAgentAccount} from "../interfaces/IAgentAccount.sol";
import {AccountBase} from "./AccountBase.sol";

/// @title Takes the money back
/// @dev But for `executeAsOwner`, nothing here depends on the permission's state or goes anywhere but to the owner.
abstract contract Withdrawals is AccountBase {
    // Room for the dearest common transfer, an Aave deposit token's. A dearer one takes `withdrawAsset`.
    uint256 private constant GAS_PER_ASSET = 300_000;
    // A call forwards at most 63/64 of the gas, and costs a little to make.
    uint256 private constant GAS_BEFORE_ASSET = GAS_PER_ASSET * 64 / 63 + 5_000;

    /// @inheritdoc IAgentAccount
    function withdraw(address[] calldata tokens) external {
        _requireOwnerOrHub();
        for (uint256 i; i < tokens.length; ++i) {
            _sweep(tokens[i]);
        }
        if (ENTRY_POINT.code.length != 0) _sweep(ENTRY_POINT);
        _sweep(NATIVE);
    }

    /// @inheritdoc IAgentAccount
    function withdrawAsset(address asset, uint256 amount) external {
        if (msg.sender != address(this)) _requireOwnerOrHub();
        // The EntryPoint reports a deposit as a token does a balance.
        amount = Math.min(amount, asset == NATIVE ? address(this).balance : IERC20(asset).balanceOf(address(this)));
        if (amount == 0) return;
        emit Withdrawn(asset, amount);
        if (asset == NATIVE) SafeTransferLib.safeTransferETH(owner(), amount);
        else if (asset == ENTRY_POINT) IEntryPoint(ENTRY_POINT).withdrawTo(owner(), amount);
        else SafeTransferLib.safeTransfer(asset, owner(), amount);
    }

    /// @inheritdoc IAgentAccount
    function withdrawNfts(address collection, uint256[] calldata ids) external {
        _requireOwnerOrHub();
        for (uint256 i; i < ids.length; ++i) {
            emit NftWithdrawn(collection, ids[i]);
            IERC721(collection).transferFrom(address(this), owner(), ids[i]);
        }
    }

    /// @inheritdoc IAgentAccount
    /// @dev On a live account it could leave an allowance for the agent to use.
    function executeAsOwner(address target, uint256 value, bytes calldata data) external returns (bytes memory) {
        if (msg.sender != owner()) revert Unauthorized(msg.sender);
        if (!_revoked) revert NotRevoked(address(this));
        emit ExecutedAsOwner(target, value);
        (bool ok, bytes memory reply) = target.call{value: value}(data);
        if (!ok) LibCall.bubbleUpRevert(reply);
        return reply;
    }

    /// @dev A call of its own contains whatever the asset does: revert, return nonsense or burn all its gas.
    function _sweep(address asset) private {
        bytes memory call = abi.encodeCall(this.withdrawAsset, (asset, type(uint256).max));
        if (gasleft() < GAS_BEFORE_ASSET) revert NotEnoughGas();
        (bool ok,,) = LibCall.tryCall(address(this), 0, GAS_PER_ASSET, 0, call);
        if (!ok) emit WithdrawalFailed(asset);
    }
}
