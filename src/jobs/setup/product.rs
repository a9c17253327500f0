//! How workflows and settings files name this product.

pub const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
/// The tag that follows every compatible release.
pub const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION_MAJOR"));

/// The action as a workflow names it: `owner/name`.
pub fn action() -> &'static str {
    REPOSITORY.trim_start_matches("https://github.com/")
}

/// The image that a release pushes, without its tag.
pub fn image() -> String {
    format!("ghcr.io/{}", action().to_lowercase())
}
