//! One attempt at a reply, with its bill.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use reqwest::header::HeaderMap;

use super::body::{self, Body};
use super::config::Config;
use super::dialect::{Concession, Dialect};
use super::endpoint::Endpoint;
use super::error::Error;
use super::fault::Fault;
use super::model::Model;
use super::protocol::{self, Decoder, Ending, Output, Progress};
use super::request::Request;
use super::transcript::{Reply, Transcript};
use super::{bill, negotiation};
use crate::config::Effort;
use crate::domain::usage::Usage;

/// Reasoning and a local runtime's reading of the prompt can both be silent for minutes.
const IDLE_LIMIT: Duration = Duration::from_secs(300);
/// Several times what the largest output limit holds.
const MAX_ANSWER_BYTES: usize = 4 << 20;
/// No runtime's window is smaller, so a lower count is a placeholder and not a sign of truncation.
const MIN_WINDOW: u64 = 256;

#[derive(Debug)]
pub struct Attempt {
    /// Priced, for a failure too: as reported, at its worst where the host did not say, and zero if it refused outright.
    pub usage: Usage,
    pub result: Result<Reply, Error>,
}

pub struct Client {
    http: reqwest::Client,
    endpoint: Endpoint,
    model: Model,
    /// The same model at a regional price, once the host has said that the account is bound to a region.
    regional: OnceLock<Model>,
    effort: Option<Effort>,
    thinks_less: AtomicBool,
    /// The account's tokens a minute, once a request has been above them.
    account_limit: OnceLock<u64>,
    dialect: Mutex<Dialect>,
    pub(super) idle_limit: Duration,
}

enum Failure {
    Host(Fault),
    Local(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}

impl Client {
    /// `http` must not follow a redirect to another host, as `Network::client` does not: it would take the key along.
    pub fn new(config: Config, http: reqwest::Client) -> anyhow::Result<Self> {
        let endpoint = Endpoint::new(&config)?;
        let model = Model::lookup(&config.model, config.price, config.window).at(config.base_url.as_deref());
        let dialect = Mutex::new(Dialect::new(config.provider, model.family));
        Ok(Self {
            http,
            endpoint,
            model,
            regional: OnceLock::new(),
            effort: config.effort,
            thinks_less: AtomicBool::new(false),
            account_limit: OnceLock::new(),
            dialect,
            idle_limit: IDLE_LIMIT,
        })
    }

    pub fn model(&self) -> &Model {
        self.regional.get().unwrap_or(&self.model)
    }

    pub fn account_limit(&self) -> Option<u64> {
        self.account_limit.get().copied()
    }

    /// Makes every later request ask for a lower effort than the configured one, or than the model's default.
    pub fn think_less(&self) {
        self.thinks_less.store(true, Ordering::Relaxed);
    }

    fn effort(&self) -> Option<Effort> {
        match self.effort {
            configured if !self.thinks_less.load(Ordering::Relaxed) => configured,
            Some(Effort::None | Effort::Minimal) => Some(Effort::None),
            Some(Effort::Low) => Some(Effort::Minimal),
            _ => Some(Effort::Low),
        }
    }

    /// Appends a reply to the conversation; a failure leaves it unchanged. `on_first_token` runs at most once, when
    /// other requests can read the cache that this one wrote.
    pub async fn send(
        &self,
        transcript: &mut Transcript<'_>,
        max_output: u64,
        on_first_token: &(dyn Fn() + Sync),
    ) -> Attempt {
        let mut dialect = self.dialect().clone();
        let mut max_output = max_output.min(self.model.max_output);
        let mut may_sign_in_again = true;
        loop {
            let signed = match self.endpoint.sign_in(&self.http).await {
                Ok(signed) => signed,
                Err(error) => return Attempt { usage: Usage::default(), result: Err(error) },
            };
            let request = Request::new(transcript, &self.model, &dialect, self.effort(), max_output);
            // A concession is remembered only once it has worked, since its cause is read from a message.
            let on_accepted = || {
                self.dialect().merge(&dialect);
                on_first_token();
            };
            let mut progress = Progress::default();
            let exchanged = self.exchange(&request, &signed, &mut progress, &on_accepted).await;
            // A short-lived token may be revoked before its time.
            if matches!(&exchanged, Err(Failure::Host(fault)) if fault.status == 401 && !progress.generating)
                && std::mem::take(&mut may_sign_in_again)
                && self.endpoint.sign_out(&signed).await
            {
                continue;
            }
            if let Err(Failure::Host(fault)) = &exchanged
                && !progress.generating
                && let Some(concession) = negotiation::concession(fault, &request)
            {
                tracing::debug!(task = transcript.prompt.task, ?concession, "the model host refused; asking again");
                if let Some(size) = fault.oversize() {
                    self.account_limit.get_or_init(|| size.limit);
                }
                if let Concession::RoomForPrompt(limit) = concession {
                    max_output = limit;
                }
                dialect.concede(concession);
                continue;
            }
            if progress.regional {
                self.regional.get_or_init(|| self.model.clone().in_a_region());
            }
            let usage =
                if progress.billable { self.model().priced(bill::of(&progress, &request)) } else { Usage::default() };
            let output = match exchanged {
                Ok(decoder) => match (self.check(&progress, &request), decoder.finish()) {
                    (Err(Error::Truncated), output) if output.is_empty() => Err(Error::OnlyReasoned),
                    (checked, output) => checked.map(|()| output),
                },
                Err(Failure::Host(fault)) => Err(fault.classify(&self.endpoint, progress.billable)),
                Err(Failure::Local(error)) => Err(error),
            };
            let protocol = request.protocol;
            let result = output.map(|Output { text, calls, items }| {
                transcript.add_reply(protocol, items, progress.usage.filter(|_| progress.output_is_counted));
                if calls.is_empty() { Reply::Answer(text) } else { Reply::ToolCalls(calls) }
            });
            return Attempt { usage, result };
        }
    }

