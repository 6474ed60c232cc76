//! The successors, and how this computer comes to follow them.

use aegis_chain::{Act, ENTRY_POINT, Receipt, Snapshot};
use aegis_policy::joined;
use aegis_stop::{Intent, OwnerOnHub};
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use crate::agent::Agent;
use crate::error::{Failure, Result};
use crate::inventory::SecretId;
use crate::link::Link;
use crate::orders::read_back::{Afterwards, release_from_stops};
use crate::road::{Finding, Meaning, Means, Payer, Plan, Words, unknown_step};
use crate::view::{line, warning};

/// Stands for the assets that the carried revocation sweeps: the coin, the deposit and two tokens.
const USUAL_ASSETS: usize = 4;
/// A successor, with room for a long list of recipients.
const GAS_PER_SUCCESSOR: usize = 800_000;
const NEW_CARD: &str = "Your stop card can't stop the new accounts. Afterwards, print it again (aegis-owner card), \
    and throw the old one away.";
const OLD_ADDRESS: &str = "Tell whoever pays an agent its new address. What still reaches the old one waits there \
    for you (aegis-owner withdraw --old-account).";

#[derive(Debug)]
pub(in crate::orders) struct Migrate(pub(in crate::orders) Vec<Address>);

impl Migrate {
    fn successors(&self, plan: &Plan) -> Vec<Address> {
        self.0.iter().map(|&account| plan.link.contracts.successor_of(plan.order.owner, account)).collect()
    }

    async fn old_states(&self, plan: &Plan) -> Result<Vec<Snapshot>> {
        let old = plan.link.on(plan.link.deployment.predecessor().ok_or_else(unknown_step)?)?;
        let states = self.0.iter().zip(old.states(&self.0, &[]).await?);
        states.map(|(&account, state)| state.ok_or_else(|| old.no_account(account))).collect()
    }
}

#[async_trait]
impl Meaning for Migrate {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let successors = self.successors(plan);
        let sentence = format!(
            "Gives {} a new account on the newest contracts, with the same key and limits. What was spent so far still \
             counts. Old handoffs stop working.",
            plan.names_of(&successors)
        );
        let (mut words, mut frozen, mut keyless) = (Words::new("Move", sentence), Vec::new(), Vec::new());
        for (&account, state) in successors.iter().zip(self.old_states(plan).await?) {
            let name = plan.name_of(account);
            words.details.push(line(format!("New account of {name}"), account));
            words
                .details
                .push(line(format!("Limits of {name}"), plan.link.policy(&state.terms).await?.summary()));
            frozen.extend(state.frozen.then(|| name.clone()));
            keyless.extend((!plan.means.inventory.has(SecretId::AgentKey(state.signer))?).then_some(name));
        }
        if !frozen.is_empty() {
            let verb = if frozen.len() == 1 { "stays" } else { "stay" };
            words.sentence.push_str(&format!(" {} {verb} frozen.", joined(&frozen)));
        }
        words.details.push(line("Old address", OLD_ADDRESS));
        words.warnings.push(warning("new_stop_card", NEW_CARD, true));
        if !keyless.is_empty() {
            let message = format!(
                "This computer doesn't hold the key of {}, so the new handoff has none. The agent must go on with the key \
                 that it has, as AEGIS_SIGNER_PRIVATE_KEY. If it can't, rotate its key afterwards.",
                joined(&keyless)
            );
            words.warnings.push(warning("handoff_without_key", message, false));
        }
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let (successors, afterwards) = (self.successors(plan), Afterwards::of(plan, receipt).await?);
        let (states, formers) = tokio::try_join!(afterwards.states(&successors), self.old_states(plan))?;
        let (block, mut leftovers) = (receipt.map(Receipt::block), Vec::new());
        for (((&account, &successor), state), former) in
            self.0.iter().zip(&successors).zip(states).zip(&formers)
        {
            // The hub makes both so or reverts, so this node is behind.
            let state = state
                .filter(|_| former.revoked)
                .ok_or_else(|| Failure::stale("The RPC has fallen behind"))?;
            let agent = plan.agent_at(successor).ok_or_else(unknown_step)?;
            let has_key = plan.means.inventory.has(SecretId::AgentKey(state.signer))?;
            plan.means.roster.note_move(&agent.with_key(state.signer, !has_key), account, block).await?;
            if !state.frozen {
                pass_on_stops(plan, account, successor);
            } else if !former.frozen {
                leftovers.push(format!("{} is frozen in its new account, until you unfreeze it", agent.name));
            }
            leftovers.extend(not_sent_on(plan, receipt, (account, former), agent));
            leftovers.extend(left_behind(plan, receipt, account).into_iter().map(|what| {
                format!(
                    "{what} couldn't be sent, and is still in the old account of {} (aegis-owner withdraw --old-account)",
                    agent.name
                )
            }));
        }
        // The agent could spend and be paid until the very block.
        let came_back = |asset: Address, to: Address| {
            let place = successors.iter().position(|successor| *successor == to)?;
            let &account = self.0.get(place)?;
            match receipt.filter(|receipt| receipt.revoked(account)) {
                Some(receipt) => Some(receipt.withdrawn(account, asset)),
                None => formers
                    .get(place)?
                    .balances
                    .get(&asset)?
                    .filter(|left| !left.is_zero())
                    .map(|_| U256::ZERO),
            }
        };
        plan.amend_transfers(came_back).await?;
        Ok(Finding::despite(leftovers, block))
    }

    fn spread(&self) -> Option<(usize, usize)> {
        Some((self.0.len(), USUAL_ASSETS))
    }

    fn gas_per_account(&self) -> usize {
        GAS_PER_SUCCESSOR
    }
}

