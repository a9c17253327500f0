//! The REST routes that the product uses.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use url::Url;
use wiremock::ResponseTemplate;

use super::people::{self, ACTIONS, OUTSIDER, Token};
use super::talk::{Draft, Place, Refusal, Thread, fitting};
use super::{Call, NUMBER, OWNER, SLUG, State, Upload, project, views};
use crate::harness::git::command;

pub(super) type Answer = Result<ResponseTemplate, Refusal>;

/// `path` follows `/api/v3/`. None for a route that is not modelled.
pub fn respond(github: &mut State, token: Token, path: &str, call: &Call, url: &Url) -> Option<ResponseTemplate> {
    let Some(path) = path.strip_prefix(&format!("repos/{SLUG}")) else {
        return path.starts_with("repos/").then(not_found);
    };
    if (call.writes() || call.signals()) && !token.posts {
        return Some(error(403, "Resource not accessible by integration"));
    }
    let segments: Vec<&str> = path.split('/').skip(1).collect();
    if let Some(response) = project::respond(github, call, &segments) {
        return Some(response);
    }
    let answer = match (call.method.as_str(), &segments[..]) {
        ("GET", []) => Ok(ok(repository(github, token))),
        ("GET", ["compare", ..]) if github.diff_is_heavy => Ok(too_heavy()),
        ("GET", ["compare", range @ ..]) => Ok(compare(github, &range.join("/")).map_or_else(not_found, ok)),
        ("GET", ["collaborators", ..]) if token.secret.is_empty() => Ok(error(401, "Requires authentication")),
        ("GET", ["collaborators", _, "permission"]) if token == OUTSIDER => {
            Ok(error(403, "Must have push access to view collaborator permission."))
        }
        ("GET", ["collaborators", login, "permission"]) => Ok(ok(json!({"permission": people::permission(login)}))),
        ("GET", ["pulls"]) => Ok(page(pulls(github, url), url)),
        ("PATCH", ["pulls", "comments", id]) => edit_comment(github, id.parse().ok()?, &call.body),
        ("POST", ["code-scanning", "sarifs"]) => {
            Ok(upload(github, &call.body).unwrap_or_else(|| error(400, "Bad SARIF")))
        }
        ("GET", ["code-scanning", "sarifs", _]) => Ok(ok(json!({"processing_status": "complete"}))),
        (_, ["pulls" | "issues", number, ..]) if *number != NUMBER.to_string() => Ok(not_found()),
        ("GET", ["pulls", _]) => Ok(ok(views::pull(github))),
        (_, ["pulls", _, "reviews", rest @ ..]) => reviews(github, token, call, rest, url)?,
        ("GET", ["pulls", _, "comments"]) => Ok(page(comments(github, |thread| github.talk.is_public(thread)), url)),
        ("POST", ["pulls", _, "comments"]) => github.post_review(token.login, "", vec![draft(&call.body)]).map(created),
        ("POST", ["pulls", _, "comments", id, "replies"]) => {
            github.talk.reply(token.login, id.parse().ok()?, text(&call.body["body"])).map(created)
        }
        ("GET", ["issues", _, "comments"]) => Ok(page(
            github.talk.conversation.iter().map(|comment| views::issue_comment(github, comment)).collect(),
            url,
        )),
        ("POST", ["issues", _, "comments"]) => github.talk.say(token.login, text(&call.body["body"])).map(created),
        _ => return None,
    };
    Some(answer.unwrap_or_else(|refusal| {
        ResponseTemplate::new(422).set_body_json(json!({"message": "Unprocessable Entity", "errors": [refusal]}))
    }))
}

pub fn error(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"message": message, "status": status.to_string()}))
}

/// A comment as REST or GraphQL describes it.
pub fn draft(fields: &Value) -> Draft {
    let number = |name: &str| fields[name].as_u64().map(|number| number as u32);
    let side = fields["side"].as_str().unwrap_or("RIGHT").into();
    let place = Place { path: text(&fields["path"]).into(), line: number("line"), side };
    Draft { place, start_line: number("start_line").or(number("startLine")), body: text(&fields["body"]).into() }
}

fn reviews(github: &mut State, token: Token, call: &Call, segments: &[&str], url: &Url) -> Option<Answer> {
    let visible = github.talk.reviews.iter().filter(|review| review.submitted || review.author == token.login);
    let visible: Vec<Value> = visible.map(|review| views::review(github, review)).collect();
    let [id, rest @ ..] = segments else {
        return Some(if call.writes() { create_review(github, token, &call.body) } else { Ok(page(visible, url)) });
    };
    let id: u64 = id.parse().ok()?;
    let Some(view) = visible.into_iter().find(|view| view["id"] == id) else { return Some(Ok(not_found())) };
    Some(match (call.method.as_str(), rest) {
        ("GET", []) => Ok(ok(view)),
        _ if view["user"]["login"] != token.login => Ok(error(403, "Only its author may change a review")),
        ("DELETE", []) => github.talk.delete_pending_review(id).map(|_| ok(view)),
        ("PUT", []) if view["body"] == "" => Err("Could not edit a review with a missing body."),
        ("PUT", []) => update_review(github, id, &call.body),
        ("POST", ["events"]) if view["state"] != "PENDING" => Err("Can not submit a review that is not pending"),
        ("POST", ["events"]) if comments(github, |thread| thread.review == id).len() > github.most_published => {
            Ok(throttled())
        }
        ("POST", ["events"]) => update_review(github, id, &call.body),
        _ => return None,
    })
}

