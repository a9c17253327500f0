//! Jupyter notebooks without what their cells printed. Every line keeps its number, so findings anchor as usual.

use serde::de::IgnoredAny;

use crate::domain::change::FileChange;

/// The keys, from the top, of the values that hold results and pictures.
const OUTPUTS: [[&str; 2]; 3] = [["cells", "outputs"], ["cells", "attachments"], ["metadata", "widgets"]];

pub fn is_notebook(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("ipynb"))
}

/// Whether a line is one that [`without_outputs`] emptied.
pub fn is_output(path: &str, line: &str) -> bool {
    line.is_empty() && is_notebook(path)
}

/// The text with nothing but line feeds between the brackets of each output. None unless it is a valid notebook.
pub fn without_outputs(path: &str, text: &str) -> Option<String> {
    if !is_notebook(path) || serde_json::from_str::<IgnoredAny>(text).is_err() {
        return None;
    }
    let mut kept = String::new();
    // For each open bracket, the key that it is the value of. An item of a list has none.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut key, mut output_depth) = (None, None);
    for token in tokens(text) {
        if matches!(token, "]" | "}") {
            output_depth.take_if(|depth| *depth == open.len());
            open.pop();
        }
        if output_depth.is_none() || token == "\n" {
            kept += token;
        }
        match token {
            "[" | "{" => {
                open.push(key.take());
                if let [None, Some(outer), None, Some(inner)] | [None, Some(outer), Some(inner)] = open[..]
                    && OUTPUTS.contains(&[outer, inner])
                {
                    output_depth.get_or_insert(open.len());
                }
            }
            "," | "]" | "}" => key = None,
            _ if token.starts_with('"') => key = Some(token.trim_matches('"')),
            _ => {}
        }
    }
    Some(kept)
}

/// Takes the outputs out of a notebook's hunks, on each side whose whole text is known.
pub fn drop_outputs(file: &mut FileChange, base: &str, head: &str) {
    let [base, head] = [base, head].map(|text| without_outputs(&file.path, text).unwrap_or_default());
    let [base, head] = [&base, &head].map(|text| text.lines().collect::<Vec<_>>());
    for line in file.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
        let (lines, number) = if line.new.is_some() { (&head, line.new) } else { (&base, line.old) };
        if let Some(kept) = number.and_then(|number| lines.get((number as usize).checked_sub(1)?)) {
            line.text = (*kept).into();
        }
    }
}

/// Each string of a JSON text whole, and every other character by itself.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut length = rest.chars().next()?.len_utf8();
        if rest.starts_with('"') {
            while *rest.as_bytes().get(length)? != b'"' {
                length += if rest.as_bytes()[length] == b'\\' { 2 } else { 1 };
            }
            length += 1;
        }
        let (token, after) = rest.split_at(length);
        rest = after;
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_outputs_go_and_every_line_keeps_its_number() {
        let cases = [
            (
                r#"{"cells":[{"outputs":[{"a":"]\"é"}],"source":["x"]}]}"#,
                r#"{"cells":[{"outputs":[],"source":["x"]}]}"#,
            ),
            ("{\"cells\":[{\"outputs\":[\n 1,\n 2\n ]\n}]}", "{\"cells\":[{\"outputs\":[\n\n\n]\n}]}"),
            (r#"{"metadata":{"widgets":{"a":1},"b":{}}}"#, r#"{"metadata":{"widgets":{},"b":{}}}"#),
        ];
        for (text, expected) in cases {
            assert_eq!(without_outputs("a.ipynb", text).as_deref(), Some(expected));
        }
        let in_source = r#"{"cells":[{"source":["\"outputs\": [", "outputs", ["run()"]]}]}"#;
        assert_eq!(without_outputs("a.ipynb", in_source).as_deref(), Some(in_source));
        assert_eq!(without_outputs("a.ipynb", r#"{"cells":[{"outputs":[ run()"#), None);
        assert_eq!(without_outputs("a.json", cases[0].0), None);
    }
}
