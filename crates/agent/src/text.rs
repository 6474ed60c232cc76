//! Replies as text, for a terminal.

use crate::install::Installed;
use crate::limits::{Holding, Limits};
use crate::outcome::{Money, Outcome};
use crate::run::Reply;

pub(crate) fn reply(reply: &Reply) -> String {
    let lines = match reply {
        Reply::Limits(it) => limits(it),
        Reply::Verdict(it) | Reply::Outcome(it) => outcome(it),
        Reply::History(history) if history.actions.is_empty() => vec!["No actions yet.".into()],
        Reply::History(history) => Vec::from_iter(history.actions.iter().flat_map(|it| {
            let memos = it.memos.iter().map(|memo| format!("  Memo: {memo}"));
            [format!("{}  {}", it.time, it.message), format!("  Key: {}", it.key)].into_iter().chain(memos)
        })),
    };
    lines.join("\n")
}

pub(crate) fn installed(it: &Installed) -> String {
    let practice = if it.practice { " It is for practice, with no real money." } else { "" };
    let mut lines = vec![
        format!("Installed {}: the account {} on chain {}.{practice}", it.name, it.account, it.chain_id),
        format!("Its owner is {}. You can delete the ZIP.", it.owner),
    ];
    lines.extend(it.warning.clone());
    lines.extend(
        it.clients.iter().map(|it| format!("Added {} to {}. Restart that client.", it.server, it.settings)),
    );
    lines.join("\n")
}

fn limits(it: &Limits) -> Vec<String> {
    let practice = if it.practice { ", for practice" } else { "" };
    let mut lines = vec![
        format!("{} is {}{practice}. Its account is {}.", it.name, it.state, it.account),
        it.summary.clone(),
    ];
    lines.extend(it.assets.iter().map(holding));
    lines.extend(it.budgets.iter().map(|budget| format!("Of {}: {} left", budget.limit, budget.left.text)));
    for payee in &it.payees {
        let name = payee.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        lines.push(format!("Payee: {}{name}", payee.address));
    }
    lines
}

fn outcome(it: &Outcome) -> Vec<String> {
    let mut lines = vec![it.message.clone()];
    lines.extend(it.repeated.then(|| "An earlier call did this, so nothing more was paid.".into()));
    lines.extend(it.key.as_ref().map(|key| format!("Key: {key}")));
    lines.extend(it.hold.as_ref().map(|hold| format!("Hold: {}", hold.id)));
    lines.extend(it.transaction.as_ref().map(|hash| format!("Transaction: {hash}")));
    lines.extend(it.left.iter().map(holding));
    if let Some(response) = &it.response {
        let (form, cut) = (
            if response.is_base64 { ", in base64" } else { "" },
            if response.is_cut { ", cut at 1 MiB" } else { "" },
        );
        // A seller must not be able to steer the terminal.
        let body = response.body.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "");
        lines.push(format!("\nThe website's answer{form}{cut}:\n{body}"));
    }
    lines
}

fn holding(it: &Holding) -> String {
    let or = |money: &Option<Money>, otherwise: &str| {
        money.as_ref().map_or(otherwise.into(), |it| it.text.clone())
    };
    let (balance, left) = (or(&it.balance, "an unknown amount"), or(&it.left_today, "any amount"));
    format!("{}: the account holds {balance}, and the limits leave {left} today", it.symbol)
}
