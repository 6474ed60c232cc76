//! Bringing an account's money home.

use std::collections::BTreeSet;

use aegis_chain::{Act, ENTRY_POINT, Receipt, Snapshot};
use aegis_policy::parse_address;
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::agents::{one_group, whom};
use super::read_back::unless;
use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Words};
use crate::view::line;

/// A sweep moves these besides its tokens.
pub(super) const COIN_AND_DEPOSIT: usize = 2;

/// `unlisted` are tokens to take besides the listed ones.
pub(super) async fn propose(means: &Means, names: &[String], unlisted: &[String]) -> Result<Proposal> {
    Leaving::of(means, names).await?.withdrawal(unlisted).await
}

/// Agents of one hub, at least one of which is on the chain.
#[derive(Debug)]
pub(super) struct Leaving {
    link: Link,
    owner: Address,
    pub(super) agents: Vec<Agent>,
    pub(super) states: Vec<Option<Snapshot>>,
}

#[derive(Debug, Default)]
pub(super) struct Sweep {
    pub(super) tokens: BTreeSet<Address>,
    pub(super) positions: Vec<Act>,
    finds_anything: bool,
}

impl Leaving {
    pub(super) async fn of(means: &Means, names: &[String]) -> Result<Self> {
        let (link, owner, agents) = one_group(means, names).await?;
        let (agents, states): (Vec<_>, Vec<_>) = agents.into_iter().unzip();
        match agents.first() {
            Some(first) if states.iter().all(Option::is_none) => Err(link.no_account(first.account)),
            _ => Ok(Self { link, owner, agents, states }),
        }
    }

    pub(super) fn among(link: Link, owner: Address, agents: Vec<(Agent, Snapshot)>) -> Self {
        let (agents, states) = agents.into_iter().map(|(agent, state)| (agent, Some(state))).unzip();
        Self { link, owner, agents, states }
    }

    pub(super) fn accounts(&self) -> Vec<Address> {
        self.agents.iter().map(|agent| agent.account).collect()
    }

    pub(super) fn proposal(self, title: String, acts: Vec<Act>) -> Proposal {
        Proposal::new(title, self.link, self.owner, self.agents, acts)
    }

    pub(super) async fn withdrawal(self, unlisted: &[String]) -> Result<Proposal> {
        let unlisted = unlisted.iter().map(|token| parse_address(token, self.link.catalog()));
        let sweep = self.sweep(&unlisted.collect::<Result<Vec<_>, _>>()?).await?;
        let main = Act::Withdraw { accounts: self.accounts(), tokens: sweep.tokens.into_iter().collect() };
        let acts: Vec<_> = sweep.finds_anything.then_some(main).into_iter().chain(sweep.positions).collect();
        let title = format!(
            "{} from {}",
            if acts.is_empty() { "Nothing to withdraw" } else { "Withdraw" },
            whom(&self.agents)
        );
        Ok(self.proposal(title, acts))
    }

    pub(super) async fn sweep(&self, unlisted: &[Address]) -> Result<Sweep> {
        let link = &self.link;
        let mut sweep = Sweep::default();
        for (account, state) in self.accounts().into_iter().zip(&self.states) {
            let Some(state) = state else { continue };
            let held = state
                .balances
                .iter()
                .filter(|(_, balance)| **balance != Some(U256::ZERO))
                .map(|(&asset, _)| asset);
            let mut held: Vec<_> = held.collect();
            let positions = link.rpc.positions(account, &state.terms).await?;
            for &token in positions.receipt_tokens.iter().chain(unlisted) {
                if !matches!(link.rpc.holding(account, token).await, Ok(U256::ZERO)) {
                    held.push(token);
                }
            }
            sweep.finds_anything |= !held.is_empty() || !state.deposit.is_zero();
            sweep.tokens.extend(held);
            // Until this lands, the agent can still move the money into any of its assets.
            if !state.revoked {
                sweep.tokens.extend(state.terms.assets().chain(positions.receipt_tokens));
            }
            let nfts = positions.nfts.into_iter();
            sweep.positions.extend(nfts.map(|(collection, ids)| Act::WithdrawPositions {
                account,
                collection,
                ids,
            }));
        }
        sweep.tokens.remove(&Address::ZERO);
        Ok(sweep)
    }
}

#[derive(Debug)]
pub(super) struct Withdraw {
    pub(super) accounts: Vec<Address>,
    pub(super) tokens: Vec<Address>,
}

