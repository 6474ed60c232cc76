//! A session as the chain has it, whoever granted it.

use std::collections::BTreeMap;

use aegis_chain::Rpc;
use aegis_policy::Limit;
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256, address, fixed_bytes, keccak256};
use alloy::sol_types::{SolCall, SolValue};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::Serialize;

use crate::abi::{Policies, SmartSession};
use crate::grant::forbidden_name;
use crate::policies::key_in;
use crate::{Contract, Error, Module, OtherModule, Spending, Target};

/// Allows everything.
const SUDO_POLICY: Address = address!("0x0000000000FEEc8D74e3143fBaBbca515358d869");
/// The actions that stand for any call, and for any call to the module itself.
const WILDCARDS: [Target; 2] = [
    Target { address: Address::with_last_byte(1), selector: fixed_bytes!("0x00000001") },
    Target { address: Address::with_last_byte(1), selector: fixed_bytes!("0x00000002") },
];
/// Where both modules keep who may use a paymaster. It has no getter.
const PAYMASTER_SLOT: u64 = 10;

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub module: Module,
    pub id: B256,
    /// None unless it is one plain key.
    pub key: Option<Address>,
    pub until: Limit<Timestamp>,
    pub uses_left: Limit<u64>,
    /// Summed over each token's functions.
    pub tokens: BTreeMap<Address, Remaining>,
    /// What its calls may carry. Network fees come on top, and have no cap.
    pub native: Limit<Remaining>,
    /// The calls that could be identified, tokens' included.
    pub targets: Vec<Target>,
    /// Why the figures above aren't the whole truth.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
pub struct Remaining {
    pub cap: U256,
    pub left: U256,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Gap {
    UnknownSigner,
    UnknownPolicy(Address),
    UnknownCall,
    NoExpiry,
    AnyCall,
    UncappedCall(Target),
    UncappedCoin,
    SignsMessages,
    UsesPaymaster,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Safety {
    Capped,
    Unknown,
    Uncapped,
}

impl Session {
    pub fn safety(&self) -> Safety {
        let of = |gap: &Gap| match gap {
            Gap::UnknownSigner | Gap::UnknownPolicy(_) | Gap::UnknownCall => Safety::Unknown,
            _ => Safety::Uncapped,
        };
        self.gaps.iter().map(of).max().unwrap_or(Safety::Capped)
    }

    /// Whether its key can still do anything. With its caps spent, it can still run up fees.
    pub fn is_live(&self, now: Timestamp) -> bool {
        let operates = self.until >= Limit::Capped(now) && self.uses_left != Limit::Capped(0);
        // Signing has policies of its own.
        operates || self.gaps.contains(&Gap::SignsMessages)
    }

    /// Whether some cap is on approvals, which outlive it.
    pub fn approves(&self) -> bool {
        self.targets.iter().any(|target| Spending::of(target.selector) == Some(Spending::Approve))
    }
}

impl Remaining {
    fn after(cap: U256, used: U256) -> Self {
        Self { cap, left: cap.saturating_sub(used) }
    }

    fn plus(self, other: Self) -> Self {
        Self { cap: self.cap.saturating_add(other.cap), left: self.left.saturating_add(other.left) }
    }
}

/// What one list of policies enforces. Every policy must agree, so an unknown one can't loosen the rest.
#[derive(Default)]
struct Rules {
    until: Option<Timestamp>,
    uses_left: Option<u64>,
    value: Option<Remaining>,
    counts_tokens: bool,
    token: Option<Remaining>,
    unknown: Vec<Address>,
}

struct Action {
    target: Option<Target>,
    rules: Rules,
}

pub(crate) struct Reader<'a> {
    pub(crate) rpc: &'a Rpc,
    pub(crate) account: Address,
    pub(crate) module: Module,
    /// By action id.
    pub(crate) known: &'a BTreeMap<B256, Target>,
    pub(crate) others: &'a [OtherModule],
}

impl Reader<'_> {
    pub(crate) async fn view<C: SolCall>(&self, call: &C) -> Result<C::Return, Error> {
        Ok(self.rpc.view(self.module.address(), call, BlockId::latest()).await?)
    }

    pub(crate) async fn session(&self, id: B256) -> Result<Session, Error> {
        let account = self.account;
        let overall = async {
            let policies = self.view(&SmartSession::getUserOpPoliciesCall { account, id }).await?;
            self.rules(id, &policies, None).await
        };
        let actions = async {
            let actions = self.view(&SmartSession::getEnabledActionsCall { account, id }).await?;
            try_join_all(actions.into_iter().map(|action| self.action(id, action))).await
        };
        let signer = SmartSession::getSessionValidatorAndConfigCall { account, id };
        let signing = SmartSession::getERC1271PoliciesCall { account, id };
        let (overall, actions, signer, signing, paymaster) = tokio::try_join!(
            overall,
            actions,
            self.view(&signer),
            self.view(&signing),
            self.uses_paymaster(id)
        )?;
        let actions: Vec<_> = actions.into_iter().flatten().collect();

        let key = key_in(&signer.data).filter(|_| signer.validator == Contract::OwnableValidator.address());
        let last_action = actions.iter().map(|action| limit(action.rules.until)).max();
        let until = limit(overall.until).min(last_action.unwrap_or(Limit::Unlimited));
        let native = limit(coin(&overall, &actions));
        let mut tokens = BTreeMap::<_, Remaining>::new();
        for (target, counted) in actions.iter().filter_map(|action| action.target.zip(action.rules.token)) {
            let sum = tokens.entry(target.address).or_default();
            *sum = sum.plus(counted);
        }

        let flags = [
            (key.is_none(), Gap::UnknownSigner),
            (until == Limit::Unlimited, Gap::NoExpiry),
            (native == Limit::Unlimited, Gap::UncappedCoin),
            (!signing.is_empty(), Gap::SignsMessages),
            (paymaster, Gap::UsesPaymaster),
        ];
        let unknown = actions.iter().flat_map(|action| &action.rules.unknown).chain(&overall.unknown);
        let mut gaps: Vec<_> = (flags.into_iter().filter_map(|(found, gap)| found.then_some(gap)))
            .chain(unknown.copied().map(Gap::UnknownPolicy))
            .chain(actions.iter().filter_map(|action| self.gap_in(action)))
            .collect();
        gaps.sort();
        gaps.dedup();
        let targets =
            actions.iter().filter_map(|it| it.target).filter(|it| !WILDCARDS.contains(it)).collect();
        let uses_left = limit(overall.uses_left);
        Ok(Session { module: self.module, id, key, until, uses_left, tokens, native, targets, gaps })
    }

