//! GitLab's routes, with its habits: positions are strict, each note is a write of its own, and a job's token only reads.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;
use wiremock::ResponseTemplate;

use super::people::{self, JOB, Token};
use super::rest::{error, not_found, ok, page, parameter, text};
use super::talk::{Comment, Draft, Place, Talk, Thread};
use super::{Call, NUMBER, State, views};

const PROJECT_ID: u64 = 7;
/// Begins a comment that only the project's members can read.
pub const INTERNAL: &str = "(internal)";

/// None for a route that is not modelled, and for a note that holds a quick action.
pub fn respond(state: &mut State, token: Token, call: &Call, url: &Url) -> Option<ResponseTemplate> {
    let decoded: Vec<_> =
        url.path().strip_prefix("/api/v4/")?.split('/').map(|it| percent_decode_str(it).decode_utf8_lossy()).collect();
    let segments: Vec<&str> = decoded.iter().map(AsRef::as_ref).collect();
    let (method, body) = (call.method.as_str(), text(&call.body["body"]));
    if token.secret.is_empty()
        || (token == JOB && !matches!((method, &segments[..]), ("GET", [_, _, "merge_requests", _])))
    {
        return Some(error(401, "401 Unauthorized"));
    }
    if method != "GET" && !token.posts {
        return Some(error(403, "insufficient_scope"));
    }
    if body.lines().any(|line| line.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic))) {
        return None;
    }
    let route = match segments[..] {
        ["user"] => return Some(ok(user(token.login))),
        ["projects", project, ref route @ ..] if project == state.forge.slug() => route,
        _ => return Some(not_found()),
    };
    Some(match (method, route) {
        ("GET", ["members", "all"]) => {
            let member = |(login, level)| json!({"username": login, "access_level": level});
            ok(people::writers().map(|login| (login, 30)).chain([(people::READER, 20)]).map(member).collect())
        }
        ("GET", ["repository", "branches", _]) => ok(json!({"commit": {"id": state.pull.base, "message": ""}})),
        ("GET", ["repository", "files", path, "raw"]) => match state.pull.file(&parameter(url, "ref")?, path) {
            Some(text) => ResponseTemplate::new(200).set_body_string(text),
            None => not_found(),
        },
        ("GET", ["repository", "commits", sha, "statuses"]) => {
            let of_commit = state.project.statuses.iter().enumerate().filter(|(_, status)| status["sha"] == *sha);
            ok(of_commit
                .map(|(id, it)| json!({"id": id, "status": it["status"], "description": it["description"]}))
                .collect())
        }
        ("POST", ["statuses", sha]) => set_status(state, sha, &call.body),
        ("GET", ["issues", number]) => {
            issues(state, false).find(|issue| issue["iid"].as_u64() == number.parse().ok()).map_or_else(not_found, ok)
        }
        ("GET", ["merge_requests"]) => {
            ok((1..=state.project.past.len() as u64).rev().map(|number| request(state, number)).collect())
        }
        ("GET", ["merge_requests", number, "discussions"]) => page(discussions(state, state.talk_of(number)?), url),
        (_, ["merge_requests", number, route @ ..]) if *number == NUMBER.to_string() => {
            on_request(state, token, call, route)?
        }
        (_, ["merge_requests", ..]) => not_found(),
        _ => return None,
    })
}

fn on_request(state: &mut State, token: Token, call: &Call, route: &[&str]) -> Option<ResponseTemplate> {
    let (body, pull) = (text(&call.body["body"]), &state.pull);
    Some(ok(match (call.method.as_str(), route) {
        ("GET", []) => request(state, NUMBER),
        ("GET", ["versions"]) => {
            let heads = [&pull.head, &pull.before].into_iter().filter(|head| !head.is_empty());
            heads.map(|head| json!({"base_commit_sha": pull.merge_base, "start_commit_sha": pull.merge_base, "head_commit_sha": head})).collect()
        }
        ("GET", ["commits"]) => {
            pull.commits().into_iter().map(|(id, _, message)| json!({"id": id, "message": message})).collect()
        }
        ("GET", ["closes_issues"]) => issues(state, true).collect(),
        ("POST", ["discussions"]) => return Some(open_thread(state, token, &call.body)),
        ("POST", ["discussions", id, "notes"]) => {
            json!({"id": state.talk.reply(token.login, id.parse().ok()?, body).ok()?})
        }
        ("PUT", ["discussions", id]) => {
            json!(state.talk.thread(id.parse().ok()?)?.resolved = call.body["resolved"] == true)
        }
        // The checks take the note that holds the summary for a review.
        ("POST", ["notes"]) if body.contains("<!-- reviewer:state") => {
            json!({"id": state.post_review(token.login, body, Vec::new()).ok()?})
        }
        ("POST", ["notes"]) => json!({"id": state.talk.say(token.login, body).ok()?}),
        ("PUT", ["notes", id]) => json!(state.talk.edit(id.parse().ok()?, body)?),
        ("GET", ["notes", id, "award_emoji"]) => {
            let given = state.project.reactions.iter().filter(|(to, _)| to.to_string() == *id);
            given.map(|(_, name)| json!({"user": user(token.login), "name": name.replace("+1", "thumbsup")})).collect()
        }
        ("POST", ["notes", id, "award_emoji"]) => {
            let reaction = (id.parse().ok()?, text(&call.body["name"]).replace("thumbsup", "+1"));
            if state.project.reactions.contains(&reaction) {
                return Some(error(404, "404 Award Emoji Name has already been taken Not Found"));
            }
            json!(state.project.reactions.push(reaction))
        }
        _ => return None,
    }))
}

