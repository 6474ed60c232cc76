//! Running the practice network, with our contracts on it.

use aegis_chain::{Deployment, ENTRY_POINT};
use aegis_practice::{CHAIN_ID, Practice, Running};
use aegis_store::data_dir::DataDir;
use tokio::sync::Mutex;

use crate::error::Result;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::{PracticeView, Session, Stage};

part! {
    PracticeHost { dir: DataDir, records: Records, networks: Networks }
    state {
        running: Mutex<Option<Running>>,
    }
}

impl PracticeHost {
    pub(crate) async fn start_practice(&self, port: Option<u16>, session: &Session) -> Result<PracticeView> {
        self.bring_practice_up(port, false, session).await
    }

    pub(crate) async fn start_rough_practice(
        &self,
        port: Option<u16>,
        session: &Session,
    ) -> Result<PracticeView> {
        self.bring_practice_up(port, true, session).await
    }

    async fn bring_practice_up(
        &self,
        port: Option<u16>,
        rough: bool,
        session: &Session,
    ) -> Result<PracticeView> {
        let practice = Practice::new(DataDir::clone(&self.dir));
        let mut ours = self.running.lock().await;
        if !practice.is_running().await {
            *ours = None;
            let progress = |news: &str| session.report(None, Stage::Preparing, news);
            let start = async {
                Ok(if rough {
                    practice.start_rough(port, progress).await
                } else {
                    practice.start(port, progress).await
                }?)
            };
            *ours = Some(session.unless_cancelled(start).await?);
            self.networks.forget_landmarks(&aegis_practice::catalog().name);
        }
        for deployment in [Deployment::first(true), Deployment::second(true)] {
            self.networks.equip_practice(&deployment.contracts()?).await?;
        }
        let tokens = practice.catalog()?.tokens.into_iter();
        Ok(PracticeView {
            rpc_url: practice.rpc_url()?.origin().ascii_serialization(),
            chain_id: CHAIN_ID,
            owner: practice.owner()?.to_string(),
            entry_point: ENTRY_POINT.to_string(),
            tokens: tokens.map(|token| (token.asset.symbol, token.asset.address.to_string())).collect(),
        })
    }

    pub(crate) async fn uses_practice(&self) -> bool {
        let agents = self.records.all_agents();
        let (agents, practice) = (agents.await.unwrap_or_default(), aegis_practice::catalog().name);
        agents.is_empty() || agents.iter().any(|agent| agent.network == practice)
    }

    /// It is locked while it starts.
    pub(crate) fn is_on(&self) -> bool {
        self.running.try_lock().map_or(true, |running| running.is_some())
    }

    pub(crate) async fn runs_practice(&self) -> bool {
        self.running.lock().await.is_some()
    }

    pub(crate) async fn practice_ended(&self) -> crate::Error {
        match self.running.lock().await.as_mut() {
            Some(running) => running.exited().await.into(),
            None => aegis_practice::Error::NotRunning.into(),
        }
    }

    pub(crate) async fn stop_practice(&self) {
        if let Some(running) = self.running.lock().await.take() {
            // It fails only where the network has ended already.
            let _ = running.stop().await;
        }
    }
}
