//! One HTTP request, with one JSON-RPC call or a batch of them.

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use alloy::rpc::json_rpc::{Id, Response, ResponsePacket, ResponsePayload};
use reqwest::header::RETRY_AFTER;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::fault::{Cure, Envelope, Fault};
use super::question::Question;
use crate::{Endpoint, Error};

/// Far above a page of logs, or a thousand accounts.
const MAX_REPLY_BYTES: usize = 64 << 20;

pub(super) type Reply = Result<Box<RawValue>, Fault>;

#[derive(Default)]
pub(super) struct Wire {
    /// Made on first need, since it reads the system's root certificates.
    client: OnceLock<Result<reqwest::Client, Error>>,
}

impl fmt::Debug for Wire {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Wire")
    }
}

impl Wire {
    /// A reply to each question, in order.
    pub(super) async fn post(&self, to: &Endpoint, questions: &[&Question]) -> Vec<Reply> {
        let call = |(id, question): (u64, &&Question)| json!({ "jsonrpc": "2.0", "id": id, "method": question.method, "params": question.params });
        let body = match <[Value; 1]>::try_from((0..).zip(questions).map(call).collect::<Vec<_>>()) {
            Ok([call]) => call,
            Err(calls) => Value::Array(calls),
        };
        let (envelope, body) = match self.fetch(to, &body).await {
            Ok(reply) => reply,
            Err(fault) => return vec![Err(fault); questions.len()],
        };
        let (mut responses, for_all) = match serde_json::from_slice::<ResponsePacket>(&body) {
            Ok(ResponsePacket::Batch(responses)) => (responses, None),
            Ok(ResponsePacket::Single(response)) if questions.len() == 1 && response.is_success() => {
                (vec![Response { id: Id::Number(0), ..response }], None)
            }
            Ok(ResponsePacket::Single(response)) => (Vec::new(), response.payload.as_error().cloned()),
            Err(_) => (Vec::new(), None),
        };
        let reply = |(id, question): (u64, &&Question)| {
            let position = responses.iter().position(|response| response.id == Id::Number(id));
            match position.map(|position| responses.swap_remove(position).payload) {
                Some(ResponsePayload::Success(answer)) if envelope.status.is_success() => Ok(answer),
                Some(ResponsePayload::Failure(refusal)) => {
                    Err(envelope.fault(question.method, Some(&refusal)))
                }
                _ => match envelope.fault(question.method, for_all.as_ref()) {
                    // It has said nothing of this call, and may only dislike the batch.
                    fault @ Fault { cure: Cure::None | Cure::CatchUp, .. } if questions.len() > 1 => {
                        Err(Fault { cure: Cure::AskAlone, ..fault })
                    }
                    fault => Err(fault),
                },
            }
        };
        (0..).zip(questions).map(reply).collect()
    }

    async fn fetch<'a>(&self, from: &'a Endpoint, body: &Value) -> Result<(Envelope<'a>, Vec<u8>), Fault> {
        // One that hangs has been waited for long enough.
        let lost = |error: reqwest::Error| Fault {
            error: from.unreachable(&error),
            cure: if error.is_timeout() { Cure::None } else { Cure::AskAgain },
        };
        let client = self.client.get_or_init(|| from.client()).clone()?;
        let mut reply = client.post(from.expose().clone()).json(body).send().await.map_err(lost)?;
        let seconds = reply.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let envelope =
            Envelope { from, status: reply.status(), retry_after: Duration::from_secs(seconds.unwrap_or(0)) };
        let mut bytes = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(lost)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                let message = "its answer is larger than 64 MB".into();
                return Err(Error::TooWide { host: from.to_string(), message }.into());
            }
        }
        Ok((envelope, bytes))
    }
}