    async fn exchange(
        &self,
        request: &Request<'_>,
        signed: &HeaderMap,
        progress: &mut Progress,
        on_first_token: &(dyn Fn() + Sync),
    ) -> Result<Box<dyn Decoder>, Failure> {
        let (json, mut decoder) = protocol::encode(request);
        let mut body = self.post(request, signed, json, progress).await?;
        let read = match body.document().await? {
            Some(response) => {
                let read = decoder.whole(response, progress).map_err(Failure::Host);
                if read.is_ok() {
                    progress.generating = true;
                    on_first_token();
                }
                read
            }
            None => follow(body, decoder.as_mut(), progress, on_first_token).await,
        };
        if matches!(&read, Err(Failure::Host(fault)) if fault.is_refusal()) && !progress.generating {
            progress.billable = false;
        }
        read.map(|()| decoder)
    }

    async fn post(
        &self,
        request: &Request<'_>,
        signed: &HeaderMap,
        json: String,
        progress: &mut Progress,
    ) -> Result<Body, Failure> {
        let headers = self.endpoint.headers(request.transcript.prompt.task);
        let post =
            self.http.post(self.endpoint.url(request.protocol)).headers(headers).headers(signed.clone()).body(json);
        let sent = tokio::time::timeout(self.idle_limit, post.send()).await;
        // A host that has gone silent, or has lost the connection, may well be working on the request.
        progress.billable = !matches!(&sent, Ok(Err(error)) if error.is_connect() || !error.is_request());
        let response = sent.map_err(|_| body::stalled(self.idle_limit))?.map_err(|error| {
            let cause = self.endpoint.redact(&format!("{:#}", anyhow::Error::new(error.without_url())));
            Error::transient(format!("cannot reach the model host ({cause}); check base-url, the proxy and ca-file"))
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut body = Body::new(response, self.idle_limit);
        if !status.is_success() {
            // So may the host behind a gateway that has stopped waiting for it.
            progress.billable = matches!(status.as_u16(), 504 | 524);
            let text = body.text().await.unwrap_or_default();
            return Err(Failure::Host(Fault::from_response(status.as_u16(), &headers, &text)));
        }
        Ok(body)
    }

    /// Whether a response that arrived without an error is a whole answer to the whole prompt.
    fn check(&self, progress: &Progress, request: &Request<'_>) -> Result<(), Error> {
        if let Some(usage) = progress.usage.filter(|_| self.model.family.may_be_local()) {
            // Ollama drops what does not fit its window, and only the count gives it away.
            if usage.context() >= MIN_WINDOW && request.transcript.is_longer_than(usage.context()) {
                return Err(Error::TooLong);
            }
            // Some runtimes call a response complete when it has only reached the limit.
            if usage.output_tokens == request.max_output {
                return Err(Error::Truncated);
            }
        }
        match &progress.ending {
            Some(Ending::Complete) => Ok(()),
            Some(Ending::Failed(error)) => Err(error.clone()),
            Some(Ending::Other(reason)) => {
                Err(Error::transient(format!("the model stopped early: {}", self.endpoint.redact(reason))))
            }
            None => Err(Error::transient("the model host's response ended before the answer did")),
        }
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn follow(
    mut body: Body,
    decoder: &mut dyn Decoder,
    progress: &mut Progress,
    on_first_token: &(dyn Fn() + Sync),
) -> Result<(), Failure> {
    while !progress.closed
        && let Some(event) = body.event().await?
    {
        let was_generating = progress.generating;
        decoder.event(event, progress).map_err(Failure::Host)?;
        if progress.generating && !was_generating {
            on_first_token();
        }
        if progress.output_bytes > MAX_ANSWER_BYTES {
            return Err(body::oversized().into());
        }
    }
    Ok(())
}
