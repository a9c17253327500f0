//! Finds what a comment says among the markup and boilerplate that review bots wrap it in.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::text::{one_line, shorten};

/// The most that GitHub accepts in a comment.
const MAX_COMMENT_CHARS: usize = 65_536;
/// A comment has made its point by then.
const MAX_GIST_CHARS: usize = 2000;
/// With less than this in the open, a comment's point is in its folded sections.
const MIN_OPEN_BYTES: usize = 24;

/// Any other name in angle brackets is taken for code, as in `Vec<T>`.
const ELEMENTS: &str = "a|b|blockquote|br|code|dd|del|details|div|dl|dt|em|h[1-6]|hr|i|img|ins|kbd|li|ol|p|picture|pre|\
    source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|ul";
/// The words with which reviewers grade and class a comment.
const LABELS: &str = "blocker|blocking|bug|caution|confidence|critical|error|high|important|info|issue|low|major|medium|\
    minor|nit|nitpick|note|p[0-4]|potential|priority|refactor|risk|severity|suggestion|tip|trivial|warning";

/// The comment on one line, without markup, code blocks, folded sections, badges, labels and footers.
pub fn plain_text(markdown: &str) -> String {
    Prose::of(markdown).gist
}

/// Inline code keeps its backticks.
pub struct Prose {
    pub gist: String,
    /// With the folded sections.
    pub everything: String,
}

impl Prose {
    pub fn of(markdown: &str) -> Self {
        let markdown = shorten(markdown.trim(), MAX_COMMENT_CHARS);
        let mut reader = Reader::default();
        Parser::new_ext(&markdown, Options::ENABLE_TABLES).for_each(|event| reader.read(event));
        let (open, everything) = (without_boilerplate(&reader.open), without_boilerplate(&reader.everything));
        let gist = if open.len() < MIN_OPEN_BYTES { &everything } else { &open };
        Self { gist: shorten(gist, MAX_GIST_CHARS).into_owned(), everything }
    }
}

#[derive(Default)]
struct Reader {
    open: String,
    everything: String,
    /// The parser hands a block of HTML over line by line, and a tag may span lines.
    html: String,
    /// How many `<details>` are open.
    folded: usize,
    /// How many code blocks, images and elements of small print are open.
    skipped: usize,
}

impl Reader {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.write(&text),
            Event::Code(code) => self.write(&format!("`{}`", code.replace('`', ""))),
            Event::InlineHtml(html) => self.read_html(&html),
            Event::Html(html) => self.html.push_str(&html),
            Event::End(TagEnd::HtmlBlock) => {
                let html = std::mem::take(&mut self.html);
                self.read_html(&html);
            }
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => self.skipped += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image) => self.skipped = self.skipped.saturating_sub(1),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            _ => self.write("\n"),
        }
    }

    fn read_html(&mut self, html: &str) {
        static MARKUP: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"(?s)<!--.*?(?:-->|$)|<(/?)({ELEMENTS})(?:[ \t\r\n/][^<>]*)?>")));
        let mut position = 0;
        for markup in MARKUP.captures_iter(html) {
            let whole = markup.get_match();
            self.write(&unescape(&html[position..whole.start()]));
            position = whole.end();
            let closes = markup.get(1).is_some_and(|slash| !slash.is_empty());
            let step = |depth: usize| if closes { depth.saturating_sub(1) } else { depth + 1 };
            match markup.get(2).map_or("", |name| name.as_str()) {
                "details" => self.folded = step(self.folded),
                "sub" | "sup" => self.skipped = step(self.skipped),
                "code" => self.write("`"),
                "" | "a" | "b" | "em" | "i" | "span" | "strong" => {}
                _ => self.write("\n"),
            }
        }
        self.write(&unescape(&html[position..]));
    }

    fn write(&mut self, text: &str) {
        if self.skipped == 0 {
            self.everything.push_str(text);
            if self.folded == 0 {
                self.open.push_str(text);
            }
        }
    }
}

fn unescape(html: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&nbsp;", " "), ("&amp;", "&")];
    entities.iter().fold(html.to_owned(), |text, (entity, character)| text.replace(entity, character))
}

/// Drops labels that fill or open a line, requests for a reaction, and addresses.
fn without_boilerplate(text: &str) -> String {
    static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"[^\p{L}\p{N}`\n]";
        let labels = format!(r"^{gap}*(?i-u:{LABELS})(?:{gap}+(?i-u:{LABELS}))*(?:{gap}*$|\)?[:\]])");
        pattern(&format!(r"(?m){labels}|^.*👍.*👎.*$|https?://[!-_a-~]+"))
    });
    one_line(&BOILERPLATE.replace_all(text, ""))
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
