//! Acts as version 2 takes them, and those that only it has.

use alloy::primitives::aliases::U40;
use alloy::primitives::{Address, Bytes, U256};
use alloy::sol_types::{SolCall, SolInterface};
use jiff::Timestamp;

use super::{Known, Member, UnknownCode};
use crate::abi::v2::AgentAccount::executeAsOwnerCall;
use crate::abi::v2::Hub::{self, HubCalls};
use crate::abi::v2::Stops::stopCall;
use crate::terms::{seconds, timestamp};
use crate::{Act, Call, Contracts, Funds, Operation, Rotation};

/// What version 2 has an act name, so that it can't be held back and used after the owner has changed their mind.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pins {
    /// The owner's, for a creation or a funding.
    pub epoch: u64,
    /// The version of the list of guardians.
    pub guardians: u64,
    /// The present key of each account that is rotated, in order.
    pub replaced: Vec<Address>,
}

/// The one kind of action that an approval is for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Purpose {
    pub operation: Operation,
    /// By a swap. Zero for any other operation.
    pub bought: Address,
}

/// Each travels as an [`Act::Foreign`]. A `version` is the account's, or else [`super::OwnerState::team_version`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum LaterAct {
    Approve {
        account: Address,
        version: u64,
        asset: Address,
        party: Address,
        amount: u128,
        until: Timestamp,
        purpose: Purpose,
    },
    Trust {
        epoch: u64,
        codes: Vec<UnknownCode>,
    },
    WithdrawAmount {
        account: Address,
        asset: Address,
        amount: U256,
    },
    /// To the account itself, so it has no statement.
    ExecuteAsOwner {
        account: Address,
        call: Call,
    },
    /// The accounts are the old hub's.
    Migrate {
        epoch: u64,
        accounts: Vec<Address>,
    },
    /// It has no statement.
    EnrollSafe(bool),
    SetMember {
        version: u64,
        member: Member,
    },
    RemoveMember(Address),
    /// Zero is none.
    SetRecovery {
        version: u64,
        recovery: Address,
    },
    NameHeir {
        version: u64,
        heir: Address,
    },
    Recover {
        owner: Address,
        heir: Address,
    },
    AcceptOwnership {
        owner: Address,
    },
    CancelSuccession,
    /// Anyone may send it.
    HandOver {
        owner: Address,
        count: U256,
    },
    /// A guardian's stop of all the owner's agents, sent to the stop itself. It has no statement.
    StopFor {
        owner: Address,
    },
}

fn serial(number: u64) -> U40 {
    U40::saturating_from(number)
}

impl Contracts {
    /// The act as this hub takes it. Only version 2 has a use for `pins`.
    pub fn pinned(&self, act: Act, pins: &Pins) -> Act {
        self.encode_second(&act, pins).map_or(act, Act::Foreign)
    }

    pub fn later(&self, act: &LaterAct) -> Act {
        Act::Foreign(self.encode_later(act))
    }

    pub fn encode_later(&self, act: &LaterAct) -> Call {
        let data = match act.clone() {
            LaterAct::Approve { account, version, asset, party, amount, until, purpose } => {
                let approval = Hub::Approval {
                    asset,
                    counterparty: party,
                    maxAmount: amount,
                    validUntil: seconds(until),
                    operation: (purpose.operation as u8).try_into().unwrap_or(Hub::Operation::__Invalid),
                    bought: purpose.bought,
                };
                Hub::approveCall { account, version: serial(version), approval }.abi_encode()
            }
            LaterAct::Trust { epoch, codes } => {
                Hub::trustCall { epoch: serial(epoch), codes: codes.into_iter().map(|it| it.0).collect() }
                    .abi_encode()
            }
            LaterAct::WithdrawAmount { account, asset, amount } => {
                Hub::withdrawAmountCall { account, asset, amount }.abi_encode()
            }
            LaterAct::ExecuteAsOwner { account, call: Call { to, value, data } } => {
                let data = executeAsOwnerCall { target: to, value, data }.abi_encode().into();
                return Call { to: account, value: U256::ZERO, data };
            }
            LaterAct::Migrate { epoch, accounts } => {
                Hub::migrateCall { epoch: serial(epoch), accounts }.abi_encode()
            }
            LaterAct::EnrollSafe(is_safe) => Hub::enrollSafeCall::new((is_safe,)).abi_encode(),
            LaterAct::SetMember { version, member: Member { key, asset, per_approval, daily } } => {
                let member = Hub::Member {
                    key,
                    asset,
                    maxPerTx: per_approval.saturating_to(),
                    maxDaily: daily.saturating_to(),
                };
                Hub::setMemberCall { version: serial(version), member }.abi_encode()
            }
            LaterAct::RemoveMember(key) => Hub::removeMemberCall { key }.abi_encode(),
            LaterAct::SetRecovery { version, recovery } => {
                Hub::setRecoveryCall { version: serial(version), recovery }.abi_encode()
            }
            LaterAct::NameHeir { version, heir } => {
                Hub::nameHeirCall { version: serial(version), heir }.abi_encode()
            }
            LaterAct::Recover { owner, heir } => Hub::recoverCall { owner, heir }.abi_encode(),
            LaterAct::AcceptOwnership { owner } => Hub::acceptOwnershipCall { owner }.abi_encode(),
            LaterAct::CancelSuccession => Hub::cancelSuccessionCall {}.abi_encode(),
            LaterAct::HandOver { owner, count } => Hub::handOverCall { owner, count }.abi_encode(),
            LaterAct::StopFor { owner } => {
                let (to, data) = (self.stops().unwrap_or(self.hub.address), stopCall { owner }.abi_encode());
                return Call { to, value: U256::ZERO, data: data.into() };
            }
        };
        Call { to: self.hub.address, value: U256::ZERO, data: data.into() }
    }

