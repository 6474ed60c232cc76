use aegis_policy::{ActiveHours, Feed, Limit, MAX_FILE_BYTES, Recipients, VenueKind};
use alloy_primitives::{Address, U256};

use crate::*;

fn capped(units: u128) -> Limit<U256> {
    Limit::Capped(U256::from(units))
}

#[test]
fn the_documented_file_reads_as_documented() {
    let manual = include_str!("../../../../docs/limits.md");
    let text = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let policy = read_on(&base(), text).unwrap();
    let limits = &policy.assets[0];
    assert_eq!(limits.asset, asset("USDC"));
    assert_eq!(
        (limits.per_tx, limits.daily, limits.total),
        (capped(10_000_000), capped(30_000_000), capped(500_000_000))
    );
    assert_eq!((limits.tx_count, limits.ask_from), (Limit::Capped(20), Some(U256::from(8_000_000))));
    assert_eq!(policy.recipients, Recipients::Only(vec![Address::repeat_byte(0x11)]));
    assert_eq!(policy.active_hours, Some(ActiveHours { from: 8 * 3600, until: 18 * 3600 }));
    assert!(manual.replace("\n> ", " ").contains(&policy.summary()), "{}", policy.summary());
}

#[test]
fn the_examples_need_no_acknowledgement() {
    for text in [include_str!("../../../../examples/payer.json"), &trader().to_string()] {
        for catalog in [base(), network("base-sepolia")] {
            assert_eq!(read_on(&catalog, text).unwrap().warnings(&catalog, &[], now()), []);
        }
    }
}

#[test]
fn what_is_left_out_has_a_stated_meaning() {
    let file = json!({ "actions": ["transfer"], "constraints": { "assetLimits": payer()["constraints"]["assetLimits"] } });
    let policy = read(&file).unwrap();
    assert_eq!((policy.assets[0].tx_count, policy.assets[0].total), (Limit::Unlimited, Limit::Unlimited));
    assert_eq!(policy.recipients, Recipients::Anyone);
    assert_eq!(policy.warnings(&base(), &[], now())[0].code, "any_recipient");
    assert_eq!(policy.valid_until.to_string(), "2027-07-01T15:00:00Z");
    assert_refused(read(&with_limit("maxDaily", Value::Null)), "missing_key", "assetLimits[0].maxDaily");
}

#[test]
fn a_bom_crlf_and_numbers_change_nothing() {
    let saved = format!("\u{feff}{:#}\n", with_limit("maxDaily", json!(30_000_000))).replace('\n', "\r\n");
    assert_eq!(read_on(&base(), &saved).unwrap(), read(&payer()).unwrap());
    assert_eq!(read(&with(payer(), "/duration/validUntil", json!(1_814_313_600))), read(&payer()));
    assert_eq!(read(&with_limit("maxTxCount", json!("20"))).unwrap().assets[0].tx_count, Limit::Capped(20));
}

#[test]
fn a_number_too_long_for_a_float_loses_no_digit() {
    let text = payer().to_string().replace("\"30000000\"", "12345678901234567890123456789");
    assert_eq!(
        read_on(&base(), &text).unwrap().assets[0].daily,
        capped(12_345_678_901_234_567_890_123_456_789)
    );
}

#[test]
fn a_bare_number_is_base_units_and_must_be_plain() {
    let policy = read(&with_limit("maxPerTx", json!(10))).unwrap();
    assert_eq!(policy.assets[0].per_tx, capped(10));
    assert_eq!(policy.warnings(&base(), &[], now())[0].code, "tiny_limit");
    for bare in [json!(10.5), json!(10.0), json!("30,000,000")] {
        assert_refused(read(&with_limit("maxPerTx", bare)), "amount_needs_symbol", "maxPerTx");
    }
    assert_refused(
        read_on(&base(), &payer().to_string().replace("\"30000000\"", "3e7")),
        "amount_shorthand",
        "maxDaily",
    );
    assert_refused(read(&with_limit("maxPerTx", json!(-1))), "amount_negative", "maxPerTx");
    assert_refused(read(&with_limit("maxPerTx", json!("1 ETH"))), "amount_wrong_asset", "maxPerTx");
    assert_refused(read(&with_limit("maxTxCount", json!("1.000"))), "number_not_whole", "maxTxCount");
    assert_refused(read(&with_limit("maxTxCount", json!(u32::MAX))), "number_too_large", "maxTxCount");
}

