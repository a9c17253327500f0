//! Code outside the views that bears on a change.

use super::Symbols;
use crate::domain::tree::Tree;

/// One text for each batch of files, within its budget of bytes.
pub fn related(batches: &[(&[Symbols], usize)], _head: &dyn Tree) -> Vec<String> {
    vec![String::new(); batches.len()]
}
