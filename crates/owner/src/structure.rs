//! Keeps the core's shape: which module may lean on which. docs/architecture.md says why.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each top-level module's code, without its comments.
struct Modules(BTreeMap<String, String>);

fn code_in(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

impl Modules {
    fn read() -> Self {
        let paths =
            fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap().map(|it| it.unwrap().path());
        let named =
            paths.map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), code_in(&path)));
        Self(named.filter(|(name, _)| !["lib", "structure", "tests"].contains(&name.as_str())).collect())
    }

    /// The modules that declare a type of this name.
    fn homes<'a>(&'a self, name: &str, visibility: &str) -> impl Iterator<Item = &'a str> {
        let (name, visibility) = (name.to_owned(), visibility.to_owned());
        let declares = move |line: &str| {
            let is_part = visibility.is_empty() && line.starts_with(&format!("    {name} {{"));
            let line = line.strip_prefix(&visibility).unwrap_or_default();
            let words: Vec<_> = words(line).collect();
            is_part
                || words
                    .windows(2)
                    .any(|pair| ["struct", "enum", "trait", "const"].contains(&pair[0]) && pair[1] == name)
        };
        self.0.iter().filter(move |(_, code)| code.lines().any(&declares)).map(|(module, _)| module.as_str())
    }

    /// Those that it names, directly or by an item that the crate's root exports.
    fn used_by(&self, module: &str) -> BTreeSet<&str> {
        let mut used = BTreeSet::new();
        for path in self.0[module].split("crate::").skip(1) {
            let names: Vec<_> = match path.strip_prefix('{') {
                Some(list) => words(list.split_once("};").unwrap().0).collect(),
                None => words(path).take(1).collect(),
            };
            for name in names {
                used.extend(self.0.get_key_value(name).map(|(name, _)| name.as_str()));
                used.extend(self.homes(name, "pub "));
            }
        }
        used.remove(module);
        used
    }

    fn reached_from(&self, module: &str) -> BTreeSet<&str> {
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(self.used_by(module)));
        while let Some(module) = next.pop() {
            if reached.insert(module) {
                next.extend(self.used_by(module));
            }
        }
        reached
    }

    fn naming(&self, any: &[&str]) -> BTreeSet<&str> {
        let names_one = |code: &str| any.iter().any(|text| code.contains(text));
        self.0.iter().filter(|(_, code)| names_one(code)).map(|(module, _)| module.as_str()).collect()
    }
}

#[test]
fn the_check_sees_a_cycle_through_the_crates_root() {
    let files =
        [("a", "use crate::b::B;\npub struct A;"), ("b", "use crate::{A, Other};"), ("c", "use crate::A;")];
    let modules = Modules(files.map(|(name, code)| (name.into(), code.into())).into());
    assert_eq!(modules.reached_from("a"), ["a", "b"].into());
    assert!(!modules.reached_from("c").contains("c"));
}

#[test]
fn no_module_is_in_a_cycle() {
    let modules = Modules::read();
    assert!(modules.reached_from("api").len() > 30);
    let in_cycles: Vec<_> =
        modules.0.keys().filter(|it| modules.reached_from(it).contains(it.as_str())).collect();
    assert_eq!(in_cycles, [""; 0]);
}

/// Otherwise a method could be called with no import to show it.
#[test]
fn a_types_methods_are_in_its_own_module() {
    let modules = Modules::read();
    for (module, code) in &modules.0 {
        let inherent = code.lines().filter(|line| line.starts_with("impl") && !line.contains(" for "));
        for name in inherent.filter_map(|line| words(line.split_once(' ')?.1).next()) {
            assert!(modules.homes(name, "").any(|home| home == module), "{module} adds methods to {name}");
        }
    }
}

#[test]
fn the_gateway_reaches_no_secret_and_no_signer() {
    let modules = Modules::read();
    let guarded =
        modules.naming(&["Vault", "PrivateKeySigner", "dyn Wallet", "wallet_key(", "aegis_wallets::connect"]);
    assert!(guarded.is_superset(&["guardian", "keyring", "session", "wallets"].into()));
    let mut reached = modules.reached_from("gateway");
    reached.insert("gateway");
    assert_eq!(Vec::from_iter(reached.intersection(&guarded)), [&""; 0]);
}

#[test]
fn the_road_knows_no_kind_of_account_or_of_order() {
    let modules = Modules::read();
    assert!(modules.reached_from("road").is_disjoint(&["accounts", "orders"].into()));
    let knowing = modules.naming(&[
        "AgentKind",
        " Order::",
        "(Order::",
        "aegis_nexus",
        "aegis_hosted",
        "aegis_chaingpt",
    ]);
    assert!(knowing.contains("accounts") && !knowing.contains("road"));
}

#[test]
fn only_the_accounts_and_their_names_tell_the_other_kinds_apart() {
    let modules = Modules::read();
    let knowing = modules.naming(&["AgentKind::Hosted", "AgentKind::Nexus", "AgentKind::Chaingpt"]);
    assert_eq!(knowing, ["accounts", "agent", "handoff", "request"].into());
}
