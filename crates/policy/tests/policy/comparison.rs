use aegis_policy::ActiveHours;

use super::*;

/// Each change's label, after a + if it is looser.
fn changes(before: &Value, after: &Value) -> Vec<String> {
    let changes = read(before).unwrap().changes_to(&read(after).unwrap());
    changes.iter().map(|change| format!("{}{}", if change.looser { "+" } else { "" }, change.label)).collect()
}

#[test]
fn what_is_looser_one_way_is_tighter_the_other() {
    let recipients = |value| with(payer(), "/constraints/allowedRecipients", value);
    let floor = |bps| with(trader(), "/constraints/maxSlippageBps", json!(bps));
    for (tight, loose, label) in [
        (with_limit("maxPerTx", json!("1 USDC")), with_limit("maxPerTx", json!("2 USDC")), "USDC at a time"),
        (payer(), with_limit("maxDaily", json!("unlimited")), "USDC a day (UTC)"),
        (with_limit("maxTotal", json!("99 USDC")), with_limit("maxTotal", json!("unlimited")), "USDC in all"),
        (with_limit("maxTxCount", json!(5)), with_limit("maxTxCount", json!(6)), "USDC transactions"),
        (with_limit("askFrom", json!("1 USDC")), with_limit("askFrom", json!("2 USDC")), "USDC approval"),
        (recipients(json!([ALICE])), recipients(json!("anyone")), "Recipients"),
        (recipients(json!([ALICE])), recipients(json!([BOB, ALICE])), &format!("Paying {BOB}")),
        (floor(100), floor(101), "Price floor"),
    ] {
        assert_eq!(changes(&tight, &loose), [format!("+{label}")]);
        assert_eq!(changes(&loose, &tight), [label]);
        assert_eq!(changes(&tight, &tight), [""; 0]);
    }
}

#[test]
fn no_longer_asking_is_looser() {
    let asking = read(&with_limit("askFrom", json!("1 USDC"))).unwrap();
    let mut silent = asking.clone();
    silent.assets[0].ask_from = None;
    assert!(asking.changes_to(&silent)[0].looser);
}

#[test]
fn a_payer_turned_trader_shows_each_new_power() {
    let looser: Vec<_> =
        changes(&payer(), &trader()).into_iter().filter(|label| label.starts_with('+')).collect();
    for power in ["+Swap", "+WETH at 0x", "+WETH a day", "+Uniswap"] {
        assert!(looser.iter().any(|label| label.starts_with(power)), "{power} isn't in {looser:?}");
    }
}

#[test]
fn hours_are_looser_exactly_when_they_add_an_hour() {
    let policy = read(&payer()).unwrap();
    let spans = (0..6)
        .flat_map(|from| (1..=6).filter(move |until| until % 6 != from).map(move |until| (from, until)));
    let all: Vec<_> =
        spans.map(|(from, until)| ActiveHours { from: from * 14_400, until: until * 14_400 }).collect();
    for (&old, &new) in all.iter().flat_map(|old| all.iter().map(move |new| (old, new))) {
        let [before, after] = [old, new].map(|hours| Policy { active_hours: Some(hours), ..policy.clone() });
        let adds = (0..24).any(|hour| new.contains(hour * 3_600) && !old.contains(hour * 3_600));
        assert_eq!(before.changes_to(&after).iter().any(|change| change.looser), adds, "{old} to {new}");
    }
}

#[test]
fn a_first_feed_under_a_price_floor_is_looser() {
    let with_feeds = read(&trader()).unwrap();
    let mut without = with_feeds.clone();
    without.assets[0].feed = None;
    assert!(without.changes_to(&with_feeds)[0].looser);
}
