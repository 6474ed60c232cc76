//! Which agents there are to stop, in a file of its own, so that a stop needs no database.

use std::collections::BTreeSet;
use std::path::PathBuf;

use aegis_chain::Deployment;
use aegis_codes::Code;
use aegis_policy::without_secret;
use aegis_stop::OwnerOnHub;
use aegis_store::data_dir::DataDir;
use aegis_store::journal::{ActivityRecord, AgentRecord};
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::agent::{Agent, first_deployment};
use crate::entry::Entry;
use crate::error::{Failure, Result, refuse};
use crate::part::part;
use crate::records::{Enrolled, Records};
use crate::session::wait_for_lock;

const MAX_FILE_BYTES: u64 = 16 << 20;
const MARKS: &str = "owners";
const NO_ROSTER: &str = "The list of agents is lost or damaged, so any that there are may still be running. \
    Send the transfer on your stop card, or run `aegis-owner recover` and then stop them again.";

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Listing {
    pub(crate) groups: Vec<Group>,
    pub(crate) others: Vec<Copied>,
}

/// All that it takes to stop an agent on another system.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Copied {
    id: Uuid,
    pub(crate) name: String,
    network: String,
    owner: Address,
    account: Address,
    details: serde_json::Value,
}

impl Copied {
    fn of(agent: Agent) -> Result<Self> {
        let (details, AgentRecord { id, name, network, owner, account, .. }) =
            (agent.details()?, agent.record);
        Ok(Self { id, name, network, owner, account, details })
    }

    pub(crate) fn into_agent(self) -> Result<Agent> {
        let Self { id, name, network, owner, account, details } = self;
        let elsewhere = Some(details.to_string());
        Agent::stored(
            AgentRecord { id, name, network, owner, account, elsewhere, ..AgentRecord::default() },
            None,
        )
    }
}

/// The agents of one owner on one hub.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Group {
    pub(crate) network: String,
    pub(crate) owner: Address,
    /// `None` in a file of release 0.1.0's.
    #[serde(default)]
    deployment: Option<Deployment>,
    /// `None` on a computer that only watches. For a Safe it is a co-signer's, which can only give the guardian gas.
    pub(crate) wallet: Option<Enrolled>,
    pub(crate) agents: Vec<Member>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) account: Address,
    /// Whether the chain has shown its account, so that a node which doesn't must be behind.
    pub(crate) created: bool,
}

/// What tells one group from another.
type GroupName = (String, OwnerOnHub);

impl Group {
    pub(crate) fn unlisted((network, whose): GroupName, wallets: &[Enrolled]) -> Self {
        let wallet = wallets.iter().find(|wallet| wallet.account.address == whose.owner).cloned();
        Self { network, owner: whose.owner, deployment: Some(whose.deployment), wallet, agents: Vec::new() }
    }

    pub(crate) fn whose(&self) -> OwnerOnHub {
        OwnerOnHub {
            owner: self.owner,
            deployment: self.deployment.unwrap_or_else(|| first_deployment(&self.network)),
        }
    }

    fn name(&self) -> GroupName {
        (self.network.clone(), self.whose())
    }

    pub(crate) fn is_a_safes(&self) -> bool {
        self.wallet.as_ref().is_some_and(|wallet| wallet.account.address != self.owner)
    }

    pub(crate) fn wallet(&self) -> Result<&Enrolled> {
        let never = || format!("The wallet of {} was never connected to this computer.", self.owner);
        self.wallet.as_ref().ok_or_else(|| Failure::new(Code::UnknownOwner, never()))
    }
}

part! {
    Roster { dir: DataDir, records: Records }
}

impl Roster {
    /// Call it after any change to the agents or the owners.
    pub(crate) async fn write(&self) -> Result<()> {
        self.write_without(None).await
    }

