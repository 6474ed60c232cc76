//! An owner's members, recovery address and change of owner, as the chain has them.

mod hub;
mod turnover;

use std::collections::BTreeSet;

use aegis_chain::Seat;
use aegis_codes::Code;
use aegis_policy::parse_address;
use alloy::primitives::{Address, U256};
use futures_util::future::join_all;
use jiff::Timestamp;

pub(crate) use self::hub::{TeamHub, other_owner};
pub(crate) use self::turnover::{Turnover, in_words, turnovers};
use crate::error::{Result, refuse};
use crate::guardian::Guardians;
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::time::DAY;
use crate::{LaterOrder, MemberLimits, MemberView, OwnerChange, OwnerNotice, TeamOrder, TeamView};

/// About 3 million gas.
pub(crate) const ACCOUNTS_PER_HANDOVER: usize = 40;

part! {
    Teams { records: Records, networks: Networks, looks: Looks, guardians: Guardians }
}

impl Teams {
    pub(crate) async fn views(&self, network: Option<&str>, owner: Option<&str>) -> Result<Vec<TeamView>> {
        let network = network.map(|name| self.networks.get(name)).transpose()?;
        let teams = match (&network, owner) {
            (Some(network), Some(owner)) => {
                BTreeSet::from([(network.name().to_owned(), parse_address(owner, &network.catalog)?)])
            }
            (None, Some(_)) => {
                return refuse(Code::UnknownNetwork, "Say which network that owner's agents are on.");
            }
            (_, None) => {
                let agents = self.records.own_agents().await?.into_iter().filter(|agent| {
                    agent.last_read.is_some() && network.as_ref().is_none_or(|it| it.name() == agent.network)
                });
                agents.map(|agent| (agent.network.clone(), agent.owner)).collect()
            }
        };
        join_all(teams.iter().map(|(network, owner)| self.view(network, *owner))).await.into_iter().collect()
    }

    /// From the shared look, so it asks the chain nothing more than the agents' states do.
    pub(crate) async fn owner_notices(&self) -> Result<Vec<OwnerNotice>> {
        let mut agents = self.records.own_agents().await?;
        agents.retain(|agent| agent.deployment.version() > 1);
        let (agents, networks) = (&agents, BTreeSet::from_iter(agents.iter().map(|it| it.network.as_str())));
        let on_network = |network| async move {
            // Each agent there is shown as unknown.
            let Ok(look) = self.looks.recent_states(network).await else { return Vec::new() };
            let found = turnovers(&look, agents.iter().filter(|agent| agent.network == network));
            found.iter().map(Turnover::notice).collect()
        };
        Ok(join_all(networks.into_iter().map(on_network)).await.concat())
    }

    pub(crate) async fn takeover_orders(
        &self,
        network: &str,
        owner: &str,
        heir: &str,
    ) -> Result<Vec<LaterOrder>> {
        let found = self.networks.get(network)?;
        let heir = parse_address(heir, &found.catalog)?;
        let owner = other_owner(&self.records, &found, owner, heir).await?;
        let hub = TeamHub::of(&self.records, &self.networks, network, owner).await?;
        let order = |order| LaterOrder::Team { network: network.into(), wallet: heir.to_string(), order };
        let change = match hub.change_to(heir) {
            Err(_) if hub.has_gone_to(heir).await? => return Ok(Vec::new()),
            change => change?,
        };
        let (owner, mut orders) = (owner.to_string(), Vec::new());
        if !change.accepted {
            orders.push(order(TeamOrder::AcceptChange { owner: owner.clone() }));
        }
        match hub.check_ready(&change).await {
            Ok(()) => {
                let pages = hub.accounts().len().div_ceil(ACCOUNTS_PER_HANDOVER).max(1);
                orders.extend(vec![order(TeamOrder::TakeOver { owner }); pages]);
            }
            Err(error) if error.code == Code::NotReady && !change.accepted => {}
            Err(error) => return Err(error),
        }
        Ok(orders)
    }

    async fn view(&self, name: &str, owner: Address) -> Result<TeamView> {
        let network = self.networks.get(name)?;
        let unread = TeamView {
            network: network.name().into(),
            network_label: network.label.clone(),
            practice: network.practice,
            owner: owner.to_string(),
            members: Vec::new(),
            recovery: None,
            change: None,
            problem: None,
        };
        Ok(match self.read(unread.clone(), owner).await {
            Ok(view) => view,
            Err(error) => TeamView { problem: Some(error.into()), ..unread },
        })
    }

    async fn read(&self, mut view: TeamView, owner: Address) -> Result<TeamView> {
        let TeamHub { mut link, known, .. } =
            TeamHub::of(&self.records, &self.networks, &view.network, owner).await?;
        let (names, now) = (self.records.names(Some(&link.network)).await?, link.now().await?);
        let ours = self.guardians.get(&link.network)?.address();
        let mut listed = BTreeSet::new();
        for key in known.seats.iter().map(|seat| seat.member.key).chain(known.guardians.iter().copied()) {
            if !listed.insert(key) {
                continue;
            }
            let mut approves = None;
            if let Some(seat) = known.seats.iter().find(|seat| seat.member.key == key) {
                let asset = link.amount(seat.member.asset, U256::ZERO).await?.asset;
                approves = Some(MemberLimits {
                    each: asset.amount(seat.member.per_approval).into(),
                    daily: asset.amount(seat.member.daily).into(),
                    left_today: asset.amount(left_today(seat, now)).into(),
                });
            }
            view.members.push(MemberView {
                address: key.to_string(),
                label: names.party(key).label,
                this_computer: key == ours,
                freezes: known.guardians.contains(&key),
                approves,
            });
        }
        view.recovery = known.recovery.map(|address| names.party(address));
        view.change = known.succession.map(|change| OwnerChange {
            to: names.party(change.heir),
            ready_at: change.ready_at.to_string(),
            ready: now >= change.ready_at,
            accepted: change.accepted,
            by_recovery: change.by_recovery,
        });
        Ok(view)
    }
}

pub(crate) fn left_today(seat: &Seat, now: Timestamp) -> U256 {
    let is_today = i64::from(seat.day) == now.as_second() / DAY;
    seat.member.daily.saturating_sub(if is_today { seat.approved } else { U256::ZERO })
}
