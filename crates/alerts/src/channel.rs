//! Where alerts go. Each channel is one file, which is the only place that holds its secret.

use aegis_chain::Endpoint;
use aegis_codes::Code;
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::folder::encode;
use crate::http::{Failure, Http};
use crate::message::Message;
use crate::ntfy::Ntfy;
use crate::outbox::Pace;
use crate::telegram::Telegram;
use crate::{Alerts, Error, Result, hooks, token};

pub(crate) const CHANNEL: &str = "channel-";
const MOST_CHANNELS: usize = 20;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Ntfy,
    Telegram,
    Slack,
    Discord,
    Webhook,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ntfy => "ntfy",
            Self::Telegram => "telegram",
            Self::Slack => "slack",
            Self::Discord => "discord",
            Self::Webhook => "webhook",
        }
    }

    pub fn has_button(self) -> bool {
        matches!(self, Self::Ntfy | Self::Telegram)
    }
}

/// What the owner gives for a new channel. With no server or API, it is the service's own.
#[derive(Debug)]
pub enum Destination {
    /// With no topic, one is made.
    Ntfy {
        server: Option<SecretString>,
        topic: Option<SecretString>,
    },
    Telegram {
        api: Option<SecretString>,
        token: SecretString,
    },
    Slack(SecretString),
    Discord(SecretString),
    Webhook(SecretString),
}

#[derive(Debug)]
pub struct Added {
    pub channel: Listing,
    pub new_topic: Option<NewTopic>,
}

/// It is given out this once, for the phone to subscribe to.
#[derive(Debug)]
pub struct NewTopic {
    pub topic: SecretString,
    /// Subscribes, in ntfy's Android app.
    pub link: SecretString,
}

/// A channel, without its secret.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub name: String,
    /// `None` if its file can't be read.
    pub kind: Option<Kind>,
    /// A host, or whose Telegram chat it is.
    pub place: String,
    pub waiting: usize,
    pub sent_at: Option<Timestamp>,
    pub problem: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Channel {
    /// A name can be used again, and must not inherit a queue or a code.
    pub(crate) id: String,
    pub(crate) service: Service,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Service {
    Ntfy(Ntfy),
    Telegram(Telegram),
    Slack(Endpoint),
    Discord(Endpoint),
    Webhook(Endpoint),
}

impl Service {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Ntfy(_) => Kind::Ntfy,
            Self::Telegram(_) => Kind::Telegram,
            Self::Slack(_) => Kind::Slack,
            Self::Discord(_) => Kind::Discord,
            Self::Webhook(_) => Kind::Webhook,
        }
    }

    pub(crate) fn http(&self) -> Http {
        match self {
            Self::Ntfy(ntfy) => ntfy.http(),
            Self::Telegram(telegram) => telegram.http(),
            Self::Slack(url) | Self::Discord(url) | Self::Webhook(url) => Http::new(url, ""),
        }
    }

    pub(crate) fn pace(&self) -> Pace {
        match self {
            Self::Ntfy(ntfy) => ntfy.pace(),
            Self::Discord(_) => Pace::THIRTY_A_MINUTE,
            Self::Telegram(_) | Self::Slack(_) | Self::Webhook(_) => Pace::ONE_A_SECOND,
        }
    }

    /// With a code, the message carries the Stop button.
    pub(crate) async fn send(
        &self,
        http: &Http,
        message: &Message,
        code: Option<&str>,
    ) -> Result<(), Failure> {
        let (url, body) = match self {
            Self::Ntfy(ntfy) => ntfy.request(message, code),
            Self::Telegram(telegram) => telegram.request(message, code),
            Self::Slack(url) => hooks::slack(url, message),
            Self::Discord(url) => hooks::discord(url, message),
            Self::Webhook(url) => hooks::plain(url, message),
        };
        http.post(url, &body).await.map(drop)
    }

    fn listing(&self, name: String) -> Listing {
        let place = match self {
            Self::Ntfy(ntfy) => ntfy.host(),
            Self::Telegram(telegram) => telegram.place(),
            Self::Slack(url) | Self::Discord(url) | Self::Webhook(url) => url.to_string(),
        };
        Listing { name, kind: Some(self.kind()), place, ..Listing::default() }
    }

    /// Two of these would tell everything twice, and two readers of one bot end each other's requests.
    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Telegram(one), Self::Telegram(other)) => one.is_same_bot(other),
            _ => encode(self).ok() == encode(other).ok(),
        }
    }
}

