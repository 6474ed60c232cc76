//! The service's API. It reports success even where its transaction failed, so only the chain is believed.

use std::time::Duration;

use aegis_chain::Endpoint;
use alloy::primitives::{Address, B256, Signature};
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::Error;

pub const DEFAULT_API_URL: &str = "https://api.projectaegis.ai";
const MANAGEMENT_PREFIXES: [&str; 2] = ["aegissa_", "erc8004_"];
const MAX_REPLY_BYTES: usize = 4 << 20;
/// A write waits for the service's own transaction.
const WRITE_TIMEOUT: Duration = Duration::from_secs(120);
const SIGN_IN_LASTS: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug)]
pub struct Service {
    url: Endpoint,
    credential: Option<Credential>,
}

#[derive(Clone, Debug)]
enum Credential {
    Key(SecretString),
    Token(SecretString),
}

/// An agent, a policy or a permission.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Row {
    pub(crate) id: Uuid,
    pub(crate) description: Option<String>,
    pub(crate) status: Option<String>,
    pub(crate) policy_id: Option<Uuid>,
    pub(crate) onchain_registry_id: Option<String>,
    pub(crate) onchain_hash: Option<String>,
    onchain_token_id: Option<String>,
}

impl Row {
    pub(crate) fn is_active(&self) -> bool {
        self.status.as_deref() == Some("active")
    }

    pub(crate) fn minted_as(&self) -> Option<B256> {
        self.onchain_token_id.as_ref()?.parse().ok()
    }
}

/// It can grant new permissions, so it is never stored and never goes in a handoff.
pub fn is_management_key(text: &str) -> bool {
    MANAGEMENT_PREFIXES.iter().any(|prefix| text.trim().starts_with(prefix))
}

impl Service {
    pub fn at(url: &str) -> Result<Self, Error> {
        let url =
            Endpoint::parse(url).ok().filter(|url| url.is_bare() && (url.is_https() || url.is_loopback()));
        Ok(Self { url: url.ok_or(Error::BadUrl)?, credential: None })
    }

    /// With no slash at the end.
    pub fn origin(&self) -> String {
        self.url.expose().origin().ascii_serialization()
    }

    pub fn with_key(self, key: &SecretString) -> Result<Self, Error> {
        let key = key.expose_secret().trim();
        if !is_management_key(key) || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadKey);
        }
        Ok(Self { credential: Some(Credential::Key(key.into())), ..self })
    }

    pub async fn nonce(&self) -> Result<String, Error> {
        let reply = self.call(Method::POST, "auth/nonce", None).await?;
        // It goes into the message, where anything else could add lines of the service's own.
        let is_plain =
            |it: &&str| (8..=128).contains(&it.len()) && it.bytes().all(|b| b.is_ascii_alphanumeric());
        let nonce = reply.get("nonce").and_then(Value::as_str).filter(is_plain);
        nonce.map(String::from).ok_or(Error::Nonsense("signing in"))
    }

    /// Sign-In with Ethereum (EIP-4361), for the host that will get the signature and no other.
    pub fn sign_in_message(&self, owner: Address, chain_id: u64, nonce: &str, now: Timestamp) -> String {
        let times = [now, now.saturating_add(SIGN_IN_LASTS).unwrap_or(now)];
        let [issued, expires] = times.map(|time| time.strftime("%FT%TZ"));
        format!(
            "{} wants you to sign in with your Ethereum account:\n{owner}\n\nSign in to hosted Aegis from Aegis Owner.\n\n\
             URI: {}\nVersion: 1\nChain ID: {chain_id}\nNonce: {nonce}\nIssued At: {issued}\nExpiration Time: {expires}",
            self.url,
            self.origin()
        )
    }

    pub async fn sign_in(self, message: &str, signature: &Signature) -> Result<Self, Error> {
        let proof = json!({ "message": message, "signature": signature.to_string() });
        let reply = self.call(Method::POST, "auth/verify", Some(proof)).await?;
        let token = reply.get("token").and_then(Value::as_str).ok_or(Error::Nonsense("signing in"))?;
        Ok(Self { credential: Some(Credential::Token(token.into())), ..self })
    }

    /// Asks it to revoke. Without the agent's id there, looks through all of the owner's agents.
    pub async fn revoke(&self, agent: Option<Uuid>, permission: B256) -> Result<(), Error> {
        let agents = match agent {
            Some(agent) => vec![agent],
            None => self.rows("agents", "").await?.into_iter().map(|agent| agent.id).collect(),
        };
        for agent in agents {
            let rows = self.rows("permissions", &format!("?agent_id={agent}")).await?;
            let Some(row) = rows.iter().find(|row| row.minted_as() == Some(permission)) else { continue };
            // Asked a second time, the service deletes its record and leaves the chain as it is.
            if row.status.as_deref() != Some("revoked") {
                self.call(Method::DELETE, &format!("permissions/{}", row.id), None).await?;
            }
            return Ok(());
        }
        Err(Error::UnknownPermission(permission))
    }

    /// A list comes bare, or under its own name.
    pub(crate) async fn rows(&self, name: &'static str, query: &str) -> Result<Vec<Row>, Error> {
        let reply = self.call(Method::GET, &format!("{name}{query}"), None).await?;
        shaped(&reply, name)
    }

    pub(crate) async fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, Error> {
        let is_write = method != Method::GET && self.credential.is_some();
        let mut request = self.url.client()?.request(method, format!("{}/api/v1/{path}", self.origin()));
        if let Some((name, value)) = self.header()? {
            request = request.header(name, value);
        }
        if let Some(body) = &body {
            request = request.json(body);
        }
        if is_write {
            request = request.timeout(WRITE_TIMEOUT);
        }
        let lost =
            |error| Error::Unreachable { host: self.url.to_string(), cause: self.url.cause_of(&error) };
        let (mut reply, mut bytes) = (request.send().await.map_err(lost)?, Vec::new());
        while let Some(chunk) = reply.chunk().await.map_err(lost)? {
            bytes.extend(chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(Error::Nonsense("a request, which was over 4 MB,"));
            }
        }
        let json = if bytes.is_empty() { Ok(Value::Null) } else { serde_json::from_slice(&bytes) };
        if reply.status().is_success() {
            return json.map_err(|_| Error::Nonsense("a request"));
        }
        let json = json.unwrap_or_default();
        let mut message = json.get("error").and_then(Value::as_str).unwrap_or("it gave no reason").to_owned();
        if let Some(Credential::Key(secret) | Credential::Token(secret)) = &self.credential {
            message = message.replace(secret.expose_secret(), "…");
        }
        let message = format!("{}.", self.url.quote(&message).trim_end_matches('.'));
        Err(Error::Refused { status: reply.status().as_u16(), message })
    }

    fn header(&self) -> Result<Option<(HeaderName, HeaderValue)>, Error> {
        let (name, text) = match &self.credential {
            None => return Ok(None),
            Some(Credential::Key(key)) => (HeaderName::from_static("x-api-key"), key.expose_secret().into()),
            Some(Credential::Token(token)) => (AUTHORIZATION, format!("Bearer {}", token.expose_secret())),
        };
        let mut value = HeaderValue::try_from(text).map_err(|_| Error::Nonsense("signing in"))?;
        value.set_sensitive(true);
        Ok(Some((name, value)))
    }
}

/// The reply, or what it has under `name`.
pub(crate) fn shaped<T: DeserializeOwned>(reply: &Value, name: &'static str) -> Result<T, Error> {
    T::deserialize(reply.get(name).unwrap_or(reply)).map_err(|_| Error::Nonsense(name))
}
