//! Ledger's signed descriptions of the presets' tokens. With one, the device shows a transfer's amount
//! and recipient, and needs no blind signing. It checks the signature itself.
//!
//! The data is Ledger's, from its npm package `@ledgerhq/cryptoassets` 13.5.0 (Apache-2.0). In 13.26.0
//! the test networks' entries no longer verify against the key that the Ethereum app has built in.

use alloy::{
    consensus::TxEip1559,
    hex,
    primitives::{Address, address},
};

use crate::erc20;

#[derive(Debug)]
pub(crate) struct Token {
    chain_id: u32,
    address: Address,
    pub(crate) ticker: &'static str,
    pub(crate) decimals: u8,
    signature: &'static [u8],
}

impl Token {
    /// The token that `tx` transfers, if Ledger has described it.
    pub(crate) fn sent_by(tx: &TxEip1559) -> Option<&'static Self> {
        erc20::transfer(tx)?;
        Self::at(tx.chain_id, *tx.to.to()?)
    }

    pub(crate) fn at(chain_id: u64, address: Address) -> Option<&'static Self> {
        TOKENS.iter().find(|it| u64::from(it.chain_id) == chain_id && it.address == address)
    }

    pub(super) fn descriptor(&self) -> Vec<u8> {
        [
            &[self.ticker.len() as u8],
            self.ticker.as_bytes(),
            self.address.as_slice(),
            &u32::from(self.decimals).to_be_bytes(),
            &self.chain_id.to_be_bytes(),
            self.signature,
        ]
        .concat()
    }
}

const TOKENS: &[Token] = &[
    Token {
        chain_id: 8453,
        address: address!("0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"),
        ticker: "USDC",
        decimals: 6,
        signature: &hex!(
            "30450221008ee00330ddbe5643a79fae21e6ee7fad654e6fe62439fe3699d5e70368e2a6"
            "e50220439ae5b92438d0172339a93e32881a2cb47d1115390ab5f3af379c5f8b2ba339"
        ),
    },
    Token {
        chain_id: 8453,
        address: address!("0x60a3E35Cc302bFA44Cb288Bc5a4F316Fdb1adb42"),
        ticker: "EURC",
        decimals: 6,
        signature: &hex!(
            "30440220454a78df5973d464a84c54435896b583573877682db0627e6c1502d4be97a4f1"
            "02207a3aa0221d686dafbb7fc90fead88b3c75569b13a8e0aa2a1335be47ab2f50a2"
        ),
    },
    Token {
        chain_id: 8453,
        address: address!("0xfde4C96c8593536E31F229EA8f37b2ADa2699bb2"),
        ticker: "USDT",
        decimals: 6,
        signature: &hex!(
            "3045022100fa221c6e024e7bb1b2e4047f7c554531b9ab378f5a4f64b7e27be9bf25d5f8"
            "59022046b651983c6dd13bb2a1637d71ce366bfda31d6ea9772a991ea7fc4c7944b1b0"
        ),
    },
    Token {
        chain_id: 8453,
        address: address!("0x4200000000000000000000000000000000000006"),
        ticker: "WETH",
        decimals: 18,
        signature: &hex!(
            "3045022100c26f97bde77ba2ab0655763bcd3389bf8101028c6c722b8aaf4a971c80b9bf"
            "f4022058d6e21eef786ee968c6e32336b6bc1db7d2a852ecc9d65f9c421c4f1f50f9ba"
        ),
    },
    Token {
        chain_id: 84532,
        address: address!("0x036CbD53842c5426634e7929541eC2318f3dCF7e"),
        ticker: "tUSDC",
        decimals: 6,
        signature: &hex!(
            "3044022070e3704a731e810b4ba1447cea4dd70762746e88ef8f29338bd9a353c18263b5"
            "022075ac9a29a9a76a420fb34a6a96e419eb627a4f06b69566cf3866e70d3b7ef2b2"
        ),
    },
    Token {
        chain_id: 11155111,
        address: address!("0x1c7D4B196Cb0C7B01d743Fbc6116a902379C7238"),
        ticker: "tUSDC",
        decimals: 6,
        signature: &hex!(
            "3044022015b08d01e13cb151c5c5e1f3617273dba35798b4bf49f2ceb7e5c61efcaf6516"
            "022050f93c0f7602b7fa2027f11ac3e68ce27fdcf5ea165cb2c7773595e562b738d7"
        ),
    },
];
