//! What the command line and the MCP server both do: open the agent, carry one request out in time, and tidy up.

use std::path::PathBuf;
use std::time::Duration;

use aegis_codes::Code;
use alloy::primitives::Address;
use serde::Serialize;
use tokio::time::{Instant, timeout, timeout_at};

use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::home::{Handoff, Home};
use crate::limits::{History, Limits, Recent};
use crate::outcome::{Outcome, Status};
use crate::pay::Pay;
use crate::trade::{Lend, Swap};
use crate::x402::Fetch;

/// For each of the two things that follow an action, neither of which may hide that it is done.
const AFTERWARDS: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) home: Home,
    pub(crate) handoff: Option<PathBuf>,
    pub(crate) agent: Option<String>,
    pub(crate) allows_private: bool,
    pub(crate) patience: Duration,
}

#[derive(Debug)]
pub(crate) enum Request {
    Limits,
    History(Recent),
    Check(Pay),
    Pay(Pay),
    Swap(Swap),
    Lend(Lend),
    Fetch(Fetch),
    Hold(String),
    Freeze,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Reply {
    Limits(Box<Limits>),
    History(History),
    /// The answer to a question, whatever it is.
    Verdict(Box<Outcome>),
    Outcome(Box<Outcome>),
}

impl Request {
    fn idempotency_key(&self) -> Option<String> {
        match self {
            Self::Pay(Pay { idempotency_key, .. })
            | Self::Swap(Swap { idempotency_key, .. })
            | Self::Lend(Lend { idempotency_key, .. }) => idempotency_key.clone(),
            _ => None,
        }
    }
}

impl Reply {
    pub(crate) fn failure(error: Error) -> Self {
        Self::Outcome(Box::new(error.into()))
    }

    /// Of a request that was to do something.
    pub(crate) fn status(&self) -> Status {
        if let Self::Outcome(outcome) = self { outcome.status } else { Status::Done }
    }
}

impl Settings {
    pub(crate) async fn run(&self, request: Request) -> Reply {
        let deadline = Instant::now() + self.patience;
        let mut agent = match self.within(deadline, self.open()).await {
            Ok(agent) => agent,
            Err(error) => return Reply::failure(error),
        };
        let reply =
            Box::pin(self.carry_out(&mut agent, request, deadline)).await.unwrap_or_else(Reply::failure);
        let _ = timeout(AFTERWARDS, agent.pass_on_memos()).await;
        reply
    }

    pub(crate) async fn open(&self) -> Result<Agent> {
        Box::pin(Agent::open(&self.handoff()?, false)).await
    }

    fn handoff(&self) -> Result<Handoff> {
        self.handoff
            .as_ref()
            .map_or_else(|| self.home.installed(self.agent.as_deref()), |path| self.home.read(path))
    }

    async fn carry_out(&self, agent: &mut Agent, request: Request, deadline: Instant) -> Result<Reply> {
        let verdict = |outcome| Reply::Verdict(Box::new(outcome));
        let given_key = request.idempotency_key();
        let ended = match request {
            Request::Limits => {
                return Ok(Reply::Limits(Box::new(self.within(deadline, agent.limits()).await?)));
            }
            Request::History(recent) => return agent.history(&recent).map(Reply::History),
            Request::Check(pay) => return self.within(deadline, agent.check_payment(pay)).await.map(verdict),
            Request::Hold(id) => return self.within(deadline, agent.hold(&id)).await.map(verdict),
            Request::Fetch(fetch) => return Box::pin(self.buy(agent, &fetch, deadline)).await,
            Request::Pay(pay) => timeout_at(deadline, Box::pin(agent.pay(pay))).await,
            Request::Swap(swap) => timeout_at(deadline, Box::pin(agent.swap(swap))).await,
            Request::Lend(lend) => timeout_at(deadline, Box::pin(agent.lend(lend))).await,
            Request::Freeze => timeout_at(deadline, Box::pin(agent.freeze())).await,
        };
        let ended = ended.unwrap_or_else(|_| Err(self.too_late(agent.waits_for.take())));
        let mut outcome = ended.unwrap_or_else(|error| agent.interrupted(error, given_key.as_deref()));
        let record = outcome.key.as_ref().and_then(|key| agent.journal.get(key).ok().flatten());
        if let Some(record) = record.filter(|_| outcome.status == Status::Done) {
            add_what_is_left(agent, &mut outcome, &record.assets).await;
        }
        Ok(Reply::Outcome(Box::new(outcome)))
    }

    async fn buy(&self, agent: &mut Agent, fetch: &Fetch, deadline: Instant) -> Result<Reply> {
        let busy = |_| Error::new(Code::Busy, "An equal call is still at work, and this one did nothing.");
        let purchase = timeout_at(deadline, agent.purchase_key(fetch)).await.map_err(busy)??;
        let key = &purchase.text;
        let ended = timeout_at(deadline, Box::pin(agent.fetch(fetch, key, self.allows_private))).await;
        let ended = ended.unwrap_or_else(|_| Err(self.too_late(agent.waits_for.take())));
        let mut outcome = ended.unwrap_or_else(|error| agent.purchase_interrupted(key, error));
        if let Some(token) = agent.purchased_with(key).filter(|_| outcome.status == Status::Done) {
            add_what_is_left(agent, &mut outcome, &[token]).await;
        }
        Ok(Reply::Outcome(Box::new(Outcome { key: Some(purchase.end(outcome.status)), ..outcome })))
    }

    pub(crate) async fn within<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        timeout_at(deadline, Box::pin(work)).await.unwrap_or_else(|_| Err(self.too_late(None)))
    }

    fn too_late(&self, cause: Option<Error>) -> Error {
        let seconds = self.patience.as_secs();
        cause.unwrap_or_else(|| {
            Error::new(Code::TimedOut, format!("The network gave no answer in {seconds} seconds."))
        })
    }
}

async fn add_what_is_left(agent: &mut Agent, outcome: &mut Outcome, assets: &[Address]) {
    if let Ok(Ok(left)) = timeout(AFTERWARDS, Box::pin(agent.left_of(assets))).await {
        outcome.left = left;
    }
}
