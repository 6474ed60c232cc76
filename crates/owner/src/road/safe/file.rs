//! The file that a Safe's co-signers pass round. It holds no secret, and no words: whoever opens it works those out
//! from the bytes to be signed.

use std::path::Path;

use aegis_chain::{Deployment, Statement};
use aegis_codes::Code;
use aegis_store::private_file::{self, Replace};
use alloy::primitives::{Address, Bytes, FixedBytes};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{Failure, Result, refuse};

const MAX_BYTES: u64 = 512 << 10;
/// Each is worded and tried against the chain.
const MAX_STATEMENTS: usize = 128;

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(super) enum Format {
    #[serde(rename = "aegis.safe-order.v1")]
    First,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct OrderFile {
    pub(super) schema_version: Format,
    pub(super) chain_id: u64,
    pub(super) contracts: Deployment,
    pub(super) safe: Address,
    pub(super) statements: Vec<Stated>,
    pub(super) signatures: Vec<Signed>,
}

/// A statement of the file's Safe.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stated {
    order: Bytes,
    nonce: u64,
    deadline: Timestamp,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Signed {
    pub(super) signer: Address,
    /// One for each message of each statement, in order.
    pub(super) parts: Vec<FixedBytes<65>>,
}

impl From<&Statement> for Stated {
    fn from(statement: &Statement) -> Self {
        Self { order: statement.order.clone(), nonce: statement.nonce, deadline: statement.deadline }
    }
}

impl OrderFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        // The parser's own message may quote the file.
        let file: Self = serde_json::from_slice(&private_file::read(path, MAX_BYTES)?).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            bad_file(format!(
                "This isn't an order for a Safe's co-signers (aegis.safe-order.v1), or it is damaged: see line {line}, \
                 column {column}. A batch for the Transaction Builder is opened in the Safe's own app."
            ))
        })?;
        file.check_count()?;
        let is_repeated =
            |it: &Stated| file.statements.iter().filter(|other| other.nonce == it.nonce).count() > 1;
        if file.statements.iter().any(is_repeated) {
            return Err(bad_file(
                "Two statements in this file have the same number, so only one could ever run.",
            ));
        }
        Ok(file)
    }

    pub(super) fn write(&self, path: &Path, replace: Replace) -> Result<()> {
        self.check_count()?;
        let bytes = serde_json::to_vec_pretty(self)?;
        if bytes.len() as u64 > MAX_BYTES {
            let message =
                format!("An order's file may have {} KiB. Give this one for fewer agents.", MAX_BYTES >> 10);
            return refuse(Code::FileTooLarge, message);
        }
        Ok(private_file::write(path, &bytes, replace)?)
    }

    fn check_count(&self) -> Result<()> {
        if (1..=MAX_STATEMENTS).contains(&self.statements.len()) {
            return Ok(());
        }
        Err(bad_file(format!("An order's file has from 1 to {MAX_STATEMENTS} statements.")))
    }

    pub(super) fn statements(&self) -> impl Iterator<Item = Statement> {
        let stated = self.statements.iter().cloned();
        stated.map(|Stated { order, nonce, deadline }| Statement { owner: self.safe, order, nonce, deadline })
    }

    /// A statement that is renewed keeps its number, though its deadline or its epoch changes.
    pub(super) fn is_same_order(&self, other: &Self) -> bool {
        let name = |file: &Self| {
            let statements = Vec::from_iter(file.statements.iter().map(|it| it.nonce));
            (file.chain_id, file.contracts, file.safe, statements)
        };
        name(self) == name(other)
    }
}

pub(super) fn bad_file(message: impl Into<String>) -> Failure {
    Failure::new(Code::BadOrderFile, message)
}
