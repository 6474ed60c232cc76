//! What a network offers: its tokens, their price feeds, and its venues.

use aegis_codes::Code;
use alloy_primitives::{Address, U256};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::address::{is_address_like, parse_address};
use crate::amount::{Amount, Asset};
use crate::error::{Result, quoted, refuse};
use crate::policy::Action;
use crate::secret::refuse_secret;

/// The names that a policy may use on one network.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Catalog {
    pub name: String,
    pub chain_id: u64,
    pub native: Asset,
    #[serde(default)]
    pub native_feed: Option<Feed>,
    /// A token that shares one balance with the native coin, as USDC does on Arc.
    #[serde(default)]
    pub native_twin: Option<Address>,
    #[serde(default)]
    pub tokens: Vec<Token>,
    #[serde(default)]
    pub venues: Vec<Venue>,
    /// Tokens known only by their own word; see [`Catalog::with_token`].
    #[serde(skip)]
    pub looked_up: Vec<Asset>,
}

/// A token that the network's preset vouches for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub asset: Asset,
    #[serde(default)]
    pub feed: Option<Feed>,
    #[serde(default)]
    pub stablecoin: bool,
}

/// A Chainlink-style feed of an asset's price in US dollars.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Feed {
    pub address: Address,
    /// Seconds after which a price is stale, and trades are denied.
    pub max_age: u32,
}

/// A protocol's contract that an agent may be allowed to call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Venue {
    /// Its name in a policy file.
    pub id: String,
    pub label: String,
    pub kind: VenueKind,
    pub address: Address,
}

/// Which protocol a venue speaks, and so which calls the account recognises there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum VenueKind {
    Weth,
    UniswapV3Router,
    UniswapV3Router02,
    PancakeV3Router,
    UniswapV3Positions,
    AaveV3Pool,
}

impl VenueKind {
    pub(crate) const ALL: [Self; 6] = [
        Self::Weth,
        Self::UniswapV3Router,
        Self::UniswapV3Router02,
        Self::PancakeV3Router,
        Self::UniswapV3Positions,
        Self::AaveV3Pool,
    ];

    /// What an agent does at such a venue.
    pub fn action(self) -> Action {
        match self {
            Self::Weth => Action::Wrap,
            Self::UniswapV3Router | Self::UniswapV3Router02 | Self::PancakeV3Router => Action::Swap,
            Self::UniswapV3Positions => Action::Liquidity,
            Self::AaveV3Pool => Action::Lend,
        }
    }

    /// As in a policy file.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Weth => "weth",
            Self::UniswapV3Router => "uniswapV3Router",
            Self::UniswapV3Router02 => "uniswapV3Router02",
            Self::PancakeV3Router => "pancakeV3Router",
            Self::UniswapV3Positions => "uniswapV3Positions",
            Self::AaveV3Pool => "aaveV3Pool",
        }
    }

    /// The calls that the account recognises there, in words.
    pub fn recognises(self) -> &'static str {
        match self {
            Self::Weth => "wrap and unwrap",
            Self::UniswapV3Router | Self::UniswapV3Router02 | Self::PancakeV3Router => {
                "swaps through one pool or several"
            }
            Self::UniswapV3Positions => "mint, increase, decrease, collect and burn positions",
            Self::AaveV3Pool => "supply and withdraw",
        }
    }
}

impl Catalog {
    /// A network whose coin is ETH, with no tokens or venues.
    pub fn bare(name: impl Into<String>, chain_id: u64) -> Self {
        Self {
            name: name.into(),
            chain_id,
            native: Asset { address: Address::ZERO, symbol: "ETH".into(), decimals: 18 },
            native_feed: None,
            native_twin: None,
            tokens: Vec::new(),
            venues: Vec::new(),
            looked_up: Vec::new(),
        }
    }

    /// Adds a token that the caller looked up on chain. It can never take a preset token's name.
    #[must_use]
    pub fn with_token(mut self, asset: Asset) -> Self {
        if self.asset(asset.address).is_none() {
            self.looked_up.push(asset);
        }
        self
    }

    /// The asset at an address; zero is the native coin.
    pub fn asset(&self, address: Address) -> Option<&Asset> {
        self.preset_assets().chain(&self.looked_up).find(|asset| asset.address == address)
    }

