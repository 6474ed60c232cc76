//! Ledger's real Ethereum app, on an emulated Nano S Plus and Flex.

use aegis_wallets::{Account, Model, PathScheme, Request, Wallet, WalletError, WalletKind, preview};
use alloy::{
    consensus::{SignableTransaction, TxEip1559},
    primitives::{Address, U256, address},
};
use serde_json::{Value, json};

use crate::{rig::Rig, support::*};

async fn ledger() -> (Rig, Box<dyn Wallet>) {
    model("nanosp").await
}

async fn model(name: &str) -> (Rig, Box<dyn Wallet>) {
    let rig = Rig::start(&["ledger", "--model", name]);
    let wallet = rig.connect(options()).await;
    (rig, wallet)
}

/// Signs, and returns what the screens said, which must be the preview: no more, no less, in order.
async fn sign_as_previewed(rig: &Rig, wallet: &dyn Wallet, request: Request<'_>) -> Value {
    let signer = match request {
        Request::Transaction(tx) => {
            let signature = wallet.sign_transaction(&rig.account, tx).await.unwrap();
            signature.recover_address_from_prehash(&tx.signature_hash())
        }
        Request::Message(text) => {
            wallet.sign_message(&rig.account, text).await.unwrap().recover_address_from_msg(text)
        }
        Request::Hash(hash) => {
            wallet.sign_hash(&rig.account, hash).await.unwrap().recover_address_from_msg(hash)
        }
    };
    assert_eq!(signer.unwrap(), rig.account.address);

    let prompt = rig.control.last_prompt().await;
    let lines = preview(wallet.model(), &request, rig.account.address).lines;
    assert_eq!(
        prompt["fields"],
        Value::from_iter(lines.iter().map(|line| (&line.label, line.value.as_str())))
    );
    let screens: Vec<Vec<String>> = serde_json::from_value(prompt["screens"].clone()).unwrap();
    let text = screens.concat();
    assert!(
        lines
            .iter()
            .map(|line| text.iter().position(|t| t.split(" (").next() == Some(&line.label)).unwrap())
            .is_sorted()
    );
    prompt["fields"].clone()
}

#[tokio::test]
async fn reads_accounts_on_every_scheme_and_shows_one() {
    let (rig, wallet) = ledger().await;
    // The first two of the seed "abandon ... about", as any BIP-44 wallet gives them.
    assert_eq!(rig.account.address, address!("0x9858EfFD232B4033E47d90003D41EC34EcaEda94"));
    let paths = PathScheme::ALL.map(|scheme| scheme.path(1));
    let found =
        futures_util::future::try_join_all(paths.iter().map(|path| wallet.address(path))).await.unwrap();
    assert_eq!(found[1], address!("0x6Fac4D18c912343BF86fa7049364Dd4E424Ab9C0"));
    assert!(found[0] != found[1] && found[1] != found[2] && found[0] != found[2]);
    assert!(rig.control.prompts().await.is_empty());

    let account = Account { path: paths[2].clone(), address: found[2] };
    wallet.show_address(&account).await.unwrap();
    assert_eq!(rig.control.last_prompt().await["fields"], json!({ "Address": found[2].to_string() }));
    wallet.sign_message(&account, "From a legacy path").await.unwrap();
}

#[tokio::test]
async fn shows_a_transfer_whole_with_blind_signing_off() {
    let (rig, wallet) = ledger().await;
    let shown = sign_as_previewed(&rig, &*wallet, Request::Transaction(&transfer(SEPOLIA))).await;
    let expected = json!({
        "From": rig.account.address.to_string(),
        "Amount": "0.0125 ETH",
        "To": RECIPIENT.to_string(),
        "Max fees": "0.0000315 ETH",
        "Network": "Sepolia",
    });
    assert_eq!(shown, expected);

    for chain_id in [BASE, 84_532, 5_042_002, 46_630, 1] {
        sign_as_previewed(&rig, &*wallet, Request::Transaction(&transfer(chain_id))).await;
    }
    for wei in [0, 1, 10u128.pow(22)] {
        let tx = TxEip1559 { value: U256::from(wei), ..transfer(BASE) };
        sign_as_previewed(&rig, &*wallet, Request::Transaction(&tx)).await;
    }
}

