use aegis_alerts::{Destination, Listing};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Where to send alerts. With no server or API, it is the service's own.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[non_exhaustive]
pub enum NewChannel {
    /// With no topic, one is made.
    Ntfy {
        #[ts(type = "string | null")]
        server: Option<SecretString>,
        #[ts(type = "string | null")]
        topic: Option<SecretString>,
    },
    Telegram {
        #[ts(type = "string | null")]
        api: Option<SecretString>,
        #[ts(type = "string")]
        token: SecretString,
    },
    Slack {
        #[ts(type = "string")]
        url: SecretString,
    },
    Discord {
        #[ts(type = "string")]
        url: SecretString,
    },
    Webhook {
        #[ts(type = "string")]
        url: SecretString,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChannelView {
    pub name: String,
    /// As in [`NewChannel`]. `None` if its file can't be read.
    pub kind: Option<String>,
    /// A host, or whose Telegram chat it is.
    pub place: String,
    pub has_button: bool,
    /// Alerts that the service hasn't taken yet.
    pub waiting: usize,
    pub sent_at: Option<String>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct AddedChannel {
    pub channel: ChannelView,
    /// Only for a topic that the app has just made. It is never given out again.
    pub subscription: Option<Subscription>,
}

#[derive(Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Subscription {
    pub topic: String,
    /// Subscribes, in ntfy's Android app.
    pub link: String,
    /// The link's QR code, row by row. True is dark.
    pub code: Vec<Vec<bool>>,
}

impl std::fmt::Debug for Subscription {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Subscription").finish_non_exhaustive()
    }
}

impl From<NewChannel> for Destination {
    fn from(channel: NewChannel) -> Self {
        match channel {
            NewChannel::Ntfy { server, topic } => Self::Ntfy { server, topic },
            NewChannel::Telegram { api, token } => Self::Telegram { api, token },
            NewChannel::Slack { url } => Self::Slack(url),
            NewChannel::Discord { url } => Self::Discord(url),
            NewChannel::Webhook { url } => Self::Webhook(url),
        }
    }
}

impl From<Listing> for ChannelView {
    fn from(channel: Listing) -> Self {
        Self {
            name: channel.name,
            kind: channel.kind.map(|kind| kind.name().into()),
            place: channel.place,
            has_button: channel.kind.is_some_and(aegis_alerts::Kind::has_button),
            waiting: channel.waiting,
            sent_at: channel.sent_at.map(|at| at.to_string()),
            problem: channel.problem,
        }
    }
}
