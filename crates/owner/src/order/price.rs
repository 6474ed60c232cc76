//! Simulates an order's unsigned transactions, fixes their bytes, and checks that the wallet can pay.

use aegis_chain::{Act, Call, Contract};
use alloy::primitives::{Address, U256};

use super::{Intent, Plan, in_flight};
use crate::error::{Error, Result, refuse};

impl Plan {
    pub(super) async fn price(&mut self) -> Result<()> {
        let unsigned = self.steps().filter_map(|(position, step, intent)| match intent {
            Intent::Call(call) if step.signed.is_none() && !step.done => Some((position, call.clone())),
            _ => None,
        });
        let unsigned: Vec<_> = unsigned.collect();
        if unsigned.is_empty() {
            return Ok(());
        }
        let (rpc, sender) = (self.link.rpc.clone(), self.order.owner);
        let (fees, next_nonce, balance) =
            tokio::try_join!(rpc.fees(), rpc.next_nonce(sender), rpc.holding(sender, Address::ZERO))?;
        let mut sent = U256::ZERO;
        for (_, call) in &unsigned {
            sent = sent.saturating_add(self.coin_sent_by(call).await?);
        }
        // Checked before simulating too, where a node would answer in its own words.
        self.check_coin(balance, sent, None)?;

        let first_nonce =
            in_flight(&self.order)?.map_or(next_nonce, |sent| next_nonce.max(sent.nonce.saturating_add(1)));
        let assumed = Contract::assume(&self.link.missing);
        for (offset, (position, call)) in (0..).zip(unsigned) {
            let priced = rpc.price(sender, &call, first_nonce.saturating_add(offset), fees, &assumed).await;
            self.priced.insert(
                position,
                priced.map_err(|error| Error::from(error).and("Nothing more was signed."))?,
            );
        }
        self.check_coin(balance, sent, Some(self.max_fee()))
    }

    pub(super) fn max_fee(&self) -> U256 {
        self.priced.values().fold(U256::ZERO, |sum, priced| sum.saturating_add(priced.max_fee))
    }

    /// Also checks that the wallet holds any token that the call sends.
    async fn coin_sent_by(&mut self, call: &Call) -> Result<U256> {
        let Act::Send { asset, amount, .. } = self.act(call)? else { return Ok(call.value) };
        if asset.is_zero() {
            return Ok(call.value);
        }
        let (token, held) =
            (self.link.asset(asset).await?, self.link.rpc.holding(self.order.owner, asset).await?);
        if held < amount {
            let (held, amount) = (token.amount(held), token.amount(amount));
            return refuse(
                "insufficient_funds",
                format!("Your wallet holds {held}, and this sends {amount}."),
            );
        }
        let catalog = self.link.catalog();
        let finer_by =
            U256::from(10).saturating_pow(U256::from(catalog.native.decimals.saturating_sub(token.decimals)));
        Ok(if catalog.native_twin == Some(asset) { amount.saturating_mul(finer_by) } else { U256::ZERO })
    }

    fn check_coin(&self, balance: U256, sent: U256, max_fee: Option<U256>) -> Result<()> {
        if !balance.is_zero() && balance >= sent.saturating_add(max_fee.unwrap_or_default()) {
            return Ok(());
        }
        let coin = |units| self.link.coin(units);
        let gas = max_fee.map_or_else(|| "gas".into(), |fee| format!("up to {} for gas", self.link.fee(fee)));
        let need = if sent.is_zero() { gas } else { format!("{} to send, and {gas}", coin(sent)) };
        let (owner, network) = (self.order.owner, &self.link.network.label);
        let message = format!(
            "Your wallet holds {}, and this needs {need}. Add some to {owner} on {network}.",
            coin(balance)
        );
        refuse("insufficient_funds", message)
    }
}
