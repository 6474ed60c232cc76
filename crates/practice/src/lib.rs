//! The embedded practice network: anvil on loopback, with play money and real contracts.
//!
//! It has Sepolia's chain id, because the agent's tools refuse chains that they don't know.

mod error;
mod node;
mod rough;
mod running;
mod seed;
mod tools;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use aegis_policy::{Asset, Catalog, Feed, Token, Venue, VenueKind};
use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use aegis_store::private_file::{self, FileError, Replace};
use alloy::primitives::{Address, hex};
use alloy::signers::local::PrivateKeySigner;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{sleep, timeout};
use url::Url;

pub use crate::error::Error;
use crate::error::Result;
use crate::node::{Node, OPERATOR};
use crate::rough::Modules;
pub use crate::running::Running;
use crate::seed::Contract;
use crate::tools::Tools;

pub const CHAIN_ID: u64 = 11_155_111;

const DEFAULT_PORT: u16 = 47_820;
const PORT_FILE: &str = "port";
const CHAIN_FILE: &str = "chain.json";
/// Says where the saved chain has its USDC, so that it is known while the network is down.
const USDC_FILE: &str = "usdc";
const KEY_FILE: &str = "wallet.key";
const RETRY: Duration = Duration::from_millis(50);
/// How long a healthy network may take to answer, or to save itself and stop.
const PATIENCE: Duration = Duration::from_secs(10);

/// A new practice network's tokens, feeds and venues. For one that is saved, see [`Practice::catalog`].
pub fn catalog() -> Catalog {
    catalog_with(seed::USDC)
}

fn catalog_with(usdc: Address) -> Catalog {
    let feed = |contract: Contract| Some(Feed { address: contract.address(), max_age: 3_600 });
    let asset = |address, symbol: &str, decimals| Asset { address, symbol: symbol.into(), decimals };
    let venue = |id: &str, label: &str, kind, contract: Contract| Venue {
        id: id.into(),
        label: label.into(),
        kind,
        address: contract.address(),
    };
    Catalog {
        native_feed: feed(Contract::EthFeed),
        tokens: vec![
            Token { asset: asset(usdc, "USDC", 6), feed: feed(Contract::UsdcFeed), stablecoin: true },
            Token {
                asset: asset(Contract::Weth.address(), "WETH", 18),
                feed: feed(Contract::EthFeed),
                stablecoin: false,
            },
        ],
        venues: vec![
            venue("weth", "WETH", VenueKind::Weth, Contract::Weth),
            venue("uniswap-v3", "Uniswap v3", VenueKind::UniswapV3Router02, Contract::SwapRouter),
            venue(
                "uniswap-v3-positions",
                "Uniswap v3 positions",
                VenueKind::UniswapV3Positions,
                Contract::PositionManager,
            ),
        ],
        ..Catalog::bare("practice", CHAIN_ID)
    }
}

/// One data folder's practice network, whether or not it is running, and whichever process runs it.
#[derive(Clone, Debug)]
pub struct Practice {
    data: DataDir,
}

impl Practice {
    pub fn new(data: DataDir) -> Self {
        Self { data }
    }

    /// Where the network listens, or last did.
    pub fn rpc_url(&self) -> Result<Url> {
        let address = format!("http://{}:{}", Ipv4Addr::LOCALHOST, self.port()?);
        address.parse().map_err(|_| Error::Damaged(self.data.path().to_owned()))
    }

    /// This network's tokens, feeds and venues. A chain that release 0.1.0 made keeps its USDC where it was,
    /// because its agents' limits and handoffs name that address.
    pub fn catalog(&self) -> Result<Catalog> {
        let folder = self.folder()?;
        // Every network's settings are read together, so damage here mustn't be an error. The next start mends it.
        Ok(catalog_with(match self.read(USDC_FILE)?.and_then(|usdc| usdc.parse().ok()) {
            Some(usdc) => usdc,
            None if folder.join(CHAIN_FILE).exists() => Contract::FirstUsdc.address(),
            None => seed::USDC,
        }))
    }

    /// The practice wallet's key, in hex. The first call makes it.
    pub fn wallet_key(&self) -> Result<SecretString> {
        if let Some(key) = self.read(KEY_FILE)? {
            return Ok(key.into());
        }
        let key = hex::encode_prefixed(PrivateKeySigner::random().to_bytes());
        match private_file::write(&self.folder()?.join(KEY_FILE), key.as_bytes(), Replace::No) {
            Ok(()) => Ok(key.into()),
            Err(FileError::Exists(path)) => Ok(self.read(KEY_FILE)?.ok_or(Error::Damaged(path))?.into()),
            Err(error) => Err(error.into()),
        }
    }

