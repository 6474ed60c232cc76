//! An agent stops itself. That waits for no lock, and takes the place of a payment that isn't mined yet.

use std::time::Duration;

use aegis_chain::{Call, Flight, Sight};
use aegis_codes::Code;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::agent::Agent;
use crate::error::{Error, Result, refuse};
use crate::gateway::PATIENTLY;
use crate::outcome::{Outcome, Status};
use crate::send::signed_by;

const FROZEN: &str = "You are frozen. Only the owner can undo that.";
/// After this the guardian is asked too, as the agent's own RPC may be down.
const KEY_PATIENCE: Duration = Duration::from_secs(8);

impl Agent {
    /// With its own key, or else by the owner's guardian, since an operation can't freeze.
    pub(crate) async fn freeze(&mut self) -> Result<Outcome> {
        let frozen = || Outcome::new(Status::Done, FROZEN);
        if !self.facts.sends_operations
            && matches!(timeout(KEY_PATIENCE, Box::pin(self.freeze_by_key())).await, Ok(Ok(())))
        {
            return Ok(frozen());
        }
        let by_guardian = self.freeze_by_guardian().await;
        if by_guardian.as_ref().is_ok_and(|outcome| outcome.status == Status::Done) {
            return by_guardian;
        }
        let Err(by_key) = self.freeze_by_key().await else { return Ok(frozen()) };
        by_guardian.map_err(|error| error.and(&by_key.message).and("You are not frozen: tell the owner."))
    }

    async fn freeze_by_guardian(&self) -> Result<Outcome> {
        let answer = self.gateway.own("freeze", Some(&json!({})), PATIENTLY).await?;
        Ok(match answer.get("frozen") {
            Some(Value::Bool(true)) => Outcome::new(Status::Done, FROZEN),
            _ => Outcome::new(
                Status::Pending,
                "The owner's app is freezing you, but that isn't confirmed. Tell the owner.",
            ),
        })
    }

    async fn freeze_by_key(&mut self) -> Result<()> {
        self.waits_for =
            Some(Error::new(Code::Unconfirmed, "The freeze isn't confirmed. Repeat it, and tell the owner."));
        while !self.try_to_freeze().await? {}
        Ok(())
    }

    /// False if a payment was mined first. Starting over also sees a freeze whose receipt is late.
    async fn try_to_freeze(&self) -> Result<bool> {
        let (key, rpc, call) = (self.key()?, &self.rpc, Call::self_freeze(self.account()));
        let (state, fees, nonce, gas_limit) = tokio::join!(
            self.state(rpc),
            rpc.fees(),
            rpc.mined_nonce(key.address()),
            rpc.gas_limit(key.address(), &call)
        );
        if state.is_ok_and(|state| state.frozen || state.revoked) {
            return Ok(true);
        }
        let (fees, nonce) = (fees?, nonce?);
        let mut transaction = call.transaction(rpc.chain_id(), nonce, gas_limit?, fees);
        let latest =
            self.journal.newest(1).unwrap_or_default().into_iter().flat_map(|record| record.attempts);
        for rival in latest.filter(|it| it.nonce == nonce).filter_map(|it| it.transaction()) {
            transaction.max_fee_per_gas = transaction.max_fee_per_gas.max(rival.max_fee_per_gas);
            transaction.max_priority_fee_per_gas =
                transaction.max_priority_fee_per_gas.max(rival.max_priority_fee_per_gas);
        }
        let attempt = signed_by(key, fees.outbid(transaction), 0)?;
        let bytes = attempt.bytes().cloned().unwrap_or_default();
        let mut flight = Flight::new(key.address(), nonce, attempt.hash, []);
        flight.sent(rpc.broadcast(&bytes).await.err());
        loop {
            match flight.look(rpc).await {
                Sight::Mined(_, receipt) if receipt.succeeded() => return Ok(true),
                Sight::Mined(..) => return refuse(Code::Reverted, "The account refused your key's freeze."),
                Sight::Refused(error) => return Err(error.into()),
                Sight::SendAgain => flight.sent(rpc.broadcast(&bytes).await.err()),
                Sight::NonceUsed | Sight::Replaced => {
                    flight.pause().await;
                    return Ok(false);
                }
                Sight::Waiting => {}
            }
            flight.pause().await;
        }
    }
}
