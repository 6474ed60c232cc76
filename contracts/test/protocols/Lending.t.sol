// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";
import {Aave} from "../support/Aave.sol";

contract LendingTest is Fixture {
    address private pool;
    address private aToken;

    function setUp() public override {
        super.setUp();
        (pool, aToken) = Aave.open(usdc);
        permission.pays = false;
        _listVenue(pool, parts.aaveAdapter, Action.Lend, "Aave v3");
        _apply();
    }

    function test_SuppliesWithinTheCapsAndWithdrawsForFree() public {
        _denied(_supply(10e6 + 1, address(account)), Rule.PerTxCap);
        _passes(_supply(10e6, address(account)));
        vm.assertEq(_balance(aToken, address(account)), 10e6);
        _passes(_withdraw(usdc, address(account)));
        vm.assertEq(_balance(usdc, address(account)), 1000e6);
        vm.assertEq(abi.encode(account.usageOf(usdc)), abi.encode(10e6, 1, 10e6));
    }

    function test_OnlyForTheAccountItself() public {
        _denied(_supply(1e6, agent), Rule.RecipientNotSelf);
        _denied(_withdraw(usdc, agent), Rule.RecipientNotSelf);
    }

    function test_OnlyListedTokensInCanonicalCalls() public {
        Call memory call = _withdraw(usdc, address(account));
        _denied(Call(pool, 1, call.data), Rule.UnexpectedValue);
        _denied(Call(pool, 0, bytes.concat(call.data, hex"00")), Rule.UnknownCall);
        _denied(_withdraw(NATIVE, address(account)), Rule.UnknownCall);
        _denied(_withdraw(STRANGER, address(account)), Rule.AssetNotListed);
        call = _approve(usdc, pool, 1);
        _denied(Call(usdc, 1, call.data), Rule.UnexpectedValue);
        _denied(Call(usdc, 0, bytes.concat(call.data, hex"00")), Rule.UnknownCall);
    }

    function test_CannotBorrow() public {
        string memory borrow = "borrow(address,uint256,uint256,uint16,address)";
        _denied(Call(pool, 0, abi.encodeWithSignature(borrow, usdc, 1, 2, 0, account)), Rule.UnknownCall);
    }

    function test_TheOwnerSweepsTheDepositToken() public {
        _passes(_supply(10e6, address(account)));
        vm.prank(OWNER);
        account.withdraw(_list(aToken));
        vm.assertEq(_balance(aToken, OWNER), 10e6);
    }

    function _supply(uint256 amount, address holder) private view returns (Call[] memory) {
        bytes memory data = abi.encodeWithSignature("supply(address,uint256,address,uint16)", usdc, amount, holder, 0);
        return _calls(_approve(usdc, pool, amount), Call(pool, 0, data));
    }

    function _withdraw(address asset, address to) private view returns (Call memory) {
        return Call(pool, 0, abi.encodeWithSignature("withdraw(address,uint256,address)", asset, type(uint256).max, to));
    }
}
