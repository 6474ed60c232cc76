//! A policy in plain words, and as a form.

use aegis_policy::{Limit, Line, Warning};
use serde::Serialize;
use ts_rs::TS;

use crate::entry::Entry;
use crate::rules::{Block, Effect, Rule};
use crate::setting::Setting;
use crate::{Policy, State};

/// All that the window and the command line show of a policy file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "ChainGptView")]
pub struct View {
    pub fingerprint: String,
    pub state: State,
    pub summary: String,
    /// The limits in the file. Empty if it is missing or corrupt, because then none of them applies.
    pub details: Vec<Line>,
    pub warnings: Vec<Warning>,
    /// Empty if the file can't be edited here.
    pub fields: Vec<Field>,
}

/// One field of the form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "ChainGptField")]
pub struct Field {
    /// Its place in the file, such as `solana.allowedPrograms`.
    pub key: String,
    pub block: Block,
    pub label: String,
    pub hint: String,
    pub kind: FieldKind,
    /// As the owner would type it. Sending it back changes nothing, unless it is `invalid`.
    pub value: String,
    /// Whether what the file has here needs typing again.
    pub invalid: bool,
}

/// What a field's text may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ChainGptFieldKind")]
pub enum FieldKind {
    /// `on` or `off`.
    Switch,
    /// Whole coins, or `unlimited`.
    Amount,
    /// A whole number, or `unlimited`.
    Number,
    /// An entry a line, `any`, or `none`. Blank is none.
    AllowList,
    /// An entry a line, or `none`. Blank is none.
    BlockList,
}

impl Policy {
    pub fn view(&self) -> View {
        let in_force = matches!(self.state, State::Running | State::KillSwitch);
        let applies = |rule: &Rule| match rule.effect {
            Effect::KillSwitch | Effect::Unrestricted | Effect::Enabled => in_force,
            _ => in_force && self.is_enabled(rule.block) && !self.is_unrestricted(),
        };
        let details = self.settings.iter().filter(|(rule, _)| applies(rule));
        View {
            fingerprint: self.fingerprint(),
            state: self.state,
            summary: self.summary(),
            details: details.map(|(rule, it)| Line { label: rule.title(), text: it.words(rule) }).collect(),
            warnings: self.warnings(),
            fields: self.settings.iter().map(|(rule, setting)| field(rule, setting)).collect(),
        }
    }

    /// What the agent can do now.
    pub fn summary(&self) -> String {
        match self.state {
            State::KillSwitch => "Signs nothing, because the kill switch is on.".into(),
            State::Corrupt => format!("Signs nothing, because {}.", self.problem),
            State::Missing => {
                "There is no policy file, so the agent will write ChainGPT's default one, which lets it spend.".into()
            }
            State::Running => {
                let enabled = Block::SIGNING.into_iter().filter(|block| self.is_enabled(*block));
                enabled.map(|block| self.sentence(block)).collect::<Vec<_>>().join(" ")
            }
        }
    }

    fn sentence(&self, block: Block) -> String {
        let place = match block {
            Block::Erc4337 => "Through smart accounts".into(),
            _ => format!("On {}", block.name()),
        };
        let invalid = self.in_block(block).find(|(_, setting)| matches!(setting, Setting::Invalid(_)));
        if self.is_unrestricted() {
            format!("{place}, can sign anything, with no limit.")
        } else if self.allows_nothing(block) {
            format!("{place}, can sign nothing.")
        } else if let Some((rule, _)) = invalid {
            format!("{place}, its limits are unclear, because {} is not valid.", rule.key())
        } else if block == Block::Erc4337 {
            let (accounts, bundlers) =
                (self.allowed(block, Entry::Address, "account"), self.allowed(block, Entry::Host, "bundler"));
            format!("{place}, can use sessions on {accounts}, by way of {bundlers}, within the EVM limits.")
        } else {
            format!("{place}, can send {}, {}.", self.amounts(block), self.destinations(block))
        }
    }

    fn amounts(&self, block: Block) -> String {
        let coin = block.coin();
        let cap = |effect| {
            self.in_block(block).find_map(|(rule, setting)| match setting {
                Setting::Cap(Limit::Capped(cap)) if rule.effect == effect => Some(coin.amount(*cap)),
                _ => None,
            })
        };
        match (cap(Effect::PerTx), cap(Effect::Daily)) {
            (Some(each), Some(daily)) => format!("up to {each} at a time and {daily} in 24 hours"),
            (Some(each), None) => format!("up to {each} at a time, with no daily cap"),
            (None, Some(daily)) => format!("up to {daily} in 24 hours"),
            (None, None) => format!("any amount of {}", coin.symbol),
        }
    }

    fn destinations(&self, block: Block) -> String {
        match block {
            Block::Solana => format!("through {}", self.allowed(block, Entry::Program, "program")),
            Block::Tron => format!("to {}", self.allowed(block, Entry::TronAddress, "address")),
            _ => {
                let networks = self.allowed(block, Entry::Chain, "network");
                format!("to {} on {networks}", self.allowed(block, Entry::Address, "address"))
            }
        }
    }

    fn allowed(&self, block: Block, kind: Entry, noun: &str) -> String {
        match self.in_block(block).find(|(rule, _)| rule.effect == Effect::Allow(kind)) {
            Some((_, Setting::List(entries))) if entries.len() == 1 => format!("1 {noun}"),
            Some((_, Setting::List(entries))) => {
                format!("{} {noun}{}", entries.len(), if noun.ends_with('s') { "es" } else { "s" })
            }
            _ => format!("any {noun}"),
        }
    }
}

fn field(rule: &Rule, setting: &Setting) -> Field {
    Field {
        key: rule.key(),
        block: rule.block,
        label: rule.label.into(),
        hint: rule.hint.into(),
        kind: match rule.effect {
            Effect::KillSwitch | Effect::Unrestricted | Effect::RequireMemo | Effect::Enabled => {
                FieldKind::Switch
            }
            Effect::PerTx | Effect::Daily | Effect::Fee => FieldKind::Amount,
            Effect::Gas | Effect::Count => FieldKind::Number,
            Effect::Allow(_) => FieldKind::AllowList,
            Effect::Deny(_) => FieldKind::BlockList,
        },
        value: setting.text(rule),
        invalid: matches!(setting, Setting::Invalid(_)),
    }
}
