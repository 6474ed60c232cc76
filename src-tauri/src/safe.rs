//! The files of a Safe's orders. Each command opens a native dialog, and gives `None` if the owner closes it.

use std::path::PathBuf;

use aegis_owner_core::{Code, Error, OrderFileView, SafeWait};
use serde::Serialize;
use tauri::{State, Window};
use ts_rs::TS;

use crate::Shell;
use crate::files::{chosen, dialog};

#[derive(Serialize, TS)]
pub(crate) struct OpenedOrder {
    file: PathBuf,
    order: OrderFileView,
}

crate::bridge::shell_commands!(
    async fn save_for_safe(
        shell: State<'_, Shell>,
        window: Window,
        order: String,
    ) -> Result<Option<PathBuf>, Error> {
        let owner = shell.owner().await?;
        let Some(wait) = owner.safe_wait(&order).await? else {
            return Err(Error::of(Code::NothingToDo, "This order no longer waits for its Safe."));
        };
        let dialog = dialog(&window, "Save the order").set_file_name(&wait.file_name);
        let Some(path) = chosen(|done| dialog.save_file(done)).await else { return Ok(None) };
        owner.save_for_safe(&wait.order, &path, true).await?;
        Ok(Some(path))
    }

    /// Returns how the order that the file came from stands now.
    async fn take_signatures(shell: State<'_, Shell>, window: Window) -> Result<Option<SafeWait>, Error> {
        let Some(path) = pick_order(&window, "Open the signed order").await else { return Ok(None) };
        let owner = shell.owner().await?;
        owner.safe_wait(&owner.take_signatures(&path).await?).await
    }

    /// Checks an order's file, which may then be co-signed.
    async fn open_order_file(shell: State<'_, Shell>, window: Window) -> Result<Option<OpenedOrder>, Error> {
        let Some(path) = pick_order(&window, "Open an order to co-sign").await else { return Ok(None) };
        let order = shell.owner().await?.check_order_file(&path, None).await?;
        Ok(Some(OpenedOrder { file: shell.destinations.allow_cosigning(path), order }))
    }
);

async fn pick_order(window: &Window, title: &str) -> Option<PathBuf> {
    let dialog = dialog(window, title).add_filter("Order", &["json"]);
    chosen(|done| dialog.pick_file(done)).await
}
