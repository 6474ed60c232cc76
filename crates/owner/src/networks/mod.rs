//! The owner's network settings. They hold credentials, and a stop must not depend on the database, so
//! they live in an owner-only file of their own.

mod check;
mod landmarks;
mod links;
mod practice;
mod rpc_check;

use std::collections::BTreeMap;
use std::path::PathBuf;

use aegis_chain::{Deployment, Endpoint, Network, Rpc, check_bundler};
use aegis_codes::Code;
use aegis_policy::without_secret;
use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use aegis_store::private_file::{self, FileError, Replace};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

pub(crate) use self::rpc_check::{check_agent_rpc, check_clock};
use crate::error::{Failure, Result, refuse};
use crate::link::{bundler_unsupported, unsupported};
use crate::part::part;
use crate::view::asset_view;
use crate::{NetworkSettings, NetworkView, VenueView};

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_NETWORKS: usize = 100;
const MAX_RPC_URLS: usize = 8;
const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
struct Saved {
    /// Only a custom network has one.
    chain_id: Option<u64>,
    rpc_urls: Vec<Endpoint>,
    agent_rpc_url: Option<Endpoint>,
    bundler_url: Option<Endpoint>,
    /// For rehearsing a change of contracts, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deployments: Vec<Deployment>,
}

impl Saved {
    fn apply_to(self, mut network: Network) -> Network {
        // An agent gets the owner's RPC only where its URL can't hold a credential.
        let shareable = self.rpc_urls.first().filter(|url| url.is_bare()).cloned();
        network.agent_rpc = self.agent_rpc_url.or(shareable).or(network.agent_rpc);
        network.bundler = self.bundler_url;
        if !self.rpc_urls.is_empty() {
            network.rpc_urls = self.rpc_urls;
        }
        network
    }

    fn parse(settings: &NetworkSettings) -> Result<Self> {
        if settings.rpc_urls.len() > MAX_RPC_URLS {
            return refuse(Code::TooManyRpcs, format!("A network takes at most {MAX_RPC_URLS} RPC URLs."));
        }
        let parse = |url: &SecretString| Endpoint::parse(url.expose_secret());
        Ok(Self {
            chain_id: None,
            deployments: Vec::new(),
            rpc_urls: settings.rpc_urls.iter().map(parse).collect::<Result<_, _>>()?,
            agent_rpc_url: settings.agent_rpc_url.as_ref().map(parse).transpose()?,
            bundler_url: settings.bundler_url.as_ref().map(parse).transpose()?,
        })
    }

    async fn check(&self, chain_id: u64) -> Result<()> {
        for url in self.rpc_urls.iter().chain(&self.agent_rpc_url) {
            let found = Rpc::chain_id_of(url).await?;
            if found != chain_id {
                return Err(aegis_chain::Error::WrongChain {
                    host: url.to_string(),
                    expected: chain_id,
                    found,
                }
                .into());
            }
        }
        // One that serves only EntryPoint v0.7 is still of use, for Nexus accounts.
        if let Some(bundler) = &self.bundler_url
            && aegis_nexus::Bundler::connect(chain_id, bundler).await.is_err()
        {
            check_bundler(chain_id, bundler).await?;
        }
        Ok(())
    }
}

part! {
    Networks { dir: DataDir }
}

impl Networks {
    pub(crate) async fn views(&self) -> Result<Vec<NetworkView>> {
        Ok(self.all()?.iter().map(view).collect())
    }

    pub(crate) async fn add(&self, settings: NetworkSettings) -> Result<NetworkView> {
        let name = settings.name.trim().to_ascii_lowercase();
        let allowed = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
        if name.is_empty() || name.len() > MAX_NAME_CHARS || !name.chars().all(allowed) {
            let rule = format!(
                "A network's name is 1 to {MAX_NAME_CHARS} letters, digits or dashes, as in my-node."
            );
            return refuse(Code::BadNetworkName, rule);
        }
        let mut added = Saved::parse(&settings)?;
        let first = added
            .rpc_urls
            .first()
            .ok_or_else(|| Failure::new(Code::BadUrl, "A network needs an RPC URL."))?;
        let chain_id = Rpc::chain_id_of(first).await?;
        added.check(chain_id).await?;
        added.chain_id = Some(chain_id);
        self.edit_saved(|saved| {
            if self.get(&name).is_ok() {
                return refuse(
                    Code::NetworkExists,
                    format!("There is a network named {name} already. Change that one."),
                );
            }
            if saved.len() >= MAX_NETWORKS {
                return refuse(
                    Code::TooManyNetworks,
                    format!("At most {MAX_NETWORKS} networks can be saved."),
                );
            }
            saved.insert(name.clone(), added);
            Ok(())
        })?;
        Ok(view(&self.get(&name)?))
    }

