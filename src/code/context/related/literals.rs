//! Lookups for what is tied by text alone: keys, flags, routes, variables of the environment, and paths.

use super::collector::Collector;
use super::keys;
use super::need::NEEDS;
use super::need::Relation::{Reference, Sibling, Test};
use super::query::{Form, Vicinity};
use crate::code::context::lexical;
use crate::code::context::rows::Row;
use crate::code::language::Language;

/// Tests quote a message from about this length.
const MIN_MESSAGE_BYTES: usize = 16;
const MAX_MESSAGE_BYTES: usize = 100;

/// The other ends of the strings on a line of code.
pub(super) fn strings(collector: &mut Collector, row: &Row, strings: &[&str]) {
    for &text in strings {
        let is_gone = row.is_removed() && collector.is_gone(text);
        if keys::is_key_like(text) {
            name(collector, row, text);
            entry(collector, text, 2.0);
            // Where an entry is missing, the block that should hold it shows that.
            if let Some((holder, _)) = text.rsplit_once('.').filter(|(holder, _)| keys::is_key_like(holder)) {
                entry(collector, holder, 0.9);
            }
        } else if is_gone && (MIN_MESSAGE_BYTES..=MAX_MESSAGE_BYTES).contains(&text.len()) {
            collector.add_phrase(text, Test, 2.5, Vicinity::Anywhere);
        }
    }
}

/// For a row of a file of settings: the code that reads its key, the same key in sibling files, and what it names.
pub(super) fn setting(collector: &mut Collector, index: usize, is_changed: bool) {
    let (language, rows) = (collector.language, &collector.layout.rows);
    let row = &rows[index];
    let is_for_tool = NEEDS.paths.ci.is_match(collector.path) || NEEDS.paths.tool_settings.is_match(collector.path);
    if let Some(key) = language.declared(row.text).filter(|key| !is_for_tool || lexical::is_shouted(key)) {
        let parent = keys::parent(language, row.text, rows[..index].iter().rev().map(|row| row.text));
        let path = parent.map_or_else(|| key.into(), |parent| format!("{parent}.{key}"));
        if keys::is_key_like(&path)
            && let Some(word) = lexical::longest_word(key)
        {
            // Where a sibling lacks a new key, its neighbours show the gap.
            let weight = if is_changed { 1.2 } else { 0.6 };
            collector.add(word, Form::Key(path.clone()), Sibling, weight, Vicinity::Anywhere);
            if is_changed {
                readers(collector, row, key, &path);
            }
        }
    }
    if is_changed {
        let tokens = row.text.split(|letter: char| !letter.is_alphanumeric() && !"_-./".contains(letter));
        let is_reference = |token: &&str| is_path(token) || lexical::is_shouted(token) && !token.contains(['.', '-']);
        for token in tokens.filter(|token| keys::is_key_like(token)).filter(is_reference) {
            name(collector, row, token);
        }
    }
}

fn readers(collector: &mut Collector, row: &Row, key: &str, path: &str) {
    let vicinity = if row.is_removed() && collector.is_gone(key) { Vicinity::Gone } else { Vicinity::Anywhere };
    collector.add_phrase(path, Reference, 2.5, vicinity.clone());
    if keys::is_key_like(key) {
        collector.add_phrase(key, Reference, 2.0, vicinity);
        for spelling in keys::spellings(key).iter().filter(|spelling| *spelling != key) {
            collector.add(spelling, Form::Use, Reference, 1.5, Vicinity::Anywhere);
        }
    } else if let Some((parent, _)) = path.split_once('.') {
        // A key of one word is a field of that name only where its table is named too.
        collector.add(key, Form::Read, Reference, 1.5, Vicinity::With(keys::spellings(parent)[0].clone()));
    }
}

/// Whatever else spells a name so, or the file that it names.
fn name(collector: &mut Collector, row: &Row, text: &str) {
    let is_gone = row.is_removed() && collector.is_gone(text);
    collector.add_phrase(text, Reference, 1.3, if is_gone { Vicinity::Gone } else { Vicinity::Anywhere });
    if is_path(text) && row.fresh && !row.is_removed() {
        collector.named_files.insert(text.trim_start_matches("./").into());
    }
}

fn entry(collector: &mut Collector, path: &str, weight: f32) {
    if let Some(word) = path.rsplit(['.', ':']).next().and_then(lexical::longest_word) {
        collector.add(word, Form::Key(path.into()), Reference, weight, Vicinity::Anywhere);
    }
}

fn is_path(text: &str) -> bool {
    text.contains('/') && !text.contains("//") && Language::of(text).is_some()
}
