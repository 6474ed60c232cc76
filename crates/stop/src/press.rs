//! Pursues the waiting intents of one network, until those that the caller cares about are mined or can't be.
//!
//! Several processes may do this at once, and none waits for another. They meet only in the notes: each sends every
//! waiting freeze, with the same nonces, and leaves alone what another has just sent.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use aegis_chain::{Error, Footing, Prospect};
use alloy::primitives::B256;
use futures_util::future::{join, join_all};
use jiff::Timestamp;
use uuid::Uuid;

use crate::freeze::{self, Attempt, Freeze};
use crate::send::Sending;
use crate::world::Landing;
use crate::{Bid, Stops, gas_limit};

/// Between two looks at the guardian's footing, the receipts are asked for after each of these.
const PAUSES_MILLIS: [u64; 5] = [0, 100, 200, 300, 500];
const FIRST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(1);
const PATIENCE_WHEN_BEHIND: Duration = Duration::from_secs(15);
const PATIENCE_WHEN_UNANSWERED: Duration = Duration::from_secs(3);
/// One request that hangs outlasts any patience by itself.
pub(crate) const LEAST_TRIES: u32 = 3;
/// After so many, an intent is sent again only with an estimate, and after the second figure not at all.
const REVERTS_UNESTIMATED: u32 = 2;
const REVERTS_IN_ALL: u32 = 6;
/// Hearing of an older attempt would save a second freeze, and no more.
const MOST_ATTEMPTS_NOTED: usize = 40;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum News {
    Sent {
        intent: Uuid,
        hash: B256,
    },
    /// It knew of no account, and the owner has none on that hub. It ends next.
    Vacant {
        intent: Uuid,
    },
    /// This pursuit is done with it. With no hindrance, it is mined.
    Ended {
        intent: Uuid,
        hindrance: Option<Hindrance>,
    },
}

/// Why the guardian can't stop them now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Hindrance {
    NotGuardian,
    TooLittleGas,
    /// Its nonces keep being taken, so its key is in someone else's hands too.
    Rival,
    Refused(Error),
    Reverted,
    /// Its key can't be used, and why.
    NoKey(String),
    NoAccounts,
    /// The owner's accounts can't be listed, and not all of them are to be frozen at once.
    Unlisted,
    NoAnswer(Error),
}

/// What one pursuit keeps to itself.
pub(crate) struct Press<'a> {
    pub(crate) stops: &'a Stops,
    goals: &'a [Uuid],
    pub(crate) tell: &'a (dyn Fn(News) + Sync),
    ended: BTreeSet<Uuid>,
    /// Its own, in case the notes can't be written.
    attempts: Vec<Attempt>,
    prospects: BTreeMap<Freeze, Prospect>,
    /// The most accounts that one transaction can hold, where that is fewer than all.
    most: BTreeMap<crate::OwnerOnHub, usize>,
    pub(crate) sending: Sending,
}

impl Stops {
    /// Returns once each of `goals` has ended, which may be never: the caller sets the limit.
    pub async fn press(&self, goals: &[Uuid], tell: &(dyn Fn(News) + Sync)) {
        if let Some(why) = self.chain.key_trouble() {
            return goals.iter().for_each(|&intent| {
                tell(News::Ended { intent, hindrance: Some(Hindrance::NoKey(why.clone())) })
            });
        }
        let sending = Sending::new(self);
        let (ended, attempts, prospects, most) = Default::default();
        Press { stops: self, goals, tell, ended, attempts, prospects, most, sending }.run().await;
    }
}

