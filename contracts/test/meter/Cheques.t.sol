// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ICheques} from "../../src/interfaces/IMeter.sol";
import {IResolver} from "../../src/interfaces/IResolver.sol";
import {IToolViews} from "../../src/interfaces/IToolViews.sol";
import {Puppet} from "../mocks/Puppet.sol";
import "../support/Ordering.sol";

/// @notice Books of cheques to Alice, which the real USDC settles.
contract ChequesTest is Ordering {
    struct Cheque {
        address from;
        address to;
        uint256 amount;
        uint256 validAfter;
        uint256 validBefore;
        bytes32 nonce;
    }

    string private constant AS_BYTES =
        "transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)";
    string private constant AS_PARTS =
        "transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,uint8,bytes32,bytes32)";
    uint256 private constant EXPIRY = MIDNIGHT + 13 hours;

    // The agent's chain of links, which may be longer than the book.
    bytes32 private secret = "secret";
    uint256 private links = 4;

    function test_ABookIsBilledAsOnePaymentAndMovesNothing() public {
        _assertFigures(_denied(_book(2.5e6 + 1, 4), Rule.PerTxCap), 10e6 + 4, 10e6);
        _denied(_book(1 << 255, 2), Rule.PerTxCap);
        vm.recordLogs();
        _passes(_book(1e6, 3));
        vm.assertGt(_timesLogged(IAgentAccount.Acted.selector), 0);
        vm.assertEq(abi.encode(account.usageOf(usdc)), abi.encode(3e6, 1, 3e6));
        vm.assertEq(_balance(usdc, address(account)), 1000e6);
    }

    function test_UsdcSettlesEachChequeOnceInEitherForm() public {
        _passes(_book(1e6, 3));
        vm.assertTrue(_settles(3) && !_settles(3));
        Deploy.call(usdc, abi.encodeWithSignature(AS_PARTS, _cheque(1), 27, _link(1), 1));
        vm.assertTrue(!_settles(1) && _settles(2));
        vm.assertEq(_balance(usdc, ALICE), 3e6);
        vm.assertEq(account.usageOf(usdc).total, 3e6);
    }

    function test_NoChequeLiesOutsideTheBook() public {
        vm.assertFalse(_settles(1));
        _passes(_book(1e6, 3));
        vm.assertTrue(!_settles(0) && !_settles(4) && _settles(3));
    }

    function test_ASellerCannotMakeTheNextCheque() public {
        _passes(_book(1e6, 3));
        vm.assertFalse(_settles(_cheque(2), abi.encodePacked(_link(1), uint256(2), uint8(27))));
        vm.assertFalse(_settles(_cheque(2), _signature(1)));
    }

    function test_NoFieldCanBeChanged() public {
        _passes(_book(1e6, 3));
        Cheque[5] memory forged = [_cheque(1), _cheque(1), _cheque(1), _cheque(1), _cheque(1)];
        (forged[0].to, forged[1].amount, forged[2].validAfter) = (BOB, 1e6 + 1, 1);
        (forged[3].validBefore, forged[4].nonce) = (EXPIRY + 1, "another");
        for (uint256 i; i < forged.length; ++i) {
            vm.assertFalse(_settles(forged[i], _signature(1)));
        }
        vm.assertFalse(_settles(_cheque(1), bytes.concat(_signature(1), hex"00")));
        vm.assertFalse(_settles(_cheque(1), abi.encode(_link(1), 1)));
        vm.assertTrue(_settles(1));
    }

    function test_AHugeNumberIsRefusedWithoutHashing() public view {
        bytes memory signature = abi.encodePacked(secret, type(uint256).max, uint8(27));
        vm.assertTrue(account.isValidSignature{gas: 100_000}(0, signature) == 0xffffffff);
    }

    function test_ABookHoldsOneToAThousand() public {
        links = 1000;
        _denied(_book(1, 0), Rule.UnknownCall);
        _denied(_book(1, 1001), Rule.UnknownCall);
        _passes(_book(1, 1000));
        vm.assertTrue(_settles(1000));
    }

    function test_ABookLastsAnHourAtMost() public {
        vm.warp(EXPIRY - 1 hours - 1);
        _denied(_book(1e6, 3), Rule.UnknownCall);
        _skip(1);
        _passes(_book(1e6, 3));
        vm.warp(EXPIRY - 1);
        vm.assertTrue(_isHonoured(1));
        _skip(1);
        vm.assertFalse(_isHonoured(1));
    }

    function test_AnAnchorServesOneBook() public {
        _passes(_book(1e6, 3));
        _stopped(_calls(_book(2e6, 4)), Rule.UnknownCall);
        secret = "another";
        _passes(_book(1e6, 3));
    }

    function test_ABookIsJudgedAsAPayment() public {
        Call memory book = _book(1e6, 3);
        _denied(Call(STRANGER, 0, book.data), Rule.AssetNotListed);
        _denied(Call(NATIVE, 0, book.data), Rule.ForbiddenTarget);
        _denied(Call(usdc, 1, book.data), Rule.UnexpectedValue);
        _denied(Call(usdc, 0, bytes.concat(book.data, hex"00")), Rule.UnknownCall);
        Call memory dirty = _book(1e6, 3);
        dirty.data[15] = 0x01;
        _denied(dirty, Rule.UnknownCall);
        permission.recipients = [BOB];
        _apply();
        _denied(book, Rule.RecipientNotAllowed);
        (permission.pays, permission.recipients) = (false, _list(ALICE));
        _apply();
        _denied(book, Rule.ActionNotAllowed);
    }

    function test_ABookIsBudgetedAndHeldAsAPayment() public {
        permission.budgets.push(Budget(usdc, ALICE, Period.Week, 4e6));
        permission.assets[0].askFrom = 3e6;
        _apply();
        _denied(_calls(_book(1e6, 3), _pay(usdc, ALICE, 1e6 + 1)), Rule.OverBudget);
        Call[] memory calls = _calls(_book(1e6, 3), _pay(usdc, ALICE, 1e6));
        _assertFigures(_denied(calls, Rule.NeedsApproval), 4e6, 0);
        _approveHeld(usdc, ALICE, 4e6);
        _passes(calls);
    }

    function test_TheToolsReadABookAsAPayment() public view {
        IResolver resolver = IResolver(IToolViews(address(account)).spendResolver());
        IResolver.Spend memory spend = resolver.resolveSpend(address(account), usdc, 0, _book(1e6, 3).data);
        vm.assertEq(abi.encode(spend), abi.encode(3e6, usdc, 0, 0, true, false, ALICE, true));
    }

    function test_NoneIsSettledAfterAnyEnding() public {
        _passes(_book(1e6, 3));
        bytes[4] memory endings = [
            abi.encodeCall(hub.freeze, (OWNER, _list(address(account)))),
            abi.encodeCall(hub.freezeAll, (OWNER)),
            abi.encodeCall(hub.revoke, (_list(address(account)), false, new address[](0))),
            _rotation(BOB)
        ];
        for (uint256 i; i < endings.length; ++i) {
            uint256 snapshot = vm.snapshotState();
            _order(endings[i]);
            vm.assertFalse(_settles(1));
            _unfreeze();
            vm.assertFalse(_settles(1));
            vm.revertToState(snapshot);
        }
        vm.assertTrue(_settles(1));
    }

    function test_ABookOfALaterEraIsGoodUntilThePermissionEnds() public {
        _freeze();
        _unfreeze();
        permission.validUntil = uint40(_now());
        _apply();
        _passes(_book(1e6, 3));
        vm.assertTrue(_settles(1));
        _skip(1);
        vm.assertFalse(_settles(2));
    }

    function test_NoneIsSettledDuringTheAgentsOwnCall() public {
        _passes(_book(1e6, 3));
        vm.etch(BOB, type(Puppet).runtimeCode);
        Puppet(payable(BOB)).willCall(usdc, abi.encodeWithSignature(AS_BYTES, _cheque(1), _signature(1)));
        _stopped(_calls(_pay(NATIVE, BOB, 1)), Rule.CallFailed);
        Deploy.call(BOB, "");
        vm.assertEq(_balance(usdc, ALICE), 1e6);
    }

    function test_ABookInALookalikeTokenAuthorisesNoUsdc() public {
        address lookalike = Deploy.usdc();
        vm.mockCall(lookalike, abi.encodeWithSignature("DOMAIN_SEPARATOR()"), abi.encode(_domain()));
        _listUnlimited(lookalike, address(0));
        _apply();
        _passes(Call(lookalike, 0, _book(1e6, 3).data));
        vm.assertFalse(_settles(1));
    }

    function test_ATokenMustNameItsDomainInAWordEach() public {
        vm.mockCall(usdc, abi.encodeWithSignature("name()"), abi.encode("A name that is thirty-three bytes"));
        _stopped(_calls(_book(1e6, 3)), Rule.UnknownCall);
        vm.mockCall(usdc, abi.encodeWithSignature("name()"), abi.encode("A name, just of thirty-two bytes"));
        _passes(_book(1e6, 3));
        secret = "another";
        vm.mockCallRevert(usdc, abi.encodeWithSignature("version()"), "");
        _stopped(_calls(_book(1e6, 3)), Rule.UnknownCall);
    }

    function _book(uint256 amount, uint256 count) private view returns (Call memory) {
        return Call(usdc, 0, abi.encodeCall(ICheques.writeCheques, (ALICE, amount, count, EXPIRY, _link(0))));
    }

    function _link(uint256 number) private view returns (bytes32 link) {
        link = secret;
        for (uint256 i = number; i < links; ++i) {
            link = keccak256(abi.encode(link));
        }
    }

    /// @dev Of one USDC, or of one base unit in the longest book.
    function _cheque(uint256 number) private view returns (Cheque memory) {
        uint256 amount = links == 1000 ? 1 : 1e6;
        return Cheque(address(account), ALICE, amount, 0, EXPIRY, keccak256(abi.encode(_link(0), number)));
    }

    function _signature(uint256 number) private view returns (bytes memory) {
        return abi.encodePacked(_link(number), number, uint8(27));
    }

    function _settles(uint256 number) private returns (bool) {
        return _settles(_cheque(number), _signature(number));
    }

    function _settles(Cheque memory cheque, bytes memory signature) private returns (bool ok) {
        (ok,) = usdc.call(abi.encodeWithSignature(AS_BYTES, cheque, signature));
    }

    /// @dev The account's own answer, for a token that wouldn't check the time.
    function _isHonoured(uint256 number) private returns (bool) {
        bytes memory kind = Deploy.call(usdc, abi.encodeWithSignature("TRANSFER_WITH_AUTHORIZATION_TYPEHASH()"));
        bytes32 fields = keccak256(abi.encode(bytes32(kind), _cheque(number)));
        bytes32 digest = keccak256(bytes.concat("\x19\x01", _domain(), fields));
        return account.isValidSignature(digest, _signature(number)) == account.isValidSignature.selector;
    }

    function _domain() private returns (bytes32) {
        return bytes32(Deploy.call(usdc, abi.encodeWithSignature("DOMAIN_SEPARATOR()")));
    }
}
