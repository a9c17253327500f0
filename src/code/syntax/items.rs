//! The declarations of a file, with the lines that they span.

use tree_sitter::{Node, Query};

use super::parse::{Parsed, parse};
use crate::code::language::{Declaration, ItemKind, Language, macro_body};
use crate::domain::text;

/// Lines count from 1, and spans are inclusive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// For an impl, the name of its type. Empty for an import.
    pub name: String,
    /// The declaration up to its body, on one line.
    pub signature: String,
    /// Where its comments and attributes start.
    pub first: u32,
    /// Where the declaration itself starts.
    pub header: u32,
    /// Where its body opens.
    pub body: u32,
    pub last: u32,
    /// The index of the item that holds this one.
    pub parent: Option<usize>,
}

const MAX_NESTING: usize = 8;
const MAX_SIGNATURE_CHARS: usize = 200;

/// Every item in source order, each before those that it holds. The insides of functions are not searched.
pub fn items(parsed: &Parsed) -> Vec<Item> {
    let Some(language) = Language::with_grammar(*parsed.lang()) else { return Vec::new() };
    let Some(query) = language.item_query(*parsed.lang()) else { return Vec::new() };
    let mut finder = Finder { language, query, source: parsed.source(), items: Vec::new() };
    finder.search(parsed.root().get_inner_node(), None, 0);
    finder.items
}

/// None if the text cannot be parsed.
pub fn items_in(path: &str, text: &str) -> Option<Vec<Item>> {
    parse(path, text).as_ref().map(items)
}

struct Finder<'a> {
    language: &'a Language,
    query: &'a Query,
    source: &'a str,
    items: Vec<Item>,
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
            let found =
                if in_macro { macro_body::declaration(group) } else { Declaration::at(start, self.query, source) };
            let Some(found) = found else { continue };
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
        let declaration = self.source.get(found.start.start_byte()..end).unwrap_or_default();
        let header = first_line(found.start);
        let name = found.name.and_then(|name| self.source.get(name.byte_range())).unwrap_or_default();
        let name = name.split('<').next().and_then(|path| path.rsplit([':', ' ', '&']).next()).unwrap_or_default();
        Item {
            kind: found.kind,
            name: text::shorten(&text::one_line(name), MAX_SIGNATURE_CHARS).into_owned(),
            signature: text::shorten(&text::one_line(declaration), MAX_SIGNATURE_CHARS).into_owned(),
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
