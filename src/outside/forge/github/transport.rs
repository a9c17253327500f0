//! Sends requests to both of GitHub's APIs. The only file that knows octocrab.

use std::time::{Instant, SystemTime};

use http::{HeaderMap, Method, StatusCode};
use octocrab::Octocrab;
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::endpoints::Endpoints;
use super::error::Error;
use super::pace::Pace;
use super::refusal::{self, Refusal};
use crate::outside::forge::paging;
use crate::outside::forge::retry::{self, MAX_THROTTLE_WAIT, REQUEST_TIMEOUT};
use crate::outside::redact::redact;

#[derive(Clone)]
pub struct Transport {
    rest: Host,
    graphql: Host,
    token: Option<SecretString>,
    pace: Pace,
}

pub struct Request<'a> {
    host: &'a Host,
    token: Option<&'a SecretString>,
    /// Only a request that creates something has one.
    pace: Option<&'a Pace>,
    method: Method,
    route: String,
    body: Option<Value>,
}

pub struct Answer {
    headers: HeaderMap,
    body: Value,
}

/// octocrab puts its base address before every path, so each API needs a client of its own.
#[derive(Clone)]
struct Host {
    url: String,
    octocrab: Octocrab,
}

impl Transport {
    pub fn new(endpoints: &Endpoints, token: Option<&SecretString>, http: reqwest::Client) -> Result<Self, Error> {
        let token = token.map(|token| token.expose_secret().trim()).filter(|token| !token.is_empty());
        // octocrab panics on a token that is no header value.
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::Setup("the GitHub token holds spaces or special characters; copy it again".into()));
        }
        let token = token.map(SecretString::from);
        let rest = Host::new(&endpoints.api, "GITHUB_API_URL", token.as_ref(), http.clone())?;
        let graphql = Host::new(&endpoints.graphql, "GITHUB_GRAPHQL_URL", token.as_ref(), http)?;
        Ok(Self { rest, graphql, token, pace: Pace::new() })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn rest(&self, method: Method, route: &str, body: Option<Value>) -> Request<'_> {
        let pace = (method == Method::POST).then_some(&self.pace);
        Request { host: &self.rest, token: self.token.as_ref(), pace, method, route: route.into(), body }
    }

    pub fn graphql(&self, query: &str, variables: Value) -> Request<'_> {
        let body = Some(json!({"query": query, "variables": variables}));
        let pace = query.starts_with("mutation").then_some(&self.pace);
        Request {
            host: &self.graphql,
            token: self.token.as_ref(),
            pace,
            method: Method::POST,
            route: String::new(),
            body,
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, Error> {
        self.rest(Method::GET, route, None).send_with_retries().await?.parse()
    }

    /// Every page of a REST list.
    pub async fn list<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>, Error> {
        let read = |page| async move {
            let request = self.rest(Method::GET, &format!("{route}?per_page=100&page={page}"), None);
            let answer = request.send_with_retries().await?;
            answer.parse().map(|entries| (entries, answer.headers))
        };
        paging::all(read).await?.ok_or_else(too_many_pages)
    }
}

impl Request<'_> {
    /// For reads, and for writes whose effect is the same however often they arrive.
    pub async fn send_with_retries(&self) -> Result<Answer, Error> {
        retry::through_faults(|| self.send()).await
    }

    /// Is not sent again after a fault.
    pub async fn send(&self) -> Result<Answer, Error> {
        let answer = retry::through_throttling("GitHub", || self.attempt()).await;
        answer.unwrap_or_else(|| Err(Error::Throttled(self.name())))
    }

    /// For a request that may be throttled for its size. It waits as it is told, so that a smaller one can follow.
    pub async fn send_once(&self) -> Result<Answer, Error> {
        match self.attempt().await {
            Ok(answer) => Ok(answer),
            Err(Refusal::Failed(error)) => Err(error),
            Err(Refusal::Throttled(wait)) => {
                if wait <= MAX_THROTTLE_WAIT {
                    retry::wait_out_throttling("GitHub", wait).await;
                }
                Err(Error::Throttled(self.name()))
            }
        }
    }

    async fn attempt(&self) -> Result<Answer, Refusal> {
        if let Some(pace) = self.pace {
            sleep(pace.take_turn(Instant::now())).await;
        }
        let (name, (status, answer)) = (self.name(), self.exchange().await.map_err(Refusal::Failed)?);
        tracing::debug!("{name}: {status}");
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        refusal::read(&name, status, &answer.headers, &answer.body, now).map_or(Ok(answer), Err)
    }

    async fn exchange(&self) -> Result<(StatusCode, Answer), Error> {
        let octocrab = &self.host.octocrab;
        let builder = http::Request::builder().method(&self.method).uri(format!("{}{}", self.host.url, self.route));
        let builder = builder.header(http::header::ACCEPT, "application/vnd.github+json");
        let request = octocrab.build_request(builder, self.body.as_ref());
        let request = request.map_err(|error| Error::Rejected(format!("{}: {}", self.name(), root_cause(&error))))?;
        let exchange = async {
            let response = octocrab.execute(request).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            octocrab.body_to_string(response).await.map(|text| (status, headers, text))
        };
        let fault = |cause: &str| Error::Unavailable(format!("{}: {cause}", self.name()));
        let outcome = timeout(REQUEST_TIMEOUT, exchange).await.map_err(|_| fault("timed out"))?;
        let (status, headers, mut text) = outcome.map_err(|error| fault(&root_cause(&error)))?;
        // A gateway may quote the request's headers in its refusal.
        if let Some(token) = self.token.filter(|_| !status.is_success()) {
            text = redact(&text, std::slice::from_ref(token));
        }
        // An error page need not be JSON; its status says enough.
        Ok((status, Answer { headers, body: serde_json::from_str(&text).unwrap_or_default() }))
    }

    fn name(&self) -> String {
        match self.route.split('?').next() {
            None | Some("") => "GraphQL".into(),
            Some(path) => format!("{} {path}", self.method),
        }
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.parse_at("")
    }

    /// The part of the body that a JSON pointer names.
    pub fn parse_at<T: DeserializeOwned>(&self, pointer: &str) -> Result<T, Error> {
        let part = self.body.pointer(pointer).unwrap_or(&Value::Null);
        T::deserialize(part).map_err(|error| Error::Unreadable(error.to_string()))
    }
}

impl Host {
    fn new(url: &str, variable: &str, token: Option<&SecretString>, http: reqwest::Client) -> Result<Self, Error> {
        let invalid = || Error::Setup(format!("{variable} is not a web address; write it as https://HOST/PATH"));
        let url = url::Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(invalid)?.as_str().trim_end_matches('/').to_owned();
        // octocrab's own retries, which resend writes blindly, are a feature that this crate leaves off.
        let mut builder = Octocrab::builder().base_uri(&url).map_err(|_| invalid())?;
        if let Some(token) = token {
            builder = builder.personal_token(token.clone());
        }
        Ok(Self { octocrab: builder.build_with_reqwest(http).map_err(|_| invalid())?, url })
    }
}

pub fn too_many_pages() -> Error {
    Error::Unreadable(paging::endless())
}

/// The outer layers only say which library passed the error on.
fn root_cause(error: &octocrab::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
