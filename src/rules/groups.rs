//! Which files each `.mdl` rule selects, and how they are dealt into tasks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::grep::{Search, Searcher, TIME_IN_ALL, TIME_PER_PATTERN};
use super::rule::Rule;

/// One rule over some files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// A safe form of the rule's id, which no other agent bears.
    pub agent: String,
    pub rule: String,
    pub files: Vec<String>,
    /// Whether the rule judges its files together (`unit: pr`).
    pub is_whole: bool,
}

impl Group {
    pub fn new(rule: &Rule, files: Vec<String>) -> Self {
        Self { agent: rule.agent.clone(), rule: rule.id.clone(), files, is_whole: rule.spans_change }
    }
}

/// Splits each rule's files into groups, and drops none. A rule that judges its files together keeps one group.
///
/// With `max_groups` at zero, a group holds up to `chunk` files. Otherwise every rule has one group, even beyond the
/// cap, and each spare one goes to the rule whose groups are the largest.
pub fn split_groups(mut matches: Vec<Group>, chunk: usize, max_groups: usize) -> Vec<Group> {
    matches.retain(|group| !group.files.is_empty());
    let sizes: Vec<_> = matches.iter().map(|group| if group.is_whole { 1 } else { group.files.len() }).collect();
    let slots = match max_groups {
        0 => sizes.iter().map(|size| size.div_ceil(chunk.max(1))).collect(),
        cap => share(&sizes, cap),
    };
    let mut groups = Vec::new();
    for (Group { agent, rule, files, is_whole }, slots) in matches.into_iter().zip(slots) {
        let mut files = files.into_iter();
        for slots_left in (1..=slots).rev() {
            let size = if max_groups == 0 && !is_whole { chunk.max(1) } else { files.len().div_ceil(slots_left) };
            let files = files.by_ref().take(size).collect();
            groups.push(Group { agent: agent.clone(), rule: rule.clone(), files, is_whole });
        }
    }
    groups
}

/// One group for each rule that selects a file. A file whose text cannot be had passes no `grep`.
pub(super) fn select(rules: &[&Rule], paths: &[&str], text: &mut dyn FnMut(&str) -> Option<String>) -> Vec<Group> {
    let mut searcher = Searcher::new(TIME_PER_PATTERN, TIME_IN_ALL);
    let mut selections: Vec<_> =
        rules.iter().map(|rule| (*rule, rule.grep.as_ref().map(Search::new), Vec::<String>::new())).collect();
    let twins = first_with_same_globs(rules);
    for &path in paths {
        let (mut searches, mut waiting, mut admitted) = (Vec::new(), Vec::new(), vec![None; rules.len()]);
        for ((rule, search, files), &twin) in selections.iter_mut().zip(&twins) {
            if !*admitted[twin].get_or_insert_with(|| rule.scope.admits(path)) {
                continue;
            }
            match search {
                None => files.push(path.into()),
                Some(search) => {
                    searches.push(search);
                    waiting.push(files);
                }
            }
        }
        if !searches.is_empty()
            && let Some(text) = text(path)
        {
            let selected = waiting.into_iter().zip(searcher.select(&text.into(), &mut searches));
            selected.filter(|(_, selects)| *selects).for_each(|(files, _)| files.push(path.into()));
        }
    }

    let mut groups = Vec::new();
    for (rule, search, files) in selections.into_iter().filter(|(.., files)| !files.is_empty()) {
        if search.is_some_and(|search| search.is_abandoned) {
            tracing::warn!("the grep of {} took too long, so files were selected without it; simplify it", rule.id);
        }
        groups.push(Group::new(rule, files));
    }
    groups
}

/// For each rule, the position of the first with the same globs. Most rules share theirs, which are then matched once.
fn first_with_same_globs(rules: &[&Rule]) -> Vec<usize> {
    let mut firsts = BTreeMap::new();
    rules.iter().enumerate().map(|(position, rule)| *firsts.entry(rule.globs()).or_insert(position)).collect()
}

/// How many of `cap` groups go to each rule.
fn share(sizes: &[usize], cap: usize) -> Vec<usize> {
    let mut slots = vec![1; sizes.len()];
    for _ in sizes.len()..cap.min(sizes.iter().sum()) {
        // Compares `size / slots` without dividing. Ties go to the earlier rule.
        let larger_first = |&a: &usize, &b: &usize| (sizes[b] * slots[a]).cmp(&(sizes[a] * slots[b]));
        let Some(fullest) = (0..sizes.len()).min_by(larger_first) else { break };
        slots[fullest] += 1;
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(files: &[usize], chunk: usize, max_groups: usize) -> Vec<usize> {
        let group = |(rule, &files): (usize, &usize)| Group {
            agent: rule.to_string(),
            rule: rule.to_string(),
            files: (0..files).map(|file| file.to_string()).collect(),
            is_whole: false,
        };
        let groups = split_groups(files.iter().enumerate().map(group).collect(), chunk, max_groups);
        groups.iter().map(|group| group.files.len()).collect()
    }

    #[test]
    fn without_a_cap_groups_hold_a_chunk() {
        assert_eq!(sizes(&[32, 0, 1], 15, 0), [15, 15, 2, 1]);
        assert_eq!(sizes(&[2], 0, 0), [1, 1]);
    }

    #[test]
    fn spare_groups_go_to_the_largest_rules() {
        assert_eq!(sizes(&[100, 10, 40], 15, 6), [34, 33, 33, 10, 20, 20]);
        assert_eq!(sizes(&[2, 1], 15, usize::MAX), [1, 1, 1]);
    }

    #[test]
    fn more_rules_than_groups_raises_the_cap() {
        assert_eq!(sizes(&[5, 6, 7], 15, 2), [5, 6, 7]);
    }
}
