//! How one forge differs from another, as far as wording and limits go.

#[derive(Debug)]
pub struct Profile {
    pub name: &'static str,
    /// The most characters in a review's body or a comment.
    pub max_body_chars: usize,
    /// The language of a code fence that can be applied with one click.
    pub suggestion_fence: &'static str,
    /// What follows a repository's address in a link to a pull request, a commit and a file.
    pub pull_path: &'static str,
    pub commit_path: &'static str,
    pub file_path: &'static str,
    /// The folder of refs in which `NUMBER/head` is a pull request's head.
    pub pull_refs: &'static str,
    /// What a token needs in order to post.
    pub posting_right: &'static str,
    /// What it needs in order to read issues, and to set a commit status.
    pub issues_right: &'static str,
    pub status_right: &'static str,
    /// How to give a token in a terminal.
    pub token_remedy: &'static str,
}

impl Profile {
    pub fn head_ref(&self, number: u64) -> String {
        format!("{}/{number}/head", self.pull_refs)
    }
}

#[cfg(test)]
pub mod tests {
    pub static PROFILE: super::Profile = super::Profile {
        name: "Forge",
        max_body_chars: 65_000,
        suggestion_fence: "suggestion",
        pull_path: "pull",
        commit_path: "commit",
        file_path: "blob",
        pull_refs: "refs/pull",
        posting_right: "the right to post",
        issues_right: "the right to read issues",
        status_right: "the right to set statuses",
        token_remedy: "give one",
    };
}
