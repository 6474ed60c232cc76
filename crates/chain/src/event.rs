//! An account's events.

use alloy::primitives::{Address, LogData, U256};
use alloy::sol_types::SolEventInterface;

use crate::abi::AgentAccount::{AgentAccountEvents as AccountEvents, Approved};
/// What an agent's call did.
pub use crate::abi::Operation;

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
            AccountEvents::Approved(Approved { approval, .. }) => Self::Approved {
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
            AccountEvents::ApprovalUsed(_) | AccountEvents::WithdrawalFailed(_) => return None,
        })
    }
}
