// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {LibString} from "solady/utils/LibString.sol";
import {Rule} from "../../src/Types.sol";
import {Deploy} from "../support/Deploy.sol";
import {vm} from "../support/Vm.sol";
import {Handler} from "./Handler.sol";

/// @dev One long run, not many short ones: it hires and revokes many agents as it goes, and can be held to having done
/// everything at least once.
abstract contract Campaign {
    struct Selectors {
        address target;
        bytes4[] selectors;
    }

    Handler internal handler;

    event log_named_uint(string key, uint256 value);

    function targetContracts() external view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function targetSelectors() external view returns (Selectors[] memory targets) {
        bytes4[] memory moves = new bytes4[](6);
        moves[0] = handler.agentSends.selector;
        moves[1] = handler.agentSendsTampered.selector;
        moves[2] = handler.agentBundles.selector;
        moves[3] = handler.ownerActs.selector;
        moves[4] = handler.outsiderActs.selector;
        moves[5] = handler.timePasses.selector;
        targets = new Selectors[](1);
        targets[0] = Selectors(address(handler), moves);
    }

    function _start(bool comparesExplanations) internal {
        handler = Handler(Deploy.ours("Handler", ""));
        handler.start{value: 1e24}(comparesExplanations);
    }

    function _requireSeen(string memory prefix, string memory list) internal {
        string[] memory names = LibString.split(list, ",");
        for (uint256 i; i < names.length; ++i) {
            string memory name = string.concat(prefix, names[i]);
            _requireSome(name, handler.timesSeen(name));
        }
    }

    /// @dev But for the few that this world can't provoke from the outside of a direct call.
    function _requireEveryRuleToHaveDenied() internal {
        for (uint256 i = 1; i <= uint256(type(Rule).max); ++i) {
            Rule rule = Rule(i);
            if (rule == Rule.Reentered || rule == Rule.BadBatch) continue;
            if (rule == Rule.PaymasterRefused || rule == Rule.GasBudget) continue;
            _requireSome(string.concat("denied by rule ", vm.toString(i)), handler.denials(rule));
        }
    }

    function _requireSome(string memory what, uint256 count) private {
        emit log_named_uint(what, count);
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
        _start(false);
    }

    function invariant_everyPromiseIsKept() external view {
        handler.checkAtRest();
    }

    function afterInvariant() external {
        string memory actions = "payment,swap,liquidity,collect,supply,redeem,wrap or unwrap,deposit";
        _requireSeen("direct ", string.concat(actions, ",tampered"));
        _requireSeen("bundled ", actions);
        _requireSeen("", "spent a cap exactly,used an approval,called back,several in a bundle,ran out of gas budget");
        _requireSeen("", "changed limits,lowered a cap below usage,rotated,froze,unfroze,withheld an order");
        _requireSeen("", "changed recipients,stopped all,revoked,withdrew,outsider tried,new day");
        _requireSeen("", "relayed,relayed several parts,relayed too late");
        _requireSeen("", "replayed before the deadline,tampered with a statement");
    }
}

/// forge-config: default.isolate = false
/// forge-config: default.invariant.runs = 1
/// forge-config: default.invariant.depth = 8000
/// forge-config: default.invariant.fail-on-revert = true
/// forge-config: default.invariant.shrink-run-limit = 0
/// forge-config: default.invariant.dictionary-weight = 0
/// forge-config: default.invariant.include-storage = false
/// forge-config: default.invariant.include-push-bytes = false
contract Explanations is Campaign {
    function setUp() external {
        _start(true);
    }

    function invariant_explanationAndExecutionAgree() external view {
        handler.checkAtRest();
    }

    function afterInvariant() external {
        _requireSeen("foretold ", "a pass,a denial");
        _requireEveryRuleToHaveDenied();
    }
}
