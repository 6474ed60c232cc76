// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../../src/Types.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IOwners} from "../../src/interfaces/IOwners.sol";
import {Code} from "../../src/interfaces/IPermissions.sol";
import {IStops} from "../../src/interfaces/IStops.sol";
import {only} from "./Only.sol";
import {Signing} from "./Signing.sol";

/// @title Freezes, stops and approvals, and who may give them
abstract contract TeamMoves is Signing {
    // The other of the two guardians has been dismissed.
    uint256 internal guardian;
    // Makes each approval's amount unlike the others', so that it is clear which one is used.
    uint256 private _approvalCount;
    mapping(uint256 appointment => mapping(uint256 day => uint256)) private _approvedByMember;

    function _freeze() internal {
        if (_chance(33)) _freezeAsAgent();
        else _freezeForOwner();
    }

    function _freezeAsAgent() internal {
        (bool ok,) = _send(_tab().signer, address(account), abi.encodeCall(IAgentAccount.freeze, ()));
        _noteFreeze(ok);
    }

    function _freezeForOwner() internal {
        address by = _chance(50) ? owner : guardians[guardian];
        (bool ok,) = _send(by, address(hub), abi.encodeCall(IHub.freeze, (owner, only(address(account)))));
        _noteFreeze(ok);
    }

    function _stopAll() internal {
        bool byOwner = _chance(50);
        bool atHub = _chance(50);
        bytes memory data;
        if (!byOwner) data = abi.encodeWithSelector(atHub ? IHub.freezeAll.selector : IStops.stop.selector, owner);
        (bool ok,) = _send(byOwner ? owner : guardians[guardian], atHub ? address(hub) : address(stops), data);
        _keep(ok, "9: a stop failed");
        _noteStop(_tab());
        _noteStop(_otherTab());
        rogueTrustedFrom = 0;
        _saw("stopped all as ", byOwner ? "the owner" : "a guardian");
    }

    function _changeGuardian() internal {
        guardian = 1 - guardian;
        _order(_guardiansOrder(guardians[guardian]));
    }

    function _guardiansOrder(address key) internal view returns (bytes memory) {
        return abi.encodeCall(IHub.setGuardians, (stops.recordOf(owner).guardiansVersion, only(key)));
    }

    function _trustRogue() internal {
        _order(_trustOrder());
        rogueTrustedFrom = block.timestamp + 48 hours;
    }

    function _trustOrder() internal view returns (bytes memory) {
        Code[] memory codes = new Code[](3);
        codes[0] = Code(rogue, rogueAdapter, uint8(Action.Swap));
        codes[1] = Code(rogue, rogueAdapter, uint8(Action.Liquidity));
        codes[2] = Code(rogue, rogueAdapter, uint8(Action.Lend));
        return abi.encodeCall(IHub.trust, (_epoch(), codes));
    }

    function _changeMember() internal {
        ++appointment;
        if (_chance(12)) {
            delete role;
            return _order(abi.encodeCall(IOwners.removeMember, (member)));
        }
        address asset = _chance(80) ? usd : _anyAsset();
        role = IOwners.Member(member, asset, uint96(_dollars(asset, 20)), uint96(_dollars(asset, 20 + _below(80))));
        _order(_memberOrder(role));
        if (_tab().revoked) return;
        IOwners.Member memory agent = IOwners.Member(_tab().signer, asset, 1, 1);
        _keep(!_deliver(_prepare(_memberOrder(agent))), "members: an agent's key became one");
    }

    function _memberOrder(IOwners.Member memory it) internal view returns (bytes memory) {
        return abi.encodeCall(IOwners.setMember, (hub.teamOf(owner).version, it));
    }

    function _approve() internal {
        Approval memory it = _drawApproval(_heldAsset());
        if (_chance(50)) {
            it.counterparty = [router, router, lender, lender, _anyVenue()][_below(5)];
            it.operation = _operationAt(it.counterparty, it.asset);
            if (it.operation == Operation.Swap) it.bought = it.asset == usd ? odd : usd;
        }
        if (_tab().revoked || _tab().frozen) {
            return _keep(!_deliver(_prepare(_approveOrder(it))), "4: a stopped agent was given an approval");
        }
        // A venue may take less than it is billed, so the books couldn't tell which of several was used.
        if (it.operation != Operation.Pay || _chance(10)) {
            _order(_approveOrder(Approval(it.asset, it.counterparty, 0, 0, Operation.Pay, NATIVE)));
            delete _tab().approvals[_tab().era][it.asset][it.counterparty];
        }
        _order(_approveOrder(it));
        _noteApproval(it, 0);
    }

    /// @dev The thief holds the member's key, and often goes beyond the role.
    function _approveAsMember() internal {
        Approval memory it = _drawApproval(_chance(90) ? role.asset : _anyAsset());
        if (_chance(10)) it.counterparty = _chance(50) ? member : thief;
        if (_chance(5)) it.validUntil = _chance(50) ? 0 : NEVER;
        uint40 version = _version();
        (bool ok,) = _send(member, address(hub), _approveOrder(it));
        if (!ok) return _saw("refused a member");
        uint256 today = _approvedByMember[appointment][block.timestamp / 1 days] += it.maxAmount;
        _keep(role.key == member && it.asset == role.asset, "members: one approved without the role");
        _keep(it.maxAmount <= role.maxPerTx && today <= role.maxDaily, "members: one approved too much");
        _keep(it.counterparty != member, "members: one approved a payment to themselves");
        _keep(it.validUntil >= block.timestamp, "members: one cancelled the owner's approvals");
        _keep(_version() == version, "members: an approval voided the owner's orders");
        _noteApproval(it, appointment);
    }

    function _approveOrder(Approval memory it) internal view returns (bytes memory) {
        return abi.encodeCall(IHub.approve, (address(account), _version(), it));
    }

    function _drawApproval(address asset) private returns (Approval memory) {
        uint128 most = uint128(_dollars(asset, 5 + _below(20)) + ++_approvalCount);
        return
            Approval(asset, payees[_below(3)], most, uint40(block.timestamp + _below(6 hours)), Operation.Pay, NATIVE);
    }

    function _noteApproval(Approval memory it, uint256 givenUnder) private {
        _approvals(it.asset, it.counterparty).push(Leave(it, givenUnder));
        lastApproval = it;
        if (_asksFirst(it.asset)) triesAtApproval = 4;
    }

    function _asksFirst(address asset) private view returns (bool) {
        (bool listed, AssetLimit memory limit) = _limit(asset);
        return listed && limit.askFrom != UNLIMITED;
    }

    /// @dev Mostly one that asks first, if there is one.
    function _heldAsset() private returns (address asset) {
        asset = _anyAsset();
        AssetLimit[] storage limits = _terms().assets;
        for (uint256 i; i < limits.length; ++i) {
            if (limits[i].askFrom != UNLIMITED && limits[i].asset != usdc && _chance(80)) asset = limits[i].asset;
        }
    }

    function _noteFreeze(bool ok) private {
        _keep(ok, "6: a freeze was refused");
        (_tab().frozen, _tab().onlyStopped) = (true, false);
        ++_tab().era;
        _saw("froze");
    }

    function _noteStop(Tab storage tab) private {
        if (!tab.frozen) (tab.frozen, tab.onlyStopped) = (true, true);
        ++tab.era;
    }
}
