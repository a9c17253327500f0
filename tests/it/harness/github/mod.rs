//! A stateful forge with one repository and one pull request. As GitHub, it is laid out as an Enterprise Server.

pub mod dialect;
mod diff;
pub mod fault;
mod gitea;
pub mod gitlab;
mod graphql;
pub mod people;
pub mod project;
pub mod pull;
mod rest;
mod smart_http;
pub mod talk;
pub mod views;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use wiremock::{Request, ResponseTemplate};

use self::dialect::Forge;
use self::fault::Effect;
use self::people::Token;
use self::pull::Pull;
use self::talk::{Draft, Place, Talk};
use super::git::Edit;
use super::sample::Defect;
use super::server::{Server, header, lock};

pub const OWNER: &str = "harbour";
pub const SLUG: &str = "harbour/depot";
pub const NUMBER: u64 = 41;

pub struct GitHub {
    pub(super) server: Server,
    state: Arc<Mutex<State>>,
}

pub struct State {
    pub forge: Forge,
    pub pull: Pull,
    pub talk: Talk,
    pub project: project::Project,
    pub uploads: Vec<Upload>,
    /// Files that take no comment, as when their diff is too large.
    pub refused_paths: Vec<String>,
    /// An older server, which takes a comment on a whole file only outside a review.
    pub lacks_file_threads: bool,
    /// A bad anchor makes a thread that has no line and is never shown, in place of a null one.
    pub hides_bad_anchors: bool,
    /// The most comments that one request can create. More are throttled, however long the client waits.
    pub most_created: usize,
    /// The same for the comments of a pending review that one request can publish.
    pub most_published: usize,
    /// The diff takes too long to build, so comparing commits fails.
    pub diff_is_heavy: bool,
    pub calls: Vec<Call>,
    /// Requests that this fake does not understand. Any of them fails the run.
    pub unknown: Vec<String>,
    gitea: gitea::Records,
    url: String,
    hooks: Vec<Hook>,
}

/// A request that GitHub received.
#[derive(Debug, Clone)]
pub struct Call {
    pub method: String,
    /// Decoded, and without the query.
    pub path: String,
    pub headers: http::HeaderMap,
    /// Null unless it is JSON.
    pub body: Value,
}

/// A SARIF file that code scanning took.
#[derive(Debug, Clone)]
pub struct Upload {
    pub commit: String,
    pub reference: String,
    pub sarif: Value,
}

struct Hook {
    moment: Moment,
    when: Box<dyn FnMut(&Call) -> bool + Send>,
    effect: Box<dyn Effect>,
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Before,
    After,
}

