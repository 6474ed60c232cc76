// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import "../../src/Types.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IOwners} from "../../src/interfaces/IOwners.sol";
import {IStatements, Statement} from "../../src/interfaces/IStatements.sol";
import {IStops, stopsOf} from "../../src/interfaces/IStops.sol";
import {Deploy, Parts} from "../support/Deploy.sol";
import {signParts} from "../support/Signatures.sol";
import {vm} from "../support/Vm.sol";
import {only, onlyAt} from "./Only.sol";
import {Sideshow} from "./Sideshow.sol";

uint256 constant COSIGNER_KEY = 0xC05167;

/// @notice Takes one co-signer's word for any hash, as Safes that share their co-signers do.
contract SharedWallet {
    receive() external payable {}

    function isValidSignature(bytes32 hash, bytes calldata signature) external view returns (bytes4) {
        return ECDSA.recoverCalldata(hash, signature) == vm.addr(COSIGNER_KEY) ? msg.sig : bytes4(0);
    }
}

/// @title Three owners name each other as heirs and recovery addresses, veto, and try each other's accounts
contract Heirs is Sideshow {
    struct Will {
        address heir;
        uint256 readyAt;
        bool byRecovery;
        bool accepted;
        bool outlastedAStop;
    }

    struct Holding {
        IAgentAccount account;
        address owner;
        address formerOwner;
        bool frozen;
    }

    address private constant GUARDIAN = address(0x6A2D);

    IHub private _hub;
    IStatements private _statements;
    address[3] private _people;
    Holding[6] private _holdings;
    mapping(address owner => Will) private _wills;
    mapping(address owner => uint256) private _vetoedReadyAt;
    mapping(address owner => address) private _recovery;
    mapping(address owner => bool) private _hasMember;
    uint64 private _nonce;

    function start() external {
        vm.warp(20_000 days);
        Parts memory parts = Deploy.parts();
        (_hub, _statements) = (parts.hub, IStatements(parts.statements));
        Permission memory p;
        (p.pays, p.anyRecipient, p.validUntil) = (true, true, NEVER);
        p.assets = _coinLimit(UNLIMITED, UNLIMITED, UNLIMITED_COUNT);
        for (uint256 i; i < _holdings.length; ++i) {
            if (i < 3) _people[i] = address(new SharedWallet());
            address owner = _people[i % 3];
            vm.prank(owner);
            address account = _hub.create(0, bytes32(i), AGENT, GUARDIAN, p, 0, 0);
            vm.deal(account, 1 ether);
            _holdings[i] = Holding(IAgentAccount(account), owner, GUARDIAN, false);
        }
    }

    function act(uint256 seed) external rolls(seed) {
        address owner = _anyone();
        uint256 roll = _below(100);
        if (roll < 9) _nameHeir(owner);
        else if (roll < 14) _setRecovery(owner);
        else if (roll < 26) _recover(owner);
        else if (roll < 50) _accept(owner);
        else if (roll < 55) _veto(owner);
        else if (roll < 62) _stop(owner, GUARDIAN);
        else if (roll < 65) _appoint(owner);
        else if (roll < 78) _wait(owner);
        else if (roll < 91) _handOver(owner);
        else _tryPowers(_holdings[_below(_holdings.length)]);
    }

    function checkAtRest() external view {
        require(bytes(broken).length == 0, broken);
        for (uint256 i; i < _holdings.length; ++i) {
            Status memory status = _holdings[i].account.status();
            require(status.owner == _holdings[i].owner, "owners: an account changed hands with no handover");
            require(status.frozen == _holdings[i].frozen, "owners: frozen, or not, against the orders");
        }
    }

    /// @dev Mostly not over a recovery, which takes long enough to come due as it is.
    function _nameHeir(address owner) private {
        if (_wills[owner].byRecovery && _chance(75)) return;
        address heir = _anyone();
        if (!_order(owner, abi.encodeCall(IOwners.nameHeir, (_teamVersion(owner), heir)))) return;
        _wills[owner] = Will(heir, block.timestamp + 2 days, false, false, false);
    }

    function _setRecovery(address owner) private {
        address recovery = _recovery[owner] = _anyone();
        _keep(_order(owner, abi.encodeCall(IOwners.setRecovery, (_teamVersion(owner), recovery))), REFUSED);
        if (_wills[owner].byRecovery) delete _wills[owner];
    }

    function _recover(address owner) private {
        (address by, address heir) =
            (_chance(60) && _recovery[owner] != address(0) ? _recovery[owner] : _anyone(), _anyone());
        if (!_order(by, abi.encodeCall(IOwners.recover, (owner, heir)))) return;
        _keep(by == _recovery[owner], "owners: a stranger named an heir");
        _wills[owner] = Will(heir, block.timestamp + 14 days, true, false, false);
    }

    function _accept(address owner) private {
        address by = _chance(70) && _wills[owner].heir != address(0) ? _wills[owner].heir : _anyone();
        bool ok = _order(by, abi.encodeCall(IOwners.acceptOwnership, (owner)));
        _keep(ok == (by == _wills[owner].heir), "owners: accepted, or not, against the orders");
        if (ok) _wills[owner].accepted = true;
    }

    /// @dev It also voids a naming that the thief has kept back.
    function _veto(address owner) private {
        Statement memory kept = _stated(owner, abi.encodeCall(IOwners.nameHeir, (_teamVersion(owner), GUARDIAN)));
        bytes[] memory signatures = _sign(kept);
        if (_chance(50)) _stop(owner, owner);
        else _keep(_order(owner, abi.encodeCall(IOwners.cancelSuccession, ())), REFUSED);
        if (_wills[owner].accepted) _vetoedReadyAt[owner] = _wills[owner].readyAt;
        delete _wills[owner];
        _keep(!_relay(kept, signatures), "owners: a naming outlived a veto");
    }

    function _stop(address owner, address by) private {
        address stops = address(stopsOf(address(_hub)));
        _keep(_send(by, stops, by == owner ? bytes("") : abi.encodeCall(IStops.stop, (owner))), "9: a stop failed");
        _wills[owner].outlastedAStop = true;
        for (uint256 i; i < _holdings.length; ++i) {
            if (_holdings[i].owner == owner) _holdings[i].frozen = true;
        }
    }

    function _appoint(address owner) private {
        IOwners.Member memory member = IOwners.Member(_memberOf(owner), NATIVE, UNLIMITED, UNLIMITED);
        _keep(_order(owner, abi.encodeCall(IOwners.setMember, (_teamVersion(owner), member))), REFUSED);
        _hasMember[owner] = true;
    }

    /// @dev Often to the very second at which the delay ends, or the one before.
    function _wait(address owner) private {
        uint256 readyAt = _wills[owner].readyAt;
        bool toEdge = readyAt > block.timestamp && _chance(70);
        vm.warp(toEdge ? readyAt - _below(2) : block.timestamp + _below(2 days));
        if (toEdge) _handOver(owner);
    }

    function _handOver(address owner) private {
        Will memory will = _wills[owner];
        bool isDue = will.accepted && block.timestamp >= will.readyAt;
        bool ok = _send(STRANGER, address(_hub), abi.encodeCall(IOwners.handOver, (owner, 1 + _below(3))));
        _keep(!ok || isDue, "owners: a handover came early, unaccepted or after a veto");
        _keep(ok || !isDue, "owners: a handover that was due was refused");
        if (will.accepted && block.timestamp + 1 == will.readyAt) _saw("refused a second early");
        if (!isDue && _vetoedReadyAt[owner] != 0 && block.timestamp >= _vetoedReadyAt[owner]) {
            delete _vetoedReadyAt[owner];
            _saw("refused after a veto");
        }
        if (!ok) return;
        bool isWhole = true;
        for (uint256 i; i < _holdings.length; ++i) {
            Holding storage it = _holdings[i];
            if (it.owner != owner) continue;
            if (it.account.owner() == owner) {
                isWhole = false;
                continue;
            }
            (it.owner, it.formerOwner, it.frozen) = (will.heir, owner, true);
            _saw(will.byRecovery ? bytes32("handed over by recovery") : bytes32("handed over by the owner"));
            if (will.outlastedAStop) _saw("outlasted a guardian's stop");
        }
        if (!isWhole) return _saw("handed over in pages");
        delete _wills[owner];
        delete _recovery[owner];
        delete _hasMember[owner];
    }

    /// @dev The owner can do everything, and a former owner and their member nothing.
    function _tryPowers(Holding storage it) private {
        address by = _chance(50) ? it.owner : it.formerOwner;
        address account = address(it.account);
        uint256 due = it.owner.balance + (by == it.owner ? 2 : 0);
        _send(by, address(_hub), abi.encodeCall(IHub.withdrawAmount, (account, NATIVE, 1)));
        _send(by, account, abi.encodeCall(IAgentAccount.withdrawAsset, (NATIVE, 1)));
        _keep(it.owner.balance == due, "owners: a withdrawal went by, or to, someone other than the owner");
        _send(by, address(_hub), abi.encodeCall(IHub.unfreeze, (onlyAt(account, it.account.status().version))));
        if (by == it.owner) {
            it.frozen = false;
            if (it.formerOwner != GUARDIAN) _saw("an heir took charge");
        } else {
            _send(by, address(_hub), abi.encodeCall(IHub.revoke, (only(account), true, new address[](0))));
            _send(by, account, abi.encodeCall(IAgentAccount.freeze, ()));
            if (by != GUARDIAN) _saw("a former owner tried");
        }
        _keep(_pay(account, 1) != it.frozen, "owners: the agent paid, or didn't, against the orders");

        Approval memory approval = Approval(NATIVE, PAYEE, 1, uint40(block.timestamp), Operation.Pay, NATIVE);
        bytes memory order = abi.encodeCall(IHub.approve, (account, it.account.status().version, approval));
        if (!_send(_memberOf(by), address(_hub), order)) return;
        _keep(by == it.owner && _hasMember[by], "members: one outlived a change of owner");
        _saw("a member approved");
    }

    /// @dev A statement is first tried in the name of another wallet with the same co-signer.
    function _order(address by, bytes memory order) private returns (bool) {
        if (_chance(75)) return _send(by, address(_hub), order);
        Statement memory statement = _stated(by, order);
        bytes[] memory signatures = _sign(statement);
        statement.owner = by == _people[0] ? _people[1] : _people[0];
        _keep(!_relay(statement, signatures), "owners: a signature served a second owner");
        statement.owner = by;
        if (!_relay(statement, signatures)) return false;
        _saw("relayed for one wallet only");
        return true;
    }

    function _stated(address by, bytes memory order) private returns (Statement memory) {
        return Statement(by, order, ++_nonce, uint40(block.timestamp));
    }

    function _sign(Statement memory statement) private view returns (bytes[] memory) {
        return signParts(COSIGNER_KEY, _statements.messages(address(_hub), statement, false));
    }

    function _relay(Statement memory statement, bytes[] memory signatures) private returns (bool) {
        return _send(STRANGER, address(_hub), abi.encodeCall(IHub.relay, (statement, signatures, type(uint256).max)));
    }

    function _teamVersion(address owner) private view returns (uint40) {
        return _hub.teamOf(owner).version;
    }

    function _anyone() private returns (address) {
        return _people[_below(3)];
    }

    function _memberOf(address owner) private pure returns (address) {
        return address(uint160(owner) + 1);
    }
}
