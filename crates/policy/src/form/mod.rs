//! The wizard's form: every field as it was typed.
//!
//! Blank is nothing and nobody. Unlimited, anyone and no price floor are separate switches. A field
//! that the chosen actions or route have no use for keeps its text, and is not read.

mod budgets;
mod read;
mod roles;

use alloy_primitives::Address;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use budgets::{BudgetForm, PermissionForm};
pub use read::{Echo, FieldError, FormCheck};
pub use roles::Role;

use crate::amount::Limit;
use crate::catalog::{Catalog, Feed, VenueKind};
use crate::file::distinct_addresses;
use crate::number;
use crate::policy::{Action, AssetLimits, DEFAULT_SLIPPAGE_BPS, MAX_ASSETS, Policy, Recipients};
use crate::secret::looks_secret;
use crate::time::{duration_in_words, time_of_day};

/// A policy as the owner is typing it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PolicyForm {
    pub actions: Vec<Action>,
    pub assets: Vec<AssetForm>,
    /// Whether the agent may pay any address, whatever `recipients` holds.
    pub anyone: bool,
    /// A pasted list of addresses.
    pub recipients: String,
    pub venues: Vec<VenueForm>,
    /// In percent.
    pub max_slippage: String,
    pub no_price_floor: bool,
    /// Read on the bundler route only.
    pub gas_budget: String,
    /// Whether `activeFrom` and `activeUntil`, which are in UTC, apply.
    pub limit_hours: bool,
    pub active_from: String,
    pub active_until: String,
    pub expiry: String,
}

/// One asset's limits, in whole tokens.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AssetForm {
    /// A symbol, `native`, or a token's address.
    pub asset: String,
    pub per_tx: CapForm,
    pub daily: CapForm,
    pub total: CapForm,
    pub tx_count: CapForm,
    /// Whether `askFrom` applies.
    pub ask_first: bool,
    pub ask_from: String,
    /// A price feed's address; blank is the network's own.
    pub feed: String,
    pub feed_max_age: String,
}

/// A cap. Blank is nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CapForm {
    pub text: String,
    pub unlimited: bool,
}

/// A protocol that the agent may call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct VenueForm {
    /// A preset's id, or a contract's address.
    pub venue: String,
    /// Needed only for an address that the network doesn't list.
    pub kind: Option<VenueKind>,
}

impl PolicyForm {
    /// The form that reads back as this policy.
    pub fn from_policy(policy: &Policy, catalog: &Catalog) -> Self {
        let venues = policy.venues.iter().map(|venue| match catalog.venues.contains(venue) {
            true => VenueForm { venue: venue.id.clone(), kind: None },
            false => VenueForm { venue: venue.address.to_string(), kind: Some(venue.kind) },
        });
        let recipients: Vec<_> = policy.recipients.listed().iter().map(Address::to_string).collect();
        let gas_budget = Some(policy.gas_budget.clone()).filter(|budget| !budget.units.is_zero());
        Self {
            actions: policy.actions.iter().copied().collect(),
            assets: policy.assets.iter().map(|limits| AssetForm::from_limits(limits, catalog)).collect(),
            anyone: policy.recipients == Recipients::Anyone,
            recipients: recipients.join("\n"),
            venues: venues.collect(),
            max_slippage: number::percent(policy.max_slippage_bps.cap().unwrap_or(DEFAULT_SLIPPAGE_BPS)),
            no_price_floor: policy.max_slippage_bps == Limit::Unlimited,
            gas_budget: gas_budget.unwrap_or_else(|| catalog.default_gas_budget()).plain(),
            limit_hours: policy.active_hours.is_some(),
            active_from: policy.active_hours.map(|hours| time_of_day(hours.from)).unwrap_or_default(),
            active_until: policy.active_hours.map(|hours| time_of_day(hours.until)).unwrap_or_default(),
            expiry: policy.valid_until.to_string(),
        }
    }

    /// The assets that the form names by address, each once.
    pub fn token_addresses(&self) -> Vec<Address> {
        distinct_addresses(self.assets.iter().take(MAX_ASSETS).map(|row| row.asset.as_str()))
    }

    /// The form with anything like a private key or a seed phrase taken out, fit to be saved as a draft.
    #[must_use]
    pub fn without_secrets(&self) -> Self {
        let mut form = self.clone();
        // One key pasted into a long list should not cost the rest of it.
        if looks_secret(&form.recipients) {
            let has_address = |line: &&str| line.contains("0x") && !looks_secret(line);
            form.recipients = self.recipients.lines().filter(has_address).collect::<Vec<_>>().join("\n");
        }
        let rows = form.assets.iter_mut().flat_map(|row| {
            let caps = [&mut row.per_tx, &mut row.daily, &mut row.total, &mut row.tx_count];
            let others = [&mut row.asset, &mut row.ask_from, &mut row.feed, &mut row.feed_max_age];
            caps.map(|cap| &mut cap.text).into_iter().chain(others)
        });
        let fields = [
            &mut form.recipients,
            &mut form.max_slippage,
            &mut form.gas_budget,
            &mut form.active_from,
            &mut form.active_until,
            &mut form.expiry,
        ];
        let texts = rows.chain(form.venues.iter_mut().map(|row| &mut row.venue)).chain(fields);
        texts.filter(|text| looks_secret(text)).for_each(String::clear);
        form
    }
}

impl AssetForm {
    /// A new row. Nothing can leave until its caps per transaction and per day are filled in.
    pub fn new(asset: impl Into<String>) -> Self {
        let unlimited = CapForm { text: String::new(), unlimited: true };
        Self { asset: asset.into(), total: unlimited.clone(), tx_count: unlimited, ..Self::default() }
    }

    fn from_limits(limits: &AssetLimits, catalog: &Catalog) -> Self {
        let amount = |units| number::plain(units, limits.asset.decimals);
        let own_feed = limits
            .feed
            .filter(|feed| *feed != Feed::ONE_DOLLAR && catalog.feed(limits.asset.address) != Some(*feed));
        Self {
            asset: catalog.name_of(&limits.asset),
            per_tx: limits.per_tx.map(amount).into(),
            daily: limits.daily.map(amount).into(),
            total: limits.total.map(amount).into(),
            tx_count: limits.tx_count.map(|count| count.to_string()).into(),
            ask_first: limits.ask_from.is_some(),
            ask_from: limits.ask_from.map(amount).unwrap_or_default(),
            feed: own_feed.map(|feed| feed.address.to_string()).unwrap_or_default(),
            feed_max_age: own_feed.map(|feed| duration_in_words(feed.max_age)).unwrap_or_default(),
        }
    }
}

impl From<Limit<String>> for CapForm {
    fn from(limit: Limit<String>) -> Self {
        Self { unlimited: limit == Limit::Unlimited, text: limit.cap().unwrap_or_default() }
    }
}
