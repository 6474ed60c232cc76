//! Payments, one or a batch.

use aegis_chain::payment;
use aegis_codes::Code;
use aegis_policy::{MAX_CALLS, Memo, joined, parse_address};
use alloy::primitives::Address;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::{Action, Begun};
use crate::agent::Agent;
use crate::error::{Error, Result, refuse};
use crate::outcome::Outcome;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pay {
    /// An address, or a payee's name from `limits`
    pub(crate) to: Option<String>,
    /// As in "4.25 USDC"
    pub(crate) amount: Option<String>,
    /// What it is for. The owner sees it, and the chain doesn't
    pub(crate) memo: Option<String>,
    /// Up to 32 payments, all or none, in place of `to` and `amount`
    #[serde(default)]
    pub(crate) batch: Vec<Payment>,
    /// Such as the invoice's number. A call that repeats it never pays again
    pub(crate) idempotency_key: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub(crate) struct Payment {
    pub(crate) to: String,
    pub(crate) amount: String,
    pub(crate) memo: Option<String>,
}

pub(crate) fn memo(text: Option<&str>) -> Result<Memo> {
    Ok(Memo::parse(text.unwrap_or_default())?)
}

impl Agent {
    pub(crate) async fn pay(&mut self, pay: Pay) -> Result<Outcome> {
        let (wish, action) = self.payments(&pay).await?;
        match self.begin(wish, &action.memos, pay.idempotency_key.as_deref()).await? {
            Begun::Over(outcome) => Ok(*outcome),
            Begun::Turn(turn) => self.act(*turn, action).await,
        }
    }

    pub(crate) async fn check_payment(&mut self, pay: Pay) -> Result<Outcome> {
        let (_, action) = self.payments(&pay).await?;
        self.check(action.calls).await
    }

    async fn payments(&mut self, pay: &Pay) -> Result<(String, Action)> {
        let payments = match (pay.to.clone(), pay.amount.clone(), pay.batch.len()) {
            (Some(to), Some(amount), 0) => vec![Payment { to, amount, memo: None }],
            (None, None, 1..=MAX_CALLS) => pay.batch.clone(),
            (None, None, count @ 1..) => {
                return refuse(
                    Code::TooManyCalls,
                    format!("A batch can have {MAX_CALLS} payments, and this has {count}."),
                );
            }
            _ => return refuse(Code::InvalidInput, "Give either `to` and `amount`, or a `batch`."),
        };
        let (mut action, mut wishes, mut words) = (Action::default(), Vec::new(), Vec::new());
        if payments.iter().any(|it| is_name(&it.to)) {
            self.refresh_payees().await;
        }
        for (number, it) in (1..).zip(&payments) {
            let read = async {
                let memo = memo(it.memo.as_deref().or(pay.memo.as_deref()))?;
                Ok::<_, Error>((self.payee(&it.to)?, self.amount(&it.amount).await?, memo))
            };
            let (to, amount, memo) = read.await.map_err(|error| match payments.len() {
                1 => error,
                _ => error.and(&format!("That is payment {number} of the batch.")),
            })?;
            wishes.push(format!("pay {} of {} to {to}", amount.units, amount.asset.address));
            words.push(match self.facts.payees.get(&to) {
                Some(name) => format!("{amount} to {name} ({to})"),
                None => format!("{amount} to {to}"),
            });
            action.calls.push(payment(to, &amount));
            action.assets.push(amount.asset.address);
            action.memos.push(memo);
        }
        action.what = format!("pay {}", joined(&words));
        Ok((wishes.join(", "), action))
    }

    fn payee(&self, text: &str) -> Result<Address> {
        let wanted = text.trim().to_lowercase();
        let named =
            self.facts.payees.iter().filter(|(_, name)| is_name(text) && name.to_lowercase() == wanted);
        match (
            named.map(|(address, _)| *address).collect::<Vec<_>>().as_slice(),
            parse_address(text, &self.catalog),
        ) {
            ([address], _) => Ok(*address),
            ([], Err(error)) if is_name(text) && error.kind() == Code::AddressInvalid => {
                refuse(Code::UnknownPayee, "None of your payees is known by that name. `limits` lists them.")
            }
            ([], address) => Ok(address?),
            _ => refuse(Code::AmbiguousLabel, "Several of your payees have that name. Give the address."),
        }
    }
}

/// What was meant as an address is never looked up, whatever a payee is called.
fn is_name(text: &str) -> bool {
    !text.trim().is_empty() && !text.to_lowercase().contains("0x")
}
