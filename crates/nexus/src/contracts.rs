//! Where the contracts are, which of them a chain has, and what counts as a Nexus account.

use aegis_chain::Rpc;
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, U256, address, b256, keccak256};
use alloy::sol_types::{SolCall, SolValue};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::abi::{Bootstrap, Factory, K1Validator, Nexus};

pub const ENTRY_POINT: Address = Contract::EntryPoint.address();
/// ERC-7579's number for this type of module.
pub(crate) const VALIDATOR: U256 = U256::ONE;
/// Heads and ends an account's lists of modules.
pub(crate) const SENTINEL: Address = Address::with_last_byte(1);
/// Of the proxy that the factory deploys.
const ACCOUNT_CODE_HASH: B256 = b256!("0xaaa52c8cc8a0e3fd27ce756cc6b4e70c51423e9b597b11f32d3e49f8b1fc890d");
/// ERC-1967.
const IMPLEMENTATION_SLOT: B256 = b256!("0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc");

/// The two deployments of SmartSession. An account can have both.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Module {
    /// The one that ChainGPT's agent uses.
    Older,
    Newer,
}

impl Module {
    pub const ALL: [Self; 2] = [Self::Older, Self::Newer];

    pub const fn address(self) -> Address {
        Contract::Module(self).address()
    }

