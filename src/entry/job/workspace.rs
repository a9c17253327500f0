//! The job's workspace, which the pull request may have filled with anything.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::config::Environment;
use crate::domain::misuse::{Misuse, misuse};
use crate::outside::file;
use crate::outside::git::Checkout;
use crate::review::gather::Target;

pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// Makes it the current folder, against which all paths in inputs are read.
    pub fn enter(environment: &Environment, variable: &str) -> Result<Self> {
        let given = environment.get(variable).unwrap_or(".");
        let entered = std::env::set_current_dir(given).and_then(|()| std::path::absolute(given));
        Ok(Self { root: entered.map_err(|error| Misuse(format!("cannot enter {given}: {error}; check {variable}")))? })
    }

    /// None if nothing is checked out, or libgit2 cannot open it.
    pub fn checkout(&self) -> Option<Checkout> {
        let found = self.root.join(".git").exists().then(|| Checkout::discover(&self.root))?;
        found.inspect_err(|error| tracing::warn!("the checkout is not used: {error}")).ok()
    }

    /// Where to write a file of ours. A checked-out link on the way could send the write anywhere.
    pub fn own_path(&self, path: &str) -> Result<PathBuf> {
        let whole = self.root.join(path);
        let folder = whole.parent().and_then(|folder| folder.strip_prefix(&self.root).ok());
        if let Some(link) = folder.and_then(|folder| file::link_in(&self.root, folder)) {
            misuse!("{} is a symbolic link, so {path} will not be written; choose another path", link.display());
        }
        Ok(whole)
    }

    /// Stored answers are believed, so the pull request must not be able to bring its own.
    pub fn guard_work_dir(&self, path: &str, target: &Target) -> Result<()> {
        let whole = self.own_path(&format!("{path}/tasks"))?;
        let Some(inside) = whole.parent().and_then(|folder| folder.strip_prefix(&self.root).ok()) else {
            return Ok(());
        };
        let inside: PathBuf = inside.components().filter(|part| *part != Component::CurDir).collect();
        let mut tracked =
            target.head.tree.paths().into_iter().chain(target.change.files.iter().map(|file| file.path.clone()));
        if let Some(planted) = tracked.find(|file| Path::new(file).starts_with(&inside) || inside.starts_with(file)) {
            misuse!("work-dir {path} holds the repository's own file {planted}; use a folder that git does not track");
        }
        Ok(())
    }

    /// Later steps run outside the container, where only a relative path means the same.
    pub fn relative(&self, path: &str) -> String {
        Path::new(path).strip_prefix(&self.root).map_or(path.into(), |inside| inside.to_string_lossy().into())
    }
}
