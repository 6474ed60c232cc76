//! Where our contracts are and what code they must have, worked out without asking any RPC.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, U256, address, b256, hex, keccak256};
use alloy::rpc::types::state::{AccountOverride, StateOverride};
use futures_util::future::try_join_all;
use serde::Deserialize;

use crate::v2::Parts;
use crate::{Deployment, Error, Rpc};

/// ERC-4337 v0.6.
pub const ENTRY_POINT: Address = address!("0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789");
pub const ENTRY_POINT_CODE_HASH: B256 =
    b256!("0xc93c806e738300b5357ecdc2e971d6438d34d8e4e17b99b758b1f9cac91c8e70");
/// The keyless CREATE2 deployer, at this address on nearly every chain.
pub(crate) const DEPLOYER: Address = address!("0x4e59b44847b379578588920cA78FbF26c0B4956C");

// An account is an ERC-1167 proxy with the hub and the owner appended.
const CLONE_CREATION: [u8; 10] = hex!("6100553d81600a3d39f3");
const CLONE_HEAD: [u8; 10] = hex!("363d3d373d3d3d363d73");
const CLONE_TAIL: [u8; 15] = hex!("5af43d82803e903d91602b57fd5bf3");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Artifact {
    bytecode: Bytes,
    deployed_bytecode: Bytes,
    /// Where in the code each constructor argument ends up.
    immutables: BTreeMap<String, Vec<usize>>,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Contract {
    pub name: &'static str,
    pub address: Address,
    /// What the CREATE2 deployer is sent: the salt, then the creation code.
    pub deployment: Bytes,
    code: Bytes,
    code_hash: B256,
    /// Of a hub of version 2.
    pub(crate) parts: Option<Arc<Parts>>,
}

impl Contract {
    pub(crate) fn link(
        name: &'static str,
        artifact: &str,
        salt: B256,
        arguments: &[&Self],
    ) -> Result<Self, Error> {
        let damaged = || Error::Build(format!("{name}'s bytecode can't be read"));
        let artifact: Artifact = serde_json::from_str(artifact).map_err(|_| damaged())?;
        let (mut creation, mut code) = (artifact.bytecode.to_vec(), artifact.deployed_bytecode.to_vec());
        for argument in arguments {
            let word = argument.address.into_word();
            creation.extend(word);
            for &offset in artifact.immutables.get(argument.name).ok_or_else(damaged)? {
                code.get_mut(offset..offset + word.len())
                    .ok_or_else(damaged)?
                    .copy_from_slice(word.as_slice());
            }
        }
        Ok(Self {
            name,
            address: DEPLOYER.create2_from_code(salt, &creation),
            deployment: [salt.as_slice(), &creation].concat().into(),
            code_hash: keccak256(&code),
            code: code.into(),
            parts: None,
        })
    }

    /// The same, as another contract's constructor knows it.
    pub(crate) fn known_as(&self, name: &'static str) -> Self {
        Self { name, ..self.clone() }
    }

    pub(crate) fn code(&self) -> &[u8] {
        &self.code
    }

    pub fn code_hash(&self) -> B256 {
        self.code_hash
    }

    /// State in which these contracts are deployed, to simulate what follows their deployment.
    pub fn assume<'a>(contracts: impl IntoIterator<Item = &'a Self>) -> StateOverride {
        let with_code =
            |contract: &Self| (contract.address, AccountOverride::default().with_code(contract.code.clone()));
        let with_its_own =
            |contract: &'a Self| contract.parts.iter().map(|parts| &parts.stops).chain([contract]);
        contracts.into_iter().flat_map(with_its_own).map(with_code).collect()
    }

    /// Any other code at its address is an error.
    pub async fn is_deployed(&self, rpc: &Rpc, block: BlockId) -> Result<bool, Error> {
        match rpc.code_hash(self.address, block).await? {
            None => Ok(false),
            Some(hash) if hash == self.code_hash => Ok(true),
            _ => Err(Error::UnexpectedCode { name: self.name.into(), address: self.address }),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Contracts {
    pub resolver: Contract,
    pub implementation: Contract,
    pub statements: Contract,
    pub hub: Contract,
}

impl Contracts {
    /// Those of [`Deployment::first`].
    pub fn new(practice: bool) -> Result<Self, Error> {
        Deployment::first(practice).contracts()
    }

    pub(crate) fn version_1(hub_salt: B256) -> Result<Self, Error> {
        let resolver = Contract::link(
            "Resolver",
            include_str!("../../../contracts/releases/v1/Resolver.json"),
            B256::ZERO,
            &[],
        )?;
        let implementation = Contract::link(
            "AgentAccount",
            include_str!("../../../contracts/releases/v1/AgentAccount.json"),
            B256::ZERO,
            &[&resolver],
        )?;
        let statements = Contract::link(
            "Statements",
            include_str!("../../../contracts/releases/v1/Statements.json"),
            B256::ZERO,
            &[],
        )?;
        let hub = Contract::link(
            "Hub",
            include_str!("../../../contracts/releases/v1/Hub.json"),
            hub_salt,
            &[&implementation, &statements],
        )?;
        Ok(Self { resolver, implementation, statements, hub })
    }

    /// The four that every version has. [`Self::to_deploy`] has the rest too.
    pub fn all(&self) -> [&Contract; 4] {
        [&self.resolver, &self.implementation, &self.statements, &self.hub]
    }

    /// In the order of deployment.
    pub fn to_deploy(&self) -> Vec<&Contract> {
        match &self.hub.parts {
            Some(parts) => parts.before_hub.iter().chain([&self.hub]).collect(),
            None => self.all().into(),
        }
    }

    /// Checks the code of those that are deployed, and returns the others.
    pub async fn missing(&self, rpc: &Rpc) -> Result<Vec<Contract>, Error> {
        // Such a hub can be deployed only after its parts, and its address commits to their code. So it is enough
        // to read it and the two that guard the money.
        if self.hub.parts.is_some() {
            let chief = [&self.hub, &self.implementation, &self.resolver];
            let deployed = try_join_all(chief.map(|it| it.is_deployed(rpc, BlockId::latest()))).await?;
            if !deployed.contains(&false) {
                return Ok(Vec::new());
            }
        }
        let all = self.to_deploy();
        let deployed =
            try_join_all(all.iter().map(|contract| contract.is_deployed(rpc, BlockId::latest()))).await?;
        Ok(all
            .into_iter()
            .zip(deployed)
            .filter(|(_, is)| !is)
            .map(|(contract, _)| contract.clone())
            .collect())
    }

    /// Checks what must be on a network before any account can be.
    pub async fn check_foundations(rpc: &Rpc, first_use: bool) -> Result<(), Error> {
        let name = "ERC-4337 EntryPoint v0.6".to_owned();
        let has_deployer = async { Ok(!first_use || rpc.has_code(DEPLOYER).await?) };
        let (code, has_deployer) =
            tokio::try_join!(rpc.code_hash(ENTRY_POINT, BlockId::latest()), has_deployer)?;
        match code {
            None => return Err(Error::MissingContract { name, address: ENTRY_POINT }),
            Some(ENTRY_POINT_CODE_HASH) => {}
            Some(_) => return Err(Error::UnexpectedCode { name, address: ENTRY_POINT }),
        }
        if !has_deployer {
            return Err(Error::MissingContract { name: "CREATE2 deployer".into(), address: DEPLOYER });
        }
        Ok(())
    }

    pub fn account_address(&self, owner: Address, salt: B256) -> Address {
        self.hub
            .address
            .create2_from_code(salt, [CLONE_CREATION.as_slice(), &self.account_code(owner)].concat())
    }

    pub fn account_code_hash(&self, owner: Address) -> B256 {
        keccak256(self.account_code(owner))
    }

    fn account_code(&self, owner: Address) -> Vec<u8> {
        let (implementation, hub) = (self.implementation.address, self.hub.address);
        [&CLONE_HEAD, implementation.as_slice(), &CLONE_TAIL, hub.as_slice(), owner.as_slice()].concat()
    }

    pub fn agent_id(chain_id: u64, account: Address) -> B256 {
        derive_id("aegis-owner.agent", chain_id, account)
    }

    pub fn permission_id(chain_id: u64, account: Address) -> B256 {
        derive_id("aegis-owner.permission", chain_id, account)
    }
}

fn derive_id(tag: &str, chain_id: u64, account: Address) -> B256 {
    keccak256([tag.as_bytes(), &U256::from(chain_id).to_be_bytes::<32>(), account.as_slice()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn practice_has_its_own_hub_and_accounts() {
        let (practice, public) = (Contracts::new(true).unwrap(), Contracts::new(false).unwrap());
        let owner = Address::repeat_byte(1);
        assert_ne!(practice.hub.address, public.hub.address);
        assert_ne!(practice.account_address(owner, B256::ZERO), public.account_address(owner, B256::ZERO));
    }

    #[test]
    fn an_account_address_commits_to_its_owner() {
        let contracts = Contracts::new(false).unwrap();
        let address_for = |byte| contracts.account_address(Address::repeat_byte(byte), B256::ZERO);
        assert_ne!(address_for(1), address_for(2));
    }
}
