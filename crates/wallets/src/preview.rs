//! What a device will show for a request, and what it won't, so that the owner can compare.

use alloy::{
    consensus::{SignableTransaction, TxEip1559},
    hex,
    primitives::{Address, U256, keccak256, utils::format_units},
};
use serde::Serialize;
use ts_rs::TS;

use crate::{Model, Request, WalletKind, erc20, ledger::Token};

/// A longer message may not fit the first page of a Flex.
const TOUCH_PAGE_CHARACTERS: usize = 100;
const MODEL_ONE_DATA_BYTES: usize = 120;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// In the order of the device's screens. Nothing is shortened.
    pub lines: Vec<PreviewLine>,
    /// What the device leaves out or shows differently.
    pub notes: Vec<String>,
    /// Whether the owner can't check on the device what this does.
    pub blind: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PreviewLine {
    pub label: String,
    pub value: String,
}

/// What `model` shows, with its factory settings, when the account `from` is asked to sign `request`.
pub fn preview(model: Model, request: &Request<'_>, from: Address) -> Preview {
    let mut preview = Preview::default();
    match (model.kind(), *request) {
        (WalletKind::Practice, _) => {
            preview.note("The practice wallet has no screen, and signs at once. A Ledger or a Trezor would ask you first.");
        }
        (kind, Request::Hash(hash)) => {
            if kind == WalletKind::Trezor {
                preview.line("Signing address", from);
            }
            preview.line("Message", hash);
            preview.blind = true;
            preview.note("The device shows only this hash, perhaps in capitals. It proves that the device got what is reviewed here, but not what that does.");
        }
        (WalletKind::Ledger, Request::Message(text)) => preview.ledger_message(model, text),
        (WalletKind::Ledger, Request::Transaction(tx)) => preview.ledger_transaction(tx, from),
        (WalletKind::Trezor, Request::Message(text)) => preview.trezor_message(model, text, from),
        (WalletKind::Trezor, Request::Transaction(tx)) => preview.trezor_transaction(model, tx),
    }
    preview
}

/// Whether `model` hides the amount and the recipient of this token's transfers, and so signs them only blind.
pub fn hides_token(model: Model, chain_id: u64, token: Address) -> bool {
    model.kind() == WalletKind::Ledger && Token::at(chain_id, token).is_none()
}

impl Preview {
    fn line(&mut self, label: &str, value: impl ToString) {
        self.lines.push(PreviewLine { label: label.to_owned(), value: value.to_string() });
    }

    fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    fn ledger_message(&mut self, model: Model, text: &str) {
        // The app takes C's white space for text, and shows each as a space.
        let is_space = |c| matches!(c, '\t'..='\r');
        if text.chars().all(|c| is_printable(c) || is_space(c)) {
            self.line("Message", text.replace(is_space, " "));
        } else {
            self.line("Message", hex::encode_prefixed(text));
            self.note("The Ledger shows this message in hex, because it isn't plain ASCII.");
        }
        let has_buttons = matches!(model, Model::LedgerNanoS | Model::LedgerNanoSPlus | Model::LedgerNanoX);
        if !has_buttons && text.len() > TOUCH_PAGE_CHARACTERS {
            self.note("A Ledger with a touch screen shows only the first lines. Tap More, and read the rest before you sign.");
        }
    }

    fn ledger_transaction(&mut self, tx: &TxEip1559, from: Address) {
        let name = ledger_network(tx.chain_id);
        let coin = |wei| format!("{} {}", decimal(wei, 18), if name.is_some() { "ETH" } else { "???" });
        let network = |preview: &mut Self| {
            if tx.chain_id != 1 {
                preview.line("Network", name.map_or(tx.chain_id.to_string(), str::to_owned));
            }
        };
        self.line("From", from);
        if let (Some(token), Some((recipient, units))) = (Token::sent_by(tx), erc20::transfer(tx)) {
            self.line("Send", format!("{} {}", decimal(units, token.decimals), token.ticker));
            self.line("To", recipient);
            network(self);
            self.line("Max fees", coin(max_fee(tx)));
        } else if [erc20::TRANSFER, erc20::APPROVE].iter().any(|selector| tx.input.starts_with(selector)) {
            self.blind = true;
            network(self);
            self.line("Max fees", coin(max_fee(tx)));
            self.note(
                "This app has no description of this token signed by Ledger. So the Ledger needs blind signing, \
                 and shows neither the token, the recipient nor the amount, and no hash: you can't check this \
                 payment on the device. To see the recipient and the amount in hex, enable Debug contracts in \
                 its Ethereum app's settings.",
            );
        } else {
            let blind = !tx.input.is_empty();
            if !blind || !tx.value.is_zero() {
                self.line("Amount", coin(tx.value));
            }
            self.line("To", tx.to.to().map_or("Contract".to_owned(), Address::to_string));
            self.line("Max fees", coin(max_fee(tx)));
            network(self);
            if blind {
                self.blind = true;
                self.line("Tx hash", tx.signature_hash());
                self.note(
                    "The Ledger needs blind signing for this, and warns you first. It doesn't show what \
                     the call does: its hash only proves that the device got the transaction shown here.",
                );
            }
        }
        if name.is_none() {
            self.note(
                "Unless its Ethereum app knows this network, the Ledger shows the chain id, and ??? for the coin.",
            );
        }
    }

