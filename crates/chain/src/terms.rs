//! A policy as the contracts store it, and back.

use aegis_policy::{
    Action, ActiveHours, AssetLimits, Budget, Catalog, Feed, Limit, Period, Permission, Policy, Recipients,
    VenueKind,
};
use alloy::primitives::aliases::{U40, U96};
use alloy::primitives::{Address, B256, U256, keccak256};
use alloy::sol_types::SolValue;
use jiff::Timestamp;

use crate::abi::v2::Hub;
use crate::{Error, abi};

/// In the order of their bits.
const ACTIONS: [Action; 5] = [Action::Transfer, Action::Swap, Action::Wrap, Action::Liquidity, Action::Lend];
const VENUE_KINDS: [(VenueKind, abi::VenueKind); 6] = [
    (VenueKind::Weth, abi::VenueKind::Weth),
    (VenueKind::UniswapV3Router, abi::VenueKind::UniswapV3Router),
    (VenueKind::UniswapV3Router02, abi::VenueKind::UniswapV3Router02),
    (VenueKind::PancakeV3Router, abi::VenueKind::PancakeV3Router),
    (VenueKind::UniswapV3Positions, abi::VenueKind::UniswapV3Positions),
    (VenueKind::AaveV3Pool, abi::VenueKind::AaveV3Pool),
];
const NO_PRICE_FLOOR: u16 = 10_000;
/// As a budget's asset.
const DOLLARS: Address = Feed::ONE_DOLLAR.address;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Terms {
    /// All that version 1 has.
    pub(crate) base: abi::Permission,
    pub(crate) budgets: Vec<Hub::Budget>,
    pub(crate) gas_is_daily: bool,
}

impl From<abi::Permission> for Terms {
    fn from(base: abi::Permission) -> Self {
        Self { base, budgets: Vec::new(), gas_is_daily: false }
    }
}

impl Terms {
    /// With its budgets, which only version 2 can store.
    pub fn of_permission(permission: &Permission) -> Result<Self, Error> {
        let budgets = permission.budgets().iter().map(|budget| {
            Ok(Hub::Budget {
                asset: budget.asset.as_ref().map_or(DOLLARS, |asset| asset.address),
                payee: budget.payee.unwrap_or_default(),
                period: (budget.period as u8).try_into().map_err(|_| Error::Nonsense("a budget"))?,
                cap: store(Some(budget.cap))?,
            })
        });
        Ok(Self {
            budgets: budgets.collect::<Result<_, Error>>()?,
            gas_is_daily: permission.gas_is_daily(),
            ..Self::of(permission.policy())?
        })
    }

    /// The policy and its budgets, which keep their order. The catalog must have each of [`Terms::assets`].
    pub fn permission(&self, catalog: &Catalog) -> Result<Permission, Error> {
        let nonsense = || Error::Nonsense("a read of the limits");
        let budgets = self.budgets.iter().map(|budget| {
            let asset = match budget.asset {
                DOLLARS => None,
                asset => Some(catalog.asset(asset).ok_or(Error::NotAToken(asset))?.clone()),
            };
            let payee = Some(budget.payee).filter(|payee| !payee.is_zero());
            let period = *Period::ALL.get(budget.period as usize).ok_or_else(nonsense)?;
            Ok(Budget::new(asset, payee, period, U256::from(budget.cap)))
        });
        let budgets: Vec<_> = budgets.collect::<Result<_, Error>>()?;
        let permission = Permission::new(self.policy(catalog)?, budgets.clone()).ok();
        let permission = permission.map(|it| it.with_daily_gas(self.gas_is_daily));
        permission.filter(|it| it.budgets() == budgets).ok_or_else(nonsense)
    }

    /// The same in all but the expiry.
    #[must_use]
    pub fn until(mut self, valid_until: Timestamp) -> Self {
        self.base.validUntil = seconds(valid_until);
        self
    }

    /// With no budgets: see [`Terms::of_permission`].
    pub fn of(policy: &Policy) -> Result<Self, Error> {
        let assets = policy.assets.iter().map(|limits| {
            Ok(abi::AssetLimit {
                asset: limits.asset.address,
                maxPerTx: store(limits.per_tx.cap())?,
                maxDaily: store(limits.daily.cap())?,
                maxTotal: store(limits.total.cap())?,
                askFrom: store(limits.ask_from)?,
                maxTxCount: limits.tx_count.cap().unwrap_or(u32::MAX),
                feed: limits.feed.map_or(Address::ZERO, |feed| feed.address),
                feedMaxAge: limits.feed.map_or(0, |feed| feed.max_age),
            })
        });
        let venues = policy
            .venues
            .iter()
            .map(|venue| abi::Venue { target: venue.address, kind: stored_kind(venue.kind) });
        Ok(Self::from(abi::Permission {
            actions: (0..)
                .zip(ACTIONS)
                .map(|(bit, action)| u8::from(policy.actions.contains(&action)) << bit)
                .sum(),
            assets: assets.collect::<Result<_, Error>>()?,
            anyRecipient: policy.recipients == Recipients::Anyone,
            recipients: match &policy.recipients {
                Recipients::Anyone => Vec::new(),
                Recipients::Only(addresses) => addresses.clone(),
            },
            venues: venues.collect(),
            maxSlippageBps: policy.max_slippage_bps.cap().unwrap_or(NO_PRICE_FLOOR),
            gasBudget: store(Some(policy.gas_budget.units))?,
            validUntil: seconds(policy.valid_until),
            activeFrom: policy.active_hours.map_or(0, |hours| hours.from),
            activeUntil: policy.active_hours.map_or(0, |hours| hours.until),
        }))
    }

