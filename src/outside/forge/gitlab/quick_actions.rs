//! GitLab runs a line such as `/merge` with the token's rights. Versions differ on which code blocks shield one, so
//! no line that is sent begins that way, in code or out of it.

/// The text, looking the same once it is rendered.
pub fn disarm(text: &str) -> String {
    let text = text.replace('\r', "");
    let mut lines = text.trim_start().split('\n');
    let mut safe = Vec::new();
    while let Some(line) = lines.next() {
        let Some(fence) = fence_of(line) else {
            safe.push(if is_armed(line) { format!("\\{line}") } else { line.into() });
            continue;
        };
        let mut block = vec![line];
        for line in lines.by_ref() {
            block.push(line);
            if fence_of(line).is_some_and(|end| end.starts_with(fence) && end == line.trim_end()) {
                break;
            }
        }
        // Markdown takes a fence's own indentation off every line in it, so the code stays as it is.
        let indent = if block.iter().any(|line| is_armed(line)) { " " } else { "" };
        safe.extend(block.iter().map(|line| format!("{indent}{line}")));
    }
    safe.join("\n")
}

fn is_armed(line: &str) -> bool {
    line.strip_prefix('/').is_some_and(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

/// The backticks or tildes with which a line opens a code block at the margin.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some(fence)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn only_a_line_that_could_run_is_touched() {
        for (text, expected) in [
            ("Done.\n\n/merge\n\nSee a/b.", "Done.\n\n\\/merge\n\nSee a/b."),
            (" \n/close\r\n\r/approve", "\\/close\n\\/approve"),
            ("```rust\n// note\n```\n/ 2", "```rust\n// note\n```\n/ 2"),
            (
                "Use:\n````suggestion:-0+0\n```\n/target\n````\nx",
                "Use:\n ````suggestion:-0+0\n ```\n /target\n ````\nx",
            ),
        ] {
            assert_eq!(disarm(text), expected);
        }
    }

    #[test]
    fn no_line_stays_armed_and_the_rendered_text_is_the_same() {
        let rendered = |markdown: &str| -> String {
            Parser::new(markdown)
                .filter_map(|event| if let Event::Text(text) = event { Some(text.to_string()) } else { None })
                .collect()
        };
        let lines = ["/merge", "/label ~a", "```", "````", "~~~", "```sh", "", "words", "\tindented", "// c"];
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..2_000 {
            let picked = (0..random.usize(1..9)).map(|_| lines[random.usize(..lines.len())]);
            let text = ["Start", ""].into_iter().chain(picked).chain(["End"]).collect::<Vec<_>>().join("\n");
            let safe = disarm(&text);
            assert!(!safe.lines().any(is_armed), "{text:?}");
            assert_eq!(rendered(&safe), rendered(&text), "{text:?}");
        }
    }
}
