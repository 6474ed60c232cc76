use aegis_policy::{
    Budget, BudgetForm, Dollars, Faults, Feed, Period, Permission, PermissionFile, PermissionForm, PolicyForm,
};
use alloy_primitives::{Address, U256};
use jiff::tz::TimeZone;

use crate::*;

const LIMITS: &str = "/constraints/assetLimits/0";
const PRINTER: &str = "/constraints/allowedRecipients/1";

fn firm() -> Value {
    json!({
        "actions": ["transfer"],
        "constraints": {
            "assetLimits": [{ "asset": "USDC", "maxMonthly": "2500 USDC" }],
            "dollarLimits": { "maxDaily": "$400" },
            "allowedRecipients": [
                ALICE,
                { "address": BOB, "name": "The printer", "limits": [{ "asset": "USDC", "maxMonthly": "200 USDC" }] }
            ]
        },
        "duration": { "validUntil": "2027-08-15" }
    })
}

fn firm_with(parent: &str, key: &str, value: Value) -> Value {
    with(firm(), &format!("{parent}/{key}"), value)
}

fn permit_on(catalog: &Catalog, text: &str) -> Result<Permission, InputError> {
    let file = PermissionFile::parse(text.as_bytes())?;
    file.resolve(catalog, file.implied_route(), now())
}

fn permit(file: &Value) -> Result<Permission, InputError> {
    permit_on(&base(), &file.to_string())
}

fn worst(file: &Value) -> Vec<String> {
    permit(file).unwrap().worst_case(Faults::None, now()).into_iter().map(|line| line.text).collect()
}

fn warned(file: &Value) -> Vec<String> {
    permit(file).unwrap().warnings(&base(), &[], now()).into_iter().map(|warning| warning.code).collect()
}

#[test]
fn periods_follow_the_utc_calendar() {
    let around = |period: Period, time: &str| period.around(time.parse().unwrap()).map(|r| format!("{r:?}"));
    let sunday = "2028-02-27T23:59:59Z";
    assert_eq!(around(Period::Action, sunday), None);
    assert_eq!(around(Period::Hour, sunday).unwrap(), "2028-02-27T23:00:00Z..2028-02-28T00:00:00Z");
    assert_eq!(around(Period::Day, sunday).unwrap(), "2028-02-27T00:00:00Z..2028-02-28T00:00:00Z");
    assert_eq!(around(Period::Week, sunday).unwrap(), "2028-02-21T00:00:00Z..2028-02-28T00:00:00Z");
    assert_eq!(around(Period::Month, sunday).unwrap(), "2028-02-01T00:00:00Z..2028-03-01T00:00:00Z");
    assert_eq!(Period::Month.around(Timestamp::MAX), None);
}

#[test]
fn dollars_are_read_as_people_type_them() {
    for text in ["$400", "$ 400", "400 USD", "400usd", "400", "400$", "US$400", "USD 400", "400 dollars"] {
        assert_eq!(Dollars::parse(text).unwrap().millionths, U256::from(400_000_000), "{text}");
    }
    assert_eq!(Dollars::parse("$1,000.50").unwrap().to_string(), "$1,000.50");
    assert_refused(Dollars::parse("€400"), "amount_wrong_asset", "€");
    assert_refused(Dollars::parse("400 USDC"), "amount_wrong_asset", "USDC");
    assert_refused(Dollars::parse("$1,000"), "amount_ambiguous", "1000 or 1.000");
    assert_refused(Dollars::parse("$4k"), "amount_shorthand", "4k");
    assert_refused(Dollars::parse("$0.0000001"), "amount_too_precise", "6 decimals");
}

