//! Rust's grammar leaves the inside of a macro call as bare tokens, yet some crates keep most of their items there.

use tree_sitter::Node;

use super::nodes::{Declaration, ItemKind};

/// The kind of node that holds the tokens, its brackets included.
pub const KIND: &str = "token_tree";

/// Whether a token is the last of an item, a comment or an attribute.
pub fn ends_group(source: &str, token: Node) -> bool {
    let (before, from) = source.split_at_checked(token.start_byte()).unwrap_or_default();
    match token.kind() {
        KIND => from.starts_with('{') || before.ends_with('#'),
        kind => kind == ";" || kind.ends_with("comment"),
    }
}

pub fn declaration<'a>(tokens: &[Node<'a>]) -> Option<Declaration<'a>> {
    let (&start, &end) = (tokens.first()?, tokens.last()?);
    let after = |keyword| tokens.iter().position(|token| token.kind() == keyword).map(|index| index + 1);
    let (kind, name_at) = [
        ("fn", ItemKind::Function),
        ("struct", ItemKind::Type),
        ("enum", ItemKind::Enum),
        ("trait", ItemKind::Trait),
        ("type", ItemKind::Type),
        ("impl", ItemKind::Impl),
        ("mod", ItemKind::Module),
        ("use", ItemKind::Import),
        ("const", ItemKind::Const),
        ("static", ItemKind::Const),
    ]
    .into_iter()
    .find_map(|(keyword, kind)| Some((kind, after(keyword)?)))
    .or_else(|| (after("!") == Some(2)).then_some((ItemKind::MacroCall, 0)))?;
    let name_at = match kind {
        ItemKind::Impl if tokens.get(name_at)?.kind() == "<" => after("for").or_else(|| after(">"))?,
        ItemKind::Impl => after("for").unwrap_or(name_at),
        _ => name_at,
    };
    let name = if kind == ItemKind::Import { None } else { tokens.get(name_at).copied() };
    Some(Declaration { kind, name, start, body: (end.kind() == KIND).then_some(end), end })
}
