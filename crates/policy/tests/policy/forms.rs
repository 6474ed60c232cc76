use aegis_policy::{Action, AssetForm, FormCheck, Limit, PolicyForm, Recipients, Role, VenueForm};
use alloy_primitives::U256;
use jiff::tz::{Offset, TimeZone};

use crate::*;

fn form(role: Role) -> PolicyForm {
    PolicyForm::for_role(role, &base())
}

fn check(form: &PolicyForm) -> FormCheck {
    form.check(&base(), Route::Bundler, &[], now(), &TimeZone::fixed(Offset::constant(-5)))
}

fn resolve(form: &PolicyForm) -> Policy {
    form.resolve(&base(), Route::Direct, now()).unwrap()
}

fn echo(form: &PolicyForm, field: &str) -> String {
    check(form).echoes.into_iter().find(|echo| echo.field == field).unwrap().text
}

fn errors(form: &PolicyForm) -> Vec<String> {
    check(form).errors.iter().map(|error| format!("{} {}", error.field, error.code)).collect()
}

#[test]
fn a_payer_cannot_trade_and_a_trader_cannot_pay() {
    let payer = resolve(&PolicyForm { recipients: ALICE.into(), ..form(Role::Payer) });
    assert_eq!((Vec::from_iter(payer.actions), payer.venues.len()), (vec![Action::Transfer], 0));
    let trader = resolve(&PolicyForm { anyone: true, ..form(Role::Trader) });
    assert_eq!((Vec::from_iter(trader.actions), trader.recipients), (vec![Action::Swap], Recipients::NOBODY));
    assert_eq!(trader.max_slippage_bps, Limit::Capped(300));
    assert!(trader.assets.iter().all(|limits| limits.feed.is_some()));
}

#[test]
fn blank_is_nothing_and_nobody() {
    let mut blank = form(Role::Custom);
    blank.assets = vec![AssetForm { asset: "USDC".into(), ..AssetForm::default() }];
    let policy = resolve(&blank);
    let limits = &policy.assets[0];
    assert_eq!([limits.per_tx, limits.daily, limits.total], [Limit::Capped(U256::ZERO); 3]);
    assert_eq!((limits.tx_count, &policy.recipients), (Limit::Capped(0), &Recipients::NOBODY));
    assert_eq!([echo(&blank, "assets.0.daily"), echo(&blank, "recipients")], ["Nothing", "Nobody"]);
    assert!(policy.summary().starts_with("Can spend nothing"));
}

#[test]
fn unlimited_and_anyone_are_switches_and_not_words() {
    let mut typed = PolicyForm { recipients: "anyone".into(), ..form(Role::Payer) };
    typed.assets[0].daily.text = "unlimited".into();
    assert_eq!(errors(&typed), ["assets.0.daily amount_invalid", "recipients address_missing"]);
    (typed.anyone, typed.assets[0].daily.unlimited) = (true, true);
    let policy = resolve(&typed);
    assert_eq!((policy.assets[0].daily, policy.recipients), (Limit::Unlimited, Recipients::Anyone));
}

#[test]
fn the_form_echoes_what_it_understood() {
    let mut typed = PolicyForm {
        expiry: "2027-06-30".into(),
        max_slippage: "0,5 %".into(),
        limit_hours: true,
        active_from: "22:00".into(),
        active_until: "3:30".into(),
        ..form(Role::Trader)
    };
    typed.assets[0].daily.text = "1.304,53".into();
    assert_eq!(echo(&typed, "assets.0.daily"), "1,304.53 USDC");
    assert_eq!(
        echo(&typed, "expiry"),
        "30 June 2027, 00:00 UTC, which is 29 June 2027, 19:00 local time (UTC-05:00)"
    );
    assert_eq!(echo(&typed, "activeUntil"), "22:00 to 03:30 UTC, which today is 17:00 to 22:30 local time");
    assert_eq!(echo(&typed, "maxSlippage"), "Trades at most 0.5% below the market price");
}

#[test]
fn every_bad_field_is_reported_at_once_and_the_good_ones_still_echo() {
    let mut typed = PolicyForm {
        expiry: "03/04/2027".into(),
        max_slippage: "100".into(),
        gas_budget: "5 USDC".into(),
        venues: vec![VenueForm { venue: ALICE.into(), kind: None }],
        ..form(Role::Trader)
    };
    typed.assets[0].per_tx.text = "1,304".into();
    typed.assets[1].feed = BOB.into();
    let expected = [
        "assets.0.perTx amount_ambiguous",
        "assets.1.feedMaxAge feed_age_invalid",
        "venues.0 protocol_kind_missing",
        "maxSlippage slippage_invalid",
        "gasBudget amount_wrong_asset",
        "expiry expiry_ambiguous",
    ];
    assert_eq!(errors(&typed), expected);
    assert_eq!((check(&typed).summary, echo(&typed, "assets.0.daily")), (None, "100 USDC".into()));
}

#[test]
fn the_form_obeys_the_same_rules_as_a_file() {
    let empty = PolicyForm { expiry: "1d".into(), ..PolicyForm::default() };
    assert_eq!(errors(&empty), ["actions no_actions", "assets no_assets", "gasBudget gas_budget_missing"]);
    assert_eq!(
        errors(&PolicyForm { venues: vec![], ..form(Role::Trader) }),
        ["venues action_without_protocol"]
    );
    let many = PolicyForm { assets: vec![AssetForm::new("USDC"); 17], ..form(Role::Payer) };
    assert_eq!(errors(&many), ["assets too_many_assets"]);
}

#[test]
fn unticking_an_action_drops_its_venues() {
    let mut typed = PolicyForm { actions: vec![Action::Lend], ..form(Role::Trader) };
    typed.venues.push(VenueForm { venue: "aave-v3".into(), kind: None });
    assert_eq!(resolve(&typed).venues.iter().map(|venue| &venue.id).collect::<Vec<_>>(), ["aave-v3"]);
}

#[test]
fn no_field_keeps_a_secret_in_a_draft_or_echoes_it() {
    let mut typed = PolicyForm { limit_hours: true, ..form(Role::Trader) };
    typed.actions.push(Action::Transfer);
    typed.assets[0].ask_first = true;
    assert_eq!(typed.without_secrets(), typed);
    let text = serde_json::to_string(&typed).unwrap();
    let starts: Vec<_> = text.match_indices(":\"").map(|(at, _)| at + 2).collect();
    assert_eq!(starts.len(), 24);
    for (start, secret) in starts.into_iter().flat_map(|start| [(start, KEY), (start, PHRASE)]) {
        let mut text = text.clone();
        text.insert_str(start, &format!("{secret} "));
        let pasted: PolicyForm = serde_json::from_str(&text).unwrap();
        assert_no_secret(&format!("{:?} {:?}", pasted.without_secrets(), check(&pasted)));
    }
}

#[test]
fn a_secret_in_a_list_does_not_cost_the_addresses() {
    let recipients = format!("{ALICE}\n{KEY}\n{}\n{BOB}", PHRASE.replace(' ', "\n"));
    let draft = PolicyForm { recipients, ..form(Role::Payer) }.without_secrets();
    assert_eq!(draft.recipients, format!("{ALICE}\n{BOB}"));
}
