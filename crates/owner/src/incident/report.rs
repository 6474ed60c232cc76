//! An incident report: what an agent moved and to whom, and when and how it was stopped.

use std::collections::BTreeMap;
use std::path::Path;

use aegis_chain::Event;
use aegis_store::private_file::{self, Replace};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};

use crate::Owner;
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::status::state_of;

const MAX_DAYS: u32 = 366;

impl Owner {
    /// Plain text, read from the chain alone, for the last `days` days.
    pub async fn save_report(&self, agent: &str, days: u32, path: &Path, replace: bool) -> Result<()> {
        if !(1..=MAX_DAYS).contains(&days) {
            return refuse("bad_period", format!("A report covers 1 to {MAX_DAYS} days."));
        }
        let agent = self.agent(agent).await?;
        let mut link = self.link(&agent.network).await?;
        let (state, now) = (link.state(agent.account).await?, link.now().await?);
        let since = now
            .saturating_sub(SignedDuration::from_hours(24 * i64::from(days)))
            .unwrap_or(Timestamp::UNIX_EPOCH);

        let (mut timeline, mut moved) = (Vec::new(), BTreeMap::<(Address, Address), U256>::new());
        let (head, mut happenings) = (link.rpc.latest_block().await?, Vec::new());
        let first = link.rpc.first_block_since(since, head.number).await?;
        let mut logs = link.rpc.read_logs(vec![agent.account], first, head);
        while let Some((page, _)) = logs.page().await? {
            happenings.extend(page);
        }
        for happening in happenings {
            if let Event::Acted { party, spent, .. } = &happening.event {
                for &(asset, amount) in spent {
                    let sum = moved.entry((*party, asset)).or_default();
                    *sum = sum.saturating_add(amount);
                }
            }
            let what = event_words(&mut link, &happening.event).await?;
            timeline.push(format!("{}  {what}\n    in {}", utc(happening.at), happening.transaction));
        }
        let mut totals = Vec::new();
        for ((party, asset), units) in moved {
            totals.push(format!("{} to {party}", link.amount_words(asset, units).await));
        }
        let or_nothing =
            |lines: Vec<String>| if lines.is_empty() { "Nothing.".into() } else { lines.join("\n") };
        let report = format!(
            "Incident report for the agent {:?}\n\nNetwork: {} (chain {})\nAccount: {}\nOwner: {}\nAgent key: {}\nState: {}\n\
             Limits: {}\nPeriod: {} to {}\n\nWhat the agent moved\n{}\n\nWhat happened\n{}\n",
            agent.name,
            link.network.label.clone(),
            link.network.chain_id(),
            agent.account,
            agent.owner,
            state.signer,
            format!("{:?}", state_of(&state)).to_lowercase(),
            link.policy(&state.terms).await?.summary(),
            utc(since),
            utc(now),
            or_nothing(totals),
            or_nothing(timeline),
        );
        Ok(private_file::write(path, report.as_bytes(), if replace { Replace::Yes } else { Replace::No })?)
    }
}

async fn event_words(link: &mut Link, event: &Event) -> Result<String> {
    let subject = match event {
        Event::Acted { .. } => "The agent",
        Event::Frozen | Event::Revoked => "STOPPED:",
        _ => "The owner",
    };
    Ok(format!("{subject} {}.", link.deed(event).await?))
}

fn utc(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}
