//! One RPC, and what this process has learned of it. An RPC limits the computer and not the caller, so all
//! callers share that.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use alloy::primitives::U64;
use futures_util::future::join_all;
use jiff::SignedDuration;
use tokio::time::Instant;
use url::Url;

use super::fault::{Cure, Fault};
use super::pace::Pace;
use super::question::Question;
use super::wire::{Reply, Wire};
use super::{NO_PARAMS, lock};
use crate::rollup::Stack;
use crate::{Endpoint, Error};

pub(super) const CHAIN_ID: &str = "eth_chainId";
/// What Base's RPC takes.
const CALLS_PER_BATCH: usize = 10;
/// How long what an RPC has shown of itself is believed.
const MEMORY: Duration = Duration::from_secs(300);
/// A stop that can't be sent must not blind the watch for good.
const LONGEST_PRECEDENCE: Duration = Duration::from_secs(10);
/// After an RPC has throttled a stop, its next turns are the stop's.
const KEPT_FOR_A_STOP: Duration = Duration::from_secs(3);
/// A fault that lasts must not push everything else out of the log.
const LOGGED_EVERY: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(super) struct Node {
    pub(super) endpoint: Endpoint,
    wire: Wire,
    last_proof: tokio::sync::Mutex<Option<(Instant, Option<Reply>)>>,
    standing: Mutex<Standing>,
}

#[derive(Debug, Default)]
struct Standing {
    chain_id: Option<(u64, Instant)>,
    paces: HashMap<&'static str, Pace>,
    lacks_since: HashMap<&'static str, Instant>,
    passed_over_since: Option<Instant>,
    refused_a_batch_at: Option<Instant>,
    /// When each stop that holds precedence began.
    stops: Vec<Instant>,
    throttled_a_stop_at: Option<Instant>,
    throttled_a_call_at: Option<Instant>,
    measures: Measures,
    /// By method and the error's code.
    logged_at: HashMap<(&'static str, &'static str), Instant>,
}

/// Facts of the chain that change slowly.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measures {
    /// The chain's time, less this computer's.
    pub(crate) skew: SignedDuration,
    pub(crate) stack: Option<Stack>,
    pub(crate) dearness: Option<(u64, Instant)>,
}

fn is_recent(event: Option<Instant>, within: Duration) -> bool {
    event.is_some_and(|at| at.elapsed() < within)
}

impl Node {
    pub(super) fn shared(endpoint: &Endpoint) -> Arc<Self> {
        static NODES: LazyLock<Mutex<HashMap<Url, Arc<Node>>>> = LazyLock::new(Mutex::default);
        let new = || Self {
            endpoint: endpoint.clone(),
            wire: Wire::default(),
            last_proof: Default::default(),
            standing: Mutex::default(),
        };
        lock(&NODES).entry(endpoint.expose().clone()).or_insert_with(|| Arc::new(new())).clone()
    }

    pub(super) fn measures(&self, update: impl FnOnce(&mut Measures)) -> Measures {
        let mut standing = lock(&self.standing);
        update(&mut standing.measures);
        standing.measures
    }

    pub(super) fn pass_over(&self, yes: bool) {
        lock(&self.standing).passed_over_since = yes.then(Instant::now);
    }

    pub(super) fn throttled_ago(&self) -> Option<Duration> {
        lock(&self.standing).throttled_a_call_at.map(|at| at.elapsed())
    }

    pub(super) fn takes_batches(&self) -> bool {
        !is_recent(lock(&self.standing).refused_a_batch_at, MEMORY)
    }

    pub(super) fn lacks(&self, skill: &str) -> bool {
        is_recent(lock(&self.standing).lacks_since.get(skill).copied(), MEMORY)
    }

    /// Whether any other RPC is a better one to ask.
    pub(super) fn is_last_resort(&self, skill: &str) -> bool {
        self.lacks(skill) || is_recent(lock(&self.standing).passed_over_since, MEMORY)
    }

