//! Keeps the core's shape: which module may lean on which. docs/architecture.md says why.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each top-level module's code, without its comments.
struct Modules {
    code: BTreeMap<String, String>,
    /// Those that each names, directly or by an item that the crate's root exports.
    uses: BTreeMap<String, BTreeSet<String>>,
}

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

/// The types and constants that lines with this start declare.
fn declared<'a>(code: &'a str, start: &str) -> Vec<&'a str> {
    let name =
        |line| words(line).skip_while(|word| !["struct", "enum", "trait", "const"].contains(word)).nth(1);
    code.lines().filter(|line| line.starts_with(start)).filter_map(name).collect()
}

fn named_from_the_root(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(list) => Vec::from_iter(words(list.split_once("};").unwrap().0)),
        None => words(path).take(1).collect(),
    })
}

impl Modules {
    fn new(code: BTreeMap<String, String>) -> Self {
        let mut homes = BTreeMap::new();
        for (module, code) in &code {
            homes.extend(
                declared(code, "pub ").into_iter().chain([module.as_str()]).map(|name| (name, module)),
            );
        }
        let uses = code.iter().map(|(module, code)| {
            let used = named_from_the_root(code).filter_map(|name| homes.get(name).copied());
            (module.clone(), used.filter(|used| *used != module).cloned().collect())
        });
        Self { uses: uses.collect(), code }
    }

    fn read() -> Self {
        let paths =
            fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap().map(|it| it.unwrap().path());
        let named =
            paths.map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), code_in(&path)));
        Self::new(named.filter(|(name, _)| !["lib", "structure", "tests"].contains(&name.as_str())).collect())
    }

    fn reached_from(&self, module: &str) -> BTreeSet<&str> {
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(&self.uses[module]));
        while let Some(module) = next.pop() {
            if reached.insert(module.as_str()) {
                next.extend(&self.uses[module]);
            }
        }
        reached
    }

    fn naming(&self, any: &[&str]) -> BTreeSet<&str> {
        let names_one = |code: &str| any.iter().any(|text| code.contains(text));
        self.code.iter().filter(|(_, code)| names_one(code)).map(|(module, _)| module.as_str()).collect()
    }
}

#[test]
fn the_check_sees_a_cycle_through_the_crates_root() {
    let files =
        [("a", "use crate::b::B;\npub struct A;"), ("b", "use crate::{A, Other};"), ("c", "use crate::A;")];
    let modules = Modules::new(files.map(|(name, code)| (name.into(), code.into())).into());
    assert_eq!(modules.reached_from("a"), ["a", "b"].into());
    assert!(!modules.reached_from("c").contains("c"));
}

#[test]
fn no_module_is_in_a_cycle() {
    let modules = Modules::read();
    assert!(modules.reached_from("api").len() > 30);
    let in_cycles: Vec<_> =
        modules.code.keys().filter(|it| modules.reached_from(it).contains(it.as_str())).collect();
    assert_eq!(in_cycles, [""; 0]);
}

/// Either would hide what a module uses.
#[test]
fn no_module_imports_the_whole_crate_or_climbs_out_of_itself() {
    assert_eq!(Modules::read().naming(&["crate::*", "super::super::"]), [].into());
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let top = if path.is_dir() { path.join("mod.rs") } else { path };
        assert!(!code_in(&top).contains("\nuse super::"), "{}", top.display());
    }
}

/// Otherwise a method could be called with no import to show it.
#[test]
fn a_types_methods_are_in_its_own_module() {
    let modules = Modules::read();
    for (module, code) in &modules.code {
        let inherent = code.lines().filter(|line| line.starts_with("impl") && !line.contains(" for "));
        for name in inherent.filter_map(|line| words(line.split_once(' ')?.1).next()) {
            let is_part = code.contains(&format!("\n    {name} {{"));
            assert!(is_part || declared(code, "").contains(&name), "{module} adds methods to {name}");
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
        "Order::",
        "order.kind ==",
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
