//! What an owner's transaction does: the one place where it becomes bytes, and bytes become it again.

use std::ops::Range;

use alloy::primitives::aliases::U40;
use alloy::primitives::{Address, B256, Bytes, U256};
use alloy::sol_types::{SolCall, SolEvent, SolInterface};
use jiff::Timestamp;

use crate::abi::{self, AgentAccount, Erc20, Hub, Hub::HubCalls};
use crate::contracts::DEPLOYER;
use crate::terms::{seconds, timestamp};
use crate::{Call, Contract, Contracts, Pins, Receipt, Terms};

/// The network's coin, by where it ends up.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Funds {
    pub account: U256,
    pub agent_gas: U256,
    pub deposit: U256,
}

impl Funds {
    pub fn total(self) -> U256 {
        self.account.saturating_add(self.agent_gas).saturating_add(self.deposit)
    }

    pub(crate) fn within(total: U256, agent_gas: U256, deposit: U256) -> Option<Self> {
        Some(Self { account: total.checked_sub(agent_gas)?.checked_sub(deposit)?, agent_gas, deposit })
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Rotation {
    pub account: Address,
    pub signer: Address,
    /// Takes effect only if the account is still at `version`. The new key does regardless.
    pub unfreeze: bool,
    pub version: u64,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Act {
    Deploy(Contract),
    Create {
        salt: B256,
        signer: Address,
        /// Joins the owner's guardians.
        guardian: Option<Address>,
        terms: Terms,
        funds: Funds,
    },
    Fund {
        account: Address,
        funds: Funds,
    },
    /// A plain transfer of the network's coin (the zero address) or of a token.
    Send {
        asset: Address,
        to: Address,
        amount: U256,
    },
    /// Also renews the gas budget.
    SetLimits {
        account: Address,
        version: u64,
        terms: Terms,
    },
    /// The versions' sum pins every account as the owner saw it.
    SetRecipients {
        accounts: Vec<Address>,
        version_sum: u64,
        recipients: Vec<Address>,
    },
    /// Each account, with the version at which the owner saw it.
    RenewGasBudget(Vec<(Address, u64)>),
    Approve {
        account: Address,
        version: u64,
        asset: Address,
        party: Address,
        amount: u128,
        until: Timestamp,
    },
    Rotate(Vec<Rotation>),
    /// Each account, with the version at which the owner saw it.
    Unfreeze(Vec<(Address, u64)>),
    SetGuardians(Vec<Address>),
    /// With `sweep`, then withdraws the coin, the deposit and those tokens.
    Revoke {
        accounts: Vec<Address>,
        sweep: Option<Vec<Address>>,
    },
    Withdraw {
        accounts: Vec<Address>,
        tokens: Vec<Address>,
    },
    WithdrawPositions {
        account: Address,
        collection: Address,
        ids: Vec<U256>,
    },
    /// For an account of another kind, whose own crate encodes and decodes it; and for what only version 2 takes.
    Foreign(Call),
}

impl Act {
    /// A revocation or withdrawal for only a range of its accounts. `None` if it has no such range.
    pub fn page(&self, range: Option<&Range<usize>>) -> Option<Self> {
        let mut act = self.clone();
        if let (Self::Revoke { accounts, .. } | Self::Withdraw { accounts, .. }, Some(range)) =
            (&mut act, range)
        {
            *accounts = accounts.get(range.clone())?.to_vec();
        }
        Some(act)
    }
}

impl Contracts {
    pub fn encode(&self, act: &Act) -> Call {
        if let Some(call) = self.encode_second(act, &Pins::default()) {
            return call;
        }
        let to_hub = |value, data: Vec<u8>| Call { to: self.hub.address, value, data: data.into() };
        match act.clone() {
            Act::Foreign(call) => call,
            Act::Deploy(contract) => Call { to: DEPLOYER, value: U256::ZERO, data: contract.deployment },
            Act::Create { salt, signer, guardian, terms: Terms { base: permission, .. }, funds } => {
                let (agent_gas, deposit) = (funds.agent_gas, funds.deposit);
                to_hub(
                    funds.total(),
                    Hub::createCall::new((
                        salt,
                        signer,
                        guardian.unwrap_or_default(),
                        permission,
                        agent_gas,
                        deposit,
                    ))
                    .abi_encode(),
                )
            }
            Act::Fund { account, funds } => to_hub(
                funds.total(),
                Hub::fundCall::new((account, funds.agent_gas, funds.deposit)).abi_encode(),
            ),
            Act::Send { asset: Address::ZERO, to, amount } => Call { to, value: amount, data: Bytes::new() },
            Act::Send { asset, to, amount } => Call {
                to: asset,
                value: U256::ZERO,
                data: Erc20::transferCall { to, amount }.abi_encode().into(),
            },
            Act::SetLimits { account, version, terms: Terms { base: permission, .. } } => {
                let version = U40::saturating_from(version);
                let changes = vec![abi::LimitChange { account, version, permission, renewGasBudget: true }];
                to_hub(U256::ZERO, Hub::setLimitsCall { changes }.abi_encode())
            }
            Act::Approve { account, version, asset, party, amount, until } => {
                let version = U40::saturating_from(version);
                let approval = abi::Approval {
                    asset,
                    counterparty: party,
                    maxAmount: amount,
                    validUntil: seconds(until),
                };
                to_hub(U256::ZERO, Hub::approveCall { account, version, approval }.abi_encode())
            }
            Act::Rotate(rotations) => {
                let encode = |Rotation { account, signer, unfreeze, version }| abi::Rotation {
                    account,
                    signer,
                    unfreeze,
                    version: U40::saturating_from(version),
                };
                to_hub(
                    U256::ZERO,
                    Hub::rotateCall { rotations: rotations.into_iter().map(encode).collect() }.abi_encode(),
                )
            }
            Act::Unfreeze(accounts) => {
                to_hub(U256::ZERO, Hub::unfreezeCall { accounts: pinned(accounts) }.abi_encode())
            }
            Act::RenewGasBudget(accounts) => {
                to_hub(U256::ZERO, Hub::renewGasBudgetCall { accounts: pinned(accounts) }.abi_encode())
            }
            Act::SetRecipients { accounts, version_sum, recipients } => {
                let call =
                    Hub::setRecipientsCall { accounts, versionSum: U256::from(version_sum), recipients };
                to_hub(U256::ZERO, call.abi_encode())
            }
            Act::SetGuardians(guardians) => {
                to_hub(U256::ZERO, Hub::setGuardiansCall { guardians }.abi_encode())
            }
            Act::Revoke { accounts, sweep } => {
                let call =
                    Hub::revokeCall { accounts, sweep: sweep.is_some(), tokens: sweep.unwrap_or_default() };
                to_hub(U256::ZERO, call.abi_encode())
            }
            Act::Withdraw { accounts, tokens } => {
                to_hub(U256::ZERO, Hub::withdrawCall { accounts, tokens }.abi_encode())
            }
            Act::WithdrawPositions { account, collection, ids } => {
                to_hub(U256::ZERO, Hub::withdrawNftsCall { account, collection, ids }.abi_encode())
            }
        }
    }

    /// `None` unless the act encodes to exactly this call, so that no byte goes unexplained.
    pub fn decode(&self, call: &Call) -> Option<Act> {
        if let Some(act) = self.decode_second(call) {
            return Some(act);
        }
        let act = if call.to == DEPLOYER {
            Act::Deploy(
                self.to_deploy().into_iter().find(|contract| contract.deployment == call.data)?.clone(),
            )
        } else if call.to == self.hub.address {
            // Version 2 has no approval that names no action.
            decode_order(call).filter(|act| self.parts().is_none() || !matches!(act, Act::Approve { .. }))?
        } else if call.data.is_empty() {
            Act::Send { asset: Address::ZERO, to: call.to, amount: call.value }
        } else {
            let Erc20::transferCall { to, amount } = SolCall::abi_decode(&call.data).ok()?;
            Act::Send { asset: call.to, to, amount }
        };
        (self.encode(&act) == *call).then_some(act)
    }
}

fn pinned(accounts: Vec<(Address, u64)>) -> Vec<abi::AccountAt> {
    let pin =
        |(account, version): (_, u64)| abi::AccountAt { account, version: U40::saturating_from(version) };
    accounts.into_iter().map(pin).collect()
}

fn unpinned(accounts: &[abi::AccountAt]) -> Vec<(Address, u64)> {
    accounts.iter().map(|it| (it.account, it.version.to())).collect()
}

fn decode_order(call: &Call) -> Option<Act> {
    Some(match HubCalls::abi_decode(&call.data).ok()? {
        HubCalls::create(order) => Act::Create {
            salt: order.salt,
            signer: order.signer,
            guardian: Some(order.guardian).filter(|guardian| !guardian.is_zero()),
            terms: order.permission.into(),
            funds: Funds::within(call.value, order.agentGas, order.deposit)?,
        },
        HubCalls::fund(order) => Act::Fund {
            account: order.account,
            funds: Funds::within(call.value, order.agentGas, order.deposit)?,
        },
        HubCalls::setLimits(order) => {
            let change = order.changes.into_iter().next()?;
            Act::SetLimits {
                account: change.account,
                version: change.version.to(),
                terms: change.permission.into(),
            }
        }
        HubCalls::approve(Hub::approveCall { account, version, approval }) => Act::Approve {
            account,
            version: version.to(),
            asset: approval.asset,
            party: approval.counterparty,
            amount: approval.maxAmount,
            until: timestamp(U256::from(approval.validUntil)),
        },
        HubCalls::revoke(order) => {
            Act::Revoke { accounts: order.accounts, sweep: order.sweep.then_some(order.tokens) }
        }
        HubCalls::withdraw(order) => Act::Withdraw { accounts: order.accounts, tokens: order.tokens },
        HubCalls::withdrawNfts(order) => {
            Act::WithdrawPositions { account: order.account, collection: order.collection, ids: order.ids }
        }
        HubCalls::rotate(order) => {
            let decode = |abi::Rotation { account, signer, unfreeze, version }| Rotation {
                account,
                signer,
                unfreeze,
                version: version.to(),
            };
            Act::Rotate(order.rotations.into_iter().map(decode).collect())
        }
        HubCalls::unfreeze(order) => Act::Unfreeze(unpinned(&order.accounts)),
        HubCalls::renewGasBudget(order) => Act::RenewGasBudget(unpinned(&order.accounts)),
        HubCalls::setRecipients(order) => Act::SetRecipients {
            accounts: order.accounts,
            version_sum: order.versionSum.try_into().ok()?,
            recipients: order.recipients,
        },
        HubCalls::setGuardians(order) => Act::SetGuardians(order.guardians),
        _ => return None,
    })
}

impl Receipt {
    /// Whether `token` reported anything arriving at `to`. Some tokens fail without reverting.
    pub fn delivered(&self, token: Address, to: Address) -> bool {
        self.events::<Erc20::Transfer>(token).any(|transfer| transfer.to == to && !transfer.amount.is_zero())
    }

    /// The assets that a withdrawal had to leave in `account`. The EntryPoint stands for the deposit.
    pub fn left_behind(&self, account: Address) -> Vec<Address> {
        self.events::<AgentAccount::WithdrawalFailed>(account).map(|failure| failure.asset).collect()
    }

    /// Whether the hub passed over `account`, as it does with one that isn't the sender's.
    pub fn skipped(&self, contracts: &Contracts, account: Address) -> bool {
        self.events::<Hub::Skipped>(contracts.hub.address).any(|skipped| skipped.account == account)
    }

    /// Whether the hub left `account` frozen, as it had changed since the order was planned.
    pub fn left_frozen(&self, contracts: &Contracts, account: Address) -> bool {
        self.events::<Hub::LeftFrozen>(contracts.hub.address).any(|left| left.account == account)
    }

    /// Whether the agent key's code refused the gas that `account` sent it.
    pub fn left_key_unpaid(&self, account: Address) -> bool {
        self.events::<abi::v2::AgentAccount::KeyNotPaid>(account).next().is_some()
    }

    pub(crate) fn events<E: SolEvent>(&self, source: Address) -> impl Iterator<Item = E> {
        self.logs
            .iter()
            .filter(move |log| log.address == source)
            .filter_map(|log| E::decode_log_data(log).ok())
    }
}
