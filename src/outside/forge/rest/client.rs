//! Sends requests to one server's REST API.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::{Cause, Error, Result};
use crate::domain::misuse::Misuse;
use crate::domain::profile::Profile;
use crate::domain::text::{self, one_line, shorten};
use crate::outside::forge::paging::{self, SMALLEST_PAGE};
use crate::outside::forge::retry::{self, REQUEST_TIMEOUT, Refusal, UNSTATED_WAIT};
use crate::outside::net::Network;
use crate::outside::redact::redact;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const MESSAGE_CHARS: usize = 300;
/// A self-hosted server is often a small one.
const AT_ONCE: usize = 4;

pub struct Client {
    http: reqwest::Client,
    profile: &'static Profile,
    /// The address that every route follows.
    api: String,
    headers: HeaderMap,
    token: Option<SecretString>,
}

struct Answer {
    headers: HeaderMap,
    text: String,
}

impl Client {
    pub fn new(profile: &'static Profile, api: &str, network: &Network) -> anyhow::Result<Self> {
        Ok(Self { http: network.client()?, profile, api: api.into(), headers: HeaderMap::new(), token: None })
    }

    /// Sends the token in this header, after `scheme`.
    pub fn with_token(mut self, header: &'static str, scheme: &str, token: &SecretString) -> anyhow::Result<Self> {
        let secret = token.expose_secret();
        if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            let name = self.profile.name;
            return Err(Misuse(format!("the {name} token holds spaces or special characters; copy it again")).into());
        }
        let mut value = HeaderValue::from_str(&format!("{scheme}{secret}"))?;
        value.set_sensitive(true);
        self.headers.insert(header, value);
        Ok(Self { token: Some(token.clone()), ..self })
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.parse(route, &self.text(route).await?)
    }

    /// None if it is not found.
    pub async fn find<T: DeserializeOwned>(&self, route: &str) -> Result<Option<T>> {
        match self.get(route).await {
            Err(error) if error.cause == Cause::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn text(&self, route: &str) -> Result<String> {
        Ok(retry::through_faults(|| self.send(Method::GET, route, None)).await?.text)
    }

    /// Every page of a list.
    pub async fn list<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>> {
        let entries = paging::all(|page| self.page_with_headers(route, page)).await?;
        entries.ok_or_else(|| self.error(Cause::Unreadable, &paging::endless()))
    }

    /// One page of a list, counted from 1.
    pub async fn page<T: DeserializeOwned>(&self, route: &str, page: usize) -> Result<Vec<T>> {
        Ok(self.page_with_headers(route, page).await?.0)
    }

    /// For a write whose effect is the same however often it arrives.
    pub async fn set(&self, method: Method, route: &str, body: &Value) -> Result<()> {
        retry::through_faults(|| self.send(method.clone(), route, Some(body))).await.map(drop)
    }

    /// Is not sent again after a fault, so it belongs in `write_once`.
    pub async fn create<T: DeserializeOwned>(&self, route: &str, body: &Value) -> Result<T> {
        self.parse(route, &self.send(Method::POST, route, Some(body)).await?.text)
    }

    pub fn error(&self, cause: Cause, detail: &str) -> Error {
        Error::new(cause, self.profile, self.token.is_some(), detail)
    }

    async fn page_with_headers<T: DeserializeOwned>(&self, route: &str, page: usize) -> Result<(Vec<T>, HeaderMap)> {
        let joint = if route.contains('?') { '&' } else { '?' };
        // Each forge has its own name for the size, and ignores the other's.
        let route = &format!("{route}{joint}per_page=100&limit={SMALLEST_PAGE}&page={page}");
        let answer = retry::through_faults(|| self.send(Method::GET, route, None)).await?;
        // Gitea writes some empty lists as `null`.
        let entries: Option<Vec<T>> = self.parse(route, &answer.text)?;
        Ok((entries.unwrap_or_default(), answer.headers))
    }

    async fn send(&self, method: Method, route: &str, body: Option<&Value>) -> Result<Answer> {
        let answer = retry::through_throttling(self.profile.name, || self.attempt(&method, route, body)).await;
        answer.unwrap_or_else(|| Err(self.error(Cause::Throttled, &format!("{method} {}", path_of(route)))))
    }

    async fn attempt(&self, method: &Method, route: &str, body: Option<&Value>) -> Attempt {
        let name = format!("{method} {}", path_of(route));
        let failed = |cause, words: &str| Refusal::Failed(self.error(cause, &format!("{name}: {words}")));
        let mut request = self.http.request(method.clone(), format!("{}{route}", self.api));
        request = request.headers(self.headers.clone()).timeout(REQUEST_TIMEOUT);
        if let Some(body) = body {
            request = request.json(body);
        }
        let exchange = async {
            let response = request.send().await?;
            anyhow::Ok((response.status(), response.headers().clone(), text::decode(&response.bytes().await?)))
        };
        let (status, headers, text) =
            exchange.await.map_err(|error| failed(Cause::Unavailable, &error.root_cause().to_string()))?;
        tracing::debug!("{name}: {status}");
        if status.is_success() {
            return Ok(Answer { headers, text });
        }
        if status == StatusCode::TOO_MANY_REQUESTS {
            let seconds = headers.get("retry-after").and_then(|value| value.to_str().ok()?.trim().parse().ok());
            return Err(Refusal::Throttled(seconds.map_or(UNSTATED_WAIT, Duration::from_secs)));
        }
        // A gateway may quote the request's headers in its refusal.
        let words = words_of(&redact(&text, self.token.as_slice())).unwrap_or_else(|| status.to_string());
        Err(failed(Cause::of(status), &shorten(&one_line(&words), MESSAGE_CHARS)))
    }

    fn parse<T: DeserializeOwned>(&self, route: &str, text: &str) -> Result<T> {
        serde_json::from_str(text)
            .map_err(|error| self.error(Cause::Unreadable, &format!("{}: {error}", path_of(route))))
    }
}

type Attempt = std::result::Result<Answer, Refusal<Error>>;

/// The results of a few requests at a time, in order.
pub async fn side_by_side<T>(requests: impl Iterator<Item = impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(requests).buffered(AT_ONCE).try_collect().await
}

/// A name as one part of a path, or as a value in a query.
pub fn encode(name: &str) -> String {
    utf8_percent_encode(name, RESERVED).to_string()
}

fn path_of(route: &str) -> &str {
    route.split('?').next().unwrap_or_default()
}

/// An error page need not be JSON, and GitLab's message may be an object.
fn words_of(text: &str) -> Option<String> {
    let body: Value = serde_json::from_str(text).ok()?;
    let words = ["message", "error_description", "error"].iter().find_map(|name| body.get(name))?;
    Some(words.as_str().map_or_else(|| words.to_string(), Into::into))
}
