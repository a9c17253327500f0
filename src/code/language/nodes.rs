//! Which nodes of a syntax tree are items, by a language's `items.scm`.

use serde::Deserialize;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemKind {
    Function,
    Type,
    Enum,
    Const,
    Import,
    Impl,
    Trait,
    Class,
    Module,
    /// A macro call among items, such as `cfg_rt! { .. }`.
    MacroCall,
}

impl ItemKind {
    /// Whether its body is a list of further items.
    pub fn holds_items(self) -> bool {
        matches!(self, Self::Impl | Self::Trait | Self::Class | Self::Module | Self::MacroCall)
    }
}

/// The nodes that make up an item.
pub struct Declaration<'a> {
    pub kind: ItemKind,
    pub name: Option<Node<'a>>,
    pub start: Node<'a>,
    pub body: Option<Node<'a>>,
    pub end: Node<'a>,
}

impl<'a> Declaration<'a> {
    /// The item that a node is or wraps, by the first pattern of the query that fits.
    pub fn at(node: Node<'a>, query: &Query, source: &str) -> Option<Self> {
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(0));
        let matches = cursor.matches(query, node, source.as_bytes());
        let matches = matches.map_deref(|found| (found.pattern_index, found.captures().to_vec()));
        let (_, captures) = matches.min_by_key(|(pattern, _)| *pattern)?;
        let labelled = || captures.iter().map(|capture| (query.capture_names()[capture.index as usize], capture.node));
        let captured = |wanted| labelled().find(|(label, _)| *label == wanted).map(|(_, node)| node);

        if let Some(inner) = captured("wrapped") {
            return Some(Self { start: node, end: node, ..Self::at(inner, query, source)? });
        }
        if let Some(inner) = captured("decorated") {
            return Some(Self { end: node, ..Self::at(inner, query, source)? });
        }
        let kind = labelled().find_map(|(label, _)| label.strip_prefix("item."))?;
        let kind = toml::Value::from(kind).try_into().expect("embedded queries name known kinds of item");
        Some(Self { kind, name: captured("name"), start: node, body: captured("body"), end: node })
    }
}
