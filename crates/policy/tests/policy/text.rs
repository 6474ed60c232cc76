//! Expiry, names and secrets.

use aegis_policy::{
    AgentName, Amount, looks_secret, parse_address, parse_expiry, parse_recipients, without_secret,
};

use crate::*;

#[test]
fn an_expiry_is_a_date_a_time_or_a_duration() {
    for (text, utc) in [
        ("2027-06-30", "2027-06-30T00:00:00Z"),
        ("2027/06/30", "2027-06-30T00:00:00Z"),
        ("2027-06-30T00:00:00+02:00", "2027-06-29T22:00:00Z"),
        ("2027-06-30 08:30 UTC", "2027-06-30T08:30:00Z"),
        ("2027-06-30T00:00:00.999Z", "2027-06-30T00:00:00Z"),
        ("30d", "2027-07-01T15:00:00Z"),
        (" 30 Days ", "2027-07-01T15:00:00Z"),
        ("12h", "2027-06-02T03:00:00Z"),
    ] {
        assert_eq!(parse_expiry(text, now()).unwrap().to_string(), utc, "{text}");
    }
}

#[test]
fn a_doubtful_or_past_expiry_is_refused() {
    for (text, code, says) in [
        ("03/04/2027", "expiry_ambiguous", "YYYY-MM-DD"),
        ("3.4.28", "expiry_ambiguous", "YYYY-MM-DD"),
        ("2027-06-30T12:00:00", "expiry_ambiguous", "time zone"),
        ("2027-06-01", "expiry_past", "1 June 2027, 00:00 UTC is in the past"),
        ("0d", "expiry_past", "past"),
        ("2027-02-30", "expiry_invalid", "no such date"),
        ("3m", "expiry_invalid", "30d"),
        ("30", "expiry_invalid", "30d"),
        ("99999999999d", "expiry_invalid", "30d"),
        ("", "expiry_missing", "30d"),
    ] {
        assert_refused(parse_expiry(text, now()), code, says);
    }
}

#[test]
fn a_name_in_any_script_stays_as_typed() {
    let longest = "語".repeat(200);
    for name in ["支払い係", "وكيل", "👩‍💻 bot", "O'Neil \"Q\" $(x)", "<b>", "=1+1", &longest, &"a".repeat(200)]
    {
        assert_eq!(AgentName::parse(&format!(" {name}\n")).unwrap().as_str(), name);
    }
}

#[test]
fn a_name_is_one_visible_line() {
    assert_refused(AgentName::parse(" \u{200b} "), "name_blank", "name");
    assert_refused(AgentName::parse(&"x".repeat(201)), "name_too_long", "200");
    for name in ["a\nb", "a\0b", "a\u{1b}[2J", "a\u{85}b", "a\u{2028}b", "a\u{202e}b", "a\u{2066}b"] {
        assert_refused(AgentName::parse(name), "name_control_character", "U+");
    }
    assert!(serde_json::from_str::<AgentName>("\"a\\nb\"").is_err());
}

#[test]
fn a_secret_is_refused_everywhere_and_never_echoed() {
    let numbered: String = (1..).zip(PHRASE.split(' ')).map(|(n, word)| format!("{n}. {word}\n")).collect();
    let cut_short: String = KEY.chars().take(60).collect();
    let unprefixed = KEY.replace("0x", "");
    for secret in
        [KEY, &unprefixed, &cut_short, &format!("KEY={KEY}"), PHRASE, &PHRASE.to_uppercase(), &numbered]
    {
        assert_eq!(without_secret(secret), "");
        for error in [
            parse_address(secret, &base()).unwrap_err(),
            parse_recipients(&format!("{ALICE}\n{secret}"), &base()).unwrap_err(),
            parse_expiry(secret, now()).unwrap_err(),
            Amount::parse(secret, &asset("USDC")).unwrap_err(),
            Amount::parse_any(secret, &base()).unwrap_err(),
            AgentName::parse(secret).unwrap_err(),
        ] {
            assert_eq!(error.code(), "secret_pasted");
            assert_no_secret(&format!("{error:?}"));
        }
    }
}

#[test]
fn part_of_a_secret_is_not_echoed_either() {
    let start_of_key: String = KEY.chars().take(36).collect();
    for part in [&start_of_key, "walnut orbit canyon velvet"] {
        assert_no_secret(&parse_expiry(part, now()).unwrap_err().to_string());
        assert_no_secret(&base().find_asset(part).unwrap_err().to_string());
    }
}

#[test]
fn ordinary_text_is_not_taken_for_a_secret() {
    let prose = "Payees that the agent may pay each month for cloud and data plus some more";
    for text in [ALICE, &format!("{ALICE}{BOB}"), prose] {
        assert!(!looks_secret(text), "{text}");
    }
}
