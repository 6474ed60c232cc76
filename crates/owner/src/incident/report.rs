//! An incident report: what an agent moved and to whom, and when and how it was stopped.

use std::collections::BTreeMap;
use std::path::Path;

use aegis_chain::{ENTRY_POINT, Event, Operation};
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
        for happening in link.rpc.history(agent.account, since).await? {
            if let Event::Acted { party, spent, .. } = &happening.event {
                for &(asset, amount) in spent {
                    let sum = moved.entry((*party, asset)).or_default();
                    *sum = sum.saturating_add(amount);
                }
            }
            let what = link.event_words(&happening.event).await;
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

impl Link {
    async fn event_words(&mut self, event: &Event) -> String {
        match event {
            Event::Acted { operation, party, spent } => {
                let mut amounts = Vec::new();
                for &(asset, units) in spent {
                    amounts.push(self.amount_words(asset, units).await);
                }
                let amounts = amounts.join(" and ");
                let did = match operation {
                    Operation::Pay => format!("paid {amounts} to"),
                    Operation::Deposit => format!("deposited {amounts} for gas at"),
                    Operation::Wrap => format!("wrapped {amounts} at"),
                    Operation::Unwrap => format!("unwrapped {amounts} at"),
                    Operation::Swap => format!("swapped {amounts} at"),
                    Operation::AddLiquidity => format!("added {amounts} to a position at"),
                    Operation::Supply => format!("lent {amounts} at"),
                    Operation::Redeem => "took back a loan from".into(),
                    Operation::Approve | Operation::ManagePosition | Operation::__Invalid => "called".into(),
                };
                format!("The agent {did} {party}.")
            }
            Event::LimitsSet => "The owner set its limits.".into(),
            Event::KeySet(key) => format!("The owner set its key to {key}."),
            Event::Frozen => "STOPPED: frozen.".into(),
            Event::Unfrozen => "The owner unfroze it.".into(),
            Event::Revoked => "STOPPED: revoked for good.".into(),
            &Event::Withdrawn { asset: ENTRY_POINT, amount } => {
                format!("The owner withdrew the deposit of {}.", self.coin(amount))
            }
            &Event::Withdrawn { asset, amount } => {
                format!("The owner withdrew {}.", self.amount_words(asset, amount).await)
            }
        }
    }

    /// In base units, if the token won't say what it is.
    pub(crate) async fn amount_words(&mut self, asset: Address, units: U256) -> String {
        match self.asset(asset).await {
            Ok(asset) => asset.amount(units).to_string(),
            Err(_) => format!("{units} base units of {asset}"),
        }
    }
}

fn utc(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}