    /// Without the budgets: see [`Terms::permission`].
    pub fn policy(&self, catalog: &Catalog) -> Result<Policy, Error> {
        let terms = &self.base;
        let assets = terms.assets.iter().map(|limits| {
            Ok(AssetLimits {
                asset: catalog.asset(limits.asset).ok_or(Error::NotAToken(limits.asset))?.clone(),
                per_tx: load(limits.maxPerTx),
                daily: load(limits.maxDaily),
                total: load(limits.maxTotal),
                tx_count: capped_unless(limits.maxTxCount, u32::MAX),
                ask_from: load(limits.askFrom).cap(),
                feed: (!limits.feed.is_zero())
                    .then_some(Feed { address: limits.feed, max_age: limits.feedMaxAge }),
            })
        });
        let venues = terms.venues.iter().map(|venue| {
            let kind = kind_of(venue).ok_or(Error::Nonsense("a read of the limits"))?;
            Ok(catalog.venue(kind, venue.target))
        });
        let (from, until) = (terms.activeFrom, terms.activeUntil);
        Ok(Policy {
            actions: (0..)
                .zip(ACTIONS)
                .filter(|(bit, _)| terms.actions >> bit & 1 == 1)
                .map(|(_, it)| it)
                .collect(),
            assets: assets.collect::<Result<_, Error>>()?,
            recipients: if terms.anyRecipient {
                Recipients::Anyone
            } else {
                Recipients::Only(terms.recipients.clone())
            },
            venues: venues.collect::<Result<_, Error>>()?,
            max_slippage_bps: capped_unless(terms.maxSlippageBps, NO_PRICE_FLOOR),
            gas_budget: catalog.native.amount(U256::from(terms.gasBudget)),
            active_hours: ((from, until) != (0, 0)).then_some(ActiveHours { from, until }),
            valid_until: self.valid_until(),
        })
    }

    pub fn assets(&self) -> impl Iterator<Item = Address> + '_ {
        self.base.assets.iter().map(|limits| limits.asset)
    }

    pub(crate) fn venues(&self, kind: VenueKind) -> impl Iterator<Item = Address> + '_ {
        self.base.venues.iter().filter(move |venue| kind_of(venue) == Some(kind)).map(|venue| venue.target)
    }

    /// The last second at which the agent may act.
    pub fn valid_until(&self) -> Timestamp {
        timestamp(U256::from(self.base.validUntil))
    }

    pub fn gas_budget(&self) -> U256 {
        U256::from(self.base.gasBudget)
    }

    pub fn hash(&self) -> B256 {
        let later = (!self.budgets.is_empty() || self.gas_is_daily)
            .then(|| (self.budgets.clone(), self.gas_is_daily).abi_encode());
        keccak256([self.base.abi_encode(), later.unwrap_or_default()].concat())
    }
}

pub(crate) fn stored_kind(kind: VenueKind) -> abi::VenueKind {
    VENUE_KINDS
        .into_iter()
        .find(|(ours, _)| *ours == kind)
        .map_or(abi::VenueKind::__Invalid, |(_, stored)| stored)
}

fn kind_of(venue: &abi::Venue) -> Option<VenueKind> {
    VENUE_KINDS.into_iter().find(|(_, stored)| *stored == venue.kind).map(|(kind, _)| kind)
}

/// `None` is stored as the type's maximum, which no cap may therefore reach.
fn store(cap: Option<U256>) -> Result<U96, Error> {
    match cap {
        None => Ok(U96::MAX),
        Some(cap) if cap < U256::from(U96::MAX) => Ok(cap.to()),
        Some(cap) => Err(Error::Unsuitable(format!("{cap} base units is more than an account can store."))),
    }
}

fn load(stored: U96) -> Limit<U256> {
    capped_unless(stored, U96::MAX).map(U256::from)
}

fn capped_unless<T: PartialEq>(stored: T, unlimited: T) -> Limit<T> {
    if stored == unlimited { Limit::Unlimited } else { Limit::Capped(stored) }
}

/// Every `Timestamp` from 1970 on fits.
pub(crate) fn seconds(time: Timestamp) -> U40 {
    U40::saturating_from(time.as_second().max(0))
}

pub(crate) fn timestamp(seconds: U256) -> Timestamp {
    Timestamp::from_second(seconds.saturating_to()).unwrap_or(Timestamp::MAX)
}
