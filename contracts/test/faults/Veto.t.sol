// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/BothVersions.sol";

/// @notice In version 1, a frozen agent could void every order that named it, and so shield the others in that order.
contract VetoFaultTest is BothVersions {
    address private working;
    address private frozen;

    function setUp() public override {
        super.setUp();
        _deployOld();
    }

    function test_Version1_AFrozenAgentVetoesLowerLimitsForAnother() public {
        _openBoth(true);
        for (uint256 attempt; attempt < 3; ++attempt) {
            IFirstHub.LimitChange[] memory changes = new IFirstHub.LimitChange[](2);
            changes[0] = IFirstHub.LimitChange(working, _oldVersion(working), _oldPermission(), false);
            changes[1] = IFirstHub.LimitChange(frozen, _oldVersion(frozen), _oldPermission(), false);
            _agentFreezes(frozen);
            bytes memory order = abi.encodeCall(oldHub.setLimits, (changes));
            _callFails(OWNER, address(oldHub), order, _error(IHub.StaleVersion.selector));
        }
        _passes(_pay(usdc, ALICE, 10e6));
    }

    function test_Version2_LowersTheLimitsAnyway() public {
        _openBoth(false);
        bytes memory order = _lowering();
        uint40 version = _versionOf(frozen);
        _agentFreezes(frozen);
        vm.assertEq(_versionOf(frozen), version);
        _order(order);
        _denied(_pay(usdc, ALICE, 10e6), Rule.PerTxCap);
    }

    function test_Version1_AFrozenAgentKeepsAPayeeForAnother() public {
        _openBoth(true);
        bytes memory order = _onlyAlice(_oldVersion(working) + _oldVersion(frozen));
        _agentFreezes(frozen);
        _callFails(OWNER, address(oldHub), order, _error(IHub.StaleVersionSum.selector));
        _passes(_pay(usdc, BOB, 1e6));
    }

    function test_Version2_DropsThePayeeAnyway() public {
        _openBoth(false);
        bytes memory order = _onlyAlice(_versionOf(working) + _versionOf(frozen));
        _agentFreezes(frozen);
        _agentFreezes(working);
        _order(order);
        _unfreeze();
        _denied(_pay(usdc, BOB, 1e6), Rule.RecipientNotAllowed);
    }

    function test_Version2_AFirstFreezeVoidsNoChangeOfLimits() public {
        _openBoth(false);
        bytes memory order = _lowering();
        _agentFreezes(working);
        _order(order);
        vm.assertEq(_state().permission.assets[0].maxPerTx, 1e6);
        _denied(_pay(usdc, ALICE, 1e6), Rule.Frozen);
        _orderFails(order, _error(IHub.StaleVersion.selector));
    }

    function test_Version2_AFirstFreezeVoidsApprovalsAndUnfreezing() public {
        bytes memory approval = _approval(_leave(ALICE, 1e6));
        bytes memory unfreezing = abi.encodeCall(hub.unfreeze, (_at(_version())));
        _agentFreezes(address(account));
        _orderFails(approval, _error(IHub.StaleVersion.selector));
        _order(unfreezing);
        _denied(_pay(usdc, ALICE, 1e6), Rule.Frozen);
    }

    function test_Version2_AnAgentCannotVoidTheUnfreezingThatFollowsAStop() public {
        _stop();
        bytes memory unfreezing = abi.encodeCall(hub.unfreeze, (_at(_version())));
        _agentFreezes(address(account));
        vm.assertFalse(account.status().stopUncopied);
        _order(unfreezing);
        _passes(_pay(usdc, ALICE, 1e6));
    }

    function test_Version2_ARevokedAgentsFreezeDoesNothing() public {
        _revoke();
        bytes memory before = abi.encode(account.status());
        _agentFreezes(address(account));
        vm.assertEq(abi.encode(account.status()), before);
    }

    function test_Version2_AnUnfreezingPassesOverAStaleAccount() public {
        _openBoth(false);
        _freeze();
        IHub.AccountAt[] memory both = new IHub.AccountAt[](2);
        both[0] = IHub.AccountAt(frozen, _versionOf(frozen));
        both[1] = IHub.AccountAt(working, _version());
        _order(abi.encodeCall(hub.freeze, (OWNER, _list(frozen))));
        vm.expectEmit(address(hub));
        emit IHub.LeftFrozen(OWNER, frozen);
        _order(abi.encodeCall(hub.unfreeze, (both)));
        vm.assertTrue(IAgentAccount(frozen).status().frozen);
        _passes(_pay(usdc, ALICE, 1e6));
    }

    /// @dev Leaves `account` at the working one, and `permission` at a lower cap.
    function _openBoth(bool isOld) private {
        frozen = _open(isOld);
        _freeze();
        working = _open(isOld);
        permission.assets[0].maxPerTx = 1e6;
    }

    function _lowering() private view returns (bytes memory) {
        IHub.LimitChange[] memory changes = new IHub.LimitChange[](2);
        changes[0] = IHub.LimitChange(working, _versionOf(working), permission, false);
        changes[1] = IHub.LimitChange(frozen, _versionOf(frozen), permission, false);
        return abi.encodeCall(hub.setLimits, (changes));
    }

    function _onlyAlice(uint256 versionSum) private view returns (bytes memory) {
        return abi.encodeCall(hub.setRecipients, (_list(working, frozen), versionSum, _list(ALICE)));
    }

    function _agentFreezes(address its) private {
        _callAs(agent, its, abi.encodeCall(account.freeze, ()));
    }

    function _versionOf(address its) private view returns (uint40) {
        return IAgentAccount(its).status().version;
    }
}
