//! What the Actions runner reads: outputs, the job summary and workflow commands.

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};

use crate::config::Environment;
use crate::domain::finding::Outcome;
use crate::domain::review::Review;
use crate::domain::text;

pub struct Outputs<'a> {
    pub review: &'a Review,
    pub status: &'static str,
    pub findings_file: Option<String>,
    /// None when it is unsafe to upload.
    pub sarif_file: Option<String>,
    pub git_ref: Option<String>,
}

impl<'a> Outputs<'a> {
    pub fn of(review: &'a Review) -> Self {
        Self { review, status: review.status.name(), findings_file: None, sarif_file: None, git_ref: None }
    }

    pub fn write(self, environment: &Environment) -> Result<()> {
        let review = self.review;
        let posted = review.findings.iter().filter(|finding| finding.outcome == Outcome::Posted).count();
        let outputs = [
            ("status", Some(self.status.into())),
            ("findings", Some(review.open().count().to_string())),
            ("posted", Some(posted.to_string())),
            ("review-url", review.url.clone()),
            ("findings-file", self.findings_file),
            ("sarif-file", self.sarif_file),
            ("head-sha", review.subject.head_sha.clone()),
            ("ref", self.git_ref),
            ("tokens", Some(review.usage.tokens().to_string())),
            ("cost", review.usage.cost.map(|cost| format!("{cost:.6}"))),
        ];
        // No value may hold a line break, with which it could set another output.
        let lines = outputs.map(|(name, value)| format!("{name}={}\n", text::one_line(&value.unwrap_or_default())));
        append(environment, "GITHUB_OUTPUT", &lines.concat())
    }
}

pub fn summarize(environment: &Environment, markdown: &str) -> Result<()> {
    append(environment, "GITHUB_STEP_SUMMARY", markdown)
}

/// `line` must come from `report::annotations`, which escapes it.
pub fn command(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

fn append(environment: &Environment, variable: &str, text: &str) -> Result<()> {
    let Some(path) = environment.get(variable) else { return Ok(()) };
    let written =
        OpenOptions::new().create(true).append(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {path}; check {variable}"))
}
