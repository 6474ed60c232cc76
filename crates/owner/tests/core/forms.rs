//! What the owner types or loads, before anything is signed. The parsers' own tests have the finer cases.

use aegis_owner_core::{Draft, Funding, Limits, Order, PolicyCheck, Role, Route, Setup};
use alloy::primitives::B256;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::chain::{PAYEE, USDC, eth};
use crate::world::{Home, World, assert_says, comparison, funding, payer, payer_with, refused};

const CHECKSUMMED: &str = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";

fn capped(most: &str) -> Limits {
    payer_with(json!({ "maxPerTx": most, "maxDaily": "5000 USDC" }))
}

fn paying(recipients: Value) -> Limits {
    payer_with(json!({ "allowedRecipients": recipients }))
}

fn text_of(limits: &Limits) -> String {
    let Limits::File(bytes) = limits else { panic!("{limits:?} is no file") };
    String::from_utf8(bytes.clone()).unwrap()
}

async fn check(home: &Home, limits: Limits) -> PolicyCheck {
    home.owner.check_policy("practice", &limits).await.unwrap()
}

#[tokio::test]
async fn an_amount_means_the_same_however_it_is_written() {
    let home = Home::new().await;
    for (meant, spellings) in [
        ("10 USDC", &["10000000", " 10 USDC ", "10.00 USDC", "10 usdc", "10USDC", "$10"][..]),
        ("0.5 USDC", &["0.5 USDC", ".5 USDC", "0,5 USDC"]),
        (
            "1,304.53 USDC",
            &["1,304.53 USDC", "1.304,53 USDC", "1 304,53 USDC", "1\u{202f}304,53 USDC", "1'304.53 USDC"],
        ),
    ] {
        for typed in spellings {
            assert_says(&check(&home, capped(typed)).await.summary, &format!(" {meant} "));
        }
    }
}

#[tokio::test]
async fn an_address_means_the_same_however_it_is_written_and_counts_once() {
    let home = Home::new().await;
    let spellings = json!([
        CHECKSUMMED.to_lowercase(),
        CHECKSUMMED.to_uppercase().replace('X', "x"),
        format!(" {CHECKSUMMED}\n"),
        format!("ethereum:{CHECKSUMMED}@11155111"),
    ]);
    assert_eq!(
        check(&home, paying(spellings)).await.summary,
        check(&home, paying(json!([CHECKSUMMED]))).await.summary
    );
}

#[tokio::test]
async fn a_file_with_a_bom_crlf_and_bare_numbers_reads_as_the_clean_one_with_no_digit_lost() {
    let (home, units) = (Home::new().await, "1234567890123456789");
    let clean = payer_with(json!({ "asset": "WETH", "maxPerTx": units, "maxDaily": "2 WETH" }));
    let saved =
        format!("\u{feff}{}", text_of(&clean).replace(&format!("\"{units}\""), units).replace('\n', "\r\n"));
    let summary = check(&home, Limits::read(&home.file(saved)).unwrap()).await.summary;
    assert_eq!(summary, check(&home, clean).await.summary);
    assert_says(&summary, "1.234567890123456789 WETH");
}

#[tokio::test]
async fn an_expiry_is_a_date_a_time_with_its_zone_or_a_span() {
    let (home, year) =
        (Home::new().await, Timestamp::now().strftime("%Y").to_string().parse::<u16>().unwrap() + 2);
    let until = async |text: String| check(&home, payer_with(json!({ "validUntil": text }))).await.summary;
    assert_says(&until(format!("{year}-06-30")).await, &format!("30 June {year}"));
    assert_says(&until(format!("{year}-06-30T00:00:00+02:00")).await, &format!("29 June {year}"));
    assert_eq!(until("30d".into()).await, check(&home, payer()).await.summary);
}

#[tokio::test]
async fn a_doubtful_recipient_is_a_warning_that_must_be_acknowledged() {
    let (home, lookalike) = (Home::new().await, format!("0x5aaeb6{}1beaed", "0".repeat(28)));
    for (code, recipients) in
        [("recipient_is_token", json!([USDC])), ("lookalike_address", json!([CHECKSUMMED, lookalike]))]
    {
        let warnings = check(&home, paying(recipients)).await.warnings;
        assert!(warnings.iter().any(|it| it.code == code && it.must_acknowledge), "{warnings:?}");
    }
    let mut unsaid: Value = serde_json::from_str(&text_of(&payer())).unwrap();
    unsaid["constraints"].as_object_mut().unwrap().remove("allowedRecipients");
    let warnings = check(&home, Limits::File(unsaid.to_string().into())).await.warnings;
    assert!(warnings.iter().any(|it| it.code == "any_recipient"));
}