    /// Only `removed` ever leaves the file: a journal that was begun afresh must not shrink Stop all.
    pub(crate) async fn write_without(&self, removed: Option<&Agent>) -> Result<()> {
        // Held from the read to the write, so that an older list can't replace a newer one.
        let _writing = wait_for_lock(&self.dir, "the roster").await?;
        let Listing { mut groups, mut others } = self.roster_from_journal().await?;
        let before = match self.roster_from_file() {
            Ok(before) => before,
            Err(error) => {
                let marked: Vec<_> =
                    self.marks().into_iter().map(|name| Group::unlisted(name, &[])).collect();
                // An empty list in its place would say that there is nothing to stop.
                if error.code != Code::FileNotFound
                    && marked.is_empty()
                    && groups.is_empty()
                    && others.is_empty()
                {
                    return Ok(());
                }
                Listing { groups: marked, others: Vec::new() }
            }
        };
        for old in before.others.into_iter().filter(|old| removed.is_none_or(|agent| agent.id != old.id)) {
            if !others.iter().any(|other| other.name.eq_ignore_ascii_case(&old.name) || other.id == old.id) {
                others.push(old);
            }
        }
        let wallets = self.records.enrolled_owners().await?;
        let journalled: BTreeSet<_> = groups
            .iter()
            .flat_map(|group| group.agents.iter().map(|it| (group.network.clone(), it.account)))
            .collect();
        for mut old in before.groups {
            let (removed, was_listed) =
                (removed.filter(|agent| agent.network == old.network), !old.agents.is_empty());
            old.agents.retain(|member| removed.is_none_or(|agent| agent.account != member.account));
            // The journal has it in this group or, after a change of owner, in another.
            old.agents.retain(|member| !journalled.contains(&(old.network.clone(), member.account)));
            match groups.iter_mut().find(|group| group.name() == old.name()) {
                Some(group) => {
                    group.agents.extend(old.agents);
                    group.wallet = group.wallet.take().or(old.wallet);
                }
                None if old.agents.is_empty() && was_listed => {}
                None => {
                    let enrolled = wallets.iter().find(|wallet| wallet.account.address == old.owner).cloned();
                    let deployment = Some(old.whose().deployment);
                    groups.push(Group { wallet: enrolled.or(old.wallet), deployment, ..old });
                }
            }
        }
        self.write_marks(&groups);
        Ok(private_file::write(
            &self.roster_file(),
            &serde_json::to_vec_pretty(&Listing { groups, others })?,
            Replace::Yes,
        )?)
    }

    /// From the file. If that is lost or damaged, from the database, and with every owner that is still known: a
    /// group with no agents listed stands for whichever the chain has.
    pub(crate) async fn read(&self) -> Result<Listing> {
        let error = match self.roster_from_file() {
            Ok(roster) => return Ok(roster),
            Err(error) => error,
        };
        let (mut roster, trouble) = match self.roster_from_journal().await {
            Ok(roster) => (roster, (error.code != Code::FileNotFound).then_some(error)),
            Err(error) => (Listing::default(), Some(error)),
        };
        let wallets = self.records.enrolled_owners().await.unwrap_or_default();
        for name in self.marks() {
            if !roster.groups.iter().any(|group| group.name() == name) {
                roster.groups.push(Group::unlisted(name, &wallets));
            }
        }
        match trouble.filter(|_| roster.groups.is_empty() && roster.others.is_empty()) {
            Some(trouble) => refuse(Code::NoRoster, format!("{NO_ROSTER} ({trouble})")),
            None => Ok(roster),
        }
    }

    /// For an agent on another system, whose account or details have changed.
    pub(crate) async fn save_details(&self, agent: &Agent) -> Result<()> {
        let details = agent.elsewhere.as_deref().unwrap_or_default();
        self.records.journal().await?.note_elsewhere(agent.id, agent.account, details).await?;
        self.write().await
    }

    /// After its setup, when the chain first shows it.
    pub(crate) async fn note_created(&self, agent: &Agent, summary: String) -> Result<()> {
        self.records.journal().await?.note_reads(&[(agent.id, summary, None)]).await?;
        self.write().await
    }

    /// `successor` has moved from the account `former`, in `block` if that is known. It may be called again.
    pub(crate) async fn note_move(
        &self,
        successor: &Agent,
        former: Address,
        block: Option<u64>,
    ) -> Result<()> {
        let (journal, deployment) = (self.records.journal().await?, successor.deployment);
        let text = format!("moved it to version {} of the contracts, from", deployment.version());
        let row = ActivityRecord {
            source: format!("move {}", successor.account),
            agent: Some(successor.id),
            ..Entry::new("upgrade", text).with(former).record(&successor.network, Timestamp::now())
        };
        journal.note_move(successor, &deployment.to_string(), &row).await?;
        if let Some(block) = block {
            journal.note_creation(successor.id, block).await?;
        }
        self.write_without(self.records.former_self(successor).await?.as_ref()).await
    }

