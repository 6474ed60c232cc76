// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {Rule} from "../../src/Types.sol";
import {Deploy} from "../support/Deploy.sol";
import {vm} from "../support/Vm.sol";
import {Handler} from "./Handler.sol";
import {Heirs} from "./Heirs.sol";
import {Movers} from "./Movers.sol";
import {Tally} from "./Tally.sol";

interface IEnvironment {
    function envOr(string calldata name, bool otherwise) external view returns (bool);
}

/// @dev One long run, not many short ones: it hires and revokes many agents as it goes, and can be held to having done
/// everything at least once.
abstract contract Campaign {
    struct Selectors {
        address target;
        bytes4[] selectors;
    }

    address internal handler;
    bytes4[] internal moves;

    event log_named_uint(string key, uint256 value);

    function targetContracts() external view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = handler;
    }

    function targetSelectors() external view returns (Selectors[] memory targets) {
        targets = new Selectors[](1);
        targets[0] = Selectors(handler, moves);
    }

    function _startAgents(bool comparesExplanations) internal {
        handler = Deploy.ours("Handler", "");
        Handler(handler).start{value: 1e24}(comparesExplanations);
        moves = [Handler.agentSends.selector, Handler.agentSendsTampered.selector, Handler.agentBundles.selector];
        moves.push(Handler(handler).ownerActs.selector);
        moves.push(Handler(handler).outsiderActs.selector);
        moves.push(Handler(handler).timePasses.selector);
    }

    function _requireSeen(string memory prefix, string memory list) internal {
        string[] memory names = LibString.split(list, ",");
        for (uint256 i; i < names.length; ++i) {
            string memory name = string.concat(prefix, names[i]);
            _requireSome(name, Tally(handler).timesSeen(name));
        }
    }

    /// @dev But for the few that this world can't provoke from the outside of a direct call.
    function _requireEveryRuleToHaveDenied() internal {
        for (uint256 i = 1; i <= uint256(type(Rule).max); ++i) {
            Rule rule = Rule(i);
            if (rule == Rule.Reentered || rule == Rule.BadBatch) continue;
            if (rule == Rule.PaymasterRefused || rule == Rule.GasBudget) continue;
            _requireSome(string.concat("denied by rule ", vm.toString(i)), Handler(handler).denials(rule));
        }
    }

    function _requireSome(string memory what, uint256 count) private {
        emit log_named_uint(what, count);
        // The long run adds up many seeds, and judges the sums.
        if (IEnvironment(address(vm)).envOr("PROOF_ADDS_UP", false)) return;
        require(count != 0, string.concat("vacuous: never ", what));
    }
}

/// forge-config: default.isolate = false
/// forge-config: default.invariant.runs = 1
/// forge-config: default.invariant.depth = 10000
/// forge-config: default.invariant.fail-on-revert = true
/// forge-config: default.invariant.shrink-run-limit = 0
/// forge-config: default.invariant.dictionary-weight = 0
/// forge-config: default.invariant.include-storage = false
/// forge-config: default.invariant.include-push-bytes = false
contract Promises is Campaign {
    function setUp() external {
        _startAgents(false);
    }

    function invariant_everyPromiseIsKept() external view {
        Handler(handler).checkAtRest();
    }

    function afterInvariant() external {
        string memory actions = "payment,swap,liquidity,collect,supply,redeem,wrap or unwrap,deposit";
        actions = string.concat(actions, ",cheques,use of a hostile adapter");
        _requireSeen("direct ", string.concat(actions, ",tampered"));
        _requireSeen("bundled ", actions);
        _requireSeen("", "spent a cap exactly,used an approval,called back,several in a bundle,ran out of gas budget");
        _requireSeen("", "changed limits,lowered a cap below usage,rotated,froze,unfroze,the agent tried a veto");
        _requireSeen("", "changed recipients,revoked,withdrew,outsider tried,new day,new month,renewed the daily gas");
        _requireSeen("stopped all as ", "the owner,a guardian");
        _requireSeen("withheld an ", "order over a freeze,order over a stop,operation");
        _requireSeen("budgeted ", "a batch,an hour,a day,a week,a month,a payee,dollars");
        _requireSeen("", "spent a budget exactly,settled a cheque,tried a cheque after a freeze");
        _requireSeen("", "used an approval at a venue,used a member's approval,refused a member");
        _requireSeen("", "swapped through a listed token,the other account paid mid-route,refused unknown code");
        _requireSeen("", "relayed,relayed several parts,relayed too late");
        _requireSeen("", "replayed before the deadline,tampered with a statement");
    }
}

/// forge-config: default.isolate = false
/// forge-config: default.invariant.runs = 1
/// forge-config: default.invariant.depth = 7000
/// forge-config: default.invariant.fail-on-revert = true
/// forge-config: default.invariant.shrink-run-limit = 0
/// forge-config: default.invariant.dictionary-weight = 0
/// forge-config: default.invariant.include-storage = false
/// forge-config: default.invariant.include-push-bytes = false
contract Explanations is Campaign {
    function setUp() external {
        _startAgents(true);
    }

    function invariant_explanationAndExecutionAgree() external view {
        Handler(handler).checkAtRest();
    }

    function afterInvariant() external {
        _requireSeen("foretold ", "a pass,a denial");
        _requireEveryRuleToHaveDenied();
    }
}

/// forge-config: default.isolate = false
/// forge-config: default.invariant.runs = 1
/// forge-config: default.invariant.depth = 2500
/// forge-config: default.invariant.fail-on-revert = true
/// forge-config: default.invariant.shrink-run-limit = 0
/// forge-config: default.invariant.dictionary-weight = 0
/// forge-config: default.invariant.include-storage = false
/// forge-config: default.invariant.include-push-bytes = false
contract ChangesOfOwner is Campaign {
    function setUp() external {
        handler = Deploy.ours("Heirs", "");
        Heirs(handler).start();
        moves.push(Heirs.act.selector);
    }

    function invariant_everyPromiseToOwnersIsKept() external view {
        Heirs(handler).checkAtRest();
    }

    function afterInvariant() external {
        _requireSeen("handed over ", "by the owner,by recovery,in pages");
        _requireSeen("", "refused a second early,refused after a veto,outlasted a guardian's stop");
        _requireSeen("", "an heir took charge,a former owner tried,a member approved,relayed for one wallet only");
    }
}

/// forge-config: default.isolate = false
/// forge-config: default.invariant.runs = 1
/// forge-config: default.invariant.depth = 1500
/// forge-config: default.invariant.fail-on-revert = true
/// forge-config: default.invariant.shrink-run-limit = 0
/// forge-config: default.invariant.dictionary-weight = 0
/// forge-config: default.invariant.include-storage = false
/// forge-config: default.invariant.include-push-bytes = false
contract MovesFromVersion1 is Campaign {
    function setUp() external {
        handler = Deploy.ours("Movers", "");
        Movers(handler).start();
        moves.push(Movers.act.selector);
    }

    function invariant_everyPromiseOfMovingIsKept() external view {
        Movers(handler).checkAtRest();
    }

    function afterInvariant() external {
        _requireSeen("", "paid before moving,paid after moving,denied after moving with usage,stopped both versions");
        _requireSeen("moved ", "an agent,a frozen agent,in pages");
        _requireSeen("", "withheld a move,relayed the revocation first,refused a successor");
    }
}
