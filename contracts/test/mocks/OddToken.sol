// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice A token that misbehaves in one chosen way.
contract OddToken {
    enum Quirk {
        None,
        ReturnsFalse,
        ReturnsNothing,
        Reverts,
        BurnsGas,
        TakesExtra,
        CallsBack,
        HidesBalances,
        KeepsAllowances,
        RefusesZeroApproval,
        NeedsMuchGas
    }

    uint8 public decimals = 18;
    string public symbol;
    Quirk public quirk;
    bytes public callbackReply;
    mapping(address => mapping(address => uint256)) public allowance;

    mapping(address => uint256) private _balances;
    address private _callbackTarget;
    bytes private _callback;

    function setQuirk(Quirk chosen) external {
        quirk = chosen;
    }

    function setDecimals(uint8 chosen) external {
        decimals = chosen;
    }

    function setSymbol(string calldata chosen) external {
        symbol = chosen;
    }

    function setCallback(address target, bytes calldata data) external {
        (quirk, _callbackTarget, _callback) = (Quirk.CallsBack, target, data);
    }

    function mint(address to, uint256 amount) external {
        _balances[to] += amount;
    }

    /// @notice What a second address for the same token, or its issuer, can do.
    function seize(address from, uint256 amount) external {
        _balances[from] -= amount;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        require(amount != 0 || quirk != Quirk.RefusesZeroApproval, "zero");
        if (amount != 0 || quirk != Quirk.KeepsAllowances) allowance[msg.sender][spender] = amount;
        return _answer();
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return _move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return _move(from, to, amount);
    }

    function balanceOf(address holder) external view returns (uint256) {
        if (quirk == Quirk.HidesBalances) _burnAllGas();
        return _balances[holder];
    }

    function _move(address from, address to, uint256 amount) private returns (bool) {
        require(quirk != Quirk.Reverts, "paused");
        if (quirk == Quirk.ReturnsFalse) return false;
        if (quirk == Quirk.BurnsGas) _burnAllGas();
        if (quirk == Quirk.NeedsMuchGas) require(gasleft() > 1_000_000, "gas");
        if (quirk == Quirk.CallsBack) {
            quirk = Quirk.None;
            (, callbackReply) = _callbackTarget.call(_callback);
        }
        _balances[from] -= quirk == Quirk.TakesExtra ? amount + 1 : amount;
        _balances[to] += amount;
        return _answer();
    }

    function _answer() private view returns (bool) {
        if (quirk == Quirk.ReturnsNothing) {
            assembly {
                return(0, 0)
            }
        }
        return quirk != Quirk.ReturnsFalse;
    }

    function _burnAllGas() private pure {
        assembly {
            invalid()
        }
    }
}
