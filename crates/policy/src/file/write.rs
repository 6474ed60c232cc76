//! Writes a policy as a file.

use alloy_primitives::U256;
use serde_json::{Value, json};

use crate::amount::Limit;
use crate::catalog::Catalog;
use crate::policy::{AssetLimits, Policy, Recipients};
use crate::time::time_of_day;

impl Policy {
    /// JSON that reads back as this policy. What the preset lists goes by name, so that the file also
    /// serves on another network.
    pub fn to_file(&self, catalog: &Catalog) -> String {
        let protocols = self.venues.iter().map(|venue| match catalog.venues.contains(venue) {
            true => json!(venue.id),
            false => json!({ "address": venue.address.to_string(), "kind": venue.kind.name() }),
        });
        let recipients = match &self.recipients {
            Recipients::Anyone => json!("anyone"),
            Recipients::Only(list) if list.is_empty() => json!("nobody"),
            Recipients::Only(list) => list.iter().map(ToString::to_string).collect(),
        };
        let active_hours = self
            .active_hours
            .map(|hours| json!({ "from": time_of_day(hours.from), "until": time_of_day(hours.until) }));
        let constraints = object([
            ("assetLimits", Some(self.assets.iter().map(|limits| asset_limits(limits, catalog)).collect())),
            ("allowUnlistedAssets", Some(json!(false))),
            ("allowedRecipients", Some(recipients)),
            ("activeHours", active_hours),
            ("maxSlippageBps", self.trades().then(|| limit(self.max_slippage_bps, Value::from))),
            ("gasBudget", (!self.gas_budget.units.is_zero()).then(|| json!(self.gas_budget.plain()))),
        ]);
        let file = json!({
            "actions": self.actions,
            "assets": {
                "tokens": self.assets.iter().map(|limits| catalog.name_of(&limits.asset)).collect::<Value>(),
                "protocols": protocols.collect::<Value>(),
            },
            "constraints": constraints,
            "duration": { "validUntil": self.valid_until },
        });
        format!("{file:#}\n")
    }
}

fn asset_limits(limits: &AssetLimits, catalog: &Catalog) -> Value {
    let amount = |units: U256| json!(limits.asset.amount(units).plain());
    let own_feed = limits.feed.filter(|feed| catalog.feed(limits.asset.address) != Some(*feed));
    object([
        ("asset", Some(json!(catalog.name_of(&limits.asset)))),
        ("maxPerTx", Some(limit(limits.per_tx, amount))),
        ("maxDaily", Some(limit(limits.daily, amount))),
        ("maxTotal", limits.total.cap().map(|_| limit(limits.total, amount))),
        ("maxTxCount", limits.tx_count.cap().map(|_| limit(limits.tx_count, Value::from))),
        (
            "askFrom",
            limits.ask_from.map(|units| if units.is_zero() { json!("always") } else { amount(units) }),
        ),
        ("decimals", Some(json!(limits.asset.decimals))),
        ("feed", own_feed.map(|feed| json!({ "address": feed.address.to_string(), "maxAge": feed.max_age }))),
    ])
}

fn limit<T: Default + PartialEq>(limit: Limit<T>, write: impl FnOnce(T) -> Value) -> Value {
    match limit {
        Limit::Unlimited => json!("unlimited"),
        Limit::Capped(cap) if cap == T::default() => json!("nothing"),
        Limit::Capped(cap) => write(cap),
    }
}

fn object<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