impl GitHub {
    pub(super) fn start(forge: Forge, path: &Path, base: &[Edit], change: &[Edit]) -> Self {
        let state = Arc::new(Mutex::new(State {
            forge,
            gitea: gitea::Records::default(),
            pull: Pull::open(path.into(), base, change),
            talk: Talk::default(),
            project: project::Project::default(),
            uploads: Vec::new(),
            refused_paths: Vec::new(),
            lacks_file_threads: false,
            hides_bad_anchors: false,
            most_created: 30,
            most_published: usize::MAX,
            diff_is_heavy: false,
            calls: Vec::new(),
            unknown: Vec::new(),
            url: String::new(),
            hooks: Vec::new(),
        }));
        let shared = state.clone();
        let server = Server::start(move |request| lock(&shared).respond(request));
        lock(&state).url = server.url();
        Self { server, state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The server waits while this is held, so let go of it before a run.
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Once, at the next request that `when` accepts, before it takes effect. A response cancels the request.
    pub fn before(&self, when: impl FnMut(&Call) -> bool + Send + 'static, effect: impl Effect) {
        self.state().hooks.push(Hook { moment: Moment::Before, when: Box::new(when), effect: Box::new(effect) });
    }

    /// Once, at the next request that `when` accepts, after it has taken effect.
    pub fn after(&self, when: impl FnMut(&Call) -> bool + Send + 'static, effect: impl Effect) {
        self.state().hooks.push(Hook { moment: Moment::After, when: Box::new(when), effect: Box::new(effect) });
    }

    /// Drops the hooks that have not fired, and returns how many they were.
    pub fn clear_hooks(&self) -> usize {
        self.state().hooks.drain(..).count()
    }

    /// Someone begins a thread at a defect's place. Returns its id.
    pub fn comment(&self, author: &str, at: &Defect, body: &str) -> u64 {
        let mut state = self.state();
        state
            .post_review(author, "", vec![Draft { place: Place::of(at), start_line: None, body: body.into() }])
            .unwrap();
        state.talk.threads.last().unwrap().id()
    }

    /// Someone replies in a thread. Returns the reply's id.
    pub fn reply(&self, author: &str, thread: u64, body: &str) -> u64 {
        self.state().talk.reply(author, thread, body).unwrap()
    }

    /// Someone writes in the conversation. Returns the comment's id.
    pub fn say(&self, author: &str, body: &str) -> u64 {
        self.state().talk.say(author, body).unwrap()
    }

    /// All that was said becomes an earlier pull request's, and the same change is proposed afresh.
    pub fn next_pull(&self) {
        let mut state = self.state();
        let said = state.talk.clone();
        state.project.past.push(said);
        (state.talk.reviews, state.talk.threads, state.talk.conversation) = Default::default();
        state.calls.clear();
    }

    pub fn resolve(&self, thread: u64) {
        self.state().talk.thread(thread).unwrap().resolved = true;
    }
}

impl State {
    pub fn repo_url(&self) -> String {
        format!("{}/{}", self.url, self.forge.slug())
    }

    pub fn pull_url(&self) -> String {
        format!("{}/{}", self.repo_url(), self.forge.pull_path())
    }

    /// What was said on the pull request of that number, which may be an earlier one.
    fn talk_of(&self, number: &str) -> Option<&Talk> {
        match number.parse::<u64>().ok()? {
            NUMBER => Some(&self.talk),
            earlier => self.project.past.get(earlier as usize - 1),
        }
    }

    fn respond(&mut self, request: &Request) -> ResponseTemplate {
        let call = Call {
            method: request.method.to_string(),
            path: percent_decode_str(request.url.path()).decode_utf8_lossy().into(),
            headers: request.headers.clone(),
            body: request.body_json().unwrap_or_default(),
        };
        self.calls.push(call.clone());
        if let Some(response) = self.fire(Moment::Before, &call) {
            return response;
        }
        let response = self.route(&call, request);
        self.fire(Moment::After, &call).unwrap_or(response)
    }

    fn fire(&mut self, moment: Moment, call: &Call) -> Option<ResponseTemplate> {
        let index = self.hooks.iter_mut().position(|hook| hook.moment == moment && (hook.when)(call))?;
        (self.hooks.remove(index).effect)(self)
    }

    fn route(&mut self, call: &Call, request: &Request) -> ResponseTemplate {
        let Some(token) = Token::find(&call.secret()) else { return rest::error(401, "Bad credentials") };
        let below = |prefix: &str| call.path.strip_prefix(prefix);
        let response = match (self.forge, below(&format!("/{}", self.forge.slug()))) {
            (_, Some(service)) => {
                smart_http::respond(&self.pull.origin, service.trim_start_matches(".git"), request).into()
            }
            (Forge::GitHub, _) if call.path == "/api/graphql" => graphql::respond(self, token, &call.body),
            (Forge::GitHub, _) => {
                below("/api/v3/").and_then(|path| rest::respond(self, token, path, call, &request.url))
            }
            (Forge::Gitea, _) => {
                below("/api/v1/").and_then(|path| gitea::respond(self, token, path, call, &request.url))
            }
            (Forge::GitLab, _) => gitlab::respond(self, token, call, &request.url),
        };
        response.unwrap_or_else(|| {
            self.unknown.push(format!("{} {} {}", call.method, call.path, call.body));
            rest::error(404, "Not Found")
        })
    }
}

impl Call {
    pub fn reads_api(&self) -> bool {
        self.path.starts_with("/api/") && !self.writes() && !self.signals()
    }

    /// Whether it sets a commit status or reacts to a comment. Neither counts as a write.
    pub fn signals(&self) -> bool {
        self.path.contains("/statuses/") || self.path.ends_with("/reactions") || self.path.ends_with("/award_emoji")
    }

    pub fn writes(&self) -> bool {
        match self.body["query"].as_str() {
            Some(query) => query.trim_start().starts_with("mutation"),
            None => self.path.starts_with("/api/") && self.method != "GET" && !self.signals(),
        }
    }

    /// Whether it submits a review, which is when people first see its comments.
    pub fn publishes(&self) -> bool {
        self.body["event"].is_string()
    }

    /// Whether it creates a review together with comments.
    pub fn brings_comments(&self) -> bool {
        self.body["comments"].as_array().is_some_and(|comments| !comments.is_empty())
    }

    pub fn reads_pull(&self) -> bool {
        self.method == "GET" && self.path.ends_with(&format!("/pulls/{NUMBER}"))
    }

    pub fn fetches(&self) -> bool {
        self.path.ends_with("/git-upload-pack")
    }

    /// The token, whether it came in a header or as git's password.
    fn secret(&self) -> String {
        if let Some(token) = ["private-token", "job-token"].iter().find_map(|name| self.headers.get(*name)) {
            return token.to_str().unwrap().into();
        }
        let (scheme, value) = header(&self.headers, "authorization").split_once(' ').unwrap_or_default();
        if !scheme.eq_ignore_ascii_case("basic") {
            return value.into();
        }
        let pair = BASE64_STANDARD.decode(value).unwrap_or_default();
        String::from_utf8_lossy(&pair).rsplit(':').next().unwrap_or_default().into()
    }
}
