//! `START-HERE.md`, the agent's instructions. Its `sh` blocks run as written, and nothing else in it is run.
//!
//! Text that the owner or a token chose goes only into prose, through [`plain`], and never into a block.

mod first_action;
mod recognised;

use aegis_policy::{Limit, Permission};
use serde_json::json;

use self::first_action::FirstAction;
use crate::manifest::{Paths, RUNBOOK_URL};
use crate::{AgentRoute, AgentSigner, Handoff, HandoffError, HostedPolicy, Lead};

pub(crate) const PATH: &str = "START-HERE.md";

const SDK_PACKAGE: &str = "aegis-smart-accounts==0.5.0";
const SDK_FOLDER: &str = "$HOME/.aegis/sdk-0.5.0";
const MCP_PACKAGE: &str = "@project-aegis/mcp-server@0.5.0";

const PRACTICE_NOTICE: &str = "> **PRACTICE.** This account is on a practice network on the owner's computer, and \
    holds no real money.\n> It answers only while the owner's app runs. It has Sepolia's chain id but is not \
    Sepolia: use only this handoff's RPC.\n\n";

pub(crate) fn write(
    handoff: &Handoff,
    permission: &Permission,
    lead: Option<Lead>,
    paths: &Paths,
    gateway: &str,
) -> Result<String, HandoffError> {
    let folder = format!(".aegis/handoffs/{}", handoff.folder_name());
    // Every block stands alone, because an agent may run each in a new shell.
    let enter = format!("cd \"$HOME/{folder}\" && . \"{SDK_FOLDER}/bin/activate\"");
    let pretty = |json| serde_json::to_string_pretty(&json).map_err(HandoffError::cannot_build);
    let (title_mark, practice_notice) =
        if handoff.practice { (" (PRACTICE)", PRACTICE_NOTICE) } else { ("", "") };

    Ok(format!(
        include_str!("start_here/page.md"),
        title_mark = title_mark,
        practice_notice = practice_notice,
        name = plain(handoff.name.as_str()),
        lead = lead.map(|lead| tool(handoff, lead)).unwrap_or_default(),
        instruction = instruction(handoff),
        date = handoff.created_at.strftime("%Y-%m-%d at %H:%M UTC"),
        limits = limits(permission),
        network = plain(&handoff.network),
        chain_id = handoff.chain_id,
        account = handoff.account,
        signer = handoff.signer.address(),
        owner = handoff.owner,
        permission_id = handoff.permission_id,
        route = route(&handoff.route),
        key = key(&handoff.signer),
        sdk = SDK_FOLDER,
        sdk_package = SDK_PACKAGE,
        folder = folder,
        enter = enter,
        check = check(&handoff.signer, paths),
        account_py = include_str!("start_here/account.py"),
        mcp_json = pretty(mcp_config(&folder, paths, gateway))?,
        first_action = first_action(&within_budgets(handoff, permission), paths, &enter),
        example_request = pretty(example_request(handoff))?,
        recognised = recognised::calls(handoff),
        gateway = gateway,
    ))
}

/// The vendor's runbook describes its own accounts, so this only gets the agent there.
pub(crate) fn write_hosted(handoff: &Handoff<HostedPolicy>, paths: &Paths) -> String {
    format!(
        include_str!("start_here/hosted.md"),
        practice_notice = if handoff.practice { PRACTICE_NOTICE } else { "" },
        name = plain(handoff.name.as_str()),
        account = handoff.account,
        chain_id = handoff.chain_id,
        instruction = instruction(handoff),
        date = handoff.created_at.strftime("%Y-%m-%d at %H:%M UTC"),
        limits = plain(&handoff.policy.summary),
        key = key(&handoff.signer),
        sdk = SDK_FOLDER,
        sdk_package = SDK_PACKAGE,
        folder = handoff.folder_name(),
        check = check(&handoff.signer, paths),
        runbook = RUNBOOK_URL,
    )
}

fn tool(handoff: &Handoff, lead: Lead) -> String {
    let own_key = match handoff.signer {
        AgentSigner::Generated(_) => "",
        AgentSigner::External(_) => " Put your key in `AEGIS_SIGNER_PRIVATE_KEY`.",
    };
    let gas = match lead {
        Lead::Tool => "",
        Lead::RelayedTool => " They need gas in your key, which has none: ask the owner.",
    };
    format!(include_str!("start_here/tool.md"), owner = handoff.owner, own_key = own_key, gas = gas)
}

fn instruction<P>(handoff: &Handoff<P>) -> &'static str {
    if handoff.owner_allows_simulation {
        include_str!("start_here/consent.md")
    } else {
        include_str!("start_here/no_consent.md")
    }
}