    fn trezor_message(&mut self, model: Model, text: &str, from: Address) {
        self.line("Signing address", from);
        if model == Model::TrezorOne && !text.chars().all(is_printable) {
            self.line("Message", hex::encode_upper(text));
            self.note("The Trezor shows this message in hex, because it isn't one line of plain ASCII.");
        } else {
            self.line("Message", text);
        }
    }

    fn trezor_transaction(&mut self, model: Model, tx: &TxEip1559) {
        let symbol = trezor_coin(tx.chain_id);
        let coin = |wei| format!("{} {}", decimal(wei, 18), symbol.unwrap_or("UNKN"));
        let gwei = |wei: u128| format!("{} Gwei", decimal(U256::from(wei), 9));
        if let Some((recipient, units)) = erc20::transfer(tx) {
            self.line("Amount", format!("{units} Wei UNKN"));
            self.line("To", recipient);
            self.note(
                "A Trezor has few tokens built in. It calls any other UNKN, and counts it in its \
                 smallest units, so you can check the recipient and the number but not which token it is.",
            );
        } else {
            if !tx.value.is_zero() {
                self.line("Amount", coin(tx.value));
            }
            match tx.to.to() {
                Some(to) => self.line("To", to),
                None if model == Model::TrezorOne => {
                    self.line("To", Address::ZERO);
                    self.note(
                        "This creates a contract, which a Model One shows as a message to the zero address.",
                    );
                }
                None => self.line("To", "New contract"),
            }
            self.trezor_data(model, &tx.input);
        }
        self.line("Maximum fee per gas", gwei(tx.max_fee_per_gas));
        self.line("Priority fee per gas", gwei(tx.max_priority_fee_per_gas));
        self.line("Maximum fee", coin(max_fee(tx)));
        if symbol.is_none() {
            self.note("Unless its firmware knows this network, the Trezor calls the coin UNKN.");
        }
        self.note(if model == Model::TrezorOne {
            "The Trezor doesn't name the network, and shows a tiny amount in Wei."
        } else {
            "The Trezor may order and word these differently, and keeps some behind its info button."
        });
    }

    fn trezor_data(&mut self, model: Model, data: &[u8]) {
        if data.is_empty() {
            return;
        }
        self.blind = true;
        let shown = data.get(..MODEL_ONE_DATA_BYTES).unwrap_or(data);
        self.line("Data size", format!("{} bytes", data.len()));
        if model == Model::TrezorOne {
            self.line("Data", hex::encode_upper(shown));
            self.note(if shown.len() < data.len() {
                "The Trezor shows only the first 120 bytes of the data, and no hash. You can't check the rest on it."
            } else {
                "The Trezor shows the data in hex, and not what the call does."
            });
        } else {
            let length = U256::from(data.len()).to_be_bytes::<32>();
            self.line("Data starts with", hex::encode(shown));
            self.line("Data digest (ERC-8213)", keccak256([&length, data].concat()));
            self.note(
                "The Trezor shows the data in hex, and not what the call does. Only recent firmware offers the digest.",
            );
        }
    }
}

/// The names that the Ledger's Ethereum app has built in, for the networks that we preset.
fn ledger_network(chain_id: u64) -> Option<&'static str> {
    match chain_id {
        1 => Some("Ethereum"),
        8453 => Some("Base"),
        84532 => Some("Base Sepolia"),
        11155111 => Some("Sepolia"),
        _ => None,
    }
}

/// The symbols that a Trezor's firmware has built in, for the networks that we preset.
fn trezor_coin(chain_id: u64) -> Option<&'static str> {
    match chain_id {
        1 | 8453 => Some("ETH"),
        11155111 => Some("tSEP"),
        _ => None,
    }
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~')
}

fn max_fee(tx: &TxEip1559) -> U256 {
    U256::from(tx.gas_limit) * U256::from(tx.max_fee_per_gas)
}

/// Every digit, with no trailing zero.
fn decimal(units: U256, decimals: u8) -> String {
    let text = format_units(units, decimals).unwrap_or_default();
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
