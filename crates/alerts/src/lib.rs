//! Alerts on the owner's phone, and the button that stops every agent.

mod announcement;
mod folder;
mod inbox;
mod token;

use std::sync::Arc;

pub use self::announcement::{Announcement, Subject};
pub use self::folder::Folder;

/// A stable code, and a message that holds no topic, token or URL.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    code: &'static str,
    message: String,
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn code(&self) -> &'static str {
        self.code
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
        self.files("channel-").is_ok_and(|files| !files.is_empty())
    }
}
