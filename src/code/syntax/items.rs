//! The declarations of a file, with the lines that they span.

use std::collections::HashSet;

use tree_sitter::{Node, Query};

use super::indentation;
use super::item::{Item, tidy};
use super::parse::{Parsed, parse_around};
use crate::code::language::{Declaration, Found, ItemKind, Language, macro_body};

const MAX_NESTING: usize = 8;
/// Each `#elif` lies within the one before it.
const MAX_WITHIN: usize = 64;

/// Every item in source order, each before those that it holds. The insides of functions are not searched.
pub fn items(parsed: &Parsed) -> Vec<Item> {
    let Some(language) = Language::with_grammar(*parsed.lang()) else { return Vec::new() };
    let Some(query) = language.item_query(*parsed.lang()) else { return Vec::new() };
    let mut finder = Finder { language, query, source: parsed.source(), items: Vec::new(), within: 0 };
    let root = parsed.root().get_inner_node();
    finder.search(root, None, 0);
    if root.has_error() {
        let indented = indentation::items(language, parsed.source());
        if has_lost_its_way(&finder.items, &indented) {
            return indented;
        }
    }
    finder.items
}

/// Whether a tree with errors lacks a fifth of what the lines themselves declare. Braces that `#if` leaves
/// unbalanced, for one, make a function seem to hold the rest of its file.
fn has_lost_its_way(parsed: &[Item], indented: &[Item]) -> bool {
    let names: HashSet<&str> = parsed.iter().map(|item| item.name.as_str()).collect();
    let missed = indented.iter().filter(|item| item.kind != ItemKind::Import && !names.contains(item.name.as_str()));
    missed.count() * 5 > indented.len()
}

/// None if the text cannot be parsed.
pub fn items_in(path: &str, text: &str) -> Option<Vec<Item>> {
    parse_around(path, text, &[]).as_ref().map(items)
}

struct Finder<'a> {
    language: &'a Language,
    query: &'a Query,
    source: &'a str,
    items: Vec<Item>,
    /// How many nodes that are no items lie around the list being searched.
    within: usize,
}

impl Finder<'_> {
    fn search(&mut self, list: Node, parent: Option<usize>, depth: usize) {
        let nodes: Vec<Node> = list.children(&mut list.walk()).collect();
        let in_macro = list.kind() == macro_body::KIND;
        let nodes = if in_macro { nodes.get(1..).unwrap_or_default() } else { &nodes };
        let mut preamble: Option<(u32, u32)> = None;
        let mut previous_line = 0;
        let (language, source) = (self.language, self.source);
        for group in nodes.split_inclusive(|node| !in_macro || macro_body::ends_group(source, *node)) {
            let (Some(&start), Some(&end)) = (group.first(), group.last()) else { continue };
            let line = first_line(start);
            let first = preamble.take().filter(|&(_, last)| last + 1 >= line).map_or(line, |(first, _)| first);
            if language.preamble.contains(start.kind()) || start.kind().ends_with("comment") {
                // A comment that trails other code belongs to that code.
                preamble = (line > previous_line).then_some((first, last_line(end)));
                continue;
            }
            previous_line = last_line(end);
            let found = match start {
                _ if in_macro => macro_body::declaration(group).map(Found::Item),
                _ if start.is_error() => Some(Found::Within(start)),
                _ => Found::at(start, self.query, source),
            };
            let found = match found {
                Some(Found::Item(found)) => found,
                Some(Found::Within(list)) if self.within < MAX_WITHIN => {
                    self.within += 1;
                    self.search(list, parent, depth);
                    self.within -= 1;
                    continue;
                }
                _ => continue,
            };
            self.items.push(self.item(&found, first, parent));
            if found.kind.holds_items()
                && depth < MAX_NESTING
                && let Some(body) = found.body
            {
                self.search(body, Some(self.items.len() - 1), depth + 1);
            }
        }
    }

    fn item(&self, found: &Declaration, first: u32, parent: Option<usize>) -> Item {
        let end = found.body.map_or(found.end.end_byte(), |body| body.start_byte());
        let (mut start, mut header) = (found.start.start_byte(), first_line(found.start));
        // Many grammars count attributes as part of the declaration.
        if let Some(name) = found.name.filter(|name| first_line(*name) > header)
            && self.source.get(start..).is_some_and(|text| self.language.attributes.is_match(text))
        {
            (start, header) = (name.start_byte() - name.start_position().column, first_line(name));
        }
        let declaration = self.source.get(start..end).unwrap_or_default();
        let name = found.name.and_then(|name| self.source.get(name.byte_range())).unwrap_or_default();
        let name = name.split('<').next().and_then(|path| path.rsplit([':', ' ', '&']).next()).unwrap_or_default();
        Item {
            kind: found.kind,
            name: tidy(name),
            signature: tidy(declaration),
            first,
            header,
            body: found.body.map_or(header, first_line),
            last: last_line(found.end),
            parent,
        }
    }
}

fn first_line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// A doc comment's node takes in its line ending.
fn last_line(node: Node) -> u32 {
    let end = node.end_position();
    let line = if end.column == 0 { end.row } else { end.row + 1 };
    first_line(node).max(line as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_nesting_is_cut_short() {
        let text = "mod a {".repeat(5000) + &"}".repeat(5000);
        assert_eq!(items_in("a.rs", &text).unwrap().len(), MAX_NESTING + 1);
    }
}
