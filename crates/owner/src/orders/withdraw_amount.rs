//! Bringing part of an account's money home.

use aegis_chain::LaterAct;
use aegis_codes::Code;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::agents::check_version_2;
use crate::Payment;
use crate::error::{Result, refuse};
use crate::funding::read_payment;
use crate::road::{Meaning, Means, Payer, Plan, Proposal, Words};
use crate::view::line;

pub(super) async fn propose(means: &Means, agent: &str, amount: &str) -> Result<Proposal> {
    let agent = means.records.own_agent(agent).await?;
    check_version_2(&agent, "withdraw part of its money")?;
    let mut link = means.networks.link_to(&agent).await?;
    let payment = Payment { asset: String::new(), amount: amount.into() };
    let amount = read_payment(&mut link.network, &payment).await?;
    if amount.units.is_zero() {
        return refuse(Code::NothingToSend, "Give an amount to withdraw, as in 50 USDC.");
    }
    let (account, asset) = (agent.account, amount.asset.address);
    let held = link.rpc.holding(account, asset).await?;
    if held < amount.units {
        let message = format!(
            "The account of {} holds {}, and this takes {amount}.",
            agent.name,
            amount.asset.amount(held)
        );
        return refuse(Code::InsufficientFunds, message);
    }
    let act = link.contracts.later(&LaterAct::WithdrawAmount { account, asset, amount: amount.units });
    Ok(Proposal::for_agent(format!("Withdraw {amount} from {}", agent.name), link, agent, vec![act]))
}

#[derive(Debug)]
pub(super) struct WithdrawAmount {
    pub(super) account: Address,
    pub(super) asset: Address,
    pub(super) units: U256,
}

#[async_trait]
impl Meaning for WithdrawAmount {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let amount = plan.link.amount(self.asset, self.units).await?;
        let sentence = format!(
            "Sends {amount} from the account of {} to your wallet, or all that is left if that is less. The agent goes on.",
            plan.name_of(self.account)
        );
        let mut words = Words::new(format!("Withdraw {amount}"), sentence);
        words.moves("The account", '−', amount.clone());
        words.moves("Your wallet", '+', amount);
        words.details.push(line("Account", self.account));
        Ok(words)
    }
}
