//! The other files that an instruction file names, each with the line that names it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::files;

const MARKDOWN: [&str; 4] = [".md", ".mdc", ".mdx", ".markdown"];
const OTHER_PROSE: [&str; 6] = [".txt", ".rst", ".adoc", "README", "CONTRIBUTING", "CONVENTIONS"];

/// What follows each `@` that starts a word outside code, as in `We follow @docs/style.md.`
pub(super) fn mentions(text: &str) -> Vec<(u32, String)> {
    if !text.contains('@') {
        return Vec::new();
    }
    let code = code_ranges(text);
    let is_code =
        |at: usize| code.get(code.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at);
    let (mut mentions, mut offset) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        for word in line.split_inclusive(char::is_whitespace) {
            if let Some(at) = word.find('@').filter(|at| !is_code(offset + at)) {
                mentions.extend(target(&word[..at], &word[at + 1..]).map(|target| (number, target.into())));
            }
            offset += word.len();
        }
    }
    mentions
}

/// The Markdown files that links lead to.
pub(super) fn links(text: &str) -> impl Iterator<Item = (u32, String)> {
    (1..).zip(text.lines()).flat_map(|(number, line)| {
        Parser::new(line).filter_map(move |event| {
            let Event::Start(Tag::Link { dest_url, .. }) = event else { return None };
            let target = percent_encoding::percent_decode_str(dest_url.split('#').next()?).decode_utf8().ok()?;
            (is_markdown(&target) && !target.contains(':')).then(|| (number, target.into()))
        })
    })
}

/// Whether a line is nothing but `@AGENTS.md` or the like.
pub(super) fn is_only_a_mention(line: &str) -> bool {
    line.trim().strip_prefix('@').is_some_and(|target| is_markdown(target) && !target.contains(' '))
}

pub(super) fn is_markdown(path: &str) -> bool {
    MARKDOWN.iter().any(|ending| files::strip_ending(path, ending).is_some())
}

pub(super) fn is_prose(path: &str) -> bool {
    is_markdown(path) || OTHER_PROSE.iter().any(|ending| files::strip_ending(path, ending).is_some())
}

/// The path in a word, without the sentence's punctuation. None for an address, or a file in someone's home folder.
fn target<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let path = after.split(['#', ',', ';', ')', ']', '|', '\'', '’', '—', '。', '、']).next()?;
    let path = path.trim_end_matches(|c: char| !c.is_alphanumeric());
    let starts_a_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '\\' || c == '/');
    (starts_a_word && !path.is_empty() && !path.contains([':', '~'])).then_some(path)
}

/// Where code spans and fenced blocks are, in order.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let is_code =
        |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    Parser::new(text).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_counts_anywhere_but_in_code_and_addresses() {
        let text =
            "Follow @a_b.md, (@c.md#top) and **@d.md**.\nme@e.md `@f.md` @~/g.md\n```\n@h.md\n```\n- See:@../i.md.";
        let expected = [(1, "a_b.md"), (1, "c.md"), (1, "d.md"), (6, "../i.md")];
        assert_eq!(mentions(text), expected.map(|(line, path)| (line, path.to_owned())));
    }
}
