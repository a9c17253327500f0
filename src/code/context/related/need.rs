//! What a prompt wants of the related code. It is data, in `rules/related.toml`, which explains every key.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::code::language::Pattern;

pub static NEEDS: LazyLock<Needs> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../rules/related.toml")).expect("the embedded related.toml is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Needs {
    pub(super) paths: PathKinds,
    pub shared: Need,
    pub alone: Need,
    pub agents: HashMap<String, Need>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct PathKinds {
    pub foreign: Pattern,
    pub translations: Pattern,
    pub source_locale: Pattern,
    pub tool_settings: Pattern,
    pub ci: Pattern,
    pub ci_commands: Pattern,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Need {
    relations: Vec<Relation>,
    about: Option<Pattern>,
    pub(super) min_worth: f32,
}

/// How some code relates to a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Relation {
    Definition,
    Consumer,
    Sibling,
    State,
    Reference,
    Test,
    Tooling,
}

impl Need {
    pub(super) fn has(&self, relation: Relation) -> bool {
        self.relations.contains(&relation)
    }

    /// Whether it wants code that relates so to a name. Shared state counts under any name.
    pub(super) fn wants(&self, relation: Relation, name: &str) -> bool {
        let is_about = |about: &Pattern| relation == Relation::State || about.is_match(&name.to_ascii_lowercase());
        self.has(relation) && self.about.as_ref().is_none_or(is_about)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        let PathKinds { foreign, translations, source_locale, tool_settings, ci, ci_commands } = &NEEDS.paths;
        let mut patterns = NEEDS.agents.values().flat_map(|need| &need.about).chain([
            foreign,
            translations,
            source_locale,
            tool_settings,
            ci,
            ci_commands,
        ]);
        assert!(patterns.all(|pattern| !pattern.is_match("")));
    }
}
