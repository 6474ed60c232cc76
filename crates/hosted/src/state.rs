//! An account as the chain has it. Its code is the vendor's and unknown to us, so all of this is its own word.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::{ENTRY_POINT, Rpc};
use aegis_policy::Limit;
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256};
use alloy::sol_types::SolCall;
use futures_util::future::try_join_all;
use jiff::Timestamp;

use crate::Error;
use crate::abi::{Account, Enforcer, EntryPoint, Registry};

const MAX_LISTED: usize = 256;

#[derive(Clone, Debug)]
pub struct State {
    pub account: Address,
    pub owner: Address,
    pub signer: Address,
    pub agent_id: B256,
    pub entry_point: Address,
    pub enforcer: Address,
    pub resolver: Address,
    pub registry: Address,
    /// Whether the agent's key can send transactions itself, with no bundler.
    pub takes_direct_calls: bool,
    /// False while the service has the agent switched off, which it can undo.
    pub active: bool,
    pub permission: Permission,
    /// Every permission of the agent that is neither revoked nor expired, as far as the registry lists them.
    pub live: Vec<Permission>,
    pub limits: Vec<AssetLimits>,
    /// Empty is anyone.
    pub recipients: Vec<Address>,
    /// `None` for a token that doesn't answer.
    pub balances: BTreeMap<Address, Option<U256>>,
    pub deposit: U256,
    pub signer_balance: U256,
}

#[derive(Clone, Copy, Debug)]
pub struct Permission {
    pub id: B256,
    pub policy_id: B256,
    /// The only key that can revoke it on the chain.
    pub grantor: Address,
    pub until: Limit<Timestamp>,
    pub revoked: bool,
    pub expired: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct AssetLimits {
    pub asset: Address,
    pub per_tx: Limit<U256>,
    pub daily: Limit<U256>,
    pub count: Limit<u32>,
    pub spent_today: U256,
    pub count_today: u32,
}

impl State {
    /// Without a permission's id, takes the agent's newest. Balances cover the permission's assets and `tokens`.
    pub async fn read(
        rpc: &Rpc,
        account: Address,
        permission: Option<B256>,
        tokens: &[Address],
    ) -> Result<Self, Error> {
        let ask = Asker { rpc, account };
        let (owner, signer, agent_id, entry_point, enforcer, resolver, now) = tokio::try_join!(
            ask.of(account, Account::ownerCall {}),
            ask.of(account, Account::signerCall {}),
            ask.of(account, Account::agentIdCall {}),
            ask.of(account, Account::entryPointCall {}),
            ask.of(account, Account::enforcerCall {}),
            ask.of(account, Account::spendResolverCall {}),
            async { Ok(rpc.time().await?) },
        )?;
        let (registry, identities) = tokio::try_join!(
            ask.of(enforcer, Enforcer::policyRegistryCall {}),
            ask.of(enforcer, Enforcer::identityRegistryCall {}),
        )?;
        let permissions = ask.permissions(registry, agent_id, permission, now).await?;
        let live: Vec<_> = permissions.iter().filter(|it| !it.revoked && !it.expired).copied().collect();
        let permission = *match permission {
            Some(id) => permissions.iter().find(|it| it.id == id).ok_or(Error::OtherPermission)?,
            None => live.last().or(permissions.last()).ok_or(Error::PermissionNeeded)?,
        };

        let (assets, mut recipients, active) = tokio::try_join!(
            ask.of(enforcer, Enforcer::getPermissionAssetsCall { permission: permission.id }),
            ask.of(enforcer, Enforcer::getAllowedRecipientsCall { permission: permission.id }),
            ask.of(identities, Registry::isAgentActiveCall { agent: agent_id }),
        )?;
        if assets.len() > MAX_LISTED {
            return Err(Error::TooLarge(MAX_LISTED));
        }
        if recipients.contains(&Address::ZERO) {
            recipients.clear();
        }
        let held: BTreeSet<_> = assets.iter().chain(tokens).copied().chain([Address::ZERO]).collect();
        let balance = async |asset| match rpc.holding(account, asset).await {
            Err(aegis_chain::Error::NotAToken(_)) => Ok((asset, None)),
            units => units.map(|units| (asset, Some(units))),
        };
        let deposit = EntryPoint::balanceOfCall { account };
        let (limits, balances, deposit, signer_balance, direct) = tokio::join!(
            try_join_all(assets.iter().map(|&asset| ask.limits(enforcer, agent_id, permission.id, asset))),
            try_join_all(held.into_iter().map(balance)),
            rpc.view(ENTRY_POINT, &deposit, BlockId::latest()),
            rpc.holding(signer, Address::ZERO),
            rpc.probe(account, &Account::supportsDirectSignerExecutionCall {}),
        );
        Ok(Self {
            account,
            owner,
            signer,
            agent_id,
            entry_point,
            enforcer,
            resolver,
            registry,
            takes_direct_calls: direct? == Some(true),
            active,
            permission,
            live,
            limits: limits?.into_iter().flatten().collect(),
            recipients,
            balances: balances?.into_iter().collect(),
            deposit: deposit?,
            signer_balance: signer_balance?,
        })
    }
}

struct Asker<'a> {
    rpc: &'a Rpc,
    account: Address,
}

