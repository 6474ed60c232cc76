// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Budget, Receipt, Venue} from "../Types.sol";
import {Code} from "../interfaces/IPermissions.sol";

/// @title Cuts a list in memory down to its first `length` entries
library Lists {
    function cut(Budget[] memory list, uint256 length) internal pure {
        assembly ("memory-safe") {
            mstore(list, length)
        }
    }

    function cut(Code[] memory list, uint256 length) internal pure {
        assembly ("memory-safe") {
            mstore(list, length)
        }
    }

    function cut(Receipt[] memory list, uint256 length) internal pure {
        assembly ("memory-safe") {
            mstore(list, length)
        }
    }

    function cut(Venue[] memory list, uint256 length) internal pure {
        assembly ("memory-safe") {
            mstore(list, length)
        }
    }
}
