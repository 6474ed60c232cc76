// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Puppet} from "../mocks/Puppet.sol";
import "../support/Relaying.sol";

contract RelayTest is Relaying {
    function test_TheWordsAreWhatTheAccountEnforces() public {
        string memory text = _words(_stated(_createOrder(0, BOB)))[0];
        _assertSays(text, string.concat("New account ", LibString.toHexStringChecksummed(address(account))));
        _assertSays(
            text,
            string.concat(
                "token ", LibString.toHexStringChecksummed(usdc), " (USDC, 6 decimals): [10] each, [30] a day."
            )
        );
        _assertSays(text, "Ends 2024-11-03 00:00 UTC.");
        vm.assertEq(account.owner(), holder);
        _passes(_pay(usdc, ALICE, 10e6));
        _denied(_pay(usdc, ALICE, 10e6 + 1), Rule.PerTxCap);
    }

    function test_AShortOrderIsOneWholeMessage() public {
        Statement memory statement = _stated(_guardians(new address[](0)));
        string[] memory expected = new string[](1);
        expected[0] = string.concat(
            "Let only these guardians freeze my agents: nobody (version ",
            vm.toString(stops.recordOf(holder).guardiansVersion),
            "). From ",
            LibString.toHexStringChecksummed(holder),
            " on chain 31337, hub ",
            LibString.toHexStringChecksummed(address(hub)),
            ", order 2, void 2024-10-04 13:00 UTC."
        );
        vm.assertEq(abi.encode(_words(statement)), abi.encode(expected));
    }

    function test_CreateAddsItsGuardianOnceAndNoNinth() public {
        _relay(_createOrder(1, BOB));
        _relay(_createOrder(2, address(0)));
        vm.assertEq(abi.encode(reader.guardiansOf(holder)), abi.encode(_list(BOB)));
        _relay(_guardians(new address[](MAX_GUARDIANS)));
        _refused(_stated(_createOrder(3, BOB)), IStops.TooManyGuardians.selector);
    }

    function test_AStatementRunsOnce() public {
        Statement memory statement = _stated(abi.encodeCall(hub.fund, (0, address(account), 1 ether, 0)));
        hub.relay(statement, _sign(statement), ALL);
        _refused(statement, IHub.StatementUsed.selector);
        vm.assertEq(agent.balance, 1 ether);

        statement = _stated(abi.encodeCall(hub.withdraw, (_list(address(account)), _list(usdc))));
        hub.relay(statement, _sign(statement), ALL);
        _refused(statement, IHub.StatementUsed.selector);
    }

    function test_AWithheldStatementBlocksNoLaterOne() public {
        Statement memory withheld = _stated(_guardians(_list(ALICE)));
        _relay(abi.encodeCall(hub.fund, (0, address(account), 1 ether, 0)));
        hub.relay(withheld, _sign(withheld), ALL);
        vm.assertEq(reader.guardiansOf(holder)[0], ALICE);
    }

    function test_TheDeadlineIsInclusiveAndAtMostAnHourAway() public {
        Statement memory statement = _stated(_guardians(_list(ALICE)));
        vm.warp(statement.deadline - 1 hours - 1);
        _refused(statement, IHub.DeadlineTooFar.selector);
        vm.warp(statement.deadline + 1);
        _refused(statement, IHub.StatementExpired.selector);
        vm.warp(statement.deadline);
        hub.relay(statement, _sign(statement), ALL);
    }

    function test_ASignatureIsForOneChainHubOwnerAndOrder() public {
        Statement memory statement = _stated(abi.encodeCall(hub.fund, (0, address(account), 1 ether, 0)));
        bytes[] memory signatures = _sign(statement);

        IHub other = Deploy.hub();
        // These words name an account, which no other hub has. Any others name the hub.
        vm.expectRevert(abi.encodeWithSelector(IHub.NotOwnersAccount.selector, holder, account));
        other.relay(statement, signatures, ALL);
        _assertNotSignedFor(other, _createOrder(1, BOB));
        _assertNotSignedFor(other, abi.encodeCall(hub.setGuardians, (0, _list(ALICE))));

        vm.chainId(8453);
        _refused(statement, signatures, IHub.NotSignedByOwner.selector);
        vm.chainId(31337);

        statement.owner = OWNER;
        _refused(statement, signatures, IHub.NotSignedByOwner.selector);
        statement.owner = holder;

        bytes memory signed = statement.order;
        statement.order = abi.encodeCall(hub.fund, (0, hub.accountAddress(holder, bytes32(uint256(1))), 1 ether, 0));
        _refused(statement, signatures, IHub.NotSignedByOwner.selector);
        statement.order = signed;
        hub.relay(statement, signatures, ALL);
    }

    function test_NobodySignsForTheZeroAddress() public {
        Statement memory statement = _stated(_guardians(_list(ALICE)));
        statement.owner = address(0);
        _refused(statement, new bytes[](1), IHub.NotSignedByOwner.selector);
    }

    function test_TheOwnerNeedsNoSignature() public {
        Statement memory statement = _stated(_guardians(_list(ALICE)));
        _refused(statement, new bytes[](1), IHub.NotSignedByOwner.selector);
        vm.prank(holder);
        hub.relay(statement, new bytes[](1), ALL);
        vm.assertEq(reader.guardiansOf(holder)[0], ALICE);
    }

    function test_AFreezeVoidsAWideningStatementButNoRevocation() public {
        permission.assets[0].maxPerTx = 20e6;
        Statement memory widening = _stated(abi.encodeCall(hub.setLimits, (_change(_version()))));
        Statement memory revocation = _stated(abi.encodeCall(hub.revoke, (_list(address(account)), true, _list(usdc))));
        vm.prank(BOB);
        hub.freezeAll(holder);

        bytes[] memory signatures = _sign(widening);
        vm.expectRevert(abi.encodeWithSelector(IAgentAccount.StaleVersion.selector, 0, _epoch(holder)));
        hub.relay(widening, signatures, ALL);
        hub.relay(revocation, _sign(revocation), ALL);
        vm.assertEq(_balance(usdc, holder), 1000e6);
    }

    function test_OnlyAnOwnersOrdersHaveWords() public {
        bytes[2] memory orders =
            [abi.encodeCall(hub.freezeAll, (holder)), abi.encodeCall(hub.unfreeze, (new IHub.AccountAt[](0)))];
        for (uint256 i; i < orders.length; ++i) {
            _refused(_stated(orders[i]), new bytes[](1), IStatements.NoWords.selector);
        }
    }

    function test_ALongOrderNeedsEveryPartOfItsOwnText() public {
        for (uint160 i = 1; permission.recipients.length < MAX_RECIPIENTS; ++i) {
            permission.recipients.push(address(i));
        }
        Statement memory statement = _stated(abi.encodeCall(hub.setLimits, (_change(_version()))));
        string[] memory messages = _words(statement);
        vm.assertEq(messages.length, 11);
        for (uint256 i; i < messages.length; ++i) {
            vm.assertLe(bytes(messages[i]).length, 1024);
        }

        bytes[] memory signatures = _sign(statement);
        bytes memory own = signatures[4];
        signatures[4] = _sign(_stated(statement.order))[4];
        _refused(statement, signatures, IHub.NotSignedByOwner.selector);
        signatures[4] = own;

        bytes[] memory first = new bytes[](1);
        first[0] = signatures[0];
        _refused(statement, first, IHub.NotSignedByOwner.selector);
        hub.relay(statement, signatures, ALL);
        _passes(_pay(usdc, address(198), 1));
    }

    function test_FiftyAgentsAreOneStatementThatRunsInPages() public {
        for (uint256 i = 1; i < 50; ++i) {
            vm.prank(holder);
            hub.create(0, bytes32(i), agent, address(0), permission, 0, 0);
        }
        (address[] memory all,) = hub.accountsOf(holder, 0, 50);
        Statement memory statement = _stated(abi.encodeCall(hub.revoke, (all, true, _list(usdc))));
        bytes[] memory signatures = _sign(statement);
        vm.assertEq(signatures.length, 1);
        _assertSays(_words(statement)[0], "Revoke for good my agents number 1 to 50. ");

        hub.relay(statement, signatures, 20);
        vm.assertTrue(IAgentAccount(all[19]).status().revoked && !IAgentAccount(all[20]).status().revoked);
        vm.expectRevert(abi.encodePacked(IHub.StatementUsed.selector));
        hub.relay(statement, signatures, 20);

        Statement memory sameNonce = _stated(_guardians(_list(ALICE)));
        sameNonce.nonce = statement.nonce;
        _refused(sameNonce, IHub.StatementUsed.selector);

        // A page that is done isn't swept again.
        vm.deal(address(account), 1 ether);
        hub.relay(statement, signatures, 50);
        vm.assertTrue(IAgentAccount(all[20]).status().revoked && IAgentAccount(all[49]).status().revoked);
        vm.assertEq(address(account).balance, 1 ether);
        vm.assertEq(hub.progressOf(holder, statement.nonce), ALL);
    }

    function test_AContractThatARelayPaysCannotGiveOrdersAsTheOwner() public {
        Puppet key = new Puppet();
        // The key gets too little gas to store anything, so its order is one that only leaves an event.
        key.willCall(address(hub), abi.encodeCall(hub.revoke, (_list(address(account)), false, new address[](0))));
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, address(key), false, 0);
        _relay(abi.encodeCall(hub.rotate, (rotations)));
        Statement memory statement = _stated(abi.encodeCall(hub.fund, (0, address(account), 1, 0)));
        bytes[] memory signatures = _sign(statement);
        vm.expectEmit(address(hub));
        emit IHub.Skipped(address(key), address(account));
        hub.relay(statement, signatures, ALL);
        vm.assertEq(address(key).balance, 1);
        vm.assertFalse(account.status().revoked);
    }

    function test_LimitsCannotChangeInTheMiddleOfABatch() public {
        Puppet payee = new Puppet();
        permission.recipients = [address(payee)];
        _relay(abi.encodeCall(hub.setLimits, (_change(_version()))));
        Statement memory statement = _stated(abi.encodeCall(hub.setLimits, (_change(_version()))));
        payee.willCall(address(hub), abi.encodeCall(hub.relay, (statement, _sign(statement), ALL)));
        _stopped(_calls(_pay(NATIVE, address(payee), 1)), Rule.CallFailed);
    }

    function _assertNotSignedFor(IHub other, bytes memory order) private {
        Statement memory statement = _stated(order);
        bytes[] memory signatures = _sign(statement);
        vm.expectRevert(abi.encodePacked(IHub.NotSignedByOwner.selector));
        other.relay(statement, signatures, ALL);
    }

    function _guardians(address[] memory keys) private view returns (bytes memory) {
        return abi.encodeCall(hub.setGuardians, (stops.recordOf(holder).guardiansVersion, keys));
    }
}