fn create_review(github: &mut State, token: Token, fields: &Value) -> Answer {
    let submits = submits(fields)?;
    let drafts: Vec<Draft> = fields["comments"].as_array().into_iter().flatten().map(draft).collect();
    if drafts.len() > github.most_created {
        return Ok(throttled());
    }
    if drafts.iter().any(|draft| draft.place.line.is_none()) {
        return Err("Field is not defined on DraftPullRequestReviewComment");
    }
    let id = github.start_review(token.login, text(&fields["body"]), drafts)?;
    let review = github.talk.review(id).unwrap();
    review.submitted = submits;
    if let Some(commit) = fields["commit_id"].as_str() {
        review.commit = commit.into();
    }
    let review = review.clone();
    Ok(ok(views::review(github, &review)))
}

fn update_review(github: &mut State, id: u64, fields: &Value) -> Answer {
    let (body, submits) = (fitting(text(&fields["body"]))?, submits(fields)?);
    let review = github.talk.review(id).unwrap();
    review.body = body;
    review.submitted |= submits;
    let review = review.clone();
    Ok(ok(views::review(github, &review)))
}

fn submits(fields: &Value) -> Result<bool, Refusal> {
    match fields["event"].as_str() {
        None => Ok(false),
        Some("COMMENT") => Ok(true),
        Some(_) => Err("GitHub Actions is not permitted to approve pull requests."),
    }
}

pub(super) fn edit_comment(github: &mut State, id: u64, fields: &Value) -> Answer {
    let mut comments = github.talk.threads.iter_mut().flat_map(|thread| &mut thread.comments);
    let Some(comment) = comments.find(|comment| comment.id == id) else { return Ok(not_found()) };
    comment.body = fitting(text(&fields["body"]))?;
    Ok(ok(json!({"id": id})))
}

fn comments(github: &State, wanted: impl Fn(&Thread) -> bool) -> Vec<Value> {
    let threads = github.talk.threads.iter().filter(|thread| wanted(thread));
    threads
        .flat_map(|thread| thread.comments.iter().map(move |comment| views::review_comment(github, thread, comment)))
        .collect()
}

fn repository(github: &State, token: Token) -> Value {
    let mut view = views::repository(github, OWNER);
    // A workflow's token is told nothing true here.
    let person = token.login != ACTIONS;
    view["permissions"] = json!({"pull": person, "push": person && token.posts && token != OUTSIDER});
    view
}

fn pulls(github: &State, url: &Url) -> Vec<Value> {
    let head = format!("{}:{}", github.pull.head_owner(), github.pull.head_branch);
    let wanted = github.pull.open && parameter(url, "head").is_none_or(|wanted| wanted == head);
    wanted.then(|| views::pull(github)).into_iter().collect()
}

fn compare(github: &State, range: &str) -> Option<Value> {
    let pull = &github.pull;
    let git = |args: &[&str]| {
        let output = command(&pull.origin.path).args(args).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_string())
    };
    let (base, head) = range.split_once("...")?;
    let base = if base == pull.base_branch { &pull.base } else { base };
    let usual = base == pull.base && head == pull.head;
    let merge_base = if usual { pull.merge_base.clone() } else { git(&["merge-base", base, head])? };
    let log = git(&["log", "--reverse", "--format=%B%x00", &format!("{base}..{head}")])?;
    let commits: Vec<Value> =
        log.split_terminator('\0').map(|message| json!({"commit": {"message": message.trim()}})).collect();
    Some(json!({"base_commit": {"sha": base}, "merge_base_commit": {"sha": merge_base}, "commits": commits}))
}

/// None unless the file is one that code scanning can process.
fn upload(github: &mut State, fields: &Value) -> Option<ResponseTemplate> {
    let packed = BASE64_STANDARD.decode(fields["sarif"].as_str()?).ok()?;
    let sarif: Value = serde_json::from_reader(GzDecoder::new(&packed[..])).ok()?;
    for result in sarif["runs"][0]["results"].as_array()? {
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str()?;
    }
    let (commit, reference) = (fields["commit_sha"].as_str()?.into(), fields["ref"].as_str()?.into());
    github.uploads.push(Upload { commit, reference, sarif });
    Some(ResponseTemplate::new(202).set_body_json(json!({"id": format!("upload-{}", github.uploads.len())})))
}

pub(super) fn page(entries: Vec<Value>, url: &Url) -> ResponseTemplate {
    let number =
        |name, default: usize| parameter(url, name).and_then(|value| value.parse().ok()).unwrap_or(default).max(1);
    let (size, page) = (number("per_page", 30).min(100), number("page", 1));
    let response = ok(entries.chunks(size).nth(page - 1).unwrap_or_default().into());
    let next = format!("<{}?per_page={size}&page={}>; rel=\"next\"", url.path(), page + 1);
    if entries.len() > page * size { response.insert_header("link", next) } else { response }
}

pub(super) fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn ok(body: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

fn created(id: u64) -> ResponseTemplate {
    ResponseTemplate::new(201).set_body_json(json!({"id": id}))
}

fn throttled() -> ResponseTemplate {
    error(403, "You have exceeded a secondary rate limit.").insert_header("retry-after", "0")
}

fn too_heavy() -> ResponseTemplate {
    let errors = json!([{"resource": "Comparison", "field": "diff", "code": "not_available"}]);
    ResponseTemplate::new(500)
        .set_body_json(json!({"message": "The diff is temporarily unavailable.", "errors": errors}))
}

pub(super) fn not_found() -> ResponseTemplate {
    error(404, "Not Found")
}
