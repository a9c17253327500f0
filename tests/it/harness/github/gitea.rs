//! Gitea's routes, with its habits: no position is checked or moved, and a review's edit shows only in the timeline.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use url::Url;
use wiremock::ResponseTemplate;

use super::people::{self, ACTIONS, Token};
use super::rest::{error, not_found, ok, parameter, text};
use super::talk::{Comment, Draft, Place, Review, Talk, Thread};
use super::{Call, NUMBER, SLUG, State, views};

/// Small, so that every list has several pages.
const PAGE: usize = 4;

/// What Gitea keeps beside the talk.
#[derive(Default)]
pub struct Records {
    /// Each review's body as it was submitted.
    first_bodies: BTreeMap<u64, String>,
    /// The review and the line of each reply that came as a review of its own.
    replies: BTreeMap<u64, (u64, u32)>,
}

/// `path` follows `/api/v1/`. None for a route that is not modelled.
pub fn respond(state: &mut State, token: Token, path: &str, call: &Call, url: &Url) -> Option<ResponseTemplate> {
    if path == "user" {
        return Some(ok(user(token.login)));
    }
    let Some(path) = path.strip_prefix(&format!("repos/{SLUG}")) else { return Some(not_found()) };
    if call.method != "GET" && !token.posts {
        return Some(error(403, "token does not have at least one of required scope(s)"));
    }
    let (segments, body) = (Vec::from_iter(path.split('/').skip(1)), text(&call.body["body"]));
    Some(match (call.method.as_str(), &segments[..]) {
        ("GET", []) => ok(json!({"permissions": {"push": token.posts}})),
        ("GET", ["assignees"]) => ok(people::writers().map(user).collect()),
        ("GET", ["teams"]) => error(405, "repo is not owned by an organization"),
        ("GET", ["raw", path @ ..]) => match state.pull.file(&parameter(url, "ref")?, &path.join("/")) {
            Some(text) => ResponseTemplate::new(200).set_body_string(text),
            None => not_found(),
        },
        ("GET", ["pulls"]) => {
            ok((1..=state.project.past.len() as u64).rev().map(|number| pull(state, number)).collect())
        }
        ("GET", ["pulls", number]) if *number == NUMBER.to_string() => ok(pull(state, NUMBER)),
        ("GET", ["pulls", _]) => not_found(),
        ("GET", ["pulls", _, "commits"]) => ok(commits(state)),
        ("GET", ["pulls", number, "reviews"]) => reviews(state, state.talk_of(number)?, token, url),
        ("GET", ["pulls", number, "reviews", id, "comments"]) => {
            ok(line_comments(state, state.talk_of(number)?, id.parse().ok()?).into())
        }
        ("POST", ["pulls", _, "reviews"]) => submit(state, token, &call.body)?,
        ("DELETE", ["pulls", _, "reviews", id]) => {
            ok(json!(state.talk.delete_pending_review(id.parse().ok()?).ok()?.id))
        }
        ("GET", ["issues", _, "timeline"]) => timeline(state, url),
        ("GET", ["issues", _, "comments"]) => ok(state.talk.conversation.iter().map(|it| comment(state, it)).collect()),
        ("POST", ["issues", _, "comments"]) => ok(json!({"id": state.talk.say(token.login, body).ok()?})),
        ("PATCH", ["issues", "comments", id]) => ok(json!(state.talk.edit(id.parse().ok()?, body)?)),
        ("GET", ["issues", "comments", id, "reactions"]) => {
            let given = state.project.reactions.iter().filter(|(to, _)| to.to_string() == *id);
            ok(given.map(|(_, content)| json!({"user": user(token.login), "content": content})).collect())
        }
        ("POST", ["issues", "comments", id, "reactions"]) => {
            ok(json!(state.project.reactions.push((id.parse().ok()?, text(&call.body["content"]).into()))))
        }
        ("GET", ["statuses", sha]) => {
            let of_commit = state.project.statuses.iter().enumerate().filter(|(_, status)| status["sha"] == *sha);
            ok(of_commit.map(|(id, it)| json!({"id": id, "context": it["context"], "status": it["state"]})).collect())
        }
        _ => super::project::respond(state, call, &segments)?,
    })
}

pub fn pull(state: &State, number: u64) -> Value {
    let mut view = views::pull(state);
    view["number"] = number.into();
    view["user"] = user(&state.pull.author);
    view["merge_base"] = state.pull.merge_base.as_str().into();
    view["base"]["sha"] = state.pull.base.as_str().into();
    view
}

