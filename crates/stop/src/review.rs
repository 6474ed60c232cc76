//! Compares an intent with the chain: what a reorg has undone, what the owner has ended, and what is final.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::time::Duration;

use aegis_chain::Error;
use alloy::primitives::Address;
use futures_util::future::select;

use crate::intent::{Hold, Mark};
use crate::world::{Observation, Standing};
use crate::{Intent, OwnerOnHub, Stops};

/// No statement outlives it, and it stands in for finality where an RPC doesn't say what is final.
const LONG_ENOUGH: Duration = Duration::from_secs(3_600);
const PATIENCE_FOR_NAMES: Duration = Duration::from_secs(2);

/// What the chain says of an intent's accounts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether each is stopped. `None` for one that doesn't exist.
    pub stopped: BTreeMap<Address, Option<bool>>,
    /// Those that were reported as stopped, and run again without the owner's say.
    pub undone: Vec<Address>,
    /// Those that it has read and found revoked.
    pub revoked: Vec<Address>,
    /// False if the chain couldn't be asked about some of them, or for the owner's other accounts.
    pub is_whole: bool,
}

impl Stops {
    /// What is known without asking.
    pub fn verdict_so_far(&self, asked: &Intent) -> Verdict {
        let intent = self.current(asked);
        let held: BTreeSet<_> = intent.held().collect();
        let all = asked.accounts.keys().chain(intent.accounts.keys());
        let stopped: BTreeMap<_, _> = all.map(|account| (*account, Some(held.contains(account)))).collect();
        Verdict { is_whole: !intent.open && stopped.len() == held.len(), stopped, ..Verdict::default() }
    }

    /// Straight after a pursuit. It asks only about what no receipt has shown.
    pub async fn verdict(&self, asked: &Intent) -> Verdict {
        let intent = self.current(asked);
        let listed = match intent.unlisted {
            // They are stopped all the same, and the owner is waiting to hear it.
            Some(_) if !intent.accounts.is_empty() => {
                select(pin!(self.list(&intent)), self.clock.sleep(PATIENCE_FOR_NAMES)).await;
                Ok(())
            }
            _ => self.list(&intent).await,
        };
        let (mut verdict, intent) = (self.verdict_so_far(asked), self.current(asked));
        let rest: Vec<_> = verdict
            .stopped
            .iter()
            .filter(|(_, it)| **it != Some(true))
            .map(|(account, _)| *account)
            .collect();
        if rest.is_empty() {
            // An intent with nothing left to stop is gone from the notes, and with it the news that it was listed.
            verdict.is_whole |= listed.is_ok();
        } else if let Ok(seen) = self.compare(&intent, &rest).await {
            verdict.stopped.extend(seen.stopped);
            (verdict.revoked, verdict.is_whole) = (seen.revoked, listed.is_ok());
        }
        verdict
    }

    /// Asks about all of its accounts, and lets go of those that are stopped for good.
    pub async fn review(&self, asked: &Intent) -> Result<Verdict, Error> {
        let listed = self.list(asked).await;
        let intent = self.current(asked);
        let verdict = self.compare(&intent, &intent.accounts.keys().copied().collect::<Vec<_>>()).await?;
        Ok(Verdict { is_whole: listed.is_ok(), ..verdict })
    }

    /// None, on a hub that isn't deployed.
    pub async fn accounts_of(&self, whose: OwnerOnHub) -> Result<Vec<Address>, Error> {
        self.chain.accounts_of(whose).await
    }

    fn current(&self, asked: &Intent) -> Intent {
        self.notes.intents().into_iter().find(|intent| intent.id == asked.id).unwrap_or_else(|| asked.clone())
    }

    pub(crate) async fn list(&self, intent: &Intent) -> Result<(), Error> {
        if intent.lacks_list() {
            let accounts = self.chain.accounts_of(intent.whose).await?;
            self.notes.edit(intent.id, &mut |intent| intent.list(&accounts));
        }
        Ok(())
    }

