//! Actions that wait for the owner. The account decodes each, and we simulate it; of the agent's own words,
//! only its memo is shown.

mod explain;

use std::path::Path;

use aegis_chain::{Act, Event, LaterAct, Rule, Snapshot, Verdict};
use aegis_codes::Code;
use aegis_policy::{ActionRequest, Amount, Memo};
use aegis_store::journal::{HoldNote, HoldRecord, HoldState};
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use self::explain::read_request;
pub(crate) use self::explain::{explanation, judge, own_explanation};
use crate::agent::Agent;
use crate::entry::entry_for;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::networks::Networks;
use crate::part::part;
use crate::records::{Names, Records};
use crate::{HoldStatus, HoldView, Order};

const ID_CHARS: usize = 8;
pub(crate) const MAX_WAITING: u32 = 20;
const APPROVAL_LASTS: SignedDuration = SignedDuration::from_hours(24);
/// For this long, the agent can't put the same thing to its owner again.
const REJECTION_LASTS: SignedDuration = SignedDuration::from_hours(24);

/// A request that lacks the owner's approval.
#[derive(Debug)]
pub(crate) struct Held<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) state: &'a Snapshot,
    pub(crate) verdict: &'a Verdict,
    pub(crate) request: &'a [u8],
    pub(crate) note: HoldNote,
}

impl Held<'_> {
    /// The asset, amount and party. A request for a payee is the same one whatever the price.
    fn asked(&self) -> (Address, U256, Address) {
        let Verdict { asset, attempted, party, .. } = *self.verdict;
        if self.note.adds_payee { (Address::ZERO, U256::ZERO, party) } else { (asset, attempted, party) }
    }
}

part! {
    Holds { records: Records, networks: Networks }
}

impl Holds {
    pub(crate) async fn add_hold(&self, request_file: &Path) -> Result<HoldView> {
        let bytes = read_request(request_file)?;
        let request = ActionRequest::parse(&bytes)?;
        let is_its_agent = |agent: &Agent| {
            agent.account == request.account
                && self
                    .networks
                    .get(&agent.network)
                    .is_ok_and(|network| network.chain_id() == request.chain_id)
        };
        let agent = self.records.own_agents().await?.into_iter().find(is_its_agent).ok_or_else(|| {
            Failure::new(
                Code::UnknownAgent,
                format!("This request is for {}, which is no agent's account.", request.account),
            )
        })?;
        let mut link = self.networks.link_to(&agent).await?;
        let state = link.state(agent.account).await?;
        let verdict = judge(&link, &agent, &state, &request, BlockId::latest()).await?;
        if verdict.rule != Rule::NeedsApproval {
            let permission = link.policy(&state.terms).await?;
            let why = own_explanation(&mut link, &verdict, &permission, request.calls.len()).await.message;
            return refuse(Code::NotAHold, format!("This request doesn't wait for approval. {why}"));
        }
        let note = HoldNote { memo: memo_in(&bytes), adds_payee: false };
        let held = Held { agent: &agent, state: &state, verdict: &verdict, request: &bytes, note };
        let hold = self.file_hold(&mut link, &held, MAX_WAITING).await?;
        Ok(view(hold, &agent, &self.records.names(Some(&link.network)).await?))
    }

    pub(crate) async fn waiting_actions(&self) -> Result<Vec<HoldView>> {
        Ok(self.waiting().await?.into_iter().filter(|hold| !hold.adds_payee).map(|hold| hold.view).collect())
    }