#[test]
fn a_firms_budget_is_put_in_words() {
    let permission = permit(&firm()).unwrap();
    assert_eq!(
        permission.summary(),
        "Can pay up to 2,500 USDC a month, to 2 addresses, until 15 August 2027. Spends at most $400 a day \
         across all assets. Pays at most 200 USDC a month to The printer."
    );
    assert_eq!(permission.beyond_version_1().unwrap(), "a monthly limit for USDC");
    let words: Vec<_> = permission.budgets().iter().map(|budget| permission.budget_words(budget)).collect();
    assert_eq!(
        words,
        ["2,500 USDC a month", "$400 a day across all assets", "200 USDC a month to The printer"]
    );
    let details: Vec<_> = permission.details().iter().map(|l| format!("{}: {}", l.label, l.text)).collect();
    for line in [
        "USDC a month (UTC): 2,500 USDC",
        "Dollars a day (UTC): $400 across all assets",
        "Recipient 2 limit: 200 USDC a month to The printer",
    ] {
        assert!(details.contains(&line.to_owned()), "{details:?}");
    }
    assert!(warned(&firm()).is_empty());
    let lines = worst(&firm());
    assert!(lines[0].starts_with("Up to 5,000 USDC (but no more than $800 in all) can leave."), "{lines:?}");
    assert_eq!(lines[1], "Up to 7,500 USDC (but no more than $30,400 in all) can leave, over 76 UTC days.");
}

#[test]
fn the_worst_case_takes_the_limit_that_binds() {
    assert!(worst(&firm_with(LIMITS, "maxHourly", json!("1 USDC")))[0].starts_with("Up to 25 USDC "));
    assert!(worst(&firm_with(LIMITS, "maxWeekly", json!("10 USDC")))[1].starts_with("Up to 110 USDC "));
    assert!(worst(&firm_with(LIMITS, "price", json!("$1")))[0].starts_with("Up to 800 USDC "));
    assert!(
        worst(&firm_with("/duration", "validUntil", json!("2027-06-30")))[0].starts_with("Up to 2,500 USDC ")
    );

    let mut only_printer = firm();
    only_printer["constraints"]["allowedRecipients"].as_array_mut().unwrap().remove(0);
    assert!(worst(&only_printer)[1].starts_with("Up to 600 USDC "));
    let lender = base().venues.into_iter().find(|v| v.kind.action() == aegis_policy::Action::Lend).unwrap();
    only_printer["actions"] = json!(["transfer", "lend"]);
    only_printer["assets"] = json!({ "protocols": [lender.id] });
    assert!(worst(&only_printer)[1].starts_with("Up to 7,500 USDC "));
}

#[test]
fn only_version_1_has_its_faults() {
    let permission = permit(&trader()).unwrap();
    let text = |faults| format!("{:?}", permission.worst_case(faults, now()));
    assert!(text(Faults::Version1 { payer: Some("Payroll") }).contains("key of Payroll"));
    assert!(text(Faults::Version1 { payer: None }).contains("Money due to it"));
    assert!(!text(Faults::None).contains("Money due to it") && text(Faults::None).contains("Bad trades"));
}

#[test]
fn a_permission_survives_a_file_the_form_and_storage() {
    let file = firm_with(PRINTER, "dollarLimits", json!({ "maxPerTx": "$1,000.50", "maxHourly": "nothing" }));
    for file in [with(file, &format!("{LIMITS}/price"), json!("$1")), firm(), trader()] {
        let permission = permit(&file).unwrap();
        let form = json!(PermissionForm::from_permission(&permission, &base()));
        let form: PermissionForm = serde_json::from_value(form).unwrap();
        for copy in [
            permit_on(&base(), &permission.to_file(&base())).unwrap(),
            form.resolve(&base(), Route::Direct, now()).unwrap(),
            serde_json::from_str(&json!(permission).to_string()).unwrap(),
        ] {
            assert_eq!((&copy, copy.names()), (&permission, permission.names()));
        }
    }
}

#[test]
fn what_was_stored_before_budgets_still_reads() {
    let policy = read(&trader()).unwrap();
    let permission: Permission = serde_json::from_str(&json!(policy).to_string()).unwrap();
    assert_eq!((json!(permission), permission.beyond_version_1()), (json!(policy), None));
    assert_eq!(permission, permit(&trader()).unwrap());
    let form = PolicyForm::from_policy(&policy, &base());
    assert_eq!(serde_json::from_value::<PermissionForm>(json!(form)).unwrap(), form.into());
}

#[test]
fn a_plain_policy_file_refuses_the_new_keys() {
    for key in ["maxHourly", "maxWeekly", "maxMonthly", "price"] {
        assert_refused(read(&with_limit(key, json!("$1"))), "unknown_key", key);
    }
    assert_refused(read(&firm()), "unknown_key", "dollarLimits");
    let named = with(payer(), "/constraints/allowedRecipients", json!([{ "address": BOB }]));
    assert_refused(read(&named), "wrong_type", "allowedRecipients[0]");
}

