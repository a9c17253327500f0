//! A model's edits, held against the files on disk and written all together or not at all.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::domain::tree::{Tree, Unreadable, stays_inside};
use crate::door::{Door, Visible, secrets};
use crate::outside::git::Checkout;

/// After this the diff that is shown is longer than it need be, and still right.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// The files that a fix may read and write.
pub struct Workspace<'a> {
    pub checkout: &'a Checkout,
    pub door: &'a Door,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Edit {
    pub path: String,
    /// Empty to create the file.
    pub search: String,
    pub replace: String,
}

/// Exists only in memory until it is applied.
pub struct Patch(BTreeMap<String, Rewrite>);

struct Rewrite {
    /// None for a new file.
    before: Option<String>,
    after: String,
}

impl Workspace<'_> {
    /// As they are on disk now.
    pub fn files(&self) -> Visible {
        Visible::new(self.checkout.working_tree(), self.door)
    }

    pub(super) fn patch(&self, edits: &[Edit]) -> Result<Patch> {
        let (files, mut rewrites) = (self.files(), BTreeMap::new());
        for edit in edits {
            let cannot = || format!("cannot edit {}", edit.path);
            let rewrite = match rewrites.entry(edit.path.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let before = self.read(&files, &edit.path).with_context(cannot)?;
                    entry.insert(Rewrite { after: before.clone().unwrap_or_default(), before })
                }
            };
            rewrite.after = edit.applied_to(&rewrite.after).with_context(cannot)?;
        }
        rewrites.retain(|_, rewrite| rewrite.before.as_deref().unwrap_or_default() != rewrite.after);
        ensure!(!rewrites.is_empty(), "the model proposed no change");
        Ok(Patch(rewrites))
    }

    /// Every file is written aside first, so that only renames follow the last look at the originals.
    pub fn apply(&self, patch: &Patch) -> Result<()> {
        let (root, files) = (self.checkout.root(), self.files());
        let is_unchanged = || {
            patch.0.iter().try_for_each(|(path, rewrite)| match self.read(&files, path) {
                Ok(now) if now == rewrite.before => Ok(()),
                _ => bail!("{path} has changed since the patch was made"),
            })
        };
        is_unchanged()?;
        let staged = patch.0.iter().map(|(path, rewrite)| {
            stage(&root.join(path), &rewrite.after).with_context(|| format!("cannot write {path}"))
        });
        let staged: Vec<_> = staged.collect::<Result<_>>()?;
        is_unchanged()?;
        for (done, (path, file)) in patch.0.keys().zip(staged).enumerate() {
            if let Err(error) = file.persist(root.join(path)) {
                patch.0.iter().take(done).try_for_each(|(path, rewrite)| {
                    rewrite.undo(&root.join(path)).with_context(|| format!("{path} is patched, and cannot be restored"))
                })?;
                bail!("cannot write {path}: {}", error.error);
            }
        }
        Ok(())
    }

    /// None if the file may be created. An error if it may not be written.
    fn read(&self, files: &dyn Tree, path: &str) -> Result<Option<String>> {
        let is_plain = stays_inside(path) && !path.split('/').any(|part| part == ".");
        ensure!(is_plain, "it is not a plain path inside the repository and outside .git");
        ensure!(self.door.admits(path), "it is excluded");
        let place = self.checkout.root().canonicalize()?.join(path);
        let folder = place.parent().unwrap_or(&place);
        ensure!(folder.canonicalize().context("its folder is missing")? == folder, "its folder is a symbolic link");
        match files.read(path) {
            Ok(bytes) => {
                let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
                text.map(Some).context("it is not UTF-8 text")
            }
            Err(Unreadable::Missing) => match place.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                _ => bail!("git ignores it, or it is not a file"),
            },
            Err(cause) => Err(cause.into()),
        }
    }
}

impl Patch {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// A unified diff, for reading.
    pub fn render(&self) -> String {
        let file = |(path, Rewrite { before, after }): (&String, &Rewrite)| {
            let old_name = if before.is_some() { format!("a/{path}") } else { "/dev/null".into() };
            let diff =
                similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(before.as_deref().unwrap_or(""), after);
            diff.unified_diff().header(&old_name, &format!("b/{path}")).to_string()
        };
        secrets::mask(&self.0.iter().map(file).collect::<String>()).into()
    }
}

impl Rewrite {
    fn undo(&self, path: &Path) -> std::io::Result<()> {
        match &self.before {
            Some(before) => Ok(stage(path, before)?.persist(path).map(drop)?),
            None => std::fs::remove_file(path),
        }
    }
}

impl Edit {
    /// The model sees plain line ends. The new lines take the ending of the place where they go.
    fn applied_to(&self, text: &str) -> Result<String> {
        let [plain, search, replace] = [text, &self.search, &self.replace].map(|text| text.replace("\r\n", "\n"));
        ensure!(!replace.contains(secrets::MASK), "the edit would write the placeholder of a masked secret");
        let is_unseen = |c: char| c.is_control() && !matches!(c, '\n' | '\t') && !search.contains(c);
        ensure!(!replace.contains(is_unseen), "the edit holds control characters");
        let start = match (plain.find(&search), plain.rfind(&search)) {
            (Some(first), Some(last)) if first == last => first,
            (Some(_), _) => bail!("the text to replace occurs more than once"),
            _ if search.contains(secrets::MASK) => bail!("the text to replace holds a secret, so change it by hand"),
            _ => bail!("the text to replace is not there"),
        };
        let returns: Vec<usize> =
            text.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
        let [start, end] = [start, start + search.len()].map(|at| at + returns.partition_point(|&each| each < at));
        let line_end = text[start..].find('\n').map(|at| start + at).or(text.rfind('\n'));
        let ending = if line_end.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" };
        Ok([&text[..start], &replace.replace('\n', ending), &text[end..]].concat())
    }
}

/// A file beside `path` with its permissions, which goes away unless it is renamed.
fn stage(path: &Path, text: &str) -> std::io::Result<NamedTempFile> {
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| std::fs::File::create_new(path))?;
    if let Ok(original) = path.symlink_metadata() {
        file.as_file().set_permissions(original.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    Ok(file)
}
