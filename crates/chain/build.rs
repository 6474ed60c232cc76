//! Generates the bindings of our contracts from their released artifacts.
//!
//! `sol!` can read an artifact itself, but it then makes each enum a bare number, and binds the bytecode and every function.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use alloy_json_abi::{ContractObject, ToSolConfig};

/// Each function is slow to compile, and most of an account's are for the hub and the agent's tools.
enum Functions {
    Only(&'static [&'static str]),
    AllBut(&'static [&'static str]),
}

const FIRST: [(&str, Functions); 3] = [
    ("Hub", Functions::AllBut(&[])),
    ("AgentAccount", Functions::Only(&["approvalOf", "executeBatchAsAgent", "simulate", "usageOf"])),
    ("Statements", Functions::AllBut(&[])),
];

/// Where a function is as it was in the first version, that binding serves.
const SECOND: [(&str, Functions); 7] = [
    (
        "Hub",
        Functions::AllBut(&[
            "accountAddress",
            "accountsOf",
            "contractsVersion",
            "freeze",
            "freezeAll",
            "guardiansOf",
            "hasRole",
            "ownerOf",
            "progressOf",
            "relay",
            "successionOf",
            "teamOf",
        ]),
    ),
    ("AgentAccount", Functions::Only(&["executeAsOwner", "simulate"])),
    ("Meter", Functions::Only(&[])),
    ("Permissions", Functions::Only(&[])),
    ("Resolver", Functions::Only(&["decode"])),
    ("Statements", Functions::AllBut(&[])),
    ("Stops", Functions::Only(&["stop"])),
];

fn main() -> Result<(), Box<dyn Error>> {
    bind("v1", &FIRST)?;
    bind("v2", &SECOND)
}

fn bind(version: &str, contracts: &[(&str, Functions)]) -> Result<(), Box<dyn Error>> {
    let release = format!("../../contracts/releases/{version}");
    println!("cargo::rerun-if-changed={release}");
    let read = |name: &str| fs::read_to_string(format!("{release}/{name}.json"));
    let enums: BTreeMap<String, Vec<String>> = serde_json::from_str(&read("enums")?)?;
    let config = ToSolConfig::new().for_sol_macro(true).one_contract(true).enum_definitions(enums);

    let mut bindings = String::new();
    for (name, functions) in contracts {
        let artifact: ContractObject = serde_json::from_str(&read(name)?)?;
        let mut abi = artifact.abi.ok_or("an artifact has no ABI")?;
        abi.functions.retain(|function, _| match functions {
            Functions::Only(names) => names.contains(&function.as_str()),
            Functions::AllBut(names) => !names.contains(&function.as_str()),
        });
        let interface = abi.to_sol(name, Some(config.clone()));
        bindings += &format!("alloy::sol! {{\n#[derive(Debug, PartialEq, Eq)]\n{interface}\n}}\n");
    }
    let folder = env::var_os("OUT_DIR").ok_or("no OUT_DIR")?;
    Ok(fs::write(Path::new(&folder).join(format!("{version}.rs")), bindings)?)
}