#[test]
fn a_budget_that_is_unclear_or_unenforceable_is_refused() {
    let usdc = json!({ "asset": "USDC", "maxDaily": "1 USDC" });
    for (parent, key, value, code, says) in [
        (LIMITS, "maxMonthly", json!("unlimited"), "missing_key", "maxPerTx"),
        (LIMITS, "maxWeekly", json!(0), "ambiguous_zero", "maxWeekly"),
        (LIMITS, "price", json!("$2"), "price_invalid", "price"),
        ("/constraints", "dollarLimits", json!({ "maxDaily": 400 }), "amount_needs_symbol", "$400"),
        ("/constraints", "dollarLimits", json!({}), "missing_key", "dollarLimits"),
        ("/constraints", "dollarLimits", json!({ "maxTotal": "$1" }), "unknown_key", "maxTotal"),
        (PRINTER, "limits", json!([usdc, usdc]), "duplicate_budget", "limits[1].maxDaily"),
        (PRINTER, "limits", json!([{ "asset": "WETH", "maxDaily": "1" }]), "budget_asset_unlisted", "WETH"),
        (PRINTER, "limits", json!([]), "ambiguous_empty", "allowedRecipients[1]"),
        (PRINTER, "name", json!("a\nb"), "name_control_character", "name"),
        (PRINTER, "name", json!(KEY), "secret_pasted", "name"),
    ] {
        assert_refused(permit(&firm_with(parent, key, value)), code, says);
    }
    assert_refused(permit(&with_limit("price", json!("$1"))), "setting_unused", "price");
    let payees = |count| {
        let payee = |n| json!({ "address": Address::repeat_byte(n), "limits": [usdc] });
        firm_with("/constraints", "allowedRecipients", (1..=count).map(payee).collect())
    };
    assert_eq!(permit(&payees(126)).unwrap().budgets().len(), 128);
    assert_refused(permit(&payees(127)), "too_many_budgets", "129");
    let huge = Budget::new(None, None, Period::Day, U256::from((1_u128 << 96) - 1));
    assert_refused(Permission::new(read(&payer()).unwrap(), vec![huge]), "amount_too_large", "$");
}

#[test]
fn a_budget_in_dollars_needs_prices() {
    assert_eq!(permit(&firm()).unwrap().assets[0].feed, Some(base().tokens[0].feed.unwrap()));
    let mut catalog = base();
    catalog.tokens[0].feed = None;
    assert_eq!(permit_on(&catalog, &firm().to_string()).unwrap().assets[0].feed, Some(Feed::ONE_DOLLAR));
    catalog.tokens[0].asset.symbol = "EURC".into();
    assert_refused(permit_on(&catalog, &firm().to_string().replace("USDC", "EURC")), "price_missing", "EURC");
}

#[test]
fn slips_are_warned_of() {
    let above = ["budget_above_another"];
    assert_eq!(warned(&firm_with(LIMITS, "maxWeekly", json!("3000 USDC"))), above);
    assert_eq!(warned(&firm_with(LIMITS, "maxDaily", json!("10 USDC"))), above);
    assert_eq!(warned(&firm_with(LIMITS, "maxMonthly", json!("100 USDC"))), above);
    assert_eq!(warned(&with_limit("maxHourly", json!("31 USDC"))), above);
    assert!(warned(&with_limit("maxHourly", json!("30 USDC"))).is_empty());
    let at_par = firm_with(LIMITS, "price", json!("$1")).to_string().replace("USDC", "WETH");
    assert_eq!(warned(&serde_json::from_str(&at_par).unwrap()), ["price_assumed"]);
    let mut two_assets = firm();
    let weth = json!({ "asset": "WETH", "maxWeekly": "1 WETH" });
    two_assets["constraints"]["assetLimits"].as_array_mut().unwrap().push(weth);
    assert_eq!(warned(&two_assets), ["payee_limit_partial"]);
    let uncapped = json!([{ "asset": "USDC", "maxPerTx": "unlimited", "maxDaily": "unlimited" }]);
    assert_eq!(warned(&firm_with("/constraints", "assetLimits", uncapped)), ["only_dollar_limit"]);
}

