use alloy_primitives::Address;

use crate::*;

fn worst(file: &Value, label: &str) -> String {
    read(file).unwrap().worst_case(now()).into_iter().find(|line| line.label == label).unwrap().text
}

/// Each warning's code, with `!` if it must be acknowledged.
fn warnings(catalog: &Catalog, file: &Value, known: &[Address]) -> Vec<String> {
    let found = read_on(catalog, &file.to_string()).unwrap().warnings(catalog, known, now());
    found.into_iter().map(|w| format!("{}{}", w.code, if w.must_acknowledge { "!" } else { "" })).collect()
}

#[test]
fn the_summary_says_every_limit() {
    let summary = |file: &Value| read(file).unwrap().summary();
    assert_eq!(
        summary(&payer()),
        "Can pay up to 10 USDC at a time and 30 a day, to 2 addresses, until 30 June 2027."
    );
    assert_eq!(
        summary(&with(
            with_limit("maxDaily", json!("unlimited")),
            "/constraints/allowedRecipients",
            json!("anyone")
        )),
        "Can pay up to 10 USDC at a time with no daily limit, to anyone, until 30 June 2027."
    );
    assert_eq!(
        read_for(Route::Bundler, &trader()).unwrap().summary(),
        "Can use up to 250 USDC at a time and 1,000 a day, and up to 0.1 WETH at a time, 0.4 a day and 2 in all, \
         until 8 June 2027, 15:00 UTC. May swap on Uniswap v3, and can't pay anyone. Trades at most 1% below the \
         market price. Asks the owner first for 200 USDC or more. May also spend 0.005 ETH in all on network fees."
    );
}

#[test]
fn the_details_give_every_address_whole() {
    let file = with(trader(), "/actions", json!(["swap", "transfer"]));
    let policy = read(&with(file, "/constraints/allowedRecipients", json!([ALICE.to_lowercase()]))).unwrap();
    let details = format!("{:?}", policy.details());
    let assets = policy.assets.iter().flat_map(|limits| [limits.asset.address, limits.feed.unwrap().address]);
    for address in assets.chain([policy.venues[0].address, ALICE.parse().unwrap()]) {
        assert!(details.contains(&address.to_string()), "{address} in {details}");
    }
}

#[test]
fn twenty_four_hours_span_two_days_limits() {
    assert!(worst(&payer(), "In 24 hours").starts_with("Up to 60 USDC can leave."));
    assert_eq!(worst(&payer(), "Until expiry"), "Up to 900 USDC can leave, over 30 UTC days.");
    assert_eq!(
        worst(&with(payer(), "/duration/validUntil", json!("2h")), "In 24 hours"),
        "Up to 30 USDC can leave."
    );
}

#[test]
fn the_worst_case_follows_whichever_limit_binds() {
    for (file, until_expiry) in [
        (with_limit("maxTxCount", json!(2)), "Up to 600 USDC can"),
        (with_limit("maxTotal", json!("45 USDC")), "Up to 45 USDC can"),
        (with_limit("maxDaily", json!("unlimited")), "Up to all the USDC in the account can"),
        (with_limit("maxPerTx", json!("nothing")), "Nothing can"),
        (with(payer(), "/constraints/allowedRecipients", json!("nobody")), "Nothing can"),
        (trader(), "Up to 8,000 USDC and 2 WETH can"),
    ] {
        assert!(worst(&file, "Until expiry").starts_with(until_expiry), "{}", worst(&file, "Until expiry"));
    }
}

#[test]
fn a_traders_floor_counts_for_nothing_beside_an_agent_that_may_pay_it() {
    assert!(worst(&trader(), "Money due to it").contains("doesn't protect"));
    let lines = read(&trader()).unwrap().worst_case_beside(Some("payer"), now());
    let bad_trades = &lines.iter().find(|line| line.label == "Bad trades").unwrap().text;
    assert!(
        bad_trades.contains("key of payer")
            && bad_trades.contains("up to 1,000 USDC and 0.4 WETH in one UTC day")
    );
}

