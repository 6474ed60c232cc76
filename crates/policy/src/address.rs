//! Addresses as people paste them, one or a list.

use aegis_codes::Code;
use alloy_primitives::{Address, address};

use crate::catalog::Catalog;
use crate::error::{InputError, Result, quoted, refuse};
use crate::json::MAX_FILE_BYTES;
use crate::name::is_invisible;
use crate::policy::MAX_RECIPIENTS;
use crate::secret::refuse_secret;

/// The first ten accounts of the phrase that anvil and Hardhat publish.
const WELL_KNOWN: [Address; 10] = [
    address!("0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"),
    address!("0x70997970C51812dc3A010C7d01b50e0d17dc79C8"),
    address!("0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC"),
    address!("0x90F79bf6EB2c4f870365E785982E1f101E93b906"),
    address!("0x15d34AAf54267DB7D7c367839AAf71A00a2C6A65"),
    address!("0x9965507D1a55bcC2695C58ba16FB37d819B0A4dc"),
    address!("0x976EA74026E726554dB657fA54763abd0C3a0aa9"),
    address!("0x14dC79964da2C08b23698B3D3cc7Ca32193d9955"),
    address!("0x23618e81E3f5cdF7f54C3d65f7FBc0aBf5B21E8f"),
    address!("0xa0Ee7A142d267C1f36714E4a8F75612F20a79720"),
];

/// The EIP-3770 prefixes that Safe puts before an address.
const SHORT_NAMES: [(&str, u64); 4] = [("eth", 1), ("base", 8453), ("basesep", 84532), ("sep", 11_155_111)];

/// Whether everyone has this account's private key, because development tools publish it.
pub fn is_well_known(address: Address) -> bool {
    WELL_KNOWN.contains(&address)
}

/// Reads one non-zero address, bare or marked with the catalog's network.
pub fn parse_address(text: &str, catalog: &Catalog) -> Result<Address> {
    refuse_secret(text)?;
    let text = text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
    if text.is_empty() {
        return refuse(Code::AddressMissing, "Paste an address.");
    }
    if !is_address_like(text) && is_domain(text) {
        return Err(name_not_address(text));
    }
    let address = parse_hex(without_network(text, catalog)?)?;
    if address.is_zero() {
        return refuse(
            Code::AddressZero,
            "This is the zero address, which nobody controls. Paste a real one.",
        );
    }
    Ok(address)
}

/// Reads a pasted list, with any labels and header, into each address once. Blank is nobody.
pub fn parse_recipients(text: &str, catalog: &Catalog) -> Result<Vec<Address>> {
    if text.len() > MAX_FILE_BYTES {
        return refuse(Code::ListTooLarge, "This list is larger than 1 MB. Paste only the addresses.");
    }
    refuse_secret(text)?;
    let mut addresses = Vec::new();
    let mut has_header = false;
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let here = |error: InputError| error.at(format_args!("Line {number}"));
        let mut words = line.split(ends_word).filter(|word| !word.is_empty()).peekable();
        if words.peek().is_none() {
            continue;
        }
        let mut has_address = false;
        for word in words {
            if is_address_like(word) {
                has_address = true;
                let address = parse_address(without_label(word), catalog).map_err(here)?;
                add_recipient(&mut addresses, address)?;
            } else if is_domain(word) && word.to_ascii_lowercase().ends_with(".eth") {
                return Err(here(name_not_address(word)));
            }
        }
        // Above the first address it is a header. Further down, a payee whose address is missing.
        if !has_address && !addresses.is_empty() {
            return refuse(
                Code::AddressMissing,
                "There is no address on this line. Add one, or remove the line.",
            )
            .map_err(here);
        }
        has_header |= !has_address;
    }
    if has_header && addresses.is_empty() {
        return refuse(Code::AddressMissing, "There is no address here. Paste addresses that start with 0x.");
    }
    Ok(addresses)
}

