//! The code under a thread. Gitea keeps its text and not its line, and GitLab its line and not its text.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::client::{Client, side_by_side};
use crate::domain::diff::Side;

/// Each costs a request.
const MAX_FILES: usize = 50;
/// As in the hunks that forges keep.
const CONTEXT_LINES: usize = 3;

/// Files at fixed commits, by their routes. A run reads the discussion several times, and each file once.
#[derive(Default)]
pub struct Sources(RefCell<HashMap<String, Option<String>>>);

impl Sources {
    /// A thread can do without its code, so a failure is only logged.
    pub async fn load(&self, client: &Client, routes: impl Iterator<Item = String>) {
        let routes = BTreeSet::from_iter(routes).into_iter().take(MAX_FILES);
        let reads = routes.filter(|route| !self.0.borrow().contains_key(route)).map(|route| async {
            let text = client.text(&route).await.inspect_err(|error| tracing::debug!("no code for a thread: {error}"));
            self.0.borrow_mut().insert(route, text.ok());
            Ok(())
        });
        let _ = side_by_side(reads).await;
    }

    /// A hunk that ends at the line. Empty if the file could not be read.
    pub fn hunk(&self, route: &str, line: u32, sign: char) -> String {
        self.with(route, |text| hunk(text, line as usize, sign)).flatten().unwrap_or_default()
    }

    /// Where the last line of a hunk is in the file, if it is still there. `was` stands if that cannot be told.
    pub fn line(&self, route: &str, hunk: &str, side: Side, was: u32) -> Option<u32> {
        self.with(route, |text| follow(text, hunk, side, was)).unwrap_or(Some(was))
    }

    fn with<T>(&self, route: &str, read: impl FnOnce(&str) -> T) -> Option<T> {
        self.0.borrow().get(route)?.as_deref().map(read)
    }
}

fn hunk(text: &str, line: usize, sign: char) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let start = line.saturating_sub(CONTEXT_LINES + 1);
    let (last, context) = lines.get(start..line)?.split_last()?;
    let context: String = context.iter().map(|line| format!(" {line}\n")).collect();
    Some(format!("@@ -{0} +{0} @@\n{context}{sign}{last}", start + 1))
}

fn follow(text: &str, hunk: &str, side: Side, was: u32) -> Option<u32> {
    let signs = if side == Side::Left { [' ', '-'] } else { [' ', '+'] };
    let wanted: Vec<&str> = hunk.lines().filter_map(|line| line.strip_prefix(signs)).map(str::trim_end).collect();
    if wanted.is_empty() {
        return Some(was);
    }
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let agreement = |end: usize| lines[..end].iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count();
    let places: Vec<(usize, usize)> =
        (1..=lines.len()).map(|end| (end, agreement(end))).filter(|it| it.1 > 0).collect();
    let &(end, agreed) =
        places.iter().min_by_key(|(end, agreed)| (wanted.len() - agreed, end.abs_diff(was as usize)))?;
    // A line as common as `}` is known only by those above it.
    (agreed > 1 || agreed == wanted.len() || places.len() == 1).then_some(end as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_by_its_text_and_what_stands_above_it() {
        let hunk = "@@ -1,2 +1,3 @@\n one\n-old\n+two\n+}";
        for (text, side, expected) in [
            ("one\ntwo\n}\n", Side::Right, Some(3)),
            ("new\nnew\n}\none\r\ntwo\r\n}\r\n", Side::Right, Some(6)),
            ("one\nchanged\n}\n", Side::Right, Some(3)),
            ("one\nchanged\n}\nother\n}\n", Side::Right, None),
            ("one\ntwo\n", Side::Right, None),
            ("", Side::Right, None),
            ("new\none\nold\n", Side::Left, Some(3)),
        ] {
            assert_eq!(follow(text, hunk, side, 3), expected, "{text:?}");
        }
        assert_eq!(follow("any\n", "", Side::Right, 9), Some(9));
    }

    #[test]
    fn a_hunk_that_was_cut_from_a_file_leads_back_to_its_line() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..300 {
            let lines: Vec<&str> = (0..random.usize(1..30)).map(|_| ["}", "", "a", "- b"][random.usize(..4)]).collect();
            let (text, line) = (lines.join("\n") + "\n", random.usize(1..=lines.len()));
            let cut = hunk(&text, line, '+').unwrap();
            assert_eq!(follow(&text, &cut, Side::Right, line as u32), Some(line as u32), "{text:?}, line {line}");
        }
        assert_eq!([0, 2].map(|line| hunk("one\n", line, '+')), [None, None]);
    }
}
