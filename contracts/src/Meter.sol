// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Step} from "./Types.sol";
import {IMeter} from "./interfaces/IMeter.sol";
import {PermissionData} from "./lib/PermissionData.sol";
import {Approvals} from "./meter/Approvals.sol";
import {Budgets} from "./meter/Budgets.sol";
import {Cheques} from "./meter/Cheques.sol";

/// @title Keeps each account's budgets, approvals and cheques
/// @notice An account asks it only after its own caps have passed, and only if the permission needs it.
contract Meter is Approvals, Budgets, Cheques {
    using PermissionData for bytes;

    /// @inheritdoc IMeter
    /// @dev Approvals come last, so that the owner is never asked for an action that a budget would stop anyway.
    function bill(address permissionData, Step[] memory steps, uint256 held, uint32 era, bool record) external {
        bytes memory terms = PermissionData.read(permissionData);
        _billBudgets(terms, steps, record);
        for (uint256 i; held >> i != 0; ++i) {
            if ((held >> i) & 1 != 0) _useApprovals(terms.assetAt(i), steps, era, record);
        }
    }
}