    pub(crate) async fn waiting(&self) -> Result<Vec<HoldStatus>> {
        let (journal, mut views) = (self.records.journal().await?, Vec::new());
        let holds = journal.waiting_holds().await?;
        for agent in
            self.records.agents_by_id(&holds.iter().map(|hold| hold.agent).collect::<Vec<_>>()).await?
        {
            let names = self.records.names(self.networks.get(&agent.network).ok().as_ref()).await?;
            let its_own = holds.iter().filter(|hold| hold.agent == agent.id);
            views.extend(its_own.map(|hold| (hold.filed_at, view(hold.clone(), &agent, &names))));
        }
        views.sort_by_key(|(filed_at, _)| *filed_at);
        let mut notes = journal.hold_notes().await?;
        // One that was settled meanwhile has no note.
        let noted = |(_, view): (_, HoldView)| {
            let HoldNote { memo, adds_payee } = notes.remove(&view.id)?;
            Some(HoldStatus { view, memo, adds_payee })
        };
        Ok(views.into_iter().filter_map(noted).collect())
    }

    pub(crate) async fn reject_hold(&self, id: &str) -> Result<HoldView> {
        let (hold, agent) = find_hold(&self.records, id).await?;
        let open = self.records.journal().await?.open_orders().await?;
        if open.iter().any(|order| order.kind == Order::APPROVE && order.agents.contains(&agent.id)) {
            let message = format!(
                "An approval for {} is on its way, and could still let this through. Cancel or discard that order first (aegis-owner resume).",
                agent.name
            );
            return refuse(Code::UnfinishedOrder, message);
        }
        self.records.journal().await?.settle_hold(&hold.id, HoldState::Rejected).await?;
        Ok(view(hold, &agent, &self.records.names(None).await?))
    }

    /// The hold that waits for this approval, new or not.
    pub(crate) async fn file_hold(&self, link: &mut Link, held: &Held<'_>, most: u32) -> Result<HoldRecord> {
        let (agent, (asset, units, party)) = (held.agent.id, held.asked());
        let amount = link.amount(asset, units).await?;
        if let Some(hold) = waiting_hold(&self.records, agent, &amount, party).await? {
            return Ok(hold);
        }
        let effects = if held.note.adds_payee {
            Vec::new()
        } else {
            effects(link, &ActionRequest::parse(held.request)?, held.state, &amount, party).await?
        };
        let hold = HoldRecord {
            id: Uuid::new_v4().to_string().chars().take(ID_CHARS).collect(),
            agent,
            effects,
            amount,
            party,
            filed_at: Timestamp::now(),
        };
        self.records.journal().await?.add_noted_hold(&hold, &held.note, held.request, most).await?;
        waiting_hold(&self.records, agent, &hold.amount, party).await?.ok_or_else(|| {
            Failure::new(
                Code::TooManyHolds,
                format!("{most} actions of this agent wait already. They have to be answered first."),
            )
        })
    }

    pub(crate) async fn was_rejected(&self, held: &Held<'_>) -> Result<bool> {
        let since = Timestamp::now().saturating_sub(REJECTION_LASTS).unwrap_or(Timestamp::UNIX_EPOCH);
        let asked = held.asked();
        let rejected = self.records.journal().await?.rejected_holds(held.agent.id, since).await?;
        Ok(rejected.iter().any(|hold| (hold.amount.asset.address, hold.amount.units, hold.party) == asked))
    }
}

pub(crate) async fn find_hold(records: &Records, id: &str) -> Result<(HoldRecord, Agent)> {
    let hold = records.journal().await?.waiting_holds().await?.into_iter().find(|hold| hold.id == id.trim());
    let hold = hold.ok_or_else(unknown_hold)?;
    let agent = records.agents_by_id(&[hold.agent]).await?.pop().ok_or_else(unknown_hold)?;
    Ok((hold, agent))
}

pub(crate) async fn adds_payee(records: &Records, hold: &HoldRecord) -> Result<bool> {
    Ok(records.journal().await?.hold_notes().await?.get(&hold.id).is_some_and(|note| note.adds_payee))
}

/// One that is too long is left out.
pub(crate) fn memo_in(request: &[u8]) -> Option<String> {
    let request: serde_json::Value = serde_json::from_slice(request).ok()?;
    let memo = Memo::parse(request.pointer("/metadata/memo")?.as_str()?).ok()?;
    Some(memo.as_str().to_owned()).filter(|memo| !memo.is_empty())
}

