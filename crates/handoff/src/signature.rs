//! The owner's signature. It lives in the ZIP's comment, because the installer refuses any extra file or field.

use alloy_primitives::{Address, Bytes, Signature};
use serde::{Deserialize, Serialize};

use crate::HandoffError::{self, BadSignature};
use crate::manifest::{self, checksummed};

const SCHEME: &str = "eip191";

/// One line of printable ASCII. It holds no text that anyone chose, and no order's statement begins as it does.
pub(crate) fn message(practice: bool, agent: &manifest::Agent, manifest_json: &[u8]) -> String {
    format!(
        "Handoff file for {}account {} on chain {}. This signature moves no money. SHA-256 of handoff.json: {}",
        if practice { "PRACTICE " } else { "" },
        agent.smart_account,
        agent.chain_id,
        manifest::sha256(manifest_json),
    )
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Comment {
    scheme: String,
    #[serde(serialize_with = "checksummed")]
    pub(crate) signer: Address,
    pub(crate) message: String,
    signature: Bytes,
}

impl Comment {
    pub(crate) fn new(signer: Address, message: String, signature: &Signature) -> Result<Self, HandoffError> {
        Self { scheme: SCHEME.into(), signer, message, signature: signature.as_bytes().into() }.checked()
    }

    pub(crate) fn parse(json: &[u8]) -> Result<Self, HandoffError> {
        serde_json::from_slice::<Self>(json)
            .map_err(|_| BadSignature("the ZIP's comment isn't one"))?
            .checked()
    }

    fn checked(self) -> Result<Self, HandoffError> {
        if self.scheme != SCHEME {
            return Err(BadSignature("its scheme is not eip191"));
        }
        match Signature::from_raw(&self.signature).and_then(|raw| raw.recover_address_from_msg(&self.message))
        {
            Ok(recovered) if recovered == self.signer => Ok(self),
            _ => Err(BadSignature("the signer that it names did not sign this message")),
        }
    }
}
