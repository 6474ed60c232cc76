//! Everything that an owner signs, to bytes and back.

use aegis_chain::Call;
use alloy::primitives::{Address, B256, Bytes, U256};
use alloy::sol_types::{SolCall, SolValue};
use serde::{Deserialize, Serialize};

use crate::abi::{Bootstrap, EntryPoint, Erc20, Execution, Factory, Nexus, SessionData, SmartSession};
use crate::contracts::{VALIDATOR, account_setup};
use crate::operation::{ORDINARY_LANE, owner_nonce_key};
use crate::{Contract, ENTRY_POINT, Error, Grant, Module};

/// The module's mode for enabling sessions without asking a registry.
const WITHOUT_REGISTRY: u8 = 2;
/// ERC-7579's mode for a batch that stops at its first failure.
const BATCH: B256 = {
    let mut mode = [0; 32];
    mode[0] = 1;
    B256::new(mode)
};
/// Removing all 128 sessions of both modules by name takes under 60 KB.
const MAX_DEED_BYTES: usize = 96 * 1024;

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Deed {
    /// A plain transaction. [`crate::account_address`] says where the account will be.
    Create {
        owner: Address,
        index: u64,
    },
    /// A plain transaction, to the account's deposit for fees.
    Deposit {
        amount: U256,
    },
    Install {
        module: Module,
        first: Option<Grant>,
    },
    Enable {
        module: Module,
        grant: Grant,
        way: Way,
    },
    Remove {
        sessions: Vec<(Module, B256)>,
    },
    /// Whatever sessions these modules have by then. It also voids a signed grant or withdrawal that is waiting.
    RemoveAll {
        modules: Vec<Module>,
    },
    Withdraw(Withdrawal),
}

/// How a session gets into an installed module. [`crate::State::grant`] chooses.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Way {
    /// On the older module, this asks a registry for attestations that the account trusts.
    EnableSessions,
    /// Asks no registry, but removes the module's other sessions.
    OnInstall,
}

#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Withdrawal {
    pub to: Address,
    pub coin: U256,
    pub tokens: Vec<(Address, U256)>,
    pub deposit: U256,
}

impl Withdrawal {
    pub fn is_empty(&self) -> bool {
        self.coin.is_zero() && self.deposit.is_zero() && self.tokens.is_empty()
    }

    fn calls(&self) -> Vec<Execution> {
        let to = self.to;
        let tokens =
            self.tokens.iter().map(|&(token, amount)| call(token, &Erc20::transferCall { to, amount }));
        let deposit = call(ENTRY_POINT, &EntryPoint::withdrawToCall { to, amount: self.deposit });
        let coin = Execution { target: to, value: self.coin, data: Bytes::new() };
        let rest = [(self.deposit, deposit), (self.coin, coin)].into_iter();
        tokens.chain(rest.filter(|(amount, _)| !amount.is_zero()).map(|(_, call)| call)).collect()
    }

    fn read(calls: &[Execution]) -> Option<Self> {
        let mut found = Self::default();
        for Execution { target, value, data } in calls {
            if data.is_empty() {
                (found.to, found.coin) = (*target, *value);
            } else if let Ok(deposit) = EntryPoint::withdrawToCall::abi_decode(data) {
                (found.to, found.deposit) = (deposit.to, deposit.amount);
            } else {
                let transfer = Erc20::transferCall::abi_decode(data).ok()?;
                found.to = transfer.to;
                found.tokens.push((*target, transfer.amount));
            }
        }
        (!found.is_empty()).then_some(found)
    }
}

impl Deed {
    pub fn grant(&self) -> Option<(Module, &Grant)> {
        match self {
            Self::Install { module, first: Some(grant) } | Self::Enable { module, grant, .. } => {
                Some((*module, grant))
            }
            _ => None,
        }
    }

