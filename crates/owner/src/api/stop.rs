//! Stopping agents, and the guardian that does it.

use std::path::Path;
use std::time::Duration;

use crate::{
    Alert, Freeze, GuardianReport, GuardianView, HistoryGap, OtherStop, Session, StandingStop, Stop, StopPart,
};

forward! {
    /// Delivers alerts and obeys their Stop buttons, until the session is cancelled. Of several processes
    /// one does it, and the others stand by.
    async fn serve_alerts(session: &Session) -> () = stopper.serve_alerts;
    /// The page holds no secret, and no text that anyone typed but networks' names, which are plain.
    async fn save_stop_card(path: &Path, replace: bool) -> Result<()> = stopper.save_stop_card;
    /// Freezes the agents named, or with no names every agent, on all networks at once. One [`Stop`] for
    /// each owner on each network says how that went. Agents of other kinds are stopped where that needs no device.
    ///
    /// A stop that doesn't get through stands, and is pursued by [`Self::keep_stops`].
    async fn freeze(names: &[String], session: &Session) -> Result<Freeze> = stopper.freeze;
    /// As [`Self::freeze`], and `on_part` gets each result as soon as it is known.
    async fn freeze_each(names: &[String], on_part: &(dyn Fn(StopPart) + Sync), session: &Session) -> Result<Freeze> = stopper.freeze_each;
    /// The stops that were asked for and that the chain doesn't show yet. It needs no network or database.
    async fn standing_stops() -> Vec<StandingStop> = stopper.standing_stops;

    /// Pursues every standing stop, and never returns. `on_alert` hears of a stop that was undone, and again
    /// once it holds.
    async fn keep_stops(every: Duration, on_alert: &(dyn Fn(&Alert) + Sync)) -> () = stopper.keep_stops;
    /// One short turn of [`Self::keep_stops`], for a program that won't stay. Where the chain shows every stop as
    /// it should, it asks nothing beyond a read of the agents.
    async fn tend_stops(on_alert: &(dyn Fn(&Alert) + Sync)) -> () = stopper.tend_stops;
    /// Revokes with no review, since the device or the key is the owner's consent. There is no undoing it.
    async fn stop_with_owner(agent: &str, session: &Session) -> Result<OtherStop> = revocations.stop_with_owner;
    /// Goes on with a [`Stop`] that `needs_wallet`, by the way that asks least of the owner and freezes no more
    /// than the standing stops of theirs on that network are for.
    /// Each hub that waits takes a confirmation.
    async fn stop_with_wallet(network: &str, owner: &str, session: &Session) -> Result<Stop> = wallet_stops.stop_with_wallet;
    /// The owner's plain transfer of nothing to the hub, which a device shows whole, freezes all their agents on
    /// that hub. It is sent to each of theirs on the network.
    async fn freeze_with_wallet(network: &str, owner: &str, session: &Session) -> Result<Stop> = wallet_stops.freeze_with_wallet;
    /// Makes a new key for every network but practice. The old one is kept, with whatever gas it holds.
    async fn replace_guardian() -> Result<String> = guardians.replace;
    /// One for each network that has agents, or for the one named.
    async fn guardians(network: Option<&str>) -> Result<Vec<GuardianView>> = guardian_reports.views;
    /// As [`Self::guardians`], with how far each one's gas goes.
    async fn guardian_reports(network: Option<&str>) -> Result<Vec<GuardianReport>> = guardian_reports.reports;
    /// Every key that may freeze `owner`'s agents, on this computer or elsewhere.
    async fn named_guardians(network: &str, owner: &str) -> Result<Vec<String>> = guardian_reports.named_guardians;
    /// Plain text, for the last `days` days. It says what it lacks.
    async fn save_report(agent: &str, days: u32, path: &Path, replace: bool) -> Result<()> = reports.save_report;
    /// The same, with progress. Returns the gaps that the report has. Cancelling ends the reading, not the report.
    async fn write_report(agent: &str, days: u32, path: &Path, replace: bool, session: Option<&Session>) -> Result<Vec<HistoryGap>> = reports.write_report;
}
