//! Cuts a file's matches into snippets.

use std::collections::HashMap;
use std::rc::Rc;

use super::extent;
use super::need::Relation;
use super::query::Form;
use super::rank::Lead;
use crate::code::context::rows::write_cut_line;
use crate::code::language::Language;
use crate::domain::text;
use crate::domain::tree::Tree;

/// For each relation.
const MAX_SNIPPETS_IN_FILE: usize = 4;
/// What a line's number and its ending take.
const ROW_BYTES: usize = 7;

/// Some lines of a file, and why they are shown.
pub(super) struct Snippet<'a> {
    pub path: &'a str,
    /// The whole file, in which secrets are not masked yet.
    pub text: Rc<str>,
    /// Ascending, and counted from 0.
    pub lines: Vec<usize>,
    pub bytes: usize,
    /// Best first, and one for each name and relation.
    pub reasons: Vec<Reason<'a>>,
}

pub(super) struct Reason<'a> {
    pub relation: Relation,
    /// The name that it is about.
    pub subject: &'a str,
    pub wording: String,
    pub score: f32,
}

impl<'a> Snippet<'a> {
    pub fn new(path: &'a str, text: &Rc<str>, all: &[&str], lines: Vec<usize>, reason: Reason<'a>) -> Self {
        let bytes = lines.iter().map(|&line| all[line].len() + ROW_BYTES).sum();
        Self { path, text: text.clone(), lines, bytes, reasons: vec![reason] }
    }

    /// With every line of the file emptied that it does not show.
    pub fn without_the_rest(self) -> Self {
        let kept = |(index, line)| [if self.lines.binary_search(&index).is_ok() { line } else { "" }, "\n"];
        let text: String = self.text.lines().enumerate().flat_map(kept).collect();
        Self { text: text.into(), ..self }
    }

    /// `masked` is the file as a model may see it.
    pub fn write(&self, masked: &str, out: &mut String) {
        let mut wanted = self.lines.iter().peekable();
        for (index, line) in masked.lines().enumerate() {
            if wanted.next_if_eq(&&index).is_some() {
                write_cut_line(out, ' ', index as u32 + 1, line);
                match wanted.peek() {
                    None => break,
                    Some(&&next) if next > index + 1 => out.push_str("…\n"),
                    Some(_) => {}
                }
            }
        }
    }
}

impl<'a> From<&Lead<'a>> for Reason<'a> {
    fn from(&Lead { query, relation, score, .. }: &Lead<'a>) -> Self {
        Self { relation, subject: query.subject(), wording: query.reason(relation), score }
    }
}

/// A file's text for choosing lines in. Masking is slow, so it waits until some are chosen.
pub(super) fn unmasked(head: &dyn Tree, path: &str) -> Option<String> {
    Some(text::decode(&head.read(path).ok()?)).filter(|text| !text::is_binary(text.as_bytes()))
}

/// What shows a line.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Free,
    View,
    Snippet(usize),
}

/// Snippets that overlap neither each other nor the view. Better leads claim their lines first.
pub(super) fn around<'a>(
    path: &'a str,
    language: &Language,
    text: &Rc<str>,
    shown: &[(u32, u32)],
    leads: &[Lead<'a>],
) -> Vec<Snippet<'a>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut holders = vec![Holder::Free; lines.len()];
    for &(first, last) in shown {
        let rows = holders.iter_mut().take(last as usize).skip(first.saturating_sub(1) as usize);
        rows.for_each(|holder| *holder = Holder::View);
    }
    let (mut snippets, mut counts): (Vec<Snippet>, HashMap<Relation, usize>) = Default::default();
    for lead in leads {
        let (line, count) = (lead.line as usize - 1, counts.entry(lead.relation).or_default());
        match holders.get(line) {
            Some(&Holder::Snippet(at)) => {
                let is_same = |other: &Reason| other.subject == lead.query.subject() && other.relation == lead.relation;
                if !snippets[at].reasons.iter().any(is_same) {
                    snippets[at].reasons.push(lead.into());
                }
            }
            Some(Holder::Free) if *count < MAX_SNIPPETS_IN_FILE => {
                *count += 1;
                let extent = match lead.query.form {
                    _ if language.is_config || !language.is_searchable() => extent::setting(language, &lines, line),
                    Form::Definition | Form::Key(_) => extent::definition(language, &lines, line),
                    Form::Implementation => extent::opening(language, &lines, line),
                    _ => extent::usage(language, &lines, line),
                };
                let is_free = |other: &usize| holders[*other] == Holder::Free;
                let first = (extent.lines.start..line).rev().take_while(is_free).last().unwrap_or(line);
                let last = (line..extent.lines.end).take_while(is_free).last().unwrap_or(line);
                holders[first..=last].fill(Holder::Snippet(snippets.len()));
                let rows = extent.header.filter(|&header| header < first).into_iter().chain(first..=last);
                snippets.push(Snippet::new(path, text, &lines, rows.collect(), lead.into()));
            }
            _ => {}
        }
    }
    snippets
}
