//! Tries a check on the nodes that overlap given lines, and on no others.

use std::collections::BTreeMap;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;

use super::catalogue::Check;
use super::{Line, test_code};
use crate::code::syntax::Parsed;

/// Deeper nodes are passed over: a rule that looks at a node's ancestors pays for each of them.
const MAX_DEPTH: usize = 256;

pub type Node<'tree> = ast_grep_core::Node<'tree, StrDoc<SupportLang>>;
pub type Match<'tree> = ast_grep_core::NodeMatch<'tree, StrDoc<SupportLang>>;

/// The check's matches, each with the first of the ascending `lines` that it spans. A line takes one match at most.
pub fn on_lines<'a, 'tree>(check: &Check, head: &'tree Parsed, lines: &[Line<'a>]) -> BTreeMap<Line<'a>, Match<'tree>> {
    let rule = check.rule(*head.lang());
    let mut found = BTreeMap::new();
    let mut pending = vec![(head.root(), 0)];
    while let Some((parent, depth)) = pending.pop() {
        let mut attributes = Vec::new();
        for node in parent.children().filter(|node| node.is_named() && !node.is_extra()) {
            match node.kind().as_ref() {
                "inner_attribute_item" if !check.in_tests && test_code::marks_tests(&node) => break,
                "attribute_item" => {
                    attributes.push(node.clone());
                    continue;
                }
                _ => {}
            }
            if let Some(line) = first_spanned(&node, lines)
                && (check.in_tests || !test_code::is_test_item(&node, &attributes))
            {
                if let Some(matched) = rule.match_node(node.clone()) {
                    found.entry(line).or_insert(matched);
                }
                if depth < MAX_DEPTH {
                    pending.push((node, depth + 1));
                }
            }
            attributes.clear();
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
