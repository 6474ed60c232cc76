// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {LibString} from "solady/utils/LibString.sol";
import "../support/Ordering.sol";
import {IRealSafe, Safes} from "../support/Safes.sol";

/// @notice Accepts what one key signed.
contract KeyWallet {
    address private immutable KEY;

    constructor(address key) {
        KEY = key;
    }

    function isValidSignature(bytes32 hash, bytes calldata signature) external view returns (bytes4) {
        return ECDSA.tryRecoverCalldata(hash, signature) == KEY ? this.isValidSignature.selector : bytes4(0);
    }
}

/// @notice Owners that are contracts.
contract WalletsTest is Ordering {
    uint256 private constant KEY = 0x3A11E7;

    address private safe;

    /// @dev With an enrolled Safe of each release.
    modifier onEverySafe() {
        for (uint256 release; release < Safes.RELEASES; ++release) {
            safe = Safes.deploy(release);
            _enroll(safe, true);
            _;
        }
    }

    function test_ASafeGivesOrdersAndStopsByItsOwnCalls() public onEverySafe {
        Safes.execute(safe, address(hub), _creation(0, agent, address(0)));
        account = IAgentAccount(hub.accountAddress(safe, 0));
        vm.deal(address(account), 1 ether);
        _passes(_pay(NATIVE, ALICE, 1));
        Safes.execute(safe, address(stops), "");
        _denied(_pay(NATIVE, ALICE, 1), Rule.Frozen);
        Safes.execute(safe, address(hub), abi.encodeCall(hub.withdraw, (_list(address(account)), _list(usdc))));
        vm.assertEq(safe.balance, 1 ether - 1);
    }

    function test_AnyTwoOfThreeCosignersSignTheSentence() public onEverySafe {
        Statement memory statement = _statement(safe, _creation(0, agent, address(0)));
        vm.assertTrue(LibString.contains(_messages(statement)[0], string.concat("From ", vm.toString(safe))));
        hub.relay(statement, _cosigned(statement), WHOLE);
        vm.assertEq(hub.ownerOf(hub.accountAddress(safe, 0)), safe);
        statement = _naming(safe);
        _isAccepted(statement, Safes.signParts(Safes.SECOND, Safes.THIRD, _messages(statement)));
    }

    function test_FewerOrOtherSignersAreRefused() public onEverySafe {
        Statement memory statement = _naming(safe);
        string[] memory words = _messages(statement);
        _isRefused(statement, signParts(Safes.FIRST, words));
        _isRefused(statement, Safes.signParts(Safes.FIRST, Safes.FIRST, words));
        _isRefused(statement, Safes.signParts(Safes.SECOND, Safes.FIRST, words));
        _isRefused(statement, Safes.signParts(Safes.FIRST, KEY, words));
        Safes.execute(safe, safe, abi.encodeCall(IRealSafe.changeThreshold, (3)));
        _isRefused(statement, _cosigned(statement));
    }

    function test_EveryPartOfALongOrderIsCosigned() public onEverySafe {
        for (uint160 payee = 1000; payee < 1020; ++payee) {
            permission.recipients.push(address(payee));
        }
        Statement memory statement = _statement(safe, _creation(0, agent, address(0)));
        bytes[] memory signatures = _cosigned(statement);
        signatures[signatures.length - 1] = signatures[0];
        _isRefused(statement, signatures);
        hub.relay(statement, _cosigned(statement), WHOLE);
    }

    function test_SignaturesServeOneSafeAndNoCosignersOwnAgents() public onEverySafe {
        address twin = Safes.deploy(1);
        _enroll(twin, true);
        Statement memory statement = _naming(safe);
        bytes[] memory signatures = _cosigned(statement);
        bytes[] memory firsts = signParts(Safes.FIRST, _messages(statement));
        statement.owner = twin;
        _isRefused(statement, signatures);
        statement.owner = vm.addr(Safes.FIRST);
        _isRefused(statement, firsts);
        statement.owner = safe;
        _isAccepted(statement, signatures);
    }

    function test_ASafeThatIsNotEnrolledGivesNoStatementEvenAsAWallet() public onEverySafe {
        _enroll(safe, false);
        Statement memory statement = _naming(safe);
        _isRefused(statement, _cosigned(statement));
        bytes[] memory signatures = new bytes[](1);
        signatures[0] = Safes.signAsWallet(safe, _messages(statement)[0]);
        bytes32 hash = ECDSA.toEthSignedMessageHash(bytes(_messages(statement)[0]));
        vm.assertTrue(KeyWallet(safe).isValidSignature(hash, signatures[0]) == KeyWallet.isValidSignature.selector);
        _isRefused(statement, signatures);
    }

    function test_CosignersHaveAWeekAndOthersAnHour() public {
        safe = Safes.deploy(1);
        Statement memory statement = _naming(safe);
        ++statement.deadline;
        _fails(statement, _cosigned(statement), IHub.DeadlineTooFar.selector);
        _enroll(safe, true);
        statement.deadline = uint40(_now() + 7 days + 1);
        _fails(statement, _cosigned(statement), IHub.DeadlineTooFar.selector);
        _skip(1);
        _isAccepted(statement, _cosigned(statement));
    }

    function test_AnEmptyFallbackSignsNothingEvenIfEnrolled() public {
        vm.etch(ALICE, hex"00");
        _isRefused(_naming(ALICE), new bytes[](1));
        _orderAs(ALICE, abi.encodeCall(hub.enrollSafe, (true)));
        _isRefused(_naming(ALICE), new bytes[](1));
    }

    function test_OnlyAContractEnrolls() public {
        _orderFails(abi.encodeCall(hub.enrollSafe, (true)), _error(IHub.Unauthorized.selector, OWNER));
        Statement memory statement = _statement(ALICE, abi.encodeCall(hub.enrollSafe, (true)));
        _fails(statement, new bytes[](1), IStatements.NoWords.selector);
    }

    function test_AnEnrolledKeyThatDropsItsCodeSignsOnlyAsAKey() public {
        address key = vm.addr(KEY);
        vm.etch(key, hex"00");
        _orderAs(key, abi.encodeCall(hub.enrollSafe, (true)));
        vm.etch(key, "");
        Statement memory statement = _naming(key);
        _isRefused(statement, new bytes[](1));
        _isAccepted(statement, signParts(KEY, _messages(statement)));
    }

    function test_AWalletSignsByErc1271() public {
        Statement memory statement = _naming(address(new KeyWallet(vm.addr(KEY))));
        bytes[] memory signatures = signParts(KEY, _messages(statement));
        _isRefused(statement, signParts(AGENT_KEY, _messages(statement)));
        _isRefused(Statement(vm.addr(KEY), statement.order, statement.nonce, statement.deadline), signatures);
        _isAccepted(statement, signatures);
    }

    /// @dev Its code, by EIP-7702, is a wallet that knows another key.
    function test_AKeyWithCodeStillSignsAsAKey() public {
        vm.etch(vm.addr(KEY), abi.encodePacked(hex"ef0100", new KeyWallet(BOB)));
        Statement memory statement = _naming(vm.addr(KEY));
        _isRefused(statement, signParts(AGENT_KEY, _messages(statement)));
        _isAccepted(statement, signParts(KEY, _messages(statement)));
    }

    function _enroll(address it, bool isSafe) private {
        Safes.execute(it, address(hub), abi.encodeCall(hub.enrollSafe, (isSafe)));
        vm.assertTrue(hub.teamOf(it).isSafe == isSafe);
    }

    /// @dev Of Bob as the owner's guardian.
    function _naming(address owner) private returns (Statement memory) {
        return _statement(owner, abi.encodeCall(hub.setGuardians, (0, _list(BOB))));
    }

    function _cosigned(Statement memory statement) private view returns (bytes[] memory) {
        return Safes.signParts(Safes.FIRST, Safes.SECOND, _messages(statement));
    }

    function _isAccepted(Statement memory statement, bytes[] memory signatures) private {
        hub.relay(statement, signatures, WHOLE);
        vm.assertEq(reader.guardiansOf(statement.owner)[0], BOB);
    }

    function _isRefused(Statement memory statement, bytes[] memory signatures) private {
        _fails(statement, signatures, IHub.NotSignedByOwner.selector);
    }

    function _fails(Statement memory statement, bytes[] memory signatures, bytes4 reason) private {
        _orderFailsAs(STRANGER, abi.encodeCall(hub.relay, (statement, signatures, WHOLE)), _error(reason));
    }
}
