//! Generates the bindings of our contracts from their released artifacts.
//!
//! `sol!` can read an artifact itself, but it then makes each enum a bare number, and binds the bytecode and every function.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use alloy_json_abi::{ContractObject, ToSolConfig};

const RELEASE: &str = "../../contracts/releases/v1";

/// An account has some fifty functions, mostly for the hub and the agent's tools, and each is slow to compile.
const ACCOUNT_FUNCTIONS: [&str; 4] = ["approvalOf", "executeBatchAsAgent", "simulate", "usageOf"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RELEASE}");
    let read = |name: &str| fs::read_to_string(format!("{RELEASE}/{name}.json"));
    let enums: BTreeMap<String, Vec<String>> = serde_json::from_str(&read("enums")?)?;
    let config = ToSolConfig::new().for_sol_macro(true).one_contract(true).enum_definitions(enums);

    let mut bindings = String::new();
    for name in ["Hub", "AgentAccount", "Statements"] {
        let artifact: ContractObject = serde_json::from_str(&read(name)?)?;
        let mut abi = artifact.abi.ok_or("an artifact has no ABI")?;
        if name == "AgentAccount" {
            abi.functions.retain(|function, _| ACCOUNT_FUNCTIONS.contains(&function.as_str()));
        }
        let interface = abi.to_sol(name, Some(config.clone()));
        bindings += &format!("alloy::sol! {{\n#[derive(Debug, PartialEq, Eq)]\n{interface}\n}}\n");
    }
    Ok(fs::write(Path::new(&env::var_os("OUT_DIR").ok_or("no OUT_DIR")?).join("bindings.rs"), bindings)?)
}
