//! Git objects in and out, through git2.
//!
//! The user's [`Checkout`] is only read. Whatever is fetched or written goes to a private [`Store`].
//! Everything here blocks, and ids are hex strings.

mod ancestry;
mod apply;
mod change;
mod checkout;
mod discovery;
mod error;
mod fetch;
mod history;
mod libgit2;
mod objects;
mod patch;
mod renames;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;
mod transport;
mod unstaged;
mod working_tree;

pub use self::checkout::Checkout;
pub use self::error::Error;
pub use self::patch::{MAX_PATCH_BYTES, parse_patch};
pub use self::store::Store;
pub use self::unstaged::Unstaged;
