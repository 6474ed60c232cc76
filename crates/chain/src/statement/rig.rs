//! A chain with both versions of the contracts, and seeded random values for orders to them.

use aegis_practice::Practice;
use aegis_store::data_dir::DataDir;
use alloy::primitives::aliases::{U40, U96};
use alloy::primitives::{Address, B256, U256, hex, keccak256};
use alloy::rpc::types::TransactionRequest;
use alloy::sol_types::SolValue;

use crate::abi::{AssetLimit, Permission};
use crate::{Act, Contracts, Deployment, Endpoint, Fate, Funds, Rpc};

pub(crate) const OWNER: Address = Address::repeat_byte(0x11);

/// Deterministic, and fond of the values at which the wording changes.
pub(crate) struct Dice {
    state: B256,
    pub(crate) tokens: Vec<Address>,
    pub(crate) accounts: Vec<Address>,
}

impl Dice {
    pub(crate) fn word(&mut self) -> U256 {
        self.state = keccak256(self.state);
        self.state.into()
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        (self.word() % U256::from(bound)).to()
    }

    pub(crate) fn number(&mut self, bits: usize) -> U256 {
        let max = U256::MAX >> (256 - bits);
        match self.below(6) {
            0 => U256::ZERO,
            1 => max,
            2 => U256::from(10).pow(U256::from(self.below(24))).min(max),
            _ => (self.word() & max) >> self.below(bits),
        }
    }

    pub(crate) fn address(&mut self) -> Address {
        if self.below(8) == 0 { Address::ZERO } else { Address::from_word(self.word().into()) }
    }

    pub(crate) fn some<T>(
        &mut self,
        least: usize,
        most: usize,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..least + self.below(most - least + 1)).map(|_| item(self)).collect()
    }

    pub(crate) fn token(&mut self) -> Address {
        let index = self.below(self.tokens.len());
        self.tokens[index]
    }

    pub(crate) fn version(&mut self) -> U40 {
        self.number(40).to()
    }

    pub(crate) fn cap(&mut self) -> U96 {
        self.number(96).to()
    }

    /// Mostly the owner's, in order and with gaps.
    pub(crate) fn accounts(&mut self) -> Vec<Address> {
        let mut accounts: Vec<_> = self.accounts.clone().into_iter().filter(|_| self.below(4) != 0).collect();
        match self.below(6) {
            0 => accounts.reverse(),
            1 => accounts.push(self.address()),
            2 => accounts.truncate(self.below(4)),
            _ => {}
        }
        accounts
    }
}

pub(crate) struct Chain {
    pub(crate) rpc: Rpc,
    pub(crate) contracts: Contracts,
    _running: aegis_practice::Running,
    _folder: tempfile::TempDir,
}

impl Chain {
    pub(crate) async fn start(deployment: Deployment) -> (Self, Dice) {
        let folder = tempfile::tempdir().unwrap();
        let practice = Practice::new(DataDir::open(Some(folder.path().join("data"))).unwrap());
        let running = practice.start(Some(0), |_| {}).await.unwrap();
        let contracts = deployment.contracts().unwrap();
        let old = Contracts::new(true).unwrap();
        for contract in old.to_deploy().into_iter().chain(contracts.to_deploy()) {
            practice.deploy(&contract.deployment).await.unwrap();
        }
        practice.welcome(OWNER).await.unwrap();
        let rpc = Rpc::new(aegis_practice::CHAIN_ID, &[Endpoint::from(practice.rpc_url().unwrap())]).unwrap();
        let chain = Self { rpc, contracts, _running: running, _folder: folder };

        let mut tokens = vec![
            Address::ZERO,
            Address::repeat_byte(0xee),
            aegis_practice::catalog().tokens[0].asset.address,
        ];
        let hostile: [(u16, &str); 7] = [
            (0, "A"),
            (36, "ELEVENCHARS"),
            (37, "BIG"),
            (300, "HUGE"),
            (6, "TWELVECHARSX"),
            (8, "A. B\n"),
            (2, ""),
        ];
        for (decimals, symbol) in hostile {
            tokens.push(chain.token(decimals, (symbol,).abi_encode_params()).await);
        }
        tokens.push(chain.token(18, B256::right_padding_from(b"MKR").to_vec()).await);
        let mut accounts = Vec::new();
        for salt in 0..8 {
            accounts.push(chain.account(&chain.contracts, B256::repeat_byte(salt)).await);
        }
        (chain, Dice { state: B256::ZERO, tokens, accounts })
    }

    /// Code that answers `decimals()` with `decimals`, and anything else with `reply`.
    pub(crate) async fn token(&self, decimals: u16, reply: Vec<u8>) -> Address {
        let code = format!(
            "0x5f3560e01c63313ce56714601a5760{size:02x}60245f3960{size:02x}5ff300005b61{decimals:04x}5f5260205ff3{}",
            hex::encode(&reply),
            size = reply.len()
        );
        let address = Address::from_word(keccak256(&code));
        self.rpc.request::<_, serde_json::Value>("anvil_setCode", (address, code)).await.unwrap();
        address
    }

    pub(crate) async fn account(&self, contracts: &Contracts, salt: B256) -> Address {
        self.rpc.request::<_, serde_json::Value>("anvil_impersonateAccount", (OWNER,)).await.unwrap();
        let (signer, terms) = (Address::repeat_byte(2), payer(Vec::new(), 0).into());
        let create =
            contracts.encode(&Act::Create { salt, signer, guardian: None, terms, funds: Funds::default() });
        let request = TransactionRequest::default().from(OWNER).to(create.to).input(create.data.into());
        let hash: B256 = self.rpc.request("eth_sendTransaction", (request,)).await.unwrap();
        while !matches!(self.rpc.fate(&[hash], OWNER, 0).await.unwrap(), Fate::Mined(_, receipt) if receipt.succeeded())
        {
            tokio::task::yield_now().await;
        }
        contracts.account_address(OWNER, salt)
    }
}

pub(crate) fn payer(assets: Vec<AssetLimit>, recipients: u8) -> Permission {
    Permission {
        actions: 1,
        assets,
        anyRecipient: false,
        recipients: (1..=recipients).map(Address::repeat_byte).collect(),
        venues: Vec::new(),
        maxSlippageBps: 300,
        gasBudget: U96::ZERO,
        validUntil: U40::from(4_102_444_800_u64),
        activeFrom: 0,
        activeUntil: 0,
    }
}
