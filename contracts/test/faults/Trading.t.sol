// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/BothVersions.sol";
import "../support/Swaps.sol";

/// @notice Each fault is shown on version 1's released bytecode, and then refused by version 2.
contract TradingFaultsTest is Swaps, BothVersions {
    OddToken private bait;

    function setUp() public override(Fixture, Swaps) {
        super.setUp();
        _deployOld();
        bait = OddToken(Deploy.ours("OddToken", ""));
        bait.mint(address(exchanges), 1e30);
        exchanges.addPools(usdc, 1e6, address(bait), 1e18);
        exchanges.addPools(address(bait), 1e18, weth, 1e9);
    }

    // A token in mid-route makes a payment arrive, which hides what the swap spent.

    function test_Version1_LosesEverythingToATokenInMidRoute() public {
        address payer = _layTrap(true);
        _passes(_baitedSwap());
        vm.assertEq(_held(usdc) + _balance(usdc, payer), 18_000e6);
        vm.assertLt(_held(weth), 1e9);

        uint256 before = _balance(usdc, address(exchanges));
        exchanges.sell(address(bait), usdc, 1e24);
        vm.assertGt(_balance(usdc, address(exchanges)) - before, 1998e6);
    }

    function test_Version1_KeepsItsFloorWithNothingDue() public {
        _open(true);
        _stopped(_baitedSwap(), Rule.PriceFloor);
    }

    function test_Version2_RefusesATokenInMidRoute() public {
        address payer = _layTrap(false);
        vm.assertEq(_denied(_baitedSwap(), Rule.AssetNotListed).asset, address(bait));
        vm.assertEq(_held(usdc) + _balance(usdc, payer), 20_000e6);
    }

    /// @dev Any token can be listed at once, but a feed for it takes trust.
    function test_Version2_RefusesAListedTokenWithNoFeedUnlessThereIsNoFloor() public {
        _listUnlimited(address(bait), address(0));
        _apply();
        _denied(_baitedSwap(), Rule.AssetNotListed);
        permission.assets[4].feed = DOLLAR;
        _apply();
        _denied(_baitedSwap(), Rule.AssetNotListed);
        permission.maxSlippageBps = BPS;
        _apply();
        _passes(_baitedSwap());
    }

    function test_Version2_RefusesItInEveryFormOfRoute() public onEveryRouter {
        bytes memory honest = _multiHop(_viaWeth(usdc, dai), address(account), 100e6, 0);
        _refusesRoute(_multiHop(_via(usdc, address(bait), dai), address(account), 100e6, 0), 100e6);
        _refusesRoute(_multiHop(_via(dai, address(bait), usdc), address(account), 1, 100e6), 100e6);
        _refusesRoute(_multiHop(_via(usdc, NATIVE, dai), address(account), 100e6, 0), 100e6);
        bytes memory longer = abi.encodePacked(_viaWeth(usdc, address(bait)), uint24(500), dai);
        _refusesRoute(_multicall(honest, _multiHop(longer, address(account), 100e6, 0)), 200e6);
        _refusesRoute(_multicall(_multiHop(longer, address(account), 100e6, 0), honest), 200e6);
        _passes(_trade(usdc, 100e6, honest));
    }

    // Leave to swap on a router is spent as a payment to it, which anyone can sweep.

    function test_Version1_SpendsAnApprovedSwapAsAPayment() public onEveryRouter {
        _holdSwaps(true);
        IFirstHub.Leave memory leave = IFirstHub.Leave(usdc, venue, 2000e6, NEVER);
        _oldOrder(abi.encodeCall(oldHub.approve, (address(account), 0, leave)));
        _denied(_pay(usdc, STRANGER, 2000e6), Rule.NeedsApproval);
        _passes(_pay(usdc, venue, 2000e6));
        IRouter(venue).sweepToken(usdc, 0, STRANGER);
        vm.assertEq(_balance(usdc, STRANGER), 2000e6);
    }

    function test_Version2_SpendsItOnlyOnThatSwap() public onEveryRouter {
        _holdSwaps(false);
        _approveHeld(usdc, venue, 2000e6, Operation.Swap, weth);
        _denied(_pay(usdc, venue, 2000e6), Rule.RecipientNotAllowed);
        bytes memory forDai = _multiHop(_viaWeth(usdc, dai), address(account), 2000e6, 0);
        _assertFigures(_denied(_trade(usdc, 2000e6, forDai), Rule.NeedsApproval), 2000e6, 0);
        _passes(_buyWeth(2000e6));
        _denied(_buyWeth(2000e6), Rule.NeedsApproval);
    }

    function test_Version2_NeverPaysAVenueEvenIfItIsAPayee() public {
        permission.pays = true;
        permission.recipients.push(router);
        _apply();
        _denied(_pay(usdc, router, 1), Rule.RecipientNotAllowed);
        _denied(_pay(NATIVE, router, 1), Rule.RecipientNotAllowed);
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_Version2_NeedsAnApprovalForEachAssetBoughtInABatch() public {
        _holdSwaps(false);
        Call[] memory forDai = _trade(usdc, 60e6, _multiHop(_viaWeth(usdc, dai), address(account), 60e6, 0));
        Call[] memory both = _then(_then(_buyWeth(50e6), forDai[0]), forDai[1]);
        _approveHeld(usdc, venue, 50e6, Operation.Swap, weth);
        _assertVerdict(_denied(both, Rule.NeedsApproval), Verdict(Rule.NeedsApproval, 3, usdc, venue, 60e6, 0, 0));
        _approveHeld(usdc, venue, 60e6, Operation.Swap, dai);
        _passes(both);
    }

    // The floor trusts feeds that can't have been updated.

    function test_Version1_TradesWhileTheSequencerIsDown() public {
        Table.sequencer(Deploy.ours("Feed", abi.encode(1)));
        _open(true);
        _passes(_buyWeth(100e6));
    }

    function test_Version2_WaitsForTheSequencer() public {
        Table.sequencer(Deploy.ours("Feed", abi.encode(1)));
        _open(false);
        _denied(_buyWeth(100e6), Rule.SequencerDown);
    }

    /// @dev Leaves `account` at the trader. The other account may pay only the trader, and the bait sets that off.
    function _layTrap(bool isOld) private returns (address payer) {
        permission.assets[0].maxDaily = 2000e6;
        address trader = _open(isOld);
        delete permission.venues;
        (permission.pays, permission.recipients, permission.gasBudget) = (true, _list(trader), 1 ether);
        payer = _open(isOld);
        _denied(_pay(usdc, STRANGER, 1), Rule.RecipientNotAllowed);
        bait.setCallback(ENTRY_POINT, _handling(_operation(_calls(_pay(usdc, trader, 2000e6)))));
        account = IAgentAccount(trader);
    }

    function _holdSwaps(bool isOld) private {
        (permission.pays, permission.anyRecipient, permission.assets[0].askFrom) = (true, true, 100e6);
        delete permission.recipients;
        _open(isOld);
    }

    function _baitedSwap() private view returns (Call[] memory) {
        return _trade(usdc, 2000e6, _multiHop(_via(usdc, address(bait), weth), address(account), 2000e6, 0));
    }

    function _refusesRoute(bytes memory data, uint256 amount) private {
        _denied(_trade(usdc, amount, data), Rule.AssetNotListed);
    }

    function _via(address first, address middle, address last) private pure returns (bytes memory) {
        return abi.encodePacked(first, uint24(500), middle, uint24(500), last);
    }
}
