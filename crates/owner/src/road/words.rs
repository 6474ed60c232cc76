//! A step in the owner's words.

use aegis_policy::{Amount, Change, Warning};
use aegis_wallets::Request;
use alloy::primitives::{Address, B256};

use crate::Line;
use crate::view::line;

/// What one step does, and what the owner should know before signing it.
#[derive(Debug, Default)]
pub(crate) struct Words {
    pub(crate) title: String,
    pub(crate) sentence: String,
    pub(crate) worst_case: Vec<String>,
    pub(crate) comparison: Vec<Change>,
    pub(crate) changes: Vec<Line>,
    pub(crate) details: Vec<Line>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) token_recipient: Option<Address>,
    pub(crate) refills_guardian: bool,
    pub(crate) puts_money_in: bool,
    /// What a task asks the wallet to sign.
    pub(crate) to_sign: Option<Signable>,
}

impl Words {
    pub(crate) fn new(title: impl Into<String>, sentence: impl Into<String>) -> Self {
        Self { title: title.into(), sentence: sentence.into(), ..Self::default() }
    }

    pub(crate) fn moves(&mut self, holder: impl Into<String>, sign: char, amount: Amount) {
        if !amount.units.is_zero() {
            self.changes.push(line(holder, format!("{sign}{amount}")));
        }
    }
}

/// Where the coin that an act moves comes from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Payer {
    Wallet,
    Guardian,
    Account,
}

impl Payer {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Wallet => "Your wallet",
            Self::Guardian => "The guardian",
            Self::Account => "The account",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Signable {
    Message(String),
    Hash(B256),
}

impl Signable {
    pub(super) fn request(&self) -> Request<'_> {
        match self {
            Self::Message(message) => Request::Message(message),
            Self::Hash(hash) => Request::Hash(*hash),
        }
    }
}
