//! One read of all that is shown and watched on a network. The screens, the watch and the notices share it, so
//! that together they ask a public RPC no more than the watch alone does.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aegis_chain::{Contract, Deployment, Endpoint, Landmarks, Network, Snapshot};
use aegis_stop::OwnerOnHub;
use alloy::primitives::{Address, U256};
use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use uuid::Uuid;

use crate::LastKnown;
use crate::agent::Agent;
use crate::error::{Failure, Result};
use crate::link::{Link, Prices};
use crate::networks::Networks;
use crate::part::part;
use crate::records::{Records, WATCH_PATIENCE};

/// A little longer than the watch takes between looks.
const LOOK_LASTS: Duration = Duration::from_secs(6);
const BACKDROP_LASTS: Duration = Duration::from_secs(120);
/// How many accounts one `eth_call` reads. Each further call makes looks that much rarer.
const ACCOUNTS_PER_CALL: usize = 250;

/// A look reads the guardian's gas too. It is told the address, and so never holds the key.
pub(crate) trait NamesGuardian: Debug + Send + Sync {
    fn guardian_address(&self, network: &Network) -> Option<Address>;
}

#[derive(Debug, Default)]
pub(crate) struct Latest {
    /// Otherwise every read asks the chain.
    are_shared: AtomicBool,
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
    /// By account: whose it is, and its key.
    agents: BTreeMap<Address, (OwnerOnHub, Address)>,
    old_keys: Vec<(Uuid, Address)>,
    guardian: Option<Address>,
}

#[derive(Debug)]
pub(crate) struct Look {
    pub(crate) link: Link,
    states: HashMap<Address, Snapshot>,
    /// Why a hub can't be read, or else its contracts that aren't deployed.
    hubs: BTreeMap<Deployment, Result<Vec<Contract>>>,
    /// Each agent's earlier keys, with their gas.
    pub(crate) old_keys: Vec<(Uuid, Address, U256)>,
    /// The agents' keys and the guardian, where they are delegated by EIP-7702.
    pub(crate) keys_with_code: BTreeSet<Address>,
    /// The one that the watch asked for.
    pub(crate) nonce: Option<u64>,
    pub(crate) guardian_balance: U256,
    pub(crate) guardians: HashMap<OwnerOnHub, Vec<Address>>,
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

/// What one hub says of its agents.
#[derive(Default)]
struct OnHub {
    missing: Vec<Contract>,
    states: Vec<(Address, Snapshot)>,
    guardians: Vec<(OwnerOnHub, Vec<Address>)>,
}

impl Look {
    /// With the agent's own contracts. It fails if those couldn't be read.
    pub(crate) fn link_to(&self, agent: &Agent) -> Result<Link> {
        let missing = self.hubs.get(&agent.deployment).cloned().transpose()?.unwrap_or_default();
        Ok(Link { missing, ..self.link.on(agent.deployment)? })
    }

    /// `None` for an account that isn't on the chain.
    pub(crate) fn state(&self, account: Address) -> Option<&Snapshot> {
        self.states.get(&account)
    }

    /// How many times longer than usual to wait for the next look.
    pub(crate) fn weight(&self) -> u32 {
        u32::try_from(self.states.len().div_ceil(ACCOUNTS_PER_CALL)).unwrap_or(u32::MAX).max(1)
    }
}

part! {
    Looks { records: Records, networks: Networks, guardian: dyn NamesGuardian, latest: Latest }
}

impl Looks {
    pub(crate) fn share(&self) {
        self.latest.are_shared.store(true, Ordering::Relaxed);
    }

    /// Looks that are shared, with these if they are, and that use another connection to the journal.
    pub(crate) fn shared_through(&self, records: &Arc<Records>) -> Arc<Self> {
        let latest = if self.are_shared() { self.latest.clone() } else { Arc::default() };
        latest.are_shared.store(true, Ordering::Relaxed);
        Self::new(records, &self.networks, &self.guardian, &latest)
    }

    fn are_shared(&self) -> bool {
        self.latest.are_shared.load(Ordering::Relaxed)
    }

    pub(crate) async fn forget_reads(&self) {
        self.latest.by_network.lock().await.clear();
    }

    /// Of all of the network's agents.
    pub(crate) async fn recent_states(&self, network: &str) -> Result<Arc<Look>> {
        self.look(network, &[], Purpose::Show).await
    }

    /// Of all of the network's agents and of `also`, which the journal may not have.
    pub(crate) async fn look(&self, network: &str, also: &[&Agent], purpose: Purpose) -> Result<Arc<Look>> {
        let (asked, link) = (Instant::now(), self.networks.unchecked_link(network)?);
        let slot = self.latest.by_network.lock().await.entry(link.network.name().into()).or_default().clone();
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
            if self.are_shared() && !for_watch && asked.saturating_duration_since(last.ended) <= lasts {
                return last.outcome.clone();
            }
            earlier = look.filter(|_| self.are_shared() || for_watch).cloned();
        }
        let outcome = Box::pin(self.take_look(link, &subject, tokens, earlier, nonce_of)).await.map(Arc::new);
        *slot = Some(Attempt { subject, ended: Instant::now(), outcome: outcome.clone() });
        outcome
    }

