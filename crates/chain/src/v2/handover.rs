//! Accounts that have changed hands. Each keeps its address, and so the code that names its first owner.

use alloy::eips::BlockId;
use alloy::primitives::{Address, keccak256};

use crate::{Contracts, Error, Rpc};

impl Contracts {
    /// Checks an account's code, and gives the owner that it names if that isn't `owner`. Only the hub can say whose
    /// the account is now.
    pub async fn check_account(
        &self,
        rpc: &Rpc,
        account: Address,
        owner: Address,
    ) -> Result<Option<Address>, Error> {
        match rpc.check_code("the account", account, self.account_code_hash(owner)).await {
            Err(unexpected @ Error::UnexpectedCode { .. }) if self.parts().is_some() => {
                let code = rpc.code(account, BlockId::latest()).await?;
                let first = code.last_chunk::<20>().map(Address::from);
                first
                    .filter(|&first| self.account_code_hash(first) == keccak256(&code))
                    .map(Some)
                    .ok_or(unexpected)
            }
            checked => checked.map(|()| None),
        }
    }

    /// As [`Self::accounts_of`], without those that have gone to an heir, which the hub goes on listing.
    pub async fn accounts_still_of(&self, rpc: &Rpc, owner: Address) -> Result<Vec<Address>, Error> {
        if self.parts().is_none() {
            return self.accounts_of(rpc, owner).await;
        }
        let (accounts, known) = tokio::try_join!(self.accounts_of(rpc, owner), self.owner_state(rpc, owner))?;
        Ok(accounts.into_iter().skip(known.handed_over.into()).collect())
    }
}
