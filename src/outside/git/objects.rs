//! Bounded reading, comparing and writing of trees and blobs.

use std::collections::{BTreeMap, HashSet};

use git2::{Blob, ObjectType, Oid, Repository};

use super::error::Error;
use crate::domain::text;
use crate::domain::tree::{MAX_FILE_BYTES, Unreadable};

/// A few trees that name each other many times can spell billions of paths, so a walk counts the bytes that its
/// paths and entries take. This is enough for a million files.
const MAX_LISTING_BYTES: usize = 256 << 20;
const SHA256_DIGITS: usize = 64;

const KIND_MASK: u32 = 0o170_000;
const FOLDER: u32 = 0o040_000;
const LINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;
const PLAIN_FILE: u32 = 0o100_644;

/// Everything in a tree but its folders, by path.
pub type Files = BTreeMap<Vec<u8>, Entry>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub id: Oid,
    pub mode: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    File,
    Folder,
    Link,
    Submodule,
}

/// A path whose entry is not the same in two trees.
pub struct Difference {
    pub path: Vec<u8>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Entry {
    pub fn file(id: Oid) -> Self {
        Self { id, mode: PLAIN_FILE }
    }

    pub fn link(id: Oid) -> Self {
        Self { id, mode: LINK }
    }

    pub fn kind(self) -> Kind {
        match self.mode & KIND_MASK {
            FOLDER => Kind::Folder,
            LINK => Kind::Link,
            SUBMODULE => Kind::Submodule,
            _ => Kind::File,
        }
    }

    fn of(entry: &git2::TreeEntry) -> Self {
        Self { id: entry.id(), mode: entry.filemode().cast_unsigned() }
    }
}

/// Accepts whole ids only, as git2 would pad a short one with zeros.
pub fn parse_id(id: &str) -> Result<Oid, Error> {
    if id.len() == SHA256_DIGITS {
        return Err(Error::Sha256);
    }
    let parsed = Oid::from_str(id).ok().filter(|parsed| parsed.as_bytes().len() * 2 == id.len());
    parsed.ok_or_else(|| Error::MissingObject(id.to_owned()))
}

/// The tree that a commit or tree id stands for.
pub fn root(repository: &Repository, id: Oid) -> Result<Oid, Error> {
    let tree = repository.find_object(id, None).and_then(|object| object.peel_to_tree());
    tree.map(|tree| tree.id()).map_err(|_| Error::MissingObject(id.to_string()))
}

pub fn find(repository: &Repository, root: Oid, path: &str) -> Result<Option<Entry>, Error> {
    let mut current = Entry { id: root, mode: FOLDER };
    for name in path.split('/') {
        // git2 panics on a name with a NUL.
        if current.kind() != Kind::Folder || name.contains('\0') {
            return Ok(None);
        }
        let folder = tree(repository, current.id)?;
        // A name that is not UTF-8 is known outside by its lossy spelling.
        let found = if name.contains(char::REPLACEMENT_CHARACTER) {
            folder.iter().find(|entry| text::decode_name(entry.name_bytes()) == name)
        } else {
            folder.get_name_bytes(name.as_bytes())
        };
        let Some(entry) = found else { return Ok(None) };
        current = Entry::of(&entry);
    }
    Ok(Some(current))
}

pub fn files(repository: &Repository, root: Oid) -> Result<Files, Error> {
    Ok(compare(repository, None, root)?.into_iter().filter_map(|added| Some((added.path, added.new?))).collect())
}

/// Sorted by path. Unlike libgit2's own comparison, this never opens a folder that is the same on both sides.
pub fn compare(repository: &Repository, old: Option<Oid>, new: Oid) -> Result<Vec<Difference>, Error> {
    let mut differences = Vec::new();
    let mut room = MAX_LISTING_BYTES;
    let mut pending = vec![(Vec::new(), [old, Some(new)])];
    while let Some((prefix, folders)) = pending.pop() {
        let mut children: BTreeMap<(Vec<u8>, bool), [Option<Entry>; 2]> = BTreeMap::new();
        for (side, id) in folders.into_iter().enumerate() {
            let Some(id) = id else { continue };
            for child in &tree(repository, id)? {
                let entry = Entry::of(&child);
                children.entry((child.name_bytes().to_vec(), entry.kind() == Kind::Folder)).or_default()[side] =
                    Some(entry);
            }
        }
        for ((name, is_folder), [old, new]) in children.into_iter().filter(|(_, [old, new])| old != new) {
            let mut path = [prefix.as_slice(), &name].concat();
            room = room.checked_sub(path.len() + size_of::<Difference>()).ok_or(Error::TreeTooLarge)?;
            if is_folder {
                path.push(b'/');
                pending.push((path, [old, new].map(|side| side.map(|folder| folder.id))));
            } else {
                differences.push(Difference { path, old, new });
            }
        }
    }
    differences.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(differences)
}

/// Whether a commit and all its files are present. `whole` remembers folders that are known to be.
pub fn is_complete(repository: &Repository, commit: Oid, whole: &mut HashSet<Oid>) -> bool {
    let (Ok(database), Ok(root)) = (repository.odb(), root(repository, commit)) else { return false };
    let mut seen = HashSet::new();
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        if whole.contains(&id) || !seen.insert(id) {
            continue;
        }
        let Ok(folder) = tree(repository, id) else { return false };
        for entry in folder.iter().map(|child| Entry::of(&child)) {
            match entry.kind() {
                Kind::Folder => pending.push(entry.id),
                Kind::File | Kind::Link if !database.exists(entry.id) => return false,
                _ => {}
            }
        }
    }
    whole.extend(seen);
    true
}

