// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IHub} from "../../src/interfaces/IHub.sol";
import {Statement} from "../../src/interfaces/IStatements.sol";
import {signParts} from "../support/Signatures.sol";
import {Plans} from "./Plans.sol";

/// @title How the owner's orders reach the hub: from the owner, or as statements that the thief relays and keeps
abstract contract Signing is Plans {
    struct Signed {
        Statement statement;
        bytes[] signatures;
    }

    /// @dev The latest statements that ran, encoded.
    bytes[4] internal spent;
    uint256 internal spentCount;
    uint64 private _nonce;

    /// @dev With no signatures for an order that the owner will send themselves.
    function _prepare(bytes memory order) internal returns (Signed memory signed) {
        if (_chance(20)) return _sign(OWNER_KEY, order);
        signed.statement.order = order;
    }

    function _deliver(Signed memory signed) internal returns (bool ok) {
        if (signed.signatures.length == 0) {
            (ok,) = _send(owner, address(hub), signed.statement.order);
            return ok;
        }
        (ok,) = _send(thief, address(hub), _relayCall(signed));
        if (!ok) return false;
        spent[spentCount++ % spent.length] = abi.encode(signed);
        _saw("relayed");
        if (_chance(10)) {
            (bool again,) = _send(thief, address(hub), _relayCall(signed));
            _keep(!again, "statements: one ran twice");
            _saw("replayed before the deadline");
        }
        if (signed.signatures.length > 1) _saw("relayed several parts");
    }

    function _order(bytes memory order) internal {
        _keep(_deliver(_prepare(order)), "6: the owner's order was refused");
    }

    /// @dev In the owner's name, whoever holds `key`.
    function _sign(uint256 key, bytes memory order) internal returns (Signed memory signed) {
        signed.statement = Statement(owner, order, _unusedNonce(), uint40(block.timestamp + _below(1 hours + 1)));
        signed.signatures = signParts(key, statements.messages(address(hub), signed.statement, false));
    }

    function _unusedNonce() internal returns (uint64) {
        return ++_nonce;
    }

    function _relayCall(Signed memory signed) internal pure returns (bytes memory) {
        return abi.encodeCall(IHub.relay, (signed.statement, signed.signatures, type(uint256).max));
    }
}
