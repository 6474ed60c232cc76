//! The signatures that an order of a Safe's has gathered.

use std::collections::BTreeMap;

use aegis_chain::{Act, Safe, Statement};
use aegis_codes::Code;
use alloy::primitives::{Address, B256, Signature, eip191_hash_message};

use super::file::{Format, OrderFile, Signed, bad_file};
use crate::Signatures;
use crate::error::{Result, refuse};
use crate::road::{Doing, Finding, Plan, Turn, unknown_step};

/// Each co-signer who has signed every message, in the rising order that a Safe wants.
#[derive(Debug, Default)]
pub(super) struct Gathered(BTreeMap<Address, Vec<Signature>>);

impl Gathered {
    /// A file with any signature that doesn't count is refused, so that nobody signs on the strength of one.
    pub(super) fn from_file(file: &OrderFile, messages: &[B256], safe: &Safe) -> Result<Self> {
        let mut gathered = Self::default();
        for Signed { signer, parts } in &file.signatures {
            if !safe.cosigners.contains(signer) {
                let message = format!(
                    "This file has a signature by {signer}, who isn't a co-signer of the Safe. Ask whoever began the \
                     order for a fresh copy."
                );
                return refuse(Code::NotACosigner, message);
            }
            if gathered.has(*signer) {
                return refuse(Code::AlreadySigned, format!("This file has two signatures by {signer}."));
            }
            let fitting = parts.iter().zip(messages).filter_map(|(part, message)| {
                signer_of(part.as_slice(), message).filter(|(by, _)| by == signer).map(|(_, it)| it)
            });
            let fitting: Vec<_> = fitting.collect();
            if parts.len() != messages.len() || fitting.len() != messages.len() {
                return Err(bad_file(format!(
                    "The signature of {signer} doesn't fit this order, so the file was changed after they signed. \
                     Don't sign it."
                )));
            }
            gathered.0.insert(*signer, fitting);
        }
        Ok(gathered)
    }

    pub(super) fn has(&self, signer: Address) -> bool {
        self.0.contains_key(&signer)
    }

    pub(super) fn add(&mut self, signer: Address, parts: Vec<Signature>) {
        self.0.insert(signer, parts);
    }

    pub(super) fn missing(&self, safe: &Safe) -> usize {
        safe.threshold.saturating_sub(self.0.len())
    }

    pub(super) fn for_file(&self) -> Vec<Signed> {
        let signed = |(&signer, parts): (_, &Vec<Signature>)| Signed {
            signer,
            parts: parts.iter().map(|part| part.as_bytes().into()).collect(),
        };
        self.0.iter().map(signed).collect()
    }

    pub(super) fn for_journal(&self, messages: &[B256]) -> Vec<(B256, [u8; 65])> {
        let all = self.0.values().flat_map(|parts| messages.iter().zip(parts));
        all.map(|(&message, signature)| (message, signature.as_bytes())).collect()
    }

    pub(super) fn view(&self, safe: &Safe, file: &OrderFile) -> Signatures {
        let listed = |signed| {
            safe.cosigners.iter().filter(|&&it| self.has(it) == signed).map(Address::to_string).collect()
        };
        Signatures {
            signed: listed(true),
            unsigned: listed(false),
            missing: self.missing(safe),
            deadline: file.statements().map(|it| it.deadline).min().unwrap_or_default().to_string(),
        }
    }
}

fn signer_of(signature: &[u8], message: &B256) -> Option<(Address, Signature)> {
    let signature = Signature::from_raw(signature).ok()?;
    Some((signature.recover_address_from_prehash(message).ok()?, signature))
}

impl Plan {
    /// Those that haven't run yet, in order.
    pub(super) fn open_statements(&self) -> Vec<&Statement> {
        let relays = self.steps().filter(|(_, record, step)| !record.done && step.is_guardians());
        let mut statements: Vec<_> = relays.filter_map(|(.., step)| step.statement()).collect();
        statements.dedup();
        statements
    }

