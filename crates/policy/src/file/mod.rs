//! The policy file: the format of `aegis init --policy-file`, with our additions.
//!
//! Reading has two steps, so that the caller can look unknown tokens up on chain between them.

mod budgets;
mod resolve;
mod write;

use aegis_codes::Code;
use alloy_primitives::Address;

use budgets::Additions;
pub use budgets::PermissionFile;

use crate::address::address_in;
use crate::error::{InputError, Result, refuse};
use crate::json::{self, Node, Object, Text};
use crate::policy::Route;
use crate::rules::{check_asset_count, check_venue_count};

const CONSTRAINTS: [&str; 6] =
    ["assetLimits", "allowUnlistedAssets", "allowedRecipients", "activeHours", "maxSlippageBps", "gasBudget"];
const ASSET_LIMITS: [&str; 8] =
    ["asset", "maxPerTx", "maxDaily", "maxTotal", "maxTxCount", "askFrom", "decimals", "feed"];

/// A policy file whose shape is right, and whose values are still to be read for a network.
#[derive(Debug, Clone)]
pub struct PolicyFile {
    actions: Vec<Text>,
    tokens: Option<Vec<Text>>,
    protocols: Vec<ProtocolEntry>,
    limits: Vec<LimitsEntry>,
    recipients: Option<RecipientsEntry>,
    active_hours: Option<(Text, Text)>,
    max_slippage_bps: Option<Text>,
    gas_budget: Option<Text>,
    valid_until: Option<Text>,
}

#[derive(Debug, Clone)]
struct ProtocolEntry {
    name: Text,
    kind: Option<Text>,
}

#[derive(Debug, Clone)]
struct LimitsEntry {
    asset: Text,
    per_tx: Text,
    daily: Text,
    total: Option<Text>,
    tx_count: Option<Text>,
    ask_from: Option<Text>,
    decimals: Option<Text>,
    /// Its address and maximum age.
    feed: Option<(Text, Text)>,
}

#[derive(Debug, Clone)]
enum RecipientsEntry {
    Word(Text),
    List(Vec<Text>),
}

impl PolicyFile {
    /// Checks the file's size, syntax and keys. Those that only a [`PermissionFile`] has are refused.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::parse_with(bytes, None)
    }

    fn parse_with(bytes: &[u8], mut additions: Option<&mut Additions>) -> Result<Self> {
        let mut root = json::parse(bytes)?.object(&["actions", "assets", "constraints", "duration"])?;
        let mut assets = section(&mut root, "assets", &["tokens", "protocols"])?;
        let mut duration = section(&mut root, "duration", &["validUntil"])?;
        let added: &[&str] = if additions.is_some() { &["dollarLimits"] } else { &[] };
        let mut constraints = root.required("constraints")?.object(&[&CONSTRAINTS, added].concat())?;
        if let Some(additions) = &mut additions {
            additions.dollars(&mut constraints, None)?;
        }

        if constraints.optional("allowUnlistedAssets").map(Node::flag).transpose()? == Some(true) {
            return refuse(
                Code::UnenforceableLimit,
                "constraints.allowUnlistedAssets: The account never lets an asset with no limit leave. Set this \
                 to false, and list each asset in assetLimits.",
            );
        }
        let limits = constraints.required("assetLimits")?.list()?;
        check_asset_count(limits.len()).map_err(|error| error.at("constraints.assetLimits"))?;
        let protocols = assets.optional("protocols").map(Node::list).transpose()?.unwrap_or_default();
        check_venue_count(protocols.len()).map_err(|error| error.at("assets.protocols"))?;

        Ok(Self {
            actions: root.required("actions")?.texts()?,
            tokens: assets.optional("tokens").map(tokens).transpose()?,
            protocols: protocols.into_iter().map(protocol).collect::<Result<_>>()?,
            limits: limits
                .into_iter()
                .map(|node| asset_limits(node, additions.as_deref_mut()))
                .collect::<Result<_>>()?,
            recipients: constraints
                .optional("allowedRecipients")
                .map(|node| recipients(node, additions))
                .transpose()?,
            active_hours: constraints
                .optional("activeHours")
                .map(|n| pair(n, ["from", "until"]))
                .transpose()?,
            max_slippage_bps: constraints.optional_text("maxSlippageBps")?,
            gas_budget: constraints.optional_text("gasBudget")?,
            valid_until: duration.optional_text("validUntil")?,
        })
    }

    /// The assets that the file names by address, each once.
    pub fn token_addresses(&self) -> Vec<Address> {
        let names = self.limits.iter().map(|entry| &entry.asset).chain(self.tokens.iter().flatten());
        distinct_addresses(names.map(|name| name.text.as_str()))
    }

    /// The route to check the file for when none was chosen: only a bundler needs a gas budget.
    pub fn implied_route(&self) -> Route {
        if self.gas_budget.is_some() { Route::Bundler } else { Route::Direct }
    }
}

