//! Where handoffs may be saved: where the app suggested, or the owner chose in a native dialog.
//! A handoff holds the agent's key, so the web view never gets to name a path of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use aegis_owner_core::{AnyOrder, Code, Error, LaterOrder, Order, Signing};
use tauri::ipc::Channel;
use tauri::{State, Window};

use crate::Shell;
use crate::files::{chosen, dialog};
use crate::sessions::{Event, lock};
use crate::shown::Review;

#[derive(Default)]
pub(crate) struct Destinations {
    for_secrets: Mutex<HashSet<PathBuf>>,
    /// These are passed round, so they may get a signature and nothing else.
    opened_orders: Mutex<HashSet<PathBuf>>,
}

impl Destinations {
    pub(crate) fn check(&self, order: &AnyOrder) -> Result<(), Error> {
        let is_chosen = |path: &Path| lock(&self.for_secrets).contains(path);
        let allowed = match order {
            AnyOrder::First(order) => Self::of(order).is_none_or(|path| is_chosen(path)),
            AnyOrder::Later(LaterOrder::Cosign { file, .. }) => lock(&self.opened_orders).contains(file),
            AnyOrder::Later(order) => order.destination().is_none_or(is_chosen),
            _ => false,
        };
        if !allowed {
            return Err(Error::of(Code::DestinationNotChosen, "Choose where to save the handoff first."));
        }
        Ok(())
    }

    /// Several handoffs go into a folder that was chosen.
    pub(crate) fn check_saved(&self, handoff: &Path) -> Result<(), Error> {
        let chosen = lock(&self.for_secrets);
        if handoff.ancestors().take(2).any(|place| chosen.contains(place)) {
            return Ok(());
        }
        Err(Error::of(Code::DestinationNotChosen, "Save a handoff for the agent first."))
    }

    fn of(order: &Order) -> Option<&PathBuf> {
        match order {
            Order::Setup(setup) => setup.handoff.as_ref().map(|target| &target.path),
            Order::Rotate(rotate) => rotate.handoff.as_ref().map(|target| &target.path),
            Order::Export { handoff, .. } => Some(&handoff.path),
            Order::GrantSession(grant) => Some(&grant.path),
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
            | Order::CreateHosted(_)
            | Order::CreateNexus { .. }
            | Order::InstallModule { .. }
            | Order::RevokeSessions { .. }
            | Order::EditPolicyFile { .. }
            | Order::Revoke { .. }
            | Order::Withdraw { .. } => None,
        }
    }

    pub(crate) fn allow_cosigning(&self, path: PathBuf) -> PathBuf {
        lock(&self.opened_orders).insert(path.clone());
        path
    }

    pub(crate) fn allow(&self, path: PathBuf) -> PathBuf {
        lock(&self.for_secrets).insert(path.clone());
        path
    }
}

crate::bridge::shell_commands!(
    /// A file for one agent's handoff, or with no agent a folder for several.
    async fn suggest_destination(shell: State<'_, Shell>, agent: Option<String>) -> Result<PathBuf, Error> {
        let mut path = shell.owner().await?.suggested_handoff_path(agent.as_deref().unwrap_or_default());
        if agent.is_none() {
            path.pop();
        }
        Ok(shell.destinations.allow(path))
    }

    /// As `suggest_destination`, but the owner chooses. `None` if they close the dialog.
    async fn choose_destination(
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

    /// A file for a session: one that doesn't exist yet, or with `choose` the owner's choice.
    async fn session_destination(
        shell: State<'_, Shell>,
        window: Window,
        agent: String,
        choose: bool,
    ) -> Result<Option<PathBuf>, Error> {
        let suggested = shell.owner().await?.suggested_session_path(&agent);
        if !choose {
            return Ok(Some(shell.destinations.allow(suggested)));
        }
        let dialog = dialog(&window, "Save the session")
            .set_directory(suggested.parent().unwrap_or(Path::new("")))
            .set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy());
        Ok(chosen(|done| dialog.save_file(done)).await.map(|path| shell.destinations.allow(path)))
    }

    async fn plan(
        shell: State<'_, Shell>,
        order: AnyOrder,
        signing: Option<Signing>,
        channel: Channel<Event>,
    ) -> Result<Review, Error> {
        shell.destinations.check(&order)?;
        let owner = shell.owner().await?;
        let given = order.clone();
        let plan = |session| async move { owner.plan_any(order, signing, &session).await };
        Ok(Review::of(shell.sessions.run(channel, plan).await?, Some(&given)))
    }
);
