//! What an RPC's refusal means. Clients and providers share few codes, so their words count too.

use std::time::Duration;

use alloy::rpc::json_rpc::ErrorPayload;
use reqwest::StatusCode;

use crate::{Endpoint, Error, abi};

/// EIP-4444.
const PRUNED: i64 = 4444;
const THROTTLED: i64 = -32016;
const NO_SUCH_METHOD: i64 = -32601;
/// proxyd's "no backend is healthy", which is how Base's RPC refuses logs.
const NO_BACKEND: i64 = -32011;

const RATE_WORDS: [&str; 5] =
    ["rate limit", "rate-limit", "too many requests", "request limit", "per second"];
const BEHIND_WORDS: [&str; 7] = [
    "header not found",
    "block not found",
    "unknown block",
    "block is out of range",
    "beyond current head",
    "after last accepted block",
    "in the future",
];
const PRUNED_WORDS: [&str; 8] = [
    "pruned",
    "missing trie node",
    "historical state",
    "state is not available",
    "no state available",
    "history is not available",
    "history unavailable",
    "archive",
];
const WIDE_WORDS: [&str; 7] =
    ["range", "results", "response size", "blocks", "too large", "too many", "too big"];
const LACKING_WORDS: [&str; 6] =
    ["not supported", "unsupported", "not available", "not allowed", "not whitelisted", "disabled"];

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) error: Error,
    pub(super) cure: Cure,
}

/// What may make the same RPC answer.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Cure {
    None,
    /// A lost reply, or a gateway's trouble.
    AskAgain,
    /// With how long the RPC asked for.
    SlowDown(Duration),
    CatchUp,
    /// It takes no batch of that size.
    AskAlone,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let cure = match error {
            Error::Throttled { .. } => Cure::SlowDown(Duration::ZERO),
            Error::Behind { .. } => Cure::CatchUp,
            _ => Cure::None,
        };
        Self { error, cure }
    }
}

/// An HTTP reply, apart from its body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Envelope<'a> {
    pub(super) from: &'a Endpoint,
    pub(super) status: StatusCode,
    pub(super) retry_after: Duration,
}

