//! A stop of all voids a creation or funding that hasn't run, though coin may have been sent ahead for it.

use super::plan::Plan;
use super::step::Doing;
use crate::error::Result;

impl Plan {
    /// Gives each such step the owner's present epoch, to be signed again. A statement keeps its replay number.
    pub(super) async fn renew_epochs(&mut self) -> Result<()> {
        let waiting = self.steps().filter(|(_, record, _)| !record.done && record.signed.is_none());
        let waiting = Vec::from_iter(waiting.filter_map(|(_, _, step)| match &step.action {
            Doing::Call(call) => Some((call.data.clone(), None)),
            Doing::Relay { statement, .. } => Some((statement.order.clone(), Some(statement.clone()))),
            _ => None,
        }));
        for (old, statement) in waiting {
            let Self { link, order, .. } = &*self;
            if link.contracts.in_epoch(&old, 0).is_none() {
                continue;
            }
            let epoch = link.owner_state(order.owner).await?.pins.epoch;
            let Some(renewed) = link.contracts.in_epoch(&old, epoch).filter(|it| *it != old) else {
                continue;
            };
            if let Some(statement) = statement
                && link.contracts.has_run(&link.rpc, &statement, None).await?
            {
                continue;
            }
            let mut restarted = Vec::new();
            for (position, (record, step)) in self.order.steps.iter_mut().zip(&mut self.steps).enumerate() {
                let order = match &mut step.action {
                    Doing::Call(call) if record.signed.is_none() => &mut call.data,
                    Doing::Statement { statement, .. } | Doing::Relay { statement, .. } => {
                        &mut statement.order
                    }
                    // New words need every co-signer again.
                    Doing::Cosigning => {
                        *record = step.unsigned()?;
                        restarted.push((position, record.intent.clone()));
                        continue;
                    }
                    _ => continue,
                };
                if *order == old {
                    order.clone_from(&renewed);
                    *record = step.unsigned()?;
                    restarted.push((position, record.intent.clone()));
                }
            }
            self.journal().await?.restart_steps(self.order.id, &restarted).await?;
        }
        Ok(())
    }
}
