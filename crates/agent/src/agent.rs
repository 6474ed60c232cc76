//! One agent, ready to act: its key, its account, and whom it talks to.

use std::path::PathBuf;

use aegis_chain::{Contracts, Endpoint, Rpc, Snapshot};
use aegis_codes::Code;
use aegis_handoff::Verified;
use aegis_policy::{ActionRequest, Amount, Asset, Call, Catalog, Permission};
use aegis_store::data_dir::DataDir;
use alloy::eips::BlockId;
use alloy::primitives::Address;
use alloy::signers::local::PrivateKeySigner;
use secrecy::ExposeSecret;

use crate::error::{Error, Result, refuse};
use crate::facts::Facts;
use crate::files;
use crate::gateway::Gateway;
use crate::home::Handoff;
use crate::journal::Journal;

const KEY_VARIABLE: &str = "AEGIS_SIGNER_PRIVATE_KEY";

#[derive(Debug)]
pub(crate) struct Agent {
    pub(crate) handoff: Verified,
    pub(crate) folder: DataDir,
    pub(crate) journal: Journal,
    pub(crate) rpc: Rpc,
    pub(crate) bundler: Option<Rpc>,
    pub(crate) gateway: Gateway,
    pub(crate) contracts: Contracts,
    pub(crate) catalog: Catalog,
    pub(crate) facts: Facts,
    /// The key of the action that this call is for, once there is one.
    pub(crate) in_hand: Option<String>,
    /// What to say if time runs out now.
    pub(crate) waits_for: Option<Error>,
    facts_file: PathBuf,
    key: Result<PrivateKeySigner>,
}

impl Agent {
    /// It asks the chain about a handoff only the first time, or `afresh`.
    pub(crate) async fn open(handoff: &Handoff, afresh: bool) -> Result<Self> {
        let (credentials, facts_file) = (&handoff.credentials, handoff.facts_file()?);
        let verified = credentials.handoff.clone();
        let reach = |url: &str| Rpc::new(verified.agent.chain_id, &[Endpoint::parse(url)?]);
        let (rpc, journal) =
            (reach(credentials.rpc_url.expose_secret())?, Journal::new(handoff.folder.clone()));
        rpc.add_landmarks(journal.landmarks());
        let facts = match files::load(&facts_file) {
            Ok(Some(facts)) if !afresh => facts,
            _ => {
                let facts = Facts::check(&rpc, &verified).await?;
                files::save(&facts_file, &facts)?;
                facts
            }
        };
        let own_key = || std::env::var(KEY_VARIABLE).ok().map(Into::into);
        let key = credentials.agent_key.clone().or_else(own_key);
        let key = key.and_then(|key| key.expose_secret().trim().parse::<PrivateKeySigner>().ok());
        let key = key.filter(|key| key.address() == verified.agent.signer).ok_or_else(|| {
            let message =
                format!("This handoff has no key. Put that of {} in {KEY_VARIABLE}.", verified.agent.signer);
            Error::new(Code::MissingKey, message)
        });
        Ok(Self {
            folder: handoff.folder.clone(),
            journal,
            rpc,
            bundler: credentials.bundler_url.as_ref().map(|url| reach(url.expose_secret())).transpose()?,
            gateway: Gateway::new(credentials)?,
            contracts: facts.deployment.contracts()?,
            catalog: facts.catalog(&verified)?,
            facts,
            in_hand: None,
            waits_for: None,
            facts_file,
            key,
            handoff: verified,
        })
    }

    pub(crate) fn account(&self) -> Address {
        self.handoff.agent.account
    }

    pub(crate) fn key(&self) -> Result<&PrivateKeySigner> {
        self.key.as_ref().map_err(Error::clone)
    }

    pub(crate) fn request(&self, calls: Vec<Call>) -> ActionRequest {
        let agent = &self.handoff.agent;
        let (chain_id, account, permission_id) = (agent.chain_id, agent.account, agent.permission_id);
        ActionRequest { chain_id, account, permission_id, calls, route: None, uses_paymaster: false }
    }

    /// They only save time, so a failure to keep them is none of the command's.
    pub(crate) fn save_facts(&self) {
        let _ = files::save(&self.facts_file, &self.facts);
    }

    pub(crate) async fn state(&self, rpc: &Rpc) -> Result<Snapshot, aegis_chain::Error> {
        let states = self.contracts.snapshots(rpc, &[self.account()], &[], BlockId::latest()).await;
        states?.pop().flatten().ok_or(aegis_chain::Error::Behind { host: rpc.host() })
    }

    /// It learns any token that the owner has listed since.
    pub(crate) async fn permission(&mut self, state: &Snapshot) -> Result<Permission> {
        for asset in state.terms.assets().collect::<Vec<_>>() {
            if self.catalog.asset(asset).is_none() {
                self.facts.tokens.push(self.rpc.token(asset).await?);
                self.catalog = self.facts.catalog(&self.handoff)?;
                self.save_facts();
            }
        }
        Ok(state.terms.permission(&self.catalog)?)
    }

    pub(crate) async fn standing(&mut self) -> Result<(Snapshot, Permission)> {
        let state = self.state(&self.rpc).await?;
        let permission = self.permission(&state).await?;
        Ok((state, permission))
    }

    /// Above zero.
    pub(crate) async fn amount(&mut self, text: &str) -> Result<Amount> {
        let amount = self.read_with_catalog(|catalog| Ok(Amount::parse_any(text, catalog)?)).await?;
        if amount.units.is_zero() {
            return refuse(Code::NothingToSend, "The amount is zero.");
        }
        Ok(amount)
    }

    pub(crate) async fn asset(&mut self, text: &str) -> Result<Asset> {
        self.read_with_catalog(|catalog| Ok(catalog.find_asset(text)?.clone())).await
    }

    async fn read_with_catalog<T>(&mut self, read: impl Fn(&Catalog) -> Result<T>) -> Result<T> {
        if read(&self.catalog).is_err_and(|error| error.is(Code::UnknownAsset)) {
            self.standing().await?;
        }
        read(&self.catalog)
    }
}
