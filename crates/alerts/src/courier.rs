//! Delivers the queue and listens for the Stop button, with one task for each channel.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aegis_codes::Code;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};

use crate::channel::{Channel, Service, ids};
use crate::folder::encode;
use crate::http::Http;
use crate::inbox::Letter;
use crate::message::Message;
use crate::outbox::Outbox;
use crate::queue::{QUEUE, Queue};
use crate::{Alerts, Announcement, Error, Subject, token};

const TICK: Duration = Duration::from_millis(500);
const FIRST_RECONNECT: Duration = Duration::from_secs(1);
const LONGEST_RECONNECT: Duration = Duration::from_secs(30);

/// Gets what may be a code, and when the service received it.
pub(crate) type OnPress<'a> = &'a (dyn Fn(&str, i64) + Sync);

/// What came of stopping every agent, in the owner's words.
#[derive(Debug)]
pub struct StopOutcome {
    pub title: String,
    pub text: String,
}

struct Courier {
    alerts: Alerts,
    queue: Mutex<Queue>,
    changes: watch::Sender<()>,
}

impl Alerts {
    /// Runs until it is dropped, unless the queue can't be read. Only one may run for a folder.
    /// `stop_all` is all that a button can do. If this ends before that has, the next run calls it again.
    pub async fn serve<F: Future<Output = StopOutcome>>(&self, stop_all: impl Fn() -> F) -> Error {
        let queue = match self.load_queue() {
            Ok(queue) => Mutex::new(queue),
            Err(error) => return error,
        };
        let courier = Arc::new(Courier { alerts: self.clone(), queue, changes: watch::Sender::new(()) });
        let (never, _) = tokio::join!(courier.supervise(), courier.carry_out_presses(stop_all));
        match never {}
    }
}

