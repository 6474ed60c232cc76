// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Action, Venue} from "../../src/Types.sol";
import {Kind} from "../../src/lib/Known.sol";
import {vm} from "./Vm.sol";

/// @notice Adds to the table of what is known, in the form that script/known.js writes, for the present chain.
library Table {
    address internal constant AT = address(0x7AB1E);

    function clear() internal {
        vm.etch(AT, hex"00");
    }

    function chain(bytes32 name) internal {
        add(Kind.Chain, address(0), address(0), 0, name);
    }

    function asset(address token, uint8 decimals, bytes32 name) internal {
        add(Kind.Asset, token, address(0), decimals, name);
    }

    function feed(address target, address priced, uint32 maxAge, bytes32 name) internal {
        add(Kind.Feed, target, priced, maxAge, name);
    }

    function venue(Venue memory known, bytes32 name) internal {
        add(Kind.Venue, known.target, known.adapter, uint8(known.action), name);
    }

    function sequencer(address uptimeFeed) internal {
        add(Kind.Sequencer, address(0), uptimeFeed, 0, "");
    }

    function oldKind(uint8 kind, address adapter, Action action) internal {
        add(Kind.Adapter, address(uint160(kind)), adapter, uint8(action), "");
    }

    function add(Kind kind, address target, address partner, uint96 detail, bytes32 name) internal {
        uint88 chainId = kind == Kind.Adapter ? 0 : uint88(block.chainid);
        vm.etch(AT, abi.encodePacked(AT.code, kind, chainId, target, partner, detail, name));
    }
}
