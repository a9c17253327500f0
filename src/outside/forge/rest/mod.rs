//! What the forges with a plain REST API share.

mod client;
mod error;
mod sources;

pub use self::client::{Client, encode, side_by_side};
pub use self::error::{Cause, Error, Result};
pub use self::sources::Sources;
