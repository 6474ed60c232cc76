//! The commands for an incident, and for starting again after one.

use std::time::Duration;

use aegis_owner_core::{AgentNotice, Alert, Error, Freeze, SecretString, Stop, Watch};
use serde_json::json;

use crate::args::{Labels, OutputFile, TripwireChoices};
use crate::commands::Context;
use crate::report::{Report, Status};
use crate::{terminal, text};

type Result<T> = std::result::Result<T, Error>;

impl Context {
    /// Asks nothing. Where the guardian can't, it goes straight on to the wallet.
    pub(crate) async fn freeze(&self, names: &[String]) -> Result<Report> {
        let Freeze { mut stops, mut others } = self.owner.freeze(names, &self.session).await?;
        for stop in stops.iter_mut().filter(|stop| stop.needs_wallet) {
            let why = stop.problem.clone().map(|problem| problem.message).unwrap_or_default();
            terminal::say(&format!("{}: {why} Turning to your wallet.", stop.network_label));
            match self.owner.freeze_with_wallet(&stop.network, &stop.owner, &self.session).await {
                Ok(by_wallet) => *stop = by_wallet,
                Err(error) => stop.problem = Some(Error::new(&error.code, format!("{why} {error}"))),
            }
        }
        for other in others.iter_mut().filter(|other| other.needs_owner) {
            terminal::say(&format!("{} can't be frozen, only revoked for good. That needs you.", other.name));
            match self.owner.stop_with_owner(&other.name, &self.session).await {
                Ok(with_owner) => *other = with_owner,
                Err(error) => other.problem = Some(error),
            }
        }

        let own = stops.iter().map(|stop| (&stop.transactions, stop.confirmations));
        let sent: Vec<_> = own.chain(others.iter().map(|it| (&it.transactions, it.confirmations))).collect();
        let own = stops.iter().flat_map(|stop| &stop.agents).map(|agent| (&agent.name, agent.stopped));
        let running = own
            .chain(others.iter().map(|other| (&other.name, other.stopped)))
            .filter(|(_, stopped)| !stopped);
        let json = json!({
            "stops": stops,
            "others": others,
            "stillRunning": running.map(|(name, _)| name).collect::<Vec<_>>(),
            "transactions": sent.iter().flat_map(|(hashes, _)| *hashes).collect::<Vec<_>>(),
            "confirmations": sent.iter().map(|(_, confirmations)| confirmations).sum::<usize>(),
        });
        let mut report = Report::new(json, text::stops(&stops, &others));
        let own =
            stops.iter().filter_map(|stop| stop.problem.as_ref().map(|it| (it, still_running(stop, it))));
        let others = others.iter().filter_map(|other| {
            other.problem.as_ref().map(|it| (it, format!("{} may still be running. {it}", other.name)))
        });
        let (problems, messages): (Vec<_>, Vec<_>) = own.chain(others).unzip();
        if let Some(first) = problems.iter().find(|problem| problem.code != "unconfirmed") {
            return Ok(report.failing(&Error::new(&first.code, messages.join("\n"))));
        }
        if !problems.is_empty() {
            report.status = Status::Unconfirmed;
        }
        Ok(report)
    }

    pub(crate) async fn watch(
        &self,
        webhook: Option<SecretString>,
        every: u64,
        notices: bool,
    ) -> Result<Report> {
        let watch = Watch {
            every: Duration::from_secs(every),
            webhook: terminal::optional_url(webhook, "The webhook's URL").await?,
        };
        let ready = tokio::sync::Notify::new();
        let on_ready = |agents: usize| {
            Report::new(json!({ "watching": agents }), format!("Watching. Agents with tripwires: {agents}."))
                .print(self.json);
            ready.notify_one();
        };
        let on_alert = |alert: &Alert| Report::new(alert, &alert.message).print(self.json);
        let on_notices = |notices: &[AgentNotice]| {
            for notice in notices {
                Report::new(notice, &notice.message).print(self.json);
            }
        };
        // The line that says that it is ready comes first.
        let following = async {
            tokio::select! {
                () = ready.notified() => if notices {
                    self.owner.follow(watch.clone(), &on_notices, &self.session).await
                } else {
                    self.owner.follow_for_alerts(watch.every, &self.session).await
                },
                () = self.session.cancelled() => Ok(()),
            }
        };
        let alerts = async {
            self.owner.serve_alerts(&self.session).await;
            Ok(())
        };
        tokio::try_join!(
            self.owner.watch(watch.clone(), &on_ready, &on_alert, &self.session),
            following,
            alerts
        )?;
        Ok(Report::silent())
    }

    /// What isn't given stays as it is.
    pub(crate) async fn tripwires(&self, name: &str, chosen: TripwireChoices) -> Result<Report> {
        let mut tripwires = self.owner.tripwire_settings(name).await?;
        for (response, choice) in [
            (&mut tripwires.burst, chosen.burst),
            (&mut tripwires.stray, chosen.stray),
            (&mut tripwires.new_payee, chosen.new_payee),
            (&mut tripwires.denials, chosen.denials),
        ] {
            *response = choice.or(chosen.all).unwrap_or(*response);
        }
        self.owner.set_tripwire_settings(name, tripwires).await?;
        Ok(Report::new(
            tripwires,
            format!("{} They work while the app or `aegis-owner watch` runs.", text::tripwires(tripwires)),
        ))
    }

    pub(crate) async fn labels(&self, command: Labels) -> Result<Report> {
        let owner = &self.owner;
        match command {
            Labels::Rename { name, new_name } => owner.rename_agent(&name, &new_name).await?,
            Labels::Note { name, note } => owner.set_note(&name, &note).await?,
            Labels::Contact { address, label } => {
                if let Some(warning) = owner.set_contact(&address, label.as_deref()).await? {
                    return Ok(Report::new(
                        json!({ "warning": warning }),
                        format!("Saved. Warning: {warning}"),
                    ));
                }
            }
            Labels::Contacts => {
                let contacts = owner.address_book().await?;
                let lines: Vec<_> = contacts
                    .iter()
                    .map(|it| {
                        format!(
                            "{}  {}{}",
                            it.address,
                            it.label,
                            it.warning.as_ref().map(|why| format!("\n  Warning: {why}")).unwrap_or_default()
                        )
                    })
                    .collect();
                return Ok(Report::new(json!({ "contacts": contacts }), lines.join("\n")));
            }
            Labels::Export(file) => {
                owner.export_labels(&file.out, file.replace).await?;
                return Ok(saved(&file));
            }
            Labels::Restore { file } => {
                let restored = owner.restore_labels(&file).await?;
                return Ok(Report::new(&restored, text::restored(&restored)));
            }
        }
        Ok(Report::new(json!({}), "Done."))
    }
}

pub(crate) fn saved(file: &OutputFile) -> Report {
    Report::new(json!({ "path": file.out.to_string_lossy() }), format!("Saved {}.", file.out.display()))
}

fn still_running(stop: &Stop, problem: &Error) -> String {
    let way_out = stop.hub.as_ref().map(|hub| {
        format!(" From any wallet app, a transfer of 0 from {} to {hub} freezes them.", stop.owner)
    });
    format!("Agents on {} may still be running. {problem}{}", stop.network_label, way_out.unwrap_or_default())
}
