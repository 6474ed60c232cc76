//! What each of a network's RPCs can't do, and what that costs the owner.

use std::time::Duration;

use aegis_chain::{Abilities, Block, Endpoint, Error as ChainError, LogReach, Network, Rpc};
use futures_util::future::join_all;
use jiff::{SignedDuration, SpanRound, Unit};
use tokio::time::timeout;

use crate::error::{Failure, Result};
use crate::link::{Link, agent_rpc};
use crate::{Check, Shortcoming};

const PATIENCE: Duration = Duration::from_secs(10);
/// More than a block of Ethereum's.
const NOTABLE_LAG: SignedDuration = SignedDuration::from_secs(30);
const NOTABLE_SKEW: SignedDuration = SignedDuration::from_mins(2);
const COVERED: &str = "Another RPC makes up for it.";

#[derive(Debug)]
struct Findings {
    head: Block,
    /// `None` if it was too slow, or throttled, to show them.
    skills: Option<Skills>,
}

#[derive(Clone, Copy, Debug)]
struct Skills {
    abilities: Abilities,
    logs: Option<LogReach>,
}

/// A check for each RPC that serves a chain, the right one or not, and the shortcomings of all.
pub(crate) async fn check_rpcs(network: &Network) -> (Vec<Check>, Vec<Shortcoming>) {
    let all = join_all(network.rpc_urls.iter().map(|url| examine(network.chain_id(), url))).await;
    let working: Vec<_> = all.iter().flatten().collect();
    let (mut checks, mut shortcomings) = (Vec::new(), Vec::new());
    for (url, findings) in network.rpc_urls.iter().zip(&all) {
        let name = format!("RPC {url}");
        let lacks = match findings {
            Ok(findings) => {
                let detail = format!("serves chain {}", network.chain_id());
                checks.push(Check { name: name.clone(), ok: true, detail });
                findings.lacks(&working)
            }
            Err(error @ ChainError::WrongChain { .. }) => {
                checks.push(Check { name, ok: false, detail: error.to_string() });
                continue;
            }
            Err(error) => {
                vec![("unusable", error.to_string(), "You have one RPC less to fall back on.".into())]
            }
        };
        shortcomings.extend(lacks.into_iter().map(|(code, what, cost)| Shortcoming {
            of: name.clone(),
            code: code.into(),
            what,
            cost,
        }));
    }
    (checks, shortcomings)
}

async fn examine(chain_id: u64, url: &Endpoint) -> Result<Findings, ChainError> {
    let rpc = Rpc::new(chain_id, std::slice::from_ref(url))?;
    let silent = |_| ChainError::Unreachable { host: url.to_string(), cause: "no answer in time".into() };
    let head = timeout(PATIENCE, rpc.hasty().latest_block()).await.map_err(silent)??;
    let skills = timeout(PATIENCE, async { tokio::try_join!(rpc.abilities(), rpc.log_reach()) }).await;
    let skills = skills.ok().and_then(Result::ok).map(|(abilities, logs)| Skills { abilities, logs });
    Ok(Findings { head, skills })
}

