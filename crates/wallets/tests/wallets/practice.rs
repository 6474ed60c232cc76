use aegis_wallets::{Account, PracticeWallet, Wallet, WalletKind, connect};
use alloy::consensus::SignableTransaction;

use crate::support::*;

#[tokio::test]
async fn signs_for_its_own_account_only() {
    let wallet = PracticeWallet::new(&[0xab; 32]).unwrap();
    let (account, tx) = (wallet.account(), transfer(SEPOLIA));
    let signature = wallet.sign_transaction(&account, &tx).await.unwrap();
    assert_eq!(signature.recover_address_from_prehash(&tx.signature_hash()).unwrap(), account.address);
    let signature = wallet.sign_message(&account, "Hello").await.unwrap();
    assert_eq!(signature.recover_address_from_msg("Hello").unwrap(), account.address);

    let stranger = Account { address: RECIPIENT, ..account };
    assert_eq!(code(wallet.sign_message(&stranger, "Hello").await), "other_account");
}

#[tokio::test]
async fn needs_a_valid_key_and_never_prints_it() {
    assert_eq!(code(PracticeWallet::new(&[0; 32])), "invalid_key");
    assert_eq!(code(connect(WalletKind::Practice, options()).await), "unsupported");
    let printed = format!("{:?}", PracticeWallet::new(&[0xab; 32]).unwrap()).to_lowercase();
    assert!(!printed.contains("abababab") && !printed.contains("171, 171"), "{printed}");
}
