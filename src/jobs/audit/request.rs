//! What to audit.

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub const DEFAULT_CHUNK: NonZeroUsize = NonZeroUsize::new(15).unwrap();
pub const DEFAULT_MAX_GROUPS: usize = 20;
pub(super) const DEFAULT_MODE: &str = "default";
pub(super) const PR_ONLY_MODE: &str = "pr-only";

/// What to audit, beyond the settings.
#[derive(Default)]
pub struct Request {
    /// No rule gets a full pass.
    pub pr_only: bool,
    pub chunk: usize,
    pub max_groups: usize,
    pub base: Option<String>,
    /// The trunk, for `pr_only`.
    pub main: Option<String>,
    pub slug: Option<String>,
    /// The work directory if the settings name none. Without either it is temporary.
    pub folder: Option<PathBuf>,
}
