//! The settings that choose rules and change their severity.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};

use super::checks;
use super::problem::{Place, Problem};
use crate::config::Globs;
use crate::domain::glob;
use crate::domain::pull::RepoName;
use crate::domain::severity::Severity;
use crate::domain::text::mistyped;
use crate::domain::tree::Tree;

/// The built-in syntax checks obey these settings too, under this pack name and with ids that start like this.
pub const CHECKS_PACK: &str = "checks";
const CHECK_PREFIX: &str = "check-";

#[derive(Clone, Default)]
pub struct Options {
    /// Where the Markdown rules are, if not in `.review/rules`.
    pub rules_dir: Option<String>,
    /// The files of a `rules_dir` that lies outside the repository, rooted at that folder.
    pub outside_rules: Option<Arc<dyn Tree>>,
    /// Packs that are on even if they are not detected.
    pub packs: Vec<String>,
    /// Rule ids, globs of ids, and pack names.
    pub disable: Vec<String>,
    pub severities: BTreeMap<String, Severity>,
    /// The repository's names, by which some packs are detected.
    pub repos: Vec<RepoName>,
    /// Rule files that these match are not used.
    pub exclude: Globs,
}

/// `disable` and `severities`, ready to be asked. Names match in any case.
#[derive(Debug)]
pub(super) struct Overrides {
    disabled: Vec<(String, GlobSet)>,
    severities: BTreeMap<String, Severity>,
}

impl Overrides {
    pub fn new(options: &Options) -> Self {
        let compile = |name: &str| {
            if glob::check_size(name).is_err() {
                return GlobSet::empty();
            }
            let glob = GlobBuilder::new(name).case_insensitive(true).build();
            // A broken glob matches nothing, and is reported as an unknown name.
            glob.and_then(|glob| GlobSet::new([glob])).unwrap_or_default()
        };
        Self {
            disabled: options.disable.iter().map(|name| (name.trim().into(), compile(name.trim()))).collect(),
            severities: options.severities.iter().map(|(id, severity)| (id.to_lowercase(), *severity)).collect(),
        }
    }

    pub fn disables_pack(&self, pack: &str) -> bool {
        self.disabled.iter().any(|(name, _)| name.eq_ignore_ascii_case(pack))
    }

    pub fn disables_id(&self, id: &str) -> bool {
        self.disabled.iter().any(|(_, glob)| glob.is_match(id)) || (is_check(id) && self.disables_pack(CHECKS_PACK))
    }

    pub fn severity(&self, id: &str) -> Option<Severity> {
        self.severities.get(&id.to_lowercase()).copied()
    }

    /// A problem for each name in the settings that stands for nothing.
    pub fn unknown_names(&self, options: &Options, packs: &[&str], ids: &[&str]) -> Vec<Problem> {
        // The checks are listed only if they are named, since loading them takes time.
        let names_a_check = options.disable.iter().chain(options.severities.keys()).any(|name| is_check(name));
        let checks = if names_a_check { checks::list() } else { Vec::new() };
        let ids = &Vec::from_iter(ids.iter().copied().chain(checks.iter().map(|check| check.id.as_str())));
        let is_among = |names: &[&str], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let is_pack = |name: &str| is_among(packs, name) || name.eq_ignore_ascii_case(CHECKS_PACK);
        let unknown = |key: &str, name: &str| {
            let remedy = match mistyped(name, packs.iter().chain(ids).copied()) {
                Some(meant) => format!("write `{meant}`"),
                None if key == "packs" => format!("choose from {}", packs.join(", ")),
                None => "`reviewer rules list` shows the names".into(),
            };
            Place::SETTINGS.error(format!("`{key}` names `{name}`, which does not exist"), remedy)
        };
        let packs = options.packs.iter().filter(|name| !is_pack(name)).map(|name| unknown("packs", name));
        let disabled = (self.disabled.iter())
            .filter(|(name, glob)| !is_pack(name) && !ids.iter().any(|id| glob.is_match(id)))
            .map(|(name, _)| unknown("disable", name));
        let severities = options.severities.keys().filter(|id| !is_among(ids, id));
        packs.chain(disabled).chain(severities.map(|id| unknown("severities", id))).collect()
    }
}

fn is_check(id: &str) -> bool {
    id.get(..CHECK_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(CHECK_PREFIX))
}
