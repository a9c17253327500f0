//! `check`: whether what anyone raised on a pull request was addressed.

pub mod batch;
pub mod concern;
mod decide;

pub use self::decide::decide;
