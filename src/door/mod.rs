//! The one way out for text that a model will see. It applies `exclude` and masks secrets.
//!
//! A request accepts only [`Cleared`] text, which only a [`Door`] makes. The stages and the model's tools read files
//! only through a [`Visible`] tree, which hides what the door does not admit.

mod cleared;
mod credential_patterns;
mod credentials;
pub mod secrets;
mod visible;

pub use self::cleared::{Cleared, Door};
pub use self::visible::Visible;
