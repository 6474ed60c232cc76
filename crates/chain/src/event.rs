//! An account's events.

use alloy::primitives::{Address, LogData, U256};
use alloy::sol_types::{SolEvent, SolEventInterface};

use crate::abi::AgentAccount::{AgentAccountEvents as AccountEvents, Approved};
/// What an agent's call did.
pub use crate::abi::Operation;
use crate::abi::v2;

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
        // Version 2 adds an operation to this one, and more fields to an approval.
        if let Ok(acted) = v2::AgentAccount::Acted::decode_log_data(log) {
            let spent = [(acted.asset0, acted.amount0), (acted.asset1, acted.amount1)].into_iter();
            let spent = spent.filter(|(_, amount)| !amount.is_zero()).collect();
            return Some(Self::Acted {
                operation: operation_of(acted.operation as u8),
                party: acted.counterparty,
                spent,
            });
        }
        if let Ok(v2::AgentAccount::Approved { approval, .. }) = SolEvent::decode_log_data(log) {
            let amount = U256::from(approval.maxAmount);
            return Some(Self::Approved { asset: approval.asset, amount, party: approval.counterparty });
        }
        Some(match AccountEvents::decode_raw_log(log.topics(), &log.data).ok()? {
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
            AccountEvents::Acted(_) | AccountEvents::ApprovalUsed(_) | AccountEvents::WithdrawalFailed(_) => {
                return None;
            }
        })
    }
}

/// A book of cheques is billed, held and listed as a payment.
pub(crate) fn operation_of(number: u8) -> Operation {
    let is_cheques = number == v2::AgentAccount::Operation::Cheques as u8;
    if is_cheques { Operation::Pay } else { number.try_into().unwrap_or(Operation::__Invalid) }
}
