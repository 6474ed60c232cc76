//! What is allowed in a policy, but is risky or probably a mistake.

mod budgets;

use alloy_primitives::{Address, U256};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::amount::Limit;
use crate::catalog::Catalog;
use crate::number;
use crate::period::Period;
use crate::permission::Permission;
use crate::policy::{Action, AssetLimits, Policy, Recipients};
use crate::reach::Stretch;
use crate::time::DAY;

const WIDE_SLIPPAGE_BPS: u16 = 1000;
const LONG_LIFE_DAYS: i64 = 366;

/// Something for the owner to look at before signing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    pub code: String,
    pub message: String,
    /// Whether the owner must tick it off to go on.
    pub must_acknowledge: bool,
}

#[derive(Default)]
struct Warnings(Vec<Warning>);

impl Policy {
    /// `known` are addresses that a recipient might be imitating: the owner's, and earlier payees.
    pub fn warnings(&self, catalog: &Catalog, known: &[Address], now: Timestamp) -> Vec<Warning> {
        Permission::from(self.clone()).warnings(catalog, known, now)
    }
}

impl Permission {
    /// As [`Policy::warnings`], with those about budgets and prices.
    pub fn warnings(&self, catalog: &Catalog, known: &[Address], now: Timestamp) -> Vec<Warning> {
        let mut found = Warnings::default();
        found.recipients(self, catalog, known);
        for limits in &self.assets {
            found.token(limits, catalog);
            found.caps(limits, self);
        }
        found.budgets(self);
        found.payees(self);
        found.trading(self, catalog);
        found.prices(self, catalog);
        if self.valid_until.as_second() - now.as_second() > LONG_LIFE_DAYS * i64::from(DAY) {
            found.note(
                "long_expiry",
                "The permission lasts more than a year, and a forgotten key works as long.",
            );
        }
        found.0
    }
}

impl Warnings {
    fn recipients(&mut self, policy: &Policy, catalog: &Catalog, known: &[Address]) {
        if !policy.actions.contains(&Action::Transfer) {
            return;
        }
        if policy.recipients == Recipients::Anyone {
            self.note(
                "any_recipient",
                "The agent can pay anyone, itself included. List recipients to prevent that.",
            );
        } else if !policy.pays() {
            self.note("no_recipients", "No recipient is listed, so the agent can pay nobody.");
        }
        let listed = policy.recipients.listed();
        let tokens: Vec<_> = catalog.preset_assets().chain(policy.assets.iter().map(|l| &l.asset)).collect();
        let venues: Vec<_> = catalog.venues.iter().chain(&policy.venues).collect();
        for (index, recipient) in listed.iter().enumerate() {
            let token = tokens.iter().find(|asset| asset.address == *recipient);
            if let Some(token) = token {
                let symbol = &token.symbol;
                self.insist(
                    "recipient_is_token",
                    format!(
                        "{recipient} is the {symbol} token's own contract. Money sent there is usually lost."
                    ),
                );
            } else if venues.iter().any(|venue| venue.address == *recipient) {
                self.insist(
                    "recipient_is_protocol",
                    format!(
                        "{recipient} is a protocol's contract. Anyone may be able to take money sent there."
                    ),
                );
            }
            let earlier = listed.iter().take(index);
            let mut others = known.iter().chain(earlier).chain(tokens.iter().map(|asset| &asset.address));
            if let Some(other) = others.find(|other| look_alike(recipient, other)) {
                self.insist(
                    "lookalike_address",
                    format!(
                        "{recipient} starts and ends like {other}, but is a different address. Thieves plant such \
                         addresses in wallet histories: compare every character."
                    ),
                );
            }
        }
    }

    fn token(&mut self, limits: &AssetLimits, catalog: &Catalog) {
        let asset = &limits.asset;
        let (address, symbol, network) = (asset.address, &asset.symbol, &catalog.name);
        if catalog.preset_assets().any(|listed| listed.address == address) {
            return;
        }
        if catalog.preset_assets().any(|listed| listed.symbol.eq_ignore_ascii_case(symbol)) {
            self.insist(
                "token_imitation",
                format!("The token at {address} calls itself {symbol}, but is not the {symbol} that {network} lists."),
            );
        } else {
            self.note(
                "token_unlisted",
                format!("{network} doesn't list {symbol} at {address}. Any token can take any name: check the address."),
            );
        }
    }