    fn gap_in(&self, Action { target, rules }: &Action) -> Option<Gap> {
        let Some(target) = target else { return Some(Gap::UnknownCall) };
        let address = target.address;
        let controls = forbidden_name(address).is_some()
            || address == self.account
            || self.others.iter().any(|other| other.address() == address);
        match rules.token {
            _ if WILDCARDS.contains(target) => {
                Some(if rules.counts_tokens { Gap::UnknownCall } else { Gap::AnyCall })
            }
            Some(token) if token.cap < U256::MAX => None,
            None if !controls && target.token_function().is_none() => None,
            _ => Some(Gap::UncappedCall(*target)),
        }
    }

    /// None if it has no policy, since the module then refuses the call.
    async fn action(&self, id: B256, action: B256) -> Result<Option<Action>, Error> {
        let policies =
            self.view(&SmartSession::getActionPoliciesCall { account: self.account, id, action }).await?;
        let wildcard = WILDCARDS.into_iter().find(|wildcard| wildcard.action_id() == action);
        let target = self.known.get(&action).copied();
        let rules = self.rules(keccak256([id.0, action.0].concat()), &policies, target).await?;
        Ok((!policies.is_empty()).then_some(Action { target: wildcard.or(target), rules }))
    }

    async fn rules(&self, scope: B256, policies: &[Address], target: Option<Target>) -> Result<Rules, Error> {
        let (account, module) = (self.account, self.module.address());
        let config = keccak256([&account[..], &scope[..]].concat());
        let has = |contract: Contract| policies.contains(&contract.address()).then_some(contract);
        let time = Policies::timeFrameConfigsCall { config, module, account };
        let usage = Policies::usageLimitConfigsCall { config, module, account };
        let value = Policies::valueLimitConfigsCall { config, module, account };
        let spending =
            target.map(|it| Policies::getPolicyDataCall { config, module, token: it.address, account });
        let token = async {
            let Some((policy, ask)) = has(Contract::SpendingLimit).zip(spending) else { return Ok(None) };
            // It reverts for a token that it has no limit for, and then allows none of it.
            let found = self.rpc.probe(policy.address(), &ask).await?;
            let remaining = found.map(|it| Remaining::after(it.limit, it.spent.saturating_add(it.approved)));
            Ok(Some(remaining.unwrap_or_default()))
        };
        let (time, usage, value, token) = tokio::try_join!(
            self.setting(has(Contract::TimeFrame), time),
            self.setting(has(Contract::UsageLimit), usage),
            self.setting(has(Contract::ValueLimit), value),
            token,
        )?;
        let understood =
            [Contract::TimeFrame, Contract::UsageLimit, Contract::ValueLimit, Contract::SpendingLimit];
        let is_unknown = |it: &Address| *it != SUDO_POLICY && !understood.map(Contract::address).contains(it);
        // Zero is "never", and so, for an owner, is a year past 9999.
        let until = time.map(|frame| (frame >> 48usize).saturating_to::<i64>()).filter(|second| *second != 0);
        Ok(Rules {
            until: until.and_then(|second| Timestamp::from_second(second).ok()),
            uses_left: usage.map(|it| u64::try_from(it.limit.saturating_sub(it.used)).unwrap_or(u64::MAX)),
            value: value.filter(|it| it.limit < U256::MAX).map(|it| Remaining::after(it.limit, it.used)),
            counts_tokens: has(Contract::SpendingLimit).is_some(),
            token,
            unknown: policies.iter().copied().filter(is_unknown).collect(),
        })
    }

    async fn setting<C: SolCall>(
        &self,
        policy: Option<Contract>,
        ask: C,
    ) -> Result<Option<C::Return>, Error> {
        let Some(policy) = policy else { return Ok(None) };
        Ok(Some(self.rpc.view(policy.address(), &ask, BlockId::latest()).await?))
    }

    async fn uses_paymaster(&self, id: B256) -> Result<bool, Error> {
        let slot = keccak256((self.account, keccak256((id, PAYMASTER_SLOT).abi_encode())).abi_encode());
        let params = (self.module.address(), slot, BlockId::latest());
        Ok(!self.rpc.request::<_, U256>("eth_getStorageAt", params).await?.is_zero())
    }
}

/// The tighter of the limit on whole operations and the sum of those on each call.
fn coin(overall: &Rules, actions: &[Action]) -> Option<Remaining> {
    let mut carriers = actions.iter().map(|action| &action.rules).filter(|rules| !rules.counts_tokens);
    let by_call = carriers.try_fold(Remaining::default(), |sum, rules| Some(sum.plus(rules.value?)));
    overall.value.into_iter().chain(by_call).min_by_key(|remaining| remaining.left)
}

fn limit<T>(cap: Option<T>) -> Limit<T> {
    cap.map_or(Limit::Unlimited, Limit::Capped)
}
