//! A signed transaction on its way into a block: when to send it again, and when to give it up.

use std::time::Duration;

use alloy::consensus::TxEip1559;
use alloy::primitives::{Address, B256};
use tokio::time::{Instant, sleep};

use crate::{Error, Fate, Fees, Receipt, Refusal, Rpc};

const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const RESEND_EVERY: Duration = Duration::from_secs(15);
const RESEND_WHEN_EARLY: Duration = Duration::from_secs(1);
/// How long a node may fail to see the money that our last transaction brought.
const BALANCE_LAG: Duration = Duration::from_secs(5);
/// How long a used nonce may go without our receipt before the transaction counts as replaced.
const RECEIPT_LAG: Duration = Duration::from_secs(30);

/// Its caller does the sending, so that each can journal in its own way.
#[derive(Debug)]
pub struct Flight {
    sender: Address,
    nonce: u64,
    newest: B256,
    /// With the newest. They share the nonce, so at most one is ever mined.
    hashes: Vec<B256>,
    refusal: Option<(Refusal, Error)>,
    heeds_refusal: bool,
    first_sent_at: Option<Instant>,
    sent_at: Instant,
    poll: Duration,
    nonce_used_since: Option<Instant>,
}

#[derive(Debug)]
pub enum Sight {
    Mined(B256, Receipt),
    /// Something has used the nonce, and it may yet turn out to be one of these.
    NonceUsed,
    /// Another transaction has its nonce.
    Replaced,
    /// No node took it.
    Refused(Error),
    SendAgain,
    /// Also when a read fails, which says nothing about the transaction.
    Waiting,
}

impl Flight {
    pub fn new(sender: Address, nonce: u64, newest: B256, earlier: impl IntoIterator<Item = B256>) -> Self {
        let earlier = earlier.into_iter().filter(|hash| *hash != newest);
        Self {
            sender,
            nonce,
            newest,
            hashes: std::iter::once(newest).chain(earlier).collect(),
            refusal: None,
            heeds_refusal: true,
            first_sent_at: None,
            sent_at: Instant::now(),
            poll: FIRST_POLL,
            nonce_used_since: None,
        }
    }

    /// Notes how a broadcast went. A lost reply is no refusal.
    pub fn sent(&mut self, failure: Option<Error>) {
        let refusal = failure.filter(|_| self.heeds_refusal).and_then(|error| {
            let by_status = matches!(error, Error::Refused { .. }).then_some(Refusal::Other);
            Some((Refusal::of(&error).or(by_status)?, error))
        });
        (self.refusal, self.sent_at) = (refusal, Instant::now());
        self.first_sent_at.get_or_insert(self.sent_at);
    }

    pub fn waits_its_turn(&self) -> bool {
        matches!(self.refusal, Some((Refusal::NotItsTurn, _)))
    }

    pub async fn look(&mut self, rpc: &Rpc) -> Sight {
        match rpc.fate(&self.hashes, self.sender, self.nonce).await {
            Ok(Fate::Mined(hash, receipt)) => Sight::Mined(hash, receipt),
            Ok(Fate::NonceUsed) if self.is_replaced(rpc).await => Sight::Replaced,
            Ok(Fate::NonceUsed) => Sight::NonceUsed,
            Ok(Fate::Waiting) => self.while_waiting(rpc).await,
            Err(_) => Sight::Waiting,
        }
    }

    /// Between two looks.
    pub async fn pause(&mut self) {
        sleep(self.poll).await;
        self.poll = (self.poll * 2).min(SLOWEST_POLL);
    }

    async fn is_replaced(&mut self, rpc: &Rpc) -> bool {
        let used_for = self.nonce_used_since.get_or_insert_with(Instant::now).elapsed();
        // As when a stop has taken a relay's nonce.
        rpc.mined_with(self.sender, self.nonce).is_some_and(|ours| !self.hashes.contains(&ours))
            || (used_for > RECEIPT_LAG && rpc.has_none_of(&self.hashes).await)
    }

    async fn while_waiting(&mut self, rpc: &Rpc) -> Sight {
        self.nonce_used_since = None;
        let may_lag =
            rpc.floor().is_some() && self.first_sent_at.is_some_and(|at| at.elapsed() < BALANCE_LAG);
        let resend_after = match self.refusal.clone() {
            Some((Refusal::NotItsTurn, _)) => RESEND_WHEN_EARLY,
            Some((Refusal::CannotPay, _)) if may_lag => RESEND_WHEN_EARLY,
            // It may be this very transaction that has used the nonce.
            None | Some((Refusal::Known | Refusal::NonceUsed, _)) => RESEND_EVERY,
            // Clients have many words for "already known", so the node is asked whether it has it.
            Some((_, error)) if matches!(rpc.knows(self.newest).await, Ok(false)) => {
                return Sight::Refused(error);
            }
            Some(_) => {
                self.refusal = None;
                RESEND_EVERY
            }
        };
        if self.sent_at.elapsed() <= resend_after {
            return Sight::Waiting;
        }
        // Once a node has taken it, it may be mined whatever another says.
        self.heeds_refusal = resend_after == RESEND_WHEN_EARLY;
        if !self.heeds_refusal {
            // The RPC that took it may have fallen behind since.
            rpc.choose_node().await;
        }
        Sight::SendAgain
    }
}

impl Fees {
    /// Whether a block at these fees would leave the transaction out.
    pub fn outprice(self, transaction: &TxEip1559) -> bool {
        transaction.max_fee_per_gas < self.base.saturating_add(self.tip / 2)
            || transaction.max_priority_fee_per_gas < self.tip / 2
    }

    /// The same transaction, dear enough to replace itself and to be mined at these fees.
    #[must_use]
    pub fn outbid(self, mut transaction: TxEip1559) -> TxEip1559 {
        // Nodes want a tenth more on both figures.
        let raised = |old: u128, current: u128| (old.saturating_add(old / 4).saturating_add(1)).max(current);
        transaction.max_priority_fee_per_gas =
            raised(transaction.max_priority_fee_per_gas, self.tip.saturating_mul(2));
        let current = self.max_per_gas().saturating_add(transaction.max_priority_fee_per_gas);
        transaction.max_fee_per_gas = raised(transaction.max_fee_per_gas, current);
        transaction
    }
}

impl Rpc {
    /// The transactions of `sender`'s in the block that used `nonce`, which was unused when the chain was at `since`.
    /// None of them is needed if it was used by then after all.
    pub async fn users_of_nonce(&self, sender: Address, nonce: u64, since: u64) -> Result<Vec<B256>, Error> {
        let (mut unused, mut used) = (since, self.block_number().await?);
        if self.nonce_at(sender, unused).await? > nonce {
            return Ok(Vec::new());
        }
        while unused + 1 < used {
            let middle = unused.midpoint(used);
            *(if self.nonce_at(sender, middle).await? > nonce { &mut used } else { &mut unused }) = middle;
        }
        let (count, sent) = tokio::try_join!(self.nonce_at(sender, used), self.sent_in_block(sender, used))?;
        if count <= nonce || sent.is_empty() {
            return Err(Error::Behind { host: self.host() });
        }
        Ok(sent.into_iter().map(|sent| sent.hash).collect())
    }
}
