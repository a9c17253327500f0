//! One task put to one model: requests, retries and the tool loop.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::time::Instant;
use tracing::{debug, info};

use super::answer::Answer;
use super::budget::{self, Budget};
use super::definition::Task;
use super::gate::Gate;
use super::models::Host;
use super::prompts;
use super::record::{Failure, Record};
use super::tools::{self, Tools};
use crate::domain::text;
use crate::door::Cleared;
use crate::outside::llm::{self, Prompt, Reply, ToolCall, ToolResult, Transcript};

const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(4).with_jitter();
/// A host that asks for a longer wait has failed the task, which lets the fallback take it.
const MAX_WAIT: Duration = Duration::from_mins(2);
const MAX_CALLS_A_TURN: usize = 12;
const LOGGED_CHARACTERS: usize = 4096;

pub struct Dialogue<'a> {
    pub task: &'a Task,
    pub instructions: &'a Cleared,
    pub host: &'a Host,
    pub budget: &'a Budget,
    pub tools: &'a Arc<Tools>,
    pub max_tool_turns: usize,
    pub deadline: Instant,
    pub record: &'a mut Record,
}

impl Dialogue<'_> {
    pub async fn hold<A: Answer>(mut self) -> Result<A, Failure> {
        let task = self.task;
        let offers_tools = !task.step.is_clerical() && self.max_tool_turns > 0;
        let mut conversation = Transcript::new(Prompt {
            task: &task.id,
            system: self.instructions,
            shared: &task.shared,
            own: &task.own,
            tools: if offers_tools { self.tools.specs() } else { &[] },
            schema: task.step.schema(),
            cache: !task.shared.is_empty(),
        });
        let gate = self.host.gate(&task.shared);
        let mut turns_left = self.max_tool_turns;
        let (mut asked_again, mut refused_tools) = (false, false);
        loop {
            let problem = match self.request(&mut conversation, gate.as_deref()).await? {
                Some(Reply::Answer(text)) => {
                    debug!("{}: answer {}", task.id, text::shorten(&text, LOGGED_CHARACTERS));
                    self.record.answer_bytes += text.len();
                    match task.read(&text) {
                        Ok(answer) => return Ok(answer),
                        Err(problem) => problem,
                    }
                }
                Some(Reply::ToolCalls(_)) if refused_tools => {
                    return Err(Failure::Other("the model kept calling tools and gave no answer".into()));
                }
                Some(Reply::ToolCalls(calls)) => {
                    let allowed = turns_left > 0 && self.has_room(conversation.bytes(), calls.len());
                    (turns_left, refused_tools) = (if allowed { turns_left - 1 } else { 0 }, !allowed);
                    let results = self.call_tools(calls, if allowed { MAX_CALLS_A_TURN } else { 0 }).await?;
                    let note = (turns_left == 0).then(|| Cleared::literal(prompts::text("last-turn")));
                    conversation.add_results(results, note.as_ref());
                    continue;
                }
                None => "it was cut off at the output limit".into(),
            };
            let problem = text::shorten(&problem, 300);
            if std::mem::replace(&mut asked_again, true) {
                return Err(Failure::Other(format!("the model's answer could not be used: {problem}")));
            }
            info!("{}: asking again, because {problem}", task.id);
            conversation.add_message(&self.tools.tree.door.text(&prompts::fill("ask-again", &[("problem", &problem)])));
        }
    }

    /// None is a reply that was cut off.
    async fn request(
        &mut self,
        conversation: &mut Transcript<'_>,
        gate: Option<&Gate>,
    ) -> Result<Option<Reply>, Failure> {
        let mut delays = BACKOFF.build();
        loop {
            let error = match self.attempt(conversation, gate).await? {
                Ok(reply) => return Ok(Some(reply)),
                Err(error) => error,
            };
            let message = error.to_string();
            let wait = match error {
                llm::Error::Transient { retry_after, .. } => delays.next().map(|delay| retry_after.unwrap_or(delay)),
                llm::Error::Truncated => return Ok(None),
                llm::Error::TooLong => return Err(Failure::TooLong),
                _ => None,
            };
            let Some(wait) = wait.filter(|wait| *wait <= MAX_WAIT) else { return Err(Failure::Other(message)) };
            info!("{}: trying again in {wait:.1?}: {message}", self.task.id);
            tokio::time::sleep(wait).await;
        }
    }

    async fn attempt(
        &mut self,
        conversation: &mut Transcript<'_>,
        gate: Option<&Gate>,
    ) -> Result<Result<Reply, llm::Error>, Failure> {
        let pass = match gate {
            Some(gate) => Some(gate.enter().await),
            None => None,
        };
        let model = self.host.client.model();
        let max_output = self.task.step.max_output().min(model.max_output);
        let reservation =
            self.budget.reserve(model, conversation.bytes(), max_output).await.ok_or(Failure::OutOfBudget)?;
        // Requests that the deadline ends hand their room to those that wait, which must not start now.
        let too_late = (Instant::now() >= self.deadline).then_some(&Failure::PastDeadline);
        if let Some(failure) = self.host.halted.get().or(too_late) {
            reservation.settle(Default::default());
            return Err(failure.clone());
        }
        let granted = reservation.max_output();
        let attempt = self.host.client.send(conversation, granted, &|| pass.iter().for_each(|pass| pass.open())).await;
        reservation.settle(attempt.usage);
        self.record.usage += attempt.usage;
        let lasting = match attempt.result {
            Err(llm::Error::Truncated) if granted < max_output => return Err(Failure::OutOfBudget),
            Err(error @ llm::Error::Quota(_)) => Failure::Other(error.to_string()),
            Err(error @ llm::Error::Misconfigured(_)) => Failure::Misconfigured(error.to_string()),
            result => return Ok(result),
        };
        Err(self.host.halted.get_or_init(|| lasting).clone())
    }

    fn has_room(&self, bytes: usize, calls: usize) -> bool {
        let model = self.host.client.model();
        let grown = bytes + calls.min(MAX_CALLS_A_TURN) * tools::MAX_RESULT_BYTES / 2;
        budget::expected_tokens(grown) <= model.window && self.budget.affords_tool_turn(model, grown)
    }

    /// Every call gets a result, and those past `allowed` get a refusal.
    async fn call_tools(&mut self, calls: Vec<ToolCall>, allowed: usize) -> Result<Vec<ToolResult>, Failure> {
        self.record.tool_calls += calls.len().min(allowed);
        let (tools, id) = (self.tools.clone(), self.task.id.clone());
        let answer = move |(index, call): (usize, ToolCall)| {
            let result = if index < allowed { tools.call(&call) } else { Err("Not run: too many tool calls.".into()) };
            let (is_error, text) = (result.is_err(), tools.clear(&result.unwrap_or_else(|problem| problem)));
            let arguments = call.arguments.to_string();
            let shown = [arguments.as_str(), &text].map(|text| text::shorten(text, LOGGED_CHARACTERS));
            debug!("{id}: {} {} gave {}", call.name, shown[0], shown[1]);
            ToolResult { id: call.id, text, is_error }
        };
        // History tools may fetch, which blocks.
        let results = tokio::task::spawn_blocking(move || calls.into_iter().enumerate().map(answer).collect());
        results.await.map_err(|error| Failure::Other(format!("a tool failed: {error}")))
    }
}
