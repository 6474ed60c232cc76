use aegis_codes::Code;
use aegis_wallets::Preview;

use super::*;
use crate::{AgentKind, Error, Order, Signing};

fn money(units: &str) -> Money {
    Money { units: units.into(), text: String::new() }
}

fn standing() -> StandingStop {
    StandingStop {
        network: "base".into(),
        network_label: "Base".into(),
        owner: "0x1".into(),
        agents: vec!["payer".into()],
        everyone: false,
        asked_at: String::new(),
        problem: None,
        accounts: vec!["0x2".into()],
    }
}

#[test]
fn a_standing_stop_goes_to_the_wallet_with_its_agents_still_running() {
    let stop = StandingStop { problem: Some("No gas.".into()), ..standing() }.for_wallet();
    assert!(stop.needs_wallet && !stop.holds());
    assert_eq!(stop.problem.unwrap().message, "No gas.");
    assert_eq!(
        serde_json::json!(stop.agents),
        serde_json::json!([{ "name": "payer", "account": "0x2", "stopped": false }])
    );
}

#[test]
fn a_freeze_holds_only_with_every_agent_stopped_and_no_problem() {
    let problem = |has: bool| has.then(|| Error::of(Code::Unconfirmed, "Not yet."));
    let own = |stopped, has_problem| {
        let mut stop = Stop { problem: problem(has_problem), ..standing().for_wallet() };
        stop.agents[0].stopped = stopped;
        stop
    };
    let other = |stopped: bool| OtherStop {
        name: "hosted".into(),
        kind: AgentKind::Own,
        stopped,
        needs_owner: false,
        problem: problem(!stopped),
        transactions: Vec::new(),
        confirmations: 0,
        warnings: Vec::new(),
    };
    for (second, other, holds, running) in [
        (own(true, false), other(true), true, vec![]),
        (own(true, true), other(true), false, vec![]),
        (own(false, false), other(true), false, vec!["payer"]),
        (own(true, false), other(false), false, vec!["hosted"]),
    ] {
        let freeze = Freeze { stops: vec![own(true, false), second], others: vec![other] };
        assert_eq!((freeze.holds(), freeze.still_running(), freeze.found_none()), (holds, running, false));
    }
    assert!(Freeze { stops: Vec::new(), others: Vec::new() }.found_none());
}

fn review(signing: Signing, second_step: StepReview) -> Review {
    Review {
        id: String::new(),
        title: String::new(),
        network_label: String::new(),
        practice: false,
        wallet: None,
        signing: Some(signing),
        confirmations: 1,
        steps: vec![StepReview::default(), second_step],
        max_fee: money("0"),
        warnings: Vec::new(),
    }
}

fn ways(review: &Review, given: Option<&Order>, code: Code) -> Vec<WayOn> {
    review.ways_on(given).remove(code.as_str()).unwrap_or_default()
}

#[test]
fn a_ledger_that_wont_sign_blind_is_offered_words_only_for_a_fresh_direct_order() {
    let order = Order::Unfreeze { agents: Vec::new() };
    let blind = |signing, step, given| ways(&review(signing, step), given, Code::BlindSigningOff);
    let step = |state| StepReview { state, ..StepReview::default() };
    assert_eq!(blind(Signing::Direct, step(StepState::Unsigned), Some(&order)), [WayOn::SignInWords]);
    assert_eq!(blind(Signing::Readable, step(StepState::Unsigned), Some(&order)), []);
    assert_eq!(blind(Signing::Direct, step(StepState::Signed), Some(&order)), []);
    assert_eq!(blind(Signing::Direct, step(StepState::Unsigned), None), []);
}

#[test]
fn only_a_token_that_the_device_cant_show_is_to_be_left_out() {
    for (blind, account, expected) in
        [(true, Some("0x2"), vec![WayOn::LeaveOutToken]), (false, Some("0x2"), vec![]), (true, None, vec![])]
    {
        let device = Some(Preview { blind, ..Preview::default() });
        let step =
            StepReview { device, fund_from_elsewhere: account.map(Into::into), ..StepReview::default() };
        assert_eq!(ways(&review(Signing::Readable, step), None, Code::BlindSigningOff), expected);
    }
}

#[test]
fn other_failures_have_a_way_on_only_where_it_would_help() {
    let review = review(Signing::Direct, StepReview::default());
    let (revoke, unfreeze) =
        (Order::Revoke { agents: Vec::new(), withdraw: false }, Order::Unfreeze { agents: Vec::new() });
    assert_eq!(ways(&review, None, Code::StaleReview), [WayOn::ReviewAgain]);
    assert_eq!(ways(&review, Some(&unfreeze), Code::BundlerRefused), [WayOn::SignDirectly]);
    assert_eq!(ways(&review, None, Code::BundlerRefused), []);
    assert_eq!(ways(&review, Some(&revoke), Code::SignInRefused), [WayOn::Withdraw]);
    assert_eq!(ways(&review, Some(&unfreeze), Code::SignInRefused), []);
    assert_eq!(ways(&review, Some(&revoke), Code::Rejected), []);
}

#[test]
fn a_guardians_worst_trouble_comes_first_and_a_suspect_one_is_never_to_be_refilled() {
    use GuardianTrouble::{Empty, Low, NotNamed, Suspect, Unreadable};
    let holding = |units, low| GuardianView {
        network: String::new(),
        network_label: String::new(),
        practice: false,
        address: String::new(),
        balance: Some(money(units)),
        reserve: Some(money("5")),
        low,
        can_freeze: Some(true),
        suspicion: None,
        problem: None,
    };
    assert_eq!(holding("9", false).troubles(), []);
    assert_eq!(holding("1", true).troubles(), [Low]);
    let unnamed = GuardianView { can_freeze: Some(false), ..holding("0", true) };
    assert_eq!(unnamed.troubles(), [NotNamed, Empty]);
    let worst = GuardianView { suspicion: Some("Used.".into()), problem: Some("Down.".into()), ..unnamed };
    assert_eq!(worst.troubles(), [Suspect, Unreadable, NotNamed]);
}

#[test]
fn gas_is_stranded_on_a_key_that_neither_this_computer_nor_a_working_agent_holds() {
    let gas = |units, agent_key_held| GasMoney {
        account: money("0"),
        agent_key: money(units),
        agent_key_held,
        old_keys: Vec::new(),
        deposit: money("0"),
        budget_left: None,
        operations_left: None,
        low: false,
    };
    assert!(gas("1", false).is_stranded(AgentState::Revoked, true));
    assert!(gas("1", false).is_stranded(AgentState::Active, false));
    assert!(!gas("1", false).is_stranded(AgentState::Active, true));
    assert!(!gas("1", true).is_stranded(AgentState::Revoked, false));
    assert!(!gas("0", false).is_stranded(AgentState::Revoked, false));
}
