//! Views as text for a terminal.

mod agents;
mod blind;
mod care;
mod elsewhere;
mod team;
mod upgrades;

use aegis_owner_core::{
    Code, Freeze, GuardianReport, GuardianTrouble, Line, NetworkReport, NetworkView, Outcome, PolicyCheck,
    Restored, Review, StandingStop, StepReview, StepState, TripwireSettings, VerifiedHandoff, WalletAccount,
    WalletView, Warning,
};

pub(crate) use self::{agents::*, blind::*, care::*, elsewhere::*, team::*, upgrades::*};

pub(crate) fn review(review: &Review) -> String {
    let network = if review.practice { "the practice network (play money)" } else { &review.network_label };
    let place = if network.is_empty() { String::new() } else { format!(", on {network}") };
    let mut lines = vec![String::new(), format!("{}{place}", review.title)];
    if review.steps.is_empty() {
        return lines.join("\n");
    }
    lines.extend(review.safe().map(|safe| format!("Owner: {safe} (a Safe)")));
    let role = if review.safe().is_some() { "Co-signer" } else { "Owner" };
    lines.extend(review.wallet.iter().map(|wallet| format!("{role}: {} ({})", wallet.address, wallet.model)));
    for (number, step) in (1..).zip(&review.steps) {
        lines.push(String::new());
        match step.state {
            StepState::Done => lines.push(format!("{number}. {} (done)", step.title)),
            StepState::Signed => lines.push(format!("{number}. {} (signed already)", step.title)),
            StepState::Unsigned => {
                lines.push(format!("{number}. {}", step.title));
                lines.extend(step_body(step).iter().map(|line| format!("   {line}")));
            }
        }
    }
    lines.push(String::new());
    lines.extend(warnings(&review.warnings));
    lines.extend(review.wallet.iter().map(|_| {
        format!(
            "Confirmations on the wallet: {}. Network fees: at most {}.",
            review.confirmations, review.max_fee.text
        )
    }));
    lines.join("\n")
}

fn step_body(step: &StepReview) -> Vec<String> {
    let mut lines = vec![step.sentence.clone()];
    let changes = step.comparison.iter().map(|change| {
        format!(
            "{}{}: {} -> {}",
            if change.looser { "LOOSER " } else { "" },
            change.label,
            change.before,
            change.after
        )
    });
    lines.extend(section("What changes", changes.collect()));
    lines.extend(section("At worst", step.worst_case.clone()));
    lines.extend(section("Balances", labelled(&step.changes)));
    lines.extend(section("Details", labelled(&step.details)));
    if let Some(device) = &step.device {
        let shown = device.lines.iter().map(|line| format!("{}: {}", line.label, line.value));
        lines.extend(section("On the wallet", shown.chain(device.notes.iter().cloned()).collect()));
    }
    lines
}

/// `acted` is whether there was anything to do, and `None` if an order failed.
pub(crate) fn outcome(outcome: &Outcome, acted: Option<bool>) -> String {
    let mut lines: Vec<_> = outcome.transactions.iter().map(|hash| format!("Transaction {hash}")).collect();
    for handoff in &outcome.handoffs {
        lines.push(format!("Saved {}. Give it to the agent, with this message:", handoff.path.display()));
        lines.push(format!("\n{}\n", handoff.message_for_agent));
    }
    for session in &outcome.sessions {
        lines.push(format!(
            "Saved {}. Give it to the agent. Its session is {}.",
            session.path.display(),
            session.id
        ));
    }
    if !outcome.confirmed {
        lines.push(
            "Sent, but not confirmed yet. `aegis-owner resume` finishes it, and signs nothing twice.".into(),
        );
    } else if outcome.cancelled {
        lines.push("Cancelled. The rest of the order is dropped.".into());
    } else if let Some(acted) = acted {
        lines.push(if acted { "Done." } else { "There was nothing to do." }.into());
    }
    lines.join("\n")
}

pub(crate) fn policy(check: &PolicyCheck) -> String {
    let parts = [
        vec![check.summary.clone()],
        section("Details", labelled(&check.details)),
        section("At worst", check.worst_case.clone()),
        warnings(&check.warnings),
    ];
    parts.concat().join("\n")
}

pub(crate) fn networks(networks: &[NetworkView]) -> String {
    let describe = |network: &NetworkView| {
        let money = if network.real_money { "real money" } else { "test money" };
        let mut lines = vec![format!("{}: chain {}, {money}", network.name, network.chain_id)];
        lines.push(format!("RPC: {}", network.rpc_hosts.join(", ")));
        lines.push(format!(
            "Agent's RPC: {}",
            network.agent_rpc_host.as_deref().unwrap_or("not set (--agent-rpc-url)")
        ));
        lines.extend(network.bundler_host.as_ref().map(|host| format!("Bundler: {host}")));
        lines.extend(network.unsupported.clone());
        lines.join("\n  ")
    };
    networks.iter().map(describe).collect::<Vec<_>>().join("\n")
}

pub(crate) fn network_check(report: &NetworkReport) -> String {
    let checks = report.check.checks.iter();
    let checks =
        checks.map(|it| format!("{} {}: {}", if it.ok { "ok  " } else { "FAIL" }, it.name, it.detail));
    let notes = report.shortcomings.iter().map(|it| format!("note {}: {} {}", it.of, it.what, it.cost));
    checks.chain(notes).collect::<Vec<_>>().join("\n")
}

