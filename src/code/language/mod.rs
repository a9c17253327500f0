//! What is known of each language. It is data, in `rules/languages/`, whose `defaults.toml` explains every key.

mod catalogue;
mod fences;
pub mod macro_body;
mod nodes;
mod pattern;
#[cfg(test)]
mod tests;
mod toolchain;

pub use self::catalogue::{Language, Suite, is_lock_file, is_manifest, is_test_path};
pub use self::fences::paths_for_fence;
pub use self::nodes::{Declaration, ItemKind};
pub use self::pattern::Pattern;
