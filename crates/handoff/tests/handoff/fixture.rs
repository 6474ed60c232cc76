use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use aegis_handoff::{AgentRoute, AgentSigner, CodeHashes, Handoff};
use aegis_policy::{Action, AssetLimits, Catalog, Limit, Policy, Recipients};
use alloy::signers::SignerSync;
use alloy::signers::local::PrivateKeySigner;
use alloy_primitives::{Address, B256, U256};
use secrecy::ExposeSecret;
use zip::ZipArchive;

pub(crate) const GATEWAY_URL: &str = "http://127.0.0.1:17821";

pub(crate) const USDC: Address = Address::repeat_byte(0xc1);
pub(crate) const PAYEE: Address = Address::repeat_byte(0xd1);
pub(crate) const HOSTILE_NAME: &str = "=\"会計\" 'bot' <b>$(touch x)</b> ```sh | [a](b) 🤖";

pub(crate) fn key(byte: u8) -> PrivateKeySigner {
    PrivateKeySigner::from_bytes(&B256::repeat_byte(byte)).unwrap()
}

pub(crate) fn owner() -> PrivateKeySigner {
    key(0x17)
}

pub(crate) fn limits(address: Address, symbol: &str, decimals: u8, per_tx: u64) -> AssetLimits {
    AssetLimits {
        asset: aegis_policy::Asset { address, symbol: symbol.into(), decimals },
        per_tx: Limit::Capped(U256::from(per_tx)),
        daily: Limit::Capped(U256::from(per_tx * 3)),
        total: Limit::Unlimited,
        tx_count: Limit::Unlimited,
        ask_from: None,
        feed: None,
    }
}

pub(crate) fn payer() -> Handoff {
    let account = Address::repeat_byte(0xac);
    Handoff {
        uuid: uuid::uuid!("6f1f0a52-3c0e-4b7a-9d55-0c6e1b2a7f10"),
        name: "Invoice bot".parse().unwrap(),
        created_at: "2027-01-05T09:30:00.123456789Z".parse().unwrap(),
        network: "Base".into(),
        practice: false,
        chain_id: 8453,
        owner: owner().address(),
        account,
        agent_id: B256::repeat_byte(1),
        permission_id: B256::repeat_byte(2),
        policy_id: B256::repeat_byte(3),
        policy_version: 1,
        signer: AgentSigner::Generated(key(0x5e)),
        route: AgentRoute::Direct,
        rpc_url: "https://rpc.invalid/v2/RPCCREDENTIAL".into(),
        gateway_url: GATEWAY_URL.into(),
        runtime_key: "aegisrt_RUNTIMECREDENTIAL".into(),
        entry_point: Address::repeat_byte(0xe9),
        enforcer: account,
        resolver: Address::repeat_byte(0xf0),
        code_hashes: CodeHashes {
            account: B256::repeat_byte(4),
            entry_point: B256::repeat_byte(5),
            enforcer: B256::repeat_byte(4),
            resolver: B256::repeat_byte(6),
        },
        policy: Policy {
            actions: [Action::Transfer].into(),
            assets: vec![limits(USDC, "USDC", 6, 10_000_000)],
            recipients: Recipients::Only(vec![PAYEE]),
            venues: Vec::new(),
            max_slippage_bps: Limit::Capped(300),
            gas_budget: Catalog::bare("base", 8453).native.amount(U256::ZERO),
            active_hours: None,
            valid_until: "2027-06-30T00:00:00Z".parse().unwrap(),
        },
        owner_allows_simulation: true,
    }
}

pub(crate) fn bundler() -> AgentRoute {
    AgentRoute::Bundler("https://bundler.invalid/rpc?key=BUNDLERCREDENTIAL&chain=base".into())
}

pub(crate) fn zip(handoff: &Handoff) -> Vec<u8> {
    let unsigned = handoff.package().unwrap();
    let signature = owner().sign_message_sync(unsigned.message().as_bytes()).unwrap();
    unsigned.into_zip(owner().address(), &signature).unwrap().expose_secret().to_vec()
}

pub(crate) fn unzip(bytes: &[u8]) -> (BTreeMap<String, String>, String) {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut files = BTreeMap::new();
    for index in 0..zip.len() {
        let (mut entry, mut text) = (zip.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        files.insert(entry.name().unwrap().into_owned(), text);
    }
    (files, String::from_utf8(zip.comment().to_vec()).unwrap())
}

pub(crate) fn files(handoff: &Handoff) -> BTreeMap<String, String> {
    unzip(&zip(handoff)).0
}
