// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {AssetLimit, NATIVE, UNLIMITED} from "../../src/Types.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {vm} from "../support/Vm.sol";
import {Dice} from "./Dice.sol";
import {Tally} from "./Tally.sol";

/// @title What the small campaigns share: agents that only pay in coin
abstract contract Sideshow is Dice, Tally {
    address internal constant AGENT = address(0xA6E27);
    address internal constant PAYEE = address(0xA11CE);
    address internal constant STRANGER = address(0xBAD00);
    string internal constant REFUSED = "6: the owner's order was refused";

    function _send(address sender, address target, bytes memory data) internal returns (bool ok) {
        vm.prank(sender);
        (ok,) = target.call(data);
    }

    /// @dev Whether the payee got it. Both versions take the same call.
    function _pay(address account, uint256 amount) internal returns (bool) {
        if (account.code.length == 0) return false;
        uint256 before = PAYEE.balance;
        bytes memory envelope = bytes.concat(hex"ae915909", IAgentAccount(account).permissionId());
        _send(AGENT, account, abi.encodeCall(IAgentAccount.executeAsAgent, (PAYEE, amount, envelope)));
        return PAYEE.balance != before;
    }

    function _coinLimit(uint96 daily, uint96 total, uint32 count) internal pure returns (AssetLimit[] memory limits) {
        limits = new AssetLimit[](1);
        limits[0] = AssetLimit(NATIVE, UNLIMITED, daily, total, UNLIMITED, count, address(0), 0);
    }
}
