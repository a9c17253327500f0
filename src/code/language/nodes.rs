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

/// What a query makes of a node.
pub enum Found<'a> {
    Item(Declaration<'a>),
    /// A node that is no item, and whose children may be.
    Within(Node<'a>),
}

/// Wrappers may nest without end, as `template <..>` does.
const MAX_WRAPPERS: usize = 8;

impl<'a> Found<'a> {
    /// By the first pattern of the query that fits.
    pub fn at(node: Node<'a>, query: &Query, source: &str) -> Option<Self> {
        let (mut inner, mut start) = (node, node);
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(0));
        for _ in 0..MAX_WRAPPERS {
            let matches = cursor.matches(query, inner, source.as_bytes());
            let matches = matches.map_deref(|found| (found.pattern_index, found.captures().to_vec()));
            let (_, captures) = matches.min_by_key(|(pattern, _)| *pattern)?;
            let labelled = || captures.iter().map(|each| (query.capture_names()[each.index as usize], each.node));
            let captured = |wanted| labelled().find(|(label, _)| *label == wanted).map(|(_, node)| node);

            if let Some(list) = captured("within") {
                return Some(Self::Within(list));
            } else if let Some(wrapped) = captured("wrapped") {
                inner = wrapped;
            } else if let Some(decorated) = captured("decorated") {
                (inner, start) = (decorated, decorated);
            } else {
                let kind = labelled().find_map(|(label, _)| label.strip_prefix("item."))?;
                let kind = toml::Value::from(kind).try_into().expect("embedded queries name known kinds of item");
                let part = |label| captured(label).or_else(|| inner.child_by_field_name(label));
                let name = part("name").filter(|_| kind != ItemKind::Import).map(name_within);
                return Some(Self::Item(Declaration { kind, name, start, body: part("body"), end: node }));
            }
        }
        None
    }
}

/// The name in a declarator such as `*name(int)` or `name = 1`.
fn name_within(mut node: Node) -> Node {
    while node.kind().ends_with("declarator")
        && let Some(inner) = node.child_by_field_name("declarator").or_else(|| node.named_child(0))
    {
        node = inner;
    }
    node
}
