use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

const KEY: &[u8] = b"the agent's key";

/// Tests must never touch the keychain of whoever runs them.
#[derive(Default)]
struct MemoryKeychain<'a> {
    entries: RefCell<HashMap<String, SecretString>>,
    absent: bool,
    during_first_set: RefCell<Option<&'a dyn Fn()>>,
}

impl Keychain for MemoryKeychain<'_> {
    fn get(&self, account: &str) -> Option<SecretString> {
        self.entries.borrow().get(account).cloned()
    }

    fn set(&self, account: &str, passphrase: &SecretString) -> bool {
        if let Some(rival) = self.during_first_set.take() {
            rival();
        }
        !self.absent && self.entries.borrow_mut().insert(account.into(), passphrase.clone()).is_none()
    }

    fn delete(&self, account: &str) {
        self.entries.borrow_mut().remove(account);
    }
}

fn data_dir() -> (TempDir, DataDir) {
    let temp = TempDir::new().unwrap();
    let data = DataDir::open(Some(temp.path().into())).unwrap();
    (temp, data)
}

fn unlock(data: &DataDir, passphrase: &str) -> Result<Vault, SecretError> {
    Vault::unlock(data, &passphrase.into())
}

fn put(vault: &Vault, id: &str) {
    vault.put(id, &KEY.to_vec().into()).unwrap();
}

fn holds(vault: &Vault, id: &str) -> bool {
    vault.get(id).unwrap().is_some_and(|secret| secret.expose_secret() == KEY)
}

fn opened(data: &DataDir, keychain: &MemoryKeychain) -> Vault {
    match Vault::open_with_keychain(data, keychain).unwrap() {
        Access::Open(vault) => vault,
        Access::NeedsPassphrase(prompt) => panic!("asked: {prompt}"),
    }
}

fn prompt(data: &DataDir, keychain: &MemoryKeychain) -> Prompt {
    match Vault::open_with_keychain(data, keychain).unwrap() {
        Access::Open(_) => panic!("opened without asking"),
        Access::NeedsPassphrase(prompt) => prompt,
    }
}

fn edit(path: &Path, pointer: &str, value: Value) {
    let mut json: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    fs::write(path, json.to_string()).unwrap();
}

#[test]
fn a_secret_is_encrypted_on_disk_and_opens_with_its_passphrase_only() {
    let (_temp, data) = data_dir();
    put(&unlock(&data, "pässword").unwrap(), "a");

    let on_disk = fs::read_to_string(data.path().join("secrets/a.secret")).unwrap();
    assert!(!on_disk.contains("agent") && !on_disk.contains(&alloy_primitives::hex::encode(KEY)));
    assert_eq!(unlock(&data, "password").unwrap_err().code(), "wrong_passphrase");
    let vault = unlock(&data, "pässword").unwrap();
    assert!(holds(&vault, "a"));
    assert!(format!("{vault:?}").contains("REDACTED"));
}

#[test]
fn a_blank_passphrase_creates_no_vault() {
    let (_temp, data) = data_dir();
    assert_eq!(unlock(&data, "  ").unwrap_err().code(), "bad_passphrase");
    unlock(&data, "second try").unwrap();
}

#[test]
fn a_secret_is_never_replaced_by_another() {
    let (_temp, data) = data_dir();
    let vault = Vault::practice(&data).unwrap();
    put(&vault, "a");
    put(&vault, "a");
    assert_eq!(vault.put("a", &vec![1].into()).unwrap_err().code(), "secret_exists");
    assert!(holds(&vault, "a"));
}

#[test]
fn the_largest_secret_reads_back_and_a_larger_one_is_refused() {
    let (_temp, data) = data_dir();
    let vault = Vault::practice(&data).unwrap();
    vault.put("a", &vec![7; MAX_SECRET_BYTES].into()).unwrap();
    assert_eq!(vault.get("a").unwrap().unwrap().expose_secret().len(), MAX_SECRET_BYTES);
    assert_eq!(vault.put("b", &vec![7; MAX_SECRET_BYTES + 1].into()).unwrap_err().code(), "secret_too_large");
}

