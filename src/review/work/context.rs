//! `context.json`, schema 4: the index of a work directory, for outside agents.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::code::language::is_manifest;
use crate::domain::change::FileChange;
use crate::domain::diff::Side;
use crate::review::plan::{Estimate, Plan};

const SCHEMA: u32 = 4;

/// `snapshot` is the file's path in the work directory, and the commit that it is from.
pub(super) fn file(file: &FileChange, snapshot: Option<(String, &str)>) -> Value {
    let (snapshot, snapshot_ref) = snapshot.unzip();
    json!({
        "status": file.status,
        "old_path": file.old_path,
        "manifest": is_manifest(&file.path),
        "snapshot": snapshot,
        "snapshot_ref": snapshot_ref,
        "ranges": { "right": file.ranges(Side::Right), "left": file.ranges(Side::Left) },
    })
}

pub(super) fn whole(plan: &Plan, estimate: &Estimate, work_dir: &Path, files: BTreeMap<&str, Value>) -> Value {
    let Plan { subject, assignment, .. } = plan;
    let all: Vec<&str> = files.keys().copied().collect();
    let manifests: Vec<&str> = all.iter().copied().filter(|path| is_manifest(path)).collect();
    let skipped: Vec<&str> =
        plan.files.iter().map(|file| file.path.as_str()).filter(|path| !files.contains_key(path)).collect();
    let agent = |(name, _): &(String, _)| {
        let readings: Vec<_> = assignment.readings.iter().filter(|reading| reading.agent == *name).collect();
        let mut paths: Vec<&str> = readings.iter().flat_map(|reading| assignment.paths_in(reading.shard)).collect();
        paths.dedup();
        let tasks: Vec<_> =
            readings.iter().map(|reading| format!("tasks/review.{name}.{}.md", reading.number)).collect();
        let manifests = if name == "security" { &manifests[..] } else { &[] };
        Some(
            json!({ "name": name, "rules": tasks.first()?, "tasks": tasks, "files": paths, "manifest_files": manifests }),
        )
    };
    let agents: Vec<Value> = assignment.agents.iter().filter_map(agent).collect();
    json!({
        "schema_version": SCHEMA,
        "mode": subject.mode,
        "repo": subject.repo,
        "pr_number": subject.pr_number,
        "head_sha": subject.head_sha,
        "base_sha": subject.base_sha,
        "work_dir": work_dir.to_string_lossy(),
        "totals": { "files": all.len(), "skipped": skipped.len(), "agents": agents.len(), "est_tokens": estimate.total().tokens() },
        "all_files": all,
        "skipped_files": skipped,
        "manifest_files": manifests,
        "agents": agents,
        "files": files,
    })
}
