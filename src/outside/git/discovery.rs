//! Finds the user's repository as git would, and tells one that cannot be opened from none.

use std::path::{Path, PathBuf};

use git2::{ErrorCode, Repository};

use super::error::Error;
use super::libgit2;
use crate::config::Environment;

/// What git tells the programs that it starts, such as hooks.
#[derive(Debug, Default)]
pub struct GitVariables {
    pub git_dir: Option<PathBuf>,
    pub work_tree: Option<PathBuf>,
    pub index_file: Option<PathBuf>,
}

impl GitVariables {
    pub fn of(environment: &Environment) -> Self {
        let path = |name| environment.get(name).map(PathBuf::from);
        Self { git_dir: path("GIT_DIR"), work_tree: path("GIT_WORK_TREE"), index_file: path("GIT_INDEX_FILE") }
    }
}

pub fn open(dir: &Path, variables: &GitVariables) -> Result<Repository, Error> {
    libgit2::configure();
    let repository = match &variables.git_dir {
        Some(git_dir) => named(dir, &dir.join(git_dir))?,
        None => around(dir)?,
    };
    if let Some(work_tree) = &variables.work_tree {
        repository.set_workdir(&dir.join(work_tree), false).map_err(|error| unsupported(work_tree, &error))?;
    }
    Ok(repository)
}

fn around(dir: &Path) -> Result<Repository, Error> {
    let dir = std::path::absolute(dir).unwrap_or_else(|_| dir.into());
    // libgit2 also says "not found" of a damaged repository, and of a worktree whose repository has moved.
    let is_checkout = |folder: &Path| folder.join(".git").is_file() || folder.join(".git/HEAD").exists();
    Repository::discover(&dir).map_err(|error| match error.code() {
        ErrorCode::NotFound if !dir.ancestors().any(is_checkout) => Error::NoRepository(dir.clone()),
        _ => unsupported(&dir, &error),
    })
}

fn named(dir: &Path, git_dir: &Path) -> Result<Repository, Error> {
    let repository = Repository::open(git_dir).map_err(|error| unsupported(git_dir, &error))?;
    // A hook may have entered a subfolder, which is not the top of the checkout.
    if let Some(found) = around(dir).ok().filter(|found| found.path() == repository.path()) {
        return Ok(found);
    }
    let knows_its_files = repository.is_worktree() || repository.config()?.get_path("core.worktree").is_ok();
    if !repository.is_bare() && !knows_its_files {
        repository.set_workdir(dir, false)?;
    }
    Ok(repository)
}

fn unsupported(path: &Path, error: &git2::Error) -> Error {
    Error::Unsupported { path: path.into(), cause: error.message().to_owned() }
}
