//! `freeze`, and stops that still stand.

use std::time::Duration;

use aegis_owner_core::{Code, Error, Freeze, OtherStop, Stop, StopPart, defaults};
use serde_json::json;
use tokio::sync::mpsc;

use crate::commands::Context;
use crate::report::{Report, Status};
use crate::{terminal, text};

const KEEP_EVERY: Duration = Duration::from_secs(defaults::LOOK_EVERY_SECONDS);
const STANDS: &str = "The stop stands: the app, `watch` and `status` send it as soon as they can.";
const NOT_SAVED: &str = "The stop couldn't be saved in the data folder, so give it again.";

impl Context {
    /// Asks nothing. Each result is said as it comes, and one that needs the owner goes straight on to the wallet.
    pub(crate) async fn freeze(&self, names: &[String]) -> Result<Report, Error> {
        let (sender, mut parts) = mpsc::unbounded_channel();
        let unasked = async move {
            let on_part = move |part| drop(sender.send(part));
            self.owner.freeze_each(names, &on_part, &self.session).await
        };
        let with_owner = async {
            let (mut stops, mut others) = (Vec::new(), Vec::new());
            while let Some(part) = parts.recv().await {
                match part {
                    StopPart::Own(stop) => stops.push(self.finish_stop(stop).await),
                    StopPart::Other(other) => others.push(self.finish_other(other).await),
                    _ => {}
                }
            }
            (stops, others)
        };
        let (freeze, (mut stops, mut others)) = tokio::join!(unasked, with_owner);
        let Freeze { stops: own_order, others: others_order } = freeze?;
        stops.sort_by_key(|it| {
            own_order.iter().position(|stop| (&stop.network, &stop.owner) == (&it.network, &it.owner))
        });
        others.sort_by_key(|it| others_order.iter().position(|other| other.name == it.name));
        Ok(report(&Freeze { stops, others }, if self.owner.stops_are_saved() { STANDS } else { NOT_SAVED }))
    }

    async fn finish_stop(&self, mut stop: Stop) -> Stop {
        if let Some(why) = stop.problem.clone().filter(|_| stop.needs_wallet) {
            terminal::say(&format!("{}: {why} Turning to your wallet.", stop.network_label));
            match self.owner.stop_with_wallet(&stop.network, &stop.owner, &self.session).await {
                Ok(by_wallet) => stop = by_wallet,
                Err(error) => stop.problem = Some(Error::new(&error.code, format!("{why} {error}"))),
            }
        }
        let stopped = stop.agents.iter().filter(|agent| agent.stopped).count();
        terminal::say(&format!("{}: {stopped} of {} stopped.", stop.network_label, stop.agents.len()));
        stop
    }

    async fn finish_other(&self, other: OtherStop) -> OtherStop {
        if !other.needs_owner {
            return other;
        }
        terminal::say(&format!("{} can't be frozen, only revoked for good. That needs you.", other.name));
        let revoked = self.owner.stop_with_owner(&other.name, &self.session).await;
        revoked.unwrap_or_else(|error| OtherStop { problem: Some(error), ..other })
    }

    /// For a command that stays. It never returns.
    pub(crate) async fn keep_stops(&self) {
        self.owner.keep_stops(KEEP_EVERY, &|alert| terminal::say(&alert.message)).await;
    }

    /// Sends a stop that waits, or that the chain has undone.
    pub(crate) async fn tend_stops(&self) {
        self.owner.tend_stops(&|alert| terminal::say(&alert.message)).await;
    }
}

fn report(freeze: &Freeze, next: &str) -> Report {
    let Freeze { stops, others } = freeze;
    let own = stops.iter().map(|stop| (&stop.transactions, stop.confirmations));
    let sent: Vec<_> = own.chain(others.iter().map(|it| (&it.transactions, it.confirmations))).collect();
    let json = json!({
        "stops": stops,
        "others": others,
        "stillRunning": freeze.still_running(),
        "transactions": sent.iter().flat_map(|(hashes, _)| *hashes).collect::<Vec<_>>(),
        "confirmations": sent.iter().map(|(_, confirmations)| confirmations).sum::<usize>(),
    });
    let mut report = Report::new(json, text::stops(freeze));
    let own =
        stops.iter().filter_map(|stop| stop.problem.as_ref().map(|it| (it, still_running(stop, it, next))));
    let others = others.iter().filter_map(|other| {
        other.problem.as_ref().map(|it| (it, format!("{} may still be running. {it}", other.name)))
    });
    let (problems, messages): (Vec<_>, Vec<_>) = own.chain(others).unzip();
    if let Some(first) = problems.iter().find(|problem| !problem.is(Code::Unconfirmed)) {
        return report.failing(&Error::new(&first.code, messages.join("\n")));
    }
    if !freeze.holds() {
        report.status = Status::Unconfirmed;
    }
    report
}

fn still_running(stop: &Stop, problem: &Error, next: &str) -> String {
    let way_out = stop.hub.as_ref().map(|hub| {
        format!(" From any wallet app, a transfer of 0 from {} to {hub} freezes them.", stop.owner)
    });
    format!(
        "Agents on {} may still be running. {problem}{} {next}",
        stop.network_label,
        way_out.unwrap_or_default()
    )
}
