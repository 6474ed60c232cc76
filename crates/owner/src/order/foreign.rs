//! Where the road forks for an account of another kind: its proposal, its words, and its read-back.

use aegis_chain::{Act, Call};
use alloy::primitives::{Address, U256};

use super::plan::{Plan, Proposal, unknown_step};
use super::read_back::{Finding, incomplete};
use super::words::Words;
use crate::activity::words::Deed;
use crate::elsewhere::{Details, Other};
use crate::error::{Result, refuse};
use crate::funding::Transfers;
use crate::link::Link;
use crate::{Funding, Order, Owner, Session, Signing};

/// A call of the owner's, decoded from its bytes.
enum Foreign {
    Hosted(aegis_hosted::Deed),
    Nexus(Box<aegis_nexus::Deed>),
}

impl Owner {
    pub(super) async fn propose_for_other(
        &self,
        order: &Order,
        other: Other,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        let (agent, link) = (self.any_agent(&other.name).await?, self.link(&other.network).await?);
        let proposal = Proposal::new(String::new(), link, other.owner, vec![agent], Vec::new());
        match other.details {
            Details::Hosted(_) => self.propose_hosted(order, &other, proposal, session).await,
            _ => self.propose_nexus(order, &other, proposal, signing, session).await,
        }
    }

    pub(super) async fn read_back_foreign(
        &self,
        plan: &Plan,
        call: &Call,
        block: Option<u64>,
    ) -> Result<Finding> {
        let (other, deed) = plan.decode_foreign(call)?;
        let problems = match deed {
            Foreign::Hosted(deed) => plan.hosted_problems(&other, &deed).await?,
            Foreign::Nexus(deed) => self.nexus_problems(plan, &deed, call).await?,
        };
        Ok(match plan.order.kind.as_str() {
            _ if problems.is_empty() => Finding::Done(block),
            Order::REVOKE | Order::WITHDRAW => Finding::Incomplete(block, problems),
            _ => Finding::Failed(incomplete(&problems).and("The rest of it is dropped.")),
        })
    }
}

impl Plan {
    pub(super) async fn foreign_words(&mut self, call: &Call) -> Result<Words> {
        match self.decode_foreign(call)? {
            (other, Foreign::Hosted(deed)) => self.hosted_words(&other, deed).await,
            (other, Foreign::Nexus(deed)) => self.nexus_words(&other, *deed).await,
        }
    }

    /// For the activity.
    pub(super) fn foreign_deed(&self, call: &Call) -> Result<Deed> {
        use {aegis_hosted::Deed as Hosted, aegis_nexus::Deed as Nexus};
        let deposited = |units| Deed::new("gas", format!("put {} in its deposit", self.link.coin(units)));
        Ok(match self.decode_foreign(call)?.1 {
            Foreign::Hosted(Hosted::Deposit(units)) => deposited(units).of(self.link.coin(units)),
            Foreign::Hosted(Hosted::Sweep(_)) => Deed::new("withdraw", "emptied its account"),
            Foreign::Hosted(Hosted::Revoke { .. }) => Deed::new("revoke", "revoked its permission"),
            Foreign::Nexus(deed) => match *deed {
                Nexus::Create { .. } => Deed::new("create", "created its account"),
                Nexus::Deposit { amount } => deposited(amount).of(self.link.coin(amount)),
                Nexus::Install { first: None, .. } => Deed::new("install", "installed the session module"),
                Nexus::Install { first: Some(grant), .. } | Nexus::Enable { grant, .. } => {
                    Deed::new("grant", "granted a session to the key").with(grant.key)
                }
                Nexus::Remove { .. } => Deed::new("revoke", "revoked some of its sessions"),
                Nexus::RemoveAll { .. } => Deed::new("revoke", "revoked all its sessions"),
                Nexus::Withdraw(_) => Deed::new("withdraw", "emptied its account"),
            },
        })
    }

    fn decode_foreign(&self, call: &Call) -> Result<(Other, Foreign)> {
        let other = self.other()?.ok_or_else(unknown_step)?;
        let deed = match other.details {
            Details::Hosted(_) => aegis_hosted::Deed::decode(other.account, call).map(Foreign::Hosted),
            _ => aegis_nexus::Deed::decode(other.account, call).ok().map(Box::new).map(Foreign::Nexus),
        };
        Ok((other, deed.ok_or_else(unknown_step)?))
    }

    pub(super) fn deposit_words(&self, other: &Other, units: U256) -> Words {
        let amount = self.link.coin(units);
        let sentence = format!(
            "Sends {amount} to the EntryPoint, which pays the network fees of {} from it.",
            other.name
        );
        let mut words = Words::new(format!("Deposit {amount}"), sentence);
        words.moves("Your wallet", '−', amount.clone());
        words.moves("The EntryPoint deposit", '+', amount);
        Words { details: self.accounts(&[other.account]), ..words }
    }

    /// `amounts` has the coin and the deposit under the zero address.
    pub(super) async fn withdrawal_words(
        &mut self,
        other: &Other,
        to: Address,
        amounts: &[(Address, U256)],
    ) -> Result<Words> {
        // Whatever the account says of its owner, money goes only to the wallet that signs.
        if to != self.order.owner {
            return Err(unknown_step());
        }
        let mut words =
            Words::new("Withdraw", format!("Sends what the account of {} holds to your wallet.", other.name));
        for &(asset, units) in amounts {
            words.moves("Your wallet", '+', self.link.amount(asset, units).await?);
        }
        Ok(Words { details: self.accounts(&[other.account]), ..words })
    }

    pub(super) async fn still_held(&self, other: &Other, held: &[(Address, U256)]) -> Vec<String> {
        let (mut link, mut problems) = (self.link.clone(), Vec::new());
        for &(asset, units) in held.iter().filter(|(_, units)| !units.is_zero()) {
            problems.push(format!(
                "{} is still in the account of {}",
                link.amount_words(asset, units).await,
                other.name
            ));
        }
        problems
    }
}

/// Plain transfers, and `deposit`'s call. `key` is the agent's, where it has one key.
pub(super) async fn funding_acts(
    link: &mut Link,
    funding: &Funding,
    (account, key): (Address, Option<Address>),
    deposit: impl FnOnce(U256) -> Call,
) -> Result<Vec<Act>> {
    let transfers = Transfers::parse(link, funding).await?;
    let funds = transfers.funds;
    if key.is_none() && !funds.agent_gas.is_zero() {
        return refuse(
            "other_kind",
            "A session's fees are paid by the account, so there is no key to send gas to.",
        );
    }
    let coin = [(account, funds.account), (key.unwrap_or_default(), funds.agent_gas)].into_iter();
    let coin = coin.filter(|(_, amount)| !amount.is_zero()).map(|(to, amount)| Act::Send {
        asset: Address::ZERO,
        to,
        amount,
    });
    let deposit = (!funds.deposit.is_zero()).then(|| Act::Foreign(deposit(funds.deposit)));
    let acts: Vec<_> = coin.chain(deposit).chain(transfers.token_acts(account)).collect();
    if acts.is_empty() {
        return refuse("nothing_to_send", "Give an amount to send: for the account, or for its deposit.");
    }
    Ok(acts)
}
