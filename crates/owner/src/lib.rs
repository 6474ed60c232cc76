//! What an owner does: set up, watch, change, stop. The window and the command line call nothing else.
//!
//! Everything that needs a signature is an [`Order`]: [`Owner::plan`] gives its [`Review`], and
//! [`Owner::apply`] signs, journals, sends and reads back exactly what was reviewed.

mod activity;
mod agents;
mod alerts;
mod connection;
mod doctor;
mod duties;
mod elsewhere;
mod error;
mod explain;
mod forms;
mod funding;
mod gas;
mod gateway;
mod guardian;
mod handoff;
mod holds;
mod incident;
mod labels;
mod landmarks;
mod link;
mod lists;
mod look;
mod network_check;
mod networks;
mod notices;
mod order;
mod practice;
mod recover;
mod request;
mod rpc_check;
mod session;
mod status;
mod support;
mod vault;
mod view;
mod wallets;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

pub use aegis_chain::follow_waits;
pub use aegis_chaingpt::View as PolicyFileView;
pub use aegis_policy::{Change, FormCheck, PolicyForm, Role, Route, Warning, looks_secret};
use aegis_practice::Running;
use aegis_store::data_dir::DataDir;
use aegis_store::journal::Journal;
use aegis_store::secrets::Vault;
pub use aegis_wallets::{PathScheme, WalletKind};
pub use secrecy::SecretString;
use tokio::sync::{Mutex, OnceCell};

pub use self::duties::Duties;
pub use self::error::Error;
use self::error::Result;
use self::order::Reviewed;
pub use self::watch::{Recap, RecapPayee, TripwireSettings, Unusual, UnusualKind, Watch, WatchState};
pub use self::{request::*, session::*, view::*};

#[derive(Debug)]
pub struct Owner {
    dir: DataDir,
    /// Opened on first need, so that a damaged one stands in the way of as little as possible.
    journal: OnceCell<Journal>,
    vault: OnceCell<Vault>,
    looks: Arc<look::Looks>,
    opened_at: jiff::Timestamp,
    stops: aegis_stop::Notebook,
    hindrances: incident::Hindrances,
    /// The plan behind the latest review.
    reviewed: Mutex<Option<Reviewed>>,
    sign_ins: Mutex<elsewhere::SignIns>,
    practice_network: Mutex<Option<Running>>,
    gateway: Mutex<Option<aegis_gateway::Gateway>>,
    /// Each order and each stop holds a clone while it runs.
    working: Arc<()>,
}

impl Owner {
    /// Without a folder, uses this user's usual one.
    pub async fn open(data_dir: Option<PathBuf>) -> Result<Self> {
        let dir = DataDir::open(data_dir)?;
        Ok(Self {
            stops: aegis_stop::Notebook::new(dir.clone()),
            hindrances: incident::Hindrances::default(),
            dir,
            journal: OnceCell::new(),
            vault: OnceCell::new(),
            looks: Arc::default(),
            opened_at: jiff::Timestamp::now(),
            reviewed: Mutex::default(),
            sign_ins: Mutex::default(),
            practice_network: Mutex::default(),
            gateway: Mutex::default(),
            working: Arc::default(),
        })
    }

    /// Whether this process is in the middle of an order or a stop.
    pub fn is_working(&self) -> bool {
        Arc::strong_count(&self.working) > 1
    }

    /// Whether the window looks for updates by itself. `enabled` sets that.
    pub async fn update_checks(&self, enabled: Option<bool>) -> Result<bool> {
        const SETTING: &str = "update checks";
        let journal = self.journal().await?;
        if let Some(enabled) = enabled {
            journal.set_setting(SETTING, enabled).await?;
        }
        Ok(journal.setting(SETTING).await?.unwrap_or(true))
    }

    async fn journal(&self) -> Result<&Journal> {
        Ok(self.journal.get_or_try_init(|| Journal::open(&self.dir)).await?)
    }
}
