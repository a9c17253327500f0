//! Finds credentials in text, to report the ones that a change adds and to keep all of them from going further.

mod pem;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use self::shapes::{CATALOGUE, Kind};
use super::description::{Description, placed};
use crate::code::language::is_test_path;
use crate::domain::change::FileChange;
use crate::domain::diff::{DiffLine, Hunk};
use crate::domain::finding::Finding;
use crate::domain::severity::Severity;

const ID: &str = "CHECK-SECRET";
pub const MASK: &str = "[masked secret]";

/// A finding for each added line that holds a secret. No field holds the value.
pub fn added(file: &FileChange) -> Vec<Finding> {
    file.hunks.iter().flat_map(|hunk| added_in(&file.path, hunk)).collect()
}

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

pub(super) fn describe() -> Description {
    let catalogue = &*CATALOGUE;
    Description {
        id: ID.into(),
        agent: catalogue.agent.clone(),
        title: catalogue.title.clone(),
        severity: catalogue.severity,
        guidance: catalogue.comment.replace("$KIND", "a credential"),
        flag: catalogue.shapes.iter().flat_map(|shape| shape.flag.clone()).collect(),
        leave_alone: catalogue.leave_alone.clone(),
    }
}

/// A value within one line of a text.
struct Secret {
    range: Range<usize>,
    /// None for what is masked to be safe, yet too doubtful to report.
    kind: Option<&'static Kind>,
    /// Where the whole secret begins. The lines of one private key share it.
    origin: usize,
}

/// In order of position. Of two that start together, the more specific comes first.
fn find(text: &str) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = shapes::find(text).chain(pem::find(text)).collect();
    secrets.sort_by_key(|secret| secret.range.start);
    secrets
}

fn replace<'a>(text: &'a str, secrets: &[Secret]) -> Cow<'a, str> {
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

fn join<'a>(lines: impl IntoIterator<Item = &'a DiffLine>) -> String {
    lines.into_iter().flat_map(|line| [&line.text, "\n"]).collect()
}

fn added_in(path: &str, hunk: &Hunk) -> Vec<Finding> {
    let lines = || hunk.lines.iter().filter(|line| line.new.is_some());
    let text = join(lines());
    let secrets = find(&text);
    let masked = replace(&text, &secrets);

    let mut findings = Vec::new();
    let (mut rest, mut end, mut reported) = (secrets.as_slice(), 0, None);
    for (line, masked) in lines().zip(masked.split('\n')) {
        end += line.text.len() + 1;
        let (on_line, later) = rest.split_at(rest.partition_point(|secret| secret.range.start < end));
        rest = later;
        let unreported = on_line.iter().filter(|secret| reported != Some(secret.origin));
        let worst = unreported
            .filter_map(|secret| Some((secret.kind?, secret.origin)))
            .rev()
            .max_by_key(|(kind, _)| kind.severity);
        if let (None, Some(number), Some((kind, origin))) = (line.old, line.new, worst) {
            findings.push(placed(finding(path, kind), (number, masked)));
            reported = Some(origin);
        }
    }
    findings
}

fn finding(path: &str, kind: &Kind) -> Finding {
    let catalogue = &*CATALOGUE;
    let is_fixture = kind.common_in_fixtures && is_test_path(path);
    let severity = if is_fixture { Severity::Low } else { kind.severity };
    Finding {
        issue: catalogue.issue.replace("$KIND", &kind.name),
        comment: catalogue.comment.replace("$KIND", &kind.name),
        fix: catalogue.fix.clone(),
        ..Finding::new(ID, &catalogue.agent, path, severity)
    }
}
