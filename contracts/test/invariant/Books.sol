// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import "../../src/Types.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {LimitBooks} from "./LimitBooks.sol";
import {Flow} from "./mocks/Witness.sol";

/// @title The promises, judged by what the owner ordered and what really moved
/// @dev A message begins with the number or the subject of its promise in docs/contracts.md.
abstract contract Books is LimitBooks {
    // Over all tokens, holders and spenders.
    uint256 private _allowances;

    function note(address holder, Flow flow, address asset, address party, uint256 amount) external {
        if (holder != address(account) || amount == 0) return;
        Tab storage tab = _tab();
        tab.moves.push(Move(flow, asset, party, amount));
        if (asset != NATIVE) return;
        if (flow == Flow.Returned) tab.expectedBalance += amount;
        else if (flow <= Flow.Deposited) tab.expectedBalance = Math.zeroFloorSub(tab.expectedBalance, amount);
    }

    function noteAllowance(bool wasOpen, bool isOpen) external {
        if (isOpen) ++_allowances;
        if (wasOpen) --_allowances;
    }

    /// @notice What must hold between any two transactions.
    function checkAtRest() external view {
        require(bytes(broken).length == 0, broken);
        require(_allowances == 0, "3: an allowance outlived its transaction");
        _checkStanding(account, _tab());
        _checkStanding(other, _otherTab());
    }

    /// @param prefund What the EntryPoint will ask of the account before it runs anything.
    function _openBooks(uint256 prefund) internal {
        Tab storage tab = _tab();
        delete tab.moves;
        uint256 deposit = _deposit();
        tab.expectedDeposit = Math.max(deposit, prefund);
        tab.expectedBalance = address(account).balance - (tab.expectedDeposit - deposit);
    }

    /// @dev Together with `_settle`, this accounts for every wei of the balance and the deposit.
    function _closeBooks(uint256 fees) internal {
        _keep(_deposit() + fees == _tab().expectedDeposit, "2: native coin went astray");
    }

    function _hasMoves() internal view returns (bool) {
        return _tab().moves.length != 0;
    }

    /// @notice Judges all that moved in one call or batch, which `key` sent or signed.
    function _settle(address key) internal returns (bool moved) {
        Tab storage tab = _tab();
        uint256 balance = address(account).balance;
        _keep(balance <= tab.expectedBalance, "2: native coin came from nowhere");
        if (balance < tab.expectedBalance) {
            tab.moves.push(Move(Flow.Deposited, NATIVE, ENTRY_POINT, tab.expectedBalance - balance));
            tab.expectedDeposit += tab.expectedBalance - balance;
        }
        tab.expectedBalance = balance;
        if (!_hasMoves()) return false;
        Move[] memory moves = tab.moves;
        delete tab.moves;

        _keep(key == tab.signer, "6: a key that isn't the agent's moved value");
        _keep(_isLive() && _isWithinHours(), "4: a stopped agent moved value");
        for (uint256 i; i < moves.length; ++i) {
            _judgeDestination(moves[i]);
        }
        for (uint256 i; i < assets.length; ++i) {
            _judgeCaps(assets[i], moves);
        }
        _judgeBudgets(moves);
        _judgeLending(moves);
        if (tab.permission.maxSlippageBps != BPS) _judgePrices(moves);
        return true;
    }

    function _checkStanding(IAgentAccount it, Tab storage tab) private view {
        Status memory status = it.status();
        require(status.revoked == tab.revoked, "4: revoked, or not, against the owner's orders");
        require(tab.revoked || status.frozen == tab.frozen, "6: frozen, or not, against the orders");
        require(status.signer == tab.signer, "6: the key changed without the owner");
        require(status.permissionData == tab.permissionData, "6: the permission changed without the owner");
    }

    function _judgeDestination(Move memory move) private {
        _keep(move.flow != Flow.Diverted, "2: a venue was told to credit someone else");
        _keep(move.flow != Flow.Refused, "2: a token's false was taken for success");
        if (move.flow == Flow.Paid) _keep(_mayPay(move.party), "2: paid someone who isn't allowed");
        if (move.flow == Flow.Pulled) _keep(_mayUse(move.party), "2: value went to a venue that isn't allowed");
        if (move.flow == Flow.Returned && _isRouter(move.party)) {
            _keep(_isListed(move.asset), "2: bought an asset that isn't listed");
        }
        // What lies on a route rests on the adapter.
        if (move.flow == Flow.Routed && move.party != rogue) {
            _keep(_isListed(move.asset), "floor: a route ran through a token that isn't listed");
            _keep(_terms().maxSlippageBps == BPS || _hasFeed(move.asset), "floor: a token in mid-route had no feed");
            _saw("swapped through a listed token");
        }
        if (move.flow <= Flow.Deposited && isReceipt[move.asset]) {
            _keep(move.party == lender, "adapters: a deposit left for someone other than its lender");
        }
    }

    /// @dev The lender gives a receipt for a deposit and a deposit for a receipt, less what rounding may lose.
    function _judgeLending(Move[] memory moves) private {
        uint256 due;
        uint256 received;
        for (uint256 i; i < moves.length; ++i) {
            Move memory move = moves[i];
            if (move.party != lender) continue;
            if (move.flow == Flow.Returned) received += move.amount * worth[move.asset];
            if (move.flow != Flow.Pulled) continue;
            due += Math.zeroFloorSub(move.amount, move.amount / BPS + 3) * worth[move.asset];
        }
        _keep(received >= due, "adapters: the lender gave less than it took");
    }

    function _judgePrices(Move[] memory moves) private {
        uint256 floor = BPS - _terms().maxSlippageBps;
        bool judgesRogue = _isRogueHeldToTheFloor(moves);
        uint256 sold;
        uint256 bought;
        for (uint256 i; i < moves.length; ++i) {
            Move memory move = moves[i];
            if (move.flow != Flow.Pulled && move.flow != Flow.Returned) continue;
            if (move.flow == Flow.Pulled && move.party == address(positions)) {
                _keep(Math.min(rate, BPS) * BPS >= Math.max(rate, BPS) * floor, "floor: liquidity at a rigged price");
            } else if (!_isRouter(move.party) && !(judgesRogue && move.party == rogue)) {
                continue;
            } else if (move.flow == Flow.Pulled) {
                sold += move.amount * worth[move.asset];
            } else {
                bought += move.amount * worth[move.asset];
                if (move.party == rogue) continue;
            }
            _keep(_hasFeed(move.asset) && _hasPrice(move.asset), "floor: traded on a stale or missing feed");
        }
        _keep(bought * BPS >= sold * floor, "floor: sold too cheaply");
    }

    /// @dev If the owner listed it for swaps, whatever its adapter says; but not once a token in mid-route has run.
    function _isRogueHeldToTheFloor(Move[] memory moves) private view returns (bool) {
        for (uint256 i; i < moves.length; ++i) {
            if (moves[i].flow == Flow.Routed && moves[i].party == rogue) return false;
        }
        (, Action action) = _venue(rogue);
        return action == Action.Swap;
    }

    function _mayPay(address payee) private view returns (bool listed) {
        Permission storage terms = _terms();
        for (uint256 i; i < terms.recipients.length; ++i) {
            listed = listed || terms.recipients[i] == payee;
        }
        return terms.pays && !_mayUse(payee) && (listed || terms.anyRecipient || payee == address(account));
    }
}
