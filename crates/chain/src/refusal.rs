//! Why a node didn't take a transaction.

use crate::Error;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Refusal {
    /// It has this very transaction.
    Known,
    /// A transaction with this nonce is mined: this one, or another.
    NonceUsed,
    /// Another with this nonce waits, and this one doesn't outbid it.
    Underpriced,
    CannotPay,
    /// It will be taken once the sender's earlier one is mined. An account that is delegated by EIP-7702 may have
    /// only one in flight.
    NotItsTurn,
    Other,
}

const WORDS: [(Refusal, &[&str]); 5] = [
    (Refusal::Known, &["already known", "alreadyknown", "already imported", "known transaction"]),
    (Refusal::NonceUsed, &["nonce too low", "oldnonce", "nonce has already been used"]),
    (Refusal::Underpriced, &["underpriced"]),
    (Refusal::CannotPay, &["insufficient funds", "upfront cost exceeds"]),
    (
        Refusal::NotItsTurn,
        &[
            "in-flight transaction limit",
            "from delegated account",
            "authority already reserved",
            "nonce too high",
        ],
    ),
];

impl Refusal {
    /// `None` for a failure that is no node's verdict: it may be a lost reply, or pass by itself.
    pub fn of(error: &Error) -> Option<Self> {
        let words = match error {
            Error::Refused { message, .. } if !message.starts_with("HTTP status") => message.to_lowercase(),
            Error::Unsupported { .. } => return Some(Self::Other),
            _ => return None,
        };
        let found = WORDS.iter().find(|(_, phrases)| phrases.iter().any(|phrase| words.contains(phrase)));
        Some(found.map_or(Self::Other, |(refusal, _)| *refusal))
    }

    pub fn is_among(self, errors: &[Error]) -> bool {
        errors.iter().any(|error| Self::of(error) == Some(self))
    }
}
