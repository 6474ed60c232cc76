//! Revert data in words: our contracts' errors, those of the Solady code in them, and Solidity's own.

use alloy::primitives::hex;
use alloy::sol;
use alloy::sol_types::{Panic, PanicKind, Revert, SolError, SolInterface, SolType};

use self::Solady::SoladyErrors;
use super::AgentAccount::{AgentAccountErrors, Rule, Verdict};
use super::Hub::{Flaw, HubErrors};
use super::Statements::StatementsErrors;

const SELECTOR_BYTES: usize = 4;
const VERDICT_BYTES: usize = 7 * 32;
/// As much of a target's reply as an account passes on.
const REPLY_BYTES: usize = 256;

sol! {
    /// Solady raises these from assembly, so no artifact lists them.
    interface Solady {
        error DeploymentFailed();
        error ETHTransferFailed();
        error FullMulDivFailed();
        error HexLengthInsufficient();
        error TargetIsNotContract();
        error TransferFailed();
    }
}

/// A token's own words are hostile text: the caller bounds them.
pub(crate) fn revert_reason(data: &[u8]) -> String {
    if let Ok(error) = HubErrors::abi_decode(data) {
        hub(error)
    } else if let Ok(error) = AgentAccountErrors::abi_decode(data) {
        account(error, data)
    } else if let Ok(StatementsErrors::NoWords(_)) = StatementsErrors::abi_decode(data) {
        "this order can't be signed in words".into()
    } else if let Ok(error) = SoladyErrors::abi_decode(data) {
        solady(error).into()
    } else if let Ok(revert) = Revert::abi_decode(data) {
        format!("the contract says \"{}\"", revert.reason)
    } else if let Ok(panic) = Panic::abi_decode(data) {
        format!("the contract stopped because {}", mishap(panic.kind()))
    } else if data.is_empty() {
        "the contract gave no reason".into()
    } else {
        format!("the contract answered {}", hex::encode_prefixed(data))
    }
}

fn hub(error: HubErrors) -> String {
    match error {
        HubErrors::AccountExists(error) => format!("the account {} exists already", error.account),
        HubErrors::InvalidPermission(error) => format!("the limits are invalid: {}", flaw(error.flaw)),
        HubErrors::NoAccounts(error) => format!("{} has no agents on this network", error.owner),
        HubErrors::NotGuardian(error) => format!("{} isn't one of this owner's guardians", error.caller),
        HubErrors::NotOwnersAccount(error) => format!("{} isn't this owner's account", error.account),
        HubErrors::StaleVersionSum(_) => {
            "one of the accounts was changed or frozen since this was planned".into()
        }
        HubErrors::TooManyAccounts(_) => "this owner has as many accounts as a hub allows".into(),
        HubErrors::TooManyGuardians(_) => "an owner can have eight guardians at most".into(),
        HubErrors::DeadlineTooFar(_) => {
            "the statement's deadline is over an hour away; check this computer's clock".into()
        }
        HubErrors::NotSignedByOwner(_) => "the signed text isn't the order's text".into(),
        HubErrors::StatementExpired(_) => "the statement's deadline has passed".into(),
        HubErrors::StatementUsed(_) => "the statement has run already".into(),
        HubErrors::ValueRefused(_) => {
            "the hub takes no money; a transfer that freezes must be of zero".into()
        }
    }
}

fn flaw(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::UnknownAction => "they allow an action that the account doesn't know",
        Flaw::TooManyAssets => "they list too many assets",
        Flaw::TooManyRecipients => "they list too many recipients",
        Flaw::TooManyVenues => "they list too many venues",
        Flaw::DuplicateAsset => "they list an asset twice",
        Flaw::DuplicateVenue => "they list a venue twice",
        Flaw::SameBalanceTwice => "they list both the network's coin and the token that is the same balance",
        Flaw::VenueIsAsset => "they list one address as both a venue and an asset",
        Flaw::ZeroRecipient => "they list the zero address as a recipient",
        Flaw::RecipientsWithAnyone => "they list recipients, but also allow anyone",
        Flaw::SlippageAboveWhole => "their slippage is over 100%",
        Flaw::AlreadyExpired => "by the chain's clock they have expired already",
        Flaw::BadHours => "their active hours aren't times of day",
        Flaw::__Invalid => "they have a flaw that this app doesn't know",
    }
}