    /// `None` unless the act encodes to exactly this call.
    pub fn decode_later(&self, call: &Call) -> Option<LaterAct> {
        self.parts()?;
        let act = if call.to == self.hub.address {
            later_order(HubCalls::abi_decode(&call.data).ok()?)?
        } else if Some(call.to) == self.stops() {
            LaterAct::StopFor { owner: stopCall::abi_decode(&call.data).ok()?.owner }
        } else {
            let executeAsOwnerCall { target, value, data } = SolCall::abi_decode(&call.data).ok()?;
            LaterAct::ExecuteAsOwner { account: call.to, call: Call { to: target, value, data } }
        };
        (self.encode_later(&act) == *call).then_some(act)
    }

    /// `None` for an act that this hub takes as version 1 does.
    pub(crate) fn encode_second(&self, act: &Act, pins: &Pins) -> Option<Call> {
        let (known, epoch) = (&self.parts()?.known, serial(pins.epoch));
        let (value, data) = match act {
            &Act::Create { salt, signer, guardian, ref terms, funds } => {
                let (guardian, permission) = (guardian.unwrap_or_default(), known.permission(terms));
                let arguments = (epoch, salt, signer, guardian, permission, funds.agent_gas, funds.deposit);
                (funds.total(), Hub::createCall::new(arguments).abi_encode())
            }
            &Act::Fund { account, funds } => (
                funds.total(),
                Hub::fundCall::new((epoch, account, funds.agent_gas, funds.deposit)).abi_encode(),
            ),
            &Act::SetLimits { account, version, ref terms } => {
                let (version, permission) = (serial(version), known.permission(terms));
                let changes = vec![Hub::LimitChange { account, version, permission, renewGasBudget: true }];
                (U256::ZERO, Hub::setLimitsCall { changes }.abi_encode())
            }
            Act::Rotate(rotations) => {
                let rotation = |(index, it): (usize, &Rotation)| Hub::Rotation {
                    account: it.account,
                    replaced: pins.replaced.get(index).copied().unwrap_or_default(),
                    signer: it.signer,
                    unfreeze: it.unfreeze,
                    // It matters to an unfreezing only, and a sentence is shorter without it.
                    version: serial(if it.unfreeze { it.version } else { 0 }),
                };
                (
                    U256::ZERO,
                    Hub::rotateCall { rotations: rotations.iter().enumerate().map(rotation).collect() }
                        .abi_encode(),
                )
            }
            Act::SetGuardians(guardians) => {
                let call =
                    Hub::setGuardiansCall { version: serial(pins.guardians), guardians: guardians.clone() };
                (U256::ZERO, call.abi_encode())
            }
            _ => return None,
        };
        Some(Call { to: self.hub.address, value, data: data.into() })
    }

    /// `None` unless the act, with some pins, encodes to exactly this call.
    pub(crate) fn decode_second(&self, call: &Call) -> Option<Act> {
        let (act, pins) = pinned_order(&self.parts()?.known, call)?;
        (self.encode_second(&act, &pins)? == *call).then_some(act)
    }