#[test]
fn the_worst_case_counts_bad_trades_fees_and_small_actions() {
    assert!(worst(&trader(), "Bad trades").ends_with(
        "up to 10 USDC and 0.004 WETH in one UTC day, and up to 20 USDC and 0.008 WETH in 24 hours."
    ));
    let no_floor = with(trader(), "/constraints/maxSlippageBps", json!("unlimited"));
    assert!(worst(&no_floor, "Bad trades").contains("up to 1,000 USDC and 0.4 WETH in one UTC day"));
    assert!(
        worst(&with(payer(), "/constraints/gasBudget", json!("0.01 ETH")), "Network fees")
            .starts_with("0.01 ETH")
    );
    assert!(worst(&trader(), "Asking first").contains("still add up to the daily limit"));
}

#[test]
fn a_permission_may_have_expired_or_have_no_expiry() {
    let policy = read(&payer()).unwrap();
    assert!(policy.worst_case("2027-06-30T00:00:01Z".parse().unwrap())[0].text.contains("expired"));
    let endless = Policy { valid_until: Timestamp::MAX, ..policy };
    assert!(endless.summary().ends_with("with no expiry."));
    assert_eq!(endless.worst_case(now())[1].text, "Up to all the USDC in the account can leave.");
}

#[test]
fn a_dangerous_recipient_must_be_acknowledged() {
    let paying = |list: Value| with(payer(), "/constraints/allowedRecipients", list);
    let imitation = "0x5aae00000000000000000000000000000000eaed";
    let alice = [ALICE.parse().unwrap()];
    assert_eq!(warnings(&base(), &payer(), &alice), [""; 0]);
    assert_eq!(warnings(&base(), &paying(json!([imitation])), &alice), ["lookalike_address!"]);
    assert_eq!(warnings(&base(), &paying(json!([ALICE, imitation])), &[]), ["lookalike_address!"]);
    assert_eq!(warnings(&base(), &paying(json!([asset("EURC").address])), &[]), ["recipient_is_token!"]);
    assert_eq!(
        warnings(&base(), &paying(json!([base().venues[1].address])), &[]),
        ["recipient_is_protocol!"]
    );
}

#[test]
fn risky_and_mistaken_limits_are_pointed_out() {
    let floor = |value| with(trader(), "/constraints/maxSlippageBps", value);
    for (file, expected) in [
        (with_limit("maxDaily", json!("unlimited")), "no_daily_limit!"),
        (with_limit("maxDaily", json!("nothing")), "asset_cannot_leave"),
        (with_limit("maxPerTx", json!("31 USDC")), "cap_never_reached"),
        (with_limit("askFrom", json!("11 USDC")), "never_asks"),
        (with(payer(), "/constraints/allowedRecipients", json!("nobody")), "no_recipients"),
        (with(payer(), "/duration/validUntil", json!("400d")), "long_expiry"),
        (floor(json!("unlimited")), "no_price_floor!"),
        (floor(json!(1001)), "wide_price_floor!"),
        (floor(json!("nothing")), "tight_price_floor"),
    ] {
        assert_eq!(warnings(&base(), &file, &[]), [expected]);
    }
    let unpriced = with(trader(), "/assets/tokens", json!(["USDC", "WETH", "EURC"]));
    assert_eq!(warnings(&network("base-sepolia"), &unpriced, &[]), ["no_feed"]);
}

#[test]
fn a_token_that_imitates_a_listed_one_must_be_acknowledged() {
    let fake = Address::repeat_byte(9);
    let catalog = base().with_token(Asset::from_chain(fake, "USDC", 6).unwrap());
    let file = with(with_limit("asset", json!(fake)), "/assets", Value::Null);
    assert_eq!(warnings(&catalog, &file, &[]), ["token_imitation!"]);
}
