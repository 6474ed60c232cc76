// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {OddToken} from "../mocks/OddToken.sol";
import "../support/BothVersions.sol";

/// @notice What the owner's device shows for each order, word for word. `{name}` stands for a checksummed address.
contract SentencesTest is BothVersions {
    string private constant FROM = "From {owner} on Base, order 7, void 2024-10-04 13:00 UTC.";
    string private constant FROM_AT_HUB = "From {owner} on Base, hub {hub}, order 7, void 2024-10-04 13:00 UTC.";
    string private constant USUAL = "Pays only {alice}, {bob}. USDC: [10] each, [30] a day. ETH: [1] each, [2] a day. "
        "Ends 2024-11-03 00:00 UTC. ";
    address private constant VENUE = address(0x7E40E);
    address private constant FEED = address(0xFEED);

    function setUp() public override {
        super.setUp();
        _deployOld();
        Table.chain("Base");
        Table.asset(NATIVE, 18, "ETH");
        Table.asset(usdc, 6, "USDC");
    }

    function test_Create() public view {
        _says(
            abi.encodeCall(hub.create, (0, bytes32(uint256(1)), agent, BOB, permission, 0.002 ether, 0.01 ether)),
            string.concat(
                "New account {account}, key {agent}. ",
                USUAL,
                "Sends its key [0.002] ETH. Deposits [0.01] ETH for gas. Guardian {bob} may freeze. "
            ),
            "On Base, order 7, void 2024-10-04 13:00 UTC."
        );
    }

    function test_Fund() public view {
        bytes memory order = abi.encodeCall(hub.fund, (12, address(account), 0.002 ether, 0));
        _says(order, "Gas from account {account}. Sends its key [0.002] ETH. Epoch 12. ", FROM);
    }

    function test_SetLimits() public view {
        IHub.LimitChange[] memory changes = _change(12);
        changes[0].renewGasBudget = true;
        _says(
            abi.encodeCall(hub.setLimits, (changes)),
            string.concat("New limits for account {account} (version 12). ", USUAL, "Its gas budget starts afresh. "),
            FROM
        );
    }

    function test_SetLimitsWithBudgets() public {
        (permission.assets[0].feed, permission.assets[0].askFrom, permission.assets[0].maxTxCount) = (DOLLAR, 5e6, 20);
        (permission.assets[1].feed, permission.assets[1].feedMaxAge) = (FEED, 1200);
        Table.feed(FEED, NATIVE, 1200, "Chainlink");
        permission.assets[0].maxTotal = 5000e6;
        permission.budgets.push(Budget(usdc, address(0), Period.Hour, 15e6));
        permission.budgets.push(Budget(usdc, address(0), Period.Month, 400e6));
        permission.budgets.push(Budget(DOLLAR, address(0), Period.Week, 1250.5e6));
        permission.budgets.push(Budget(usdc, BOB, Period.Once, 2e6));
        permission.budgets.push(Budget(DOLLAR, BOB, Period.Day, 8e6));
        (permission.gasBudget, permission.gasIsDaily) = (0.001 ether, true);
        (permission.activeFrom, permission.activeUntil) = (9 hours, 17.5 hours);
        _says(
            _limits(),
            "New limits for account {account}. Pays only {alice}, {bob} (USDC: [2] each) (dollars: [8] a day). "
            "USDC: [10] each, [30] a day, [15] an hour, [400] a month, [5,000] in all, [20] times a day, ask from [5], "
            "counts as 1 dollar. ETH: [1] each, [2] a day, priced by Chainlink. Dollars, all assets: [1,250.5] a week. "
            "Gas budget [0.001] ETH a day. Active 09:00 to 17:30 UTC. Ends 2024-11-03 00:00 UTC. ",
            FROM
        );
    }

    function test_SetLimitsForATrader() public {
        permission.pays = false;
        delete permission.recipients;
        permission.assets.pop();
        _listVenue(VENUE, parts.router02Adapter, Action.Swap, "Uniswap v3");
        _says(
            _limits(),
            "New limits for account {account}. Can't pay. USDC: [10] each, [30] a day. May swap on Uniswap v3. "
            "Trades may lose [3]%. Ends 2024-11-03 00:00 UTC. ",
            FROM
        );
    }

    function test_SetLimitsAtTheirMostDangerous() public {
        vm.etch(STRANGER, type(OddToken).runtimeCode);
        OddToken(STRANGER).setDecimals(8);
        OddToken(STRANGER).setSymbol("USDC");
        delete permission;
        (permission.pays, permission.anyRecipient) = (true, true);
        (permission.maxSlippageBps, permission.validUntil) = (BPS, NEVER);
        permission.assets
            .push(AssetLimit(STRANGER, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED_COUNT, FEED, 60));
        permission.venues.push(Venue(VENUE, BOB, Action.Lend));
        _says(
            _limits(),
            "New limits for account {account}. Pays ANYONE. token {stranger} (USDC, 8 decimals): UNLIMITED a day, "
            "priced within [60] seconds by UNKNOWN CODE {feed}, which can TAKE ALL that it may spend or has deposited. "
            "May lend on UNKNOWN CODE {venue} read by {bob}, which can TAKE ALL that it may spend or has deposited. "
            "Trades have NO price floor. NEVER ends. ",
            FROM
        );
    }

    function test_SetRecipients() public view {
        bytes memory order = abi.encodeCall(hub.setRecipients, (_list(address(account)), 12, _list(ALICE, BOB)));
        _says(order, "Let account {account} (versions adding up to 12) pay only: {alice}, {bob}. ", FROM_AT_HUB);
    }

    function test_RenewGasBudget() public view {
        bytes memory order = abi.encodeCall(hub.renewGasBudget, (_at(12)));
        _says(order, "Renew the gas budget of account {account} (version 12). ", FROM);
    }

    function test_Approve() public view {
        _says(
            _approval(_leave(ALICE, 25e6)),
            "Let account {account} pay up to [25] USDC to {alice} once, until 2024-10-04 13:00 UTC. ",
            FROM
        );
        _says(
            _approval(Approval(usdc, VENUE, 2000e6, uint40(_now()), Operation.Swap, NATIVE)),
            "Let account {account} swap up to [2,000] USDC for ETH at {venue} once, until 2024-10-04 12:00 UTC. ",
            FROM
        );
    }

    function test_Rotate() public view {
        IHub.Rotation[] memory rotations = new IHub.Rotation[](1);
        rotations[0] = IHub.Rotation(address(account), agent, BOB, true, 12);
        _says(
            abi.encodeCall(hub.rotate, (rotations)),
            "Give account {account} (version 12) the new key {bob} in place of {agent}, and unfreeze it. ",
            FROM
        );
    }

    function test_Unfreeze() public view {
        bytes memory order = abi.encodeCall(hub.unfreeze, (_at(12)));
        _says(order, "Unfreeze, with the same key, account {account} (version 12). ", FROM);
    }

    function test_Revoke() public view {
        bytes memory order = abi.encodeCall(hub.revoke, (_list(address(account)), true, _list(usdc)));
        _says(order, "Revoke for good account {account}. Send me all USDC, ETH and gas deposits there. ", FROM_AT_HUB);
        order = abi.encodeCall(hub.revoke, (_list(address(account)), false, _list(STRANGER)));
        _says(order, "Revoke for good account {account}. Leave {stranger}. ", FROM_AT_HUB);
        order = abi.encodeCall(hub.revoke, (_list(address(account)), false, new address[](0)));
        _says(order, "Revoke for good account {account}. ", FROM_AT_HUB);
    }

    function test_Withdraw() public view {
        bytes memory order = abi.encodeCall(hub.withdraw, (_list(address(account)), _list(usdc, STRANGER)));
        _says(order, "Send me all USDC, {stranger}, ETH and gas deposits in account {account}. ", FROM_AT_HUB);
    }

    function test_WithdrawAmount() public view {
        bytes memory order = abi.encodeCall(hub.withdrawAmount, (address(account), usdc, 12.5e6));
        _says(order, "Send me [12.5] USDC from account {account}. ", FROM);
    }

    function test_WithdrawNfts() public view {
        uint256[] memory ids = new uint256[](2);
        (ids[0], ids[1]) = (5, 1234);
        bytes memory order = abi.encodeCall(hub.withdrawNfts, (address(account), VENUE, ids));
        _says(order, "Send me from account {account} these NFTs of {venue}: 5, 1234. ", FROM);
    }

    function test_Migrate() public {
        address[] memory olds = new address[](4);
        for (uint256 i; i < olds.length; ++i) {
            if (i == 3) _createOld(OWNER, _oldPermission());
            olds[i] = address(_createOld(OWNER, _oldPermission()));
        }
        _says(
            abi.encodeCall(hub.migrate, (0, olds)),
            "Move my agents number 1 to 3, 5 of hub {old hub}, with their keys, limits and usage. ",
            FROM_AT_HUB
        );
    }

    function test_SetGuardians() public view {
        bytes memory order = abi.encodeCall(hub.setGuardians, (12, _list(ALICE, BOB)));
        _says(order, "Let only these guardians freeze my agents: {alice}, {bob} (version 12). ", FROM_AT_HUB);
    }

    function test_Trust() public {
        Code[] memory codes = new Code[](2);
        (codes[0], codes[1]) = (Code(VENUE, BOB, uint8(Action.Swap)), Code(FEED, usdc, PRICES));
        _says(
            abi.encodeCall(hub.trust, (12, codes)),
            "From 48 hours on, let me give agents limits that swap on UNKNOWN CODE {venue} read by {bob}, which can "
            "TAKE ALL that it may spend or has deposited. From 48 hours on, let me give agents limits that price USDC "
            "by UNKNOWN CODE {feed}, which can TAKE ALL that it may spend or has deposited. Epoch 12. ",
            FROM_AT_HUB
        );
        vm.expectRevert(_error(IStatements.NoWords.selector));
        IStatements(parts.statements)
            .messages(address(hub), Statement(OWNER, abi.encodeCall(hub.trust, (0, new Code[](0))), 7, 0), false);
    }

    function test_Members() public view {
        _says(
            _member(BOB, 50e6, 200e6),
            "Let member {bob} approve my agents' held actions in USDC: [50] each, [200] a day. ",
            FROM_AT_HUB
        );
        _says(abi.encodeCall(hub.removeMember, (BOB)), "Remove the member {bob}. ", FROM_AT_HUB);
    }

    function test_Recovery() public view {
        _says(
            abi.encodeCall(hub.setRecovery, (12, BOB)),
            "Let {bob} name a NEW OWNER of ALL my agents and their money, unless I cancel within 14 days (version 12). ",
            FROM_AT_HUB
        );
        _says(abi.encodeCall(hub.setRecovery, (0, address(0))), "Let nobody recover my agents. ", FROM_AT_HUB);
        _says(
            abi.encodeCall(hub.recover, (ALICE, BOB)),
            "In 14 days, make {bob} the NEW OWNER of ALL agents of {alice}. ",
            FROM_AT_HUB
        );
    }

    function test_Succession() public view {
        _says(
            abi.encodeCall(hub.nameHeir, (0, BOB)),
            "Make {bob} the NEW OWNER of ALL my agents and their money, unless I cancel within 2 days. ",
            FROM_AT_HUB
        );
        _says(abi.encodeCall(hub.acceptOwnership, (ALICE)), "Take over the agents of {alice}. ", FROM_AT_HUB);
        _says(abi.encodeCall(hub.cancelSuccession, ()), "Cancel any change of my agents' owner. ", FROM_AT_HUB);
    }

    function _says(bytes memory order, string memory body, string memory ending) private view {
        string[] memory words = _messages(Statement(OWNER, order, 7, uint40(_now() + 1 hours)));
        vm.assertEq(words.length, 1);
        vm.assertEq(_named(words[0]), string.concat(body, ending));
    }

    function _named(string memory text) private view returns (string memory) {
        address[10] memory addresses =
            [OWNER, ALICE, BOB, STRANGER, VENUE, FEED, agent, address(account), address(hub), address(oldHub)];
        string[10] memory names =
            ["owner", "alice", "bob", "stranger", "venue", "feed", "agent", "account", "hub", "old hub"];
        for (uint256 i; i < names.length; ++i) {
            text = LibString.replace(text, vm.toString(addresses[i]), string.concat("{", names[i], "}"));
        }
        return text;
    }
}
