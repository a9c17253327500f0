//! Settings, layered from defaults, the repository's file, the environment, and inputs or flags.

mod access;
mod environment;
mod globs;
mod keys;
mod layers;
mod list;
mod settings;
mod strays;
mod values;

pub use self::access::{Access, BEDROCK_TOKEN, IDENTITY_REQUEST_TOKEN};
pub use self::environment::Environment;
pub use self::globs::Globs;
pub use self::keys::{Key, Kind, keys};
pub use self::layers::Overrides;
pub use self::settings::{Advice, Depth, Effort, ForgeName, Provider, Settings, Summary, When};
pub use self::strays::{FILE, stray_files};
