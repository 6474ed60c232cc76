//! Money for an agent's account, its key or its deposit.

use aegis_chain::{Act, Funds, Receipt};
use aegis_codes::Code;
use alloy::primitives::Address;
use async_trait::async_trait;

use super::agents::unrevoked;
use super::read_back::unless;
use super::transfer::Transfer;
use crate::Funding;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::funding::Transfers;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Readably, Trail, Words};
use crate::view::line;

pub(super) async fn propose(means: &Means, agent: Agent, funding: &Funding) -> Result<Proposal> {
    let (mut link, state) = unrevoked(means, &agent).await?;
    let agent = agent.with_key(state.signer, agent.own_key);
    let transfers = Transfers::parse(&mut link, funding).await?;
    let (account, funds) = (agent.account, transfers.funds);
    let coin = match funds {
        _ if funds == Funds::default() => None,
        // A device shows a plain transfer whole.
        _ if funds.total() == funds.account => {
            Some(Act::Send { asset: Address::ZERO, to: account, amount: funds.account })
        }
        _ => Some(link.contracts.pinned(Act::Fund { account, funds }, &state.pins())),
    };
    let acts: Vec<_> = coin.into_iter().chain(transfers.token_acts(account)).collect();
    if acts.is_empty() {
        return refuse(
            Code::NothingToSend,
            "Give an amount to send: for the account, the agent's gas or the deposit.",
        );
    }
    Ok(Proposal::for_agent(format!("Fund {}", agent.name), link, agent, acts))
}

#[derive(Debug)]
pub(super) struct Fund {
    pub(super) account: Address,
    pub(super) funds: Funds,
}

#[async_trait]
impl Meaning for Fund {
    async fn words(&self, plan: &mut Plan, payer: Payer) -> Result<Words> {
        let Self { account, funds } = *self;
        let (total, name) = (plan.link.coin(funds.total()), plan.name_of(account));
        let mut words =
            Words::new(format!("Send {total}"), format!("Sends {total} for {name}, divided as shown."));
        note_funds(plan, &mut words, funds, payer);
        words.details.push(line("Account", account));
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        Ok(Finding::despite(unpaid_key(plan, self.account, receipt), receipt.map(Receipt::block)))
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        funds_trail(plan, self.account, self.funds).await
    }

    fn readably(&self, plan: &Plan) -> Readably {
        let Self { account, funds } = *self;
        match plan.agent_at(account) {
            // Only a deposit needs the account's help.
            Some(agent) if funds.deposit.is_zero() => {
                Readably::Transfers(vec![(account, funds.account), (agent.signer, funds.agent_gas)])
            }
            _ => Readably::Statement { prepaid: Some((account, funds.total())) },
        }
    }
}

pub(super) fn note_funds(plan: &Plan, words: &mut Words, funds: Funds, payer: Payer) {
    words.puts_money_in = true;
    words.moves(payer.label(), '−', plan.link.coin(funds.total()));
    words.moves("The account", '+', plan.link.coin(funds.account));
    words.moves("The agent key, for gas", '+', plan.link.coin(funds.agent_gas));
    words.moves("The EntryPoint deposit", '+', plan.link.coin(funds.deposit));
}

/// Gas leaves an event in the account, and its own coin doesn't.
pub(super) async fn funds_trail(plan: &Plan, account: Address, funds: Funds) -> Result<Option<Trail>> {
    if funds.account.is_zero() {
        return Ok(None);
    }
    Transfer { asset: Address::ZERO, to: account, units: funds.account }.trail(plan).await
}

pub(super) fn unpaid_key(plan: &Plan, account: Address, receipt: Option<&Receipt>) -> Vec<String> {
    let problem = format!(
        "the key of {} has code that refused its gas, which stays in the account",
        plan.name_of(account)
    );
    unless(!receipt.is_some_and(|receipt| receipt.left_key_unpaid(account)), problem)
}
