// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Swaps.sol";

contract LiquidityTest is Swaps {
    // The exchange's own two positions come first.
    uint256 private constant FOREIGN_ID = 1;
    uint256 private constant OWN_ID = 3;

    IPositions.Mint private mint;

    function setUp() public override {
        super.setUp();
        mint = IPositions.Mint(usdc, weth, 500, -887_270, 887_270, 2000e6, 2 ether, 0, 0, address(account), NEVER);
        if (usdc > weth) {
            (mint.token0, mint.token1, mint.amount0Desired, mint.amount1Desired) = (weth, usdc, 2 ether, 2000e6);
        }
    }

    function test_APositionsWholeLife() public {
        _passes(_mint());
        vm.assertEq(IPositions(positions).ownerOf(OWN_ID), address(account));
        vm.assertEq(IERC20(weth).allowance(address(account), positions), 0);
        _passes(_increase(OWN_ID));
        vm.assertLe(_held(usdc), 96_001e6);
        _passes(_then(_calls(_decrease(OWN_ID), _collect(OWN_ID, address(account))), _burn(OWN_ID)));
        vm.assertEq(IPositions(positions).balanceOf(address(account)), 0);
        vm.assertGt(_held(usdc), 99_999e6);
        vm.assertEq(
            abi.encode(account.usageOf(usdc), account.usageOf(weth)), abi.encode(4000e6, 2, 4000e6, 4 ether, 2, 4 ether)
        );
    }

    function test_BothTokensAreCappedAndApproved() public {
        Call[] memory calls = _mint();
        _denied(_calls(calls[0], calls[2]), Rule.MissingApproval);
        _denied(_calls(calls[1], calls[2]), Rule.MissingApproval);
        permission.assets[2].maxPerTx = 1 ether;
        _apply();
        _assertFigures(_denied(calls, Rule.PerTxCap), 2 ether, 1 ether);
        (permission.assets[0].maxPerTx, permission.assets[2].maxPerTx) = (1000e6, UNLIMITED);
        _apply();
        _assertFigures(_denied(calls, Rule.PerTxCap), 2000e6, 1000e6);
    }

    function test_AOneSidedPositionSpendsOneToken() public {
        (mint.tickLower, mint.tickUpper, mint.amount1Desired) = (300_000, 310_000, 0);
        Call[] memory calls = _mint();
        _passes(_calls(calls[0], calls[2]));
        vm.assertEq(account.usageOf(mint.token1).countToday, 0);
    }

    function test_TheOtherSideAloneSpendsTheOtherToken() public {
        (mint.tickLower, mint.tickUpper, mint.amount0Desired) = (-310_000, -300_000, 0);
        Call[] memory calls = _mint();
        _passes(_calls(calls[1], calls[2]));
        vm.assertEq(account.usageOf(mint.token1).countToday, 1);
        vm.assertEq(account.usageOf(mint.token0).countToday, 0);
        vm.assertEq(account.usageOf(dai).countToday, 0);
    }

    function test_WhicheverTokenIsLeftOverKeepsNoAllowance() public {
        _passes(_mint());
        vm.assertEq(IERC20(weth).allowance(address(account), positions), 0);
        if (mint.token0 == usdc) mint.amount0Desired = 8000e6;
        else mint.amount1Desired = 8000e6;
        _passes(_mint());
        vm.assertEq(IERC20(usdc).allowance(address(account), positions), 0);
    }

    function test_PositionsNeedTheirOwnAction() public {
        permission.venues.pop();
        _apply();
        _denied(_mint(), Rule.VenueNotListed);
        Table.clear();
        _listVenue(positions, parts.positionsAdapter, Action.Swap, "Positions");
        _apply();
        _denied(_mint(), Rule.UnknownCall);
    }

    function test_APriceThatNoPoolCouldHaveIsAsFarOffAsCanBe() public {
        exchanges.sell(usdc, weth, 40_000e6);
        address pool = _stopped(_mint(), Rule.PoolPrice).counterparty;
        vm.mockCall(pool, abi.encodeWithSignature("slot0()"), abi.encode(type(uint256).max));
        // So that the product would overflow, whichever token comes second.
        etherFeed.set(1e20, _now());
        _assertFigures(_stopped(_mint(), Rule.PoolPrice), BPS, 300);
    }

    /// @dev The call to the meter leaves ones in free memory, and no event between two approvals overwrites them. The
    /// first reply's length moves the short one's missing byte over them.
    function test_AShortReplyIsNotCompletedByStaleMemory() public {
        permission.budgets.push(Budget(usdc, address(0), Period.Hour, 5000e6));
        _apply();
        Call[] memory calls = _mint();
        bytes memory approve = abi.encodePacked(IERC20.approve.selector);
        vm.mockCall(calls[1].target, approve, new bytes(31));
        for (uint256 padding; padding < 224; ++padding) {
            vm.mockCall(calls[0].target, approve, bytes.concat(abi.encode(true), new bytes(padding)));
            vm.assertEq(_stopped(calls, Rule.CallFailed).callIndex, 1);
        }
    }

    function test_ARevertIsNotReadAsAPosition() public {
        _passes(_mint());
        bytes memory query = abi.encodeWithSignature("positions(uint256)", OWN_ID);
        vm.mockCallRevert(positions, query, Deploy.call(positions, query));
        _denied(_collect(OWN_ID, address(account)), Rule.UnknownCall);
    }

    function test_NothingIsAddedAtARiggedPriceInEitherDirection() public {
        _passes(_mint());
        exchanges.sell(usdc, weth, 40_000e6);
        Verdict memory verdict = _stopped(_mint(), Rule.PoolPrice);
        // A pool 2% richer in USDC prices ether 4% higher.
        _assertFigures(verdict, 388, 300);
        _stopped(_increase(OWN_ID), Rule.PoolPrice);
        exchanges.sell(weth, usdc, 40 ether);
        _stopped(_mint(), Rule.PoolPrice);
    }

    function test_TheBatchItselfCannotRigThePrice() public {
        Call[] memory calls = _mint();
        Call[] memory rigged = _then(_then(_then(_buyWeth(40_000e6), calls[0]), calls[1]), calls[2]);
        vm.assertEq(_stopped(rigged, Rule.PoolPrice).callIndex, 4);
    }

    function test_APoolOfTheAgentsMakingIsJudgedLikeAnyOther() public {
        (mint.fee, mint.tickLower, mint.tickUpper) = (3000, -600, 600);
        _assertFigures(_stopped(_mint(), Rule.PoolPrice), BPS, 300);
        IPositions(positions).createAndInitializePoolIfNecessary(mint.token0, mint.token1, 3000, 1 << 96);
        _stopped(_mint(), Rule.PoolPrice);
    }

    function test_AStaleFeedStopsAddingButNotLeaving() public {
        _passes(_mint());
        vm.warp(_now() + 2 hours);
        _denied(_mint(), Rule.FeedUnusable);
        _passes(_calls(_decrease(OWN_ID), _collect(OWN_ID, address(account))));
    }

    function test_OnlyItsOwnPositions() public {
        _denied(_increase(FOREIGN_ID), Rule.PositionNotOwned);
        _denied(_decrease(FOREIGN_ID), Rule.PositionNotOwned);
        _denied(_collect(FOREIGN_ID, address(account)), Rule.PositionNotOwned);
        _denied(_burn(99), Rule.PositionNotOwned);
    }

    function test_NeitherAPositionNorItsProceedsCanBeGivenAway() public {
        _passes(_mint());
        _denied(_collect(OWN_ID, agent), Rule.RecipientNotSelf);
        _denied(_collect(OWN_ID, address(0)), Rule.RecipientNotSelf);
        _denied(_approve(positions, router, OWN_ID), Rule.AssetNotListed);
        _denied(
            Call(positions, 0, abi.encodeCall(IPositions.safeTransferFrom, (address(account), agent, OWN_ID))),
            Rule.UnknownCall
        );
        _denied(
            Call(positions, 0, abi.encodeWithSignature("setApprovalForAll(address,bool)", agent, true)),
            Rule.UnknownCall
        );
        mint.recipient = agent;
        _denied(_mint(), Rule.RecipientNotSelf);
    }

    function test_OnlyCanonicalCallsWithNoEth() public {
        _passes(_mint());
        Call[5] memory calls =
            [_mint()[2], _increase(OWN_ID)[2], _decrease(OWN_ID), _collect(OWN_ID, address(account)), _burn(OWN_ID)];
        for (uint256 i; i < calls.length; ++i) {
            _denied(Call(positions, 1, calls[i].data), Rule.UnexpectedValue);
            _denied(Call(positions, 0, bytes.concat(calls[i].data, hex"00")), Rule.UnknownCall);
        }
        (mint.token0, mint.token1) = (mint.token1, mint.token0);
        _denied(_mint()[2], Rule.UnknownCall);
        mint.token1 = mint.token0;
        _denied(_mint()[2], Rule.UnknownCall);
        mint.token0 = NATIVE;
        _denied(_mint()[2], Rule.UnknownCall);
    }

    function test_APositionSentInMustHoldListedTokens() public {
        vm.prank(address(exchanges));
        IPositions(positions).safeTransferFrom(address(exchanges), address(account), 2);
        permission.assets.pop();
        _apply();
        vm.assertEq(_denied(_decrease(2), Rule.AssetNotListed).asset, dai);
    }

    function test_TheOwnerWithdrawsPositions() public {
        _passes(_mint());
        _passes(_mint());
        uint256[] memory ids = new uint256[](1);
        ids[0] = OWN_ID;
        vm.prank(OWNER);
        account.withdrawNfts(positions, ids);
        ids[0] = OWN_ID + 1;
        vm.prank(OWNER);
        hub.withdrawNfts(address(account), positions, ids);
        vm.assertEq(IPositions(positions).balanceOf(OWNER), 2);
    }

    function _mint() private view returns (Call[] memory) {
        return _funded(abi.encodeCall(IPositions.mint, (mint)));
    }

    function _increase(uint256 id) private view returns (Call[] memory) {
        return _funded(
            abi.encodeCall(
                IPositions.increaseLiquidity,
                (IPositions.Increase(id, mint.amount0Desired, mint.amount1Desired, 0, 0, NEVER))
            )
        );
    }

    function _funded(bytes memory data) private view returns (Call[] memory) {
        Call[] memory approvals = _calls(
            _approve(mint.token0, positions, mint.amount0Desired), _approve(mint.token1, positions, mint.amount1Desired)
        );
        return _then(approvals, Call(positions, 0, data));
    }

    /// @dev All of it.
    function _decrease(uint256 id) private returns (Call memory) {
        bytes memory position = Deploy.call(positions, abi.encodeWithSignature("positions(uint256)", id));
        uint128 liquidity = uint128(uint256(LibBytes.load(position, 7 * 32)));
        return Call(
            positions,
            0,
            abi.encodeCall(IPositions.decreaseLiquidity, (IPositions.Decrease(id, liquidity, 0, 0, NEVER)))
        );
    }

    function _collect(uint256 id, address to) private view returns (Call memory) {
        return Call(
            positions,
            0,
            abi.encodeCall(IPositions.collect, (IPositions.Collect(id, to, type(uint128).max, type(uint128).max)))
        );
    }

    function _burn(uint256 id) private view returns (Call memory) {
        return Call(positions, 0, abi.encodeCall(IPositions.burn, (id)));
    }
}
