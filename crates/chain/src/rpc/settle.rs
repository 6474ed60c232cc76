//! Takes questions from RPC to RPC, and waits where that helps, until each has an answer or none is to be had.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::fault::{Cure, Fault};
use super::question::{Answer, Question};
use super::waiting::Notice;
use super::{Manner, Rpc};
use crate::Error;

/// Outlasts a limit that is counted by the minute.
const USUAL_PATIENCE: Duration = Duration::from_secs(75);
const PATIENCE_WITH_LAG: Duration = Duration::from_secs(30);
/// After that, an RPC that was passed over is better than waiting.
const PATIENCE_WITH_THE_BEST: Duration = Duration::from_secs(3);
const TRIES_WHEN_LOST: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(50);
/// A shorter wait isn't worth a word.
const NOTICEABLE: Duration = Duration::from_secs(1);

static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    let seconds =
        std::env::var("AEGIS_OWNER_RPC_PATIENCE").ok().and_then(|seconds| seconds.trim().parse().ok());
    seconds.map_or(USUAL_PATIENCE, Duration::from_secs)
});

#[derive(Debug)]
struct Case<'a> {
    question: &'a Question,
    answer: Option<Answer>,
    /// One for each RPC.
    setbacks: Vec<Option<Setback>>,
}

#[derive(Clone, Debug)]
struct Setback {
    fault: Fault,
    tries: u32,
    again_at: Instant,
}

impl Case<'_> {
    fn setback(&self, node: usize) -> Option<&Setback> {
        self.setbacks.get(node)?.as_ref()
    }

    fn note(&mut self, node: usize, fault: Fault) {
        let tries =
            self.setback(node).filter(|last| last.fault.cure == fault.cure).map_or(0, |last| last.tries);
        // A throttled RPC's pace says when.
        let pause = match fault.cure {
            Cure::SlowDown(_) => Duration::ZERO,
            _ => FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(tries)).min(LONGEST_PAUSE),
        };
        if let Some(setback) = self.setbacks.get_mut(node) {
            *setback = Some(Setback { fault, tries: tries + 1, again_at: Instant::now() + pause });
        }
    }

    /// The first RPC's error, unless another's says more.
    fn failure(&self) -> Error {
        let errors = self.setbacks.iter().flatten().map(|setback| &setback.fault.error);
        let telling = errors.min_by_key(|error| match error {
            Error::TooWide { .. } | Error::Refused { .. } => 0,
            Error::Unsupported { .. } => 2,
            _ => 1,
        });
        telling.cloned().unwrap_or_else(|| Error::BadUrl("the network has no RPC".into()))
    }
}

impl Rpc {
    /// An answer to each question, in order.
    pub(super) async fn settle(&self, questions: &[Question]) -> Vec<Answer> {
        let case = |question| Case { question, answer: None, setbacks: vec![None; self.nodes.len()] };
        let (mut cases, start): (Vec<_>, _) = (questions.iter().map(case).collect(), Instant::now());
        let mut notice = None;
        loop {
            for index in 0..self.nodes.len() {
                self.ask_node(index, &mut cases, start).await;
            }
            let mut open = cases.iter().filter(|case| !self.candidates(case, start).is_empty());
            let Some(case) = open.next() else { break };
            if notice.is_none() && start.elapsed() > NOTICEABLE {
                notice = case.setbacks.iter().flatten().find_map(|setback| Notice::of(&setback.fault.error));
            }
            sleep(TICK).await;
        }
        cases.into_iter().map(|mut case| case.answer.take().unwrap_or_else(|| Err(case.failure()))).collect()
    }

    pub(super) async fn settle_one(&self, question: Question) -> Answer {
        let method = question.method;
        self.settle(&[question]).await.pop().unwrap_or(Err(Error::Nonsense(method)))
    }

    async fn ask_node(&self, index: usize, cases: &mut [Case<'_>], start: Instant) {
        let (Some(node), urgent) = (self.nodes.get(index), self.manner == Manner::Urgent) else { return };
        let mut asked = Vec::new();
        for case in cases {
            let pauses = case.setback(index).is_some_and(|setback| setback.again_at > Instant::now());
            if pauses || !self.candidates(case, start).contains(&index) {
                continue;
            }
            if urgent || node.admit(case.question.method) {
                asked.push(case);
            } else if case.setback(index).is_none() {
                case.note(index, Error::Throttled { host: node.endpoint.to_string() }.into());
            }
        }
        if asked.is_empty() {
            return;
        }
        let questions: Vec<_> = asked.iter().map(|case| case.question).collect();
        for (case, reply) in asked.into_iter().zip(node.exchange(self.chain_id, &questions, urgent).await) {
            match reply {
                Ok(answer) => case.answer = Some(Ok(answer)),
                Err(Fault { error: error @ Error::Reverted { .. }, .. }) => case.answer = Some(Err(error)),
                Err(fault) => case.note(index, fault),
            }
        }
    }

    /// The RPCs that may yet answer. Those that have failed of late come in only when the others keep it waiting.
    fn candidates(&self, case: &Case<'_>, start: Instant) -> Vec<usize> {
        let has_hope = |index: &usize| match case.setback(*index) {
            _ if case.answer.is_some() => false,
            None => true,
            Some(_) if self.manner != Manner::Patient => false,
            Some(setback) => match setback.fault.cure {
                Cure::None | Cure::AskAlone => false,
                Cure::AskAgain => setback.tries < TRIES_WHEN_LOST,
                Cure::SlowDown(_) => start.elapsed() < *PATIENCE,
                Cure::CatchUp => start.elapsed() < PATIENCE.min(PATIENCE_WITH_LAG),
            },
        };
        // One that was only behind is as good as one that is throttled.
        let is_sound = |index: &usize| {
            case.setback(*index).is_some_and(|setback| setback.fault.cure == Cure::CatchUp)
                || self.nodes.get(*index).is_some_and(|node| !node.is_last_resort(case.question.skill))
        };
        let hopes: Vec<_> = (0..self.nodes.len()).filter(has_hope).collect();
        let is_worth_waiting_for = |index: &usize| {
            is_sound(index) && case.setback(*index).is_none_or(|it| it.fault.cure != Cure::CatchUp)
        };
        if start.elapsed() < PATIENCE_WITH_THE_BEST && hopes.iter().any(is_worth_waiting_for) {
            hopes.into_iter().filter(is_sound).collect()
        } else {
            hopes
        }
    }
}
