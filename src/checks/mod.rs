//! Built-in checks, which need no model.
