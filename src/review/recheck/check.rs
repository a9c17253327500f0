//! The task that judges whether comments have been dealt with.

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::code::source::Code;
use crate::domain::diff::Side;
use crate::domain::{patch, text};

use crate::review::read::claim::tidy;
use crate::task::answer::{self, Answer, loose};
use crate::task::{ItemIds, Runner, Step, prompts};

const ITEMS_A_BATCH: usize = 8;
const MAX_OLD_LINES: usize = 25;
const MAX_LINE_CHARS: usize = 300;
const MAX_PATCH_CHARS: usize = 12_000;

/// A comment, with where its code is now.
pub struct Item {
    said: String,
    /// The code as it was.
    then: String,
    file: Option<String>,
    side: Side,
    line: Option<u32>,
}

#[derive(Debug, Clone, Default)]
pub struct Assessment {
    pub state: Standing,
    pub reason: String,
    /// A draft for the thread; may be empty.
    pub reply: String,
    /// Whether its task finished, even if it decided nothing.
    pub answered: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Standing {
    Fixed,
    Open,
    Discussion,
    /// Also the state of an item that got no answer.
    #[default]
    Uncertain,
}

#[derive(Serialize, Deserialize)]
struct Checks {
    #[serde(default, deserialize_with = "answer::each")]
    checks: Vec<Answered>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Answered {
    #[serde(deserialize_with = "loose")]
    item: Option<String>,
    #[serde(deserialize_with = "loose")]
    reason: Option<String>,
    #[serde(deserialize_with = "loose")]
    state: Option<String>,
    #[serde(deserialize_with = "loose")]
    reply: Option<String>,
}

impl Answer for Checks {
    const KEY: &'static str = "checks";
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Open => "open",
            Self::Discussion => "discussion",
            Self::Uncertain => "uncertain",
        }
    }
}

impl Assessment {
    /// Its parts for a person to read, each with a title.
    pub fn passages(&self) -> impl Iterator<Item = (String, &str)> {
        let reply = (!self.reply.is_empty()).then(|| ("Proposed reply".to_owned(), self.reply.as_str()));
        [(format!("Verdict: {}", self.state.name()), self.reason.as_str())].into_iter().chain(reply)
    }
}

impl Item {
    fn is_shown(&self, code: &Code) -> bool {
        self.file.as_ref().is_none_or(|file| code.door().admits(file))
    }
    /// `then` is the code as it was, ending at the comment's line. `line` is none if that line is gone.
    pub fn new(said: &str, then: &str, file: Option<&str>, side: Side, line: Option<u32>) -> Self {
        Self { said: said.into(), then: then.into(), file: file.map(Into::into), side, line }
    }
}

/// One assessment for each item. One about an excluded file is shown to no model, and stays uncertain.
pub async fn assess(code: &Code, runner: &Runner, items: &[Item], opening: &str, language: &str) -> Vec<Assessment> {
    let batches = items.chunks(ITEMS_A_BATCH).enumerate().map(|(position, batch)| async move {
        let mut assessments = vec![Assessment::default(); batch.len()];
        if !batch.iter().any(|item| item.is_shown(code)) {
            return assessments;
        }
        let wanted = ItemIds::new('C', (position * ITEMS_A_BATCH + 1..).take(batch.len()));
        let text = |ids: &ItemIds| code.door().text(&format!("{opening}{}{language}", prompt(code, batch, ids)));
        let (task, ids) = runner.task_about(Step::Check, position + 1, wanted, text);
        let Ok(Checks { checks }) = runner.run_within(&task, position).await else { return assessments };
        assessments.iter_mut().for_each(|assessment| assessment.answered = true);
        for check in checks {
            if let Some(index) = ids.position(check.item.as_deref()).filter(|&index| batch[index].is_shown(code)) {
                assessments[index] = check.into();
            }
        }
        assessments
    });
    join_all(batches).await.concat()
}

/// The code around a place. With no line to go by, what the change does to the file.
pub(super) fn code_now(code: &Code, file: &str, side: Side, line: Option<u32>) -> String {
    let shown = match (line, code.change.file(file)) {
        (None, Some(changed)) => text::shorten(&patch::render(std::slice::from_ref(changed)), MAX_PATCH_CHARS).into(),
        _ if code.text(file).is_none() && code.change.file(file).is_none() => "… no such file at the head".into(),
        _ => code.excerpt(file, side, line),
    };
    prompts::block("code-now", None, &format!("{file}\n{shown}"))
}

fn prompt(code: &Code, batch: &[Item], ids: &ItemIds) -> String {
    let mut blocks = Vec::new();
    for (position, item) in batch.iter().enumerate().filter(|(_, item)| item.is_shown(code)) {
        // A hunk of a new file runs from its first line.
        let then = item.file.as_ref().map(|file| code.head.hunk_end(file, &item.then, MAX_OLD_LINES, MAX_LINE_CHARS));
        let then = then.unwrap_or_default();
        let said = if then.is_empty() { item.said.clone() } else { format!("{}\nthe code then:\n{}", item.said, then) };
        let now = item.file.as_ref().map(|file| code_now(code, file, item.side, item.line));
        blocks.extend(now.filter(|now| !blocks.contains(now)));
        blocks.push(prompts::block("item", Some(&ids.at(position)), &said));
    }
    blocks.concat()
}

impl From<Answered> for Assessment {
    fn from(check: Answered) -> Self {
        let state = match check.state.unwrap_or_default().trim().to_lowercase().as_str() {
            "fixed" => Standing::Fixed,
            "open" => Standing::Open,
            "discussion" => Standing::Discussion,
            _ => Standing::Uncertain,
        };
        let [reason, reply] = [check.reason, check.reply].map(|text| tidy(&text.unwrap_or_default(), 2_000));
        Self { state, reason, reply, answered: true }
    }
}
