//! Git objects in and out, through git2.
