//! Reads a response within limits of time and size, whether or not the host streams it.

use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use serde_json::Value;

use super::error::Error;
use crate::domain::text::decode;

/// A stream spends a few hundred bytes on each token.
const MAX_STREAM_BYTES: usize = 64 << 20;
/// For one event, or a response that is not streamed.
const MAX_DOCUMENT_BYTES: usize = 8 << 20;

pub struct Body {
    response: reqwest::Response,
    idle_limit: Duration,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out.
    taken: usize,
    received: usize,
}

pub enum Content<S> {
    Whole(Value),
    Events(S),
}

impl Body {
    pub fn new(response: reqwest::Response, idle_limit: Duration) -> Self {
        Self { response, idle_limit, buffer: Vec::new(), taken: 0, received: 0 }
    }

    /// Goes by the first line, because hosts that ignore `stream` also mislabel what they send.
    pub async fn content(mut self) -> Result<Content<impl Stream<Item = Result<Value, Error>>>, Error> {
        let first = loop {
            match self.line().await? {
                Some(line) if line.trim().is_empty() => {}
                Some(line) => break line,
                None => return Err(Error::transient("the model host sent an empty response")),
            }
        };
        match first.trim_start().chars().next() {
            Some('{') => Ok(Content::Whole(parse(&(first + &self.text().await?))?)),
            Some('<') => Err(Error::Misconfigured("the model host sent a web page; set base-url to its API".into())),
            _ => Ok(Content::Events(self.events(first))),
        }
    }

    pub async fn text(mut self) -> Result<String, Error> {
        while self.fill().await? {}
        Ok(decode(&self.buffer[self.taken..]))
    }

    fn events(self, first: String) -> impl Stream<Item = Result<Value, Error>> {
        // The parser is fed whole lines, since it rescans a partial one with every chunk.
        let rest = stream::try_unfold(self, |mut body| async { Ok(body.line().await?.map(|line| (line, body))) });
        // A blank line in front avoids its panic on a byte-order mark, and one behind ends an unterminated event.
        let lines = stream::iter([Ok(format!("\n{first}"))]).chain(rest).chain(stream::iter([Ok("\n\n".to_owned())]));
        lines
            .eventsource()
            .map_err(|error| match error {
                EventStreamError::Transport(error) => error,
                _ => malformed(),
            })
            .try_take_while(|event| future::ok(event.data.trim() != "[DONE]"))
            .try_filter(|event| future::ready(event.event != "ping" && !event.data.trim().is_empty()))
            .and_then(|event| future::ready(parse(&event.data)))
    }

    async fn line(&mut self) -> Result<Option<String>, Error> {
        let mut searched = 0;
        let length = loop {
            let pending = &self.buffer[self.taken..];
            if let Some(end) = memchr::memchr(b'\n', &pending[searched..]) {
                break searched + end + 1;
            }
            searched = pending.len();
            if !self.fill().await? {
                break searched;
            }
        };
        let line = decode(&self.buffer[self.taken..][..length]);
        self.taken += length;
        Ok((length > 0).then_some(line))
    }

    /// False at the end of the response.
    async fn fill(&mut self) -> Result<bool, Error> {
        let chunk = tokio::time::timeout(self.idle_limit, self.response.chunk()).await;
        let chunk = chunk.map_err(|_| stalled(self.idle_limit))?;
        let Some(chunk) = chunk.map_err(|_| Error::transient("the connection to the model host broke"))? else {
            return Ok(false);
        };
        self.buffer.drain(..std::mem::take(&mut self.taken));
        self.buffer.extend_from_slice(&chunk);
        self.received += chunk.len();
        if self.buffer.len() > MAX_DOCUMENT_BYTES || self.received > MAX_STREAM_BYTES {
            return Err(oversized());
        }
        Ok(true)
    }
}

pub fn stalled(idle_limit: Duration) -> Error {
    Error::transient(format!("the model host sent nothing for {} seconds", idle_limit.as_secs()))
}

pub fn oversized() -> Error {
    Error::Invalid("the model host sent far more than the output limit allows; check base-url and model".into())
}

fn malformed() -> Error {
    Error::transient("the model host's response was cut off or malformed")
}

fn parse(json: &str) -> Result<Value, Error> {
    serde_json::from_str(json).map_err(|_| malformed())
}
