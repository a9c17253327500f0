//! The three wire formats: each writes a request and decodes a response.

mod chat;
mod decoder;
mod messages;
mod reasoning;
mod responses;

pub use self::decoder::{Decoder, Ending, Output, Progress};
use super::dialect::Protocol;
use super::request::Request;

/// The body of a request, and the decoder for its response.
pub fn encode(request: &Request<'_>) -> (String, Box<dyn Decoder>) {
    match request.protocol {
        Protocol::Messages => (messages::body(request).to_string(), Box::<messages::Message>::default()),
        Protocol::Responses => (responses::body(request).to_string(), Box::<responses::Response>::default()),
        Protocol::Chat => (chat::body(request).to_string(), Box::<chat::Completion>::default()),
    }
}