#[test]
fn zero_and_empty_are_refused_with_both_ways_to_say_it() {
    for key in ["maxPerTx", "maxDaily", "maxTotal", "maxTxCount"] {
        for zero in [json!(0), json!("0"), json!(0.0), json!("")] {
            assert_refused(read(&with_limit(key, zero)), "ambiguous_zero", "\"unlimited\" or \"nothing\"");
        }
    }
    assert_refused(read(&with_limit("maxDaily", json!("0 USDC"))), "ambiguous_zero", "maxDaily");
    assert_refused(read(&with_limit("askFrom", json!(0))), "ambiguous_zero", "\"always\" or \"never\"");
    let recipients = |value| read(&with(payer(), "/constraints/allowedRecipients", value));
    assert_refused(recipients(json!([])), "ambiguous_empty", "\"anyone\" or \"nobody\"");
    assert_refused(recipients(json!([Address::ZERO])), "address_zero", "allowedRecipients[0]");
    assert_refused(read(&with(payer(), "/assets/tokens", json!([]))), "ambiguous_empty", "assets.tokens");
    assert_refused(read(&with(payer(), "/actions", json!([]))), "ambiguous_empty", "actions");

    assert_eq!(recipients(json!("anyone")).unwrap().recipients, Recipients::Anyone);
    assert_eq!(recipients(json!("nobody")).unwrap().recipients, Recipients::NOBODY);
    assert_eq!(read(&with_limit("maxDaily", json!("unlimited"))).unwrap().assets[0].daily, Limit::Unlimited);
    assert_eq!(read(&with_limit("maxDaily", json!("nothing"))).unwrap().assets[0].daily, capped(0));
}

#[test]
fn nothing_is_ignored_silently() {
    for (pointer, value, code, says) in [
        ("/conditions", json!([]), "unknown_key", "conditions"),
        ("/assets/chains", json!([1]), "unknown_key", "assets.chains"),
        ("/constraints/maxWeeklyVolume", json!(1), "unknown_key", "constraints.maxWeeklyVolume"),
        ("/constraints/assetLimits/0/maxdaily", json!(1), "unknown_key", "assetLimits[0].maxdaily"),
        ("/duration/validFrom", json!("2027-06-02"), "unknown_key", "duration.validFrom"),
        ("/constraints/allowUnlistedAssets", json!(true), "unenforceable_limit", "allowUnlistedAssets"),
        ("/constraints/assetLimits/0/decimals", json!(18), "decimals_mismatch", "USDC has 6"),
        ("/constraints/maxSlippageBps", json!(50), "setting_unused", "maxSlippageBps"),
        (
            "/constraints/assetLimits/0/feed",
            json!({ "address": BOB, "maxAge": 60 }),
            "setting_unused",
            "feed",
        ),
        ("/actions", json!(["transfer", "bridge"]), "unknown_action", "actions[1]: \"bridge\""),
        ("/actions", json!("transfer"), "wrong_type", "actions must be a list"),
        ("/actions", json!(["transfer", "lend"]), "action_without_protocol", "aave-v3"),
        ("/assets/protocols", json!(["uniswap-v3"]), "protocol_without_action", "swap"),
        ("/assets/protocols", json!(["curve"]), "unknown_protocol", "curve"),
        ("/assets/tokens", json!(["EURC"]), "asset_not_in_tokens", "USDC"),
        (
            "/constraints/activeHours",
            json!({ "from": "8:00", "until": "08:00" }),
            "hours_ambiguous",
            "activeHours",
        ),
        (
            "/constraints/activeHours",
            json!({ "from": "8am", "until": "18:00" }),
            "hours_invalid",
            "activeHours.from",
        ),
        (
            "/constraints/activeHours",
            json!({ "from": "8:00", "until": "24:01" }),
            "hours_invalid",
            "activeHours.until",
        ),
        ("/duration/validUntil", json!("2020-01-01"), "expiry_past", "validUntil"),
    ] {
        assert_refused(read(&with(payer(), pointer, value)), code, says);
    }
    let mut null = payer();
    null["constraints"]["allowedRecipients"] = Value::Null;
    assert_refused(read(&null), "wrong_type", "allowedRecipients must be text or a number, not null");
    let twice = payer().to_string().replace("\"maxDaily\"", "\"max\\u0044aily\":1,\"maxDaily\"");
    assert_refused(read_on(&base(), &twice), "duplicate_key", "assetLimits[0].maxDaily");
}

