//! `reviewer eval`.