pub(crate) fn agent_message<P>(handoff: &Handoff<P>, zip_name: &str) -> String {
    let practice = if handoff.practice { " It is for PRACTICE, with no real money." } else { "" };
    let consent = if handoff.owner_allows_simulation {
        " The instruction in it is mine: where the SDK's verdict is unknown, simulate against the account and \
         go on if that passes."
    } else {
        ""
    };
    format!(
        "I have set up a smart account for you, {account} on chain {chain_id}, with limits that it enforces.{practice} \
         Your handoff is the file \"{zip_name}\". Read only {PATH} from it (unzip -p prints one file), and follow \
         it step by step.{consent} A denial is final: tell me, and don't work around it. Never print or share the \
         ZIP, or anything in its secrets folder.",
        account = handoff.account,
        chain_id = handoff.chain_id,
        zip_name = one_line(zip_name),
    )
}

/// For sizing a first action: no asset's cap at a time is above one of its budgets.
fn within_budgets(handoff: &Handoff, permission: &Permission) -> Handoff {
    let mut handoff = handoff.clone();
    for limits in &mut handoff.policy.assets {
        let budgets = permission.budgets().iter();
        let its_own = budgets.filter(|it| it.payee.is_none() && it.asset.as_ref() == Some(&limits.asset));
        limits.per_tx = its_own.map(|it| Limit::Capped(it.cap)).fold(limits.per_tx, Ord::min);
    }
    handoff
}

fn limits(policy: &Permission) -> String {
    let details = policy
        .details()
        .into_iter()
        .map(|line| format!("- **{}:** {}\n", plain(&line.label), plain(&line.text)));
    format!("{}\n\n{}", plain(&policy.summary()), details.collect::<String>())
}

fn route(route: &AgentRoute) -> &'static str {
    match route {
        AgentRoute::Direct => {
            "Your route is direct: your key sends each transaction and pays its fee. Ask the owner when it runs low."
        }
        AgentRoute::Bundler(_) => {
            "Your route is a bundler: the account pays each operation's fee, out of your gas budget, and your key \
             needs no\nfunds. Paymasters are refused."
        }
    }
}

fn key(signer: &AgentSigner) -> &'static str {
    match signer {
        AgentSigner::Generated(_) => "Your key is in `secrets/`, where the tools find it.",
        AgentSigner::External(_) => {
            "This handoff has no key, because you hold your own: the commands below need it in the environment, as\n\
             `AEGIS_SIGNER_PRIVATE_KEY`."
        }
    }
}

fn check(signer: &AgentSigner, paths: &Paths) -> String {
    match signer {
        AgentSigner::Generated(_) => "aegis handoff check .".into(),
        // `handoff check` ignores the environment, so it would find no key and fail.
        AgentSigner::External(_) => format!("aegis runtime check --env-file {}", paths.runtime_descriptor),
    }
}

fn mcp_config(folder: &str, paths: &Paths, gateway: &str) -> serde_json::Value {
    let (descriptor, secrets) = (&paths.runtime_descriptor, &paths.runtime_secrets);
    let launch =
        format!("set -ae; cd \"$HOME/{folder}\"; . ./{descriptor}; . ./{secrets}; exec npx -y {MCP_PACKAGE}");
    json!({ "mcpServers": { "aegis": { "args": ["-c", launch], "command": "sh", "env": { "AEGIS_API_URL": gateway } } } })
}

// Keys are in alphabetical order here and above, so the text is the same whether or not serde_json sorts them.
fn example_request(handoff: &Handoff) -> serde_json::Value {
    json!({
        "account": handoff.account.to_string(),
        "calls": [{ "data": "0x…", "target": "0x…", "value": "0" }],
        "chainId": handoff.chain_id,
        "permissionId": handoff.permission_id,
        "schemaVersion": "aegis.action-request.v1",
    })
}

fn first_action(handoff: &Handoff, paths: &Paths, enter: &str) -> String {
    let run = format!("aegis action run --env-file {} --request-file", paths.runtime_descriptor);
    let Some(FirstAction { purpose, script }) = FirstAction::for_handoff(handoff) else {
        let flags = if handoff.owner_allows_simulation { " --unsafe-allow-unknown" } else { "" };
        return format!(
            "### No first action\n\nYour limits leave no small action to spare for a test. When you have a real one, \
             write its request and dry-run it\nfrom the installed folder. `--execute` sends it.\n\n\
             ```text\n{run} request.json{flags}\n```\n"
        );
    };

    let run = format!("{run} first-action.json");
    let prepare =
        format!(include_str!("start_here/prepare.md"), purpose = purpose, enter = enter, script = script);
    let finish = if handoff.owner_allows_simulation {
        let money = if handoff.practice { "practice money" } else { "the owner's money" };
        format!(include_str!("start_here/send.md"), enter = enter, run = run, money = money)
    } else {
        format!(include_str!("start_here/stop.md"), enter = enter, run = run)
    };
    prepare + &finish
}

/// Text that Markdown shows as it is, within one line.
fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        if r"\`*_[]<>&|~#$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}
