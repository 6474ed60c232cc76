//! Limits as the owner types, loads and saves them, and the wizard's draft.

use std::path::Path;

use aegis_chain::Network;
use aegis_policy::{
    FormCheck, Policy, PolicyFile, PolicyForm, Recipients, Role, Route, Warning, without_secret,
};
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::error::{Result, refuse};
use crate::link::{Link, learn_token};
use crate::wallets::check_not_well_known;
use crate::{Draft, Limits, Owner, PolicyCheck, view};

const MAX_DRAFT_BYTES: usize = 2 << 20;

impl Owner {
    pub async fn role_form(&self, network: &str, role: Role) -> Result<PolicyForm> {
        Ok(PolicyForm::for_role(role, &self.network(network)?.catalog))
    }

    /// An agent's limits as the chain has them now, to be edited.
    pub async fn limits_form(&self, agent: &str) -> Result<PolicyForm> {
        let agent = self.agent(agent).await?;
        let mut link = self.link(&agent.network).await?;
        let terms = link.state(agent.account).await?.terms;
        Ok(PolicyForm::from_policy(&link.policy(&terms).await?, link.catalog()))
    }

    pub async fn check_form(&self, network: &str, route: Route, form: &PolicyForm) -> Result<FormCheck> {
        let mut network = self.network(network)?;
        // A token that can't be looked up is reported by its field.
        let _ = learn_tokens(&mut network, form.token_addresses()).await;
        let known = self.known_addresses().await?;
        Ok(form.check(&network.catalog, route, &known, now_on(&network)?, &TimeZone::system()))
    }

    /// A file that sets a gas budget is for the bundler route, whichever is chosen so far.
    pub async fn load_policy(&self, network: &str, route: Route, path: &Path) -> Result<PolicyForm> {
        let (mut network, limits) = (self.network(network)?, Limits::read(path)?);
        let route = if implied_route(&limits)? == Route::Bundler { Route::Bundler } else { route };
        let policy = resolve(&mut network, &limits, route).await?;
        Ok(PolicyForm::from_policy(&policy, &network.catalog))
    }

    pub async fn save_policy(
        &self,
        network: &str,
        route: Route,
        form: &PolicyForm,
        path: &Path,
    ) -> Result<()> {
        let mut network = self.network(network)?;
        let policy = resolve(&mut network, &Limits::Form(Box::new(form.clone())), route).await?;
        Ok(private_file::write(path, policy.to_file(&network.catalog).as_bytes(), Replace::Yes)?)
    }

    /// Needs the chain only for a token that the network's preset doesn't list.
    pub async fn check_policy(&self, network: &str, limits: &Limits) -> Result<PolicyCheck> {
        let mut network = self.network(network)?;
        let policy = resolve(&mut network, limits, implied_route(limits)?).await?;
        Ok(PolicyCheck {
            summary: policy.summary(),
            details: policy.details(),
            worst_case: view::worst_case(&policy, now_on(&network)?),
            warnings: self.policy_warnings(&network, &policy).await?,
        })
    }

    pub async fn draft(&self) -> Result<Option<Draft>> {
        Ok(self.journal().await?.draft().await?.map(|answers| serde_json::from_str(&answers)).transpose()?)
    }

    /// A key or seed phrase pasted into any field is left out.
    pub async fn save_draft(&self, draft: Option<Draft>) -> Result<()> {
        let answers =
            draft.map(|draft| serde_json::to_value(draft).map(|answers| scrubbed(answers).to_string()));
        let answers = answers.transpose()?;
        if answers.as_ref().is_some_and(|answers| answers.len() > MAX_DRAFT_BYTES) {
            return refuse("draft_too_large", "The form holds more than 2 MB of text, so it can't be saved.");
        }
        Ok(self.journal().await?.set_draft(answers.as_deref()).await?)
    }

    pub(crate) async fn policy_warnings(&self, network: &Network, policy: &Policy) -> Result<Vec<Warning>> {
        Ok(policy.warnings(&network.catalog, &self.known_addresses().await?, now_on(network)?))
    }

    /// Addresses that a look-alike might imitate.
    async fn known_addresses(&self) -> Result<Vec<Address>> {
        Ok(self.names(None).await?.addresses())
    }
}

/// A form is checked with no request, so this is the chain's time only if something has asked it before.
fn now_on(network: &Network) -> Result<Timestamp> {
    Ok(network.rpc()?.now_unasked())
}

impl Link {
    /// Limits for an order. Their durations count from the chain's time.
    pub(crate) async fn resolve(&mut self, limits: &Limits, route: Route) -> Result<Policy> {
        self.now().await?;
        resolve(&mut self.network, limits, route).await
    }
}

async fn resolve(network: &mut Network, limits: &Limits, route: Route) -> Result<Policy> {
    let policy = match limits {
        Limits::Form(form) => {
            learn_tokens(network, form.token_addresses()).await?;
            form.resolve(&network.catalog, route, now_on(network)?)?
        }
        Limits::File(bytes) => {
            let file = PolicyFile::parse(bytes)?;
            learn_tokens(network, file.token_addresses()).await?;
            file.resolve(&network.catalog, route, now_on(network)?)?
        }
    };
    if let Recipients::Only(recipients) = &policy.recipients {
        recipients.iter().try_for_each(|&recipient| check_not_well_known(recipient, network))?;
    }
    Ok(policy)
}

fn implied_route(limits: &Limits) -> Result<Route> {
    Ok(match limits {
        Limits::Form(_) => Route::Direct,
        Limits::File(bytes) => PolicyFile::parse(bytes)?.implied_route(),
    })
}

/// Learns every token that it can, and returns the first failure.
async fn learn_tokens(network: &mut Network, addresses: Vec<Address>) -> Result<()> {
    let mut outcome = Ok(());
    for address in addresses {
        if network.catalog.asset(address).is_none() {
            let rpc = network.rpc()?;
            outcome = outcome.and(learn_token(network, &rpc, address).await.map(drop));
        }
    }
    outcome
}

fn scrubbed(value: serde_json::Value) -> serde_json::Value {
    use serde_json::Value;
    match value {
        Value::String(text) => without_secret(&text).into(),
        Value::Array(items) => items.into_iter().map(scrubbed).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, scrubbed(field))).collect(),
        other => other,
    }
}