fn account(error: AgentAccountErrors, data: &[u8]) -> String {
    use AgentAccountErrors as Account;

    match error {
        Account::InvalidSigner(error) => format!("{} can't be an agent's key", error.signer),
        Account::NotEnoughGas(_) => "the transaction has too little gas to withdraw every asset".into(),
        Account::PermissionRevoked(_) => "the permission is revoked".into(),
        Account::StaleVersion(_) => "the account was changed or frozen since this was planned".into(),
        Account::Unauthorized(error) => format!("the account doesn't take this order from {}", error.caller),
        Account::X402PolicyViolation(_) => denial(data, "the permission forbids this"),
        Account::ConstraintViolated(_) => denial(data, "a limit forbids this"),
        Account::ExecutionFailed(_) => denial(data, "the account's call failed"),
    }
}

/// Our accounts put a verdict after the selector, and then the target's reply. Other kinds of account don't.
fn denial(data: &[u8], in_general: &str) -> String {
    let parts = data.get(SELECTOR_BYTES..).and_then(|rest| rest.split_at_checked(VERDICT_BYTES));
    let Some((Ok(verdict), reply)) = parts.map(|(verdict, reply)| (Verdict::abi_decode(verdict), reply))
    else {
        return in_general.into();
    };
    let cause = match verdict.rule {
        Rule::None | Rule::__Invalid => return in_general.into(),
        Rule::CallFailed => &revert_reason(reply.get(..REPLY_BYTES).unwrap_or(reply)),
        Rule::NotAgent => "only the agent's key may act",
        Rule::Reentered => "a call tried to act through the account again",
        Rule::Revoked => "it is revoked",
        Rule::Frozen => "the agent is frozen",
        Rule::Expired => "it has expired",
        Rule::OutsideHours => "it is outside the agent's active hours",
        Rule::BadBatch => "the batch is empty, malformed or too long",
        Rule::BadEnvelope => "the request names another permission",
        Rule::ForbiddenTarget => "an agent may never call that address",
        Rule::UnknownCall => "the account doesn't recognise the call",
        Rule::UnexpectedValue => "the call can't carry that amount of the network's coin",
        Rule::ActionNotAllowed => "it doesn't include this kind of action",
        Rule::VenueNotListed => "the venue isn't listed",
        Rule::UnpairedApproval => "an approval isn't followed by a call that spends it",
        Rule::MissingApproval => "the call needs an approval just before it",
        Rule::RecipientNotSelf => "the proceeds must return to the account",
        Rule::PositionNotOwned => "the position isn't the account's own",
        Rule::PaymasterRefused => "the account takes no paymaster",
        Rule::AssetNotListed => "the asset isn't listed",
        Rule::RecipientNotAllowed => "the recipient isn't listed",
        Rule::PerTxCap => "it is over the cap per transaction",
        Rule::DailyCap => "it is over what is left of today's cap",
        Rule::CountCap => "today's transactions are used up",
        Rule::LifetimeCap => "it is over what is left of the lifetime cap",
        Rule::NeedsApproval => "it waits for the owner's approval",
        Rule::GasBudget => "the gas budget is used up",
        Rule::FeedUnusable => "a price feed is missing or stale",
        Rule::PoolPrice => "the pool's price is too far from the feeds' price",
        Rule::PriceFloor => "the trade would bring less than the price floor",
        Rule::ExcessOutflow => "more would leave the account than the call declares",
        Rule::BalanceUnreadable => "a token's balance can't be read",
    };
    format!("{in_general}: {cause}")
}

fn solady(error: SoladyErrors) -> &'static str {
    match error {
        SoladyErrors::DeploymentFailed(_) => {
            "the account or its limits couldn't be stored, most likely for lack of gas"
        }
        SoladyErrors::ETHTransferFailed(_) => {
            "the network's coin couldn't be sent: the account holds too little, or the recipient refused it"
        }
        SoladyErrors::FullMulDivFailed(_) => "a price or an amount is too large to calculate with",
        SoladyErrors::HexLengthInsufficient(_) => "a number is too long to write in the statement",
        SoladyErrors::TargetIsNotContract(_) => "it called an address that has no contract",
        SoladyErrors::TransferFailed(_) => "the token refused the transfer",
    }
}

fn mishap(kind: Option<PanicKind>) -> &'static str {
    match kind {
        Some(PanicKind::Assert) => "one of its own checks failed",
        Some(PanicKind::UnderOverflow) => "a number became too large, or fell below zero",
        Some(PanicKind::DivisionByZero) => "it divided by zero",
        Some(PanicKind::EnumConversionError) => "a value is none of those that it knows",
        Some(PanicKind::EmptyArrayPop | PanicKind::ArrayOutOfBounds) => "it went past the end of a list",
        Some(PanicKind::ResourceError) => "it needed too much memory",
        _ => "of a fault in its code",
    }
}

#[cfg(test)]
mod tests;
