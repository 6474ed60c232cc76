//! `members`, `owner` and `execute`.

use aegis_owner_core::{Error, LaterOrder, TeamOrder, WalletChoice};
use serde_json::json;

use crate::args::{Execute, ForOwner, Members, OwnerOnNetwork, Ownership, WhichTeams};
use crate::commands::Context;
use crate::report::{Report, Status};
use crate::text;

type Result<T> = std::result::Result<T, Error>;

const TAKEN_OVER: &str = "They arrive frozen. `rotate` gives them new keys and handoffs, and `unfreeze` lets them go on \
    with those that they have. `card` saves a stop card for the new owner.";

impl Context {
    pub(crate) async fn members(&self, command: Members) -> Result<Report> {
        match command {
            Members::List(which) => self.list_teams(which).await,
            Members::Add { address, freeze, approve, daily, of } => {
                let (each, daily) = (approve.unwrap_or_default(), daily.unwrap_or_default());
                self.give_team(of, TeamOrder::AddMember { address, freeze, each, daily }).await
            }
            Members::Remove { address, of } => self.give_team(of, TeamOrder::RemoveMember { address }).await,
            Members::Freeze(ForOwner { owner, signer }) => {
                self.give_team(signer, TeamOrder::FreezeAsMember { owner: owner.unwrap_or_default() }).await
            }
        }
    }

    pub(crate) async fn ownership(&self, command: Ownership) -> Result<Report> {
        let (of, order) = match command {
            Ownership::Change { address: to, owner: None, of } => (of, TeamOrder::ChangeOwner { to }),
            Ownership::Change { address: to, owner: Some(owner), of } => {
                (of, TeamOrder::RecoverOwner { owner, to })
            }
            Ownership::Cancel(of) => (of, TeamOrder::CancelChange),
            Ownership::Recovery { address, of, .. } => (of, TeamOrder::SetRecovery { address }),
            Ownership::Accept(accepting) => return self.accept_ownership(accepting).await,
        };
        self.give_team(of, order).await
    }

    pub(crate) async fn execute(&self, Execute { name, to, data, value }: Execute) -> Report {
        let (value, data) = (value.unwrap_or_default(), data.unwrap_or_default());
        self.give(vec![LaterOrder::Execute { agent: name, to, value, data }]).await
    }

    pub(crate) async fn approve_as_member(&self, hold: String, choice: WalletChoice) -> Result<Report> {
        let wallet = self.owner.connect_wallet(choice, &self.session).await?.address;
        Ok(self.give(vec![LaterOrder::ApproveAsMember { hold, wallet }]).await)
    }

    async fn give_team(&self, of: OwnerOnNetwork, order: TeamOrder) -> Result<Report> {
        let (network, wallet) = self.owner_on(of).await?;
        Ok(self.give(vec![LaterOrder::Team { network, wallet, order }]).await)
    }

    /// It fails only if no team could be read.
    async fn list_teams(&self, WhichTeams { network, owner }: WhichTeams) -> Result<Report> {
        let teams = self.owner.teams(network.as_deref(), owner.as_deref()).await?;
        match teams.first().and_then(|team| team.problem.clone()) {
            Some(problem) if teams.iter().all(|team| team.problem.is_some()) => Err(problem),
            _ => Ok(Report::new(json!({ "teams": teams }), text::teams(&teams))),
        }
    }

    async fn accept_ownership(&self, ForOwner { owner, signer }: ForOwner) -> Result<Report> {
        let (network, heir) = self.owner_on(signer).await?;
        let orders = self.owner.takeover_orders(&network, &owner.unwrap_or_default(), &heir).await?;
        let has_to_wait =
            matches!(orders.last(), Some(LaterOrder::Team { order: TeamOrder::AcceptChange { .. }, .. }));
        let report = self.give(orders).await;
        if report.status != Status::Done {
            return Ok(report);
        }
        if has_to_wait {
            return Ok(report.followed_by("Once the delay is over, run this again to take the agents over."));
        }
        let agents = self.owner.recover(&network, &heir).await?;
        let names: Vec<_> = agents.iter().map(|agent| agent.name.as_str()).collect();
        Ok(report
            .with("agents", &agents)
            .followed_by(&format!("This wallet owns {}. {TAKEN_OVER}", names.join(", "))))
    }
}
