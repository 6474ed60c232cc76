//! Adding an agent to an MCP client's settings, and leaving the rest of them as they are.

use std::path::{Path, PathBuf};

use aegis_codes::Code;
use aegis_handoff::VerifiedAgent;
use aegis_store::private_file::{self, FileError, Replace};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::error::{Error, Result};

/// Claude Code keeps its history in the same file.
const MAX_SETTINGS_BYTES: u64 = 256 * 1024 * 1024;
const SKILL: &str = include_str!("../SKILL.md");

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
}

/// How a client starts one agent's server. It holds no secret.
#[derive(Debug, Serialize)]
pub(crate) struct Server {
    pub(crate) command: String,
    pub(crate) args: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Connected {
    client: Client,
    pub(crate) settings: String,
    /// Its name there.
    pub(crate) server: String,
}

/// Keys in their order, with values exactly as they were written.
type Object = IndexMap<String, Box<RawValue>>;

impl Client {
    pub(crate) fn connect(self, agent: &VerifiedAgent, server: &Server) -> Result<Connected> {
        let no_home = || Error::new(Code::DataDirUnknown, "This system names no home folder.");
        let (path, skills) = self.places().ok_or_else(no_home)?;
        // Settings are often a link into a folder of dotfiles.
        let path = path.canonicalize().unwrap_or(path);
        let before = match private_file::read(&path, MAX_SETTINGS_BYTES) {
            Err(FileError::NotFound(_)) => Vec::new(),
            bytes => bytes?,
        };
        let unreadable = |why: String| {
            Error::new(
                Code::BadClientSettings,
                format!("{} was left as it is, because {why}.", path.display()),
            )
        };
        let text = str::from_utf8(&before).map_err(|_| unreadable("it isn't UTF-8 text".into()))?;
        let text = text.trim_start_matches('\u{feff}');
        let with_server = if self == Self::Codex { with_toml_server } else { with_json_server };
        let (name, after) = with_server(text, agent, server).map_err(unreadable)?;
        if after.as_bytes() != before {
            if !before.is_empty() {
                write(&path.with_added_extension("before-aegis"), &before)?;
            }
            write(&path, after.as_bytes())?;
        }
        if let Some(skills) = skills {
            write(&skills.join("aegis-agent/SKILL.md"), SKILL.as_bytes())?;
        }
        Ok(Connected { client: self, settings: path.to_string_lossy().into(), server: name })
    }

    /// Its settings, and its folder of skills.
    fn places(self) -> Option<(PathBuf, Option<PathBuf>)> {
        let (home, chosen) =
            (dirs::home_dir()?, |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from));
        Some(match (self, chosen("CLAUDE_CONFIG_DIR")) {
            (Self::ClaudeCode, Some(folder)) => (folder.join(".claude.json"), Some(folder.join("skills"))),
            (Self::ClaudeCode, None) => (home.join(".claude.json"), Some(home.join(".claude/skills"))),
            (Self::ClaudeDesktop, _) => (dirs::config_dir()?.join("Claude/claude_desktop_config.json"), None),
            (Self::Cursor, _) => (home.join(".cursor/mcp.json"), Some(home.join(".cursor/skills"))),
            (Self::Codex, _) => {
                let folder = chosen("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
                (folder.join("config.toml"), Some(home.join(".agents/skills")))
            }
        })
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(private_file::create_dir).transpose()?;
    Ok(private_file::write(path, bytes, Replace::Yes)?)
}

/// The entry that this agent has already, or else a name that no other server has. `entries` has each one's text.
fn name_among(entries: &[(String, String)], agent: &VerifiedAgent) -> String {
    let id = agent.uuid.to_string();
    if let Some((name, _)) = entries.iter().find(|(_, text)| text.contains(&id) && text.contains("--agent")) {
        return name.clone();
    }
    let lowered = agent.name.as_str().to_ascii_lowercase();
    let words = lowered.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = format!("{:.26}", Vec::from_iter(["aegis"].into_iter().chain(words)).join("-"));
    // The vendor's server goes by the bare word.
    let is_taken = name == "aegis" || entries.iter().any(|(other, _)| *other == name);
    if is_taken { format!("{name}-{id:.8}") } else { name }
}

fn with_json_server(text: &str, agent: &VerifiedAgent, server: &Server) -> Result<(String, String), String> {
    // serde's own message can quote the file, which holds other servers' secrets.
    let wrong =
        |error: serde_json::Error| format!("it isn't plain JSON of the usual shape (line {})", error.line());
    let object = |text: &str| {
        if text.trim().is_empty() {
            Ok(Object::new())
        } else {
            serde_json::from_str::<Object>(text).map_err(wrong)
        }
    };
    let inner = |outer: &Object, key: &str| object(outer.get(key).map_or("", |it| it.get()));
    let indented = |object: &Object, depth: usize| {
        let entries = object
            .iter()
            .map(|(key, it)| format!("\n{}{}: {it}", "  ".repeat(depth + 1), serde_json::json!(key)));
        format!("{{{}\n{}}}", Vec::from_iter(entries).join(","), "  ".repeat(depth))
    };
    let mut settings = object(text)?;
    let mut servers = inner(&settings, "mcpServers")?;
    let name =
        name_among(&Vec::from_iter(servers.iter().map(|(name, it)| (name.clone(), it.to_string()))), agent);
    let mut entry = inner(&servers, &name)?;
    entry.insert("command".into(), to_raw_value(&server.command).map_err(wrong)?);
    entry.insert("args".into(), to_raw_value(&server.args).map_err(wrong)?);
    servers.insert(name.clone(), RawValue::from_string(indented(&entry, 2)).map_err(wrong)?);
    settings.insert("mcpServers".into(), RawValue::from_string(indented(&servers, 1)).map_err(wrong)?);
    Ok((name, indented(&settings, 0) + "\n"))
}

fn with_toml_server(text: &str, agent: &VerifiedAgent, server: &Server) -> Result<(String, String), String> {
    let wrong = || "it isn't TOML of the usual shape".to_owned();
    let mut settings: DocumentMut = text.parse().map_err(|_| wrong())?;
    let mut unheaded = Table::new();
    unheaded.set_implicit(true);
    let servers = settings.entry("mcp_servers").or_insert(Item::Table(unheaded));
    let empty = if servers.is_inline_table() {
        value(toml_edit::InlineTable::new())
    } else {
        Item::Table(Table::new())
    };
    let servers = servers.as_table_like_mut().ok_or_else(wrong)?;
    let name = name_among(
        &Vec::from_iter(servers.iter().map(|(name, it)| (name.to_owned(), it.to_string()))),
        agent,
    );
    let entry = servers.entry(&name).or_insert(empty).as_table_like_mut().ok_or_else(wrong)?;
    entry.insert("command", value(&server.command));
    entry.insert("args", value(Array::from_iter(&server.args)));
    Ok((name, settings.to_string()))
}

#[cfg(test)]
mod tests {
    use alloy::primitives::{Address, B256};
    use uuid::Uuid;

