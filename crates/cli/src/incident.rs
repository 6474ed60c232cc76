//! The commands for an incident, and for starting again after one.

use std::time::Duration;

use aegis_owner_core::{AgentNotice, Alert, Error, Response, SecretString, Vigil, Watch};
use serde_json::json;

use crate::args::{Labels, OutputFile, TripwireChoices};
use crate::commands::Context;
use crate::report::Report;
use crate::{terminal, text};

type Result<T> = std::result::Result<T, Error>;

impl Context {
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
        let on_ready = |agents: usize| {
            Report::new(json!({ "watching": agents }), format!("Watching. Agents with tripwires: {agents}."))
                .print(self.json);
        };
        let on_alert = |alert: &Alert| Report::new(alert, &alert.message).print(self.json);
        let on_notices = |notices: &[AgentNotice]| {
            for notice in notices {
                Report::new(notice, &notice.message).print(self.json);
            }
        };
        let vigil = Vigil { watch, on_alert: &on_alert, on_notices: notices.then_some(&on_notices) };
        vigil.keep(&self.owner, &on_ready, &self.session).await?;
        Ok(Report::silent())
    }

    /// What isn't given stays as it is.
    pub(crate) async fn tripwires(&self, name: &str, chosen: TripwireChoices) -> Result<Report> {
        let mut tripwires = self.owner.tripwire_settings(name).await?;
        let states = self.owner.watch_states().await?;
        let state = states.iter().find(|it| it.agent.eq_ignore_ascii_case(name.trim()));
        let strongest = state.map(|it| it.strongest).unwrap_or_default();
        for (response, choice, strongest) in [
            (&mut tripwires.burst, chosen.burst, strongest.burst),
            (&mut tripwires.stray, chosen.stray, strongest.stray),
            (&mut tripwires.new_payee, chosen.new_payee, strongest.new_payee),
            (&mut tripwires.denials, chosen.denials, strongest.denials),
        ] {
            *response = choice.or(chosen.all.filter(|_| strongest != Response::Off)).unwrap_or(*response);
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
