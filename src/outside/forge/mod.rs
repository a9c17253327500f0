//! Where pull requests live.

pub mod github;
