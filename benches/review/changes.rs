//! The changes that are measured.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::harness::git::{self, git};
use crate::harness::{Edit, World, deleted, file, module};

pub const TOKIO: [(&str, &str, &str); 3] = [
    ("S", "b48586f560062e5597f8ef7e9003a3b6cf3b2af0", "bce76c515f68271a457a0e494dbf027c309f46d6"),
    ("M", "ce1c74f1cc1e31083744b6eb24b0e60ceaca4b4e", "da745ff335dea94378f5ba2b79e2c9f97cb217aa"),
    ("L", "46c830117b82fb806f6a164fcda25050846cf5f9", "ea91b33ca57ff0581b38e735cc108f831bccbdaa"),
];

/// Both sides of a change, by path.
pub struct Files {
    base: BTreeMap<String, String>,
    head: BTreeMap<String, String>,
}

impl Files {
    pub fn between(clone: &Path, base: &str, head: &str) -> Self {
        Self { base: files_at(clone, base), head: files_at(clone, head) }
    }

    /// Files of 200 lines, a fifth of them new, among short ones that do not change.
    pub fn generated(changed: usize, unchanged: usize) -> Self {
        let side = |functions| {
            let paths =
                (0..changed + unchanged).map(|number| (number, format!("src/part{}/unit{number}.rs", number / 50)));
            paths
                .map(|(number, path)| (path.clone(), module(&path, if number < changed { functions } else { 2 }).0))
                .collect()
        };
        Self { base: side(32), head: side(40) }
    }

    pub fn world(&self) -> World {
        let base: Vec<Edit> = self.base.iter().map(|(path, text)| file(path, text.as_str())).collect();
        let differing = self.head.iter().filter(|(path, text)| self.base.get(*path) != Some(text));
        let gone = self.base.keys().filter(|path| !self.head.contains_key(*path)).map(|path| deleted(path));
        World::only(&base, &differing.map(|(path, text)| file(path, text.as_str())).chain(gone).collect::<Vec<_>>())
    }

    /// Edits twenty of the new statements in the Rust file that has most.
    pub fn with_twenty_lines_changed(&self) -> Edit {
        let new_statements = |path: &String| -> Vec<usize> {
            let old: HashSet<&str> = self.base.get(path).into_iter().flat_map(|text| text.lines()).collect();
            let lines = self.head[path].lines().enumerate();
            lines.filter(|(_, line)| line.ends_with(';') && !old.contains(line)).map(|(index, _)| index).collect()
        };
        let path = self
            .head
            .keys()
            .filter(|path| path.ends_with(".rs"))
            .max_by_key(|path| new_statements(path).len())
            .unwrap();
        let mut lines: Vec<String> = self.head[path].lines().map(Into::into).collect();
        new_statements(path).into_iter().take(20).for_each(|index| lines[index] += " // Checked.");
        file(path, lines.join("\n") + "\n")
    }
}

fn files_at(clone: &Path, commit: &str) -> BTreeMap<String, String> {
    let read = |path: &str| {
        let shown = git::output(git::command(clone).args(["cat-file", "blob", &format!("{commit}:{path}")]), &[]);
        (path.to_owned(), String::from_utf8_lossy(&shown.stdout).into_owned())
    };
    git(clone, &["ls-tree", "-r", "-z", "--name-only", commit]).split_terminator('\0').map(read).collect()
}
