//! The product's GraphQL operations, told apart by their names. Selections are not checked.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::people::Token;
use super::talk::{Comment, Thread};
use super::{NUMBER, State, rest, views};

const PAGE_SIZE: usize = 100;

/// None for an operation that is not modelled.
pub fn respond(github: &mut State, token: Token, request: &Value) -> Option<ResponseTemplate> {
    if token.secret.is_empty() {
        return Some(rest::error(401, "This endpoint requires you to be authenticated."));
    }
    let (query, variables) = (request["query"].as_str()?, &request["variables"]);
    let input = &variables["input"];
    let answer = if query.contains("query Discussion(") {
        discussion(github, token, variables)
    } else if query.contains("query ClosedIssues(") {
        github.project.linked_issues()
    } else if query.contains("query PastReviews(") {
        past_reviews(github, token)
    } else if query.contains("query Replies(") {
        let thread = github.talk.thread(id(&variables["id"])?)?.clone();
        json!({"data": {"node": {"comments": comments(github, token, &thread, &variables["after"])}}})
    } else if query.contains("query ReviewComments(") {
        review_comments(github, token, id(&variables["id"])?, &variables["after"])
    } else if query.contains("mutation DeleteComment(") {
        let comment = id(&input["id"])?;
        github.talk.threads.retain(|thread| thread.id() != comment);
        json!({"data": {"deletePullRequestReviewComment": {"clientMutationId": null}}})
    } else if query.contains("mutation AddThread(") {
        add_thread(github, token, input)?
    } else if query.contains("mutation Resolve(") {
        set_resolved(github, token, input, "resolveReviewThread")?
    } else if query.contains("mutation Reopen(") {
        set_resolved(github, token, input, "unresolveReviewThread")?
    } else if query.contains("{ viewer { login } }") {
        json!({"data": {"viewer": {"login": token.login}}})
    } else {
        return None;
    };
    Some(ResponseTemplate::new(200).set_body_json(answer))
}

fn discussion(github: &State, token: Token, variables: &Value) -> Value {
    if variables["number"] != NUMBER {
        return failure("NOT_FOUND", "Could not resolve to a PullRequest with that number.");
    }
    let talk = &github.talk;
    let mut pull = json!({});
    if variables["withThreads"] == true {
        let threads =
            talk.threads.iter().filter(|thread| talk.is_public(thread) || thread.opening().author == token.login);
        pull["reviewThreads"] =
            connection(&Vec::from_iter(threads), &variables["threadsAfter"], |each| thread(github, token, each));
    }
    if variables["withReviews"] == true {
        let reviews = talk.reviews.iter().filter(|review| review.submitted || review.author == token.login);
        pull["reviews"] = connection(&Vec::from_iter(reviews), &variables["reviewsAfter"], |review| {
            post(token, &views::review(github, review))
        });
    }
    if variables["withComments"] == true {
        pull["comments"] = connection(&talk.conversation, &variables["commentsAfter"], |comment| {
            post(token, &views::issue_comment(github, comment))
        });
    }
    json!({"data": {"viewer": {"login": token.login}, "repository": {"pullRequest": pull}}})
}

fn past_reviews(github: &mut State, token: Token) -> Value {
    let mut nodes = Vec::new();
    let pulls: Vec<_> = (1..).zip(github.project.past.clone()).chain([(NUMBER, github.talk.clone())]).collect();
    // The views read the present talk, so each takes its place in turn. The present one comes last, and stays.
    for (number, talk) in pulls {
        github.talk = talk;
        let threads = connection(&github.talk.threads, &Value::Null, |each| thread(github, token, each));
        nodes.insert(0, json!({"number": number, "reviewThreads": threads}));
    }
    json!({"data": {"repository": {"pullRequests": connection(&nodes, &Value::Null, Value::clone)}}})
}

fn thread(github: &State, token: Token, thread: &Thread) -> Value {
    let place = &thread.place;
    json!({
        "id": format!("thread:{}", thread.id()),
        "path": place.path,
        "line": line(github, thread),
        "isOutdated": is_outdated(github, thread),
        "originalLine": place.line,
        "diffSide": place.side,
        "subjectType": if place.line.is_some() { "LINE" } else { "FILE" },
        "isResolved": thread.resolved,
        "viewerCanResolve": token.resolves && !thread.resolved,
        "viewerCanUnresolve": token.resolves && thread.resolved,
        "comments": comments(github, token, thread, &Value::Null),
    })
}

