//! The one place that decides which files no agent reads, and why. `docs/files.md` gives the reasoning.

mod precedents;
#[cfg(test)]
mod tests;

use self::precedents::Precedents;
use crate::code::kinds::{self, KINDS, ToolName};
use crate::code::language::{is_lock_file, is_manifest};
use crate::config::{Globs, Settings};
use crate::domain::change::{Content, FileChange, FileStatus};
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::diff::Side;
use crate::domain::text;
use crate::domain::tree::{Tree, Unreadable, stays_inside};
use crate::rules::{Attributes, RuleSet};

const FILTERED: &str = "by `path_filters` in `.coderabbit.yaml`";

/// Why no agent reads a file: it is set aside, or it cannot be read.
#[derive(Debug, Clone, Copy)]
pub struct Unread {
    pub state: FileState,
    pub reason: Option<&'static str>,
}

pub struct SetAside<'a> {
    exclude: Globs,
    rules: &'a RuleSet,
    attributes: Attributes,
    base: &'a dyn Tree,
    precedents: Precedents<'a>,
}

impl Unread {
    pub fn because(state: FileState, reason: &'static str) -> Self {
        Self { state, reason: Some(reason) }
    }

    pub fn coverage(self, path: &str, changed_lines: usize) -> FileCoverage {
        FileCoverage { path: path.into(), state: self.state, changed_lines, reason: self.reason.map(Into::into) }
    }
}

impl From<FileState> for Unread {
    fn from(state: FileState) -> Self {
        Self { state, reason: None }
    }
}

impl<'a> SetAside<'a> {
    pub fn new(settings: &Settings, rules: &'a RuleSet, policy: &dyn Tree, base: &'a dyn Tree) -> Self {
        let (exclude, attributes) = (settings.exclude.clone(), Attributes::of(policy));
        Self { exclude, rules, attributes, base, precedents: Precedents::new(base) }
    }

    /// None if the changed file is to be read.
    pub fn of_change(&self, file: &FileChange, head: &dyn Tree) -> Option<Unread> {
        self.decide(file, if file.status == FileStatus::Deleted { self.base } else { head })
    }

    /// The same for a file as the base has it, given what came of loading it.
    pub fn of_file(&self, path: &str, loaded: &Result<String, Unreadable>) -> Option<Unread> {
        let (status, content) = match loaded {
            Ok(_) => (FileStatus::Modified, Content::Text),
            Err(Unreadable::Missing) => (FileStatus::Added, Content::Text),
            Err(Unreadable::Binary) => (FileStatus::Modified, Content::Binary),
            Err(Unreadable::Link(_)) => (FileStatus::Modified, Content::Symlink),
            Err(Unreadable::TooLarge) => (FileStatus::Modified, Content::TooLarge),
            Err(Unreadable::Failed(_)) => (FileStatus::Modified, Content::Unreadable),
        };
        self.decide(&FileChange { path: path.into(), old_path: None, status, content, hunks: Vec::new() }, self.base)
    }

    /// A note for a run in which another tool's filter left nothing to read, which its authors seldom mean.
    pub fn filter_note(files: &[FileCoverage]) -> Option<String> {
        let filtered = files.iter().filter(|file| file.reason.as_deref() == Some(FILTERED)).count();
        (filtered > 0 && files.iter().all(|file| file.state != FileState::Incomplete)).then(|| {
            format!(
                "Nothing is left to review: {} excluded {FILTERED}. \
                 If one of its patterns lacks `!`, only the files that match such a pattern are reviewed.",
                text::count(filtered, "file"),
            )
        })
    }

    /// `latest` holds the file's last version.
    fn decide(&self, file: &FileChange, latest: &dyn Tree) -> Option<Unread> {
        if self.exclude.matches(&file.path) {
            return Some(FileState::Excluded.into());
        }
        if self.rules.filters_out(&file.path) {
            return Some(Unread::because(FileState::Excluded, FILTERED));
        }
        // Moving a file to where nobody looks must not hide what else the change does to it.
        if let Some(state) = self.by_place(&file.path).filter(|_| self.by_place(file.base_path()).is_some()) {
            return Some(state.into());
        }
        let text = latest_text(file, latest);
        self.by_origin(file, &text).map(Unread::from).or_else(|| self.by_content(file, &text))
    }

    /// What the base says of a path.
    fn by_place(&self, path: &str) -> Option<FileState> {
        let marks = self.attributes.marks(path);
        if marks.generated == Some(true) {
            return Some(FileState::Generated);
        }
        marks.vendored.unwrap_or_else(|| self.precedents.is_vendored(path)).then_some(FileState::Vendored)
    }

