//! What a repository holds beside the pull request: earlier ones, issues, commit statuses and reactions.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::talk::Talk;
use super::{Call, SLUG, State, rest};

#[derive(Default)]
pub struct Project {
    /// What was said on earlier pull requests, oldest first. They are numbered from 1.
    pub past: Vec<Talk>,
    pub issues: Vec<Issue>,
    /// Oldest first, as they were sent, with the commit under `sha`.
    pub statuses: Vec<Value>,
    /// The comment's id and the reaction, oldest first.
    pub reactions: Vec<(u64, String)>,
    /// The token may neither read issues nor set statuses.
    pub is_restricted: bool,
    /// On GitLab, the commit that the merge request's pipeline is for.
    pub pipeline: Option<String>,
}

pub struct Issue {
    pub repo: &'static str,
    pub number: u64,
    pub body: String,
    /// Whether GitHub itself says that the pull request closes it.
    pub is_linked: bool,
}

impl Issue {
    pub fn linked(number: u64, body: &str) -> Self {
        Self { repo: SLUG, number, body: body.into(), is_linked: true }
    }
}

impl Project {
    pub(super) fn linked_issues(&self) -> Value {
        let node = |issue: &Issue| {
            let repository = json!({"nameWithOwner": issue.repo, "isPrivate": true});
            json!({"number": issue.number, "title": "A wish", "body": issue.body, "repository": repository})
        };
        let nodes: Vec<Value> =
            self.issues.iter().filter(|issue| issue.is_linked && !self.is_restricted).map(node).collect();
        json!({"data": {"repository": {"pullRequest": {"closingIssuesReferences": {"nodes": nodes}}}}})
    }
}

/// None for a route that is not one of these.
pub(super) fn respond(github: &mut State, call: &Call, segments: &[&str]) -> Option<ResponseTemplate> {
    let (url, project) = (github.repo_url(), &mut github.project);
    let created = ResponseTemplate::new(201).set_body_json(json!({"id": 1}));
    Some(match (call.method.as_str(), segments) {
        ("GET", ["issues", _] | ["commits", _, "statuses"]) | ("POST", ["statuses", _]) if project.is_restricted => {
            rest::error(403, "Resource not accessible by integration")
        }
        ("GET", ["issues", number]) => {
            let issue = project.issues.iter().find(|issue| issue.repo == SLUG && issue.number.to_string() == *number);
            issue.map_or(rest::error(404, "Not Found"), |issue| {
                let view = json!({"html_url": format!("{url}/issues/{number}"), "title": "A wish", "body": issue.body});
                ResponseTemplate::new(200).set_body_json(view)
            })
        }
        ("GET", ["commits", sha, "statuses"]) => {
            let newest_first = project.statuses.iter().rev().filter(|status| status["sha"] == *sha);
            ResponseTemplate::new(200).set_body_json(Vec::from_iter(newest_first))
        }
        ("POST", ["statuses", sha]) => {
            let mut status = call.body.clone();
            status["sha"] = (*sha).into();
            project.statuses.push(status);
            created
        }
        ("POST", [kind @ ("issues" | "pulls"), "comments", id, "reactions"]) => {
            let id = id.parse().ok()?;
            if github.talk.review_comment(id).is_some() != (*kind == "pulls") {
                return Some(rest::error(404, "Not Found"));
            }
            project.reactions.push((id, call.body["content"].as_str()?.into()));
            created
        }
        _ => return None,
    })
}
