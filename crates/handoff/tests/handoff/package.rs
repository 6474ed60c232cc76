use aegis_handoff::{AgentRoute, Handoff, check_urls, verify};
use alloy::signers::SignerSync;
use serde_json::json;

use crate::fixture::{HOSTILE_NAME, bundler, files, key, owner, payer, zip};

#[test]
fn verify_names_the_signer_and_the_agent() {
    let handoff = payer();
    let expected = json!({
        "signer": owner().address().to_string(),
        "practice": false,
        "agent": {
            "uuid": handoff.uuid,
            "name": "Invoice bot",
            "chainId": 8453,
            "account": handoff.account.to_string(),
            "signer": key(0x5e).address().to_string(),
            "permissionId": handoff.permission_id,
        },
    });
    assert_eq!(serde_json::to_value(verify(&zip(&handoff)).unwrap()).unwrap(), expected);
}

#[test]
fn the_same_handoff_gives_the_same_bytes() {
    assert_eq!(zip(&payer()), zip(&payer()));
}

#[test]
fn the_message_is_one_short_ascii_line_whatever_the_name() {
    let handoff = Handoff { name: HOSTILE_NAME.parse().unwrap(), network: "é\n".into(), ..payer() };
    let unsigned = handoff.package().unwrap();
    let message = unsigned.message();
    assert!(message.len() < 256 && message.bytes().all(|byte| matches!(byte, b' '..=b'~')));
    assert!(message.starts_with(&format!("Handoff file for account {} on chain 8453.", handoff.account)));
}

#[test]
fn only_the_owners_signature_over_this_message_is_accepted() {
    let refusal =
        |named, signature| payer().package().unwrap().into_zip(named, &signature).unwrap_err().code();
    let stranger = key(0x66);
    let by_stranger = stranger.sign_message_sync(payer().package().unwrap().message().as_bytes()).unwrap();

    assert_eq!(refusal(stranger.address(), by_stranger), "handoff_not_the_owner");
    assert_eq!(refusal(owner().address(), by_stranger), "handoff_bad_signature");
    assert_eq!(
        refusal(owner().address(), owner().sign_message_sync(b"other").unwrap()),
        "handoff_bad_signature"
    );
}

#[test]
fn secrets_are_in_the_secrets_folder_and_nowhere_else() {
    let handoff = Handoff { route: bundler(), ..payer() };
    let (mut inside, mut outside) = (String::new(), handoff.agent_message("a.zip"));
    outside += &format!("{handoff:?} {:?}", handoff.package().unwrap());
    for (path, text) in files(&handoff) {
        *(if path.starts_with("secrets/") { &mut inside } else { &mut outside }) += &text;
    }
    for secret in [&"5e".repeat(32), "rpc.invalid", "RPCCREDENTIAL", "BUNDLERCREDENTIAL", "RUNTIMECREDENTIAL"]
    {
        assert!(inside.contains(secret) && !outside.contains(secret), "{secret}");
    }
}

#[test]
fn practice_is_marked_in_every_file_and_in_what_is_signed() {
    for practice in [true, false] {
        let handoff = Handoff { practice, ..payer() };
        let others = [handoff.package().unwrap().message().into(), handoff.agent_message("a.zip")];
        for text in files(&handoff).into_values().chain(others) {
            assert_eq!(text.contains("PRACTICE"), practice, "{text}");
        }
        assert_eq!(verify(&zip(&handoff)).unwrap().practice, practice);
    }
}

#[test]
fn a_url_that_the_installer_would_refuse_is_refused_without_being_shown() {
    let (rpc, gateway) = ("https://rpc.invalid", crate::fixture::GATEWAY_URL);
    for (rpc, route, gateway) in [
        ("wss://rpc.invalid/HIDDEN", AgentRoute::Direct, gateway),
        ("https://rpc.invalid/HIDDEN\nAEGIS_API_KEY=1", AgentRoute::Direct, gateway),
        (rpc, AgentRoute::Bundler("http://127.0.0.1/HIDDEN".into()), gateway),
        (rpc, AgentRoute::Direct, "https://user:HIDDEN@gateway.invalid"),
        (rpc, AgentRoute::Direct, "https://gateway.invalid/?key=HIDDEN"),
        (rpc, AgentRoute::Direct, "https://gateway.invalid/token/HIDDEN"),
    ] {
        let error = check_urls(&rpc.into(), &route, gateway).unwrap_err();
        assert_eq!(error.code(), "handoff_bad_url");
        assert!(!format!("{error} {error:?}").contains("HIDDEN"));
    }
}

#[test]
fn a_runtime_key_cannot_add_a_line_to_its_file() {
    let handoff = Handoff { runtime_key: "aegisrt_a\nAEGIS_API_KEY=1".into(), ..payer() };
    assert_eq!(handoff.package().unwrap_err().code(), "handoff_cannot_build");
}