#[test]
fn a_renamed_changed_or_newer_file_does_not_open() {
    let (_temp, data) = data_dir();
    let vault = Vault::practice(&data).unwrap();
    put(&vault, "a");
    let file = vault.folder.join("a.secret");

    fs::copy(&file, vault.folder.join("b.secret")).unwrap();
    assert_eq!(vault.get("b").unwrap_err().code(), "vault_damaged");
    edit(&file, "/nonce", json!("00".repeat(24)));
    assert_eq!(vault.get("a").unwrap_err().code(), "vault_damaged");
    edit(&file, "/version", json!(2));
    assert_eq!(vault.get("a").unwrap_err().code(), "vault_version_unknown");
}

#[test]
fn ids_cannot_leave_the_folder() {
    let (_temp, data) = data_dir();
    let vault = Vault::practice(&data).unwrap();
    for id in ["", "../a", "a/b", "a.b", "A", &"a".repeat(101)] {
        assert_eq!(vault.get(id).unwrap_err().code(), "bad_secret_id");
        assert_eq!(erase(&data, id).unwrap_err().code(), "bad_secret_id");
    }
}

#[test]
fn finding_and_erasing_need_no_passphrase() {
    let (_temp, data) = data_dir();
    for vault in [Vault::practice(&data).unwrap(), unlock(&data, "one").unwrap()] {
        put(&vault, "a");
        assert!(exists(&data, "a").unwrap());
        erase(&data, "a").unwrap();
        assert!(!exists(&data, "a").unwrap());
        assert!(vault.get("a").unwrap().is_none());
    }
}

#[test]
fn stretching_costs_out_of_bounds_are_refused() {
    let (_temp, data) = data_dir();
    unlock(&data, "one").unwrap();
    let header = data.path().join("secrets/vault.json");
    let original = fs::read(&header).unwrap();
    for (cost, value) in [("memoryKib", u32::MAX), ("memoryKib", 64), ("passes", 11), ("lanes", 0)] {
        fs::write(&header, &original).unwrap();
        edit(&header, &format!("/argon2id/{cost}"), json!(value));
        assert_eq!(unlock(&data, "one").unwrap_err().code(), "vault_damaged", "{cost}");
    }
}

#[test]
fn a_lost_header_is_not_replaced_while_secrets_remain() {
    let (_temp, data) = data_dir();
    put(&unlock(&data, "one").unwrap(), "a");
    fs::remove_file(data.path().join("secrets/vault.json")).unwrap();
    assert!(matches!(unlock(&data, "one"), Err(SecretError::HeaderMissing(_))));
}

#[test]
fn of_two_passphrases_given_at_once_exactly_one_becomes_the_vaults() {
    let (_temp, data) = data_dir();
    let (one, two) = std::thread::scope(|scope| {
        let one = scope.spawn(|| unlock(&data, "one"));
        let two = unlock(&data, "two");
        (one.join().unwrap(), two)
    });
    assert_ne!(one.is_ok(), two.is_ok());
    assert_eq!(unlock(&data, "one").is_ok(), one.is_ok());
}

#[test]
fn with_no_keychain_the_owner_is_asked_and_stays_in_charge() {
    let (_temp, data) = data_dir();
    assert_eq!(prompt(&data, &MemoryKeychain { absent: true, ..Default::default() }), Prompt::New);
    unlock(&data, "one").unwrap();

    let later = MemoryKeychain::default();
    assert_eq!(prompt(&data, &later), Prompt::Existing);
    assert!(later.entries.borrow().is_empty());
}

#[test]
fn a_keychain_vault_opens_elsewhere_with_the_keychains_passphrase_only() {
    let (_temp, data) = data_dir();
    let keychain = MemoryKeychain::default();
    put(&opened(&data, &keychain), "a");
    assert!(holds(&opened(&data, &keychain), "a"));

    assert_eq!(prompt(&data, &MemoryKeychain::default()), Prompt::KeychainUnavailable);
    assert!(matches!(unlock(&data, "a guess"), Err(SecretError::NotTheKeychainPassphrase)));
    let copied = keychain.entries.borrow().values().next().cloned().unwrap();
    assert!(holds(&Vault::unlock(&data, &copied).unwrap(), "a"));
}

#[test]
fn losing_the_race_to_create_a_vault_leaves_no_keychain_entry() {
    let (_temp, data) = data_dir();
    let rival = || put(&unlock(&data, "one").unwrap(), "a");
    let keychain = MemoryKeychain { during_first_set: RefCell::new(Some(&rival)), ..Default::default() };

    assert_eq!(prompt(&data, &keychain), Prompt::Existing);
    assert!(keychain.entries.borrow().is_empty());
    assert!(holds(&unlock(&data, "one").unwrap(), "a"));
}
