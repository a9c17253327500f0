//! Parses each changed file once, for the built-in checks and for all that prompts show of it.

use super::scope::Reach;
use super::shards::View;
use crate::code::context::{self, Source, Symbols};
use crate::code::language::is_lock_file;
use crate::code::notebook;
use crate::code::source::Code;
use crate::code::syntax;
use crate::domain::candidate::Candidate;
use crate::domain::change::FileChange;
use crate::review::history::Seen;
use crate::rules::checks;

#[derive(Default)]
pub(super) struct Studied {
    /// The files that agents will read, in path order.
    pub files: Vec<StudiedFile>,
    /// One for each of `files`.
    pub symbols: Vec<Symbols>,
    /// Outlines of the files whose change an earlier run reviewed.
    pub earlier: Vec<String>,
    pub checks: Vec<Candidate>,
}

pub(super) struct StudiedFile {
    pub path: String,
    pub outline: String,
}

/// Also gives a view of each file that agents will read.
pub(super) fn study(code: &Code, covered: &[&FileChange], seen: &Seen, reach: Reach) -> (Studied, Vec<View>) {
    let (mut studied, mut views) = (Studied::default(), Vec::new());
    for &file in covered {
        let text = if is_lock_file(&file.path) { None } else { code.head.cleared(&file.path).ok() };
        let text = text.map(|text| notebook::without_outputs(&file.path, &text).unwrap_or_else(|| text.to_string()));
        let parsed =
            text.as_deref().and_then(|text| syntax::parse_around(&file.path, text, &checks::suspect_lines(file)));
        let items = parsed.as_ref().map(syntax::items);
        let source = Source { file, text: text.as_deref(), items: items.as_deref() };
        studied.checks.extend(checks::run(file, parsed.as_ref()));
        if seen.has_all_of(file) {
            studied.earlier.push(context::outline(&source));
        } else if reach == Reach::Review {
            let is_fresh = |side, line| !seen.has(&file.path, side, line);
            views.push(View::of_change(code.door(), file, &context::view(&source, code.moves(), &is_fresh)));
            studied.symbols.push(Symbols::of(&source, &is_fresh));
            studied.files.push(StudiedFile { path: file.path.clone(), outline: context::outline(&source) });
        }
    }
    (studied, views)
}
