// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "./Markets.sol";

/// @notice Builds swaps for whichever router `venue` is.
abstract contract Swaps is Markets {
    address internal venue;

    /// @dev Runs the test on each router, from the same state.
    modifier onEveryRouter() {
        address[3] memory routers = [router, router02, pancakeRouter];
        for (uint256 i; i < routers.length; ++i) {
            uint256 snapshot = vm.snapshotState();
            venue = routers[i];
            _;
            vm.revertToState(snapshot);
        }
    }

    function setUp() public virtual override {
        super.setUp();
        venue = router;
    }

    /// @param most Zero for an exact input of `amount`; otherwise the most to pay for an exact output of `amount`.
    function _single(address tokenIn, address tokenOut, address to, uint256 amount, uint256 most)
        internal
        view
        returns (bytes memory)
    {
        if (venue == router02) {
            return abi.encodeWithSelector(
                most == 0 ? IRouter02.exactInputSingle.selector : IRouter02.exactOutputSingle.selector,
                IRouter02.Single(tokenIn, tokenOut, 500, to, amount, most, 0)
            );
        }
        return abi.encodeWithSelector(
            most == 0 ? IRouter.exactInputSingle.selector : IRouter.exactOutputSingle.selector,
            IRouter.Single(tokenIn, tokenOut, 500, to, NEVER, amount, most, 0)
        );
    }

    function _multiHop(bytes memory path, address to, uint256 amount, uint256 most)
        internal
        view
        returns (bytes memory)
    {
        if (venue == router02) {
            return abi.encodeWithSelector(
                most == 0 ? IRouter02.exactInput.selector : IRouter02.exactOutput.selector,
                IRouter02.MultiHop(path, to, amount, most)
            );
        }
        return abi.encodeWithSelector(
            most == 0 ? IRouter.exactInput.selector : IRouter.exactOutput.selector,
            IRouter.MultiHop(path, to, NEVER, amount, most)
        );
    }

    function _viaWeth(address first, address last) internal view returns (bytes memory) {
        return abi.encodePacked(first, uint24(500), weth, uint24(500), last);
    }

    function _multicall(bytes memory first, bytes memory second) internal pure returns (bytes memory) {
        bytes[] memory inner = new bytes[](2);
        (inner[0], inner[1]) = (first, second);
        return abi.encodeCall(IRouter.multicall, (inner));
    }

    /// @dev The approval, then the swap.
    function _trade(address token, uint256 amount, bytes memory data) internal view returns (Call[] memory) {
        return _calls(_approve(token, venue, amount), Call(venue, 0, data));
    }

    /// @dev With no minimum output.
    function _buyWeth(uint256 usdcAmount) internal view returns (Call[] memory) {
        return _trade(usdc, usdcAmount, _single(usdc, weth, address(account), usdcAmount, 0));
    }
}
