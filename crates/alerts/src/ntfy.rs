//! ntfy. The Stop button has the phone post its code to a second topic, which is streamed here.

use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_codes::Code;
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::courier::OnPress;
use crate::http::{Failure, Http, under};
use crate::message::{Message, STOP_LABEL, unlinked};
use crate::outbox::Pace;
use crate::{Error, NewTopic, Result, Subject, token};

const PUBLIC_HOST: &str = "ntfy.sh";
const REPLY_SUFFIX: &str = "-stop";
const MAX_TOPIC_CHARS: usize = 64 - REPLY_SUFFIX.len();
/// A push has about 4,000 bytes for the text, the title and the button together.
const MAX_TEXT_BYTES: usize = 2500;
const MAX_LINE_BYTES: usize = 64 << 10;
/// The server writes every 45 seconds, so a longer silence is a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);
const LONGEST_STREAM: Duration = Duration::from_mins(15);

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Ntfy {
    server: Endpoint,
    topic: String,
}

#[derive(Deserialize)]
struct Published {
    time: i64,
    message: String,
}

impl Ntfy {
    pub(crate) fn new(server: Option<&SecretString>, topic: Option<&SecretString>) -> Result<Self> {
        let public = format!("https://{PUBLIC_HOST}");
        let server = Endpoint::parse(server.map_or(&public, ExposeSecret::expose_secret))?;
        let topic = match topic {
            Some(topic) => topic.expose_secret().trim().to_owned(),
            None => format!("aegis-{}", token::random()?),
        };
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
        if !(1..=MAX_TOPIC_CHARS).contains(&topic.len()) || !topic.chars().all(is_allowed) {
            let rule =
                format!("A topic has up to {MAX_TOPIC_CHARS} letters, digits, hyphens and underscores.");
            return Err(Error::new(Code::BadTopic, rule));
        }
        Ok(Self { server, topic })
    }

    pub(crate) fn host(&self) -> String {
        self.server.to_string()
    }

    pub(crate) fn http(&self) -> Http {
        Http::new(&self.server, &self.topic)
    }

    pub(crate) fn pace(&self) -> Pace {
        if self.host() == PUBLIC_HOST { Pace::NTFY_SH } else { Pace::NTFY }
    }

    pub(crate) fn subscription(&self) -> NewTopic {
        let plain = if self.server.is_https() { "" } else { "?secure=false" };
        let link = format!("ntfy://{}{}{plain}", self.server, under(&self.server, &[&self.topic]).path());
        NewTopic { topic: self.topic.as_str().into(), link: link.into() }
    }

    pub(crate) fn request(&self, message: &Message, code: Option<&str>) -> (Url, Value) {
        let button = |code| {
            // The server's login stays on this computer.
            let mut url = under(&self.server, &[&self.reply_topic()]);
            url.set_query(None);
            let _ = (url.set_username(""), url.set_password(None));
            json!({
                "action": "http", "label": STOP_LABEL, "url": url.as_str(), "method": "POST", "body": code, "clear": true,
            })
        };
        let priority = match message.subject {
            Subject::Tripwire | Subject::Urgent => 5,
            Subject::Stop | Subject::Hold => 4,
            _ => 3,
        };
        let body = json!({
            "topic": self.topic,
            "title": unlinked(&message.title),
            "message": message.text(MAX_TEXT_BYTES, unlinked),
            "priority": priority,
            "actions": code.map(button).as_slice(),
        });
        (self.server.expose().clone(), body)
    }

    /// One connection. It starts with all that the server has kept: a code works once, so no cursor is needed.
    pub(crate) async fn listen(
        &self,
        http: &Http,
        on_press: OnPress<'_>,
        on_open: &(dyn Fn() + Sync),
    ) -> Result<(), Failure> {
        let mut url = under(&self.server, &[&self.reply_topic(), "json"]);
        url.query_pairs_mut().append_pair("since", "all");
        let opening = timeout(LONGEST_SILENCE, http.stream(url, LONGEST_STREAM)).await;
        let mut stream = opening.map_err(|_| http.failure("doesn't answer.", false))??;
        on_open();
        let mut line = Vec::new();
        while let Ok(Ok(Some(chunk))) = timeout(LONGEST_SILENCE, stream.chunk()).await {
            for byte in chunk {
                if byte == b'\n' {
                    if let Ok(Published { time, message }) = serde_json::from_slice(&line) {
                        on_press(message.trim(), time);
                    }
                    line.clear();
                } else if line.len() < MAX_LINE_BYTES {
                    line.push(byte);
                }
            }
        }
        Ok(())
    }

    fn reply_topic(&self) -> String {
        format!("{}{REPLY_SUFFIX}", self.topic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    #[test]
    fn the_public_server_is_the_default_and_has_a_daily_limit() {
        let ntfy = Ntfy::new(None, Some(&"t".into())).unwrap();
        assert_eq!(
            (ntfy.subscription().link.expose_secret(), ntfy.pace()),
            ("ntfy://ntfy.sh/t", Pace::NTFY_SH)
        );
    }

    #[test]
    fn a_servers_login_reaches_neither_the_button_nor_the_link() {
        let ntfy = Ntfy::new(Some(&"http://me:pw@box:81/n/?auth=x".into()), Some(&"t".into())).unwrap();
        let (_, body) = ntfy.request(&Message::test(Kind::Ntfy), Some("code"));
        assert_eq!(body["actions"][0]["url"], "http://box:81/n/t-stop");
        assert_eq!(ntfy.subscription().link.expose_secret(), "ntfy://box:81/n/t?secure=false");
    }
}
