//! Members, and who the owner is. The orders are [`crate::TeamOrder`]s.

use crate::{LaterOrder, OwnerNotice, TeamView};

forward! {
    /// Of each owner that has agents on this computer, or of the one named. A team that can't be read has a `problem`.
    async fn teams(network: Option<&str>, owner: Option<&str>) -> Result<Vec<TeamView>> = teams.views;
    /// Each change of owner that stands, or that this computer hasn't followed yet.
    async fn owner_notices() -> Result<Vec<OwnerNotice>> = teams.owner_notices;
    /// What `heir` can do now: accept, and once the delay is over take the agents over. There is no order if they are
    /// `heir`'s already. Afterwards, [`super::Owner::recover`] lists any that this computer doesn't know.
    async fn takeover_orders(network: &str, owner: &str, heir: &str) -> Result<Vec<LaterOrder>> = teams.takeover_orders;
}
