//! A changed file in a few lines.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::source::Source;

use crate::code::language::{ItemKind, Language};
use crate::domain::diff::Side;
use crate::domain::text;

const MAX_SIGNATURES: usize = 12;
const MAX_SIGNATURE_CHARS: usize = 120;

/// The path, the counts of added and removed lines, and the signatures of the items that changed or went.
pub fn outline(source: &Source) -> String {
    let layout = Layout::of(source, &|_, _| true);
    let language = source.language().filter(|language| !language.is_config).unwrap_or(Language::unknown());
    let mut names = BTreeSet::new();
    let mut entries = Vec::new();

    let changed = || layout.rows.iter().enumerate().filter(|(_, row)| row.side.is_some());
    let owners: BTreeSet<usize> = changed().filter_map(|(index, _)| layout.owners[index]).collect();
    for item in owners.into_iter().map(|at| &layout.items[at]).filter(|item| item.kind != ItemKind::Import) {
        names.insert(item.name.as_str());
        entries.push((' ', item.header, item.signature.as_str()));
    }
    // The tree knows neither what was removed nor anything of a bare patch.
    for (_, row) in changed().filter(|(_, row)| row.is_removed() || source.items.is_none()) {
        if language.declared(row.text).is_some_and(|name| names.insert(name)) {
            entries.push((if row.is_removed() { '-' } else { '+' }, row.number, row.text.trim()));
        }
    }

    let count = |side| source.file.changed(side).count();
    let path = &source.file.path;
    // A name such as `+1 a` must not pass for a row of a view.
    let folder = if path.starts_with(['+', '-', '~', ' ']) { "./" } else { "" };
    let mut out = format!("{folder}{} +{} -{}\n", path.escape_debug(), count(Side::Right), count(Side::Left));
    for (marker, number, signature) in entries.iter().take(MAX_SIGNATURES) {
        out.push_str(&format!("…{marker}{number} {}\n", text::shorten(signature, MAX_SIGNATURE_CHARS)));
    }
    if entries.len() > MAX_SIGNATURES {
        out.push_str(&format!("… and {} more\n", entries.len() - MAX_SIGNATURES));
    }
    out
}
