//! The wizard's fields as the owner types, loads and saves them, and its draft.

use std::path::Path;

use aegis_chain::{Deployment, Network};
use aegis_codes::Code;
use aegis_policy::{
    Faults, FormCheck, PermissionFile, PermissionForm, PolicyForm, Role, Route, parse_address, without_secret,
};
use aegis_store::private_file::{self, Replace};
use aegis_wallets::hides_token;
use futures_util::future::join_all;
use jiff::tz::TimeZone;

use crate::error::{Failure, Result, refuse};
use crate::funding::read_funding;
use crate::link::{learn_tokens, listed_assets, now_on, resolve_limits, suggested_agent_gas};
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::request::GivenLimits;
use crate::view::{as_sentences, asset_view, echo};
use crate::wallets::Wallets;
use crate::{AgentKind, AssetView, Draft, FieldCheck, Funding, FundingAdvice, Limits, PolicyCheck};

const MAX_DRAFT_BYTES: usize = 2 << 20;

part! {
    Forms { records: Records, networks: Networks, wallets: Wallets }
}

impl Forms {
    pub(crate) async fn check_agent(
        &self,
        network: &str,
        name: &str,
        agent_address: &str,
    ) -> Result<FieldCheck> {
        let network = self.networks.get(network)?;
        let mut check = FieldCheck::default();
        match self.records.check_name(name, &network, AgentKind::Own).await {
            Ok((name, _)) => check.echoes.push(echo("name", name)),
            Err(error) => check.errors.push(error.at("name")),
        }
        match self.records.check_agent_address(agent_address, &network).await {
            Ok(address) => check.echoes.extend(address.map(|address| echo("agentAddress", address))),
            Err(error) => check.errors.push(error.at("agentAddress")),
        }
        Ok(check)
    }

    pub(crate) async fn check_funding(&self, network: &str, funding: &Funding) -> Result<FieldCheck> {
        Ok(read_funding(&mut self.networks.get(network)?, funding).await.1)
    }

    pub(crate) async fn hidden_tokens(
        &self,
        network: &str,
        owner: &str,
        funding: &Funding,
    ) -> Result<Vec<AssetView>> {
        let mut network = self.networks.get(network)?;
        let owner = parse_address(owner, &network.catalog)?;
        // A Safe's tokens are sent from its own app.
        if self.records.known_safe(network.name(), owner).await?.is_some() {
            return Ok(Vec::new());
        }
        let model = self.records.enrolled(owner).await?.model;
        let tokens = read_funding(&mut network, funding).await.0.tokens.into_keys();
        let hidden = tokens.filter(|&token| hides_token(model, network.chain_id(), token));
        Ok(hidden.filter_map(|token| network.catalog.asset(token)).map(asset_view).collect())
    }

    pub(crate) async fn funding_advice(&self, network: &str, owner: &str) -> Result<FundingAdvice> {
        let link = self.networks.link(network).await?;
        let owner = parse_address(owner, link.catalog())?;
        if self.records.known_safe(network, owner).await?.is_none() {
            self.wallets.owner_on(&link, owner).await?;
        }
        let balances = listed_assets(link.catalog()).map(|asset| async {
            link.rpc.holding(owner, asset.address).await.ok().map(|units| asset.amount(units).into())
        });
        let balances = join_all(balances).await;
        Ok(FundingAdvice { balances, suggested_agent_gas: suggested_agent_gas(&link).await?.into() })
    }

    pub(crate) async fn role_form(&self, network: &str, role: Role) -> Result<PolicyForm> {
        Ok(PolicyForm::for_role(role, &self.networks.get(network)?.catalog))
    }

    pub(crate) async fn limits_form(&self, agent: &str) -> Result<PolicyForm> {
        without_budgets(self.permission_form(agent).await?)
    }

    pub(crate) async fn permission_form(&self, agent: &str) -> Result<PermissionForm> {
        let agent = self.records.own_agent(agent).await?;
        let mut link = self.networks.link_to(&agent).await?;
        let terms = link.state(agent.account).await?.state.terms;
        Ok(PermissionForm::from_permission(&link.policy(&terms).await?, link.catalog()))
    }

    pub(crate) async fn check_form(
        &self,
        network: &str,
        route: Route,
        form: &PolicyForm,
    ) -> Result<FormCheck> {
        self.check_permission(network, route, &form.clone().into(), None).await
    }