    pub fn at(address: Address) -> Option<Self> {
        Self::ALL.into_iter().find(|module| module.address() == address)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Contract {
    EntryPoint,
    Nexus,
    K1Validator,
    Factory,
    Bootstrap,
    Module(Module),
    OwnableValidator,
    SpendingLimit,
    TimeFrame,
    UsageLimit,
    ValueLimit,
}

impl Contract {
    pub const ALL: [Self; 12] = [
        Self::EntryPoint,
        Self::Nexus,
        Self::K1Validator,
        Self::Factory,
        Self::Bootstrap,
        Self::Module(Module::Older),
        Self::Module(Module::Newer),
        Self::OwnableValidator,
        Self::SpendingLimit,
        Self::TimeFrame,
        Self::UsageLimit,
        Self::ValueLimit,
    ];
    /// What creating an account needs.
    pub(crate) const FOR_ACCOUNTS: [Self; 5] =
        [Self::EntryPoint, Self::Nexus, Self::K1Validator, Self::Factory, Self::Bootstrap];

    pub const fn address(self) -> Address {
        match self {
            Self::EntryPoint => address!("0x0000000071727De22E5E9d8BAf0edAc6f37da032"),
            Self::Nexus => address!("0x000000aC74357BFEa72BBD0781833631F732cf19"),
            Self::K1Validator => address!("0x0000002D6DB27c52E3C11c1Cf24072004AC75cBa"),
            Self::Factory => address!("0x000000c3A93d2c5E02Cb053AC675665b1c4217F9"),
            Self::Bootstrap => address!("0x879fa30248eeb693dcCE3eA94a743622170a3658"),
            Self::Module(Module::Older) => address!("0x00000000002B0eCfbD0496EE71e01257dA0E37DE"),
            Self::Module(Module::Newer) => address!("0x00000000008bDABA73cD9815d79069c247Eb4bDA"),
            Self::OwnableValidator => address!("0x000000000013fdB5234E4E3162a810F54d9f7E98"),
            Self::SpendingLimit => address!("0x000000000033212E272655D8a22402Db819477A6"),
            Self::TimeFrame => address!("0x0000000000D30f611fA3bf652ac6879428586930"),
            Self::UsageLimit => address!("0x00000000001d4479FA2A947026204d0283ceDe4B"),
            Self::ValueLimit => address!("0x000000000021dC45451291BCDfc9f0B46d6f0278"),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::EntryPoint => "EntryPoint v0.7",
            Self::Nexus => "Nexus 1.0.2",
            Self::K1Validator => "K1Validator",
            Self::Factory => "NexusAccountFactory",
            Self::Bootstrap => "NexusBootstrap",
            Self::Module(Module::Older) => "older SmartSession module",
            Self::Module(Module::Newer) => "newer SmartSession module",
            Self::OwnableValidator => "OwnableValidator",
            Self::SpendingLimit => "ERC20SpendingLimitPolicy",
            Self::TimeFrame => "TimeFramePolicy",
            Self::UsageLimit => "UsageLimitPolicy",
            Self::ValueLimit => "ValueLimitPolicy",
        }
    }

    pub fn at(address: Address) -> Option<Self> {
        Self::ALL.into_iter().find(|contract| contract.address() == address)
    }

    /// Only where the published bytecode and salt lead to the address. Nexus's code holds its chain's id.
    fn code_hash(self) -> Option<B256> {
        Some(match self {
            Self::EntryPoint => b256!("0x8db5ff695839d655407cc8490bb7a5d82337a86a6b39c3f0258aa6c3b582fc58"),
            Self::K1Validator => b256!("0x20ecad5e995ca0eaa449e1cb8bd419299f182b294be53d343134b31bd0c0733c"),
            Self::Factory => b256!("0x820d62d1afa01d0c9335bd60b89803a036bdaeb8bacac61b05bb9044b0a03edc"),
            Self::Bootstrap => b256!("0x735843e7b9dee361f080ce83bcb9b9d27b64717621ef6aba3e42b8e69dc16a8a"),
            _ => return None,
        })
    }

    async fn is_deployed(self, rpc: &Rpc) -> Result<Option<Self>, Error> {
        let (name, address) = (self.name().into(), self.address());
        match rpc.code(address, BlockId::latest()).await? {
            code if code.is_empty() => Ok(None),
            code if self.code_hash().is_none_or(|hash| hash == keccak256(&code)) => Ok(Some(self)),
            _ => Err(aegis_chain::Error::UnexpectedCode { name, address }.into()),
        }
    }
}

/// The contracts that a chain has.
#[derive(Clone, Debug)]
pub struct Deployment(Vec<Contract>);

impl Deployment {
    pub async fn read(rpc: &Rpc) -> Result<Self, Error> {
        let found = try_join_all(Contract::ALL.map(|contract| contract.is_deployed(rpc))).await?;
        Ok(Self(found.into_iter().flatten().collect()))
    }

    pub(crate) fn has(&self, contract: Contract) -> bool {
        self.0.contains(&contract)
    }

    pub fn require(&self, needed: impl IntoIterator<Item = Contract>) -> Result<(), Error> {
        match needed.into_iter().find(|contract| !self.has(*contract)) {
            Some(missing) => Err(Error::MissingContract { name: missing.name(), address: missing.address() }),
            None => Ok(()),
        }
    }
}

/// Starts an account with `owner` in K1Validator, and no registry to veto its modules.
pub(crate) fn account_setup(owner: Address) -> Bytes {
    let setup = Bootstrap::initNexusWithSingleValidatorCall {
        validator: Contract::K1Validator.address(),
        data: owner.to_vec().into(),
        registry: Address::ZERO,
        attesters: Vec::new(),
        threshold: 0,
    };
    (Contract::Bootstrap.address(), Bytes::from(setup.abi_encode())).abi_encode_params().into()
}

/// Where an owner's account with this index is, or will be.
pub async fn account_address(rpc: &Rpc, owner: Address, index: u64) -> Result<Address, Error> {
    Deployment::read(rpc).await?.require(Contract::FOR_ACCOUNTS)?;
    let ask =
        Factory::computeAccountAddressCall { initData: account_setup(owner), salt: U256::from(index).into() };
    Ok(rpc.view(Contract::Factory.address(), &ask, BlockId::latest()).await?)
}

/// The owner of a Nexus 1.0.2 account. It goes by the code, since any contract can call itself Nexus.
pub async fn owner_of(rpc: &Rpc, account: Address) -> Result<Address, Error> {
    let validator = Contract::K1Validator.address();
    let installed =
        Nexus::isModuleInstalledCall { kind: VALIDATOR, module: validator, context: Bytes::new() };
    let owner = K1Validator::smartAccountOwnersCall { account };
    let (code, implementation, installed, owner) = tokio::join!(
        rpc.code(account, BlockId::latest()),
        rpc.request::<_, U256>("eth_getStorageAt", (account, IMPLEMENTATION_SLOT, BlockId::latest())),
        rpc.probe(account, &installed),
        rpc.probe(validator, &owner),
    );
    let code = code?;
    if code.is_empty() {
        return Err(Error::NoAccount(account));
    }
    let is_nexus = Address::from_word(implementation?.into()) == Contract::Nexus.address();
    if !is_nexus || keccak256(code) != ACCOUNT_CODE_HASH {
        return Err(Error::NotNexus(account));
    }
    match (installed?, owner?) {
        (Some(true), Some(owner)) if !owner.is_zero() => Ok(owner),
        _ => Err(Error::NoOwner(account)),
    }
}
