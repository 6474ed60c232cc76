//! An account's events.

use alloy::primitives::{Address, LogData, U256};
use alloy::sol_types::SolEventInterface;

pub(crate) use self::abi::Account::Frozen;
use self::abi::Account::{self, AccountEvents};
pub use self::abi::Operation;
pub(crate) use self::abi::usageOfCall;

#[allow(unreachable_pub, missing_debug_implementations, reason = "sol! makes every item public")]
mod abi {
    alloy::sol! {
        /// What an agent's call did.
        #[derive(Debug, PartialEq, Eq)]
        enum Operation { Pay, Approve, Deposit, Wrap, Unwrap, Swap, AddLiquidity, ManagePosition, Supply, Redeem }

        struct Approval { address asset; address counterparty; uint128 maxAmount; uint40 validUntil; }

        function usageOf(address asset) returns (uint96 today, uint32 countToday, uint96 total);

        interface Account {
            event Acted(
                Operation operation,
                address indexed counterparty,
                address indexed asset0,
                uint256 amount0,
                address asset1,
                uint256 amount1
            );
            event LimitsSet(uint40 version, address permissionData);
            event SignerSet(uint40 version, address indexed signer);
            event GasBudgetRenewed(uint40 version);
            event GasFunded(address indexed signer, uint256 agentGas, uint256 deposit);
            event Approved(uint40 version, Approval approval);
            event NftWithdrawn(address indexed collection, uint256 id);
            event Frozen(uint40 version);
            event Unfrozen(uint40 version);
            event Revoked(uint40 version);
            event Withdrawn(address indexed asset, uint256 amount);
        }
    }
}

#[derive(Clone, Debug)]
pub enum Event {
    /// `spent` has each asset that left, with its amount.
    Acted {
        operation: Operation,
        party: Address,
        spent: Vec<(Address, U256)>,
    },
    /// With the agent's first key.
    Created(Address),
    LimitsSet,
    GasBudgetRenewed,
    GasFunded {
        key: U256,
        deposit: U256,
    },
    Approved {
        asset: Address,
        amount: U256,
        party: Address,
    },
    NftWithdrawn {
        collection: Address,
        id: U256,
    },
    KeySet(Address),
    Frozen,
    Unfrozen,
    Revoked,
    /// The EntryPoint stands for the deposit.
    Withdrawn {
        asset: Address,
        amount: U256,
    },
}

impl Event {
    /// `None` for a log that tells an owner nothing of its own.
    pub(crate) fn decode(log: &LogData) -> Option<Self> {
        Some(match AccountEvents::decode_raw_log(log.topics(), &log.data).ok()? {
            AccountEvents::Acted(acted) => {
                let spent = [(acted.asset0, acted.amount0), (acted.asset1, acted.amount1)].into_iter();
                let spent = spent.filter(|(_, amount)| !amount.is_zero()).collect();
                Self::Acted { operation: acted.operation, party: acted.counterparty, spent }
            }
            AccountEvents::SignerSet(set) if set.version.is_zero() => Self::Created(set.signer),
            AccountEvents::SignerSet(set) => Self::KeySet(set.signer),
            AccountEvents::LimitsSet(set) if set.version.is_zero() => return None,
            AccountEvents::LimitsSet(_) => Self::LimitsSet,
            AccountEvents::GasBudgetRenewed(_) => Self::GasBudgetRenewed,
            AccountEvents::GasFunded(funded) => {
                Self::GasFunded { key: funded.agentGas, deposit: funded.deposit }
            }
            AccountEvents::Approved(Account::Approved { approval, .. }) => Self::Approved {
                asset: approval.asset,
                amount: U256::from(approval.maxAmount),
                party: approval.counterparty,
            },
            AccountEvents::Frozen(_) => Self::Frozen,
            AccountEvents::Unfrozen(_) => Self::Unfrozen,
            AccountEvents::Revoked(_) => Self::Revoked,
            AccountEvents::Withdrawn(withdrawn) => {
                Self::Withdrawn { asset: withdrawn.asset, amount: withdrawn.amount }
            }
            AccountEvents::NftWithdrawn(nft) => Self::NftWithdrawn { collection: nft.collection, id: nft.id },
        })
    }
}

#[cfg(test)]
mod tests {
    use alloy_json_abi::JsonAbi;

    use super::*;

    #[test]
    fn the_events_match_the_compiled_account() {
        let artifact = include_str!("../../../contracts/releases/v1/AgentAccount.json");
        let artifact: serde_json::Value = serde_json::from_str(artifact).unwrap();
        let abi: JsonAbi = serde_json::from_str(&artifact["abi"].to_string()).unwrap();
        for ours in AccountEvents::SELECTORS {
            assert!(abi.events().any(|event| event.selector() == ours));
        }
    }
}