    /// Whether a tool wrote the file.
    fn by_origin(&self, file: &FileChange, text: &str) -> Option<FileState> {
        if self.attributes.marks(&file.path).generated == Some(false) {
            return None;
        }
        // A glob such as `**/*.snap` asks for the kind, and `src/**` does not.
        let globs = self.rules.team_globs(&file.path);
        if is_lock_file(&file.path) && is_lock_file(file.base_path()) {
            let is_wanted = globs.iter().any(|glob| is_lock_file(glob))
                || file.changed(Side::Right).any(|(_, line)| kinds::is_unusual_source(line));
            return (!is_wanted).then_some(FileState::LockFile);
        }
        let is_from =
            |name: &ToolName| self.bears_out(name, file, text) && !globs.iter().any(|glob| name.paths.is_match(glob));
        if KINDS.snapshots.iter().any(is_from) {
            return Some(FileState::Snapshot);
        }
        (KINDS.generated.iter().any(is_from) || self.has_known_header(file, text)).then_some(FileState::Generated)
    }

    /// Whether a file has a tool's name, and more than the name to show for it.
    fn bears_out(&self, name: &ToolName, file: &FileChange, text: &str) -> bool {
        if !name.paths.is_match(&file.path) || !name.paths.is_match(file.base_path()) {
            return false;
        }
        match &name.text {
            _ if file.status != FileStatus::Added => true,
            _ if name.header => kinds::generator(&file.path, text).is_some(),
            Some(pattern) => pattern.is_match(text),
            None => self.precedents.has_path(&name.paths),
        }
    }

    /// A file that people wrote in the base does not become generated by gaining a header.
    fn has_known_header(&self, file: &FileChange, text: &str) -> bool {
        let Some(generator) = kinds::generator(&file.path, text) else { return false };
        match file.status {
            FileStatus::Added => self.precedents.has_generator(&file.path, &generator),
            _ => self.base.text(file.base_path()).is_ok_and(|old| kinds::generator(file.base_path(), &old).is_some()),
        }
    }

    fn by_content(&self, file: &FileChange, text: &str) -> Option<Unread> {
        let path = &file.path;
        let is_pointer = kinds::is_lfs_pointer(text);
        let is_out_of_reach = is_pointer || matches!(file.content, Content::TooLarge | Content::Unreadable);
        let is_binary = file.content == Content::Binary && !text.starts_with("#!");
        if KINDS.binary.is_match(path) && (is_out_of_reach || is_binary && !self.is_source(file)) {
            return Some(FileState::NotText.into());
        }
        if self.is_bulk_data(file, is_pointer) {
            return Some(FileState::BulkData.into());
        }
        let unreadable = |reason| Some(Unread::because(FileState::Unreadable, reason));
        match file.content {
            Content::Text if !stays_inside(path) => unreadable("its path is not one that a checkout can hold"),
            Content::Text if !is_pointer => None,
            Content::Text if self.is_source(file) => unreadable("Git LFS holds its content"),
            // One NUL byte makes a file binary to git, and must not take it out of the review.
            Content::Binary if self.is_source(file) || kinds::is_mostly_text(text) => {
                unreadable("it has a NUL byte, before or after the change")
            }
            Content::Text | Content::Binary | Content::Symlink | Content::Submodule => Some(FileState::NotText.into()),
            Content::TooLarge => Some(FileState::TooLarge.into()),
            Content::Unreadable => unreadable("the repository lacks its content"),
        }
    }

    fn is_bulk_data(&self, file: &FileChange, is_pointer: bool) -> bool {
        let Some(limit) = kinds::bulk_limit(&file.path) else { return false };
        let bytes: usize = file.lines().filter(|line| line.anchor().is_some()).map(|line| line.text.len() + 1).sum();
        let is_large = bytes > limit || is_pointer || file.content == Content::TooLarge;
        is_large && !is_manifest(&file.path) && self.rules.team_globs(&file.path).is_empty()
    }

    /// Whether people write a file, to judge by its name or by what it was before.
    fn is_source(&self, file: &FileChange) -> bool {
        KINDS.source.is_match(&file.path)
            || self.base.text(file.base_path()).is_ok_and(|old| !old.is_empty() && !kinds::is_lfs_pointer(&old))
    }
}

/// Also of a binary file. Of a patch that fits no commit, only the hunks are known.
fn latest_text(file: &FileChange, latest: &dyn Tree) -> String {
    let from_hunks = || file.lines().filter(|line| line.new.is_some()).flat_map(|line| [&line.text, "\n"]).collect();
    latest.read(&file.path).map_or_else(|_| from_hunks(), |bytes| text::decode(&bytes))
}
