//! The one road of an agent's action: find its key, clear the way, ask the account, sign, journal, send.
//!
//! An action is signed anew only with the nonce of its earlier attempts, or once the chain has shown that none of them
//! can run. So it runs at most once, wherever a process dies. One action is in flight at a time.

use aegis_chain::{Rule, Ruling};
use aegis_codes::Code;
use aegis_policy::{ActionRequest, Asset, Call, Memo, Permission};
use aegis_store::lock::Lock;
use alloy::eips::BlockId;
use alloy::primitives::Address;
use jiff::Timestamp;
use uuid::Uuid;

use crate::agent::Agent;
use crate::error::{Error, Result, refuse};
use crate::facts::outdated;
use crate::files;
use crate::journal::{Record, State};
use crate::outcome::{MAY_YET_RUN, Outcome, REPEAT_IS_SAFE};

const MAX_KEY_CHARS: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Action {
    /// In words that follow "to".
    pub(crate) what: String,
    pub(crate) calls: Vec<Call>,
    /// One for each action that the account will log.
    pub(crate) memos: Vec<Memo>,
    pub(crate) assets: Vec<Address>,
    pub(crate) brings: Option<Asset>,
    /// Whether a payee who isn't listed is put to the owner.
    pub(crate) asks_for_payee: bool,
}

/// The right to sign, for one key.
#[derive(Debug)]
pub(crate) struct Turn {
    key: String,
    is_keyed: bool,
    wish: String,
    /// An attempt that nobody is known to have.
    earlier: Option<Record>,
    sending: Lock,
}

#[derive(Debug)]
pub(crate) enum Begun {
    /// An earlier call got that far, so nothing new is signed.
    Over(Box<Outcome>),
    Turn(Box<Turn>),
}

/// `None` if none was given. An empty one is a script's variable that wasn't set.
pub(crate) fn checked_key(key: Option<&str>) -> Result<Option<String>> {
    let Some(key) = key.map(str::trim) else { return Ok(None) };
    if !(1..=MAX_KEY_CHARS).contains(&key.chars().count()) || key.contains(char::is_control) {
        return refuse(
            Code::BadKey,
            format!("An idempotency key is one line of 1 to {MAX_KEY_CHARS} characters."),
        );
    }
    Ok(Some(key.into()))
}

pub(crate) fn new_key() -> String {
    Uuid::new_v4().to_string()
}

pub(crate) fn key_reused(what: &str) -> Error {
    Error::new(Code::KeyReused, format!("That key was used to {what}. Give each action a key of its own."))
}

impl Agent {
    /// With no key, it goes on with an unfinished action that has the same wish and memos.
    pub(crate) async fn begin(&mut self, wish: String, memos: &[Memo], key: Option<&str>) -> Result<Begun> {
        let given = checked_key(key)?;
        if given.as_deref().is_some_and(|key| self.purchased_with(key).is_some()) {
            return Err(key_reused("buy from a website"));
        }
        self.waits_for = Some(Error::new(Code::Busy, "Another of this agent's actions is still being sent."));
        self.in_hand.clone_from(&given);
        let sending = files::lock(&self.folder, "sending").await?;
        (self.waits_for, self.in_hand) = (None, None);
        self.rpc.add_landmarks(self.journal.landmarks());

        let open = self.journal.open_records()?;
        let is_same = |it: &&Record| !it.is_keyed && it.wish == wish && it.memos == memos;
        let unfinished = || open.iter().find(is_same).map(|it| it.key.clone());
        let key = given.clone().or_else(unfinished).unwrap_or_else(new_key);
        let mut earlier = self.journal.get(&key)?.filter(|it| !matches!(it.state, State::Failed { .. }));
        if let Some(other) = earlier.as_ref().filter(|it| it.wish != wish) {
            return Err(key_reused(&other.what));
        }
        self.in_hand = Some(key.clone());

        if let Some(record) = &mut earlier {
            self.catch_up(record).await?;
            if matches!(record.state, State::Done { .. } | State::Unknown) {
                let repeated = record.is_done();
                return Ok(Begun::Over(Box::new(Outcome { repeated, ..Outcome::of_record(record) })));
            }
        }
        for other in open.iter().filter(|other| other.key != key) {
            // An earlier turn of this loop may have settled it.
            let Some(mut other) = self.journal.get(&other.key)?.filter(Record::is_open) else { continue };
            let message =
                format!("An earlier action is still on its way, to {} (key {}).", other.what, other.key);
            self.waits_for = Some(Error::new(Code::InFlight, message));
            self.catch_up(&mut other).await?;
            self.waits_for = None;
        }
        let earlier = self.journal.get(&key)?.filter(Record::is_open);
        let is_keyed = given.is_some();
        Ok(Begun::Turn(Box::new(Turn { key, is_keyed, wish, earlier, sending })))
    }