#[async_trait]
impl Meaning for Withdraw {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Self { accounts, tokens } = self;
        let mut words =
            Words::new("Withdraw", format!("Empties the account of {}.", plan.names_of(accounts)));
        note_sweep(&mut plan.link, &mut words, accounts, tokens).await?;
        words.details.extend(plan.accounts(accounts));
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        Ok(Finding::despite(
            left_behind(plan, &self.accounts, &self.tokens, receipt).await?,
            receipt.map(Receipt::block),
        ))
    }

    fn spread(&self) -> Option<(usize, usize)> {
        Some((self.accounts.len(), self.tokens.len() + COIN_AND_DEPOSIT))
    }
}

#[derive(Debug)]
pub(super) struct WithdrawPositions {
    pub(super) account: Address,
    pub(super) collection: Address,
    pub(super) ids: Vec<U256>,
}

#[async_trait]
impl Meaning for WithdrawPositions {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Self { account, collection, ref ids } = *self;
        let successor = plan.agent_at(plan.link.contracts.successor_of(plan.order.owner, account));
        let sentence = format!(
            "Sends the liquidity positions of {} to your wallet, as they are.",
            plan.name_of(successor.map_or(account, |agent| agent.account))
        );
        let ids: Vec<_> = ids.iter().map(U256::to_string).collect();
        let details = vec![line("Position manager", collection), line("Positions", ids.join(", "))];
        Ok(Words { details, ..Words::new("Withdraw positions", sentence) })
    }
}

/// A token that can't be read is named as such, and holds up nothing.
pub(super) async fn note_sweep(
    link: &mut Link,
    words: &mut Words,
    accounts: &[Address],
    tokens: &[Address],
) -> Result<()> {
    words.sentence.push_str(" Everything in it goes to your wallet, the EntryPoint deposit too.");
    let states: Vec<_> = link.states(accounts, tokens).await?.into_iter().flatten().collect();
    for &asset in std::iter::once(&Address::ZERO).chain(tokens) {
        let held = states.iter().try_fold(U256::ZERO, |sum, state| {
            let deposit = if asset.is_zero() { state.deposit } else { U256::ZERO };
            Some(sum.saturating_add((*state.balances.get(&asset)?)?).saturating_add(deposit))
        });
        match (link.asset(asset).await, held) {
            (Ok(asset), Some(units)) => words.moves("Your wallet", '+', asset.amount(units)),
            _ => words.changes.push(line("Your wallet", format!("+ an unknown amount of the token {asset}"))),
        }
    }
    let gas = states.iter().fold(U256::ZERO, |sum, state| sum.saturating_add(state.signer_balance));
    words.details.extend((!gas.is_zero()).then(|| line("Stays on the agent key", link.coin(gas))));
    Ok(())
}

pub(super) async fn left_behind(
    plan: &Plan,
    accounts: &[Address],
    tokens: &[Address],
    receipt: Option<&Receipt>,
) -> Result<Vec<String>> {
    let left: Vec<Option<Vec<Address>>> = match receipt {
        Some(receipt) => {
            let left = |&account| {
                (!receipt.skipped(&plan.link.contracts, account)).then(|| receipt.left_behind(account))
            };
            accounts.iter().map(left).collect()
        }
        None => {
            let states =
                plan.link.contracts.snapshots(&plan.link.rpc, accounts, tokens, BlockId::latest()).await?;
            let held = |state: Snapshot| {
                let assets = state.balances.clone().into_iter().chain([(ENTRY_POINT, Some(state.deposit))]);
                assets.filter(|(_, balance)| *balance != Some(U256::ZERO)).map(|(asset, _)| asset).collect()
            };
            states.into_iter().map(|state| state.map(held)).collect()
        }
    };
    let mut problems = Vec::new();
    for (name, left) in accounts.iter().map(|&account| plan.name_of(account)).zip(left) {
        problems.extend(unless(left.is_some(), format!("the hub has no account for {name}")));
        problems.extend(left.into_iter().flatten().map(|asset| {
            let what = match plan.link.catalog().asset(asset) {
                _ if asset == ENTRY_POINT => "the deposit".into(),
                Some(known) => known.symbol.clone(),
                None => format!("the token {asset}"),
            };
            format!("{what} couldn't be sent, and is still in the account of {name}")
        }));
    }
    Ok(problems)
}
