//! What to look for: packs, a repository's own rules and built-in checks.
