//! Keeps from a grammar the nesting that would abort the process.
//!
//! The scanners of YAML and Python save their open levels of indentation in a buffer of 1,024 bytes, and write past
//! its end at 254 levels and at 384. Levels open at different columns, so counting columns bounds them without a parse.

use std::collections::HashSet;

use ast_grep_language::SupportLang;

/// A list may start in the column of its key, so a column can hold two levels.
const MAX_YAML_COLUMNS: usize = 120;
const MAX_PYTHON_INDENTS: usize = 350;

pub(super) fn overflows_scanner(grammar: SupportLang, text: &str) -> bool {
    match grammar {
        SupportLang::Yaml => yaml_columns(text) > MAX_YAML_COLUMNS,
        SupportLang::Python => python_indents(text) > MAX_PYTHON_INDENTS,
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
