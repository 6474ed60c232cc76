//! The practice chain as anyone else sees it, and an agent that knows only its handoff.

use std::fs::File;
use std::io::read_to_string;
use std::path::Path;

pub(crate) use aegis_chain::ENTRY_POINT;
use alloy::network::TransactionBuilder;
use alloy::primitives::utils::{parse_ether, parse_units};
use alloy::primitives::{Address, B256, Bytes, U256, address, hex};
use alloy::providers::{Provider, ProviderBuilder, RootProvider};
use alloy::rpc::types::TransactionRequest;
use alloy::signers::local::PrivateKeySigner;
use alloy::sol;
use alloy::sol_types::SolCall;
use serde_json::{Value, json};

sol! {
    function balanceOf(address holder) returns (uint256);
    function transfer(address to, uint256 amount);
    function approve(address spender, uint256 amount);
    function executeBatchAsAgent(address[] targets, uint256[] values, bytes[] datas);
}

pub(crate) const USDC: Address = address!("0x1c7D4B196Cb0C7B01d743Fbc6116a902379C7238");
pub(crate) const PAYEE: Address = Address::repeat_byte(0x11);
pub(crate) const HOUR: i64 = 3_600;
pub(crate) const DAY: i64 = 24 * HOUR;
/// Each call's data starts with this and the permission's id.
const ENVELOPE: [u8; 4] = hex!("ae915909");

pub(crate) fn usdc(amount: &str) -> U256 {
    parse_units(amount, 6).unwrap().into()
}

pub(crate) fn eth(amount: &str) -> U256 {
    parse_ether(amount).unwrap()
}

pub(crate) fn new_address() -> Address {
    PrivateKeySigner::random().address()
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) target: Address,
    pub(crate) value: U256,
    pub(crate) data: Bytes,
}

pub(crate) fn call(target: Address, function: &impl SolCall) -> Call {
    Call { target, value: U256::ZERO, data: function.abi_encode().into() }
}

pub(crate) fn pay_to(to: Address, amount: &str) -> Call {
    call(USDC, &transferCall { to, amount: usdc(amount) })
}

pub(crate) fn pay(amount: &str) -> Call {
    pay_to(PAYEE, amount)
}

#[derive(Clone, Debug)]
pub(crate) struct Chain(RootProvider);

impl Chain {
    pub(crate) fn at(url: &str) -> Self {
        Self(RootProvider::new_http(url.parse().unwrap()))
    }

    pub(crate) async fn ask(&self, method: &'static str, params: Value) -> Value {
        self.0.raw_request(method.into(), params).await.unwrap()
    }

    async fn number(&self, method: &'static str, params: Value) -> U256 {
        serde_json::from_value(self.ask(method, params).await).unwrap()
    }

    pub(crate) async fn read(&self, call: Call) -> U256 {
        self.number("eth_call", json!([{ "to": call.target, "data": call.data }, "latest"])).await
    }

    pub(crate) async fn coin(&self, holder: Address) -> U256 {
        self.number("eth_getBalance", json!([holder, "latest"])).await
    }

    /// Of the EntryPoint, it is the deposit.
    pub(crate) async fn holding(&self, token: Address, holder: Address) -> U256 {
        self.read(call(token, &balanceOfCall { holder })).await
    }

    /// Transactions that were sent, mined or not.
    pub(crate) async fn nonce(&self, sender: Address) -> u64 {
        self.number("eth_getTransactionCount", json!([sender, "pending"])).await.to()
    }

    pub(crate) async fn set_coin(&self, holder: Address, amount: U256) {
        self.ask("anvil_setBalance", json!([holder, amount])).await;
    }

    pub(crate) async fn mine(&self, blocks: u64) {
        self.ask("anvil_mine", json!([blocks])).await;
    }

    pub(crate) async fn mine_by_itself(&self, on: bool) {
        self.ask("evm_setAutomine", json!([on])).await;
    }

    pub(crate) async fn snapshot(&self) -> Value {
        self.ask("evm_snapshot", json!([])).await
    }

