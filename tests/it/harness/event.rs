//! What starts a workflow, and the payload that comes with it.

use serde_json::{Value, json};

use super::github::dialect::Forge;
use super::github::people::MAINTAINER;
use super::github::{NUMBER, State, views};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    PullRequest,
    PullRequestTarget,
    WorkflowDispatch,
    WorkflowRun,
    /// The conversation comment with this id.
    IssueComment(u64),
    /// The review comment with this id.
    ReviewComment(u64),
    Push,
    MergeGroup,
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::PullRequest => "pull_request",
            Self::PullRequestTarget => "pull_request_target",
            Self::WorkflowDispatch => "workflow_dispatch",
            Self::WorkflowRun => "workflow_run",
            Self::IssueComment(_) => "issue_comment",
            Self::ReviewComment(_) => "pull_request_review_comment",
            Self::Push => "push",
            Self::MergeGroup => "merge_group",
        }
    }

    /// `GITHUB_REF`, which is also what a default checkout takes.
    pub fn reference(self) -> String {
        match self {
            Self::PullRequest | Self::ReviewComment(_) => format!("refs/pull/{NUMBER}/merge"),
            _ => "refs/heads/main".into(),
        }
    }

    /// The name and the payload. Gitea sends a reply as a comment, and of a comment on a line only its review.
    pub fn as_sent(self, github: &State) -> (&'static str, Value) {
        let mut payload = self.payload(github);
        if github.forge != Forge::Gitea || !matches!(self, Self::ReviewComment(_)) {
            return (self.name(), payload);
        }
        if payload["comment"].as_object_mut().unwrap().remove("in_reply_to_id").is_some() {
            payload["issue"] = json!({"number": NUMBER, "pull_request": {}});
            return ("issue_comment", payload);
        }
        (payload["action"], payload["comment"], payload["review"]) =
            ("reviewed".into(), Value::Null, json!({"content": ""}));
        (self.name(), payload)
    }

    pub fn payload(self, github: &State) -> Value {
        let pull = &github.pull;
        let mut sender = pull.author.clone();
        let mut payload = match self {
            Self::PullRequest | Self::PullRequestTarget => {
                let mut payload = match pull.pushes {
                    0 => json!({"action": "opened", "number": NUMBER}),
                    _ => json!({"action": "synchronize", "number": NUMBER, "before": pull.before, "after": pull.head}),
                };
                payload["pull_request"] = views::pull(github);
                payload
            }
            Self::WorkflowDispatch => {
                sender = MAINTAINER.into();
                json!({"ref": self.reference(), "inputs": {}})
            }
            Self::WorkflowRun => json!({"action": "completed", "workflow_run": workflow_run(github)}),
            Self::IssueComment(id) => {
                let comment = github.talk.conversation.iter().find(|comment| comment.id == id).unwrap();
                sender.clone_from(&comment.author);
                let issue = json!({"number": NUMBER, "pull_request": {"html_url": github.pull_url()}});
                json!({"action": "created", "issue": issue, "comment": views::issue_comment(github, comment)})
            }
            Self::ReviewComment(id) => {
                let (thread, comment) = github.talk.review_comment(id).unwrap();
                sender.clone_from(&comment.author);
                let comment = views::review_comment(github, thread, comment);
                json!({"action": "created", "pull_request": views::pull(github), "comment": comment})
            }
            Self::Push => json!({"ref": self.reference(), "before": pull.merge_base, "after": pull.base}),
            Self::MergeGroup => {
                json!({"action": "checks_requested", "merge_group": {"base_sha": pull.base, "head_sha": pull.head}})
            }
        };
        payload["sender"] = views::user(&sender);
        payload["repository"] = views::repository(github, super::github::OWNER);
        payload
    }
}

fn workflow_run(github: &State) -> Value {
    let pull = &github.pull;
    // GitHub names no pull request when the head is in a fork.
    let pulls = if pull.fork { json!([]) } else { json!([{"number": NUMBER, "head": {"sha": pull.head}}]) };
    json!({
        "event": "pull_request",
        "conclusion": "success",
        "created_at": views::pull(github)["updated_at"],
        "head_sha": pull.head,
        "head_branch": pull.head_branch,
        "head_repository": views::repository(github, pull.head_owner()),
        "pull_requests": pulls,
    })
}
