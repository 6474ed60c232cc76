// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {NATIVE} from "../../../src/Types.sol";
import {UserOperation} from "../../../src/interfaces/External.sol";
import {Flow, Witness} from "./Witness.sol";

/// @notice An owner, agent key, guardian or payee. It has code, as any key may, so it can act in the middle of a call.
/// It is also an ERC-4337 account and paymaster that accepts everything.
contract Actor {
    Witness private immutable WITNESS = Witness(msg.sender);

    receive() external payable {
        WITNESS.note(msg.sender, Flow.Paid, NATIVE, address(this), msg.value);
        WITNESS.intrude();
    }

    /// @dev The gas is bounded so that a token which burns it all leaves the test some.
    function send(address target, uint256 value, bytes calldata data) external returns (bool, bytes memory) {
        return target.call{value: value, gas: 20_000_000}(data);
    }

    function validateUserOp(UserOperation calldata, bytes32, uint256) external pure returns (uint256) {
        return 0;
    }

    function validatePaymasterUserOp(UserOperation calldata, bytes32, uint256)
        external
        pure
        returns (bytes memory, uint256)
    {
        return ("", 0);
    }
}
