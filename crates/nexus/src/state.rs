//! An account as the chain has it, and the deeds that depend on that.

use std::collections::BTreeSet;

use aegis_chain::Rpc;
use aegis_codes::Code;
use aegis_policy::Catalog;
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::Serialize;

use crate::abi::{EntryPoint, Erc20, Nexus, SmartSession};
use crate::contracts::SENTINEL;
use crate::error::refuse;
use crate::grant::{COUNTED, forbidden_address};
use crate::session::Reader;
use crate::{
    Contract, Deed, Deployment, ENTRY_POINT, Error, Grant, Module, Operation, Road, Session, Target, Way,
    Withdrawal, owner_of,
};

const MAX_MODULES: u64 = 256;
const SESSIONS_AT_ONCE: usize = 8;
/// The most that a module's lists can hold.
const MAX_SESSIONS: usize = 128;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub account: Address,
    pub owner: Address,
    /// The newest block's time.
    pub at: Timestamp,
    pub modules: Vec<Module>,
    /// Expired and used-up ones too, until they are removed.
    pub sessions: Vec<Session>,
    /// Removing sessions doesn't stop these.
    pub others: Vec<OtherModule>,
    pub coin: U256,
    pub tokens: Vec<(Address, U256)>,
    pub deposit: U256,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", tag = "kind", content = "address")]
pub enum OtherModule {
    /// Can approve any operation.
    Validator(Address),
    /// Can make the account call anything.
    Executor(Address),
    /// Can refuse the owner's operations.
    Hook(Address),
}

impl OtherModule {
    pub fn address(self) -> Address {
        let (Self::Validator(address) | Self::Executor(address) | Self::Hook(address)) = self;
        address
    }
}

impl State {
    /// A module keeps only a hash of what a session may call. The catalog's tokens and the `remembered` grants are
    /// tried against it, and what matches none of them is reported as unknown.
    pub async fn read(
        rpc: &Rpc,
        account: Address,
        catalog: &Catalog,
        remembered: &[Grant],
    ) -> Result<Self, Error> {
        let listed = catalog.tokens.iter().map(|token| &token.asset).chain(&catalog.looked_up);
        let granted = remembered.iter().flat_map(|grant| &grant.caps).map(|cap| cap.token);
        let tokens: BTreeSet<_> = listed.map(|asset| asset.address).chain(granted).collect();

        let (owner, rest) = tokio::join!(owner_of(rpc, account), async {
            // The twin's balance is the coin's.
            let held = tokens.iter().filter(|token| Some(**token) != catalog.native_twin).copied().collect();
            let deposit = EntryPoint::balanceOfCall { account };
            tokio::try_join!(
                read_modules(rpc, account),
                read_balances(rpc, account, held),
                rpc.holding(account, Address::ZERO),
                rpc.view(ENTRY_POINT, &deposit, BlockId::latest()),
                rpc.time(),
            )
        });
        let (owner, ((modules, others), balances, coin, deposit, at)) = (owner?, rest?);

        let spends =
            tokens.iter().flat_map(|token| COUNTED.map(|function| Target::function(*token, function)));
        let known =
            spends.chain(remembered.iter().flat_map(Grant::calls)).map(|it| (it.action_id(), it)).collect();
        let readers: Vec<_> = modules
            .iter()
            .map(|&module| Reader { rpc, account, module, known: &known, others: &others })
            .collect();
        let sessions = try_join_all(readers.iter().map(read_sessions)).await?.concat();
        Ok(Self { account, owner, at, modules, sessions, others, coin, tokens: balances, deposit })
    }

    pub fn session(&self, module: Module, id: B256) -> Option<&Session> {
        self.sessions.iter().find(|session| session.module == module && session.id == id)
    }

    /// The deed that puts `grant` on `module`, installing that if need be.
    pub async fn grant(&self, rpc: &Rpc, module: Module, grant: Grant) -> Result<Deed, Error> {
        self.check(module, &grant)?;
        Deployment::read(rpc).await?.require(grant.needs(module))?;
        if !self.modules.contains(&module) {
            return Ok(Deed::Install { module, first: Some(grant) });
        }
        let in_use = self.sessions.iter().any(|session| session.module == module && session.is_live(self.at));
        let way = if module == Module::Older && !in_use { Way::OnInstall } else { Way::EnableSessions };
        let deed = Deed::Enable { module, grant, way };
        if module == Module::Older && in_use {
            // Starting the module afresh with both sessions would refill the first one's caps.
            if let Err(Error::Chain(aegis_chain::Error::Reverted { .. })) =
                Operation::prepare(rpc, self.account, &deed, Road::HandleOps).await
            {
                return refuse(
                    Code::OlderModuleInUse,
                    "The older module takes a second session only with attestations that this account doesn't have. \
                     Revoke its session first, or use the newer module.",
                );
            }
        }
        Ok(deed)
    }

