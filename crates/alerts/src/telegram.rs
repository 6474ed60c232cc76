//! Telegram, through the owner's own bot.
//!
//! The Stop button is a link that sends the bot `/start CODE`. Telegram keeps such a message for a day,
//! with its time. It keeps a callback button's press for 150 seconds, which a closed app would miss.

use std::collections::BTreeMap;
use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_codes::Code;
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::announcement::one_line;
use crate::channel::encrypted;
use crate::courier::OnPress;
use crate::http::{Failure, Http, under};
use crate::message::{Message, STOP_LABEL, bracket, unlinked};
use crate::{Error, Result};

const PUBLIC_API: &str = "https://api.telegram.org";
const MAX_TEXT: usize = 4096;
const MAX_NAME_CHARS: usize = 40;
const POLL_SECONDS: u64 = 50;
const PATIENCE: Duration = Duration::from_secs(15);
const BETWEEN_POLLS: Duration = Duration::from_millis(250);

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Telegram {
    api: Endpoint,
    token: String,
    bot: String,
    chat: i64,
    chat_name: String,
}

#[derive(Deserialize)]
struct Received {
    date: i64,
    chat: Chat,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
struct Chat {
    id: i64,
    #[serde(rename = "type")]
    kind: String,
    username: Option<String>,
    first_name: Option<String>,
}

impl Telegram {
    /// It has no chat until `find_chat`.
    pub(crate) fn new(api: Option<&SecretString>, token: &SecretString) -> Result<Self> {
        let token = token.expose_secret().trim();
        if !token.split_once(':').is_some_and(|(id, key)| id.parse::<u64>().is_ok() && is_word(key)) {
            let shape =
                "That isn't a bot's token. BotFather gives one as a number, a colon and some 35 letters.";
            return Err(Error::new(Code::BadToken, shape));
        }
        let api = encrypted(api.map_or(PUBLIC_API, ExposeSecret::expose_secret))?;
        Ok(Self { api, token: token.into(), bot: String::new(), chat: 0, chat_name: String::new() })
    }

    /// Anyone can write to a bot, so it doesn't choose between people.
    pub(crate) async fn find_chat(self) -> Result<Self> {
        let http = self.http();
        let me = http.ask(self.method("getMe"), &json!({}), PATIENCE).await?;
        let bot = me.pointer("/result/username").and_then(Value::as_str).filter(|name| is_word(name));
        let bot = bot.ok_or_else(|| http.nonsense())?.to_owned();
        let (messages, next) = self.updates(&http, 0, 0).await?;
        let chats = messages.into_iter().map(|message| message.chat).filter(|chat| chat.kind == "private");
        let mut chats: BTreeMap<_, _> = chats.map(|chat| (chat.id, chat)).collect();
        let again = format!("Send @{bot} any message in Telegram, then try again.");
        let Some((chat, found)) = chats.pop_first() else {
            // What was written in groups must not hide the owner's message next time.
            self.updates(&http, next, 0).await?;
            return Err(Error::new(Code::NoChat, format!("Nobody has written to the bot yet. {again}")));
        };
        if !chats.is_empty() {
            self.updates(&http, next, 0).await?;
            let doubt =
                format!("Several people had written to the bot, and their messages are now cleared. {again}");
            return Err(Error::new(Code::SeveralChats, doubt));
        }
        let name = found.username.map(|name| format!("@{name}")).or(found.first_name).unwrap_or_default();
        Ok(Self { bot, chat, chat_name: one_line(&name, MAX_NAME_CHARS), ..self })
    }

    pub(crate) fn is_same_bot(&self, other: &Self) -> bool {
        self.token == other.token
    }

    pub(crate) fn place(&self) -> String {
        format!("{}, from @{}", self.chat_name, self.bot)
    }

    pub(crate) fn http(&self) -> Http {
        Http::new(&self.api, self.token.rsplit(':').next().unwrap_or_default())
    }

    pub(crate) fn request(&self, message: &Message, code: Option<&str>) -> (Url, Value) {
        // With no `parse_mode` there is no markup, but commands and tags would still become links.
        let shape = |text: &str| {
            bracket(&unlinked(text), |before, this, next| {
                matches!(this, '/' | '#')
                    && !before.is_alphanumeric()
                    && before != '/'
                    && (next.is_alphanumeric() || next == '_')
            })
        };
        let title = shape(&message.title);
        let button =
            |code| json!([{ "text": STOP_LABEL, "url": format!("https://t.me/{}?start={code}", self.bot) }]);
        let mut body = json!({
            "chat_id": self.chat,
            "text": format!("{title}\n{}", message.text(MAX_TEXT.saturating_sub(title.len() + 1), shape)),
            "entities": [{ "type": "bold", "offset": 0, "length": title.encode_utf16().count() }],
            "link_preview_options": { "is_disabled": true },
        });
        if let (Some(fields), Some(row)) = (body.as_object_mut(), code.map(button)) {
            fields.insert("reply_markup".into(), json!({ "inline_keyboard": [row] }));
        }
        (self.method("sendMessage"), body)
    }

    /// Until a request fails. Telegram drops a message only at the next request, when the press is on disk.
    pub(crate) async fn listen(
        &self,
        http: &Http,
        on_press: OnPress<'_>,
        on_open: &(dyn Fn() + Sync),
    ) -> Result<(), Failure> {
        let mut offset = 0;
        loop {
            let messages;
            (messages, offset) = self.updates(http, offset, POLL_SECONDS).await?;
            on_open();
            for message in messages.iter().filter(|message| message.chat.id == self.chat) {
                if let Some(code) = message.text.strip_prefix("/start ") {
                    on_press(code.trim(), message.date);
                }
            }
            sleep(BETWEEN_POLLS).await;
        }
    }

    /// The messages from `offset` on, and the offset that follows them.
    async fn updates(&self, http: &Http, offset: i64, seconds: u64) -> Result<(Vec<Received>, i64), Failure> {
        let query = json!({ "offset": offset, "timeout": seconds, "allowed_updates": ["message"] });
        let reply =
            http.ask(self.method("getUpdates"), &query, PATIENCE + Duration::from_secs(seconds)).await?;
        let updates = reply.get("result").and_then(Value::as_array).ok_or_else(|| http.nonsense())?;
        let last = updates.iter().filter_map(|update| update.get("update_id")?.as_i64()).max();
        let messages = updates.iter().filter_map(|update| Received::deserialize(update.get("message")?).ok());
        // After a quiet week the numbers start anywhere, so an offset is used only once.
        Ok((messages.collect(), last.map_or(0, |last| last.saturating_add(1))))
    }

    fn method(&self, name: &str) -> Url {
        under(&self.api, &[&format!("bot{}", self.token), name])
    }
}

fn is_word(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '-'))
}
