//! The owner's app, as its agent reaches it. It may well be away.

use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_codes::Code;
use aegis_handoff::Credentials;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use uuid::Uuid;

use crate::error::{Error, Result};

/// For what isn't worth holding an agent up.
pub(crate) const BRIEFLY: Duration = Duration::from_secs(3);
pub(crate) const PATIENTLY: Duration = Duration::from_secs(25);

#[derive(Debug)]
pub(crate) struct Gateway {
    endpoint: Endpoint,
    key: SecretString,
    agent: Uuid,
}

#[derive(Debug)]
pub(crate) enum Silence {
    /// Nothing was sent.
    Away,
    /// It may have got the request.
    Lost,
    Refused {
        status: u16,
        code: String,
        message: String,
    },
}

impl Gateway {
    pub(crate) fn new(credentials: &Credentials) -> Result<Self> {
        Ok(Self {
            endpoint: Endpoint::parse(credentials.gateway_url.expose_secret())?,
            key: credentials.runtime_key.clone().unwrap_or_default(),
            agent: credentials.handoff.agent.uuid,
        })
    }

    /// A route of this agent's own. With no body it is a GET.
    pub(crate) async fn own(
        &self,
        route: &str,
        body: Option<&Value>,
        wait: Duration,
    ) -> Result<Value, Silence> {
        self.ask(&format!("agents/{}/{route}", self.agent), body, wait).await
    }

    pub(crate) async fn ask(
        &self,
        route: &str,
        body: Option<&Value>,
        wait: Duration,
    ) -> Result<Value, Silence> {
        let url = format!("{}/api/v1/{route}", self.endpoint.expose().as_str().trim_end_matches('/'));
        let client = self.endpoint.client().map_err(|_| Silence::Away)?;
        let request = match body {
            Some(body) => client.post(url).json(body),
            None => client.get(url),
        };
        let sending = request.header("x-api-key", self.key.expose_secret()).timeout(wait).send();
        let reply =
            sending.await.map_err(|it| if it.is_connect() { Silence::Away } else { Silence::Lost })?;
        let status = reply.status();
        let answer: Value = reply.json().await.map_err(|_| Silence::Lost)?;
        if status.is_success() {
            return Ok(answer);
        }
        let said = |field| answer.get(field).and_then(Value::as_str).map(|it| self.endpoint.quote(it));
        let (code, message) = said("code").zip(said("error")).ok_or(Silence::Lost)?;
        Err(Silence::Refused { status: status.as_u16(), code, message })
    }
}

impl From<Silence> for Error {
    fn from(silence: Silence) -> Self {
        match silence {
            Silence::Away | Silence::Lost => Self::new(
                Code::GatewayAway,
                "The owner's app doesn't answer. Ask the owner to open it, and to let agents reach it.",
            ),
            Silence::Refused { code, message, .. } => {
                Self::new(Code::parse(&code.to_lowercase()).unwrap_or(Code::GatewayRefused), message)
            }
        }
    }
}