    /// The hash of each message of these, as the hub will word it now.
    pub(super) async fn messages_of(&self, statements: &[&Statement]) -> Result<Vec<B256>> {
        let mut messages = Vec::new();
        for statement in statements {
            let words = self.link.contracts.sentences_of(&self.link.rpc, statement, true).await?;
            messages.extend(words.iter().map(eip191_hash_message));
        }
        Ok(messages)
    }

    /// From the journal, which has those of this run too. Only the Safe's present co-signers count.
    pub(super) async fn gathered(&self, messages: &[B256]) -> Result<Gathered> {
        let (journal, safe) = (self.journal().await?, self.owning_safe()?);
        let order = journal.order(self.order.id).await?.ok_or_else(unknown_step)?;
        let is_statement = |position: usize| matches!(self.steps.get(position), Some(step) if matches!(step.action, Doing::Statement { .. }));
        let ours = order.steps.into_iter().enumerate().filter(|(position, _)| is_statement(*position));
        let ours: Vec<_> = ours.filter_map(|(_, record)| record.signed).collect();
        let mut gathered = BTreeMap::<Address, Vec<Signature>>::new();
        for message in messages {
            let theirs = journal.cosignatures(*message).await?;
            let signers: BTreeMap<_, _> =
                ours.iter().chain(&theirs).filter_map(|it| signer_of(it, message)).collect();
            for (signer, signature) in
                signers.into_iter().filter(|(signer, _)| safe.cosigners.contains(signer))
            {
                gathered.entry(signer).or_default().push(signature);
            }
        }
        gathered.retain(|_, parts| parts.len() == messages.len());
        Ok(Gathered(gathered))
    }

    pub(super) fn order_file(&self, signatures: &Gathered) -> OrderFile {
        OrderFile {
            schema_version: Format::First,
            chain_id: self.link.network.chain_id(),
            contracts: self.link.deployment,
            safe: self.order.owner,
            statements: self.open_statements().into_iter().map(Into::into).collect(),
            signatures: signatures.for_file(),
        }
    }
}

impl Turn<'_> {
    /// `None` until enough have signed.
    pub(in crate::road) async fn wait_for_cosigners(&self) -> Result<Option<Finding>> {
        let (plan, mut waiting) = (self.plan, Vec::new());
        for statement in plan.open_statements() {
            // Whoever has the file can relay it once it is signed.
            if !plan.link.contracts.has_run(&plan.link.rpc, statement, None).await? {
                waiting.push(statement);
            }
        }
        let messages = plan.messages_of(&waiting).await?;
        if !waiting.is_empty() && plan.gathered(&messages).await?.missing(plan.owning_safe()?) > 0 {
            return Ok(None);
        }
        for statement in plan.open_statements() {
            plan.meaning(plan.link.contracts.stated_act(statement).ok_or_else(unknown_step)?)?
                .on_signed(plan);
        }
        Ok(Some(Finding::Done(None)))
    }

    /// The order waits again if the Safe has since dropped a co-signer, or raised its threshold.
    pub(in crate::road) async fn relay_cosigned(
        &mut self,
        act: Act,
        statement: &Statement,
        up_to: Option<usize>,
    ) -> Result<Option<Finding>> {
        let (plan, safe) = (self.plan, self.plan.owning_safe()?);
        let messages = plan.messages_of(&[statement]).await?;
        let gathered = plan.gathered(&messages).await?;
        if gathered.missing(safe) > 0
            && self.record.signed.is_none()
            && !self.step.has_run(&plan.link).await?
        {
            return Ok(None);
        }
        let of_part =
            |part| gathered.0.values().take(safe.threshold).filter_map(|it| it.get(part).copied()).collect();
        let parts: Vec<Vec<Signature>> = (0..messages.len()).map(of_part).collect();
        self.send_as_guardian(act, |_| Ok(plan.link.contracts.relay_cosigned(statement, &parts, up_to))).await
    }
}
