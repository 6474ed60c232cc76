// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IToolViews} from "../../src/interfaces/IToolViews.sol";
import {Feed} from "../mocks/Feed.sol";
import "../support/Ordering.sol";

/// @notice 100 dollars a day over USDC, which counts as a dollar, and the coin, which costs 2,000.
contract DollarsTest is Ordering {
    Feed private feed;
    Feed private sequencer;

    function setUp() public override {
        super.setUp();
        feed = Feed(Deploy.ours("Feed", abi.encode(2000e8)));
        sequencer = Feed(Deploy.ours("Feed", abi.encode(0)));
        sequencer.set(0, 1);
        Table.sequencer(address(sequencer));
        delete permission.assets;
        _listUnlimited(usdc, DOLLAR);
        _listUnlimited(NATIVE, address(feed));
        permission.budgets.push(Budget(DOLLAR, address(0), Period.Day, 100e6));
        _apply();
    }

    function test_AllAssetsShareOneCap() public {
        _passes(_pay(NATIVE, ALICE, 0.02 ether));
        _assertVerdict(
            _denied(_calls(_pay(usdc, ALICE, 40e6 + 1), _pay(NATIVE, BOB, 0.01 ether)), Rule.OverBudget),
            Verdict(Rule.OverBudget, 1, DOLLAR, address(0), 60e6 + 1, 60e6, MIDNIGHT + 1 days)
        );
        _passes(_calls(_pay(usdc, ALICE, 40e6), _pay(NATIVE, BOB, 0.01 ether)));
        vm.assertEq(_spent(), 100e6);
    }

    /// @dev A millionth of a dollar is 500,000,000 wei.
    function test_EachCallIsRoundedUp() public {
        _passes(_calls(_pay(NATIVE, ALICE, 1), _pay(NATIVE, ALICE, 1)));
        vm.assertEq(_spent(), 2);
        _passes(_pay(NATIVE, ALICE, 5e8));
        vm.assertEq(_spent(), 3);
        _passes(_pay(NATIVE, ALICE, 5e8 + 1));
        vm.assertEq(_spent(), 5);
    }

    function test_WhatWasBilledStaysWhenThePriceMoves() public {
        _passes(_pay(NATIVE, ALICE, 0.01 ether));
        feed.set(4000e8, _now());
        _passes(_pay(NATIVE, ALICE, 0.01 ether));
        vm.assertEq(_spent(), 60e6);
    }

    function test_AHugeAmountIsOverTheCapAndNoOverflow() public {
        feed.set(1e20, _now());
        _assertFigures(_denied(_pay(NATIVE, ALICE, type(uint256).max), Rule.OverBudget), type(uint256).max, 100e6);
    }

    function test_AnAssetsOwnCapStandsAgainstAWrongFeed() public {
        permission.assets[1].maxDaily = 1 ether;
        _apply();
        feed.set(1, _now());
        _denied(_pay(NATIVE, ALICE, 1 ether + 1), Rule.DailyCap);
    }

    function test_APayeeHasDollarsOfTheirOwn() public {
        permission.budgets.push(Budget(DOLLAR, BOB, Period.Week, 30e6));
        _apply();
        _passes(_calls(_pay(usdc, ALICE, 50e6), _pay(NATIVE, BOB, 0.01 ether)));
        _assertFigures(_denied(_pay(usdc, BOB, 10e6 + 1), Rule.OverBudget), 10e6 + 1, 10e6);
    }

    function test_AStaleFeedStopsOnlyItsOwnAsset() public {
        _skip(1 hours);
        _passes(_pay(NATIVE, ALICE, 1));
        _skip(1);
        _assertVerdict(
            _denied(_calls(_pay(usdc, ALICE, 1), _pay(NATIVE, ALICE, 1)), Rule.FeedUnusable),
            Verdict(Rule.FeedUnusable, 1, NATIVE, address(feed), 1 hours + 1, 1 hours, 0)
        );
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_AnAssetWithNoPriceCannotLeave() public {
        permission.assets[0].feed = address(0);
        _apply();
        _denied(_pay(usdc, ALICE, 1), Rule.FeedUnusable);
    }

    function test_ADownSequencerStopsWhatAFeedPrices() public {
        sequencer.set(1, 1);
        vm.assertEq(_denied(_pay(NATIVE, ALICE, 1), Rule.SequencerDown).counterparty, address(sequencer));
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_ASequencerMustHaveBeenBackForAnHour() public {
        sequencer.set(0, _now() - 1 hours + 1);
        vm.assertEq(_denied(_pay(NATIVE, ALICE, 1), Rule.SequencerDown).retryAt, _now() + 1);
        _skip(1);
        _passes(_pay(NATIVE, ALICE, 1));
    }

    function test_AnUnsetOrSilentSequencerFeedDenies() public {
        sequencer.set(0, 0);
        _denied(_pay(NATIVE, ALICE, 1), Rule.SequencerDown);
        vm.etch(address(sequencer), "");
        _denied(_pay(NATIVE, ALICE, 1), Rule.SequencerDown);
    }

    function test_NewPayeesKeepTheSequencer() public {
        _order(abi.encodeCall(hub.setRecipients, (_list(address(account)), _version(), _list(BOB))));
        sequencer.set(1, 1);
        _denied(_pay(NATIVE, BOB, 1), Rule.SequencerDown);
    }

    function test_RefusesAPriceThatTheSentenceWouldNotShow() public {
        permission.assets[0].feedMaxAge = 1;
        _assertFlaw(IPermissions.Flaw.BadPrice);
        permission.assets[0].feed = address(0);
        _assertFlaw(IPermissions.Flaw.BadPrice);
        (permission.assets[0].asset, permission.assets[0].feedMaxAge) = (DOLLAR, 0);
        _assertFlaw(IPermissions.Flaw.BadPrice);
    }

    function test_TheToolsSeeDollarsInEachAssetsUnits() public {
        permission.budgets.push(permission.budgets[0]);
        permission.budgets[0] = Budget(DOLLAR, address(0), Period.Once, 40e6);
        _apply();
        _passes(_pay(usdc, ALICE, 20e6));
        IToolViews tools = IToolViews(address(account));
        (uint256 perTx, uint256 daily,,) = tools.assetLimits(account.permissionId(), NATIVE);
        vm.assertEq(abi.encode(perTx, daily, _coinLeft()), abi.encode(0.02 ether, 0.05 ether, 0.04 ether));

        _skip(1 hours + 1);
        (, daily,,) = tools.assetLimits(account.permissionId(), NATIVE);
        vm.assertEq(abi.encode(daily, _coinLeft()), abi.encode(UNLIMITED, 0));
    }

    function _coinLeft() private view returns (uint256 left) {
        (left,) = IToolViews(address(account)).getRemainingQuota(account.permissionId(), account.agentId(), NATIVE);
    }

    function _spent() private view returns (uint256) {
        return _state().budgetsSpent[0];
    }
}
