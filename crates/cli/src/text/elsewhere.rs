//! Agents on other systems as text.

use aegis_owner_core::{AgentKind, AgentState, AgentView, Elsewhere, PolicyFileView};

use super::{holding, labelled, section, warnings};

pub(super) fn other_agent(agent: &AgentView, elsewhere: &Elsewhere) -> String {
    let state = match (agent.kind, agent.state) {
        (AgentKind::Nexus, AgentState::Revoked) => "no session".into(),
        (_, state) => format!("{state:?}").to_lowercase(),
    };
    let kind = match agent.kind {
        AgentKind::Hosted => format!("hosted Aegis, on {}", agent.network_label),
        AgentKind::Nexus => format!("Smart Sessions, on {}", agent.network_label),
        _ => "ChainGPT".into(),
    };
    let mut lines = vec![format!("{}: {state} ({kind})", agent.name)];
    lines.extend(agent.problem.clone());
    lines.extend(agent.problem.as_ref().and(agent.read_at.as_ref()).map(|at| format!("Last read at {at}:")));
    lines.extend(agent.summary.clone());
    lines.extend((!agent.account.is_empty()).then(|| format!("Account: {}", agent.account)));
    lines.extend(elsewhere.file.iter().map(|path| format!("File: {}", path.display())));
    lines.extend(agent.assets.iter().map(holding));
    lines.extend(elsewhere.deposit.iter().map(|deposit| format!("Deposit: {}", deposit.text)));
    lines.extend(
        elsewhere.sessions.iter().map(|session| format!("Session {}: {}", session.id, session.summary)),
    );
    lines.extend(warnings(&elsewhere.warnings));
    lines.extend(section("What it can't do", elsewhere.cannot.clone()));
    lines.extend((!agent.note.is_empty()).then(|| format!("Note: {}", agent.note.replace('\n', " "))));
    lines.join("\n  ")
}

pub(crate) fn policy_file(file: &PolicyFileView) -> String {
    let fields = file
        .fields
        .iter()
        .map(|it| format!("{}={}\n    {}. {}", it.key, it.value.replace('\n', ","), it.label, it.hint));
    let parts = [
        vec![file.summary.clone()],
        section("In force", labelled(&file.details)),
        section("Fields", fields.collect()),
        warnings(&file.warnings),
    ];
    parts.concat().join("\n")
}
