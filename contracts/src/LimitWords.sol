// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {NATIVE, Permission} from "./Types.sol";
import {IHub} from "./interfaces/IHub.sol";
import {IWords} from "./interfaces/IStatements.sol";
import {deployed} from "./lib/Deployed.sol";
import {Known} from "./lib/Known.sol";
import {Names} from "./statements/Names.sol";
import {PermissionText} from "./statements/PermissionText.sol";
import {Text} from "./statements/Text.sol";

/// @title Words the orders that create an account, give it gas or replace its limits
contract LimitWords is IWords {
    using Buffer for Buffer.DynamicBuffer;
    using Names for bytes;
    using Text for address;

    /// @dev The arguments of `IHub.create`, which are too many for the stack.
    struct Creation {
        uint40 epoch;
        bytes32 salt;
        address signer;
        address guardian;
        Permission permission;
        uint256 agentGas;
        uint256 deposit;
    }

    address private immutable KNOWN;

    constructor(address known) {
        KNOWN = deployed(known);
    }

    /// @inheritdoc IWords
    function words(address hub, address owner, bytes calldata order) external view returns (string memory) {
        bytes memory known = Known.read(KNOWN);
        if (bytes4(order) == IHub.create.selector) return _create(known, IHub(hub), owner, order[4:]);
        if (bytes4(order) == IHub.fund.selector) return _fund(known, order[4:]);
        if (bytes4(order) == IHub.setLimits.selector) return _setLimits(known, order[4:]);
        return "";
    }

    function _create(bytes memory known, IHub hub, address owner, bytes memory args)
        private
        view
        returns (string memory text)
    {
        Creation memory order = abi.decode(abi.encodePacked(uint256(32), args), (Creation));
        text = string.concat("New account ", hub.accountAddress(owner, order.salt).checksummed());
        text = string.concat(text, ", key ", order.signer.checksummed(), ". ");
        text = string.concat(text, PermissionText.words(known, order.permission));
        text = string.concat(text, _gas(known, order.agentGas, order.deposit));
        if (order.guardian != address(0)) {
            text = string.concat(text, "Guardian ", order.guardian.checksummed(), " may freeze. ");
        }
        return string.concat(text, Text.epoch(order.epoch));
    }

    function _fund(bytes memory known, bytes memory args) private view returns (string memory text) {
        (uint40 epoch, address account, uint256 agentGas, uint256 deposit) =
            abi.decode(args, (uint40, address, uint256, uint256));
        text = string.concat("Gas from account ", account.checksummed(), ". ");
        return string.concat(text, _gas(known, agentGas, deposit), Text.epoch(epoch));
    }

    function _setLimits(bytes memory known, bytes memory args) private view returns (string memory) {
        IHub.LimitChange[] memory changes = abi.decode(args, (IHub.LimitChange[]));
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < changes.length; ++i) {
            IHub.LimitChange memory change = changes[i];
            text.p("New limits for ", bytes(Text.account(change.account, change.version)), ". ");
            text.p(bytes(PermissionText.words(known, change.permission)));
            if (change.renewGasBudget) text.p("Its gas budget starts afresh. ");
        }
        return text.s();
    }

    function _gas(bytes memory known, uint256 agentGas, uint256 deposit) private view returns (string memory text) {
        if (agentGas != 0) text = string.concat("Sends its key ", known.amount(NATIVE, agentGas), ". ");
        if (deposit != 0) text = string.concat(text, "Deposits ", known.amount(NATIVE, deposit), " for gas. ");
    }
}