    pub(crate) async fn revert(&self, snapshot: Value) {
        assert_eq!(self.ask("evm_revert", json!([snapshot])).await, true);
    }

    pub(crate) async fn pass(&self, seconds: i64) {
        self.ask("evm_increaseTime", json!([seconds])).await;
        self.mine(1).await;
    }

    /// Moves the clock on to the next time that it is `hour` o'clock in UTC, and returns that time.
    pub(crate) async fn jump_to_hour(&self, hour: i64) -> i64 {
        let block = self.ask("eth_getBlockByNumber", json!(["latest", false])).await;
        let now: i64 = serde_json::from_value::<U256>(block["timestamp"].clone()).unwrap().to();
        let then = now - now % DAY + hour * HOUR + if now % DAY >= hour * HOUR { DAY } else { 0 };
        self.ask("evm_setTime", json!([then + 1])).await;
        self.mine(1).await;
        then
    }

    /// As another wallet app would. The sender is given what it needs.
    pub(crate) async fn send_as(&self, from: Address, call: Call) {
        self.set_coin(from, self.coin(from).await + call.value + eth("1")).await;
        self.ask("anvil_impersonateAccount", json!([from])).await;
        let request = json!([{ "from": from, "to": call.target, "value": call.value, "data": call.data }]);
        assert_eq!(self.ask("eth_sendTransactionSync", request).await["status"], "0x1");
    }
}

#[derive(Debug)]
pub(crate) struct Agent {
    pub(crate) account: Address,
    pub(crate) key: PrivateKeySigner,
    permission: B256,
    chain: Chain,
}

impl Agent {
    pub(crate) fn from_handoff(path: &Path, chain: &Chain) -> Self {
        let mut zip = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
        let files: Vec<_> =
            (0..zip.len()).map(|it| read_to_string(zip.by_index(it).unwrap()).unwrap()).collect();
        let setting = |start: &str| {
            let mut values =
                files.iter().flat_map(|file| file.lines()).filter_map(|it| it.strip_prefix(start));
            values.next().unwrap().trim_matches(['"', '\''])
        };
        Self {
            account: setting("AEGIS_SMART_ACCOUNT_ADDRESS=").parse().unwrap(),
            key: setting("AEGIS_SIGNER_PRIVATE_KEY=").parse().unwrap(),
            permission: setting("AEGIS_PERMISSION_ID=").parse().unwrap(),
            chain: chain.clone(),
        }
    }

    /// With the key that it has, for the account that it has moved to.
    pub(crate) fn moved_to(&self, account: Address) -> Self {
        let permission = aegis_chain::Contracts::permission_id(aegis_practice::CHAIN_ID, account);
        Self { account, permission, key: self.key.clone(), chain: self.chain.clone() }
    }

    fn request(&self, calls: &[Call]) -> TransactionRequest {
        let enveloped = |call: &Call| [&ENVELOPE[..], &self.permission[..], &call.data].concat().into();
        let batch = executeBatchAsAgentCall {
            targets: calls.iter().map(|call| call.target).collect(),
            values: calls.iter().map(|call| call.value).collect(),
            datas: calls.iter().map(enveloped).collect(),
        };
        let request = TransactionRequest::default().with_from(self.key.address()).with_to(self.account);
        request.with_input(batch.abi_encode())
    }

    /// Returns the transaction's hash.
    pub(crate) async fn does(&self, calls: &[Call]) -> String {
        let wallet = ProviderBuilder::new().wallet(self.key.clone()).connect_provider(self.chain.0.clone());
        let receipt = Box::pin(wallet.send_transaction_sync(self.request(calls))).await.unwrap();
        assert!(receipt.status());
        receipt.transaction_hash.to_string()
    }

    /// Whether the account itself reverts.
    pub(crate) async fn is_denied(&self, calls: &[Call]) -> bool {
        let result = self.chain.0.call(self.request(calls)).await;
        result.is_err_and(|error| error.as_error_resp().and_then(|it| it.as_revert_data()).is_some())
    }
}
