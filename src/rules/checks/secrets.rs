//! The check for credentials that a change adds.

use super::description::{Description, placed};
use super::public_keys::is_public;
use crate::code::language::is_test_path;
use crate::domain::candidate::Candidate;
use crate::domain::change::FileChange;
use crate::domain::diff::Hunk;
use crate::domain::severity::Severity;
use crate::door::secrets::{CATALOGUE, Kind, find, join, replace};

const ID: &str = "CHECK-SECRET";

/// A finding for each added line that holds a secret. No field holds the value.
pub fn added(file: &FileChange) -> Vec<Candidate> {
    file.hunks.iter().flat_map(|hunk| added_in(&file.path, hunk)).collect()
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

fn added_in(path: &str, hunk: &Hunk) -> Vec<Candidate> {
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
        let unreported =
            on_line.iter().filter(|secret| reported != Some(secret.origin) && !is_public(path, &text, &secret.range));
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

fn finding(path: &str, kind: &Kind) -> Candidate {
    let catalogue = &*CATALOGUE;
    let is_fixture = kind.common_in_fixtures && is_test_path(path);
    let severity = if is_fixture { Severity::Low } else { kind.severity };
    Candidate {
        issue: catalogue.issue.replace("$KIND", &kind.name),
        comment: catalogue.comment.replace("$KIND", &kind.name),
        fix: catalogue.fix.clone(),
        ..Candidate::new(ID, &catalogue.agent, path, severity)
    }
}
