// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";
import {advanced} from "../../src/lib/Serials.sol";
import {OddToken} from "../mocks/OddToken.sol";

contract StatesTest is Fixture {
    function test_ListsAnOwnersAccountsInPages() public {
        address second = address(_create());
        address third = address(_create());
        (address[] memory page, uint256 total) = hub.accountsOf(OWNER, 0, 2);
        vm.assertEq(abi.encode(page, total), abi.encode(_list(address(account), second), 3));
        (page,) = hub.accountsOf(OWNER, 2, type(uint256).max);
        vm.assertEq(abi.encode(page), abi.encode(_list(third)));
        (page,) = hub.accountsOf(OWNER, 9, 2);
        vm.assertEq(page.length, 0);
        (, total) = hub.accountsOf(STRANGER, 0, 2);
        vm.assertEq(total, 0);
    }

    function test_GivesTheWholeState() public {
        _passes(_pay(usdc, ALICE, 4e6));
        vm.prank(OWNER);
        hub.fund(0, address(account), 1 ether, 2 ether);
        _freeze();
        IReader.AccountState memory s = _state();
        vm.assertTrue(s.exists && s.frozen && !s.revoked);
        vm.assertEq(
            abi.encode(s.owner, s.signer, s.version, s.createdAt), abi.encode(OWNER, agent, advanced(0), _now())
        );
        vm.assertEq(abi.encode(s.agentId, s.permissionId), abi.encode(account.agentId(), account.permissionId()));
        vm.assertEq(abi.encode(s.usage[0], s.balances[0]), abi.encode(4e6, 1, 4e6, usdc, true, 996e6));
        vm.assertEq(abi.encode(s.balances[1]), abi.encode(NATIVE, true, 7 ether));
        vm.assertEq(abi.encode(s.nativeBalance, s.deposit, s.signerBalance), abi.encode(7 ether, 2 ether, 1 ether));
    }

    function test_AnUnreadableBalanceIsUnknownAndSpoilsNothingElse() public {
        OddToken odd = OddToken(Deploy.ours("OddToken", ""));
        odd.setQuirk(OddToken.Quirk.HidesBalances);
        (IReader.AccountState[] memory states, uint256 timestamp) =
            reader.statesOf{gas: 1_000_000}(_list(address(account), address(account)), _list(address(odd), STRANGER));
        IReader.Balance[] memory balances = states[1].balances;
        vm.assertTrue(balances[0].readable && !balances[2].readable && !balances[3].readable);
        vm.assertEq(timestamp, _now());
    }

    function test_AnyOtherAddressDoesNotExist() public view {
        (IReader.AccountState[] memory states,) = reader.statesOf(_list(STRANGER, usdc), new address[](0));
        vm.assertFalse(states[0].exists || states[1].exists);
    }
}
