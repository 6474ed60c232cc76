//! Closing the window leaves the app at work, and quitting says what stops.
//!
//! The questions are the system's own dialogs, which need no web view. Logging out, a signal and an update's
//! restart don't come this way, so nothing holds them up.

use std::time::Duration;

use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind, MessageDialogResult};
use tokio::sync::{Mutex, oneshot};
use tokio::time::timeout;

use crate::news::notify;
use crate::{Shell, tray, window};

const KEEP_RUNNING: &str = "Keep running";
const QUIT: &str = "Quit";
const CANCEL: &str = "Cancel";
const MOST_NAMED: usize = 5;
/// Another process may have the journal locked.
const JOURNAL_PATIENCE: Duration = Duration::from_secs(2);

/// Held while a question is open, so that a second click doesn't bring a second one.
static ASKING: Mutex<()> = Mutex::const_new(());

pub(crate) async fn close(app: AppHandle) {
    let Ok(_asking) = ASKING.try_lock() else { return };
    let losses = losses(&app.state()).await;
    if losses.is_empty() {
        return app.exit(0);
    }
    if tray::is_visible(&app).await {
        window::release(&app);
        return say_still_running(&app).await;
    }
    let text = format!(
        "This desktop has no tray, so Aegis Owner would run unseen. Start it again to get the window back.\n\nIf you quit:\n{}",
        list(&losses)
    );
    let buttons = MessageDialogButtons::YesNoCancelCustom(KEEP_RUNNING.into(), QUIT.into(), CANCEL.into());
    match ask(&app, "Keep Aegis Owner running?", text, buttons).await.as_deref() {
        Some(KEEP_RUNNING) => window::release(&app),
        Some(QUIT) => app.exit(0),
        _ => {}
    }
}

pub(crate) async fn quit(app: AppHandle) {
    let Ok(_asking) = ASKING.try_lock() else { return };
    let losses = losses(&app.state()).await;
    let text = format!("If you quit:\n{}\n\nThe limits on the chain still hold.", list(&losses));
    let buttons = MessageDialogButtons::OkCancelCustom(QUIT.into(), KEEP_RUNNING.into());
    if losses.is_empty() || ask(&app, "Quit Aegis Owner?", text, buttons).await.as_deref() == Some(QUIT) {
        app.exit(0);
    }
}

/// What would stop with the app, gravest first. Empty if there is nothing to protect.
async fn losses(shell: &Shell) -> Vec<String> {
    let Ok(owner) = shell.owner().await else { return Vec::new() };
    let mut losses = Vec::new();
    for stop in owner.standing_stops().await {
        let whom =
            if stop.everyone || stop.agents.is_empty() { "your agents".into() } else { names(&stop.agents) };
        losses.push(format!(
            "The stop of {whom} on {} isn't confirmed yet, and waits until the app runs again.",
            stop.network_label
        ));
    }
    if owner.is_working() {
        losses.push("An order or a stop that is under way is left unfinished.".into());
    }
    let Ok(Ok(duties)) = timeout(JOURNAL_PATIENCE, owner.duties()).await else {
        losses.push("Your agents can't be listed just now. Any that you have go unwatched.".into());
        return losses;
    };
    if duties.agents == 0 {
        return losses;
    }
    if !duties.watched.is_empty() {
        losses.push(format!("Nothing watches the tripwires of {}.", names(&duties.watched)));
    }
    losses.push("You get no alerts or notices about your agents.".into());
    if duties.serves_gateway {
        losses.push("Agents can't reach this app to ask for your approval.".into());
    }
    if duties.runs_practice {
        losses.push("The practice network stops.".into());
    }
    losses
}

fn list(losses: &[String]) -> String {
    losses.iter().map(|loss| format!("•  {loss}")).collect::<Vec<_>>().join("\n")
}

fn names(all: &[String]) -> String {
    match (all.split_at_checked(MOST_NAMED), all) {
        (Some((named, rest)), _) if rest.len() > 1 => format!("{} and {} more", named.join(", "), rest.len()),
        (_, [others @ .., last]) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => all.concat(),
    }
}

/// The label of the button that was chosen.
async fn ask(app: &AppHandle, title: &str, text: String, buttons: MessageDialogButtons) -> Option<String> {
    let (sender, answer) = oneshot::channel();
    let dialog = app.dialog().message(text).title(title).kind(MessageDialogKind::Warning).buttons(buttons);
    dialog.show_with_result(|result| drop(sender.send(result)));
    match answer.await {
        Ok(MessageDialogResult::Custom(label)) => Some(label),
        _ => None,
    }
}

async fn say_still_running(app: &AppHandle) {
    let shell = app.state::<Shell>();
    if async { shell.owner().await?.is_first_time("closed to the tray").await }.await.unwrap_or(true) {
        let place = if cfg!(target_os = "macos") { "menu bar" } else { "tray" };
        let body = format!("It keeps watching your agents. Open it or quit from its icon in the {place}.");
        notify(app, "Aegis Owner is still running", &body);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fleet_is_named_in_one_short_line() {
        let of = |count| names(&(1..=count).map(|number: u32| number.to_string()).collect::<Vec<_>>());
        assert_eq!(
            [of(1), of(2), of(6), of(50)],
            ["1", "1 and 2", "1, 2, 3, 4, 5 and 6", "1, 2, 3, 4, 5 and 45 more"]
        );
    }
}
