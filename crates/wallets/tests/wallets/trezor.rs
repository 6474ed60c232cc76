//! Our simulator or, with `TREZOR_RIG=firmware`, Trezor's own Model One emulator, which gets wiped.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use aegis_wallets::{Account, Model, Options, Passphrase, PathScheme, Prompts, Request, Wallet, WalletError};
use alloy::{
    consensus::{SignableTransaction, TxEip1559},
    eips::eip2930::AccessListItem,
    primitives::{Address, B256},
};
use async_trait::async_trait;
use secrecy::SecretString;

use crate::{
    rig::{Control, Rig},
    support::*,
};

fn simulator(arguments: &[&str]) -> Rig {
    Rig::start(&[&["trezor", "--any-port"], arguments].concat())
}

fn model_one(arguments: &[&str]) -> Rig {
    match std::env::var("TREZOR_RIG").as_deref() {
        Ok("firmware") => Rig::start(&[&["trezor-firmware"], arguments].concat()),
        _ => simulator(arguments),
    }
}

/// Gives its answers in turn, and then closes every dialog.
struct Typist {
    control: Control,
    answers: Mutex<VecDeque<&'static str>>,
    on_device_offered: Mutex<Vec<bool>>,
}

const RIGHT_PIN: &str = "the positions of the right PIN";
const ON_DEVICE: &str = "on the device";

#[async_trait]
impl Prompts for Typist {
    async fn pin(&self) -> Option<SecretString> {
        let answer = self.answers.lock().unwrap().pop_front()?;
        let state = self.control.get("/").await;
        Some(if answer == RIGHT_PIN { state["pinPositions"].as_str().unwrap() } else { answer }.into())
    }

    async fn passphrase(&self, on_device_possible: bool) -> Option<Passphrase> {
        self.on_device_offered.lock().unwrap().push(on_device_possible);
        let answer = self.answers.lock().unwrap().pop_front()?;
        Some(if answer == ON_DEVICE { Passphrase::OnDevice } else { Passphrase::Host(answer.into()) })
    }
}