#[test]
fn a_budget_that_rises_or_goes_is_looser() {
    let looser = |file: Value| -> Vec<bool> {
        permit(&firm()).unwrap().changes_to(&permit(&file).unwrap()).iter().map(|c| c.looser).collect()
    };
    assert_eq!(looser(firm_with(LIMITS, "maxMonthly", json!("2501 USDC"))), [true]);
    assert_eq!(looser(firm_with(LIMITS, "maxMonthly", json!("2499 USDC"))), [false]);
    assert_eq!(looser(firm_with(LIMITS, "maxHourly", json!("1 USDC"))), [false]);
    assert_eq!(looser(firm_with(LIMITS, "price", json!("$1"))), [true]);
    assert_eq!(looser(firm_with(PRINTER, "limits", Value::Null)), [true]);
    assert_eq!(looser(firm_with("/constraints", "allowedRecipients", json!([ALICE]))), [false]);
    assert_eq!(looser(firm_with("/constraints", "allowedRecipients", json!("anyone"))), [true, true]);
    let renamed = firm_with(PRINTER, "name", json!("Ink"));
    assert_eq!(permit(&renamed).unwrap(), permit(&firm()).unwrap());
    assert!(looser(renamed).is_empty());
}

#[test]
fn the_form_reports_every_row() {
    let mut form = PermissionForm::from(PolicyForm::from_policy(&read(&payer()).unwrap(), &base()));
    let usdc = || Some("USDC".to_owned());
    form.budgets = vec![
        BudgetForm::new(None, None, Period::Day, "400"),
        BudgetForm::new(None, None, Period::Week, "€400"),
        BudgetForm::new(usdc(), None, Period::Day, "5"),
        BudgetForm::new(usdc(), Some(Address::repeat_byte(7).to_string()), Period::Day, "5"),
        BudgetForm::new(None, None, Period::Day, "$1"),
        BudgetForm::new(usdc(), Some(KEY.into()), Period::Day, PHRASE),
    ];
    let check = form.check(&base(), Route::Direct, Faults::None, &[], now(), &TimeZone::UTC);
    let errors: Vec<_> = check.errors.iter().map(|error| format!("{} {}", error.field, error.code)).collect();
    assert_eq!(
        errors,
        [
            "budgets.1.amount amount_wrong_asset",
            "budgets.2 budget_period_invalid",
            "budgets.3 budget_payee_unlisted",
            "budgets.4 duplicate_budget",
            "budgets.5.payee secret_pasted",
            "budgets.5.amount secret_pasted",
        ]
    );
    assert!(check.echoes.iter().any(|echo| echo.field == "budgets.0.amount" && echo.text == "$400 a day"));
    assert_no_secret(&format!("{check:?} {:?}", form.without_secrets()));
}

#[test]
fn counting_as_one_dollar_never_serves_the_price_floor() {
    let in_dollars = with(trader(), "/constraints/dollarLimits", json!({ "maxDaily": "$400" }));
    assert!(permit(&in_dollars).is_ok());
    let pegged = with(in_dollars, &format!("{LIMITS}/price"), json!("$1"));
    assert_refused(permit(&pegged), "feed_missing", "serves only limits in dollars");
}

#[test]
fn a_daily_gas_budget_is_looser_and_counts_for_every_day() {
    let [once, daily] =
        ["0.001 ETH", "0.001 ETH a day"].map(|it| firm_with("/constraints", "gasBudget", json!(it)));
    assert!(
        worst(&daily)[2]
            .starts_with("0.001 ETH a day on top: up to 0.003 ETH in 24 hours, and 0.076 ETH until")
    );
    let [once, daily] = [once, daily].map(|file| permit(&file).unwrap());
    assert!(matches!(&once.changes_to(&daily)[..], [only] if only.looser));
    assert_eq!(permit_on(&base(), &daily.to_file(&base())).unwrap(), daily);
    let form = PermissionForm::from_permission(&daily, &base());
    assert_eq!(form.resolve(&base(), Route::Bundler, now()).unwrap(), daily);
    assert_eq!(serde_json::from_value::<Permission>(json!(daily)).unwrap(), daily);
}
