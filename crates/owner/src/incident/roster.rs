//! Which agents there are to stop, in a file of its own, so that a stop needs no database.

use std::path::PathBuf;

use aegis_store::journal::AgentRecord;
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use serde::{Deserialize, Serialize};

use crate::Owner;
use crate::elsewhere::Other;
use crate::error::Result;
use crate::wallets::Enrolled;

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct Roster {
    pub(super) groups: Vec<Group>,
    pub(super) others: Vec<Other>,
}

/// The agents of one owner on one network.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Group {
    pub(super) network: String,
    pub(super) owner: Address,
    /// `None` on a computer that only watches.
    pub(super) wallet: Option<Enrolled>,
    pub(super) agents: Vec<Member>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) account: Address,
    /// Whether the chain has shown its account, so that a node which doesn't must be behind.
    pub(super) created: bool,
}

impl Owner {
    /// Call it after any change to the agents or the owners.
    pub(crate) async fn write_roster(&self) -> Result<()> {
        self.write_roster_without(None).await
    }

    /// Only `removed` ever leaves the file: a journal that was begun afresh must not shrink Stop all.
    pub(crate) async fn write_roster_without(&self, removed: Option<&AgentRecord>) -> Result<()> {
        // Held from the read to the write, so that an older list can't replace a newer one.
        let _writing = crate::session::wait_for_lock(&self.dir, "the roster").await?;
        let Roster { mut groups, mut others } = self.roster_from_journal().await?;
        let before = self.roster_from_file().unwrap_or_default();
        for old in before.others.into_iter().filter(|old| removed.is_none_or(|agent| agent.id != old.id)) {
            if !others.iter().any(|other| other.name.eq_ignore_ascii_case(&old.name) || other.id == old.id) {
                others.push(old);
            }
        }
        for mut old in before.groups {
            let removed = removed.filter(|agent| agent.network == old.network);
            old.agents.retain(|member| removed.is_none_or(|agent| agent.account != member.account));
            match groups.iter_mut().find(|group| group.network == old.network && group.owner == old.owner) {
                Some(group) => {
                    old.agents.retain(|member| group.agents.iter().all(|it| it.account != member.account));
                    group.agents.extend(old.agents);
                    group.wallet = group.wallet.take().or(old.wallet);
                }
                None if old.agents.is_empty() => {}
                None => groups.push(old),
            }
        }
        Ok(private_file::write(
            &self.roster_file(),
            &serde_json::to_vec_pretty(&Roster { groups, others })?,
            Replace::Yes,
        )?)
    }

    /// From the file. Only if that is lost or damaged, from the database.
    pub(super) async fn roster(&self) -> Result<Roster> {
        match self.roster_from_file() {
            Ok(roster) => Ok(roster),
            Err(error) => {
                let missing = error.code == "file_not_found";
                self.roster_from_journal().await.map_err(|other| if missing { other } else { error })
            }
        }
    }

    fn roster_from_file(&self) -> Result<Roster> {
        Ok(serde_json::from_slice(&private_file::read(&self.roster_file(), MAX_FILE_BYTES)?)?)
    }

    async fn roster_from_journal(&self) -> Result<Roster> {
        let (wallets, mut groups) = (self.enrolled_owners().await?, Vec::<Group>::new());
        let mut others = Vec::new();
        for agent in self.journal().await?.all_agents().await? {
            if let Some(other) = Other::of(&agent)? {
                // Until its setup is read back, nothing has its key.
                others.extend(agent.last_read.map(|_| other));
                continue;
            }
            let member =
                Member { name: agent.name, account: agent.account, created: agent.last_read.is_some() };
            match groups.iter_mut().find(|group| group.network == agent.network && group.owner == agent.owner)
            {
                Some(group) => group.agents.push(member),
                None => groups.push(Group {
                    network: agent.network,
                    owner: agent.owner,
                    wallet: wallets.iter().find(|wallet| wallet.account.address == agent.owner).cloned(),
                    agents: vec![member],
                }),
            }
        }
        Ok(Roster { groups, others })
    }

    fn roster_file(&self) -> PathBuf {
        self.dir.path().join("roster.json")
    }
}
