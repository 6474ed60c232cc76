// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Action, BPS, ENTRY_POINT, NATIVE, Period, Venue} from "../../src/Types.sol";
import {IERC20, IEntryPoint} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IMeter} from "../../src/interfaces/IMeter.sol";
import {IStatements} from "../../src/interfaces/IStatements.sol";
import {IStops, stopsOf} from "../../src/interfaces/IStops.sol";
import {Feed} from "../mocks/Feed.sol";
import {Deploy, Parts} from "../support/Deploy.sol";
import {Table} from "../support/Table.sol";
import {vm} from "../support/Vm.sol";
import {Dice} from "./Dice.sol";
import {Actor} from "./mocks/Actor.sol";
import {RogueAdapter, RogueVenue} from "./mocks/Rogue.sol";
import {HostileLender, HostilePositions, HostileRouter} from "./mocks/Venues.sol";
import {WatchedToken, WatchedWeth} from "./mocks/WatchedToken.sol";
import {Mischief, Witness} from "./mocks/Witness.sol";

/// @title The cast, and the calendar
abstract contract World is Witness, Dice {
    uint256 internal constant KEYS = 3;
    uint256 internal constant OWNER_KEY = 0x0117E2;
    // All of `assets` but the last.
    uint256 internal constant LISTABLE = 5;
    // In the units of `worth`.
    uint256 internal constant MICRODOLLAR = 1e12;
    // Monday, 30 September 2024.
    uint256 private constant A_MONDAY = 19_996 days;

    Mischief public mischief;
    address public victim;
    uint256 public rate = BPS;
    mapping(address asset => uint256) public worth;
    mapping(address asset => address) public receiptOf;
    mapping(address token => bool) internal isReceipt;

    IHub internal hub;
    IStatements internal statements;
    IStops internal stops;
    IMeter internal meter;
    // The owner's two accounts take turns. The thief holds the keys of both.
    IAgentAccount internal account;
    IAgentAccount internal other;

    address internal owner;
    address internal thief;
    address internal member;
    address[2] internal guardians;
    address[3] internal payees;
    // Key `i` has the private key `i + 1`.
    address[KEYS] internal keys;

    address internal usd;
    address internal weth;
    address internal odd;
    // Circle's own, which reports nothing, and so serves for cheques alone.
    address internal usdc;
    // The account holds it, and no permission lists it.
    address internal unlisted;
    address[6] internal assets;

    address internal router;
    address internal oldRouter;
    address internal lender;
    HostilePositions internal positions;
    Venue[] internal knownVenues;
    address internal rogue;
    address internal rogueAdapter;
    uint256 internal thiefsPosition;

    Feed internal dollarFeed;
    Feed internal etherFeed;
    uint256 internal feedsUpdatedAt;
    Feed internal sequencer;
    uint256 internal sequencerTrustedFrom;

    // Counted from January of the year zero. The world begins on 4 October 2024.
    uint256 private _month = 2024 * 12 + 9;
    uint256 private _monthEnd = 20_028 days;

    function _buildWorld() internal {
        vm.warp(20_000 days);
        Deploy.entryPoint();
        Parts memory parts = Deploy.parts();
        (hub, statements, stops) = (parts.hub, IStatements(parts.statements), stopsOf(address(parts.hub)));
        meter = IMeter(parts.meter);
        (owner, thief, member) = (vm.addr(OWNER_KEY), _actor(), _actor());
        vm.etch(owner, thief.code);
        guardians = [_actor(), _actor()];
        payees = [_actor(), _actor(), _actor()];
        for (uint256 i; i < KEYS; ++i) {
            keys[i] = vm.addr(i + 1);
            vm.etch(keys[i], thief.code);
        }
        vm.deal(owner, 1e30);
        IEntryPoint(ENTRY_POINT).depositTo{value: 1e24}(thief);
        _buildAssets();
        _buildVenues(parts);
    }

    function _buildAssets() private {
        usdc = Deploy.usdc();
        usd = _token(6, false);
        odd = _token(18, true);
        unlisted = _token(18, false);
        weth = _funded(address(new WatchedWeth()));
        assets = [NATIVE, usd, weth, odd, usdc, unlisted];
        worth[usdc] = MICRODOLLAR;
        (worth[NATIVE], worth[weth], worth[usd], worth[odd], worth[unlisted]) = (2500, 2500, MICRODOLLAR, 1, 1);
        (dollarFeed, etherFeed) = (new Feed(0), new Feed(0));
        _updateFeeds();
        sequencer = new Feed(0);
        sequencer.set(0, 1);
        Table.sequencer(address(sequencer));
        for (uint256 i; i < LISTABLE; ++i) {
            Table.feed(_feedOf(assets[i]), assets[i], 1 hours, "Chainlink");
            if (assets[i] == NATIVE || assets[i] == usdc) continue;
            address receipt = receiptOf[assets[i]] = _token(18, false);
            (isReceipt[receipt], worth[receipt]) = (true, worth[assets[i]]);
        }
    }

    function _buildVenues(Parts memory parts) private {
        router = _funded(address(new HostileRouter(weth)));
        oldRouter = _funded(address(new HostileRouter(weth)));
        lender = address(new HostileLender());
        positions = new HostilePositions();
        for (uint256 i = 1; i < assets.length; ++i) {
            for (uint256 j = 1; j < assets.length; ++j) {
                if (assets[i] < assets[j]) positions.createPool(assets[i], assets[j]);
            }
        }
        thiefsPosition = _openPosition(thief);
        (rogue, rogueAdapter) = (_funded(address(new RogueVenue())), address(new RogueAdapter()));
        _know(Venue(weth, address(0), Action.Wrap), "WETH");
        _know(Venue(router, parts.router02Adapter, Action.Swap), "Router");
        _know(Venue(oldRouter, parts.routerAdapter, Action.Swap), "Old router");
        _know(Venue(lender, parts.aaveAdapter, Action.Lend), "Lender");
        _know(Venue(address(positions), parts.positionsAdapter, Action.Liquidity), "Positions");
    }

    function _know(Venue memory venue, bytes32 name) private {
        knownVenues.push(venue);
        Table.venue(venue, name);
    }

    function _switch() internal {
        (account, other) = (other, account);
    }

    function _warp(uint256 time) internal {
        vm.warp(time);
        while (time >= _monthEnd) {
            uint256 month = ++_month % 12;
            uint256 leapDay = month == 1 && _month / 12 % 4 == 0 ? 1 : 0;
            _monthEnd += ([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month] + leapDay) * 1 days;
        }
    }

    function _endOf(Period period) internal view returns (uint256) {
        if (period == Period.Month) return _monthEnd;
        uint256 length = period == Period.Week ? 7 days : period == Period.Day ? 1 days : 1 hours;
        return block.timestamp + length - (block.timestamp - A_MONDAY) % length;
    }

    function _feedOf(address asset) internal view returns (address) {
        return address(worth[asset] == worth[NATIVE] ? etherFeed : dollarFeed);
    }

    function _version() internal view returns (uint40) {
        return account.status().version;
    }

    function _epoch() internal view returns (uint40) {
        return stops.recordOf(owner).epoch;
    }

    function _openPosition(address holder) internal returns (uint256) {
        return usd < weth ? positions.open(holder, usd, weth) : positions.open(holder, weth, usd);
    }

    function _updateFeeds() internal {
        feedsUpdatedAt = block.timestamp;
        dollarFeed.set(1e8, block.timestamp);
        etherFeed.set(2500e8, block.timestamp);
    }

    function _send(address sender, address target, bytes memory data) internal returns (bool ok, bytes memory reply) {
        return Actor(payable(sender)).send(target, 0, data);
    }

    function _balanceOf(address asset, address holder) internal view returns (uint256) {
        return asset == NATIVE ? holder.balance : IERC20(asset).balanceOf(holder);
    }

    function _deposit() internal view returns (uint256) {
        return IEntryPoint(ENTRY_POINT).balanceOf(address(account));
    }

    function _dollars(address asset, uint256 count) internal view returns (uint256) {
        return count * 1e18 / worth[asset];
    }

    function _anyPayee() internal returns (address) {
        return _chance(5) ? thief : payees[_below(3)];
    }

    function _anyAsset() internal returns (address) {
        return _chance(3) ? unlisted : assets[_below(4)];
    }

    function _anyToken() internal returns (address) {
        return _chance(3) ? unlisted : assets[1 + _below(3)];
    }

    function _anyVenue() internal returns (address) {
        return [router, oldRouter, lender, address(positions), weth, rogue][_below(6)];
    }

    function _anyAddress() internal returns (address) {
        uint256 roll = _below(4);
        if (roll == 0) return _anyVenue();
        if (roll == 1) return _chance(15) ? unlisted : _chance(15) ? receiptOf[usd] : assets[_below(4)];
        return roll == 2 ? thief : [address(account), address(hub), ENTRY_POINT, owner, payees[0]][_below(5)];
    }

    function _actor() private returns (address) {
        return address(new Actor());
    }

    function _token(uint8 decimals, bool hostile) private returns (address) {
        return address(new WatchedToken(decimals, hostile));
    }

    function _funded(address holder) private returns (address) {
        vm.deal(holder, 1e30);
        return holder;
    }
}
