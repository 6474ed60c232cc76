use std::path::Path;
use std::process::Command;

use aegis_handoff::{AgentRoute, AgentSigner, Handoff, new_runtime_key};

use crate::fixture::{HOSTILE_NAME, bundler, files, key, payer, zip};

#[test]
fn a_shell_that_sources_the_secrets_runs_nothing_in_a_url() {
    let handoff = Handoff { rpc_url: "https://rpc.invalid/'$(exit);'?a=1&b=$HOME".into(), ..payer() };
    let script = files(&handoff)["secrets/runtime-secrets.env"].clone() + "printf %s \"$AEGIS_RPC_URL\"";
    let output = Command::new("sh").args(["-c", &script]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "https://rpc.invalid/%27$(exit);%27?a=1&b=$HOME");
}

#[test]
fn the_released_sdk_installs_every_route_and_kind_of_signer() {
    let aegis = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/agent/bin/aegis");
    let (generated, external) = (payer().signer, AgentSigner::External(key(0x5e).address()));
    for (route, signer, name) in [
        (AgentRoute::Direct, generated.clone(), HOSTILE_NAME),
        (AgentRoute::Direct, external.clone(), "会計"),
        (bundler(), generated, &"ledgerbookkeeper2027".repeat(10)),
        (bundler(), external, "-x"),
    ] {
        let runtime_key = new_runtime_key().unwrap();
        let handoff = Handoff { route, signer, runtime_key, name: name.parse().unwrap(), ..payer() };
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("a.zip"), zip(&handoff)).unwrap();

        // Installing makes every check of `handoff check --offline`, on the ZIP and again on the copy.
        let output = Command::new(&aegis)
            .args(["handoff", "install", "a.zip", "--destination", "installed"])
            .current_dir(home.path())
            .env("AEGIS_API_URL", crate::fixture::GATEWAY_URL)
            .output()
            .expect("scripts/test installs the SDK");
        assert!(output.status.success(), "{output:?}");
        let manifest = std::fs::read(home.path().join("installed/handoff.json")).unwrap();
        let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
        assert_eq!(manifest["agent"]["name"], name.trim());
    }
}
