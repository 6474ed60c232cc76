//! Every field that the agent's software enforces.

use aegis_policy::Asset;
use alloy_primitives::Address;
use serde::Serialize;
use ts_rs::TS;

use crate::entry::Entry;

/// A part of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ChainGptBlock")]
pub enum Block {
    /// The two switches that override all the rest.
    General,
    Evm,
    Solana,
    Tron,
    Erc4337,
}

impl Block {
    /// The ways in which the agent can sign.
    pub(crate) const SIGNING: [Self; 4] = [Self::Evm, Self::Solana, Self::Tron, Self::Erc4337];

    pub fn name(self) -> &'static str {
        match self {
            Self::General => "General",
            Self::Evm => "EVM networks",
            Self::Solana => "Solana",
            Self::Tron => "Tron",
            Self::Erc4337 => "Smart accounts (ERC-4337)",
        }
    }

    /// The object that holds its fields, unless they are at the top.
    pub(crate) fn object(self) -> Option<&'static str> {
        match self {
            Self::General | Self::Evm => None,
            Self::Solana => Some("solana"),
            Self::Tron => Some("tron"),
            Self::Erc4337 => Some("erc4337"),
        }
    }

    pub(crate) fn coin(self) -> Asset {
        let (symbol, decimals) = match self {
            Self::Solana => ("SOL", 9),
            Self::Tron => ("TRX", 6),
            Self::General | Self::Evm | Self::Erc4337 => ("ETH", 18),
        };
        Asset { address: Address::ZERO, symbol: symbol.into(), decimals }
    }
}

/// What a field does. A cap or an allow list that is absent limits nothing, and an empty allow list allows nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    KillSwitch,
    /// On for any value that JavaScript takes for true, as is `RequireMemo`.
    Unrestricted,
    RequireMemo,
    /// On only for `true` itself.
    Enabled,
    PerTx,
    Daily,
    Fee,
    Gas,
    Count,
    Allow(Entry),
    Deny(Entry),
}

pub(crate) struct Rule {
    pub(crate) block: Block,
    pub(crate) name: &'static str,
    pub(crate) effect: Effect,
    pub(crate) label: &'static str,
    pub(crate) hint: &'static str,
}

impl Rule {
    pub(crate) fn key(&self) -> String {
        self.block.object().map_or(self.name.into(), |object| format!("{object}.{}", self.name))
    }

    /// The label, for where no heading names the block.
    pub(crate) fn title(&self) -> String {
        match self.block {
            Block::General => self.label.into(),
            block => format!("{}: {}", block.name(), self.label.to_lowercase()),
        }
    }
}

const fn rule(
    block: Block,
    name: &'static str,
    effect: Effect,
    label: &'static str,
    hint: &'static str,
) -> Rule {
    Rule { block, name, effect, label, hint }
}

pub(crate) const KILL_SWITCH: Rule = rule(
    Block::General,
    "killSwitch",
    Effect::KillSwitch,
    "Kill switch",
    "While it is on, the agent's software signs nothing.",
);

const MEMO: &str = "Whether the agent must give a reason for each transaction.";
const COUNT: &str = "A whole number, or \"unlimited\".";

#[rustfmt::skip]
pub(crate) const RULES: [Rule; 29] = {
    use Block::{Erc4337, Evm, General, Solana, Tron};
    use Effect::{Allow, Count, Daily, Deny, Enabled, Fee, Gas, PerTx, RequireMemo, Unrestricted};
    [
        KILL_SWITCH,
        rule(General, "unrestricted", Unrestricted, "Unrestricted", "While it is on, every cap and list is ignored."),

        rule(Evm, "maxTxValueWei", PerTx, "Most at a time",
            "Like 0.1 ETH, or \"unlimited\". On a network with another coin, it is as many of that coin."),
        rule(Evm, "maxDailySpendWei", Daily, "Most in 24 hours",
            "Like 0.3 ETH, or \"unlimited\". All networks' coins are added up. Tokens and fees don't count."),
        rule(Evm, "maxDailyTxCount", Count, "Transactions in 24 hours", COUNT),
        rule(Evm, "maxTxGas", Gas, "Gas at a time", "Units of gas, like 500000, or \"unlimited\". Its price has no cap."),
        rule(Evm, "allowedChains", Allow(Entry::Chain), "Allowed networks", "Chain ids, like 1 and 8453, or \"any\", or \"none\"."),
        rule(Evm, "allowedToAddresses", Allow(Entry::Address), "Allowed addresses",
            "One a line, or \"any\", or \"none\". Listing a token lets the agent send all of it to anyone."),
        rule(Evm, "blockedToAddresses", Deny(Entry::Address), "Blocked addresses",
            "One a line, or \"none\". The agent can't call them, but could still send them tokens."),
        rule(Evm, "blockedSelectors", Deny(Entry::Selector), "Blocked functions",
            "Selectors, like 0x095ea7b3 for a token's approve, or \"none\"."),
        rule(Evm, "requireMemo", RequireMemo, "Memo required", MEMO),

        rule(Solana, "enabled", Enabled, "Enabled", "Whether the agent may sign on Solana at all."),
        rule(Solana, "maxTxLamports", PerTx, "Most at a time", "Like 0.1 SOL, with fees, or \"unlimited\"."),
        rule(Solana, "maxDailySpendLamports", Daily, "Most in 24 hours", "Like 2 SOL, with fees, or \"unlimited\"."),
        rule(Solana, "maxDailyTxCount", Count, "Transactions in 24 hours", COUNT),
        rule(Solana, "allowedPrograms", Allow(Entry::Program), "Allowed programs",
            "One a line, or \"any\", or \"none\". What these programs call in turn isn't checked."),
        rule(Solana, "blockedPrograms", Deny(Entry::Program), "Blocked programs", "One a line, or \"none\"."),
        rule(Solana, "requireMemo", RequireMemo, "Memo required", MEMO),

        rule(Tron, "enabled", Enabled, "Enabled", "Whether the agent may sign on Tron at all."),
        rule(Tron, "maxTxSun", PerTx, "Most at a time", "Like 100 TRX, or \"unlimited\"."),
        rule(Tron, "maxDailySpendSun", Daily, "Most in 24 hours", "Like 300 TRX, or \"unlimited\"."),
        rule(Tron, "maxDailyTxCount", Count, "Transactions in 24 hours", COUNT),
        rule(Tron, "maxFeeLimitSun", Fee, "Fee at a time", "Like 150 TRX, or \"unlimited\"."),
        rule(Tron, "allowedContracts", Allow(Entry::TronAddress), "Allowed addresses",
            "One a line, or \"any\", or \"none\". Listing a token lets the agent send all of it to anyone."),
        rule(Tron, "blockedContracts", Deny(Entry::TronAddress), "Blocked addresses", "One a line, or \"none\"."),
        rule(Tron, "requireMemo", RequireMemo, "Memo required", MEMO),

        rule(Erc4337, "enabled", Enabled, "Enabled",
            "Whether the agent may use sessions that smart accounts have granted it. The EVM limits apply too."),
        rule(Erc4337, "allowedAccounts", Allow(Entry::Address), "Allowed accounts", "One a line, or \"any\", or \"none\"."),
        rule(Erc4337, "allowedBundlerHosts", Allow(Entry::Host), "Allowed bundlers",
            "Host names with no https:// or path, or \"any\", or \"none\"."),
    ]
};
