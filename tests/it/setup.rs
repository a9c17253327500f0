//! `init`, `doctor` and the other commands that set a repository up.
