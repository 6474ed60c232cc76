//! The table of what was known at release, as contracts/src/lib/Known.sol reads it.

use alloy::primitives::{Address, U256};

use crate::abi::v2::Hub;
use crate::{Contracts, Terms};

/// As a feed, it means that the asset counts as one dollar. As a budget's asset, it means all of them together.
pub(crate) const DOLLAR: Address = Address::with_last_byte(1);
/// Stands in a venue's action for a feed.
pub(super) const PRICES: u8 = 4;
const ENTRY_BYTES: usize = 96;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Chain,
    Asset,
    Feed,
    Venue,
    Adapter = 5,
}

#[derive(Debug, Eq, PartialEq)]
pub(super) struct Entry {
    kind: u8,
    chain_id: u64,
    pub(super) target: Address,
    pub(super) partner: Address,
    pub(super) detail: u64,
    pub(super) name: String,
}

#[derive(Debug, Eq, PartialEq)]
pub(crate) struct Known(Vec<Entry>);

/// A venue or a feed that has no name on a device. A permission can rest on it 48 hours after the owner trusts it.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct UnknownCode(pub(crate) Hub::Code);

impl UnknownCode {
    pub fn address(&self) -> Address {
        self.0.target
    }

    pub fn is_feed(&self) -> bool {
        self.0.action == PRICES
    }
}

impl Known {
    pub(super) fn read(code: &[u8]) -> Self {
        let entry = |bytes: &[u8]| {
            let number = |range| Some(U256::try_from_be_slice(bytes.get(range)?)?.saturating_to());
            Some(Entry {
                kind: *bytes.first()?,
                chain_id: number(1..12)?,
                target: bytes.get(12..32)?.try_into().ok()?,
                partner: bytes.get(32..52)?.try_into().ok()?,
                detail: number(52..64)?,
                name: String::from_utf8_lossy(bytes.get(64..)?).trim_end_matches('\0').into(),
            })
        };
        Self(code.get(1..).unwrap_or_default().chunks_exact(ENTRY_BYTES).filter_map(entry).collect())
    }

    /// Adapters are for chain zero.
    pub(super) fn all(&self, kind: Kind, chain_id: u64) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| (entry.kind, entry.chain_id) == (kind as u8, chain_id))
    }

    pub(super) fn find(&self, kind: Kind, chain_id: u64, target: Address) -> Option<&Entry> {
        self.all(kind, chain_id).find(|entry| entry.target == target)
    }

    pub(super) fn feed(&self, chain_id: u64, feed: Address, asset: Address) -> Option<&Entry> {
        self.all(Kind::Feed, chain_id).find(|entry| (entry.target, entry.partner) == (feed, asset))
    }

    pub(super) fn venue(&self, chain_id: u64, venue: &Hub::Code) -> Option<&Entry> {
        let mut venues = self.all(Kind::Venue, chain_id);
        let entry = venues.find(|entry| (entry.target, entry.partner) == (venue.target, venue.partner));
        entry.filter(|entry| entry.detail == u64::from(venue.action))
    }
}

impl Contracts {
    /// What `terms` rest on that is neither known on this chain nor in the `earlier` ones. Version 1 takes anything.
    pub fn unknown_code(&self, chain_id: u64, terms: &Terms, earlier: Option<&Terms>) -> Vec<UnknownCode> {
        let Some(known) = self.parts().map(|parts| &parts.known) else { return Vec::new() };
        let codes = |terms: &Terms| {
            let permission = known.permission(terms);
            let priced = permission.assets.iter().filter(|limit| limit.feed > DOLLAR);
            let feeds = priced.map(|it| Hub::Code { target: it.feed, partner: it.asset, action: PRICES });
            permission.venues.iter().map(code_of).chain(feeds).collect::<Vec<_>>()
        };
        let is_known = |code: &Hub::Code| match code.action {
            PRICES => known.feed(chain_id, code.target, code.partner).is_some(),
            _ => known.venue(chain_id, code).is_some(),
        };
        let earlier = earlier.map(codes).unwrap_or_default();
        codes(terms)
            .into_iter()
            .filter(|code| !is_known(code) && !earlier.contains(code))
            .map(UnknownCode)
            .collect()
    }
}

pub(super) fn code_of(venue: &Hub::Venue) -> Hub::Code {
    Hub::Code { target: venue.target, partner: venue.adapter, action: venue.action as u8 }
}

#[cfg(test)]
mod tests {
    use aegis_policy::Catalog;

    use super::*;
    use crate::{Deployment, Network};

    fn assert_knows(practice: bool, catalog: &Catalog) {
        let contracts = Deployment::second(practice).contracts().unwrap();
        let (known, chain_id) = (&contracts.parts().unwrap().known, catalog.chain_id);
        assert!(known.find(Kind::Chain, chain_id, Address::ZERO).is_some(), "{}", catalog.name);
        let tokens = catalog.tokens.iter().map(|token| (&token.asset, token.feed));
        for (asset, feed) in tokens.chain([(&catalog.native, catalog.native_feed)]) {
            let entry = known.find(Kind::Asset, chain_id, asset.address).unwrap();
            assert!(
                entry.name.ends_with(&asset.symbol) && entry.detail == u64::from(asset.decimals),
                "{entry:?}"
            );
            let age = feed.map(|feed| known.feed(chain_id, feed.address, asset.address).unwrap().detail);
            assert_eq!(age, feed.map(|feed| feed.max_age.into()));
        }
        for venue in &catalog.venues {
            let code = code_of(&known.venue_of(venue.address, crate::terms::stored_kind(venue.kind)));
            assert_eq!(known.venue(chain_id, &code).unwrap().name, venue.label);
        }
    }

    #[test]
    fn the_contracts_know_all_that_the_presets_and_the_practice_network_list() {
        Network::presets().unwrap().iter().for_each(|network| assert_knows(false, &network.catalog));
        assert_knows(true, &aegis_practice::catalog());
    }
}
