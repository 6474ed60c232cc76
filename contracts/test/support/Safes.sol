// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {ECDSA} from "solady/utils/ECDSA.sol";
import {Deploy} from "./Deploy.sol";
import {vm} from "./Vm.sol";

interface IRealSafe {
    function nonce() external view returns (uint256);
    function domainSeparator() external view returns (bytes32);
    function changeThreshold(uint256 threshold) external;
}

/// @notice The published Safe, behind its proxy, for two of three co-signers.
library Safes {
    uint256 internal constant RELEASES = 3;
    // In rising order of their addresses, as a Safe wants their signatures.
    uint256 internal constant FIRST = 2;
    uint256 internal constant SECOND = 3;
    uint256 internal constant THIRD = 1;

    string private constant TRANSACTION = "(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,";

    /// @param release 0 for 1.3.0, 1 for 1.4.1 and 2 for 1.5.0.
    function deploy(uint256 release) internal returns (address safe) {
        string memory name = release == 0 ? "GnosisSafe" : "Safe";
        address singleton = _deploy(release, "", name, "");
        safe = _deploy(release, "proxies/", string.concat(name, "Proxy"), abi.encode(singleton));
        address handler = _deploy(release, "handler/", "CompatibilityFallbackHandler", "");
        address[] memory cosigners = new address[](3);
        (cosigners[0], cosigners[1], cosigners[2]) = (vm.addr(FIRST), vm.addr(SECOND), vm.addr(THIRD));
        string memory setup = "setup(address[],uint256,address,bytes,address,address,uint256,address)";
        Deploy.call(safe, abi.encodeWithSignature(setup, cosigners, 2, 0, "", handler, 0, 0, 0));
    }

    /// @notice A transaction of the Safe's own.
    function execute(address safe, address target, bytes memory data) internal {
        bytes32 hash = bytes32(_transact(safe, "getTransactionHash", "uint256)", _hashing(safe, target, data)));
        bytes memory signatures = sign(FIRST, SECOND, hash);
        uint256[6] memory defaults;
        _transact(safe, "execTransaction", "bytes)", abi.encode(target, 0, data, defaults, signatures));
    }

    /// @notice Two co-signers sign each part as text.
    function signParts(uint256 a, uint256 b, string[] memory parts) internal pure returns (bytes[] memory signatures) {
        signatures = new bytes[](parts.length);
        for (uint256 i; i < parts.length; ++i) {
            signatures[i] = sign(a, b, ECDSA.toEthSignedMessageHash(bytes(parts[i])));
        }
    }

    /// @notice What the Safe's ERC-1271 accepts for the text: signatures over its own wrapping of the hash.
    function signAsWallet(address safe, string memory text) internal view returns (bytes memory) {
        bytes32 message = keccak256(abi.encode(ECDSA.toEthSignedMessageHash(bytes(text))));
        bytes32 fields = keccak256(abi.encode(keccak256("SafeMessage(bytes message)"), message));
        return sign(FIRST, SECOND, keccak256(bytes.concat("\x19\x01", IRealSafe(safe).domainSeparator(), fields)));
    }

    function sign(uint256 a, uint256 b, bytes32 hash) internal pure returns (bytes memory) {
        return bytes.concat(_sign(a, hash), _sign(b, hash));
    }

    function _sign(uint256 key, bytes32 hash) private pure returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, hash);
        return abi.encodePacked(r, s, v);
    }

    function _hashing(address safe, address target, bytes memory data) private view returns (bytes memory) {
        uint256[6] memory defaults;
        return abi.encode(target, 0, data, defaults, IRealSafe(safe).nonce());
    }

    function _transact(address safe, string memory name, string memory last, bytes memory args)
        private
        returns (bytes memory)
    {
        return Deploy.call(safe, bytes.concat(bytes4(keccak256(bytes(string.concat(name, TRANSACTION, last)))), args));
    }

    function _deploy(uint256 release, string memory folder, string memory name, bytes memory args)
        private
        returns (address)
    {
        string[3] memory packages =
            ["@gnosis.pm/safe-contracts", "@safe-global/safe-contracts", "@safe-global/safe-smart-account"];
        string memory file = string.concat(folder, name, ".sol/", name, ".json");
        return Deploy.npm(string.concat(packages[release], "/build/artifacts/contracts/", file), args);
    }
}
