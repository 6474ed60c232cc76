//! Simulates an order's unsigned transactions, fixes their bytes, and checks that the wallet can pay.

use aegis_chain::{Act, Assumptions, Call};
use aegis_codes::Code;
use alloy::primitives::{Address, U256};
use futures_util::future::try_join_all;

use super::author::Meaning;
use super::plan::Plan;
use super::step::{Doing, in_flight};
use crate::error::{Failure, Result, refuse};
use crate::link::Link;

/// With dust, an agent can make each asset's sweep dearer after the estimate, and so the revocation fail.
const SWEEP_GAS_PER_ASSET: u64 = 80_000;

/// Gas to allow beyond the estimate. What isn't used isn't charged.
pub(super) async fn gas_reserve(link: &Link, meaning: &dyn Meaning) -> Result<u64> {
    let Some((accounts, assets @ 1..)) = meaning.spread() else { return Ok(0) };
    Ok((accounts * assets) as u64 * SWEEP_GAS_PER_ASSET * link.rpc.dearness().await?)
}

impl Plan {
    pub(super) async fn price(&mut self) -> Result<()> {
        let mut unsigned = Vec::new();
        for (position, _, step) in
            self.steps().filter(|(_, record, _)| record.signed.is_none() && !record.done)
        {
            if let (Doing::Call(call), Some(act)) = (&step.action, step.act()?) {
                unsigned.push((position, call.clone(), act));
            }
        }
        if unsigned.is_empty() {
            return Ok(());
        }
        let (rpc, sender) = (self.link.rpc.clone(), self.signer());
        let (fees, next_nonce, balance) =
            tokio::try_join!(rpc.fees(), rpc.next_nonce(sender), rpc.holding(sender, Address::ZERO))?;
        let mut sent = U256::ZERO;
        for (_, call, act) in &unsigned {
            if self.stand_in_for(act).is_none() {
                sent = sent.saturating_add(self.coin_sent_by(call, act).await?);
            }
        }
        // Checked before simulating too, where a node would answer in its own words.
        self.check_coin(balance, sent, None)?;

        let ours = in_flight(&self.order, &self.steps)?.filter(|sent| sent.from_owner);
        let first_nonce =
            ours.map_or(next_nonce, |sent| next_nonce.max(sent.transaction.nonce.saturating_add(1)));
        let (plan, link) = (&*self, &self.link);
        let price = |(offset, (position, call, act)): (u64, (usize, Call, Act))| async move {
            if let Some(stand_in) = plan.stand_in_for(&act) {
                let nonce = first_nonce.saturating_add(offset);
                return Ok((position, Box::pin(plan.price_ahead(&act, stand_in, nonce, fees)).await?));
            }
            let is_to_hub = call.to == link.contracts.hub.address;
            let deployed = if is_to_hub { link.missing.as_slice() } else { link.missing_before(&act) };
            let assumptions = Assumptions {
                deployed,
                balance: None,
                extra_gas: gas_reserve(link, plan.meaning(act)?.as_ref()).await?,
            };
            let priced =
                link.rpc.price(sender, &call, first_nonce.saturating_add(offset), fees, &assumptions).await;
            Ok::<_, Failure>((
                position,
                priced.map_err(|error| Failure::from(error).and("Nothing more was signed."))?,
            ))
        };
        let priced = try_join_all((0..).zip(unsigned).map(price)).await?;
        self.priced.extend(priced);
        self.check_coin(balance, sent, Some(self.max_fee()))
    }

    pub(super) fn max_fee(&self) -> U256 {
        let replacement = self.replacement.iter().map(|replacement| &replacement.priced);
        let by_couriers = self
            .steps()
            .filter(|(_, record, _)| !record.done)
            .filter_map(|(.., step)| step.task()?.couriers_fee());
        let fees = self.priced.values().chain(replacement).map(|priced| priced.max_fee).chain(by_couriers);
        fees.fold(U256::ZERO, U256::saturating_add)
    }

    /// Also checks that the wallet holds any token that the call sends.
    async fn coin_sent_by(&mut self, call: &Call, act: &Act) -> Result<U256> {
        let &Act::Send { asset, amount, .. } = act else { return Ok(call.value) };
        if asset.is_zero() {
            return Ok(call.value);
        }
        let (token, held) =
            (self.link.asset(asset).await?, self.link.rpc.holding(self.order.owner, asset).await?);
        if held < amount {
            let (held, amount) = (token.amount(held), token.amount(amount));
            return refuse(
                Code::InsufficientFunds,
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
        let (owner, network) = (self.signer(), &self.link.network.label);
        let message = format!(
            "Your wallet holds {}, and this needs {need}. Add some to {owner} on {network}.",
            coin(balance)
        );
        refuse(Code::InsufficientFunds, message)
    }
}