    /// A creation or a funding, as it would be in that epoch of its owner's. `None` for any other order.
    pub fn in_epoch(&self, order: &[u8], epoch: u64) -> Option<Bytes> {
        self.parts()?;
        let epoch = serial(epoch);
        match HubCalls::abi_decode(order).ok()? {
            HubCalls::create(order) => Some(Hub::createCall { epoch, ..order }.abi_encode().into()),
            HubCalls::fund(order) => Some(Hub::fundCall { epoch, ..order }.abi_encode().into()),
            _ => None,
        }
    }

    /// What the account pays out of its own balance when this order is relayed.
    pub(crate) fn second_value(order: &[u8]) -> Option<U256> {
        match HubCalls::abi_decode(order).ok()? {
            HubCalls::create(order) => order.agentGas.checked_add(order.deposit),
            HubCalls::fund(order) => order.agentGas.checked_add(order.deposit),
            _ => Some(U256::ZERO),
        }
    }
}

fn pinned_order(known: &Known, call: &Call) -> Option<(Act, Pins)> {
    let mut pins = Pins::default();
    let act = match HubCalls::abi_decode(&call.data).ok()? {
        HubCalls::create(order) => {
            pins.epoch = order.epoch.to();
            Act::Create {
                salt: order.salt,
                signer: order.signer,
                guardian: Some(order.guardian).filter(|guardian| !guardian.is_zero()),
                terms: known.terms(order.permission),
                funds: Funds::within(call.value, order.agentGas, order.deposit)?,
            }
        }
        HubCalls::fund(order) => {
            pins.epoch = order.epoch.to();
            Act::Fund {
                account: order.account,
                funds: Funds::within(call.value, order.agentGas, order.deposit)?,
            }
        }
        HubCalls::setLimits(order) => {
            let change = order.changes.into_iter().next()?;
            Act::SetLimits {
                account: change.account,
                version: change.version.to(),
                terms: known.terms(change.permission),
            }
        }
        HubCalls::rotate(order) => {
            pins.replaced = order.rotations.iter().map(|it| it.replaced).collect();
            let rotation = |it: &Hub::Rotation| Rotation {
                account: it.account,
                signer: it.signer,
                unfreeze: it.unfreeze,
                version: it.version.to(),
            };
            Act::Rotate(order.rotations.iter().map(rotation).collect())
        }
        HubCalls::setGuardians(order) => {
            pins.guardians = order.version.to();
            Act::SetGuardians(order.guardians)
        }
        _ => return None,
    };
    Some((act, pins))
}

fn later_order(order: HubCalls) -> Option<LaterAct> {
    Some(match order {
        HubCalls::approve(Hub::approveCall { account, version, approval }) => LaterAct::Approve {
            account,
            version: version.to(),
            asset: approval.asset,
            party: approval.counterparty,
            amount: approval.maxAmount,
            until: timestamp(U256::from(approval.validUntil)),
            purpose: Purpose {
                operation: (approval.operation as u8).try_into().ok()?,
                bought: approval.bought,
            },
        },
        HubCalls::trust(it) => {
            LaterAct::Trust { epoch: it.epoch.to(), codes: it.codes.into_iter().map(UnknownCode).collect() }
        }
        HubCalls::withdrawAmount(Hub::withdrawAmountCall { account, asset, amount }) => {
            LaterAct::WithdrawAmount { account, asset, amount }
        }
        HubCalls::migrate(it) => LaterAct::Migrate { epoch: it.epoch.to(), accounts: it.accounts },
        HubCalls::enrollSafe(it) => LaterAct::EnrollSafe(it.isSafe),
        HubCalls::setMember(it) => {
            LaterAct::SetMember { version: it.version.to(), member: Member::of(&it.member) }
        }
        HubCalls::removeMember(it) => LaterAct::RemoveMember(it.key),
        HubCalls::setRecovery(it) => {
            LaterAct::SetRecovery { version: it.version.to(), recovery: it.recovery }
        }
        HubCalls::nameHeir(it) => LaterAct::NameHeir { version: it.version.to(), heir: it.heir },
        HubCalls::recover(it) => LaterAct::Recover { owner: it.owner, heir: it.heir },
        HubCalls::acceptOwnership(it) => LaterAct::AcceptOwnership { owner: it.owner },
        HubCalls::cancelSuccession(_) => LaterAct::CancelSuccession,
        HubCalls::handOver(it) => LaterAct::HandOver { owner: it.owner, count: it.count },
        _ => return None,
    })
}
