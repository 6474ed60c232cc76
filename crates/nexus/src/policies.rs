//! A grant as the module's session and policies, and back.

use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use alloy::sol_types::SolValue;
use jiff::Timestamp;

use crate::abi::{ActionData, PolicyData, SessionData, Signing};
use crate::grant::NO_COIN;
use crate::{Contract, Grant, Module, Spending, Target, TokenCap};

impl Grant {
    pub fn permission_id(&self) -> B256 {
        keccak256((Contract::OwnableValidator.address(), sole_key(self.key), self.salt).abi_encode_params())
    }

    /// The contracts that it needs on a chain.
    pub(crate) fn needs(&self, module: Module) -> Vec<Contract> {
        let session = self.session();
        let policies =
            session.actions.iter().flat_map(|action| &action.policies).chain(&session.operationPolicies);
        let policies = policies.filter_map(|policy| Contract::at(policy.policy));
        [Contract::Module(module), Contract::OwnableValidator].into_iter().chain(policies).collect()
    }

    /// It may use no paymaster, which could charge the account
    /// in tokens, and sign nothing, since a signed permit moves tokens past every cap.
    pub(crate) fn session(&self) -> SessionData {
        let ([_, _, until @ ..], from) = (self.until.as_second().to_be_bytes(), [0; 6]);
        let time_frame = policy(Contract::TimeFrame, [until, from].concat());
        let uses = self.uses.map(|uses| u128::from(uses).to_be_bytes().to_vec());
        // On the operation it counts all calls together. Token calls need none: their policy refuses any coin.
        let value = (!self.targets.is_empty()).then(|| self.native_cap.unwrap_or(NO_COIN).abi_encode());
        let operation_policies = [
            Some(time_frame.clone()),
            uses.map(|data| policy(Contract::UsageLimit, data)),
            value.map(|data| policy(Contract::ValueLimit, data)),
        ];
        let capped = self.caps.iter().map(|cap| {
            let limits = (vec![cap.token], vec![cap.units]).abi_encode_params();
            action(cap.target(), policy(Contract::SpendingLimit, limits))
        });
        // An action with no policy is refused, so each has the expiry again.
        let others = self.targets.iter().map(|target| action(*target, time_frame.clone()));
        SessionData {
            validator: Contract::OwnableValidator.address(),
            validatorData: sole_key(self.key),
            salt: self.salt,
            operationPolicies: operation_policies.into_iter().flatten().collect(),
            signing: Signing { contents: Vec::new(), policies: Vec::new() },
            actions: capped.chain(others).collect(),
            permitsPaymaster: false,
        }
    }

    /// Passes over what a grant can't say, so the caller must encode it again and compare.
    pub(crate) fn from_session(session: &SessionData) -> Option<Self> {
        let setting = |contract| data_of(&session.operationPolicies, contract);
        let until = U256::try_from_be_slice(setting(Contract::TimeFrame)?.get(..6)?)?;
        let uses = match setting(Contract::UsageLimit) {
            Some(data) => Some(u128::from_be_bytes(*data.first_chunk()?).try_into().ok()?),
            None => None,
        };
        let mut grant = Self {
            key: key_in(&session.validatorData)?,
            salt: session.salt,
            caps: Vec::new(),
            until: Timestamp::from_second(until.try_into().ok()?).ok()?,
            uses,
            native_cap: setting(Contract::ValueLimit)
                .and_then(U256::try_from_be_slice)
                .filter(|it| *it != NO_COIN),
            targets: Vec::new(),
        };
        for ActionData { selector, target, policies } in &session.actions {
            match data_of(policies, Contract::SpendingLimit) {
                Some(data) => grant.caps.push(TokenCap {
                    token: *target,
                    units: U256::from_be_bytes::<32>(*data.last_chunk()?),
                    spending: Spending::of(*selector)?,
                }),
                None => grant.targets.push(Target { address: *target, selector: *selector }),
            }
        }
        grant.check_alone().is_ok().then_some(grant)
    }
}

/// OwnableValidator's setting for one key with a threshold of one.
fn sole_key(key: Address) -> Bytes {
    (U256::ONE, vec![key]).abi_encode_params().into()
}

pub(crate) fn key_in(setting: &[u8]) -> Option<Address> {
    let key = Address::from(setting.last_chunk::<20>()?);
    (sole_key(key)[..] == *setting).then_some(key)
}

fn policy(contract: Contract, data: Vec<u8>) -> PolicyData {
    PolicyData { policy: contract.address(), initData: data.into() }
}

fn action(target: Target, policy: PolicyData) -> ActionData {
    ActionData { selector: target.selector, target: target.address, policies: vec![policy] }
}

fn data_of(policies: &[PolicyData], contract: Contract) -> Option<&[u8]> {
    policies.iter().find(|policy| policy.policy == contract.address()).map(|policy| &policy.initData[..])
}
