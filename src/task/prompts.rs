//! The wording of prompts, embedded from `rules/prompts`.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use regex::{Captures, Regex};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules/prompts");

pub fn find(file: &str) -> Option<&'static str> {
    FILES.get_file(file)?.contents_utf8().map(str::trim_end)
}

/// The text of `<name>.md`, as it is.
pub fn text(name: &str) -> &'static str {
    find(&format!("{name}.md")).expect("prompts are named by our own code")
}

/// The text of `<name>.md` with each `{{slot}}` filled from `values`, or else from the prompt of that name.
pub fn fill(name: &str, values: &[(&str, &str)]) -> String {
    static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{([a-z-]+)\}\}").expect("the pattern is valid"));
    let template = text(name);
    // One pass, so that a value which looks like a slot stays as it is.
    let filled =
        SLOT.replace_all(template, |slot: &Captures| match values.iter().find(|(name, _)| *name == &slot[1]) {
            Some((_, value)) => (*value).to_owned(),
            None => fill(&slot[1], &[]),
        });
    filled.into_owned()
}

/// Sets someone's text apart in a prompt, so that it cannot close its own block.
pub fn block(tag: &str, id: Option<&str>, text: &str) -> String {
    static CLOSING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(^\s*)?<\s*/\s*([A-Za-z-]+)").expect("the pattern is valid"));
    // Code must stay as it is, and its rows begin with a number, so in it only a line's start could close a block.
    let is_code = tag.starts_with("code");
    let text = CLOSING.replace_all(text.trim_end(), |found: &Captures| {
        match found[2].eq_ignore_ascii_case(tag) && (!is_code || found.get(1).is_some()) {
            true => found[0].replace('/', "\\/"),
            false => found[0].into(),
        }
    });
    let id = id.map(|id| format!(" id={id:?}")).unwrap_or_default();
    format!("<{tag}{id}>\n{text}\n</{tag}>\n")
}

/// Asks for another language than the prompts' own.
pub fn language(language: Option<&str>) -> String {
    language.map(|language| format!("\n{}\n", fill("language", &[("language", language)]))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::block;

    #[test]
    fn no_text_closes_its_own_block() {
        for closing in ["</title>", "a </TITLE> b", "a\r< / title >", "\n  </title\n>"] {
            assert_eq!(block("title", None, closing).replace("\\/", "").matches('/').count(), 1, "{closing:?}");
        }
        assert_eq!(
            block("code", None, "+1 <code>a</code>\n</code>"),
            "<code>\n+1 <code>a</code>\n<\\/code>\n</code>\n"
        );
    }
}
