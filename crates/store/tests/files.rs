//! Private files, locks and handoff destinations, on the real file system.
#![cfg(test)]

use std::fs;
use std::path::Path;

use aegis_store::data_dir::DataDir;
use aegis_store::destination::{self, Warning};
use aegis_store::lock::Lock;
use aegis_store::private_file::{self, Replace};
use tempfile::TempDir;

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

fn refusal(path: &Path, replace: Replace) -> &'static str {
    destination::check(path, replace).unwrap_err().code()
}

#[test]
fn a_file_is_replaced_only_when_asked_and_no_draft_is_left() {
    let temp = TempDir::new().unwrap();
    let path = temp.path().join("file");
    private_file::write(&path, b"first", Replace::No).unwrap();
    assert_eq!(private_file::write(&path, b"second", Replace::No).unwrap_err().code(), "file_exists");
    assert_eq!(fs::read(&path).unwrap(), b"first");
    private_file::write(&path, b"third", Replace::Yes).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"third");
    assert_eq!(entries(temp.path()), 1);
}

#[test]
fn reading_names_what_is_wrong() {
    let temp = TempDir::new().unwrap();
    let path = temp.path().join("file");
    assert_eq!(private_file::read(&path, 4).unwrap_err().code(), "file_not_found");
    assert_eq!(private_file::read(temp.path(), 4).unwrap_err().code(), "not_a_file");
    fs::write(&path, "four").unwrap();
    assert_eq!(private_file::read(&path, 4).unwrap(), b"four");
    assert_eq!(private_file::read(&path, 3).unwrap_err().code(), "file_too_large");
}

#[test]
fn a_file_is_no_data_folder() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(DataDir::open(Some(file.path().into())).unwrap_err().code(), "data_dir_unusable");
}

#[test]
fn a_lock_excludes_its_own_name_until_dropped() {
    let temp = TempDir::new().unwrap();
    let data = DataDir::open(Some(temp.path().into())).unwrap();
    let take = |name| Lock::try_acquire(&data, name).unwrap();

    let held = take("sender ../Base: 日本").unwrap();
    assert!(take("sender ../Base: 日本").is_none());
    assert!(take("device").is_some());
    drop(held);
    assert!(take("sender ../Base: 日本").is_some());
}

#[test]
fn a_good_destination_passes_and_nothing_is_left_there() {
    let temp = TempDir::new().unwrap();
    assert_eq!(destination::check(&temp.path().join("Agent.ZIP"), Replace::No).unwrap(), []);
    assert_eq!(entries(temp.path()), 0);
}

#[test]
fn a_bad_destination_is_refused_by_cause() {
    let temp = TempDir::new().unwrap();
    let at = |name: &str| temp.path().join(name);
    fs::write(at("old.zip"), "").unwrap();
    fs::create_dir(at("folder.zip")).unwrap();

    for name in ["agent", "agent.tar", ".zip", "agent.zip/"] {
        assert_eq!(refusal(&at(name), Replace::No), "destination_not_zip", "{name}");
    }
    assert_eq!(refusal(&at("missing/a.zip"), Replace::No), "destination_no_folder");
    assert_eq!(refusal(&at("old.zip/a.zip"), Replace::No), "destination_no_folder");
    assert_eq!(refusal(&at("folder.zip"), Replace::Yes), "destination_not_a_file");
    assert_eq!(refusal(&at(&format!("{}.zip", "a".repeat(300))), Replace::No), "destination_not_writable");
    assert_eq!(refusal(&at("old.zip"), Replace::No), "destination_exists");
    assert_eq!(destination::check(&at("old.zip"), Replace::Yes).unwrap(), []);
}

#[test]
fn a_linked_git_work_tree_is_refused_at_any_depth() {
    let temp = TempDir::new().unwrap();
    fs::create_dir_all(temp.path().join("a/b")).unwrap();
    fs::write(temp.path().join(".git"), "gitdir: elsewhere").unwrap();
    assert_eq!(refusal(&temp.path().join("a/b/agent.zip"), Replace::Yes), "destination_in_git");
}

#[test]
fn a_synced_folder_gives_a_warning() {
    let temp = TempDir::new().unwrap();
    for (folder, service) in [
        ("Dropbox (Personal)/agents", Some("Dropbox")),
        ("Library/CloudStorage/OneDrive-Work", Some("OneDrive")),
        ("Library/Mobile Documents/com~apple~CloudDocs", Some("iCloud")),
        ("dropboxes", None),
    ] {
        let folder = temp.path().join(folder);
        fs::create_dir_all(&folder).unwrap();
        let expected = Vec::from_iter(service.map(|service| Warning::CloudSynced { service }));
        assert_eq!(destination::check(&folder.join("a.zip"), Replace::No).unwrap(), expected);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn new_folders_and_files_are_owner_only_even_in_place_of_a_public_file() {
        let temp = TempDir::new().unwrap();
        let data = DataDir::open(Some(temp.path().join("a/b"))).unwrap();
        let file = data.subfolder("c").unwrap().join("file");
        fs::write(&file, "").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
        private_file::write(&file, b"key", Replace::Yes).unwrap();

        assert_eq!(mode(&file), 0o600);
        assert_eq!(["a", "a/b", "a/b/c"].map(|folder| mode(&temp.path().join(folder))), [0o700; 3]);
    }

    #[test]
    fn a_write_never_follows_a_link() {
        let temp = TempDir::new().unwrap();
        let (link, target) = (temp.path().join("link.zip"), temp.path().join("target"));
        symlink(&target, &link).unwrap();

        assert_eq!(refusal(&link, Replace::Yes), "destination_not_a_file");
        assert_eq!(private_file::write(&link, b"key", Replace::No).unwrap_err().code(), "file_exists");
        private_file::write(&link, b"key", Replace::Yes).unwrap();
        assert!(!target.exists());
    }

    #[test]
    fn a_link_into_a_git_work_tree_is_refused() {
        let temp = TempDir::new().unwrap();
        let at = |name| temp.path().join(name);
        fs::create_dir_all(at("repo/.git")).unwrap();
        fs::create_dir(at("repo/out")).unwrap();
        symlink(at("repo/out"), at("shortcut")).unwrap();
        assert_eq!(refusal(&at("shortcut/agent.zip"), Replace::No), "destination_in_git");
    }
}