/// Reads the object's header only.
pub fn size(repository: &Repository, id: Oid) -> Option<usize> {
    Some(repository.odb().ok()?.read_header(id).ok()?.0)
}

pub fn blob(repository: &Repository, id: Oid) -> Result<Blob<'_>, Unreadable> {
    if size(repository, id).is_some_and(|size| size > MAX_FILE_BYTES) {
        return Err(Unreadable::TooLarge);
    }
    repository.find_blob(id).map_err(|_| Unreadable::Failed("this clone does not hold the file's content".into()))
}

pub fn write(repository: &Repository, kind: ObjectType, bytes: &[u8]) -> Result<Oid, Error> {
    let (database, id) = (repository.odb()?, Oid::hash_object(kind, bytes)?);
    // Writing an object that the checkout already has would touch the checkout's copy.
    Ok(if database.exists(id) { id } else { database.write(kind, bytes)? })
}

/// Path order is git's tree order, so each folder is finished before the next begins.
pub fn write_tree(repository: &Repository, files: &Files) -> Result<Oid, Error> {
    let mut root = Vec::new();
    let mut open: Vec<(&[u8], Vec<u8>)> = Vec::new();
    // The last round has no file, and closes every folder.
    for file in files.iter().map(Some).chain([None]) {
        let mut folders: Vec<&[u8]> = file.iter().flat_map(|(path, _)| path.split(|&byte| byte == b'/')).collect();
        let name = folders.pop();
        let shared = open.iter().zip(&folders).take_while(|((open, _), wanted)| open == *wanted).count();
        while open.len() > shared
            && let Some((name, body)) = open.pop()
        {
            let folder = Entry { id: write(repository, ObjectType::Tree, &body)?, mode: FOLDER };
            append(open.last_mut().map_or(&mut root, |(_, body)| body), name, folder);
        }
        open.extend(folders.into_iter().skip(shared).map(|name| (name, Vec::new())));
        if let (Some(name), Some((_, &entry))) = (name, file) {
            append(open.last_mut().map_or(&mut root, |(_, body)| body), name, entry);
        }
    }
    write(repository, ObjectType::Tree, &root)
}

fn append(tree: &mut Vec<u8>, name: &[u8], entry: Entry) {
    tree.extend([format!("{:o} ", entry.mode).as_bytes(), name, b"\0", entry.id.as_bytes()].concat());
}

fn tree(repository: &Repository, id: Oid) -> Result<git2::Tree<'_>, Error> {
    repository.find_tree(id).map_err(|_| Error::MissingObject(id.to_string()))
}
