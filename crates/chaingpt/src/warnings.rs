//! What a policy file leaves open.

use aegis_policy::{Limit, Warning};

use crate::rules::{Block, Effect, RULES};
use crate::setting::{Setting, shown};
use crate::{Policy, State};

/// Known to the agent's software, though they limit nothing.
const OTHER_KEYS: [&str; 6] = ["version", "notes", "updatedAt", "solana", "tron", "erc4337"];
const MAX_KEYS_NAMED: usize = 5;

impl Policy {
    /// The kill switch hides none of them, because they hold again as soon as it is off.
    pub(crate) fn warnings(&self) -> Vec<Warning> {
        let mut found = vec![note(
            "not_on_chain",
            "These limits are enforced by the agent's software, and not by the chain. Whoever has the agent's key, \
             or can write to this file, can ignore them. The kill switch takes back no token approval or signed \
             transaction.",
        )];
        match self.state {
            State::Missing => return found,
            State::Corrupt => {
                let message =
                    "The agent is stopped only by accident. Whoever mends the file may start it again.";
                found.push(note("corrupt", message));
                return found;
            }
            State::Running | State::KillSwitch => {}
        }
        if self.is_unrestricted() {
            found.push(risk(
                "unrestricted",
                "\"Unrestricted\" is on, so every cap and list in the file is ignored.",
            ));
        } else {
            found.extend(self.gaps());
        }
        if self.is_enabled(Block::Erc4337) {
            found.push(note(
                "sessions_outlive_stop",
                "Sessions that smart accounts have granted to the agent's key stay valid while the kill switch is \
                 on. Revoke them on the chain.",
            ));
        }
        found.extend(self.unknown_keys());
        found
    }

    fn gaps(&self) -> Vec<Warning> {
        let open = |block| self.is_enabled(block) && !self.allows_nothing(block);
        let mut found = Vec::new();
        for (rule, setting) in self.settings.iter().filter(|(rule, _)| open(rule.block)) {
            let title = rule.title();
            found.push(match (rule.effect, setting) {
                (_, Setting::Invalid(_)) => risk(
                    "invalid_field",
                    format!(
                        "{} is not valid, so the agent may ignore it or refuse everything. Type it again.",
                        rule.key()
                    ),
                ),
                (effect, Setting::Cap(Limit::Unlimited)) => Warning {
                    must_acknowledge: matches!(effect, Effect::PerTx | Effect::Daily),
                    ..note("uncapped", format!("There is no cap on \"{title}\"."))
                },
                (_, Setting::Any) => {
                    note("unlisted", format!("There is no list of \"{title}\", so any will do."))
                }
                _ => continue,
            });
        }
        if Block::SIGNING.into_iter().any(open) {
            found.push(note(
                "tokens_uncapped",
                "The caps count only each network's own coin. Tokens that the agent can reach, such as USDC, have \
                 no cap.",
            ));
        }
        found
    }

    fn unknown_keys(&self) -> Option<Warning> {
        let document = self.document.as_ref()?;
        let unknown = Block::SIGNING.into_iter().map(Block::object).flat_map(|object| {
            let known = move |key: &str| {
                RULES.iter().any(|rule| rule.block.object() == object && rule.name == key)
                    || (object.is_none() && OTHER_KEYS.contains(&key))
            };
            let keys = document.keys(object).into_iter().filter(move |key| !known(key));
            keys.map(move |key| object.map_or(shown(&key), |object| format!("{object}.{}", shown(&key))))
        });
        let names = unknown.take(MAX_KEYS_NAMED).collect::<Vec<_>>().join(", ");
        let message = format!(
            "Fields that Aegis Owner doesn't know are kept, but a misspelled one limits nothing: {names}."
        );
        (!names.is_empty()).then(|| note("unknown_fields", message))
    }
}

fn note(code: &str, message: impl Into<String>) -> Warning {
    Warning { code: code.into(), message: message.into(), must_acknowledge: false }
}

fn risk(code: &str, message: impl Into<String>) -> Warning {
    Warning { must_acknowledge: true, ..note(code, message) }
}
