// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// @notice Answers any call by making the calls that it was given: a hostile venue, payee or contract wallet.
contract Puppet {
    address[] private _targets;
    bytes[] private _datas;

    receive() external payable {
        _perform();
    }

    fallback() external payable {
        _perform();
    }

    function willCall(address target, bytes calldata data) external {
        _targets.push(target);
        _datas.push(data);
    }

    function _perform() private {
        for (uint256 i; i < _targets.length; ++i) {
            (bool ok, bytes memory reply) = _targets[i].call(_datas[i]);
            if (ok) continue;
            assembly ("memory-safe") {
                revert(add(reply, 32), mload(reply))
            }
        }
    }
}
