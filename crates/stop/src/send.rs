//! Gets freezes into the next block: one nonce each, all at once. A bid outdoes whatever has its nonce, and rises
//! while blocks go by without it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use aegis_chain::{Error, Footing, Refusal};
use alloy::primitives::B256;
use jiff::Timestamp;

use crate::freeze::{Attempt, Freeze, Reception};
use crate::press::{LEAST_TRIES, Press};
use crate::world::{Draft, Memory};
use crate::{Bid, Hindrance, News, Stops};

const SOONEST_RAISE: Duration = Duration::from_secs(1);
/// Even if no block has gone by.
const RAISE_EVERY: Duration = Duration::from_secs(12);
const OUTBID_PAUSE: Duration = Duration::from_millis(20);
/// A reorg can give a used nonce back, and a stop that skipped it would wait for ever.
const USED_NONCE_LASTS: Duration = Duration::from_secs(12);
const NONCES_TO_TRY: usize = 4;

pub(crate) struct Sending {
    /// Dropped once a node has taken something.
    precedence: Option<Box<dyn Send + Sync>>,
    /// As it was before this pursuit signed anything.
    memory: Memory,
    /// Where a node has said that a lower nonce is used, though its count doesn't show it.
    least_nonce: Option<(u64, Timestamp)>,
    /// First nonces that were tried since the last landing, and that nothing of ours can have taken.
    tried: BTreeSet<u64>,
    /// Attempts whose nonce is used, and whose receipt has had its time to show up.
    waited_for: BTreeSet<B256>,
    refusals: BTreeMap<crate::OwnerOnHub, u32>,
}

impl Sending {
    pub(crate) fn new(stops: &Stops) -> Self {
        let (least_nonce, tried, waited_for, refusals) = Default::default();
        let (precedence, memory) = (Some(stops.chain.go_first()), stops.chain.memory());
        Self { precedence, memory, least_nonce, tried, waited_for, refusals }
    }

    /// Before a request of its own that isn't urgent, which would wait behind it too.
    pub(crate) fn give_way(&mut self) {
        self.precedence = None;
    }

    pub(crate) fn landed(&mut self) {
        self.tried.clear();
    }
}

