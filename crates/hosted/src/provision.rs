//! Having the service make an agent, its account and its permission.
//!
//! Each thing is looked for before it is made, by a mark in its description or by its parent. So after a crash or a
//! lost reply the same steps find what is there, and make nothing twice.

use std::time::Duration;

use aegis_policy::Policy;
use alloy::primitives::{Address, B256, keccak256};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::service::{Row, shaped};
use crate::{Error, Service, definition};

const POLL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Provisioning<'a> {
    /// The same for every attempt.
    pub id: Uuid,
    pub name: &'a str,
    pub chain_id: u64,
    pub owner: Address,
    pub signer: Address,
    pub policy: &'a Policy,
}

/// As the service tells it.
#[derive(Clone, Copy, Debug)]
pub struct Provisioned {
    pub agent: Uuid,
    pub policy: Uuid,
    pub account: Address,
    pub permission: B256,
}

#[derive(Deserialize)]
struct AccountRow {
    account_address: Address,
}

impl Service {
    /// Waits for as long as the service has a step pending. It is safe to drop at any point, and to call again.
    pub async fn provision(
        &self,
        order: Provisioning<'_>,
        report: &(dyn Fn(&str) + Sync),
    ) -> Result<Provisioned, Error> {
        let (chain_id, definition) = (order.chain_id, definition(order.policy)?);

        report("Registering the agent.");
        let mark = format!("[aegis-owner:{}]", order.id);
        let agent =
            self.marked("agents", "agent", &mark, json!({ "name": order.name, "description": mark })).await?;
        let registered = |agent: &Row| is_set(&agent.onchain_registry_id).then_some(());
        let chain = Some(json!({ "chain_id": chain_id }));
        self.advance(&format!("agents/{}", agent.id), "register-onchain", chain, registered).await?;

        report("Deploying its account.");
        let account = self.account(agent.id, order).await?;

        report("Activating its policy.");
        // Other limits are another policy.
        let mark =
            format!("[aegis-owner:{}:{:.18}]", order.id, keccak256(definition.to_string()).to_string());
        let name = format!("{} policy", order.name);
        let draft =
            json!({ "name": name, "description": mark, "chain_id": chain_id, "definition": definition });
        let policy = self.marked("policies", "policy", &mark, draft).await?.id;
        let activated = |policy: &Row| (policy.is_active() && is_set(&policy.onchain_hash)).then_some(());
        self.advance(&format!("policies/{policy}"), "activate", None, activated).await?;

        report("Minting its permission.");
        let mut rows =
            self.rows("permissions", &format!("?agent_id={}&policy_id={policy}", agent.id)).await?;
        rows.retain(|row| row.is_active() && row.policy_id.is_none_or(|id| id == policy));
        let until = order.policy.expires().then_some(order.policy.valid_until);
        let draft = json!({ "agent_id": agent.id, "policy_id": policy, "valid_until": until });
        let row = self.found_or_made(rows, "permissions", "permission", draft).await?;
        let permission =
            self.advance(&format!("permissions/{}", row.id), "mint", None, Row::minted_as).await?;
        Ok(Provisioned { agent: agent.id, policy, account, permission })
    }

    async fn account(&self, agent: Uuid, order: Provisioning<'_>) -> Result<Address, Error> {
        let reply = match self.call(Method::GET, &format!("agents/{agent}/smart-account"), None).await {
            Err(Error::Refused { status: 404, .. }) => {
                let settings = json!({
                    "owner_address": order.owner.to_string(),
                    "signer_address": order.signer.to_string(),
                    "signer_type": "generated",
                    "chain_id": order.chain_id,
                    "enforcement_mode": 0,
                });
                self.call(Method::POST, &format!("agents/{agent}/deploy-smart-account"), Some(settings))
                    .await?
            }
            found => found?,
        };
        Ok(shaped::<AccountRow>(&reply, "smart_account")?.account_address)
    }

    async fn marked(
        &self,
        list: &'static str,
        what: &'static str,
        mark: &str,
        draft: Value,
    ) -> Result<Row, Error> {
        let mut rows = self.rows(list, "").await?;
        rows.retain(|row| row.description.as_ref().is_some_and(|text| text.contains(mark)));
        self.found_or_made(rows, list, what, draft).await
    }

    async fn found_or_made(
        &self,
        mut found: Vec<Row>,
        list: &str,
        what: &'static str,
        draft: Value,
    ) -> Result<Row, Error> {
        match found.pop() {
            Some(_) if !found.is_empty() => Err(Error::Ambiguous(what)),
            Some(row) => Ok(row),
            None => shaped(&self.call(Method::POST, list, Some(draft)).await?, what),
        }
    }

    /// Asks for `action` once, unless the thing at `path` shows it done, and then waits until it does.
    async fn advance<T>(
        &self,
        path: &str,
        action: &'static str,
        body: Option<Value>,
        done: impl Fn(&Row) -> Option<T>,
    ) -> Result<T, Error> {
        let mut unasked = Some(body);
        loop {
            if let Some(result) = done(&shaped(&self.call(Method::GET, path, None).await?, action)?) {
                return Ok(result);
            }
            match unasked.take() {
                Some(body) => drop(self.call(Method::POST, &format!("{path}/{action}"), body).await?),
                None => tokio::time::sleep(POLL).await,
            }
        }
    }
}

fn is_set(field: &Option<String>) -> bool {
    field.as_ref().is_some_and(|text| !text.is_empty())
}
