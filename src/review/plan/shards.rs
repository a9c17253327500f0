//! The code that one prompt shows.

use std::ops::Range;

use crate::code::{context, notebook};
use crate::domain::change::{FileChange, FileStatus};
use crate::door::{Cleared, Door};
use crate::outside::llm::Model;

/// 50,000 tokens. Past that, attention thins.
const MAX_PROMPT_BYTES: usize = 200_000;
/// Leaves room for the rules, where a prompt's are not counted.
const MAX_SHARD_BYTES: usize = 160_000;
/// However long a team's instructions are, shards stay this large, as each of them repeats the instructions.
const MIN_ROOM_BYTES: usize = 40_000;
const MIN_SHARD_BYTES: usize = 4_000;
/// What instructions, tools and an agent's rules take of the window.
const FRAME_BYTES: usize = 14_000;
/// What the list of the first reader's findings may add to that.
pub const FOUND_BYTES: usize = 12_000;
const IN_PART: &str = ", in part";
/// Opens a part that starts inside a line, whose rest must not pass for a row.
const GOES_ON: &str = "… line goes on: ";

/// A file as a prompt shows it, or a part of one.
#[derive(Debug, Clone)]
pub struct View {
    pub path: String,
    pub heading: Cleared,
    pub text: Cleared,
}

#[derive(Debug, Clone)]
pub struct Shard {
    /// What the change is about.
    pub intro: Cleared,
    /// Indexes into the plan's views.
    pub views: Vec<usize>,
    /// Unchanged code that bears on these files, under its heading.
    pub context: Cleared,
}

/// How many bytes of code one prompt may hold, leaving room in the window for tool results and the answer.
pub fn shard_limit(model: Option<&Model>) -> usize {
    let room = model.map_or(usize::MAX, |model| usize::try_from(model.window).unwrap_or(usize::MAX).saturating_mul(2));
    room.saturating_sub(FRAME_BYTES).clamp(MIN_SHARD_BYTES, MAX_SHARD_BYTES)
}

/// How many bytes of views fit a prompt whose opening, rules and related code take `other_bytes`.
pub(super) fn room(limit: usize, other_bytes: usize) -> usize {
    MAX_PROMPT_BYTES.saturating_sub(FRAME_BYTES + FOUND_BYTES + other_bytes).max(MIN_ROOM_BYTES).min(limit)
}

pub fn render<'a>(intro: &Cleared, views: impl IntoIterator<Item = &'a View>, context: &Cleared) -> Cleared {
    let [before_heading, line_break] = ["\n## ", "\n"].map(Cleared::literal);
    let mut parts = vec![intro];
    for view in views {
        parts.extend([&before_heading, &view.heading, &line_break, &view.text]);
    }
    if !context.is_empty() {
        parts.extend([&line_break, context]);
    }
    Cleared::join(parts)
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
    /// Has no text if the file is excluded, and so covers none of its lines.
    pub fn new(door: &Door, path: &str, heading: &str, text: &str) -> Self {
        Self { path: path.into(), heading: door.text(heading), text: door.about(path, text).unwrap_or_default() }
    }

    pub(super) fn of_change(door: &Door, file: &FileChange, text: &str) -> Self {
        Self::new(door, &file.path, &format!("{} ({})", shown(&file.path), status(file)), text)
    }

    /// A file that is shown for itself, not for a change. It is masked before it is numbered, which would hide a key.
    pub fn of_file(door: &Door, path: &str, text: &str) -> Self {
        let cells = notebook::without_outputs(path, text);
        let masked = door.file(path, cells.as_deref().unwrap_or(text)).unwrap_or_default();
        Self::new(door, path, &shown(path), &context::numbered(&masked, 1, u32::MAX))
    }

    pub fn bytes(&self) -> usize {
        self.heading.len() + self.text.len()
    }

    /// Cuts between lines, and inside one only if it is longer than `limit`.
    pub fn into_parts(self, limit: usize) -> Vec<Self> {
        if self.text.len() <= limit {
            return vec![self];
        }
        let sizes: Vec<usize> = self.text.split_inclusive('\n').flat_map(|line| piece_sizes(line, limit)).collect();
        let name = self.heading.part(0..self.heading.trim_end_matches(IN_PART).len());
        let heading = Cleared::join([&name, &Cleared::literal(IN_PART)]);
        let (mut parts, mut start) = (Vec::new(), 0);
        for lines in balanced(&sizes, limit) {
            let end = start + sizes[lines].iter().sum::<usize>();
            let opening = if start == 0 || self.text[..start].ends_with('\n') { "" } else { GOES_ON };
            let ending = if self.text[..end].ends_with('\n') { "" } else { "\n" };
            let text =
                Cleared::join([&Cleared::literal(opening), &self.text.part(start..end), &Cleared::literal(ending)]);
            parts.push(Self { path: self.path.clone(), heading: heading.clone(), text });
            start = end;
        }
        parts
    }
}

pub(super) fn status(file: &FileChange) -> String {
    match file.status {
        FileStatus::Renamed => format!("renamed from {}", shown(file.base_path())),
        status => status.name().into(),
    }
}

/// The lengths of the pieces of a line, each of about `limit` bytes at most.
fn piece_sizes(mut line: &str, limit: usize) -> Vec<usize> {
    let mut sizes = Vec::new();
    while !line.is_empty() {
        let size = line.ceil_char_boundary(limit.max(1));
        sizes.push(size);
        line = &line[size..];
    }
    sizes
}
