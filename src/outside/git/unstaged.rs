//! Work on disk that is not staged, read as `git add` would read it but without writing to the checkout.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use git2::{AttrCheckFlags, AttrValue, ObjectType, Oid, Repository, StatusOptions, StatusShow};

use super::error::Error;
use super::libgit2::extended_flags;
use super::objects::{self, Entry, Files, Kind};
use crate::domain::text;
use crate::domain::tree::MAX_FILE_BYTES;

#[derive(Debug, Clone)]
pub struct Unstaged {
    path: Vec<u8>,
    pub is_untracked: bool,
    is_deleted: bool,
    /// Git would pass it through a program, such as git-crypt, and we run none.
    pub needs_filter: bool,
}

impl Unstaged {
    pub fn name(&self) -> String {
        text::decode_name(&self.path)
    }
}

pub fn list(repository: &Repository, root: &Path) -> Result<Vec<Unstaged>, Error> {
    let index = repository.index().map_err(Error::of_index)?;
    let mut options = StatusOptions::new();
    options.show(StatusShow::Workdir).include_untracked(true).recurse_untracked_dirs(true).exclude_submodules(true);
    let mut files = Vec::new();
    for entry in repository.statuses(Some(&mut options))?.iter() {
        let (path, status) = (Path::new(OsStr::from_bytes(entry.path_bytes())), entry.status());
        // libgit2 takes the files that a sparse checkout leaves out for deleted.
        let is_left_out = index.get_path(path, 0).is_some_and(|entry| extended_flags(&entry).is_skip_worktree());
        let is_other_repository = status.is_wt_new() && root.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
        if !is_left_out && !is_other_repository {
            files.push(Unstaged {
                path: entry.path_bytes().to_vec(),
                is_untracked: status.is_wt_new(),
                is_deleted: status.is_wt_deleted(),
                needs_filter: !status.is_wt_deleted()
                    && matches!(attribute(repository, path, "filter"), AttrValue::String(name) if name != "lfs"),
            });
        }
    }
    Ok(files)
}

pub fn stage(
    repository: &Repository,
    root: &Path,
    file: &Unstaged,
    files: &mut Files,
    store: &Repository,
) -> Result<(), Error> {
    let staged = files.remove(&file.path);
    if file.is_deleted {
        return Ok(());
    }
    let relative = Path::new(OsStr::from_bytes(&file.path));
    let path = root.join(relative);
    let unreadable = |cause| Error::Read { path: path.clone(), cause };
    let entry = if path.is_symlink() {
        let target = fs::read_link(&path).map_err(unreadable)?;
        Entry::link(objects::write(store, ObjectType::Blob, target.as_os_str().as_bytes())?)
    } else if file.needs_filter || !path.is_file() {
        // No object has this id, so the file counts as changed and unread.
        Entry::file(Oid::hash_object(ObjectType::Tag, &file.path)?)
    } else {
        // One byte past the limit is enough for the file to count as too large.
        let mut bytes = Vec::new();
        let limit = MAX_FILE_BYTES as u64 + 1;
        File::open(&path).and_then(|opened| opened.take(limit).read_to_end(&mut bytes)).map_err(unreadable)?;
        let staged = staged.filter(|entry| entry.kind() == Kind::File);
        let staged_blob = staged.and_then(|entry| objects::blob(store, entry.id).ok());
        let keeps_returns = staged_blob.is_some_and(|blob| blob.content().contains(&b'\r'));
        let is_whole_text = bytes.len() <= MAX_FILE_BYTES && !text::is_binary(&bytes);
        if is_whole_text && !keeps_returns && converts_line_ends(repository, relative) {
            bytes = with_line_feeds(&bytes);
        }
        let id = objects::write(store, ObjectType::Blob, &bytes)?;
        staged.map_or(Entry::file(id), |entry| Entry { id, ..entry })
    };
    files.insert(file.path.clone(), entry);
    Ok(())
}

fn converts_line_ends(repository: &Repository, path: &Path) -> bool {
    let is_automatic = || {
        let Ok(config) = repository.config() else { return false };
        config.get_bool("core.autocrlf").unwrap_or(false)
            || config.get_string("core.autocrlf").is_ok_and(|value| value == "input")
    };
    match attribute(repository, path, "text") {
        AttrValue::False => false,
        AttrValue::Unspecified => attribute(repository, path, "eol") != AttrValue::Unspecified || is_automatic(),
        _ => true,
    }
}

fn with_line_feeds(bytes: &[u8]) -> Vec<u8> {
    let kept = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    kept.map(|at| bytes[at]).collect()
}

fn attribute<'r>(repository: &'r Repository, path: &Path, name: &str) -> AttrValue<'r> {
    AttrValue::from_bytes(repository.get_attr_bytes(path, name, AttrCheckFlags::default()).ok().flatten())
}
