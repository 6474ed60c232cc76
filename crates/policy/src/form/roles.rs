//! Roles: starting points for the form.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AssetForm, PolicyForm, VenueForm};
use crate::catalog::{Catalog, Token, Venue};
use crate::number;
use crate::policy::{Action, DEFAULT_SLIPPAGE_BPS};
use crate::time::DEFAULT_EXPIRY;

/// What an agent is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Pays listed addresses in stablecoins, and can't trade.
    Payer,
    /// Trades on listed venues, and can't pay anyone.
    Trader,
    Custom,
}

impl Catalog {
    /// The roles for which this network has the tokens, venues and feeds.
    pub fn roles(&self) -> Vec<Role> {
        let can_trade = self.trading_pair().is_some() && self.exchanges().next().is_some();
        let roles =
            [(Role::Payer, self.stablecoin().is_some()), (Role::Trader, can_trade), (Role::Custom, true)];
        roles.into_iter().filter_map(|(role, offered)| offered.then_some(role)).collect()
    }

    fn stablecoin(&self) -> Option<&Token> {
        self.tokens.iter().find(|token| token.stablecoin)
    }

    fn trading_pair(&self) -> Option<(&Token, &Token)> {
        let priced =
            |stable| self.tokens.iter().find(|token| token.feed.is_some() && token.stablecoin == stable);
        priced(true).zip(priced(false))
    }

    fn exchanges(&self) -> impl Iterator<Item = &Venue> {
        self.venues.iter().filter(|venue| venue.kind.action() == Action::Swap)
    }
}

impl PolicyForm {
    /// A role's form, with small caps. A role that the network can't offer starts as Custom.
    pub fn for_role(role: Role, catalog: &Catalog) -> Self {
        let row = |token: &Token, per_tx: &str, daily: &str| {
            let mut row = AssetForm::new(catalog.name_of(&token.asset));
            row.per_tx.text = per_tx.into();
            row.daily.text = daily.into();
            row
        };
        let first_asset = catalog.stablecoin().map_or(&catalog.native, |token| &token.asset);
        let custom = Self {
            actions: vec![Action::Transfer],
            assets: vec![AssetForm::new(catalog.name_of(first_asset))],
            max_slippage: number::percent(DEFAULT_SLIPPAGE_BPS),
            gas_budget: catalog.default_gas_budget().plain(),
            expiry: DEFAULT_EXPIRY.into(),
            ..Self::default()
        };
        match (role, catalog.stablecoin(), catalog.trading_pair()) {
            (Role::Payer, Some(stablecoin), _) => {
                Self { assets: vec![row(stablecoin, "10", "30")], ..custom }
            }
            (Role::Trader, _, Some((stablecoin, other))) if catalog.roles().contains(&role) => Self {
                actions: vec![Action::Swap],
                assets: vec![row(stablecoin, "25", "100"), row(other, "0.01", "0.04")],
                venues: catalog
                    .exchanges()
                    .map(|venue| VenueForm { venue: venue.id.clone(), kind: None })
                    .collect(),
                ..custom
            },
            _ => custom,
        }
    }
}
