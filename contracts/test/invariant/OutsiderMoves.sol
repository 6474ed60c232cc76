// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {Approval, ENTRY_POINT, NATIVE, NEVER, Operation, Period, Usage} from "../../src/Types.sol";
import {UserOperation} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IStops} from "../../src/interfaces/IStops.sol";
import {only} from "./Only.sol";
import {OwnerMoves} from "./OwnerMoves.sol";

/// @title The agent, a guardian, a member or a stranger gives the owner's orders; and time passes
abstract contract OutsiderMoves is OwnerMoves {
    // A statement that the owner signed and the thief sat on, encoded.
    bytes private _withheld;

    function outsiderActs(uint256 seed) external rolls(seed) {
        uint256 roll = _below(26);
        if (roll > 15) _approveAsMember();
        else if (roll > 13) _cashCheque();
        else if (roll > 12) _tendGas();
        else _oversteps([_tab().signer, guardians[guardian], member, thief][_below(4)], roll);
    }

    function _oversteps(address by, uint256 roll) private {
        if (roll < 5) _mustFail(by, address(account), _accountOrder());
        else if (roll < 7) _mustFail(by, address(hub), _wideningOrder());
        else if (roll == 7) _mustFail(by, address(hub), _rotateOrder(thief, true));
        else if (roll == 8) _freezeUninvited();
        else if (roll == 9) _emptyUninvited(by);
        else if (roll == 10) _replay(by);
        else if (roll == 11) _tamper(by);
        else _relayLate(by);
        _saw("outsider tried");
    }

    /// @dev Mostly minutes, and otherwise to the very second at which some rule flips, or the one before.
    function timePasses(uint256 seed) external rolls(seed) {
        uint256 midnight = block.timestamp - block.timestamp % 1 days;
        uint256 time = block.timestamp + _below(40 minutes);
        if (_chance(18)) {
            uint256 edge = [
                _endOf(Period.Hour),
                _endOf(Period.Day),
                _endOf(Period.Week),
                _endOf(Period.Month),
                rogueTrustedFrom,
                midnight + _terms().activeFrom,
                midnight + _terms().activeUntil,
                uint256(_terms().validUntil) + 1,
                uint256(lastApproval.validUntil) + 1,
                block.timestamp + _below(3 days)
            ][_below(10)];
            if (edge > block.timestamp && edge < block.timestamp + 3 days) time = edge - _below(2);
        }
        if (time / 1 days != block.timestamp / 1 days) _saw("new day");
        if (time >= _endOf(Period.Month)) _saw("new month");
        _warp(time);
        if (_chance(60)) _tendGas();
        if (_chance(80)) _updateFeeds();
        bool isDown = sequencerTrustedFrom == NEVER;
        if (!isDown && _chance(98)) return;
        sequencer.set(isDown ? int256(0) : int256(1), time);
        sequencerTrustedFrom = isDown ? time + 1 hours : NEVER;
    }

    /// @dev Anyone may copy a stop, or renew a daily budget.
    function _tendGas() private {
        Tab storage tab = _tab();
        if (_chance(20)) {
            account.copyStop();
            tab.onlyStopped = false;
            return;
        }
        (bool ok,) = _send(thief, address(account), abi.encodeCall(IAgentAccount.renewDailyGas, ()));
        if (!ok) return;
        _keep(tab.permission.gasIsDaily, "5: a stranger renewed a gas budget that isn't daily");
        _keep(!tab.frozen && !tab.revoked, "5: a stopped agent's gas budget was renewed");
        _keep(tab.gasRenewedOn != block.timestamp / 1 days, "5: the gas budget was renewed twice in a day");
        (tab.fees, tab.gasRenewedOn) = (0, block.timestamp / 1 days);
        _saw("renewed the daily gas");
    }

    function _accountOrder() private returns (bytes memory) {
        uint256 roll = _below(15);
        if (roll == 0) return abi.encodeCall(IAgentAccount.initialize, (thief, _tab().permissionData, 0, 0));
        if (roll == 1) return abi.encodeCall(IAgentAccount.fundGas, (1, 0));
        if (roll == 2) return abi.encodeCall(IAgentAccount.setLimits, (_version(), _tab().permissionData, true));
        if (roll == 3) return abi.encodeCall(IAgentAccount.renewGasBudget, (_version()));
        Approval memory approval = Approval(usd, thief, 1e30, NEVER, Operation.Pay, NATIVE);
        if (roll == 4) return abi.encodeCall(IAgentAccount.approve, (_version(), approval, 0));
        if (roll == 5) return abi.encodeCall(IAgentAccount.unfreeze, (_version()));
        if (roll == 6) return abi.encodeCall(IAgentAccount.rotate, (_tab().signer, thief));
        if (roll == 7) return abi.encodeCall(IAgentAccount.revoke, ());
        if (roll == 8) return abi.encodeCall(IAgentAccount.withdraw, (only(usd)));
        if (roll == 9) return abi.encodeCall(IAgentAccount.withdrawAsset, (ENTRY_POINT, 1));
        if (roll == 10) return abi.encodeCall(IAgentAccount.withdrawNfts, (address(positions), new uint256[](0)));
        if (roll == 11) return abi.encodeCall(IAgentAccount.handOver, (thief, 0));
        if (roll == 12) return abi.encodeCall(IAgentAccount.inherit, (only(usd), new Usage[](1), 0));
        if (roll == 13) return abi.encodeCall(IAgentAccount.executeAsOwner, (thief, 1, ""));
        UserOperation memory operation;
        operation.callData = bytes.concat(IAgentAccount.execute.selector);
        return abi.encodeCall(IAgentAccount.validateUserOp, (operation, 0, 1));
    }

    function _freezeUninvited() private {
        address by = [thief, member, guardians[1 - guardian]][_below(3)];
        _mustFail(by, address(account), abi.encodeCall(IAgentAccount.freeze, ()));
        _mustFail(by, address(hub), abi.encodeCall(IHub.freeze, (owner, only(address(account)))));
        _mustFail(by, address(hub), abi.encodeCall(IHub.freezeAll, (owner)));
        _mustFail(by, address(stops), abi.encodeCall(IStops.stop, (owner)));
        _mustFail(by, address(stops), abi.encodeCall(IStops.stopFor, (owner, owner)));
        _mustFail(by, address(stops), abi.encodeCall(IStops.addGuardian, (owner, by)));
    }

    /// @dev The hub passes over accounts that aren't the sender's, so only the effects tell.
    function _emptyUninvited(address by) private {
        _openBooks(0);
        _send(by, address(hub), abi.encodeCall(IHub.freeze, (by, only(address(account)))));
        _send(by, address(hub), abi.encodeCall(IHub.revoke, (only(address(account)), true, only(usd))));
        _keep(!_hasMoves(), "7: someone else withdrew");
        _closeBooks(0);
    }

    /// @dev As it was, or with its number and deadline made good again.
    function _replay(address by) private {
        if (spentCount == 0) return;
        Signed memory old = abi.decode(spent[_below(Math.min(spentCount, spent.length))], (Signed));
        if (_chance(30)) (old.statement.nonce, old.statement.deadline) = (_unusedNonce(), uint40(block.timestamp));
        else if (block.timestamp <= old.statement.deadline) _saw("replayed before the deadline");
        _mustNotRun(by, old, "statements: one ran twice");
    }

    /// @dev Starts from a statement that has never run.
    function _tamper(address by) private {
        uint256 roll = _below(5);
        Signed memory signed = _sign(roll == 0 ? 1 + _below(KEYS) : OWNER_KEY, _rotateOrder(keys[0], false));
        if (roll == 1) signed.statement.order = _chance(50) ? _rotateOrder(thief, false) : _rotateOrder(keys[0], true);
        if (roll == 2) signed.statement.order = _wideningOrder();
        if (roll == 3) signed.statement.deadline ^= 1;
        if (roll == 4) signed.signatures = new bytes[](_below(2));
        _mustNotRun(by, signed, "statements: the owner never signed what ran");
        _saw("tampered with a statement");
    }

    function _relayLate(address by) private {
        if (_withheld.length != 0) {
            Signed memory old = abi.decode(_withheld, (Signed));
            if (block.timestamp <= old.statement.deadline) return;
            _mustNotRun(by, old, "statements: one ran after its deadline");
            _saw("relayed too late");
        }
        _withheld = abi.encode(_sign(OWNER_KEY, _guardiansOrder(thief)));
    }

    function _mustNotRun(address by, Signed memory signed, string memory otherwise) private {
        (bool ok,) = _send(by, address(hub), _relayCall(signed));
        _keep(!ok, otherwise);
    }

    function _mustFail(address by, address target, bytes memory order) private {
        (bool ok,) = _send(by, target, order);
        _keep(!ok, "6: someone else gave the owner's order");
    }
}
