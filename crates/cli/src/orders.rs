//! Shows each order's review, asks, carries it out, and adds up what came of them.

use aegis_owner_core::{AnyOrder, Code, Error, OpenOrder, Order, Outcome, Remedy, Review, StepState, WayOn};
use serde_json::json;

use crate::commands::Context;
use crate::report::{Report, Status};
use crate::safe::{Waiting, with_waiting};
use crate::{terminal, text};

/// How often an order is reviewed afresh because the chain moved on meanwhile. With --yes, nobody else would end it.
const REVIEWS: usize = 3;

#[derive(Debug)]
pub(crate) enum Ending {
    Ran { had_steps: bool },
    Waits(Box<Waiting>),
}

impl Context {
    /// One order failing doesn't stop the rest: in an incident the other networks still matter.
    pub(crate) async fn give(&self, orders: Vec<impl Into<AnyOrder>>) -> Report {
        self.give_any(orders.into_iter().map(Into::into).collect()).await
    }

    async fn give_any(&self, orders: Vec<AnyOrder>) -> Report {
        let mut results = Vec::new();
        for order in orders {
            results.push(self.give_one(order).await);
        }
        // The order may have given the guardian what it lacked.
        if !self.owner.standing_stops().await.is_empty() {
            self.tend_stops().await;
        }
        summed(results)
    }

    pub(crate) async fn give_one(&self, order: AnyOrder) -> Result<(Outcome, Ending), Error> {
        let plan = async || self.owner.plan_any(order.clone(), self.signing, &self.session).await;
        self.carry_out(Some(&order), plan).await
    }

    /// With a remedy, only the orders that have a waiting transaction.
    pub(crate) async fn resume(&self, orders: Vec<OpenOrder>, remedy: Option<Remedy>) -> Report {
        let mut results = Vec::new();
        for order in orders.iter().filter(|order| remedy.is_none() || order.waiting_transaction.is_some()) {
            let plan = async || match remedy {
                Some(remedy) => self.owner.unstick(&order.id, remedy, &self.session).await,
                None => self.owner.resume(&order.id, &self.session).await,
            };
            match self.carry_out(None, plan).await {
                // Finishing an earlier order made this one pointless.
                Err(error) if error.is(Code::UnknownOrder) => {}
                result => results.push(result),
            }
        }
        summed(results)
    }

    pub(crate) async fn discard(&self, orders: Vec<OpenOrder>) -> Result<Report, Error> {
        let mut discarded = Vec::new();
        for order in orders {
            if self.agrees(&format!("Discard what is left of \"{}\"?", order.title)).await {
                self.owner.discard(&order.id).await?;
                discarded.push(order);
            }
        }
        let lines: Vec<_> =
            discarded.iter().map(|order| format!("Discarded the rest of \"{}\".", order.title)).collect();
        let text = if lines.is_empty() { "Nothing was discarded.".into() } else { lines.join("\n") };
        Ok(Report::new(json!({ "discarded": discarded }), text))
    }

    /// An order that is resumed isn't `given`.
    async fn carry_out(
        &self,
        given: Option<&AnyOrder>,
        plan: impl AsyncFn() -> Result<Review, Error>,
    ) -> Result<(Outcome, Ending), Error> {
        let mut reviews = 1..=REVIEWS;
        loop {
            let review = plan().await?;
            terminal::say(&text::review(&review));
            for warning in
                text::hidden_tokens(&review, matches!(given, Some(AnyOrder::First(Order::Fund { .. }))))
            {
                terminal::say(&warning);
            }
            let acknowledged = self.accept(&review).await?;
            let error = match self.owner.apply(&review.id, &acknowledged, &self.session).await {
                Ok(outcome) => {
                    let had_steps = review.steps.iter().any(|step| step.state != StepState::Done);
                    let waiting =
                        if outcome.confirmed { None } else { self.waiting_for_safe(&review.id).await? };
                    return Ok((
                        outcome,
                        waiting.map_or(Ending::Ran { had_steps }, |it| Ending::Waits(Box::new(it))),
                    ));
                }
                Err(error) => error,
            };
            let ways = review.ways_on_any(given).remove(error.code.as_str()).unwrap_or_default();
            if ways.contains(&WayOn::ReviewAgain) && reviews.next() < Some(REVIEWS) {
                terminal::say(&error.message);
            } else if error.is(Code::BlindSigningOff) {
                return Err(error.and(text::without_blind_signing(&ways)));
            } else {
                return Err(error);
            }
        }
    }

    /// The codes of the warnings that the owner acknowledged.
    async fn accept(&self, review: &Review) -> Result<Vec<String>, Error> {
        let declined = || {
            Error::of(
                Code::Declined,
                "Declined, so nothing was signed. In a script, --yes accepts the review.",
            )
        };
        let mut acknowledged = Vec::new();
        for warning in review.warnings.iter().filter(|warning| warning.must_acknowledge) {
            if !self.agrees(&format!("{}\nDo you accept that?", warning.message)).await {
                return Err(declined());
            }
            acknowledged.push(warning.code.clone());
        }
        if review.steps.iter().any(|step| step.state == StepState::Unsigned)
            && !self.agrees("Go ahead?").await
        {
            return Err(declined());
        }
        Ok(acknowledged)
    }
}

fn summed(results: Vec<Result<(Outcome, Ending), Error>>) -> Report {
    let mut sum = Outcome::default();
    let (mut errors, mut succeeded, mut acted) = (Vec::new(), false, false);
    let mut waiting = Vec::new();
    for result in results {
        match result {
            Ok((outcome, ending)) => {
                succeeded = true;
                match ending {
                    Ending::Ran { had_steps } => {
                        acted |= had_steps;
                        sum.confirmed &= outcome.confirmed;
                    }
                    Ending::Waits(it) => waiting.push(*it),
                }
                sum.cancelled |= outcome.cancelled;
                sum.transactions.extend(outcome.transactions);
                sum.confirmations += outcome.confirmations;
                sum.handoffs.extend(outcome.handoffs);
                sum.sessions.extend(outcome.sessions);
            }
            Err(error) => errors.push(error),
        }
    }
    let is_over = errors.is_empty() && waiting.is_empty();
    let mut report = with_waiting(Report::new(&sum, text::outcome(&sum, is_over.then_some(acted))), &waiting);
    if !sum.confirmed {
        report.status = Status::Unconfirmed;
    }
    let all = errors
        .into_iter()
        .reduce(|all, next| Error::new(&all.code, format!("{}\n{}", all.message, next.message)));
    match all {
        None => report,
        Some(error) if succeeded => report.failing(&error),
        Some(error) => Report::failure(&error),
    }
}
