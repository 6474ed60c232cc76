//! The URLs in a handoff, held to what the agent's tools accept. An error never repeats one.

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{AgentRoute, HandoffError};

/// The loopback port that handoffs name for the gateway. It lies below every system's range of temporary ports.
pub const DEFAULT_GATEWAY_PORT: u16 = 17821;

const MAX_URL_BYTES: usize = 2048;
/// The installer takes a gateway path with one of these in it for a credential.
const CREDENTIAL_WORDS: [&str; 7] =
    ["apikey", "api_key", "api-key", "token", "secret", "password", "credential"];

/// Refuses now, before anything is signed, any URL that [`crate::Handoff::package`] would refuse.
pub fn check_urls(rpc_url: &SecretString, route: &AgentRoute, gateway_url: &str) -> Result<(), HandoffError> {
    Urls::new(rpc_url, route, gateway_url).map(drop)
}

/// Printable ASCII with no single quote, so each is safe between single quotes.
pub(crate) struct Urls {
    pub(crate) rpc: SecretString,
    pub(crate) bundler: Option<SecretString>,
    /// Always written, or the agent's tools would send their runtime key to their vendor. Also safe in JSON and Markdown.
    pub(crate) gateway: String,
}

impl Urls {
    pub(crate) fn new(
        rpc: &SecretString,
        route: &AgentRoute,
        gateway_url: &str,
    ) -> Result<Self, HandoffError> {
        let bundler = match route {
            AgentRoute::Direct => None,
            AgentRoute::Bundler(url) => Some(bundler(url)?),
        };
        Ok(Self {
            rpc: quotable(&parse("agent's RPC", rpc.expose_secret())?),
            bundler,
            gateway: gateway(gateway_url)?,
        })
    }
}

fn parse(which: &'static str, text: &str) -> Result<Url, HandoffError> {
    let bad = |problem| HandoffError::BadUrl { which, problem };
    let text = text.trim();
    if text.len() > MAX_URL_BYTES {
        return Err(bad("is longer than 2,048 bytes"));
    }
    // The parser would silently join the lines.
    if text.contains(char::is_whitespace) {
        return Err(bad("has a space or a line break in it"));
    }
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or(bad("must be a web address that starts with https:// or http://"))
}

fn quotable(url: &Url) -> SecretString {
    url.as_str().replace('\'', "%27").into()
}

fn bundler(text: &SecretString) -> Result<SecretString, HandoffError> {
    let url = parse("bundler", text.expose_secret())?;
    if url.scheme() != "https" {
        let problem = "must start with https://, or the agent's installer refuses it";
        return Err(HandoffError::BadUrl { which: "bundler", problem });
    }
    Ok(quotable(&url))
}

fn gateway(text: &str) -> Result<String, HandoffError> {
    let url = parse("gateway", text)?;
    let path = url.path().to_ascii_lowercase();
    // Leaves out `@`, `?` and `#`, and so any user, password, query or fragment.
    let plain = url.as_str().bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/._-[]".contains(&byte));
    if !plain || CREDENTIAL_WORDS.iter().any(|word| path.contains(word)) {
        let problem = "is public, so it must be only a host, a port and a plain path, with no credential";
        return Err(HandoffError::BadUrl { which: "gateway", problem });
    }
    Ok(url.as_str().trim_end_matches('/').to_owned())
}
