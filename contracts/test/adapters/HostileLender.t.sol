// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Lying.sol";

/// @notice What is lent is judged by its receipt token, which the adapter names once.
contract HostileLenderTest is Lying {
    function test_WhatIsLentMustComeBackAsItsReceipt() public {
        _serve(Action.Lend);
        _describes(_step(Operation.Supply, usdc, 10e6, usdc));
        _takes(10e6);
        _gives(token, 10e6);
        _isWorth(0, 0);
        _assertFigures(_stopped(_spending(10e6), Rule.ReceiptShort), 0, 10e6 - 1002);
        _gives(receipt, 5e6);
        _isWorth(5e6, 10e6 - 1003);
        _stopped(_spending(10e6), Rule.ReceiptShort);
        _isWorth(5e6, 10e6 - 1002);
        _passes(_spending(10e6));
    }

    function test_WhatIsRedeemedMustComeBackAsItsAsset() public {
        _serve(Action.Lend);
        _describes(_step(Operation.Redeem, usdc, 0, usdc));
        _seizes(receipt, 5e6);
        _isWorth(5e6, 10e6);
        IMintable(usdc).mint(venue, 10e6);
        Puppet(payable(venue)).willCall(usdc, _pay(usdc, address(account), 10e6 - 1003).data);
        _assertFigures(_stopped(_calls(Call(venue, 0, DATA)), Rule.ReceiptShort), 10e6 - 1003, 10e6 - 1002);
        Puppet(payable(venue)).willCall(usdc, _pay(usdc, address(account), 1).data);
        _passes(Call(venue, 0, DATA));
    }

    function test_AnAssetWithNoReceiptAtThatVenueIsNotLent() public {
        _serve(Action.Lend);
        _refuses(_step(Operation.Supply, token, 0, token), Rule.ReceiptShort);
        _refuses(_step(Operation.Redeem, token, 0, token), Rule.ReceiptShort);
        _listVenue(STRANGER, address(adapter), Action.Lend, "Another");
        _apply();
        _describes(_step(Operation.Supply, usdc, 0, usdc));
        _denied(Call(STRANGER, 0, DATA), Rule.ReceiptShort);
    }

    function test_AReceiptLeavesOnlyAsItIsRedeemed() public {
        _serve(Action.Lend);
        _says(ILendingAdapter.worth.selector, abi.encode(0));
        _seizes(receipt, 1);
        _describes(_step(Operation.Supply, usdc, 0, usdc));
        vm.assertEq(_stopped(_calls(Call(venue, 0, DATA)), Rule.ExcessOutflow).asset, receipt);

        // Nor as another asset is redeemed, or the same one at another venue.
        _hasReceipt(venue, token, Deploy.ours("OddToken", ""));
        address other = Deploy.ours("Puppet", "");
        Puppet(payable(other)).willCall(venue, "");
        _hasReceipt(other, usdc, Deploy.ours("OddToken", ""));
        _listVenue(other, address(adapter), Action.Lend, "Another");
        _apply();
        _describes(_step(Operation.Redeem, token, 0, token));
        vm.assertEq(_stopped(_calls(Call(venue, 0, DATA)), Rule.ExcessOutflow).asset, receipt);
        _describes(_step(Operation.Redeem, usdc, 0, usdc));
        vm.assertEq(_stopped(_calls(Call(other, 0, DATA)), Rule.ExcessOutflow).asset, receipt);
        _passes(Call(venue, 0, DATA));
    }

    function test_AReceiptThatItWillNotValueDenies() public {
        _serve(Action.Lend);
        _describes(_step(Operation.Redeem, usdc, 0, usdc));
        _stopped(_calls(Call(venue, 0, DATA)), Rule.UnknownCall);
    }

    function test_ItCannotChangeAReceiptLater() public {
        _serve(Action.Lend);
        _hasReceipt(venue, usdc, token);
        _order(abi.encodeCall(hub.setRecipients, (_list(address(account)), _version(), _list(BOB))));
        _says(ILendingAdapter.worth.selector, abi.encode(0));
        _describes(_step(Operation.Supply, usdc, 0, usdc));
        _seizes(receipt, 1);
        vm.assertEq(_stopped(_calls(Call(venue, 0, DATA)), Rule.ExcessOutflow).asset, receipt);
    }

    function test_ALenderThatWillNotNameItsReceiptsIsRefused() public {
        permission.venues[0].action = Action.Lend;
        adapter.script(ILendingAdapter.receiptOf.selector, Scripted.Manner.Reverts, "");
        _assertFlaw(IPermissions.Flaw.BadAdapter);
        _serve(Action.Swap);
    }

    function test_AReceiptIsNoOtherVenueButMayBeItsOwn() public {
        _hasReceipt(venue, usdc, venue);
        _serve(Action.Lend);
        _listVenue(receipt, address(adapter), Action.Swap, "The receipt");
        _apply();
        _hasReceipt(venue, usdc, receipt);
        _assertFlaw(IPermissions.Flaw.VenueIsAsset);
    }

    function test_OnlyTheReceiptsThatExistAreStored() public {
        uint256 without = account.status().permissionData.code.length;
        _serve(Action.Lend);
        vm.assertEq(account.status().permissionData.code.length, without + 60);
    }

    function test_ThirtyTwoReceiptsAtMost() public {
        _says(ILendingAdapter.receiptOf.selector, abi.encode(receipt));
        for (uint160 target = 1000; target < 1011; ++target) {
            _listVenue(address(target), address(adapter), Action.Lend, "A lender");
        }
        _assertFlaw(IPermissions.Flaw.TooManyReceipts);
        _hasReceipt(address(1000), NATIVE, address(0));
        _apply();
    }
}