/// A review with no body joins the conversation on its line, if there is one.
fn submit(state: &mut State, token: Token, fields: &Value) -> Option<ResponseTemplate> {
    let body = text(&fields["body"]);
    // Whatever is pending is published too.
    let pending = state.talk.reviews.iter().find(|review| review.author == token.login && !review.submitted);
    let id = match pending {
        Some(pending) => pending.id,
        None => state.start_review(token.login, body, Vec::new()).ok()?,
    };
    for given in fields["comments"].as_array()? {
        let (name, side) =
            if given["old_position"].is_null() { ("new_position", "RIGHT") } else { ("old_position", "LEFT") };
        let line = given[name].as_u64()? as u32;
        let place = Place { path: text(&given["path"]).into(), line: Some(line), side: side.into() };
        let draft = Draft { place, start_line: None, body: text(&given["body"]).into() };
        let code = state.pull.diff().resolve(&draft.place, None).unwrap_or_default().to_owned();
        match state.talk.threads.iter().rposition(|thread| body.is_empty() && thread.code == code) {
            Some(index) => {
                let reply = state.talk.comment(token.login, &draft.body).ok()?;
                state.gitea.replies.insert(reply.id, (id, line));
                state.talk.threads[index].comments.push(reply);
            }
            None => drop(state.keep_thread(id, &draft, Some(code)).ok()?),
        }
    }
    let review = state.talk.review(id)?;
    (review.body, review.submitted) = (body.into(), fields["event"] == "COMMENT");
    state.gitea.first_bodies.insert(id, body.into());
    let review = state.talk.review(id)?.clone();
    Some(ok(review_view(state, &state.talk, &review)))
}

/// Others' pending reviews count toward the total and the pages, and are then left out.
fn reviews(state: &State, talk: &Talk, token: Token, url: &Url) -> ResponseTemplate {
    let shown = page(&talk.reviews, url).iter().filter(|review| review.submitted || review.author == token.login);
    ok(shown.map(|review| review_view(state, talk, review)).collect())
        .insert_header("x-total-count", talk.reviews.len().to_string())
}

/// Line comments take up places in the same way.
fn timeline(state: &State, url: &Url) -> ResponseTemplate {
    let reviews =
        state.talk.reviews.iter().map(|review| (review.id, Some(post(state, review.id, &review.author, &review.body))));
    let hidden = state.talk.threads.iter().flat_map(|thread| &thread.comments).map(|comment| (comment.id, None));
    let entries = Vec::from_iter(reviews.chain(hidden).collect::<BTreeMap<_, _>>().into_values());
    let shown: Vec<&Value> = page(&entries, url).iter().flatten().collect();
    ok(if shown.is_empty() { Value::Null } else { json!(shown) })
}

fn review_view(state: &State, talk: &Talk, review: &Review) -> Value {
    let mut view =
        post(state, review.id, &review.author, state.gitea.first_bodies.get(&review.id).unwrap_or(&review.body));
    view["state"] = if review.submitted { "COMMENT" } else { "PENDING" }.into();
    view["comments_count"] = line_comments(state, talk, review.id).len().into();
    view
}

/// A reply on the page belongs to the review in which its thread began.
fn line_comments(state: &State, talk: &Talk, review: u64) -> Vec<Value> {
    let view = |thread: &Thread, each: &Comment| {
        let first = (thread.review, thread.place.line.unwrap_or_default());
        let (own_review, line) = state.gitea.replies.get(&each.id).copied().unwrap_or(first);
        let (old, new) = if thread.place.side == "LEFT" { (line, 0) } else { (0, line) };
        let mut view = comment(state, each);
        view["pull_request_review_id"] = own_review.into();
        view["path"] = thread.place.path.as_str().into();
        (view["original_position"], view["position"]) = (old.into(), new.into());
        view["diff_hunk"] = format!("@@ -{line} +{line} @@\n{}", thread.code).into();
        view["resolver"] = json!((thread.resolved && each.id == thread.id()).then(|| user(people::MAINTAINER)));
        (own_review == review).then_some(view)
    };
    talk.threads.iter().flat_map(|thread| thread.comments.iter().filter_map(move |each| view(thread, each))).collect()
}

fn commits(state: &State) -> Value {
    let view = |(sha, parents, message): (String, Vec<String>, String)| {
        let parents: Value = parents.iter().map(|sha| json!({"sha": sha})).collect();
        json!({"sha": sha, "parents": parents, "commit": {"message": message}})
    };
    state.pull.commits().into_iter().map(view).collect()
}

fn comment(state: &State, comment: &Comment) -> Value {
    post(state, comment.id, &comment.author, &comment.body)
}

fn post(state: &State, id: u64, author: &str, body: &str) -> Value {
    json!({"id": id, "html_url": format!("{}#issuecomment-{id}", state.pull_url()), "user": user(author), "body": body})
}

fn user(login: &str) -> Value {
    json!({"id": if login == ACTIONS { -2 } else { people::id(login) }, "login": login})
}

fn page<'a, T>(entries: &'a [T], url: &Url) -> &'a [T] {
    let number: usize = parameter(url, "page").and_then(|number| number.parse().ok()).unwrap_or(1);
    entries.chunks(PAGE).nth(number - 1).unwrap_or_default()
}
