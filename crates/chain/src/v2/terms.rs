//! Terms as version 2 stores them, and back. A kind of venue there is an adapter and an action.

use alloy::primitives::Address;

use super::known::{Kind, Known};
use crate::abi::v2::Hub;
use crate::{Terms, abi};

/// The two versions' bindings have a type each for it.
macro_rules! asset_limit {
    ($kind:path, $limit:expr) => {{
        let it = $limit;
        $kind {
            asset: it.asset,
            maxPerTx: it.maxPerTx,
            maxDaily: it.maxDaily,
            maxTotal: it.maxTotal,
            askFrom: it.askFrom,
            maxTxCount: it.maxTxCount,
            feed: it.feed,
            feedMaxAge: it.feedMaxAge,
        }
    }};
}

impl Known {
    pub(crate) fn permission(&self, terms: &Terms) -> Hub::Permission {
        let base = &terms.base;
        Hub::Permission {
            pays: base.actions & 1 == 1,
            assets: base.assets.iter().map(|limit| asset_limit!(Hub::AssetLimit, limit)).collect(),
            anyRecipient: base.anyRecipient,
            recipients: base.recipients.clone(),
            venues: base.venues.iter().map(|venue| self.venue_of(venue.target, venue.kind)).collect(),
            budgets: terms.budgets.clone(),
            maxSlippageBps: base.maxSlippageBps,
            gasBudget: base.gasBudget,
            gasIsDaily: terms.gas_is_daily,
            validUntil: base.validUntil,
            activeFrom: base.activeFrom,
            activeUntil: base.activeUntil,
        }
    }

    /// A venue with an adapter that isn't ours has no kind, and so no policy.
    pub(crate) fn terms(&self, permission: Hub::Permission) -> Terms {
        let venue = |venue: &Hub::Venue| {
            let mut adapters = self.all(Kind::Adapter, 0);
            let entry = adapters.find(|it| (it.partner, it.detail) == (venue.adapter, venue.action as u64));
            let kind = entry.and_then(|entry| abi::VenueKind::try_from(*entry.target.last()?).ok());
            abi::Venue { target: venue.target, kind: kind.unwrap_or(abi::VenueKind::__Invalid) }
        };
        let actions = permission.venues.iter().map(|venue| 2_u8.wrapping_shl(venue.action as u32));
        let base = abi::Permission {
            actions: actions.fold(u8::from(permission.pays), |all, action| all | action),
            assets: permission.assets.iter().map(|limit| asset_limit!(abi::AssetLimit, limit)).collect(),
            anyRecipient: permission.anyRecipient,
            venues: permission.venues.iter().map(venue).collect(),
            recipients: permission.recipients,
            maxSlippageBps: permission.maxSlippageBps,
            gasBudget: permission.gasBudget,
            validUntil: permission.validUntil,
            activeFrom: permission.activeFrom,
            activeUntil: permission.activeUntil,
        };
        Terms { base, budgets: permission.budgets, gas_is_daily: permission.gasIsDaily }
    }

    pub(super) fn venue_of(&self, target: Address, kind: abi::VenueKind) -> Hub::Venue {
        let entry = self.find(Kind::Adapter, 0, Address::with_last_byte(kind as u8));
        let action = entry.and_then(|entry| Hub::Action::try_from(u8::try_from(entry.detail).ok()?).ok());
        Hub::Venue {
            target,
            adapter: entry.map(|entry| entry.partner).unwrap_or_default(),
            action: action.unwrap_or(Hub::Action::__Invalid),
        }
    }
}
