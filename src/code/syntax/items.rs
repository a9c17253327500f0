//! The declarations of a file, with the lines that they span.

use tree_sitter::Node;

use super::parse::Parsed;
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

const MAX_NESTING: usize = 8;
const MAX_SIGNATURE_CHARS: usize = 200;

/// Every item in source order, each before those that it holds. The insides of functions are not searched.
pub fn items(parsed: &Parsed) -> Vec<Item> {
    let mut finder = Finder { source: parsed.source(), items: Vec::new() };
    finder.search(parsed.root().get_inner_node(), None, 0);
    finder.items
}

/// None if the text cannot be parsed.
pub fn items_in(path: &str, text: &str) -> Option<Vec<Item>> {
    super::parse(path, text).as_ref().map(items)
}

struct Finder<'a> {
    source: &'a str,
    items: Vec<Item>,
}

struct Declaration<'a> {
    kind: ItemKind,
    name: Option<Node<'a>>,
    start: Node<'a>,
    body: Option<Node<'a>>,
    end: Node<'a>,
}

impl Finder<'_> {
    fn search(&mut self, list: Node, parent: Option<usize>, depth: usize) {
        let nodes: Vec<Node> = list.children(&mut list.walk()).collect();
        let in_macro = list.kind() == "token_tree";
        let nodes = if in_macro { nodes.get(1..).unwrap_or_default() } else { &nodes };
        let mut preamble: Option<(u32, u32)> = None;
        let mut previous_line = 0;
        let source = self.source;
        for group in nodes.split_inclusive(|node| !in_macro || ends_group(source, *node)) {
            let (Some(&start), Some(&end)) = (group.first(), group.last()) else { continue };
            let line = first_line(start);
            let first = preamble.take().filter(|&(_, last)| last + 1 >= line).map_or(line, |(first, _)| first);
            if is_preamble(start) {
                // A comment that trails other code belongs to that code.
                preamble = (line > previous_line).then_some((first, last_line(end)));
                continue;
            }
            previous_line = last_line(end);
            let Some(found) = (if in_macro { in_tokens(group) } else { in_node(start) }) else { continue };
            self.items.push(self.item(&found, first, parent));
            if let Some(body) = found.body.filter(|_| found.kind.holds_items() && depth < MAX_NESTING) {
                self.search(body, Some(self.items.len() - 1), depth + 1);
            }
        }
    }

    fn item(&self, found: &Declaration, first: u32, parent: Option<usize>) -> Item {
        let end = found.body.map_or(found.end.end_byte(), |body| body.start_byte());
        let declaration = self.source.get(found.start.start_byte()..end).unwrap_or_default();
        let header = first_line(found.start);
        let name = found.name.map_or("", |name| self.text(name));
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

    fn text(&self, node: Node) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }
}

/// Whether a token inside a macro call is the last of an item, a comment or an attribute.
fn ends_group(source: &str, token: Node) -> bool {
    let (before, from) = source.split_at_checked(token.start_byte()).unwrap_or_default();
    match token.kind() {
        "token_tree" => from.starts_with('{') || before.ends_with('#'),
        kind => kind == ";" || kind.ends_with("comment"),
    }
}

fn is_preamble(node: Node) -> bool {
    matches!(node.kind(), "attribute_item" | "decorator" | "#") || node.kind().ends_with("comment")
}

