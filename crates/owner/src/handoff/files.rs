//! Where a handoff is saved, and checking one that was.

use std::path::{Path, PathBuf};

use aegis_chain::Safe;
use aegis_codes::Code;
use aegis_handoff::MAX_ZIP_BYTES;
use aegis_policy::{Catalog, Warning, parse_address};
use aegis_store::{destination, private_file};
use aegis_wallets::Model;
use alloy::primitives::Address;

use crate::error::{Result, refuse};
use crate::networks::Networks;
use crate::records::Records;
use crate::request::replacing;
use crate::view::warning;
use crate::{HandoffAgent, HandoffTarget, VerifiedHandoff};

pub(crate) fn suggested_handoff_path(agent_name: &str) -> PathBuf {
    let folder = dirs::download_dir().filter(|folder| folder.is_dir()).or_else(dirs::home_dir);
    folder.unwrap_or_default().join(file_name(agent_name))
}

pub(crate) fn suggested_session_path(agent_name: &str) -> PathBuf {
    let handoff = suggested_handoff_path(agent_name);
    let named = |number| file_name(agent_name).replace("handoff.zip", &format!("session-{number}.json"));
    (1_u32..)
        .map(|number| handoff.with_file_name(named(number)))
        .find(|path| !path.exists())
        .unwrap_or_default()
}

pub(crate) async fn verify_handoff(
    records: &Records,
    networks: &Networks,
    path: &Path,
    owner: Option<&str>,
) -> Result<VerifiedHandoff> {
    let verified = aegis_handoff::verify(&private_file::read(path, MAX_ZIP_BYTES)?)?;
    let (signer, agent) = (verified.signer, verified.agent);
    let (trusted, whom) = match owner {
        Some(owner) => {
            let owner = parse_address(owner, &Catalog::bare("the handoff's network", agent.chain_id))?;
            let signed_on = (agent.chain_id, verified.practice);
            (
                owner == signer || cosigns(records, networks, (owner, signer), signed_on).await?,
                owner.to_string(),
            )
        }
        None => {
            // The practice wallet's key is on disk, so it vouches for practice handoffs only.
            let mut owners = records.enrolled_owners().await?.into_iter();
            let vouches = |model| verified.practice || model != Model::Practice;
            let trusted = owners.any(|owner| owner.account.address == signer && vouches(owner.model));
            (trusted, "an owner known to this computer".into())
        }
    };
    if !trusted {
        return refuse(
            Code::UnknownSigner,
            format!("This handoff is signed by {signer}, not by {whom}. Don't use it."),
        );
    }
    Ok(VerifiedHandoff {
        signer: signer.to_string(),
        agent: HandoffAgent {
            uuid: agent.uuid.to_string(),
            name: agent.name.to_string(),
            chain_id: agent.chain_id,
            account: agent.account.to_string(),
            signer: agent.signer.to_string(),
            permission_id: agent.permission_id.to_string(),
        },
    })
}

/// Whether `owner` is a Safe known to this computer, and `signer` one of its co-signers now.
async fn cosigns(
    records: &Records,
    networks: &Networks,
    (owner, signer): (Address, Address),
    signed_on: (u64, bool),
) -> Result<bool> {
    for known in records.safes().await?.into_iter().filter(|known| known.address == owner) {
        let network = networks.get(&known.network)?;
        if (network.chain_id(), network.practice) == signed_on {
            let safe = Safe::read(&network.rpc()?, owner).await?;
            return Ok(safe.is_some_and(|safe| safe.cosigners.contains(&signer)));
        }
    }
    Ok(false)
}

pub(crate) fn check_target(target: &HandoffTarget) -> Result<Vec<Warning>> {
    let warnings = destination::check(&target.path, replacing(target.replace))?;
    Ok(warnings.iter().map(|it| warning(it.code(), it.to_string(), true)).collect())
}

pub(crate) fn file_name(agent_name: &str) -> String {
    let words: Vec<_> =
        agent_name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").to_lowercase().chars().take(40).collect();
    format!("{}-handoff.zip", if stem.is_empty() { "agent" } else { &stem })
}
