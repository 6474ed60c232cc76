use aegis_policy::{is_well_known, parse_address, parse_recipients};
use alloy_primitives::Address;

use crate::*;

fn one(text: &str) -> Result<String, InputError> {
    parse_address(text, &base()).map(|address| address.to_string())
}

fn list(text: &str) -> Result<Vec<String>, InputError> {
    Ok(parse_recipients(text, &base())?.iter().map(Address::to_string).collect())
}

#[test]
fn an_address_is_read_in_any_case_and_shown_checksummed() {
    for text in [
        ALICE.into(),
        ALICE.to_lowercase(),
        ALICE.to_uppercase(),
        format!("  {ALICE}\r\n"),
        format!("\u{200b}{ALICE}\u{a0}"),
        format!("base:{ALICE}"),
        format!("ethereum:{ALICE}@8453"),
        format!("ethereum:{ALICE}"),
        format!("eip155:8453:{ALICE}"),
    ] {
        assert_eq!(one(&text).unwrap(), ALICE, "{text}");
    }
    assert!(parse_address(&format!("basesep:{ALICE}"), &network("base-sepolia")).is_ok());
}

#[test]
fn a_wrong_checksum_is_refused_and_never_corrected() {
    let error = one(&ALICE.replace("aAeb", "aaeb")).unwrap_err();
    assert_eq!(error.code(), "address_checksum");
    assert!(!error.to_string().contains("0x"), "{error}");
}

#[test]
fn an_address_for_another_network_is_refused() {
    for text in [format!("eth:{ALICE}"), format!("ethereum:{ALICE}@1"), format!("eip155:84532:{ALICE}")] {
        assert_refused(one(&text), "address_other_network", "not for base");
        assert_refused(list(&text), "address_other_network", "Line 1");
    }
    assert_refused(
        parse_address(&format!("base:{ALICE}"), &network("base-sepolia")),
        "address_other_network",
        "",
    );
}

#[test]
fn what_is_not_an_address_is_refused_with_the_reason() {
    let link = format!("ethereum:{}@8453/transfer?address={ALICE}", asset("USDC").address);
    assert_refused(one(&link), "address_is_link", "recipient");
    assert_refused(list(&link), "address_is_link", "recipient");
    assert_refused(one(&Address::ZERO.to_string()), "address_zero", "zero address");
    assert_refused(one("alice.eth"), "address_is_name", "Paste the address");
    assert_refused(one(ALICE.strip_suffix('d').unwrap()), "address_invalid", "has 39");
    assert_refused(one(ALICE.strip_prefix("0x").unwrap()), "address_invalid", "start with 0x");
    assert_refused(one(&ALICE.replace("605", "6O5")), "address_invalid", "'O'");
    assert_refused(one(&format!("0x{ALICE}")), "address_invalid", "'x'");
}

#[test]
fn a_list_in_any_layout_gives_each_address_once() {
    let lower = ALICE.to_lowercase();
    for text in [
        format!("{ALICE}\n{BOB}"),
        format!("{ALICE}, {BOB}, {lower}"),
        format!("{ALICE};{BOB};"),
        format!("{ALICE}\t{BOB}"),
        format!("{ALICE} {BOB}."),
        format!(
            "\u{feff}Payees, June\r\n\r\nName,Address\r\n\"Smith, A.\",\"{ALICE}\"\r\n,\r\n山田,{BOB}\r\n"
        ),
        format!("address\tlabel\n{ALICE}\tapi.example.com\nbase:{BOB}\t0xSplits\n"),
        format!("1. Rent: {ALICE}\n2. Hosting ({BOB})"),
        format!("[\n  \"{ALICE}\",\n  \"{BOB}\"\n]"),
    ] {
        assert_eq!(list(&text).unwrap(), [ALICE, BOB], "{text}");
    }
    assert_eq!(list(" \n").unwrap(), [""; 0]);
}

#[test]
fn a_damaged_entry_of_a_list_is_refused_by_line() {
    let unprefixed = BOB.strip_prefix("0x").unwrap();
    for (text, code, says) in [
        (format!("Name,Address\nA,0x5aAeb605\nB,{BOB}"), "address_invalid", "Line 2"),
        (format!("{unprefixed}\n{ALICE}"), "address_invalid", "Line 1"),
        (format!("0xfB…d359\n{ALICE}"), "address_invalid", "Line 1"),
        (format!("{ALICE}, bob.eth"), "address_is_name", "bob.eth"),
        (format!("A,{ALICE}\nB,"), "address_missing", "Line 2"),
        (format!("A,{ALICE}\rB,"), "address_missing", "Line 2"),
        ("anyone".into(), "address_missing", "0x"),
    ] {
        assert_refused(list(&text), code, says);
    }
}

#[test]
fn a_list_holds_200_addresses() {
    let addresses = |count| (1..=count).map(|n| format!("{}\n", Address::repeat_byte(n))).collect::<String>();
    assert_eq!(list(&addresses(200).repeat(2)).unwrap().len(), 200);
    assert_refused(list(&addresses(201)), "too_many_recipients", "200");
    assert_refused(list(&" ".repeat(1 << 21)), "list_too_large", "1 MB");
}

#[test]
fn anvils_accounts_are_well_known() {
    assert!(is_well_known("0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266".parse().unwrap()));
    assert!(!is_well_known(ALICE.parse().unwrap()));
}
