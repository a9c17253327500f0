//! Asks a model for edits that fix one finding.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::patch::{Edit, Patch, Workspace};
use crate::domain::finding::Finding;
use crate::domain::text;
use crate::door::Cleared;
use crate::review::read::claim::tidy;
use crate::task::answer::{Answer, loose};
use crate::task::{Failure, Runner, Step, Task, prompts};

/// Of a longer file, the part around the finding is shown.
const MAX_LINES_SHOWN: usize = 2_000;
const MAX_CHARS_SHOWN: usize = 160_000;
const MAX_FILES_SHOWN: usize = 6;

/// The attempts at one finding. Each starts from the files on disk, and knows of the attempts before it.
pub struct Attempts<'a> {
    finding: &'a Finding,
    files: BTreeSet<String>,
    history: String,
}

pub struct Proposal {
    pub explanation: String,
    /// Or why the edits cannot be applied.
    pub patch: anyhow::Result<Patch>,
}

#[derive(Serialize, Deserialize)]
struct Fix {
    #[serde(default, deserialize_with = "loose")]
    explanation: Option<String>,
    #[serde(default)]
    edits: Vec<Edit>,
}

impl Answer for Fix {
    const KEY: &'static str = "edits";
}

impl<'a> Attempts<'a> {
    pub fn at(finding: &'a Finding) -> Self {
        Self { finding, files: BTreeSet::new(), history: String::new() }
    }

    /// What the person wants of the next attempt.
    pub fn wish(&mut self, wish: &str) {
        self.history += &prompts::block("request", None, wish);
    }

    /// Runs the task `fix.<number>`.
    pub async fn propose(
        &mut self,
        runner: &Runner,
        workspace: &Workspace<'_>,
        number: usize,
    ) -> Result<Proposal, Failure> {
        runner.restart_clock();
        let answer = runner.run(&Task::numbered(Step::Fix, number, self.prompt(workspace))).await;
        runner.clear_progress();
        let Fix { explanation, edits } = answer?;
        let patch = workspace.patch(&edits);
        self.history += &prompts::block("attempt", None, &serde_json::to_string(&edits).unwrap_or_default());
        if let Err(problem) = &patch {
            self.history += &prompts::block("refusal", None, &format!("{problem:#}"));
        }
        self.files.extend(edits.into_iter().map(|edit| edit.path).filter(|path| *path != self.finding.file));
        Ok(Proposal { explanation: tidy(&explanation.unwrap_or_default(), 2_000), patch })
    }

    fn prompt(&self, workspace: &Workspace) -> Cleared {
        let Finding { file, line, quote, fix, .. } = self.finding;
        let finding = format!("{}\nquote: {quote}\nfix: {fix}", self.finding.candidate().describe());
        let tree = workspace.files();
        let paths = [(file, *line)].into_iter().chain(self.files.iter().map(|path| (path, None)));
        let files = paths.take(MAX_FILES_SHOWN).filter_map(|(path, line)| {
            let shown = window(&tree.cleared(path).ok()?, line);
            Some(prompts::block("file", None, &format!("{path}\n{shown}")))
        });
        tree.door
            .text(&files.chain([prompts::block("finding", None, &finding), self.history.clone()]).collect::<String>())
    }
}

fn window(text: &str, line: Option<u32>) -> String {
    let total = text.lines().count();
    let around = (line.unwrap_or(0) as usize).saturating_sub(MAX_LINES_SHOWN / 2);
    let first = around.min(total.saturating_sub(MAX_LINES_SHOWN));
    let mut lines: Vec<&str> = text.lines().skip(first).take(MAX_LINES_SHOWN).collect();
    lines.extend((first + lines.len() < total).then_some("…"));
    let opening = if first > 0 { "…\n" } else { "" };
    format!("{opening}{}", text::shorten(&lines.join("\n"), MAX_CHARS_SHOWN))
}