pub(crate) fn distinct_addresses<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Address> {
    let mut addresses: Vec<_> = names.filter_map(address_in).collect();
    addresses.sort_unstable();
    addresses.dedup();
    addresses
}

fn section(root: &mut Object, key: &str, keys: &[&str]) -> Result<Object> {
    root.optional(key).map_or_else(|| Ok(Object::default()), |node| node.object(keys))
}

fn pair(node: Node, keys: [&str; 2]) -> Result<(Text, Text)> {
    let mut object = node.object(&keys)?;
    let [first, second] = keys;
    Ok((object.required(first)?.text()?, object.required(second)?.text()?))
}

fn tokens(node: Node) -> Result<Vec<Text>> {
    let tokens = node.texts()?;
    if tokens.is_empty() {
        return refuse(
            Code::AmbiguousEmpty,
            "assets.tokens: An empty list means any token to some tools and none to others. List the assets, or \
             remove the key to use those of assetLimits.",
        );
    }
    check_asset_count(tokens.len()).map_err(|error| error.at("assets.tokens"))?;
    Ok(tokens)
}

fn protocol(node: Node) -> Result<ProtocolEntry> {
    if node.is_object() {
        let (name, kind) = pair(node, ["address", "kind"])?;
        return Ok(ProtocolEntry { name, kind: Some(kind) });
    }
    Ok(ProtocolEntry { name: node.text()?, kind: None })
}

fn asset_limits(node: Node, additions: Option<&mut Additions>) -> Result<LimitsEntry> {
    let added: &[&str] = if additions.is_some() { &budgets::ASSET_KEYS } else { &[] };
    let mut entry = node.object(&[&ASSET_LIMITS, added].concat())?;
    let asset = entry.required("asset").and_then(Node::text);
    let budgeted = match (additions, &asset) {
        (Some(additions), Ok(asset)) => additions.asset(&mut entry, asset)?,
        (Some(_), Err(error)) => return Err(error.clone()),
        (None, _) => false,
    };
    // An asset must be capped somehow, or be called unlimited in so many words.
    let mut cap = |key: &str| match entry.optional_text(key)? {
        Some(text) => Ok(text),
        None if budgeted => Ok(Text { path: key.into(), text: "unlimited".into() }),
        None => Err(entry.missing(key, "Give an amount, \"unlimited\" or \"nothing\".")),
    };
    Ok(LimitsEntry {
        per_tx: cap("maxPerTx")?,
        daily: cap("maxDaily")?,
        asset: asset?,
        total: entry.optional_text("maxTotal")?,
        tx_count: entry.optional_text("maxTxCount")?,
        ask_from: entry.optional_text("askFrom")?,
        decimals: entry.optional_text("decimals")?,
        feed: entry.optional("feed").map(|node| pair(node, ["address", "maxAge"])).transpose()?,
    })
}

fn recipients(node: Node, mut additions: Option<&mut Additions>) -> Result<RecipientsEntry> {
    if !node.is_list() {
        return node.text().map(RecipientsEntry::Word);
    }
    let addresses = node.list()?.into_iter().map(|node| match &mut additions {
        Some(additions) if node.is_object() => additions.payee(node),
        _ => node.text(),
    });
    let addresses = addresses.collect::<Result<Vec<_>>>()?;
    if addresses.is_empty() {
        return Err(empty_recipients().at("constraints.allowedRecipients"));
    }
    Ok(RecipientsEntry::List(addresses))
}

fn empty_recipients() -> InputError {
    InputError::new(
        Code::AmbiguousEmpty,
        "An empty list means anyone to some tools and nobody to others. Write \"anyone\" or \"nobody\", or list \
         addresses.",
    )
}
