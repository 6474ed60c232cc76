// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {vm} from "./Vm.sol";

/// @notice Signs each part of a statement as a wallet signs a text message.
function signParts(uint256 key, string[] memory parts) pure returns (bytes[] memory signatures) {
    signatures = new bytes[](parts.length);
    for (uint256 i; i < parts.length; ++i) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, ECDSA.toEthSignedMessageHash(bytes(parts[i])));
        signatures[i] = abi.encodePacked(r, s, v);
    }
}
