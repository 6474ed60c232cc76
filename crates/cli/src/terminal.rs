//! Progress and questions, on standard error so that standard output holds only the result.

use std::io::{IsTerminal, Write, stderr, stdin};

use aegis_owner_core::{Answer, Code, Dialogue, Error, Progress, Question, SecretString, Stage};
use async_trait::async_trait;
use secrecy::ExposeSecret;
use tokio::task::spawn_blocking;

const PIN_PROMPT: &str = "The Trezor shows a scrambled keypad. Type the positions of your PIN's digits:\n  \
    7 8 9\n  4 5 6\n  1 2 3\nPositions: ";

#[derive(Debug)]
pub(crate) struct Terminal;

#[async_trait]
impl Dialogue for Terminal {
    fn progress(&self, progress: Progress) {
        match progress.step {
            Some(step) if progress.stage == Stage::Done => say(&format!("Step {} is done.", step + 1)),
            Some(step) => say(&format!("Step {}: {}", step + 1, progress.message)),
            None => say(&progress.message),
        }
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        let answer = match question {
            Question::Pin => hidden(PIN_PROMPT).await?,
            Question::ManagementKey => hidden("The hosted service's management key: ").await?,
            Question::RuntimeKey => {
                hidden("A runtime key from the service's dashboard (empty for none): ").await?
            }
            Question::WalletPassphrase { on_device_possible: true }
                if confirm("Type the passphrase on the Trezor?").await =>
            {
                return Some(Answer::OnDevice);
            }
            Question::WalletPassphrase { .. } => {
                hidden("The Trezor's passphrase (empty for the standard wallet): ").await?
            }
            Question::KeyPassphrase { is_new } => loop {
                let typed = hidden("Passphrase: ").await?;
                if !is_new || hidden("Once more: ").await?.expose_secret() == typed.expose_secret() {
                    break typed;
                }
                say("Those two differ. Try again.");
            },
        };
        Some(Answer::Text(answer))
    }
}

pub(crate) fn say(text: &str) {
    // With nowhere to write, there is nobody to tell.
    let _ = writeln!(stderr(), "{text}");
}

/// No answer is no.
pub(crate) async fn confirm(question: &str) -> bool {
    let answer = line(&format!("{question} [y/N] ")).await;
    answer.is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// The URL itself, unless it is "-", which stands for the next line of standard input.
pub(crate) async fn url(given: SecretString, what: &str) -> Result<SecretString, Error> {
    if given.expose_secret() != "-" {
        return Ok(given);
    }
    hidden(&format!("{what}: "))
        .await
        .ok_or_else(|| Error::of(Code::BadUrl, format!("{what} wasn't on standard input.")))
}

pub(crate) async fn optional_url(
    given: Option<SecretString>,
    what: &str,
) -> Result<Option<SecretString>, Error> {
    match given {
        Some(given) => url(given, what).await.map(Some),
        None => Ok(None),
    }
}

/// Resolves on Ctrl-C, or when asked to terminate.
pub(crate) async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        tokio::select! {
            _ = terminate.recv() => return,
            Ok(()) = tokio::signal::ctrl_c() => return,
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}

async fn hidden(prompt: &str) -> Option<SecretString> {
    if !stdin().is_terminal() {
        return Some(line(prompt).await?.trim_end_matches(['\r', '\n']).into());
    }
    let prompt = prompt.to_owned();
    Some(spawn_blocking(move || rpassword::prompt_password(prompt)).await.ok()?.ok()?.into())
}

async fn line(prompt: &str) -> Option<String> {
    let _ = write!(stderr(), "{prompt}");
    let read = spawn_blocking(|| stdin().lines().next()).await;
    if !stdin().is_terminal() {
        say("");
    }
    read.ok()??.ok()
}
