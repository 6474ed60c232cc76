//! A permission in words, as PermissionText.sol has it.

use std::iter::Peekable;
use std::slice::Iter;

use alloy::primitives::aliases::{U40, U96};
use alloy::primitives::{Address, U256};

use super::names::{Names, TAKES_ALL, amount, clock, date};
use crate::abi::v2::Hub::{Action, AssetLimit, Budget, Permission};
use crate::statement::text::{list, when};
use crate::v2::known::{DOLLAR, code_of};

const DOLLAR_DECIMALS: u8 = 6;
const USUAL_SLIPPAGE_BPS: u16 = 300;
const NO_PRICE_FLOOR: u16 = 10_000;
const SPANS: [&str; 5] = ["each", "an hour", "a day", "a week", "a month"];

/// They are in the order in which they are worded.
type Budgets<'a> = Peekable<Iter<'a, Budget>>;

impl Names<'_> {
    pub(super) fn permission(&self, it: &Permission) -> Option<String> {
        let (mut text, budgets) = (String::new(), &mut it.budgets.iter().peekable());
        for limit in &it.assets {
            text += &self.limits(limit, budgets)?;
        }
        let dollars = caps(budgets, DOLLAR, Address::ZERO, DOLLAR_DECIMALS)?;
        text += &when(!dollars.is_empty(), format!("Dollars, all assets: {}. ", list(&dollars)));
        for venue in &it.venues {
            text += &format!("May {}. ", self.venue(&code_of(venue))?);
        }
        let trades = it.venues.iter().any(|venue| matches!(venue.action, Action::Swap | Action::Liquidity));
        text += &match it.maxSlippageBps {
            USUAL_SLIPPAGE_BPS if !trades => String::new(),
            NO_PRICE_FLOOR => "Trades have NO price floor. ".into(),
            bps => format!("Trades may lose {}%. ", amount(U256::from(bps), 2)),
        };
        let gas = self.amount(Address::ZERO, U256::from(it.gasBudget))?;
        text += &when(
            !it.gasBudget.is_zero() || it.gasIsDaily,
            format!("Gas budget {gas}{}. ", when(it.gasIsDaily, " a day")),
        );
        let (from, until) = (it.activeFrom, it.activeUntil);
        text += &when((from, until) != (0, 0), format!("Active {} to {} UTC. ", clock(from), clock(until)));
        let end = match it.validUntil {
            U40::MAX => "NEVER ends".into(),
            time => format!("Ends {}", date(time.to())),
        };
        Some(format!("{}{text}{end}. ", self.recipients(it, budgets)?))
    }

    fn limits(&self, limit: &AssetLimit, budgets: &mut Budgets<'_>) -> Option<String> {
        let (name, decimals) = self.asset(limit.asset)?;
        let cap = |cap: U96| (cap != U96::MAX).then(|| amount(U256::from(cap), decimals));
        let budgets = caps(budgets, limit.asset, Address::ZERO, decimals)?;
        let is_unlimited = budgets.is_empty() && limit.maxDaily == U96::MAX && limit.maxTotal == U96::MAX;
        let items = [
            cap(limit.maxPerTx).map(|cap| format!("{cap} each")),
            cap(limit.maxDaily).map(|cap| format!("{cap} a day")),
            (!budgets.is_empty()).then(|| list(&budgets)),
            is_unlimited.then(|| "UNLIMITED a day".into()),
            cap(limit.maxTotal).map(|cap| format!("{cap} in all")),
            (limit.maxTxCount != u32::MAX)
                .then(|| format!("{} times a day", amount(U256::from(limit.maxTxCount), 0))),
            cap(limit.askFrom).map(|cap| format!("ask from {cap}")),
            (!limit.feed.is_zero()).then(|| self.price(limit)),
        ];
        Some(format!("{name}: {}. ", list(items.into_iter().flatten())))
    }

    fn price(&self, limit: &AssetLimit) -> String {
        let age = format!(" within {} seconds", amount(U256::from(limit.feedMaxAge), 0));
        match self.known.feed(self.chain_id, limit.feed, limit.asset) {
            _ if limit.feed == DOLLAR => "counts as 1 dollar".into(),
            Some(feed) => {
                format!("priced by {}{}", feed.name, when(feed.detail != u64::from(limit.feedMaxAge), age))
            }
            None => format!("priced{age} by UNKNOWN CODE {}{TAKES_ALL}", limit.feed),
        }
    }

    fn recipients(&self, it: &Permission, budgets: &mut Budgets<'_>) -> Option<String> {
        let payees =
            it.recipients.iter().map(|&payee| self.payee(payee, budgets)).collect::<Option<Vec<_>>>()?;
        let who = match it.anyRecipient {
            true => "ANYONE".into(),
            false if payees.is_empty() => "nobody".into(),
            false => format!("only {}", list(&payees)),
        };
        Some(match it.pays {
            true => format!("Pays {who}. "),
            false if !it.anyRecipient && payees.is_empty() => "Can't pay. ".into(),
            false => format!("Can't pay, or would pay {who}. "),
        })
    }

    fn payee(&self, payee: Address, budgets: &mut Budgets<'_>) -> Option<String> {
        let mut text = payee.to_string();
        while let Some(asset) = budgets.peek().filter(|next| next.payee == payee).map(|next| next.asset) {
            let (name, decimals) =
                if asset == DOLLAR { ("dollars".into(), DOLLAR_DECIMALS) } else { self.asset(asset)? };
            text += &format!(" ({name}: {})", list(caps(budgets, asset, payee, decimals)?));
        }
        Some(text)
    }
}

/// The next budgets, as long as they are for this asset and payee.
fn caps(budgets: &mut Budgets<'_>, asset: Address, payee: Address, decimals: u8) -> Option<Vec<String>> {
    let its_own = std::iter::from_fn(|| budgets.next_if(|next| (next.asset, next.payee) == (asset, payee)));
    its_own
        .map(|it| {
            Some(format!("{} {}", amount(U256::from(it.cap), decimals), SPANS.get(it.period as usize)?))
        })
        .collect()
}
