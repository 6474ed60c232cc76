//! A setup whose bundler is the gateway. Release 0.1.0's `Setup` and `Route` can gain no field or variant, so a word
//! stands in for the bundler's URL.

use aegis_policy::Route;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serializer};

use super::Setup;

const GATEWAY: &str = "gateway";

impl Setup {
    /// The gateway then sends the agent's actions, and the account repays it, so the agent's key needs no gas.
    #[must_use]
    pub fn relayed(self) -> Self {
        Self { route: Route::Bundler, bundler_url: Some(GATEWAY.into()), ..self }
    }

    pub(crate) fn is_relayed(&self) -> bool {
        self.route == Route::Bundler && !is_not(&self.bundler_url)
    }
}

pub(super) fn is_not(url: &Option<SecretString>) -> bool {
    url.as_ref().is_none_or(|url| url.expose_secret() != GATEWAY)
}

pub(super) fn serialize<S: Serializer>(url: &Option<SecretString>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(!is_not(url))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<SecretString>, D::Error> {
    Ok(bool::deserialize(deserializer)?.then(|| GATEWAY.into()))
}
