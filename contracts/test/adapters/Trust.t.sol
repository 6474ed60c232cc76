// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Ordering.sol";

contract TrustTest is Ordering {
    address private constant VENUE = address(0x7E40E);
    address private constant FEED = address(0xFEED);

    Code private swapping;

    function setUp() public override {
        super.setUp();
        swapping = Code(VENUE, parts.routerAdapter, uint8(Action.Swap));
        permission.venues.push(Venue(VENUE, parts.routerAdapter, Action.Swap));
    }

    function test_AnUnknownVenueWaits48Hours() public {
        _isUntrusted(VENUE);
        vm.expectEmit(address(hub));
        emit IHub.Trusted(OWNER, swapping, uint40(_now() + 48 hours));
        _trust(OWNER, swapping);
        vm.assertEq(hub.trustedFrom(OWNER, swapping), _now() + 48 hours);
        _skip(48 hours - 1);
        _isUntrusted(VENUE);
        _skip(1);
        _apply();
        _create();
    }

    function test_AnUnknownFeedWaitsToo() public {
        delete permission.venues;
        permission.assets[1].feed = FEED;
        _trust(OWNER, Code(FEED, usdc, PRICES));
        _skip(48 hours);
        _isUntrusted(FEED);
        _trust(OWNER, Code(FEED, NATIVE, PRICES));
        _skip(48 hours);
        _apply();
    }

    function test_TrustIsForOneOwnerAdapterAndAction() public {
        _trust(ALICE, swapping);
        _trust(OWNER, Code(VENUE, parts.router02Adapter, uint8(Action.Swap)));
        _trust(OWNER, Code(VENUE, parts.routerAdapter, uint8(Action.Liquidity)));
        _skip(48 hours);
        _isUntrusted(VENUE);
    }

    function test_EachUnknownCodeNeedsItsOwn() public {
        permission.assets[0].feed = FEED;
        _trust(OWNER, swapping);
        _skip(48 hours);
        _isUntrusted(FEED);
    }

    function test_WhatIsKnownIsKnownOnlyAsItWasPaired() public {
        Table.venue(Venue(VENUE, parts.router02Adapter, Action.Swap), "Another adapter");
        _isUntrusted(VENUE);
        Table.venue(Venue(VENUE, parts.routerAdapter, Action.Liquidity), "Another action");
        _isUntrusted(VENUE);

        delete permission.venues;
        permission.assets[0].feed = FEED;
        Table.feed(FEED, NATIVE, 1 hours, "Another asset");
        _isUntrusted(FEED);
        Table.feed(FEED, usdc, 1 hours, "This one");
        _create();
        vm.chainId(137);
        _isUntrusted(FEED);
    }

    function test_AGuardiansStopCancelsIt() public {
        _order(_guardians(_list(BOB)));
        bytes memory withheld = _trusting(OWNER, swapping);
        _order(withheld);
        _orderAs(BOB, abi.encodeCall(hub.freezeAll, (OWNER)));
        _orderFails(withheld, _error(IHub.StaleEpoch.selector));
        _skip(48 hours);
        vm.assertEq(hub.trustedFrom(OWNER, swapping), 0);
        _isUntrusted(VENUE);

        _trust(OWNER, swapping);
        _skip(48 hours);
        _apply();
    }

    function test_AnOwnerWithNoAccountYetCanCancelIt() public {
        _trust(ALICE, swapping);
        _callAs(ALICE, address(stops), "");
        vm.assertEq(hub.trustedFrom(ALICE, swapping), 0);
    }

    function test_AnAccountKeepsWhatItHasButPassesNothingOn() public {
        permission.assets[0].feed = FEED;
        _trust(OWNER, swapping);
        _trust(OWNER, Code(FEED, usdc, PRICES));
        _skip(48 hours);
        _apply();
        _stop();
        _apply();
        _orderFails(_creation("another", agent, address(0)), _error(IHub.UntrustedCode.selector, VENUE));
        permission.assets[1].feed = FEED;
        _orderFails(_limits(), _error(IHub.UntrustedCode.selector, FEED));
        permission.venues[0].adapter = parts.router02Adapter;
        _isUntrusted(VENUE);
    }

    function _trust(address owner, Code memory code) private {
        _orderAs(owner, _trusting(owner, code));
    }

    function _trusting(address owner, Code memory code) private view returns (bytes memory) {
        Code[] memory codes = new Code[](1);
        codes[0] = code;
        return abi.encodeCall(hub.trust, (_epoch(owner), codes));
    }

    function _isUntrusted(address target) private {
        _orderFails(_limits(), _error(IHub.UntrustedCode.selector, target));
        _orderFails(_creation("another", agent, address(0)), _error(IHub.UntrustedCode.selector, target));
    }
}
