use aegis_policy::{
    Action, ActionRequest, AgentName, Amount, AssetForm, CapForm, PolicyForm, VenueForm, parse_address,
    parse_expiry, parse_recipients,
};
use alloy_primitives::{Address, U256};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const MAX_UNITS: u128 = (1 << 96) - 2;

fn units() -> impl Strategy<Value = u128> {
    (0..=MAX_UNITS, 0..96_u32, 0..20_u32).prop_map(|(units, shift, zeros)| {
        let units = units >> shift;
        units - units % 10_u128.pow(zeros)
    })
}

fn cap(text: &'static str) -> impl Strategy<Value = CapForm> {
    (text, prop::bool::weighted(0.2)).prop_map(|(text, unlimited)| CapForm { text, unlimited })
}

fn row(asset: &'static str) -> impl Strategy<Value = AssetForm> {
    const AMOUNT: &str = "|[0-9]{1,9}|[0-9]{1,4}\\.[0-9]{1,6}";
    let caps = (cap(AMOUNT), cap(AMOUNT), cap(AMOUNT), cap("[0-9]{0,9}"));
    (caps, any::<bool>(), AMOUNT, prop::option::of(1..600_000_u32)).prop_map(
        move |(caps, ask_first, ask_from, age)| {
            let (per_tx, daily, total, tx_count) = caps;
            let (feed, feed_max_age) = age.map(|age| (BOB.into(), age.to_string())).unwrap_or_default();
            AssetForm {
                asset: asset.into(),
                per_tx,
                daily,
                total,
                tx_count,
                ask_first,
                ask_from,
                feed,
                feed_max_age,
            }
        },
    )
}

prop_compose! {
    fn valid_form()(
        actions in prop::sample::subsequence(
            vec![Action::Transfer, Action::Swap, Action::Wrap, Action::Liquidity, Action::Lend], 1..=5),
        assets in [row("USDC"), row("native"), row("weth")],
        recipients in prop::collection::vec(1..=255_u8, 0..4),
        [anyone, no_price_floor, limit_hours] in any::<[bool; 3]>(),
        max_slippage in "[0-9]{1,2}\\.[0-9]{0,2}",
        gas_budget in "0\\.[0-9]{0,17}1",
        active_from in "1[0-9]:[0-5][0-9](:30)?",
        active_until in "[0-9]:[0-5][0-9]|24:00",
        expiry in "[1-9][0-9]{0,2}[hdw]",
    ) -> PolicyForm {
        let venues = base().venues.into_iter().map(|venue| VenueForm { venue: venue.id, kind: None }).collect();
        let recipients = recipients.into_iter().map(|byte| format!("{};", Address::repeat_byte(byte))).collect();
        PolicyForm {
            actions, assets: assets.into(), anyone, recipients, venues, max_slippage, no_price_floor, gas_budget,
            limit_hours, active_from, active_until, expiry,
        }
    }
}

/// Any text, and text made of what the parsers look for.
fn typed() -> impl Strategy<Value = String> {
    prop_oneof![
        "(?s).{0,40}",
        "([0-9.,' :/@$€%eTZdh+\n\u{a0}é-]|0x|USDC|base:|ethereum:|2027-06-30|[0-9a-f]{40}){0,8}"
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_printed_amount_reads_back_or_is_refused_as_ambiguous(units in units(), decimals in 0..=26_u8) {
        let asset = Asset::from_chain(Address::repeat_byte(1), "EURC", decimals).unwrap();
        let amount = asset.amount(U256::from(units));
        prop_assert_eq!(&Amount::parse(&amount.plain(), &asset).unwrap(), &amount);
        match Amount::parse(&amount.to_string(), &asset) {
            Ok(read) => prop_assert_eq!(read, amount),
            Err(error) => prop_assert_eq!(error.code(), "amount_ambiguous"),
        }
    }

    #[test]
    fn every_locale_gives_the_same_amount(
        whole in 0..10_u128.pow(15),
        cents in 0..100_u128,
        (group, mark) in prop::sample::select(vec![(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]),
    ) {
        let grouped = asset("USDC").amount(U256::from(whole * 1_000_000)).to_string().replace(" USDC", "");
        let text = format!("{}{mark}{cents:02}", grouped.replace(',', group));
        prop_assert_eq!(Amount::parse(&text, &asset("USDC")).unwrap().units, U256::from((whole * 100 + cents) * 10_000));
    }

    #[test]
    fn a_policy_survives_a_file_and_the_form(form in valid_form(), bundler in any::<bool>()) {
        let (catalog, route) = (base(), if bundler { Route::Bundler } else { Route::Direct });
        let policy = form.resolve(&catalog, route, now()).unwrap();
        prop_assert_eq!(&read_on(&catalog, &policy.to_file(&catalog)).unwrap(), &policy);
        prop_assert_eq!(&PolicyForm::from_policy(&policy, &catalog).resolve(&catalog, route, now()).unwrap(), &policy);
        prop_assert_eq!(&serde_json::from_value::<Policy>(json!(policy)).unwrap(), &policy);
        prop_assert_eq!(form.check(&catalog, route, &[], now(), &TimeZone::UTC).summary, Some(policy.summary()));
    }

    #[test]
    fn typed_text_never_panics_and_no_error_carries_a_control_character(texts in prop::collection::vec(typed(), 3)) {
        let catalog = base();
        for text in texts {
            let errors = [
                Amount::parse(&text, &catalog.native).err(),
                Amount::parse_any(&text, &catalog).err(),
                parse_address(&text, &catalog).err(),
                parse_recipients(&text, &catalog).err(),
                parse_expiry(&text, now()).err(),
                AgentName::parse(&text).err(),
                ActionRequest::parse(text.as_bytes()).err(),
                read_on(&catalog, &with_limit("maxTxCount", json!(text)).to_string()).err(),
                read_on(&catalog, &with(payer(), "/constraints/activeHours", json!({ "from": text, "until": "1:00" })).to_string()).err(),
            ];
            for error in errors.into_iter().flatten() {
                prop_assert!(!error.to_string().contains(char::is_control), "{:?}", error);
            }
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused(edits in prop::collection::vec((any::<prop::sample::Index>(), 32..130_u8), 1..3)) {
        let mut bytes = trader().to_string().into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        match PolicyFile::parse(&bytes).and_then(|file| file.resolve(&base(), Route::Direct, now())) {
            Ok(policy) => prop_assert_eq!(read_on(&base(), &policy.to_file(&base())).unwrap(), policy),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}