    /// Takes the next turn for a method, if it has come.
    pub(super) fn admit(&self, method: &'static str) -> bool {
        let mut standing = lock(&self.standing);
        !standing.stops.iter().any(|began| began.elapsed() < LONGEST_PRECEDENCE)
            && !is_recent(standing.throttled_a_stop_at, KEPT_FOR_A_STOP)
            && standing.paces.entry(method).or_default().admit(Instant::now())
    }

    /// A reply to each question, in order. None counts unless the RPC has shown that it serves `chain_id`.
    pub(super) async fn exchange(&self, chain_id: u64, questions: &[&Question], urgent: bool) -> Vec<Reply> {
        let (known, slowed) = {
            let standing = lock(&self.standing);
            let known = standing.chain_id.filter(|(id, at)| *id == chain_id && at.elapsed() < MEMORY);
            let slowed = |it: &&Question| standing.paces.get(it.method).is_some_and(Pace::is_slowed);
            (known.is_some(), questions.iter().any(slowed))
        };
        // An RPC may refuse a whole batch for one call too many, so a stop and a throttled call travel alone.
        let together = self.takes_batches() && !slowed && !urgent;
        let mut replies = if known || questions.iter().all(|it| it.method == CHAIN_ID) {
            self.send(questions, together).await
        } else {
            self.send_with_proof(chain_id, questions, together, slowed).await
        };
        for (question, reply) in questions.iter().zip(&mut replies) {
            if let Some(error) = reply.as_ref().ok().and_then(|answer| self.flaw(question, answer)) {
                *reply = Err(error.into());
            }
        }
        self.learn(questions, &replies, urgent);
        self.log_faults(questions, &replies);
        replies
    }

    /// The proof goes with the questions, to save a round trip, unless they would take its turn.
    async fn send_with_proof(
        &self,
        chain_id: u64,
        questions: &[&Question],
        together: bool,
        slowed: bool,
    ) -> Vec<Reply> {
        let void = |fault| vec![Err(fault); questions.len()];
        let proof = match Question::new::<U64>(CHAIN_ID, NO_PARAMS) {
            Ok(proof) => proof,
            Err(error) => return void(error.into()),
        };
        let (proven, replies) = if slowed {
            if let Err(fault) = self.prove(chain_id, &proof).await {
                return void(fault);
            }
            (Ok(()), self.send(questions, together).await)
        } else if together {
            let mut replies = self.send(&[&[&proof], questions].concat(), together).await.into_iter();
            (self.accept_proof(chain_id, replies.next()), replies.collect())
        } else {
            tokio::join!(self.prove(chain_id, &proof), self.send(questions, together))
        };
        proven.map_or_else(void, |()| replies)
    }

    /// One request serves all who wait for it.
    async fn prove(&self, chain_id: u64, proof: &Question) -> Result<(), Fault> {
        let asked = Instant::now();
        let mut last = self.last_proof.lock().await;
        if last.as_ref().is_none_or(|(answered, _)| *answered < asked) {
            let reply = self.wire.post(&self.endpoint, &[proof]).await.pop();
            *last = Some((Instant::now(), reply));
        }
        self.accept_proof(chain_id, last.as_ref().and_then(|(_, reply)| reply.clone()))
    }

    fn accept_proof(&self, expected: u64, reply: Option<Reply>) -> Result<(), Fault> {
        let found = reply.transpose()?.and_then(|id| serde_json::from_str::<U64>(id.get()).ok());
        let found = found.ok_or(Error::Nonsense(CHAIN_ID))?.to();
        if found != expected {
            return Err(Error::WrongChain { host: self.endpoint.to_string(), expected, found }.into());
        }
        lock(&self.standing).chain_id = Some((found, Instant::now()));
        Ok(())
    }

    async fn send(&self, questions: &[&Question], together: bool) -> Vec<Reply> {
        let alone = |questions: Vec<_>| async move {
            let each =
                questions.into_iter().map(|it| async move { self.wire.post(&self.endpoint, &[it]).await });
            join_all(each).await.concat()
        };
        if !together || !questions.iter().all(|it| it.is_light()) {
            return alone(questions.to_vec()).await;
        }
        let batches = questions.chunks(CALLS_PER_BATCH).map(|batch| async move {
            let replies = self.wire.post(&self.endpoint, batch).await;
            if !replies.iter().any(|reply| matches!(reply, Err(Fault { cure: Cure::AskAlone, .. }))) {
                return replies;
            }
            lock(&self.standing).refused_a_batch_at = Some(Instant::now());
            alone(batch.to_vec()).await
        });
        join_all(batches).await.concat()
    }

