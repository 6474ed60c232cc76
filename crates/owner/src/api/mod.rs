//! [`Owner`]: all that the window and the command line call. It wires the parts together, and decides nothing.

/// Public methods that hand their arguments to one part's.
macro_rules! forward {
    () => {};
    ($(#[$doc:meta])* async fn $name:ident($($argument:ident: $kind:ty),*) -> Result<$result:ty> = $($path:ident).+; $($rest:tt)*) => {
        impl super::Owner {
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $kind),*) -> std::result::Result<$result, crate::Error> {
                Ok(self.$($path).+($($argument),*).await?)
            }
        }
        forward! { $($rest)* }
    };
    ($(#[$doc:meta])* async fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty = $($path:ident).+; $($rest:tt)*) => {
        impl super::Owner {
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $kind),*) -> $result {
                self.$($path).+($($argument),*).await
            }
        }
        forward! { $($rest)* }
    };
    ($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*) -> Result<$result:ty> = $($path:ident).+; $($rest:tt)*) => {
        impl super::Owner {
            $(#[$doc])*
            pub fn $name(&self, $($argument: $kind),*) -> std::result::Result<$result, crate::Error> {
                Ok(self.$($path).+($($argument),*)?)
            }
        }
        forward! { $($rest)* }
    };
}

mod agents;
mod care;
mod safe;
mod setup;
mod stop;
mod team;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use aegis_stop::Notebook;
use aegis_store::data_dir::DataDir;
use jiff::Timestamp;

use crate::VerifiedHandoff;
use crate::accounts::Accounts;
use crate::alerts::Channels;
use crate::books::Books;
use crate::connection::Connections;
use crate::duties::{Duties, duties};
use crate::error::Error;
use crate::fleet::Fleet;
use crate::forms::Forms;
use crate::gateway::GatewayHost;
use crate::guardian::{GuardianReports, Guardians};
use crate::handoff::{suggested_handoff_path, suggested_session_path, verify_handoff};
use crate::holds::Holds;
use crate::inventory::Inventory;
use crate::keyring::Keyring;
use crate::labels::Labels;
use crate::look::Looks;
use crate::networks::Networks;
use crate::notices::Notices;
use crate::practice::PracticeHost;
use crate::readings::Readings;
use crate::records::{Records, read_recipients};
use crate::relays::Relays;
use crate::report::Reports;
use crate::road::{Means, Road};
use crate::roster::Roster;
use crate::safes::Safes;
use crate::session::Working;
use crate::stop::{Revocations, Stopper, WalletStops, address_code};
use crate::support::Support;
use crate::team::Teams;
use crate::wallets::Wallets;
use crate::watch::Watchman;

#[derive(Debug)]
pub struct Owner {
    accounts: Arc<Accounts>,
    books: Arc<Books>,
    channels: Arc<Channels>,
    connections: Arc<Connections>,
    fleet: Arc<Fleet>,
    forms: Arc<Forms>,
    gateway: Arc<GatewayHost>,
    guardian_reports: Arc<GuardianReports>,
    guardians: Arc<Guardians>,
    holds: Arc<Holds>,
    labels: Arc<Labels>,
    looks: Arc<Looks>,
    networks: Arc<Networks>,
    notices: Arc<Notices>,
    practice_host: Arc<PracticeHost>,
    records: Arc<Records>,
    reports: Arc<Reports>,
    revocations: Arc<Revocations>,
    road: Arc<Road>,
    safes: Arc<Safes>,
    stopper: Arc<Stopper>,
    support: Arc<Support>,
    teams: Arc<Teams>,
    wallet_stops: Arc<WalletStops>,
    wallets: Arc<Wallets>,
    watchman: Arc<Watchman>,
    working: Arc<Working>,
}

