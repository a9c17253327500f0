//! What the changed lines of a file define and use.

use super::Source;
use crate::domain::diff::Side;

#[derive(Debug, Clone)]
pub struct Symbols;

impl Symbols {
    pub fn of(_source: &Source, _is_fresh: &dyn Fn(Side, u32) -> bool) -> Self {
        Self
    }
}