    fn flaw(&self, question: &Question, answer: &serde_json::value::RawValue) -> Option<Error> {
        let behind = || Error::Behind { host: self.endpoint.to_string() };
        if !(question.fits)(answer) {
            let has_no_block = question.method == "eth_getBlockByNumber" && answer.get() == "null";
            return Some(if has_no_block { behind() } else { Error::Nonsense(question.method) });
        }
        let least = U64::from(question.at_least?);
        serde_json::from_str::<U64>(answer.get()).is_ok_and(|block| block < least).then(behind)
    }

    fn log_faults(&self, questions: &[&Question], replies: &[Reply]) {
        for (Question { method, .. }, reply) in questions.iter().zip(replies) {
            let Err(Fault { error, cure }) = reply else { continue };
            let (kind, logged_at) = ((*method, error.code()), &mut lock(&self.standing).logged_at);
            if !matches!(error, Error::Reverted { .. })
                && !is_recent(logged_at.get(&kind).copied(), LOGGED_EVERY)
            {
                logged_at.insert(kind, Instant::now());
                tracing::warn!(host = %self.endpoint, method, code = error.code(), ?cure, "{error}");
            }
        }
    }

    fn learn(&self, questions: &[&Question], replies: &[Reply], urgent: bool) {
        let (mut standing, now) = (lock(&self.standing), Instant::now());
        let (mut served, mut throttled) = (BTreeSet::new(), HashMap::new());
        for (question, reply) in questions.iter().zip(replies) {
            match reply {
                Ok(_) | Err(Fault { error: Error::Reverted { .. }, .. }) => {
                    served.insert(question.method);
                    standing.lacks_since.remove(question.skill);
                }
                Err(Fault { cure: Cure::SlowDown(retry_after), .. }) => {
                    throttled.insert(question.method, *retry_after);
                }
                Err(Fault { error: Error::Unreachable { .. } | Error::WrongChain { .. }, .. }) => {
                    // Whatever listens there next may be another chain.
                    (standing.chain_id, standing.passed_over_since) = (None, Some(now));
                }
                Err(Fault { cure: Cure::AskAgain | Cure::CatchUp, .. }) => {
                    standing.passed_over_since = Some(now)
                }
                Err(Fault { error, .. }) => {
                    let needs_more =
                        question.skill != question.method && !matches!(error, Error::Pruned { .. });
                    if needs_more || matches!(error, Error::Unsupported { .. } | Error::Nonsense(_)) {
                        standing.lacks_since.insert(question.skill, now);
                    }
                }
            }
        }
        for method in served.into_iter().filter(|method| !throttled.contains_key(method)) {
            standing.paces.entry(method).or_default().served();
        }
        for (method, retry_after) in throttled {
            standing.paces.entry(method).or_default().refused(now, retry_after);
            if method == "eth_call" {
                standing.throttled_a_call_at = Some(now);
            }
            // A stop goes on without an estimate.
            if urgent && method != "eth_estimateGas" {
                standing.throttled_a_stop_at = Some(now);
            }
        }
    }
}

/// While this lives, a stop's requests are the only ones sent.
#[derive(Debug)]
#[must_use = "precedence ends when this is dropped"]
pub struct Precedence {
    nodes: Vec<Arc<Node>>,
    began: Instant,
}

impl Precedence {
    pub(super) fn over(nodes: &[Arc<Node>]) -> Self {
        let began = Instant::now();
        nodes.iter().for_each(|node| lock(&node.standing).stops.push(began));
        Self { nodes: nodes.to_vec(), began }
    }
}

impl Drop for Precedence {
    fn drop(&mut self) {
        for node in &self.nodes {
            let stops = &mut lock(&node.standing).stops;
            if let Some(position) = stops.iter().position(|began| *began == self.began) {
                stops.swap_remove(position);
            }
        }
    }
}
