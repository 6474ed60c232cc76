// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @title Chance, from the fuzzer's seeds
abstract contract Dice {
    uint256 private _dice;

    /// @dev The fuzzer is fond of a few seeds, so each is mixed with all that came before.
    modifier rolls(uint256 seed) {
        _dice ^= seed;
        _;
    }

    function _below(uint256 bound) internal returns (uint256 roll) {
        assembly ("memory-safe") {
            mstore(0, sload(_dice.slot))
            roll := keccak256(0, 32)
            sstore(_dice.slot, roll)
        }
        return roll % bound;
    }

    function _chance(uint256 percent) internal returns (bool) {
        return _below(100) < percent;
    }
}
