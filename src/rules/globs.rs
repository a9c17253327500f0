//! The files that a rule is about, from globs as the various rule formats write them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::problem::{Place, Problem};
use crate::domain::{glob, text};

/// Globs from the repository's root. `*` stops at `/`, and a leading `!` excludes.
#[derive(Debug)]
pub(super) struct RuleGlobs {
    included: Vec<String>,
    excluded: Vec<String>,
    includes: GlobSet,
    excludes: GlobSet,
    wildcards_match_dots: bool,
    /// The line of the rule file that holds them.
    pub line: u32,
    /// Paths for the rule's examples, worked out once for all of them.
    pub samples: OnceLock<Vec<String>>,
}

impl RuleGlobs {
    /// Compiles patterns that are relative to `folder`.
    pub fn new(folder: &str, patterns: &[String], place: Place) -> Result<Self, Problem> {
        if patterns.len() > glob::MAX_PATTERNS {
            return Err(place.error(format!("there are more than {} globs", glob::MAX_PATTERNS), "use wider ones"));
        }
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let (list, glob) = match pattern.strip_prefix('!') {
                Some(glob) => (&mut excluded, glob),
                None => (&mut included, pattern.as_str()),
            };
            let outside = || place.error(format!("`{pattern}` leaves the repository"), "remove a `..`");
            list.push(from_root(folder, glob).ok_or_else(outside)?);
        }
        let (includes, excludes) = (compile(&included, place)?, compile(&excluded, place)?);
        Ok(Self {
            included,
            excluded,
            includes,
            excludes,
            wildcards_match_dots: true,
            line: place.line,
            samples: OnceLock::new(),
        })
    }

    /// Follows Node, where a file or folder that starts with a dot matches only a glob that names it.
    pub fn hiding_dot_files(self) -> Self {
        Self { wildcards_match_dots: false, ..self }
    }

    /// A list of nothing but exclusions matches everything else.
    pub fn matches(&self, path: &str) -> bool {
        let is_included = if self.included.is_empty() {
            !self.excluded.is_empty()
        } else if self.wildcards_match_dots || !(path.starts_with('.') || path.contains("/.")) {
            self.includes.is_match(path)
        } else {
            self.matching(path).is_some()
        };
        is_included && !self.excludes.is_match(path)
    }

    /// The first pattern that includes the path.
    pub fn matching(&self, path: &str) -> Option<&str> {
        let hits = self.includes.matches(path).into_iter().filter_map(|index| self.included.get(index));
        hits.map(String::as_str).find(|pattern| self.wildcards_match_dots || names_dot_segments(pattern, path))
    }

    /// The including patterns that bring in none of the paths, which are sorted.
    pub fn idle(&self, paths: &[String]) -> Vec<&str> {
        let start = self.common_start();
        let candidates = &paths[paths.partition_point(|path| path.as_str() < start)..];
        let mut idle: BTreeSet<usize> = (0..self.included.len()).collect();
        for path in candidates.iter().take_while(|path| path.starts_with(start)) {
            if idle.is_empty() {
                break;
            }
            if self.matches(path) {
                for index in self.includes.matches(path) {
                    idle.remove(&index);
                }
            }
        }
        idle.into_iter().map(|index| self.included[index].as_str()).collect()
    }

    /// The plain text with which every including pattern starts.
    fn common_start(&self) -> &str {
        let first = self.included.first().and_then(|first| first.split(['*', '?', '[', '{', '\\']).next());
        let mut start = first.unwrap_or_default();
        while !self.included.iter().all(|pattern| pattern.starts_with(start)) {
            start = &start[..start.floor_char_boundary(start.len() - 1)];
        }
        start
    }

    pub fn included(&self) -> &[String] {
        &self.included
    }

    pub fn patterns(&self) -> Vec<String> {
        self.included.iter().cloned().chain(self.excluded.iter().map(|pattern| format!("!{pattern}"))).collect()
    }
}

/// The files that a rule is about.
#[derive(Debug, Clone, Default)]
pub(super) struct RuleScope {
    /// Empty for the whole repository, and otherwise ends with `/`.
    pub folder: String,
    /// Without globs, a rule is about all files in its folder.
    pub files: Option<Arc<RuleGlobs>>,
    pub skip: Option<Arc<RuleGlobs>>,
}

impl RuleScope {
    pub fn of(files: RuleGlobs) -> Self {
        Self { files: Some(Arc::new(files)), ..Self::default() }
    }

    /// Whether nothing in the scope rules the path out.
    pub fn admits(&self, path: &str) -> bool {
        path.starts_with(&self.folder)
            && self.files.as_ref().is_none_or(|files| files.matches(path))
            && !self.skip.as_ref().is_some_and(|skip| skip.matches(path))
    }
}

/// Whether a glob, as a Markdown rule would hold it, matches any of the paths. A broken one matches none.
pub fn matches_a_file(glob: &str, paths: &[String]) -> bool {
    RuleGlobs::new("", &[glob.into()], Place::top("")).is_ok_and(|globs| paths.iter().any(|path| globs.matches(path)))
}

/// Joins a glob to its folder, and spells out the shorthands `docs/` and `**.go`.
fn from_root(folder: &str, glob: &str) -> Option<String> {
    let mut segments: Vec<_> = folder.split_terminator('/').map(globset::escape).collect();
    for segment in glob.split('/') {
        match (segment, segment.strip_prefix("**")) {
            ("" | ".", _) => {}
            ("..", _) => drop(segments.pop()?),
            (_, Some(rest)) if !rest.is_empty() => segments.push(format!("**/*{rest}")),
            _ => segments.push(segment.into()),
        }
    }
    if glob.ends_with('/') {
        segments.push("**".into());
    }
    Some(segments.join("/"))
}

fn compile(patterns: &[String], place: Place) -> Result<GlobSet, Problem> {
    let remedy = "write globs such as `src/**/*.{rs,toml}`";
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let invalid = |cause| place.error(format!("`{}` is not a glob: {cause}", text::shorten(pattern, 80)), remedy);
        glob::check_size(pattern).map_err(invalid)?;
        let pattern = glob::with_literal_brackets(pattern);
        let glob = GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build();
        set.add(glob.map_err(|error| invalid(error.kind().to_string()))?);
    }
    set.build().map_err(|_| place.error("the globs are too complex", remedy))
}

fn names_dot_segments(pattern: &str, path: &str) -> bool {
    let is_named = |segment: &str| {
        let pieces = pattern.split(['/', '{', '}', ',']).filter(|piece| piece.starts_with('.'));
        pieces.filter_map(|piece| piece.split(['*', '?', '[']).next()).any(|start| segment.starts_with(start))
    };
    path.split('/').filter(|segment| segment.starts_with('.')).all(is_named)
}