    /// The practice wallet's address.
    pub fn owner(&self) -> Result<Address> {
        match self.wallet_key()?.expose_secret().parse::<PrivateKeySigner>() {
            Ok(signer) => Ok(signer.address()),
            Err(_) => Err(Error::Damaged(self.folder()?.join(KEY_FILE))),
        }
    }

    /// Whether this folder's network is ready. Another folder's on the same port doesn't count.
    pub async fn is_running(&self) -> bool {
        // Until the first start, whatever listens on the default port is someone else's.
        if !matches!(self.read(PORT_FILE), Ok(Some(_))) {
            return false;
        }
        let knows_our_wallet = async { seed::is_welcomed(&Node::new(self.rpc_url()?)?, self.owner()?).await };
        matches!(timeout(PATIENCE, knows_our_wallet).await, Ok(Ok(true)))
    }

    /// Starts the network on `port`, or where it last ran. Port 0 is any free one.
    pub async fn start(&self, port: Option<u16>, progress: impl Fn(&str)) -> Result<Running> {
        self.launch(port, None, progress).await
    }

    /// As [`start`](Self::start), but the network answers as a public RPC does: throttled, behind and pruned.
    pub async fn start_rough(&self, port: Option<u16>, progress: impl Fn(&str)) -> Result<Running> {
        self.launch(port, Some(Modules::unpack()?), progress).await
    }

    async fn launch(
        &self,
        port: Option<u16>,
        rough: Option<Modules>,
        progress: impl Fn(&str),
    ) -> Result<Running> {
        let lock = Lock::try_acquire(&self.data, "practice network")?.ok_or(Error::AlreadyRunning)?;
        // A network whose parent was just killed may still be saving itself.
        let predecessor_gone = async {
            while self.is_running().await {
                sleep(RETRY).await;
            }
        };
        timeout(2 * PATIENCE, predecessor_gone).await.map_err(|_| Error::AlreadyRunning)?;

        let (owner, folder) = (self.owner()?, self.folder()?);
        let port = port.map_or_else(|| self.port(), Ok)?;
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| Error::PortTaken { port, cause })?;
        let tools = Tools::install_if_missing(&progress).await?;

        progress("Starting the practice network.");
        let (mut running, port) = Running::launch(&tools, folder.clone(), port, rough, lock).await?;
        private_file::write(&folder.join(PORT_FILE), port.to_string().as_bytes(), Replace::Yes)?;
        let node = Node::new(self.rpc_url()?)?;
        node.control("anvil_impersonateAccount", (OPERATOR,)).await?;
        if node.nonce(OPERATOR).await? == 0 {
            progress("Setting up practice money and a market for it.");
            seed::seed(&node, &tools).await?;
        }
        let usdc = seed::find_usdc(&node).await?.to_string();
        private_file::write(&folder.join(USDC_FILE), usdc.as_bytes(), Replace::Yes)?;
        seed::welcome(&node, owner).await?;
        running.keep().await?;
        Ok(running)
    }

    /// Gives an owner practice ETH, USDC and WETH, once. Call it before they sign any transaction here:
    /// it also moves their nonce out of Sepolia's reach.
    pub async fn welcome(&self, owner: Address) -> Result<()> {
        let (node, _turn) = self.operator().await?;
        seed::welcome(&node, owner).await
    }

    /// Moves an address's nonce out of Sepolia's reach, and gives it nothing. Call it before it signs anything here.
    /// A later [`welcome`](Self::welcome) gives it nothing either.
    pub async fn set_apart(&self, address: Address) -> Result<()> {
        let (node, _turn) = self.operator().await?;
        seed::set_apart(&node, address).await
    }

    pub async fn has_code(&self, address: Address) -> Result<bool> {
        Ok(!self.operator().await?.0.code(address).await?.is_empty())
    }

    /// Sends `calldata`, a salt and then creation code, to the CREATE2 deployer, unless the contract is there.
    pub async fn deploy(&self, calldata: &[u8]) -> Result<Address> {
        let (node, _turn) = self.operator().await?;
        node.create2(calldata).await
    }

    /// Waits for this process's turn to send the operator's transactions.
    async fn operator(&self) -> Result<(Node, Lock)> {
        if !self.is_running().await {
            return Err(Error::NotRunning);
        }
        loop {
            if let Some(turn) = Lock::try_acquire(&self.data, "practice operator")? {
                return Ok((Node::new(self.rpc_url()?)?, turn));
            }
            sleep(RETRY).await;
        }
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(self.data.subfolder("practice-network")?)
    }

    fn port(&self) -> Result<u16> {
        let path = self.folder()?.join(PORT_FILE);
        self.read(PORT_FILE)?.map_or(Ok(DEFAULT_PORT), |port| port.parse().map_err(|_| Error::Damaged(path)))
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        match private_file::read(&self.folder()?.join(name), 1_024) {
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).trim().to_owned())),
            Err(FileError::NotFound(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