#[tokio::test]
async fn shows_a_message_whole_with_blind_signing_off() {
    let (rig, wallet) = ledger().await;
    let long: String = format!("Pay {RECIPIENT} up to 10 USDC. ").chars().cycle().take(1024).collect();
    assert_eq!(sign_as_previewed(&rig, &*wallet, Request::Message(&long)).await["Message"], long);
    assert_eq!(
        sign_as_previewed(&rig, &*wallet, Request::Message("two\nlines")).await["Message"],
        "two lines"
    );
    sign_as_previewed(&rig, &*wallet, Request::Message("Zoë's agent")).await;
}

#[tokio::test]
async fn shows_the_presets_tokens_with_blind_signing_off() {
    let (rig, wallet) = ledger().await;
    let presets: Vec<Value> = serde_json::from_str(include_str!("../../../chain/presets.json")).unwrap();
    let mut shown = Vec::new();
    for preset in presets {
        for token in preset["catalog"]["tokens"].as_array().unwrap() {
            let tx = TxEip1559 {
                chain_id: preset["chainId"].as_u64().unwrap(),
                to: token["asset"]["address"].as_str().unwrap().parse::<Address>().unwrap().into(),
                ..token_transfer(RECIPIENT, 12_345_678)
            };
            let request = Request::Transaction(&tx);
            if preview(wallet.model(), &request, rig.account.address).blind {
                assert_eq!(wallet.check(request).await, Err(WalletError::BlindSigningOff));
                continue;
            }
            let fields = sign_as_previewed(&rig, &*wallet, request).await;
            assert_eq!(fields["To"], RECIPIENT.to_string());
            shown.push(format!(
                "{}: {}",
                fields["Network"].as_str().unwrap(),
                fields["Send"].as_str().unwrap()
            ));
        }
    }
    let expected = [
        "Base: 12.345678 USDC",
        "Base: 12.345678 USDT",
        "Base: 12.345678 EURC",
        "Base: 0.000000000012345678 WETH",
        "Base Sepolia: 12.345678 tUSDC",
        "Sepolia: 12.345678 tUSDC",
    ];
    assert_eq!(shown, expected);

    // The same address on another chain is another token.
    let elsewhere = TxEip1559 { chain_id: SEPOLIA, ..usdc_on_base(1) };
    assert_eq!(wallet.check(Request::Transaction(&elsewhere)).await, Err(WalletError::BlindSigningOff));
}

#[tokio::test]
async fn a_flex_shows_the_same_and_keeps_a_long_message_behind_more() {
    let (rig, wallet) = model("flex").await;
    wallet.show_address(&rig.account).await.unwrap();
    assert_eq!(
        rig.control.last_prompt().await["fields"],
        json!({ "Address": rig.account.address.to_string() })
    );
    sign_as_previewed(&rig, &*wallet, Request::Transaction(&transfer(BASE))).await;
    let shown = sign_as_previewed(&rig, &*wallet, Request::Transaction(&usdc_on_base(100_000_000))).await;
    assert_eq!([&shown["Send"], &shown["To"]], ["100 USDC", &RECIPIENT.to_string()]);
    assert_eq!(wallet.check(Request::Transaction(&call(4))).await, Err(WalletError::BlindSigningOff));

    let long: String = format!("Pay {RECIPIENT} up to 10 USDC. ").chars().cycle().take(1024).collect();
    for (text, is_cut) in [("Hello", false), (&long, true)] {
        sign_as_previewed(&rig, &*wallet, Request::Message(text)).await;
        assert_eq!(rig.control.last_prompt().await["screens"][1].to_string().contains("\"More\""), is_cut);
        let notes = preview(Model::LedgerFlex, &Request::Message(text), rig.account.address).notes;
        assert_eq!(notes.concat().contains("Tap More"), is_cut);
    }

    rig.control.answer(&["reject"]).await;
    assert_eq!(code(wallet.show_address(&rig.account).await), "rejected");
    assert_eq!(code(wallet.sign_message(&rig.account, "No").await), "rejected");
    assert_eq!(code(wallet.sign_transaction(&rig.account, &usdc_on_base(1)).await), "rejected");
}

