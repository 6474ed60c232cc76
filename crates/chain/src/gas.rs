//! Gas on a chain whose price list may not be the one that our figures were measured with.

use std::time::Duration;

use alloy::primitives::{Bytes, U64, hex};
use serde_json::json;
use tokio::time::Instant;

use crate::{Error, Refusal, Rpc};

/// EIP-7825. Under EIP-8037 a transaction may have more, but only for the state that it creates.
pub(crate) const MAX_TRANSACTION_GAS: u64 = 1 << 24;
const PLAIN_TRANSFER_GAS: u64 = 21_000;

/// Creation code that fills one storage slot. New state is what forks make dearest.
const SAMPLE: [u8; 4] = hex!("60 01 5f 55");
const SAMPLE_GAS_IN_PRAGUE: u64 = 75_200;
const MAX_DEARNESS: u64 = 16;
const MEASURE_LASTS: Duration = Duration::from_secs(3_600);

impl Rpc {
    /// How many times more gas work may take here than under Prague's prices. It is for gas that can't be
    /// estimated yet: a reserve, a suggestion, or how much to put in one transaction.
    pub async fn dearness(&self) -> Result<u64, Error> {
        let known = self.measures(|_| ()).dearness.filter(|(_, at)| at.elapsed() < MEASURE_LASTS);
        if let Some((dearness, _)) = known {
            return Ok(dearness);
        }
        let sample = json!({ "data": Bytes::from(SAMPLE) });
        let gas = match self.request::<_, U64>("eth_estimateGas", (sample,)).await {
            Ok(gas) => gas.to(),
            // Some chains let few create contracts. It may also be a passing fault, so it isn't remembered.
            Err(error) if Refusal::of(&error).is_some() || matches!(error, Error::Reverted { .. }) => {
                return Ok(1);
            }
            Err(error) => return Err(error),
        };
        let dearness = dearness_of(gas);
        self.measures(|measures| measures.dearness = Some((dearness, Instant::now())));
        Ok(dearness)
    }
}

/// Rounded up, but for what nodes add to an estimate.
fn dearness_of(sample_gas: u64) -> u64 {
    sample_gas.saturating_sub(SAMPLE_GAS_IN_PRAGUE / 4).div_ceil(SAMPLE_GAS_IN_PRAGUE).clamp(1, MAX_DEARNESS)
}

/// State can change between the estimate and the block. Unused gas isn't charged.
pub(crate) fn with_headroom(estimate: u64, extra: u64) -> u64 {
    let wanted = estimate.saturating_add(estimate / 4).saturating_add(extra);
    match estimate {
        PLAIN_TRANSFER_GAS => estimate,
        ..=MAX_TRANSACTION_GAS => wanted.min(MAX_TRANSACTION_GAS),
        // The chain allows more, perhaps little more: a block has a limit too.
        _ => estimate.saturating_add(estimate / 50),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_padded_estimate_is_no_repricing() {
        assert_eq!([0, 75_200, 90_000, 120_000, 310_000, u64::MAX].map(dearness_of), [1, 1, 1, 2, 4, 16]);
    }

    #[test]
    fn headroom_stays_under_the_cap_unless_the_estimate_is_over_it() {
        let limits = [21_000, 100_000, 16_000_000, 40_000_000].map(|estimate| with_headroom(estimate, 5_000));
        assert_eq!(limits, [21_000, 130_000, 1 << 24, 40_800_000]);
    }
}
