//! Settings, layered from defaults, the repository's file, the environment, and inputs or flags.

mod access;
mod environment;
mod keys;
mod layers;
mod settings;
mod values;

pub use self::access::{Access, BEDROCK_TOKEN};
pub use self::environment::Environment;
pub use self::keys::{Key, Kind, keys};
pub use self::layers::{FILE, Overrides};
pub use self::settings::{Advice, Depth, Provider, Settings, Summary, When};
pub use self::values::Globs;
