//! A plain transfer of the coin or a token, which many orders have.

use aegis_chain::{Act, Receipt};
use aegis_codes::Code;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::agents::check_still_theirs;
use super::read_back::unless;
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::road::{Finding, Meaning, Payer, Plan, Readably, Trail, Words};
use crate::view::{line, warning};

const UNEXPLAINED: &str = "An address that this order doesn't explain";

#[derive(Debug)]
pub(super) struct Transfer {
    pub(super) asset: Address,
    pub(super) to: Address,
    pub(super) units: U256,
}

#[async_trait]
impl Meaning for Transfer {
    async fn words(&self, plan: &mut Plan, payer: Payer) -> Result<Words> {
        let Self { asset, to, units } = *self;
        let to_guardian =
            plan.means.guardians.get(&plan.link.network).is_ok_and(|guardian| guardian.address() == to);
        // A plain transfer never reverts, and the account may have changed hands since this order was begun.
        if let Some(agent) = plan.agent_at(to).filter(|it| plan.is_resumed() && it.deployment.version() > 1)
            && agent.owner == plan.order.owner
            && let Some(state) = plan.link.on(agent.deployment)?.state_if_any(to).await?
        {
            check_still_theirs(agent, &state)?;
        } else if plan.agent_at(to).is_some_and(|agent| agent.is_own() && agent.owner != plan.order.owner) {
            return refuse(Code::OwnerChanged, "That agent has passed to a new owner. Discard this order.");
        }
        let amount = plan.link.asset(asset).await?.amount(units);
        let (holder, whom) = match plan.agent_at(to) {
            Some(agent) => ("The account", format!("the account of {}", agent.name)),
            None if to_guardian => (
                "The guardian",
                "the guardian, which pays the fees of Stop all and of relaying your orders".into(),
            ),
            None if to == plan.order.owner => ("Your wallet", "your wallet".into()),
            None if let Some(agent) = agent_with_key(plan, to) => {
                ("The agent key, for gas", format!("the key of {}, for its network fees", agent.name))
            }
            None => (UNEXPLAINED, to.to_string()),
        };
        let mut words = Words::new(
            format!("Send {amount}"),
            format!("Sends {amount} from {} to {whom}.", payer.label().to_lowercase()),
        );
        words.moves(payer.label(), '−', amount.clone());
        words.moves(holder, '+', amount);
        words.details.push(line("To", to));
        if holder == UNEXPLAINED {
            let message = format!(
                "{to} is no longer an agent's key or this computer's guardian. If in doubt, discard the order."
            );
            words.warnings.push(warning("unexplained_recipient", message, true));
        }
        words.details.extend((!asset.is_zero()).then(|| line("Token", asset)));
        Ok(Words {
            token_recipient: (!asset.is_zero()).then_some(to),
            refills_guardian: to_guardian,
            puts_money_in: true,
            ..words
        })
    }

    async fn read_back(&self, _: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let delivered =
            self.asset.is_zero() || receipt.is_some_and(|receipt| receipt.delivered(self.asset, self.to));
        let problems = unless(delivered, "the token reported no transfer to the account".into());
        Ok(Finding::unless(problems, receipt.map(Receipt::block)))
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        let Self { asset, to, units } = *self;
        let amount = plan.link.clone().amount(asset, units).await?;
        let agent = plan.agent_at(to).or_else(|| agent_with_key(plan, to));
        let entry = match agent {
            Some(agent) if agent.account == to => Entry::new("fund", format!("put {amount} in its account")),
            Some(_) => Entry::new("gas", format!("sent {amount} for gas to the key")).with(to),
            None if to == plan.order.owner => {
                Entry::new("guardian_gas", format!("took back {amount} from the guardian"))
            }
            None => Entry::new("guardian_gas", format!("sent {amount} to the guardian")).with(to),
        };
        Ok(Some((agent.map(|agent| agent.id), entry.of(amount))))
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::AsItIs
    }
}

/// Now, or once this order has rotated it.
fn agent_with_key(plan: &Plan, key: Address) -> Option<&Agent> {
    let rotated = |act| {
        let Act::Rotate(rotations) = act else { return None };
        plan.agent_at(rotations.iter().find(|it| it.signer == key)?.account)
    };
    plan.agents.iter().find(|agent| agent.signer == key).or_else(|| plan.acts().find_map(rotated))
}
