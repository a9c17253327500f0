//! The whole change in one block, for a task that is about all of it and is no reading.

use crate::code::context::{self, Source};
use crate::code::source::Code;
use crate::domain::change::FileChange;
use crate::domain::text;
use crate::task::prompts;

const MAX_BYTES: usize = 48_000;
/// With less than this, a file would show hardly a line.
const MIN_BYTES_A_FILE: usize = 400;

/// The hunks, numbered. Small files are shown whole, and the large ones share what is left of `limit` bytes.
pub fn overview(code: &Code, limit: usize) -> String {
    let (all, mut left) = (&code.change.files, limit.min(MAX_BYTES));
    let view = |file: &FileChange| {
        let hunks = context::view(&Source { file, text: None, items: None }, code.moves(), &|_, _| true);
        format!("{} ({})\n{hunks}", file.path, file.status.name())
    };
    let mut views: Vec<String> = all.iter().take(left / MIN_BYTES_A_FILE).map(view).collect();
    let mut by_size: Vec<&mut String> = views.iter_mut().collect();
    by_size.sort_by_key(|view| view.len());
    for (files, view) in (1..=by_size.len()).rev().zip(by_size) {
        if view.len() > left / files {
            view.truncate(view.floor_char_boundary(left / files));
            view.push_str("\n… cut");
        }
        left = left.saturating_sub(view.len());
    }
    let mut blocks: String = views.iter().map(|view| prompts::block("code", None, view)).collect();
    if views.len() < all.len() {
        blocks += &format!("… and {}\n", text::count(all.len() - views.len(), "more file"));
    }
    blocks
}
