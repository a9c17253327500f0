//! Settings, layered from defaults, the repository's file, the environment, and inputs or flags.

mod access;
mod environment;
mod keys;
mod layers;
mod settings;
mod values;

pub use access::{Access, ModelChoice};
pub use environment::Environment;
pub use keys::{Key, Kind, keys};
pub use layers::{FILE, Overrides};
pub use settings::{Advice, Depth, Provider, Settings, Summary, When};
pub use values::Globs;
