//! What one request holds, apart from its wire format.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::dialect::{Dialect, Feature, Protocol};
use super::model::{Family, Model};
use super::transcript::{ToolResult, ToolSpec, Transcript, Turn};
use crate::config::Effort;
use crate::domain::text::{digest, shorten};

const SCHEMA_PREFACE: &str = include_str!("../../../rules/prompts/answer-schema.md");
/// The cache key only routes a request, so the beginning of the prompt is enough.
const CACHE_KEY_CHARS: usize = 4096;

pub struct Request<'a> {
    pub transcript: &'a Transcript<'a>,
    pub dialect: &'a Dialect,
    pub protocol: Protocol,
    pub tools: &'a [ToolSpec],
    /// The schema, if the host is to enforce it.
    pub schema: Option<&'a Value>,
    pub effort: Option<Effort>,
    pub max_output: u64,
    pub model: &'a Model,
}

pub struct Text<'a> {
    pub text: Cow<'a, str>,
    /// Whether a cache breakpoint follows.
    pub breakpoint: bool,
}

pub enum Entry<'a> {
    System(Text<'a>),
    User(Vec<Text<'a>>),
    Model(&'a [Value]),
    Result { result: &'a ToolResult, breakpoint: bool },
}

impl<'a> Request<'a> {
    pub fn new(
        transcript: &'a Transcript<'a>,
        model: &'a Model,
        dialect: &'a Dialect,
        effort: Option<Effort>,
        max_output: u64,
    ) -> Self {
        let mut tools = if dialect.allows(Feature::Tools) { transcript.prompt.tools } else { &[] };
        let mut schema = dialect.allows(Feature::Schema).then_some(transcript.prompt.schema);
        if schema.is_some() && !tools.is_empty() && !dialect.allows(Feature::ToolsWithSchema) {
            // Tools matter more at first, and the schema once an answer has proved unusable.
            if transcript.asks_again() {
                tools = &[];
            } else {
                schema = None;
            }
        }
        Self {
            transcript,
            dialect,
            protocol: transcript.protocol.unwrap_or(dialect.protocol()),
            tools,
            schema,
            effort: effort.and_then(|wanted| dialect.effort(wanted)),
            max_output: max_output.min(dialect.output_limit()),
            model,
        }
    }

    /// The conversation in order, without the blank texts that hosts refuse.
    pub fn entries(&self) -> Vec<Entry<'a>> {
        let (prompt, turns) = (&self.transcript.prompt, &self.transcript.turns);
        let caches = self.takes_breakpoints();
        let text = |text: Cow<'a, str>, breakpoint| (!text.trim().is_empty()).then_some(Text { text, breakpoint });
        let shared = text(prompt.shared.as_str().into(), caches && prompt.cache);
        let system = text(self.system(), caches && prompt.cache && shared.is_none());
        let mut entries = Vec::from_iter(system.map(Entry::System));
        entries.push(Entry::User(shared.into_iter().chain(text(prompt.own.as_str().into(), false)).collect()));
        for (index, turn) in turns.iter().enumerate() {
            match turn {
                Turn::Model(items) => entries.push(Entry::Model(items)),
                Turn::User { results, text: note } => {
                    // The previous results keep their breakpoint, because a host looks back only so many blocks.
                    let recent = caches && index + 3 >= turns.len();
                    entries.extend(results.iter().enumerate().map(|(position, result)| Entry::Result {
                        result,
                        breakpoint: recent && position + 1 == results.len(),
                    }));
                    match (entries.last_mut(), text(note.into(), false)) {
                        // After a failed attempt the model has no turn, and some chat templates insist on alternation.
                        (Some(Entry::User(texts)), note) => texts.extend(note),
                        (_, note) => entries.extend(note.map(|note| Entry::User(vec![note]))),
                    }
                }
            }
        }
        entries
    }

    /// A text in one of OpenAI's protocols, or in Anthropic's, with its model's kind of breakpoint.
    pub fn part(&self, kind: &str, text: &str, breakpoint: bool) -> Value {
        let mut part = json!({"type": kind, "text": text});
        if breakpoint {
            self.mark(&mut part);
        }
        part
    }

    pub fn mark(&self, part: &mut Value) {
        if self.protocol == Protocol::Messages || self.model.family == Family::Claude {
            part["cache_control"] = json!({"type": "ephemeral"});
        } else {
            part["prompt_cache_breakpoint"] = json!({"mode": "explicit"});
        }
    }

    pub fn is_for_gpt(&self) -> bool {
        matches!(self.model.family, Family::Gpt | Family::EarlierGpt)
    }

    pub fn add_openai_cache_fields(&self, body: &mut Value) {
        if !(self.is_for_gpt() || self.model.family == Family::Alias) || !self.dialect.allows(Feature::Cache) {
            return;
        }
        let prompt = &self.transcript.prompt;
        body["prompt_cache_key"] = digest([prompt.system.as_str(), &shorten(prompt.shared, CACHE_KEY_CHARS)]).into();
        if self.takes_breakpoints() {
            // The implicit breakpoint would pay to store each task's own ending.
            body["prompt_cache_options"] = json!({"mode": "explicit"});
        }
    }

    /// Whether it holds OpenAI's cache fields only in case the model's name stands for a GPT.
    pub fn guesses_cache_fields(&self) -> bool {
        self.model.family == Family::Alias && self.protocol != Protocol::Messages && self.dialect.allows(Feature::Cache)
    }

    fn takes_breakpoints(&self) -> bool {
        let known = self.protocol == Protocol::Messages
            || matches!(self.model.family, Family::Claude | Family::Gpt | Family::Alias);
        known && self.dialect.allows(Feature::Cache)
    }

    /// The schema is spelt out where it is not enforced, and for runtimes that enforce it without showing it.
    fn system(&self) -> Cow<'a, str> {
        let prompt = &self.transcript.prompt;
        if self.schema.is_some() && !self.model.family.may_be_local() {
            return prompt.system.as_str().into();
        }
        format!("{}\n\n{SCHEMA_PREFACE}{}", prompt.system.as_str(), prompt.schema).into()
    }
}
