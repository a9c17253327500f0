//! Git's own diff, which decides where a comment may sit.

use std::collections::BTreeMap;

use super::talk::Place;
use crate::harness::git::Origin;

/// The lines of every hunk, by the file's path in the head.
pub struct Diff(BTreeMap<String, Vec<Line>>);

struct Line {
    hunk: usize,
    left: Option<u32>,
    right: Option<u32>,
    /// With its leading `+`, `-` or space.
    text: String,
}

impl Diff {
    pub(super) fn between(origin: &Origin, base: &str, head: &str) -> Self {
        let names = origin.git(&["diff", "--find-renames", "--name-only", "-z", base, head]);
        let patch = format!("\n{}", origin.git(&["diff", "--find-renames", base, head]));
        Self(names.split('\0').map(Into::into).zip(patch.split("\ndiff --git ").skip(1).map(lines)).collect())
    }

    /// The diff line that a comment would sit on, or GitHub's words for why it cannot.
    pub(super) fn resolve(&self, place: &Place, start: Option<u32>) -> Result<&str, &'static str> {
        let lines = self.0.get(&place.path).ok_or("Path could not be resolved")?;
        let find =
            |number| lines.iter().find(|line| line.number(place) == Some(number)).ok_or("Line could not be resolved");
        let Some(number) = place.line else { return Ok("") };
        let line = find(number)?;
        match start {
            Some(start) if start >= number => Err("start line must precede the end line"),
            Some(start) if find(start)?.hunk != line.hunk => {
                Err("start line must be part of the same hunk as the line")
            }
            _ => Ok(&line.text),
        }
    }

    /// Where a commented line is today. None means that the thread is outdated.
    pub(super) fn follow(&self, place: &Place, text: &str) -> Option<u32> {
        let original = place.line?;
        let same = self.0.get(&place.path)?.iter().filter(|line| line.text == text);
        same.filter_map(|line| line.number(place)).min_by_key(|number| number.abs_diff(original))
    }
}

impl Line {
    fn number(&self, place: &Place) -> Option<u32> {
        if place.side == "LEFT" { self.left } else { self.right }
    }
}

fn lines(patch: &str) -> Vec<Line> {
    let mut found = Vec::new();
    for (hunk, text) in patch.split("\n@@ ").skip(1).enumerate() {
        let mut starts = text.split(' ').map(|range| range[1..].split(',').next().unwrap().parse::<u32>().unwrap());
        let (mut left, mut right) = (starts.next().unwrap().., starts.next().unwrap()..);
        for text in text.lines().skip(1).filter(|text| !text.starts_with('\\')) {
            let left = if text.starts_with('+') { None } else { left.next() };
            let right = if text.starts_with('-') { None } else { right.next() };
            found.push(Line { hunk, left, right, text: text.into() });
        }
    }
    found
}
