//! Questions to contracts and servers that aren't ours: tokens, feeds, venues and bundlers.

use aegis_policy::{Asset, Feed, Venue, VenueKind};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use alloy::sol_types::SolCall;
use futures_util::future::try_join_all;

use crate::abi::{AavePool, Erc20, PriceFeed, SymbolCall, UniswapPeriphery};
use crate::rpc::NO_PARAMS;
use crate::{Call, ENTRY_POINT, Endpoint, Error, Rpc, Terms};

/// Anyone can send an account positions. More than this wait for the next withdrawal.
const POSITIONS_PER_WITHDRAWAL: usize = 50;

/// What an account holds at its venues.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    /// Tokens that stand for what it has wrapped or lent.
    pub receipt_tokens: Vec<Address>,
    /// Liquidity positions, by their manager.
    pub nfts: Vec<(Address, Vec<U256>)>,
}

impl Rpc {
    /// No code at all passes: that is for the caller to judge.
    pub async fn check_code(&self, name: &str, address: Address, expected: B256) -> Result<(), Error> {
        if self.code_hash(address, BlockId::latest()).await?.is_none_or(|hash| hash == expected) {
            return Ok(());
        }
        Err(Error::UnexpectedCode { name: name.into(), address })
    }

    /// A token's own account of itself.
    pub async fn token(&self, address: Address) -> Result<Asset, Error> {
        let (decimals, symbol) =
            tokio::try_join!(self.probe(address, &Erc20::decimalsCall {}), self.probe(address, &SymbolCall))?;
        let decimals = decimals.ok_or(Error::NotAToken(address))?;
        Asset::from_chain(address, &symbol.unwrap_or_default(), decimals)
            .map_err(|error| Error::Unsuitable(error.to_string()))
    }

    pub async fn holding(&self, holder: Address, asset: Address) -> Result<U256, Error> {
        if asset.is_zero() {
            return self.balance(holder, BlockId::latest()).await;
        }
        self.probe(asset, &Erc20::balanceOfCall { holder }).await?.ok_or(Error::NotAToken(asset))
    }

    /// Whether `token` would revert if `holder` sent that much of it to `to`.
    pub async fn refuses_transfer(
        &self,
        token: Address,
        holder: Address,
        to: Address,
        amount: U256,
    ) -> Result<bool, Error> {
        let call = Call {
            to: token,
            value: U256::ZERO,
            data: Erc20::transferCall { to, amount }.abi_encode().into(),
        };
        match self.estimate(holder, &call, BlockId::latest(), Default::default()).await {
            Err(Error::Reverted { .. }) => Ok(true),
            estimate => estimate.map(|_| false),
        }
    }

    /// Checks that the token at a preset's address is the one that the preset describes.
    pub async fn check_token(&self, expected: &Asset) -> Result<(), Error> {
        let found = self.token(expected.address).await?;
        if found.decimals == expected.decimals && found.symbol.eq_ignore_ascii_case(&expected.symbol) {
            return Ok(());
        }
        Err(Error::Unsuitable(format!(
            "{} should be {} with {} decimals, but the chain says {} with {}.",
            expected.address, expected.symbol, expected.decimals, found.symbol, found.decimals
        )))
    }

    pub async fn check_feed(&self, feed: Feed) -> Result<(), Error> {
        let unusable =
            |why: String| Err(Error::Unsuitable(format!("The price feed {} {why}.", feed.address)));
        let (round, head) =
            tokio::try_join!(self.probe(feed.address, &PriceFeed::latestRoundDataCall {}), self.head())?;
        let Some(round) = round else {
            return unusable("doesn't answer".into());
        };
        let age = head.timestamp.saturating_sub(round.updatedAt);
        if !round.answer.is_positive() {
            unusable("has no price".into())
        } else if age > U256::from(feed.max_age) {
            unusable(format!("is {age} seconds old, where {} are allowed", feed.max_age))
        } else {
            Ok(())
        }
    }

    /// Checks that a venue answers as its kind does. That catches a wrong address, not an impostor.
    pub async fn check_venue(&self, venue: &Venue) -> Result<(), Error> {
        let answers = match venue.kind {
            VenueKind::Weth => self.probe(venue.address, &Erc20::decimalsCall {}).await? == Some(18),
            VenueKind::AaveV3Pool => {
                self.probe(venue.address, &AavePool::getReservesListCall {}).await?.is_some()
            }
            _ => self.probe(venue.address, &UniswapPeriphery::factoryCall {}).await?.is_some(),
        };
        let complaint = || format!("{} doesn't answer as it should at {}.", venue.label, venue.address);
        answers.then_some(()).ok_or_else(|| Error::Unsuitable(complaint()))
    }

    /// Checks for `web3_sha3`, without which the agent's MCP server can't read an account.
    pub async fn check_hashing(&self) -> Result<(), Error> {
        match self.request::<_, B256>("web3_sha3", (Bytes::new(),)).await {
            Ok(hash) if hash == keccak256([]) => Ok(()),
            Ok(_) | Err(Error::Refused { .. } | Error::Unsupported { .. } | Error::Nonsense(_)) => {
                Err(Error::Unsuitable(
                    "The agent's RPC doesn't offer web3_sha3, which the agent's MCP server needs.".into(),
                ))
            }
            Err(error) => Err(error),
        }
    }

    pub async fn positions(&self, account: Address, terms: &Terms) -> Result<Positions, Error> {
        let mut positions =
            Positions { receipt_tokens: terms.venues(VenueKind::Weth).collect(), nfts: Vec::new() };
        for pool in terms.venues(VenueKind::AaveV3Pool) {
            for asset in terms.assets() {
                let reserve = self.probe(pool, &AavePool::getReserveDataCall { asset }).await?;
                positions
                    .receipt_tokens
                    .extend(reserve.map(|reserve| reserve.aToken).filter(|token| !token.is_zero()));
            }
        }
        for manager in terms.venues(VenueKind::UniswapV3Positions) {
            let count = self.probe(manager, &UniswapPeriphery::balanceOfCall { holder: account }).await?;
            let count = count.unwrap_or_default().saturating_to::<usize>().min(POSITIONS_PER_WITHDRAWAL);
            let ids = try_join_all((0..count).map(|index| async move {
                let call =
                    UniswapPeriphery::tokenOfOwnerByIndexCall { holder: account, index: U256::from(index) };
                self.view(manager, &call, BlockId::latest()).await
            }));
            positions.nfts.extend(Some((manager, ids.await?)).filter(|(_, ids)| !ids.is_empty()));
        }
        Ok(positions)
    }
}

/// Checks that a bundler serves this chain and the EntryPoint that accounts use.
pub async fn check_bundler(chain_id: u64, bundler: &Endpoint) -> Result<(), Error> {
    if !bundler.is_https() {
        return Err(Error::BadUrl("the agent's tools take a bundler over https:// only".into()));
    }
    let rpc = Rpc::new(chain_id, std::slice::from_ref(bundler))?;
    let entry_points: Vec<Address> = rpc.request("eth_supportedEntryPoints", NO_PARAMS).await?;
    if entry_points.contains(&ENTRY_POINT) {
        return Ok(());
    }
    Err(Error::Unsuitable(format!("The bundler at {bundler} doesn't serve EntryPoint v0.6 ({ENTRY_POINT}).")))
}
