//! The code that findings cite as `path:line`, so that the verifier sees what their finders saw.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::code::source::Code;
use crate::domain::candidate::Candidate;
use crate::domain::diff::Side;
use crate::domain::tree::{Tree, file_name};
use crate::task::prompts;

/// Past this much for one task, the verifier's tools can read the rest.
const MAX_BYTES: usize = 40_000;
const MAX_PLACES_A_FINDING: usize = 8;

pub struct Cited<'a> {
    code: &'a Code,
    max_bytes: usize,
    /// The head's paths by file name, for a citation that gives only the end of one.
    by_name: OnceCell<HashMap<String, Vec<String>>>,
}

impl<'a> Cited<'a> {
    /// `window` is the model's, in tokens. Half as many bytes leave most of it to the task.
    pub fn new(code: &'a Code, window: Option<u64>) -> Self {
        let max_bytes = window.map_or(MAX_BYTES, |tokens| MAX_BYTES.min(tokens as usize / 2));
        Self { code, max_bytes, by_name: OnceCell::new() }
    }

    /// An excerpt for each place, unless `shown` holds it already. Every finding gets its first before any its second.
    pub fn by(&self, findings: &[&Candidate], shown: &str) -> String {
        let mut places = Vec::new();
        for finding in findings {
            let text = format!("{} {}", finding.issue, finding.comment);
            let found =
                citations(&text).into_iter().filter_map(|(path, line)| Some((self.resolve(path, finding)?, line)));
            places.extend(found.take(MAX_PLACES_A_FINDING).enumerate());
        }
        places.sort_by_key(|(rank, _)| *rank);
        let (mut blocks, mut seen) = (String::new(), HashSet::new());
        for (_, (path, line)) in places.into_iter().filter(|(_, place)| seen.insert(place.clone())) {
            let excerpt = self.code.excerpt(&path, Side::Right, Some(line));
            let block = prompts::block("code", None, &format!("{path}\n{excerpt}"));
            if blocks.len() + block.len() > self.max_bytes {
                break;
            }
            if !shown.contains(&block) && !blocks.contains(&block) {
                blocks += &block;
            }
        }
        if blocks.is_empty() { blocks } else { prompts::fill("cited", &[("code", &blocks)]) + "\n" }
    }

    /// Of several files with one name, the nearest to the finding's own.
    fn resolve(&self, cited: &str, finding: &Candidate) -> Option<String> {
        let cited = if cited.is_empty() { &finding.file } else { cited.trim_start_matches("./") };
        let ending = format!("/{cited}");
        let namesakes = self.by_name.get_or_init(|| self.index()).get(file_name(cited))?;
        let nearness = |path: &str| path.split('/').zip(finding.file.split('/')).take_while(|(a, b)| a == b).count();
        let fitting = namesakes.iter().filter(|path| *path == cited || path.ends_with(&ending));
        let path = fitting.max_by_key(|path| (*path == cited, nearness(path)))?;
        self.code.text(path).map(|_| path.clone())
    }

    fn index(&self) -> HashMap<String, Vec<String>> {
        let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
        for path in self.code.head.paths().iter() {
            by_name.entry(file_name(path).into()).or_default().push(path.clone());
        }
        by_name
    }
}

/// Each place once, in order. The path is empty in `line 12` and `:12`, which mean the finding's own file.
fn citations(text: &str) -> Vec<(&str, u32)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:([^\s`'"(,;:][^\s`'",;:]*)?:|\b[Ll]ines? )([0-9]{1,7})"#).expect("the pattern is valid")
    });
    let places = PLACE
        .captures_iter(text)
        .filter_map(|found| Some((found.get(1).map_or("", |path| path.as_str()), found[2].parse().ok()?)));
    let mut seen = HashSet::new();
    places.filter(|place| seen.insert(*place)).collect()
}

#[cfg(test)]
mod tests {
    use super::citations;

    #[test]
    fn places_are_read_however_they_are_set_off() {
        let cases: [(&str, &[(&str, u32)]); 5] = [
            ("see `src/a.rs:12` and (b.py:3-9), then src/a.rs:12.", &[("src/a.rs", 12), ("b.py", 3)]),
            ("`app/(shop)/[id]/page.tsx:40`", &[("app/(shop)/[id]/page.tsx", 40)]),
            ("Line 7 and `:9` of Makefile:2", &[("", 7), ("", 9), ("Makefile", 2)]),
            ("a deadline 5 days off, std::mem", &[]),
            ("größe.rb:1", &[("größe.rb", 1)]),
        ];
        for (text, expected) in cases {
            assert_eq!(citations(text), expected, "{text}");
        }
    }
}
