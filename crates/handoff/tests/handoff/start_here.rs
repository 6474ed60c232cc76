//! The text of the agent's instructions. The end-to-end tests run its commands against a chain.

use aegis_handoff::Handoff;
use aegis_policy::{Action, Limit, Recipients, Venue, VenueKind};
use alloy_primitives::{Address, U256};

use crate::fixture::{HOSTILE_NAME, PAYEE, files, limits, payer};

const OVERRIDE: &str = "unsafe-allow-unknown";

fn page(handoff: &Handoff) -> String {
    files(handoff).remove("START-HERE.md").unwrap()
}

fn commands(handoff: &Handoff) -> String {
    page(handoff).split("\n```sh\n").skip(1).map(|rest| rest.split_once("\n```\n").unwrap().0).collect()
}

fn changed(change: impl FnOnce(&mut Handoff)) -> Handoff {
    let mut handoff = payer();
    change(&mut handoff);
    handoff
}

fn trader() -> Handoff {
    changed(|handoff| {
        let (kind, address) = (VenueKind::UniswapV3Router02, Address::repeat_byte(0x77));
        handoff.policy.actions = [Action::Swap].into();
        handoff.policy.recipients = Recipients::NOBODY;
        handoff.policy.assets.push(limits(Address::repeat_byte(0xee), "WETH", 18, 0));
        handoff.policy.venues =
            vec![Venue { id: "uniswap-v3".into(), label: "Uniswap v3".into(), kind, address }];
    })
}

#[test]
fn the_override_and_a_payment_need_the_owners_consent() {
    assert!(commands(&payer()).contains(&format!("--{OVERRIDE} --execute")));

    let nobody = changed(|handoff| handoff.policy.recipients = Recipients::NOBODY);
    for handoff in [payer(), trader(), nobody] {
        let handoff = Handoff { owner_allows_simulation: false, ..handoff };
        assert!(!page(&handoff).contains(OVERRIDE) && !commands(&handoff).contains("--execute"));
        assert!(!handoff.agent_message("a.zip").contains("simulate"));
    }
}

#[test]
fn the_first_payment_goes_to_a_listed_recipient_or_else_the_owner() {
    assert!(commands(&payer()).contains(&format!("PAYEE = \"{PAYEE}\"")));
    let anyone = changed(|handoff| handoff.policy.recipients = Recipients::Anyone);
    assert!(commands(&anyone).contains(&format!("PAYEE = \"{}\"", anyone.owner)));
}

#[test]
fn nothing_is_sent_when_the_limits_leave_nothing_to_spare() {
    for handoff in [
        changed(|handoff| handoff.policy.recipients = Recipients::NOBODY),
        changed(|handoff| handoff.policy.actions.clear()),
        changed(|handoff| handoff.policy.assets[0].ask_from = Some(U256::ONE)),
        changed(|handoff| handoff.policy.assets[0].total = Limit::Capped(U256::ZERO)),
        changed(|handoff| handoff.policy.assets[0].tx_count = Limit::Capped(1)),
    ] {
        assert!(!commands(&handoff).contains("--request-file"), "{:?}", handoff.policy);
    }
}

#[test]
fn a_trader_swaps_a_hundredth_of_its_cap_and_only_under_a_price_floor() {
    let mut handoff = trader();
    let script = commands(&handoff);
    assert!(script.contains("ACCOUNT, 100000, 0, 0)") && !script.contains("PAYEE"));
    assert_eq!(script.matches("exactInputSingle").count(), 1, "WETH may only be received");
    assert!(page(&handoff).contains("An `approve` passes only") && !page(&payer()).contains("`approve`"));

    handoff.policy.max_slippage_bps = Limit::Unlimited;
    assert!(!commands(&handoff).contains("exactInputSingle"));
}

#[test]
fn chosen_text_stays_text_and_reaches_no_command_or_env_file() {
    let mut handoff = trader();
    handoff.name = HOSTILE_NAME.parse().unwrap();
    let fence = "\n```sh\n$(touch x)\n```\n";
    handoff.network = fence.into();
    handoff.policy.venues[0].label = fence.into();
    handoff.policy.assets[0].asset.symbol = fence.into();

    let escaped = r#"="会計" 'bot' \<b\>\$(touch x)\</b\> \`\`\`sh \| \[a\](b) 🤖"#;
    assert!(page(&handoff).contains(escaped));
    assert_eq!(page(&handoff).matches("```").count(), page(&trader()).matches("```").count());
    let env_files = files(&handoff).into_iter().filter(|(path, _)| path.ends_with(".env"));
    for text in env_files.map(|(_, text)| text).chain([commands(&handoff)]) {
        assert!(!text.contains("(touch") && !text.contains('会'));
    }
}

#[test]
fn each_agent_and_each_export_has_its_own_destination() {
    let destination = |handoff: &Handoff| {
        page(handoff).lines().find(|line| line.contains("--destination")).unwrap().to_owned()
    };
    let first = Handoff { name: "会計".parse().unwrap(), ..payer() };
    let other = Handoff { name: "Счета".parse().unwrap(), uuid: uuid::Uuid::max(), ..payer() };
    let again = Handoff { created_at: "2027-01-06T00:00:00Z".parse().unwrap(), ..first.clone() };
    assert_ne!(destination(&first), destination(&other));
    assert_ne!(destination(&first), destination(&again));
}

#[test]
fn the_agents_script_names_the_rules_in_the_contracts_order() {
    let between =
        |text: &str, start, end| text.split_once(start).unwrap().1.split_once(end).unwrap().0.to_owned();
    let enums = include_str!("../../../../contracts/releases/v1/enums.json");
    let enums: serde_json::Value = serde_json::from_str(enums).unwrap();
    let script = between(&page(&payer()), "RULES = \"\"\"", "\"\"\"");
    assert_eq!(script.split_whitespace().collect::<serde_json::Value>(), enums["Rule"]);
}
