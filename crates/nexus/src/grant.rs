//! What a session may do, and the rules that keep its caps true.

use std::collections::BTreeSet;

use aegis_codes::Code;
use aegis_policy::Catalog;
use alloy::primitives::{Address, B256, Selector, U256, address, fixed_bytes, keccak256};
use alloy::sol_types::SolCall;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::abi::Erc20;
use crate::error::refuse;
use crate::{Contract, Error};

pub(crate) const MAX_CAPS: usize = 16;
pub(crate) const MAX_TARGETS: usize = 16;
/// ValueLimitPolicy refuses a limit of zero, so "no coin" is one wei.
pub(crate) const NO_COIN: U256 = U256::ONE;

/// Besides our [`Contract`]s, what gives control of the account or its tokens to whoever may call it.
const FORBIDDEN: [(Address, &str); 4] = [
    (Address::ZERO, "the zero address"),
    (Address::with_last_byte(1), "the module's sign for any contract"),
    (address!("0x000000000069E2a187AEFFb852bF3cCdC95151B2"), "the module registry"),
    (address!("0x000000000022D473030F116dDEE9F6B43aC78BA3"), "Permit2"),
];

/// The functions that SpendingLimitPolicy can count.
pub(crate) const COUNTED: [&str; 4] = [
    "transfer(address,uint256)",
    "approve(address,uint256)",
    "transferFrom(address,address,uint256)",
    "increaseAllowance(address,uint256)",
];

/// Other standard ways to give tokens away.
const UNCOUNTED: [&str; 9] = [
    "increaseApproval(address,uint256)",
    "transferAndCall(address,uint256)",
    "transferAndCall(address,uint256,bytes)",
    "approveAndCall(address,uint256,bytes)",
    "setApprovalForAll(address,bool)",
    "safeTransferFrom(address,address,uint256)",
    "safeTransferFrom(address,address,uint256,bytes)",
    "safeTransferFrom(address,address,uint256,uint256,bytes)",
    "safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)",
];

/// Every cap is for the session's whole life.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Grant {
    pub key: Address,
    /// Tells one key's sessions apart.
    pub salt: B256,
    pub caps: Vec<TokenCap>,
    /// In whole seconds.
    pub until: Timestamp,
    /// Operations, each of which may be a batch.
    pub uses: Option<u32>,
    /// The coin that all calls together may carry. Without it they carry none.
    pub native_cap: Option<U256>,
    /// What it may call besides its capped tokens.
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TokenCap {
    pub token: Address,
    pub units: U256,
    pub spending: Spending,
}

/// A token has one of these, because the policy counts each function apart: two would double its cap.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Spending {
    Transfer,
    Approve,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub address: Address,
    pub selector: Selector,
}

impl Spending {
    pub fn selector(self) -> Selector {
        match self {
            Self::Transfer => Erc20::transferCall::SELECTOR.into(),
            Self::Approve => Erc20::approveCall::SELECTOR.into(),
        }
    }

    pub(crate) fn of(selector: Selector) -> Option<Self> {
        [Self::Transfer, Self::Approve].into_iter().find(|spending| spending.selector() == selector)
    }
}

impl TokenCap {
    pub fn target(&self) -> Target {
        Target { address: self.token, selector: self.spending.selector() }
    }
}

impl Target {
    /// The module's selector for a call with no data.
    pub(crate) const PAYMENT: Selector = fixed_bytes!("0xffffffff");

    pub(crate) fn function(address: Address, signature: &str) -> Self {
        let [a, b, c, d, ..] = keccak256(signature).0;
        Self { address, selector: [a, b, c, d].into() }
    }

    pub(crate) fn is_payment(&self) -> bool {
        self.selector == Self::PAYMENT
    }

    pub(crate) fn action_id(&self) -> B256 {
        keccak256([self.address.as_slice(), self.selector.as_slice()].concat())
    }

    /// The function's signature, if it is a standard one that gives tokens away.
    pub(crate) fn token_function(&self) -> Option<&'static str> {
        COUNTED
            .into_iter()
            .chain(UNCOUNTED)
            .find(|signature| Self::function(self.address, signature) == *self)
    }
}

impl Grant {
    /// Refuses a grant with no cap, or one that the policies wouldn't hold to its caps.
    pub fn check(&self, catalog: &Catalog) -> Result<(), Error> {
        self.check_alone()?;
        if let Some(twin) = self.addresses().find(|address| Some(*address) == catalog.native_twin) {
            return refuse(
                Code::GrantTokenPaysFees,
                format!("On {}, network fees are paid from {twin}, and no cap covers them.", catalog.name),
            );
        }
        match self.targets.iter().find_map(|target| catalog.asset(target.address)) {
            Some(token) => Err(uncapped_token(&token.symbol)),
            None => Ok(()),
        }
    }