impl Envelope<'_> {
    /// For a call that got no result, with its error if it got one.
    pub(super) fn fault(self, method: &'static str, refusal: Option<&ErrorPayload>) -> Fault {
        let (host, status) = (self.from.to_string(), self.status);
        let by_status =
            || Error::Refused { host: host.clone(), message: format!("HTTP status {}.", status.as_u16()) };
        match refusal.map(|refusal| (refusal, self.meaning(method, refusal))) {
            Some((_, error @ (Error::TooWide { .. } | Error::Reverted { .. }))) => error.into(),
            Some((refusal, error)) if refusal.message.to_lowercase().contains("batch") => {
                Fault { error, cure: Cure::AskAlone }
            }
            Some((_, error @ Error::Throttled { .. })) => {
                Fault { error, cure: Cure::SlowDown(self.retry_after) }
            }
            _ if status == StatusCode::TOO_MANY_REQUESTS => {
                Fault { error: Error::Throttled { host }, cure: Cure::SlowDown(self.retry_after) }
            }
            None | Some((_, Error::Refused { .. })) if status.is_server_error() => {
                Fault { error: by_status(), cure: Cure::AskAgain }
            }
            Some((_, error)) => error.into(),
            None if status.is_success() => Error::Nonsense(method).into(),
            None => by_status().into(),
        }
    }

    fn meaning(self, method: &'static str, refusal: &ErrorPayload) -> Error {
        let (host, words) = (self.from.to_string(), refusal.message.to_lowercase());
        let says = |any: &[&str]| any.iter().any(|phrase| words.contains(phrase));
        let (message, for_logs) = (self.from.quote(&refusal.message), method == "eth_getLogs");
        if words.contains("revert") {
            let data = refusal.as_revert_data().unwrap_or_default();
            Error::Reverted { reason: self.from.quote(&abi::revert_reason(&data)), data }
        } else if says(&RATE_WORDS) {
            Error::Throttled { host }
        } else if says(&BEHIND_WORDS) {
            Error::Behind { host }
        } else if refusal.code == PRUNED || says(&PRUNED_WORDS) {
            Error::Pruned { host }
        } else if for_logs && says(&WIDE_WORDS) {
            // Some use their rate limit's code for this.
            Error::TooWide { host, message }
        } else if refusal.code == THROTTLED || (refusal.is_retry_err() && !words.contains("gas limit")) {
            // Besu uses the code of a rate limit for a gas limit that is too high.
            Error::Throttled { host }
        } else if refusal.code == NO_SUCH_METHOD
            || (for_logs && refusal.code == NO_BACKEND)
            || (words.contains("method") && says(&LACKING_WORDS))
        {
            Error::Unsupported { host, method }
        } else {
            Error::Refused { host, message }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(method: &'static str, status: u16, refusal: Option<(i64, &'static str)>) -> String {
        let from = &Endpoint::parse("https://rpc.example/key").unwrap();
        let envelope =
            Envelope { from, status: StatusCode::from_u16(status).unwrap(), retry_after: Duration::ZERO };
        let refusal =
            refusal.map(|(code, message)| ErrorPayload { code, message: message.into(), data: None });
        let Fault { error, cure } = envelope.fault(method, refusal.as_ref());
        let name = |debug: String| debug.chars().take_while(char::is_ascii_alphabetic).collect::<String>();
        format!("{} {}", name(format!("{error:?}")), name(format!("{cure:?}")))
    }

    #[test]
    fn refusals_are_told_apart() {
        let (call, logs) = ("eth_call", "eth_getLogs");
        for (method, status, code, words, expected) in [
            (call, 429, -32016, "over rate limit", "Throttled SlowDown"),
            (call, 200, -32016, "slow down", "Throttled SlowDown"),
            (call, 429, -32000, "compute units used up", "Throttled SlowDown"),
            (logs, 200, -32005, "project ID request rate exceeded", "Throttled SlowDown"),
            (logs, 429, -32005, "Too many requests", "Throttled SlowDown"),
            (logs, 200, -32005, "query returned more than 10000 results", "TooWide None"),
            (logs, 413, -32614, "eth_getLogs is limited to a 10,000 range", "TooWide None"),
            (logs, 200, -32701, "exceed maximum block range: 50000", "TooWide None"),
            (logs, 200, -32602, "block range extends beyond current head block", "Behind CatchUp"),
            (call, 200, -32000, "header not found", "Behind CatchUp"),
            (logs, 200, 4444, "pruned history unavailable", "Pruned None"),
            (call, 200, -32000, "missing trie node 1234 (path )", "Pruned None"),
            (logs, 503, -32011, "no backend is currently healthy to serve traffic", "Unsupported None"),
            (call, 503, -32011, "no backend is currently healthy to serve traffic", "Refused AskAgain"),
            ("web3_sha3", 403, -32601, "rpc method is not whitelisted", "Unsupported None"),
            (
                "eth_sendRawTransaction",
                200,
                -32005,
                "Transaction gas limit exceeds block gas limit",
                "Refused None",
            ),
            ("eth_sendRawTransaction", 200, -32004, "Upfront cost exceeds account balance", "Refused None"),
            (call, 200, -32014, "maximum 10 calls in 1 batch", "Refused AskAlone"),
            (call, 200, 3, "execution reverted: over rate limit", "Reverted None"),
            ("eth_sendRawTransaction", 200, -32000, "nonce too low", "Refused None"),
        ] {
            assert_eq!(kind(method, status, Some((code, words))), expected, "{words}");
        }
    }

    #[test]
    fn a_reply_with_no_refusal_is_judged_by_its_status() {
        let kinds = [200, 401, 429, 502].map(|status| kind("eth_call", status, None));
        assert_eq!(kinds, ["Nonsense None", "Refused None", "Throttled SlowDown", "Refused AskAgain"]);
    }
}
