//! Requests to a service, and failures in words that hold no secret.

use std::sync::OnceLock;
use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_codes::Code;
use reqwest::{Client, RequestBuilder, Response, Url};
use serde_json::Value;

use crate::Error;
use crate::announcement::one_line;

const MAX_REPLY_BYTES: usize = 4 << 20;
const LONGEST_WAIT_ASKED: Duration = Duration::from_hours(1);
const WAIT_WHEN_THROTTLED: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) message: String,
    /// How long the service asked to be left alone.
    pub(crate) wait: Option<Duration>,
    /// Whether the service may have taken the message all the same.
    pub(crate) in_doubt: bool,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(Code::AlertFailed, failure.message)
    }
}

pub(crate) struct Http {
    endpoint: Endpoint,
    /// One that isn't part of the endpoint.
    secret: String,
    client: OnceLock<Client>,
}

impl Http {
    pub(crate) fn new(endpoint: &Endpoint, secret: &str) -> Self {
        Self { endpoint: endpoint.clone(), secret: secret.into(), client: OnceLock::new() }
    }

    pub(crate) async fn post(&self, url: Url, body: &Value) -> Result<Response, Failure> {
        self.send(self.client()?.post(url).json(body)).await
    }

    /// The reply, which may take as long as `patience`.
    pub(crate) async fn ask(&self, url: Url, body: &Value, patience: Duration) -> Result<Value, Failure> {
        let reply = self.send(self.client()?.post(url).json(body).timeout(patience)).await?;
        serde_json::from_slice(&self.body(reply).await?).map_err(|_| self.nonsense())
    }

    pub(crate) async fn stream(&self, url: Url, longest: Duration) -> Result<Response, Failure> {
        self.send(self.client()?.get(url).timeout(longest)).await
    }

    pub(crate) fn nonsense(&self) -> Failure {
        self.failure("gave a reply that made no sense.", true)
    }

    pub(crate) fn failure(&self, what: &str, in_doubt: bool) -> Failure {
        Failure { message: format!("{} {what}", self.endpoint), wait: None, in_doubt }
    }

    fn client(&self) -> Result<&Client, Failure> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = self.endpoint.client();
        let client =
            client.map_err(|error| Failure { message: error.to_string(), wait: None, in_doubt: false })?;
        Ok(self.client.get_or_init(|| client))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let reply = request.send().await.map_err(|error| self.unreachable(&error))?;
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let header = reply.headers().get("retry-after").and_then(|it| whole_seconds(it.to_str().ok()?));
        let body = self.body(reply).await.unwrap_or_default();
        let json: Option<Value> = serde_json::from_slice(&body).ok();
        let field = |names: &[&str]| names.iter().find_map(|name| json.as_ref()?.pointer(name));
        // Telegram's place for it, then Discord's.
        let asked = field(&["/parameters/retry_after", "/retry_after"]);
        let asked = header.max(asked.and_then(|it| whole_seconds(&it.to_string())));
        let words = match field(&["/description", "/error", "/message"]).and_then(Value::as_str) {
            Some(words) => words.into(),
            None if json.is_some() || body.starts_with(b"<") => "".into(),
            None => String::from_utf8_lossy(&body),
        };
        let words = self.quote(words.trim().trim_end_matches('.'));
        let colon = if words.is_empty() { "" } else { ": " };
        let wait = asked.or((status == 429).then_some(WAIT_WHEN_THROTTLED));
        Err(Failure {
            wait: wait.map(|wait| wait.min(LONGEST_WAIT_ASKED)),
            ..self.failure(&format!("answered with status {}{colon}{words}.", status.as_u16()), status == 504)
        })
    }

    async fn body(&self, mut reply: Response) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(|error| self.unreachable(&error))? {
            body.extend(chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err(self.nonsense());
            }
        }
        Ok(body)
    }

    fn unreachable(&self, error: &reqwest::Error) -> Failure {
        let cause = self.quote(&self.endpoint.cause_of(error));
        self.failure(&format!("can't be reached: {cause}."), !error.is_connect())
    }

    fn quote(&self, words: &str) -> String {
        let words = if self.secret.is_empty() { words.into() } else { words.replace(&self.secret, "…") };
        one_line(&self.endpoint.quote(&words), usize::MAX)
    }
}

/// Rounded up.
fn whole_seconds(number: &str) -> Option<Duration> {
    let (whole, has_fraction) = number.split_once('.').map_or((number, false), |(whole, _)| (whole, true));
    Some(Duration::from_secs(whole.trim().parse::<u64>().ok()?.saturating_add(has_fraction.into())))
}

/// A server may live under a path.
pub(crate) fn under(base: &Endpoint, segments: &[&str]) -> Url {
    let mut url = base.expose().clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}
