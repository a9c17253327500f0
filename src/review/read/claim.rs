//! A reviewing agent's answer, before anything in it is believed.

use serde::{Deserialize, Serialize};

use crate::domain::candidate::{Candidate, Suggestion};
use crate::domain::diff::Side;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::door::secrets;
use crate::task::answer::{Answer, loose};

const MAX_FINDINGS: usize = 2_000;
const MAX_COMMENT_CHARS: usize = 10_000;
const MAX_SENTENCE_CHARS: usize = 1_000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Claims {
    pub findings: Vec<Claim>,
}

#[derive(Deserialize)]
struct Unchecked {
    findings: Vec<Claim>,
    /// Outside agents sometimes admit that they did not finish.
    #[serde(default, deserialize_with = "loose")]
    status: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    id: String,
    file: String,
    #[serde(default, deserialize_with = "loose")]
    line: Option<u32>,
    #[serde(default, deserialize_with = "loose")]
    side: Option<String>,
    #[serde(default, deserialize_with = "loose")]
    quote: Option<String>,
    issue: String,
    severity: Severity,
    comment: String,
    #[serde(default, deserialize_with = "loose")]
    fix: Option<String>,
    #[serde(default, deserialize_with = "loose")]
    suggestion: Option<String>,
    #[serde(default, deserialize_with = "loose")]
    end_line: Option<u32>,
    labels: Option<Vec<String>>,
}

impl Answer for Claims {
    const KEY: &'static str = "findings";
}

impl TryFrom<Unchecked> for Claims {
    type Error = String;

    fn try_from(Unchecked { findings, status }: Unchecked) -> Result<Self, String> {
        if let Some(status) = status.filter(|status| ["partial", "failed"].contains(&status.to_lowercase().as_str())) {
            return Err(format!("it says that the review is {status}"));
        }
        if findings.len() > MAX_FINDINGS {
            return Err(format!("it holds more than {MAX_FINDINGS} findings"));
        }
        if findings.iter().any(|claim| claim.issue.trim().is_empty() && claim.comment.trim().is_empty()) {
            return Err("a finding has no text".into());
        }
        Ok(Self { findings })
    }
}

impl Claim {
    pub fn into_candidate(self, agent: &str) -> Candidate {
        let id = Some(text::one_line(&self.id)).filter(|id| !id.is_empty()).unwrap_or("DEFECT".into());
        let line = self.line.filter(|&line| line > 0);
        let either =
            |first: &str, second: &str, limit| tidy(if first.trim().is_empty() { second } else { first }, limit);
        Candidate {
            line,
            side: if self.side.is_some_and(|side| side.trim().eq_ignore_ascii_case("left")) {
                Side::Left
            } else {
                Side::Right
            },
            issue: either(&self.issue, &self.comment, MAX_SENTENCE_CHARS),
            comment: either(&self.comment, &self.issue, MAX_COMMENT_CHARS),
            fix: tidy(&self.fix.unwrap_or_default(), MAX_SENTENCE_CHARS),
            quote: tidy(&self.quote.unwrap_or_default(), MAX_COMMENT_CHARS),
            labels: self.labels.iter().flatten().take(5).map(|label| tidy(label, 40)).collect(),
            suggestion: self
                .suggestion
                .zip(self.end_line.or(line))
                .map(|(text, end_line)| Suggestion { end_line, text }),
            ..Candidate::new(&text::shorten(&id, 120), agent, &text::shorten(&self.file, 4096), self.severity)
        }
    }
}

/// A model's text, bounded, and without a secret that it may have pieced together.
pub fn tidy(text: &str, limit: usize) -> String {
    text::shorten(&secrets::mask(text.trim()), limit).into()
}
