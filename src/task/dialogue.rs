//! One task put to one model: the tool loop, and asking again for an answer that cannot be used.

use std::sync::Arc;

use tracing::{debug, info};

use super::answer::Answer;
use super::cap::Limit;
use super::prompts;
use super::record::{Failure, Record};
use super::request::Requests;
use super::tools::{self, Tools};
use crate::domain::text;
use crate::door::Cleared;
use crate::outside::llm::{Prompt, Reply, ToolCall, ToolResult, Transcript};

const MAX_CALLS_A_TURN: usize = 12;
const LOGGED_CHARACTERS: usize = 4096;
/// What a result takes beside its text: its id, its place in the request, and a word on being cut.
const RESULT_FRAME_BYTES: usize = 200;
/// With less room than this, looking something up is not worth a request.
const MIN_RESULT_BYTES: usize = 1024;

pub struct Dialogue<'a> {
    pub requests: Requests<'a>,
    pub instructions: &'a Cleared,
    pub tools: &'a Arc<Tools>,
    pub max_tool_turns: usize,
    pub record: &'a mut Record,
}

/// Why tool calls are not run.
#[derive(Clone, Copy)]
enum Bar {
    Turns,
    Window,
    Cap(Limit),
}

impl Bar {
    /// What the model gets in place of a result.
    fn refusal(self) -> &'static str {
        match self {
            Self::Turns => "Not run: too many tool calls.",
            Self::Window => "Not run: the conversation has no room for the result.",
            Self::Cap(_) => "Not run: the review's budget has no room for the result.",
        }
    }
}

impl Dialogue<'_> {
    pub async fn hold<A: Answer>(mut self) -> Result<A, Failure> {
        let task = self.requests.task;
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
        let (mut turns_taken, mut bar) = (0, (self.max_tool_turns == 0).then_some(Bar::Turns));
        let (mut asked_again, mut refused_tools) = (false, false);
        loop {
            let problem = match self.requests.reply(&mut conversation, self.record).await? {
                Some(Reply::Answer(text)) => {
                    debug!("{}: answer {}", task.id, text::shorten(&text, LOGGED_CHARACTERS));
                    self.record.answer_bytes += text.len();
                    match task.read(&text) {
                        Ok(answer) => return Ok(answer),
                        Err(problem) => Some(problem),
                    }
                }
                Some(Reply::ToolCalls(_)) if refused_tools => {
                    return Err(Failure::Other("the model kept calling tools and gave no answer".into()));
                }
                Some(Reply::ToolCalls(calls)) => {
                    let room = bar.map_or_else(|| self.room_for_results(&conversation, calls.len()), Err);
                    refused_tools = room.is_err();
                    let mut results = self.call_tools(calls, room.err()).await?;
                    turns_taken += 1;
                    bar = match room.map(|room| fit(&mut results, room)) {
                        Err(bar) => Some(bar),
                        Ok(false) => Some(Bar::Window),
                        Ok(true) if turns_taken == self.max_tool_turns => Some(Bar::Turns),
                        Ok(true) => self.cap_on_another_turn(&conversation, &results).map(Bar::Cap),
                    };
                    if let Some(Bar::Cap(limit)) = bar {
                        self.record.tools_capped_by = Some(limit);
                    }
                    let note = bar.map(|_| Cleared::literal(prompts::text("last-turn")));
                    conversation.add_results(results, note.as_ref());
                    None
                }
                None if asked_again => {
                    let remedy = self.requests.remedy_for_cut();
                    return Err(Failure::Other(format!(
                        "the model's answer was cut off at the output limit; {remedy}"
                    )));
                }
                None => Some("it was cut off at the output limit".into()),
            };
            if let Some(problem) = problem {
                let problem = text::shorten(&problem, 300);
                if std::mem::replace(&mut asked_again, true) {
                    return Err(Failure::Other(format!("the model's answer could not be used: {problem}")));
                }
                info!("{}: asking again, because {problem}", task.id);
                conversation
                    .add_message(&self.tools.tree.door.text(&prompts::fill("ask-again", &[("problem", &problem)])));
            }
        }
    }

    /// The bytes that the results may have together, leaving the answer its room.
    fn room_for_results(&self, conversation: &Transcript<'_>, calls: usize) -> Result<usize, Bar> {
        let model = self.requests.host.client.model();
        let room = conversation.room(model.window.saturating_sub(self.requests.max_output())).unwrap_or_default();
        let room = room.saturating_sub(calls * RESULT_FRAME_BYTES);
        if room < MIN_RESULT_BYTES {
            return Err(Bar::Window);
        }
        // A reply must follow whether or not the calls are run, so refusing them saves only the results.
        let expected = room.min(calls.min(MAX_CALLS_A_TURN) * tools::MAX_RESULT_BYTES / 2);
        match self.requests.budget.bars_results(model, conversation.bytes() + expected) {
            Some(limit) => Err(Bar::Cap(limit)),
            None => Ok(room),
        }
    }

    fn cap_on_another_turn(&self, conversation: &Transcript<'_>, results: &[ToolResult]) -> Option<Limit> {
        let bytes = conversation.bytes() + results.iter().map(|result| result.text.len()).sum::<usize>();
        self.requests.budget.bars_another_turn(self.requests.host.client.model(), bytes)
    }

    /// Every call gets a result, and those that are barred or too many get a refusal.
    async fn call_tools(&mut self, calls: Vec<ToolCall>, bar: Option<Bar>) -> Result<Vec<ToolResult>, Failure> {
        let (allowed, bar) = bar.map_or((MAX_CALLS_A_TURN, Bar::Turns), |bar| (0, bar));
        self.record.tool_calls += calls.len().min(allowed);
        let (tools, id) = (self.tools.clone(), self.requests.task.id.clone());
        let answer = move |(index, call): (usize, ToolCall)| {
            let result = if index < allowed { tools.call(&call) } else { Err(bar.refusal().into()) };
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

/// Cuts the longest results until all fit the room. False if any had to be cut.
fn fit(results: &mut [ToolResult], mut room: usize) -> bool {
    let mut shortest_first: Vec<&mut ToolResult> = results.iter_mut().collect();
    shortest_first.sort_by_key(|result| result.text.len());
    let (count, mut were_whole) = (shortest_first.len(), true);
    for (index, ToolResult { text, .. }) in shortest_first.into_iter().enumerate() {
        let share = room / (count - index);
        room -= text.len().min(share);
        if text.len() > share {
            let kept = text.part(0..text.floor_char_boundary(share));
            *text = Cleared::join([&kept, &Cleared::literal("\n… cut; the conversation has no room for more")]);
            were_whole = false;
        }
    }
    were_whole
}