    /// For an operation, a call to the account whose data is the operation's.
    pub fn encode(&self, account: Address) -> Call {
        let calls = match self {
            Self::Create { owner, index } => {
                let (setup, salt) = (account_setup(*owner), U256::from(*index).into());
                let data = Factory::createAccountCall { initData: setup, salt }.abi_encode().into();
                return Call { to: Contract::Factory.address(), value: U256::ZERO, data };
            }
            Self::Deposit { amount } => {
                let data = EntryPoint::depositToCall { account }.abi_encode().into();
                return Call { to: ENTRY_POINT, value: *amount, data };
            }
            Self::Install { module, first } => {
                let data = first.as_ref().map(install_data).unwrap_or_default();
                let install = Nexus::installModuleCall { kind: VALIDATOR, module: module.address(), data };
                // Nexus ignores a module's failure to clear up, and sessions left from then would block this.
                vec![clear(*module), call(account, &install)]
            }
            Self::Enable { module, grant, way: Way::EnableSessions } => {
                let enable = SmartSession::enableSessionsCall { sessions: vec![grant.session()] };
                vec![call(module.address(), &enable)]
            }
            Self::Enable { module, grant, way: Way::OnInstall } => {
                vec![
                    clear(*module),
                    call(module.address(), &SmartSession::onInstallCall { data: install_data(grant) }),
                ]
            }
            Self::Remove { sessions } => sessions
                .iter()
                .map(|&(module, id)| call(module.address(), &SmartSession::removeSessionCall { id }))
                .collect(),
            Self::RemoveAll { modules } => {
                let void = EntryPoint::incrementNonceCall { key: owner_nonce_key(ORDINARY_LANE) };
                modules.iter().copied().map(clear).chain([call(ENTRY_POINT, &void)]).collect()
            }
            Self::Withdraw(withdrawal) => withdrawal.calls(),
        };
        let data = Nexus::executeCall { mode: BATCH, calls: calls.abi_encode().into() }.abi_encode().into();
        Call { to: account, value: U256::ZERO, data }
    }

    /// Only the exact bytes of a deed, and only a grant that holds to its caps.
    pub fn decode(account: Address, call: &Call) -> Result<Self, Error> {
        let calls_account =
            |deed: &Self| deed.grant().is_some_and(|(_, it)| it.addresses().any(|to| to == account));
        let found = (call.data.len() <= MAX_DEED_BYTES).then(|| Self::guess(call)).flatten();
        found.filter(|deed| deed.encode(account) == *call && !calls_account(deed)).ok_or(Error::Undecodable)
    }

    fn guess(call: &Call) -> Option<Self> {
        if call.to == ENTRY_POINT {
            return Some(Self::Deposit { amount: call.value });
        }
        if let Ok(create) = Factory::createAccountCall::abi_decode(&call.data) {
            let (_, setup) = <(Address, Bytes)>::abi_decode_params(&create.initData).ok()?;
            let owner = Bootstrap::initNexusWithSingleValidatorCall::abi_decode(&setup).ok()?.data;
            let index = U256::from_be_bytes(create.salt.0).try_into().ok()?;
            return Some(Self::Create { owner: Address::try_from(&owner[..]).ok()?, index });
        }
        let calls =
            Vec::<Execution>::abi_decode(&Nexus::executeCall::abi_decode(&call.data).ok()?.calls).ok()?;
        let (first, last) = (calls.first()?, calls.last()?);
        match *last.data.first_chunk().unwrap_or(&[0; 4]) {
            Nexus::installModuleCall::SELECTOR => {
                let data = Nexus::installModuleCall::abi_decode(&last.data).ok()?.data;
                let grant = if data.is_empty() { None } else { Some(read_install_data(&data)?) };
                Some(Self::Install { module: Module::at(first.target)?, first: grant })
            }
            SmartSession::enableSessionsCall::SELECTOR => {
                let sessions = SmartSession::enableSessionsCall::abi_decode(&last.data).ok()?.sessions;
                let grant = Grant::from_session(sessions.first()?)?;
                Some(Self::Enable { module: Module::at(last.target)?, grant, way: Way::EnableSessions })
            }
            SmartSession::onInstallCall::SELECTOR => {
                let grant =
                    read_install_data(&SmartSession::onInstallCall::abi_decode(&last.data).ok()?.data)?;
                Some(Self::Enable { module: Module::at(last.target)?, grant, way: Way::OnInstall })
            }
            SmartSession::removeSessionCall::SELECTOR => {
                let removed =
                    |call: &Execution| Some((Module::at(call.target)?, call.data.last_chunk()?.into()));
                Some(Self::Remove { sessions: calls.iter().map(removed).collect::<Option<_>>()? })
            }
            EntryPoint::incrementNonceCall::SELECTOR => Some(Self::RemoveAll {
                modules: calls.iter().filter_map(|call| Module::at(call.target)).collect(),
            }),
            _ => Withdrawal::read(&calls).map(Self::Withdraw),
        }
    }
}

fn call(target: Address, function: &impl SolCall) -> Execution {
    Execution { target, value: U256::ZERO, data: function.abi_encode().into() }
}

/// Removes every session, and leaves the module installed.
fn clear(module: Module) -> Execution {
    call(module.address(), &SmartSession::onUninstallCall { data: Bytes::new() })
}

fn install_data(grant: &Grant) -> Bytes {
    [vec![WITHOUT_REGISTRY], vec![grant.session()].abi_encode()].concat().into()
}

fn read_install_data(data: &[u8]) -> Option<Grant> {
    Grant::from_session(Vec::<SessionData>::abi_decode(data.get(1..)?).ok()?.first()?)
}
