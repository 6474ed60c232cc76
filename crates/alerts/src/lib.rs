//! Alerts on the owner's phone, and the button that stops every agent.
//!
//! It is given one [`Folder`] and a callback that freezes. It can reach no signer, journal or agent key.

mod announcement;
mod channel;
mod courier;
mod folder;
mod hooks;
mod http;
mod inbox;
mod message;
mod ntfy;
mod outbox;
mod queue;
mod telegram;
mod token;

use std::sync::Arc;

use aegis_codes::Code;

pub use self::announcement::{Announcement, Subject};
pub use self::channel::{Added, Destination, Kind, Listing, NewTopic};
pub use self::courier::StopOutcome;
pub use self::folder::Folder;

/// A stable code, and a message that holds no topic, token or URL.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    code: Code,
    message: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn code(&self) -> &'static str {
        self.code.as_str()
    }

    pub fn kind(&self) -> Code {
        self.code
    }
}

impl From<aegis_chain::Error> for Error {
    fn from(error: aegis_chain::Error) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// The channels and the queue of one folder.
#[derive(Clone, Debug)]
pub struct Alerts {
    folder: Arc<dyn Folder>,
}

impl Alerts {
    pub fn new(folder: impl Folder + 'static) -> Self {
        Self { folder: Arc::new(folder) }
    }

    pub fn has_channels(&self) -> bool {
        self.files(channel::CHANNEL).is_ok_and(|files| !files.is_empty())
    }
}
