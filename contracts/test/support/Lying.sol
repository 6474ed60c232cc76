// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IAdapter, ILendingAdapter} from "../../src/interfaces/IAdapter.sol";
import {Feed} from "../mocks/Feed.sol";
import {OddToken} from "../mocks/OddToken.sol";
import {Puppet} from "../mocks/Puppet.sol";
import {Scripted} from "../mocks/Scripted.sol";
import "./Ordering.sol";

/// @notice An adapter that says what each test likes, for a venue that does what each test likes.
/// @dev The assets are USDC, the coin and `token`. USDC and `token` cost a dollar each.
abstract contract Lying is Ordering {
    bytes internal constant DATA = hex"12345678c0ffee";

    Scripted internal adapter;
    address internal venue;
    address internal token;
    address internal receipt;

    function setUp() public override {
        super.setUp();
        adapter = Scripted(Deploy.ours("Scripted", ""));
        (venue, token, receipt) = (Deploy.ours("Puppet", ""), Deploy.ours("OddToken", ""), Deploy.ours("OddToken", ""));
        OddToken(token).setDecimals(6);
        OddToken(token).mint(address(account), 1000e6);
        OddToken(receipt).mint(address(account), 1000e6);
        _listUnlimited(token, Deploy.ours("Feed", abi.encode(1e8)));
        (permission.assets[0].feed, permission.assets[0].feedMaxAge) = (permission.assets[2].feed, 1 hours);
        Table.feed(permission.assets[0].feed, usdc, 1 hours, "Chainlink");
        _apply();
        _says(IAdapter.selectors.selector, abi.encode(bytes4(DATA), 0));
        _says(ILendingAdapter.receiptOf.selector, abi.encode(0));
        vm.mockCall(address(adapter), abi.encodeCall(ILendingAdapter.receiptOf, (venue, usdc)), abi.encode(receipt));
        _serve(Action.Swap);
    }

    function _serve(Action action) internal {
        delete permission.venues;
        Table.clear();
        _listVenue(venue, address(adapter), action, "Hostile");
        _apply();
    }

    function _step(Operation operation, address spent, uint256 amount, address other)
        internal
        view
        returns (Step memory)
    {
        return Step(operation, venue, address(account), spent, amount, other, 0, address(0));
    }

    function _spending(uint256 amount) internal view returns (Call[] memory) {
        return _calls(_approve(usdc, venue, amount), Call(venue, 0, DATA));
    }

    function _refuses(Step memory step, Rule rule) internal {
        _refusesReply(Scripted.Manner.Returns, abi.encode(step), rule);
    }

    function _refusesReply(Scripted.Manner manner, bytes memory reply, Rule rule) internal {
        adapter.script(IAdapter.describe.selector, manner, reply);
        _denied(Call(venue, 0, DATA), rule);
    }

    function _describes(Step memory step) internal {
        _says(IAdapter.describe.selector, abi.encode(step));
    }

    function _says(bytes4 selector, bytes memory reply) internal {
        adapter.script(selector, Scripted.Manner.Returns, reply);
    }

    function _hasReceipt(address lender, address asset, address its) internal {
        vm.mockCall(address(adapter), abi.encodeCall(ILendingAdapter.receiptOf, (lender, asset)), abi.encode(its));
    }

    function _isWorth(uint256 amount, uint256 worth) internal {
        vm.mockCall(address(adapter), abi.encodeCall(ILendingAdapter.worth, (venue, usdc, amount)), abi.encode(worth));
    }

    function _takes(uint256 amount) internal {
        bytes memory pull = abi.encodeWithSignature("transferFrom(address,address,uint256)", account, STRANGER, amount);
        Puppet(payable(venue)).willCall(usdc, pull);
    }

    function _gives(address asset, uint256 amount) internal {
        Puppet(payable(venue)).willCall(asset, abi.encodeCall(OddToken.mint, (address(account), amount)));
    }

    function _seizes(address asset, uint256 amount) internal {
        Puppet(payable(venue)).willCall(asset, abi.encodeCall(OddToken.seize, (address(account), amount)));
    }
}
