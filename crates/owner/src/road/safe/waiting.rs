//! An order that waits for its Safe: what it waits for, the file that goes out, and the signatures that come back.

use std::path::Path;

use aegis_codes::Code;
use aegis_store::journal::OrderRecord;
use aegis_store::private_file::{self, Replace};

use super::builder::builder_file;
use super::file::OrderFile;
use super::signatures::Gathered;
use crate::SafeWait;
use crate::error::{Failure, Result, refuse};
use crate::request::replacing;
use crate::road::{Doer, Doing, Plan, Road};

const MAX_NAME_CHARACTERS: usize = 40;

impl Road {
    pub(crate) async fn safe_wait(&self, id: &str) -> Result<Option<SafeWait>> {
        let order_id = id.split('/').next().unwrap_or_default();
        let mut open = self.journal().await?.open_orders().await?.into_iter();
        match open.find(|order| order.id.to_string() == order_id) {
            Some(order) if self.has_safe_steps(&order)? => Box::pin(self.reopen(order)).await?.wait().await,
            _ => Ok(None),
        }
    }

    pub(crate) async fn save_for_safe(&self, order_id: &str, path: &Path, replace: bool) -> Result<SafeWait> {
        let plan = Box::pin(self.reopen(self.open_order(order_id).await?)).await?;
        let not_waiting =
            || Failure::new(Code::NothingToDo, "This order isn't waiting for a Safe. Resume it.");
        let wait = plan.wait().await?.ok_or_else(not_waiting)?;
        if wait.signatures.is_none() {
            let file = builder_file(&plan.order, plan.link.network.chain_id(), &plan.batch());
            let bytes = serde_json::to_vec_pretty(&file)?;
            if !private_file::read(path, bytes.len() as u64).is_ok_and(|old| old == bytes) {
                private_file::write(path, &bytes, replacing(replace))?;
            }
            return Ok(wait);
        }
        let unsigned = plan.order_file(&Gathered::default());
        let earlier = OrderFile::read(path).ok().filter(|earlier| earlier.is_same_order(&unsigned));
        if let Some(mut earlier) = earlier.clone().filter(|earlier| earlier.statements == unsigned.statements)
        {
            // This is how a file loses the signature of someone who has left the Safe.
            let cosigners = &plan.owning_safe()?.cosigners;
            earlier.signatures.retain(|signed| cosigners.contains(&signed.signer));
            plan.take(&earlier).await?;
        }
        let gathered = plan.gathered(&plan.messages_of(&plan.open_statements()).await?).await?;
        plan.order_file(&gathered)
            .write(path, if earlier.is_some() { Replace::Yes } else { replacing(replace) })?;
        plan.wait().await?.ok_or_else(not_waiting)
    }

    pub(crate) async fn take_signatures(&self, path: &Path) -> Result<String> {
        let file = OrderFile::read(path)?;
        let plan = self.origin_of(&file).await?.ok_or_else(|| {
            let message =
                "This file is from no open order on this computer. It is finished where it was begun.";
            Failure::new(Code::UnknownOrder, message)
        })?;
        plan.take(&file).await.map(|()| plan.order.id.to_string())
    }

    /// The open order that `file` came from, if it was begun on this computer.
    pub(super) async fn origin_of(&self, file: &OrderFile) -> Result<Option<Plan>> {
        let numbers = Vec::from_iter(file.statements().map(|statement| statement.nonce));
        for order in self.journal().await?.open_orders().await? {
            let steps = self.steps_of(&order)?;
            let mut statements = steps.iter().filter_map(|step| step.statement());
            if order.owner == file.safe && statements.any(|statement| numbers.contains(&statement.nonce)) {
                return Box::pin(self.reopen(order)).await.map(Some);
            }
        }
        Ok(None)
    }

    fn has_safe_steps(&self, order: &OrderRecord) -> Result<bool> {
        Ok(self.steps_of(order)?.iter().any(|step| step.doer() == Doer::Safe))
    }
}

impl Plan {
    async fn wait(&self) -> Result<Option<SafeWait>> {
        let Some((_, record, step)) = self.steps().find(|(_, record, _)| !record.done) else {
            return Ok(None);
        };
        let (kind, signatures, is_ready) = match step.action {
            Doing::SafeCall(_) if self.batch_is_handed_over() => {
                ("batch", None, self.execution().await?.is_some())
            }
            Doing::Cosigning | Doing::Relay { .. } if record.signed.is_none() => {
                let gathered = self.gathered(&self.messages_of(&self.open_statements()).await?).await?;
                let signatures = gathered.view(self.owning_safe()?, &self.order_file(&gathered));
                let is_ready = signatures.missing == 0;
                ("order", Some(signatures), is_ready)
            }
            _ => return Ok(None),
        };
        let OrderRecord { id, title, owner, .. } = &self.order;
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| word.len() > 1);
        let stem: String =
            Vec::from_iter(words).join("-").to_lowercase().chars().take(MAX_NAME_CHARACTERS).collect();
        Ok(Some(SafeWait {
            order: id.to_string(),
            title: title.clone(),
            safe: owner.to_string(),
            network_label: self.link.network.label.clone(),
            file_name: format!("{stem}-{:08x}.safe-{kind}.json", id.as_fields().0),
            signatures,
            is_ready,
        }))
    }

    /// Keeps the signatures of a file that came from this order.
    pub(super) async fn take(&self, file: &OrderFile) -> Result<()> {
        let statements = Vec::from_iter(file.statements());
        let is_ours = |statement| self.steps.iter().any(|step| step.statement() == Some(statement));
        if (file.chain_id, file.contracts) != (self.link.network.chain_id(), self.link.deployment) {
            let message = format!(
                "This file is for another network than its order, which is on {}.",
                self.link.network.label
            );
            return refuse(Code::OtherNetwork, message);
        }
        if !statements.iter().all(is_ours) {
            let message = "This file isn't the order as it stands: it ran out of time, or was changed. Resume the order, \
                and pass its new file round.";
            return refuse(Code::StaleOrder, message);
        }
        let messages = self.messages_of(&Vec::from_iter(&statements)).await?;
        let gathered = Gathered::from_file(file, &messages, self.owning_safe()?)?;
        Ok(self.journal().await?.note_cosignatures(&gathered.for_journal(&messages)).await?)
    }
}
