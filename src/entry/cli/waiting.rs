//! Tells an outside agent which tasks wait, and how to read little of them.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::output::{self, Format};
use crate::domain::text;
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::Run;
use crate::task::{SharedPart, Waiting};

/// Beyond this many, each file's first line must do. An audit can have hundreds.
const MAX_PARTS_NAMED: usize = 10;

/// Standard output gets the paths alone, or JSON.
pub fn print(format: Format, run: &Run, Waiting(prompts): &Waiting) -> Result<()> {
    let parts = run.runner.shared_parts();
    if format == Format::Json {
        return output::print_json(&json!({ "status": "waiting", "tasks": prompts, "shared_parts": parts }));
    }
    let tasks = text::count(prompts.len(), "task");
    log::say(&format!("{tasks} to answer. Each file says how; then run `reviewer finalize`."));
    let is_first = |path: &PathBuf| path.to_string_lossy().contains("review.errors.");
    if prompts.iter().any(is_first) && !prompts.iter().all(is_first) {
        log::say("If you finalize once `review.errors` is answered, the other agents are told what it found.");
    }
    parts.iter().take(MAX_PARTS_NAMED).for_each(|part| log::say(&advice(part)));
    if parts.len() > MAX_PARTS_NAMED {
        log::say("There are further shared parts. A task's first line names the one that it starts with.");
    }
    prompts.iter().try_for_each(|path| output::print(&defuse::terminal(&path.to_string_lossy())))
}

fn advice(SharedPart { name, own_line, tasks }: &SharedPart) -> String {
    let ids: Vec<_> = tasks.iter().filter_map(|path| path.file_stem()).map(|id| id.to_string_lossy()).collect();
    format!("Read the shared part {name} only once, and from then on begin at line {own_line} of: {}", ids.join(", "))
}
