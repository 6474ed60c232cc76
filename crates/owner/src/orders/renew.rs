//! A later expiry. On the chain it is a change of limits.

use aegis_chain::Act;
use aegis_policy::parse_expiry;

use super::agents::unrevoked;
use crate::agent::Agent;
use crate::error::Result;
use crate::road::{Means, Proposal};

pub(super) async fn propose(means: &Means, agent: Agent, until: &str) -> Result<Proposal> {
    let (link, state) = unrevoked(means, &agent).await?;
    let terms = state.terms.clone().until(parse_expiry(until, link.now().await?)?);
    let act = Act::SetLimits { account: agent.account, version: state.version, terms };
    Ok(Proposal::for_agent(format!("Renew {}", agent.name), link, agent, vec![act]))
}
