//! Reads the event: which pull request it is about, and what it asks for.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

use crate::config::Environment;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::text;
use crate::entry::job::Occasion;
use crate::entry::job::waiting::Asked;
use crate::outside::forge::Forge;

/// The pauses, in seconds, while the API trails an event.
const CATCHING_UP: [u64; 5] = [1, 2, 4, 8, 15];

pub struct Event {
    pub repo: RepoName,
    pub name: String,
    payload: Value,
}

/// What an event asks for.
pub struct Call {
    pub number: u64,
    pub occasion: Occasion,
    /// The comments whose commands are to be obeyed.
    pub asked: Vec<Asked>,
}

/// The error says why there is nothing to do.
pub type Called = Result<Call, String>;

impl Call {
    pub fn new(number: u64, occasion: Occasion) -> Self {
        Self { number, occasion, asked: Vec::new() }
    }
}

impl Event {
    pub fn read(environment: &Environment) -> Result<Self> {
        let variable = |name| {
            environment.get(name).ok_or_else(|| Misuse(format!("{name} is not set; run this as a step of a workflow")))
        };
        let path = variable("GITHUB_EVENT_PATH")?;
        let unreadable =
            |problem: String| Misuse(format!("cannot read the event file {path}: {problem}; check GITHUB_EVENT_PATH"));
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        Ok(Self {
            repo: variable("GITHUB_REPOSITORY")?
                .parse()
                .map_err(|problem| Misuse(format!("GITHUB_REPOSITORY: {problem}")))?,
            name: variable("GITHUB_EVENT_NAME")?.into(),
            payload: serde_json::from_str(&text::decode(&bytes)).map_err(|error| unreadable(error.to_string()))?,
        })
    }

    /// Whether the forge keeps the repository's secrets from this run.
    pub fn lacks_secrets(&self, from_fork: bool, environment: &Environment) -> bool {
        let runs_as_fork = from_fork && self.name.starts_with("pull_request") && self.name != "pull_request_target";
        runs_as_fork || environment.get("GITHUB_ACTOR") == Some("dependabot[bot]")
    }

    pub fn is_remark(&self) -> bool {
        matches!(self.name.as_str(), "issue_comment" | "pull_request_review_comment")
    }

    /// For any event that is no remark.
    pub async fn call(&self, environment: &Environment, forge: &dyn Forge) -> Result<Called> {
        Ok(match self.name.as_str() {
            "pull_request" | "pull_request_target" => {
                Ok(Call::new(self.number("/pull_request/number")?, Occasion::Activity))
            }
            "workflow_dispatch" => Ok(Call::new(self.dispatched(environment)?, Occasion::FullRequest)),
            "workflow_run" => self.finished_run(forge).await?,
            other => Err(format!("A `{other}` event has no pull request to review.")),
        })
    }

    /// The pull request, no older than the event shows it. The API can trail a push by some seconds.
    pub async fn pull(&self, forge: &dyn Forge, number: u64) -> Result<PullRequest> {
        let mut pull = forge.pull(&self.repo, number).await?;
        for seconds in CATCHING_UP {
            if !self.is_ahead_of(&pull) {
                break;
            }
            tracing::info!("{} does not show this event yet; waiting {seconds} s", forge.profile().name);
            tokio::time::sleep(Duration::from_secs(seconds)).await;
            pull = forge.pull(&self.repo, number).await?;
        }
        let pushed = self.head();
        if self.is_ahead_of(&pull) && pull.head_sha != pushed {
            bail!(
                "the event is for {pushed:.7}, yet {} still names the earlier {:.7} as the head, so nothing was \
                 reviewed; run the job again, or comment `/review` if the branch was set back",
                forge.profile().name,
                pull.head_sha
            );
        }
        Ok(pull)
    }

    /// The head that a push replaced.
    pub fn previous_head(&self) -> Option<&str> {
        Some(self.text("/before")).filter(|commit| !commit.is_empty())
    }

    fn is_ahead_of(&self, pull: &PullRequest) -> bool {
        let predates = |pointer| pull.predates(self.text(pointer).parse().ok());
        let has_other_head = pull.head_sha != self.head();
        match self.name.as_str() {
            "pull_request" | "pull_request_target" => {
                (has_other_head && pull.head_sha == self.text("/before")) || predates("/pull_request/updated_at")
            }
            // A later push would have come after that run began.
            "workflow_run" => has_other_head && predates("/workflow_run/created_at"),
            _ => false,
        }
    }

    /// The pull request's head as the event knows it.
    fn head(&self) -> &str {
        self.text(if self.name == "workflow_run" { "/workflow_run/head_sha" } else { "/pull_request/head/sha" })
    }

    fn dispatched(&self, environment: &Environment) -> Result<u64> {
        let Some(typed) = environment.input("pr-number") else {
            misuse!("workflow_dispatch needs the input `pr-number`; pass the workflow's own input on to this step");
        };
        let number = typed.trim_start_matches('#').parse().ok().filter(|&number| number > 0);
        Ok(number.ok_or_else(|| {
            Misuse(format!("input `pr-number`: `{typed}` is not a pull request's number; write it like 42"))
        })?)
    }

    /// A fork's run names no pull request, so it is looked up by its head.
    async fn finished_run(&self, forge: &dyn Forge) -> Result<Called> {
        let field = |name: &str| self.text(&format!("/workflow_run/{name}"));
        if !field("event").starts_with("pull_request") {
            return Ok(Err("The finished workflow did not run for a pull request.".into()));
        }
        let pulls = forge.pulls_from(&self.repo, field("head_repository/owner/login"), field("head_branch")).await?;
        let found = pulls.iter().find(|pull| pull.head_sha == self.head() || self.is_ahead_of(pull));
        Ok(found
            .map(|pull| Call::new(pull.number, Occasion::Activity))
            .ok_or("No open pull request has that run's commit as its head.".into()))
    }

    pub fn number(&self, pointer: &str) -> Result<u64, Misuse> {
        let missing = || Misuse(format!("the {} event file names no pull request; check GITHUB_EVENT_PATH", self.name));
        self.payload.pointer(pointer).and_then(Value::as_u64).ok_or_else(missing)
    }

    /// Empty if the payload lacks it.
    pub fn text(&self, pointer: &str) -> &str {
        self.get(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// Gitea writes `null` where GitHub leaves a field out.
    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.payload.pointer(pointer).filter(|value| !value.is_null())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_view_from_before_the_event_is_stale() {
        let payload =
            json!({"before": "b", "pull_request": {"head": {"sha": "c"}, "updated_at": "2026-05-01T10:00:05Z"}});
        let event = Event { repo: RepoName::default(), name: "pull_request".into(), payload };
        let cases = [("a", "01", true), ("b", "05", true), ("c", "01", true), ("c", "05", false), ("d", "05", false)];
        for (head, second, is_stale) in cases {
            let updated = format!("2026-05-01T10:00:{second}Z").parse().ok();
            let pull = PullRequest { head_sha: head.into(), updated, ..PullRequest::default() };
            assert_eq!(event.is_ahead_of(&pull), is_stale, "{head} at {second}");
        }
    }
}
