//! From findings to the pull request.

pub mod approve;
pub mod send;
pub mod threads;