    /// For a data folder from before there were marks.
    pub(crate) async fn mark_owners(&self) {
        if self.marks().is_empty()
            && let Ok(roster) = self.roster_from_file()
        {
            self.write_marks(&roster.groups);
        }
    }

    /// An empty file for each group. A crash that empties files leaves their names.
    fn write_marks(&self, groups: &[Group]) {
        let Ok(folder) = self.dir.subfolder(MARKS) else { return };
        let wanted: BTreeSet<_> = groups.iter().map(Group::name).collect();
        for mark @ (network, OwnerOnHub { owner, deployment }) in wanted.symmetric_difference(&self.marks()) {
            let file = folder.join(format!("{owner} {deployment} {network}"));
            // They are the last resort, and the roster itself says if the disk is in trouble.
            let _ = if wanted.contains(mark) {
                private_file::write(&file, &[], Replace::Yes)
            } else {
                private_file::remove(&file)
            };
        }
    }

    fn marks(&self) -> BTreeSet<GroupName> {
        let files = std::fs::read_dir(self.dir.path().join(MARKS)).into_iter().flatten().flatten();
        let read = |file: std::fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let mut words = name.splitn(3, ' ');
            let whose =
                OwnerOnHub { owner: words.next()?.parse().ok()?, deployment: words.next()?.parse().ok()? };
            Some((words.next()?.to_owned(), whose))
        };
        files.filter_map(read).collect()
    }

    fn roster_from_file(&self) -> Result<Listing> {
        let listing: Listing =
            serde_json::from_slice(&private_file::read(&self.roster_file(), MAX_FILE_BYTES)?)?;
        listing.others.iter().try_for_each(|other| other.clone().into_agent().map(drop))?;
        Ok(listing)
    }

    async fn roster_from_journal(&self) -> Result<Listing> {
        let (wallets, mut groups) = (self.records.enrolled_owners().await?, Vec::<Group>::new());
        let mut others = Vec::new();
        for agent in self.records.all_agents().await? {
            if !agent.is_own() {
                // Until its setup is read back, nothing has its key.
                others.extend(agent.last_read.is_some().then(|| Copied::of(agent)).transpose()?);
                continue;
            }
            let (name, created) = ((agent.network.clone(), agent.whose()), agent.last_read.is_some());
            let member = Member { account: agent.account, name: agent.record.name, created };
            match groups.iter_mut().find(|group| group.name() == name) {
                Some(group) => group.agents.push(member),
                None => groups.push(Group { agents: vec![member], ..Group::unlisted(name, &wallets) }),
            }
        }
        for safe in self.records.safes().await? {
            let cosigner = wallets.iter().find(|wallet| wallet.account.address == safe.cosigner);
            for group in
                groups.iter_mut().filter(|it| (&it.network, it.owner) == (&safe.network, safe.address))
            {
                group.wallet = cosigner.cloned();
            }
        }
        Ok(Listing { groups, others })
    }

    fn roster_file(&self) -> PathBuf {
        self.dir.path().join("roster.json")
    }
}

impl Listing {
    /// With no names, everything.
    pub(crate) fn narrowed_to(mut self, names: &[String]) -> Result<Self> {
        let is = |agent: &str, name: &str| agent.eq_ignore_ascii_case(name.trim());
        let own = self.groups.iter().flat_map(|group| &group.agents).map(|agent| &agent.name);
        let all: Vec<_> = own.chain(self.others.iter().map(|other| &other.name)).collect();
        if let Some(name) = names.iter().find(|name| !all.iter().any(|agent| is(agent, name))) {
            let name = without_secret(name.trim());
            return refuse(
                Code::UnknownAgent,
                format!("There is no agent named {name:?}. Nothing was frozen."),
            );
        }
        if !names.is_empty() {
            let is_meant = |agent: &str| names.iter().any(|name| is(agent, name));
            self.groups.iter_mut().for_each(|group| group.agents.retain(|agent| is_meant(&agent.name)));
            self.groups.retain(|group| !group.agents.is_empty());
            self.others.retain(|other| is_meant(&other.name));
        }
        Ok(self)
    }
}
