//! How any process hands news to the one that delivers: a file each time, so that it needs no lock.

use aegis_codes::Code;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::folder::encode;
use crate::{Alerts, Announcement, Result, token};

const INBOX: &str = "inbox-";
/// Reached only while nothing delivers.
const MOST_FILES: usize = 500;

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Letter {
    Tell(Vec<Announcement>),
    Forget(Vec<String>),
}

impl Alerts {
    /// Queues them for every channel, and waits for no service. False if there is no channel.
    pub fn announce(&self, announcements: Vec<Announcement>) -> Result<bool> {
        self.leave(&Letter::Tell(announcements))
    }

    /// The trouble with these keys is over, so its return will be news.
    pub fn forget(&self, keys: &[String]) -> Result<bool> {
        self.leave(&Letter::Forget(keys.iter().map(|key| token::digest(key)).collect()))
    }

    /// Oldest first, each with its file's name. A damaged one is empty.
    pub(crate) fn letters(&self) -> Vec<(String, Letter)> {
        let read = |file: String| match self.load(&file) {
            Ok(letter) => Some((file, letter)),
            Err(error) => (error.code == Code::DamagedData).then(|| (file, Letter::Tell(Vec::new()))),
        };
        self.files(INBOX).unwrap_or_default().into_iter().filter_map(read).collect()
    }

    fn leave(&self, letter: &Letter) -> Result<bool> {
        if !self.has_channels() {
            return Ok(false);
        }
        for oldest in self.files(INBOX)?.iter().rev().skip(MOST_FILES - 1) {
            let _ = self.folder.remove(oldest);
        }
        let name = format!("{INBOX}{:020}-{}.json", Timestamp::now().as_nanosecond(), token::random()?);
        self.folder.create(&name, &encode(letter)?)?;
        Ok(true)
    }
}