/// Simulates afresh the request that waits for this approval, if one does.
pub(crate) async fn effects_now(
    records: &Records,
    link: &mut Link,
    agent: Uuid,
    amount: &Amount,
    party: Address,
) -> Result<Vec<String>> {
    let Some(hold) = waiting_hold(records, agent, amount, party).await? else { return Ok(Vec::new()) };
    let request = ActionRequest::parse(&records.journal().await?.held_request(&hold.id).await?)?;
    let state = link.state(request.account).await?;
    effects(link, &request, &state, amount, party).await
}

async fn waiting_hold(
    records: &Records,
    agent: Uuid,
    amount: &Amount,
    party: Address,
) -> Result<Option<HoldRecord>> {
    let mut waiting = records.journal().await?.waiting_holds().await?.into_iter();
    Ok(waiting.find(|hold| (hold.agent, &hold.amount, hold.party) == (agent, amount, party)))
}

/// For the call of `request` that waits.
pub(crate) async fn approval(
    link: &Link,
    request: &ActionRequest,
    state: &Snapshot,
    (amount, party): (&Amount, Address),
) -> Result<Act> {
    let (account, version, asset, amount) =
        (request.account, state.version, amount.asset.address, amount.units.saturating_to());
    let until = link.now_after(state).saturating_add(APPROVAL_LASTS).unwrap_or(state.at);
    if link.contracts.version() == 1 {
        return Ok(Act::Approve { account, version, asset, party, amount, until });
    }
    let call = if request.calls.len() == 1 { 0 } else { held_call(link, request, party).await? };
    let purpose = link.contracts.purpose(&link.rpc, request, call).await?;
    Ok(link.contracts.later(&LaterAct::Approve { account, version, asset, party, amount, until, purpose }))
}

async fn held_call(link: &Link, request: &ActionRequest, party: Address) -> Result<usize> {
    let verdict = link.rpc.verdict(request, BlockId::latest()).await?;
    if (verdict.rule, verdict.party) == (Rule::NeedsApproval, party) {
        return Ok(verdict.call);
    }
    // Something else stops it now, or an approval is open already. Its last call is then the likeliest.
    Ok(request.calls.len().saturating_sub(1))
}

async fn effects(
    link: &mut Link,
    request: &ActionRequest,
    state: &Snapshot,
    amount: &Amount,
    party: Address,
) -> Result<Vec<String>> {
    let approval = link.contracts.encode(&approval(link, request, state, (amount, party)).await?);
    let Ok((rehearsal, ruling)) = link.rpc.rehearse_with_ruling(request, state, &approval).await else {
        return Ok(vec![
            "The RPC couldn't simulate it, so only the amount and the address are known.".into(),
        ]);
    };
    if ruling.rule != Rule::None {
        let permission = link.policy(&state.terms).await?;
        let why = own_explanation(link, &ruling, &permission, request.calls.len()).await.message;
        return Ok(vec![format!("This approval alone wouldn't let it through. {why}")]);
    }
    let mut effects = Vec::new();
    for event in rehearsal.events.iter().filter(|event| matches!(event, Event::Acted { .. })) {
        effects.push(format!("It {}.", entry_for(link, event).await?));
    }
    // Any contract can claim a transfer, so only tokens that the limits or the network list are believed.
    for (token, units) in
        rehearsal.received.into_iter().filter(|(token, _)| state.balances.contains_key(token))
    {
        effects.push(format!("It received {}.", link.amount(token, units).await?));
    }
    Ok(effects)
}

fn view(hold: HoldRecord, agent: &Agent, names: &Names) -> HoldView {
    HoldView {
        id: hold.id,
        agent: agent.name.clone(),
        amount: hold.amount.into(),
        to: hold.party.to_string(),
        to_label: names.party(hold.party).label,
        effects: hold.effects,
        warning: names.doubt(hold.party),
        filed_at: hold.filed_at.to_string(),
    }
}

fn unknown_hold() -> Failure {
    Failure::new(Code::UnknownHold, "No hold with that id is waiting.")
}