#[tokio::test]
async fn a_contract_call_needs_blind_signing_and_shows_its_hash() {
    let (rig, wallet) = ledger().await;
    let tx = call(900);
    assert_eq!(wallet.check(Request::Transaction(&transfer(BASE))).await, Ok(()));
    assert_eq!(wallet.check(Request::Message("Hello")).await, Ok(()));
    assert_eq!(wallet.check(Request::Transaction(&tx)).await, Err(WalletError::BlindSigningOff));
    assert_eq!(wallet.sign_transaction(&rig.account, &tx).await, Err(WalletError::BlindSigningOff));
    assert!(rig.control.prompts().await.is_empty());

    rig.control.set(json!({ "blindSigning": true })).await;
    assert_eq!(wallet.check(Request::Transaction(&tx)).await, Ok(()));
    let shown = sign_as_previewed(&rig, &*wallet, Request::Transaction(&tx)).await;
    assert_eq!(shown["Tx hash"], tx.signature_hash().to_string());

    let paying = TxEip1559 { value: U256::from(5), chain_id: BASE, ..call(4) };
    for tx in [paying, deployment()] {
        sign_as_previewed(&rig, &*wallet, Request::Transaction(&tx)).await;
    }

    let payment = token_transfer(Address::repeat_byte(0x77), 12_345_678);
    let shown = sign_as_previewed(&rig, &*wallet, Request::Transaction(&payment)).await.to_string();
    assert!(!shown.contains("7777") && !shown.contains("345678"), "{shown}");
    let notes = preview(wallet.model(), &Request::Transaction(&payment), rig.account.address).notes;
    assert!(notes.iter().any(|note| note.contains("neither the token, the recipient nor the amount")));
}

#[tokio::test]
async fn signs_wherever_the_last_chunk_ends() {
    let (rig, wallet) = ledger().await;
    rig.control.set(json!({ "blindSigning": true })).await;
    // A command carries 255 bytes, and the path takes 21 of the first.
    let ends_near_a_boundary = |tx: &TxEip1559| (254..=259).contains(&(21 + tx.encoded_for_signing().len()));
    let transactions: Vec<_> = (150..255).map(call).filter(ends_near_a_boundary).collect();
    assert_eq!(transactions.len(), 6);
    for tx in transactions {
        sign_as_previewed(&rig, &*wallet, Request::Transaction(&tx)).await;
    }
}

#[tokio::test]
async fn a_rejection_or_another_account_signs_nothing_and_leaves_the_wallet_usable() {
    let (rig, wallet) = ledger().await;
    let stranger = Account { address: RECIPIENT, ..rig.account.clone() };
    let other = WalletError::OtherAccount { expected: RECIPIENT, found: rig.account.address };
    assert_eq!(wallet.sign_transaction(&stranger, &transfer(BASE)).await, Err(other.clone()));
    assert_eq!(wallet.show_address(&stranger).await, Err(other));
    assert!(rig.control.prompts().await.is_empty());

    rig.control.answer(&["reject", "reject", "reject", "approve"]).await;
    assert_eq!(code(wallet.show_address(&rig.account).await), "rejected");
    assert_eq!(code(wallet.sign_message(&rig.account, "No").await), "rejected");
    assert_eq!(code(wallet.sign_transaction(&rig.account, &transfer(BASE)).await), "rejected");
    sign_as_previewed(&rig, &*wallet, Request::Message("Yes")).await;
}

#[tokio::test]
async fn cancel_returns_while_the_prompt_is_open_and_the_late_signature_goes_nowhere() {
    let (rig, second) = ledger().await;
    let options = options();
    let cancel = options.cancel.clone();
    let first = rig.connect(options).await;

    rig.control.answer(&["wait"]).await;
    let (result, ()) = tokio::join!(first.sign_message(&rig.account, "First"), async {
        rig.control.get("/waiting").await;
        cancel.cancel();
    });
    assert_eq!(result, Err(WalletError::Cancelled));
    assert_eq!(code(second.address(&rig.account.path).await), "request_open");

    rig.control.answer(&["approve"]).await;
    assert_eq!(rig.control.last_prompt().await["outcome"], "approved");
    while second.address(&rig.account.path).await == Err(WalletError::RequestOpen(WalletKind::Ledger)) {}
    sign_as_previewed(&rig, &*second, Request::Message("Second")).await;
}

#[tokio::test]
async fn unplugging_in_the_middle_of_a_signature_is_named() {
    let (rig, wallet) = ledger().await;
    rig.control.answer(&["wait"]).await;
    let (result, ()) = tokio::join!(wallet.sign_message(&rig.account, "Hello"), async {
        rig.control.get("/waiting").await;
        rig.unplug();
    });
    assert_eq!(code(result), "disconnected");
}