    /// The asset that `native`, a symbol or an address names.
    pub fn find_asset(&self, text: &str) -> Result<&Asset> {
        refuse_secret(text)?;
        let text = text.trim();
        // The agent's tools write the native coin as the zero address.
        if text.eq_ignore_ascii_case("native") || text.parse() == Ok(Address::ZERO) {
            return Ok(&self.native);
        }
        if is_address_like(text) {
            let address = parse_address(text, self)?;
            return match self.asset(address) {
                Some(asset) => Ok(asset),
                None => refuse(
                    Code::UnknownAsset,
                    format!(
                        "No token is known at {address} on {}. Check the address and network.",
                        self.name
                    ),
                ),
            };
        }
        let named = |asset: &&Asset| asset.symbol.eq_ignore_ascii_case(text);
        let mut unlisted = self.looked_up.iter().filter(named);
        match (self.preset_assets().find(named), unlisted.next(), unlisted.next()) {
            (Some(asset), ..) | (None, Some(asset), None) => Ok(asset),
            (None, Some(_), Some(_)) => refuse(
                Code::AssetAmbiguous,
                format!("Several tokens call themselves {}. Give the address.", quoted(text)),
            ),
            (None, None, _) => {
                let known: Vec<_> = self.preset_assets().map(|asset| self.name_of(asset)).collect();
                refuse(
                    Code::UnknownAsset,
                    format!(
                        "{} is not an asset that {} lists. Use {}, or a token's address.",
                        quoted(text),
                        self.name,
                        known.join(", ")
                    ),
                )
            }
        }
    }

    /// The venue at an address, under its preset name if it has one.
    pub fn venue(&self, kind: VenueKind, address: Address) -> Venue {
        let listed = self.venues.iter().find(|venue| venue.address == address && venue.kind == kind);
        listed.cloned().unwrap_or_else(|| Venue {
            id: address.to_string(),
            label: format!("the contract {address}"),
            kind,
            address,
        })
    }

    /// The venue that a preset's id names, or an address and its kind.
    pub(crate) fn find_venue(&self, text: &str, kind: Option<VenueKind>) -> Result<Venue> {
        refuse_secret(text)?;
        let text = text.trim();
        let address = is_address_like(text).then(|| parse_address(text, self)).transpose()?;
        let listed =
            self.venues.iter().find(|v| v.id.eq_ignore_ascii_case(text) || Some(v.address) == address);
        match (listed, address, kind) {
            (Some(venue), _, Some(kind)) if kind != venue.kind => refuse(
                Code::ProtocolKindMismatch,
                format!("{} is of the kind {}, not {}.", venue.label, venue.kind.name(), kind.name()),
            ),
            (Some(venue), ..) => Ok(venue.clone()),
            (None, Some(address), Some(kind)) => Ok(self.venue(kind, address)),
            (None, Some(address), None) => refuse(
                Code::ProtocolKindMissing,
                format!(
                    "{} lists no protocol at {address}, so give its kind too: {}.",
                    self.name,
                    VenueKind::ALL.map(VenueKind::name).join(", ")
                ),
            ),
            (None, None, _) => {
                let known: String = self.venues.iter().map(|venue| format!("{}, ", venue.id)).collect();
                refuse(
                    Code::UnknownProtocol,
                    format!(
                        "{} is not a protocol that {} lists. Use {known}{}a contract's address and kind.",
                        quoted(text),
                        self.name,
                        if known.is_empty() { "" } else { "or " },
                    ),
                )
            }
        }
    }

    /// The preset's price feed for an asset.
    pub(crate) fn feed(&self, asset: Address) -> Option<Feed> {
        if asset.is_zero() {
            return self.native_feed;
        }
        self.tokens.iter().find(|token| token.asset.address == asset)?.feed
    }

    /// Tokens come first: where the coin has a token's symbol, the symbol means the token.
    pub(crate) fn preset_assets(&self) -> impl Iterator<Item = &Asset> {
        self.tokens.iter().map(|token| &token.asset).chain([&self.native])
    }

    /// How a file or a form names the asset, so that [`Catalog::find_asset`] finds it again.
    pub(crate) fn name_of(&self, asset: &Asset) -> String {
        let by_symbol = self.preset_assets().find(|other| other.symbol.eq_ignore_ascii_case(&asset.symbol));
        match by_symbol {
            Some(other) if other.address == asset.address => asset.symbol.clone(),
            _ if asset.is_native() => "native".into(),
            _ => asset.address.to_string(),
        }
    }

    /// The bundler route's gas budget unless the owner sets one: 0.005 ETH, or 5 of a dollar coin.
    pub fn default_gas_budget(&self) -> Amount {
        let in_dollars = self.native.symbol.contains("USD");
        let exponent = self.native.decimals.saturating_sub(if in_dollars { 0 } else { 3 });
        let unit = U256::from(10).saturating_pow(U256::from(exponent));
        self.native.amount(unit.saturating_mul(U256::from(5)))
    }
}
