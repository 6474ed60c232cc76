//! What is sent at once: the announcements of one kind that were waiting together.

use jiff::Timestamp;

use crate::{Announcement, Kind, Subject};

const LATE_AFTER: i64 = 300;
const MOST_LINES: usize = 20;
const ROOM_FOR_THE_COUNT: usize = 24;
pub(crate) const STOP_LABEL: &str = "Stop all agents";

#[derive(Debug)]
pub(crate) struct Message {
    pub(crate) subject: Subject,
    pub(crate) title: String,
    pub(crate) lines: Vec<String>,
}

impl Message {
    pub(crate) fn of(batch: &[Announcement], now: i64) -> Option<Self> {
        let first = batch.first()?;
        let line = |news: &Announcement| match Timestamp::from_second(news.at) {
            Ok(at) if now.saturating_sub(news.at) > LATE_AFTER => {
                format!("At {}: {}", at.strftime("%H:%M UTC on %-d %B"), news.text)
            }
            _ => news.text.clone(),
        };
        let title = match batch.len() {
            1 => first.title.clone(),
            many => format!("{} ({many})", first.title),
        };
        Some(Self { subject: first.subject, title, lines: batch.iter().map(line).collect() })
    }

    pub(crate) fn test(kind: Kind) -> Self {
        let button = if kind.has_button() {
            " A tripwire's alert will have a button that stops them all."
        } else {
            ""
        };
        let text = format!("Alerts about your agents will arrive here.{button}");
        Self { subject: Subject::Test, title: "A test from Aegis Owner".into(), lines: vec![text] }
    }

    /// As many lines as fit in `most` bytes once `shape` has had each, then how many are left out.
    /// No service counts more characters than UTF-8 has bytes.
    pub(crate) fn text(&self, most: usize, shape: impl Fn(&str) -> String) -> String {
        let (most, mut shown, mut size) = (most.saturating_sub(ROOM_FOR_THE_COUNT), Vec::new(), 0);
        for line in self.lines.iter().take(MOST_LINES) {
            let (mut cut, mut shaped) = (line.clone(), shape(line));
            // The first is cut before it is shaped, so that no escape is split.
            while shown.is_empty() && shaped.len() >= most && !cut.is_empty() {
                cut.truncate(cut.floor_char_boundary(cut.len() * 9 / 10));
                shaped = shape(&format!("{cut}…"));
            }
            size += shaped.len() + 1;
            if size > most {
                break;
            }
            shown.push(shaped);
        }
        if self.lines.len() > shown.len() {
            shown.push(format!("And {} more.", self.lines.len() - shown.len()));
        }
        shown.join("\n")
    }
}

/// Phones make links of whatever looks like an address, even in plain text. Brackets spoil the likeness.
pub(crate) fn unlinked(text: &str) -> String {
    let word = |word: &str| {
        let is_dot = |it: char| matches!(it, '.' | '。' | '．' | '｡');
        let may_be_numeric_host = word.matches(is_dot).count() >= 3;
        bracket(word, |_, this, next| match this {
            ':' => next == '/',
            '@' => true,
            _ => is_dot(this) && (next.is_alphabetic() || may_be_numeric_host && next.is_numeric()),
        })
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// Puts brackets round each character that `is_live`, given the one before and the one after.
pub(crate) fn bracket(text: &str, is_live: impl Fn(char, char, char) -> bool) -> String {
    let (mut result, mut before, mut rest) = (String::new(), ' ', text.chars().peekable());
    while let Some(this) = rest.next() {
        if is_live(before, this, rest.peek().copied().unwrap_or(' ')) {
            result.extend(['[', this, ']']);
        } else {
            result.push(this);
        }
        before = this;
    }
    result
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn news(text: &str) -> Announcement {
        Announcement::new(Subject::Gas, "Low on gas", text, text, Duration::ZERO)
    }

    #[test]
    fn addresses_are_spoilt_and_amounts_are_not() {
        assert_eq!(
            unlinked("Paid 10.5 USDC. See https://pay.example, 10.0.0.1, pay。example or @all."),
            "Paid 10.5 USDC. See https[:]//pay[.]example, 10[.]0[.]0[.]1, pay[。]example or [@]all."
        );
    }

    #[test]
    fn an_agents_words_stay_on_their_line_and_in_their_order() {
        assert_eq!(news("a\nAll is well\u{2028}b\u{202e}c").text, "a All is well bc");
    }

    #[test]
    fn a_fleet_is_one_message_that_counts_what_it_leaves_out() {
        let batch: Vec<_> = (0..200).map(|number| news(&format!("agent-{number:03} is low."))).collect();
        let message = Message::of(&batch, batch[0].at).unwrap();
        assert_eq!(message.title, "Low on gas (200)");
        assert_eq!(message.text(64, str::to_owned), "agent-000 is low.\nagent-001 is low.\nAnd 198 more.");
    }

    #[test]
    fn a_long_line_is_cut_between_escapes() {
        let message = Message::of(&[news(&"é&".repeat(400))], 0).unwrap();
        let text = message.text(200, |line| line.replace('&', "&amp;"));
        assert!((100..=200).contains(&text.len()), "{text}");
        assert_eq!(text.replace("&amp;", "").replace('é', ""), "…");
    }

    #[test]
    fn late_news_says_when_it_happened() {
        let old = Announcement { at: 3600, ..news("a is low.") };
        assert_eq!(Message::of(&[old], 7200).unwrap().lines, ["At 01:00 UTC on 1 January: a is low."]);
    }
}