fn in_node(outer: Node) -> Option<Declaration> {
    let node = match outer.kind() {
        "decorated_definition" => outer.child_by_field_name("definition")?,
        "export_statement" => outer.child_by_field_name("declaration")?,
        "expression_statement" => outer.named_child(0)?,
        _ => outer,
    };
    // Go and TypeScript name a variable or a type one level down.
    let inner = node.named_child(0);
    let field = |name| node.child_by_field_name(name).or_else(|| inner?.child_by_field_name(name));
    let function = field("value").filter(|value| matches!(value.kind(), "arrow_function" | "function_expression"));
    let kind = match node.kind() {
        "function_item" | "function_signature_item" | "macro_definition" | "function_definition" => ItemKind::Function,
        "function_declaration" | "generator_function_declaration" => ItemKind::Function,
        "method_declaration" | "method_definition" | "method_signature" => ItemKind::Function,
        "lexical_declaration" | "public_field_definition" if function.is_some() => ItemKind::Function,
        "struct_item" | "union_item" | "type_item" | "type_declaration" => ItemKind::Type,
        "type_alias_declaration" | "interface_declaration" => ItemKind::Type,
        "enum_item" | "enum_declaration" => ItemKind::Enum,
        "const_item" | "static_item" | "const_declaration" | "var_declaration" => ItemKind::Const,
        "lexical_declaration" | "assignment" => ItemKind::Const,
        "use_declaration" | "import_declaration" | "import_statement" | "import_from_statement" => ItemKind::Import,
        "impl_item" => ItemKind::Impl,
        "trait_item" => ItemKind::Trait,
        "class_definition" | "class_declaration" | "abstract_class_declaration" => ItemKind::Class,
        "mod_item" | "internal_module" => ItemKind::Module,
        "macro_invocation" => ItemKind::MacroCall,
        _ => return None,
    };
    let name = match kind {
        ItemKind::Import => None,
        ItemKind::Impl => field("type"),
        ItemKind::MacroCall => field("macro"),
        _ => field("name").or_else(|| field("left")),
    };
    let body = match kind {
        ItemKind::MacroCall => node.named_child(1),
        _ => function.unwrap_or(node).child_by_field_name("body"),
    };
    let start = if outer.kind() == "decorated_definition" { node } else { outer };
    Some(Declaration { kind, name, start, body, end: outer })
}

/// The grammar leaves the inside of a macro call as bare tokens, yet some crates keep most of their items there.
fn in_tokens<'a>(tokens: &[Node<'a>]) -> Option<Declaration<'a>> {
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
    let name = tokens.get(name_at).copied().filter(|_| kind != ItemKind::Import);
    Some(Declaration { kind, name, start, body: (end.kind() == "token_tree").then_some(end), end })
}

fn first_line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// A doc comment's node takes in its line ending.
fn last_line(node: Node) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(first_line(node))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::syntax::parse;

    fn spans(path: &str, text: &str) -> Vec<String> {
        let items = items(&parse(path, text).unwrap());
        items.iter().map(|item| format!("{:?} {} {}-{}", item.kind, item.name, item.first, item.last)).collect()
    }

    #[test]
    fn rust_items_include_their_comments_and_attributes() {
        let text =
            "use a::b; // Why.\n/// Doc.\n#[derive(Debug)]\nstruct A;\nimpl<T> B for m::A<T> {\n  fn c() {\n  }\n}\n";
        assert_eq!(spans("a.rs", text), ["Import  1-1", "Type A 2-4", "Impl A 5-8", "Function c 6-7"]);
    }

    #[test]
    fn finds_items_inside_macro_calls() {
        let text = "cfg_rt! {\n  /// Doc.\n  #[inline]\n  pub fn a() {\n  }\n  impl<T> B<T> {\n    fn c() {}\n  }\n}\n";
        assert_eq!(spans("a.rs", text), ["MacroCall cfg_rt 1-9", "Function a 2-5", "Impl B 6-8", "Function c 7-7"]);
    }

    #[test]
    fn reads_go_python_and_typescript() {
        let go = "package a\n// Doc.\ntype A struct {\n}\nfunc (a *A) B() {\n}\nconst C = 1\n";
        assert_eq!(spans("a.go", go), ["Type A 2-4", "Function B 5-6", "Const C 7-7"]);
        let python = "A = 1\nclass B:\n  @cached\n  def c(self):\n    pass\n";
        assert_eq!(spans("a.py", python), ["Const A 1-1", "Class B 2-5", "Function c 3-5"]);
        let script = "export const a = () => {\n};\nexport class B {\n  c() {}\n}\n";
        assert_eq!(spans("a.ts", script), ["Function a 1-2", "Class B 3-5", "Function c 4-4"]);
    }

    #[test]
    fn deep_nesting_is_cut_short() {
        let text = "mod a {".repeat(5000) + &"}".repeat(5000);
        assert_eq!(spans("a.rs", &text).len(), MAX_NESTING + 1);
    }
}