impl Press<'_> {
    fn first_nonce(&self, footing: &Footing) -> u64 {
        let least = self.sending.least_nonce.filter(|(_, at)| self.stops.clock.since(*at) < USED_NONCE_LASTS);
        least.map_or(footing.nonce, |(least, _)| least.max(footing.nonce))
    }

    pub(crate) fn is_spent(&self, attempt: &Attempt, footing: &Footing) -> bool {
        attempt.nonce < self.first_nonce(footing)
    }

    /// Each freeze comes with its gas limit.
    pub(crate) async fn send(&mut self, priced: Vec<(Freeze, u64)>, footing: &Footing) {
        let (freezes, gas): (Vec<_>, u64) =
            (priced.iter().map(|it| it.0.clone()).collect(), priced.iter().map(|it| it.1).sum());
        if Bid::opening(footing).within(footing, gas).is_none() {
            // Without the dearest, the others may be affordable.
            let dearest = priced.iter().max_by_key(|(_, gas)| *gas);
            return dearest.into_iter().for_each(|(freeze, _)| self.hinder(freeze, &Hindrance::TooLittleGas));
        }
        while self.is_current(&freezes) {
            let Some(drafts) = self.drafts(&priced, footing, gas) else { return };
            let sent = match self.stops.chain.send(&drafts).await {
                Ok(sent) => sent,
                Err(why) => {
                    return freezes
                        .iter()
                        .for_each(|freeze| self.hinder(freeze, &Hindrance::NoKey(why.clone())));
                }
            };
            let mut again = false;
            for (draft, (hash, refusals)) in drafts.into_iter().zip(sent) {
                again |= self.hear(draft, hash, refusals, (footing, gas));
            }
            if !again {
                return;
            }
            self.stops.clock.sleep(OUTBID_PAUSE).await;
        }
    }

    /// `None` if nothing is due.
    fn drafts(&mut self, priced: &[(Freeze, u64)], footing: &Footing, all_gas: u64) -> Option<Vec<Draft>> {
        let (first, attempts) = (self.first_nonce(footing), self.attempts());
        // One of these may have been mined, and only its receipt be late.
        let spent = attempts.iter().filter(|attempt| {
            attempt.nonce < first
                && priced.iter().any(|(freeze, _)| !freeze.intents.is_disjoint(&attempt.freeze.intents))
        });
        if spent.filter(|attempt| self.sending.waited_for.insert(attempt.hash)).count() > 0 {
            return None;
        }
        if self.sending.memory.last_signed.is_none_or(|(ours, _)| first > ours) {
            self.sending.tried.insert(first);
        }
        if self.sending.tried.len() > NONCES_TO_TRY {
            priced.iter().for_each(|(freeze, _)| self.hinder(freeze, &Hindrance::Rival));
            return None;
        }
        let draft = |(nonce, (freeze, gas)): (u64, &(Freeze, u64))| {
            let last = attempts.iter().rfind(|attempt| attempt.nonce == nonce);
            let bid = self.bid(freeze, nonce, last, footing)?.within(footing, all_gas)?;
            Some(Draft { freeze: freeze.clone(), nonce, gas: *gas, bid })
        };
        Some((0..).map(|place| first.saturating_add(place)).zip(priced).filter_map(draft).collect())
            .filter(|drafts: &Vec<_>| !drafts.is_empty())
    }

    /// `None` if the `last` attempt with this nonce will do for now.
    fn bid(&self, freeze: &Freeze, nonce: u64, last: Option<&Attempt>, footing: &Footing) -> Option<Bid> {
        let opening = Bid::opening(footing);
        let Some(last) = last else {
            let waiting = self.sending.memory.last_signed.filter(|(signed, _)| *signed == nonce);
            return Some(waiting.map_or(opening, |(_, bid)| bid.raised().at_least(opening)));
        };
        let age = self.stops.clock.since(last.at);
        match (last.reception, last.freeze.covers(freeze)) {
            (Reception::Outbid, _) | (Reception::Taken, false) => Some(last.bid.raised().at_least(opening)),
            (_, true) if age < SOONEST_RAISE => None,
            // A bid that no node took wasn't too low. Raising it would only give the gas away.
            (Reception::Doubtful, _) => Some(last.bid.at_least(opening)),
            (Reception::Taken, true) => {
                (footing.block > last.block || age > RAISE_EVERY).then(|| last.bid.next(opening))
            }
        }
    }

    /// Takes in what the nodes said. Returns whether to send again at once.
    fn hear(
        &mut self,
        draft: Draft,
        hash: B256,
        refusals: Vec<Error>,
        (footing, all_gas): (&Footing, u64),
    ) -> bool {
        let (Draft { freeze, nonce, bid, .. }, now) = (draft, self.stops.clock.now());
        let said = |refusal: Refusal| refusal.is_among(&refusals);
        let ours_waits = self
            .attempts()
            .iter()
            .any(|it| it.nonce == nonce && it.reception == Reception::Taken && it.freeze.covers(&freeze));
        let reception = if refusals.is_empty() || said(Refusal::Known) {
            self.sending.give_way();
            Reception::Taken
        } else if said(Refusal::NonceUsed) {
            let next =
                nonce.saturating_add(1).max(self.sending.memory.next_nonce).max(self.first_nonce(footing));
            self.sending.least_nonce = Some((next, now));
            return true;
        } else if said(Refusal::Underpriced) && ours_waits {
            Reception::Taken
        } else if said(Refusal::Underpriced) {
            if bid.raised().within(footing, all_gas).is_none_or(|higher| higher.max_fee <= bid.max_fee) {
                self.hinder(&freeze, &Hindrance::TooLittleGas);
            }
            Reception::Outbid
        } else {
            if !ours_waits {
                self.count_refusal(&freeze, refusals);
            }
            Reception::Doubtful
        };
        if reception != Reception::Outbid {
            freeze.intents.iter().for_each(|&intent| (self.tell)(News::Sent { intent, hash }));
        }
        self.note(&Attempt { freeze, nonce, bid, hash, at: now, block: footing.block, reception });
        reception == Reception::Outbid
    }

    /// A node's own refusal counts. Any other failure may be a lost reply, or pass by itself.
    fn count_refusal(&mut self, freeze: &Freeze, refusals: Vec<Error>) {
        let cannot_pay = Refusal::CannotPay.is_among(&refusals);
        let is_firm = |error: &Error| !matches!(Refusal::of(error), None | Some(Refusal::NotItsTurn));
        let Some(firm) = refusals.into_iter().find(is_firm) else { return };
        let count = self.sending.refusals.entry(freeze.whose).or_default();
        *count += 1;
        // A node may be behind a refill.
        if *count >= LEAST_TRIES || (cannot_pay && self.sending.memory.floor.is_none()) {
            self.hinder(freeze, &if cannot_pay { Hindrance::TooLittleGas } else { Hindrance::Refused(firm) });
        }
    }
}
