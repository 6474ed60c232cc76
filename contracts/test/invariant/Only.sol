// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {IHub} from "../../src/interfaces/IHub.sol";

function only(address entry) pure returns (address[] memory list) {
    list = new address[](1);
    list[0] = entry;
}

function onlyAt(address account, uint40 version) pure returns (IHub.AccountAt[] memory list) {
    list = new IHub.AccountAt[](1);
    list[0] = IHub.AccountAt(account, version);
}
