//! Tests against real repositories and the `git` program.
