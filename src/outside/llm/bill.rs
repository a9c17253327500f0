//! What a request that the host took on has used.

use super::protocol::Progress;
use super::request::Request;
use crate::domain::usage::Usage;

/// What the host reported, and the worst case of whatever it did not: reasoning is billed without being sent, and a
/// host goes on writing after the connection is lost. Not yet priced.
pub fn of(progress: &Progress, request: &Request<'_>) -> Usage {
    let Some(reported) = progress.usage else {
        return Usage { assumed: true, ..request.model.worst_case(request.transcript.bytes(), request.max_output) };
    };
    let is_final = progress.output_is_counted && (progress.ending.is_some() || progress.closed);
    let is_placeholder = reported.output_tokens == 0 && progress.output_bytes > 0;
    if is_final && !is_placeholder {
        return reported;
    }
    Usage { output_tokens: reported.output_tokens.max(request.max_output), assumed: true, ..reported }
}
