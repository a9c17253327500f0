//! Finds which of the repository's files a linter means. It may have run in a subfolder, or seen the checkout at
//! another path than we do.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::domain::tree::file_name;

/// A path through one of these folders is a dependency's, however much its end looks like ours.
const DEPENDENCIES: [&str; 6] = ["/node_modules/", "/site-packages/", "/.cargo/", "/.rustup/", "/rustc/", "/pkg/mod/"];

pub struct Locator {
    /// The checkout's absolute path, with a final slash.
    root: String,
    /// The repository's files, by name.
    files: HashMap<String, Vec<String>>,
}

impl Locator {
    pub fn new(root: &str, paths: Vec<String>) -> Self {
        let mut files: HashMap<String, Vec<String>> = HashMap::new();
        for path in paths {
            files.entry(file_name(&path).into()).or_default().push(path);
        }
        Self { root: format!("{}/", root.trim_end_matches('/')), files }
    }

    /// The repository's path for each of a report's paths that has one. `report` is where the report lies in the
    /// checkout. One report has one starting point, so the one that explains most of its paths holds for all.
    pub fn locate<'a>(&self, written: BTreeSet<&'a str>, report: &str) -> HashMap<&'a str, String> {
        let plain = written.into_iter().map(|path| (path, normal(path)));
        let (absolute, relative): (Vec<_>, Vec<_>) = plain.partition(|(_, path)| path.starts_with('/'));
        let (root, folder) = (self.root_of(&absolute), self.folder_of(&relative, report));
        let absolute = absolute.into_iter().filter_map(|(key, path)| Some((key, path.strip_prefix(&root)?.to_owned())));
        let relative = relative.into_iter().map(|(key, path)| (key, normal(&format!("{folder}{path}"))));
        absolute.chain(relative).filter(|(_, path)| self.has(path)).collect()
    }

    /// Where the linter saw the checkout.
    fn root_of(&self, paths: &[(&str, String)]) -> String {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for (_, path) in paths {
            if path.strip_prefix(&self.root).is_some_and(|inside| self.has(inside)) {
                return self.root.clone();
            }
            let roots = self.namesakes(path).iter().filter_map(|file| path.strip_suffix(file.as_str()));
            let is_elsewhere = |root: &str| root.ends_with('/') && !DEPENDENCIES.iter().any(|part| root.contains(part));
            for root in roots.filter(|root| is_elsewhere(root) && !path.starts_with(&self.root)) {
                *votes.entry(root).or_default() += 1;
            }
        }
        let best = votes.into_iter().max_by_key(|&(root, votes)| (votes, Reverse(root.len())));
        best.map_or(self.root.clone(), |(root, _)| root.into())
    }

    /// The folder that the linter ran in. Of several that fit, the nearest above the report, or else the root.
    fn folder_of(&self, paths: &[(&str, String)], report: &str) -> String {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for (_, path) in paths {
            let folders = self.namesakes(path).iter().filter_map(|file| file.strip_suffix(path.as_str()));
            for folder in folders.filter(|folder| folder.is_empty() || folder.ends_with('/')) {
                *votes.entry(folder).or_default() += 1;
            }
        }
        let most = votes.values().max().copied();
        let fitting: Vec<&str> =
            votes.into_iter().filter(|(_, votes)| Some(*votes) == most).map(|(folder, _)| folder).collect();
        match fitting[..] {
            [only] => only.into(),
            _ => fitting.into_iter().rfind(|folder| report.starts_with(folder)).unwrap_or_default().into(),
        }
    }

    fn has(&self, path: &str) -> bool {
        self.namesakes(path).iter().any(|file| file == path)
    }

    fn namesakes(&self, path: &str) -> &[String] {
        self.files.get(file_name(path)).map_or(&[], Vec::as_slice)
    }
}

/// With forward slashes, and without `.` or a needless `..`. A path on a Windows drive counts as absolute.
pub fn normal(path: &str) -> String {
    let path = path.strip_prefix("file:").unwrap_or(path).replace('\\', "/");
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
    format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"))
}
