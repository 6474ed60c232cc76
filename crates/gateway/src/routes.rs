//! From a request to the desk's answer: no browser, a known key, its own agent, within the limits.

use std::time::Instant;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, Method, Request, StatusCode};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::rates::Rates;
use crate::seats::Place;
use crate::{Desk, LaterQuestion, Question, Refusal};

const MAX_BODY_BYTES: usize = 256 * 1024;
const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Route {
    Doctor,
    Holdings,
    Explain,
    Denied,
    Payees,
    Memos,
    Relay,
    Freeze,
}

impl Route {
    pub(crate) fn most_a_minute(self) -> u32 {
        match self {
            Self::Doctor | Self::Denied | Self::Freeze => 30,
            Self::Holdings | Self::Explain | Self::Payees | Self::Memos | Self::Relay => 120,
        }
    }

    /// With the agent that the path names.
    fn of<'a>(method: &Method, path: &'a str) -> Option<(Self, Option<&'a str>)> {
        let segments: Vec<_> = path.strip_prefix("/api/v1/")?.split('/').collect();
        match (method, segments.as_slice()) {
            (&Method::GET, &["agents", agent, "doctor"]) => Some((Self::Doctor, Some(agent))),
            (&Method::GET, &["agents", agent, "holdings"]) => Some((Self::Holdings, Some(agent))),
            (&Method::GET, &["agents", agent, "payees"]) => Some((Self::Payees, Some(agent))),
            (&Method::POST, &["agents", agent, "memos"]) => Some((Self::Memos, Some(agent))),
            (&Method::POST, &["agents", agent, "relay"]) => Some((Self::Relay, Some(agent))),
            (&Method::POST, &["agents", agent, "freeze"]) => Some((Self::Freeze, Some(agent))),
            (&Method::POST, ["validate", "explain"]) => Some((Self::Explain, None)),
            (&Method::POST, ["audit", "denied"]) => Some((Self::Denied, None)),
            _ => None,
        }
    }
}

pub(crate) async fn answer(
    desk: &impl Desk,
    rates: &Rates,
    place: &Place,
    request: Request<Incoming>,
) -> Result<Value, Refusal> {
    place.speak();
    let (head, body) = request.into_parts();
    check_not_from_a_browser(&head.headers)?;
    let (route, named) = Route::of(&head.method, head.uri.path()).ok_or_else(Refusal::no_such_route)?;
    let key = head.headers.get("x-api-key").map(|key| Sha256::digest(key).into());
    let known = match key {
        Some(key) => desk.identify(key).await?,
        None => None,
    };
    let Some((key, (agent, caller))) = key.zip(known) else {
        let message = "X-API-Key must be the aegisrt_ key of a handoff that this computer saved.";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, "UNKNOWN_KEY", message));
    };
    if named.is_some_and(|named| Uuid::try_parse(named) != Ok(agent)) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "OTHER_AGENT",
            "This key is good for its own agent only.",
        ));
    }
    if !rates.admit(key, route, Instant::now()) {
        let message = format!("This route takes {} requests a minute with one key.", route.most_a_minute());
        return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "RATE_LIMITED", message));
    }
    if !place.sit(key) {
        return Err(Refusal::no_seat());
    }
    let parameter = |name: &str| {
        let mut pairs = url::form_urlencoded::parse(head.uri.query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    };
    match route {
        Route::Doctor => {
            let (permission_id, asset) = (parameter("permission_id"), parameter("asset"));
            desk.answer(caller, Question::Doctor { permission_id, asset }).await
        }
        Route::Holdings => desk.answer(caller, Question::Holdings).await,
        Route::Explain => desk.answer(caller, Question::Explain(read(body).await?)).await,
        Route::Denied => desk.answer(caller, Question::Denied(read(body).await?)).await,
        Route::Payees => desk.answer_later(caller, LaterQuestion::Payees).await,
        Route::Memos => desk.answer_later(caller, LaterQuestion::Memos(read(body).await?)).await,
        Route::Relay => desk.answer_later(caller, LaterQuestion::Relay(read(body).await?)).await,
        Route::Freeze => desk.answer_later(caller, LaterQuestion::Freeze).await,
    }
}

/// A page from another site has an origin, and one whose name was rebound to loopback has that name as its host.
/// Any port will do, since a tunnel may have its own.
fn check_not_from_a_browser(headers: &HeaderMap) -> Result<(), Refusal> {
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_loopback =
        host.is_some_and(|host| LOOPBACK_HOSTS.iter().any(|it| it.eq_ignore_ascii_case(host.host())));
    if is_loopback && !headers.contains_key(ORIGIN) && !headers.contains_key("sec-fetch-site") {
        return Ok(());
    }
    let message = "The gateway answers programs that call 127.0.0.1 or localhost, and no browser.";
    Err(Refusal::new(StatusCode::FORBIDDEN, "BROWSER_REFUSED", message))
}

async fn read(body: Incoming) -> Result<Vec<u8>, Refusal> {
    match Limited::new(body, MAX_BODY_BYTES).collect().await {
        Ok(body) => Ok(body.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "BODY_TOO_LARGE", "A body is at most 256 KB."))
        }
        Err(_) => Err(Refusal::new(StatusCode::BAD_REQUEST, "BODY_INCOMPLETE", "The body was cut short.")),
    }
}
