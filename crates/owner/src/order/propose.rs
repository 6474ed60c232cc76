//! The steps of each order for an agent that exists.

use aegis_chain::{AccountState, Act, Funds, Terms};
use aegis_policy::{Policy, Route, parse_expiry};
use aegis_store::journal::AgentRecord;
use alloy::primitives::Address;

use super::plan::{Intent, Proposal};
use crate::error::{Result, refuse};
use crate::funding::Transfers;
use crate::handoff::HandoffIntent;
use crate::holds::approval;
use crate::link::Link;
use crate::vault::SecretId;
use crate::{Funding, HandoffTarget, Limits, Order, Owner, Session, Signing};

fn for_agent(title: String, link: Link, agent: AgentRecord, acts: Vec<Act>) -> Proposal {
    Proposal::new(title, link, agent.owner, vec![agent], acts)
}

pub(super) fn check_unrevoked(agent: &AgentRecord, state: &AccountState) -> Result<()> {
    if state.revoked {
        return refuse(
            "revoked",
            format!("{} is revoked for good. Withdraw what it holds, or set up a new agent.", agent.name),
        );
    }
    Ok(())
}

impl Owner {
    pub(super) async fn propose(
        &self,
        order: &Order,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        if let Some(other) = self.other_in(order).await? {
            return Box::pin(self.propose_for_other(order, other, signing, session)).await;
        }
        match order {
            Order::CreateHosted(setup) => self.propose_hosted_setup(setup, session).await,
            Order::CreateNexus { name, network, owner } => {
                self.propose_nexus_account(name, network, owner).await
            }
            Order::InstallModule { .. }
            | Order::GrantSession(_)
            | Order::RevokeSessions { .. }
            | Order::EditPolicyFile { .. } => refuse(
                "other_kind",
                "That agent has an account of this app's, with no sessions and no ChainGPT file.",
            ),
            Order::Setup(setup) => self.propose_setup(setup, session).await,
            Order::Fund { agent, funding } => self.propose_funding(self.agent(agent).await?, funding).await,
            Order::ChangeLimits { agent, limits } => {
                self.propose_limits(self.agent(agent).await?, limits).await
            }
            Order::Renew { agent, until } => self.propose_renewal(self.agent(agent).await?, until).await,
            Order::SetRecipients { agents, recipients } => self.propose_recipients(agents, recipients).await,
            Order::TopUp { agents } => self.propose_top_up(agents).await,
            Order::Rotate(rotate) => self.propose_rotation(rotate, session).await,
            Order::Unfreeze { agents } => self.propose_unfreeze(agents).await,
            Order::FundGuardian { network, owner, amount } => {
                self.propose_refill(network, owner, amount).await
            }
            Order::ReturnGuardianGas { network, owner } => self.propose_return(network, owner).await,
            Order::ChangeGuardians { network, owner, address, remove } => {
                self.propose_guardians(network, owner, address, *remove).await
            }
            Order::Approve { hold } => self.propose_approval(hold).await,
            Order::Revoke { agents, withdraw } => {
                self.propose_stop(agents, true, withdraw.then_some(&[])).await
            }
            Order::Withdraw { agents, tokens } => self.propose_stop(agents, false, Some(tokens)).await,
            Order::Export { agent, handoff } => {
                self.propose_export(self.agent(agent).await?, handoff, session).await
            }
        }
    }

    async fn propose_funding(&self, agent: AgentRecord, funding: &Funding) -> Result<Proposal> {
        let (mut link, state) = self.unrevoked(&agent).await?;
        let agent = AgentRecord { signer: state.signer, ..agent };
        let transfers = Transfers::parse(&mut link, funding).await?;
        let (account, funds) = (agent.account, transfers.funds);
        let coin = match funds {
            _ if funds == Funds::default() => None,
            // A device shows a plain transfer whole.
            _ if funds.total() == funds.account => {
                Some(Act::Send { asset: Address::ZERO, to: account, amount: funds.account })
            }
            _ => Some(Act::Fund { account, funds }),
        };
        let acts: Vec<_> = coin.into_iter().chain(transfers.token_acts(account)).collect();
        if acts.is_empty() {
            return refuse(
                "nothing_to_send",
                "Give an amount to send: for the account, the agent's gas or the deposit.",
            );
        }
        Ok(for_agent(format!("Fund {}", agent.name), link, agent, acts))
    }

    async fn propose_limits(&self, agent: AgentRecord, limits: &Limits) -> Result<Proposal> {
        let (mut link, state) = self.unrevoked(&agent).await?;
        let policy = link.resolve(limits, agent.route.parse::<Route>()?).await?;
        link.check_policy(&policy).await?;
        let act =
            Act::SetLimits { account: agent.account, version: state.version, terms: Terms::of(&policy)? };
        Ok(for_agent(format!("Change the limits of {}", agent.name), link, agent, vec![act]))
    }

    async fn propose_renewal(&self, agent: AgentRecord, until: &str) -> Result<Proposal> {
        let (mut link, state) = self.unrevoked(&agent).await?;
        let (policy, valid_until) =
            (link.policy(&state.terms).await?, parse_expiry(until, link.now().await?)?);
        let terms = Terms::of(&Policy { valid_until, ..policy })?;
        let act = Act::SetLimits { account: agent.account, version: state.version, terms };
        Ok(for_agent(format!("Renew {}", agent.name), link, agent, vec![act]))
    }

    async fn propose_approval(&self, hold: &str) -> Result<Proposal> {
        let (hold, agent) = self.hold(hold).await?;
        let (link, state) = self.unrevoked(&agent).await?;
        let act = approval(agent.account, &state, &hold.amount, hold.party, link.now().await?);
        Ok(for_agent(format!("Approve an action by {}", agent.name), link, agent, vec![act]))
    }

    async fn propose_export(
        &self,
        agent: AgentRecord,
        target: &HandoffTarget,
        session: &Session,
    ) -> Result<Proposal> {
        target.check()?;
        let (mut link, state) = self.unrevoked(&agent).await?;
        // A key that was set elsewhere is one that this computer never had.
        let own_key = if state.signer == agent.signer {
            agent.own_key
        } else {
            !self.has_secret(SecretId::AgentKey(state.signer))?
        };
        let agent = AgentRecord { signer: state.signer, own_key, ..agent };
        if let Some(since) = agent.connected_at()
            && !own_key
            && !self.has_secret(SecretId::AgentKey(agent.signer))?
        {
            let message = format!(
                "{} showed on {} that it holds its key, so this computer erased its own copy. A new handoff needs a new key: rotate it.",
                agent.name,
                since.strftime("%-d %B %Y")
            );
            return refuse("key_erased", message);
        }
        let policy = link.policy(&state.terms).await?;
        let mut secrets = self.secrets(&link.network, session).await?;
        let handoff = HandoffIntent::new(&agent, target, (policy, state.version), &link, &mut secrets)?;
        let proposal = for_agent(format!("Save the handoff for {}", agent.name), link, agent, Vec::new());
        Ok(Proposal { then: vec![Intent::Handoff(Box::new(handoff))], secrets: Some(secrets), ..proposal })
    }

    /// For an order that puts money in or widens anything, so all the code involved is checked first.
    async fn unrevoked(&self, agent: &AgentRecord) -> Result<(Link, AccountState)> {
        let link = self.link(&agent.network).await?;
        link.check_accounts(agent.owner, &[agent.account]).await?;
        let state = link.state(agent.account).await?;
        check_unrevoked(agent, &state)?;
        Ok((link, state))
    }
}
