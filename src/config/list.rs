//! A list in a flag, an input or a variable, however people write it: with commas, a line each, or as YAML or JSON.

use crate::domain::text;

/// The items, without their dashes, brackets, quotes and comments.
pub(super) fn items(list: &str) -> Result<Vec<String>, String> {
    let list = text::plain_line_ends(list);
    let lines: Vec<_> = list.lines().map(without_yaml_marks).collect();
    let mut items = Vec::new();
    for item in split(&lines.join(","))? {
        match inside_brackets(item) {
            Some(inner) => items.extend(split(inner)?.into_iter().map(unquote)),
            None => items.push(unquote(item)),
        }
    }
    items.retain(|item| !item.is_empty());
    Ok(items)
}

fn without_yaml_marks(line: &str) -> &str {
    let line = line.trim();
    let line = line.strip_prefix('-').filter(|rest| rest.starts_with([' ', '\t'])).unwrap_or(line);
    if line == "#" || line.starts_with("# ") { "" } else { line.split(" # ").next().unwrap_or(line) }
}

/// Cuts at each comma that is outside quotes, brackets and braces.
fn split(list: &str) -> Result<Vec<&str>, String> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0usize, None);
    let mut previous = ',';
    for (index, c) in list.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        match c {
            _ if quote.is_some() => quote = quote.filter(|&open| open != c),
            // An apostrophe inside a word opens nothing.
            '"' | '\'' if matches!(previous, ',' | '[') => quote = Some(c),
            '[' | '{' if previous != '\\' && !(previous == '[' && list[index..].starts_with("[]")) => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                items.push(list[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
        previous = c;
    }
    if quote.is_some() || depth > 0 {
        let rest = text::shorten(list[start..].trim(), 80);
        return Err(format!("`{rest}` leaves a quote or a bracket open; write the list like `a, b`"));
    }
    items.push(list[start..].trim());
    Ok(items)
}

/// What a list such as `[a, b]` holds. A glob such as `[ab]/*.[ch]` is none, as its first bracket closes early.
fn inside_brackets(item: &str) -> Option<&str> {
    let inner = item.strip_prefix('[')?.strip_suffix(']')?;
    let closes_early = inner.find(']').is_some_and(|close| !inner[..close].contains('['));
    (!closes_early).then_some(inner)
}

fn unquote(item: &str) -> String {
    let between = |quote| item.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    serde_json::from_str(item).unwrap_or_else(|_| between('"').or(between('\'')).unwrap_or(item).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_means_the_same_however_it_is_written() {
        for list in [
            "/a/, *.{b,c}",
            "/a/\r\n*.{b,c},\r\n",
            r#"["\/a\/", "*.{b,c}"]"#,
            "[\n  '/a/', # ours\n  '*.{b,c}',\n]",
            "[/a/, *.{b,c}]",
            "# Private\n  - \"/a/\"\n  -   '*.{b,c}' # keys",
            "[\"/a/\"]\n*.{b,c}",
        ] {
            assert_eq!(items(list).unwrap(), ["/a/", "*.{b,c}"], "{list}");
        }
    }

    #[test]
    fn brackets_and_apostrophes_in_an_item_stay() {
        let plain = ["[ab]/*.[ch]", "dependabot[bot]", "won't fix", "[[]id[]]/a", r"\[a"];
        assert_eq!(items(&plain.join(", ")).unwrap(), plain);
        assert!(items("[\"a\", \"b\"").is_err() && items("'a, b").is_err());
    }
}