    /// Of this agent alone, and never shared.
    pub(crate) async fn look_at(&self, agent: &Agent) -> Result<Look> {
        let link = self.networks.unchecked_link(&agent.network)?.on(agent.deployment)?;
        let (mut subject, _) = self.subject(&link, &[agent], false).await;
        subject.agents.retain(|account, _| *account == agent.account);
        subject.old_keys.retain(|(id, _)| *id == agent.id);
        Box::pin(self.take_look(link, &subject, BTreeSet::new(), None, None)).await
    }

    /// With the tokens that the agents had when they were last read. The watch goes on without the journal.
    async fn subject(&self, link: &Link, also: &[&Agent], for_watch: bool) -> (Subject, BTreeSet<Address>) {
        let journalled = async {
            let journal = self.records.journal().await?;
            Ok::<_, Failure>((self.records.own_agents().await?, journal.old_keys().await?))
        };
        let patience = if for_watch { WATCH_PATIENCE } else { Duration::MAX };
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
            landmarks: self.networks.landmarks(link.network.name()),
            agents: agents.iter().map(|agent| (agent.account, (agent.whose(), agent.signer))).collect(),
            old_keys,
            guardian: self.guardian.guardian_address(&link.network),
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
            None => self.networks.prepare(&link).await?,
        }
        let (rpc, guardian) = (&link.rpc, subject.guardian.unwrap_or_default());
        let deployments: BTreeSet<_> = subject.agents.values().map(|(whose, _)| whose.deployment).collect();
        let keys: Vec<_> = subject.agents.values().map(|(_, key)| *key).chain([guardian]).collect();
        let backdrop = async {
            match &earlier {
                Some(look) => look.backdrop.clone(),
                None => Backdrop::read(&link, guardian).await,
            }
        };
        let (on_hubs, old_gas, have_code, guardian_balance, tokens, nonce, mut backdrop) = tokio::join!(
            join_all(deployments.iter().map(|&deployment| OnHub::read(&link, deployment, subject))),
            try_join_all(subject.old_keys.iter().map(|(_, key)| rpc.holding(*key, Address::ZERO))),
            try_join_all(keys.iter().map(|&key| rpc.has_code(key))),
            rpc.holding(guardian, Address::ZERO),
            link.unknown_assets(tokens),
            async { rpc.mined_nonce(nonce_of?).await.ok() },
            backdrop,
        );
        // One hub's trouble hides no other's agents.
        if let Some(Err(error)) = on_hubs.first().filter(|_| on_hubs.iter().all(Result::is_err)) {
            return Err(error.clone());
        }
        let (guardian_balance, mut states, mut guardians) =
            (guardian_balance?, HashMap::new(), HashMap::new());
        let take = |hub: Result<OnHub>| {
            hub.map(|hub| {
                states.extend(hub.states);
                guardians.extend(hub.guardians);
                hub.missing
            })
        };
        let hubs = deployments.into_iter().zip(on_hubs.into_iter().map(take)).collect();
        if earlier.is_some_and(|look| look.guardian_balance != guardian_balance) {
            backdrop = Backdrop::read(&link, guardian).await;
        }

        link.add_assets(tokens);
        link.learn_assets(states.values().flat_map(|state| state.terms.assets()).collect()).await;
        Ok(Look {
            link,
            states,
            hubs,
            old_keys: subject.old_keys.iter().zip(old_gas?).map(|(&(id, key), gas)| (id, key, gas)).collect(),
            keys_with_code: keys
                .into_iter()
                .zip(have_code?)
                .filter_map(|(key, has)| has.then_some(key))
                .collect(),
            nonce,
            guardian_balance,
            guardians,
            backdrop,
        })
    }
}

impl OnHub {
    async fn read(link: &Link, deployment: Deployment, subject: &Subject) -> Result<Self> {
        let link = link.on(deployment)?;
        let its_own = subject.agents.iter().filter(|(_, (whose, _))| whose.deployment == deployment);
        let (accounts, owners): (Vec<_>, BTreeSet<_>) =
            its_own.map(|(account, (whose, _))| (*account, *whose)).unzip();
        let (missing, states, guardians) = tokio::join!(
            link.contracts.missing(&link.rpc),
            link.states(&accounts, &[]),
            try_join_all(owners.iter().map(|whose| link.contracts.guardians(&link.rpc, whose.owner))),
        );
        let missing = missing?;
        if !missing.is_empty() {
            return Ok(Self { missing, ..Self::default() });
        }
        let states = accounts.into_iter().zip(states?).filter_map(|(account, state)| Some((account, state?)));
        Ok(Self {
            missing,
            states: states.collect(),
            guardians: owners.into_iter().zip(guardians?).collect(),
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
            guardian_nonce: nonce.map_err(Failure::from),
            checked_for_reorgs: AtomicBool::new(false),
            read_at: Instant::now(),
        })
    }

    fn is_good(&self) -> bool {
        self.read_at.elapsed() < BACKDROP_LASTS && self.prices.is_ok() && self.guardian_nonce.is_ok()
    }
}
