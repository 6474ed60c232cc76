// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibCall} from "solady/utils/LibCall.sol";
import {Stops} from "./Stops.sol";
import {CONTRACTS_VERSION} from "./Types.sol";
import {Endings} from "./hub/Endings.sol";
import {Moves} from "./hub/Moves.sol";

import {Registry} from "./hub/Registry.sol";
import {Successions} from "./hub/Successions.sol";
import {IHub} from "./interfaces/IHub.sol";
import {IOldHub} from "./interfaces/IOld.sol";

/// @title One per network: creates accounts, carries an owner's orders to them, and lists them
/// @notice It has no admin, upgrade or fee, and holds no money.
contract Hub is Endings, Moves, Successions {
    constructor(address agentAccount, address statements, address permissions, address reader, address oldHub)
        Registry(agentAccount, statements, permissions, reader, oldHub)
    {
        new Stops(IOldHub(oldHub));
    }

    receive() external payable {
        if (msg.value != 0) revert ValueRefused();
        freezeAll(msg.sender);
    }

    /// @dev The reader answers `IReader`, by a call that can change nothing. What it doesn't know reverts.
    fallback(bytes calldata question) external returns (bytes memory) {
        return LibCall.staticCallContract(READER, question);
    }

    /// @inheritdoc IHub
    function contractsVersion() external pure returns (uint256) {
        return CONTRACTS_VERSION;
    }
}
