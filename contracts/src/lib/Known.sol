// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibBytes} from "solady/utils/LibBytes.sol";
import {LibString} from "solady/utils/LibString.sol";
import {SSTORE2} from "solady/utils/SSTORE2.sol";

/// @notice What an entry of the table is, and what its `target`, `partner` and `detail` then are.
enum Kind {
    // Nothing but the network's name.
    Chain,
    // The token or zero for the coin; nothing; its decimals.
    Asset,
    // The feed; the asset that it prices; its usual greatest age.
    Feed,
    // The venue; its adapter; its `Action`.
    Venue,
    // Nothing; the uptime feed.
    Sequencer,
    // On every chain. Version 1's kind of venue, as an address; the adapter; its `Action`.
    Adapter
}

struct Entry {
    bool exists;
    address partner;
    uint256 detail;
    string name;
}

/// @title The fixed table of what was known at release, by chain
/// @dev It is the code of a data contract, which script/known.js writes. An entry is three words: the kind, the chain
/// id and the target; the partner and the detail; and the name.
library Known {
    uint256 private constant ENTRY_SIZE = 96;

    function read(address pointer) internal view returns (bytes memory table) {
        return SSTORE2.read(pointer);
    }

    /// @notice The first such entry of this chain's.
    function find(bytes memory table, Kind kind, address target) internal view returns (Entry memory) {
        return _find(table, kind, target, false, address(0));
    }

    /// @notice The same, with this partner.
    function pair(bytes memory table, Kind kind, address target, address partner) internal view returns (Entry memory) {
        return _find(table, kind, target, true, partner);
    }

    function _find(bytes memory table, Kind kind, address target, bool isPaired, address partner)
        private
        view
        returns (Entry memory entry)
    {
        uint256 key = uint256(kind) << 248 | (kind == Kind.Adapter ? 0 : block.chainid) << 160 | uint160(target);
        unchecked {
            for (uint256 at; at < table.length; at += ENTRY_SIZE) {
                if (uint256(LibBytes.load(table, at)) != key) continue;
                uint256 word = uint256(LibBytes.load(table, at + 32));
                if (isPaired && address(uint160(word >> 96)) != partner) continue;
                string memory name = LibString.fromSmallString(LibBytes.load(table, at + 64));
                return Entry(true, address(uint160(word >> 96)), uint96(word), name);
            }
        }
    }
}
