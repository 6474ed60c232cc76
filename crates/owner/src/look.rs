//! One read of all that is shown and watched on a network. The screens, the watch and the notices share it, so
//! that together they ask a public RPC no more than the watch alone does.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use aegis_chain::{AccountState, Endpoint, Landmarks};
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, U256};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::gas::Prices;
use crate::link::Link;
use crate::{LastKnown, Owner};

/// A little longer than the watch takes between looks.
const LOOK_LASTS: Duration = Duration::from_secs(6);
const BACKDROP_LASTS: Duration = Duration::from_secs(120);
/// How many accounts one `eth_call` reads. Each further call makes looks that much rarer.
const ACCOUNTS_PER_CALL: usize = 250;

#[derive(Debug, Default)]
pub(crate) struct Looks {
    /// Otherwise every read asks the chain.
    pub(crate) are_shared: bool,
    by_network: Mutex<HashMap<String, Arc<Mutex<Option<Attempt>>>>>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Purpose {
    Show,
    /// The states are read afresh, and one key's nonce may go in the same request.
    Watch {
        nonce_of: Option<Address>,
    },
}

#[derive(Debug)]
struct Attempt {
    subject: Subject,
    ended: Instant,
    outcome: Result<Arc<Look>>,
}

/// What a look was of. Once any of it changes, as with each transaction of ours, that look is of no use.
#[derive(Debug, PartialEq)]
struct Subject {
    rpc_urls: Vec<Endpoint>,
    landmarks: Landmarks,
    /// By account: its owner and its key.
    agents: BTreeMap<Address, (Address, Address)>,
    old_keys: Vec<(Uuid, Address)>,
    guardian: Option<Address>,
}

#[derive(Debug)]
pub(crate) struct Look {
    pub(crate) link: Link,
    states: HashMap<Address, AccountState>,
    /// Each agent's earlier keys, with their gas.
    pub(crate) old_keys: Vec<(Uuid, Address, U256)>,
    /// The agents' keys and the guardian, where they are delegated by EIP-7702.
    pub(crate) keys_with_code: BTreeSet<Address>,
    /// The one that the watch asked for.
    pub(crate) nonce: Option<u64>,
    pub(crate) guardian_balance: U256,
    /// By owner.
    pub(crate) guardians: HashMap<Address, Vec<Address>>,
    pub(crate) backdrop: Arc<Backdrop>,
}

/// What changes slowly, and can't be read in the same call.
#[derive(Debug)]
pub(crate) struct Backdrop {
    pub(crate) prices: Result<Prices>,
    pub(crate) guardian_nonce: Result<u64>,
    pub(crate) checked_for_reorgs: AtomicBool,
    read_at: Instant,
}

impl Look {
    /// `None` for an account that isn't on the chain.
    pub(crate) fn state(&self, account: Address) -> Option<&AccountState> {
        self.states.get(&account)
    }

    /// How many times longer than usual to wait for the next look.
    pub(crate) fn weight(&self) -> u32 {
        u32::try_from(self.states.len().div_ceil(ACCOUNTS_PER_CALL)).unwrap_or(u32::MAX).max(1)
    }
}

impl Owner {
    /// Lets reads of the agents share one look at the chain for a few seconds. That is for a program which reads
    /// often, or several things at once. After a transaction from this data folder, the chain is asked again.
    #[must_use]
    pub fn sharing_reads(mut self) -> Self {
        self.looks = Arc::new(Looks { are_shared: true, ..Looks::default() });
        self
    }

    /// Makes the next read ask the chain for everything, as when the owner asks to refresh.
    pub async fn forget_reads(&self) {
        self.looks.by_network.lock().await.clear();
    }

    /// Of all of the network's agents.
    pub(crate) async fn recent_states(&self, network: &str) -> Result<Arc<Look>> {
        self.look(network, &[], Purpose::Show).await
    }

    /// Of all of the network's agents and of `also`, which the journal may not have.
    pub(crate) async fn look(
        &self,
        network: &str,
        also: &[&AgentRecord],
        purpose: Purpose,
    ) -> Result<Arc<Look>> {
        let (asked, link) = (Instant::now(), self.unchecked_link(network)?);
        let slot = self.looks.by_network.lock().await.entry(link.network.name().into()).or_default().clone();
        let (for_watch, nonce_of) = match purpose {
            Purpose::Show => (false, None),
            Purpose::Watch { nonce_of } => (true, nonce_of),
        };
        let (subject, tokens) = self.subject(&link, also, for_watch).await;
        let mut slot = slot.lock().await;
        let mut earlier = None;
        if let Some(last) = slot.as_ref().filter(|last| last.subject == subject) {
            let look = last.outcome.as_ref().ok();
            let lasts = look.map_or(Duration::ZERO, |look| LOOK_LASTS * look.weight());
            if self.looks.are_shared && !for_watch && asked.saturating_duration_since(last.ended) <= lasts {
                return last.outcome.clone();
            }
            earlier = look.filter(|_| self.looks.are_shared || for_watch).cloned();
        }
        let outcome = Box::pin(self.take_look(link, &subject, tokens, earlier, nonce_of)).await.map(Arc::new);
        *slot = Some(Attempt { subject, ended: Instant::now(), outcome: outcome.clone() });
        outcome
    }

