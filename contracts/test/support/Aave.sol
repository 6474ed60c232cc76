// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

import {Deploy} from "./Deploy.sol";

/// @notice Sets up the real Aave v3 with one reserve of six decimals.
library Aave {
    struct Reserve {
        address aTokenImpl;
        address stableDebtTokenImpl;
        address variableDebtTokenImpl;
        uint8 underlyingAssetDecimals;
        address interestRateStrategyAddress;
        address underlyingAsset;
        address treasury;
        address incentivesController;
        string aTokenName;
        string aTokenSymbol;
        string variableDebtTokenName;
        string variableDebtTokenSymbol;
        string stableDebtTokenName;
        string stableDebtTokenSymbol;
        bytes params;
    }

    function open(address asset) internal returns (address pool, address aToken) {
        address me = address(this);
        address provider = _deploy("configuration", "PoolAddressesProvider", abi.encode("test", me));
        _set(provider, "setACLAdmin(address)", me);
        address acl = _deploy("configuration", "ACLManager", abi.encode(provider));
        _set(provider, "setACLManager(address)", acl);
        _set(acl, "addPoolAdmin(address)", me);
        _set(provider, "setPoolImpl(address)", Deploy.fromHex(_linkedPool(), abi.encode(provider)));
        string memory configurator = _link(_hex("pool", "PoolConfigurator"), "ConfiguratorLogic");
        _set(provider, "setPoolConfiguratorImpl(address)", Deploy.fromHex(configurator, ""));
        pool = _get(provider, "getPool()");
        _addReserve(provider, pool, asset);
        bytes memory reserve = Deploy.call(pool, abi.encodeWithSignature("getReserveData(address)", asset));
        aToken = address(uint160(abi.decode(reserve, (uint256[9]))[8]));
    }

    function _addReserve(address provider, address pool, address asset) private {
        Reserve[] memory reserves = new Reserve[](1);
        Reserve memory reserve = reserves[0];
        reserve.aTokenImpl = _deploy("tokenization", "AToken", abi.encode(pool));
        reserve.stableDebtTokenImpl = _deploy("tokenization", "StableDebtToken", abi.encode(pool));
        reserve.variableDebtTokenImpl = _deploy("tokenization", "VariableDebtToken", abi.encode(pool));
        uint256[9] memory rates;
        rates[0] = 0.8e27;
        reserve.interestRateStrategyAddress =
            _deploy("pool", "DefaultReserveInterestRateStrategy", abi.encode(provider, rates));
        (reserve.underlyingAsset, reserve.underlyingAssetDecimals) = (asset, 6);
        string memory initialize = "initReserves((address,address,address,uint8,address,address,address,address,"
            "string,string,string,string,string,string,bytes)[])";
        Deploy.call(_get(provider, "getPoolConfigurator()"), abi.encodeWithSignature(initialize, reserves));
    }

    /// @dev The libraries that supplying and withdrawing never reach are left out.
    function _linkedPool() private returns (string memory code) {
        code = _link(_link(_hex("pool", "Pool"), "PoolLogic"), "SupplyLogic");
        string[5] memory unused = ["BorrowLogic", "BridgeLogic", "EModeLogic", "FlashLoanLogic", "LiquidationLogic"];
        for (uint256 i; i < unused.length; ++i) {
            code = Deploy.link(code, _qualified(unused[i]), address(0));
        }
    }

    function _link(string memory code, string memory name) private returns (string memory) {
        return Deploy.link(code, _qualified(name), _deploy("libraries/logic", name, ""));
    }

    function _qualified(string memory name) private pure returns (string memory) {
        return string.concat("contracts/protocol/libraries/logic/", name, ".sol:", name);
    }

    function _deploy(string memory folder, string memory name, bytes memory args) private returns (address) {
        return Deploy.fromHex(_hex(folder, name), args);
    }

    function _hex(string memory folder, string memory name) private view returns (string memory) {
        return Deploy.hexOf(
            string.concat("@aave/core-v3/artifacts/contracts/protocol/", folder, "/", name, ".sol/", name, ".json")
        );
    }

    function _set(address target, string memory signature, address value) private {
        Deploy.call(target, abi.encodeWithSignature(signature, value));
    }

    function _get(address target, string memory signature) private returns (address) {
        return abi.decode(Deploy.call(target, abi.encodeWithSignature(signature)), (address));
    }
}
