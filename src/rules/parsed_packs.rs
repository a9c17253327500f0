//! The built-in packs, each parsed once in a process, and only if it is on.

use std::sync::{LazyLock, OnceLock};

use super::packs::{self, Pack};
use super::rule::Rule;

pub(super) struct ParsedPack {
    pub pack: Pack,
    rules: OnceLock<Vec<Rule>>,
}

/// What is wrong with a pack is not kept here: a test and `rules lint` look for that.
pub(super) fn all() -> &'static [ParsedPack] {
    static ALL: LazyLock<Vec<ParsedPack>> = LazyLock::new(|| {
        packs::all(&mut Vec::new()).into_iter().map(|pack| ParsedPack { pack, rules: OnceLock::new() }).collect()
    });
    &ALL
}

impl ParsedPack {
    pub fn rules(&self) -> &[Rule] {
        self.rules.get_or_init(|| self.pack.rules(&mut Vec::new()))
    }
}
