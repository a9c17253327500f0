//! Tells whether a proposed rule is one that the team has, under another name or in other words.

use super::proposal::{LEARNT_FROM, Proposal};
use crate::domain::tree::Tree;
use crate::review::judge::matcher::{self, Remark};
use crate::rules::{Origin, Rule, RuleSet};

/// The file of the rule that the proposal repeats. `rules` are those of `tree`, which holds the proposal too.
pub(super) fn original<'a>(proposal: &Proposal, rules: &'a RuleSet, tree: &dyn Tree) -> Option<&'a str> {
    let own = rules.rules().iter().filter(|rule| rule.origin != Origin::Pack);
    let (new, present): (Vec<&Rule>, Vec<&Rule>) = own.partition(|rule| rule.source.as_ref() == Some(&proposal.path));
    let new = new.first()?;
    let wording = |rule: &Rule| Remark::new(&rule.guidance, None, None);
    let is_repeated = |rule: &&Rule| {
        rule.title.eq_ignore_ascii_case(&new.title)
            || matcher::is_same(&wording(rule), &wording(new))
            || rule
                .source
                .as_ref()
                .is_some_and(|file| shares_most_threads(proposal, &tree.text(file).unwrap_or_default()))
    };
    present.into_iter().find(is_repeated)?.source.as_deref()
}

/// Each time that a model reads the same threads, it words their lesson anew.
fn shares_most_threads(proposal: &Proposal, rule_file: &str) -> bool {
    let cited = rule_file.lines().filter_map(|line| line.strip_prefix(LEARNT_FROM));
    let shared = cited.filter(|url| proposal.threads.iter().any(|thread| thread == url.trim())).count();
    shared * 2 > proposal.threads.len()
}
