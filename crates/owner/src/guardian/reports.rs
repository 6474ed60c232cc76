//! Whether the guardian could stop the agents now.

use alloy::primitives::Address;
use futures_util::future::join_all;

use super::Guardians;
use super::reserve::{gas_to_stop, reserve, stop_cost};
use crate::error::Result;
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::{GuardianReport, GuardianView};

part! {
    GuardianReports { records: Records, networks: Networks, looks: Looks, guardians: Guardians }
}

impl GuardianReports {
    pub(crate) async fn views(&self, network: Option<&str>) -> Result<Vec<GuardianView>> {
        Ok(self.reports(network).await?.into_iter().map(|report| report.guardian).collect())
    }

    pub(crate) async fn reports(&self, network: Option<&str>) -> Result<Vec<GuardianReport>> {
        let mut names = match network {
            Some(name) => vec![name.to_owned()],
            None => self.records.own_agents().await?.into_iter().map(|agent| agent.record.network).collect(),
        };
        names.sort();
        names.dedup();
        join_all(names.iter().map(|name| self.guardian_view(name))).await.into_iter().collect()
    }

    pub(crate) async fn named_guardians(&self, network: &str, owner: &str) -> Result<Vec<String>> {
        let link = self.networks.link(network).await?;
        let owner = aegis_policy::parse_address(owner, link.catalog())?;
        let (used, mut named) = (self.records.deployments_of(link.network.name(), owner).await?, Vec::new());
        for deployment in if used.is_empty() { [link.deployment].into() } else { used } {
            for guardian in deployment.contracts()?.guardians(&link.rpc, owner).await? {
                if !named.contains(&guardian) && Some(guardian) != link.contracts.stops() {
                    named.push(guardian);
                }
            }
        }
        Ok(named.iter().map(Address::to_string).collect())
    }

    async fn guardian_view(&self, name: &str) -> Result<GuardianReport> {
        let (network, mut covers) = (self.networks.get(name)?, None);
        let mut view = GuardianView {
            network: network.name().into(),
            network_label: network.label.clone(),
            practice: network.practice,
            address: self.guardians.get(&network)?.address().to_string(),
            balance: None,
            reserve: None,
            low: false,
            suspicion: None,
            can_freeze: None,
            problem: None,
        };
        let read: Result<()> = async {
            let (look, guardian) = (self.looks.recent_states(name).await?, self.guardians.get(&network)?);
            let (link, balance) = (&look.link, look.guardian_balance);
            let agents = self.records.own_agents_on(&view.network).await?;
            let prices = look.backdrop.prices.clone()?;
            let reserve = reserve(&agents, prices, link);
            covers = Some((balance / stop_cost(gas_to_stop(&agents), prices)).saturating_to());
            if !network.practice {
                let has_code = look.keys_with_code.contains(&guardian.address());
                view.suspicion = guardian.suspicion_from(has_code, look.backdrop.guardian_nonce.clone()?);
            }
            (view.balance, view.reserve) = (Some(link.coin(balance).into()), Some(link.coin(reserve).into()));
            view.low = balance < reserve;
            let is_named =
                |whose| look.guardians.get(&whose).is_some_and(|all| all.contains(&guardian.address()));
            let deployed = agents.iter().filter(|agent| agent.last_read.is_some());
            deployed.clone().try_for_each(|agent| look.link_to(agent).map(drop))?;
            view.can_freeze = deployed.map(|agent| is_named(agent.whose())).reduce(|all, one| all && one);
            Ok(())
        }
        .await;
        Ok(GuardianReport {
            guardian: GuardianView { problem: read.err().map(|error| error.message), ..view },
            covers,
        })
    }
}
