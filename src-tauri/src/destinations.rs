//! Where handoffs may be saved: where the app suggested, or the owner chose in a native dialog.
//! A handoff holds the agent's key, so the web view never gets to name a path of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use aegis_owner_core::{Error, Order};
use tauri::{State, Window};

use crate::Shell;
use crate::files::{chosen, dialog};
use crate::sessions::lock;

#[derive(Default)]
pub(crate) struct Destinations(Mutex<HashSet<PathBuf>>);

impl Destinations {
    pub(crate) fn check(&self, order: &Order) -> Result<(), Error> {
        let target = match order {
            Order::Setup(setup) => setup.handoff.as_ref(),
            Order::Rotate(rotate) => rotate.handoff.as_ref(),
            Order::Export { handoff, .. } => Some(handoff),
            // Spelled out, so that a new kind of order can't pass unchecked.
            Order::Fund { .. }
            | Order::ChangeLimits { .. }
            | Order::Unfreeze { .. }
            | Order::FundGuardian { .. }
            | Order::ReturnGuardianGas { .. }
            | Order::ChangeGuardians { .. }
            | Order::Approve { .. }
            | Order::Renew { .. }
            | Order::SetRecipients { .. }
            | Order::TopUp { .. }
            | Order::Revoke { .. }
            | Order::Withdraw { .. } => None,
        };
        if target.is_some_and(|target| !lock(&self.0).contains(&target.path)) {
            return Err(Error::new("destination_not_chosen", "Choose where to save the handoff first."));
        }
        Ok(())
    }

    fn allow(&self, path: PathBuf) -> PathBuf {
        lock(&self.0).insert(path.clone());
        path
    }
}

/// A file for one agent's handoff, or with no agent a folder for several.
#[tauri::command]
pub(crate) async fn suggest_destination(
    shell: State<'_, Shell>,
    agent: Option<String>,
) -> Result<PathBuf, Error> {
    let mut path = shell.owner().await?.suggested_handoff_path(agent.as_deref().unwrap_or_default());
    if agent.is_none() {
        path.pop();
    }
    Ok(shell.destinations.allow(path))
}

/// As `suggest_destination`, but the owner chooses. `None` if they close the dialog.
#[tauri::command]
pub(crate) async fn choose_destination(
    shell: State<'_, Shell>,
    window: Window,
    agent: Option<String>,
) -> Result<Option<PathBuf>, Error> {
    let suggested = shell.owner().await?.suggested_handoff_path(agent.as_deref().unwrap_or_default());
    let title = if agent.is_some() { "Save the handoff" } else { "Choose a folder for the handoffs" };
    let dialog = dialog(&window, title).set_directory(suggested.parent().unwrap_or(Path::new("")));
    let path = if agent.is_some() {
        let name = suggested.file_name().unwrap_or_default().to_string_lossy();
        chosen(|done| dialog.add_filter("Handoff", &["zip"]).set_file_name(name).save_file(done)).await
    } else {
        chosen(|done| dialog.pick_folder(done)).await
    };
    Ok(path.map(|path| shell.destinations.allow(path)))
}
