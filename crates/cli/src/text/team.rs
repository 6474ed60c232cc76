//! Members, and changes of owner.

use aegis_owner_core::{MemberView, OwnerChange, OwnerNotice, Party, TeamView};

pub(crate) fn teams(teams: &[TeamView]) -> String {
    if teams.is_empty() {
        return "There are no agents yet, and so no members.".into();
    }
    teams.iter().map(team).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn owner_notices(notices: &[OwnerNotice]) -> String {
    notices.iter().map(|notice| format!("CHANGE OF OWNER: {}\n\n", notice.message)).collect()
}

fn team(team: &TeamView) -> String {
    let mut lines = vec![format!("The agents of {}, on {}", team.owner, team.network_label)];
    if let Some(problem) = &team.problem {
        lines.push(problem.message.clone());
        return lines.join("\n  ");
    }
    lines.extend(team.members.iter().map(member));
    lines.extend(team.members.is_empty().then(|| "No members.".to_owned()));
    lines.push(format!("Recovery address: {}", team.recovery.as_ref().map_or("none".into(), named)));
    lines.extend(team.change.as_ref().map(change));
    lines.join("\n  ")
}

fn member(member: &MemberView) -> String {
    let label =
        if member.this_computer { Some("this computer's guardian".into()) } else { member.label.clone() };
    let approves = member.approves.as_ref().map(|it| {
        format!(
            "approve {} at a time and {} a day ({} left today)",
            it.each.text, it.daily.text, it.left_today.text
        )
    });
    let powers: Vec<_> = member.freezes.then(|| "freeze".to_owned()).into_iter().chain(approves).collect();
    format!("{} may {}.", named(&Party { address: member.address.clone(), label }), powers.join(", and "))
}

fn change(change: &OwnerChange) -> String {
    format!(
        "CHANGE OF OWNER to {}, from {}. {} asked for it, and the new owner {}.",
        named(&change.to),
        change.ready_at,
        if change.by_recovery { "The recovery address" } else { "The owner" },
        if change.accepted { "has accepted" } else { "hasn't accepted yet" }
    )
}

fn named(Party { address, label }: &Party) -> String {
    label.as_ref().map_or_else(|| address.clone(), |label| format!("{address} ({label})"))
}
