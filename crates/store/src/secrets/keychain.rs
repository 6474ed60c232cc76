//! The system keychain, which may be absent, locked, or waiting on a screen that nobody sees.

use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use keyring::Entry;
use secrecy::{ExposeSecret, SecretString};

const SERVICE: &str = "aegis-owner";
const TIME_TO_ANSWER: Duration = Duration::from_secs(3);
const TIME_TO_UNLOCK: Duration = Duration::from_secs(60);

/// Every failure has one remedy, asking the owner, so none is told from another.
pub(super) trait Keychain {
    fn get(&self, account: &str) -> Option<SecretString>;
    /// Returns whether the passphrase is now stored.
    fn set(&self, account: &str, passphrase: &SecretString) -> bool;
    fn delete(&self, account: &str);
}

pub(super) struct SystemKeychain;

impl Keychain for SystemKeychain {
    fn get(&self, account: &str) -> Option<SecretString> {
        with_entry(account, |entry| entry.get_password().map(Into::into))
    }

    fn set(&self, account: &str, passphrase: &SecretString) -> bool {
        let passphrase = passphrase.clone();
        let read_back = with_entry(account, move |entry| {
            entry.set_password(passphrase.expose_secret())?;
            Ok(entry.get_password()? == passphrase.expose_secret())
        });
        read_back == Some(true)
    }

    fn delete(&self, account: &str) {
        with_entry(account, Entry::delete_credential);
    }
}

fn with_entry<T: Send + 'static>(
    account: &str,
    work: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
) -> Option<T> {
    let account = account.to_owned();
    let entry = within(TIME_TO_ANSWER, move || Entry::new(SERVICE, &account))?;
    // A locked keychain asks for its password on the desktop, which an SSH user can't see.
    let patience = if env::var_os("SSH_CONNECTION").is_some() { TIME_TO_ANSWER } else { TIME_TO_UNLOCK };
    within(patience, move || work(&entry))
}

/// Keychain calls can't be cancelled, so one that is late is left behind on its own thread.
fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> keyring::Result<T> + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work().ok()))).ok()?;
    receiver.recv_timeout(limit).ok()?
}
