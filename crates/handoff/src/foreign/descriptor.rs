//! The agent's public settings, which must name the same account as `handoff.json`.

use aegis_policy::Route;
use alloy_primitives::{Address, B256};

use super::container::is_relative;
use super::fields::{self, Fields, hex, is_space, positive, public_url, timestamp};
use super::manifest::Manifest;
use crate::HandoffError::{self, BadFile};

pub(super) const FILE: &str = "the runtime descriptor";

/// Wherever the installer ends a line, so that no setting hides from us in a comment.
const LINE_ENDS: [char; 10] =
    ['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];

pub(super) struct Settings {
    pub(super) route: Route,
    pub(super) api_url: Option<String>,
}

pub(super) fn check(bytes: &[u8], manifest: &Manifest) -> Result<Settings, HandoffError> {
    let mut env = parse(fields::unmarked_text(FILE, bytes)?)?;
    let facts = &manifest.facts;
    env.matching("AEGIS_AGENT_UUID", Some, Some(manifest.uuid.as_str()))?;
    env.matching("AEGIS_CHAIN_ID", positive, Some(facts.chain_id))?;
    env.matching("AEGIS_SMART_ACCOUNT_ADDRESS", hex, Some(facts.account))?;
    env.matching("AEGIS_ONCHAIN_AGENT_ID", hex, Some(facts.agent_id))?;
    env.matching("AEGIS_PERMISSION_ID", hex, Some(facts.permission_id))?;
    env.matching("AEGIS_BOT_ADDRESS", hex, Some(facts.signer))?;

    let beside = |reference| resolve(&manifest.descriptor.path, reference);
    env.matching("AEGIS_RUNTIME_SECRET_FILE", beside, Some(manifest.runtime_secrets.path.clone()))?;
    env.matching(
        "AEGIS_SIGNER_SECRET_FILE",
        beside,
        manifest.signer_secret.as_ref().map(|it| it.path.clone()),
    )?;

    env.required("AEGIS_ENTRYPOINT_ADDRESS", hex::<Address>)?;
    for field in ["AEGIS_ENFORCER_ADDRESS", "AEGIS_SPEND_RESOLVER_ADDRESS"] {
        env.optional(field, hex::<Address>)?;
    }
    for field in [
        "AEGIS_ACCOUNT_RUNTIME_CODE_HASH",
        "AEGIS_ENTRYPOINT_RUNTIME_CODE_HASH",
        "AEGIS_ENFORCER_RUNTIME_CODE_HASH",
        "AEGIS_SPEND_RESOLVER_RUNTIME_CODE_HASH",
    ] {
        env.optional(field, hex::<B256>)?;
    }
    for field in ["AEGIS_ACCOUNT_GENERATION", "AEGIS_GENERATION", "AEGIS_SIGNER_SOURCE"] {
        env.optional(field, Some)?;
    }
    env.optional("AEGIS_ENFORCEMENT_MODE", |mode| matches!(mode, "0" | "1" | "2").then_some(()))?;
    env.optional("AEGIS_RUNTIME_CREDENTIAL_EXPIRES_AT", timestamp)?;
    env.optional("AEGIS_RPC_URL", public_url)?;
    let api_url = env.optional("AEGIS_API_URL", public_url)?;
    let settings = Settings {
        route: env.required("AEGIS_ROUTE_MODE", route)?,
        api_url: api_url.map(|url| url.as_str().trim_end_matches(['/', '?', '#']).to_owned()),
    };
    env.finish().map(|()| settings)
}

pub(super) fn route(mode: &str) -> Option<Route> {
    match mode {
        "direct" => Some(Route::Direct),
        "bundler" => Some(Route::Bundler),
        _ => None,
    }
}

fn parse(text: &str) -> Result<Fields<'_>, HandoffError> {
    let lines = text.split(LINE_ENDS).map(|line| line.trim_matches(is_space));
    let pairs: Option<_> =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(assignment).collect();
    let malformed = BadFile { file: FILE, problem: "has a line that is not NAME=value" };
    Fields::new(FILE, pairs.filter(|_| !text.contains('\0')).ok_or(malformed)?)
}

fn assignment(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let value = value.trim_matches(is_space);
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value.strip_prefix(quote)?.strip_suffix(quote)?,
        _ => value,
    };
    Some((name.trim_matches(is_space).to_owned(), value))
}

/// A path from the descriptor's folder, which may go up as long as it stays in the package.
fn resolve(descriptor: &str, reference: &str) -> Option<String> {
    let mut parts: Vec<_> = descriptor.split('/').collect();
    parts.pop();
    for part in reference.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    is_relative(reference).then(|| parts.join("/"))
}
