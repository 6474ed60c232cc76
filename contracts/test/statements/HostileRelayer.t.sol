// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {advanced} from "../../src/lib/Serials.sol";
import {OddToken} from "../mocks/OddToken.sol";
import "../support/Relaying.sol";

/// @notice What someone who holds a signed statement can do with it, alone or with a token's help.
contract HostileRelayerTest is Relaying {
    function test_NoChangeToASignedOrderChangesWhatItDoes() public {
        permission.gasBudget = 1 ether;
        _listVenue(STRANGER, address(0), Action.Wrap, "WETH");
        permission.budgets.push(Budget(usdc, address(0), Period.Week, 50e6));
        permission.budgets.push(Budget(NATIVE, BOB, Period.Hour, 1 ether));
        address created = hub.accountAddress(holder, bytes32(uint256(1)));
        vm.deal(created, 1 ether);
        Statement memory statement =
            _stated(abi.encodeCall(hub.create, (0, bytes32(uint256(1)), agent, ALICE, permission, 3, 4)));
        bytes[] memory signatures = _sign(statement);
        bytes32 intended = _outcome(statement, signatures, created);
        vm.assertTrue(intended != 0);

        // Each word in turn: one more, an offset a word either way, dirty high bits, and nothing.
        bytes memory order = statement.order;
        for (uint256 at = 4; at < order.length; at += 32) {
            uint256 word = uint256(LibBytes.load(order, at));
            uint256[5] memory others = [word ^ 1, word + 32, word < 32 ? 1 << 160 : word - 32, word ^ 1 << 255, 0];
            for (uint256 i; i < others.length; ++i) {
                statement.order =
                    abi.encodePacked(LibBytes.slice(order, 0, at), others[i], LibBytes.slice(order, at + 32));
                bytes32 outcome = _outcome(statement, signatures, created);
                vm.assertTrue(outcome == 0 || outcome == intended, vm.toString(statement.order));
            }
        }
    }

    function test_AnotherEncodingIsTheSameOrderAndRunsOnce() public {
        Statement memory statement = _stated(_guardians(_list(ALICE)));
        bytes[] memory signatures = _sign(statement);
        // The list begins further on than usual, with a decoy in its usual place and junk after it.
        uint40 version = stops.recordOf(holder).guardiansVersion;
        bytes memory shifted =
            abi.encodeWithSelector(hub.setGuardians.selector, version, 128, 1, STRANGER, 1, ALICE, STRANGER);
        hub.relay(Statement(holder, shifted, statement.nonce, statement.deadline), signatures, ALL);
        vm.assertEq(abi.encode(reader.guardiansOf(holder)), abi.encode(_list(ALICE)));
        _refused(statement, signatures, IHub.StatementUsed.selector);
    }

    function test_WithAnyGasLimitARelayIsWholeOrLeavesTheStatementUnused() public {
        _relay(_createOrder(1, BOB));
        (address[] memory both,) = hub.accountsOf(holder, 0, 2);
        IMintable(usdc).mint(both[1], 5e6);
        Statement memory statement = _stated(abi.encodeCall(hub.revoke, (both, true, _list(usdc))));
        bytes memory relay = abi.encodeCall(hub.relay, (statement, _sign(statement), ALL));
        uint256 limit = 40_000;
        for (bool ok; !ok; limit += 5000) {
            vm.assertLe(limit, 2_000_000);
            (ok,) = address(hub).call{gas: limit}(relay);
            vm.assertEq(hub.progressOf(holder, statement.nonce), ok ? ALL : 0);
            vm.assertEq(_balance(usdc, holder), ok ? 1005e6 : 0);
            vm.assertEq(holder.balance, ok ? 10 ether : 0);
        }
    }

    function test_PagesOfAnySizeSkipAndRepeatNoAccount() public {
        for (uint256 i = 1; i < 4; ++i) {
            _relay(_createOrder(i, BOB));
            vm.deal(hub.accountAddress(holder, bytes32(i)), 10 ether);
        }
        (address[] memory all,) = hub.accountsOf(holder, 0, 4);
        Statement memory statement = _stated(abi.encodeCall(hub.withdraw, (all, new address[](0))));
        bytes[] memory signatures = _sign(statement);
        vm.expectRevert(abi.encodePacked(IHub.StatementUsed.selector));
        hub.relay(statement, signatures, 0);

        uint256[3] memory ends = [uint256(1), 3, 4];
        for (uint256 i; i < ends.length; ++i) {
            hub.relay(statement, signatures, ends[i]);
            vm.assertEq(holder.balance, ends[i] * 10 ether);
            vm.deal(all[0], 1);
        }
        _refused(statement, signatures, IHub.StatementUsed.selector);
    }

    function test_ATokenCannotRunAStatementAgainFromInsideIt() public {
        OddToken odd = OddToken(Deploy.ours("OddToken", ""));
        odd.mint(address(account), 1);
        Statement memory statement =
            _stated(abi.encodeCall(hub.withdraw, (_list(address(account)), _list(address(odd)))));
        bytes[] memory signatures = _sign(statement);
        odd.setCallback(address(hub), abi.encodeCall(hub.relay, (statement, new bytes[](0), ALL)));
        hub.relay(statement, signatures, ALL);
        vm.assertEq(odd.callbackReply(), abi.encodePacked(IHub.StatementUsed.selector));
    }

    function test_AStatementReachesNoOtherOwnersAccount() public {
        address foreign = hub.accountAddress(OWNER, bytes32(uint256(1)));
        _relay(abi.encodeCall(hub.revoke, (_list(foreign), true, _list(usdc))));
        vm.assertFalse(IAgentAccount(foreign).status().revoked);
        vm.assertEq(_balance(usdc, foreign), 1000e6);
    }

    function test_ARevocationVoidsEveryStatementThatWouldReviveOrFundTheAgent() public {
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, STRANGER, false, 0);
        // Some name the version that the revocation will leave.
        uint40 next = advanced(0);
        bytes[3] memory orders = [
            abi.encodeCall(hub.setLimits, (_change(next))),
            abi.encodeCall(hub.rotate, (rotations)),
            abi.encodeCall(hub.fund, (0, address(account), 1, 1))
        ];
        _relay(abi.encodeCall(hub.revoke, (_list(address(account)), false, new address[](0))));
        for (uint256 i; i < orders.length; ++i) {
            _refused(_stated(orders[i]), IAgentAccount.PermissionRevoked.selector);
        }
        vm.assertEq(_version(), next);
        _relay(abi.encodeCall(hub.unfreeze, (_at(next))));
        vm.assertEq(_version(), next);
        _denied(_pay(usdc, ALICE, 1), Rule.Revoked);
    }

    function test_AStopVoidsWithheldStatementsButForANewListOfGuardians() public {
        Statement[4] memory withheld = [
            _stated(_createOrder(1, BOB)),
            _stated(abi.encodeCall(hub.fund, (0, address(account), 1 ether, 0))),
            _stated(_guardians(_list(ALICE))),
            // For the version that a stop in this block would leave.
            _stated(abi.encodeCall(hub.unfreeze, (_at(advanced(0)))))
        ];
        _skip(12);
        vm.prank(BOB);
        hub.freezeAll(holder);
        bytes memory stale = abi.encodeWithSelector(IHub.StaleEpoch.selector, 0, _epoch(holder));
        for (uint256 i; i < withheld.length; ++i) {
            bytes[] memory signatures = _sign(withheld[i]);
            if (i < 2) vm.expectRevert(stale);
            hub.relay(withheld[i], signatures, ALL);
        }
        vm.assertEq(agent.balance, 0);
        vm.assertEq(reader.guardiansOf(holder)[0], ALICE);
        vm.assertTrue(account.status().frozen);
    }

    function test_ATokenThatChangesItsDecimalsVoidsTheSignature() public {
        OddToken odd = OddToken(Deploy.ours("OddToken", ""));
        permission.assets[0].asset = address(odd);
        Statement memory statement = _stated(abi.encodeCall(hub.setLimits, (_change(_version()))));
        bytes[] memory signatures = _sign(statement);
        odd.setDecimals(6);
        _refused(statement, signatures, IHub.NotSignedByOwner.selector);
    }

    function test_ATokenCannotWriteIntoTheSentence() public {
        OddToken odd = OddToken(Deploy.ours("OddToken", ""));
        permission.assets[0].asset = address(odd);
        string memory name = string.concat(". token ", LibString.toHexStringChecksummed(address(odd)));
        string[5] memory symbols = ["ETH: 1", "A.B", "A\nB", unicode"USDС", "TWELVELETTER"];
        for (uint256 i; i < symbols.length; ++i) {
            odd.setSymbol(symbols[i]);
            _assertSays(_words(_stated(_createOrder(1, BOB)))[0], string.concat(name, " (18 decimals): "));
        }
        odd.setSymbol("ETH");
        _assertSays(_words(_stated(_createOrder(1, BOB)))[0], string.concat(name, " (ETH, 18 decimals): "));
    }

    /// @dev All that a creation decides, or zero if the relay fails. It is then undone.
    function _outcome(Statement memory statement, bytes[] memory signatures, address created)
        private
        returns (bytes32 digest)
    {
        uint256 snapshot = vm.snapshotState();
        (bool ok,) = address(hub).call{gas: 5_000_000}(abi.encodeCall(hub.relay, (statement, signatures, ALL)));
        if (ok) {
            bytes memory state =
                Deploy.call(address(hub), abi.encodeCall(reader.statesOf, (_list(created), new address[](0))));
            digest = keccak256(abi.encode(state, reader.guardiansOf(holder)));
        }
        vm.revertToState(snapshot);
    }

    function _guardians(address[] memory keys) private view returns (bytes memory) {
        return abi.encodeCall(hub.setGuardians, (stops.recordOf(holder).guardiansVersion, keys));
    }
}
