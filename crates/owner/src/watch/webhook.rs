//! Posts each alert to the watch's webhook, in order, and at its own pace. The journal has how far each webhook has
//! got, so it also gets the alerts of another process, and those from while nothing posted.

use std::sync::Mutex;
use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_store::journal::Journal;
use alloy::primitives::keccak256;
use jiff::{SignedDuration, Timestamp};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::board::alert;
use super::{Watcher, lock, patiently};
use crate::error::Result;
use crate::{Alert, Session, Stage};

/// The pauses before an alert's further tries.
const PAUSES: [Duration; 3] = [Duration::from_secs(2), Duration::from_secs(10), Duration::from_secs(60)];
const NEWS_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug)]
pub(super) struct Webhook {
    endpoint: Endpoint,
    /// Of its lock, and of the setting with the last alarm that it got. The URL is a credential, so it is hashed.
    name: String,
    /// The alerts that the journal didn't take.
    unsaved: Mutex<Vec<Alert>>,
    news: Notify,
}

impl Webhook {
    /// A webhook that is new here gets only what follows.
    pub(super) async fn open(journal: &Journal, endpoint: Endpoint, url: &SecretString) -> Result<Self> {
        let name = format!("webhook {}", keccak256(url.expose_secret()));
        if journal.setting::<i64>(&name).await?.is_none() {
            // A full disk must not keep the watch from starting.
            let _ = journal.set_setting(&name, journal.last_alarm_id().await?).await;
        }
        Ok(Self { endpoint, name, unsaved: Mutex::default(), news: Notify::new() })
    }

    pub(super) fn wake(&self, unsaved: &[Alert]) {
        lock(&self.unsaved).extend_from_slice(unsaved);
        self.news.notify_one();
    }

    async fn deliver(&self, alert: &Alert, session: &Session) {
        let mut pauses = PAUSES.into_iter();
        while let Err(error) = self.endpoint.post(alert).await {
            session.report(None, Stage::Preparing, format!("The webhook failed: {error}"));
            let Some(pause) = pauses.next() else { return };
            sleep(pause).await;
        }
    }
}

impl Watcher<'_> {
    pub(super) async fn post_alerts(&self) {
        let Some(webhook) = self.webhook else { return };
        let _turn = self.turn_to(&webhook.name, || ()).await;
        let mut last = 0;
        loop {
            let unsaved = std::mem::take(&mut *lock(&webhook.unsaved));
            for alert in &unsaved {
                webhook.deliver(alert, self.session).await;
            }
            for (id, alert) in patiently(self.unposted(webhook, last)).await.unwrap_or_default() {
                webhook.deliver(&alert, self.session).await;
                last = id;
                patiently(async {
                    Ok(self.parts.records.journal().await?.set_setting(&webhook.name, id).await?)
                })
                .await;
            }
            let _ = timeout(self.every, webhook.news.notified()).await;
        }
    }

    /// `last` is the last that this process posted, which the journal may have failed to note.
    async fn unposted(&self, webhook: &Webhook, last: i64) -> Result<Vec<(i64, Alert)>> {
        let journal = self.parts.records.journal().await?;
        let noted = journal.setting(&webhook.name).await?.unwrap_or(0);
        let mut alarms = journal.alarms_after(last.max(noted)).await?;
        alarms.retain(|alarm| Timestamp::now().duration_since(alarm.at) <= NEWS_FOR);
        let agents = if alarms.is_empty() { Vec::new() } else { self.parts.records.own_agents().await? };
        let agent = |id| agents.iter().find(|agent| agent.id == id);
        Ok(alarms.iter().filter_map(|alarm| Some((alarm.id, alert(agent(alarm.agent)?, alarm)))).collect())
    }
}
