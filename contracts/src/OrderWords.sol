// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {Approval, MAX_ACCOUNTS, NATIVE, Operation} from "./Types.sol";
import {IHub} from "./interfaces/IHub.sol";
import {IWords} from "./interfaces/IStatements.sol";
import {deployed} from "./lib/Deployed.sol";
import {Known} from "./lib/Known.sol";
import {Names} from "./statements/Names.sol";
import {Text} from "./statements/Text.sol";

/// @title Words the other orders about accounts
contract OrderWords is IWords {
    using Buffer for Buffer.DynamicBuffer;
    using Names for bytes;
    using Text for Buffer.DynamicBuffer;
    using Text for address;
    using Text for uint256;

    uint256 private constant MOST_ACCOUNTS_BY_ADDRESS = 3;

    address private immutable KNOWN;
    address private immutable OLD_HUB;

    constructor(address known, address oldHub) {
        KNOWN = deployed(known);
        OLD_HUB = oldHub;
    }

    /// @inheritdoc IWords
    function words(address hub, address owner, bytes calldata order) external view returns (string memory) {
        bytes4 selector = bytes4(order);
        bytes memory args = order[4:];
        if (selector == IHub.setRecipients.selector) return _setRecipients(hub, owner, args);
        if (selector == IHub.renewGasBudget.selector) return _each("Renew the gas budget of ", args);
        if (selector == IHub.unfreeze.selector) return _each("Unfreeze, with the same key, ", args);
        if (selector == IHub.approve.selector) return _approve(args);
        if (selector == IHub.rotate.selector) return _rotate(args);
        if (selector == IHub.revoke.selector) return _revoke(hub, owner, args);
        if (selector == IHub.withdraw.selector) return _withdraw(hub, owner, args);
        if (selector == IHub.withdrawAmount.selector) return _withdrawAmount(args);
        if (selector == IHub.withdrawNfts.selector) return _withdrawNfts(args);
        if (selector == IHub.migrate.selector) return _migrate(owner, args);
        return "";
    }

    function _setRecipients(address hub, address owner, bytes memory args) private view returns (string memory text) {
        (address[] memory accounts, uint256 versionSum, address[] memory recipients) =
            abi.decode(args, (address[], uint256, address[]));
        text = string.concat("Let ", _accounts(hub, owner, accounts), " (versions adding up to ", versionSum.digits());
        return string.concat(text, ") pay only: ", Text.listOrNobody(recipients), ". ");
    }

    function _each(bytes memory verb, bytes memory args) private pure returns (string memory) {
        IHub.AccountAt[] memory accounts = abi.decode(args, (IHub.AccountAt[]));
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < accounts.length; ++i) {
            text.p(verb, bytes(Text.account(accounts[i].account, accounts[i].version)), ". ");
        }
        return text.s();
    }

    function _approve(bytes memory args) private view returns (string memory text) {
        (address account, uint40 version, Approval memory it) = abi.decode(args, (address, uint40, Approval));
        string[11] memory verbs = [
            "pay",
            "allow",
            "deposit for gas",
            "wrap",
            "unwrap",
            "swap",
            "add as liquidity",
            "manage",
            "lend",
            "redeem",
            "write cheques for"
        ];
        bytes memory known = Known.read(KNOWN);
        text = string.concat("Let ", Text.account(account, version), " ", verbs[uint256(it.operation)], " up to ");
        text = string.concat(text, known.amount(it.asset, it.maxAmount));
        if (it.operation == Operation.Swap || it.bought != NATIVE) {
            text = string.concat(text, " for ", known.brief(it.bought));
        }
        text = string.concat(text, it.operation == Operation.Pay ? " to " : " at ", it.counterparty.checksummed());
        return string.concat(text, " once, until ", Text.date(it.validUntil), ". ");
    }

    function _rotate(bytes memory args) private pure returns (string memory) {
        IHub.Rotation[] memory rotations = abi.decode(args, (IHub.Rotation[]));
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < rotations.length; ++i) {
            IHub.Rotation memory it = rotations[i];
            text.p(
                "Give ", bytes(Text.account(it.account, it.version)), " the new key ", bytes(it.signer.checksummed())
            );
            text.p(" in place of ", bytes(it.replaced.checksummed()));
            text.p(bytes(it.unfreeze ? ", and unfreeze it. " : ". "));
        }
        return text.s();
    }

    function _revoke(address hub, address owner, bytes memory args) private view returns (string memory text) {
        (address[] memory accounts, bool sweep, address[] memory tokens) =
            abi.decode(args, (address[], bool, address[]));
        text = string.concat("Revoke for good ", _accounts(hub, owner, accounts), ". ");
        if (sweep) return string.concat(text, _sweep(tokens), " there. ");
        if (tokens.length != 0) return string.concat(text, "Leave ", Text.list(tokens), ". ");
    }

    function _withdraw(address hub, address owner, bytes memory args) private view returns (string memory) {
        (address[] memory accounts, address[] memory tokens) = abi.decode(args, (address[], address[]));
        return string.concat(_sweep(tokens), " in ", _accounts(hub, owner, accounts), ". ");
    }

    function _withdrawAmount(bytes memory args) private view returns (string memory) {
        (address account, address asset, uint256 units) = abi.decode(args, (address, address, uint256));
        string memory amount = Known.read(KNOWN).amount(asset, units);
        return string.concat("Send me ", amount, " from account ", account.checksummed(), ". ");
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

    function _migrate(address owner, bytes memory args) private view returns (string memory text) {
        (uint40 epoch, address[] memory accounts) = abi.decode(args, (uint40, address[]));
        text = string.concat("Move ", _accounts(OLD_HUB, owner, accounts), " of hub ", OLD_HUB.checksummed());
        return string.concat(text, ", with their keys, limits and usage. ", Text.epoch(epoch));
    }

    function _accounts(address hub, address owner, address[] memory accounts)
        private
        view
        returns (string memory text)
    {
        if (accounts.length > MOST_ACCOUNTS_BY_ADDRESS) {
            (address[] memory listed,) = IHub(hub).accountsOf(owner, 0, MAX_ACCOUNTS);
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
        bytes memory known = Known.read(KNOWN);
        Buffer.DynamicBuffer memory items;
        for (uint256 i; i < tokens.length; ++i) {
            items.item(known.brief(tokens[i]));
        }
        items.item(known.brief(NATIVE));
        return string.concat("Send me all ", items.s(), " and gas deposits");
    }
}
