//! What only the practice network has.

use aegis_chain::{Contracts, Endpoint, Network};
use aegis_practice::Practice;
use aegis_store::data_dir::DataDir;
use alloy::primitives::Address;

use super::Networks;
use crate::error::Result;

impl Networks {
    pub(crate) fn practice_defaults(&self) -> Result<Network> {
        let url = Endpoint::from(self.practice().rpc_url()?);
        Ok(Network {
            label: "Practice".into(),
            catalog: self.practice().catalog()?,
            practice: true,
            real_money: false,
            agent_tools: true,
            user_operations: true,
            rpc_urls: vec![url.clone()],
            agent_rpc: Some(url),
            bundler: None,
            explorer: None,
        })
    }

    /// Spares a newcomer the confirmations of first use. Fails if the network isn't running.
    pub(crate) async fn equip_practice(&self, contracts: &Contracts) -> Result<()> {
        if self.practice().has_code(contracts.hub.address).await? {
            return Ok(());
        }
        for contract in contracts.to_deploy() {
            self.practice().deploy(&contract.deployment).await?;
        }
        Ok(())
    }

    /// Gives an owner practice money, once.
    pub(crate) async fn welcome(&self, network: &Network, owner: Address) -> Result<()> {
        if network.practice {
            self.practice().welcome(owner).await?;
        }
        Ok(())
    }

    /// Puts a key's nonces out of Sepolia's reach.
    pub(crate) async fn set_apart(&self, network: &Network, key: Address) -> Result<()> {
        if network.practice {
            self.practice().set_apart(key).await?;
        }
        Ok(())
    }

    fn practice(&self) -> Practice {
        Practice::new(DataDir::clone(&self.dir))
    }
}
