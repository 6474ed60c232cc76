//! Connections: on loopback only, one request each, and none for long.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinSet, yield_now};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::rates::Rates;
use crate::seats::{Place, Seats};
use crate::{Desk, Refusal, routes};

const MAX_HEAD_BYTES: usize = 16 * 1024;
const HEAD_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// For a system that has run out of sockets.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
const LOBBY_POLL: Duration = Duration::from_millis(2);

/// Serves until it is dropped.
#[derive(Debug)]
pub struct Gateway {
    serving: AbortOnDropHandle<()>,
}

impl Gateway {
    pub async fn start(port: u16, desk: impl Desk) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { serving: AbortOnDropHandle::new(tokio::spawn(accept(listener, desk))) })
    }

    /// Returns once the port is free.
    pub async fn stop(self) {
        self.serving.abort();
        let _ = self.serving.await;
    }
}

async fn accept(listener: TcpListener, desk: impl Desk) {
    let (shared, mut connections) = (Arc::new((desk, Rates::default())), JoinSet::new());
    let seats = Arc::<Seats>::default();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let place = loop {
            match seats.enter() {
                Some(place) => break place,
                None => sleep(LOBBY_POLL).await,
            }
        };
        connections.spawn(serve(stream, place, shared.clone()));
        while connections.try_join_next().is_some() {}
        // So that a request which has come is read before a crowd can push its connection out.
        yield_now().await;
    }
}

async fn serve(stream: TcpStream, place: Place, shared: Arc<(impl Desk, Rates)>) {
    let (desk, rates) = &*shared;
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(reply(routes::answer(desk, rates, &place, request).await))
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_buf_size(MAX_HEAD_BYTES)
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), service);
    // A caller that has gone, or dawdles, is owed nothing.
    let _ = place.evicted.run_until_cancelled(timeout(REQUEST_TIMEOUT, connection)).await;
}

fn reply(answer: Result<Value, Refusal>) -> Response<Full<Bytes>> {
    let wait = answer.as_ref().err().and_then(Refusal::retry_after).map(|wait| wait.as_secs());
    let (status, body) = match (answer, wait) {
        (Ok(body), _) => (StatusCode::OK, body),
        (Err(Refusal { status, code, message }), None) => (status, json!({ "error": message, "code": code })),
        // The SDK shows its caller the body, and no header.
        (Err(Refusal { status, code, message }), Some(wait)) => {
            let error = format!("{message} That is no verdict: ask again in {wait} seconds.");
            (status, json!({ "error": error, "code": code, "retryAfter": wait }))
        }
    };
    let mut response = Response::new(Full::from(body.to_string()));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if let Some(wait) = wait {
        headers.insert(RETRY_AFTER, wait.into());
    }
    response
}