    pub(crate) async fn check_permission(
        &self,
        network: &str,
        route: Route,
        form: &PermissionForm,
        agent: Option<&str>,
    ) -> Result<FormCheck> {
        let mut network = self.networks.get(network)?;
        // A token that can't be looked up is reported by its field.
        let _ = learn_tokens(&mut network, form.token_addresses()).await;
        let (names, now, catalog) = (self.records.names(None).await?, now_on(&network)?, &network.catalog);
        let faults = match agent {
            Some(agent) => faults_of(self.records.own_agent(agent).await?.deployment),
            None => self.faults_of_new_agents(&network)?,
        };
        let check = form.check(catalog, route, faults, &names.addresses(), now, &TimeZone::system());
        let Ok(permission) = form.resolve(catalog, route, now).map(|it| names.on(it)) else {
            return Ok(check);
        };
        let Some(limit) = permission.beyond_version_1().filter(|_| faults != Faults::None) else {
            return Ok(FormCheck {
                summary: Some(permission.summary()),
                details: permission.details(),
                ..check
            });
        };
        let message = format!(
            "Version 1 of the contracts can't enforce {limit}. Remove that, or upgrade the agent first."
        );
        let errors = vec![Failure::new(Code::NeedsUpgrade, message).at("budgets")];
        Ok(FormCheck { errors, echoes: check.echoes, ..FormCheck::default() })
    }

    pub(crate) async fn load_policy(&self, network: &str, route: Route, path: &Path) -> Result<PolicyForm> {
        without_budgets(self.load_permission(network, route, path).await?)
    }

    pub(crate) async fn load_permission(
        &self,
        network: &str,
        route: Route,
        path: &Path,
    ) -> Result<PermissionForm> {
        let (mut network, limits) = (self.networks.get(network)?, Limits::from_file(path)?);
        let route = if implied_route(&limits)? == Route::Bundler { Route::Bundler } else { route };
        let permission = resolve_limits(&mut network, &limits, route).await?;
        Ok(PermissionForm::from_permission(&permission, &network.catalog))
    }

    pub(crate) async fn save_policy(
        &self,
        network: &str,
        route: Route,
        form: &PolicyForm,
        path: &Path,
    ) -> Result<()> {
        self.save_permission(network, route, &form.clone().into(), path).await
    }

    pub(crate) async fn save_permission(
        &self,
        network: &str,
        route: Route,
        form: &PermissionForm,
        path: &Path,
    ) -> Result<()> {
        let mut network = self.networks.get(network)?;
        let permission = resolve_limits(&mut network, &Limits::of_form(form), route).await?;
        Ok(private_file::write(path, permission.to_file(&network.catalog).as_bytes(), Replace::Yes)?)
    }

    pub(crate) async fn check_policy(&self, network: &str, limits: &Limits) -> Result<PolicyCheck> {
        let mut network = self.networks.get(network)?;
        let policy = resolve_limits(&mut network, limits, implied_route(limits)?).await?;
        let policy = self.records.names(None).await?.on(policy);
        Ok(PolicyCheck {
            summary: policy.summary(),
            details: policy.details(),
            worst_case: as_sentences(
                policy.worst_case(self.faults_of_new_agents(&network)?, now_on(&network)?),
            ),
            warnings: self.records.policy_warnings(&network, &policy).await?,
        })
    }

    fn faults_of_new_agents(&self, network: &Network) -> Result<Faults<'static>> {
        Ok(self.networks.deployments(network)?.pop().map_or(Faults::None, faults_of))
    }

    pub(crate) async fn draft(&self) -> Result<Option<Draft>> {
        Ok(self
            .records
            .journal()
            .await?
            .draft()
            .await?
            .map(|answers| serde_json::from_str(&answers))
            .transpose()?)
    }

    pub(crate) async fn save_draft(&self, draft: Option<Draft>) -> Result<()> {
        let answers =
            draft.map(|draft| serde_json::to_value(draft).map(|answers| scrubbed(answers).to_string()));
        let answers = answers.transpose()?;
        if answers.as_ref().is_some_and(|answers| answers.len() > MAX_DRAFT_BYTES) {
            return refuse(
                Code::DraftTooLarge,
                "The form holds more than 2 MB of text, so it can't be saved.",
            );
        }
        Ok(self.records.journal().await?.set_draft(answers.as_deref()).await?)
    }
}

fn faults_of(deployment: Deployment) -> Faults<'static> {
    if deployment.version() == 1 { Faults::Version1 { payer: None } } else { Faults::None }
}

/// Dropping a budget would widen the permission once the form is given back.
fn without_budgets(form: PermissionForm) -> Result<PolicyForm> {
    if !form.budgets.is_empty() {
        let message =
            "These limits have budgets, for which a PolicyForm has no room. Read them as a PermissionForm.";
        return refuse(Code::Unsuitable, message);
    }
    Ok(form.policy)
}

pub(crate) fn implied_route(limits: &Limits) -> Result<Route> {
    Ok(match limits.given() {
        GivenLimits::Form(_) => Route::Direct,
        GivenLimits::File(bytes) => PermissionFile::parse(bytes)?.implied_route(),
    })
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
