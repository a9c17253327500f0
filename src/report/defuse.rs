//! Keeps the text of a model or a pull request from acting as anything but text.
//!
//! A forge's Markdown dialect differs from every parser that we could ask, so nothing here predicts how it would read
//! the input. The output is built from fences and one-line code spans, which all dialects read alike, and from prose
//! in which whatever could start something else is escaped.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::domain::text::one_line;

/// Invisible, yet it ends a mention, a reference or an address. A backslash would not: GitHub finds those in the
/// rendered text.
const JOINER: char = '\u{2060}';
/// Fences that a forge runs or draws instead of showing them.
const ACTIVE_FENCES: [&str; 8] = ["suggestion", "mermaid", "math", "geojson", "topojson", "stl", "plantuml", "glql"];
/// GitHub gives up on much longer runs of backticks, and would read the span's content as Markdown.
const MAX_SPAN_TICKS: usize = 16;

/// `[[` opens a wiki's link or image, which Gitea and GitLab find in the rendered text too.
static AUTOLINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"@\S|[#!&][0-9]|[Gg][Hh]-[0-9]|://|[Ww]{3}\.|\[\\?\["));
static INLINE_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<[A-Za-z/!?]|&#|&[A-Za-z0-9]+;|\][(:]|\[[\^!]|~{3,}|`"));
/// Also matches an escape, so that the character in it is not escaped twice.
static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\[\\~]|[*~]|\b_+|_+\b"));
/// A heading, an underline or a table's rule, also inside a list or a quotation; or GitLab's fence for a quotation.
static BLOCK_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[\s>*+\-.)0-9]*(#)#*(?:\s|$)|^[\s>|:]*([-=])[-=\s|:]*$|^\s*(>)>>+\s*$"));
/// The runner compares by collation, which skips invisible characters.
static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[^\n\p{L}\p{N}\p{P}\p{S}]*:[\p{Cf}\p{M}]*:|#[\p{Cf}\p{M}]*#[\p{Cf}\p{M}]*\["));
/// The last character of a match is the one to escape. A path such as `io::Error` begins no command.
static ACTIVE_IN_JSON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]|#\p{M}*#\p{M}*\[|(?:\\[nrt]|[^\w>]):\p{M}*:"));
static CLEAN_CLAIM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(no)\s+(issues|defects)\s+(found)"));

/// For a place where paragraphs, lists and fences may stand. The result must begin a line.
pub fn markdown(text: &str) -> String {
    let text = printable(&disclaimed(text));
    let mut lines = text.trim_matches('\n').lines();
    let mut blocks = Vec::new();
    while let Some(line) = lines.next() {
        blocks.push(match Fence::opened_by(line) {
            Some(fence) => fence.read(&mut lines),
            None => escape_line(line, escape_prose),
        });
    }
    blocks.join("\n")
}

/// For a place inside a line of ours, whose emphasis the text must not end.
pub fn line(text: &str) -> String {
    let escape = |found: &Captures| if found[0].starts_with('\\') { found[0].into() } else { backslashed(&found[0]) };
    escape_line(&one_line(&printable(&disclaimed(text))), |prose| {
        EMPHASIS.replace_all(&escape_prose(prose), escape).into_owned()
    })
}

/// Paragraphs that were never meant as Markdown. Only their code spans are kept.
pub fn plain(text: &str) -> String {
    // What would open a list or a quotation.
    static OPENER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:([0-9]+)([.)] )|([-+>]))"));
    let paragraph = |text| OPENER.replace(&line(text), r"${1}\${2}${3}").into_owned();
    Vec::from_iter(text.split("\n\n").map(paragraph)).join("\n\n")
}

/// For a table's cell.
pub fn cell(text: &str) -> String {
    escape_pipes(&line(text))
}

