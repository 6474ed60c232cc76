// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import "../../src/Types.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IToolViews} from "../../src/interfaces/IToolViews.sol";
import {vm} from "../support/Vm.sol";
import {Signing} from "./Signing.sol";
import {Actor} from "./mocks/Actor.sol";
import {WatchedToken} from "./mocks/WatchedToken.sol";
import {Mischief} from "./mocks/Witness.sol";

/// @title What the owner does, and writes in the books
abstract contract OwnerMoves is Signing {
    // The other of the two guardians has been dismissed.
    uint256 internal guardian;
    bytes32 internal permissionId;
    uint256 private _hires;
    // An idle account that shares the agent's recipients, once there is one.
    IAgentAccount private _spare;

    function ownerActs(uint256 seed) external rolls(seed) {
        uint256 roll = _below(100);
        if (_tab().revoked && _chance(70)) _hire();
        else if (_tab().frozen && _chance(85)) _unfreeze();
        else if (roll < 6) _changeRecipients();
        else if (roll < 37 || block.timestamp > permission.validUntil) _changeLimits(_chance(50));
        else if (roll < 70) _approve();
        else if (roll < 80) _renewGas();
        else if (roll < 85) _rotate();
        else if (roll < 88) _changeGuardian();
        else if (roll < 91) _withdraw();
        else if (roll < 93) _freeze();
        else if (roll < 95) _stopAll();
        else if (roll < 98) _withholdOrder();
        else _revoke();
    }

    function _hire() internal {
        _drawPermission();
        address key = keys[_below(KEYS)];
        _order(abi.encodeCall(IHub.create, (bytes32(++_hires), key, address(0), permission, 0, 0)));
        account = IAgentAccount(hub.accountAddress(owner, bytes32(_hires)));
        permissionId = account.permissionId();
        (_tab().signer, _tab().permissionData) = (key, account.status().permissionData);
        _refill();
    }

    function _changeLimits(bool renewGas) internal {
        if (_refusedAsRevoked(_setLimitsOrder(true))) return;
        bytes32 usage = _usage();
        _drawPermission();
        _order(_setLimitsOrder(renewGas));
        _tab().permissionData = account.status().permissionData;
        if (renewGas) _tab().fees = 0;
        _keep(_usage() == usage, "8: new limits changed the usage");
        for (uint256 i; i < permission.assets.length; ++i) {
            _checkRemaining(permission.assets[i]);
        }
        _saw("changed limits");
    }

    function _rotate() internal {
        address key = keys[_below(KEYS)];
        bool unfreeze = _chance(30);
        bytes memory order = _rotateOrder(key, unfreeze);
        if (_refusedAsRevoked(order)) return;
        bytes32 usage = _usage();
        _order(order);
        _tab().signer = key;
        ++_tab().era;
        if (unfreeze) _tab().frozen = false;
        _keep(_usage() == usage, "8: a new key changed the usage");
        _saw("rotated");
    }

    function _freeze() internal {
        address by = [owner, guardians[guardian], _tab().signer][_below(3)];
        bool ok;
        if (by == _tab().signer) (ok,) = _send(by, address(account), abi.encodeCall(IAgentAccount.freeze, ()));
        else (ok,) = _send(by, address(hub), abi.encodeCall(IHub.freeze, (owner, _only(address(account)))));
        _keep(ok, "6: a freeze was refused");
        _noteFreeze();
        _saw("froze");
    }

    function _revoke() internal {
        bytes memory viaHub = abi.encodeCall(IHub.revoke, (_only(address(account)), false, new address[](0)));
        if (_chance(50)) _order(viaHub);
        else _tellAccount(abi.encodeCall(IAgentAccount.revoke, ()));
        _tab().revoked = true;
        _saw("revoked");
    }

    function _changeGuardian() internal {
        guardian = 1 - guardian;
        _order(abi.encodeCall(IHub.setGuardians, (_only(guardians[guardian]))));
    }

    /// @dev Any order that widens, valid as things stand.
    function _wideningOrder() internal returns (bytes memory) {
        uint256 roll = _below(5);
        if (roll == 0) return _setLimitsOrder(true);
        if (roll == 1) return abi.encodeCall(IHub.unfreeze, (_current()));
        if (roll == 2) return abi.encodeCall(IHub.renewGasBudget, (_current()));
        if (roll == 3) return _setRecipientsOrder(_only(thief));
        return abi.encodeCall(IHub.approve, (address(account), _version(), Approval(usd, thief, 1e30, NEVER)));
    }

    function _rotateOrder(address key, bool unfreeze) internal view returns (bytes memory) {
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), key, unfreeze, _version());
        return abi.encodeCall(IHub.rotate, (rotations));
    }

    function _version() internal view returns (uint40) {
        return account.status().version;
    }

    function _only(address entry) internal pure returns (address[] memory list) {
        list = new address[](1);
        list[0] = entry;
    }

    function _changeRecipients() private {
        if (_tab().revoked || block.timestamp > permission.validUntil) {
            _keep(!_deliver(_prepare(_setRecipientsOrder(_only(thief)))), "4: an ended permission was changed");
            return;
        }
        (bytes32 usage, uint256 gasSpent) = (_usage(), account.status().gasSpent);
        permission.anyRecipient = false;
        delete permission.recipients;
        for (uint256 i; i < payees.length; ++i) {
            if (_chance(80)) permission.recipients.push(payees[i]);
        }
        _order(_setRecipientsOrder(permission.recipients));
        _tab().permissionData = account.status().permissionData;
        (IHub.AccountState[] memory states,) = hub.statesOf(_only(address(account)), new address[](0));
        bool asOrdered = keccak256(abi.encode(states[0].permission)) == keccak256(abi.encode(permission));
        _keep(asOrdered, "6: new recipients changed something else");
        _keep(_usage() == usage, "8: new recipients changed the usage");
        _keep(account.status().gasSpent == gasSpent, "5: new recipients renewed the gas budget");
        _saw("changed recipients");
    }

    function _unfreeze() private {
        bytes memory order = abi.encodeCall(IHub.unfreeze, (_current()));
        if (_refusedAsRevoked(order)) return;
        _order(order);
        _tab().frozen = false;
        _saw("unfroze");
    }

    function _renewGas() private {
        bytes memory order = abi.encodeCall(IHub.renewGasBudget, (_current()));
        if (_refusedAsRevoked(order)) return;
        _order(order);
        _tab().fees = 0;
    }

    function _approve() private {
        address asset = _anyAsset();
        for (uint256 i; i < permission.assets.length; ++i) {
            if (permission.assets[i].askFrom != UNLIMITED && _chance(70)) asset = permission.assets[i].asset;
        }
        address party = _chance(80) ? payees[_below(3)] : _anyVenue();
        uint128 most = uint128(_dollars(asset, 5 + _below(20)));
        lastApproval = Approval(asset, party, most, uint40(block.timestamp + _below(6 hours)));
        bytes memory order = abi.encodeCall(IHub.approve, (address(account), _version(), lastApproval));
        if (_refusedAsRevoked(order)) return;
        _order(order);
        _tab().approvals[_tab().era][asset][party] = lastApproval;
    }

    /// @dev The owner signs, someone freezes, and only then does the order arrive. `checkAtRest` sees if it thawed.
    function _withholdOrder() private {
        if (_chance(30)) _freeze();
        address key = keys[_below(KEYS)];
        (Signed memory widening, bytes memory rotation) = (_prepare(_wideningOrder()), _rotateOrder(key, true));
        _freeze();
        _keep(!_deliver(widening), "6: an order from before a freeze widened the permission");
        if (_refusedAsRevoked(rotation)) return;
        _order(rotation);
        _tab().signer = key;
        _saw("withheld an order");
    }

    function _stopAll() private {
        (bool ok,) = _send(owner, address(hub), "");
        _keep(ok, "9: a plain transfer to the hub failed");
        _noteFreeze();
        (address[] memory all,) = hub.accountsOf(owner, 0, MAX_ACCOUNTS);
        for (uint256 i; i < all.length; ++i) {
            Status memory status = IAgentAccount(all[i]).status();
            _keep(status.frozen || status.revoked, "9: an agent is still running");
        }
        _saw("stopped all");
        // So that the next stop has more than one running agent to find.
        _order(abi.encodeCall(IHub.create, (bytes32(++_hires), thief, address(0), _emptyPermission(), 0, 0)));
        _spare = IAgentAccount(hub.accountAddress(owner, bytes32(_hires)));
    }

    /// @dev The hostile token goes first, and may keep itself. It must hold up nothing else.
    function _withdraw() private {
        address[] memory tokens = new address[](4);
        (tokens[0], tokens[1], tokens[2], tokens[3]) = (odd, usd, weth, unlisted);
        uint256[5] memory due;
        for (uint256 i; i < assets.length; ++i) {
            due[i] = _balanceOf(assets[i], owner) + _balanceOf(assets[i], address(account));
        }
        due[0] += _deposit();
        uint256[] memory ids = new uint256[](1);
        ids[0] = ownPosition;

        Mischief chosen = mischief = Mischief(_below(uint256(Mischief.CallsBack)));
        if (_chance(50)) {
            _tellAccount(abi.encodeCall(IAgentAccount.withdraw, (tokens)));
            _tellAccount(abi.encodeCall(IAgentAccount.withdrawNfts, (address(positions), ids)));
        } else {
            _order(abi.encodeCall(IHub.withdraw, (_only(address(account)), tokens)));
            _order(abi.encodeCall(IHub.withdrawNfts, (address(account), address(positions), ids)));
        }
        mischief = Mischief.None;

        for (uint256 i; i < assets.length; ++i) {
            if (assets[i] == odd && chosen != Mischief.None) continue;
            _keep(_balanceOf(assets[i], owner) == due[i], "7: the owner didn't get everything back");
        }
        _keep(positions.ownerOf(ownPosition) == owner, "7: the owner didn't get a position back");
        _saw("withdrew");
        _refill();
    }

    function _refill() private {
        for (uint256 i = 1; i < assets.length; ++i) {
            WatchedToken(assets[i]).mint(address(account), _dollars(assets[i], 1e6));
        }
        ownPosition = _openPosition(address(account));
        vm.deal(address(account), 400 ether);
        if (_tab().revoked || _chance(50)) return;
        (bool ok,) = Actor(payable(owner))
            .send(address(hub), 1 ether, abi.encodeCall(IHub.fund, (address(account), 0.5 ether, 0.5 ether)));
        _keep(ok, "7: funding failed");
    }

    function _drawPermission() private {
        delete permission;
        permission.actions = _chance(85) ? 31 : uint8(_below(32));
        for (uint256 i; i < 4; ++i) {
            if (_chance(95)) permission.assets.push(_drawLimit(assets[i]));
        }
        permission.anyRecipient = _chance(15);
        for (uint256 i; i < payees.length; ++i) {
            if (!permission.anyRecipient && _chance(80)) permission.recipients.push(payees[i]);
        }
        if (_chance(95)) permission.venues.push(Venue(weth, VenueKind.Weth));
        if (_chance(95)) permission.venues.push(Venue(router, VenueKind.UniswapV3Router02));
        if (_chance(95)) permission.venues.push(Venue(oldRouter, VenueKind.UniswapV3Router));
        if (_chance(95)) permission.venues.push(Venue(lender, VenueKind.AaveV3Pool));
        if (_chance(95)) permission.venues.push(Venue(address(positions), VenueKind.UniswapV3Positions));
        permission.maxSlippageBps = [100, 300, 300, BPS][_below(4)];
        permission.gasBudget = _chance(5) ? 0 : uint96(0.05 ether + _below(1 ether));
        permission.validUntil = _chance(60) ? NEVER : uint40(block.timestamp + _below(2 days));
        if (_chance(85)) return;
        permission.activeFrom = uint32(_below(1 days));
        permission.activeUntil = uint32((permission.activeFrom + 6 hours + _below(18 hours)) % 1 days);
    }

    function _drawLimit(address asset) private returns (AssetLimit memory limit) {
        limit.asset = asset;
        limit.maxPerTx = _drawCap(asset, 80, 60);
        limit.maxDaily = _drawCap(asset, 80, 150);
        limit.maxTotal = _drawCap(asset, 20, 60);
        if (limit.maxTotal != UNLIMITED) limit.maxTotal += uint96(_tab().total[asset]);
        limit.askFrom = _drawCap(asset, 25, 12);
        limit.maxTxCount = _chance(20) ? uint32(_below(6)) : UNLIMITED_COUNT;
        if (_chance(97)) limit.feed = address(worth[asset] == worth[NATIVE] ? etherFeed : dollarFeed);
        limit.feedMaxAge = 1 hours;
    }

    function _drawCap(address asset, uint256 percentCapped, uint256 mostDollars) private returns (uint96) {
        return _chance(percentCapped) ? uint96(_dollars(asset, _below(mostDollars + 1))) : UNLIMITED;
    }

    function _checkRemaining(AssetLimit memory limit) private {
        if (limit.maxDaily == UNLIMITED) return;
        (uint256 left,) = IToolViews(address(account)).getRemainingQuota(permissionId, account.agentId(), limit.asset);
        uint256 spent = _today(limit.asset).amount;
        _keep(left <= Math.zeroFloorSub(limit.maxDaily, spent), "8: more remains than the new cap leaves");
        if (spent > limit.maxDaily) _saw("lowered a cap below usage");
    }

    function _usage() private view returns (bytes32 digest) {
        for (uint256 i; i < assets.length; ++i) {
            digest = keccak256(abi.encode(digest, account.usageOf(assets[i])));
        }
    }

    function _noteFreeze() private {
        if (!_tab().revoked) _tab().frozen = true;
        ++_tab().era;
    }

    function _setLimitsOrder(bool renewGas) private view returns (bytes memory) {
        IHub.LimitChange[] memory changes = new IHub.LimitChange[](1);
        changes[0] = IHub.LimitChange(address(account), _version(), permission, renewGas);
        return abi.encodeCall(IHub.setLimits, (changes));
    }

    function _setRecipientsOrder(address[] memory recipients) private returns (bytes memory) {
        (address[] memory accounts, uint256 versionSum) = (_only(address(account)), _version());
        if (address(_spare) != address(0) && _chance(50)) {
            accounts = new address[](2);
            (accounts[0], accounts[1]) = (address(_spare), address(account));
            versionSum += _spare.status().version;
        }
        return abi.encodeCall(IHub.setRecipients, (accounts, versionSum, recipients));
    }

    function _current() private view returns (IHub.AccountAt[] memory accounts) {
        accounts = new IHub.AccountAt[](1);
        accounts[0] = IHub.AccountAt(address(account), _version());
    }

    function _emptyPermission() private pure returns (Permission memory empty) {
        empty.validUntil = NEVER;
    }

    function _refusedAsRevoked(bytes memory order) private returns (bool) {
        if (!_tab().revoked) return false;
        _keep(!_deliver(_prepare(order)), "4: a revoked permission was changed");
        return true;
    }

    function _order(bytes memory order) private {
        _keep(_deliver(_prepare(order)), "6: the owner's order was refused");
    }

    function _tellAccount(bytes memory order) private {
        (bool ok,) = _send(owner, address(account), order);
        _keep(ok, "7: the account refused its owner");
    }
}