    /// Everything, to the owner.
    pub fn withdrawal(&self) -> Withdrawal {
        let tokens = self.tokens.iter().filter(|(_, units)| !units.is_zero()).copied().collect();
        Withdrawal { to: self.owner, coin: self.coin, tokens, deposit: self.deposit }
    }

    fn check(&self, module: Module, grant: &Grant) -> Result<(), Error> {
        grant.check_alone()?;
        if grant.key == self.owner {
            return refuse(
                Code::GrantKeyIsOwner,
                "This is the owner's key, which no cap binds. Use the agent's own.",
            );
        }
        for address in grant.addresses().chain([grant.key]) {
            if address == self.account {
                return Err(forbidden_address(address, "the account itself"));
            }
            if self.others.iter().any(|other| other.address() == address) {
                return Err(forbidden_address(address, "one of the account's modules"));
            }
        }
        if grant.until <= self.at {
            return refuse(
                Code::ExpiryPast,
                "By the chain's clock this session has ended already. Choose a later time.",
            );
        }
        if self.session(module, grant.permission_id()).is_some() {
            return refuse(
                Code::GrantExists,
                "This session is granted already. Granting it again would refill its caps.",
            );
        }
        if self.sessions.iter().filter(|session| session.module == module).count() >= MAX_SESSIONS {
            return refuse(
                Code::TooManySessions,
                format!("A module holds {MAX_SESSIONS} sessions. Revoke one first."),
            );
        }
        Ok(())
    }
}

async fn read_modules(
    rpc: &Rpc,
    account: Address,
) -> Result<(Vec<Module>, Vec<OtherModule>), aegis_chain::Error> {
    let (cursor, size) = (SENTINEL, U256::from(MAX_MODULES));
    let validators = Nexus::getValidatorsPaginatedCall { cursor, size };
    let executors = Nexus::getExecutorsPaginatedCall { cursor, size };
    let (validators, executors, hook) = tokio::try_join!(
        rpc.view(account, &validators, BlockId::latest()),
        rpc.view(account, &executors, BlockId::latest()),
        rpc.view(account, &Nexus::getActiveHookCall {}, BlockId::latest()),
    )?;
    if validators.modules.len().max(executors.modules.len()) as u64 >= MAX_MODULES {
        let message = format!("{account} has {MAX_MODULES} modules or more, too many for this app to read.");
        return Err(aegis_chain::Error::Unsuitable(message));
    }
    let modules =
        Module::ALL.into_iter().filter(|module| validators.modules.contains(&module.address())).collect();
    let is_other = |it: &Address| Module::at(*it).is_none() && *it != Contract::K1Validator.address();
    let others = (validators.modules.into_iter().filter(is_other).map(OtherModule::Validator))
        .chain(executors.modules.into_iter().map(OtherModule::Executor))
        .chain((!hook.is_zero()).then_some(OtherModule::Hook(hook)));
    Ok((modules, others.collect()))
}

/// A token that doesn't answer is left out, so that it can't stand in the way of a revocation.
async fn read_balances(
    rpc: &Rpc,
    holder: Address,
    tokens: Vec<Address>,
) -> Result<Vec<(Address, U256)>, aegis_chain::Error> {
    let ask = Erc20::balanceOfCall { holder };
    let balances = try_join_all(tokens.iter().map(|token| rpc.probe(*token, &ask))).await?;
    Ok(tokens.into_iter().zip(balances).filter_map(|(token, units)| Some((token, units?))).collect())
}

async fn read_sessions(reader: &Reader<'_>) -> Result<Vec<Session>, Error> {
    let ids = reader.view(&SmartSession::getPermissionIDsCall { account: reader.account }).await?;
    let mut sessions = Vec::new();
    for ids in ids.chunks(SESSIONS_AT_ONCE) {
        sessions.extend(try_join_all(ids.iter().map(|id| reader.session(*id))).await?);
    }
    Ok(sessions)
}