    /// The rules that hold on every network.
    pub(crate) fn check_alone(&self) -> Result<(), Error> {
        if self.caps.len() > MAX_CAPS || self.targets.len() > MAX_TARGETS {
            return Err(too_large());
        }
        if self.until.as_second() <= 0 || self.until.subsec_nanosecond() != 0 {
            return refuse(Code::ExpiryMissing, "A session needs an expiry, in whole seconds.");
        }
        if self.uses == Some(0) {
            return Err(bad_uses());
        }
        for address in self.addresses().chain([self.key]) {
            if let Some(name) = forbidden_name(address) {
                return Err(forbidden_address(address, name));
            }
        }
        self.check_caps()?;
        self.check_targets()
    }

    fn check_caps(&self) -> Result<(), Error> {
        if self.caps.is_empty() && self.native_cap.is_none() {
            return refuse(Code::GrantNoCap, "A session needs a cap, like \"100 USDC\".");
        }
        if self.caps.iter().any(|cap| cap.units.is_zero()) || self.native_cap.is_some_and(|it| it <= NO_COIN)
        {
            return refuse(Code::GrantCapZero, "This cap allows nothing. Raise it, or leave it out.");
        }
        if self.caps.iter().map(|cap| cap.units).chain(self.native_cap).any(|units| units == U256::MAX) {
            return refuse(Code::GrantNoCap, "The largest possible number is no cap. Give a real amount.");
        }
        let mut seen = BTreeSet::new();
        match self.caps.iter().find(|cap| !seen.insert(cap.token)) {
            Some(cap) => Err(repeated_cap(cap.token)),
            None => Ok(()),
        }
    }

    fn check_targets(&self) -> Result<(), Error> {
        if self.native_cap.is_some() && self.targets.is_empty() {
            return refuse(
                Code::GrantNeedsTarget,
                "A session can send the network's coin only to its targets. Add each payee's address as one.",
            );
        }
        let mut seen = BTreeSet::new();
        for target in &self.targets {
            let address = target.address;
            if self.caps.iter().any(|cap| cap.token == address) {
                return refuse(
                    Code::GrantTokenFunction,
                    format!(
                        "The cap on {address} holds for transfer or for approve, but not for both or for any \
                         other function. Keep one of the two."
                    ),
                );
            }
            if target.token_function().is_some() {
                return Err(uncapped_token(&address.to_string()));
            }
            if target.is_payment() && self.native_cap.is_none() {
                return refuse(
                    Code::GrantNeedsNativeCap,
                    format!(
                        "With no function, {address} can only be paid the network's coin. Add a cap for the \
                         coin, or name a function. A token's payees can't be limited."
                    ),
                );
            }
            if !seen.insert(target) {
                return refuse(Code::GrantTargetRepeated, format!("A target at {address} is given twice."));
            }
        }
        Ok(())
    }

    /// Everything that it may call.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Target> {
        self.caps.iter().map(TokenCap::target).chain(self.targets.iter().copied())
    }

    pub(crate) fn addresses(&self) -> impl Iterator<Item = Address> {
        self.calls().map(|target| target.address)
    }
}

pub(crate) fn forbidden_name(address: Address) -> Option<&'static str> {
    let listed = FORBIDDEN.iter().find(|(it, _)| *it == address).map(|(_, name)| *name);
    listed.or(Contract::at(address).map(Contract::name))
}

fn uncapped_token(token: &str) -> Error {
    let message = format!(
        "This target could move {token} with no cap. A token can only be given a cap, with transfer or approve."
    );
    Error::Grant { code: Code::GrantTokenUncapped.as_str(), message }
}

pub(crate) fn forbidden_address(address: Address, name: &str) -> Error {
    let message =
        format!("A session can't be given {address} ({name}): with it, it could get round its caps.");
    Error::Grant { code: Code::GrantAddressForbidden.as_str(), message }
}

pub(crate) fn repeated_cap(asset: impl std::fmt::Display) -> Error {
    Error::Grant {
        code: Code::GrantCapRepeated.as_str(),
        message: format!("{asset} has two caps. Keep one."),
    }
}

pub(crate) fn too_large() -> Error {
    let message = format!("A session can have {MAX_CAPS} token caps and {MAX_TARGETS} targets at most.");
    Error::Grant { code: Code::GrantTooLarge.as_str(), message }
}

pub(crate) fn bad_uses() -> Error {
    let message =
        format!("Give the number of uses in plain digits, from 1 to {}, or leave it out.", u32::MAX);
    Error::Grant { code: Code::GrantUsesInvalid.as_str(), message }
}