impl Asker<'_> {
    async fn of<C: SolCall>(&self, contract: Address, call: C) -> Result<C::Return, Error> {
        self.rpc.probe(contract, &call).await?.ok_or(Error::NoAccount(self.account))
    }

    /// Oldest first. Not every registry lists them.
    async fn permissions(
        &self,
        registry: Address,
        agent: B256,
        known: Option<B256>,
        now: Timestamp,
    ) -> Result<Vec<Permission>, Error> {
        let listed = self.rpc.probe(registry, &Registry::getAgentPermissionsCall { agent }).await?;
        let mut ids = listed.unwrap_or_default();
        if ids.len() > MAX_LISTED {
            return Err(Error::TooLarge(MAX_LISTED));
        }
        ids.extend(known.filter(|id| !ids.contains(id)));
        let read =
            ids.iter().map(|&permission| self.of(registry, Registry::getPermissionCall { permission }));
        let records = ids.iter().zip(try_join_all(read).await?);
        let its_own = records.filter(|(_, record)| !record.grantor.is_zero() && record.agentId == agent);
        let permissions = its_own.map(|(&id, record)| {
            let second = limit(record.validUntil).cap().map(|second| second.saturating_to());
            let until = second.and_then(|second| Timestamp::from_second(second).ok());
            Permission {
                id,
                policy_id: record.policyId,
                grantor: record.grantor,
                until: until.map_or(Limit::Unlimited, Limit::Capped),
                revoked: record.revoked,
                expired: until.is_some_and(|until| until < now),
            }
        });
        Ok(permissions.collect())
    }

    async fn limits(
        &self,
        enforcer: Address,
        agent: B256,
        permission: B256,
        asset: Address,
    ) -> Result<Option<AssetLimits>, Error> {
        let (limits, usage) = tokio::try_join!(
            self.of(enforcer, Enforcer::assetLimitsCall { permission, asset }),
            self.of(enforcer, Enforcer::getUsageCall { agent, asset }),
        )?;
        Ok(limits.configured.then(|| AssetLimits {
            asset,
            per_tx: limit(limits.perTx),
            daily: limit(limits.daily),
            count: limit(limits.count).map(|count| count.saturating_to()),
            spent_today: usage.volume,
            count_today: usage.count.saturating_to(),
        }))
    }
}

/// To the vendor's contracts, zero is unlimited.
fn limit(cap: U256) -> Limit<U256> {
    if cap.is_zero() { Limit::Unlimited } else { Limit::Capped(cap) }
}
