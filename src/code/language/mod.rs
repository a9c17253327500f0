//! What is known of each language. It is data, in `rules/languages/`, whose `defaults.toml` explains every key.

mod catalogue;
mod definition;
mod fences;
pub mod macro_body;
mod nodes;
mod pattern;
#[cfg(test)]
mod tests;
mod toolchain;

pub use self::catalogue::{grammars, is_lock_file, is_manifest, is_test_path};
pub use self::definition::{CheckFile, Language, Suite};
pub use self::fences::paths_for_fence;
pub use self::nodes::{Declaration, Found, ItemKind};
pub use self::pattern::Pattern;