fn open_thread(state: &mut State, token: Token, fields: &Value) -> ResponseTemplate {
    let (at, pull) = (&fields["position"], &state.pull);
    let (name, side, sign) =
        if at["old_line"].is_null() { ("new_line", "RIGHT", '+') } else { ("old_line", "LEFT", '-') };
    let place = Place {
        path: text(&at["new_path"]).into(),
        line: at[name].as_u64().map(|line| line as u32),
        side: side.into(),
    };
    let is_on_a_change =
        pull.diff().resolve(&place, None).is_ok_and(|code| place.line.is_none() || code.starts_with(sign));
    let is_valid = [&at["base_sha"], &at["start_sha"], &at["head_sha"]]
        == [&pull.merge_base, &pull.merge_base, &pull.head]
        && at["position_type"] == if place.line.is_some() { "text" } else { "file" }
        && at["old_path"] == *base_path(state, &place.path)
        && is_on_a_change;
    let draft = Draft { place, start_line: None, body: text(&fields["body"]).into() };
    match is_valid.then(|| state.post_review(token.login, "", vec![draft])) {
        Some(Ok(id)) => ok(json!({"id": id.to_string()})),
        _ => error(400, "400 Bad request - Note {:line_code=>[\"must be a valid line code\"]}"),
    }
}

fn base_path(state: &State, path: &str) -> String {
    let pull = &state.pull;
    let renames =
        pull.origin.git(&["diff", "--find-renames", "--name-status", "--diff-filter=R", &pull.merge_base, &pull.head]);
    let from = renames.lines().find_map(|line| line.strip_suffix(&format!("\t{path}"))?.split('\t').nth(1));
    from.unwrap_or(path).into()
}

/// It is kept under GitHub's names too, by which the checks read it.
fn set_status(state: &mut State, sha: &str, fields: &Value) -> ResponseTemplate {
    let (status, description) = (text(&fields["state"]), text(&fields["description"]));
    let latest = state.project.statuses.iter().rfind(|earlier| earlier["sha"] == sha);
    if status == "running" && latest.is_some_and(|latest| latest["status"] == "running") {
        return error(400, "Cannot transition status via :run from :running");
    }
    let shared = match status {
        "running" => "pending",
        "failed" if description.starts_with("Error") => "error",
        "failed" => "failure",
        other => other,
    };
    let kept =
        json!({"sha": sha, "context": fields["name"], "state": shared, "status": status, "description": description});
    ok(json!(state.project.statuses.push(kept)))
}

fn request(state: &State, number: u64) -> Value {
    let pull = &state.pull;
    json!({
        "iid": number,
        "web_url": state.pull_url(),
        "references": {"full": format!("{}!{number}", state.forge.slug())},
        "title": pull.title,
        "description": pull.description,
        "author": user(&pull.author),
        "labels": pull.labels,
        "state": if pull.open { "opened" } else { "merged" },
        "draft": pull.draft,
        "updated_at": views::pull(state)["updated_at"],
        "source_branch": pull.head_branch,
        "target_branch": pull.base_branch,
        "source_project_id": PROJECT_ID + u64::from(pull.fork),
        "target_project_id": PROJECT_ID,
        "sha": pull.head,
        "diff_refs": {"base_sha": pull.merge_base},
        "head_pipeline": state.project.pipeline.as_ref().map(|sha| json!({"id": 5, "sha": sha})),
        "user_notes_count": 1,
    })
}

fn issues(state: &State, only_linked: bool) -> impl Iterator<Item = Value> {
    state.project.issues.iter().filter(move |issue| issue.is_linked || !only_linked).map(|issue| {
        let confidential = issue.body.starts_with(INTERNAL);
        json!({"iid": issue.number, "project_id": PROJECT_ID, "title": "A wish", "description": issue.body, "confidential": confidential})
    })
}

fn discussions(state: &State, talk: &Talk) -> Vec<Value> {
    let summaries = talk.reviews.iter().filter(|review| !review.body.is_empty());
    let summaries = summaries.map(|it| Comment { id: it.id, author: it.author.clone(), body: it.body.clone() });
    let single = summaries
        .chain(talk.conversation.iter().cloned())
        .map(|it| json!({"id": it.id.to_string(), "notes": [note(&it)]}));
    let thread = |thread: &Thread| {
        let mut notes: Value = thread.comments.iter().map(note).collect();
        (notes[0]["position"], notes[0]["resolved"]) = (position(state, talk, thread), thread.resolved.into());
        json!({"id": thread.id().to_string(), "notes": notes})
    };
    let push = json!({"id": "1", "notes": [{"id": 1, "author": user(people::AUTHOR), "body": "added 1 commit", "system": true}]});
    [push].into_iter().chain(single).chain(talk.threads.iter().map(thread)).collect()
}

/// It moves to each new head, until its line changes.
fn position(state: &State, talk: &Talk, thread: &Thread) -> Value {
    let (pull, place) = (&state.pull, &thread.place);
    let written_at = &talk.reviews.iter().find(|review| review.id == thread.review).unwrap().commit;
    let today = pull.diff().follow(place, &thread.code);
    let (head, line) = today.map_or((written_at, place.line), |line| (&pull.head, Some(line)));
    let side = if place.side == "LEFT" { "old_line" } else { "new_line" };
    json!({"base_sha": pull.merge_base, "head_sha": head, side.replace("line", "path"): place.path, side: line})
}

fn note(Comment { id, author, body }: &Comment) -> Value {
    json!({"id": id, "author": user(author), "body": body, "system": false, "internal": body.starts_with(INTERNAL)})
}

fn user(login: &str) -> Value {
    json!({"id": people::id(login), "username": login})
}
