//! Grants and sessions in plain words.

use aegis_policy::{Catalog, Limit, Line, Warning, is_well_known};
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

use crate::grant::NO_COIN;
use crate::{Gap, Grant, OtherModule, Remaining, Safety, Session, Spending, Target};

const LONG_LIFE_SECONDS: i64 = 366 * 24 * 60 * 60;

impl Grant {
    /// "Can pay anyone up to 100 USDC in all, until 30 June 2027, 00:00 UTC. Network fees…"
    pub fn sentence(&self, catalog: &Catalog) -> String {
        let mut powers = Vec::new();
        for (spending, verb) in [(Spending::Transfer, "pay anyone"), (Spending::Approve, "let anyone take")] {
            let caps = self.caps.iter().filter(|cap| cap.spending == spending);
            let caps: Vec<_> = caps.map(|cap| amount(catalog, cap.token, cap.units)).collect();
            if !caps.is_empty() {
                powers.push(format!("{verb} up to {} in all", caps.join(" and ")));
            }
        }
        if let Some(cap) = self.native_cap {
            powers.push(format!("send up to {} in all to its targets", catalog.native.amount(cap)));
        }
        let uses = self.uses.map(|uses| format!(", in {} at most", counted(uses.into(), "operation")));
        let calls = match self.calls_to_contracts().count() as u64 {
            0 => String::new(),
            count => format!(" May call {}, whose effects aren't capped.", counted(count, "other function")),
        };
        let (powers, uses, until) = (powers.join(", and "), uses.unwrap_or_default(), in_utc(self.until));
        format!("Can {powers}{uses}, until {until}.{calls} {}", fees(catalog))
    }

    /// Every limit, with every address whole.
    pub fn details(&self, catalog: &Catalog) -> Vec<Line> {
        let mut lines = vec![line("Session key", self.key.to_string())];
        for cap in &self.caps {
            let by = if cap.spending == Spending::Approve { "approvals" } else { "transfers" };
            let most = amount(catalog, cap.token, cap.units);
            lines.push(line("Cap", format!("{most} in all, by {by} to anyone (token {})", cap.token)));
        }
        let coin = match self.native_cap {
            Some(cap) => format!("{} in all, over all its targets", catalog.native.amount(cap)),
            None if self.targets.is_empty() => "None".into(),
            None => "1 wei in all, the least that can be set".into(),
        };
        lines.push(line(&format!("{} sent", catalog.native.symbol), coin));
        lines.extend(self.targets.iter().map(|target| line("Target", target.to_string())));
        lines.extend([
            line("Uses", self.uses.map_or("No limit".into(), |uses| counted(uses.into(), "operation"))),
            line("Until", in_utc(self.until)),
            line("Counting", "Caps never refill, and a call that fails still counts".into()),
            line("Network fees", "Paid by the account, with no cap".into()),
            line("Can't", "Sign messages for the account, or use a paymaster".into()),
            line("Permission id", self.permission_id().to_string()),
        ]);
        lines
    }

    /// What no cap covers.
    pub fn warnings(&self, catalog: &Catalog, now: Timestamp) -> Vec<Warning> {
        let coin = &catalog.native.symbol;
        let mut found = Vec::new();
        let mut warn = |code: &str, must_acknowledge, message| {
            found.push(Warning { code: code.into(), message, must_acknowledge });
        };
        let fees = format!(
            "The session sets its own network fee, and the account pays it. Whoever has the key can take all the \
             account's {coin} and its deposit that way. Keep no more {coin} there than you would risk."
        );
        warn("session_fees_uncapped", true, fees);
        for cap in self.caps.iter().filter(|cap| cap.spending == Spending::Approve) {
            let most = amount(catalog, cap.token, cap.units);
            let message = format!(
                "What it approves, up to {most}, can still be taken after the session ends or is revoked."
            );
            warn("session_approvals_outlive", true, message);
        }
        for target in self.calls_to_contracts() {
            let message = format!(
                "It may call {target} with any arguments. No cap covers what that contract holds for the account, \
                 or may already take from it."
            );
            warn("session_call_uncapped", true, message);
        }
        if is_well_known(self.key) {
            warn("session_key_public", true, format!("Everyone has the private key of {}.", self.key));
        }
        if self.until.as_second().saturating_sub(now.as_second()) > LONG_LIFE_SECONDS {
            warn("session_long_life", false, "This session lasts for more than a year.".into());
        }
        found
    }

