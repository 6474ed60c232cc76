//! Spots a private key or a seed phrase pasted into the wrong field.

use aegis_codes::Code;

use crate::error::{Result, refuse};

const SHORTEST_PHRASE: usize = 12;

/// Common in prose, and in neither the BIP-39 nor the SLIP-39 word list.
const PROSE: [&str; 5] = ["the", "and", "for", "with", "are"];

/// Whether the text holds something shaped like a private key or a seed phrase.
///
/// It goes by shape, so that a mistyped key or phrase is caught too.
pub fn looks_secret(text: &str) -> bool {
    holds_key(text) || holds_phrase(text)
}

/// The text, or nothing if it [looks secret](looks_secret): for drafts that are saved to disk.
pub fn without_secret(text: &str) -> String {
    if looks_secret(text) { String::new() } else { text.into() }
}

pub(crate) fn refuse_secret(text: &str) -> Result<()> {
    if looks_secret(text) {
        return refuse(
            Code::SecretPasted,
            "This looks like a private key or a seed phrase, which never belongs here. Remove it, and clear \
             your clipboard.",
        );
    }
    Ok(())
}

fn holds_key(text: &str) -> bool {
    let hex_key = |run: &str| {
        let mixed = run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic);
        run.len() == 64 || (mixed && run.len() >= 52)
    };
    let extended_key = |word: &str| word.len() >= 100 && word.get(1..4) == Some("prv");
    text.split(|c: char| !c.is_ascii_hexdigit()).any(hex_key)
        || text.split(|c: char| !c.is_ascii_alphanumeric()).any(extended_key)
}

fn holds_phrase(text: &str) -> bool {
    let mut run = 0;
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        // Backup cards number their words.
        let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        if unnumbered.is_empty() {
            continue;
        }
        let fits = (3..=8).contains(&unnumbered.len())
            && unnumbered.bytes().all(|b| b.is_ascii_alphabetic())
            && !PROSE.iter().any(|prose| prose.eq_ignore_ascii_case(unnumbered));
        run = if fits { run + 1 } else { 0 };
        if run == SHORTEST_PHRASE {
            return true;
        }
    }
    false
}
