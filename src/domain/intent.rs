//! What a change is for, beyond its title and its description.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Intent {
    /// The change's commits, oldest first.
    pub commits: Vec<Message>,
    /// The issues that it says it closes.
    pub issues: Vec<Issue>,
}

/// A commit's message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    pub subject: String,
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Issue {
    /// Such as `#12`, or `owner/name#12` in another repository.
    pub reference: String,
    pub title: String,
    pub body: String,
    /// Whether some who can read the pull request may not read this.
    pub is_confidential: bool,
}

impl Message {
    pub fn of(whole: &str) -> Self {
        let (subject, body) = whole.split_once('\n').unwrap_or((whole, ""));
        Self { subject: subject.trim_end().into(), body: body.trim().into() }
    }
}

impl Intent {
    pub fn subjects(&self) -> Vec<String> {
        self.commits.iter().map(|commit| commit.subject.clone()).collect()
    }
}
