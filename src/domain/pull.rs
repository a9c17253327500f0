//! A pull request and its repository.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RepoName {
    /// On GitLab, a group and its subgroups, joined by slashes.
    pub owner: String,
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PullRequest {
    pub repo: RepoName,
    pub number: u64,
    pub url: String,
    pub title: String,
    pub description: String,
    pub author: String,
    pub labels: Vec<String>,
    pub open: bool,
    pub draft: bool,
    /// Also true if the head repository is gone.
    pub from_fork: bool,
    pub base_branch: String,
    pub head_branch: String,
    pub head_sha: String,
    /// A commit of the base branch, no older than the merge base. It may trail the branch, and stays once this is closed.
    pub recorded_base: String,
    /// When anything about it last changed.
    pub updated: Option<Timestamp>,
}

impl PullRequest {
    /// Whether this is known to be a view from before that time.
    pub fn predates(&self, time: Option<Timestamp>) -> bool {
        self.updated.zip(time).is_some_and(|(updated, time)| updated < time)
    }
}

impl RepoName {
    /// The repository that a remote's HTTPS or SSH address names.
    pub fn from_remote(address: &str) -> Option<Self> {
        let path = address.trim_end_matches('/').trim_end_matches(".git");
        let mut parts = path.rsplit(['/', ':']);
        let (name, owner) = (parts.next()?, parts.next()?);
        format!("{owner}/{name}").parse().ok()
    }

    /// Forges ignore case in names.
    pub fn is(&self, other: &Self) -> bool {
        self.owner.eq_ignore_ascii_case(&other.owner) && self.name.eq_ignore_ascii_case(&other.name)
    }
}

impl FromStr for RepoName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let valid = |part: &str| {
            !part.trim_matches('.').is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match text.trim().rsplit_once('/') {
            Some((owner, name)) if owner.split('/').all(valid) && valid(name) => {
                Ok(Self { owner: owner.into(), name: name.into() })
            }
            _ => Err(format!("`{text}` is not a repository; write it as OWNER/NAME")),
        }
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.owner, self.name)
    }
}