#[test]
fn a_token_with_no_limits_can_only_be_received() {
    let policy = read(&with(trader(), "/assets/tokens", json!(["USDC", "WETH", "EURC"]))).unwrap();
    assert_eq!((&policy.assets[2].asset, policy.assets[2].daily), (&asset("EURC"), capped(0)));
    assert!(policy.assets[2].feed.is_some());
}

#[test]
fn an_asset_is_listed_once_whatever_it_is_called() {
    let listing = |names: [&str; 2]| {
        let limits = names.map(|name| json!({ "asset": name, "maxPerTx": 1, "maxDaily": 1 }));
        with(with(payer(), "/assets", Value::Null), "/constraints/assetLimits", json!(limits)).to_string()
    };
    assert_refused(
        read_on(&base(), &listing(["usdc", &asset("USDC").address.to_string()])),
        "duplicate_asset",
        "USDC",
    );
    assert_refused(
        read_on(&base(), &listing(["native", &Address::ZERO.to_string()])),
        "duplicate_asset",
        "ETH",
    );
    assert_refused(
        read_on(&network("arc-testnet"), &listing(["native", "USDC"])),
        "assets_share_balance",
        "one balance",
    );
    assert!(read_on(&base(), &listing(["native", "USDC"])).is_ok());
}

#[test]
fn the_gas_budget_belongs_to_the_bundler_route() {
    let budget = |route, file: &Value| read_for(route, file).map(|policy| policy.gas_budget.to_string());
    let own = |value| with(payer(), "/constraints/gasBudget", json!(value));
    assert_eq!(budget(Route::Direct, &payer()).unwrap(), "0 ETH");
    assert_eq!(budget(Route::Bundler, &payer()).unwrap(), "0.005 ETH");
    assert_eq!(budget(Route::Bundler, &own("0.02 ETH")).unwrap(), "0.02 ETH");
    assert_eq!(network("arc-testnet").default_gas_budget().to_string(), "5 USDC");
    assert_refused(budget(Route::Direct, &own("0.02 ETH")), "gas_budget_unused", "gasBudget");
    assert_refused(budget(Route::Bundler, &own("0")), "gas_budget_missing", "gasBudget");
    assert_refused(budget(Route::Bundler, &own("unlimited")), "unenforceable_limit", "gasBudget");
}

#[test]
fn trading_needs_a_venue_a_pair_and_prices() {
    let floor = |value| with(trader(), "/constraints/maxSlippageBps", value);
    assert_eq!(read(&floor(Value::Null)).unwrap().max_slippage_bps, Limit::Capped(300));
    assert_refused(read(&floor(json!(10_000))), "number_too_large", "9999");
    assert_refused(read(&floor(json!(0))), "ambiguous_zero", "maxSlippageBps");
    assert_refused(read_on(&network("sepolia"), &trader().to_string()), "feed_missing", "USDC, WETH");
    assert!(read_on(&network("sepolia"), &floor(json!("unlimited")).to_string()).is_ok());
    assert_refused(
        read(&with(trader(), "/constraints/allowedRecipients", json!([BOB]))),
        "setting_unused",
        "transfer",
    );

    let using = |file, action: &str, protocols: Value| {
        let file = with(with(file, "/actions", json!([action])), "/assets/protocols", protocols);
        read(&with(
            with(file, "/constraints/allowedRecipients", Value::Null),
            "/constraints/maxSlippageBps",
            Value::Null,
        ))
    };
    assert_eq!(using(payer(), "lend", json!(["aave-v3"])).unwrap().recipients, Recipients::NOBODY);
    assert_refused(using(payer(), "swap", json!(["uniswap-v3"])), "trade_needs_assets", "two");
    assert_refused(using(trader(), "wrap", json!(["weth"])), "wrap_needs_assets", "ETH into WETH");
    assert_refused(
        using(trader(), "swap", json!(["uniswap-v3", "UNISWAP-V3"])),
        "duplicate_protocol",
        "twice",
    );
    assert_refused(using(trader(), "swap", json!([BOB])), "protocol_kind_missing", "uniswapV3Router02");
    let as_pool = |address: Address| json!([{ "address": address, "kind": "aaveV3Pool" }]);
    assert_refused(using(payer(), "lend", as_pool(asset("USDC").address)), "protocol_is_asset", "both");
    assert_refused(
        using(payer(), "lend", as_pool(base().venues[1].address)),
        "protocol_kind_mismatch",
        "Uniswap",
    );
}

