//! The shape of code by its indentation, for where a tree is lacking or would cost too much. Indexes count from 0.

use super::item::{Item, tidy};
use crate::code::language::{ItemKind, Language};

/// Longer lines are minified or generated.
pub const MAX_LINE_BYTES: usize = 400;
const MAX_NESTING: usize = 8;
/// The words before a name that make it a holder of further items.
const HOLDERS: [&str; 10] =
    ["class", "interface", "trait", "protocol", "object", "module", "defmodule", "record", "enum", "actor"];

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The index after the block that a header opens, or `limit` if that comes first.
pub fn block_end(language: &Language, lines: &[&str], header: usize, limit: usize) -> usize {
    let depth = indent(lines[header]);
    let mut end = header + 1;
    for (index, text) in lines.iter().enumerate().take(limit).skip(end).filter(|(_, text)| !text.trim().is_empty()) {
        if indent(text) <= depth && !language.signature_rest.is_match(text) {
            let code = text.trim();
            let closes = indent(text) == depth && (code.starts_with(['}', ']']) || code == "end");
            return if closes { index + 1 } else { end };
        }
        end = index + 1;
    }
    end
}

/// Where the comments and attributes above a header start.
pub fn preamble_start(language: &Language, lines: &[&str], header: usize) -> usize {
    let is_preamble = |line: &&&str| {
        language.comments.is_match(line) || language.attributes.is_match(line) || matches!(line.trim(), "*" | "*/")
    };
    header - lines[..header].iter().rev().take_while(is_preamble).count()
}

/// The items that a file's lines declare, in the order that a tree would give.
pub fn items(language: &Language, text: &str) -> Vec<Item> {
    let lines: Vec<&str> = text.lines().collect();
    let mut items: Vec<Item> = Vec::new();
    // The items around the current line, outermost first.
    let mut open: Vec<usize> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let number = index as u32 + 1;
        open.retain(|&at| items[at].last >= number);
        let parent = open.last().copied();
        let is_in_leaf = parent.is_some_and(|at| !items[at].kind.holds_items());
        if is_in_leaf || open.len() > MAX_NESTING || line.len() > MAX_LINE_BYTES || language.comments.is_match(line) {
            continue;
        }
        let Some((kind, name)) = declaration(language, line) else { continue };
        let limit = parent.map_or(lines.len(), |at| items[at].last as usize);
        let last = if kind == ItemKind::Import { number } else { block_end(language, &lines, index, limit) as u32 };
        let after_previous = items.last().map_or(1, |previous| previous.header + 1);
        let first = (preamble_start(language, &lines, index) as u32 + 1).max(after_previous);
        let signature = tidy(line.trim_end().trim_end_matches('{'));
        open.push(items.len());
        items.push(Item { kind, name: tidy(name), signature, first, header: number, body: number, last, parent });
    }
    items
}

fn declaration<'a>(language: &Language, line: &'a str) -> Option<(ItemKind, &'a str)> {
    let Some(name) = language.declared(line) else { return language.imported(line).map(|_| (ItemKind::Import, "")) };
    let (before, after) = line.rsplit_once(&format!(" {name}")).unwrap_or(("", line));
    // In C, `struct` also opens the type of a variable or of a result.
    let is_struct = before.ends_with("struct");
    let kind = if is_struct || before.split_whitespace().any(|word| HOLDERS.contains(&word)) && !after.contains('=') {
        ItemKind::Class
    } else if after.contains('(') {
        ItemKind::Function
    } else {
        ItemKind::Const
    };
    Some((kind, name))
}
