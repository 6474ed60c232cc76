// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import "../../src/Types.sol";
import {Tally} from "./Tally.sol";
import {World} from "./World.sol";
import {WatchedToken} from "./mocks/WatchedToken.sol";
import {Flow} from "./mocks/Witness.sol";

/// @title The promises, judged by what the owner ordered and what really moved
/// @dev No figure here comes from the account, and no rule from its libraries. A message begins with the number of its
/// promise in docs/contracts.md.
abstract contract Books is World, Tally {
    struct Move {
        Flow flow;
        address asset;
        address party;
        uint256 amount;
    }

    struct Spent {
        uint256 amount;
        uint256 count;
    }

    struct Tab {
        address signer;
        address permissionData;
        bool frozen;
        bool revoked;
        uint256 fees;
        // A freeze, a rotation or a revocation starts a new era, and so leaves the approvals behind.
        uint256 era;
        mapping(uint256 era => mapping(address asset => mapping(address party => Approval))) approvals;
        mapping(address asset => mapping(uint256 day => Spent)) daily;
        mapping(address asset => uint256) total;
    }

    /// @notice The first promise that was broken. It is kept, not raised, since a caller might swallow a revert.
    string public broken;

    Permission internal permission;
    mapping(address account => Tab) private _tabs;
    Move[] private _moves;
    uint256 private _expectedBalance;
    uint256 private _expectedDeposit;

    function note(address holder, Flow flow, address asset, address party, uint256 amount) external {
        if (holder != address(account) || amount == 0) return;
        _moves.push(Move(flow, asset, party, amount));
        if (asset != NATIVE) return;
        if (flow == Flow.Returned) _expectedBalance += amount;
        else if (flow != Flow.Diverted) _expectedBalance = Math.zeroFloorSub(_expectedBalance, amount);
    }

    /// @notice What must hold between any two transactions.
    function checkAtRest() external view {
        require(bytes(broken).length == 0, broken);
        for (uint256 i = 1; i < assets.length; ++i) {
            require(WatchedToken(assets[i]).spenders(address(account)) == 0, "3: an allowance outlived its transaction");
        }
        Status memory status = account.status();
        Tab storage tab = _tab();
        require(status.revoked == tab.revoked, "4: revoked, or not, against the owner's orders");
        require(status.frozen == tab.frozen, "6: frozen, or not, against the orders");
        require(status.signer == tab.signer, "6: the key changed without the owner");
        require(status.permissionData == tab.permissionData, "6: the permission changed without the owner");
    }

    function _keep(bool kept, string memory otherwise) internal {
        if (!kept && bytes(broken).length == 0) broken = otherwise;
    }

    function _tab() internal view returns (Tab storage) {
        return _tabs[address(account)];
    }

    function _today(address asset) internal view returns (Spent storage) {
        return _tab().daily[asset][block.timestamp / 1 days];
    }

    function _approval(address asset, address party) internal view returns (Approval storage) {
        return _tab().approvals[_tab().era][asset][party];
    }

    function _limit(address asset) internal view returns (bool listed, AssetLimit memory limit) {
        for (uint256 i; i < permission.assets.length; ++i) {
            if (permission.assets[i].asset == asset) return (true, permission.assets[i]);
        }
    }

    function _isLive() internal view returns (bool) {
        return !_tab().revoked && !_tab().frozen && block.timestamp <= permission.validUntil;
    }

    function _isWithinHours() internal view returns (bool) {
        uint256 length = (uint256(permission.activeUntil) + 1 days - permission.activeFrom) % 1 days;
        return length == 0 || (block.timestamp - permission.activeFrom) % 1 days < length;
    }

    /// @param prefund What the EntryPoint will ask of the account before it runs anything.
    function _openBooks(uint256 prefund) internal {
        delete _moves;
        uint256 deposit = _deposit();
        _expectedDeposit = Math.max(deposit, prefund);
        _expectedBalance = address(account).balance - (_expectedDeposit - deposit);
    }

    /// @dev Together with `_settle`, this accounts for every wei of the balance and the deposit.
    function _closeBooks(uint256 fees) internal {
        _keep(_deposit() + fees == _expectedDeposit, "2: native coin went astray");
    }

    function _hasMoves() internal view returns (bool) {
        return _moves.length != 0;
    }

    /// @notice Judges all that moved in one call or batch, which `key` sent or signed.
    function _settle(address key) internal returns (bool moved) {
        uint256 balance = address(account).balance;
        _keep(balance <= _expectedBalance, "2: native coin came from nowhere");
        if (balance < _expectedBalance) {
            _moves.push(Move(Flow.Deposited, NATIVE, ENTRY_POINT, _expectedBalance - balance));
            _expectedDeposit += _expectedBalance - balance;
        }
        _expectedBalance = balance;
        moved = _hasMoves();
        if (!moved) return false;
        Move[] memory moves = _moves;
        delete _moves;

        _keep(key == _tab().signer, "6: a key that isn't the agent's moved value");
        _keep(_isLive() && _isWithinHours(), "4: a stopped agent moved value");
        for (uint256 i; i < moves.length; ++i) {
            _judgeDestination(moves[i]);
        }
        for (uint256 i; i < assets.length; ++i) {
            _judgeCaps(assets[i], moves);
        }
        if (permission.maxSlippageBps != BPS) _judgePrices(moves);
    }

    function _judgeDestination(Move memory move) private {
        _keep(move.flow != Flow.Diverted, "2: a venue was told to credit someone else");
        _keep(move.flow != Flow.Refused, "2: a token's false was taken for success");
        if (move.flow == Flow.Paid) _keep(_mayPay(move.party), "2: paid someone who isn't allowed");
        if (move.flow == Flow.Pulled) _keep(_mayUse(move.party), "2: value went to a venue that isn't allowed");
        if (move.flow == Flow.Returned && _isRouter(move.party)) {
            (bool listed,) = _limit(move.asset);
            _keep(listed, "2: bought an asset that isn't listed");
        }
    }

    /// @dev One call to a venue may pull twice, so all of a batch's pulls count as one call.
    function _judgeCaps(address asset, Move[] memory moves) private {
        Spent memory spent;
        bool pulled;
        for (uint256 i; i < moves.length; ++i) {
            if (!_spends(moves[i], asset)) continue;
            spent.amount += moves[i].amount;
            if (moves[i].flow == Flow.Paid || !pulled) ++spent.count;
            pulled = pulled || moves[i].flow != Flow.Paid;
        }
        if (spent.count == 0) return;
        Spent storage today = _today(asset);
        today.amount += spent.amount;
        today.count += spent.count;
        uint256 total = _tab().total[asset] += spent.amount;

        (bool listed, AssetLimit memory limit) = _limit(asset);
        _keep(listed, "2: an asset with no limit left");
        _keep(limit.maxPerTx == UNLIMITED || spent.amount <= limit.maxPerTx, "1: over the per-transaction cap");
        _keep(limit.maxDaily == UNLIMITED || today.amount <= limit.maxDaily, "1: over the daily cap");
        _keep(limit.maxTotal == UNLIMITED || total <= limit.maxTotal, "1: over the lifetime cap");
        _keep(today.count <= limit.maxTxCount, "1: over the count");
        if (spent.amount == limit.maxPerTx || today.amount == limit.maxDaily) _saw("spent a cap exactly");
        if (limit.askFrom != UNLIMITED && spent.amount >= limit.askFrom) _judgeApprovals(asset, moves);
    }

    function _judgeApprovals(address asset, Move[] memory moves) private {
        for (uint256 i; i < moves.length; ++i) {
            if (!_spends(moves[i], asset)) continue;
            Approval storage approval = _approval(asset, moves[i].party);
            bool covered = moves[i].amount <= approval.maxAmount && block.timestamp <= approval.validUntil;
            _keep(covered, "ask first: a held action had no live approval");
            if (covered) approval.maxAmount -= uint128(moves[i].amount);
        }
        for (uint256 i; i < moves.length; ++i) {
            if (_spends(moves[i], asset)) _approval(asset, moves[i].party).maxAmount = 0;
        }
        _saw("used an approval");
    }

    function _judgePrices(Move[] memory moves) private {
        uint256 floor = BPS - permission.maxSlippageBps;
        uint256 sold;
        uint256 bought;
        for (uint256 i; i < moves.length; ++i) {
            Move memory move = moves[i];
            bool addsLiquidity = move.flow == Flow.Pulled && move.party == address(positions);
            if (addsLiquidity) {
                _keep(Math.min(rate, BPS) * BPS >= Math.max(rate, BPS) * floor, "floor: liquidity at a rigged price");
            } else if (move.flow == Flow.Paid || !_isRouter(move.party)) {
                continue;
            } else if (move.flow == Flow.Pulled) {
                sold += move.amount * worth[move.asset];
            } else {
                bought += move.amount * worth[move.asset];
            }
            (, AssetLimit memory limit) = _limit(move.asset);
            bool fresh = limit.feed != address(0) && block.timestamp - feedsUpdatedAt <= limit.feedMaxAge;
            _keep(fresh, "floor: traded on a stale or missing feed");
        }
        _keep(bought * BPS >= sold * floor, "floor: sold too cheaply");
    }

    function _spends(Move memory move, address asset) private pure returns (bool) {
        return move.asset == asset && move.flow <= Flow.Deposited;
    }

    function _mayPay(address payee) private view returns (bool listed) {
        for (uint256 i; i < permission.recipients.length; ++i) {
            listed = listed || permission.recipients[i] == payee;
        }
        return permission.actions & TRANSFER != 0 && (listed || permission.anyRecipient);
    }

    function _mayUse(address venue) private view returns (bool listed) {
        for (uint256 i; i < permission.venues.length; ++i) {
            listed = listed || permission.venues[i].target == venue;
        }
        uint8 action = _isRouter(venue) ? SWAP : venue == weth ? WRAP : venue == lender ? LEND : LIQUIDITY;
        return listed && permission.actions & action != 0;
    }

    function _isRouter(address venue) private view returns (bool) {
        return venue == router || venue == oldRouter;
    }
}
