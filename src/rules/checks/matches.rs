//! Tries a check on the nodes that overlap given lines, and on no others.

use std::collections::BTreeMap;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;

use super::catalogue::{Match, SyntaxCheck};
use super::description::Line;
use crate::code::language::Language;
use crate::code::syntax::Parsed;

/// Deeper nodes are passed over: a rule that looks at a node's ancestors pays for each of them.
const MAX_DEPTH: usize = 256;

type Node<'tree> = ast_grep_core::Node<'tree, StrDoc<SupportLang>>;

/// The check's matches, each with the first of the ascending `lines` that it spans. A line takes one match at most.
pub fn on_lines<'a, 'tree>(
    check: &SyntaxCheck,
    language: &Language,
    head: &'tree Parsed,
    lines: &[Line<'a>],
) -> BTreeMap<Line<'a>, Match<'tree>> {
    let rule = check.rule(*head.lang());
    let mut found = BTreeMap::new();
    let mut pending = vec![(head.root(), 0)];
    while let Some((parent, depth)) = pending.pop() {
        let mut is_test = false;
        for node in parent.children().filter(|node| node.is_named() && !node.is_extra()) {
            if !check.in_tests && language.test_block.is_match(&node.text()) {
                break;
            }
            // An attribute that marks a test does so for the item after it.
            is_test |= !check.in_tests && language.test_item.is_match(&node.text());
            if language.preamble.contains(&*node.kind()) && is_test {
                continue;
            }
            if !is_test && let Some(line) = first_spanned(&node, lines) {
                if let Some(matched) = rule.match_node(node.clone()) {
                    found.entry(line).or_insert(matched);
                }
                if depth < MAX_DEPTH {
                    pending.push((node, depth + 1));
                }
            }
            is_test = false;
        }
    }
    found
}

fn first_spanned<'a>(node: &Node, lines: &[Line<'a>]) -> Option<Line<'a>> {
    // Tree-sitter counts rows from zero.
    let (first, last) = (node.start_pos().line() + 1, node.end_pos().line() + 1);
    let index = lines.partition_point(|&(number, _)| (number as usize) < first);
    lines.get(index).copied().filter(|&(number, _)| number as usize <= last)
}
