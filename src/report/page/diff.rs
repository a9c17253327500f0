//! The change for the page: its plain lines at once, and a file's colours when the page asks for them.

use std::ops::Range;

use serde_json::{Value, json};

use crate::domain::change::{Change, FileChange};
use crate::domain::coverage::FileCoverage;
use crate::domain::diff::{DiffLine, Side};
use crate::domain::highlight::{Highlighter, Token};
use crate::domain::review::Subject;

/// A line in parts, each with what it is unless it is plain.
type Coloured = Vec<(String, Option<Token>)>;

/// `coverage` names the files that were set aside too, which the change no longer holds.
pub fn change(subject: &Subject, change: &Change, coverage: &[FileCoverage]) -> Value {
    let place = match (&subject.repo, subject.pr_number) {
        (Some(repo), Some(number)) => Some(format!("{repo}#{number}")),
        _ => subject.branch.clone(),
    };
    let aside = coverage.iter().filter(|file| file.state.is_set_aside());
    json!({
        "title": subject.title,
        "place": place,
        "files": change.files.iter().map(file).collect::<Vec<_>>(),
        "unread": aside.map(super::review::unread).collect::<Vec<_>>(),
    })
}

fn file(file: &FileChange) -> Value {
    let row = |line: &DiffLine| json!([line.old, line.new, line.text]);
    let hunks: Vec<Vec<_>> = file.hunks.iter().map(|hunk| hunk.lines.iter().map(row).collect()).collect();
    json!({"path": file.path, "oldPath": file.old_path, "status": file.status, "hunks": hunks})
}

/// One entry for each line of each hunk. `head` is the file at the head, or empty if that is not known.
pub fn colours(file: &FileChange, head: &str, highlight: Highlighter) -> Vec<Coloured> {
    let mut new = colour_side(file, head, Side::Right, highlight).into_iter();
    let has_removals = file.changed(Side::Left).next().is_some();
    let mut old = if has_removals { colour_side(file, head, Side::Left, highlight) } else { Vec::new() }.into_iter();
    let colour = |line: &DiffLine| {
        let (old, new) = (line.old.and_then(|_| old.next()), line.new.and_then(|_| new.next()));
        new.or(old).unwrap_or_default()
    };
    file.lines().map(colour).collect()
}

/// One entry for each line that the hunks have on this side.
fn colour_side(file: &FileChange, head: &str, side: Side, highlight: Highlighter) -> Vec<Coloured> {
    let (text, lines) = whole_side(file, head, side);
    let highlights = highlight(&file.path, &text);
    let colour = |line: Range<usize>| {
        let first = highlights.partition_point(|(range, _)| range.end <= line.start);
        let (mut parts, mut done) = (Vec::new(), line.start);
        for (range, token) in highlights[first..].iter().take_while(|(range, _)| range.start < line.end) {
            let (start, end) = (range.start.max(done), range.end.min(line.end));
            let (Some(before), Some(marked)) = (text.get(done..start), text.get(start..end)) else { continue };
            parts.extend([(before.to_owned(), None), (marked.to_owned(), Some(*token))]);
            done = end;
        }
        parts.push((text[done..line.end].into(), None));
        parts.retain(|(text, _)| !text.is_empty());
        parts
    };
    lines.into_iter().map(colour).collect()
}

/// A side's whole text, since a hunk may begin inside a string or a comment, and where the hunks' lines lie in it.
fn whole_side(file: &FileChange, head: &str, side: Side) -> (String, Vec<Range<usize>>) {
    let mut head = (1..).zip(head.lines()).peekable();
    let (mut text, mut places) = (String::new(), Vec::new());
    for hunk in &file.hunks {
        let mut numbers = hunk.lines.iter().filter_map(|line| line.new);
        let first = numbers.next().unwrap_or_default();
        let last = numbers.next_back().unwrap_or(first);
        while let Some((number, line)) = head.next_if(|(number, _)| *number <= last) {
            if number < first {
                text.extend([line, "\n"]);
            }
        }
        for line in hunk.lines.iter().filter(|line| if side == Side::Left { line.old } else { line.new }.is_some()) {
            places.push(text.len()..text.len() + line.text.len());
            text.extend([&line.text, "\n"]);
        }
    }
    text.extend(head.flat_map(|(_, line)| [line, "\n"]));
    (text, places)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::change::{Content, FileStatus};
    use crate::domain::diff::Hunk;

    #[test]
    fn a_hunk_that_begins_inside_a_comment_is_coloured_on_both_sides() {
        let line = |old, new, text: &str| DiffLine { old, new, text: text.into() };
        let lines =
            vec![line(Some(2), Some(2), "b"), line(Some(3), None, "old) é"), line(None, Some(3), "still inside")];
        let (status, content, hunks) = (FileStatus::Modified, Content::Text, vec![Hunk { lines }]);
        let file = FileChange { path: "a".into(), old_path: None, status, content, hunks };
        let in_brackets: Highlighter =
            |_, text| vec![(text.find('(').unwrap()..text.find(')').unwrap() + 1, Token::Comment)];
        assert_eq!(
            json!(colours(&file, "(a\nb\nstill inside\n)\n", in_brackets)),
            json!([[["b", "comment"]], [["old)", "comment"], [" é", null]], [["still inside", "comment"]]])
        );
    }
}
