//! Finds and reads the files that `lint-results` names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::diagnostic::Report;
use super::format;
use crate::domain::misuse::Misuse;
use crate::domain::text;

const MAX_BYTES: u64 = 128 * 1024 * 1024;

/// The files that a glob matches, or the one that a path names, whether or not it exists.
pub fn matching(pattern: &str) -> Result<Vec<PathBuf>, Misuse> {
    let pattern = pattern.trim_start_matches("./");
    let Some(wildcard) = pattern.find(['*', '?', '[', '{']).filter(|_| !Path::new(pattern).exists()) else {
        return Ok(vec![pattern.into()]);
    };
    let (folder, rest) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let glob = GlobBuilder::new(rest).literal_separator(true).build();
    let glob = glob.map_err(|error| Misuse(format!("lint-results: {error}; write it like `reports/*.sarif`")))?;
    let (glob, start) = (glob.compile_matcher(), Path::new(".").join(folder));
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let entries = WalkDir::new(&start).max_depth(depth).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let below = files.filter_map(|entry| Some(entry.path().strip_prefix(&start).ok()?.to_owned()));
    Ok(below.filter(|path| glob.is_match(path)).map(|path| Path::new(folder).join(path)).collect())
}

/// None if the file is empty, as when a linter ends before it prints anything.
pub fn read(path: &Path) -> Result<Option<Vec<Report>>, Misuse> {
    let unusable = |problem: &str, remedy: &str| {
        Misuse(format!("cannot read {} of lint-results: {problem}; {remedy}", path.display()))
    };
    let mut bytes = Vec::new();
    if let Err(error) = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        return Err(unusable(
            &error.to_string(),
            "run the linter first, or name its results by a glob if they may be absent",
        ));
    }
    if bytes.len() as u64 > MAX_BYTES {
        return Err(unusable(&format!("it is larger than {} MiB", MAX_BYTES >> 20), "lint fewer files"));
    }
    let content = text::decode(&bytes);
    let read = (!content.trim().is_empty()).then(|| format::read(&content)).transpose();
    read.map_err(|problem| {
        unusable(&problem, "have the linter write SARIF, rdjson, Checkstyle or Cargo's JSON, and nothing else")
    })
}
