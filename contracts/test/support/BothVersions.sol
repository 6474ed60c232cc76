// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IOldAccount, IOldHub, OldPermission, OldVenue} from "../../src/interfaces/IOld.sol";
import "./Ordering.sol";

/// @notice The orders of version 1 that version 2 gives differently.
interface IFirstHub is IOldHub {
    struct LimitChange {
        address account;
        uint40 version;
        OldPermission permission;
        bool renewGasBudget;
    }

    struct Rotation {
        address account;
        address signer;
        bool unfreeze;
        uint40 version;
    }

    struct Leave {
        address asset;
        address counterparty;
        uint128 maxAmount;
        uint40 validUntil;
    }

    function create(bytes32 salt, address key, address guardian, OldPermission calldata, uint256 gas, uint256 deposit)
        external
        returns (address);
    function fund(address account, uint256 agentGas, uint256 deposit) external;
    function setLimits(LimitChange[] calldata changes) external;
    function approve(address account, uint40 version, Leave calldata approval) external;
    function rotate(Rotation[] calldata rotations) external;
    function setGuardians(address[] calldata guardians) external;
}

interface IFirstStatements {
    function messages(address hub, Statement calldata statement) external view returns (string[] memory);
}

/// @notice Version 1's released bytecode beside version 2. The agent's calls are the same for both, so `account` may be
/// of either.
abstract contract BothVersions is Ordering {
    IFirstHub internal oldHub;
    uint256 private _oldSalt;

    function _deployOld() internal {
        oldHub = IFirstHub(Deploy.oldHub());
    }

    /// @dev Points `account` at a new, funded one with `permission`.
    function _open(bool isOld) internal returns (address) {
        account = isOld ? _createOld(OWNER, _oldPermission()) : _create();
        vm.deal(address(account), 10 ether);
        IMintable(usdc).mint(address(account), 10_000e6);
        return address(account);
    }

    function _createOld(address owner, OldPermission memory terms) internal returns (IAgentAccount) {
        vm.prank(owner);
        return IAgentAccount(oldHub.create(bytes32(++_oldSalt), agent, address(0), terms, 0, 0));
    }

    function _oldOrder(bytes memory order) internal {
        _callAs(OWNER, address(oldHub), order);
    }

    function _oldVersion(address oldAccount) internal view returns (uint40) {
        return IOldAccount(oldAccount).status().version;
    }

    function _oldMessages(Statement memory statement) internal returns (string[] memory) {
        return IFirstStatements(Deploy.oldStatements()).messages(address(oldHub), statement);
    }

    /// @dev `permission`, as version 1 has it.
    function _oldPermission() internal view returns (OldPermission memory old) {
        Permission memory p = permission;
        (old.actions, old.assets) = (p.pays ? 1 : 0, p.assets);
        (old.anyRecipient, old.recipients) = (p.anyRecipient, p.recipients);
        (old.maxSlippageBps, old.gasBudget, old.validUntil) = (p.maxSlippageBps, p.gasBudget, p.validUntil);
        (old.activeFrom, old.activeUntil) = (p.activeFrom, p.activeUntil);
        old.venues = new OldVenue[](p.venues.length);
        for (uint256 i; i < p.venues.length; ++i) {
            old.actions |= uint8(2 << uint256(p.venues[i].action));
            old.venues[i] = OldVenue(p.venues[i].target, _oldKind(p.venues[i].adapter));
        }
    }

    function _oldKind(address adapter) private view returns (uint8) {
        if (adapter == parts.routerAdapter) return 1;
        if (adapter == parts.router02Adapter) return 2;
        if (adapter == parts.positionsAdapter) return 4;
        return adapter == parts.aaveAdapter ? 5 : 0;
    }
}
