//! The forge that the fake plays. All three show the same pull request, so the same checks read what was posted.

use super::{NUMBER, SLUG};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Forge {
    GitHub,
    Gitea,
    GitLab,
}

impl Forge {
    pub const ALL: [Self; 3] = [Self::GitHub, Self::Gitea, Self::GitLab];

    /// GitLab's project is in a subgroup.
    pub fn slug(self) -> &'static str {
        if self == Self::GitLab { "harbour/yard/depot" } else { SLUG }
    }

    /// What follows the repository's address.
    pub fn pull_path(self) -> String {
        match self {
            Self::GitHub => format!("pull/{NUMBER}"),
            Self::Gitea => format!("pulls/{NUMBER}"),
            Self::GitLab => format!("-/merge_requests/{NUMBER}"),
        }
    }

    pub fn token_variable(self) -> String {
        format!("{self:?}_TOKEN").to_uppercase()
    }
}
