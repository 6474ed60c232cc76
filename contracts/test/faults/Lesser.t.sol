// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {OddToken} from "../mocks/OddToken.sol";
import {Puppet} from "../mocks/Puppet.sol";
import "../support/BothVersions.sol";

/// @notice Each fault is shown on version 1's released bytecode, and then mended by version 2.
contract LesserFaultsTest is BothVersions {
    function setUp() public override {
        super.setUp();
        _deployOld();
        permission.gasBudget = 0.001 ether;
    }

    // A token blocks the owner.

    function test_Version1_StrandsATokenThatBlocksTheOwner() public {
        _blockOwnerAndRevoke(true);
        _callFails(OWNER, address(account), _rescue(), "");
        _denied(_pay(usdc, ALICE, 1), Rule.Revoked);
        vm.assertEq(_balance(usdc, address(account)), 10_000e6);
    }

    function test_Version2_LetsTheOwnerSendItElsewhere() public {
        _blockOwnerAndRevoke(false);
        _callAs(OWNER, address(account), _rescue());
        vm.assertEq(_balance(usdc, ALICE), 10_000e6);
    }

    // The stop succeeds though the agents that work are elsewhere.

    function test_Version1_ItsStopSucceedsAndMissesALaterVersion() public {
        _createOld(OWNER, _oldPermission());
        _oldOrder("");
        _passes(_pay(usdc, ALICE, 1));
    }

    function test_Version2_ItsStopReachesBoth() public {
        IAgentAccount later = account;
        _open(true);
        _oldOrder(abi.encodeCall(oldHub.setGuardians, (_list(address(stops)))));
        _callAs(OWNER, address(stops), "");
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
        account = later;
        _denied(_pay(usdc, ALICE, 1), Rule.Frozen);
    }

    // A withheld order outlives the owner's recovery.

    function test_Version1_WithheldOrdersOutliveARecovery() public {
        address first = _open(true);
        bytes[4] memory withheld = [
            abi.encodeCall(oldHub.create, ("withheld", STRANGER, address(0), _oldPermission(), 0, 0)),
            _oldRotation(STRANGER),
            abi.encodeCall(oldHub.fund, (first, 1 ether, 0)),
            abi.encodeCall(oldHub.setGuardians, (_list(STRANGER)))
        ];
        _oldOrder("");
        _oldOrder(_oldRotation(BOB));
        _oldOrder(abi.encodeCall(oldHub.setGuardians, (_list(ALICE))));
        for (uint256 i; i < withheld.length; ++i) {
            _oldOrder(withheld[i]);
        }
        (, uint256 total) = oldHub.accountsOf(OWNER, 0, 0);
        vm.assertEq(total, 2);
        vm.assertEq(account.signer(), STRANGER);
        vm.assertEq(STRANGER.balance, 1 ether);
        vm.assertEq(oldHub.guardiansOf(OWNER)[0], STRANGER);
    }

    function test_Version2_VoidsThem() public {
        bytes memory creation = _creation("withheld", STRANGER, address(0));
        bytes memory rotation = _rotation(STRANGER);
        bytes memory funding = abi.encodeCall(hub.fund, (_epoch(OWNER), address(account), 1 ether, 0));
        bytes memory guardians = _guardians(_list(STRANGER));
        (bytes memory ownRotation, bytes memory ownGuardians) = (_rotation(BOB), _guardians(_list(ALICE)));
        _stop();
        _order(ownRotation);
        _order(ownGuardians);
        _orderFails(creation, abi.encodeWithSelector(IHub.StaleEpoch.selector, 0, _epoch(OWNER)));
        _orderFails(funding, abi.encodeWithSelector(IHub.StaleEpoch.selector, 0, _epoch(OWNER)));
        _orderFails(rotation, _error(IAgentAccount.InvalidSigner.selector, agent));
        _orderFails(guardians, _error(IStops.StaleVersion.selector));
    }

    function test_Version1_ItsNextVersionCanBeSignedAhead() public {
        _open(true);
        _lastBlockWas("one");
        _freeze();
        vm.assertEq(_oldVersion(address(account)), 1);
    }

    function test_Version2_DrawsVersionsAndEpochsFromTheLastBlock() public {
        uint256 snapshot = vm.snapshotState();
        uint40[4] memory first = _serialsAfter("one");
        vm.revertToState(snapshot);
        uint40[4] memory second = _serialsAfter("two");
        for (uint256 i; i < first.length; ++i) {
            vm.assertNotEq(first[i], second[i]);
        }
    }

    // What a sentence leaves out.

    function test_Version1_GivesTwoOwnersOneSentence() public {
        Statement memory statement = _statement(ALICE, abi.encodeCall(oldHub.setGuardians, (_list(STRANGER))));
        string memory alices = _oldMessages(statement)[0];
        statement.owner = BOB;
        vm.assertEq(_oldMessages(statement)[0], alices);
    }

    function test_Version2_NamesTheOwner() public {
        Statement memory statement = _statement(ALICE, _guardians(_list(STRANGER)));
        vm.assertTrue(LibString.contains(_messages(statement)[0], vm.toString(ALICE)));
    }

    function test_Version1_LetsATokenRescaleWhatWasSigned() public {
        vm.assertEq(_wordsForOneToken(true, 6), _wordsForOneToken(true, 18));
    }

    function test_Version2_SignsTheDecimals() public {
        vm.assertTrue(LibString.contains(_wordsForOneToken(false, 6), "(6 decimals): [1] each"));
        vm.assertTrue(LibString.contains(_wordsForOneToken(false, 18), "(18 decimals): [1] each"));
    }

    function test_Version1_CallsEveryCoinEther() public {
        vm.chainId(137);
        Statement memory statement = _statement(OWNER, abi.encodeCall(oldHub.fund, (ALICE, 1 ether, 0)));
        vm.assertTrue(LibString.contains(_oldMessages(statement)[0], "ETH"));
    }

    function test_Version2_NamesAnUnknownCoinByItsChain() public {
        vm.chainId(137);
        Statement memory statement = _statement(OWNER, abi.encodeCall(hub.fund, (0, ALICE, 1 ether, 0)));
        vm.assertTrue(LibString.contains(_messages(statement)[0], "[1] coins of chain 137"));
    }

    // A UserOperation waits out a freeze.

    function test_Version1_RunsAnOperationFromBeforeAFreeze() public {
        _open(true);
        bytes memory waiting = _bundledPayment();
        _freeze();
        _oldOrder(abi.encodeCall(hub.unfreeze, (_at(1))));
        _submit(waiting);
        vm.assertEq(_balance(usdc, ALICE), 1e6);
    }

    function test_Version2_EndsIt() public {
        _open(false);
        bytes memory waiting = _bundledPayment();
        _freeze();
        _unfreeze();
        _submitFails(waiting, "AA25 invalid account nonce");
        _submit(_bundledPayment());
        vm.assertEq(_balance(usdc, ALICE), 1e6);
    }

    function test_Version1_TakesAnyNonceKey() public {
        _open(true);
        _submit(_paymentWithSecondNonceKey());
        vm.assertEq(_balance(usdc, ALICE), 1e6);
    }

    function test_Version2_TakesOnlyTheFirst() public {
        _open(false);
        _submitFails(_paymentWithSecondNonceKey(), "AA23 reverted (or OOG)");
    }

    // A batch goes on after an order inside it.

    function test_Version1_FinishesABatchAfterItsRevocation() public {
        Call[] memory calls = _batchAroundOwner(true);
        Puppet(payable(OWNER)).willCall(address(account), abi.encodeCall(account.revoke, ()));
        _passes(calls);
        vm.assertTrue(IOldAccount(address(account)).status().revoked);
        vm.assertEq(_balance(usdc, ALICE), 1e6);
    }

    function test_Version2_EndsABatchAtARevocation() public {
        Call[] memory calls = _batchAroundOwner(false);
        Puppet(payable(OWNER)).willCall(address(account), abi.encodeCall(account.revoke, ()));
        _stopped(calls, Rule.Revoked);
    }

    function test_Version2_EndsABatchAtAStop() public {
        Call[] memory calls = _batchAroundOwner(false);
        Puppet(payable(OWNER)).willCall(address(stops), "");
        _stopped(calls, Rule.Frozen);
    }

    function test_Version2_EndsABatchAtANewKey() public {
        Call[] memory calls = _batchAroundOwner(false);
        Puppet(payable(OWNER)).willCall(address(hub), _rotation(BOB));
        _stopped(calls, Rule.NotAgent);
    }

    // An agent key with code burns the relayer's gas.

    function test_Version1_GivesAKeyAllTheGas() public {
        _open(true);
        vm.etch(agent, hex"fe");
        vm.prank(OWNER);
        (bool ok,) = address(oldHub).call{gas: 5_000_000}(abi.encodeCall(oldHub.fund, (address(account), 1, 0)));
        vm.assertFalse(ok);
        vm.assertGt(vm.lastCallGas().gasTotalUsed, 4_000_000);
    }

    function test_Version2_GivesItLittleAndReportsIt() public {
        vm.etch(agent, hex"fe");
        vm.expectEmit(address(account));
        emit IAgentAccount.KeyNotPaid(agent, 1);
        vm.expectEmit(address(account));
        emit IAgentAccount.GasFunded(agent, 0, 0);
        vm.prank(OWNER);
        hub.fund{gas: 5_000_000}(0, address(account), 1, 0);
        vm.assertLt(vm.lastCallGas().gasTotalUsed, 200_000);
        vm.assertEq(address(account).balance, 10 ether);
    }

    // A spent gas budget waits for the owner.

    function test_Version1_NeverRefillsTheGasBudget() public {
        _open(true);
        _submit(_bundledPayment());
        _skip(1 days);
        _callFails(STRANGER, address(account), abi.encodeCall(account.renewDailyGas, ()), "");
        _submitFails(_bundledPayment(), "AA23 reverted (or OOG)");
    }

    function test_Version2_RefillsItDaily() public {
        permission.gasIsDaily = true;
        _open(false);
        _submit(_bundledPayment());
        _skip(1 days);
        account.renewDailyGas();
        _submit(_bundledPayment());
        vm.assertEq(_balance(usdc, ALICE), 2e6);
    }

    function test_Version2_WorksWithoutTheEntryPoint() public {
        vm.etch(ENTRY_POINT, "");
        _open(false);
        _stop();
        _unfreeze();
        _passes(_pay(usdc, ALICE, 1e6));
        _order(abi.encodeCall(hub.revoke, (_list(address(account)), true, _list(usdc))));
        vm.assertEq(_balance(usdc, OWNER), 9999e6);
    }

    function _blockOwnerAndRevoke(bool isOld) private {
        _open(isOld);
        Deploy.call(usdc, abi.encodeWithSignature("blacklist(address)", OWNER));
        vm.expectEmit(address(account));
        emit IAgentAccount.WithdrawalFailed(usdc);
        bytes memory order = abi.encodeCall(hub.revoke, (_list(address(account)), true, _list(usdc)));
        _callAs(OWNER, isOld ? address(oldHub) : address(hub), order);
    }

    function _rescue() private view returns (bytes memory) {
        return abi.encodeCall(account.executeAsOwner, (usdc, 0, _pay(usdc, ALICE, 10_000e6).data));
    }

    function _oldRotation(address key) private view returns (bytes memory) {
        IFirstHub.Rotation[] memory rotations = new IFirstHub.Rotation[](1);
        rotations[0] = IFirstHub.Rotation(address(account), key, false, 0);
        return abi.encodeCall(oldHub.rotate, (rotations));
    }

    function _lastBlockWas(bytes memory seed) private {
        vm.roll(100);
        vm.setBlockhash(99, keccak256(seed));
    }

    function _serialsAfter(bytes memory seed) private returns (uint40[4] memory serials) {
        _lastBlockWas(seed);
        _freeze();
        _order(_guardians(_list(BOB)));
        _order(_member(ALICE, 1, 1));
        (serials[0], serials[1]) = (_version(), hub.teamOf(OWNER).version);
        _stop();
        (serials[2], serials[3]) = (_epoch(OWNER), stops.recordOf(OWNER).guardiansVersion);
    }

    function _wordsForOneToken(bool isOld, uint8 decimals) private returns (string memory) {
        vm.etch(BOB, type(OddToken).runtimeCode);
        OddToken(BOB).setDecimals(decimals);
        uint96 one = uint96(10 ** decimals);
        permission.assets[0] = AssetLimit(BOB, one, one, UNLIMITED, UNLIMITED, UNLIMITED_COUNT, address(0), 0);
        if (!isOld) return _messages(Statement(OWNER, _creation(0, agent, address(0)), 1, 0))[0];
        bytes memory order = abi.encodeCall(oldHub.create, (0, agent, address(0), _oldPermission(), 0, 0));
        return _oldMessages(Statement(OWNER, order, 1, 0))[0];
    }

    function _paymentWithSecondNonceKey() private view returns (bytes memory) {
        UserOperation memory operation = _operation(_calls(_pay(usdc, ALICE, 1e6)));
        operation.nonce = 1 << 64;
        return _handling(operation);
    }

    /// @dev The owner becomes a wallet that acts when it is paid, and the batch pays it and then Alice.
    function _batchAroundOwner(bool isOld) private returns (Call[] memory) {
        permission.recipients.push(OWNER);
        _open(isOld);
        vm.etch(OWNER, type(Puppet).runtimeCode);
        return _calls(_pay(NATIVE, OWNER, 1), _pay(usdc, ALICE, 1e6));
    }
}
