//! The published Safe, behind its proxy, and its co-signers, each with a computer of their own.

use std::fs;
use std::path::Path;

use aegis_owner_core::{Error, LaterOrder, Outcome, Review, WalletChoice, WalletKind};
use alloy::primitives::{Address, Bytes, U256, hex};
use alloy::signers::local::PrivateKeySigner;
use alloy::sol;
use alloy::sol_types::{SolCall, SolValue};
use serde_json::{Value, json};

use crate::chain::{Call, Chain, USDC, call, eth, new_address, transferCall, usdc};
use crate::world::{Home, World, session};

sol! {
    #[allow(clippy::too_many_arguments)]
    interface RealSafe {
        function setup(address[] owners, uint256 threshold, address to, bytes data, address handler, address token,
            uint256 payment, address receiver);
        function execTransaction(address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas,
            uint256 baseGas, uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures);
        function getTransactionHash(address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas,
            uint256 baseGas, uint256 gasPrice, address gasToken, address refundReceiver, uint256 nonce);
        function approveHash(bytes32 hash);
        function nonce();
        function changeThreshold(uint256 threshold);
        function multiSend(bytes transactions);
    }
}

/// Each package, and what it calls the Safe: releases 1.3.0, 1.4.1 and 1.5.0.
pub(crate) const RELEASES: [(&str, &str); 3] = [
    ("@gnosis.pm/safe-contracts", "GnosisSafe"),
    ("@safe-global/safe-contracts", "Safe"),
    ("@safe-global/safe-smart-account", "Safe"),
];

pub(crate) fn json_in(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Needs two of three: the world's wallet and two others.
#[derive(Debug)]
pub(crate) struct Safe {
    pub(crate) address: Address,
    pub(crate) others: [Cosigner; 2],
    multi_send: Address,
    chain: Chain,
}

impl Safe {
    /// It holds 1 ETH and 1,000 USDC.
    pub(crate) async fn new(world: &World, (package, name): (&str, &str)) -> Self {
        let chain = world.chain.clone();
        let deploy = async |folder: &str, name: &str, arguments: Vec<u8>| -> Address {
            let modules = concat!(env!("CARGO_MANIFEST_DIR"), "/../../contracts/node_modules");
            let file =
                format!("{modules}/{package}/build/artifacts/contracts/{folder}{name}.sol/{name}.json");
            let code = hex::decode(json_in(file.as_ref())["bytecode"].as_str().unwrap()).unwrap();
            let (from, data) = (new_address(), Bytes::from([code, arguments].concat()));
            chain.set_coin(from, eth("1")).await;
            chain.ask("anvil_impersonateAccount", json!([from])).await;
            let request = json!([{ "from": from, "data": data, "gas": "0x800000" }]);
            let receipt = chain.ask("eth_sendTransactionSync", request).await;
            serde_json::from_value(receipt["contractAddress"].clone()).unwrap()
        };
        let singleton = deploy("", name, Vec::new()).await;
        let address = deploy("proxies/", &format!("{name}Proxy"), singleton.abi_encode()).await;
        let multi_send = deploy("libraries/", "MultiSendCallOnly", Vec::new()).await;
        let others = [Cosigner::new(world).await, Cosigner::new(world).await];
        let (owners, none) = (vec![world.wallet, others[0].address, others[1].address], Address::ZERO);
        let setup = (owners, U256::from(2), none, Bytes::new(), none, none, U256::ZERO, none);
        chain.send_as(new_address(), call(address, &RealSafe::setupCall::new(setup))).await;
        chain.set_coin(address, eth("1")).await;
        chain.send_as(world.wallet, call(USDC, &transferCall { to: address, amount: usdc("1000") })).await;
        world.owner.use_safe("practice", &address.to_string(), &world.wallet.to_string()).await.unwrap();
        Self { address, others, multi_send, chain }
    }

    /// As the Transaction Builder would: one call as it is, and several through MultiSend.
    pub(crate) async fn run_batch(&self, file: &Path) {
        let read = |it: &Value| Call {
            target: it["to"].as_str().unwrap().parse().unwrap(),
            value: it["value"].as_str().unwrap().parse().unwrap(),
            data: it["data"].as_str().unwrap().parse().unwrap(),
        };
        let calls: Vec<_> = json_in(file)["transactions"].as_array().unwrap().iter().map(read).collect();
        if let [only] = calls.as_slice() {
            return self.execute(only.clone(), 0, &[]).await;
        }
        let packed = calls.into_iter().flat_map(|Call { target, value, data }| {
            [vec![0], (target, value, U256::from(data.len()), data).abi_encode_packed()].concat()
        });
        let batch = RealSafe::multiSendCall { transactions: packed.collect() };
        self.execute(call(self.multi_send, &batch), 1, &[]).await;
    }

    /// The two others approve it. Its sender adds `trailing` to the transaction's data.
    pub(crate) async fn execute(&self, Call { target, value, data }: Call, operation: u8, trailing: &[u8]) {
        let (zero, none) = (U256::ZERO, Address::ZERO);
        let nonce = self.chain.read(call(self.address, &RealSafe::nonceCall {})).await;
        let fields = (target, value, data.clone(), operation, zero, zero, zero, none, none, nonce);
        let hash = self.chain.read(call(self.address, &RealSafe::getTransactionHashCall::new(fields))).await;
        let mut approvers = self.others.each_ref().map(|it| it.address);
        approvers.sort();
        self.chain
            .send_as(approvers[0], call(self.address, &RealSafe::approveHashCall { hash: hash.into() }))
            .await;
        let approval = |by: &Address| [by.into_word().as_slice(), &[0; 32], &[1]].concat();
        let signatures = approvers.iter().flat_map(approval).collect();
        let fields = (target, value, data, operation, zero, zero, zero, none, none, signatures);
        let data = [&RealSafe::execTransactionCall::new(fields).abi_encode(), trailing].concat().into();
        self.chain.send_as(approvers[1], Call { target: self.address, value: zero, data }).await;
    }
}

/// A computer that knows only the network, and one wallet.
#[derive(Debug)]
pub(crate) struct Cosigner {
    pub(crate) home: Home,
    pub(crate) address: Address,
}

impl Cosigner {
    pub(crate) async fn new(world: &World) -> Self {
        let (home, key) = (Home::new().await, PrivateKeySigner::random());
        let folder = home.path("data/practice-network");
        fs::create_dir_all(&folder).unwrap();
        for name in ["port", "usdc"] {
            fs::copy(world.path("data/practice-network").join(name), folder.join(name)).unwrap();
        }
        fs::write(folder.join("wallet.key"), hex::encode_prefixed(key.to_bytes())).unwrap();
        // By this the app knows a practice network for its own.
        world.chain.ask("anvil_setNonce", json!([key.address(), "0x100000000"])).await;
        let choice = WalletChoice { kind: WalletKind::Practice, path: String::new() };
        Box::pin(home.owner.connect_wallet(choice, &session())).await.unwrap();
        Self { home, address: key.address() }
    }

    pub(crate) async fn review(&self, file: &Path) -> Result<Review, Error> {
        let order = LaterOrder::Cosign { file: file.into(), wallet: self.address.to_string() };
        Box::pin(self.home.owner.plan_any(order.into(), None, &session())).await
    }

    pub(crate) async fn sign(&self, file: &Path) -> (Review, Outcome) {
        let review = self.review(file).await.unwrap();
        let outcome = self.home.accept(&review).await.unwrap();
        (review, outcome)
    }
}
