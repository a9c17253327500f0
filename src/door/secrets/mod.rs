//! Finds credentials in text, to report the ones that a change adds and to keep all of them from going further.

mod pem;
mod shapes;

use std::borrow::Cow;

pub use self::shapes::{CATALOGUE, Kind, Secret};
use crate::domain::change::FileChange;
use crate::domain::diff::DiffLine;

pub const MASK: &str = "[masked secret]";

/// The text with each secret's value replaced. Everything else stays, line breaks included.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, &find(text))
}

/// Masks the hunks. Each is read whole, because a private key spans lines.
pub fn mask_change(file: &mut FileChange) {
    for hunk in &mut file.hunks {
        let text = join(&hunk.lines);
        if let Cow::Owned(masked) = mask(&text) {
            for (line, masked) in hunk.lines.iter_mut().zip(masked.split('\n')) {
                masked.clone_into(&mut line.text);
            }
        }
    }
}

/// In order of position. Of two that start together, the more specific comes first.
pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = shapes::find(text).chain(pem::find(text)).collect();
    secrets.sort_by_key(|secret| secret.range.start);
    secrets
}

pub fn replace<'a>(text: &'a str, secrets: &[Secret]) -> Cow<'a, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for Secret { range, .. } in secrets {
        // Two shapes may find the same value, which takes one mask.
        if let Some(between) = text.get(done..range.start) {
            masked.extend([between, MASK]);
        }
        done = done.max(range.end);
    }
    masked.extend(text.get(done..));
    masked.into()
}

pub fn join<'a>(lines: impl IntoIterator<Item = &'a DiffLine>) -> String {
    lines.into_iter().flat_map(|line| [&line.text, "\n"]).collect()
}
