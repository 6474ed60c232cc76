// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {DynamicBufferLib as Buffer} from "solady/utils/DynamicBufferLib.sol";
import {IHub} from "../interfaces/IHub.sol";
import {IOwners} from "../interfaces/IOwners.sol";
import {Code, PRICES} from "../interfaces/IPermissions.sol";
import {Names, TAKES_ALL} from "./Names.sol";
import {Text} from "./Text.sol";

/// @title Words the orders about an owner's guardians, members and heirs, and the code that they trust
library TeamText {
    using Buffer for Buffer.DynamicBuffer;
    using Names for bytes;
    using Text for address;

    /// @notice Empty for any other order.
    function words(bytes memory known, bytes calldata order) internal view returns (string memory) {
        bytes4 selector = bytes4(order);
        bytes memory args = order[4:];
        if (selector == IHub.setGuardians.selector) return _setGuardians(args);
        if (selector == IHub.trust.selector) return _trust(known, args);
        if (selector == IOwners.setMember.selector) return _setMember(known, args);
        if (selector == IOwners.removeMember.selector) return _about("Remove the member ", args);
        if (selector == IOwners.setRecovery.selector) return _setRecovery(args);
        if (selector == IOwners.nameHeir.selector) return _nameHeir(args);
        if (selector == IOwners.recover.selector) return _recover(args);
        if (selector == IOwners.acceptOwnership.selector) return _about("Take over the agents of ", args);
        if (selector == IOwners.cancelSuccession.selector) return "Cancel any change of my agents' owner. ";
        return "";
    }

    function _setGuardians(bytes memory args) private pure returns (string memory) {
        (uint40 version, address[] memory guardians) = abi.decode(args, (uint40, address[]));
        return _at(string.concat("Let only these guardians freeze my agents: ", Text.listOrNobody(guardians)), version);
    }

    function _trust(bytes memory known, bytes memory args) private view returns (string memory) {
        (uint40 epoch, Code[] memory codes) = abi.decode(args, (uint40, Code[]));
        if (codes.length == 0) return "";
        Buffer.DynamicBuffer memory text;
        for (uint256 i; i < codes.length; ++i) {
            Code memory it = codes[i];
            text.p("From 48 hours on, let me give agents limits that ");
            if (it.action != PRICES) {
                text.p(bytes(known.venue(it.target, it.partner, it.action)), ". ");
                continue;
            }
            text.p("price ", bytes(known.brief(it.partner)), " by UNKNOWN CODE ", bytes(it.target.checksummed()));
            text.p(bytes(TAKES_ALL), ". ");
        }
        return string.concat(text.s(), Text.epoch(epoch));
    }

    function _setMember(bytes memory known, bytes memory args) private view returns (string memory text) {
        (uint40 version, IOwners.Member memory member) = abi.decode(args, (uint40, IOwners.Member));
        (string memory name, uint256 decimals) = known.asset(member.asset);
        text = string.concat("Let member ", member.key.checksummed(), " approve my agents' held actions in ", name);
        text = string.concat(text, ": ", Text.amount(member.maxPerTx, decimals), " each, ");
        return _at(string.concat(text, Text.amount(member.maxDaily, decimals), " a day"), version);
    }

    function _setRecovery(bytes memory args) private pure returns (string memory) {
        (uint40 version, address recovery) = abi.decode(args, (uint40, address));
        if (recovery == address(0)) return _at("Let nobody recover my agents", version);
        string memory power = " name a NEW OWNER of ALL my agents and their money, unless I cancel within 14 days";
        return _at(string.concat("Let ", recovery.checksummed(), power), version);
    }

    function _nameHeir(bytes memory args) private pure returns (string memory) {
        (uint40 version, address heir) = abi.decode(args, (uint40, address));
        string memory power = " the NEW OWNER of ALL my agents and their money, unless I cancel within 2 days";
        return _at(string.concat("Make ", heir.checksummed(), power), version);
    }

    function _recover(bytes memory args) private pure returns (string memory) {
        (address owner, address heir) = abi.decode(args, (address, address));
        return string.concat(
            "In 14 days, make ", heir.checksummed(), " the NEW OWNER of ALL agents of ", owner.checksummed(), ". "
        );
    }

    function _about(string memory verb, bytes memory args) private pure returns (string memory) {
        return string.concat(verb, Text.checksummed(abi.decode(args, (address))), ". ");
    }

    function _at(string memory text, uint40 version) private pure returns (string memory) {
        return string.concat(text, Text.version(version), ". ");
    }
}
