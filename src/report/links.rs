//! Markdown links into the repository under review.

use super::{defuse, layout, wording};
use crate::domain::diff::Side;
use crate::domain::finding::Finding;
use crate::domain::profile::Profile;
use crate::domain::review::Subject;

#[derive(Clone, Copy)]
pub struct Links<'a> {
    pub subject: &'a Subject,
    pub profile: Option<&'a Profile>,
}

impl Links<'_> {
    pub fn pull(self, number: u64) -> String {
        let url = self.url(|profile| format!("{}/{number}", profile.pull_path));
        layout::link(&format!("Pull request {number}"), url.as_deref())
    }

    pub fn commit(self, sha: &str) -> String {
        let url = self.url(|profile| format!("{}/{sha}", profile.commit_path));
        layout::link(&defuse::code(wording::short_sha(sha)), url.as_deref())
    }

    pub fn place(self, finding: &Finding) -> String {
        let sha = if finding.side == Side::Left { &self.subject.base_sha } else { &self.subject.head_sha };
        let query = self.profile.filter(|_| finding.file.to_lowercase().ends_with(".md"));
        let query = query.map(|profile| format!("?{}", profile.source_query)).unwrap_or_default();
        let line = finding.line.map(|line| format!("{query}#L{line}")).unwrap_or_default();
        let file = layout::encode_path(&finding.file);
        let url = sha.as_ref().and_then(|sha| self.url(|profile| format!("{}/{sha}/{file}{line}", profile.file_path)));
        layout::place(finding, url.as_deref())
    }

    fn url(self, path: impl Fn(&Profile) -> String) -> Option<String> {
        Some(format!("{}/{}", self.subject.repo_url.as_ref()?, path(self.profile?)))
    }
}
