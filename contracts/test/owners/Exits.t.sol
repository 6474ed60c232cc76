// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Ordering.sol";

/// @notice The owner's own call, a withdrawal of one amount, and coin for a key that has code.
contract ExitsTest is Ordering {
    function test_OnlyTheOwnerCallsAndOnlyFromARevokedAccount() public {
        bytes memory call = abi.encodeCall(account.executeAsOwner, (STRANGER, 1 ether, ""));
        _freeze();
        _callFails(OWNER, address(account), call, _error(IAgentAccount.NotRevoked.selector, address(account)));
        _revoke();
        _callFails(agent, address(account), call, _error(IAgentAccount.Unauthorized.selector, agent));
        _callFails(address(hub), address(account), call, _error(IAgentAccount.Unauthorized.selector, address(hub)));
        vm.expectEmit(address(account));
        emit IAgentAccount.ExecutedAsOwner(STRANGER, 1 ether);
        _callAs(OWNER, address(account), call);
        vm.assertEq(STRANGER.balance, 1 ether);
    }

    function test_TheOwnerGetsTheTargetsReplyOrItsRevert() public {
        _revoke();
        vm.prank(OWNER);
        vm.assertEq(account.executeAsOwner(usdc, 0, _pay(usdc, STRANGER, 1000e6).data), abi.encode(true));
        bytes memory reason = abi.encodeWithSignature("Error(string)", "ERC20: transfer amount exceeds balance");
        bytes memory call = abi.encodeCall(account.executeAsOwner, (usdc, 0, _pay(usdc, STRANGER, 1).data));
        _callFails(OWNER, address(account), call, reason);
    }

    function test_AnAmountGoesToTheOwnerAndTheAgentWorksOn() public {
        _order(abi.encodeCall(hub.fund, (0, address(account), 0, 3 ether)));
        uint40 version = _version();
        _order(_withdrawal(usdc, 400e6));
        _order(_withdrawal(NATIVE, 1 ether));
        _order(_withdrawal(ENTRY_POINT, 2 ether));
        vm.assertEq(abi.encode(_balance(usdc, OWNER), OWNER.balance), abi.encode(400e6, 1003 ether));
        vm.assertEq(
            abi.encode(_state().deposit, _version(), account.usageOf(usdc).total), abi.encode(1 ether, version, 0)
        );
        _passes(_pay(usdc, ALICE, 10e6));
    }

    function test_MoreThanThereIsTakesAllAndAFailureReverts() public {
        _order(_withdrawal(usdc, 1000e6 + 1));
        vm.assertEq(_balance(usdc, OWNER), 1000e6);
        IMintable(usdc).mint(address(account), 1);
        Deploy.call(usdc, abi.encodeWithSignature("blacklist(address)", OWNER));
        _orderFails(_withdrawal(usdc, 1), _error(bytes4(keccak256("TransferFailed()"))));
    }

    function test_NobodyElseWithdrawsAnAmount() public {
        _orderFailsAs(agent, _withdrawal(usdc, 1), _error(IHub.NotOwnersAccount.selector, agent, address(account)));
    }

    function test_AKeyWithCodeIsPaidAtAnyGasLimitThatSucceeds() public {
        // It fills two slots, which takes most of the gas that it gets.
        vm.etch(agent, hex"6001600055600160015500");
        bool ok;
        bytes memory reply;
        bytes memory lastRefusal;
        for (uint256 limit = 40_000; !ok && limit < 200_000; limit += 1000) {
            lastRefusal = reply;
            vm.prank(OWNER);
            (ok, reply) = address(hub).call{gas: limit}(abi.encodeCall(hub.fund, (0, address(account), 5, 0)));
        }
        vm.assertEq(lastRefusal, _error(IAgentAccount.NotEnoughGas.selector));
        vm.assertEq(agent.balance, 5);
    }

    function test_GasBeyondTheBalanceRevertsAndIsNotBlamedOnTheKey() public {
        bytes memory reason = _error(bytes4(keccak256("ETHTransferFailed()")));
        _orderFails(abi.encodeCall(hub.fund, (0, address(account), 4 ether + 1, 6 ether)), reason);
        _order(abi.encodeCall(hub.fund, (0, address(account), 4 ether, 6 ether)));
        vm.assertEq(agent.balance, 4 ether);
    }

    function _withdrawal(address asset, uint256 amount) private view returns (bytes memory) {
        return abi.encodeCall(hub.withdrawAmount, (address(account), asset, amount));
    }
}
