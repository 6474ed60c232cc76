// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";
import {NATIVE} from "../../../src/Types.sol";
import {Flow, Mischief, Witness} from "./Witness.sol";

/// @notice A token that reports every debit. A hostile one also does the mischief of the moment.
contract WatchedToken {
    Witness internal immutable WITNESS = Witness(msg.sender);
    bool private immutable HOSTILE;
    uint8 public immutable decimals;
    // As USDC has them, so that a cheque on this token might pass for one on that.
    string public constant name = "USD Coin";
    string public constant version = "2";

    mapping(address holder => mapping(address spender => uint256)) public allowance;
    mapping(address holder => uint256) internal _balances;

    constructor(uint8 places, bool hostile) {
        (decimals, HOSTILE) = (places, hostile);
    }

    function mint(address to, uint256 amount) external {
        _balances[to] += amount;
    }

    /// @notice What a second address for the same token can do.
    function seize(address from, uint256 amount) external {
        _move(Flow.Pulled, from, msg.sender, amount, Mischief.None);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        Mischief mischief = _mischief();
        if (amount != 0 || mischief != Mischief.KeepsAllowances) _allow(msg.sender, spender, amount);
        return _answer(mischief);
    }

    function increaseAllowance(address spender, uint256 amount) external returns (bool) {
        _allow(msg.sender, spender, allowance[msg.sender][spender] + amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        Mischief mischief = _mischief();
        _move(Flow.Paid, msg.sender, to, amount, mischief);
        return _answer(mischief);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        Mischief mischief = _mischief();
        if (from != msg.sender) _allow(from, msg.sender, allowance[from][msg.sender] - amount);
        _move(Flow.Pulled, from, to, amount, mischief);
        return _answer(mischief);
    }

    function balanceOf(address holder) external view returns (uint256) {
        require(_mischief() != Mischief.HidesBalances, "hidden");
        return _balances[holder];
    }

    function _move(Flow flow, address from, address to, uint256 amount, Mischief mischief) private {
        require(mischief != Mischief.Reverts, "paused");
        if (mischief == Mischief.ReturnsFalse) return;
        if (mischief == Mischief.CallsBack) WITNESS.intrude();
        if (mischief == Mischief.BurnsGas) {
            assembly ("memory-safe") {
                invalid()
            }
        }
        uint256 debit = mischief == Mischief.TakesExtra ? amount + 1 : amount;
        _balances[from] -= debit;
        _balances[to] += amount;
        if (to != from) WITNESS.note(from, flow, address(this), to, debit);
    }

    function _allow(address holder, address spender, uint256 amount) private {
        WITNESS.noteAllowance(allowance[holder][spender] != 0, amount != 0);
        allowance[holder][spender] = amount;
    }

    function _answer(Mischief mischief) private returns (bool) {
        if (mischief == Mischief.ReturnsNothing) {
            assembly ("memory-safe") {
                return(0, 0)
            }
        }
        if (mischief != Mischief.ReturnsFalse) return true;
        WITNESS.note(msg.sender, Flow.Refused, address(this), address(this), 1);
        return false;
    }

    function _mischief() private view returns (Mischief) {
        return HOSTILE ? WITNESS.mischief() : Mischief.None;
    }
}

contract WatchedWeth is WatchedToken(18, false) {
    function deposit() external payable {
        WITNESS.note(msg.sender, Flow.Pulled, NATIVE, address(this), msg.value);
        _balances[msg.sender] += msg.value;
    }

    function withdraw(uint256 amount) external {
        _balances[msg.sender] -= amount;
        WITNESS.note(msg.sender, Flow.Pulled, address(this), address(this), amount);
        WITNESS.note(msg.sender, Flow.Returned, NATIVE, address(this), amount);
        SafeTransferLib.safeTransferETH(msg.sender, amount);
    }
}
