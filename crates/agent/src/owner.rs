//! What an agent tells its owner: holds, denials and memos.

use std::path::PathBuf;

use aegis_chain::{Rule, Ruling};
use aegis_codes::Code;
use aegis_policy::{ActionRequest, Memo};
use aegis_store::private_file;
use alloy::primitives::{hex, keccak256};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::act::Action;
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::files::{self, file_for};
use crate::gateway::{BRIEFLY, Silence};
use crate::journal::{Record, State};
use crate::outcome::{Hold, HoldState, Outcome, Status};

const HOLDS: &str = "holds";
/// How many of the newest actions are searched for the one that a hold was for.
const SEARCHED: usize = 1_000;

impl Agent {
    /// A denial leaves no trace on the chain, so the owner's app is told. Some it can lift.
    pub(crate) async fn tell_owner(
        &self,
        denial: Outcome,
        ruling: &Ruling,
        request: &ActionRequest,
        (action, wish): (&Action, &str),
    ) -> Outcome {
        let asks_for_payee = action.asks_for_payee && ruling.rule == Rule::RecipientNotAllowed;
        // A batch's memos are in the order of its calls. Other actions have one.
        let memo = action.memos.get(ruling.call).or(action.memos.first()).map(Memo::as_str);
        let metadata =
            json!({ "memo": memo, "asksForPayee": asks_for_payee, "wish": wish, "heldAt": Timestamp::now() });
        let request = request.to_json(&metadata);
        if asks_for_payee || ruling.rule == Rule::NeedsApproval {
            return self.file_hold(denial, &request).await.unwrap_or_else(Outcome::from);
        }
        let _ = self.gateway.ask("audit/denied", Some(&json!({ "action": request })), BRIEFLY).await;
        denial
    }

    /// Filing the same thing again only says how it stands.
    async fn file_hold(&self, denial: Outcome, request: &Value) -> Result<Outcome> {
        let answer =
            self.gateway.ask("validate/explain", Some(request), BRIEFLY * 3).await.unwrap_or_default();
        let said =
            |field: &str| answer.pointer(&format!("/firstBindingCause/hold/{field}")).and_then(Value::as_str);
        let own_id = || format!("{:.8}", hex::encode(keccak256(&denial.message)));
        let id = said("id").map_or_else(own_id, str::to_owned);
        let file = self.hold_file(&id)?;
        files::save(&file, request)?;

        let is_for_payee = request.pointer("/metadata/asksForPayee") == Some(&Value::Bool(true));
        let why = if is_for_payee {
            denial.message.replacen("Denied", "Held", 1) + " Only the owner can add this seller."
        } else {
            denial.message.replacen("Denied", "Held", 1)
        };
        let (status, state, message) = match said("state") {
            Some("rejected") => (
                Status::Denied,
                HoldState::Rejected,
                "Denied: the owner has rejected this. That is final.".into(),
            ),
            Some("waiting") => (
                Status::Held,
                HoldState::Waiting,
                format!("{why} The owner has been asked. Repeat the call once they have approved."),
            ),
            Some(_) => (
                Status::Held,
                HoldState::NotFiled,
                format!("{why} Too many of your requests wait already. Repeat the call later."),
            ),
            None if is_for_payee => {
                return Ok(denial.and("The owner's app couldn't be asked to add this seller."));
            }
            None => (
                Status::Held,
                HoldState::NotFiled,
                format!(
                    "{why} The owner's app couldn't be asked. Repeat the call later, or give the owner {} for \
                     `aegis-owner holds add`.",
                    file.display()
                ),
            ),
        };
        Ok(Outcome { status, message, hold: Some(Hold { id, state }), ..denial })
    }

    pub(crate) async fn hold(&mut self, id: &str) -> Result<Outcome> {
        let (id, unknown) = (id.trim(), || Error::new(Code::UnknownHold, "You have no hold with that id."));
        let request: Value = files::load(&self.hold_file(id)?)?.ok_or_else(unknown)?;
        // One that has gone through needs approval again, and must not be filed again.
        let said = |field| request.pointer(field).and_then(Value::as_str).unwrap_or_default();
        let since: Timestamp = said("/metadata/heldAt").parse().map_err(|_| unknown())?;
        let is_it = |it: &Record| it.wish == said("/metadata/wish") && it.at >= since && it.is_done();
        if let Some(record) = self.journal.newest(SEARCHED)?.into_iter().find(is_it) {
            let message = format!(
                "The approval was used by the call with key {}. If you meant another, repeat that one to ask again.",
                record.key
            );
            let hold = Some(Hold { id: id.into(), state: HoldState::Used });
            return Ok(Outcome { hold, ..Outcome::new(Status::Held, message) });
        }
        let calls = ActionRequest::parse(request.to_string().as_bytes())?.calls;
        let verdict = self.check(calls).await?;
        let is_for_payee = request.pointer("/metadata/asksForPayee") == Some(&Value::Bool(true));
        match verdict.rule.as_deref() {
            None => Ok(Outcome {
                hold: Some(Hold { id: id.into(), state: HoldState::Approved }),
                ..Outcome::new(Status::Allowed, "The owner has approved it. Repeat the call that was held.")
            }),
            Some("needs_approval") => self.file_hold(verdict, &request).await,
            Some("recipient_not_allowed") if is_for_payee => self.file_hold(verdict, &request).await,
            Some(_) => Ok(verdict),
        }
    }

    fn hold_file(&self, id: &str) -> Result<PathBuf> {
        file_for(&self.folder, HOLDS, id)
    }

    /// Passes on the memos of finished actions. Those that the owner's app doesn't take wait for the next time.
    pub(crate) async fn pass_on_memos(&self) -> Result<()> {
        for (mark, record) in self.journal.untold()? {
            let State::Done { transaction, .. } = record.state else { continue };
            let body = json!({ "transaction": transaction, "memos": record.memos });
            match self.gateway.own("memos", Some(&body), BRIEFLY).await {
                Ok(_) | Err(Silence::Refused { status: 400, .. }) => private_file::remove(&mark)?,
                Err(silence) => return Err(silence.into()),
            }
        }
        Ok(())
    }
}
