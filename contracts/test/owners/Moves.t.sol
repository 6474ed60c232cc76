// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import "../support/BothVersions.sol";

/// @notice Three accounts of version 1's released bytecode, whose owner signs statements.
contract MovesTest is BothVersions {
    uint256 private constant MOVER_KEY = 0x30FE2;

    address private mover;
    address[] private olds;
    Statement private revocation;
    Statement private migration;

    function setUp() public override {
        super.setUp();
        _deployOld();
        mover = vm.addr(MOVER_KEY);
        (permission.gasBudget, permission.assets[0].maxTotal) = (0.002 ether, 35e6);
        (permission.activeFrom, permission.activeUntil) = (1 hours, 23 hours);
        for (uint256 i; i < 3; ++i) {
            olds.push(address(_createOld(mover, _oldPermission())));
        }
        account = IAgentAccount(olds[0]);
        vm.deal(olds[0], 1 ether);
        IMintable(usdc).mint(olds[0], 100e6);
        revocation = _statement(mover, abi.encodeCall(hub.revoke, (olds, true, _list(usdc))));
        migration = _statement(mover, abi.encodeCall(hub.migrate, (0, olds)));
    }

    function test_TheSuccessorHasTheKeyLimitsAndUsage() public {
        vm.warp(_now() - 1 days);
        _passes(_pay(usdc, ALICE, 10e6));
        _skip(1 days);
        _passes(_calls(_pay(usdc, ALICE, 9e6), _pay(NATIVE, BOB, 7)));
        _passes(_pay(usdc, ALICE, 10e6));
        _submit(_bundledPayment());
        bytes memory moving = _moving(WHOLE);
        vm.expectEmit(address(hub));
        emit IHub.Moved(mover, olds[0], address(_successor(0)));
        _orderAs(STRANGER, moving);
        _denied(_pay(usdc, ALICE, 1), Rule.Revoked);
        vm.assertEq(_balance(usdc, mover), 70e6);

        account = _successor(0);
        IMintable(usdc).mint(address(account), 100e6);
        IReader.AccountState memory state = _state();
        vm.assertEq(abi.encode(state.permission), abi.encode(permission));
        vm.assertEq(abi.encode(state.owner, state.signer, state.gasBudgetLeft), abi.encode(mover, agent, 0.001 ether));
        vm.assertEq(abi.encode(state.usage[0], state.usage[1]), abi.encode(20e6, 3, 30e6, 7, 1, 7));
        _assertFigures(_denied(_pay(usdc, ALICE, 5e6 + 1), Rule.LifetimeCap), 5e6 + 1, 5e6);
        _passes(_pay(usdc, ALICE, 5e6));
    }

    function test_OneThatWasFrozenOrRevokedArrivesFrozen() public {
        _callAs(agent, olds[1], abi.encodeCall(account.freeze, ()));
        _callAs(mover, olds[2], abi.encodeCall(account.revoke, ()));
        _orderAs(STRANGER, _moving(WHOLE));
        vm.assertEq(_frozen(), abi.encode(false, true, true));
    }

    function test_WhoeverRelaysTheRevocationFirstOnlyForcesAnUnfreezing() public {
        oldHub.relay(revocation, signParts(MOVER_KEY, _oldMessages(revocation)), WHOLE);
        _orderAs(STRANGER, _moving(WHOLE));
        vm.assertEq(_frozen(), abi.encode(true, true, true));
    }

    function test_ItGoesInPagesAndTheRestWorkMeanwhile() public {
        _orderAs(STRANGER, _moving(1));
        vm.assertFalse(IOldAccount(olds[1]).status().revoked);
        vm.assertEq(address(_successor(1)).code.length, 0);
        _orderFailsAs(STRANGER, _moving(1), _error(IHub.StatementUsed.selector));
        _orderAs(STRANGER, _moving(2));
        _orderAs(STRANGER, _moving(3));
        vm.assertEq(_frozen(), abi.encode(false, false, false));
        vm.assertEq(hub.progressOf(mover, migration.nonce), WHOLE);
    }

    function test_ThereIsOneSuccessor() public {
        _orderAs(STRANGER, _moving(WHOLE));
        _orderFailsAs(mover, migration.order, _error(IHub.AccountExists.selector, address(_successor(0))));
    }

    function test_TheTwoNeverBothAct() public {
        _orderFailsAs(mover, migration.order, _error(IPermissions.NotRevoked.selector, olds[0]));
        revocation.order = abi.encodeCall(hub.revoke, (_list(olds[0], olds[1]), false, new address[](0)));
        _orderFailsAs(STRANGER, _moving(WHOLE), _error(IPermissions.NotRevoked.selector, olds[2]));
    }

    function test_OnlyTheOwnersOwnOldAccountsMove() public {
        _callAs(mover, address(oldHub), revocation.order);
        _orderFails(migration.order, _error(IHub.NotOwnersAccount.selector, OWNER, olds[0]));
        bytes memory order = abi.encodeCall(hub.migrate, (0, _list(STRANGER)));
        _orderFails(order, _error(IHub.NotOwnersAccount.selector, OWNER, STRANGER));
        order = abi.encodeCall(IPermissions.inherit, (oldHub, address(0), STRANGER));
        _callFails(STRANGER, parts.permissions, order, _error(IHub.NotOwnersAccount.selector, address(0), STRANGER));
    }

    function test_AStopVoidsAWithheldMove() public {
        _callAs(mover, address(oldHub), abi.encodeCall(oldHub.setGuardians, (_list(address(stops)))));
        _callAs(mover, address(stops), "");
        _orderFailsAs(STRANGER, _moving(WHOLE), _error(IHub.StaleEpoch.selector));
    }

    function test_MoveCarriesNothingButASignedMigration() public {
        bytes[] memory signatures = signParts(MOVER_KEY, _oldMessages(revocation));
        bytes memory unsigned = abi.encodeCall(hub.move, (revocation, signatures, migration, signatures, WHOLE));
        _orderFailsAs(STRANGER, unsigned, _error(IHub.NotSignedByOwner.selector));
        migration.order = abi.encodeCall(hub.setGuardians, (0, olds));
        _orderFailsAs(STRANGER, _moving(WHOLE), _error(IStatements.NoWords.selector));
    }

    function test_AMembersKeyDoesNotMove() public {
        _orderAs(mover, abi.encodeCall(hub.setMember, (0, IOwners.Member(agent, usdc, 1, 1))));
        _orderFailsAs(STRANGER, _moving(WHOLE), _error(IOwners.InvalidMember.selector, agent));
    }

    function test_AnExpiredPermissionMovesAndStaysExpired() public {
        _skip(31 days);
        _callAs(mover, address(oldHub), revocation.order);
        _orderAs(mover, migration.order);
        account = _successor(0);
        _orderAs(mover, abi.encodeCall(hub.unfreeze, (_at(_version()))));
        _denied(_pay(usdc, ALICE, 1), Rule.Expired);
    }

    function test_EachKindOfVenueGetsItsAdapter() public {
        Venue[] memory venues = _convert(_withVenues(2 | 4 | 8)).venues;
        vm.assertEq(LibBytes.slice(abi.encode(venues), 64), abi.encode(_knownVenues()));
    }

    function test_NothingIsAllowedThatWasNot() public {
        OldPermission memory old = _withVenues(4);
        (old.assets[0].feed, old.assets[0].feedMaxAge, old.assets[1].feedMaxAge) = (DOLLAR, 5, 5);
        Permission memory p = _convert(old);
        vm.assertEq(abi.encode(p.pays, p.venues.length, p.venues[0].target), abi.encode(false, 1, 100));
        vm.assertEq(abi.encode(p.assets), abi.encode(permission.assets));

        Table.clear();
        vm.assertEq(_convert(_withVenues(31)).venues.length, 0);
    }

    function test_UnknownCodeMovesOnlyOnceItIsTrusted() public {
        (permission.assets[0].feed, permission.assets[0].feedMaxAge) = (STRANGER, 5);
        bytes memory order = _readyToMigrate(_oldPermission());
        _orderFailsAs(mover, order, _error(IHub.UntrustedCode.selector, STRANGER));
        Code[] memory codes = new Code[](1);
        codes[0] = Code(STRANGER, usdc, PRICES);
        _orderAs(mover, abi.encodeCall(hub.trust, (0, codes)));
        _skip(48 hours);
        _orderAs(mover, order);
    }

    function test_AFeedAndPayingAnyoneCarryOver() public {
        Table.feed(STRANGER, usdc, 5, "Chainlink");
        (permission.assets[0].feed, permission.assets[0].feedMaxAge, permission.anyRecipient) = (STRANGER, 5, true);
        delete permission.recipients;
        vm.assertEq(abi.encode(_convert(_oldPermission())), abi.encode(permission));
    }

    function _moving(uint256 upTo) private returns (bytes memory) {
        bytes[] memory revoking = signParts(MOVER_KEY, _oldMessages(revocation));
        bytes[] memory migrating = signParts(MOVER_KEY, _messages(migration));
        return abi.encodeCall(hub.move, (revocation, revoking, migration, migrating, upTo));
    }

    function _successor(uint256 index) private view returns (IAgentAccount) {
        return IAgentAccount(hub.accountAddress(mover, bytes32(uint256(uint160(olds[index])))));
    }

    function _frozen() private view returns (bytes memory) {
        return abi.encode(_successor(0).status().frozen, _successor(1).status().frozen, _successor(2).status().frozen);
    }

    /// @dev One of each kind. All but the lender are known.
    function _withVenues(uint8 actions) private returns (OldPermission memory old) {
        Venue[5] memory known = _knownVenues();
        for (uint256 i; i < known.length; ++i) {
            Table.venue(known[i], "A venue");
        }
        old = _oldPermission();
        (old.actions, old.venues) = (actions, new OldVenue[](6));
        for (uint8 kind; kind < 6; ++kind) {
            old.venues[kind] = OldVenue(address(uint160(100 + kind)), kind);
        }
    }

    function _knownVenues() private view returns (Venue[5] memory) {
        return [
            Venue(address(100), address(0), Action.Wrap),
            Venue(address(101), parts.routerAdapter, Action.Swap),
            Venue(address(102), parts.router02Adapter, Action.Swap),
            Venue(address(103), parts.routerAdapter, Action.Swap),
            Venue(address(104), parts.positionsAdapter, Action.Liquidity)
        ];
    }

    function _readyToMigrate(OldPermission memory old) private returns (bytes memory order) {
        address last = address(_createOld(mover, old));
        olds.push(last);
        _callAs(mover, last, abi.encodeCall(account.revoke, ()));
        return abi.encodeCall(hub.migrate, (0, _list(last)));
    }

    function _convert(OldPermission memory old) private returns (Permission memory) {
        _orderAs(mover, _readyToMigrate(old));
        account = _successor(olds.length - 1);
        return _state().permission;
    }
}
