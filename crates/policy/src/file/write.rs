//! Writes a policy as a file.

use alloy_primitives::{Address, U256};
use serde_json::{Map, Value, json};

use crate::amount::Limit;
use crate::catalog::{Catalog, Feed};
use crate::permission::Permission;
use crate::policy::{AssetLimits, Policy, Recipients};
use crate::time::time_of_day;

impl Policy {
    /// JSON that reads back as this policy. What the preset lists goes by name, so that the file also
    /// serves on another network.
    pub fn to_file(&self, catalog: &Catalog) -> String {
        Permission::from(self.clone()).to_file(catalog)
    }
}

impl Permission {
    /// As [`Policy::to_file`], with the budgets and the payees' names.
    pub fn to_file(&self, catalog: &Catalog) -> String {
        let protocols = self.venues.iter().map(|venue| match catalog.venues.contains(venue) {
            true => json!(venue.id),
            false => json!({ "address": venue.address.to_string(), "kind": venue.kind.name() }),
        });
        let recipients = match &self.recipients {
            Recipients::Anyone => json!("anyone"),
            Recipients::Only(list) if list.is_empty() => json!("nobody"),
            Recipients::Only(list) => list.iter().map(|payee| self.payee_entry(*payee, catalog)).collect(),
        };
        let active_hours = self
            .active_hours
            .map(|hours| json!({ "from": time_of_day(hours.from), "until": time_of_day(hours.until) }));
        let assets = self.assets.iter().map(|limits| {
            let mut entry = asset_limits(limits, catalog);
            entry.extend(self.cap_entries(Some(limits.asset.address), None).unwrap_or_default());
            entry
        });
        let constraints = object([
            ("assetLimits", Some(assets.collect())),
            ("dollarLimits", self.cap_entries(None, None).map(Value::from)),
            ("allowUnlistedAssets", Some(json!(false))),
            ("allowedRecipients", Some(recipients)),
            ("activeHours", active_hours),
            ("maxSlippageBps", self.trades().then(|| limit(self.max_slippage_bps, Value::from))),
            ("gasBudget", self.plain_gas_budget().map(Value::from)),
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

    fn payee_entry(&self, payee: Address, catalog: &Catalog) -> Value {
        let limits = self.assets.iter().filter_map(|limits| {
            let mut entry = object([("asset", Some(json!(catalog.name_of(&limits.asset))))]);
            entry.extend(self.cap_entries(Some(limits.asset.address), Some(payee))?);
            Some(entry)
        });
        let limits: Vec<_> = limits.collect();
        let entry = object([
            ("address", Some(json!(payee.to_string()))),
            ("name", self.names().get(&payee).map(|name| json!(name))),
            ("limits", (!limits.is_empty()).then(|| json!(limits))),
            ("dollarLimits", self.cap_entries(None, Some(payee)).map(Value::from)),
        ]);
        if entry.len() == 1 { json!(payee.to_string()) } else { entry.into() }
    }

    fn cap_entries(&self, asset: Option<Address>, payee: Option<Address>) -> Option<Map<String, Value>> {
        let caps = self.budgets_of(asset, payee).map(|budget| {
            (budget.period.key().into(), limit(Limit::Capped(budget.cap), |_| json!(budget.plain())))
        });
        Some(caps.collect()).filter(|caps: &Map<_, _>| !caps.is_empty())
    }
}

fn asset_limits(limits: &AssetLimits, catalog: &Catalog) -> Map<String, Value> {
    let at_par = limits.feed == Some(Feed::ONE_DOLLAR);
    let amount = |units: U256| json!(limits.asset.amount(units).plain());
    let own_feed = limits.feed.filter(|feed| !at_par && catalog.feed(limits.asset.address) != Some(*feed));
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
        ("price", at_par.then(|| json!("$1"))),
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

fn object<const N: usize>(entries: [(&str, Option<Value>); N]) -> Map<String, Value> {
    entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}
