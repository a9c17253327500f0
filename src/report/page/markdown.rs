//! Markdown as a flat list of texts and of elements to open and close. No text can choose an element's attributes.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;
use serde::Serialize;

/// The HTML that our own reviews use.
static LAYOUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(/?)(details|summary|sub|br)>").expect("the pattern is valid"));

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Piece {
    Text(String),
    Open(String),
    Close(String),
    /// Opens a `span` that names the address. Nothing is ever loaded from it, and it cannot be clicked.
    Link(String),
    /// Opens an `ol` whose first item has this number.
    Numbered(u64),
}

/// A model's text, in which all HTML is shown as it was written.
pub fn of_model(markdown: &str) -> Vec<Piece> {
    pieces(markdown, |html| vec![Piece::Text(html.into())])
}

/// A comment as a forge shows it, with its folded parts and its small print.
pub fn of_comment(markdown: &str) -> Vec<Piece> {
    pieces(markdown, with_layout)
}

fn pieces(markdown: &str, of_html: fn(&str) -> Vec<Piece>) -> Vec<Piece> {
    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let (open, close) = (|name: &str| Piece::Open(name.into()), |name: &str| Piece::Close(name.into()));
    let mut pieces = Vec::new();
    for event in TextMergeStream::new(parser) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                pieces.push(Piece::Link(dest_url.into_string()));
            }
            Event::Start(Tag::List(Some(first))) => pieces.push(Piece::Numbered(first)),
            Event::Start(tag) => pieces.extend(element(tag.to_end()).map(open)),
            Event::End(tag) => pieces.extend(element(tag).map(close)),
            Event::Text(text) => pieces.push(Piece::Text(text.into_string())),
            Event::Code(text) => pieces.extend([open("code"), Piece::Text(text.into_string()), close("code")]),
            Event::Html(html) | Event::InlineHtml(html) => pieces.extend(of_html(&html)),
            // Forges keep the line breaks of a comment.
            Event::SoftBreak | Event::HardBreak => pieces.extend([open("br"), close("br")]),
            Event::Rule => pieces.extend([open("hr"), close("hr")]),
            _ => {}
        }
    }
    pieces
}

fn element(tag: TagEnd) -> Option<&'static str> {
    Some(match tag {
        TagEnd::Paragraph => "p",
        // One level for all, below those of the page.
        TagEnd::Heading(_) => "h4",
        TagEnd::BlockQuote(_) => "blockquote",
        TagEnd::CodeBlock => "pre",
        TagEnd::List(true) => "ol",
        TagEnd::List(false) => "ul",
        TagEnd::Item => "li",
        TagEnd::Table => "table",
        TagEnd::TableHead | TagEnd::TableRow => "tr",
        TagEnd::TableCell => "td",
        TagEnd::Emphasis => "em",
        TagEnd::Strong => "strong",
        TagEnd::Strikethrough => "del",
        TagEnd::Link | TagEnd::Image => "span",
        _ => return None,
    })
}

fn with_layout(html: &str) -> Vec<Piece> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for tag in LAYOUT.captures_iter(html) {
        let (whole, name) = (tag.get_match(), &tag[2]);
        pieces.push(Piece::Text(html[done..whole.start()].into()));
        if tag[1].is_empty() {
            pieces.push(Piece::Open(name.into()));
        }
        if !tag[1].is_empty() || name == "br" {
            pieces.push(Piece::Close(name.into()));
        }
        done = whole.end();
    }
    pieces.push(Piece::Text(html[done..].into()));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(pieces: Vec<Piece>) -> String {
        let word = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Open(name) => format!("[{name} "),
            Piece::Link(address) => format!("[{address} "),
            Piece::Numbered(first) => format!("[{first}. "),
            Piece::Close(_) => "]".into(),
        };
        pieces.into_iter().map(word).collect()
    }

    #[test]
    fn markdown_is_laid_out_and_html_stays_text() {
        let cases = [
            ("Use `a<b>` **now**", "[p Use [code a<b>] [strong now]]"),
            ("- one\n- two", "[ul [li one][li two]]"),
            ("3. three", "[3. [li three]]"),
            ("```rust\n<b>\n```", "[pre <b>\n]"),
            ("<script>go()</script>", "<script>go()</script>"),
            ("a <sub>b</sub> ![c](x.png)", "[p a <sub>b</sub> [x.png c]]"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(outline(of_model(markdown)), expected);
        }
    }

    #[test]
    fn a_comment_keeps_only_the_layout_that_we_write() {
        assert_eq!(outline(of_comment("a<br><sub>b</sub> <sub id=c><i>")), "[p a[br ][sub b] <sub id=c><i>]");
    }
}
