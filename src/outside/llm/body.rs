//! Reads a response within limits of time and size, whether or not the host streams it.

use std::time::Duration;

use serde_json::Value;

use super::error::Error;
use crate::domain::text::{decode, decode_line};

/// A stream spends a few hundred bytes on each token.
const MAX_STREAM_BYTES: usize = 64 << 20;
/// For one event, or a response that is not streamed.
const MAX_DOCUMENT_BYTES: usize = 8 << 20;

const WEB_PAGE: &str = "the model host sent a web page; set base-url to its API";

pub struct Body {
    response: reqwest::Response,
    idle_limit: Duration,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out.
    taken: usize,
    received: usize,
    /// A line that was looked at, and is to be read again.
    peeked: Option<String>,
}

impl Body {
    pub fn new(response: reqwest::Response, idle_limit: Duration) -> Self {
        Self { response, idle_limit, buffer: Vec::new(), taken: 0, received: 0, peeked: None }
    }

    /// The whole response, or `None` if it is a stream of events. The first line decides, because hosts that ignore
    /// `stream` also mislabel what they send.
    pub async fn document(&mut self) -> Result<Option<Value>, Error> {
        while let Some(line) = self.line().await? {
            match line.trim_start().chars().next() {
                None => {}
                Some('{') => return parse(&(line + &self.text().await?)).map(Some),
                Some('<') => return Err(Error::Misconfigured(WEB_PAGE.into())),
                Some(_) => {
                    self.peeked = Some(line);
                    return Ok(None);
                }
            }
        }
        Err(Error::transient("the model host sent an empty response"))
    }

    /// The data of the next server-sent event. A blank line ends an event, and so does the end of the response.
    pub async fn event(&mut self) -> Result<Option<Value>, Error> {
        let (mut data, mut is_ping) = (String::new(), false);
        loop {
            match self.line().await? {
                Some(line) if !line.trim().is_empty() => match line.split_once(':') {
                    Some(("data", piece)) => data.push_str(piece),
                    Some(("event", name)) => is_ping = name.trim() == "ping",
                    _ => {}
                },
                _ if data.trim() == "[DONE]" => return Ok(None),
                _ if !is_ping && !data.trim().is_empty() => return parse(&data).map(Some),
                Some(_) => (data, is_ping) = (String::new(), false),
                None => return Ok(None),
            }
        }
    }

    /// All that has not been read yet.
    pub async fn text(&mut self) -> Result<String, Error> {
        while self.fill().await? {}
        Ok(decode(&self.buffer[self.taken..]))
    }

    async fn line(&mut self) -> Result<Option<String>, Error> {
        if let Some(line) = self.peeked.take() {
            return Ok(Some(line));
        }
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
        let line = decode_line(&self.buffer[self.taken..][..length]);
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

fn parse(json: &str) -> Result<Value, Error> {
    serde_json::from_str(json).map_err(|_| Error::transient("the model host's response was cut off or malformed"))
}
