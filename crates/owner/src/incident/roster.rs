//! Which agents there are to stop, in a file of its own, so that a stop needs no database.

use std::collections::BTreeSet;
use std::path::PathBuf;

use aegis_store::journal::AgentRecord;
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use serde::{Deserialize, Serialize};

use crate::Owner;
use crate::elsewhere::Other;
use crate::error::{Error, Result, refuse};
use crate::wallets::Enrolled;

const MAX_FILE_BYTES: u64 = 16 << 20;
const MARKS: &str = "owners";
const NO_ROSTER: &str = "The list of agents is lost or damaged, so any that there are may still be running. \
    Send the transfer on your stop card, or run `aegis-owner recover` and then stop them again.";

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

impl Group {
    pub(super) fn wallet(&self) -> Result<&Enrolled> {
        let never = || format!("The wallet of {} was never connected to this computer.", self.owner);
        self.wallet.as_ref().ok_or_else(|| Error::new("unknown_owner", never()))
    }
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
        let before = match self.roster_from_file() {
            Ok(before) => before,
            Err(error) => {
                let unlisted = |(network, owner)| Group { network, owner, wallet: None, agents: Vec::new() };
                let marked: Vec<_> = self.marks().into_iter().map(unlisted).collect();
                // An empty list in its place would say that there is nothing to stop.
                if error.code != "file_not_found"
                    && marked.is_empty()
                    && groups.is_empty()
                    && others.is_empty()
                {
                    return Ok(());
                }
                Roster { groups: marked, others: Vec::new() }
            }
        };
        for old in before.others.into_iter().filter(|old| removed.is_none_or(|agent| agent.id != old.id)) {
            if !others.iter().any(|other| other.name.eq_ignore_ascii_case(&old.name) || other.id == old.id) {
                others.push(old);
            }
        }
        let wallets = self.enrolled_owners().await?;
        for mut old in before.groups {
            let (removed, was_listed) =
                (removed.filter(|agent| agent.network == old.network), !old.agents.is_empty());
            old.agents.retain(|member| removed.is_none_or(|agent| agent.account != member.account));
            match groups.iter_mut().find(|group| group.network == old.network && group.owner == old.owner) {
                Some(group) => {
                    old.agents.retain(|member| group.agents.iter().all(|it| it.account != member.account));
                    group.agents.extend(old.agents);
                    group.wallet = group.wallet.take().or(old.wallet);
                }
                None if old.agents.is_empty() && was_listed => {}
                None => {
                    let enrolled = wallets.iter().find(|wallet| wallet.account.address == old.owner).cloned();
                    groups.push(Group { wallet: enrolled.or(old.wallet), ..old });
                }
            }
        }
        self.write_marks(&groups);
        Ok(private_file::write(
            &self.roster_file(),
            &serde_json::to_vec_pretty(&Roster { groups, others })?,
            Replace::Yes,
        )?)
    }

    /// From the file. If that is lost or damaged, from the database, and with every owner that is still known: a
    /// group with no agents listed stands for whichever the chain has.
    pub(super) async fn roster(&self) -> Result<Roster> {
        let error = match self.roster_from_file() {
            Ok(roster) => return Ok(roster),
            Err(error) => error,
        };
        let (mut roster, trouble) = match self.roster_from_journal().await {
            Ok(roster) => (roster, (error.code != "file_not_found").then_some(error)),
            Err(error) => (Roster::default(), Some(error)),
        };
        let wallets = self.enrolled_owners().await.unwrap_or_default();
        for (network, owner) in self.marks() {
            if !roster.groups.iter().any(|group| group.network == network && group.owner == owner) {
                let wallet = wallets.iter().find(|wallet| wallet.account.address == owner).cloned();
                roster.groups.push(Group { network, owner, wallet, agents: Vec::new() });
            }
        }
        match trouble.filter(|_| roster.groups.is_empty() && roster.others.is_empty()) {
            Some(trouble) => refuse("no_roster", format!("{NO_ROSTER} ({trouble})")),
            None => Ok(roster),
        }
    }

    /// For a data folder from before there were marks.
    pub(super) async fn mark_owners(&self) {
        if self.marks().is_empty()
            && let Ok(roster) = self.roster_from_file()
        {
            self.write_marks(&roster.groups);
        }
    }

    /// An empty file for each owner on each network. A crash that empties files leaves their names.
    fn write_marks(&self, groups: &[Group]) {
        let Ok(folder) = self.dir.subfolder(MARKS) else { return };
        let wanted: BTreeSet<_> = groups.iter().map(|group| (group.network.clone(), group.owner)).collect();
        for mark @ (network, owner) in wanted.symmetric_difference(&self.marks()) {
            let file = folder.join(format!("{owner} {network}"));
            // They are the last resort, and the roster itself says if the disk is in trouble.
            let _ = if wanted.contains(mark) {
                private_file::write(&file, &[], Replace::Yes)
            } else {
                private_file::remove(&file)
            };
        }
    }

    fn marks(&self) -> BTreeSet<(String, Address)> {
        let files = std::fs::read_dir(self.dir.path().join(MARKS)).into_iter().flatten().flatten();
        let read = |file: std::fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let (owner, network) = name.split_once(' ')?;
            Some((network.to_owned(), owner.parse().ok()?))
        };
        files.filter_map(read).collect()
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
