//! A model host that follows a script, in all three wire formats.

mod billing;
mod prompt;
mod reply;
mod stream;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

pub use self::billing::Bill;
use self::billing::Cache;
pub use self::prompt::{Prompt, Wire};
pub use self::reply::{Ending, Failure, Reply};
use super::sample::Defect;
use super::server::{Server, header, lock};

pub const API_KEY: &str = "sk-test-5b1e0c7d94aa4f02";
pub const CLAUDE: &str = "claude-sonnet-5-6";
pub const GPT: &str = "gpt-6.2-sol";
/// A model with no known price or window.
pub const UNLISTED: &str = "basement-coder-7b";

pub struct Model {
    pub(super) server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// Prompts of more tokens are refused.
    pub window: Option<u64>,
    /// The host has Chat Completions but no Responses.
    pub chat_only: bool,
    /// How long every answer takes to begin.
    pub latency: Duration,
    /// Short-lived tokens that it takes beside `API_KEY`, shared with whoever issues them.
    pub tokens: Arc<Mutex<Vec<String>>>,
    /// Answers at `/v1/oauth/token`.
    pub exchange: Option<Exchange>,
    interference: Option<Interference>,
    script: Vec<(String, Answer)>,
    log: Vec<Prompt>,
    cache: Cache,
}

struct Interference {
    prefix: String,
    replies: Vec<Reply>,
    /// The tasks that have had one.
    met: BTreeSet<String>,
}

type Exchange = Box<dyn Fn(&Request) -> ResponseTemplate + Send>;
type Answer = Box<dyn FnMut(&Prompt) -> Reply + Send>;

impl Model {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        Self { server: Server::start(move |request| lock(&shared).respond(request)), state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Answers the tasks whose id starts with `prefix`. The latest matching rule wins.
    /// With no rule, an agent finds nothing and any other task gets `{}`.
    pub fn answer(&self, prefix: &str, answer: impl FnMut(&Prompt) -> Reply + Send + 'static) {
        self.state().script.push((prefix.into(), Box::new(answer)));
    }

    /// Gives the replies in turn, and the last one from then on.
    pub fn on(&self, prefix: &str, replies: impl Into<Vec<Reply>>) {
        let mut replies = replies.into();
        self.answer(prefix, move |_| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() });
    }

    /// Gives each reply once, to tasks that have had none of them yet, before the script goes on.
    pub fn interfere(&self, prefix: &str, replies: Vec<Reply>) {
        self.state().interference = Some(Interference { prefix: prefix.into(), replies, met: BTreeSet::new() });
    }

    /// Replaces the script: each agent reports its own among these defects.
    pub fn finds(&self, defects: &[&Defect]) {
        let defects: Vec<Defect> = defects.iter().copied().cloned().collect();
        self.state().script.clear();
        self.state().interference = None;
        self.answer("review.", move |prompt| {
            Reply::findings(&defects.iter().filter(|defect| defect.agent == prompt.agent()).collect::<Vec<_>>())
        });
    }

