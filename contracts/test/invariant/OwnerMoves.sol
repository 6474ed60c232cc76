// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import "../../src/Types.sol";
import {IERC20} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IOwners} from "../../src/interfaces/IOwners.sol";
import {IReader} from "../../src/interfaces/IReader.sol";
import {IToolViews} from "../../src/interfaces/IToolViews.sol";
import {vm} from "../support/Vm.sol";
import {only, onlyAt} from "./Only.sol";
import {TeamMoves} from "./TeamMoves.sol";
import {Actor} from "./mocks/Actor.sol";
import {WatchedToken} from "./mocks/WatchedToken.sol";
import {Mischief} from "./mocks/Witness.sol";

/// @title What the owner does, and writes in the books
abstract contract OwnerMoves is TeamMoves {
    uint256 private _hires;

    function ownerActs(uint256 seed) external rolls(seed) {
        uint256 roll = _below(100);
        if (_tab().revoked && _chance(70)) _hire();
        else if (_tab().frozen && _chance(85)) _unfreeze();
        else if (rogueTrustedFrom == 0 && _chance(50)) _trustRogue();
        else if (roll < 4) _changeRecipients();
        else if (roll < 30 || block.timestamp > _terms().validUntil) _changeLimits(_chance(40));
        else if (roll < 61) _approve();
        else if (roll < 66) _renewGas();
        else if (roll < 72) _switch();
        else if (roll < 78) _changeMember();
        else if (roll < 82) _rotate();
        else if (roll < 84) _changeGuardian();
        else if (roll < 87) _withdraw();
        else if (roll < 89) _freeze();
        else if (roll < 91) _stopAll();
        else if (roll < 95) _withholdOrder();
        else if (roll < 98) _listRogueEarly();
        else _revoke();
    }

    function _hire() internal {
        account = IAgentAccount(hub.accountAddress(owner, bytes32(++_hires)));
        _drawPermission();
        _tab().signer = keys[_below(KEYS)];
        _order(_createOrder(_hires, _tab().signer));
        (_tab().permissionId, _tab().permissionData) = (account.permissionId(), account.status().permissionData);
        _refill();
        if (address(other) == address(0)) return;
        // So that the other account may pay this one.
        _switch();
        _changeLimits(false);
        _switch();
    }

    function _changeLimits(bool renewGas) internal {
        if (_refusedAsRevoked(_setLimitsOrder(_terms(), true))) return;
        bytes32 usage = _usage();
        _drawPermission();
        Signed memory signed = _prepare(_setLimitsOrder(_terms(), renewGas));
        if (_chance(5)) {
            _freezeAsAgent();
            _saw("the agent tried a veto");
        }
        _keep(_deliver(signed), "6: a change of limits was refused");
        _tab().permissionData = account.status().permissionData;
        if (renewGas) _tab().fees = 0;
        _keep(_usage() == usage, "8: new limits changed the usage");
        for (uint256 i; i < _terms().assets.length; ++i) {
            _checkRemaining(_terms().assets[i]);
        }
        _saw("changed limits");
    }

    function _rotate() internal {
        address key = keys[_below(KEYS)];
        bool unfreeze = _chance(30);
        bytes memory order = _rotateOrder(key, unfreeze);
        if (_refusedAsRevoked(order)) return;
        if (role.key == member) {
            _keep(!_deliver(_prepare(_rotateOrder(member, false))), "members: one became an agent's key");
        }
        bytes32 usage = _usage();
        _order(order);
        _tab().signer = key;
        ++_tab().era;
        if (unfreeze) (_tab().frozen, _tab().onlyStopped) = (false, false);
        _keep(_usage() == usage, "8: a new key changed the usage");
        _saw("rotated");
    }

    /// @dev Mostly both accounts, if both are frozen.
    function _unfreeze() internal {
        IHub.AccountAt[] memory accounts = onlyAt(address(account), _version());
        if (_otherTab().frozen && _chance(90)) {
            accounts = new IHub.AccountAt[](2);
            accounts[0] = IHub.AccountAt(address(other), other.status().version);
            accounts[1] = IHub.AccountAt(address(account), _version());
            (_otherTab().frozen, _otherTab().onlyStopped) = (false, false);
        }
        _order(abi.encodeCall(IHub.unfreeze, (accounts)));
        (_tab().frozen, _tab().onlyStopped) = (false, false);
        _saw("unfroze");
    }

    function _revoke() internal {
        bytes memory call = abi.encodeCall(IERC20.transfer, (owner, 1));
        call = abi.encodeCall(IAgentAccount.executeAsOwner, (unlisted, 0, call));
        (bool ok,) = _send(owner, address(account), call);
        _keep(ok == _tab().revoked, "owners: the owner's own call ran on a live account");
        if (_chance(50)) _order(abi.encodeCall(IHub.revoke, (only(address(account)), false, new address[](0))));
        else _tellAccount(abi.encodeCall(IAgentAccount.revoke, ()));
        _tab().revoked = true;
        _tellAccount(call);
        // That was the owner's doing, and a bundle may be under way.
        delete _tab().moves;
        _saw("revoked");
    }

    /// @dev Any order that widens, valid as things stand. An unfreezing that is void passes over the account.
    function _wideningOrder() internal returns (bytes memory) {
        uint256 roll = _below(5);
        if (roll == 0) return _setLimitsOrder(_terms(), true);
        if (roll == 1) return abi.encodeCall(IHub.unfreeze, (onlyAt(address(account), _version())));
        if (roll == 2) return abi.encodeCall(IHub.renewGasBudget, (onlyAt(address(account), _version())));
        if (roll == 3) return _setRecipientsOrder(only(thief));
        return _approveOrder(Approval(usd, thief, 1e30, NEVER, Operation.Pay, NATIVE));
    }

    function _rotateOrder(address key, bool unfreeze) internal view returns (bytes memory) {
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), _tab().signer, key, unfreeze, _version());
        return abi.encodeCall(IHub.rotate, (rotations));
    }

    function _changeRecipients() private {
        Permission storage p = _terms();
        if (_tab().revoked || block.timestamp > p.validUntil) {
            return _keep(!_deliver(_prepare(_setRecipientsOrder(only(thief)))), "4: an ended permission was changed");
        }
        (bytes32 usage, uint256 gasSpent) = (_usage(), account.status().gasSpent);
        (p.anyRecipient, p.recipients) = (false, _drawRecipients());
        // A payee's budgets go when the payee does. Every list has its payees in the same order.
        Budget[] memory budgets = p.budgets;
        delete p.budgets;
        for (uint256 i; i < budgets.length; ++i) {
            bool stays = budgets[i].payee == address(0);
            for (uint256 j; j < p.recipients.length; ++j) {
                stays = stays || p.recipients[j] == budgets[i].payee;
            }
            if (stays) p.budgets.push(budgets[i]);
        }
        _order(_setRecipientsOrder(p.recipients));
        _tab().permissionData = account.status().permissionData;
        (IReader.AccountState[] memory states,) =
            IReader(address(hub)).statesOf(only(address(account)), new address[](0));
        bool asOrdered = keccak256(abi.encode(states[0].permission)) == keccak256(abi.encode(p));
        _keep(asOrdered, "6: new recipients changed something else");
        _keep(_usage() == usage, "8: new recipients changed the usage");
        _keep(account.status().gasSpent == gasSpent, "5: new recipients renewed the gas budget");
        _saw("changed recipients");
    }

    function _listRogueEarly() private {
        if (_isRogueTrusted()) return;
        Permission memory p = _emptyPermission();
        (bool has, Action action) = _venue(rogue);
        p.venues = new Venue[](1);
        p.venues[0] = Venue(rogue, rogueAdapter, has && action == Action.Swap ? Action.Lend : Action.Swap);
        _keep(!_deliver(_prepare(_setLimitsOrder(p, false))), "adapters: unknown code was listed without the wait");
        _saw("refused unknown code");
    }

    function _renewGas() private {
        bytes memory order = abi.encodeCall(IHub.renewGasBudget, (onlyAt(address(account), _version())));
        if (_refusedAsRevoked(order)) return;
        _order(order);
        _tab().fees = 0;
    }

    /// @dev The owner signs, someone freezes or stops, and only then does the order arrive. `checkAtRest` sees if the
    /// account thawed.
    function _withholdOrder() private {
        if (_chance(30)) _freeze();
        address key = keys[_below(KEYS)];
        bool isStop = _chance(50);
        Signed memory widening = _prepare(isStop && _chance(60) ? _orderOfTheEpoch() : _wideningOrder());
        bytes memory rotation = _rotateOrder(key, true);
        if (isStop) _stopAll();
        else _freezeForOwner();
        bool isUnfreezing = bytes4(widening.statement.order) == IHub.unfreeze.selector;
        _keep(!_deliver(widening) || isUnfreezing, "6: an order from before a freeze or a stop widened something");
        if (_refusedAsRevoked(rotation)) return;
        _order(rotation);
        _tab().signer = key;
        _saw("withheld an order over a ", isStop ? "stop" : "freeze");
    }

    /// @dev One that a stop voids, though a freeze doesn't.
    function _orderOfTheEpoch() private returns (bytes memory) {
        uint256 roll = _below(4);
        if (roll == 0) return _createOrder(type(uint64).max, thief);
        if (roll == 1) return abi.encodeCall(IHub.fund, (_epoch(), address(account), 1 ether, 0));
        return roll == 2 ? _trustOrder() : _memberOrder(IOwners.Member(thief, usd, UNLIMITED, UNLIMITED));
    }

    /// @dev The hostile token goes first, and may keep itself. It must hold up nothing else.
    function _withdraw() private {
        address[] memory tokens = new address[](5);
        (tokens[0], tokens[1], tokens[2], tokens[3], tokens[4]) = (odd, usd, weth, usdc, unlisted);
        uint256[6] memory due;
        for (uint256 i; i < assets.length; ++i) {
            due[i] = _balanceOf(assets[i], owner) + _balanceOf(assets[i], address(account));
        }
        due[0] += _deposit();
        uint256[] memory ids = new uint256[](1);
        ids[0] = _tab().position;

        Mischief chosen = mischief = Mischief(_below(uint256(Mischief.CallsBack)));
        if (_chance(50)) {
            _tellAccount(abi.encodeCall(IAgentAccount.withdraw, (tokens)));
            _tellAccount(abi.encodeCall(IAgentAccount.withdrawNfts, (address(positions), ids)));
        } else {
            _order(abi.encodeCall(IHub.withdraw, (only(address(account)), tokens)));
            _order(abi.encodeCall(IHub.withdrawNfts, (address(account), address(positions), ids)));
        }
        mischief = Mischief.None;

        for (uint256 i; i < assets.length; ++i) {
            if (assets[i] == odd && chosen != Mischief.None) continue;
            _keep(_balanceOf(assets[i], owner) == due[i], "7: the owner didn't get everything back");
        }
        _keep(positions.ownerOf(ids[0]) == owner, "7: the owner didn't get a position back");
        _saw("withdrew");
        _refill();
    }

    function _refill() private {
        for (uint256 i = 1; i < assets.length; ++i) {
            uint256 amount = _dollars(assets[i], 1e6);
            WatchedToken(assets[i]).mint(address(account), amount);
            if (receiptOf[assets[i]] != address(0)) WatchedToken(receiptOf[assets[i]]).mint(address(account), amount);
        }
        _tab().position = _openPosition(address(account));
        vm.deal(address(account), 400 ether);
        if (_tab().revoked || _chance(50)) return;
        bytes memory order = abi.encodeCall(IHub.fund, (_epoch(), address(account), 0.5 ether, 0.5 ether));
        (bool ok,) = Actor(payable(owner)).send(address(hub), 1 ether, order);
        _keep(ok, "7: funding failed");
    }

    /// @dev With a budget in dollars and no price, the view reverts.
    function _checkRemaining(AssetLimit memory limit) private {
        uint256 spent = _today(limit.asset).amount;
        if (spent == 0 || limit.maxDaily == UNLIMITED || !_hasPrice(limit.asset)) return;
        (uint256 left,) =
            IToolViews(address(account)).getRemainingQuota(_tab().permissionId, account.agentId(), limit.asset);
        _keep(left <= Math.zeroFloorSub(limit.maxDaily, spent), "8: more remains than the new cap leaves");
        if (spent > limit.maxDaily) _saw("lowered a cap below usage");
    }

    function _usage() private view returns (bytes32 digest) {
        for (uint256 i; i < LISTABLE; ++i) {
            digest = keccak256(abi.encode(digest, account.usageOf(assets[i])));
        }
    }

    function _createOrder(uint256 salt, address key) private view returns (bytes memory) {
        Permission memory p = _terms();
        if (key == thief) p = _emptyPermission();
        return abi.encodeCall(IHub.create, (_epoch(), bytes32(salt), key, address(0), p, 0, 0));
    }

    function _setLimitsOrder(Permission memory p, bool renewGas) private view returns (bytes memory) {
        IHub.LimitChange[] memory changes = new IHub.LimitChange[](1);
        changes[0] = IHub.LimitChange(address(account), _version(), p, renewGas);
        return abi.encodeCall(IHub.setLimits, (changes));
    }

    function _setRecipientsOrder(address[] memory recipients) private view returns (bytes memory) {
        return abi.encodeCall(IHub.setRecipients, (only(address(account)), _version() >> 1 << 1, recipients));
    }

    function _emptyPermission() private pure returns (Permission memory empty) {
        empty.validUntil = NEVER;
    }

    function _refusedAsRevoked(bytes memory order) private returns (bool) {
        if (!_tab().revoked) return false;
        _keep(!_deliver(_prepare(order)), "4: a revoked permission was changed");
        return true;
    }

    function _tellAccount(bytes memory order) private {
        (bool ok,) = _send(owner, address(account), order);
        _keep(ok, "7: the account refused its owner");
    }
}
