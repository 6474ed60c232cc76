//! Activity, holds, checks and lists as text.

use aegis_owner_core::{
    ActivityEntry, ActivityKind, ActivityReport, Diagnosis, Health, HistoryGap, HoldStatus, Party,
    RecipientList, Spending,
};

pub(crate) fn activity(page: &ActivityReport, is_whole: bool) -> String {
    let mut lines = Vec::new();
    for ActivityEntry { row, memo, .. } in &page.rows {
        let who = match row.kind {
            ActivityKind::Action => "agent",
            ActivityKind::Order => "owner",
            ActivityKind::Denial => "denial",
        };
        // A denial's sentence is whole.
        let whom = row
            .party
            .as_ref()
            .filter(|_| row.kind != ActivityKind::Denial)
            .map(|it| format!(" {}", party(it)));
        let subject = row.agent.as_ref().unwrap_or(&row.network);
        lines.push(format!("{}  {who:6}  {subject}: {}{}", row.time, row.text, whom.unwrap_or_default()));
        lines.extend(memo.as_deref().map(agents_words));
        lines.extend(row.link.as_ref().or(row.transaction.as_ref()).map(|link| format!("  {link}")));
    }
    lines.extend(page.next.as_ref().map(|next| format!("For older rows, add --before {next}")));
    or(lines, if is_whole { "No activity matches." } else { "Nothing that has been read matches." })
}

pub(crate) fn spending(assets: &[Spending], is_whole: bool) -> String {
    let mut lines = Vec::new();
    for asset in assets {
        lines.push(format!(
            "{} {}",
            asset.total.text,
            if is_whole { "in all" } else { "in what has been read" }
        ));
        let days = asset.days.iter().filter(|day| day.spent.units != "0");
        lines.extend(days.map(|day| format!("  {}  {}", day.date, day.spent.text)));
    }
    or(
        lines,
        if is_whole { "It spent nothing in that time." } else { "No spending has been read for that time." },
    )
}

/// Those with the same cause share its explanation.
pub(crate) fn gaps(gaps: &[HistoryGap]) -> String {
    let (mut gaps, mut lines): (Vec<_>, _) = (gaps.iter().collect(), Vec::new());
    gaps.sort_by_key(|&gap| (&gap.network, &gap.why));
    for group in gaps.chunk_by(|a, b| (&a.network, &a.why) == (&b.network, &b.why)) {
        let Some(HistoryGap { network, why, remedy, .. }) = group.first() else { continue };
        lines.push(format!("The history on {network} is incomplete. {why}"));
        lines.extend(group.iter().map(|gap| format!("  {}, {}. {}", gap.agent, gap.period(), gap.what)));
        lines.push(format!("  {remedy}"));
    }
    lines.join("\n")
}

pub(crate) fn holds(holds: &[HoldStatus]) -> String {
    let mut lines = Vec::new();
    for HoldStatus { view: hold, memo, adds_payee, .. } in holds {
        let whom = party(&Party { address: hold.to.clone(), label: hold.to_label.clone() });
        let wish = if *adds_payee {
            "to be allowed to pay".into()
        } else {
            format!("to spend {} with", hold.amount.text)
        };
        lines.push(format!("{}  {} wants {wish} {whom}", hold.id, hold.agent));
        lines.extend(memo.as_deref().map(agents_words));
        lines.extend(hold.effects.iter().map(|effect| format!("  Simulated: {effect}")));
        lines.extend(hold.warning.as_ref().map(|warning| format!("  Warning: {warning}")));
    }
    or(lines, "Nothing waits for you.")
}

pub(crate) fn diagnosis(diagnosis: &Diagnosis) -> String {
    let mut lines = Vec::new();
    for check in &diagnosis.checks {
        let mark = match check.status {
            Health::Pass => "ok  ",
            Health::Warn => "warn",
            Health::Fail => "FAIL",
        };
        lines.push(format!("{mark} {}: {}", check.code, check.message));
        lines.extend(check.remedy.as_ref().map(|remedy| format!("     {remedy}")));
    }
    lines.join("\n")
}

pub(crate) fn lists(lists: &[RecipientList]) -> String {
    let mut lines = Vec::new();
    for list in lists {
        let agents = if list.agents.is_empty() { "no agent".into() } else { list.agents.join(", ") };
        lines.push(format!("{}, followed by {agents}", list.name));
        lines.extend(list.recipients.iter().map(|recipient| format!("  {}", party(recipient))));
    }
    or(lines, "No lists yet. `aegis-owner lists set --help` shows how to make one.")
}

fn agents_words(memo: &str) -> String {
    format!("  The agent says: {memo}")
}

fn party(Party { address, label }: &Party) -> String {
    label.as_ref().map_or_else(|| address.clone(), |label| format!("{label} ({address})"))
}

fn or(lines: Vec<String>, when_empty: &str) -> String {
    if lines.is_empty() { when_empty.into() } else { lines.join("\n") }
}
