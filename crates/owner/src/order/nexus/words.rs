//! What each of a Nexus account's deeds does, in the owner's words.

use aegis_nexus::{Deed, Module, Operation, Session, Withdrawal};
use alloy::primitives::Address;

use crate::elsewhere::{APPROVALS_STAY, Other};
use crate::error::Result;
use crate::order::plan::{Plan, unknown_step};
use crate::order::words::Words;
use crate::view::{line, warning};

impl Plan {
    pub(in crate::order) async fn operation_words(&mut self, operation: &Operation) -> Result<Words> {
        if operation.chain_id != self.link.network.chain_id() {
            return Err(unknown_step());
        }
        let mut words = self.foreign_words(&operation.call()).await?;
        words.details.push(line("Operation's hash", operation.hash()));
        if matches!(operation.deed()?, Deed::Withdraw(_)) && !operation.max_cost().is_zero() {
            words
                .sentence
                .push_str(" A little is kept back for the bundler's fee, and what that doesn't use stays.");
        }
        Ok(words)
    }

    pub(in crate::order) fn bundler_words(&self, operation: &Operation) -> Words {
        let sentence = format!("The account pays its fee: at most {}.", self.link.fee(operation.max_cost()));
        let details = self.link.network.bundler.iter().map(|host| line("Bundler", host)).collect();
        Words { details, ..Words::new("The bundler sends it", sentence) }
    }

    pub(in crate::order) async fn nexus_words(&mut self, other: &Other, deed: Deed) -> Result<Words> {
        let name = &other.name;
        let module_line = |module: Module| line("Session module", module.address());
        let removes = matches!(deed, Deed::Remove { .. } | Deed::RemoveAll { .. });
        let mut words = match deed {
            Deed::Deposit { amount } => return Ok(self.deposit_words(other, amount)),
            Deed::Withdraw(Withdrawal { to, coin, tokens, deposit }) => {
                let amounts = [vec![(Address::ZERO, coin.saturating_add(deposit))], tokens].concat();
                return self.withdrawal_words(other, to, &amounts).await;
            }
            Deed::Create { owner, .. } => {
                let sentence =
                    "Creates a Nexus 1.0.2 account that only your wallet controls. It has no session yet.";
                Words { details: vec![line("Owner", owner)], ..Words::new("Create the account", sentence) }
            }
            Deed::Install { module, first: None } => {
                let sentence = format!("Lets {name} have sessions. It grants none.");
                Words { details: vec![module_line(module)], ..Words::new("Install the module", sentence) }
            }
            Deed::Install { module, first: Some(grant) } | Deed::Enable { module, grant, .. } => {
                self.link.learn_assets(grant.caps.iter().map(|cap| cap.token).collect()).await;
                let catalog = self.link.catalog();
                let mut warnings = grant.warnings(catalog, self.link.now().await?);
                // The account's address and its operations' hashes are the same on every chain with this id.
                warnings.extend(
                    self.link.network.practice.then(|| warning("valid_on_sepolia", SHARED_CHAIN_ID, false)),
                );
                Words {
                    details: [grant.details(catalog), vec![module_line(module)]].concat(),
                    warnings,
                    ..Words::new("Grant the session", grant.sentence(catalog))
                }
            }
            Deed::Remove { sessions } => Words {
                details: sessions.iter().map(|(_, id)| line("Session", id)).collect(),
                ..Words::new(
                    "Revoke",
                    format!("Ends {} of the sessions of {name}, for good.", sessions.len()),
                )
            },
            Deed::RemoveAll { .. } => Words::new(
                "Revoke",
                format!("Ends every session of {name}, for good. The money stays yours, in the account."),
            ),
        };
        if removes && other.nexus_state(&self.link).await?.sessions.iter().any(Session::approves) {
            words.warnings.push(warning(APPROVALS_STAY, STILL_APPROVED, false));
        }
        words.details.insert(0, line("Account", other.account));
        Ok(words)
    }
}

const STILL_APPROVED: &str =
    "A session here could approve spenders, and they can still take those tokens. Withdraw them.";
const SHARED_CHAIN_ID: &str =
    "The practice network has Sepolia's chain id, so this grant would hold for the same account there.";