pub(crate) fn wallets(wallets: &[WalletView]) -> String {
    let lines = wallets.iter().map(|wallet| format!("{}  {}  {}", wallet.address, wallet.path, wallet.model));
    lines.collect::<Vec<_>>().join("\n")
}

pub(crate) fn wallet_accounts(accounts: &[WalletAccount]) -> String {
    let describe = |account: &WalletAccount| {
        let balance = account.balance.as_ref().map_or("balance unknown", |balance| &balance.text);
        format!(
            "{}  {:<20}  {balance}{}",
            account.address,
            account.path,
            if account.enrolled { "  (in use)" } else { "" }
        )
    };
    accounts.iter().map(describe).chain(["Choose one with --path.".into()]).collect::<Vec<_>>().join("\n")
}

pub(crate) fn guardians(guardians: &[GuardianReport]) -> String {
    if guardians.is_empty() {
        return "No network has agents yet. Name one with --network.".into();
    }
    let describe = |GuardianReport { guardian, covers, .. }: &GuardianReport| {
        let balance = guardian.balance.as_ref().map_or("an unknown amount", |balance| &balance.text);
        let mut lines =
            vec![format!("The guardian {} holds {balance} on {}.", guardian.address, guardian.network_label)];
        let covers = covers.filter(|&times| times > 1);
        lines.extend(covers.map(|times| {
            format!("That pays for stopping every agent there at up to {times} times today's fee.")
        }));
        let troubles = guardian.troubles();
        let lacks_gas =
            troubles.contains(&GuardianTrouble::Empty) || troubles.contains(&GuardianTrouble::Low);
        let reserve = guardian.reserve.as_ref().filter(|_| lacks_gas);
        lines.extend(reserve.map(|reserve| {
            format!("It should hold {} or more: run `aegis-owner guardian fund`.", reserve.text)
        }));
        lines.extend(
            troubles
                .contains(&GuardianTrouble::NotNamed)
                .then(|| "It can't freeze every agent here: run `aegis-owner guardian add`.".into()),
        );
        lines.extend(guardian.suspicion.iter().chain(&guardian.problem).cloned());
        lines.join("\n  ")
    };
    guardians.iter().map(describe).collect::<Vec<_>>().join("\n")
}

/// Each is a paragraph, to stand before the rest.
pub(crate) fn standing_stops(stops: &[StandingStop]) -> String {
    let describe = |stop: &StandingStop| {
        let whom = if stop.everyone { "every agent".into() } else { stop.agents.join(", ") };
        let why = stop.problem.as_deref().unwrap_or("The chain doesn't show it yet.");
        format!(
            "NOT STOPPED YET: {whom} on {}, asked for at {}. {why}\n  \
             `aegis-owner freeze` turns to your wallet, and `aegis-owner unfreeze` calls it off.\n\n",
            stop.network_label, stop.asked_at
        )
    };
    stops.iter().map(describe).collect()
}

pub(crate) fn stops(freeze: &Freeze) -> String {
    if freeze.found_none() {
        return "There are no agents to freeze.".into();
    }
    let mut lines = Vec::new();
    for stop in &freeze.stops {
        lines.extend(stop.agents.iter().map(|agent| {
            format!(
                "{} on {}: {}",
                agent.name,
                stop.network_label,
                if agent.stopped { "stopped" } else { "NOT CONFIRMED AS STOPPED" }
            )
        }));
        lines.extend(
            stop.problem
                .iter()
                .filter(|problem| problem.is(Code::Unconfirmed))
                .map(|problem| problem.message.clone()),
        );
    }
    for other in &freeze.others {
        lines.push(format!("{}: {}", other.name, if other.stopped { "stopped" } else { "STILL RUNNING" }));
        lines.extend(other.warnings.iter().map(|warning| format!("  Warning: {}", warning.message)));
    }
    lines.join("\n")
}

pub(crate) fn tripwires(tripwires: TripwireSettings) -> String {
    let word = |response| format!("{response:?}").to_lowercase();
    format!(
        "Tripwires: on a burst, {}; on a stray transaction, {}; on a new payee, {}; on repeated denials, {}.",
        word(tripwires.burst),
        word(tripwires.stray),
        word(tripwires.new_payee),
        word(tripwires.denials)
    )
}

pub(crate) fn restored(restored: &Restored) -> String {
    let mut text = format!("Restored. Agents: {}. Contacts: {}.", restored.agents, restored.contacts);
    if !restored.not_listed.is_empty() {
        text.push_str(&format!(" Not recovered on this computer yet: {}.", restored.not_listed.join(", ")));
    }
    text
}

pub(crate) fn verified(verified: &VerifiedHandoff) -> String {
    let agent = &verified.agent;
    format!(
        "Unchanged, and signed by {}.\nAgent: {}\nAccount: {} on chain {}",
        verified.signer, agent.name, agent.account, agent.chain_id
    )
}

fn labelled(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| format!("{}: {}", line.label, line.text)).collect()
}

fn warnings(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(|warning| format!("Warning: {}", warning.message)).collect()
}

fn section(heading: &str, lines: Vec<String>) -> Vec<String> {
    let heading = (!lines.is_empty()).then(|| heading.to_owned());
    let indented = lines.iter().flat_map(|line| line.lines()).map(|line| format!("  {line}"));
    heading.into_iter().chain(indented).collect()
}
