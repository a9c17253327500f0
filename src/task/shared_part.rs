//! The start that several task files have in common, so that an outside agent reads it once.

use std::path::PathBuf;

use serde::Serialize;

use super::prompts;
use crate::domain::text;

const NAME_CHARS: usize = 8;

#[derive(Debug, Clone, Serialize)]
pub struct SharedPart {
    /// The same in every file that starts with the same text.
    pub name: String,
    /// The line of each file at which its own text begins.
    pub own_line: usize,
    /// The prompt files that start with it.
    pub tasks: Vec<PathBuf>,
}

impl SharedPart {
    /// `shared` ends with a line break. Gives the part, and the line that announces it at the top of the file.
    pub(super) fn of(shared: &str, task: PathBuf) -> (Self, String) {
        let name = text::digest([shared])[..NAME_CHARS].to_owned();
        // A line's number cannot be forged by the change, as a mark in the text could.
        let own_line = 1 + shared.matches('\n').count() + 1;
        let notice = prompts::fill("shared-part", &[("name", &name), ("line", &own_line.to_string())]);
        (Self { name, own_line, tasks: vec![task] }, text::one_line(&notice) + "\n")
    }

    /// Adds this part's tasks to the part of the same name.
    pub(super) fn add_to(self, parts: &mut Vec<Self>) {
        match parts.iter_mut().find(|part| part.name == self.name) {
            Some(part) => part.tasks.extend(self.tasks),
            None => parts.push(self),
        }
    }
}
