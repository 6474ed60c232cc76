//! Our contracts' interfaces, which `build.rs` generates, and the parts of other contracts' that the app uses.
#![allow(unreachable_pub, missing_debug_implementations, reason = "sol! makes every item public")]

mod revert;
mod symbol;

use alloy::sol;

pub use self::AgentAccount::{Operation, Rule};
pub(crate) use self::Hub::{
    AccountAt, Approval, AssetLimit, LimitChange, Permission, Rotation, Statement, Venue, VenueKind,
};
pub(crate) use self::revert::revert_reason;
pub(crate) use self::symbol::SymbolCall;

// `Hub`, `AgentAccount` and `Statements`, each with the types that it names.
include!(concat!(env!("OUT_DIR"), "/v1.rs"));

pub(crate) mod v2 {
    include!(concat!(env!("OUT_DIR"), "/v2.rs"));
}

sol! {
    interface Erc20 {
        function symbol() external view returns (string);
        function decimals() external view returns (uint8);
        function balanceOf(address holder) external view returns (uint256);
        function transfer(address to, uint256 amount) external returns (bool);

        event Transfer(address indexed from, address indexed to, uint256 amount);
    }

    /// A symbol as the hub reads it, word by word.
    interface RawToken {
        function symbol() external view returns (uint256 offset, uint256 length, bytes32 start);
    }

    interface PriceFeed {
        function latestRoundData()
            external view returns (uint80 round, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredIn);
    }

    interface UniswapPeriphery {
        function factory() external view returns (address);
        function balanceOf(address holder) external view returns (uint256);
        function tokenOfOwnerByIndex(address holder, uint256 index) external view returns (uint256);
    }

    interface AavePool {
        function getReservesList() external view returns (address[]);
        /// The reserve's first eight fields, and then its aToken.
        function getReserveData(address asset) external view returns (uint256[8] before, address aToken);
    }

    interface GasPriceOracle {
        function getL1Fee(bytes data) external view returns (uint256);
        function getL1FeeUpperBound(uint256 size) external view returns (uint256);
        function getOperatorFee(uint256 gasUsed) external view returns (uint256);
    }
}

#[cfg(test)]
mod tests;
