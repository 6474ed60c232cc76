//! What the chain shows after a transaction.

use aegis_chain::{Receipt, Snapshot};
use aegis_stop::OwnerOnHub;
use alloy::eips::BlockId;
use alloy::primitives::Address;

use crate::error::Result;
use crate::road::Plan;

#[derive(Debug)]
pub(super) struct Afterwards<'a> {
    plan: &'a Plan,
    pub(super) block: BlockId,
    /// Only at the receipt's own block must the state be exactly as ordered: later orders may follow.
    is_exact: bool,
}

impl<'a> Afterwards<'a> {
    pub(super) async fn of(plan: &'a Plan, receipt: Option<&Receipt>) -> Result<Self> {
        let exact = match receipt {
            Some(receipt) => plan.link.rpc.block_while_recent(receipt).await?,
            None => None,
        };
        Ok(Self { plan, block: exact.unwrap_or(BlockId::latest()), is_exact: exact.is_some() })
    }

    pub(super) async fn states(&self, accounts: &[Address]) -> Result<Vec<Option<Snapshot>>> {
        let link = &self.plan.link;
        Ok(link.contracts.snapshots(&link.rpc, accounts, &[], self.block).await?)
    }

    /// Nothing if the account is the owner's and as ordered, or else the `problem`.
    pub(super) async fn problems(
        &self,
        account: Address,
        is_as_ordered: impl Fn(&Snapshot) -> bool,
        problem: &str,
    ) -> Result<Vec<String>> {
        let state = self.states(&[account]).await?.pop().flatten();
        let holds = state.is_some_and(|state| {
            state.owner == self.plan.order.owner && (!self.is_exact || is_as_ordered(&state))
        });
        Ok(unless(holds, format!("{} {problem}", self.plan.name_of(account))))
    }
}

/// The owner has let these accounts run, so no earlier stop may freeze them again.
pub(super) fn release_from_stops(plan: &Plan, accounts: &[Address]) {
    let whose = OwnerOnHub { owner: plan.order.owner, deployment: plan.link.deployment };
    plan.means.stops.release(&plan.order.network, whose, accounts, plan.order.created_at);
}

pub(crate) fn unless(holds: bool, problem: String) -> Vec<String> {
    if holds { Vec::new() } else { vec![problem] }
}
