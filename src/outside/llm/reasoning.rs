//! Removes the reasoning that some models write into their answer.

use serde::de::IgnoredAny;

const TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
];
/// Each closing tag costs a pass over the text, so only this many are considered.
const MAX_CLOSING_TAGS: usize = 64;

/// What follows the reasoning. The opening tag may be missing, because chat templates put it in the prompt.
pub fn strip(text: &str) -> &str {
    let after = |(_, closing): (&str, &str)| {
        let found = text.rmatch_indices(closing).take(MAX_CLOSING_TAGS);
        let mut sides = found.map(|(start, _)| (&text[..start], &text[start + closing.len()..]));
        sides.find(|(before, after)| !is_quoted(before, after)).map(|(_, after)| after)
    };
    let answer = TAGS.into_iter().filter_map(after).min_by_key(|rest| rest.len()).unwrap_or(text).trim();
    if TAGS.iter().any(|(opening, _)| answer.starts_with(opening)) { "" } else { answer }
}

/// Whether a tag stands in a JSON string, as when a finding quotes code that handles such tags.
fn is_quoted(before: &str, after: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let quotes = line.replace("\\\\", "").replace("\\\"", "").matches('"').count();
    let ends_reasoning = after.starts_with(['\r', '\n']) || serde_json::from_str::<IgnoredAny>(after).is_ok();
    quotes % 2 == 1 && !ends_reasoning
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn a_draft_in_reasoning_is_never_the_answer() {
        assert_eq!(strip("<think>{\"findings\": []}</think>\n[1]"), "[1]");
        assert_eq!(strip("Perhaps {\"findings\": []}, or a 5\" disk</think>[1]"), "[1]");
        assert_eq!(strip("<thought>a</thought><thought>b</thought>[1]"), "[1]");
        assert_eq!(strip("<think>{\"findings\": []}"), "");
    }

    #[test]
    fn a_quoted_tag_is_kept() {
        let answer = r#"{"quote": "text.split(\"</think>\")"}"#;
        assert_eq!(strip(answer), answer);
        assert_eq!(strip(&format!("<think>Hm.</think>{answer}")), answer);
    }
}
