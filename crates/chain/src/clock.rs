//! The chain's clock. Deadlines and expiries count from it, since this computer's may be hours off.

use alloy::eips::BlockNumberOrTag;
use jiff::{SignedDuration, Timestamp};

use crate::terms::timestamp;
use crate::transaction::Head;
use crate::{Error, Rpc};

/// The newest block may be this old on a busy chain, so a smaller difference is no skew.
const BLOCK_AGE: SignedDuration = SignedDuration::from_mins(1);

impl Rpc {
    /// The newest block's time.
    pub async fn time(&self) -> Result<Timestamp, Error> {
        Ok(timestamp(self.head().await?.timestamp))
    }

    /// The next block's time, near enough.
    pub async fn now(&self) -> Result<Timestamp, Error> {
        let (mut chain, here) = (self.time().await?, Timestamp::now());
        if here.duration_since(chain) > BLOCK_AGE {
            // A chain that makes blocks on demand may have none from today, but knows when its next would be.
            let next = self
                .hasty()
                .request::<_, Head>("eth_getBlockByNumber", (BlockNumberOrTag::Pending, false))
                .await;
            chain = next.map_or(chain, |next| chain.max(timestamp(next.timestamp)));
        }
        let now = if here.duration_since(chain) > BLOCK_AGE { chain } else { chain.max(here) };
        self.measures(|measures| measures.skew = now.duration_since(here));
        Ok(now)
    }

    /// How far the chain's clock was ahead of this computer's, when this process last asked it.
    pub fn skew(&self) -> SignedDuration {
        self.measures(|_| ()).skew
    }

    /// The chain's time as far as it is known without a request.
    pub fn now_unasked(&self) -> Timestamp {
        let here = Timestamp::now();
        here.saturating_add(self.skew()).unwrap_or(here)
    }
}
