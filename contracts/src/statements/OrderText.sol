// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {Approval, MAX_ACCOUNTS, Permission} from "../Types.sol";
import {IHub} from "../interfaces/IHub.sol";
import {PermissionText} from "./PermissionText.sol";
import {Text} from "./Text.sol";

/// @title Each of the hub's orders in words
/// @dev Each sentence ends with a space.
library OrderText {
    using Buffer for Buffer.DynamicBuffer;
    using Text for Buffer.DynamicBuffer;
    using Text for address;
    using Text for uint256;

    /// @dev The arguments of `IHub.create`, which are too many for the stack.
    struct Creation {
        bytes32 salt;
        address signer;
        address guardian;
        Permission permission;
        uint256 agentGas;
        uint256 deposit;
    }

    uint256 private constant MOST_ACCOUNTS_BY_ADDRESS = 3;

    /// @notice Empty for what can't be relayed.
    function words(address hub, address owner, bytes calldata order) internal view returns (string memory) {
        bytes4 selector = bytes4(order[:4]);
        bytes memory args = order[4:];
        if (selector == IHub.create.selector) return _create(IHub(hub), owner, args);
        if (selector == IHub.fund.selector) return _fund(args);
        if (selector == IHub.setLimits.selector) return _setLimits(args);
        if (selector == IHub.setRecipients.selector) return _setRecipients(IHub(hub), owner, args);
        if (selector == IHub.renewGasBudget.selector) return _each("Renew the gas budget of ", args);
        if (selector == IHub.unfreeze.selector) return _each("Unfreeze, with the same key, ", args);
        if (selector == IHub.approve.selector) return _approve(args);
        if (selector == IHub.rotate.selector) return _rotate(args);
        if (selector == IHub.revoke.selector) return _revoke(IHub(hub), owner, args);
        if (selector == IHub.withdraw.selector) return _withdraw(IHub(hub), owner, args);
        if (selector == IHub.withdrawNfts.selector) return _withdrawNfts(args);
        if (selector == IHub.setGuardians.selector) return _setGuardians(args);
        return "";
    }

    function _create(IHub hub, address owner, bytes memory args) private view returns (string memory text) {
        Creation memory order = abi.decode(abi.encodePacked(uint256(32), args), (Creation));
        text = string.concat("Create account ", hub.accountAddress(owner, order.salt).checksummed());
        text = string.concat(text, " for agent key ", order.signer.checksummed(), ".");
        text = string.concat(text, PermissionText.words(order.permission), " ");
        if (order.agentGas != 0 || order.deposit != 0) {
            text = string.concat(text, "It pays ", _gas(order.agentGas, order.deposit));
        }
        if (order.guardian != address(0)) {
            text = string.concat(text, "Guardian ", order.guardian.checksummed(), " may freeze my agents. ");
        }
    }

    function _fund(bytes memory args) private view returns (string memory) {
        (address account, uint256 agentGas, uint256 deposit) = abi.decode(args, (address, uint256, uint256));
        return string.concat("Have account ", account.checksummed(), " pay ", _gas(agentGas, deposit));
    }

    function _setLimits(bytes memory args) private view returns (string memory) {
        IHub.LimitChange[] memory changes = abi.decode(args, (IHub.LimitChange[]));
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < changes.length; ++i) {
            IHub.LimitChange memory change = changes[i];
            text.p(bytes(string.concat("Replace the limits of ", _at(change.account, change.version), ".")));
            text.p(bytes(PermissionText.words(change.permission)));
            text.p(bytes(change.renewGasBudget ? " Its gas budget starts afresh. " : " "));
        }
        return text.s();
    }

    function _setRecipients(IHub hub, address owner, bytes memory args) private view returns (string memory text) {
        (address[] memory accounts, uint256 versionSum, address[] memory recipients) =
            abi.decode(args, (address[], uint256, address[]));
        text = string.concat("Let ", _accounts(hub, owner, accounts), " (versions adding up to ", versionSum.digits());
        return string.concat(text, ") pay only: ", Text.listOrNobody(recipients), ". ");
    }

    function _each(string memory verb, bytes memory args) private pure returns (string memory) {
        IHub.AccountAt[] memory accounts = abi.decode(args, (IHub.AccountAt[]));
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < accounts.length; ++i) {
            text.p(bytes(string.concat(verb, _at(accounts[i].account, accounts[i].version), ". ")));
        }
        return text.s();
    }

    function _approve(bytes memory args) private view returns (string memory text) {
        (address account, uint40 version, Approval memory approval) = abi.decode(args, (address, uint40, Approval));
        (string memory asset, uint256 decimals) = Text.asset(approval.asset);
        text = string.concat("Let ", _at(account, version), " spend ", asset, " once: up to ");
        text = string.concat(text, Text.amount(approval.maxAmount, decimals), " to ");
        return
            string.concat(text, approval.counterparty.checksummed(), ", until ", Text.date(approval.validUntil), ". ");
    }

    function _rotate(bytes memory args) private pure returns (string memory) {
        IHub.Rotation[] memory rotations = abi.decode(args, (IHub.Rotation[]));
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < rotations.length; ++i) {
            IHub.Rotation memory it = rotations[i];
            string memory key = string.concat(it.signer.checksummed(), Text.when(it.unfreeze, ", and unfreeze it"));
            text.p(bytes(string.concat("Give ", _at(it.account, it.version), " the new agent key ", key, ". ")));
        }
        return text.s();
    }

    function _revoke(IHub hub, address owner, bytes memory args) private view returns (string memory text) {
        (address[] memory accounts, bool sweep, address[] memory tokens) =
            abi.decode(args, (address[], bool, address[]));
        text = string.concat("Revoke for good ", _accounts(hub, owner, accounts), ". ");
        if (sweep) return string.concat(text, _sweep(tokens), " there. ");
        if (tokens.length != 0) return string.concat(text, "Leave ", Text.list(tokens), ". ");
    }

    function _withdraw(IHub hub, address owner, bytes memory args) private view returns (string memory) {
        (address[] memory accounts, address[] memory tokens) = abi.decode(args, (address[], address[]));
        return string.concat(_sweep(tokens), " in ", _accounts(hub, owner, accounts), ". ");
    }

    function _withdrawNfts(bytes memory args) private pure returns (string memory text) {
        (address account, address collection, uint256[] memory ids) = abi.decode(args, (address, address, uint256[]));
        Buffer.DynamicBuffer memory items;
        for (uint256 i; i < ids.length; ++i) {
            items.item(ids[i].digits());
        }
        text = string.concat("Send me from account ", account.checksummed(), " these NFTs of ");
        return string.concat(text, collection.checksummed(), ": ", items.s(), ". ");
    }

    function _setGuardians(bytes memory args) private pure returns (string memory) {
        string memory guardians = Text.listOrNobody(abi.decode(args, (address[])));
        return string.concat("Let only these guardians freeze my agents: ", guardians, ". ");
    }

    function _accounts(IHub hub, address owner, address[] memory accounts) private view returns (string memory text) {
        if (accounts.length > MOST_ACCOUNTS_BY_ADDRESS) {
            (address[] memory listed,) = hub.accountsOf(owner, 0, MAX_ACCOUNTS);
            text = _numbers(accounts, listed);
            if (bytes(text).length != 0) return string.concat("my agents number ", text);
        }
        return string.concat(accounts.length == 1 ? "account " : "accounts ", Text.list(accounts));
    }

    /// @dev As in "1 to 48, 50", counted from one. Empty unless all of `accounts` are in `listed`, and in its order.
    /// An owner's list only grows, so a number always means the same account.
    function _numbers(address[] memory accounts, address[] memory listed) private pure returns (string memory) {
        Buffer.DynamicBuffer memory runs;
        uint256 i;
        for (uint256 at; at < listed.length && i < accounts.length; ++at) {
            uint256 first = at;
            for (; at < listed.length && i < accounts.length && listed[at] == accounts[i]; ++at) {
                ++i;
            }
            if (at == first) continue;
            runs.item(at == first + 1 ? at.digits() : string.concat((first + 1).digits(), " to ", at.digits()));
        }
        return Text.when(i == accounts.length, runs.s());
    }

    function _sweep(address[] memory tokens) private view returns (string memory) {
        string memory rest = tokens.length == 0
            ? " and gas deposits"
            : string.concat(", gas deposits and the tokens ", Text.list(tokens));
        return string.concat("Send me all ", Text.coin(), rest);
    }

    function _gas(uint256 agentGas, uint256 deposit) private view returns (string memory) {
        return string.concat(agentGas.coins(), " to its key and ", deposit.coins(), " to its gas deposit. ");
    }

    function _at(address account, uint256 version) private pure returns (string memory) {
        return string.concat("account ", account.checksummed(), " (version ", version.digits(), ")");
    }
}
