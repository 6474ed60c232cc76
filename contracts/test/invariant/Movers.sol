// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {NEVER} from "../../src/Types.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IOldAccount, OldPermission} from "../../src/interfaces/IOld.sol";
import {IStatements, Statement} from "../../src/interfaces/IStatements.sol";
import {IStops, stopsOf} from "../../src/interfaces/IStops.sol";
import {Deploy, Parts} from "../support/Deploy.sol";
import {signParts} from "../support/Signatures.sol";
import {vm} from "../support/Vm.sol";
import {only, onlyAt} from "./Only.sol";
import {Sideshow} from "./Sideshow.sol";

/// @dev Where version 1 differs from `IHub` and `IStatements`.
interface IReleased {
    function create(bytes32, address, address, OldPermission calldata, uint256, uint256) external returns (address);
    function messages(address hub, Statement calldata statement) external view returns (string[] memory);
}

/// @title Agents of the released version 1 move, while the thief spends from both of their accounts
contract Movers is Sideshow {
    /// @dev One agent, over both of its accounts.
    struct Life {
        address old;
        address successor;
        uint96 maxDaily;
        uint96 maxTotal;
        uint32 maxCount;
        bool frozen;
        bool revoked;
        bool moved;
        uint256 total;
        uint256 oldTotal;
        mapping(uint256 day => uint256) spent;
        mapping(uint256 day => uint256) count;
    }

    struct Papers {
        Statement revocation;
        bytes[] revocationSignatures;
        Statement migration;
        bytes[] signatures;
    }

    uint256 private constant OWNER_KEY = 0x0117E2;
    uint256 private constant ALL = type(uint256).max;
    // The newest agents are the ones in play.
    uint256 private constant IN_PLAY = 3;

    IHub private _hub;
    IStops private _stops;
    IStatements private _statements;
    address private _oldHub;
    IReleased private _oldStatements;
    address private _owner;
    Life[] private _lives;
    uint64 private _nonce;

    function start() external {
        vm.warp(20_000 days);
        Parts memory parts = Deploy.parts();
        (_hub, _stops, _statements) = (parts.hub, stopsOf(address(parts.hub)), IStatements(parts.statements));
        (_oldHub, _oldStatements, _owner) = (Deploy.oldHub(), IReleased(Deploy.oldStatements()), vm.addr(OWNER_KEY));
        while (_lives.length < IN_PLAY) _hire();
    }

    function act(uint256 seed) external rolls(seed) {
        uint256 index = _lives.length - 1 - _below(IN_PLAY);
        Life storage life = _lives[index];
        uint256 roll = _below(100);
        if (life.frozen && _chance(40)) _unfreeze(life);
        else if (roll < 62) _spend(life);
        else if (roll < 71) _hire();
        else if (roll < 84) _move(index);
        else if (roll < 88) _migrate(life);
        else if (roll < 91) _freeze(life);
        else if (roll < 93) _revoke(life);
        else if (roll < 95) _stop();
        else vm.warp(block.timestamp + _below(16 hours));
    }

    function checkAtRest() external view {
        require(bytes(broken).length == 0, broken);
    }

    function _hire() private {
        Life storage life = _lives.push();
        (life.maxDaily, life.maxTotal) = (uint96(5 + _below(20)), uint96(15 + _below(40)));
        life.maxCount = uint32(2 + _below(8));
        OldPermission memory p;
        (p.actions, p.recipients, p.validUntil) = (1, only(PAYEE), NEVER);
        p.assets = _coinLimit(life.maxDaily, life.maxTotal, life.maxCount);
        vm.prank(_owner);
        life.old = IReleased(_oldHub).create(bytes32(_lives.length), AGENT, address(_stops), p, 0, 0);
        life.successor = _hub.accountAddress(_owner, bytes32(uint256(uint160(life.old))));
        vm.deal(life.old, 1 ether);
        vm.deal(life.successor, 1 ether);
    }

    /// @dev Exactly one of the two accounts pays, if one account could have, and otherwise neither.
    function _spend(Life storage life) private {
        uint256 amount = 1 + _below(6);
        uint256 day = block.timestamp / 1 days;
        bool fits = life.spent[day] + amount <= life.maxDaily && life.total + amount <= life.maxTotal;
        fits = fits && life.count[day] < life.maxCount;
        (bool byOld, bool byNew) = (_pay(life.old, amount), _pay(life.successor, amount));
        _keep(!byOld || !(life.revoked || life.moved), "moving: the old account paid after its end");
        _keep(!byNew || life.moved, "moving: a successor paid that nobody ordered");
        _keep(!(byOld || byNew) || !life.frozen, "moving: a stopped agent paid");
        _keep(!(byOld || byNew) || fits, "moving: the two accounts spent more than one could");
        if (life.moved && !life.frozen) {
            _keep(byNew || !fits, "moving: the successor lost some of the limits");
            if (!fits && life.oldTotal != 0) _saw("denied after moving with usage");
        }
        if (!byOld && !byNew) return;
        life.total += amount;
        life.spent[day] += amount;
        ++life.count[day];
        if (byOld) life.oldTotal += amount;
        _saw(byOld ? bytes32("paid before moving") : bytes32("paid after moving"));
    }

    /// @dev The thief relays both statements: whole, in pages, the revocation first, or after a stop.
    function _move(uint256 index) private {
        if (_lives[index].moved) return;
        bool isPair = index != 0 && !_lives[index - 1].moved;
        address[] memory accounts = new address[](isPair ? 2 : 1);
        for (uint256 i; i < accounts.length; ++i) {
            accounts[i] = _lives[index - i].old;
        }
        Papers memory papers = _signPapers(accounts);
        uint256 roll = _below(5);
        if (roll == 0) {
            _stop();
            _keep(!_relay(papers, ALL), "moving: a move outlived a stop");
            return _saw("withheld a move");
        }
        if (roll == 1) {
            IHub(_oldHub).relay(papers.revocation, papers.revocationSignatures, ALL);
            _saw("relayed the revocation first");
        } else if (isPair && _chance(75)) {
            _keep(_relay(papers, 1), REFUSED);
            _saw("moved in pages");
        }
        _keep(_relay(papers, ALL), REFUSED);
        _keep(!_relay(papers, ALL), "statements: one ran twice");
        for (uint256 i; i < accounts.length; ++i) {
            Life storage life = _lives[index - i];
            _saw(life.frozen ? bytes32("moved a frozen agent") : bytes32("moved an agent"));
            (life.frozen, life.revoked, life.moved) = (life.frozen || life.revoked || roll == 1, true, true);
        }
    }

    /// @dev Only the owner can, only once, and only after a revocation.
    function _migrate(Life storage life) private {
        address by = _chance(75) ? _owner : STRANGER;
        bool ok = _send(by, address(_hub), abi.encodeCall(IHub.migrate, (_stops.recordOf(by).epoch, only(life.old))));
        _keep(ok == (by == _owner && life.revoked && !life.moved), "moving: done, or refused, against the rules");
        if (ok) (life.moved, life.frozen) = (true, true);
        else _saw("refused a successor");
    }

    function _freeze(Life storage life) private {
        _keep(_send(AGENT, life.moved ? life.successor : life.old, abi.encodeCall(IAgentAccount.freeze, ())), REFUSED);
        life.frozen = true;
    }

    function _unfreeze(Life storage life) private {
        if (life.revoked && !life.moved) return;
        IHub.AccountAt[] memory accounts = life.moved
            ? onlyAt(life.successor, IAgentAccount(life.successor).status().version)
            : onlyAt(life.old, IOldAccount(life.old).status().version);
        _keep(_send(_owner, life.moved ? address(_hub) : _oldHub, abi.encodeCall(IHub.unfreeze, (accounts))), REFUSED);
        life.frozen = false;
    }

    function _revoke(Life storage life) private {
        _keep(_send(_owner, life.old, abi.encodeCall(IAgentAccount.revoke, ())), REFUSED);
        life.revoked = true;
    }

    function _stop() private {
        _keep(_send(_owner, address(_stops), ""), "9: a stop failed");
        // A pair that moves may reach one further back than those in play.
        for (uint256 i; i <= IN_PLAY && i < _lives.length; ++i) {
            _lives[_lives.length - 1 - i].frozen = true;
        }
        _saw("stopped both versions");
    }

    function _signPapers(address[] memory accounts) private returns (Papers memory it) {
        it.revocation = _stated(abi.encodeCall(IHub.revoke, (accounts, false, new address[](0))));
        it.revocationSignatures = signParts(OWNER_KEY, _oldStatements.messages(_oldHub, it.revocation));
        it.migration = _stated(abi.encodeCall(IHub.migrate, (_stops.recordOf(_owner).epoch, accounts)));
        it.signatures = signParts(OWNER_KEY, _statements.messages(address(_hub), it.migration, false));
    }

    function _stated(bytes memory order) private returns (Statement memory) {
        return Statement(_owner, order, ++_nonce, uint40(block.timestamp));
    }

    function _relay(Papers memory it, uint256 upTo) private returns (bool) {
        bytes memory call =
            abi.encodeCall(IHub.move, (it.revocation, it.revocationSignatures, it.migration, it.signatures, upTo));
        return _send(STRANGER, address(_hub), call);
    }
}
