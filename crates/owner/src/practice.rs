//! The practice network, with our contracts on it.

use aegis_chain::{Contracts, ENTRY_POINT, Endpoint, Network};
use aegis_practice::{CHAIN_ID, Practice};

use crate::error::{Error, Result};
use crate::{Owner, PracticeView, Session, Stage};

impl Owner {
    /// Starts the network, unless this or another process runs it already.
    pub async fn start_practice(&self, port: Option<u16>, session: &Session) -> Result<PracticeView> {
        self.bring_practice_up(port, false, session).await
    }

    /// As [`Self::start_practice`], but a network that this starts answers as a public RPC does.
    pub async fn start_rough_practice(&self, port: Option<u16>, session: &Session) -> Result<PracticeView> {
        self.bring_practice_up(port, true, session).await
    }

    async fn bring_practice_up(
        &self,
        port: Option<u16>,
        rough: bool,
        session: &Session,
    ) -> Result<PracticeView> {
        let practice = self.practice();
        let mut ours = self.practice_network.lock().await;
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
            self.forget_landmarks(&aegis_practice::catalog().name);
        }
        self.equip_practice(&Contracts::new(true)?).await?;
        let tokens = practice.catalog()?.tokens.into_iter();
        Ok(PracticeView {
            rpc_url: practice.rpc_url()?.origin().ascii_serialization(),
            chain_id: CHAIN_ID,
            owner: practice.owner()?.to_string(),
            entry_point: ENTRY_POINT.to_string(),
            tokens: tokens.map(|token| (token.asset.symbol, token.asset.address.to_string())).collect(),
        })
    }

    /// False once every agent is elsewhere: the network is then not worth its memory until it is asked for.
    pub async fn uses_practice(&self) -> bool {
        let agents = async { Ok::<_, Error>(self.journal().await?.all_agents().await?) };
        let (agents, practice) = (agents.await.unwrap_or_default(), aegis_practice::catalog().name);
        agents.is_empty() || agents.iter().any(|agent| agent.network == practice)
    }

    /// Whether this process is the one that runs the network.
    pub async fn runs_practice(&self) -> bool {
        self.practice_network.lock().await.is_some()
    }

    /// Waits until the network that this process runs ends by itself, and says why.
    pub async fn practice_ended(&self) -> Error {
        match self.practice_network.lock().await.as_mut() {
            Some(running) => running.exited().await.into(),
            None => aegis_practice::Error::NotRunning.into(),
        }
    }

    /// Saves and stops the network, if this process runs it.
    pub async fn stop_practice(&self) {
        if let Some(running) = self.practice_network.lock().await.take() {
            // It fails only where the network has ended already.
            let _ = running.stop().await;
        }
    }

    pub(crate) fn practice(&self) -> Practice {
        Practice::new(self.dir.clone())
    }

    pub(crate) fn practice_defaults(&self) -> Result<Network> {
        let url = Endpoint::from(self.practice().rpc_url()?);
        Ok(Network {
            label: "Practice".into(),
            catalog: self.practice().catalog()?,
            practice: true,
            real_money: false,
            agent_tools: true,
            user_operations: true,
            rpc_urls: vec![url.clone()],
            agent_rpc: Some(url),
            bundler: None,
            explorer: None,
        })
    }

    /// Spares a newcomer the confirmations of first use. Fails if the network isn't running.
    pub(crate) async fn equip_practice(&self, contracts: &Contracts) -> Result<()> {
        for contract in contracts.all() {
            self.practice().deploy(&contract.deployment).await?;
        }
        Ok(())
    }
}
