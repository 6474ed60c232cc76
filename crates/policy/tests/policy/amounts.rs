use aegis_policy::{Amount, Asset};
use alloy_primitives::{Address, U256};

use crate::*;

fn usdc(text: &str) -> Result<u128, InputError> {
    Amount::parse(text, &asset("USDC")).map(|amount| amount.units.to())
}

#[test]
fn every_way_to_type_an_amount_gives_the_same_units() {
    let rows: [(u128, &[&str]); 6] = [
        (10_000_000, &["10", " 10 ", "10.00", "10 usdc", "10USDC", "$10", "$10 USDC", "10.", "10.0000000"]),
        (500_000, &["0.5", ".5", "0,5", "0,500"]),
        (1_304_530_000, &["1,304.53", "1.304,53", "1 304,53", "1'304.53", "1’304.53", "1304,530"]),
        (1_304_530_000, &["1\u{a0}304,53", "1\u{202f}304,53\u{a0}USDC", "1\u{2009}304.53"]),
        (1_304_000_000_000, &["1,304,000", "1.304.000", "1 304 000"]),
        (1_304_000, &["1.304"]),
    ];
    for (units, texts) in rows {
        for text in texts {
            assert_eq!(usdc(text), Ok(units), "{text}");
        }
    }
}

#[test]
fn a_doubtful_amount_is_refused_with_the_reason() {
    for (text, code, says) in [
        ("1,304", "amount_ambiguous", "1304 or 1.304?"),
        ("1,304 USDC", "amount_ambiguous", "1304 or 1.304?"),
        ("10.0000001", "amount_too_precise", "USDC has 6 decimals"),
        ("10 ETH", "amount_wrong_asset", "This is a USDC amount"),
        ("€10", "amount_wrong_asset", "This is a USDC amount"),
        ("-5", "amount_negative", "negative"),
        ("$-5", "amount_negative", "negative"),
        ("1e6", "amount_shorthand", "every digit"),
        ("1E-6 USDC", "amount_shorthand", "every digit"),
        ("10k", "amount_shorthand", "every digit"),
        ("$10k", "amount_shorthand", "every digit"),
        ("", "amount_missing", "Type an amount"),
    ] {
        assert_refused(usdc(text), code, says);
    }
    for text in
        ["ten", ".", "1 0", "1,30,4", "12,34.5", "1.304,530.1", "1,304 530.1", "1_000", "١٠", "10 ETH USDC"]
    {
        assert_refused(usdc(text), "amount_invalid", "in digits");
    }
}

#[test]
fn the_largest_amount_stops_short_of_the_value_that_means_unlimited() {
    assert_eq!(usdc("79228162514264337593543.950334"), Ok((1 << 96) - 2));
    assert_refused(usdc("79228162514264337593543.950335"), "amount_too_large", "contract can store");
    assert_refused(usdc(&"9".repeat(100)), "amount_too_large", "contract can store");
}

#[test]
fn a_dollar_sign_is_not_an_amount_of_ether_or_euros() {
    assert_refused(Amount::parse("$10", &asset("ETH")), "amount_wrong_asset", "ETH");
    assert_refused(Amount::parse("$10 EURC", &asset("EURC")), "amount_wrong_asset", "EURC");
    assert_refused(Amount::parse_any("$10 ETH", &base()), "amount_wrong_asset", "ETH");
}

#[test]
fn an_amount_displays_exactly() {
    let show = |units: u64| asset("USDC").amount(U256::from(units)).to_string();
    assert_eq!(show(1_304_530_000), "1,304.53 USDC");
    assert_eq!(show(123_456_789_000_000), "123,456,789 USDC");
    assert_eq!(show(1), "0.000001 USDC");
    assert_eq!(show(0), "0 USDC");
}

#[test]
fn an_amount_can_name_its_asset() {
    let any = |text: &str| Amount::parse_any(text, &base());
    assert_eq!(any("100 usdc").unwrap().to_string(), "100 USDC");
    assert_eq!(any("0.002ETH").unwrap(), any("0,002 native").unwrap());
    assert_eq!(any(&format!("1 304,5 {}", asset("EURC").address)).unwrap().to_string(), "1,304.5 EURC");
    assert_refused(any("100"), "amount_needs_asset", "which asset");
    assert_refused(any("$100"), "amount_needs_asset", "which asset");
    assert_refused(any("100 DOGE"), "unknown_asset", "USDC, USDT, EURC, WETH, ETH");
    assert_refused(any(&format!("100 {ALICE}")), "unknown_asset", ALICE);
}

#[test]
fn on_arc_the_symbol_means_the_token() {
    let arc = network("arc-testnet");
    assert_eq!(Amount::parse_any("1 USDC", &arc).unwrap().asset.decimals, 6);
    assert_eq!(Amount::parse_any("1 native", &arc).unwrap().asset.decimals, 18);
}

#[test]
fn a_hostile_symbol_never_reaches_a_sentence() {
    let symbol = |text| Asset::from_chain(Address::repeat_byte(7), text, 6).unwrap().symbol;
    for plain in ["USDC.e", "1INCH", "cbBTC"] {
        assert_eq!(symbol(plain), plain);
    }
    for hostile in
        ["", "USDС", "USDC a day", "000USDC", "<b>", "=CMD", "\u{202e}CDSU", "native", "ABCDEFGHIJKLM"]
    {
        assert_eq!(symbol(hostile), "TOKEN");
    }
    assert_refused(Asset::from_chain(Address::repeat_byte(7), "X", 77), "token_unsupported", "77 decimals");
}

#[test]
fn tethers_sign_is_read_but_never_as_a_listed_symbol() {
    let symbol = |text| Asset::from_chain(Address::repeat_byte(7), text, 6).unwrap().symbol;
    assert_eq!(symbol("USD₮0"), "USDT0");
    for look_alike in ["USD₮", "WE₮H", "E₮H", "USD₮ ", "USD₮\u{200b}", "USD₮₮"] {
        assert_eq!(symbol(look_alike), "TOKEN");
    }
}

#[test]
fn a_looked_up_token_cannot_take_a_name() {
    let token = |byte, symbol| Asset::from_chain(Address::repeat_byte(byte), symbol, 18).unwrap();
    let catalog = [token(1, "USDC"), token(2, "ETH"), token(3, "FOO"), token(4, "foo"), token(5, "1INCH")]
        .into_iter()
        .fold(base(), Catalog::with_token);
    assert_eq!(catalog.find_asset("USDC"), Ok(&asset("USDC")));
    assert_eq!(catalog.find_asset("ETH"), Ok(&catalog.native));
    assert_refused(catalog.find_asset("FOO"), "asset_ambiguous", "address");
    assert_eq!(Amount::parse_any("2 1INCH", &catalog).unwrap().to_string(), "2 1INCH");
}
