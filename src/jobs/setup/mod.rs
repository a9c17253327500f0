//! Getting a repository ready for reviews: `scaffold` writes its files, and `doctor` checks them and the credentials.

pub mod doctor;
pub mod scaffold;
mod workflow;

const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
/// The tag that follows every compatible release.
const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION_MAJOR"));

/// The action as a workflow names it: `owner/name`.
fn action() -> &'static str {
    REPOSITORY.trim_start_matches("https://github.com/")
}