    pub(crate) async fn set(&self, settings: NetworkSettings) -> Result<NetworkView> {
        let network = self.get(&settings.name)?;
        let changes = Saved::parse(&settings)?;
        // Otherwise the practice wallet, whose key is on disk, could be pointed at Sepolia.
        if network.practice && !changes.rpc_urls.iter().all(Endpoint::is_loopback) {
            return refuse(Code::BadUrl, "The practice network's RPC must be on this computer.");
        }
        changes.check(network.chain_id()).await?;
        self.edit_saved(|saved| {
            let saved = saved.entry(network.name().to_owned()).or_default();
            if !changes.rpc_urls.is_empty() {
                saved.rpc_urls = changes.rpc_urls;
            }
            saved.agent_rpc_url = changes.agent_rpc_url.or(saved.agent_rpc_url.take());
            saved.bundler_url = changes.bundler_url.or(saved.bundler_url.take());
            Ok(())
        })?;
        Ok(view(&self.get(network.name())?))
    }

    pub(crate) fn get(&self, name: &str) -> Result<Network> {
        let networks = self.all()?;
        if let Some(network) =
            networks.iter().find(|network| network.name().eq_ignore_ascii_case(name.trim()))
        {
            return Ok(network.clone());
        }
        let names: Vec<_> = networks.iter().map(Network::name).collect();
        let typed: String =
            without_secret(name).chars().take(MAX_NAME_CHARS).take_while(|&c| c != '/').collect();
        refuse(
            Code::UnknownNetwork,
            format!("There is no network named {typed:?}. Use {}, or add one.", names.join(", ")),
        )
    }

    pub(crate) fn all(&self) -> Result<Vec<Network>> {
        let mut saved = self.read_saved()?;
        let mut networks = Vec::new();
        for built_in in std::iter::once(self.practice_defaults()?).chain(Network::presets()?) {
            networks.push(saved.remove(built_in.name()).unwrap_or_default().apply_to(built_in));
        }
        for (name, settings) in saved {
            if let Some(chain_id) = settings.chain_id {
                networks.push(settings.apply_to(Network::custom(&name, chain_id)?));
            }
        }
        Ok(networks)
    }

    /// Wherever an owner may have agents, oldest first. New agents are made on the last.
    ///
    /// An agent may be able to write the settings. A hub of its choosing would be missed by the owner's stop card
    /// and by a recovery, so only the practice network takes any from there, and never Sepolia's.
    pub(crate) fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        let mut all = vec![Deployment::first(network.practice), Deployment::second(network.practice)];
        if network.practice {
            let mut added = self.read_saved()?.remove(network.name()).unwrap_or_default().deployments;
            added.retain(|it| ![Deployment::first(false), Deployment::second(false)].contains(it));
            all.retain(|it| !added.contains(it));
            all.extend(added);
        }
        Ok(all)
    }

    fn networks_file(&self) -> PathBuf {
        self.dir.path().join("networks.json")
    }

    fn read_saved(&self) -> Result<BTreeMap<String, Saved>> {
        let path = self.networks_file();
        match private_file::read(&path, MAX_FILE_BYTES) {
            Ok(bytes) => serde_json::from_slice(&bytes)
                .map_err(|error| Failure::from(error).and(&format!("Mend or remove {}.", path.display()))),
            Err(FileError::NotFound(_)) => Ok(BTreeMap::new()),
            Err(error) => Err(error.into()),
        }
    }

    fn edit_saved(&self, edit: impl FnOnce(&mut BTreeMap<String, Saved>) -> Result<()>) -> Result<()> {
        let _editing = Lock::try_acquire(&self.dir, "network settings")?.ok_or_else(|| {
            Failure::new(Code::Busy, "Another Aegis Owner is saving its network settings. Try again.")
        })?;
        let mut saved = self.read_saved()?;
        edit(&mut saved)?;
        Ok(private_file::write(&self.networks_file(), &serde_json::to_vec_pretty(&saved)?, Replace::Yes)?)
    }
}

fn view(network: &Network) -> NetworkView {
    let catalog = &network.catalog;
    let assets = crate::link::listed_assets(catalog).map(asset_view);
    let venues = catalog.venues.iter().map(|venue| VenueView {
        id: venue.id.clone(),
        label: venue.label.clone(),
        address: venue.address.to_string(),
        recognises: venue.kind.recognises().into(),
    });
    NetworkView {
        name: network.name().into(),
        label: network.label.clone(),
        chain_id: network.chain_id(),
        practice: network.practice,
        real_money: network.real_money,
        rpc_hosts: network.rpc_urls.iter().map(Endpoint::to_string).collect(),
        agent_rpc_host: network.agent_rpc.as_ref().map(Endpoint::to_string),
        bundler_host: network.bundler.as_ref().map(Endpoint::to_string),
        assets: assets.collect(),
        venues: venues.collect(),
        roles: catalog.roles(),
        unsupported: unsupported(network),
        bundler_unsupported: bundler_unsupported(network),
    }
}
