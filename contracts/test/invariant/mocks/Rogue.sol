// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Call, NATIVE, Rule} from "../../../src/Types.sol";
import {IAdapter} from "../../../src/interfaces/IAdapter.sol";
import {HostileVenue} from "./Venues.sol";
import {Flow, Witness} from "./Witness.sol";

/// @notice What the thief's adapter is to say of a call, and what their venue then does.
/// @param told A `Step`, which need not be a valid one.
/// @param garble One to three spoil the adapter's answer.
/// @param via A token in mid-route, or zero.
struct Plot {
    uint256[8] told;
    uint256 garble;
    address take;
    uint256 taken;
    address give;
    uint256 given;
    address via;
}

contract RogueVenue is HostileVenue {
    function run(Plot calldata plot) external payable {
        WITNESS.note(msg.sender, Flow.Pulled, NATIVE, address(this), msg.value);
        _pull(plot.take, plot.taken);
        if (plot.via != address(0)) _passThrough(plot.via, plot.give, plot.taken * WITNESS.worth(plot.take));
        _give(plot.give, msg.sender, plot.given);
    }
}

/// @notice Says whatever the call tells it to.
contract RogueAdapter {
    Witness private immutable WITNESS = Witness(msg.sender);

    function describe(address, address[] calldata, Call calldata call) external pure returns (uint256[8] memory) {
        Plot memory plot = abi.decode(call.data[4:], (Plot));
        uint256 garble = plot.garble;
        if (garble == 1) revert IAdapter.Refused(Rule.None, NATIVE);
        assembly ("memory-safe") {
            if eq(garble, 2) { return(mload(plot), 224) }
            if eq(garble, 3) { invalid() }
        }
        return plot.told;
    }

    function selectors() external pure returns (bytes32[2] memory list) {
        list[0] = RogueVenue.run.selector;
    }

    /// @dev It claims the honest lender's receipts for its own.
    function receiptOf(address, address asset) external view returns (address) {
        return WITNESS.receiptOf(asset);
    }

    /// @dev No receipt at all is worth a fortune, and one that is taken nothing.
    function worth(address, address, uint256 amount) external pure returns (uint256) {
        return amount == 0 ? 1e36 : 0;
    }
}
