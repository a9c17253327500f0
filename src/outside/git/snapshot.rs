//! The files of one commit, read from git objects.

use git2::Oid;

use super::error::Error;
use super::libgit2::SharedRepository;
use super::objects::{self, Kind};
use crate::domain::text;
use crate::domain::tree::{Tree, Unreadable};

pub struct Snapshot {
    repository: SharedRepository,
    root: Oid,
    paths: Vec<String>,
}

impl Snapshot {
    /// Lists the files at once, because a tree that seemed empty would lose its rules unnoticed.
    pub fn list(repository: SharedRepository, root: Oid) -> Result<Self, Error> {
        let files = objects::compare(&repository.lock(), None, root)?;
        let mut paths: Vec<_> = files
            .into_iter()
            .filter(|file| file.new.is_some_and(|entry| entry.kind() != Kind::Submodule))
            .map(|file| text::decode_name(&file.path))
            .collect();
        paths.sort();
        Ok(Self { repository, root, paths })
    }
}

impl Tree for Snapshot {
    fn paths(&self) -> Vec<String> {
        self.paths.clone()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        let repository = self.repository.lock();
        let found = objects::find(&repository, self.root, path).map_err(|error| Unreadable::Failed(error.to_string()));
        let entry = found?.ok_or(Unreadable::Missing)?;
        match entry.kind() {
            Kind::File => Ok(objects::blob(&repository, entry.id)?.content().to_vec()),
            Kind::Link => Err(Unreadable::Link(text::decode(objects::blob(&repository, entry.id)?.content()))),
            Kind::Folder | Kind::Submodule => Err(Unreadable::Missing),
        }
    }
}
