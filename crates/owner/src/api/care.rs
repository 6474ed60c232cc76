//! Activity, tripwires, alerts and the gateway.

use std::path::Path;
use std::time::Duration;

use super::Owner;
use crate::books::Recap;
use crate::tripwires::TripwireSettings;
use crate::watch::{Watch, WatchState};
use crate::{
    ActivityFilter, ActivityPage, ActivityReport, AddedChannel, AgentNotice, Alert, ChannelView, Connection,
    Error, ExportFormat, GatewayView, HistoryGap, NewChannel, Session, Spending, SpendingReport, Tripwires,
};

forward! {
    /// Every row that the filter leaves, newest first. Returns how many.
    /// A file outlives any warning, so each gap comes first in it, as a row of the kind `gap`.
    async fn export_activity(filter: &ActivityFilter, format: ExportFormat, path: &Path, replace: bool) -> Result<usize> = books.export_activity;
    /// The periods that may have more rows for this filter than are stored, each agent's newest first.
    async fn history_gaps(filter: &ActivityFilter) -> Result<Vec<HistoryGap>> = books.history_gaps;
    /// The gaps that may hide spending in the last `days` UTC days. With none, [`Owner::spending`] is exact.
    async fn spending_gaps(agent: &str, days: u16) -> Result<Vec<HistoryGap>> = books.spending_gaps;
    /// Brings one agent's activity up to date, or everyone's. A network that fails holds up no other.
    /// What no RPC can give is no error: [`Owner::history_gaps`] has it. A gap is tried again ever less often.
    async fn index_activity(agent: Option<&str>) -> Result<()> = books.index_activity;
    /// The same for an owner who waits for it: with progress, and every gap is tried again.
    /// If the session is cancelled, what was read stays.
    async fn read_history(agent: Option<&str>, session: &Session) -> Result<()> = books.read_history;
    /// About ten seconds of [`Owner::index_activity`]. Returns whether that was all there was to read.
    /// With `retry`, every gap is tried again.
    async fn catch_up(agent: Option<&str>, retry: bool) -> Result<bool> = books.catch_up;
    async fn activity(filter: &ActivityFilter, most: u32) -> Result<ActivityPage> = books.activity;
    /// For each asset that the agent spent in the last `days` UTC days, today included.
    async fn spending(agent: &str, days: u16) -> Result<Vec<Spending>> = books.spending;
    fn transaction_url(network: &str, transaction: &str) -> Result<String> = books.transaction_url;
    /// Looks on the chain for the agent's first action.
    async fn connection(agent: &str) -> Result<Connection> = books.connection;
    /// Of one agent, or of each that has an account of ours. It reads the journal alone: [`Owner::catch_up`] fills that.
    async fn last_day(agent: Option<&str>) -> Result<Vec<Recap>> = books.last_day;
    /// Makes the next read ask the chain for everything, as when the owner asks to refresh.
    async fn forget_reads() -> () = looks.forget_reads;
    /// Runs until the session is cancelled. `on_ready` gets the number of agents once the first look has caught up
    /// on them, or sooner if an alert can't wait for that. Of several processes on one data folder, one watches
    /// each network and gets its alerts. Another takes over when it ends.
    async fn watch(watch: Watch, on_ready: &(dyn Fn(usize) + Sync), on_alert: &(dyn Fn(&Alert) + Sync), session: &Session) -> Result<()> = watchman.watch;
    async fn tripwires(agent: &str) -> Result<Tripwires> = watchman.tripwires;
    /// The agent's other tripwires stay as they are.
    async fn set_tripwires(agent: &str, tripwires: Tripwires) -> Result<()> = watchman.set_tripwires;
    async fn tripwire_settings(agent: &str) -> Result<TripwireSettings> = watchman.tripwire_settings;
    async fn set_tripwire_settings(agent: &str, settings: TripwireSettings) -> Result<()> = watchman.set_tripwire_settings;
    /// Of each agent that can have tripwires. It reads the journal alone.
    async fn watch_states() -> Result<Vec<WatchState>> = watchman.watch_states;
    /// Runs until the session is cancelled. `on_notices` gets what is new at a look, if anything is, and
    /// the alert channels get theirs. What can't be read is tried again at the next look.
    async fn follow(watch: Watch, on_notices: &(dyn Fn(&[AgentNotice]) + Sync), session: &Session) -> Result<()> = notices.follow;
    /// As [`Owner::follow`], for the alert channels alone. While there is none, it asks the chain nothing.
    async fn follow_for_alerts(every: Duration, session: &Session) -> Result<()> = notices.follow_for_alerts;
    async fn add_alert_channel(channel: NewChannel) -> Result<AddedChannel> = channels.add;
    fn alert_channels() -> Result<Vec<ChannelView>> = channels.views;
    async fn test_alert_channel(name: &str) -> Result<()> = channels.test;
    fn remove_alert_channel(name: &str) -> Result<()> = channels.remove;
    /// Serves in the background until it is stopped, and returns the URL. A port that is given is remembered,
    /// and later handoffs name it.
    async fn start_gateway(port: Option<u16>) -> Result<String> = gateway.start_gateway;
    /// Runs the gateway if it is switched on, and not otherwise. `enabled` sets that switch. Until the owner has
    /// set it, it is on once an agent has "ask me first", or is relayed.
    async fn switch_gateway(enabled: Option<bool>) -> Result<GatewayView> = gateway.switch_gateway;
    /// A part that can't be read is saved as its error, since that is often what the report is about.
    async fn save_support_bundle(path: &Path, replace: bool) -> Result<()> = support.save_support_bundle;
}

/// The gaps are read first, so that a row which is stored in between is never thought not to exist.
impl Owner {
    pub async fn activity_report(&self, filter: &ActivityFilter, most: u32) -> Result<ActivityReport, Error> {
        let gaps = self.history_gaps(filter).await?;
        let (rows, next) = self.books.entries(filter, most).await?;
        Ok(ActivityReport { rows, next, gaps })
    }

    pub async fn spending_report(&self, agent: &str, days: u16) -> Result<SpendingReport, Error> {
        let gaps = self.spending_gaps(agent, days).await?;
        Ok(SpendingReport { spending: self.spending(agent, days).await?, gaps })
    }
}
