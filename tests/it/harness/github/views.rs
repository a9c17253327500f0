//! The state as REST answers and event payloads show it.

use serde_json::{Value, json};

use super::talk::{Comment, Review, Thread};
use super::{NUMBER, OWNER, State};

pub fn user(login: &str) -> Value {
    json!({"login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }})
}

pub fn repository(github: &State, owner: &str) -> Value {
    json!({
        "name": "depot",
        "full_name": format!("{owner}/depot"),
        "owner": user(owner),
        "html_url": format!("{}/{owner}/depot", github.url),
        "fork": owner != OWNER,
        "default_branch": "main",
    })
}

pub fn pull(github: &State) -> Value {
    let pull = &github.pull;
    json!({
        "number": NUMBER,
        "html_url": github.pull_url(),
        "title": pull.title,
        "body": pull.description,
        "user": user(&pull.author),
        "labels": pull.labels.iter().map(|name| json!({"name": name})).collect::<Vec<_>>(),
        "state": if pull.open { "open" } else { "closed" },
        "draft": pull.draft,
        "updated_at": format!("2026-05-01T10:{:02}:{:02}Z", pull.pushes / 60, pull.pushes % 60),
        // As on GitHub, this trails the base branch.
        "base": {"ref": pull.base_branch, "sha": pull.merge_base, "repo": repository(github, OWNER)},
        "head": {"ref": pull.head_branch, "sha": pull.head, "repo": repository(github, pull.head_owner())},
    })
}

pub fn review(github: &State, review: &Review) -> Value {
    let mut view = post(github, "pullrequestreview-", review.id, &review.author, &review.body);
    view["state"] = if review.submitted { "COMMENTED" } else { "PENDING" }.into();
    view["commit_id"] = review.commit.as_str().into();
    view
}

pub fn issue_comment(github: &State, comment: &Comment) -> Value {
    post(github, "issuecomment-", comment.id, &comment.author, &comment.body)
}

pub fn review_comment(github: &State, thread: &Thread, comment: &Comment) -> Value {
    let mut view = post(github, "discussion_r", comment.id, &comment.author, &comment.body);
    let place = &thread.place;
    view["path"] = place.path.as_str().into();
    view["side"] = place.side.as_str().into();
    view["line"] = github.pull.diff().follow(place, &thread.code).into();
    view["original_line"] = place.line.into();
    view["subject_type"] = if place.line.is_some() { "line" } else { "file" }.into();
    view["diff_hunk"] =
        place.line.map(|line| format!("@@ -{line} +{line} @@\n{}", thread.code)).unwrap_or_default().into();
    if comment.id != thread.id() {
        view["in_reply_to_id"] = thread.id().into();
    }
    view
}

fn post(github: &State, fragment: &str, id: u64, author: &str, body: &str) -> Value {
    let url = format!("{}#{fragment}{id}", github.pull_url());
    json!({"id": id, "node_id": format!("post:{id}"), "html_url": url, "user": user(author), "body": body})
}
