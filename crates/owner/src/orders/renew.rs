//! A later expiry. On the chain it is a change of limits.

use aegis_chain::{Act, Terms};
use aegis_policy::{Policy, parse_expiry};

use super::agents::unrevoked;
use crate::agent::Agent;
use crate::error::Result;
use crate::road::{Means, Proposal};

pub(super) async fn propose(means: &Means, agent: Agent, until: &str) -> Result<Proposal> {
    let (mut link, state) = unrevoked(means, &agent).await?;
    let (policy, valid_until) = (link.policy(&state.terms).await?, parse_expiry(until, link.now().await?)?);
    let terms = Terms::of(&Policy { valid_until, ..policy })?;
    let act = Act::SetLimits { account: agent.account, version: state.version, terms };
    Ok(Proposal::for_agent(format!("Renew {}", agent.name), link, agent, vec![act]))
}
