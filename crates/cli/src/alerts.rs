//! The commands for alerts on the phone.

use std::io::{IsTerminal, stdout};

use aegis_owner_core::{AddedChannel, ChannelView, Code, Error, NewChannel, SecretString};
use secrecy::ExposeSecret;
use serde_json::json;

use crate::args::{AlertChannel, Alerts};
use crate::commands::Context;
use crate::report::Report;
use crate::terminal;

type Result<T> = std::result::Result<T, Error>;

const NONE_YET: &str = "There is no alert channel. Add one with `aegis-owner alerts add ntfy`.";
const QUIET_ZONE: usize = 4;

impl Context {
    pub(crate) async fn alerts(&self, command: Alerts) -> Result<Report> {
        match command {
            Alerts::Add(channel) => {
                let adding = async { self.owner.add_alert_channel(new_channel(channel).await?).await };
                let added = tokio::select! {
                    added = adding => added?,
                    () = self.session.cancelled() => return Err(Error::of(Code::Cancelled, "Cancelled.")),
                };
                Ok(Report::new(&added, added_in_words(&added)))
            }
            Alerts::List => {
                let channels = self.owner.alert_channels()?;
                let lines: Vec<_> = channels.iter().map(channel_in_words).collect();
                let text = if lines.is_empty() { NONE_YET.into() } else { lines.join("\n") };
                Ok(Report::new(json!({ "channels": channels }), text))
            }
            Alerts::Test { name: Some(name) } => {
                self.owner.test_alert_channel(&name).await?;
                Ok(Report::new(json!({ "sent": [name] }), format!("Sent a test to {name}.")))
            }
            Alerts::Test { name: None } => self.test_every_channel().await,
            Alerts::Remove { name } => {
                self.owner.remove_alert_channel(&name)?;
                Ok(Report::new(json!({ "removed": name }), format!("Removed {name}.")))
            }
        }
    }

    async fn test_every_channel(&self) -> Result<Report> {
        let (mut sent, mut failures) = (Vec::new(), Vec::new());
        for ChannelView { name, .. } in self.owner.alert_channels()? {
            match self.owner.test_alert_channel(&name).await {
                Ok(()) => sent.push(name),
                Err(error) => failures.push(format!("{name}: {error}")),
            }
        }
        let lines: Vec<_> = sent.iter().map(|name| format!("Sent a test to {name}.")).collect();
        let report = Report::new(json!({ "sent": sent }), lines.join("\n"));
        match (sent.is_empty(), failures.is_empty()) {
            (true, true) => Err(Error::of(Code::UnknownChannel, NONE_YET)),
            (_, true) => Ok(report),
            (_, false) => Ok(report.failing(&Error::of(Code::AlertFailed, failures.join("\n")))),
        }
    }
}

async fn new_channel(channel: AlertChannel) -> Result<NewChannel> {
    const URL: &str = "The webhook's URL";
    Ok(match channel {
        AlertChannel::Ntfy { topic, server } => NewChannel::Ntfy {
            server: server_url(server).await?,
            topic: match topic {
                Some(given) => Some(secret(Some(given), "The topic").await?),
                None => None,
            },
        },
        AlertChannel::Telegram { token, api } => NewChannel::Telegram {
            api: server_url(api).await?,
            token: secret(token.dash, "The bot's token").await?,
        },
        AlertChannel::Slack(url) => NewChannel::Slack { url: secret(url.dash, URL).await? },
        AlertChannel::Discord(url) => NewChannel::Discord { url: secret(url.dash, URL).await? },
        AlertChannel::Webhook(url) => NewChannel::Webhook { url: secret(url.dash, URL).await? },
    })
}

async fn secret(given: Option<SecretString>, what: &str) -> Result<SecretString> {
    if given.is_some_and(|given| given.expose_secret() != "-") {
        return Err(in_an_argument(what));
    }
    terminal::url("-".into(), what).await
}

async fn server_url(given: Option<SecretString>) -> Result<Option<SecretString>> {
    if given.as_ref().is_some_and(|url| url.expose_secret().contains(['@', '?'])) {
        return Err(in_an_argument("A URL with a login"));
    }
    terminal::optional_url(given, "The server's URL").await
}

fn in_an_argument(what: &str) -> Error {
    let advice = "Put - in its place, and give it on standard input.";
    Error::of(
        Code::SecretArgument,
        format!("{what} is a secret, and other programs can read arguments. {advice}"),
    )
}

fn added_in_words(AddedChannel { channel, subscription, .. }: &AddedChannel) -> String {
    let mut paragraphs = vec![format!("Added {}: {}.", channel.name, channel.place)];
    if let Some(subscription) = subscription {
        paragraphs.push(format!(
            "In the ntfy app, subscribe to this topic. It is shown only now. Whoever has it can read your alerts and stop your agents.\n\n  {}",
            subscription.topic
        ));
        if stdout().is_terminal() {
            paragraphs.push(format!("On Android, you can scan this instead:\n{}", drawn(&subscription.code)));
        }
    }
    paragraphs.push(format!(
        "Try it with `aegis-owner alerts test {}`. Alerts are sent while the app or `aegis-owner watch` runs.",
        channel.name
    ));
    paragraphs.join("\n\n")
}

/// Two rows to a line, black on white whatever the terminal's colours.
fn drawn(code: &[Vec<bool>]) -> String {
    let is_dark = |x: usize, y: usize| {
        let square = || code.get(y.checked_sub(QUIET_ZONE)?)?.get(x.checked_sub(QUIET_ZONE)?);
        square() == Some(&true)
    };
    let side = code.len() + 2 * QUIET_ZONE;
    let line = |y| {
        let pair = |x| match (is_dark(x, y), is_dark(x, y + 1)) {
            (true, true) => '█',
            (true, false) => '▀',
            (false, true) => '▄',
            (false, false) => ' ',
        };
        format!("\x1b[30;107m{}\x1b[0m", (0..side).map(pair).collect::<String>())
    };
    (0..side).step_by(2).map(line).collect::<Vec<_>>().join("\n")
}

fn channel_in_words(channel: &ChannelView) -> String {
    let button = if channel.has_button { ", with a Stop button" } else { "" };
    let mut lines = vec![format!("{}  {}{button}", channel.name, channel.place)];
    lines.extend(channel.sent_at.as_ref().map(|at| format!("Last alert: {at}")));
    lines.extend((channel.waiting > 0).then(|| format!("Waiting to be sent: {}", channel.waiting)));
    lines.extend(channel.problem.as_ref().map(|problem| format!("Problem: {problem}")));
    lines.join("\n  ")
}
