//! Agents as text.

use aegis_owner_core::{
    AgentState, AgentStatus, AgentView, BudgetView, GasMoney, GuardianReport, Holding, Money, OpenOrder,
    TripwireSettings, WatchState,
};

use super::{guardians, tripwires};

pub(crate) fn status(
    agents: &[AgentStatus],
    watched: &[WatchState],
    unfinished: &[OpenOrder],
    all_guardians: &[GuardianReport],
) -> String {
    let wires =
        |name: &str| watched.iter().find(|it| it.agent == name).map(|it| it.tripwires).unwrap_or_default();
    let mut blocks: Vec<_> = agents.iter().map(|view| agent(view, wires(&view.name))).collect();
    if blocks.is_empty() {
        blocks.push("No agents yet. `aegis-owner setup --help` shows how to add one.".into());
    }
    blocks.extend(
        unfinished.iter().map(|order| format!("Unfinished: {}. Run `aegis-owner resume`.", order.title)),
    );
    blocks.extend((!all_guardians.is_empty()).then(|| guardians(all_guardians)));
    blocks.join("\n\n")
}

fn agent(agent: &AgentStatus, wires: TripwireSettings) -> String {
    let state = format!("{:?}", agent.state).to_lowercase();
    if let Some(elsewhere) = &agent.elsewhere {
        let lines = [super::other_agent(agent, elsewhere)].into_iter().chain(watching(agent, wires));
        return lines.collect::<Vec<_>>().join("\n  ");
    }
    let mut lines = vec![format!("{}: {state}, on {}", agent.name, agent.network_label)];
    lines.extend(agent.problem.clone());
    if let (Some(_), Some(at)) = (&agent.problem, &agent.read_at) {
        lines.push(format!("Last read at {at}. Its limits were then:"));
    }
    lines.extend(agent.summary.clone());
    let number = agent.number.map(|number| format!(" (number {number})"));
    lines.push(format!("Account: {}{}", agent.account, number.unwrap_or_default()));
    lines.push(format!("Agent key: {}", agent.signer));
    lines.extend(agent.assets.iter().map(|it| holding(&beside_budgets(it, &agent.budgets))));
    lines.extend(agent.budgets.iter().filter_map(budget));
    lines.extend(agent.gas.iter().flat_map(|it| gas(it, agent.state, agent.gas_is_stranded())));
    if let Some(known) = &agent.last_known {
        lines.push(format!("It was then {}:", format!("{:?}", known.state).to_lowercase()));
        lines.extend(
            known
                .assets
                .iter()
                .map(holding)
                .chain(gas(&known.gas, known.state, agent.gas_is_stranded()))
                .map(|line| format!("  {line}")),
        );
    }
    lines.extend(upkeep(agent));
    lines.extend(watching(agent, wires));
    lines.extend((!agent.note.is_empty()).then(|| format!("Note: {}", agent.note.replace('\n', " "))));
    lines.join("\n  ")
}

fn watching(agent: &AgentView, wires: TripwireSettings) -> impl Iterator<Item = String> {
    let unwatched = |since| format!("Unwatched since {since}: open the app, or run `aegis-owner watch`.");
    let wires = (wires != TripwireSettings::default()).then(|| tripwires(wires));
    wires.into_iter().chain(agent.unwatched_since.as_ref().map(unwatched))
}

/// Where a budget binds, its own line says what is left.
fn beside_budgets(holding: &Holding, budgets: &[BudgetView]) -> Holding {
    let counts_it =
        |budget: &&BudgetView| budget.asset.as_ref().is_none_or(|asset| *asset == holding.address);
    let is_bound = budgets.iter().filter(counts_it).any(|budget| budget.binds && budget.payee.is_none());
    let mut holding = holding.clone();
    if let Some(quota) = &mut holding.quota {
        // An asset that has a daily cap of its own may be bound by that instead.
        quota.left_today.take_if(|_| is_bound && quota.max_daily.is_none());
    }
    holding
}

/// A limit on one transaction has no remainder.
fn budget(budget: &BudgetView) -> Option<String> {
    let BudgetView { text, spent, left, .. } = budget;
    let binds = if budget.binds { ". This limit binds." } else { "" };
    Some(format!(
        "Of {text}: {} spent, {} left until {}{binds}",
        spent.text,
        left.text,
        budget.resets_at.as_ref()?
    ))
}

pub(super) fn holding(holding: &Holding) -> String {
    let balance = holding
        .balance
        .as_ref()
        .map_or_else(|| format!("an unknown amount of {}", holding.symbol), |it| it.text.clone());
    let Some(quota) = &holding.quota else {
        return format!(
            "Holds {balance}{}",
            if holding.spendable { "" } else { ", which the agent can't spend" }
        );
    };
    let left =
        |money: &Option<Money>, when: &str| money.as_ref().map(|money| format!("{} left {when}", money.text));
    let count = quota.transactions_left_today.map(|count| format!("{count} transactions left today"));
    let spent = Some(format!("{} spent today", quota.spent_today.text));
    let figures = [spent, left(&quota.left_today, "today"), count, left(&quota.left_in_total, "in all")];
    format!("Holds {balance}: {}", figures.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn gas(gas: &GasMoney, state: AgentState, is_stranded: bool) -> Vec<String> {
    let budget = gas.budget_left.as_ref().map(|left| format!(", {} left of the gas budget", left.text));
    let (key, deposit, account) = (&gas.agent_key.text, &gas.deposit.text, &gas.account.text);
    let mut lines = vec![format!(
        "Gas: {key} on the agent key, {deposit} in the deposit, {account} in the account{}",
        budget.unwrap_or_default()
    )];
    let advice = if gas.low { ". That is low: run `aegis-owner top-up`." } else { "" };
    lines.extend(
        gas.operations_left
            .filter(|_| state != AgentState::Revoked)
            .map(|left| format!("Payments that its gas is good for: about {left}{advice}")),
    );
    let lost = |held: bool| if held { "" } else { ", which this computer doesn't hold" };
    lines.extend(is_stranded.then(|| format!("{key} stays on the agent key{}", lost(false))));
    lines.extend(
        gas.old_keys
            .iter()
            .map(|old| format!("{} stays on the old key {}{}", old.gas.text, old.address, lost(old.held))),
    );
    lines
}

fn upkeep(agent: &AgentView) -> Vec<String> {
    let connection = &agent.connection;
    let mut lines = Vec::new();
    lines.extend(agent.expires_soon.then(|| "It expires soon: run `aegis-owner renew`.".into()));
    lines.extend(agent.list.as_ref().map(|list| match list.current {
        Some(false) => {
            format!("Its recipients differ from the list {}: `aegis-owner lists set` mends that.", list.name)
        }
        _ => format!("Follows the list {}", list.name),
    }));
    lines.extend(connection.since.as_ref().map(|since| format!("Connected since {since}")));
    lines.extend(
        connection
            .leftover_handoffs
            .iter()
            .map(|path| format!("Its handoff is still at {path}: run `aegis-owner delete-handoff`.")),
    );
    lines.extend(connection.tunnel.as_ref().map(|tunnel| format!("To let it reach the gateway: {tunnel}")));
    lines
}
