// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, Step} from "../Types.sol";
import {IAdapter} from "../interfaces/IAdapter.sol";
import {Context} from "./Args.sol";

/// @title What our own adapters share
abstract contract Adapter is IAdapter {
    /// @inheritdoc IAdapter
    function describe(address account, address[] calldata assets, Call calldata call)
        external
        view
        returns (Step memory)
    {
        return _describe(Context(account, assets, call.target, call.value), call.data);
    }

    /// @inheritdoc IAdapter
    function selectors() external pure returns (bytes32[2] memory) {
        return abi.decode(bytes.concat(_selectors(), new bytes(64)), (bytes32[2]));
    }

    /// @dev The selector is one of `_selectors`.
    function _describe(Context memory c, bytes calldata data) internal view virtual returns (Step memory);

    function _selectors() internal pure virtual returns (bytes memory);
}