    use super::*;

    fn agent(name: &str, id: u128) -> (VerifiedAgent, Server) {
        let (uuid, name) = (Uuid::from_u128(id << 120), name.parse().unwrap());
        let (account, signer, permission_id) = (Address::ZERO, Address::ZERO, B256::ZERO);
        let server = Server {
            command: r"C:\Aegis Owner\aegis-agent.exe".into(),
            args: vec!["--agent".into(), uuid.to_string()],
        };
        (VerifiedAgent { uuid, name, chain_id: 1, account, signer, permission_id }, server)
    }

    #[test]
    fn json_settings_keep_their_order_and_their_values_to_the_digit() {
        let before =
            r#"{"z": 1.10, "mcpServers": {"mine": {"command": "x"}}, "a": [12345678901234567890123]}"#;
        let (payer, server) = agent("Payer #1", 1);
        let (name, after) = with_json_server(before, &payer, &server).unwrap();
        assert_eq!(name, "aegis-payer-1");
        assert!(
            after.starts_with("{\n  \"z\": 1.10,\n  \"mcpServers\": {\n    \"mine\": {\"command\": \"x\"},"),
            "{after}"
        );
        assert!(after.ends_with("\"a\": [12345678901234567890123]\n}\n"), "{after}");
        let read: serde_json::Value = serde_json::from_str(&after).unwrap();
        assert_eq!(read["mcpServers"][&name]["command"], server.command);
        assert_eq!(with_json_server(&after, &payer, &server).unwrap().1, after);
    }

    #[test]
    fn two_agents_of_one_name_get_an_entry_each() {
        for with_server in [with_json_server, with_toml_server] {
            let ((first, its_server), (second, other_server)) = (agent("payer", 1), agent("Payer", 2));
            let (_, text) = with_server("", &first, &its_server).unwrap();
            let (name, text) = with_server(&text, &second, &other_server).unwrap();
            assert_eq!(name, "aegis-payer-02000000");
            assert_eq!(with_server(&text, &first, &its_server).unwrap(), ("aegis-payer".into(), text));
        }
    }

    #[test]
    fn toml_settings_keep_their_comments() {
        let (payer, server) = agent("支払い", 1);
        for before in [
            "# mine\nmodel = 'o9' # why\n\n[mcp_servers.docs]\ncommand = 'x'\n",
            "# mine\nmcp_servers = {}\n",
        ] {
            let (name, after) = with_toml_server(before, &payer, &server).unwrap();
            assert!(after.starts_with(before.trim_end_matches("}\n")), "{after}");
            let read: DocumentMut = after.parse().unwrap();
            assert_eq!(read["mcp_servers"][&name]["command"].as_str(), Some(server.command.as_str()));
        }
    }

    #[test]
    fn settings_of_another_shape_are_refused_without_being_quoted() {
        let (payer, server) = agent("payer", 1);
        for text in
            ["{ // hunter2\n}", "[\"hunter2\"]", r#"{"mcpServers": "hunter2"}"#, r#"{"a": "hunter2",}"#]
        {
            assert!(!with_json_server(text, &payer, &server).unwrap_err().contains("hunter2"), "{text}");
        }
        assert!(with_toml_server("mcp_servers = 3", &payer, &server).is_err());
    }
}
