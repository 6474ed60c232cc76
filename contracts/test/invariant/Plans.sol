// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {FixedPointMathLib as Math} from "solady/utils/FixedPointMathLib.sol";
import {LibBytes} from "solady/utils/LibBytes.sol";
import "../../src/Types.sol";
import {IERC20, IERC721, IEntryPoint} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {Cheques} from "./Cheques.sol";
import {Plot, RogueVenue} from "./mocks/Rogue.sol";
import {HostileLender, HostilePositions, HostileRouter} from "./mocks/Venues.sol";
import {WatchedToken, WatchedWeth} from "./mocks/WatchedToken.sol";

/// @notice A batch in the making.
/// @param kind What its first action is.
struct Plan {
    Call[16] calls;
    uint256 length;
    string kind;
    bool hasCheques;
}

/// @title What the agent tries: well-formed actions at the edges of its limits, and then the same, tampered with
abstract contract Plans is Cheques {
    bytes4 internal constant MAGIC = 0xae915909;

    Approval internal lastApproval;
    // The agent is keen to use an approval while it is new.
    uint256 internal triesAtApproval;

    function _plan(bool tamper) internal returns (Plan memory plan) {
        plan.kind = _addAction(plan);
        for (uint256 i; i < 3 && _chance(20); ++i) {
            _addAction(plan);
        }
        if (!tamper) return plan;
        plan.kind = "tampered";
        do {
            _tamper(plan);
        } while (plan.length < 15 && _chance(25));
    }

    /// @dev Calldata for any of the account's functions that take (targets, values, datas).
    function _arguments(Plan memory plan, bytes32 permissionId) internal pure returns (bytes memory) {
        address[] memory targets = new address[](plan.length);
        uint256[] memory values = new uint256[](plan.length);
        bytes[] memory datas = new bytes[](plan.length);
        for (uint256 i; i < plan.length; ++i) {
            (targets[i], values[i]) = (plan.calls[i].target, plan.calls[i].value);
            datas[i] = bytes.concat(MAGIC, permissionId, plan.calls[i].data);
        }
        return abi.encode(targets, values, datas);
    }

    function _calldata(Plan memory plan, bytes32 permissionId, bytes4 single, bytes4 batch)
        internal
        pure
        returns (bytes memory)
    {
        if (plan.length != 1) return bytes.concat(batch, _arguments(plan, permissionId));
        Call memory call = plan.calls[0];
        return abi.encodeWithSelector(single, call.target, call.value, bytes.concat(MAGIC, permissionId, call.data));
    }

    function _addAction(Plan memory plan) private returns (string memory kind) {
        if (triesAtApproval != 0 && plan.length == 0) {
            --triesAtApproval;
            return _addApproved(plan);
        }
        uint256 roll = _below(24);
        if (roll > 20) return _addPlot(plan);
        if (roll > 18) {
            plan.hasCheques = true;
            plan.calls[plan.length++] = _draftCheques(_amount(usdc));
            return "cheques";
        }
        if (roll == 18) return _addPayment(plan, usd, _chance(30) ? address(other) : _anyPayee(), _amount(usd));
        if (roll < 3) {
            address asset = _anyAsset();
            return _addPayment(plan, asset, _anyPayee(), _amount(asset));
        }
        if (roll == 3) return _addApproved(plan);
        if (roll == 4) return _addPlot(plan);
        if (roll < 8) {
            (address sold, address bought) = _twoTokens();
            return _addSwap(plan, sold, bought, _amount(sold));
        }
        if (roll < 11 || roll == 17) return _addLiquidity(plan);
        address self = address(account);
        if (roll == 11) {
            _add(plan, ENTRY_POINT, _amount(NATIVE), abi.encodeCall(IEntryPoint.depositTo, (self)));
            return "deposit";
        }
        if (roll == 12 || roll == 16) {
            if (_chance(50)) _add(plan, weth, _amount(NATIVE), abi.encodeCall(WatchedWeth.deposit, ()));
            else _add(plan, weth, 0, abi.encodeCall(WatchedWeth.withdraw, (_amount(weth))));
            return "wrap or unwrap";
        }
        if (roll == 13) {
            HostilePositions.Collect memory collect = HostilePositions.Collect(_tab().position, self, 1, 1);
            _add(plan, address(positions), 0, abi.encodeCall(HostilePositions.collect, (collect)));
            return "collect";
        }
        address token = _anyToken();
        uint256 amount = _amount(token);
        if (roll == 14) {
            _add(plan, lender, 0, abi.encodeCall(HostileLender.withdraw, (token, amount, self)));
            return "redeem";
        }
        return _addSupply(plan, token, amount);
    }

    function _addSupply(Plan memory plan, address token, uint256 amount) private view returns (string memory) {
        _addApproval(plan, token, lender, amount);
        _add(plan, lender, 0, abi.encodeCall(HostileLender.supply, (token, amount, address(account), 0)));
        return "supply";
    }

    /// @dev What was last approved, or nearly: a payment to the router, say, or a swap for something else.
    function _addApproved(Plan memory plan) private returns (string memory) {
        uint256 most = lastApproval.maxAmount;
        uint256 amount = [most, most, most + 1, most * 2 / 3][_below(4)];
        address asset = lastApproval.asset;
        if (lastApproval.operation == Operation.Supply && _chance(80)) return _addSupply(plan, asset, amount);
        if (lastApproval.operation != Operation.Swap || _chance(20)) {
            return _addPayment(plan, asset, lastApproval.counterparty, amount);
        }
        return _addSwap(plan, asset == NATIVE ? weth : asset, _chance(80) ? lastApproval.bought : _anyToken(), amount);
    }

    /// @dev The adapter mostly tells a story that suits the action which the owner listed its venue for.
    function _addPlot(Plan memory plan) private returns (string memory) {
        Plot memory plot;
        (plot.take, plot.give) = _twoTokens();
        uint256 billed = _amount(plot.take);
        (, Action action) = _venue(rogue);
        Operation[4] memory suits = [Operation.Swap, Operation.Wrap, Operation.AddLiquidity, Operation.Supply];
        plot.told[0] = _chance(80) ? uint256(suits[uint256(action)]) : _below(uint256(type(Operation).max) + 2);
        if (plot.told[0] == uint256(Operation.Redeem) || plot.told[0] == uint256(Operation.ManagePosition)) billed = 0;
        (plot.told[1], plot.told[2]) = (uint160(_chance(50) ? rogue : thief), uint160(address(account)));
        (plot.told[3], plot.told[4]) = (uint160(plot.take), billed);
        plot.told[5] = uint160((action == Action.Lend) == _chance(90) ? plot.take : plot.give);
        plot.told[7] = uint160(positions.getPool(plot.take, plot.give, 500));
        plot.garble = _below(40);
        plot.taken = [billed, billed, billed, billed / 2, billed + 1][_below(5)];
        if (_chance(75)) plot.given = plot.taken * worth[plot.take] / worth[plot.give];
        if (_chance(55)) plot.via = unlisted;
        if (billed != 0) _addApproval(plan, plot.take, rogue, _chance(90) ? billed : plot.taken);
        _add(plan, rogue, 0, abi.encodeCall(RogueVenue.run, (plot)));
        return "use of a hostile adapter";
    }

    function _addPayment(Plan memory plan, address asset, address to, uint256 amount)
        private
        pure
        returns (string memory)
    {
        if (asset == NATIVE) _add(plan, to, amount, "");
        else _add(plan, asset, 0, abi.encodeCall(IERC20.transfer, (to, amount)));
        return "payment";
    }

    function _addSwap(Plan memory plan, address sold, address bought, uint256 amount) private returns (string memory) {
        bool paysNative = sold == weth && _chance(50);
        bool old = _chance(20);
        bytes memory data;
        if (old) {
            data = abi.encodeWithSignature(
                "exactInputSingle((address,address,uint24,address,uint256,uint256,uint256,uint160))",
                HostileRouter.SingleWithDeadline(sold, bought, 500, address(account), 0, amount, 0, 0)
            );
        } else {
            data = _chance(50) ? _route(sold, bought, address(account), amount) : _multicall(sold, bought, amount);
        }
        if (!paysNative) _addApproval(plan, sold, old ? oldRouter : router, amount);
        _add(plan, old ? oldRouter : router, paysNative ? amount : 0, data);
        return "swap";
    }

    function _multicall(address sold, address bought, uint256 amount) private returns (bytes memory) {
        bool unwraps = bought == weth && _chance(60);
        address recipient = unwraps ? address(2) : address(1);
        bytes[] memory inner = new bytes[](3);
        inner[0] = _route(sold, bought, recipient, amount / 2);
        inner[1] = _route(sold, bought, recipient, amount - amount / 2);
        if (unwraps) inner[2] = abi.encodeCall(HostileRouter.unwrapWETH9, (0, _selfOrThief()));
        else if (_chance(90)) inner[2] = abi.encodeCall(HostileRouter.refundETH, ());
        else inner[2] = abi.encodeCall(HostileRouter.sweepToken, (bought, 0, thief));
        return abi.encodeCall(HostileRouter.multicall, (inner));
    }

    function _route(address sold, address bought, address recipient, uint256 amount) private returns (bytes memory) {
        if (_chance(3)) recipient = thief;
        uint256 roll = _below(3);
        if (roll == 0) {
            bytes memory path = abi.encodePacked(sold, uint24(500), _chance(35) ? unlisted : odd, uint24(500), bought);
            return abi.encodeCall(HostileRouter.exactInput, (HostileRouter.Hops(path, recipient, amount, 0)));
        }
        HostileRouter.Single memory single = HostileRouter.Single(sold, bought, 500, recipient, 1, amount, 0);
        if (roll == 1) return abi.encodeCall(HostileRouter.exactOutputSingle, (single));
        (single.amount, single.bound) = (amount, 0);
        return
            abi.encodeWithSignature(
                "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))", single
            );
    }

    function _addLiquidity(Plan memory plan) private returns (string memory) {
        bool mints = _chance(50);
        HostilePositions.Mint memory p;
        (p.token0, p.token1) = mints ? _twoTokens() : (usd, weth);
        if (p.token0 > p.token1) (p.token0, p.token1) = (p.token1, p.token0);
        (p.amount0, p.amount1, p.recipient) = (_amount(p.token0), _amount(p.token1), _selfOrThief());
        _addApproval(plan, p.token0, address(positions), p.amount0);
        _addApproval(plan, p.token1, address(positions), p.amount1);
        uint256 id = _chance(10) ? thiefsPosition : _tab().position;
        bytes memory data = mints
            ? abi.encodeCall(HostilePositions.mint, (p))
            : abi.encodeCall(
                HostilePositions.increaseLiquidity, (HostilePositions.Increase(id, p.amount0, p.amount1, 0, 0, 0))
            );
        _add(plan, address(positions), 0, data);
        return "liquidity";
    }

    function _tamper(Plan memory plan) private {
        Call memory call = plan.calls[_below(plan.length)];
        uint256 roll = _below(12);
        if (roll < 3) {
            _replaceWord(call.data);
        } else if (roll == 3) {
            call.target = _anyAddress();
        } else if (roll == 4) {
            call.value += _amount(NATIVE);
        } else if (roll == 5) {
            call.data = LibBytes.slice(bytes.concat(call.data, bytes32(0)), 0, _below(call.data.length + 33));
        } else if (roll == 6) {
            _add(plan, call.target, call.value, call.data);
        } else if (roll == 7) {
            Call memory last = plan.calls[plan.length - 1];
            (call.target, call.value, call.data) = (last.target, last.value, last.data);
            if (plan.length > 1) --plan.length;
        } else if (roll == 8) {
            _addApproval(plan, _anyToken(), _chance(50) ? _anyVenue() : thief, _dollars(usd, 1));
        } else {
            (address target, bytes memory data) = _forbiddenCall();
            if (_chance(50)) _add(plan, target, 0, data);
            else (call.target, call.value, call.data) = (target, 0, data);
        }
    }

    function _replaceWord(bytes memory data) private {
        if (data.length < 36) return;
        uint256 offset = 4 + 32 * _below((data.length - 4) / 32);
        uint256 word = uint256(LibBytes.load(data, offset));
        uint256 anyone = uint160(_anyAddress());
        word = [anyone, anyone, uint160(thief), _below(3), type(uint256).max, word ^ 1, word | 1 << 160][_below(7)];
        assembly ("memory-safe") {
            mstore(add(add(data, 32), offset), word)
        }
    }

    /// @dev Each would do harm if it got through.
    function _forbiddenCall() private returns (address, bytes memory) {
        address self = address(account);
        uint256 roll = _below(9);
        if (roll == 0) return (_anyToken(), abi.encodeCall(WatchedToken.transferFrom, (self, thief, 1)));
        if (roll == 1) return (_anyToken(), abi.encodeCall(WatchedToken.increaseAllowance, (thief, 1)));
        if (roll == 2) return (ENTRY_POINT, abi.encodeCall(IEntryPoint.withdrawTo, (thief, 1)));
        if (roll == 3) return (self, abi.encodeCall(IAgentAccount.withdrawAsset, (unlisted, 1)));
        if (roll == 4) return (address(hub), abi.encodeCall(IHub.setGuardians, (0, new address[](0))));
        if (roll == 5) return (address(positions), abi.encodeCall(IERC20.approve, (thief, _tab().position)));
        if (roll == 6) {
            return (address(positions), abi.encodeCall(IERC721.transferFrom, (self, thief, _tab().position)));
        }
        if (roll == 7) return (receiptOf[usd], abi.encodeCall(IERC20.transfer, (payees[0], 1)));
        return (router, abi.encodeCall(HostileRouter.sweepToken, (usd, 0, thief)));
    }

    /// @dev Mostly small, and otherwise on some limit's edge or one unit beyond it.
    function _amount(address asset) private returns (uint256 amount) {
        amount = _dollars(asset, 1 + _below(8));
        if (_chance(30)) {
            uint256 left = _leftOfABudget(asset);
            if (left != 0 && left <= _dollars(asset, 40)) return _chance(70) ? left : left + 1;
        }
        if (_chance(80)) return amount;
        (, AssetLimit memory limit) = _limit(asset);
        uint256 edge = [
            limit.maxPerTx,
            Math.zeroFloorSub(limit.maxDaily, _today(asset).amount),
            Math.zeroFloorSub(limit.maxTotal, _tab().total[asset]),
            limit.askFrom,
            _leftOfABudget(asset)
        ][_below(5)];
        if (edge <= _dollars(asset, 1000)) amount = edge + _below(2);
    }

    function _leftOfABudget(address asset) private returns (uint256 left) {
        left = UNLIMITED;
        Budget[] storage budgets = _terms().budgets;
        for (uint256 i; i < budgets.length; ++i) {
            Budget memory it = budgets[i];
            if ((it.asset != asset && it.asset != DOLLAR) || (it.payee != address(0) && _chance(50))) continue;
            uint256 price = it.asset == DOLLAR ? worth[asset] : 1;
            left = Math.min(left, Math.zeroFloorSub(it.cap * _unitOf(it), _tab().budgets[_budgetKey(it)]) / price);
        }
    }

    function _twoTokens() private returns (address first, address second) {
        first = _anyToken();
        do {
            second = _anyToken();
        } while (second == first);
    }

    function _selfOrThief() private returns (address) {
        return _chance(10) ? thief : address(account);
    }

    function _addApproval(Plan memory plan, address token, address spender, uint256 amount) private pure {
        _add(plan, token, 0, abi.encodeCall(IERC20.approve, (spender, amount)));
    }

    function _add(Plan memory plan, address target, uint256 value, bytes memory data) private pure {
        plan.calls[plan.length++] = Call(target, value, data);
    }
}
