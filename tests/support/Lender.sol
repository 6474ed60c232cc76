// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

interface Token {
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

/// Stands in for Aave's pool, for one asset and with no interest.
contract Lender {
    mapping(address holder => uint256) private lent;

    function getReservesList() external pure returns (address[] memory list) {}

    function supply(Token asset, uint256 amount, address holder, uint16) external {
        lent[holder] += amount;
        asset.transferFrom(msg.sender, address(this), amount);
    }

    function withdraw(Token asset, uint256 amount, address to) external {
        if (amount == type(uint256).max) amount = lent[msg.sender];
        lent[msg.sender] -= amount;
        asset.transfer(to, amount);
    }
}