async fn connect_typing(rig: &Rig, answers: &[&'static str]) -> (Box<dyn Wallet>, Arc<Typist>) {
    let typist = Arc::new(Typist {
        control: rig.control.clone(),
        answers: Mutex::new(answers.iter().copied().collect()),
        on_device_offered: Mutex::default(),
    });
    (rig.connect(Options { prompts: typist.clone(), ..options() }).await, typist)
}

#[tokio::test]
async fn signs_transfers_calls_deployments_and_messages() {
    let rig = model_one(&[]);
    let wallet = rig.connect(options()).await;
    let access = AccessListItem { address: RECIPIENT, storage_keys: vec![B256::repeat_byte(3)] };
    let with_access_list = TxEip1559 { access_list: vec![access].into(), ..call(4) };
    let payment = token_transfer(Address::repeat_byte(0x77), 10_000_000);
    let transactions =
        [transfer(SEPOLIA), transfer(BASE), call(1024), call(1025), deployment(), with_access_list, payment];
    for tx in transactions {
        let signature = wallet.sign_transaction(&rig.account, &tx).await.unwrap();
        assert_eq!(
            signature.recover_address_from_prehash(&tx.signature_hash()).unwrap(),
            rig.account.address
        );
    }
    for message in ["Hello", "Zoë's\nagent", &"x".repeat(1024)] {
        let signature = wallet.sign_message(&rig.account, message).await.unwrap();
        assert_eq!(signature.recover_address_from_msg(message).unwrap(), rig.account.address);
    }
    assert_eq!(rig.control.prompts().await.len(), 10);
}

#[tokio::test]
async fn signs_on_every_scheme_and_passes_on_the_refusal_of_a_path() {
    let rig = model_one(&[]);
    let wallet = rig.connect(options()).await;
    for path in PathScheme::ALL.map(|scheme| scheme.path(1)) {
        let account = Account { address: wallet.address(&path).await.unwrap(), path };
        assert_ne!(account.address, rig.account.address);
        wallet.show_address(&account).await.unwrap();
        wallet.sign_transaction(&account, &transfer(BASE)).await.unwrap();
    }
    let refusal = wallet.address(&"m/49'/0'/0'/0/0".parse().unwrap()).await.unwrap_err();
    assert!(refusal.to_string().contains("Forbidden key path"), "{refusal}");
}

#[tokio::test]
async fn a_rejection_or_another_account_signs_nothing_and_leaves_the_wallet_usable() {
    let rig = model_one(&[]);
    let wallet = rig.connect(options()).await;
    let stranger = Account { address: RECIPIENT, ..rig.account.clone() };
    assert_eq!(code(wallet.sign_transaction(&stranger, &transfer(BASE)).await), "other_account");
    assert_eq!(code(wallet.show_address(&stranger).await), "other_account");
    assert!(rig.control.prompts().await.is_empty());

    rig.control.answer(&["reject", "reject", "approve"]).await;
    assert_eq!(code(wallet.sign_message(&rig.account, "No").await), "rejected");
    assert_eq!(code(wallet.sign_transaction(&rig.account, &call(2000)).await), "rejected");
    wallet.sign_message(&rig.account, "Yes").await.unwrap();
}

#[tokio::test]
async fn cancel_takes_the_request_off_the_screen() {
    let rig = model_one(&[]);
    let first = options();
    let cancel = first.cancel.clone();
    let wallet = rig.connect(first).await;
    rig.control.answer(&["wait"]).await;
    let (result, ()) = tokio::join!(wallet.sign_message(&rig.account, "First"), async {
        rig.control.get("/waiting").await;
        cancel.cancel();
    });
    assert_eq!(result, Err(WalletError::Cancelled));
    assert_eq!(rig.control.last_prompt().await["outcome"], "cancelled");

    rig.control.answer(&["approve"]).await;
    assert_eq!(wallet.sign_message(&rig.account, "Still cancelled").await, Err(WalletError::Cancelled));
    rig.connect(options()).await.sign_message(&rig.account, "Second").await.unwrap();
}

#[tokio::test]
async fn dropping_a_call_cancels_it() {
    let rig = model_one(&[]);
    let wallet = rig.connect(options()).await;
    rig.control.answer(&["wait"]).await;
    tokio::select! {
        result = wallet.sign_message(&rig.account, "Hello") => panic!("nobody approved, yet {result:?}"),
        _ = rig.control.get("/waiting") => {}
    }
    assert_eq!(rig.control.last_prompt().await["outcome"], "cancelled");
}

#[tokio::test]
async fn a_model_one_asks_for_its_pin_once_and_a_typo_costs_no_attempt() {
    let rig = model_one(&["--pin", "1234"]);
    let (unanswered, _) = connect_typing(&rig, &[]).await;
    assert_eq!(code(unanswered.address(&rig.account.path).await), "cancelled");

    let (wallet, _) = connect_typing(&rig, &["12a4", "1204", "", "9999", RIGHT_PIN]).await;
    assert_eq!(wallet.model(), Model::TrezorOne);
    for expected in ["invalid_pin", "invalid_pin", "invalid_pin", "wrong_pin"] {
        assert_eq!(code(wallet.sign_message(&rig.account, "Hello").await), expected);
    }
    wallet.sign_message(&rig.account, "Hello").await.unwrap();
    wallet.sign_transaction(&rig.account, &transfer(BASE)).await.unwrap();
    assert_eq!(rig.control.get("/").await["pinAttempts"], 2);
}

#[tokio::test]
async fn a_mistyped_passphrase_signs_nothing_and_the_right_one_lasts_the_order() {
    // The device holds e and a combining accent; a keyboard types one character.
    let rig = model_one(&["--passphrase", "cafe\u{301}"]);
    let too_long = "a passphrase that is longer than a Trezor's fifty bytes";
    let (wallet, typist) = connect_typing(&rig, &["cafe", too_long, ON_DEVICE, "caf\u{e9}"]).await;
    for expected in ["other_account", "passphrase_too_long", "unsupported"] {
        assert_eq!(code(wallet.sign_transaction(&rig.account, &transfer(BASE)).await), expected);
    }
    // The device showed the mistyped passphrase, and no transaction.
    assert_eq!(rig.control.prompts().await.len(), 1);

    wallet.show_address(&rig.account).await.unwrap();
    wallet.sign_transaction(&rig.account, &transfer(BASE)).await.unwrap();
    wallet.sign_message(&rig.account, "Hello").await.unwrap();
    assert_eq!(*typist.on_device_offered.lock().unwrap(), [false; 4]);
}

#[tokio::test]
async fn a_safe_takes_its_pin_and_passphrase_on_the_device() {
    let rig = simulator(&["--model", "safe3", "--pin", "1234", "--passphrase", "hidden"]);
    let (wallet, typist) = connect_typing(&rig, &[ON_DEVICE]).await;
    assert_eq!(wallet.model(), Model::TrezorSafe3);
    wallet.sign_transaction(&rig.account, &call(3000)).await.unwrap();
    wallet.sign_message(&rig.account, &"x".repeat(1025)).await.unwrap();
    assert_eq!(*typist.on_device_offered.lock().unwrap(), [true]);
}

#[tokio::test]
async fn a_model_one_says_beforehand_that_a_message_is_too_long() {
    let rig = model_one(&[]);
    let wallet = rig.connect(options()).await;
    assert_eq!(wallet.check(Request::Message(&"x".repeat(1024))).await, Ok(()));
    assert_eq!(code(wallet.check(Request::Message(&"x".repeat(1025))).await), "unsupported");
}
