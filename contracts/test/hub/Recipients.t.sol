// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IPermissions} from "../../src/interfaces/IPermissions.sol";
import {advanced} from "../../src/lib/Serials.sol";
import {Puppet} from "../mocks/Puppet.sol";
import {Reserves} from "../mocks/Reserves.sol";
import "../support/Relaying.sol";

/// @notice One list of recipients for many accounts. The holder has `account`, and `other` with different limits.
contract RecipientsTest is Relaying {
    address private constant CAROL = address(0xCA201);

    IAgentAccount private other;
    address[] private both;

    function setUp() public override {
        super.setUp();
        Table.feed(ALICE, usdc, 6, "Chainlink");
        permission.assets[0] = AssetLimit(usdc, 1, 2, 3, 4, 5, ALICE, 6);
        (permission.anyRecipient, permission.recipients) = (true, new address[](0));
        Reserves.setAll(STRANGER, BOB);
        _listVenue(STRANGER, parts.aaveAdapter, Action.Lend, "Lender");
        permission.budgets.push(Budget(usdc, address(0), Period.Week, 9));
        permission.gasIsDaily = true;
        (permission.maxSlippageBps, permission.gasBudget) = (7, 1 ether);
        (permission.validUntil, permission.activeFrom, permission.activeUntil) = (NEVER, 8, 23 hours);
        other = _hire(1);
        both = [address(account), address(other)];
    }

    function test_OnlyTheNewRecipientsCanBePaid() public {
        _send(_order(both, _list(CAROL, BOB)));
        _passes(_pay(usdc, CAROL, 1));
        _passes(_pay(usdc, BOB, 1));
        _denied(_pay(usdc, ALICE, 1), Rule.RecipientNotAllowed);
        account = other;
        _denied(_pay(usdc, ALICE, 1), Rule.RecipientNotAllowed);
    }

    function test_AnEmptyListIsNobody() public {
        _relay(_order(both, new address[](0)));
        _denied(_pay(usdc, ALICE, 1), Rule.RecipientNotAllowed);
        account = other;
        _denied(_pay(usdc, ALICE, 1), Rule.RecipientNotAllowed);
    }

    function test_EachAccountKeepsEverythingElse() public {
        _passes(_pay(usdc, ALICE, 10e6));
        account = other;
        vm.deal(address(other), 1 ether);
        BUNDLING.handleOps(_bundle(_signed(_operation(_calls(_pay(NATIVE, ALICE, 1))), AGENT_KEY)), STRANGER);
        vm.assertTrue(other.status().gasSpent != 0);
        vm.prank(agent);
        other.freeze();

        (IReader.AccountState[] memory expected,) = reader.statesOf(both, new address[](0));
        for (uint256 i; i < expected.length; ++i) {
            (expected[i].permission.anyRecipient, expected[i].permission.recipients) = (false, _list(CAROL));
        }
        _send(_order(both, _list(CAROL)));
        for (uint256 i; i < expected.length; ++i) {
            uint40 version = IAgentAccount(both[i]).status().version;
            vm.assertGt(version, expected[i].version);
            expected[i].version = version;
        }
        (IReader.AccountState[] memory states,) = reader.statesOf(both, new address[](0));
        vm.assertEq(abi.encode(states), abi.encode(expected));
    }

    function test_TheVersionsMustAddUpExactly() public {
        bytes memory order = _order(both, _list(CAROL));
        _send(order);
        uint256 sum = _sum(both);
        _assertRefused(holder, order, _stale(0, sum));
        _assertRefused(holder, abi.encodeCall(hub.setRecipients, (both, sum + 1, _list(CAROL))), _stale(sum + 1, sum));
    }

    function test_AFreezeOfAnyOneAccountVoidsAWithheldList() public {
        for (uint256 i; i < both.length; ++i) {
            uint256 seen = _sum(both);
            Statement memory withheld = _stated(_order(both, _list(STRANGER)));
            bytes[] memory signatures = _sign(withheld);
            vm.prank(BOB);
            hub.freeze(holder, _list(both[i]));
            vm.expectRevert(_stale(seen, _sum(both)));
            hub.relay(withheld, signatures, ALL);
        }
    }

    function test_RefusesNoAccountsAndARepeatedOne() public {
        _assertRefused(
            holder, _order(new address[](0), _list(CAROL)), abi.encodeWithSelector(IHub.NoAccounts.selector, holder)
        );
        both.push(address(account));
        uint256 next = advanced(0);
        bytes memory refusal = abi.encodeWithSelector(IAgentAccount.StaleVersion.selector, 0, next);
        _assertRefused(holder, _order(both, _list(CAROL)), refusal);
        // Nor does it help to count the repeat at the version that its first turn leaves.
        _assertRefused(holder, abi.encodeCall(hub.setRecipients, (both, next, _list(CAROL))), _stale(next, 0));
    }

    function test_EveryAccountMustBeTheGivers() public {
        bytes memory order = _order(both, _list(STRANGER));
        _assertRefused(agent, order, _notTheirs(agent, address(account)));
        _assertRefused(BOB, order, _notTheirs(BOB, address(account)));

        both[1] = hub.accountAddress(OWNER, bytes32(uint256(1)));
        _assertRefused(holder, _order(both, _list(STRANGER)), _notTheirs(holder, both[1]));
        vm.etch(both[1] = STRANGER, address(account).code);
        _assertRefused(holder, _order(both, _list(STRANGER)), _notTheirs(holder, STRANGER));
    }

    function test_OneExpiredOrRevokedAccountRefusesTheWholeOrder() public {
        vm.warp(_state().permission.validUntil + 1);
        _assertRefused(holder, _order(both, _list(CAROL)), _flaw(IPermissions.Flaw.AlreadyExpired));
        vm.warp(_state().permission.validUntil);
        _send(_order(both, _list(CAROL)));

        vm.prank(holder);
        other.revoke();
        _assertRefused(holder, _order(both, _list(BOB)), abi.encodePacked(IAgentAccount.PermissionRevoked.selector));
        _passes(_pay(usdc, CAROL, 1));
    }

    function test_TheListIsValidatedLikeAnyOther() public {
        _assertRefused(holder, _order(both, _list(CAROL, address(0))), _flaw(IPermissions.Flaw.ZeroRecipient));
        _assertRefused(holder, _order(both, _many(MAX_RECIPIENTS + 1)), _flaw(IPermissions.Flaw.TooManyRecipients));
        _relay(_order(both, _many(MAX_RECIPIENTS)));
        _passes(_pay(usdc, address(uint160(0x1000 + MAX_RECIPIENTS - 1)), 1));
    }

    function test_FortyEightAgentsAreOneMessageAndNoRelayerCanStopShort() public {
        for (uint256 i = 2; i < 48; ++i) {
            _hire(i);
        }
        (address[] memory all,) = hub.accountsOf(holder, 0, 48);
        vm.prank(BOB);
        hub.freezeAll(holder);
        Statement memory statement = _stated(_order(all, _list(CAROL)));
        bytes[] memory signatures = _sign(statement);
        vm.assertEq(signatures.length, 1);
        _assertSays(
            _words(statement)[0],
            string.concat(
                "Let my agents number 1 to 48 (versions adding up to ",
                vm.toString(48 * uint256(_epoch(holder))),
                ") pay only: ",
                LibString.toHexStringChecksummed(CAROL),
                ". From "
            )
        );

        hub.relay(statement, signatures, 1);
        account = IAgentAccount(all[47]);
        vm.assertEq(abi.encode(_state().permission.recipients), abi.encode(_list(CAROL)));
        _refused(statement, signatures, IHub.StatementUsed.selector);
    }

    function test_TheSignatureCoversTheAccountsTheSumAndTheRecipients() public {
        Statement memory statement = _stated(_order(both, _list(CAROL)));
        bytes[] memory signatures = _sign(statement);
        bytes[4] memory others = [
            _order(_list(address(account)), _list(CAROL)),
            abi.encodeCall(hub.setRecipients, (both, 1, _list(CAROL))),
            _order(both, _list(CAROL, STRANGER)),
            _order(both, new address[](0))
        ];
        for (uint256 i; i < others.length; ++i) {
            statement.order = others[i];
            _refused(statement, signatures, IHub.NotSignedByOwner.selector);
        }
    }

    function test_RecipientsCannotChangeInTheMiddleOfABatch() public {
        Puppet payee = new Puppet();
        _send(_order(both, _list(address(payee))));
        Statement memory statement = _stated(_order(both, _list(CAROL)));
        bytes[] memory signatures = _sign(statement);
        payee.willCall(address(hub), abi.encodeCall(hub.relay, (statement, signatures, ALL)));
        _stopped(_calls(_pay(NATIVE, address(payee), 1)), Rule.CallFailed);
        hub.relay(statement, signatures, ALL);
    }

    function _hire(uint256 salt) private returns (IAgentAccount) {
        vm.prank(holder);
        return IAgentAccount(hub.create(0, bytes32(salt), agent, address(0), permission, 0, 0));
    }

    /// @dev At the accounts' present versions.
    function _order(address[] memory accounts, address[] memory recipients) private view returns (bytes memory) {
        return abi.encodeCall(hub.setRecipients, (accounts, _sum(accounts), recipients));
    }

    function _sum(address[] memory accounts) private view returns (uint256 sum) {
        for (uint256 i; i < accounts.length; ++i) {
            sum += IAgentAccount(accounts[i]).status().version >> 1 << 1;
        }
    }

    function _send(bytes memory order) private {
        vm.prank(holder);
        Deploy.call(address(hub), order);
    }

    function _assertRefused(address sender, bytes memory order, bytes memory refusal) private {
        vm.prank(sender);
        (bool ok, bytes memory reply) = address(hub).call(order);
        vm.assertFalse(ok);
        vm.assertEq(reply, refusal);
    }

    function _many(uint256 count) private pure returns (address[] memory recipients) {
        recipients = new address[](count);
        for (uint256 i; i < count; ++i) {
            recipients[i] = address(uint160(0x1000 + i));
        }
    }

    function _stale(uint256 given, uint256 current) private pure returns (bytes memory) {
        return abi.encodeWithSelector(IHub.StaleVersionSum.selector, given, current);
    }

    function _notTheirs(address owner, address listed) private pure returns (bytes memory) {
        return abi.encodeWithSelector(IHub.NotOwnersAccount.selector, owner, listed);
    }

    function _flaw(IPermissions.Flaw flaw) private pure returns (bytes memory) {
        return abi.encodeWithSelector(IPermissions.InvalidPermission.selector, flaw);
    }
}