    fn caps(&mut self, limits: &AssetLimits, policy: &Permission) {
        let symbol = &limits.asset.symbol;
        let amount = |units| limits.asset.amount(units);
        let day = Stretch::One(Period::Day);
        let Limit::Capped(most_in_a_day) = policy.most_of(limits, day) else {
            if policy.most_dollars(day) != Limit::Unlimited {
                return self.insist(
                    "only_dollar_limit",
                    format!("Only a limit in dollars holds {symbol} back. If its feed is wrong, the agent can spend all of it in a day."),
                );
            }
            return self.insist(
                "no_daily_limit",
                format!(
                    "{symbol} has no daily or lifetime limit, so the agent can spend all of it in a day."
                ),
            );
        };
        if most_in_a_day.is_zero() {
            // A trader may be meant only to buy it.
            if !policy.trades() || policy.spendable().next().is_none() {
                self.note(
                    "asset_cannot_leave",
                    format!("A limit on {symbol} is nothing, so the agent can't spend it."),
                );
            }
            return;
        }
        let largest = policy.most_of(limits, Stretch::One(Period::Action)).cap().unwrap_or(most_in_a_day);
        if largest < U256::from(10).saturating_pow(U256::from(limits.asset.decimals / 2)) {
            self.note(
                "tiny_limit",
                format!(
                    "The agent can spend only {} at a time. In a policy file a bare number is in base units; for \
                     whole tokens, add the symbol.",
                    amount(largest)
                ),
            );
        }
        if let Some(per_tx) = limits.per_tx.cap().filter(|per_tx| *per_tx > largest) {
            self.note(
                "cap_never_reached",
                format!(
                    "{} at a time can't be reached: another limit stops at {}.",
                    amount(per_tx),
                    amount(largest)
                ),
            );
        }
        if let Some(ask_from) = limits.ask_from.filter(|ask_from| *ask_from > largest) {
            self.note(
                "never_asks",
                format!(
                    "The agent will never ask: it asks from {}, but can spend at most {} at a time.",
                    amount(ask_from),
                    amount(largest)
                ),
            );
        }
    }

    fn trading(&mut self, policy: &Policy, catalog: &Catalog) {
        let network = &catalog.name;
        let listed = |address, kind| catalog.venues.iter().any(|v| v.address == address && v.kind == kind);
        for venue in policy.venues.iter().filter(|venue| !listed(venue.address, venue.kind)) {
            self.insist(
                "protocol_unlisted",
                format!(
                    "{network} doesn't list the protocol at {}. If it is not genuine, it can keep what the agent \
                     sends it.",
                    venue.address
                ),
            );
        }
        if !policy.trades() {
            return;
        }
        let Limit::Capped(bps) = policy.max_slippage_bps else {
            return self.insist(
                "no_price_floor",
                "With no price floor the agent can trade at any price, so the whole daily limit can be lost.",
            );
        };
        if bps > WIDE_SLIPPAGE_BPS {
            self.insist(
                "wide_price_floor",
                format!("Every trade may lose {}% of its value.", number::percent(bps)),
            );
        } else if bps == 0 {
            self.note(
                "tight_price_floor",
                "The price floor leaves no room for a pool's fee, so most trades will fail.",
            );
        }
        for limits in &policy.assets {
            let symbol = &limits.asset.symbol;
            let preset = catalog.feed(limits.asset.address).map(|feed| feed.address);
            match limits.market_feed() {
                None => self.note("no_feed", format!("{symbol} has no price feed, so trades in it are denied.")),
                Some(feed) if Some(feed.address) != preset => self.insist(
                    "feed_unlisted",
                    format!(
                        "{network} doesn't list the feed at {}. Unless it gives the true price of {symbol} in US \
                         dollars, the price floor protects nothing.",
                        feed.address
                    ),
                ),
                Some(_) => {}
            }
        }
    }

    fn note(&mut self, code: &str, message: impl Into<String>) {
        self.0.push(Warning { code: code.into(), message: message.into(), must_acknowledge: false });
    }

    fn insist(&mut self, code: &str, message: impl Into<String>) {
        self.0.push(Warning { code: code.into(), message: message.into(), must_acknowledge: true });
    }
}

/// Whether two addresses share their first and last three characters, the least that a wallet shows.
pub fn look_alike(a: &Address, b: &Address) -> bool {
    let ends = |address: &Address| {
        let [first, second, .., next_to_last, last] = address.into_array();
        (first, second >> 4, next_to_last & 0xf, last)
    };
    a != b && !b.is_zero() && ends(a) == ends(b)
}