impl Findings {
    /// For each: a code, what it is, and what it costs. `all` are the RPCs that work, this one too.
    fn lacks(&self, all: &[&Self]) -> Vec<(&'static str, String, String)> {
        let mut lacks = Vec::new();
        let newest = all.iter().map(|it| it.head.at).fold(self.head.at, Ord::max);
        let lag = newest.duration_since(self.head.at);
        if lag > NOTABLE_LAG {
            let what = format!("It is {} behind the others.", roughly(lag));
            lacks.push(("behind", what, "It is passed over until it catches up.".into()));
        }
        let Some(skills) = self.skills else {
            let what = "It is slow, or is limiting requests, so it wasn't examined.".into();
            lacks.push(("busy", what, "The app may have to wait for it.".into()));
            return lacks;
        };
        let mut needs = |code, has: fn(Skills) -> bool, what: &str, cost: &str| {
            if !has(skills) {
                let covered = all.iter().any(|other| other.skills.is_some_and(has));
                lacks.push((code, what.into(), if covered { COVERED } else { cost }.into()));
            }
        };
        let gaps =
            "The activity and spending will show gaps in place of payments. Limits and stops are unaffected.";
        needs("no_logs", |it| it.logs.is_some(), "It serves no logs.", gaps);
        if let Some(LogReach { range, keeps, .. }) = skills.logs {
            needs(
                "log_range",
                |it| it.logs.is_some_and(|logs| logs.range.is_none()),
                &format!("It gives the logs of {} blocks at a time.", range.unwrap_or_default()),
                "Finding an old payment takes many requests.",
            );
            let kept = keeps
                .filter(|kept| !kept.is_zero())
                .map_or("less than a day".into(), |kept| format!("about {}", roughly(kept)));
            needs(
                "pruned",
                |it| it.logs.is_some_and(|logs| logs.keeps.is_none()),
                &format!("It keeps {kept} of history."),
                "What happens while the app is closed for longer will show as a gap.",
            );
        }
        needs(
            "no_state_overrides",
            |it| it.abilities.state_overrides,
            "It takes no state overrides.",
            "A setup in words, and the first on this network, can't be simulated. Reads take more requests.",
        );
        needs(
            "no_simulation",
            |it| it.abilities.simulation,
            "It doesn't offer eth_simulateV1.",
            "A held action shows its amount and address, but not what else it would do.",
        );
        if !skills.abilities.batches {
            lacks.push(("no_batches", "It takes no batches.".into(), "Reads take more requests.".into()));
        }
        lacks
    }
}

/// The RPC that handoffs name. It must serve the right chain; the result is what else is wrong with it.
pub(crate) async fn check_agent_rpc(network: &Network) -> Result<Option<Shortcoming>> {
    let url = agent_rpc(network)?;
    let rpc = Rpc::new(network.chain_id(), std::slice::from_ref(url))?;
    let (head, hashing) = tokio::join!(rpc.block_number(), rpc.check_hashing());
    match head.and(hashing) {
        Ok(()) => Ok(None),
        Err(ChainError::Unsuitable(_)) => Ok(Some(Shortcoming {
            of: "Agent's RPC".into(),
            code: "no_hashing".into(),
            what: format!("The agent's RPC, {url}, doesn't offer web3_sha3."),
            cost: "The agent's MCP server can't read its account there. Its aegis command and SDK work."
                .into(),
        })),
        Err(error) => Err(Failure::from(error).and("(This is the RPC that agents are given.)")),
    }
}

/// Once the chain has been asked for the time.
pub(crate) fn check_clock(link: &Link) -> Option<Shortcoming> {
    let skew = link.rpc.skew();
    let side = if skew.is_negative() { "ahead of" } else { "behind" };
    (skew.abs() > NOTABLE_SKEW).then(|| Shortcoming {
        of: "Clock".into(),
        code: "clock_skew".into(),
        what: format!("This computer's clock is {} {side} {}'s.", roughly(skew.abs()), link.network.label),
        cost: "Durations and deadlines count from the network's time. Check the clock, and if it is right, the RPC."
            .into(),
    })
}

/// As in "3 hours", to the nearest of its largest unit.
fn roughly(duration: SignedDuration) -> String {
    let units = [(Unit::Day, 86_400), (Unit::Hour, 3_600), (Unit::Minute, 60)];
    let unit =
        units.iter().find(|(_, seconds)| duration.as_secs() >= 2 * seconds).map_or(Unit::Second, |it| it.0);
    let rounding = SpanRound::new().smallest(unit).largest(unit).days_are_24_hours();
    let printer =
        jiff::fmt::friendly::SpanPrinter::new().designator(jiff::fmt::friendly::Designator::Verbose);
    let span = jiff::Span::try_from(duration).and_then(|span| span.round(rounding)).unwrap_or_default();
    printer.spacing(jiff::fmt::friendly::Spacing::BetweenUnitsAndDesignators).span_to_string(&span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_said_in_its_largest_unit() {
        let said = [45, 150, 10_790, 200_000].map(|seconds| roughly(SignedDuration::from_secs(seconds)));
        assert_eq!(said, ["45 seconds", "3 minutes", "3 hours", "2 days"]);
    }
}