pub(crate) fn add_recipient(addresses: &mut Vec<Address>, address: Address) -> Result<()> {
    if !addresses.contains(&address) {
        if addresses.len() == MAX_RECIPIENTS {
            return refuse(
                Code::TooManyRecipients,
                format!("A permission can list {MAX_RECIPIENTS} recipients, and this has more. Remove some."),
            );
        }
        addresses.push(address);
    }
    Ok(())
}

/// Whether the text was meant as an address, however damaged: such a word is never taken for a label.
pub(crate) fn is_address_like(text: &str) -> bool {
    let starts_hex = |part: &str| {
        part.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("0x"))
            && part.as_bytes().iter().skip(2).take(2).all(u8::is_ascii_hexdigit)
    };
    text.split(':').any(starts_hex) || text.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() >= 20)
}

/// The address in a field that may also hold a name. The network's mark is checked later.
pub(crate) fn address_in(text: &str) -> Option<Address> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
    let hex = text.rsplit(':').next()?.split('@').next()?;
    parse_hex(hex).ok().filter(|address| !address.is_zero())
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || is_invisible(c) || ",;|\"'“”‘’`()[]<>=".contains(c)
}

/// Drops the full stop or colon that joins an address to the text after it.
fn without_label(word: &str) -> &str {
    word.trim_end_matches(['.', ':'])
}

fn is_domain(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(name, ending)| {
        !name.is_empty() && ending.len() >= 2 && ending.bytes().all(|b| b.is_ascii_alphabetic())
    })
}

fn name_not_address(text: &str) -> InputError {
    InputError::new(
        Code::AddressIsName,
        format!(
            "{} is an ENS name, which can be pointed elsewhere later. Paste the address instead.",
            quoted(text)
        ),
    )
}

/// Checks and removes an EIP-3770 prefix, or the chain id of an EIP-681 link or a CAIP-10 id.
fn without_network<'a>(text: &'a str, catalog: &Catalog) -> Result<&'a str> {
    let Some((prefix, rest)) = text.split_once(':') else { return Ok(text) };
    if rest.contains(['/', '?']) {
        // In a token payment link, the address in front is the token and not the payee.
        return refuse(Code::AddressIsLink, "This is a payment link. Paste only the recipient's address.");
    }
    let chain_id = catalog.chain_id.to_string();
    let prefix = prefix.trim().to_ascii_lowercase();
    let (hex, mark, matches) = match (prefix.as_str(), rest.split_once('@'), rest.split_once(':')) {
        ("ethereum", Some((hex, id)), _) | ("eip155", _, Some((id, hex))) => (hex, id, id == chain_id),
        ("ethereum", None, _) => return Ok(rest),
        (name, ..) => {
            let ours =
                name.eq_ignore_ascii_case(&catalog.name) || SHORT_NAMES.contains(&(name, catalog.chain_id));
            (rest.trim_start(), name, ours)
        }
    };
    if !matches {
        return refuse(
            Code::AddressOtherNetwork,
            format!(
                "This address is marked for the network {}, not for {} (chain {chain_id}). Ask for an address on \
                 {1}.",
                quoted(mark),
                catalog.name
            ),
        );
    }
    Ok(hex)
}

fn parse_hex(text: &str) -> Result<Address> {
    let invalid = |problem: &str| {
        InputError::new(
            Code::AddressInvalid,
            format!(
                "An address is 0x and 40 characters from 0-9 and a-f, but this {problem}. Copy it again."
            ),
        )
    };
    let digits = (text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")))
        .ok_or_else(|| invalid("doesn't start with 0x"))?;
    if let Some(c) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
        return Err(invalid(&format!("holds '{}'", c.escape_default())));
    }
    let address: Address = digits.parse().map_err(|_| invalid(&format!("has {}", digits.len())))?;
    let mixed_case = digits.contains(char::is_lowercase) && digits.contains(char::is_uppercase);
    if mixed_case && !address.to_string().ends_with(digits) {
        return refuse(
            Code::AddressChecksum,
            "This address fails its checksum, so it probably has a typo. Copy it again from where it came.",
        );
    }
    Ok(address)
}
