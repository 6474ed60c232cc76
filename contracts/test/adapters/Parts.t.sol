// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Action} from "../../src/Types.sol";
import {NotDeployed} from "../../src/lib/Deployed.sol";
import {Deploy, Parts} from "../support/Deploy.sol";
import {Table} from "../support/Table.sol";
import {vm} from "../support/Vm.sol";

/// @notice A hub's address vouches for its parts only because none can be deployed before its own.
contract PartsTest {
    address private constant MISSING = address(0x3155);

    function test_EachContractNeedsItsParts() public {
        address present = Deploy.parts().meter;
        _needs("Resolver", 1, 1, present);
        _needs("AgentAccount", 2, 2, present);
        _needs("Permissions", 2, 2, Table.AT);
        _needs("Reader", 1, 1, present);
        _needs("LimitWords", 1, 1, present);
        _needs("OrderWords", 1, 2, present);
        _needs("Statements", 3, 3, present);
        _needs("Hub", 4, 5, present);
    }

    function test_PermissionsNeedEveryAdapter() public {
        Parts memory parts = Deploy.parts();
        Table.clear();
        Table.oldKind(5, MISSING, Action.Lend);
        _isRefused("Permissions", abi.encode(Table.AT, parts.meter));
    }

    /// @dev Each of the first `parts` of its `count` arguments. The last of the others is the old hub.
    function _needs(string memory name, uint256 parts, uint256 count, address present) private {
        for (uint256 missing; missing < parts; ++missing) {
            bytes memory args;
            for (uint256 i; i < count; ++i) {
                args = bytes.concat(args, abi.encode(i == missing ? MISSING : present));
            }
            _isRefused(name, args);
        }
    }

    function _isRefused(string memory name, bytes memory args) private {
        bytes memory code = bytes.concat(Deploy.codeOf(name), args);
        bytes memory reason = new bytes(36);
        assembly ("memory-safe") {
            if iszero(create(0, add(code, 32), mload(code))) {
                returndatacopy(add(reason, 32), 0, returndatasize())
            }
        }
        vm.assertEq(reason, abi.encodeWithSelector(NotDeployed.selector, MISSING));
    }
}