    /// Of this agent alone, and never shared.
    pub(crate) async fn look_at(&self, agent: &AgentRecord) -> Result<Look> {
        let link = self.unchecked_link(&agent.network)?;
        let (mut subject, _) = self.subject(&link, &[agent], false).await;
        subject.agents.retain(|account, _| *account == agent.account);
        subject.old_keys.retain(|(id, _)| *id == agent.id);
        Box::pin(self.take_look(link, &subject, BTreeSet::new(), None, None)).await
    }

    /// With the tokens that the agents had when they were last read. The watch goes on without the journal.
    async fn subject(
        &self,
        link: &Link,
        also: &[&AgentRecord],
        for_watch: bool,
    ) -> (Subject, BTreeSet<Address>) {
        let journalled = async {
            let journal = self.journal().await?;
            Ok::<_, Error>((journal.agents().await?, journal.old_keys().await?))
        };
        let patience = if for_watch { crate::watch::JOURNAL_PATIENCE } else { Duration::MAX };
        let (journalled, mut old_keys) =
            timeout(patience, journalled).await.ok().and_then(Result::ok).unwrap_or_default();
        let here = journalled.iter().filter(|agent| agent.network == link.network.name());
        let agents: Vec<_> = also.iter().copied().chain(here).collect();
        old_keys.retain(|(id, _)| agents.iter().any(|agent| agent.id == *id));
        let known =
            agents.iter().filter_map(|it| serde_json::from_str::<LastKnown>(it.last_known.as_ref()?).ok());
        let tokens =
            known.flat_map(|known| known.assets).filter_map(|asset| asset.address.parse().ok()).collect();
        let subject = Subject {
            rpc_urls: link.network.rpc_urls.clone(),
            landmarks: self.landmarks(link.network.name()),
            agents: agents.iter().map(|agent| (agent.account, (agent.owner, agent.signer))).collect(),
            old_keys,
            guardian: self.guardian(&link.network).ok().map(|guardian| guardian.address()),
        };
        (subject, tokens)
    }

    async fn take_look(
        &self,
        mut link: Link,
        subject: &Subject,
        tokens: BTreeSet<Address>,
        earlier: Option<Arc<Look>>,
        nonce_of: Option<Address>,
    ) -> Result<Look> {
        let earlier = earlier.filter(|look| look.backdrop.is_good());
        match &earlier {
            Some(look) => link.network.catalog.clone_from(look.link.catalog()),
            None => self.prepare(&link).await?,
        }
        let (rpc, guardian) = (&link.rpc, subject.guardian.unwrap_or_default());
        let accounts: Vec<_> = subject.agents.keys().copied().collect();
        let owners: BTreeSet<_> = subject.agents.values().map(|(owner, _)| *owner).collect();
        let keys: Vec<_> = subject.agents.values().map(|(_, key)| *key).chain([guardian]).collect();
        let backdrop = async {
            match &earlier {
                Some(look) => look.backdrop.clone(),
                None => Backdrop::read(&link, guardian).await,
            }
        };
        let (missing, states, guardians, old_gas, have_code, guardian_balance, tokens, nonce, mut backdrop) = tokio::join!(
            link.contracts.missing(rpc),
            link.states(&accounts, &[]),
            try_join_all(owners.iter().map(|&owner| link.contracts.guardians(rpc, owner))),
            try_join_all(subject.old_keys.iter().map(|(_, key)| rpc.holding(*key, Address::ZERO))),
            try_join_all(keys.iter().map(|&key| rpc.has_code(key))),
            rpc.holding(guardian, Address::ZERO),
            link.unknown_assets(tokens),
            async { rpc.mined_nonce(nonce_of?).await.ok() },
            backdrop,
        );
        let (missing, guardian_balance) = (missing?, guardian_balance?);
        let (states, guardians) = if missing.is_empty() { (states?, guardians?) } else { Default::default() };
        if earlier.is_some_and(|look| look.guardian_balance != guardian_balance) {
            backdrop = Backdrop::read(&link, guardian).await;
        }
        link.missing = missing;
        link.add_assets(tokens);
        link.learn_assets(states.iter().flatten().flat_map(|state| state.terms.assets()).collect()).await;
        Ok(Look {
            link,
            states: accounts
                .into_iter()
                .zip(states)
                .filter_map(|(account, state)| Some((account, state?)))
                .collect(),
            old_keys: subject.old_keys.iter().zip(old_gas?).map(|(&(id, key), gas)| (id, key, gas)).collect(),
            keys_with_code: keys
                .into_iter()
                .zip(have_code?)
                .filter_map(|(key, has)| has.then_some(key))
                .collect(),
            nonce,
            guardian_balance,
            guardians: owners.into_iter().zip(guardians).collect(),
            backdrop,
        })
    }
}

impl Backdrop {
    async fn read(link: &Link, guardian: Address) -> Arc<Self> {
        // The clock is asked so that the RPC knows its skew.
        let (prices, nonce, _): (_, _, Result<Timestamp>) =
            tokio::join!(link.prices(), link.rpc.next_nonce(guardian), link.now());
        Arc::new(Self {
            prices,
            guardian_nonce: nonce.map_err(Error::from),
            checked_for_reorgs: AtomicBool::new(false),
            read_at: Instant::now(),
        })
    }

    fn is_good(&self) -> bool {
        self.read_at.elapsed() < BACKDROP_LASTS && self.prices.is_ok() && self.guardian_nonce.is_ok()
    }
}
