//! Tasks and their answers in the work directory.
//!
//! `tasks/<id>.md` is a prompt. `tasks/<id>.hash` has two lines that identify it, and may have a third with the numbers
//! of its items. `out/<id>.json` is its answer, and `out/<id>.receipt` says which model gave it and at what cost.
//! Answers that no longer count go to `set-aside/`.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::answer::MAX_ANSWER_BYTES;
use super::definition::Task;
use super::ids::ItemIds;
use super::prompts;
use super::shared_part::SharedPart;
use crate::domain::text;
use crate::domain::usage::Usage;
use crate::outside::file;

pub struct TaskStore {
    root: PathBuf,
    /// A plan that an earlier release prepared keeps its answers, though this release words its instructions anew.
    resumed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub model: String,
    pub usage: Usage,
}

impl TaskStore {
    pub fn new(root: &Path, resumed: bool) -> Self {
        Self { root: root.into(), resumed }
    }

    /// What the stored answers cost.
    pub fn spent(&self) -> Usage {
        let entries = fs::read_dir(self.root.join("out")).into_iter().flatten().flatten();
        let receipts = entries.filter_map(|entry| self.receipt(entry.file_name().to_str()?.strip_suffix(".receipt")?));
        receipts.map(|receipt| receipt.usage).sum()
    }

    pub fn prompt_path(&self, id: &str) -> PathBuf {
        self.path("tasks", id, "md")
    }

    /// Sets aside an answer that was given to another prompt.
    pub(super) fn retire_stale(&self, task: &Task) {
        if self.hash_file(task).is_none() {
            self.set_aside(&task.id, "stale");
            // An earlier prompt's unusable answer must not count against this one.
            let _ = fs::remove_file(self.path("set-aside", &task.id, "unusable"));
        }
    }

    /// Writes the prompt of a task that has no answer, and gives the part that it shares with others.
    pub(super) fn offer(&self, task: &Task, instructions: &str) -> Result<Option<SharedPart>> {
        let (path, start) = (self.prompt_path(&task.id), format!("{instructions}\n\n{}\n", task.shared.as_str()));
        let (part, notice) = (!task.shared.is_empty()).then(|| SharedPart::of(&start, path.clone())).unzip();
        let closing = prompts::fill("hand-off", &[("id", &task.id)]);
        file::replace(&path, format!("{}{start}{}\n{closing}\n", notice.unwrap_or_default(), task.own.as_str()))?;
        file::create_folder(&self.root.join("out"))?;
        let numbers = task.ids().map(|ids| Vec::from_iter(ids.numbers.iter().map(usize::to_string)).join(" "));
        let lines: Vec<_> = [task.hash(), task.content_hash()].into_iter().chain(numbers).collect();
        file::replace(&self.path("tasks", &task.id, "hash"), lines.join("\n"))?;
        Ok(part)
    }

    /// The ids under which the task was offered, if it was: someone may be answering it. With none on record, they
    /// count from 1.
    pub(super) fn ids_offered(&self, task: &Task, ids: &ItemIds) -> Option<ItemIds> {
        let stored = self.hash_file(task)?;
        Some(stored.lines().nth(2).and_then(|numbers| ids.renumbered(numbers)).unwrap_or_else(|| ids.by_position()))
    }

    /// None if what is stored under the task's id is another prompt.
    fn hash_file(&self, task: &Task) -> Option<String> {
        let stored = fs::read_to_string(self.path("tasks", &task.id, "hash")).ok()?;
        stored.contains(&if self.resumed { task.content_hash() } else { task.hash() }).then_some(stored)
    }

    /// Of a longer file, one byte more than an answer may have is enough to refuse it.
    pub(super) fn answer(&self, id: &str) -> Option<String> {
        read_at_most(&self.path("out", id, "json"), MAX_ANSWER_BYTES + 1).map(|bytes| text::decode(&bytes))
    }

    pub(super) fn receipt(&self, id: &str) -> Option<Receipt> {
        serde_json::from_slice(&read_at_most(&self.path("out", id, "receipt"), MAX_ANSWER_BYTES)?).ok()
    }

    /// The receipt goes first, so that a kill never leaves a model's answer looking like an outside one.
    pub(super) fn save(&self, id: &str, answer: &impl Serialize, receipt: &Receipt) -> Result<()> {
        file::replace_json(&self.path("out", id, "receipt"), receipt)?;
        file::replace_json(&self.path("out", id, "json"), answer)
    }

    /// `why` becomes the file's extension.
    pub(super) fn set_aside(&self, id: &str, why: &str) {
        let answer = self.path("out", id, "json");
        if answer.exists() {
            let moved = file::create_folder(&self.root.join("set-aside"));
            if moved.and_then(|()| fs::rename(&answer, self.path("set-aside", id, why))).is_err() {
                let _ = fs::remove_file(answer);
            }
        }
        let _ = fs::remove_file(self.path("out", id, "receipt"));
    }

    pub(super) fn was_set_aside(&self, id: &str, why: &str) -> bool {
        self.path("set-aside", id, why).exists()
    }

    fn path(&self, folder: &str, id: &str, extension: &str) -> PathBuf {
        self.root.join(folder).join(format!("{id}.{extension}"))
    }
}

/// None unless it is an ordinary file: opening a pipe would wait for ever.
fn read_at_most(path: &Path, limit: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    path.is_file().then(|| fs::File::open(path)?.take(limit as u64).read_to_end(&mut bytes))?.ok()?;
    Some(bytes)
}
