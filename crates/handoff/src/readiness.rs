//! An `aegis.readiness-attestation.v1`: the agent's key signs that its tools reached its account.

use alloy_primitives::{Address, B256, Bytes, Signature};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::HandoffError::{self, BadReport};

pub const MAX_REPORT_BYTES: u64 = 64 * 1024;
const SCHEMA: &str = "aegis.readiness-attestation.v1";
const SCHEME: &str = "eip191-canonical-json-v1";
/// Whatever the report itself claims.
const LASTS: SignedDuration = SignedDuration::from_mins(5);
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

/// What a report with a good signature says. Whether `signer` is the account's key is for the chain to say.
#[derive(Clone, Debug)]
pub struct Readiness {
    pub signer: Address,
    pub chain_id: u64,
    pub account: Address,
    pub permission_id: B256,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    schema_version: String,
    report: Value,
    proof: Proof,
}

#[derive(Deserialize)]
struct Proof {
    scheme: String,
    signer: Address,
    signature: Bytes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    identifiers: Identifiers,
    observed_at: Timestamp,
    valid_until: Timestamp,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identifiers {
    chain_id: u64,
    smart_account: Address,
    permission_id: B256,
}

impl Readiness {
    /// Checks the signature, and that the report is fresh at `now`.
    pub fn verify(file: &[u8], now: Timestamp) -> Result<Self, HandoffError> {
        let malformed =
            |_| BadReport("it isn't the JSON that `aegis action run --readiness-report-file` writes");
        let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let Envelope { schema_version, mut report, proof } =
            serde_json::from_slice(json).map_err(malformed)?;
        if (schema_version.as_str(), proof.scheme.as_str()) != (SCHEMA, SCHEME) {
            return Err(BadReport("it has a version that this app doesn't know"));
        }
        report.sort_all_objects();
        let signer = Signature::from_raw(&proof.signature)
            .and_then(|it| it.recover_address_from_msg(report.to_string()));
        if signer.ok() != Some(proof.signer) {
            return Err(BadReport("its signature doesn't match its contents"));
        }
        let Report { identifiers, observed_at, valid_until } =
            Report::deserialize(report).map_err(malformed)?;
        let age = now.duration_since(observed_at);
        if age < -CLOCK_SKEW {
            return Err(BadReport("it is dated in the future, so check both computers' clocks"));
        }
        if age > LASTS || now > valid_until {
            return Err(BadReport("it is more than five minutes old, so ask the agent for a new one"));
        }
        let Identifiers { chain_id, smart_account: account, permission_id } = identifiers;
        Ok(Self { signer: proof.signer, chain_id, account, permission_id })
    }
}
