//! An RPC's, a bundler's or a webhook's URL. Everything after its host may be a credential, so only the host is ever shown.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::Error;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_URL_BYTES: usize = 2048;
const MAX_QUOTED_CHARS: usize = 200;
/// Shorter parts of a URL, such as "v2" or "rpc", are ordinary words and no credential.
const SHORTEST_CREDENTIAL: usize = 6;

#[derive(Clone, Deserialize, Eq, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Endpoint(Url);

impl Endpoint {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if text.len() > MAX_URL_BYTES {
            return Err(Error::BadUrl(format!("it is longer than {MAX_URL_BYTES} characters")));
        }
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
                Err(Error::BadUrl("it must start with https:// or http://".into()))
            }
            Err(error) => Err(Error::BadUrl(error.to_string())),
        }
    }

    /// The whole URL, credential included.
    pub fn expose(&self) -> &Url {
        &self.0
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// Whether the URL is a host and nothing more.
    pub fn is_bare(&self) -> bool {
        self.private_parts().next().is_none()
    }

    pub async fn post(&self, json: &impl Serialize) -> Result<(), Error> {
        let reply = self
            .client()?
            .post(self.0.clone())
            .json(json)
            .send()
            .await
            .map_err(|error| self.unreachable(&error))?;
        if reply.status().is_success() {
            return Ok(());
        }
        Err(Error::Refused {
            host: self.to_string(),
            message: format!("HTTP status {}.", reply.status().as_u16()),
        })
    }

    /// It follows no redirect, which could take a credential elsewhere.
    pub fn client(&self) -> Result<reqwest::Client, Error> {
        self.builder().build().map_err(|error| self.unreachable(&error))
    }

    /// As for [`Self::client`].
    pub fn builder(&self) -> reqwest::ClientBuilder {
        // An error here only says that a provider is installed already.
        #[expect(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut http =
            reqwest::Client::builder().timeout(REQUEST_TIMEOUT).redirect(reqwest::redirect::Policy::none());
        if self.is_loopback() {
            http = http.no_proxy();
        }
        if !self.is_https() {
            // Reading the system's root certificates is slow, and plain HTTP needs none.
            http = http.tls_certs_only([]);
        }
        http
    }

    pub(crate) fn unreachable(&self, error: &reqwest::Error) -> Error {
        Error::Unreachable { host: self.to_string(), cause: self.cause_of(error) }
    }

    /// Only the root cause is quoted: reqwest's own text has the whole URL.
    pub fn cause_of(&self, error: &reqwest::Error) -> String {
        let root = std::iter::successors(std::error::Error::source(error), |cause| cause.source()).last();
        root.map_or_else(|| "no answer".into(), |root| self.quote(&root.to_string()))
    }

    /// A server's own words, made safe to show: servers like to echo the key that they refused.
    pub fn quote(&self, words: &str) -> String {
        self.private_parts()
            .filter(|part| part.len() >= SHORTEST_CREDENTIAL)
            .fold(words.to_owned(), |words, part| words.replace(part, "…"))
            .chars()
            .filter(|character| !character.is_control())
            .take(MAX_QUOTED_CHARS)
            .collect()
    }

    fn private_parts(&self) -> impl Iterator<Item = &str> {
        let url = &self.0;
        [url.username(), url.password().unwrap_or(""), url.path(), url.query().unwrap_or("")]
            .into_iter()
            .flat_map(|part| part.split(['/', '&', '=']))
            .filter(|part| !part.is_empty())
    }
}

impl From<Url> for Endpoint {
    fn from(url: Url) -> Self {
        Self(url)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.host_str().unwrap_or_default())?;
        self.0.port().map_or(Ok(()), |port| write!(formatter, ":{port}"))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYED: &str = "https://user:hunter2hunter2@rpc.example:8443/v2/pathSecret?key=querySecret";

    #[test]
    fn only_the_host_is_shown() {
        let endpoint = Endpoint::parse(KEYED).unwrap();
        assert_eq!(format!("{endpoint} {endpoint:?}"), "rpc.example:8443 rpc.example:8443");
    }

    #[test]
    fn a_server_that_echoes_a_credential_is_quoted_without_it() {
        let quoted =
            Endpoint::parse(KEYED).unwrap().quote("bad pathSecret,\n querySecret, hunter2hunter2 on v2");
        assert_eq!(quoted, "bad …, …, … on v2");
    }

    #[test]
    fn a_url_is_bare_only_with_nothing_after_its_host() {
        assert!(Endpoint::parse(" http://127.0.0.1:8545/\n").unwrap().is_bare());
        for url in ["https://a.example/key", "https://a.example?k=1", "https://u@a.example"] {
            assert!(!Endpoint::parse(url).unwrap().is_bare(), "{url}");
        }
    }

    #[test]
    fn a_refused_url_is_not_echoed() {
        for url in ["rpc.example/pathSecret", "wss://rpc.example/pathSecret", "https://:1/pathSecret"] {
            let message = Endpoint::parse(url).unwrap_err().to_string();
            assert!(!message.contains("pathSecret"), "{message}");
        }
    }
}