impl Owner {
    /// Without a folder, uses this user's usual one.
    pub async fn open(data_dir: Option<PathBuf>) -> Result<Self, Error> {
        let dir = &Arc::new(DataDir::open(data_dir)?);
        let (stops, working) = (&Arc::new(Notebook::new(DataDir::clone(dir))), Arc::default());
        let (records, networks, inventory) = (Records::new(dir), Networks::new(dir), Inventory::new(dir));
        let (roster, channels) = (Roster::new(dir, &records), Channels::new(dir));
        let guardians = Guardians::new(dir, &records, &networks);
        let wallets = Wallets::new(dir, &records, &networks, &roster);
        let looks = Looks::new(&records, &networks, &(guardians.clone() as _), &Arc::default());
        let (readings, keyring) = (Readings::new(&records, &networks, &looks, &inventory), Keyring::new(dir));
        let connections = Connections::new(&records, &networks, &inventory, &keyring, &readings);
        let means =
            Means::new(&records, &networks, &inventory, &keyring, &roster, &guardians, &wallets, stops);
        let accounts = Accounts::new(&means, &readings);
        let road = Road::new(dir, &means, &(accounts.clone() as _), &looks, &working);
        let books = Books::new(dir, &records, &networks, &looks, &connections, &accounts);
        let fleet =
            Fleet::new(&records, &networks, &inventory, &roster, &readings, &accounts, &books, &looks);
        let stopper = Stopper::new(
            dir, &records, &networks, &roster, &guardians, &looks, &accounts, &channels, stops, &working,
        );
        let (holds, opened_at) = (Holds::new(&records, &networks), &Arc::new(Timestamp::now()));
        let guardian_reports = GuardianReports::new(&records, &networks, &looks, &guardians);
        let relays = Relays::new(dir, &networks, &guardians, stops, &stopper);
        Ok(Self {
            forms: Forms::new(&records, &networks, &wallets),
            gateway: GatewayHost::new(dir, &records, &networks, &looks, &inventory, &(relays as _)),
            labels: Labels::new(&records, &roster),
            notices: Notices::new(&records, &fleet, &books, &holds, &guardian_reports, &channels),
            practice_host: PracticeHost::new(dir, &records, &networks),
            reports: Reports::new(&records, &networks, &books),
            safes: Safes::new(&records, &networks, &roster),
            support: Support::new(dir, &records, &networks, &fleet, &guardian_reports, &road),
            teams: Teams::new(&records, &networks, &looks, &guardians),
            revocations: Revocations::new(&records, &accounts, &road, &working),
            wallet_stops: WalletStops::new(
                &networks, &roster, &guardians, &wallets, &stopper, stops, &working,
            ),
            watchman: Watchman::new(
                dir, &records, &networks, &accounts, &looks, &books, &stopper, &channels, &working, opened_at,
            ),
            accounts,
            books,
            channels,
            connections,
            fleet,
            guardian_reports,
            guardians,
            holds,
            looks,
            networks,
            records,
            road,
            stopper,
            wallets,
            working,
        })
    }

    /// Lets reads of the agents share one look at the chain for a few seconds. That is for a program which reads
    /// often, or several things at once. After a transaction from this data folder, the chain is asked again.
    #[must_use]
    pub fn sharing_reads(self) -> Self {
        self.looks.share();
        self
    }

    /// Whether this process is in the middle of an order or a stop.
    pub fn is_working(&self) -> bool {
        self.working.is_under_way()
    }

    /// False while the disk won't take a stop, which then lasts only as long as this process.
    pub fn stops_are_saved(&self) -> bool {
        self.stopper.stops_are_saved()
    }

    /// It needs no network, and waits for nothing but the journal.
    pub async fn duties(&self) -> Result<Duties, Error> {
        Ok(duties(&self.records, self.gateway.is_on(), self.practice_host.is_on()).await?)
    }

    /// Waits until the network that this process runs ends by itself, and says why.
    pub async fn practice_ended(&self) -> Error {
        self.practice_host.practice_ended().await
    }

    pub fn suggested_handoff_path(&self, agent_name: &str) -> PathBuf {
        suggested_handoff_path(agent_name)
    }

    /// One account may have many sessions, so their files are numbered.
    pub fn suggested_session_path(&self, agent_name: &str) -> PathBuf {
        suggested_session_path(agent_name)
    }

    /// Anyone can sign a ZIP, so it passes only if signed by `owner` or, without one, by an enrolled owner.
    /// For a Safe that this computer knows, any of its co-signers will do.
    pub async fn verify_handoff(&self, path: &Path, owner: Option<&str>) -> Result<VerifiedHandoff, Error> {
        Ok(verify_handoff(&self.records, &self.networks, path, owner).await?)
    }

    /// The text of a file of addresses, such as a spreadsheet's export.
    pub fn read_recipients(path: &Path) -> Result<String, Error> {
        Ok(read_recipients(path)?)
    }

    /// An address's QR code, row by row. True is dark.
    pub fn address_code(address: &str) -> Result<Vec<Vec<bool>>, Error> {
        Ok(address_code(address)?)
    }
}
