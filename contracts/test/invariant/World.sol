// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {BPS, ENTRY_POINT, NATIVE} from "../../src/Types.sol";
import {IEntryPoint} from "../../src/interfaces/External.sol";
import {IAgentAccount} from "../../src/interfaces/IAgentAccount.sol";
import {IHub} from "../../src/interfaces/IHub.sol";
import {IStatements} from "../../src/interfaces/IStatements.sol";
import {Feed} from "../mocks/Feed.sol";
import {Deploy} from "../support/Deploy.sol";
import {vm} from "../support/Vm.sol";
import {Actor} from "./mocks/Actor.sol";
import {HostileLender, HostilePositions, HostileRouter} from "./mocks/Venues.sol";
import {WatchedToken, WatchedWeth} from "./mocks/WatchedToken.sol";
import {Mischief, Witness} from "./mocks/Witness.sol";

/// @title The cast, and the dice
abstract contract World is Witness {
    uint256 internal constant KEYS = 3;
    uint256 internal constant OWNER_KEY = 0x0117E2;

    Mischief public mischief;
    address public victim;
    uint256 public rate = BPS;
    mapping(address asset => uint256) public worth;

    IHub internal hub;
    IStatements internal statements;
    IAgentAccount internal account;

    address internal owner;
    address internal thief;
    address[2] internal guardians;
    address[3] internal payees;
    // Key `i` has the private key `i + 1`.
    address[KEYS] internal keys;

    address internal usd;
    address internal weth;
    address internal odd;
    // The account holds it, and no permission lists it.
    address internal unlisted;
    address[5] internal assets;

    address internal router;
    address internal oldRouter;
    address internal lender;
    HostilePositions internal positions;
    uint256 internal ownPosition;
    uint256 internal thiefsPosition;

    Feed internal dollarFeed;
    Feed internal etherFeed;
    uint256 internal feedsUpdatedAt;

    uint256 private _dice;

    /// @dev The fuzzer is fond of a few seeds, so each is mixed with all that came before.
    modifier rolls(uint256 seed) {
        _dice ^= seed;
        _;
    }

    function _buildWorld() internal {
        vm.warp(20_000 days);
        Deploy.entryPoint();
        hub = Deploy.hub();
        statements = IStatements(Deploy.ours("Statements", ""));
        (owner, thief) = (vm.addr(OWNER_KEY), _actor());
        vm.etch(owner, thief.code);
        guardians = [_actor(), _actor()];
        payees = [_actor(), _actor(), _actor()];
        for (uint256 i; i < KEYS; ++i) {
            keys[i] = vm.addr(i + 1);
            vm.etch(keys[i], thief.code);
        }
        vm.deal(owner, 1e30);
        IEntryPoint(ENTRY_POINT).depositTo{value: 1e24}(thief);

        usd = _token(6, false);
        odd = _token(18, true);
        unlisted = _token(18, false);
        weth = _funded(address(new WatchedWeth()));
        assets = [NATIVE, usd, weth, odd, unlisted];
        (worth[NATIVE], worth[weth], worth[usd], worth[odd], worth[unlisted]) = (2500, 2500, 1e12, 1, 1);
        (dollarFeed, etherFeed) = (new Feed(0), new Feed(0));
        _updateFeeds();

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
        return asset == NATIVE ? holder.balance : WatchedToken(asset).balanceOf(holder);
    }

    function _deposit() internal view returns (uint256) {
        return IEntryPoint(ENTRY_POINT).balanceOf(address(account));
    }

    function _dollars(address asset, uint256 count) internal view returns (uint256) {
        return count * 1e18 / worth[asset];
    }

    function _below(uint256 bound) internal returns (uint256 roll) {
        assembly ("memory-safe") {
            mstore(0, sload(_dice.slot))
            roll := keccak256(0, 32)
            sstore(_dice.slot, roll)
        }
        return roll % bound;
    }

    function _chance(uint256 percent) internal returns (bool) {
        return _below(100) < percent;
    }

    function _anyAsset() internal returns (address) {
        return _chance(3) ? unlisted : assets[_below(4)];
    }

    function _anyToken() internal returns (address) {
        return _chance(3) ? unlisted : assets[1 + _below(3)];
    }

    function _anyVenue() internal returns (address) {
        return [router, oldRouter, lender, address(positions), weth][_below(5)];
    }

    function _anyAddress() internal returns (address) {
        uint256 roll = _below(4);
        if (roll == 0) return _anyVenue();
        if (roll == 1) return assets[_below(5)];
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