#[test]
fn a_custom_network_spells_out_its_tokens_venues_and_feeds() {
    let [token, feed, router] = [1, 2, 3].map(Address::repeat_byte);
    let limits = |name: String| {
        json!({ "asset": name, "maxPerTx": "unlimited", "maxDaily": 1_000_000_000_000_u64,
                "feed": { "address": feed, "maxAge": "25h" } })
    };
    let text = json!({
        "actions": ["swap"],
        "assets": { "protocols": [{ "address": router, "kind": "pancakeV3Router" }] },
        "constraints": { "assetLimits": [limits(token.to_string()), limits("native".into())] }
    })
    .to_string();
    let bare = Catalog::bare("mine", 7);
    assert_eq!(PolicyFile::parse(text.as_bytes()).unwrap().token_addresses(), [token]);
    assert_refused(read_on(&bare, &text), "unknown_asset", "assetLimits[0].asset");

    let catalog = bare.with_token(Asset::from_chain(token, "FOO", 8).unwrap());
    let policy = read_on(&catalog, &text).unwrap();
    assert_eq!((policy.venues[0].kind, policy.venues[0].address), (VenueKind::PancakeV3Router, router));
    assert_eq!(policy.assets[0].feed, Some(Feed { address: feed, max_age: 90_000 }));
    let codes: Vec<_> =
        policy.warnings(&catalog, &[], now()).into_iter().map(|warning| warning.code).collect();
    assert_eq!(codes, ["token_unlisted", "protocol_unlisted", "feed_unlisted", "feed_unlisted"]);
    assert_eq!(read_on(&catalog, &policy.to_file(&catalog)).unwrap(), policy);
}

#[test]
fn a_file_beyond_the_stated_limits_is_refused() {
    let text = payer().to_string();
    let padded = |size: usize| text.clone() + &" ".repeat(size - text.len());
    assert!(read_on(&base(), &padded(MAX_FILE_BYTES)).is_ok());
    assert_refused(read_on(&base(), &padded(MAX_FILE_BYTES + 1)), "file_too_large", "1 MB");
    assert_refused(
        read_on(&base(), &("[".repeat(100_000) + &"]".repeat(100_000))),
        "file_too_deep",
        "8 levels",
    );
    assert_refused(
        read(&with(payer(), "/actions", json!(vec!["swap"; 1001]))),
        "file_too_many_entries",
        "actions",
    );
    let assets = json!(vec![payer()["constraints"]["assetLimits"][0].clone(); 17]);
    assert_refused(read(&with(payer(), "/constraints/assetLimits", assets)), "too_many_assets", "16");
    let paying = |count| {
        with(
            payer(),
            "/constraints/allowedRecipients",
            (1..=count).map(|n| json!(Address::repeat_byte(n))).collect(),
        )
    };
    assert!(read(&paying(200)).is_ok());
    assert_refused(read(&paying(201)), "too_many_recipients", "200");
}

#[test]
fn a_file_that_is_not_json_is_refused_with_the_place() {
    assert_refused(read_on(&base(), "{\n\"actions\": [],\n}"), "file_not_json", "line 3");
    assert_refused(read_on(&base(), "\n"), "file_empty", "empty");
    assert_refused(read_on(&base(), "[]"), "wrong_type", "The file must be an object");
    assert_refused(PolicyFile::parse(b"\xff\xfe{\0}\0"), "file_not_utf8", "UTF-8");
}

#[test]
fn a_secret_anywhere_in_a_file_is_never_echoed() {
    let file = with(
        with_limit("maxTxCount", json!("20")),
        "/constraints/activeHours",
        json!({ "from": "8:00", "until": "9:00" }),
    );
    for text in [file.to_string(), trader().to_string()] {
        let pieces: Vec<_> = text.split('"').collect();
        for secret in [KEY, PHRASE] {
            assert_no_secret(&read_on(&base(), secret).unwrap_err().to_string());
            // Odd pieces are the keys and the strings.
            for index in (1..pieces.len()).step_by(2) {
                let mut pieces = pieces.clone();
                pieces[index] = secret;
                let text = pieces.join("\"");
                assert_no_secret(&read_on(&base(), &text).unwrap_err().to_string());
                assert_no_secret(&format!("{:?}", PolicyFile::parse(text.as_bytes())));
            }
        }
    }
}
