// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {IStatements, Statement} from "../../src/interfaces/IStatements.sol";
import "./Fixture.sol";
import {signParts} from "./Signatures.sol";

/// @notice A funded account whose owner, `holder`, signs statements for the test to relay. Bob is their guardian.
abstract contract Relaying is Fixture {
    uint256 internal constant HOLDER_KEY = 0x0117E2;
    uint256 internal constant ALL = type(uint256).max;

    address internal holder;
    uint64 private _nonce;

    function setUp() public virtual override {
        super.setUp();
        holder = vm.addr(HOLDER_KEY);
        _relay(_createOrder(0, BOB));
        account = IAgentAccount(hub.accountAddress(holder, 0));
        vm.deal(address(account), 10 ether);
        IMintable(usdc).mint(address(account), 1000e6);
    }

    function _createOrder(uint256 salt, address guardian) internal view returns (bytes memory) {
        return abi.encodeCall(hub.create, (_epoch(holder), bytes32(salt), agent, guardian, permission, 0, 0));
    }

    function _stated(bytes memory order) internal returns (Statement memory) {
        return Statement(holder, order, ++_nonce, uint40(_now() + 1 hours));
    }

    function _words(Statement memory statement) internal view returns (string[] memory) {
        return IStatements(parts.statements).messages(address(hub), statement, false);
    }

    function _sign(Statement memory statement) internal view returns (bytes[] memory) {
        return signParts(HOLDER_KEY, _words(statement));
    }

    function _relay(bytes memory order) internal {
        Statement memory statement = _stated(order);
        hub.relay(statement, _sign(statement), ALL);
    }

    function _refused(Statement memory statement, bytes4 reason) internal {
        _refused(statement, _sign(statement), reason);
    }

    function _refused(Statement memory statement, bytes[] memory signatures, bytes4 reason) internal {
        vm.expectRevert(abi.encodePacked(reason));
        hub.relay(statement, signatures, ALL);
    }

    function _assertSays(string memory text, string memory words) internal pure {
        vm.assertTrue(LibString.contains(text, words), text);
    }
}
