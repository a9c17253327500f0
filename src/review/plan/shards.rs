//! The code that one prompt shows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::domain::change::{FileChange, FileStatus};
use crate::outside::llm::Model;
use crate::task::prompts;

/// About 100,000 tokens. Past that, attention thins and some hosts charge more.
const MAX_SHARD_BYTES: usize = 360_000;
const MIN_SHARD_BYTES: usize = 4_000;
/// What instructions, tools and an agent's rules take of the window.
const FRAME_BYTES: usize = 14_000;

/// A file as a prompt shows it, or a part of one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct View {
    pub path: String,
    pub heading: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shard {
    /// What the change is about.
    pub intro: String,
    /// Indexes into the plan's views.
    pub views: Vec<usize>,
    /// Unchanged code that bears on these files.
    pub context: String,
}

/// How many bytes of code one prompt may hold, leaving room in the window for tool results and the answer.
pub fn shard_limit(model: Option<&Model>) -> usize {
    let room = model.map_or(usize::MAX, |model| usize::try_from(model.window).unwrap_or(usize::MAX).saturating_mul(2));
    room.saturating_sub(FRAME_BYTES).clamp(MIN_SHARD_BYTES, MAX_SHARD_BYTES)
}

pub fn render<'a>(intro: &str, views: impl IntoIterator<Item = &'a View>, context: &str) -> String {
    let mut prompt = intro.to_owned();
    for view in views {
        prompt.extend(["\n## ", &view.heading, "\n", &view.text]);
    }
    if !context.is_empty() {
        prompt.extend(["\n", &prompts::fill("related", &[]), "\n\n", context]);
    }
    prompt
}

/// Cuts a run of sizes into few ranges of about equal weight, none above `limit` unless one size is.
pub(super) fn balanced(sizes: &[usize], limit: usize) -> Vec<Range<usize>> {
    let total: usize = sizes.iter().sum();
    let even = total.div_ceil(total.div_ceil(limit).max(1));
    let (mut ranges, mut start, mut weight) = (Vec::new(), 0, 0);
    for (index, size) in sizes.iter().enumerate() {
        if index > start && (weight >= even || weight + size > limit) {
            ranges.push(start..index);
            (start, weight) = (index, 0);
        }
        weight += size;
    }
    ranges.extend((start < sizes.len()).then_some(start..sizes.len()));
    ranges
}

/// A path on one line. One that holds a control character is written as JSON, as the answer must give it.
pub(super) fn shown(path: &str) -> String {
    if path.contains(char::is_control) { serde_json::Value::from(path).to_string() } else { path.into() }
}

impl View {
    pub(super) fn of(file: &FileChange, text: String) -> Self {
        Self { path: file.path.clone(), heading: format!("{} ({})", shown(&file.path), status(file)), text }
    }

    /// A file that is shown for itself, not for a change.
    pub fn of_file(path: &str, text: String) -> Self {
        Self { path: path.into(), heading: shown(path), text }
    }

    pub fn bytes(&self) -> usize {
        self.heading.len() + self.text.len()
    }

    /// Cuts between lines.
    pub fn into_parts(self, limit: usize) -> Vec<Self> {
        if self.text.len() <= limit {
            return vec![self];
        }
        let lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let ranges = balanced(&lines.iter().map(|line| line.len()).collect::<Vec<_>>(), limit);
        let heading = format!("{}, in part", self.heading.trim_end_matches(", in part"));
        ranges
            .into_iter()
            .map(|range| Self { path: self.path.clone(), heading: heading.clone(), text: lines[range].concat() })
            .collect()
    }
}

pub(super) fn status(file: &FileChange) -> String {
    match file.status {
        FileStatus::Renamed => format!("renamed from {}", shown(file.base_path())),
        status => format!("{status:?}").to_lowercase(),
    }
}
