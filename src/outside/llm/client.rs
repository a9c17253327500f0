//! One attempt at a reply, with its bill.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::body::{self, Body};
use super::config::Config;
use super::dialect::{Concession, Dialect};
use super::endpoint::Endpoint;
use super::error::{Error, Fault};
use super::model::{Family, Model};
use super::negotiation;
use super::protocol::{self, Decoder, Ending, Output, Progress};
use super::request::Request;
use super::transcript::{Reply, Transcript};
use crate::domain::usage::Usage;

/// Reasoning and a local runtime's reading of the prompt can both be silent for minutes.
const IDLE_LIMIT: Duration = Duration::from_secs(300);
/// Several times what the largest output limit holds.
const MAX_ANSWER_BYTES: usize = 4 << 20;
/// Low for code and prose, so that an estimate errs on the high side.
const BYTES_PER_TOKEN: usize = 3;
/// No runtime's window is smaller, so a lower count is a placeholder and not a sign of truncation.
const MIN_WINDOW: u64 = 256;

#[derive(Debug)]
pub struct Attempt {
    /// Priced, for a failure too: as reported, estimated where the host did not say, and zero if it refused outright.
    pub usage: Usage,
    pub result: Result<Reply, Error>,
}

pub struct Client {
    http: reqwest::Client,
    endpoint: Endpoint,
    model: Model,
    effort: Option<String>,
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
        let model = Model::lookup(&config.model, config.price, config.window);
        let dialect = Mutex::new(Dialect::new(config.provider, model.family));
        Ok(Self { http, endpoint, model, effort: config.effort, dialect, idle_limit: IDLE_LIMIT })
    }

    pub fn model(&self) -> &Model {
        &self.model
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
        loop {
            let request = Request::new(transcript, &self.model, &dialect, self.effort.as_deref(), max_output);
            // A concession is remembered only once it has worked, since its cause is read from a message.
            let on_accepted = || {
                self.dialect().merge(&dialect);
                on_first_token();
            };
            let mut progress = Progress::default();
            let exchanged = self.exchange(&request, &mut progress, &on_accepted).await;
            if let Err(Failure::Host(fault)) = &exchanged
                && !progress.generating
                && let Some(concession) = negotiation::concession(fault, &request)
            {
                tracing::debug!(task = transcript.prompt.task, ?concession, "the model host refused; asking again");
                if let Concession::RoomForPrompt(limit) = concession {
                    max_output = limit;
                }
                dialect.concede(concession);
                continue;
            }
            let usage = self.bill(&progress, transcript.bytes());
            let output = match exchanged {
                Ok(decoder) => self.check(&progress, &request).map(|()| decoder.finish()),
                Err(Failure::Host(fault)) => Err(fault.classify(&self.endpoint.redact(&fault.message))),
                Err(Failure::Local(error)) => Err(error),
            };
            let protocol = request.protocol;
            let result = output.map(|Output { text, calls, items }| {
                transcript.add_reply(protocol, items);
                if calls.is_empty() { Reply::Answer(text) } else { Reply::ToolCalls(calls) }
            });
            return Attempt { usage, result };
        }
    }

    async fn exchange(
        &self,
        request: &Request<'_>,
        progress: &mut Progress,
        on_first_token: &(dyn Fn() + Sync),
    ) -> Result<Box<dyn Decoder>, Failure> {
        let (json, mut decoder) = protocol::encode(request);
        let mut body = self.post(request, json, progress).await?;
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
        if matches!(read, Err(Failure::Host(_))) && !progress.generating {
            progress.billable = false;
        }
        read.map(|()| decoder)
    }

    async fn post(&self, request: &Request<'_>, json: String, progress: &mut Progress) -> Result<Body, Failure> {
        let headers = self.endpoint.headers(request.transcript.prompt.task);
        let post = self.http.post(self.endpoint.url(request.protocol)).headers(headers).body(json);
        let sent = tokio::time::timeout(self.idle_limit, post.send()).await;
        // A host that has gone silent may well be working on the request.
        progress.billable = sent.is_err();
        let response = sent.map_err(|_| body::stalled(self.idle_limit))?.map_err(|error| {
            let cause = self.endpoint.redact(&format!("{:#}", anyhow::Error::new(error.without_url())));
            Error::transient(format!("cannot reach the model host ({cause}); check base-url, the proxy and ca-file"))
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut body = Body::new(response, self.idle_limit);
        if !status.is_success() {
            let text = body.text().await.unwrap_or_default();
            return Err(Failure::Host(Fault::from_response(status.as_u16(), &headers, &text)));
        }
        progress.billable = true;
        Ok(body)
    }

    /// Whether a response that arrived without an error is a whole answer to the whole prompt.
    fn check(&self, progress: &Progress, request: &Request<'_>) -> Result<(), Error> {
        if let (Family::Other, Some(usage)) = (self.model.family, progress.usage) {
            // Ollama drops what does not fit its window, and only the count gives it away.
            let read = usage.input_tokens.saturating_add(usage.cached_tokens);
            if read >= MIN_WINDOW && read < request.transcript.fewest_tokens() {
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

    fn bill(&self, progress: &Progress, input_bytes: usize) -> Usage {
        let estimate = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let mut usage = match progress.usage {
            Some(usage) => usage,
            None if progress.billable => Usage { input_tokens: estimate(input_bytes), ..Usage::default() },
            None => return Usage::default(),
        };
        if progress.usage.is_none() || progress.ending.is_none() {
            usage.output_tokens = usage.output_tokens.max(estimate(progress.output_bytes));
        }
        Usage { cost: self.model.cost(&usage), ..usage }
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
