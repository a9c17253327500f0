//! A patch, and where in the checkout it belongs.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::local::repos_of;
use super::target::{Linted, Revision, Scratch, Target, subject_of_today};
use crate::code::overlay::Overlay;
use crate::domain::change::{Change, FileChange, FileStatus};
use crate::domain::diff::DiffLine;
use crate::domain::intent::Intent;
use crate::domain::review::Mode;
use crate::domain::tree::Tree;
use crate::outside::git::{self, Checkout};

/// The most folders that are tried because they hold a file of the right name.
const MAX_FOLDERS: usize = 200;

/// A patch, read with the checkout's HEAD if it applies there or is already part of it. `here` is the current
/// folder.
pub fn patch(bytes: &[u8], checkout: Option<&Checkout>, here: &Path) -> Result<Target> {
    let mut target = Target {
        subject: subject_of_today(Mode::Diff),
        change: git::parse_patch(bytes)?,
        head: Revision::empty(),
        base: Revision::empty().tree,
        policy: Checkout::policy(checkout)?,
        repos: checkout.map(repos_of).unwrap_or_default(),
        root: checkout.map(|checkout| checkout.root().into()),
        conversation: None,
        linted: Linted::default(),
        intent: Intent::default(),
        notes: Vec::new(),
    };
    if let Some(checkout) = checkout {
        let (scratch, commit) = (Scratch::borrowing(Some(checkout))?, checkout.resolve("HEAD").unwrap_or_default());
        // The patch can be read without HEAD, which may not exist yet or be too large to list.
        target.head = scratch.revision(&commit, &commit, None).unwrap_or_else(|_| Revision::empty());
        let trees = [&*target.policy, &*target.head.tree];
        if let Some(folder) = folder_of(&target.change, trees, &from_root(checkout.root(), here)) {
            target.notes.push(format!("The patch's paths were read as relative to {folder}"));
            for file in &mut target.change.files {
                file.old_path.iter_mut().chain([&mut file.path]).for_each(|path| path.insert_str(0, &folder));
            }
        }
        if let Some((base, head)) = scratch.store.patched_tree(&commit, &target.change) {
            (target.base, target.head) = (scratch.store.tree(&base)?, scratch.revision(&head, &commit, None)?);
            return Ok(target);
        }
        target.notes.push("The patch does not fit HEAD, so of its files only the patch's own lines were read.".into());
    }
    // A patch holds the whole of a file only if it adds it.
    let texts = target.change.files.iter().map(|file| (file.path.clone(), file.added_text()));
    target.head.tree = Arc::new(Overlay::replacing(target.head.tree, texts));
    Ok(target)
}

/// With a final slash, or empty at the root.
fn from_root(root: &Path, folder: &Path) -> String {
    folder.strip_prefix(root).into_iter().flatten().map(|name| format!("{}/", name.to_string_lossy())).collect()
}

/// The folder that the patch's paths start from, unless that is the root. `git diff --relative` and `diff -u` leave it
/// out, and `exclude` and the rules need whole paths.
fn folder_of(change: &Change, trees: [&dyn Tree; 2], current: &str) -> Option<String> {
    let fitting = |folder: &str| change.files.iter().filter(|file| fits(file, folder, trees)).count();
    let at_root = fitting("");
    if at_root == change.files.len() {
        return None;
    }
    let edited = || change.files.iter().filter(|file| file.status != FileStatus::Added);
    let exists = |path: String| trees.iter().any(|tree| tree.read(&path).is_ok());
    let present = |folder: &str| edited().filter(|file| exists(format!("{folder}{}", file.base_path()))).count();
    if !current.is_empty() && (fitting(current), present(current)) > (at_root, present("")) {
        return Some(current.into());
    }
    // Any other folder must hold the whole patch. A new file alone proves nothing, as it may be a copy.
    let name = format!("/{}", edited().next()?.base_path());
    let paths = trees.iter().flat_map(|tree| tree.paths());
    let folders = paths.filter_map(|path| Some(format!("{}/", path.strip_suffix(&name)?)));
    let holds_all =
        |folder: &String| change.files.iter().all(|file| fits(file, folder, trees) || is_new(file, folder, trees));
    if present("") > 0 && at_root > 0 { None } else { folders.take(MAX_FOLDERS).find(holds_all) }
}

fn is_new(file: &FileChange, folder: &str, trees: [&dyn Tree; 2]) -> bool {
    file.status == FileStatus::Added && trees.iter().all(|tree| tree.read(&format!("{folder}{}", file.path)).is_err())
}

/// Whether a tree has the file below a folder, with the lines that the patch shows of either side.
fn fits(file: &FileChange, folder: &str, trees: [&dyn Tree; 2]) -> bool {
    let has_side = |tree: &dyn Tree, path: &str, number: fn(&DiffLine) -> Option<u32>| {
        let Ok(text) = tree.text(&format!("{folder}{path}")) else { return false };
        let lines: Vec<&str> = text.lines().collect();
        let mut shown = file.lines().filter_map(|line| Some((number(line)? as usize, line.text.as_str()))).peekable();
        (shown.peek().is_some() || file.hunks.is_empty()) && shown.all(|(at, text)| lines.get(at - 1) == Some(&text))
    };
    let has_file = |tree: &dyn Tree| {
        has_side(tree, &file.path, |line| line.new) || has_side(tree, file.base_path(), |line| line.old)
    };
    trees.into_iter().any(has_file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::tree::MemoryTree;

    #[test]
    fn a_patch_belongs_where_its_lines_are() {
        let tree =
            MemoryTree::from_iter([("lib.rs", "root\n"), ("a/lib.rs", "a\n"), ("b/lib.rs", "b\n"), ("a/x.rs", "x\n")]);
        let edit = |path: &str, old: &str| format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+new\n");
        let addition = "--- /dev/null\n+++ b/x.rs\n@@ -0,0 +1 @@\n+x\n".to_owned();
        for (patch, current, expected) in [
            (edit("lib.rs", "root"), "a/", None),
            (edit("lib.rs", "a"), "a/", Some("a/")),
            (edit("lib.rs", "b"), "", Some("b/")),
            (edit("lib.rs", "neither"), "a/", None),
            (edit("x.rs", "older"), "a/", Some("a/")),
            (addition.clone(), "a/", Some("a/")),
            (addition, "", None),
        ] {
            let change = git::parse_patch(patch.as_bytes()).unwrap();
            assert_eq!(folder_of(&change, [&tree, &tree], current).as_deref(), expected, "{patch} in {current}");
        }
    }
}