    pub(crate) async fn act(&mut self, turn: Turn, action: Action) -> Result<Outcome> {
        let request = self.request(action.calls.clone());
        self.key()?;
        let look = self.look(&request).await?;
        let permission = self.permission(&look.state).await?;
        if look.state.signer != self.handoff.agent.signer {
            return Err(outdated());
        }
        let Turn { key, is_keyed, wish, mut earlier, sending } = turn;
        if look.ruling.rule != Rule::None {
            // It may be its own earlier attempt that has just used up the limit.
            if let Some(record) = &mut earlier {
                self.catch_up(record).await?;
                if !matches!(record.state, State::Unsent | State::Failed { .. }) {
                    return Ok(Outcome { repeated: record.is_done(), ..Outcome::of_record(record) });
                }
            }
            drop(sending);
            let denial = self.in_words(&look.ruling, permission, &request);
            let denial = self.tell_owner(denial, &look.ruling, &request, (&action, &wish)).await.refused();
            return Ok(match earlier.filter(|it| it.is_open() && it.is_astray) {
                Some(_) => Outcome { key: Some(key), ..denial.and(MAY_YET_RUN).and(REPEAT_IS_SAFE) },
                None => denial,
            });
        }

        let is_astray = earlier.as_ref().is_some_and(|it| it.is_astray);
        let attempt = self.sign(&request, look, &permission, (&key, earlier.as_ref())).await?;
        let Action { what, memos, assets, brings, .. } = action;
        let mut attempts = match earlier {
            Some(earlier) => self.attempts_beside(earlier, &attempt).await?,
            None => Vec::new(),
        };
        // The same bytes again keep what is known of them.
        let same = attempts.iter().position(|other| other.hash == attempt.hash);
        let attempt = same.map_or(attempt, |same| attempts.remove(same));
        attempts.push(attempt);
        let (at, state) = (Timestamp::now(), State::Sent);
        let mut record =
            Record { key, is_keyed, wish, what, memos, assets, brings, at, state, is_astray, attempts };
        self.journal.save(&record)?;
        self.see_through(&mut record, false).await?;
        Ok(Outcome::of_record(&record))
    }

    /// The verdict alone.
    pub(crate) async fn check(&mut self, calls: Vec<Call>) -> Result<Outcome> {
        let request = self.request(calls);
        let latest = BlockId::latest();
        let (ruling, state) = tokio::try_join!(self.rpc.ruling(&request, latest), self.state(&self.rpc))?;
        let permission = self.permission(&state).await?;
        if state.signer != self.handoff.agent.signer {
            return Err(outdated());
        }
        Ok(self.in_words(&ruling, permission, &request))
    }

    fn in_words(&self, ruling: &Ruling, permission: Permission, request: &ActionRequest) -> Outcome {
        let permission = permission.with_names(self.facts.payees.clone());
        Outcome::of_ruling(ruling, ruling.in_words(&self.catalog, &permission, request.calls.len()))
    }

    /// Whether the action with this key has run or yet may. A journal that can't be read says that it may.
    pub(crate) fn may_run(&self, key: &str) -> bool {
        match self.journal.get(key) {
            Ok(None | Some(Record { state: State::Failed { .. }, .. })) => false,
            Ok(Some(Record { state: State::Unsent, is_astray, .. })) => is_astray,
            Ok(Some(_)) | Err(_) => true,
        }
    }

    /// What to say of a call that ended in `error`, by how far the journal has it.
    pub(crate) fn interrupted(&self, error: Error, given_key: Option<&str>) -> Outcome {
        let Some(key) = &self.in_hand else {
            // It may be a repeat that can't be read any more, as when its payee has been renamed.
            let earlier = given_key.and_then(|key| self.journal.get(key.trim()).ok().flatten());
            return match earlier.filter(|_| !error.is(Code::KeyReused)) {
                Some(it) => {
                    error.and("An earlier call had this key.").and(&Outcome::of_record(&it).message).into()
                }
                None => error.into(),
            };
        };
        match self.journal.get(key) {
            Ok(Some(record))
                if !error.is(Code::Busy) && matches!(record.state, State::Sent | State::Done { .. }) =>
            {
                Outcome::of_record(&record)
            }
            // The other process may be sending this very action.
            _ if error.is(Code::Busy) => Outcome { key: Some(key.clone()), ..Outcome::undecided(error) },
            Ok(Some(Record { state: State::Unsent, is_astray: true, .. })) => {
                Outcome { key: Some(key.clone()), ..Outcome::undecided(error.and(MAY_YET_RUN)) }
            }
            Ok(None | Some(Record { state: State::Failed { .. }, .. })) => {
                error.and("Nothing was sent.").into()
            }
            Ok(Some(Record { state: State::Unsent, .. })) => {
                let error = error.and("It isn't paid so far.").and(REPEAT_IS_SAFE);
                Outcome { key: Some(key.clone()), ..error.into() }
            }
            _ => Outcome { key: Some(key.clone()), ..error.into() },
        }
    }
}
