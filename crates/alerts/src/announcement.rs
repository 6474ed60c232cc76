//! One piece of news, before any service has shaped it.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::token::digest;

const MAX_TITLE_CHARS: usize = 80;
const MAX_TEXT_CHARS: usize = 800;

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    /// The only one that carries a Stop button.
    Tripwire,
    /// Such as a stop that failed or was undone.
    Urgent,
    /// What came of pressing the button.
    Stop,
    Hold,
    Money,
    Gas,
    Expiry,
    PolicyFile,
    Test,
}

impl Subject {
    pub(crate) fn is_urgent(self) -> bool {
        matches!(self, Self::Tripwire | Self::Urgent | Self::Stop)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Announcement {
    pub(crate) subject: Subject,
    pub(crate) title: String,
    pub(crate) text: String,
    pub(crate) key: String,
    /// In seconds, as are all times in this crate unless named otherwise.
    pub(crate) at: i64,
    pub(crate) quiet_until: i64,
}

impl Announcement {
    /// Another with the same `key` is dropped for as long as `quiet`. Those that wait together under one
    /// subject and title become one message.
    pub fn new(subject: Subject, title: &str, text: &str, key: &str, quiet: Duration) -> Self {
        let at = Timestamp::now().as_second();
        Self {
            subject,
            title: one_line(title, MAX_TITLE_CHARS),
            text: one_line(text, MAX_TEXT_CHARS),
            key: digest(key),
            at,
            quiet_until: at.saturating_add_unsigned(quiet.as_secs()),
        }
    }
}

/// An agent's words can't then pose as a line of ours, or turn the text around them backwards.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    let is_hidden = |it: &char| matches!(it, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let mut shown = text
        .chars()
        .filter(|it| !is_hidden(it))
        .map(|it| if it.is_control() || it.is_whitespace() { ' ' } else { it });
    let mut line: String = shown.by_ref().take(most).collect();
    if shown.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}
