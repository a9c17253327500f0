//! Files that `.gitattributes` marks as generated or vendored.

use globset::{Glob, GlobBuilder, GlobSet};

use super::files;
use crate::domain::tree::{Tree, file_name};

const ATTRIBUTES: [&str; 2] = ["linguist-generated", "linguist-vendored"];
/// Git ignores longer lines too.
const MAX_LINE_BYTES: usize = 2048;

/// The lines of all `.gitattributes` files that speak of either attribute.
pub struct Attributes {
    globs: GlobSet,
    states: Vec<[Option<bool>; 2]>,
}

/// Whether each attribute is set or unset for a path. None if no line says.
#[derive(Debug, PartialEq, Eq)]
pub struct Marks {
    pub generated: Option<bool>,
    pub vendored: Option<bool>,
}

impl Attributes {
    pub fn of(tree: &dyn Tree) -> Self {
        let mut paths = tree.paths();
        paths.retain(|path| file_name(path) == ".gitattributes");
        paths.sort_by_key(String::len);
        let (mut globs, mut states) = (Vec::new(), Vec::new());
        for path in &paths {
            let text = tree.text(path).unwrap_or_default();
            for (glob, state) in text.lines().filter_map(|line| parse(files::folder_of(path), line.trim())) {
                globs.push(glob);
                states.push(state);
            }
        }
        // If the globs are too many to compile, they set nothing aside.
        Self { globs: GlobSet::new(globs).unwrap_or_default(), states }
    }

    /// As in git, the last line of the deepest file decides.
    pub fn marks(&self, path: &str) -> Marks {
        let lines = self.globs.matches(path);
        let [generated, vendored] =
            [0, 1].map(|attribute| lines.iter().rev().find_map(|&line| self.states[line][attribute]));
        Marks { generated, vendored }
    }
}

/// A line's glob from the root, and what it says of each attribute.
fn parse(folder: &str, line: &str) -> Option<(Glob, [Option<bool>; 2])> {
    if line.starts_with(['#', '!']) || line.len() > MAX_LINE_BYTES {
        return None;
    }
    let (pattern, words) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => line.split_once(char::is_whitespace)?,
    };
    let states = ATTRIBUTES.map(|attribute| words.split_whitespace().rev().find_map(|word| state(word, attribute)));
    if states == [None, None] {
        return None;
    }
    let depth = if pattern.contains('/') { "" } else { "**/" };
    let pattern = pattern.trim_start_matches('/').replace('{', "[{]").replace('}', "[}]");
    let glob =
        GlobBuilder::new(&format!("{}{depth}{pattern}", globset::escape(folder))).literal_separator(true).build();
    Some((glob.ok()?, states))
}

fn state(word: &str, attribute: &str) -> Option<bool> {
    let (name, value) = word.split_once('=').unwrap_or((word, "true"));
    (name.trim_start_matches(['-', '!']) == attribute).then(|| name == attribute && value != "false")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::tree::MemoryTree;

    #[test]
    fn later_lines_and_deeper_files_win() {
        let root = "*.pb.go linguist-generated=true\r\n/third/** linguist-vendored\nkeep.pb.go -linguist-generated\n\
                    \"my docs/*\" linguist-generated\n# *.rs linguist-generated\n*.go text";
        let nested = "*.pb.go linguist-generated=false";
        let attributes =
            Attributes::of(&MemoryTree::from_iter([(".gitattributes", root), ("-a/.gitattributes", nested)]));
        assert_eq!(attributes.marks("third/keep.pb.go"), Marks { generated: Some(false), vendored: Some(true) });
        let is_generated = |path| attributes.marks(path).generated == Some(true);
        for path in ["api.pb.go", "x/y/api.pb.go", "my docs/a.js"] {
            assert!(is_generated(path), "{path}");
        }
        for path in ["keep.pb.go", "-a/api.pb.go", "x/third/a.c", "my docs/b/a.js", "lib.rs"] {
            assert!(!is_generated(path), "{path}");
        }
    }
}
