//! Activity for the steps that leave no event in an account.

use aegis_chain::Act;
use aegis_store::journal::ActivityRecord;
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

use super::plan::{Intent, Plan};
use crate::Owner;
use crate::activity::words::Deed;
use crate::error::Result;

impl Owner {
    pub(super) async fn leave_trail(
        &self,
        plan: &Plan,
        position: usize,
        intent: &Intent,
        hash: Option<&String>,
    ) -> Result<()> {
        let sent = async |asset, to: Address, units: U256| -> Result<_> {
            let amount = plan.link.clone().amount(asset, units).await?;
            let agent = plan.agent_at(to).or_else(|| plan.agent_with_key(to));
            let deed = match agent {
                Some(agent) if agent.account == to => {
                    Deed::new("fund", format!("put {amount} in its account"))
                }
                Some(_) => Deed::new("gas", format!("sent {amount} for gas to the key")).with(to),
                None if to == plan.order.owner => {
                    Deed::new("guardian_gas", format!("took back {amount} from the guardian"))
                }
                None => Deed::new("guardian_gas", format!("sent {amount} to the guardian")).with(to),
            };
            Ok((agent.map(|agent| agent.id), deed.of(amount)))
        };
        let (agent, deed) = match (intent, intent.act(&plan.link)?) {
            (Intent::Handoff(handoff), _) => {
                (Some(handoff.agent), Deed::new("handoff", "signed and saved a handoff"))
            }
            (Intent::Statement { .. }, _) => return Ok(()),
            (Intent::Service { request }, _) => (plan.order.agents.first().copied(), request.deed()),
            (Intent::Bundle(operation), _) => {
                (plan.order.agents.first().copied(), plan.foreign_deed(&operation.call())?)
            }
            (_, Some(Act::Foreign(call))) => (plan.order.agents.first().copied(), plan.foreign_deed(&call)?),
            (_, Some(Act::Send { asset, to, amount })) => sent(asset, to, amount).await?,
            (_, Some(Act::Fund { account, funds })) if !funds.account.is_zero() => {
                sent(Address::ZERO, account, funds.account).await?
            }
            (_, Some(Act::Create { salt, funds, .. })) if !funds.account.is_zero() => {
                sent(
                    Address::ZERO,
                    plan.link.contracts.account_address(plan.order.owner, salt),
                    funds.account,
                )
                .await?
            }
            (_, Some(Act::SetGuardians(_))) => (None, Deed::new("guardians", "changed the guardians")),
            (_, Some(Act::Deploy(contract))) => (
                None,
                Deed::new("deploy", format!("deployed the {} contract at", contract.name))
                    .with(contract.address),
            ),
            _ => return Ok(()),
        };
        let row = ActivityRecord {
            source: ActivityRecord::step_source(plan.order.id, position),
            agent,
            transaction: hash.and_then(|hash| hash.parse().ok()),
            ..deed.record(&plan.order.network, Timestamp::now())
        };
        Ok(self.journal().await?.note_activity(&row).await?)
    }
}
