//! Reads and writes run stores in a checkout.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use globset::GlobBuilder;

use super::resolution::Resolution;
use super::run::{AuditRun, Issue, Status};
use super::{field, review};
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::text;
use crate::outside::file;

/// The folder of all stores, from the repository's root.
pub const STORES: &str = ".agents/reviews";
const REVIEW: &str = "REVIEW.md";
const RESOLUTION: &str = "RESOLUTION.md";
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Paths {
    pub review: PathBuf,
    pub resolution: PathBuf,
}

impl Paths {
    pub fn of(root: &Path, slug: &str) -> Result<Self> {
        validate_slug(slug)?;
        let path = |name| without_links(root, &format!("{STORES}/{slug}/{name}"));
        Ok(Self { review: path(REVIEW)?, resolution: path(RESOLUTION)? })
    }
}

/// Where a run's `REVIEW.md` is, as git names it.
pub fn review_path(slug: &str) -> String {
    format!("{STORES}/{slug}/{REVIEW}")
}

fn validate_slug(slug: &str) -> Result<()> {
    let is_safe = slug.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if !is_safe || matches!(slug, "" | "." | "..") {
        misuse!("{slug:?} cannot name a store; use letters, digits and `._-`");
    }
    Ok(())
}

/// One run, finalized or not, if its store exists.
pub fn read(root: &Path, slug: &str) -> Result<Option<AuditRun>> {
    Ok(RunFolder::open(root, slug)?.run)
}

/// The finalized runs, oldest first.
pub fn read_all(root: &Path) -> Result<Vec<AuditRun>> {
    Ok(finalized(root)?.into_iter().filter_map(|store| store.run).collect())
}

/// The issues of all finalized runs that keep statuses, oldest first.
pub fn issues(root: &Path) -> Result<Vec<Issue>> {
    let runs = finalized(root)?.into_iter().filter_map(|store| store.resolution.and(store.run));
    Ok(runs.flat_map(|run| run.issues).collect())
}

/// The open ones among [`issues`].
///
/// `path` is a substring, or a glob if it holds `*` or `?`. `rule` is an exact id.
pub fn unresolved(root: &Path, path: Option<&str>, rule: Option<&str>) -> Result<Vec<Issue>> {
    let path = path.map_or("", |path| path.strip_prefix("./").unwrap_or(path));
    let glob = path.contains(['*', '?']).then(|| {
        let glob =
            GlobBuilder::new(path).literal_separator(true).build().and_then(|glob| globset::GlobSet::new([glob]));
        glob.map_err(|_| Misuse(format!("`{path}` is not a glob; write one such as `src/**/*.rs`")))
    });
    let glob = glob.transpose()?;
    let is_wanted = |issue: &Issue| {
        issue.status == Status::Unresolved
            && rule.is_none_or(|rule| issue.rule == rule)
            && glob.as_ref().map_or_else(|| issue.file.contains(path), |glob| glob.is_match(&issue.file))
    };
    Ok(issues(root)?.into_iter().filter(is_wanted).collect())
}

/// Writes a run with its issues sorted and numbered. If the store exists, findings that recur keep the statuses and
/// notes that people gave them.
pub fn write(root: &Path, run: &AuditRun) -> Result<Paths> {
    let RunFolder { paths, run: earlier, resolution } = RunFolder::open(root, &run.slug)?;
    let mut run = run.clone();
    run.issues.iter_mut().for_each(|issue| issue.text = field::normalise(&issue.text));
    run.number_issues();
    let earlier = earlier.map(|run| run.issues).unwrap_or_default();
    // The review goes last, because it is what makes a store count.
    file::replace(&paths.resolution, resolution.unwrap_or_default().rewrite(&earlier, &run))?;
    file::replace(&paths.review, review::render(&run))?;
    Ok(paths)
}

struct RunFolder {
    paths: Paths,
    run: Option<AuditRun>,
    resolution: Option<Resolution>,
}

impl RunFolder {
    fn open(root: &Path, slug: &str) -> Result<Self> {
        let paths = Paths::of(root, slug)?;
        let review = load(&paths.review, |text| review::parse(slug, text))?;
        let (mut run, index) = review.map(|review| (review.run, review.index)).unzip();
        let resolution = match (load(&paths.resolution, Resolution::parse)?, index.flatten()) {
            (None, Some(index)) => Some(Resolution::parse(&index).with_context(|| cannot_read(&paths.review))?),
            (resolution, _) => resolution,
        };
        if let Some((resolution, run)) = resolution.as_ref().zip(run.as_mut()) {
            resolution.apply(&mut run.issues);
        }
        Ok(Self { paths, run, resolution })
    }
}

fn finalized(root: &Path) -> Result<Vec<RunFolder>> {
    let folder = without_links(root, STORES)?;
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut stores = Vec::new();
    for entry in fs::read_dir(&folder).with_context(|| cannot_read(&folder))? {
        let entry = entry.with_context(|| cannot_read(&folder))?;
        let slug = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && validate_slug(&slug).is_ok() {
            stores.push(RunFolder::open(root, &slug)?);
        }
    }
    stores.retain(|store| store.run.as_ref().is_some_and(|run| run.finalized));
    stores.sort_by_cached_key(|store| store.run.as_ref().map(|run| (run.created_at.clone(), run.slug.clone())));
    Ok(stores)
}

fn without_links(root: &Path, relative: &str) -> Result<PathBuf> {
    match file::link_in(root, Path::new(relative)) {
        Some(link) => bail!("{} is a symbolic link; replace it with a plain file or folder", root.join(link).display()),
        None => Ok(root.join(relative)),
    }
}

fn load<T>(path: &Path, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    let load = || match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(file) if !file.is_file() || file.len() > MAX_FILE_BYTES => {
            bail!("it is not a file of at most {} MiB; remove it", MAX_FILE_BYTES >> 20)
        }
        _ => parse(&text::plain_line_ends(&text::decode(&fs::read(path)?))).map(Some),
    };
    load().with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
