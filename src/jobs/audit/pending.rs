//! The work directories of audits. Beside the plan, each holds `audit.json`: what the ledger will say of it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::ledger;
use crate::config::Environment;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::text;
use crate::outside::file;

const RECORD: &str = "audit.json";
const LOCK: &str = "audit.lock";

/// The same for every audit of a checkout that has the same `slug`, so that one resumes another. None if the user
/// has no home.
pub fn default_folder(environment: &Environment, root: &Path, slug: Option<&str>) -> Option<PathBuf> {
    Some(folder_of_checkout(environment, root)?.join(slug.map_or("latest".into(), |slug| format!("named-{slug}"))))
}

/// The audits in a checkout's default folders, oldest first.
pub fn all(environment: &Environment, root: &Path) -> Vec<(PathBuf, ledger::AuditRun)> {
    let entries = folder_of_checkout(environment, root).into_iter().flat_map(fs::read_dir).flatten().flatten();
    let mut audits: Vec<_> = entries.filter_map(|entry| Some((entry.path(), read(&entry.path())?))).collect();
    audits.sort_by(|(_, one), (_, other)| one.created_at.cmp(&other.created_at));
    audits
}

/// Prompts hold the repository's code, and stored answers are believed.
pub(super) fn make_private(folder: &Path) -> Result<&Path> {
    let made = file::create_private_folder(folder);
    made.map_err(|error| Misuse(format!("cannot make {}: {error}; give --work-dir", folder.display())))?;
    Ok(folder)
}

/// Claims a work directory for as long as the result lives. The answers of an unfinished audit stay.
pub(super) fn begin(folder: &Path, record: &ledger::AuditRun) -> Result<File> {
    let lock = file::create(&folder.join(LOCK)).with_context(|| format!("cannot write in {}", folder.display()))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        misuse!("another audit is running in {}; wait for it, or give another --work-dir", folder.display());
    }
    // A finished audit's receipts would count against this one's cap.
    if read(folder).is_some_and(|last| last.finalized) {
        for name in ["tasks", "out", "set-aside"] {
            let _ = fs::remove_dir_all(folder.join(name));
        }
    }
    // If we are stopped now, the last plan must not pass for this record's.
    let _ = fs::remove_file(folder.join("plan.json"));
    write(folder, record).map(|()| lock)
}

pub(super) fn read(folder: &Path) -> Option<ledger::AuditRun> {
    serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()
}

pub(super) fn write(folder: &Path, record: &ledger::AuditRun) -> Result<()> {
    file::replace_json(&folder.join(RECORD), record)
}

fn folder_of_checkout(environment: &Environment, root: &Path) -> Option<PathBuf> {
    let absolute = |name| environment.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?;
    Some(cache.join("reviewer/audits").join(text::digest([root.to_string_lossy()])))
}