impl Courier {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes it down if it can: a full disk stops neither an alert nor a button.
    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue();
        change(&mut queue);
        queue.expire(Timestamp::now().as_second());
        self.changes.send_replace(());
        let _ = encode(&*queue).and_then(|bytes| self.alerts.folder.replace(QUEUE, &bytes));
    }

    fn change_outbox(&self, channel: &Channel, change: impl FnOnce(&mut Outbox)) {
        self.change(|queue| queue.outboxes.get_mut(&channel.id).map_or((), change));
    }

    fn outbox_is(&self, channel: &Channel, test: impl FnOnce(&Outbox) -> bool) -> bool {
        self.queue().outboxes.get(&channel.id).is_some_and(test)
    }

    async fn until(&self, test: impl Fn() -> bool) {
        let mut changes = self.changes.subscribe();
        while !test() {
            let _ = changes.changed().await;
        }
    }

    /// Follows the channels and the inbox, which other processes change.
    async fn supervise(self: &Arc<Self>) -> Infallible {
        let (mut tasks, mut running) = (JoinSet::new(), HashMap::<String, AbortHandle>::new());
        loop {
            // Read first, so that the channel for which one was left is known below.
            let letters = self.alerts.letters();
            if let Ok(channels) = self.alerts.channels() {
                let known: Vec<_> = self.queue().outboxes.keys().cloned().collect();
                let mut ids = ids(&channels);
                // A file that can't be read just now hasn't been removed.
                if channels
                    .iter()
                    .any(|(_, it)| it.as_ref().is_err_and(|error| error.code != Code::DamagedData))
                {
                    ids.extend(known.iter().map(String::as_str));
                }
                self.take_in(&ids, letters);
                running.extract_if(|id, _| !ids.contains(&id.as_str())).for_each(|(_, task)| task.abort());
                for channel in channels.into_iter().filter_map(|(_, channel)| channel.ok()) {
                    running
                        .entry(channel.id.clone())
                        .or_insert_with(|| tasks.spawn(self.clone().attend(channel)));
                }
                while tasks.try_join_next().is_some() {}
            }
            sleep(TICK).await;
        }
    }

    /// A letter is removed after the queue is written. If a crash has it read twice, its keys drop the repeats.
    fn take_in(&self, channels: &[&str], letters: Vec<(String, Letter)>) {
        let (files, letters): (Vec<_>, Vec<_>) = letters.into_iter().unzip();
        let is_changed = self.queue().keep_only(channels) || !files.is_empty();
        if is_changed {
            self.change(|queue| letters.into_iter().for_each(|letter| queue.take_in(letter)));
        }
        for file in files {
            let _ = self.alerts.folder.remove(&file);
        }
    }

    async fn attend(self: Arc<Self>, channel: Channel) {
        let http = channel.service.http();
        tokio::join!(self.deliver(&channel, &http), self.listen(&channel, &http));
    }

    async fn deliver(&self, channel: &Channel, http: &Http) {
        let (pace, mut changes) = (channel.service.pace(), self.changes.subscribe());
        loop {
            self.until(|| self.outbox_is(channel, |outbox| outbox.len() > 0)).await;
            let now = Timestamp::now();
            let batch = self.queue().outboxes.get_mut(&channel.id).map(|outbox| {
                outbox.expire(now.as_second());
                outbox.due(pace, now.as_millisecond())
            });
            let batch = batch.unwrap_or_default();
            let Some(message) = Message::of(&batch, now.as_second()) else {
                let _ = timeout(TICK, changes.changed()).await;
                continue;
            };
            // Only a code's digest is kept, so each attempt has a new one.
            let has_button = message.subject == Subject::Tripwire && channel.service.kind().has_button();
            let code = has_button.then(token::random).and_then(Result::ok);
            if let Some(code) = &code {
                self.change_outbox(channel, |outbox| outbox.add_code(code, now.as_second()));
            }
            let outcome = channel.service.send(http, &message, code.as_deref()).await;
            let now_ms = Timestamp::now().as_millisecond();
            self.change_outbox(channel, |outbox| match outcome {
                Ok(()) => outbox.sent(&batch, pace, now_ms),
                Err(failure) => {
                    code.iter().filter(|_| !failure.in_doubt).for_each(|code| outbox.drop_code(code));
                    outbox.failed(failure, pace, now_ms);
                }
            });
        }
    }

    /// Only while a button is out there.
    async fn listen(&self, channel: &Channel, http: &Http) {
        let on_press = |code: &str, pressed_at| {
            if self.outbox_is(channel, |outbox| outbox.accepts(code, pressed_at)) {
                // In one write, so that a crash can't spend the code and forget the stop.
                self.change(|queue| {
                    queue.outboxes.values_mut().for_each(|outbox| outbox.drop_code(code));
                    queue.stops_owed = queue.stops_owed.saturating_add(1);
                });
            }
        };
        let note = |problem: Option<String>| {
            if self.outbox_is(channel, |outbox| outbox.button_problem != problem) {
                self.change_outbox(channel, |outbox| outbox.button_problem = problem);
            }
        };
        let (has_codes, on_open) = (|| self.outbox_is(channel, Outbox::has_codes), || note(None));
        let mut pause = FIRST_RECONNECT;
        loop {
            if !has_codes() {
                note(None);
            }
            self.until(has_codes).await;
            let started = Instant::now();
            let listening = async {
                match &channel.service {
                    Service::Ntfy(ntfy) => ntfy.listen(http, &on_press, &on_open).await,
                    Service::Telegram(telegram) => telegram.listen(http, &on_press, &on_open).await,
                    _ => Ok(()),
                }
            };
            let failure = tokio::select! {
                outcome = listening => outcome.err(),
                () = self.until(|| !has_codes()) => continue,
            };
            if let Some(failure) = &failure {
                note(Some(format!("The Stop button can't be heard: {}", failure.message)));
            }
            if started.elapsed() > LONGEST_RECONNECT {
                pause = FIRST_RECONNECT;
            }
            sleep(failure.and_then(|failure| failure.wait).unwrap_or_default().max(pause)).await;
            pause = (pause * 2).min(LONGEST_RECONNECT);
        }
    }

    async fn carry_out_presses<F: Future<Output = StopOutcome>>(
        &self,
        stop_all: impl Fn() -> F,
    ) -> Infallible {
        loop {
            self.until(|| self.queue().stops_owed > 0).await;
            let presses = self.queue().stops_owed;
            let StopOutcome { title, text } = stop_all().await;
            let key = format!("stop {}", Timestamp::now());
            let result = Announcement::new(Subject::Stop, &title, &text, &key, Duration::ZERO);
            self.change(|queue| {
                queue.stops_owed = queue.stops_owed.saturating_sub(presses);
                queue.take_in(Letter::Tell(vec![result]));
            });
        }
    }
}