    async fn compare(&self, intent: &Intent, accounts: &[Address]) -> Result<Verdict, Error> {
        let block_of = |hold: &Hold| match hold {
            Hold::Wanted { .. } => 0,
            Hold::Passed { block } => *block,
            Hold::Held { mark, .. } => mark.number,
        };
        let not_before = intent.accounts.values().map(block_of).max().unwrap_or_default();
        let seen = self.chain.observe(intent.whose.deployment, accounts, not_before).await?;
        let holds = accounts.iter().filter_map(|account| Some((*account, *intent.accounts.get(account)?)));
        let holds: Vec<_> = holds.collect();
        let marks = self.judge_marks(&holds, &seen).await?;
        let is_old = self.clock.since(intent.asked_at) > LONG_ENOUGH;
        let next = |&(account, hold): &(Address, Hold)| {
            (account, hold, step(hold, seen.standings.get(&account).copied(), seen.mark, &marks, is_old))
        };
        let (steps, mut undone): (Vec<_>, _) = (holds.iter().map(next).collect(), Vec::new());
        let is_stopped = |account: &Address| seen.standings.get(account).map(|it| it.frozen || it.revoked);
        self.notes.edit(intent.id, &mut |intent| {
            for &(account, before, after) in &steps {
                // Otherwise another process has seen something newer.
                if intent.accounts.get(&account) != Some(&before) {
                    continue;
                }
                match after {
                    Some(hold) => drop(intent.accounts.insert(account, hold)),
                    None => intent.spare(account),
                }
                if matches!((before, after), (Hold::Held { .. }, Some(Hold::Wanted { .. })))
                    && is_stopped(&account) == Some(false)
                {
                    undone.push(account);
                }
            }
        });
        Ok(Verdict {
            stopped: accounts.iter().map(|it| (*it, is_stopped(it))).collect(),
            undone,
            revoked: seen
                .standings
                .iter()
                .filter(|(_, it)| it.revoked)
                .map(|(account, _)| *account)
                .collect(),
            is_whole: true,
        })
    }

    /// Asks about a block only where that decides something: it may be final, or its account runs again.
    async fn judge_marks(
        &self,
        holds: &[(Address, Hold)],
        seen: &Observation,
    ) -> Result<Vec<(Mark, Fate)>, Error> {
        let held: Vec<_> = holds
            .iter()
            .filter_map(|(account, hold)| match hold {
                Hold::Held { mark, .. } => {
                    Some((*mark, seen.standings.get(account).is_some_and(|it| !it.frozen && !it.revoked)))
                }
                _ => None,
            })
            .collect();
        let final_block = if held.is_empty() { None } else { self.chain.final_block().await };
        let mut fates: Vec<(Mark, Fate)> = Vec::new();
        for (mark, runs) in held {
            let is_final =
                final_block.map_or(self.clock.since(mark.seen_at) > LONG_ENOUGH, |last| mark.number <= last);
            if (runs || is_final) && fates.iter().all(|(judged, _)| *judged != mark) {
                // A block that was still being built has no hash to compare, and then the versions decide.
                let fate = match (mark.hash.is_zero() || self.chain.is_canonical(mark).await?, is_final) {
                    (false, _) => Fate::Orphaned,
                    (true, false) => Fate::Canonical,
                    (true, true) => Fate::Final,
                };
                fates.push((mark, fate));
            }
        }
        Ok(fates)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Orphaned,
    Canonical,
    Final,
}

/// What a hold becomes, given its account's standing in the block `here`. `None` ends it.
fn step(
    hold: Hold,
    standing: Option<Standing>,
    here: Mark,
    marks: &[(Mark, Fate)],
    is_old: bool,
) -> Option<Hold> {
    let Some(Standing { frozen, revoked, version: own, epoch, leaks_gas }) = standing else {
        return (!is_old).then_some(Hold::Passed { block: here.number });
    };
    let (held_here, wanted) =
        (Hold::Held { version: own, mark: here, by_epoch: false, leaks_gas }, Hold::Wanted { frozen });
    Some(match hold {
        Hold::Held { version, mark, by_epoch, .. } => {
            // Unfreezing one agent leaves the epoch as it is.
            let now = if by_epoch { epoch + 1 } else { own };
            let fate = marks.iter().find(|(judged, _)| *judged == mark).map(|(_, fate)| *fate);
            let stands = revoked || (frozen && now >= version);
            match fate {
                _ if stands && mark.hash.is_zero() => held_here,
                Some(Fate::Final) if stands && !leaks_gas => return None,
                // Its freeze is on the chain, so only the owner can have let it go.
                Some(Fate::Canonical | Fate::Final) if !stands && now > version => return None,
                Some(Fate::Orphaned) if stands => held_here,
                _ if stands => Hold::Held { version, mark, by_epoch, leaks_gas },
                _ => wanted,
            }
        }
        _ if revoked || (frozen && is_old) => held_here,
        _ => wanted,
    })
}
