//! Keeps from a grammar the nesting that would abort the process.
//!
//! The scanners of YAML and Python save their open levels of indentation in a buffer of 1,024 bytes, and write past
//! its end at 254 levels and at 384. Levels open at different columns, so counting columns bounds them without a parse.
//! Kotlin's aborts at 512 open strings. Ruby's does if its open strings and here-documents just overfill the buffer, or
//! if the name of one is longer than 255 bytes.

use std::collections::HashSet;

use ast_grep_language::SupportLang;

/// A list may start in the column of its key, so a column can hold two levels.
const MAX_YAML_COLUMNS: usize = 120;
const MAX_PYTHON_INDENTS: usize = 350;
const MAX_KOTLIN_STRINGS: usize = 250;
const MAX_RUBY_STATE_BYTES: usize = 1000;
const MAX_RUBY_NAME_BYTES: usize = 255;

pub(super) fn overflows_scanner(grammar: SupportLang, text: &str) -> bool {
    match grammar {
        SupportLang::Yaml => yaml_columns(text) > MAX_YAML_COLUMNS,
        SupportLang::Python => python_indents(text) > MAX_PYTHON_INDENTS,
        SupportLang::Kotlin => nesting_interpolations(text, "${") > MAX_KOTLIN_STRINGS,
        SupportLang::Ruby => {
            let here_documents = text.lines().map(here_document_bytes).max().unwrap_or(0);
            let levels = 1 + nesting_interpolations(text, "#{");
            here_documents > MAX_RUBY_NAME_BYTES || levels * (5 + here_documents) > MAX_RUBY_STATE_BYTES
        }
        _ => false,
    }
}

/// At how many columns a level may open: at a line's first word, and at or after a lone `-`, `?` or `:`.
fn yaml_columns(text: &str) -> usize {
    let mut columns = HashSet::new();
    for line in text.split(['\n', '\r']) {
        let (mut column, mut may_open) = (0, true);
        for word in line.split([' ', '\t']) {
            if !word.is_empty() {
                let is_indicator = matches!(word, "-" | "?" | ":");
                if may_open || is_indicator {
                    columns.insert(column);
                }
                may_open = is_indicator;
            }
            column += word.chars().count() + 1;
        }
    }
    columns.len()
}

/// How many different indentations there are. One goes on in the next line after a backslash.
fn python_indents(text: &str) -> usize {
    let joined = text.replace("\\\r\n", "").replace("\\\n", "");
    let indents = joined.split('\n').map(|line| &line[..line.len() - line.trim_start().len()]);
    indents.collect::<HashSet<_>>().len()
}

/// How many interpolations may hold a further string. One that closes before any quote, brace or comment cannot.
fn nesting_interpolations(text: &str, opener: &str) -> usize {
    let is_closed = |rest: &str| rest.chars().find(|letter| "}{\"'`/%<#?\n".contains(*letter)) == Some('}');
    text.split(opener).skip(1).filter(|rest| !is_closed(rest)).count()
}

/// How many bytes Ruby's scanner needs for the here-documents that a line opens. A name whose quote stays open is
/// as long as any.
fn here_document_bytes(line: &str) -> usize {
    let name_bytes = |rest: &str| match rest.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => rest[1..].find(quote).unwrap_or(MAX_RUBY_NAME_BYTES),
        _ => rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len()),
    };
    let openers = line.match_indices("<<").filter(|(at, _)| !line[..*at].ends_with(['"', '\'', '`']));
    let names = openers.map(|(at, _)| name_bytes(line[at + 2..].trim_start_matches(['~', '-'])));
    names.filter(|&bytes| bytes > 0).map(|bytes| bytes + 4).sum()
}
