//! What a model may look up: git objects and the prepared snapshot, never the file system.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::answer::loose;
use super::prompts;
use crate::code::context;
use crate::domain::change::Change;
use crate::domain::thread::Discussion;
use crate::domain::tree::{History, Tree};
use crate::domain::{patch, text};
use crate::door::secrets::MASK;
use crate::door::{Cleared, Door, Visible};
use crate::outside::llm::{ToolCall, ToolSpec};

pub const MAX_RESULT_BYTES: usize = 16 * 1024;
const DEFAULT_LINES: u32 = 300;
const MAX_MATCHES: usize = 60;
const MAX_SEARCHED_BYTES: usize = 128 * 1024 * 1024;

pub struct Tools {
    pub tree: Visible,
    pub history: Option<Arc<dyn History>>,
    /// Set for a pull request, which adds the `pr_*` tools.
    pub pull: Option<(Arc<Change>, Arc<Discussion>)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    #[serde(deserialize_with = "loose")]
    path: Option<String>,
    #[serde(deserialize_with = "loose")]
    pattern: Option<String>,
    #[serde(deserialize_with = "loose")]
    start_line: Option<u32>,
    #[serde(deserialize_with = "loose")]
    end_line: Option<u32>,
}

impl Tools {
    pub(super) fn specs(&self) -> &'static [ToolSpec] {
        static SPECS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
            prompts::find("tools.json")
                .and_then(|text| serde_json::from_str(text).ok())
                .expect("the tools are embedded")
        });
        &SPECS[..SPECS.partition_point(|spec| self.pull.is_some() || !spec.name.starts_with("pr_"))]
    }

    /// A result or a refusal as the model gets it: masked first, so that the cut cannot split a secret.
    pub(super) fn clear(&self, text: &str) -> Cleared {
        let text = self.tree.door.text(text);
        match text.len() {
            0 => Cleared::literal("Nothing found."),
            1..=MAX_RESULT_BYTES => text,
            _ => Cleared::join([
                &text.part(0..text.floor_char_boundary(MAX_RESULT_BYTES)),
                &Cleared::literal("\n… cut; ask for less"),
            ]),
        }
    }

    /// Either way the text is for the model.
    pub(super) fn call(&self, call: &ToolCall) -> Result<String, String> {
        let arguments = Arguments::deserialize(&call.arguments).map_err(|_| "The arguments must be a JSON object.")?;
        let path = arguments.path.as_deref().unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
        let path = if path == "." { "" } else { path };
        let first = arguments.start_line.unwrap_or(1).max(1);
        let last = arguments.end_line.filter(|&last| last >= first).unwrap_or(first.saturating_add(DEFAULT_LINES - 1));
        let history = || self.history.as_deref().ok_or("There is no history for this review.");
        Ok(match (call.name.as_str(), &self.pull) {
            ("read_file", _) => self.read_file(path, first, last)?,
            ("list_files", _) => self.list_files(path),
            ("search", _) => self.search(arguments.pattern.as_deref().ok_or("Give a pattern.")?, path)?,
            // Reading first keeps hidden files hidden. A blame quotes too few lines to mask them.
            ("git_blame", _) if self.text(path)?.contains(MASK) => return Err("It holds secrets; use git_log.".into()),
            ("git_blame", _) => history()?.blame(path, first, last)?,
            ("git_log", _) if !self.tree.door.admits(path) => return Err("Cannot read it: no such file.".into()),
            ("git_log", _) => history()?.log(path, 15)?,
            ("pr_files", Some((change, _))) => changed_files(change, path),
            ("pr_comments", Some((_, discussion))) => comments(discussion, path, &self.tree.door),
            ("pr_reviews", Some((_, discussion))) => reviews(discussion),
            _ => return Err("There is no such tool.".into()),
        })
    }

    fn text(&self, path: &str) -> Result<Cleared, String> {
        self.tree.cleared(path).map_err(|problem| format!("Cannot read it: {problem}."))
    }

    fn read_file(&self, path: &str, first: u32, last: u32) -> Result<String, String> {
        let text = self.text(path)?;
        Ok(format!("{}… {} in all", context::numbered(&text, first, last), text::count(text.lines().count(), "line")))
    }

    fn list_files(&self, folder: &str) -> String {
        let paths = self.tree.paths();
        let inside = paths.iter().filter_map(|path| below(path, folder));
        let names: BTreeSet<&str> = inside.filter_map(|rest| rest.split_inclusive('/').next()).collect();
        Vec::from_iter(names).join("\n")
    }

    fn search(&self, pattern: &str, within: &str) -> Result<String, String> {
        let compile = |pattern: &str| regex::RegexBuilder::new(pattern).multi_line(true).size_limit(1 << 21).build();
        // Models often search for code such as `parse(` without escaping it.
        let regex =
            compile(pattern).or_else(|_| compile(&regex::escape(pattern))).map_err(|_| "The pattern is too large.")?;
        let (mut found, mut searched) = (Vec::new(), 0);
        for path in self.tree.paths().iter().filter(|path| *path == within || below(path, within).is_some()) {
            if found.len() >= MAX_MATCHES || searched > MAX_SEARCHED_BYTES {
                found.push("… stopped early; narrow the pattern or the path".into());
                break;
            }
            let text = self.tree.text(path).unwrap_or_default();
            searched += text.len();
            if regex.is_match(&text) {
                // Searched again once masked, or matches would give a secret away letter by letter.
                let masked = self.tree.door.text(&text);
                let lines = masked.lines().zip(1..).filter(|(line, _)| regex.is_match(line)).take(MAX_MATCHES);
                found.extend(
                    lines.map(|(line, number)| format!("{path}:{number}: {}", text::shorten(line.trim(), 200))),
                );
            }
        }
        Ok(found.join("\n"))
    }
}

fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

fn changed_files(change: &Change, path: &str) -> String {
    match change.file(path) {
        Some(file) => patch::render(std::slice::from_ref(file)),
        None => change.files.iter().map(|file| format!("{} ({})\n", file.path, file.status.name())).collect(),
    }
}

fn comments(discussion: &Discussion, path: &str, door: &Door) -> String {
    let mut listing = String::new();
    for thread in
        discussion.threads.iter().filter(|thread| (path.is_empty() || thread.path == path) && door.admits(&thread.path))
    {
        let _ = writeln!(listing, "{}:{}", thread.path, thread.line.or(thread.original_line).unwrap_or_default());
        for post in [&thread.opening].into_iter().chain(&thread.replies) {
            let _ = writeln!(listing, "  {}: {}", post.author, crate::domain::markup::plain_text(&post.body));
        }
    }
    listing
}

fn reviews(discussion: &Discussion) -> String {
    discussion
        .reviews
        .iter()
        .map(|post| format!("{}: {}\n", post.author, crate::domain::markup::plain_text(&post.body)))
        .collect()
}