#[tokio::test]
async fn a_form_names_the_field_that_is_wrong_and_survives_a_file() {
    let home = Home::new().await;
    let (owner, file) = (&home.owner, home.path("policy.json"));
    let mut form = owner.role_form("practice", Role::Payer).await.unwrap();
    (form.assets[0].per_tx.text, form.assets[0].daily.text) = ("7".into(), "21".into());
    form.recipients = "shop.eth".into();
    let wrong = owner.check_form("practice", Route::Direct, &form).await.unwrap();
    assert_eq!((wrong.summary, wrong.errors.len()), (None, 1));
    assert_eq!([&wrong.errors[0].field, &wrong.errors[0].code], ["recipients", "address_is_name"]);

    form.recipients = PAYEE.to_string();
    let summary = owner.check_form("practice", Route::Direct, &form).await.unwrap().summary;
    assert_says(summary.as_ref().unwrap(), "7 USDC");
    owner.save_policy("practice", Route::Direct, &form, &file).await.unwrap();
    let loaded = owner.load_policy("practice", Route::Direct, &file).await.unwrap();
    assert_eq!(owner.check_form("practice", Route::Direct, &loaded).await.unwrap().summary, summary);

    let money = owner.check_funding("practice", &funding(&["5,0 usdc", "1,304 WETH"])).await.unwrap();
    assert_eq!([&money.echoes[0].field, &money.echoes[0].text], ["funding.assets.0", "5 USDC"]);
    assert_eq!([&money.errors[0].field, &money.errors[0].code], ["funding.assets.1", "amount_ambiguous"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_setup_with_a_bad_amount_signs_nothing() {
    let world = World::new().await;
    let (good, nonce) = (world.setup("agent", payer()), world.chain.nonce(world.wallet).await);
    let funded = |amount| Setup { funding: funding(&[amount]), ..good.clone() };
    let limited = |most: &str| Setup { limits: capped(most), ..good.clone() };
    let gas_in_a_token = Funding { agent_gas: Some("1 USDC".into()), ..good.funding.clone() };
    for (setup, code, phrases) in [
        (funded("1,304 USDC"), "amount_ambiguous", &["1304 or 1.304"][..]),
        (funded("10.0000001 USDC"), "amount_too_precise", &["6 decimal"]),
        (limited("10 ETH"), "amount_wrong_asset", &["maxPerTx", "USDC"]),
        (limited("-5 USDC"), "amount_negative", &[]),
        (funded("1e6 USDC"), "amount_shorthand", &[]),
        (limited("10k USDC"), "amount_shorthand", &[]),
        (limited(&"9".repeat(40)), "amount_too_large", &[]),
        (funded("100"), "amount_needs_asset", &[]),
        (funded("5 DOGE"), "unknown_asset", &["DOGE"]),
        (Setup { funding: gas_in_a_token, ..good.clone() }, "amount_wrong_asset", &[]),
        (funded("100001 USDC"), "insufficient_funds", &["100,000 USDC"]),
        (funded("100 ETH"), "insufficient_funds", &["100 ETH"]),
    ] {
        let message = refused(world.plan(Order::Setup(Box::new(setup)), None).await, code);
        assert_says(&message, " ");
        phrases.iter().for_each(|phrase| assert_says(&message, phrase));
    }
    assert_eq!(
        (world.chain.nonce(world.wallet).await, world.chain.coin(world.wallet).await),
        (nonce, eth("100"))
    );
    assert!(!world.path("agent.zip").exists() && world.owner.agents().await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_wizard_advises_keeps_a_draft_without_secrets_and_edits_what_the_chain_has() {
    let world = World::new().await;
    let owner = &world.owner;
    let advice = owner.funding_advice("practice", &world.wallet.to_string()).await.unwrap();
    let balances: Vec<_> = advice.balances.into_iter().map(|balance| balance.unwrap().text).collect();
    assert_eq!(balances, ["100 ETH", "100,000 USDC", "10 WETH"]);
    world.hire("payer", payer()).await;
    assert_eq!(owner.check_agent("practice", "PAYER", "").await.unwrap().errors[0].code, "name_taken");

    let mut form = owner.limits_form("payer").await.unwrap();
    form.assets[0].daily.text = "60".into();
    let limits = Limits::Form(Box::new(form));
    let (review, _) = world.give(Order::ChangeLimits { agent: "payer".into(), limits: limits.clone() }).await;
    assert_eq!(comparison(&review), ["LOOSER USDC a day (UTC): 30 USDC -> 60 USDC"]);

    let key = B256::repeat_byte(0x5c).to_string();
    let setup = Setup { agent_address: key.clone(), ..world.setup("next", limits) };
    owner.save_draft(Some(Draft { step: "funding".into(), setup })).await.unwrap();
    let draft = world.reopened().await.owner.draft().await.unwrap().unwrap();
    assert_eq!([draft.step, draft.setup.name], ["funding", "next"]);
    assert!(!draft.setup.agent_address.contains(&key));
}