    /// The verifier says `confirmed`, `advice` or `rejected` of each defect that it is shown.
    pub fn judges(&self, verdicts: &[(&Defect, &'static str)]) {
        let verdicts: Vec<_> = verdicts.iter().map(|&(defect, verdict)| (defect.clone(), verdict)).collect();
        self.answer("verify.", move |prompt| {
            let judge = |(defect, verdict): &(Defect, &str)| {
                let (id, evidence) = (prompt.block("finding", &defect.mark)?, "Traced from the only caller.");
                Some(json!({"finding": id, "evidence": evidence, "verdict": verdict, "severity": defect.severity}))
            };
            Reply::json(json!({"verdicts": verdicts.iter().filter_map(judge).collect::<Vec<_>>()}))
        });
    }

    /// The merge step calls `twin` the same as the finding or the earlier comment that holds `word`.
    pub fn merges(&self, twin: &Defect, word: &str) {
        let (mark, word) = (twin.mark.clone(), word.to_string());
        self.answer("merge.", move |prompt| {
            let same_as = prompt.block("earlier", &word).or_else(|| prompt.block("finding", &word));
            let pair = prompt.block("finding", &mark).zip(same_as);
            let duplicates = Vec::from_iter(pair.map(|(id, same_as)| json!({"finding": id, "same_as": same_as})));
            Reply::json(json!({"duplicates": duplicates}))
        });
    }

    /// The check step calls each defect `fixed`, `open`, `discussion` or `uncertain`.
    pub fn checks(&self, states: &[(&Defect, &'static str)]) {
        let states: Vec<_> = states.iter().map(|&(defect, state)| (defect.mark.clone(), state)).collect();
        self.answer("check.", move |prompt| {
            let check = |(mark, state): &(String, &str)| {
                Some(json!({"item": prompt.block("item", mark)?, "reason": "Read the head.", "state": state, "reply": ""}))
            };
            Reply::json(json!({"checks": states.iter().filter_map(check).collect::<Vec<_>>()}))
        });
    }

    /// The requests for tasks whose id starts with `prefix`, oldest first.
    pub fn asked(&self, prefix: &str) -> Vec<Prompt> {
        self.state().log.iter().filter(|prompt| prompt.task.starts_with(prefix)).cloned().collect()
    }

    /// The agents that were asked to review, sorted.
    pub fn agents(&self) -> Vec<String> {
        self.readers_of("")
    }

    /// The agents that were shown this text in a prompt that the host accepted, sorted.
    pub fn readers_of(&self, text: &str) -> Vec<String> {
        let prompts = self.asked("review.");
        let readers = prompts.iter().filter(|prompt| prompt.bill.is_some() && prompt.text.contains(text));
        readers.map(|prompt| prompt.agent().to_string()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether any request at all held this text.
    pub fn saw(&self, text: &str) -> bool {
        self.state().log.iter().any(|prompt| prompt.text.contains(text))
    }

    /// Empties the prompt cache, as time does.
    pub fn chill(&self) {
        self.state().cache = Cache::default();
    }

    pub fn bill(&self) -> Bill {
        self.state().log.iter().filter_map(|prompt| prompt.bill).fold(Bill::default(), Bill::plus)
    }

    /// Empties the log, and with it the bill.
    pub fn forget(&self) {
        self.state().log.clear();
    }
}

impl State {
    fn respond(&mut self, request: &Request) -> ResponseTemplate {
        if let Some(exchange) = self.exchange.as_ref().filter(|_| request.url.path() == "/v1/oauth/token") {
            return exchange(request);
        }
        let wire = Wire::at(request.url.path()).filter(|&wire| !(self.chat_only && wire == Wire::Responses));
        let (Some(wire), Ok(body)) = (wire, request.body_json::<Value>()) else {
            return ResponseTemplate::new(404).set_body_string("404 page not found");
        };
        let mut prompt = Prompt::read(wire, body, request.headers.clone());
        let mut reply = self.refusal(&prompt).map_or_else(|| self.scripted(&prompt), Reply::failure);
        let delay = self.latency + reply.delay;
        let response = if let Some(failure) = reply.failure {
            failure.response(&prompt, self.window.unwrap_or(prompt.tokens() / 2))
        } else {
            reply.cut_to(prompt.output_limit());
            let bill = self.cache.charge(&prompt, &reply, delay);
            prompt.bill = Some(bill);
            ResponseTemplate::new(200).set_body_raw(stream::render(&prompt, &reply, bill), "text/event-stream")
        };
        self.log.push(prompt);
        response.set_delay(delay)
    }

    fn refusal(&self, prompt: &Prompt) -> Option<Failure> {
        let keys = ["x-api-key", "api-key", "authorization"].map(|name| header(&prompt.headers, name));
        let allowed = match keys.into_iter().find(|key| !key.is_empty()) {
            Some(key) => {
                let key = key.trim_start_matches("Bearer ");
                key == API_KEY || lock(&self.tokens).iter().any(|token| token == key)
            }
            // A compatible host on a private network needs no key.
            None => prompt.wire != Wire::Messages,
        };
        let too_long = self.window.is_some_and(|window| prompt.tokens() > window);
        if allowed { too_long.then_some(Failure::TooLong) } else { Some(Failure::BadKey) }
    }

    fn scripted(&mut self, prompt: &Prompt) -> Reply {
        if let Some(Interference { prefix, replies, met }) = &mut self.interference
            && prompt.task.starts_with(&*prefix)
            && met.insert(prompt.task.clone())
            && let Some(reply) = replies.pop()
        {
            return reply;
        }
        match self.script.iter_mut().rev().find(|(prefix, _)| prompt.task.starts_with(prefix)) {
            Some((_, answer)) => answer(prompt),
            None => Reply::nothing(&prompt.task),
        }
    }
}
