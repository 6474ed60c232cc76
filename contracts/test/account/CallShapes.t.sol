// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/Fixture.sol";

contract CallShapesTest is Fixture {
    function test_OnlyTheAgentAndTheEntryPointExecute() public {
        Call[] memory calls = _calls(_pay(usdc, ALICE, 1));
        bytes memory data = _wrap(calls[0].data);
        _assertNotAgent(OWNER, abi.encodeCall(account.executeAsAgent, (usdc, 0, data)));
        _assertNotAgent(ENTRY_POINT, _encode(account.executeBatchAsAgent.selector, calls));
        _assertNotAgent(agent, abi.encodeCall(account.execute, (usdc, 0, data)));
        _assertNotAgent(agent, _encode(account.executeBatch.selector, calls));
    }

    function test_EachCallNeedsThisPermissionsEnvelope() public {
        bytes memory data = _pay(usdc, ALICE, 1).data;
        _assertBadEnvelope(data);
        _assertBadEnvelope(bytes.concat(hex"ae915908", account.permissionId(), data));
        _assertBadEnvelope(bytes.concat(hex"ae915909", _create().permissionId(), data));
        _assertBadEnvelope(hex"ae9159");
    }

    /// @dev Padding would complete an id that ends in zero.
    function test_AnEnvelopeMayNotBeCutShort() public {
        for (uint256 chain = 1; uint8(uint256(account.permissionId())) != 0; ++chain) {
            vm.chainId(chain);
        }
        _assertBadEnvelope(LibBytes.slice(_wrap(""), 0, 35));
    }

    function test_AFailureThatIsNoVerdictIsPassedOn() public {
        bytes memory panic = abi.encodeWithSignature("Panic(uint256)", 0x11);
        vm.mockCallRevert(address(account), abi.encodePacked(account.rehearse.selector), panic);
        vm.expectRevert(panic);
        account.explain(_list(ALICE), new uint256[](1), new bytes[](1));
    }

    function test_ABatchHasOneToThirtyTwoCalls() public {
        Call[] memory calls;
        _denied(calls, Rule.BadBatch);
        while (calls.length < 32) calls = _then(calls, _pay(usdc, ALICE, 1));
        _passes(calls);
        _assertFigures(_denied(_then(calls, calls[0]), Rule.BadBatch), 33, 32);
    }

    function test_ABatchsListsAreOfOneLength() public view {
        vm.assertTrue(account.explain(_list(usdc), new uint256[](2), new bytes[](1)).rule == Rule.BadBatch);
        vm.assertTrue(account.explain(_list(usdc), new uint256[](1), new bytes[](2)).rule == Rule.BadBatch);
    }

    function test_DeniesTheAccountTheHubAndTheEntryPoint() public {
        delete permission.recipients;
        permission.anyRecipient = true;
        _apply();
        _denied(_pay(NATIVE, address(hub), 0), Rule.ForbiddenTarget);
        _denied(_pay(NATIVE, ENTRY_POINT, 1), Rule.ForbiddenTarget);
        _denied(Call(address(account), 0, abi.encodeCall(account.withdrawAsset, (usdc, 1))), Rule.ForbiddenTarget);
        _denied(Call(ENTRY_POINT, 0, abi.encodeCall(IEntryPoint.withdrawTo, (agent, 1))), Rule.ForbiddenTarget);
    }

    function test_ItsOwnDepositIsBilledAsNative() public {
        bytes memory own = abi.encodeCall(IEntryPoint.depositTo, (address(account)));
        _denied(Call(ENTRY_POINT, 1 ether + 1, own), Rule.PerTxCap);
        _denied(Call(ENTRY_POINT, 1, bytes.concat(own, hex"00")), Rule.UnknownCall);
        _denied(Call(ENTRY_POINT, 1, abi.encodeCall(IEntryPoint.depositTo, (ALICE))), Rule.RecipientNotSelf);
        _passes(Call(ENTRY_POINT, 1 ether, own));
        vm.assertEq(BUNDLING.balanceOf(address(account)), 1 ether);
        vm.assertEq(account.usageOf(NATIVE).today, 1 ether);
    }

    function test_ATokensOtherFunctionsAreUnknown() public {
        _unknown(abi.encodeWithSignature("increaseAllowance(address,uint256)", ALICE, 1));
        _unknown(abi.encodeWithSignature("transferFrom(address,address,uint256)", account, ALICE, 1));
        _unknown(abi.encodeWithSignature("permit(address,address,uint256,uint256,bytes)", account, ALICE, 1, 1, ""));
        _unknown(abi.encodeWithSignature("transferAndCall(address,uint256)", ALICE, 1));
    }

    function test_OnlyCanonicalCalldataIsDecoded() public {
        bytes memory data = _pay(usdc, ALICE, 1).data;
        _unknown(LibBytes.slice(data, 0, 67));
        _unknown(LibBytes.slice(data, 0, 3));
        _unknown(bytes.concat(data, hex"00"));
        data[4] = 0x01;
        _unknown(data);
    }

    function test_ATokenCallCarriesNoEth() public {
        _denied(Call(usdc, 1, _pay(usdc, ALICE, 1).data), Rule.UnexpectedValue);
    }

    function test_APayeeGetsNoCalldata() public {
        _denied(Call(ALICE, 1, hex"12345678"), Rule.VenueNotListed);
    }

    function test_APayerCannotApprove() public {
        _denied(_calls(_approve(usdc, ALICE, 1), _pay(usdc, ALICE, 1)), Rule.VenueNotListed);
    }

    function test_TheAgentCannotSignAPermit() public {
        bytes32 typeHash =
            keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
        bytes memory domain = Deploy.call(usdc, abi.encodeWithSignature("DOMAIN_SEPARATOR()"));
        bytes32 content = keccak256(abi.encode(typeHash, account, agent, 1e6, 0, type(uint256).max));
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(AGENT_KEY, keccak256(bytes.concat(hex"1901", domain, content)));
        string memory permit = "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)";
        (, bytes memory reply) =
            usdc.call(abi.encodeWithSignature(permit, account, agent, 1e6, type(uint256).max, v, r, s));
        vm.assertEq(reply, abi.encodeWithSignature("Error(string)", "EIP2612: invalid signature"));
    }

    function test_RevertsBeginWithTheSelectorsThatTheToolsKnow() public {
        _assertSelector(_pay(usdc, ALICE, 11e6), 0x2a4c6ff6);
        _assertSelector(_pay(usdc, STRANGER, 1), 0x2a4c6ff6);
        _assertSelector(_pay(STRANGER, ALICE, 1), 0x2a4c6ff6);
        _assertSelector(Call(usdc, 0, hex"12345678"), 0x17bb5f11);
        vm.deal(address(account), 0);
        _assertSelector(_pay(NATIVE, ALICE, 1), 0xacfdb444);
    }

    function test_ARehearsalLeavesNoTrace() public {
        Call[] memory calls = _calls(_pay(usdc, ALICE, 1e6));
        bytes[] memory datas = new bytes[](1);
        datas[0] = _wrap(calls[0].data);
        vm.expectRevert();
        account.rehearse(_list(usdc), new uint256[](1), datas, true);
        account.simulate(_list(usdc), new uint256[](1), datas);
        vm.assertEq(_balance(usdc, ALICE), 0);
        vm.assertEq(account.usageOf(usdc).total, 0);
    }

    function _unknown(bytes memory data) private {
        _denied(Call(usdc, 0, data), Rule.UnknownCall);
    }

    function _assertNotAgent(address sender, bytes memory data) private {
        vm.assertTrue(_sendAs(sender, data).rule == Rule.NotAgent);
    }

    function _assertBadEnvelope(bytes memory data) private {
        vm.assertTrue(_sendAs(agent, abi.encodeCall(account.executeAsAgent, (usdc, 0, data))).rule == Rule.BadEnvelope);
    }

    function _assertSelector(Call memory call, bytes4 selector) private {
        bytes memory data = abi.encodeCall(account.executeAsAgent, (call.target, call.value, _wrap(call.data)));
        vm.prank(agent);
        (, bytes memory reply) = address(account).call(data);
        vm.assertEq(bytes32(bytes4(reply)), bytes32(selector));
    }
}
