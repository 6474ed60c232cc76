//! The commands for living with agents: what they did, whether they can work, and their API.

use std::path::Path;

use aegis_owner_core::{ActivityFilter, Code, Error, ExportFormat, HistoryGap, Owner, SpendingReport};
use serde_json::json;

use crate::args::{Activity, Lists, OutputFile};
use crate::commands::Context;
use crate::incident::saved;
use crate::report::Report;
use crate::{terminal, text};

type Result<T> = std::result::Result<T, Error>;

impl Context {
    /// With a network that can't be read, it gives what is stored beside the error.
    pub(crate) async fn activity(&self, args: Activity) -> Result<Report> {
        let filter = ActivityFilter {
            agent: args.name.clone().unwrap_or_default(),
            kind: args.kind,
            party: args.party.unwrap_or_default(),
            since: args.since.unwrap_or_default(),
            until: args.until.unwrap_or_default(),
            before: args.before,
        };
        let indexed = if args.offline {
            Ok(())
        } else {
            self.owner.read_history(args.name.as_deref(), &self.session).await
        };
        let export = args
            .csv
            .map(|path| (ExportFormat::Csv, path))
            .or(args.json_file.map(|path| (ExportFormat::Json, path)));
        let report = match export {
            Some((format, path)) => {
                let gaps = self.owner.history_gaps(&filter).await?;
                // A file would outlive the warning that it is incomplete.
                indexed
                    .clone()
                    .map_err(|error| error.and("Nothing was saved. --offline saves what is stored."))?;
                let rows = self.owner.export_activity(&filter, format, &path, args.replace).await?;
                let json = json!({ "path": path.to_string_lossy(), "rows": rows });
                with_gaps(Report::new(json, format!("Saved {}. Rows: {rows}.", path.display())), &gaps)
            }
            None => {
                let report = self.owner.activity_report(&filter, args.limit).await?;
                let text = text::activity(&report, report.gaps.is_empty() && indexed.is_ok());
                with_gaps(Report::new(&report, text), &report.gaps)
            }
        };
        Ok(as_stored(report, indexed))
    }

    pub(crate) async fn spending(&self, name: &str, days: u16) -> Result<Report> {
        let indexed = self.owner.read_history(Some(name), &self.session).await;
        let SpendingReport { spending, gaps, .. } = self.owner.spending_report(name, days).await?;
        let text = text::spending(&spending, gaps.is_empty() && indexed.is_ok());
        Ok(as_stored(with_gaps(Report::new(json!({ "spending": spending }), text), &gaps), indexed))
    }

    pub(crate) async fn incident_report(&self, name: &str, days: u32, file: &OutputFile) -> Result<Report> {
        let gaps = self.owner.write_report(name, days, &file.out, file.replace, Some(&self.session)).await?;
        let last_day = self.owner.last_day(Some(name)).await?.pop();
        let words = last_day.as_ref().map(ToString::to_string).unwrap_or_default();
        Ok(with_gaps(saved(file).with("lastDay", last_day).followed_by(&words), &gaps))
    }

    pub(crate) async fn doctor(&self, name: &str, readiness_report: Option<&Path>) -> Result<Report> {
        if let Some(file) = readiness_report {
            self.owner.import_readiness(name, file).await?;
        }
        let diagnosis = self.owner.doctor(name, &self.session).await?;
        let report = Report::new(&diagnosis, text::diagnosis(&diagnosis));
        Ok(if diagnosis.ready {
            report
        } else {
            report.failing(&Error::of(Code::NotReady, "The agent can't work as things are."))
        })
    }

    pub(crate) async fn delete_handoff(&self, name: &str) -> Result<Report> {
        let paths = self.owner.delete_handoffs(name).await?;
        let lines: Vec<_> = paths.iter().map(|path| format!("Deleted {}.", path.display())).collect();
        let text =
            if lines.is_empty() { "No handoff is left where it was saved.".into() } else { lines.join("\n") };
        Ok(Report::new(
            json!({ "deleted": paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>() }),
            text,
        ))
    }

    pub(crate) async fn lists(&self, command: Lists) -> Result<Report> {
        let owner = &self.owner;
        match command {
            Lists::List => {
                let lists = owner.lists().await?;
                Ok(Report::new(json!({ "lists": lists }), text::lists(&lists)))
            }
            Lists::Set { name, addresses, file, agents } => {
                let typed = (!addresses.is_empty()).then(|| addresses.join("\n"));
                let recipients = file.as_deref().map(Owner::read_recipients).transpose()?.or(typed);
                owner
                    .save_list(&name, recipients.as_deref(), (!agents.is_empty()).then_some(&agents))
                    .await?;
                terminal::say("The list is saved.");
                Ok(self.give(owner.list_orders(&name).await?).await)
            }
            Lists::Remove { name } => {
                owner.remove_list(&name).await.map(|()| Report::new(json!({}), "Removed."))
            }
        }
    }

    pub(crate) async fn gateway(&self, port: Option<u16>) -> Result<Report> {
        let url = self.owner.start_gateway(port).await?;
        Report::new(json!({ "url": url }), format!("The gateway listens at {url}. Ctrl-C stops it."))
            .print(self.json);
        tokio::select! {
            () = self.keep_stops() => {}
            () = self.session.cancelled() => {}
        }
        Ok(Report::silent())
    }
}

fn with_gaps(report: Report, gaps: &[HistoryGap]) -> Report {
    report.with("gaps", gaps).followed_by(&text::gaps(gaps))
}

fn as_stored(report: Report, indexed: Result<()>) -> Report {
    match indexed {
        Ok(()) => report,
        Err(error) => report.failing(&error.and("This is what was stored, and may lack the latest.")),
    }
}
