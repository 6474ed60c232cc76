//! Revert data in words: our contracts' errors, those of the Solady code in them, and Solidity's own.

use alloy::primitives::hex;
use alloy::sol;
use alloy::sol_types::{Panic, PanicKind, Revert, SolError, SolInterface, SolType};

use self::Solady::SoladyErrors;
use super::AgentAccount::AgentAccountErrors;
use super::Hub::HubErrors;
use super::Statements::StatementsErrors;
use super::v2::AgentAccount::{Rule, Verdict};
use super::v2::Permissions::{Flaw, InvalidPermission};
use super::v2::{self, Hub::HubErrors as LaterHub, Stops::StopsErrors};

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
    if let Some(reason) = of_version_2(data) {
        reason
    } else if let Ok(error) = HubErrors::abi_decode(data) {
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

/// What it shares with version 1 is left to that, but for the flaws, of which it has more.
fn of_version_2(data: &[u8]) -> Option<String> {
    if let Ok(error) = InvalidPermission::abi_decode(data) {
        return Some(format!("the limits are invalid: {}", flaw(error.flaw)));
    }
    if let Ok(error) = v2::AgentAccount::NotRevoked::abi_decode(data) {
        return Some(format!("the account {} isn't revoked", error.account));
    }
    if v2::Meter::TooManyApprovals::abi_decode(data).is_ok() {
        return Some("16 approvals for that address and asset are unused already".into());
    }
    if let Ok(StopsErrors::OnlyOldAccounts(_)) = StopsErrors::abi_decode(data) {
        return Some(
            "this owner's agents are all of version 1, and this stop isn't among their guardians".into(),
        );
    }
    Some(match LaterHub::abi_decode(data).ok()? {
        LaterHub::BeyondRole(error) => format!("it is beyond what the member {} may approve", error.member),
        LaterHub::InvalidHeir(error) => format!("{} can't be named as the new owner now", error.heir),
        LaterHub::InvalidMember(error) => {
            format!("{} can't be a member and also the owner or an agent's key", error.key)
        }
        LaterHub::NoSuccession(error) => {
            format!("no change of owner from {} to this wallet stands", error.owner)
        }
        LaterHub::NotDeployed(error) => format!("the contract {} has to be deployed first", error.part),
        LaterHub::NotRecovery(error) => format!("{} isn't that owner's recovery address", error.caller),
        LaterHub::StaleEpoch(_) => "the owner's agents were stopped since this was planned".into(),
        LaterHub::SuccessionNotReady(_) => "the new owner hasn't accepted, or the delay isn't over".into(),
        LaterHub::TooManyMembers(_) => "an owner can have 16 members at most".into(),
        LaterHub::UntrustedCode(error) => {
            format!("the owner hasn't trusted the contract {} for 48 hours", error.target)
        }
        _ => return None,
    })
}

fn hub(error: HubErrors) -> String {
    match error {
        HubErrors::AccountExists(error) => format!("the account {} exists already", error.account),
        HubErrors::InvalidPermission(_) => "the limits are invalid".into(),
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
        Flaw::ForbiddenVenue => "they list a contract as a venue that can never be one",
        Flaw::BadAdapter => "a venue's adapter is missing, or can't read it",
        Flaw::TooManyReceipts => "they let it lend too many assets in too many places",
        Flaw::BadPrice => "an asset's price is given in a way that has no meaning",
        Flaw::TooManyBudgets => "they have too many budgets",
        Flaw::BadBudget => "a budget is repeated, out of order, or for an asset or payee that isn't listed",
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
        Rule::OverBudget => "it is over what is left of a budget",
        Rule::SequencerDown => "the network's sequencer is down, or came back within the hour",
        Rule::ReceiptShort => "the lender would give too little in return",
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
