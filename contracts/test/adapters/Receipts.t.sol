// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Aave} from "../support/Aave.sol";
import "../support/BothVersions.sol";

/// @notice The real Aave, whose deposit token is the receipt.
contract ReceiptsTest is BothVersions {
    address private pool;
    address private aToken;

    function setUp() public override {
        super.setUp();
        (pool, aToken) = Aave.open(usdc);
        _listVenue(pool, parts.aaveAdapter, Action.Lend, "Aave v3");
        _apply();
    }

    function test_ADepositAndItsWithdrawalAreMeasured() public {
        _passes(_supply(10e6));
        _passes(_withdraw(usdc, 4e6));
        vm.assertEq(_balance(aToken, address(account)), 6e6);
        _passes(_withdraw(usdc, type(uint256).max));
        vm.assertEq(_balance(usdc, address(account)), 1000e6);
    }

    /// @dev With interest, a deposit token's balance is rounded, and may move by a unit more or less than the asset's.
    function test_AavesRoundingIsAllowedFor() public {
        permission.assets[0].maxDaily = UNLIMITED;
        _apply();
        _passes(_supply(10e6));
        IMintable(usdc).mint(aToken, 5e6);
        // The reserves are slot 52, and a reserve's second word holds its index.
        vm.store(pool, bytes32(uint256(keccak256(abi.encode(usdc, 52))) + 1), bytes32(uint256(1.37e27)));
        vm.assertEq(_balance(aToken, address(account)), 13.7e6);
        for (uint256 amount = 1; amount < 8; ++amount) {
            _passes(_supply(amount));
            _passes(_withdraw(usdc, amount + 1));
        }
        _passes(_withdraw(usdc, type(uint256).max));
    }

    function test_ADepositThatEarnsNoReceiptIsUndone() public {
        vm.mockCall(aToken, abi.encodeWithSignature("mint(address,address,uint256,uint256)"), abi.encode(false));
        Verdict memory expected = Verdict(Rule.ReceiptShort, 1, usdc, pool, 0, 10e6 - 1002, 0);
        _assertVerdict(_stopped(_supply(10e6), Rule.ReceiptShort), expected);
    }

    function test_AnAssetThatAaveDoesNotTakeHasNoReceipt() public {
        address other = Deploy.usdc();
        _listUnlimited(other, address(0));
        _apply();
        _denied(_withdraw(other, 1), Rule.ReceiptShort);
    }

    function test_TheAgentCannotGiveTheReceiptAway() public {
        _passes(_supply(10e6));
        _denied(_pay(aToken, ALICE, 1), Rule.AssetNotListed);
        _denied(_approve(aToken, pool, 1), Rule.AssetNotListed);
    }

    function test_APoolThatDoesNotAnswerIsRefused() public {
        permission.venues[0].target = STRANGER;
        Table.venue(permission.venues[0], "No pool");
        _assertFlaw(IPermissions.Flaw.BadAdapter);
    }

    function test_AMovedLenderHasItsReceipts() public {
        _deployOld();
        address old = _open(true);
        _revoke();
        _order(abi.encodeCall(hub.migrate, (0, _list(old))));
        account = IAgentAccount(hub.accountAddress(OWNER, bytes32(uint256(uint160(old)))));
        IMintable(usdc).mint(address(account), 10e6);
        _unfreeze();
        _passes(_supply(10e6));
    }

    function _supply(uint256 amount) private view returns (Call[] memory) {
        bytes memory data = abi.encodeWithSignature("supply(address,uint256,address,uint16)", usdc, amount, account, 0);
        return _calls(_approve(usdc, pool, amount), Call(pool, 0, data));
    }

    function _withdraw(address asset, uint256 amount) private view returns (Call memory) {
        return Call(pool, 0, abi.encodeWithSignature("withdraw(address,uint256,address)", asset, amount, account));
    }
}
