use aegis_policy::{PolicyForm, Role, VenueKind};
use alloy_primitives::Address;

use crate::*;

#[test]
fn every_preset_address_is_checksummed_and_documented() {
    let manual = include_str!("../../../../docs/networks.md");
    let addresses: Vec<_> = PRESETS.split('"').filter(|text| text.starts_with("0x")).collect();
    assert!(!addresses.is_empty());
    for text in addresses {
        assert!(Address::parse_checksummed(text, None).unwrap().is_zero() || manual.contains(text), "{text}");
    }
}

#[test]
fn every_preset_is_consistent() {
    for preset in serde_json::from_str::<Vec<Value>>(PRESETS).unwrap() {
        let catalog = network(preset["name"].as_str().unwrap());
        assert_eq!((&preset["name"], &preset["chainId"]), (&json!(catalog.name), &json!(catalog.chain_id)));
        for token in &catalog.tokens {
            assert_eq!(catalog.find_asset(&token.asset.symbol), Ok(&token.asset));
        }
        for venue in catalog.venues.iter().filter(|venue| venue.kind == VenueKind::Weth) {
            assert_eq!(catalog.find_asset("WETH").unwrap().address, venue.address);
        }
    }
}

#[test]
fn a_network_offers_the_roles_that_work_on_it() {
    for (name, roles) in [
        ("base", &[Role::Payer, Role::Trader, Role::Custom][..]),
        ("base-sepolia", &[Role::Payer, Role::Trader, Role::Custom]),
        ("sepolia", &[Role::Payer, Role::Custom]),
        ("arc-testnet", &[Role::Payer, Role::Custom]),
        ("robinhood-testnet", &[Role::Custom]),
    ] {
        let catalog = network(name);
        assert_eq!(catalog.roles(), roles);
        for role in [Role::Payer, Role::Trader, Role::Custom] {
            for route in [Route::Direct, Route::Bundler] {
                assert_eq!(PolicyForm::for_role(role, &catalog).resolve(&catalog, route, now()).err(), None);
            }
        }
    }
}