impl Press<'_> {
    async fn run(&mut self) {
        let (clock, mut trouble) = (&self.stops.clock, None::<(Timestamp, u32)>);
        loop {
            let freezes = self.freezes().await;
            if self.goals.iter().all(|goal| self.ended.contains(goal)) {
                return;
            }
            let newest = self.newest_attempts(&freezes);
            let (footing, landings) = join(self.look(&freezes), self.landings(newest)).await;
            let mut has_landed = self.credit(landings);
            let footing = match footing {
                Ok(footing) => footing,
                Err(error) => {
                    let (since, tries) = trouble.get_or_insert((clock.now(), 0));
                    *tries += 1;
                    if *tries >= LEAST_TRIES
                        && clock.since(*since) > patience(&error)
                        && self.attempts.is_empty()
                    {
                        self.goals
                            .iter()
                            .for_each(|&goal| self.end(goal, Some(Hindrance::NoAnswer(error.clone()))));
                    } else {
                        clock.sleep((FIRST_REST * 2_u32.pow((*tries - 1).min(8))).min(LONGEST_REST)).await;
                    }
                    continue;
                }
            };
            trouble = None;
            self.prospects
                .extend(self.unestimated(&freezes).into_iter().zip(footing.prospects.iter().copied()));
            let spent =
                self.attempts_for(&freezes).into_iter().filter(|attempt| self.is_spent(attempt, &footing));
            has_landed |= self.credit(self.landings(spent.collect()).await);
            if has_landed || !self.is_current(&freezes) {
                continue;
            }
            // Dropping one takes no second look, so a hub where the owner has nothing costs no round trip.
            let can_go = self.sort_out(freezes);
            let freezes = self.joined();
            if freezes.is_empty() || freezes != can_go {
                continue;
            }
            let priced = |freeze: &Freeze| {
                let prospect = self.prospects.get(freeze).copied().unwrap_or(Prospect::Unknown);
                (freeze.clone(), gas_limit(&footing, prospect, freeze.agents, freezes.len()))
            };
            self.send(freezes.iter().map(priced).collect(), &footing).await;
            for pause in PAUSES_MILLIS {
                clock.sleep(Duration::from_millis(pause)).await;
                if !self.is_current(&freezes)
                    || self.credit(self.landings(self.newest_attempts(&freezes)).await)
                {
                    break;
                }
            }
        }
    }

    /// What is to be sent now. A goal with nothing left to send ends.
    async fn freezes(&mut self) -> Vec<Freeze> {
        for intent in self.stops.notes.intents() {
            let needs_list =
                intent.open && (!intent.is_for_everyone() || self.most.contains_key(&intent.whose));
            // What is known goes first, since nothing may make it wait.
            if needs_list && !self.ended.contains(&intent.id) && intent.wanted().next().is_none() {
                self.sending.give_way();
                if self.stops.list(&intent).await.is_err() {
                    self.end(intent.id, Some(Hindrance::Unlisted));
                }
            }
        }
        let intents = self.stops.notes.intents();
        for &goal in self.goals {
            if !intents.iter().any(|intent| intent.id == goal && intent.is_waiting()) {
                self.end(goal, None);
            }
        }
        self.joined()
    }

    fn joined(&self) -> Vec<Freeze> {
        let mut intents = self.stops.notes.intents();
        intents.retain(|intent| !self.ended.contains(&intent.id));
        freeze::join(&intents, &self.most)
    }

    pub(crate) fn is_current(&self, freezes: &[Freeze]) -> bool {
        self.joined() == freezes
    }

    fn end(&mut self, intent: Uuid, hindrance: Option<Hindrance>) {
        if self.ended.insert(intent) {
            (self.tell)(News::Ended { intent, hindrance });
        }
    }

    pub(crate) fn hinder(&mut self, freeze: &Freeze, hindrance: &Hindrance) {
        freeze.intents.iter().for_each(|&intent| self.end(intent, Some(hindrance.clone())));
    }

    fn unestimated(&self, freezes: &[Freeze]) -> Vec<Freeze> {
        freezes.iter().filter(|freeze| !self.prospects.contains_key(freeze)).cloned().collect()
    }

    /// It takes no no from a node that may not have seen our last transaction.
    async fn look(&self, freezes: &[Freeze]) -> Result<Footing, Error> {
        let (chain, asked) = (&self.stops.chain, self.unestimated(freezes));
        let footing = chain.footing(&asked, None).await?;
        let gas = freezes.iter().map(|freeze| crate::least_gas(freeze.agents)).sum();
        let can_pay = Bid::opening(&footing).within(&footing, gas).is_some();
        match chain.memory().floor {
            Some(floor) if !(can_pay && footing.is_promising()) => chain.footing(&asked, Some(floor)).await,
            _ => Ok(footing),
        }
    }

    /// Deals with the freezes that the hub wouldn't carry out. Returns the others.
    fn sort_out(&mut self, mut freezes: Vec<Freeze>) -> Vec<Freeze> {
        let intents = self.stops.notes.intents();
        freezes.retain(|freeze| {
            let its_own = intents.iter().filter(|intent| freeze.intents.contains(&intent.id));
            let reverts = its_own.map(|intent| intent.reverts).min().unwrap_or_default();
            match self.prospects.get(freeze) {
                Some(Prospect::NotGuardian) => self.hinder(freeze, &Hindrance::NotGuardian),
                Some(Prospect::NoAccounts) => self.hinder(freeze, &Hindrance::NoAccounts),
                Some(Prospect::Vacant) => {
                    for &intent in &freeze.intents {
                        self.stops.notes.edit(intent, &mut |intent| intent.list(&[]));
                        (self.tell)(News::Vacant { intent });
                        self.end(intent, None);
                    }
                }
                Some(Prospect::TooBig) if freeze.accounts.is_none() || freeze.agents > 1 => {
                    let most =
                        if freeze.accounts.is_none() { freeze.agents } else { freeze.agents.div_ceil(2) };
                    self.most.insert(freeze.whose, usize::try_from(most.max(1)).unwrap_or(usize::MAX));
                }
                Some(Prospect::Takes { .. }) if reverts < REVERTS_IN_ALL => return true,
                _ if reverts >= REVERTS_UNESTIMATED => self.hinder(freeze, &Hindrance::Reverted),
                _ => return true,
            }
            false
        });
        freezes
    }

    /// Ours and other processes', oldest first.
    pub(crate) fn attempts(&self) -> Vec<Attempt> {
        let mut attempts = self.stops.notes.attempts();
        let unnoted: Vec<_> = self.attempts.iter().filter(|ours| !attempts.contains(ours)).cloned().collect();
        attempts.extend(unnoted);
        attempts.sort_by_key(|attempt| attempt.at);
        attempts
    }

    pub(crate) fn note(&mut self, attempt: &Attempt) {
        let add = |attempts: &mut Vec<Attempt>| {
            attempts.retain(|earlier| earlier.hash != attempt.hash);
            attempts.push(attempt.clone());
            attempts.drain(..attempts.len().saturating_sub(MOST_ATTEMPTS_NOTED));
        };
        add(&mut self.attempts);
        self.stops.notes.edit_attempts(&mut |attempts| add(attempts));
    }

    fn attempts_for(&self, freezes: &[Freeze]) -> Vec<Attempt> {
        let serves = |attempt: &Attempt| {
            freezes.iter().any(|freeze| !freeze.intents.is_disjoint(&attempt.freeze.intents))
        };
        self.attempts().into_iter().filter(serves).collect()
    }

    /// The last for each nonce. The others are asked about once that nonce is used.
    fn newest_attempts(&self, freezes: &[Freeze]) -> Vec<Attempt> {
        let by_nonce = self.attempts_for(freezes).into_iter().map(|attempt| (attempt.nonce, attempt));
        by_nonce.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    async fn landings(&self, attempts: Vec<Attempt>) -> Vec<(Attempt, Landing)> {
        let landings = join_all(attempts.iter().map(|attempt| self.stops.chain.landing(attempt))).await;
        attempts
            .into_iter()
            .zip(landings)
            .filter_map(|(attempt, landing)| Some((attempt, landing?)))
            .collect()
    }

    /// Returns whether there were any.
    fn credit(&mut self, landings: Vec<(Attempt, Landing)>) -> bool {
        for (Attempt { freeze, nonce, .. }, landing) in &landings {
            for &id in freeze.intents.iter().filter(|_| landing.succeeded) {
                self.stops.notes.edit(id, &mut |intent| intent.credit(freeze.accounts.as_ref(), landing));
            }
            // Its receipt must not count again after a reorg.
            let forget = |attempts: &mut Vec<Attempt>| attempts.retain(|attempt| attempt.nonce != *nonce);
            forget(&mut self.attempts);
            self.stops.notes.edit_attempts(&mut |attempts| forget(attempts));
            self.sending.landed();
            if !landing.succeeded {
                self.prospects.clear();
                freeze
                    .intents
                    .iter()
                    .for_each(|&id| self.stops.notes.edit(id, &mut |intent| intent.reverts += 1));
            }
        }
        !landings.is_empty()
    }
}

fn patience(error: &Error) -> Duration {
    match error {
        Error::Behind { .. } => PATIENCE_WHEN_BEHIND,
        _ => PATIENCE_WHEN_UNANSWERED,
    }
}
