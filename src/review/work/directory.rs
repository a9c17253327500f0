//! Makes, fills and reopens a work directory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::de::IgnoredAny;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::context;
use super::plan_file::{FORMAT, PlanFile, StoredPlan};
use crate::code::language::is_lock_file;
use crate::code::overlay::Overlay;
use crate::config::{Overrides, Settings};
use crate::domain::change::{FileChange, FileStatus};
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::review::{Mode, Review};
use crate::domain::tree::{Tree, stays_inside};
use crate::domain::{patch, text};
use crate::door::Visible;
use crate::outside::file;
use crate::review::gather::{Revision, WORK_ENTRIES, WORK_SIGN};
use crate::review::plan::{Estimate, Plan};

pub enum WorkDir {
    /// Gone when the run ends, so only the tasks are written to it.
    Temporary(TempDir),
    /// To be planned into. Answers that it holds from an earlier run still count.
    Kept { path: PathBuf, base: Arc<dyn Tree> },
    /// Planned by an earlier command.
    Resumed(PathBuf),
}

impl WorkDir {
    pub fn temporary() -> Result<Self> {
        TempDir::with_prefix("reviewer-").map(Self::Temporary).context("cannot make a temporary folder; check TMPDIR")
    }

    /// A new folder outside the checkout if none is given. `base` holds the text of deleted files.
    pub fn kept(path: Option<&Path>, base: Arc<dyn Tree>) -> Result<Self> {
        let path = match path {
            Some(path) => std::path::absolute(path)?,
            None => TempDir::with_prefix("reviewer-").context("cannot make a work directory; give --work-dir")?.keep(),
        };
        if !path.join(WORK_SIGN).exists() && ["files", "tasks", "out"].iter().any(|name| path.join(name).exists()) {
            misuse!("{} holds other files than ours; give an empty or new folder as work-dir", path.display());
        }
        refuse_links(&path)?;
        file::replace(&path.join(WORK_SIGN), "").map_err(|error| Misuse(format!("{error:#}")))?;
        Ok(Self::Kept { path, base })
    }

    /// The stored plan, with what the caller sets over its settings. Whoever answered could also edit the plan, so
    /// none of its settings that name a path or an upload is kept.
    pub fn resume(path: &Path, overrides: &Overrides) -> Result<(Self, Plan)> {
        let remedy = "give the folder that `reviewer prepare` printed as WORK_DIR, or prepare it again";
        let unusable = |problem: &dyn std::fmt::Display| {
            Misuse(format!("cannot read {}: {problem}; {remedy}", path.join("plan.json").display()))
        };
        refuse_links(path)?;
        let bytes = fs::read(path.join("plan.json")).map_err(|error| unusable(&error))?;
        let PlanFile::<IgnoredAny> { format, .. } = serde_json::from_slice(&bytes).map_err(|error| unusable(&error))?;
        if format > FORMAT {
            misuse!("{} was prepared by a newer release; upgrade reviewer, or prepare it again", path.display());
        }
        let PlanFile::<StoredPlan> { plan, .. } = serde_json::from_slice(&bytes).map_err(|error| unusable(&error))?;
        let stored = Settings {
            sarif_file: None,
            upload_sarif: false,
            work_dir: None,
            rules_dir: None,
            ..plan.settings.clone()
        };
        let settings = overrides.settings_after(&stored)?;
        if settings.exclude != plan.settings.exclude {
            misuse!(
                "{} was prepared with another `exclude`, and its prompts are written; prepare it again",
                path.display()
            );
        }
        let plan = plan.open(settings).ok_or_else(|| unusable(&"it has been edited"))?;
        Ok((Self::Resumed(std::path::absolute(path)?), plan))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Temporary(folder) => folder.path(),
            Self::Kept { path, .. } | Self::Resumed(path) => path,
        }
    }

    /// The snapshot of the changed files, over the commit that they were changed in.
    pub fn head_over(&self, plan: &Plan, mut commit: Revision) -> Revision {
        let snapshot = |file: &FileChange| {
            let text = fs::read(self.path().join("files").join(&file.path)).ok().map(|bytes| text::decode(&bytes));
            (file.path.clone(), text.filter(|_| file.status != FileStatus::Deleted))
        };
        let files =
            plan.change.files.iter().filter(|file| has_snapshot(plan, file) || file.status == FileStatus::Deleted);
        commit.tree = Arc::new(Overlay::replacing(commit.tree, files.map(snapshot)));
        commit
    }

    pub fn store_review(&self, review: &Review) -> Result<()> {
        if matches!(self, Self::Temporary(_)) {
            Ok(())
        } else {
            file::replace_json(&self.path().join("findings.json"), review)
        }
    }

    pub fn is_resumed(&self) -> bool {
        matches!(self, Self::Resumed(_))
    }

    /// Leaves nothing of an earlier plan that could be taken for this one's.
    pub fn withdraw_plan(&self) {
        if let Self::Kept { path, .. } = self {
            let _ = fs::remove_dir_all(path.join("files"));
            for name in ["context.json", "plan.json", "findings.json"] {
                let _ = fs::remove_file(path.join(name));
            }
        }
    }

    pub fn store_plan(&self, plan: &Plan, head: &Visible, estimate: &Estimate) -> Result<()> {
        let Self::Kept { path, base } = self else { return Ok(()) };
        self.withdraw_plan();
        let (base, mut files) = (Visible::new(base.clone(), &head.door), BTreeMap::new());
        for file in plan.change.files.iter().filter(|file| plan.covers(&file.path)) {
            let (tree, side) = if file.status == FileStatus::Deleted { (&base, "base") } else { (head, "head") };
            let snapshot = format!("files/{}", file.path);
            // A file may share its name with a deleted file's folder, and then only one of them has a snapshot.
            let written = has_snapshot(plan, file)
                && tree
                    .cleared(&file.path)
                    .is_ok_and(|text| file::replace(&path.join(&snapshot), text.as_str()).is_ok());
            files.insert(file.path.as_str(), context::file(file, written.then_some((snapshot, side))));
        }
        file::replace(&path.join("diff.patch"), patch::render(&plan.change.files))?;
        file::replace_json(&path.join("meta.json"), &plan.subject)?;
        let stored = PlanFile { format: FORMAT, plan: StoredPlan::of(plan) };
        file::replace(&path.join("plan.json"), serde_json::to_string(&stored)? + "\n")?;
        file::replace_json(&path.join("context.json"), &context::whole(plan, estimate, path, files))
    }
}

/// An audit's files are all in its commit, and there can be very many.
fn has_snapshot(plan: &Plan, file: &FileChange) -> bool {
    plan.subject.mode != Mode::Audit && plan.covers(&file.path) && !is_lock_file(&file.path) && stays_inside(&file.path)
}

/// A link would send a write elsewhere, or pass any file off as code or as an answer. A pipe would never end.
fn refuse_links(folder: &Path) -> Result<()> {
    let entries = WORK_ENTRIES.iter().flat_map(|name| WalkDir::new(folder.join(name)).follow_root_links(false));
    if let Some(odd) = entries.flatten().find(|entry| !entry.file_type().is_file() && !entry.file_type().is_dir()) {
        misuse!(
            "{} is a symbolic link or a special file; remove it, or use a new work directory",
            odd.path().display()
        );
    }
    Ok(())
}
