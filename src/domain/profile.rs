//! How one forge differs from another, as far as wording and limits go.

#[derive(Debug)]
pub struct Profile {
    pub name: &'static str,
    /// The most characters in a review's body or a comment.
    pub max_body_chars: usize,
    pub suggestions: Suggestions,
    /// Whether a comment can be about a whole file.
    pub has_file_threads: bool,
    /// Whether a review's comments appear together with its body. If not, a run can be cut off between them.
    pub publishes_together: bool,
    /// Whether a public pull request's comments can be read without a token.
    pub shows_talk_to_all: bool,
    /// What follows a repository's address in a link to a pull request, a commit and a file.
    pub pull_path: &'static str,
    pub commit_path: &'static str,
    pub file_path: &'static str,
    /// The query with which a Markdown file is shown with its lines, and not rendered.
    pub source_query: &'static str,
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

/// How a comment offers code in place of some lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Suggestions {
    /// The comment spans the lines, and a `suggestion` fence replaces them with one click.
    OverRange,
    /// The comment is on the first line, and the fence counts the others: `suggestion:-0+2`.
    Counted { most: u32 },
    /// As plain code, to be copied.
    Plain,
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
        suggestions: super::Suggestions::OverRange,
        has_file_threads: true,
        publishes_together: true,
        shows_talk_to_all: true,
        pull_path: "pull",
        commit_path: "commit",
        file_path: "blob",
        source_query: "plain=1",
        pull_refs: "refs/pull",
        posting_right: "the right to post",
        issues_right: "the right to read issues",
        status_right: "the right to set statuses",
        token_remedy: "give one",
    };
}
