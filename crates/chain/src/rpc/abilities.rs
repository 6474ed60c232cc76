//! What one RPC can do, beyond what every one can.

use alloy::eips::BlockId;
use alloy::primitives::Address;
use serde_json::{Value, json};

use super::Rpc;
use super::reader::{self, Read};
use crate::Error;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Abilities {
    pub batches: bool,
    pub state_overrides: bool,
    /// `eth_simulateV1`.
    pub simulation: bool,
}

impl Rpc {
    /// Meant for an `Rpc` with one endpoint.
    pub async fn abilities(&self) -> Result<Abilities, Error> {
        let with_override = reader::together(&[&Read::Balance(Address::ZERO)], BlockId::latest())?;
        let nothing = (json!({ "blockStateCalls": [{ "calls": [] }] }), BlockId::latest());
        let (fees, overridden, simulated) = tokio::join!(
            self.fees(),
            self.settle_one(with_override),
            self.request::<_, Value>("eth_simulateV1", nothing)
        );
        fees?;
        Ok(Abilities {
            batches: self.nodes.iter().all(|node| node.takes_batches()),
            state_overrides: was_served(overridden)?,
            simulation: was_served(simulated)?,
        })
    }
}

fn was_served<T>(answer: Result<T, Error>) -> Result<bool, Error> {
    match answer {
        Err(Error::Refused { .. } | Error::Unsupported { .. } | Error::Nonsense(_)) => Ok(false),
        answer => answer.map(|_| true),
    }
}
