//! An incident report: what an agent moved and to whom, and when and how it was stopped.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use aegis_codes::Code;
use aegis_policy::Amount;
use aegis_store::journal::{ActivityKind, ActivityQuery, ActivityRecord};
use aegis_store::private_file;
use jiff::{SignedDuration, Timestamp};

use crate::agent::Agent;
use crate::books::{Books, Effort};
use crate::error::{Result, refuse};
use crate::networks::Networks;
use crate::part::part;
use crate::readings::state_of;
use crate::records::Records;
use crate::request::replacing;
use crate::{HistoryGap, Session};

const MAX_DAYS: u32 = 366;
/// In an incident, a report with a gap in its older part is worth more than none for an hour.
const READS_FOR: Duration = Duration::from_secs(60);

part! {
    Reports { records: Records, networks: Networks, books: Books }
}

impl Reports {
    pub(crate) async fn save_report(&self, agent: &str, days: u32, path: &Path, replace: bool) -> Result<()> {
        self.write_report(agent, days, path, replace, None).await.map(drop)
    }

    pub(crate) async fn write_report(
        &self,
        agent: &str,
        days: u32,
        path: &Path,
        replace: bool,
        session: Option<&Session>,
    ) -> Result<Vec<HistoryGap>> {
        if !(1..=MAX_DAYS).contains(&days) {
            return refuse(Code::BadPeriod, format!("A report covers 1 to {MAX_DAYS} days."));
        }
        let agent = self.records.own_agent(agent).await?;
        let mut link = self.networks.link_to(&agent).await?;
        let (state, now) = (link.state(agent.account).await?, link.now().await?);
        let since = now
            .saturating_sub(SignedDuration::from_hours(24 * i64::from(days)))
            .unwrap_or(Timestamp::UNIX_EPOCH);

        let reading =
            self.books.index(Some(&agent.name), Effort { is_asked: true, limit: Some(READS_FOR), session });
        let failure = match session {
            Some(session) => session.unless_cancelled(reading).await.err(),
            None => Box::pin(reading).await.err(),
        };
        let gaps = self.books.gaps_between(Some(&agent.name), since.as_second(), i64::MAX).await?;
        let mut caveats: Vec<_> = gaps.iter().map(HistoryGap::to_string).collect();
        caveats.extend(
            failure.map(|error| format!("The latest may be missing, as reading ended early: {error}")),
        );

        let rows = self.logged_since(&agent, since).await?;
        let recaps = self.books.last_day(Some(&agent.name)).await?;
        let last_day: String = recaps.iter().map(|recap| format!("{recap}\n\n")).collect();
        let mut lifetime = Vec::new();
        for (&asset, usage) in &state.usage {
            lifetime.push(link.amount_words(asset, usage.total).await);
        }
        let (nothing, warning) = match caveats.join("\n") {
            caveats if caveats.is_empty() => ("Nothing.", String::new()),
            caveats => ("Nothing that could be read.", format!("THIS REPORT IS INCOMPLETE\n{caveats}\n\n")),
        };
        let or_nothing =
            |lines: Vec<String>| if lines.is_empty() { nothing.into() } else { lines.join("\n") };
        let report = format!(
            "Incident report for the agent {:?}\n\nNetwork: {} (chain {})\nAccount: {}\nOwner: {}\nAgent key: {}\nState: {}\n\
             Limits: {}\nSpent in its life, by the account's own count: {}\nPeriod: {} to {}\n\n\
             {warning}{last_day}What the agent moved\n{}\n\nWhat happened\n{}\n",
            agent.name,
            link.network.label.clone(),
            link.network.chain_id(),
            agent.account,
            agent.owner,
            state.signer,
            format!("{:?}", state_of(&state)).to_lowercase(),
            link.policy(&state.terms).await?.summary(),
            lifetime.join(", "),
            utc(since),
            utc(now),
            or_nothing(moved(&rows)),
            or_nothing(rows.iter().map(entry).collect()),
        );
        private_file::write(path, report.as_bytes(), replacing(replace))?;
        Ok(gaps)
    }

    /// The rows that came from the chain's logs, oldest first.
    async fn logged_since(&self, agent: &Agent, since: Timestamp) -> Result<Vec<ActivityRecord>> {
        let query = ActivityQuery { agent: Some(agent.id), since: Some(since), ..ActivityQuery::default() };
        let rows = self.records.all_activity(query).await?.into_iter().map(|(_, row)| row);
        Ok(rows.filter(|row| row.block.is_some()).collect())
    }
}

/// A line for each party and asset.
fn moved(rows: &[ActivityRecord]) -> Vec<String> {
    let mut sums = BTreeMap::<_, Amount>::new();
    for row in rows.iter().filter(|row| row.kind == ActivityKind::Action) {
        for amount in &row.amounts {
            sums.entry((row.party.unwrap_or_default(), amount.asset.address))
                .and_modify(|sum| sum.units = sum.units.saturating_add(amount.units))
                .or_insert_with(|| amount.clone());
        }
    }
    sums.into_iter().map(|((party, _), sum)| format!("{sum} to {party}")).collect()
}

fn entry(row: &ActivityRecord) -> String {
    let subject = match (row.kind, row.what.as_str()) {
        (ActivityKind::Action, _) => "The agent",
        (_, "freeze" | "revoke") => "STOPPED:",
        _ => "The owner",
    };
    let mut letters = row.text.chars();
    let deed: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
    let party = row.party.map(|party| format!(" {party}")).unwrap_or_default();
    format!("{}  {subject} {deed}{party}.\n    in {}", utc(row.at), row.transaction.unwrap_or_default())
}

fn utc(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}
