// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

// The little that we call of other people's contracts.

/// @notice An ERC-4337 v0.6 operation.
struct UserOperation {
    address sender;
    uint256 nonce;
    bytes initCode;
    bytes callData;
    uint256 callGasLimit;
    uint256 verificationGasLimit;
    uint256 preVerificationGas;
    uint256 maxFeePerGas;
    uint256 maxPriorityFeePerGas;
    bytes paymasterAndData;
    bytes signature;
}

interface IEntryPoint {
    function balanceOf(address account) external view returns (uint256);
    function depositTo(address account) external payable;
    function incrementNonce(uint192 key) external;
    function withdrawTo(address to, uint256 amount) external;
}

interface IERC20 {
    function allowance(address holder, address spender) external view returns (uint256);
    function approve(address spender, uint256 amount) external returns (bool);
    function balanceOf(address holder) external view returns (uint256);
    function decimals() external view returns (uint8);
    function transfer(address to, uint256 amount) external returns (bool);
}

interface IERC721 {
    function ownerOf(uint256 id) external view returns (address);
    function transferFrom(address from, address to, uint256 id) external;
}

/// @notice Safe 1.3.0 to 1.5.0. It reverts unless enough co-signers signed `hash`, and returns nothing.
interface ISafe {
    function getThreshold() external view returns (uint256);
    function checkSignatures(bytes32 hash, bytes calldata data, bytes calldata signatures) external view;
}

/// @notice The names in an EIP-3009 token's domain.
interface ISignedToken {
    function name() external view returns (string memory);
    function version() external view returns (string memory);
}
