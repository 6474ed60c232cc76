// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IAdapter} from "../../src/interfaces/IAdapter.sol";
import "../support/Swaps.sol";

contract SwapsTest is Swaps {
    function test_ExactInputSingle() public onEveryRouter {
        _passes(_buyWeth(2000e6));
        vm.assertEq(_held(usdc), 98_000e6);
        vm.assertGt(_held(weth), 10.99 ether);
        vm.assertEq(account.usageOf(usdc).today, 2000e6);
        vm.assertEq(account.usageOf(weth).countToday, 0);
    }

    function test_ExactOutputIsBilledItsMostAndLeavesNoAllowance() public onEveryRouter {
        _passes(_trade(usdc, 3000e6, _single(usdc, weth, address(account), 1 ether, 3000e6)));
        vm.assertEq(_held(weth), 11 ether);
        vm.assertEq(account.usageOf(usdc).today, 3000e6);
        vm.assertEq(IERC20(usdc).allowance(address(account), venue), 0);
    }

    function test_MultiHopInBothDirections() public onEveryRouter {
        _passes(_trade(usdc, 110e6, _multiHop(_viaWeth(dai, usdc), address(account), 100e18, 110e6)));
        vm.assertEq(_held(dai), 100e18);
        _passes(_trade(usdc, 100e6, _multiHop(_viaWeth(usdc, dai), address(account), 100e6, 0)));
        vm.assertGt(_held(dai), 199e18);
        vm.assertEq(account.usageOf(usdc).today, 210e6);
    }

    function test_AMulticallOfSeveralRoutesIsSummed() public onEveryRouter {
        bytes memory direct = _single(usdc, weth, address(account), 100e6, 0);
        bytes memory path = _multiHop(abi.encodePacked(usdc, uint24(500), weth), address(account), 50e6, 0);
        _denied(_trade(usdc, 100e6, _multicall(direct, path)), Rule.UnpairedApproval);
        _passes(_trade(usdc, 150e6, _multicall(direct, path)));
        vm.assertEq(_held(usdc), 99_850e6);
    }

    function test_EachKindOfSwapAloneInAMulticall() public onEveryRouter {
        bytes[4] memory swaps = [
            _single(usdc, weth, address(account), 110e6, 0),
            _single(usdc, weth, address(account), 0.05 ether, 110e6),
            _multiHop(_viaWeth(usdc, dai), address(account), 110e6, 0),
            _multiHop(_viaWeth(dai, usdc), address(account), 100e18, 110e6)
        ];
        bytes[] memory inner = new bytes[](1);
        for (uint256 i; i < swaps.length; ++i) {
            inner[0] = swaps[i];
            _passes(_trade(usdc, 110e6, abi.encodeCall(IRouter.multicall, (inner))));
        }
        vm.assertGt(_held(weth), 10.104 ether);
        vm.assertGt(_held(dai), 209e18);
        vm.assertEq(account.usageOf(usdc).today, 440e6);
    }

    function test_ASwapOnTheBundlerRoute() public onEveryRouter {
        permission.gasBudget = 1 ether;
        _apply();
        BUNDLING.handleOps(_bundle(_signed(_operation(_buyWeth(2000e6)), AGENT_KEY)), STRANGER);
        vm.assertGt(_held(weth), 10.99 ether);
    }

    function test_EthInWithARefund() public onEveryRouter {
        bytes memory swap = _single(weth, usdc, address(account), 2000e6, 2 ether);
        _passes(Call(venue, 2 ether, _multicall(swap, abi.encodeCall(IRouter.refundETH, ()))));
        vm.assertGt(_held(NATIVE), 8.99 ether);
        vm.assertEq(_held(weth), 10 ether);
        vm.assertEq(account.usageOf(NATIVE).today, 2 ether);
    }

    function test_EthLeftInTheRouterCountsAsLost() public onEveryRouter {
        _stopped(_calls(Call(venue, 2 ether, _single(weth, usdc, address(account), 2000e6, 2 ether))), Rule.PriceFloor);
    }

    function test_EthIsSentOnlyAsTheWholeInput() public {
        _denied(Call(venue, 2 ether, _single(weth, usdc, address(account), 1 ether, 0)), Rule.UnexpectedValue);
        _denied(Call(venue, 1e6, _single(usdc, weth, address(account), 1e6, 0)), Rule.UnexpectedValue);
    }

    function test_EthOut() public onEveryRouter {
        bytes memory swap = _single(usdc, weth, venue == router02 ? address(2) : address(0), 2000e6, 0);
        _denied(
            _trade(usdc, 2000e6, _multicall(swap, abi.encodeCall(IRouter.unwrapWETH9, (0, agent)))),
            Rule.RecipientNotSelf
        );
        _passes(_trade(usdc, 2000e6, _multicall(swap, abi.encodeCall(IRouter.unwrapWETH9, (0, address(account))))));
        vm.assertGt(_held(NATIVE), 10.99 ether);
    }

    function test_OnlyWethLeftInTheRouterCanBeUnwrapped() public {
        bytes memory unwrap = abi.encodeCall(IRouter.unwrapWETH9, (0, address(account)));
        _denied(_trade(usdc, 1e6, _multicall(_single(usdc, weth, agent, 1e6, 0), unwrap)), Rule.UnknownCall);
        _denied(_trade(weth, 1e6, _multicall(_single(weth, usdc, venue, 1e6, 0), unwrap)), Rule.UnknownCall);
    }

    function test_Router02sOwnForms() public {
        venue = router02;
        bytes[] memory inner = new bytes[](2);
        (inner[0], inner[1]) = (_single(usdc, weth, address(2), 100e6, 0), abi.encodeCall(IRouter02.unwrapWETH9, (0)));
        _passes(_trade(usdc, 100e6, abi.encodeCall(IRouter02.multicall, (NEVER, inner))));
        vm.setBlockhash(block.number - 1, "parent");
        _passes(_trade(usdc, 100e6, abi.encodeWithSignature("multicall(bytes32,bytes[])", bytes32("parent"), inner)));
        vm.assertGt(_held(NATIVE), 10.099 ether);
        _passes(_trade(usdc, 100e6, _single(usdc, weth, address(1), 100e6, 0)));
        vm.assertGt(_held(weth), 10.049 ether);
        _denied(Call(venue, 0, _single(usdc, weth, address(1), 0, 0)), Rule.UnknownCall);
        _unknown(_multicall(inner[0], bytes.concat(inner[1], new bytes(32))));
    }

    function test_OneRoutersFormsMeanNothingOnTheOther() public {
        _denied(_trade(usdc, 1e6, _single(usdc, weth, address(1), 1e6, 0)), Rule.RecipientNotSelf);
        bytes memory swap = _single(usdc, weth, venue, 1e6, 0);
        _denied(_trade(usdc, 1e6, _multicall(swap, abi.encodeCall(IRouter02.unwrapWETH9, (0)))), Rule.UnknownCall);
        venue = router02;
        _denied(_trade(usdc, 1e6, swap), Rule.UnknownCall);
    }

    function test_TheOutputComesHome() public onEveryRouter {
        bytes memory home = _single(usdc, weth, address(account), 1e6, 0);
        bytes memory away = _single(usdc, weth, agent, 1e6, 0);
        _denied(_trade(usdc, 1e6, away), Rule.RecipientNotSelf);
        _denied(_trade(usdc, 1e6, _single(usdc, weth, venue, 1e6, 0)), Rule.RecipientNotSelf);
        _denied(_trade(usdc, 1e6, _multiHop(_viaWeth(usdc, dai), agent, 1e6, 0)), Rule.RecipientNotSelf);
        _denied(_trade(usdc, 2e6, _multicall(home, away)), Rule.RecipientNotSelf);
    }

    function test_AMulticallIsOneTradeAndNothingElse() public {
        bytes memory swap = _single(usdc, weth, address(account), 1e6, 0);
        _unknown(_multicall(swap, abi.encodeCall(IRouter.sweepToken, (weth, 0, agent))));
        _unknown(_multicall(swap, _single(usdc, dai, address(account), 1e6, 0)));
        _unknown(_multicall(swap, _single(dai, weth, address(account), 1e6, 0)));
        _unknown(_multicall(swap, _multicall(swap, swap)));
        _unknown(abi.encodeCall(IRouter.multicall, (new bytes[](0))));
        bytes[] memory nine = new bytes[](9);
        for (uint256 i; i < nine.length; ++i) {
            nine[i] = swap;
        }
        _unknown(abi.encodeCall(IRouter.multicall, (nine)));
    }

    function test_ATradeIsBetweenTwoTokens() public {
        _unknown(_multiHop(_viaWeth(usdc, usdc), address(account), 1e6, 0));
        _unknown(_single(NATIVE, usdc, address(account), 1e6, 0));
        _unknown(_single(usdc, NATIVE, address(account), 1e6, 0));
        // The router would ignore the listed token at the end, and buy the one before it.
        _unknown(_multiHop(abi.encodePacked(usdc, uint24(500), STRANGER, weth), address(account), 1e6, 0));
    }

    function test_OnlyCanonicalCalldataIsDecoded() public {
        bytes memory single = _single(usdc, weth, address(account), 1e6, 0);
        bytes memory path = _multiHop(_viaWeth(usdc, dai), address(account), 1e6, 0);
        bytes memory several = _multicall(single, single);
        bytes[3] memory forms = [single, path, several];
        for (uint256 i; i < forms.length; ++i) {
            _unknown(bytes.concat(forms[i], new bytes(32)));
            _unknown(LibBytes.slice(forms[i], 0, forms[i].length - 32));
            _unknown(LibBytes.slice(forms[i], 0, 4));
        }
        _unknown(LibBytes.slice(path, 0, 4 + 6 * 32));
        _unknown(_altered(single, 0, 1 << 160));
        _unknown(_altered(path, 0, 32));
        _unknown(_altered(path, 1, 32));
        _unknown(_altered(path, 6, 1 << 255));
        _unknown(_altered(several, 0, 32));
        _unknown(_altered(several, 3, 32));
        _unknown(_multicall(single, bytes.concat(IRouter.refundETH.selector, hex"00")));
        _unknown(
            _multicall(
                _single(usdc, weth, venue, 1e6, 0), abi.encodeWithSelector(IRouter.unwrapWETH9.selector, 0, account, 0)
            )
        );
    }

    /// @dev The account would deny each of these anyway, which hides whether the adapter does.
    function test_TheAdapterRefusesByItselfAndNeverPanics() public {
        bytes memory path = _multiHop(_viaWeth(usdc, dai), address(account), 1e6, 0);
        _adapterRefuses(0, LibBytes.slice(path, 0, 4 + 6 * 32), Rule.UnknownCall);
        _adapterRefuses(0, _altered(path, 6, 1 << 255), Rule.UnknownCall);
        _adapterRefuses(0, abi.encodeCall(IRouter.multicall, (new bytes[](0))), Rule.UnknownCall);
        _adapterRefuses(0, _single(usdc, usdc, address(account), 1e6, 0), Rule.UnknownCall);
        _adapterRefuses(2 ether, _single(weth, usdc, address(account), 1 ether, 0), Rule.UnexpectedValue);
    }

    function test_SwappingNeedsItsActionAndVenue() public {
        venue = STRANGER;
        _denied(_buyWeth(1e6), Rule.VenueNotListed);
        venue = router;
        delete permission.venues;
        Table.clear();
        _listVenue(router, parts.routerAdapter, Action.Liquidity, "Router");
        _apply();
        _denied(_buyWeth(1e6)[1], Rule.UnknownCall);
    }

    function test_AnApprovalOfAHeldSwapNamesTheVenueAndSurvivesANewQuote() public {
        permission.assets[0].askFrom = 500e6;
        _apply();
        vm.assertEq(_denied(_buyWeth(600e6), Rule.NeedsApproval).counterparty, router);
        _approveHeld(usdc, router, 600e6);
        _denied(_buyWeth(590e6), Rule.NeedsApproval);
        _approveHeld(usdc, router, 600e6, Operation.Swap, weth);
        _passes(_buyWeth(590e6));
    }

    function test_WrapsAndUnwraps() public {
        _passes(Call(weth, 3 ether, abi.encodeWithSignature("deposit()")));
        _passes(Call(weth, 0, abi.encodeWithSignature("withdraw(uint256)", 1 ether)));
        vm.assertEq(abi.encode(_held(NATIVE), _held(weth)), abi.encode(8 ether, 12 ether));
        vm.assertEq(
            abi.encode(account.usageOf(NATIVE).today, account.usageOf(weth).today), abi.encode(3 ether, 1 ether)
        );
        _denied(Call(weth, 1, abi.encodeWithSignature("withdraw(uint256)", 1)), Rule.UnexpectedValue);
        _denied(Call(weth, 1, abi.encodeWithSignature("deposit()", 1)), Rule.UnknownCall);
        _denied(Call(weth, 0, abi.encodeWithSignature("withdraw(uint256)", 1, 1)), Rule.UnknownCall);
        _denied(_pay(weth, ALICE, 1), Rule.ActionNotAllowed);
    }

    function _unknown(bytes memory data) private {
        _denied(Call(venue, 0, data), Rule.UnknownCall);
    }

    function _adapterRefuses(uint256 value, bytes memory data, Rule rule) private {
        vm.expectRevert(abi.encodeWithSelector(IAdapter.Refused.selector, rule, address(0)));
        IAdapter(parts.routerAdapter).describe(address(account), _list(weth), Call(venue, value, data));
    }

    /// @dev A copy with `extra` added to word `index` after the selector.
    function _altered(bytes memory data, uint256 index, uint256 extra) private pure returns (bytes memory) {
        uint256 offset = 4 + 32 * index;
        uint256 word = uint256(LibBytes.load(data, offset)) + extra;
        return abi.encodePacked(LibBytes.slice(data, 0, offset), word, LibBytes.slice(data, offset + 32));
    }
}