fn comments(github: &State, token: Token, thread: &Thread, after: &Value) -> Value {
    connection(&thread.comments, after, |each| comment(github, token, thread, each))
}

fn comment(github: &State, token: Token, thread: &Thread, comment: &Comment) -> Value {
    let mut view = views::review_comment(github, thread, comment);
    view["state"] = if github.talk.is_public(thread) { "SUBMITTED" } else { "PENDING" }.into();
    let mut node = post(token, &view);
    (node["line"], node["outdated"]) = (line(github, thread).into(), is_outdated(github, thread).into());
    node
}

fn review_comments(github: &State, token: Token, review: u64, after: &Value) -> Value {
    if github.talk.reviews.iter().all(|each| each.id != review) {
        return no_such_node();
    }
    let threads = github.talk.threads.iter().filter(|thread| thread.review == review);
    let openings =
        connection(&Vec::from_iter(threads), after, |thread| comment(github, token, thread, thread.opening()));
    json!({"data": {"node": {"comments": openings}}})
}

fn line(github: &State, thread: &Thread) -> Option<u32> {
    github.pull.diff().follow(&thread.place, &thread.code).filter(|_| !thread.unplaced)
}

fn is_outdated(github: &State, thread: &Thread) -> bool {
    thread.place.line.is_some() && !thread.unplaced && line(github, thread).is_none()
}

/// A review or a comment, from its REST view.
fn post(token: Token, view: &Value) -> Value {
    let login = view["user"]["login"].as_str().unwrap_or_default();
    json!({
        "id": view["node_id"],
        "fullDatabaseId": view["id"].to_string(),
        "url": view["html_url"],
        "body": view["body"],
        "state": view["state"],
        "diffHunk": view["diff_hunk"],
        "viewerDidAuthor": login == token.login,
        "author": {"__typename": view["user"]["type"], "login": login.trim_end_matches("[bot]")},
        "editor": null,
        "lastEditedAt": null,
    })
}

fn add_thread(github: &mut State, token: Token, input: &Value) -> Option<Value> {
    if !token.posts {
        return Some(forbidden());
    }
    if github.lacks_file_threads && input["subjectType"] == "FILE" {
        return Some(json!({"errors": [{"message": "Field is not defined on AddPullRequestReviewThreadInput"}]}));
    }
    let (review, draft) = (id(&input["pullRequestReviewId"])?, rest::draft(input));
    if github.talk.review(review).is_none() {
        return Some(no_such_node());
    }
    // GitHub reports no error for a bad anchor.
    let added = match github.add_thread(review, &draft) {
        Err(_) if github.hides_bad_anchors => github.keep_thread(review, &draft, None),
        added => added,
    };
    let added = added.ok().and(github.talk.threads.last()).map(|added| thread(github, token, added));
    Some(json!({"data": {"addPullRequestReviewThread": {"thread": added}}}))
}

fn set_resolved(github: &mut State, token: Token, input: &Value, mutation: &str) -> Option<Value> {
    if !token.resolves {
        return Some(forbidden());
    }
    github.talk.thread(id(&input["threadId"])?)?.resolved = mutation == "resolveReviewThread";
    Some(json!({"data": {mutation: {"thread": {"id": input["threadId"]}}}}))
}

/// One page. A cursor is the number of nodes that came before it.
/// Only the items of this page become nodes, since placing a thread takes a pass over its file's diff.
fn connection<T>(items: &[T], after: &Value, node: impl Fn(&T) -> Value) -> Value {
    let start = after.as_str().and_then(|cursor| cursor.parse().ok()).unwrap_or(0).min(items.len());
    let end = items.len().min(start + PAGE_SIZE);
    let nodes: Vec<_> = items[start..end].iter().map(node).collect();
    json!({"nodes": nodes, "pageInfo": {"hasNextPage": end < items.len(), "endCursor": end.to_string()}})
}

fn id(node_id: &Value) -> Option<u64> {
    node_id.as_str()?.split_once(':')?.1.parse().ok()
}

fn no_such_node() -> Value {
    failure("NOT_FOUND", "Could not resolve to a node with that global id")
}

fn forbidden() -> Value {
    failure("FORBIDDEN", "Resource not accessible by integration")
}

fn failure(kind: &str, message: &str) -> Value {
    json!({"data": null, "errors": [{"type": kind, "message": message}]})
}