    fn calls_to_contracts(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(|target| !target.is_payment())
    }
}

impl Session {
    /// "Has 60 USDC of 100 USDC left, until 30 June 2027, 00:00 UTC. Network fees…"
    pub fn sentence(&self, catalog: &Catalog, now: Timestamp) -> String {
        let gaps: String = self.gaps.iter().map(|gap| format!(" {gap}")).collect();
        match (self.is_live(now), self.safety(), self.until) {
            (false, _, Limit::Capped(until)) if until < now => format!("Ended on {}.", in_utc(until)),
            (false, ..) => "Has no uses left.".into(),
            (true, Safety::Capped, Limit::Capped(until)) => {
                let tokens = self.tokens.iter().map(|(token, it)| (*token, *it));
                let coin = self.native.cap().filter(|it| it.cap > NO_COIN).map(|it| (Address::ZERO, it));
                let left: Vec<_> =
                    tokens.chain(coin).map(|(asset, it)| remaining(catalog, asset, it)).collect();
                let left = if left.is_empty() { "nothing".into() } else { left.join(" and ") };
                let uses =
                    self.uses_left.cap().map(|uses| format!(", for {}", counted(uses, "more operation")));
                let calls =
                    self.targets.iter().any(|it| !it.is_payment() && !self.tokens.contains_key(&it.address));
                let calls =
                    if calls { " May call other functions, whose effects aren't capped." } else { "" };
                format!(
                    "Has {left} left{}, until {}.{calls} {}",
                    uses.unwrap_or_default(),
                    in_utc(until),
                    fees(catalog)
                )
            }
            (true, Safety::Unknown, _) => format!("Its limits are unknown.{gaps}"),
            (true, ..) => format!("Isn't capped.{gaps}"),
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.token_function() {
            _ if self.is_payment() => write!(formatter, "payments to {}", self.address),
            Some(function) => write!(formatter, "{function} of {}", self.address),
            None => write!(formatter, "function {} of {}", self.selector, self.address),
        }
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&match self {
            Self::UnknownSigner => "This app can't tell who signs for it.".into(),
            Self::UnknownPolicy(policy) => format!("It has a policy that this app doesn't know, {policy}."),
            Self::UnknownCall => "It may make calls that this app can't identify.".into(),
            Self::NoExpiry => "It has no expiry that this app can find.".into(),
            Self::AnyCall => "It may call any contract.".into(),
            Self::UncappedCall(target) => {
                format!("It may call {target}, with no cap that this app can find.")
            }
            Self::UncappedCoin => {
                "It may send the network's coin, with no cap that this app can find.".into()
            }
            Self::SignsMessages => "It may sign for the account, and a signature can move tokens.".into(),
            Self::UsesPaymaster => "It may use a paymaster, which can charge tokens approved to it.".into(),
        })
    }
}

impl std::fmt::Display for OtherModule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (kind, power) = match self {
            Self::Validator(_) => ("validator", "approve any operation"),
            Self::Executor(_) => ("executor", "spend from the account"),
            Self::Hook(_) => ("hook", "block your own operations"),
        };
        write!(formatter, "The {kind} {} can {power}. Revoking sessions doesn't stop it.", self.address())
    }
}

fn fees(catalog: &Catalog) -> String {
    format!("Network fees have no cap, and can take all the account's {}.", catalog.native.symbol)
}

fn amount(catalog: &Catalog, asset: Address, units: U256) -> String {
    let known = catalog.asset(asset).map(|asset| asset.amount(units).to_string());
    known.unwrap_or_else(|| format!("{units} of the smallest unit of {asset}"))
}

fn remaining(catalog: &Catalog, asset: Address, Remaining { cap, left }: Remaining) -> String {
    format!("{} of {}", amount(catalog, asset, left), amount(catalog, asset, cap))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn in_utc(time: Timestamp) -> String {
    time.strftime("%-d %B %Y, %H:%M UTC").to_string()
}

fn line(label: &str, text: String) -> Line {
    Line { label: label.into(), text }
}
