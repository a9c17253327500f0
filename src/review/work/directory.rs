//! The work directory: what outside agents read, and what later commands resume from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::code::overlay::Overlay;
use crate::domain::change::{FileChange, FileStatus};
use crate::domain::diff::Side;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::review::{Mode, Review};
use crate::domain::tree::{Tree, stays_inside};
use crate::domain::{patch, text};
use crate::outside::file;
use crate::review::Run;
use crate::review::gather::Revision;
use crate::review::plan::{Plan, is_lock_file};
use crate::rules::checks::secrets;

const PLAN_FORMAT: u64 = 1;
const CONTEXT_SCHEMA: u32 = 4;
const MANIFESTS: [&str; 7] = [
    "Cargo.toml",
    "Cargo.lock",
    "deny.toml",
    ".cargo/audit.toml",
    ".cargo/config.toml",
    "clippy.toml",
    "rust-toolchain.toml",
];
/// Marks a folder as ours, in which we may replace and delete.
const SIGN: &str = ".reviewer-work";

pub enum WorkDir {
    /// Gone when the run ends, so only the tasks are written to it.
    Temporary(TempDir),
    /// To be planned into. Answers that it holds from an earlier run still count.
    Kept { path: PathBuf, base: Arc<dyn Tree> },
    /// Planned by an earlier command.
    Resumed(PathBuf),
}

#[derive(Deserialize)]
struct Stored<T> {
    format: u64,
    plan: T,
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
        if !path.join(SIGN).exists() && ["files", "tasks", "out"].iter().any(|name| path.join(name).exists()) {
            misuse!("{} holds other files than ours; give an empty or new folder as work-dir", path.display());
        }
        file::replace(&path.join(SIGN), "").map_err(|error| Misuse(format!("{error:#}")))?;
        Ok(Self::Kept { path, base })
    }

    pub fn resume(path: &Path) -> Result<(Self, Plan)> {
        let remedy = "give the folder that `reviewer prepare` printed as WORK_DIR, or prepare it again";
        let unusable = |problem: &dyn std::fmt::Display| {
            Misuse(format!("cannot read {}: {problem}; {remedy}", path.join("plan.json").display()))
        };
        let bytes = fs::read(path.join("plan.json")).map_err(|error| unusable(&error))?;
        let Stored::<serde::de::IgnoredAny> { format, .. } =
            serde_json::from_slice(&bytes).map_err(|error| unusable(&error))?;
        if format > PLAN_FORMAT {
            misuse!("{} was prepared by a newer release; upgrade reviewer, or prepare it again", path.display());
        }
        let Stored::<Plan> { plan, .. } = serde_json::from_slice(&bytes).map_err(|error| unusable(&error))?;
        if !is_whole(&plan) {
            return Err(unusable(&"it has been edited").into());
        }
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
        let changed = Overlay::replacing(commit.tree, files.map(snapshot));
        commit.tree = Arc::new(Overlay::hiding(Arc::new(changed), &plan.settings.exclude));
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

    pub fn store_plan(&self, run: &Run) -> Result<()> {
        let (Self::Kept { path, base }, plan) = (self, &run.plan) else { return Ok(()) };
        self.withdraw_plan();
        let mut files = BTreeMap::new();
        for file in plan.change.files.iter().filter(|file| plan.is_reviewed(&file.path)) {
            let (tree, side) =
                if file.status == FileStatus::Deleted { (base, "base") } else { (&run.code.head, "head") };
            let snapshot = format!("files/{}", file.path);
            let text = tree.text(&file.path).ok().filter(|_| has_snapshot(plan, file));
            // A file may share its name with a deleted file's folder, and then only one of them has a snapshot.
            let written = text.is_some_and(|text| file::replace(&path.join(&snapshot), &*secrets::mask(&text)).is_ok());
            let entry = json!({
                "status": file.status,
                "old_path": file.old_path,
                "manifest": is_manifest(&file.path),
                "snapshot": written.then_some(snapshot),
                "snapshot_ref": written.then_some(side),
                "ranges": { "right": file.ranges(Side::Right), "left": file.ranges(Side::Left) },
            });
            files.insert(file.path.as_str(), entry);
        }
        file::replace(&path.join("diff.patch"), patch::render(&plan.change.files))?;
        file::replace_json(&path.join("meta.json"), &plan.subject)?;
        file::replace(
            &path.join("plan.json"),
            format!("{{\"format\":{PLAN_FORMAT},\"plan\":{}}}\n", serde_json::to_string(plan)?),
        )?;
        file::replace_json(&path.join("context.json"), &context(run, files))
    }
}

fn context(run: &Run, files: BTreeMap<&str, Value>) -> Value {
    let (plan, subject) = (&run.plan, &run.plan.subject);
    let all: Vec<&str> = files.keys().copied().collect();
    let manifests: Vec<&str> = all.iter().copied().filter(|path| is_manifest(path)).collect();
    let skipped: Vec<&str> =
        plan.files.iter().map(|file| file.path.as_str()).filter(|path| !files.contains_key(path)).collect();
    let agent = |(name, _): &(String, _)| {
        let readings: Vec<_> = plan.readings.iter().filter(|reading| reading.agent == *name).collect();
        let mut paths: Vec<&str> = readings.iter().flat_map(|reading| plan.paths_in(reading.shard)).collect();
        paths.dedup();
        let tasks: Vec<_> =
            readings.iter().map(|reading| format!("tasks/review.{name}.{}.md", reading.number)).collect();
        let manifests = if name == "security" { &manifests[..] } else { &[] };
        Some(
            json!({ "name": name, "rules": tasks.first()?, "tasks": tasks, "files": paths, "manifest_files": manifests }),
        )
    };
    let agents: Vec<Value> = plan.agents.iter().filter_map(agent).collect();
    json!({
        "schema_version": CONTEXT_SCHEMA,
        "mode": subject.mode,
        "repo": subject.repo,
        "pr_number": subject.pr_number,
        "head_sha": subject.head_sha,
        "base_sha": subject.base_sha,
        "work_dir": run.work.path().to_string_lossy(),
        "totals": { "files": all.len(), "skipped": skipped.len(), "agents": agents.len(), "est_tokens": run.estimate.total().tokens() },
        "all_files": all,
        "skipped_files": skipped,
        "manifest_files": manifests,
        "agents": agents,
        "files": files,
    })
}

/// An audit's files are all in its commit, and there can be very many.
fn has_snapshot(plan: &Plan, file: &FileChange) -> bool {
    plan.subject.mode != Mode::Audit
        && plan.is_reviewed(&file.path)
        && !is_lock_file(&file.path)
        && stays_inside(&file.path)
}

fn is_manifest(path: &str) -> bool {
    MANIFESTS.iter().any(|name| Path::new(path).ends_with(name))
}

/// Whether its indexes and names can be used without further checks.
fn is_whole(plan: &Plan) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    plan.shards.iter().flat_map(|shard| &shard.views).all(|&view| view < plan.views.len())
        && plan.readings.iter().all(|reading| reading.shard < plan.shards.len() && is_name(&reading.agent))
}
