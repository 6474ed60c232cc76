// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice Gives whatever reply it was told to, by selector: a hostile adapter, or a wallet.
contract Scripted {
    enum Manner {
        Returns,
        Reverts,
        BurnsGas
    }

    mapping(bytes4 => Manner) private _manners;
    mapping(bytes4 => bytes) private _replies;

    fallback(bytes calldata) external returns (bytes memory reply) {
        reply = _replies[msg.sig];
        Manner manner = _manners[msg.sig];
        assembly {
            if eq(manner, 1) { revert(add(reply, 32), mload(reply)) }
            if eq(manner, 2) { invalid() }
        }
    }

    function script(bytes4 selector, Manner manner, bytes calldata reply) external {
        (_manners[selector], _replies[selector]) = (manner, reply);
    }
}
