//! The owner's gateway or a bundler sends the action, and the account repays it.

use std::time::Duration;

use aegis_chain::{ENTRY_POINT, Refusal, UserOperation};
use aegis_codes::Code;
use alloy::primitives::B256;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::fate::Fate;
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::gateway::{PATIENTLY, Silence};
use crate::journal::{Record, Signed, State};

const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const RESEND_EVERY: Duration = Duration::from_secs(15);
const RESEND_WHEN_UNSURE: Duration = Duration::from_secs(2);
const PAUSE_WHEN_BUSY: Duration = Duration::from_secs(1);
/// How long a used nonce may go without a receipt that shows by what.
const RECEIPT_LAG: Duration = Duration::from_secs(30);

#[derive(Debug)]
enum Answer {
    /// With the transactions that carry it, where they are known.
    Taken(Vec<B256>),
    Lost,
    Busy(Error),
    Refused(Error),
}

#[derive(Debug, Deserialize)]
struct Relayed {
    transactions: Vec<B256>,
}

impl Agent {
    pub(super) async fn push_operation(&mut self, record: &mut Record, mut may_be_out: bool) -> Result<()> {
        let (mut poll, mut resend_at, mut unclear_since) = (FIRST_POLL, Instant::now(), None);
        loop {
            if resend_at <= Instant::now() {
                self.note(record, State::Sent)?;
                resend_at = Instant::now() + RESEND_WHEN_UNSURE;
                match self.submit(record).await {
                    Answer::Taken(transactions) => {
                        self.note_carriers(record, transactions)?;
                        resend_at = Instant::now() + RESEND_EVERY;
                    }
                    Answer::Busy(error) if !may_be_out => {
                        self.note(record, State::Unsent)?;
                        self.waits_for = Some(error);
                        sleep(PAUSE_WHEN_BUSY).await;
                        resend_at = Instant::now();
                        continue;
                    }
                    Answer::Refused(error) if !may_be_out => {
                        // It is refused too if it has just run.
                        if let Ok(fate @ Fate::Ran { .. }) = self.fate(record).await {
                            return self.settle(record, fate);
                        }
                        self.note(record, State::Unsent)?;
                        return Err(error);
                    }
                    Answer::Lost | Answer::Busy(_) | Answer::Refused(_) => {}
                }
                may_be_out = true;
            }
            // Reading the nonce is a call, which public RPCs ration. A carrier's receipt usually makes it needless.
            let fate = if poll < SLOWEST_POLL && !record.transactions().is_empty() {
                self.carried(record, &record.transactions()).await.map(|it| it.unwrap_or(Fate::Unused))
            } else {
                self.fate(record).await
            };
            match fate {
                Ok(Fate::Unclear)
                    if unclear_since.get_or_insert_with(Instant::now).elapsed() < RECEIPT_LAG => {}
                Ok(Fate::Unused) | Err(_) => {}
                Ok(fate) => return self.settle(record, fate),
            }
            sleep(poll).await;
            poll = (poll * 2).min(SLOWEST_POLL);
        }
    }

    async fn submit(&self, record: &Record) -> Answer {
        let Some(Signed::Operation { operation, .. }) = record.attempts.last().map(|it| &it.signed) else {
            return Answer::Lost;
        };
        if let Some(bundler) = &self.bundler {
            let question = (UserOperation::clone(operation), ENTRY_POINT);
            return match bundler.request::<_, B256>("eth_sendUserOperation", question).await {
                Ok(_) => Answer::Taken(Vec::new()),
                Err(error) if Refusal::of(&error).is_none_or(|it| it == Refusal::Known) => Answer::Lost,
                // It may have taken the first of several tries.
                Err(_) if self.is_waiting(record).await.unwrap_or(true) => Answer::Lost,
                Err(error) => Answer::Refused(error.into()),
            };
        }
        match self.gateway.own("relay", Some(&json!(operation)), PATIENTLY).await {
            Ok(answer) => serde_json::from_value(answer)
                .map_or(Answer::Lost, |it: Relayed| Answer::Taken(it.transactions)),
            Err(Silence::Lost) => Answer::Lost,
            Err(silence @ Silence::Refused { status: 429 | 503, .. }) => Answer::Busy(silence.into()),
            Err(silence) => match Error::from(silence) {
                error if error.is(Code::RelayBusy) => Answer::Busy(error),
                error => Answer::Refused(error),
            },
        }
    }

    fn note_carriers(&self, record: &mut Record, mut transactions: Vec<B256>) -> Result<()> {
        let Some(Signed::Operation { carriers, .. }) = record.attempts.last_mut().map(|it| &mut it.signed)
        else {
            return Ok(());
        };
        transactions.retain(|hash| !carriers.contains(hash));
        if transactions.is_empty() {
            return Ok(());
        }
        carriers.extend(transactions);
        self.journal.save(record)
    }
}
