//! Serves the page on loopback: its files, the board as a stream of events, and a place to answer.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::StreamExt;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, Limited, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use tokio::net::TcpListener;

use super::board::harmless;
use super::desk::Refusal;
use super::gate::Gate;
use super::page::Page;
use super::question::Answer;
use crate::outside::ui::log;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/page");

const MAX_ANSWER_BYTES: usize = 1024 * 1024;
/// Accepting fails while the process has no file to spare, which passes.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// Only our own files run or load, and the browser refuses every call that would turn a text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

type Body = UnsyncBoxBody<Bytes, Infallible>;
type Response = http::Response<Body>;

#[derive(Deserialize)]
struct Submission {
    number: u64,
    answer: Answer,
}

/// Starts the page, which lasts as long as the process, and prints its address. Gives both.
pub async fn serve() -> Result<(&'static Page, String)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on 127.0.0.1 for --web")?;
    let gate = Arc::new(Gate::new(listener.local_addr()?.port())?);
    let address = gate.address();
    log::say(&format!("URL={address}"));
    let page = Page::create();
    tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            // An event is a small write, which must not wait for the next.
            let _ = stream.set_nodelay(true);
            let gate = gate.clone();
            let service = service_fn(move |request| respond(page, gate.clone(), request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    });
    Ok((page, address))
}

async fn respond(page: &'static Page, gate: Arc<Gate>, request: Request<Incoming>) -> Result<Response, Infallible> {
    let (head, body) = request.into_parts();
    let mut response = match gate.admit(head.uri.path(), &head.headers) {
        Some(path) => route(page, head.method, path, body).await,
        None => plain(StatusCode::FORBIDDEN, "Open the whole address that reviewer printed after URL=."),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

async fn route(page: &'static Page, method: Method, path: &str, body: Incoming) -> Response {
    let found = match (method, path) {
        (Method::GET, "") => file("index.html"),
        (Method::GET, "events") => Some(events(page)),
        (Method::GET, _) => match path.strip_prefix("colours/") {
            Some(position) => colours(page, position).await,
            None => file(path),
        },
        (Method::POST, "answer") => Some(answer(page, body).await),
        (Method::POST, "close") => {
            page.closed.notify_waiters();
            Some(plain(StatusCode::OK, "Closed."))
        }
        _ => None,
    };
    found.unwrap_or_else(|| plain(StatusCode::NOT_FOUND, "There is nothing here."))
}

fn file(path: &str) -> Option<Response> {
    let kind = match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    Some(typed(kind, whole(FILES.get_file(path)?.contents())))
}

fn events(page: &Page) -> Response {
    let events = page.board.follow().map(|news| Ok(Frame::data(Bytes::from(format!("data: {news}\n\n")))));
    typed("text/event-stream", StreamBody::new(events).boxed_unsync())
}

async fn colours(page: &'static Page, position: &str) -> Option<Response> {
    let position = position.parse().ok()?;
    let colour = move || page.colours(position).map(|colours| harmless(colours).to_string());
    Some(typed("application/json", whole(tokio::task::spawn_blocking(colour).await.ok()??)))
}

async fn answer(page: &Page, body: Incoming) -> Response {
    let Ok(body) = Limited::new(body, MAX_ANSWER_BYTES).collect().await else {
        return plain(StatusCode::PAYLOAD_TOO_LARGE, "The text is above 1 MiB. Shorten it.");
    };
    let submission = serde_json::from_slice(&body.to_bytes()).map_err(|_| Refusal::Unfit);
    match submission.and_then(|Submission { number, answer }| page.desk.answer(number, answer)) {
        Ok(()) => plain(StatusCode::OK, "Taken."),
        Err(Refusal::Late) => plain(StatusCode::CONFLICT, "That question was already answered, so this did nothing."),
        Err(Refusal::Unfit) => plain(StatusCode::BAD_REQUEST, "That is no answer to this question."),
    }
}

fn plain(status: StatusCode, text: &'static str) -> Response {
    let mut response = typed("text/plain; charset=utf-8", whole(text));
    *response.status_mut() = status;
    response
}

fn typed(kind: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).boxed_unsync()
}