impl Alerts {
    /// It is named after its kind. Only Telegram is contacted, to find the chat.
    pub async fn add(&self, destination: Destination) -> Result<Added> {
        let channels = self.channels()?;
        let mut new_topic = None;
        let service = match destination {
            Destination::Ntfy { server, topic } => {
                let ntfy = Ntfy::new(server.as_ref(), topic.as_ref())?;
                new_topic = topic.is_none().then(|| ntfy.subscription());
                Service::Ntfy(ntfy)
            }
            Destination::Telegram { api, token } => Service::Telegram(Telegram::new(api.as_ref(), &token)?),
            Destination::Slack(url) => Service::Slack(encrypted(url.expose_secret())?),
            Destination::Discord(url) => Service::Discord(encrypted(url.expose_secret())?),
            Destination::Webhook(url) => Service::Webhook(Endpoint::parse(url.expose_secret())?),
        };
        for (name, channel) in &channels {
            if channel.as_ref().is_ok_and(|channel| channel.service.is_same_as(&service)) {
                return Err(Error::new(Code::ChannelExists, format!("Alerts already go there, as {name}.")));
            }
        }
        let kind = service.kind().name();
        let name = (1..=MOST_CHANNELS)
            .map(|number| if number == 1 { kind.to_owned() } else { format!("{kind}-{number}") })
            .find(|name| channels.len() < MOST_CHANNELS && channels.iter().all(|(taken, _)| taken != name))
            .ok_or_else(|| {
                Error::new(Code::TooManyChannels, format!("There are {MOST_CHANNELS} channels already."))
            })?;
        let service = match service {
            Service::Telegram(bot) => Service::Telegram(bot.find_chat().await?),
            other => other,
        };
        let channel = Channel { id: token::random()?, service };
        self.folder.create(&file_of(&name), &encode(&channel)?)?;
        Ok(Added { channel: channel.service.listing(name), new_topic })
    }

    pub fn list(&self) -> Result<Vec<Listing>> {
        let (mut queue, channels) = (self.load_queue().unwrap_or_default(), self.channels()?);
        // As it will be once something delivers.
        queue.keep_only(&ids(&channels));
        self.letters().into_iter().for_each(|(_, letter)| queue.take_in(letter));
        let listing = |(name, channel): (String, Result<Channel>)| match channel {
            Ok(channel) => {
                let outbox = queue.outboxes.remove(&channel.id).unwrap_or_default();
                Listing {
                    waiting: outbox.len(),
                    sent_at: outbox.sent_at,
                    problem: outbox.problem.or(outbox.button_problem),
                    ..channel.service.listing(name)
                }
            }
            Err(error) => Listing { name, problem: Some(error.message), ..Listing::default() },
        };
        Ok(channels.into_iter().map(listing).collect())
    }

    /// Sends a message now, past the queue, and says whether the service took it.
    pub async fn test(&self, name: &str) -> Result<()> {
        let Channel { service, .. } = self.load(&self.known_file(name)?)?;
        Ok(service.send(&service.http(), &Message::test(service.kind()), None).await?)
    }

    /// What waited for it is dropped, and its buttons stop working.
    pub fn remove(&self, name: &str) -> Result<()> {
        self.folder.remove(&self.known_file(name)?)
    }

    pub(crate) fn channels(&self) -> Result<Vec<(String, Result<Channel>)>> {
        let named = |file: &String| {
            Some((file.strip_prefix(CHANNEL)?.strip_suffix(".json")?.to_owned(), self.load(file)))
        };
        let mut channels: Vec<_> = self.files(CHANNEL)?.iter().filter_map(named).collect();
        channels.sort_by(|one, other| one.0.cmp(&other.0));
        Ok(channels)
    }

    /// The error doesn't repeat the name, which may be a topic typed by mistake.
    fn known_file(&self, name: &str) -> Result<String> {
        let file = self.files(CHANNEL)?.into_iter().find(|file| *file == file_of(name));
        file.ok_or_else(|| Error::new(Code::UnknownChannel, "No alert channel has that name."))
    }
}

pub(crate) fn ids(channels: &[(String, Result<Channel>)]) -> Vec<&str> {
    channels.iter().filter_map(|(_, channel)| Some(channel.as_ref().ok()?.id.as_str())).collect()
}

fn file_of(name: &str) -> String {
    format!("{CHANNEL}{name}.json")
}

/// For the services that nobody hosts on a network of their own.
pub(crate) fn encrypted(url: &str) -> Result<Endpoint> {
    let url = Endpoint::parse(url)?;
    if url.is_https() || url.is_loopback() {
        return Ok(url);
    }
    Err(Error::new(
        Code::BadUrl,
        "The URL must start with https://, or its secret would travel in the clear.",
    ))
}
