//! The format of `RESOLUTION.md`, and how what people wrote in it stays with each finding.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use anyhow::{Result, bail};

use super::field;
use super::run::{AuditRun, Issue, Status};

const LEGEND: &str = "<!-- `- <id> - unresolved|ignored|resolved - <rule> - <file:line[:col]>` -->";

#[derive(Debug, Default)]
pub(super) struct Resolution {
    /// The lines above the first bullet.
    preamble: Vec<String>,
    bullets: Vec<Bullet>,
}

#[derive(Debug)]
struct Bullet {
    id: String,
    status: Status,
    /// The rule and the place, unless the bullet is of the old, short form.
    subject: String,
    /// What people added to the bullet's line.
    remark: String,
    /// The lines up to the next bullet.
    below: Vec<String>,
}

impl Resolution {
    pub fn parse(text: &str) -> Result<Self> {
        let mut resolution = Self::default();
        let mut in_comment = false;
        for (number, line) in (1..).zip(text.lines()) {
            match Bullet::parse(line).filter(|_| !in_comment) {
                Some(bullet) => resolution.bullets.push(bullet),
                None if !in_comment && is_meant_as_bullet(line) => {
                    bail!("line {number} has no valid status; write `- <id> - unresolved|ignored|resolved - ...`")
                }
                None => match resolution.bullets.last_mut() {
                    Some(bullet) => bullet.below.push(line.into()),
                    None => resolution.preamble.push(line.into()),
                },
            }
            in_comment = (in_comment || line.trim_start().starts_with("<!--")) && !line.contains("-->");
        }
        Ok(resolution)
    }

    /// Gives each issue its status. One without a bullet stays unresolved.
    pub fn apply(&self, issues: &mut [Issue]) {
        for (bullet, issue) in self.bullets_of(issues).into_iter().zip(issues) {
            let Some(bullet) = bullet.map(|index| &self.bullets[index]) else { continue };
            issue.status = bullet.status;
            if issue.rule.is_empty() {
                issue.rule = bullet.subject.split_once(" - ").map_or("", |(rule, _)| rule).into();
            }
        }
    }

    /// The file for a run that replaces the `earlier` issues, with the statuses and notes of those that recur.
    pub fn rewrite(&self, earlier: &[Issue], run: &AuditRun) -> String {
        let mut lines = self.preamble.clone();
        if lines.iter().all(|line| line.trim().is_empty()) {
            lines = vec![format!("# Resolution — {}", run.slug), String::new(), LEGEND.into(), String::new()];
        }
        let earlier_bullets = self.bullets_of(earlier);
        let mut left: Vec<_> = self.bullets.iter().map(Some).collect();
        for (issue, twin) in run.issues.iter().zip(recurrences(&run.issues, earlier)) {
            let bullet = twin.and_then(|twin| earlier_bullets[twin]).and_then(|index| left[index].take());
            let decided = bullet.map(|bullet| bullet.status).filter(|status| *status != Status::Unresolved);
            let (status, remark) = (decided.unwrap_or(issue.status), bullet.map_or("", |bullet| &bullet.remark));
            lines.push(format!("- {} - {status} - {}{remark}", issue.id, subject(issue)));
            lines.extend(bullet.into_iter().flat_map(|bullet| bullet.below.clone()));
        }
        for Bullet { status, subject, remark, below, .. } in left.into_iter().flatten() {
            if *status != Status::Unresolved || !remark.is_empty() || below.iter().any(|line| !line.trim().is_empty()) {
                let was = format!("{status} - {subject}{remark}").replace("<!--", "").replace("-->", "");
                lines.push(format!("<!-- No longer reported: {was} -->"));
                lines.extend(below.clone());
            }
        }
        lines.join("\n") + "\n"
    }

    /// The position of each issue's bullet. The subject outranks the id, which keeps statuses right even if a run was
    /// stopped between writing its two files.
    fn bullets_of(&self, issues: &[Issue]) -> Vec<Option<usize>> {
        let mut pairs = Pairs::new(issues, &self.bullets);
        pairs.join(|issue| (issue.id.clone(), subject(issue)), |bullet| (bullet.id.clone(), bullet.subject.clone()));
        pairs.join(subject, |bullet| bullet.subject.clone());
        pairs.join(|issue| &issue.id, |bullet| &bullet.id);
        pairs.partners
    }
}

impl Bullet {
    fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        let (id, rest) = line.strip_prefix(['-', '*']).unwrap_or(line).trim_start().split_once(" - ")?;
        let rest = rest.trim_start();
        let (status, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let status = Status::parse(status).filter(|_| is_id(id.trim()))?;
        let (subject, remark) = match rest.trim_start().strip_prefix("- ") {
            Some(rest) => rest.split_at(end_of_place(rest)),
            None => ("", rest),
        };
        Some(Self { id: id.trim().into(), status, subject: subject.into(), remark: remark.into(), below: Vec::new() })
    }
}

fn subject(issue: &Issue) -> String {
    format!("{} - {}", field::rule(&issue.rule), field::place(issue))
}

/// A path may hold spaces, so a place is known to end only after its line number.
fn end_of_place(text: &str) -> usize {
    let numbers = text.match_indices(':').map(|(start, _)| &text[start + 1..]);
    let mut after = numbers.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    text.len() - after.next().map_or(0, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':').len())
}

fn is_id(word: &str) -> bool {
    !word.contains(' ') && word.rsplit_once('-').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// Other lines are people's notes.
fn is_meant_as_bullet(line: &str) -> bool {
    let mut words = line.strip_prefix(['-', '*']).unwrap_or(line).split_whitespace();
    !line.starts_with(char::is_whitespace) && words.next().is_some_and(is_id) && words.next() == Some("-")
}

/// The position of each issue among the earlier ones, if it is the same finding: reworded or moved, but not both.
fn recurrences<'a>(issues: &'a [Issue], earlier: &'a [Issue]) -> Vec<Option<usize>> {
    let unchanged = |it: &'a Issue| (&it.rule, &it.file, it.line, &it.text);
    let moved = |it: &'a Issue| (&it.rule, &it.file, &it.text);
    let reworded = |it: &'a Issue| (&it.rule, &it.file, it.line);
    let mut pairs = Pairs::new(issues, earlier);
    pairs.join(unchanged, unchanged);
    pairs.join(moved, moved);
    pairs.join(reworded, reworded);
    pairs.partners
}

/// Pairs issues with other things one to one, by ever looser keys.
struct Pairs<'a, T> {
    issues: &'a [Issue],
    free: Vec<Option<&'a T>>,
    partners: Vec<Option<usize>>,
}

impl<'a, T> Pairs<'a, T> {
    fn new(issues: &'a [Issue], others: &'a [T]) -> Self {
        Self { issues, free: others.iter().map(Some).collect(), partners: vec![None; issues.len()] }
    }

    fn join<K: Hash + Eq>(&mut self, issue_key: impl Fn(&'a Issue) -> K, other_key: impl Fn(&'a T) -> K) {
        let mut by_key: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, other) in self.free.iter().enumerate().filter_map(|(index, other)| Some((index, (*other)?))) {
            by_key.entry(other_key(other)).or_default().push_back(index);
        }
        for (issue, partner) in self.issues.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none()) {
            *partner = by_key.get_mut(&issue_key(issue)).and_then(VecDeque::pop_front);
            if let Some(index) = *partner {
                self.free[index] = None;
            }
        }
    }
}
