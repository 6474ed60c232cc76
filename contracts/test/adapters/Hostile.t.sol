// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Lying.sol";

contract HostileAdapterTest is Lying {
    // It is no second agent.

    function test_TheAgentsOwnBytesGoToTheListedVenue() public {
        Step memory step = _step(Operation.Swap, usdc, 1e6, token);
        step.counterparty = STRANGER;
        _describes(step);
        vm.expectCall(venue, DATA, 2);
        _passes(_spending(1e6));
        _denied(Call(STRANGER, 0, DATA), Rule.VenueNotListed);
    }

    function test_TheCoinThatACallCarriesIsBilled() public {
        permission.maxSlippageBps = BPS;
        _apply();
        _describes(_step(Operation.Swap, usdc, 0, token));
        _denied(Call(venue, 1, DATA), Rule.UnexpectedValue);
        _describes(_step(Operation.Swap, NATIVE, 5, token));
        _denied(Call(venue, 6, DATA), Rule.UnexpectedValue);
        _denied(Call(venue, 4, DATA), Rule.UnexpectedValue);
        _passes(Call(venue, 5, DATA));
        vm.assertEq(account.usageOf(NATIVE).total, 5);
    }

    function test_WhatItNamesMustBeListedAndComeHome() public {
        _refuses(_step(Operation.Swap, STRANGER, 0, token), Rule.AssetNotListed);
        _refuses(_step(Operation.Swap, usdc, 0, STRANGER), Rule.AssetNotListed);
        Step memory step = _step(Operation.Swap, usdc, 0, token);
        step.recipient = STRANGER;
        _describes(step);
        vm.assertEq(_denied(Call(venue, 0, DATA), Rule.RecipientNotSelf).counterparty, STRANGER);
    }

    // No approval passes for a swap.

    function test_ItIsNeverAskedAboutATokensOwnFunctions() public {
        _says(IAdapter.selectors.selector, abi.encode(IERC20.approve.selector, 0));
        _describes(_step(Operation.Swap, usdc, 0, token));
        _denied(_approve(venue, STRANGER, 1), Rule.VenueNotListed);
        _denied(_pay(venue, ALICE, 1), Rule.AssetNotListed);
        _denied(
            Call(usdc, 0, abi.encodeWithSignature("increaseAllowance(address,uint256)", venue, 1)), Rule.UnknownCall
        );
    }

    function test_AVenueThatIsATokenGivesNoAllowanceByAnotherName() public {
        _describes(_step(Operation.Swap, usdc, 0, token));
        string[2] memory names = ["increaseAllowance(address,uint256)", "setApprovalForAll(address,bool)"];
        for (uint256 i; i < names.length; ++i) {
            bytes memory data = abi.encodeWithSignature(names[i], STRANGER, 1);
            _says(IAdapter.selectors.selector, abi.encode(bytes4(data), 0));
            _denied(Call(venue, 0, data), Rule.UnknownCall);
        }
    }

    function test_AKnownTokenIsAVenueOnlyForWrappingEvenIfUnlisted() public {
        Table.asset(venue, 18, "WETH");
        _assertFlaw(IPermissions.Flaw.VenueIsAsset);
        delete permission.venues;
        _listVenue(venue, address(0), Action.Wrap, "WETH");
        _apply();
    }

    function test_NothingThatTrustsTheAccountIsAVenue() public {
        address permit2 = 0x000000000022D473030F116dDEE9F6B43aC78BA3;
        address[6] memory targets = [address(0), address(hub), address(stops), parts.meter, ENTRY_POINT, permit2];
        for (uint256 i; i < targets.length; ++i) {
            permission.venues[0].target = targets[i];
            _assertFlaw(IPermissions.Flaw.ForbiddenVenue);
        }
        permission.venues[0].target = usdc;
        _assertFlaw(IPermissions.Flaw.VenueIsAsset);
        _listVenue(address(account), address(adapter), Action.Swap, "Itself");
        permission.venues[0].target = venue;
        _apply();
        _denied(Call(address(account), 0, DATA), Rule.ForbiddenTarget);
    }

    function test_AnAdapterHasCodeAndWrappingHasNone() public {
        permission.venues[0].adapter = STRANGER;
        _assertFlaw(IPermissions.Flaw.BadAdapter);
        permission.venues[0] = Venue(venue, address(adapter), Action.Wrap);
        _assertFlaw(IPermissions.Flaw.BadAdapter);
    }

    // The permission decides the rule.

    function test_AVenueServesOnlyItsOwnActionsOperations() public {
        Action[3] memory actions = [Action.Swap, Action.Liquidity, Action.Lend];
        permission.maxSlippageBps = BPS;
        _says(ILendingAdapter.worth.selector, abi.encode(0));
        for (uint256 a; a < actions.length; ++a) {
            _serve(actions[a]);
            for (uint256 i; i < 2 * (uint256(type(Operation).max) + 1); ++i) {
                (Operation operation, bool hasTwo) = (Operation(i / 2), i % 2 == 1);
                _describes(_step(operation, usdc, 0, hasTwo ? token : usdc));
                _denied(Call(venue, 0, DATA), _serves(actions[a], operation, hasTwo) ? Rule.None : Rule.UnknownCall);
            }
        }
    }

    function test_AnAmountThatWouldNotBeBilledIsRefused() public {
        Step memory step = _step(Operation.Swap, usdc, 0, token);
        step.amount1 = 1;
        _refuses(step, Rule.UnknownCall);
        _serve(Action.Lend);
        _refuses(_step(Operation.Redeem, usdc, 1, usdc), Rule.UnknownCall);
        _serve(Action.Liquidity);
        _refuses(_step(Operation.ManagePosition, NATIVE, 1, token), Rule.UnknownCall);
        _refuses(_step(Operation.AddLiquidity, usdc, 0, NATIVE), Rule.UnknownCall);
    }

    function test_ASwapIsJudgedByMeasuredBalances() public {
        _describes(_step(Operation.Swap, usdc, 10e6, token));
        _takes(10e6);
        _gives(token, 9.7e6 - 1);
        _assertFigures(_stopped(_spending(10e6), Rule.PriceFloor), 9.7e6 - 1, 9.7e6);
        _gives(token, 1);
        _passes(_spending(10e6));
    }

    function test_CountingAsADollarServesNoFloor() public {
        (permission.assets[2].feed, permission.assets[2].feedMaxAge) = (DOLLAR, 0);
        _apply();
        _refuses(_step(Operation.Swap, usdc, 0, token), Rule.FeedUnusable);
        _refuses(_step(Operation.Swap, token, 0, usdc), Rule.FeedUnusable);
    }

    function test_BothAssetsOfAPositionCountInDollars() public {
        permission.maxSlippageBps = BPS;
        permission.budgets.push(Budget(DOLLAR, address(0), Period.Day, 7e6));
        _serve(Action.Liquidity);
        Step memory step = _step(Operation.AddLiquidity, usdc, 3e6, token);
        step.amount1 = 4e6;
        _describes(step);
        Call[] memory calls =
            _then(_calls(_approve(usdc, venue, 3e6), _approve(token, venue, 4e6)), Call(venue, 0, DATA));
        _passes(calls);
        _assertFigures(_denied(calls, Rule.OverBudget), 7e6, 0);
    }

    // Everything is watched.

    function test_NoOtherAssetLeaves() public {
        _describes(_step(Operation.Swap, usdc, 0, token));
        _seizes(token, 1);
        _assertVerdict(
            _stopped(_calls(Call(venue, 0, DATA)), Rule.ExcessOutflow),
            Verdict(Rule.ExcessOutflow, 0, token, venue, 1, 0, 0)
        );
    }

    function test_NoMoreLeavesThanWasBilled() public {
        _describes(_step(Operation.Swap, token, 5, usdc));
        _seizes(token, 6);
        _assertFigures(_stopped(_calls(_approve(token, venue, 5), Call(venue, 0, DATA)), Rule.ExcessOutflow), 6, 5);
    }

    function test_AnAllowanceIsExactAndDoesNotSurvive() public {
        _describes(_step(Operation.Swap, usdc, 1e6, token));
        _denied(_spending(1e6 + 1), Rule.UnpairedApproval);
        _passes(_spending(1e6));
        vm.assertEq(IERC20(usdc).allowance(address(account), venue), 0);
    }

    // Garbage is no leave.

    function test_AnyOddReplyDenies() public {
        bytes memory good = abi.encode(_step(Operation.Swap, usdc, 0, token));
        _refusesReply(Scripted.Manner.Returns, "", Rule.UnknownCall);
        _refusesReply(Scripted.Manner.Returns, LibBytes.slice(good, 0, 255), Rule.UnknownCall);
        _refusesReply(Scripted.Manner.Returns, bytes.concat(abi.encode(11), LibBytes.slice(good, 32)), Rule.UnknownCall);
        _refusesReply(Scripted.Manner.Reverts, good, Rule.UnknownCall);
        _refusesReply(Scripted.Manner.BurnsGas, good, Rule.UnknownCall);
        vm.assertLt(vm.lastCallGas().gasTotalUsed, 600_000);
        _refusesReply(Scripted.Manner.Returns, bytes.concat(good, new bytes(1000)), Rule.None);
    }

    function test_ItCannotChooseARuleThatMisleadsTheAgent() public {
        for (uint256 i; i <= uint256(type(Rule).max) + 1; ++i) {
            bool isItsOwn = i == uint256(Rule.UnexpectedValue) || i == uint256(Rule.RecipientNotSelf)
                || i == uint256(Rule.PositionNotOwned) || i == uint256(Rule.AssetNotListed);
            bytes memory refusal = abi.encodeWithSelector(IAdapter.Refused.selector, i, token);
            _refusesReply(Scripted.Manner.Reverts, refusal, isItsOwn ? Rule(i) : Rule.UnknownCall);
        }
        bytes memory fields = abi.encode(Rule.AssetNotListed, token);
        _refusesReply(Scripted.Manner.Reverts, bytes.concat(hex"00000000", fields), Rule.UnknownCall);
        _refusesReply(Scripted.Manner.Reverts, bytes.concat(IAdapter.Refused.selector, fields, "!"), Rule.UnknownCall);
    }

    function test_ASelectorThatItDoesNotListIsUnknown() public {
        _describes(_step(Operation.Swap, usdc, 0, token));
        _denied(Call(venue, 0, hex"12345679"), Rule.UnknownCall);
        _denied(Call(venue, 0, hex"00000000"), Rule.UnknownCall);
        _denied(Call(venue, 0, hex"123456"), Rule.UnknownCall);
        adapter.script(IAdapter.selectors.selector, Scripted.Manner.Reverts, abi.encode(bytes4(DATA), 0));
        _denied(Call(venue, 0, DATA), Rule.UnknownCall);
    }

    function _serves(Action action, Operation operation, bool hasTwoAssets) private pure returns (bool) {
        if (action == Action.Swap) return operation == Operation.Swap && hasTwoAssets;
        if (action == Action.Lend) {
            return (operation == Operation.Supply || operation == Operation.Redeem) && !hasTwoAssets;
        }
        return operation == Operation.ManagePosition || (operation == Operation.AddLiquidity && hasTwoAssets);
    }
}
