// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {NATIVE, Operation, Rule, Step} from "../Types.sol";
import {ILendingAdapter} from "../interfaces/IAdapter.sol";
import {Probe} from "../lib/Probe.sol";
import {Adapter} from "./Adapter.sol";
import {Args, Context, refuse, stepOf} from "./Args.sol";
import {Selectors} from "./Selectors.sol";

/// @title Aave v3's pool: supplying and withdrawing, and never borrowing
contract AaveV3Adapter is Adapter, ILendingAdapter {
    using Args for bytes;

    // The aToken is a reserve's ninth field.
    uint16 private constant RESERVE_WORDS = 9;

    /// @inheritdoc ILendingAdapter
    function receiptOf(address venue, address asset) external view returns (address) {
        bytes memory question = abi.encodeWithSignature("getReserveData(address)", asset);
        (bool ok, bytes memory reserve) = Probe.words(venue, question, RESERVE_WORDS, gasleft());
        if (!ok) refuse(Rule.UnknownCall);
        return address(uint160(uint256(LibBytes.load(reserve, 32 * (RESERVE_WORDS - 1)))));
    }

    /// @inheritdoc ILendingAdapter
    function worth(address, address, uint256 amount) external pure returns (uint256) {
        return amount;
    }

    function _selectors() internal pure override returns (bytes memory) {
        return bytes.concat(Selectors.SUPPLY, Selectors.REDEEM);
    }

    /// @dev Both begin (asset, amount, recipient).
    function _describe(Context memory c, bytes calldata data) internal pure override returns (Step memory step) {
        bool isSupply = data.selector() == Selectors.SUPPLY;
        data.expectWords(isSupply ? 4 : 3);
        step = stepOf(c, Operation.Redeem, data.addressAt(2), data.addressAt(0), 0);
        if (step.asset0 == NATIVE) refuse(Rule.UnknownCall);
        if (isSupply) (step.operation, step.amount0) = (Operation.Supply, data.word(1));
    }
}