/// What the transfers that follow may leave in the wallet.
fn not_sent_on(
    plan: &Plan,
    receipt: Option<&Receipt>,
    (account, former): (Address, &Snapshot),
    agent: &Agent,
) -> Vec<String> {
    let Some(receipt) = receipt.filter(|receipt| receipt.revoked(account)) else {
        return vec![format!(
            "someone else relayed the revocation of {}, so the transfers couldn't be matched with what came back to \
             your wallet (check its balances, and use aegis-owner fund)",
            agent.name
        )];
    };
    let is_sent = |token: Address| {
        plan.acts()
            .any(|act| matches!(act, Act::Send { asset, to, .. } if (asset, to) == (token, agent.account)))
    };
    let arrived =
        former.terms.assets().filter(|&it| !receipt.withdrawn(account, it).is_zero() && !is_sent(it));
    let tell = |asset: Address| {
        let name = plan.link.catalog().asset(asset).map_or_else(|| asset.to_string(), |it| it.symbol.clone());
        format!(
            "{name} reached {} after the review, and is now in your wallet (aegis-owner fund)",
            agent.name
        )
    };
    arrived.map(tell).collect()
}

fn left_behind(plan: &Plan, receipt: Option<&Receipt>, account: Address) -> Vec<String> {
    let name = |asset| match plan.link.catalog().asset(asset) {
        _ if asset == ENTRY_POINT => "the deposit".into(),
        Some(known) => known.symbol.clone(),
        None => format!("the token {asset}"),
    };
    receipt.iter().flat_map(|receipt| receipt.left_behind(account)).map(name).collect()
}

/// A stop that was asked for during the order, and that the move beat to the chain, is for the successor too.
fn pass_on_stops(plan: &Plan, former: Address, successor: Address) {
    let (order, stops) = (&plan.order, &plan.means.stops);
    release_from_stops(plan, &[successor]);
    let is_for_it = |stop: &Intent| {
        stop.network == order.network
            && stop.asked_at > order.created_at
            && stop.wanted().chain(stop.held()).any(|account| account == former)
    };
    if stops.intents().iter().any(is_for_it) {
        let whose = OwnerOnHub { owner: order.owner, deployment: plan.link.deployment };
        stops.add(Intent::new(&order.network, whose, [successor], false));
        stops.save();
    }
}

/// Follows those of `agents` whose move is on the chain though no order of this computer's has read it back.
pub(crate) async fn note_finished_moves(means: &Means, agents: &[Agent]) -> Result<Vec<Agent>> {
    let (mut moved, mut link) = (Vec::new(), None::<Link>);
    for agent in agents {
        let Some(newer) = means.networks.newer_than(agent)? else { continue };
        let link =
            match link.take().filter(|it| (it.network.name(), it.deployment) == (&agent.network, newer)) {
                Some(same) => link.insert(same),
                None => link.insert(means.networks.link_on(&agent.network, newer).await?),
            };
        let successor = agent.moved_to(newer)?;
        if let Some(state) = link.state_if_any(successor.account).await? {
            let has_key = means.inventory.has(SecretId::AgentKey(state.signer))?;
            means.roster.note_move(&successor.with_key(state.signer, !has_key), agent.account, None).await?;
            moved.push(successor);
        }
    }
    Ok(moved)
}