/// A code span that shows a path or a name, whatever it holds.
pub fn code(text: &str) -> String {
    let mut text = printable(&disclaimed(text)).replace(['\n', '\t'], " ");
    if longest_ticks(&text) >= MAX_SPAN_TICKS {
        text = text.replace('`', &format!("`{JOINER}"));
    }
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let padding = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// Makes defused Markdown fit for a table's cell, which a pipe ends even inside a code span.
pub fn escape_pipes(markdown: &str) -> String {
    markdown.replace("\\|", &format!("\\{JOINER}|")).replace('|', "\\|")
}

/// A code block whose fence is longer than any inside it.
pub fn fenced(language: &str, code: &str) -> String {
    // GitHub counts a fence's length only up to 255, so past that the other character has to serve.
    let fence = match longest_ticks(code) {
        ticks @ ..255 => "`".repeat(ticks.max(2) + 1),
        _ => return format!("~~~\n{}\n~~~", code.replace("~~~", &format!("~{JOINER}~{JOINER}~{JOINER}"))),
    };
    let end = if code.is_empty() || code.ends_with('\n') { "" } else { "\n" };
    format!("{fence}{language}\n{code}{end}{fence}")
}

/// For a terminal or a workflow's log: no control characters and no workflow commands.
pub fn terminal(text: &str) -> String {
    let spaced = |found: &Captures| {
        // The last character is the second colon or the bracket.
        let (start, last) = found[0].split_at(found[0].len() - 1);
        format!("{start} {last}")
    };
    COMMAND.replace_all(&printable(text), spaced).into_owned()
}

/// Serialised JSON that a terminal or a workflow's log can show. It parses to the same values.
pub fn json(serialised: &str) -> String {
    let escaped = |found: &Captures| {
        let mut text = found[0].to_owned();
        let last = text.pop().map(String::from).unwrap_or_default();
        last.encode_utf16().fold(text, |text, unit| format!("{text}\\u{unit:04x}"))
    };
    ACTIVE_IN_JSON.replace_all(serialised, escaped).into_owned()
}

/// Hyphenates the words of a clean verdict, so that nobody else's text can pass for one.
pub(super) fn disclaimed(text: &str) -> String {
    CLEAN_CLAIM.replace_all(text, "$1-$2-$3").into_owned()
}

struct Fence<'a> {
    indent: usize,
    marks: &'a str,
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches(' ');
        let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let (marks, info) = rest.split_at(rest.len() - rest.trim_start_matches(mark).len());
        let is_inert = |word: &&str| {
            word.chars().all(|c| c.is_ascii_alphanumeric() || "+-#_,".contains(c))
                && !ACTIVE_FENCES.iter().any(|active| word.to_lowercase().starts_with(active))
        };
        let language = info.split_whitespace().next().filter(is_inert).unwrap_or_default();
        (marks.len() >= 3 && !info.contains('`')).then_some(Self { indent: line.len() - rest.len(), marks, language })
    }

    /// Writes the block again at the margin and closed, where no list around it can cut it short.
    fn read(&self, lines: &mut std::str::Lines<'a>) -> String {
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let closes = |line: &str| {
            let marks = line.trim();
            let only_marks = marks.chars().all(|mark| self.marks.starts_with(mark));
            indent(line) < self.indent + 4 && marks.len() >= self.marks.len() && only_marks
        };
        let code =
            lines.take_while(|line| !closes(line)).flat_map(|line| [&line[indent(line).min(self.indent)..], "\n"]);
        fenced(self.language, &code.collect::<String>())
    }
}

/// Copies a line's code spans, and passes what lies between them through `escape`.
fn escape_line(line: &str, escape: impl Fn(&str) -> String) -> String {
    let runs = tick_runs(line);
    let mut escaped = String::new();
    let mut done = 0;
    for (index, &(start, length)) in runs.iter().enumerate() {
        if start < done || length > MAX_SPAN_TICKS {
            continue;
        }
        if let Some((closing, _)) = runs[index + 1..].iter().find(|(_, other)| *other == length) {
            escaped.push_str(&escape(&line[done..start]));
            done = closing + length;
            escaped.push_str(&line[start..done]);
        }
    }
    escaped.push_str(&escape(&line[done..]));
    let block_mark =
        BLOCK_MARKUP.captures(&escaped).and_then(|found| Some(found.iter().skip(1).flatten().next()?.start()));
    if let Some(at) = block_mark {
        escaped.insert(at, '\\');
    }
    escaped
}

fn escape_prose(prose: &str) -> String {
    let is_formula = prose.matches('$').count() > 1 || prose.ends_with('$');
    let mut literal = String::with_capacity(prose.len());
    let mut chars = prose.chars().peekable();
    while let Some(c) = chars.next() {
        if (c == '\\' && chars.peek().is_none_or(char::is_ascii_punctuation)) || (c == '$' && is_formula) {
            literal.push('\\');
        }
        literal.push(c);
    }
    let inert = INLINE_MARKUP.replace_all(&literal, |found: &Captures| match found[0].split_at(1) {
        // An entity, so that not even a search of the source finds a hidden comment here.
        ("<", rest) => format!("&lt;{rest}"),
        ("]", rest) => format!("]\\{rest}"),
        ("&" | "[", _) => format!("\\{}", &found[0]),
        _ => backslashed(&found[0]),
    });
    unlinked(&inert)
}

fn unlinked(prose: &str) -> String {
    let mut text = String::with_capacity(prose.len());
    let mut done = 0;
    // One link may begin inside another, so each search resumes at the joiner.
    while let Some(found) = AUTOLINK.find_at(prose, done) {
        let cut = found.start() + 1;
        text.push_str(&prose[done..cut]);
        text.push(JOINER);
        done = cut;
    }
    text + &prose[done..]
}

fn backslashed(marks: &str) -> String {
    marks.chars().flat_map(|mark| ['\\', mark]).collect()
}

/// Line ends become `\n`. Other control characters, and those that reorder text, become a visible mark.
pub fn printable(text: &str) -> String {
    let visible = |c: char| match c {
        '\n' | '\t' => c,
        '\r' | '\u{2028}' | '\u{2029}' => '\n',
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// The start and the length of each run of backticks.
fn tick_runs(text: &str) -> Vec<(usize, usize)> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some((start, length)) if *start + *length == at => *length += 1,
            _ => runs.push((at, 1)),
        }
    }
    runs
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns of this module are valid")
}

#[cfg(test)]
mod tests;
