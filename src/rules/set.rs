//! All the rules in force in one repository.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::agents::{AGENTS, HOUSE_AGENT, STEPS, agent_name};
use super::files::Files;
use super::globs::RuleGlobs;
use super::groups::{self, Group};
use super::options::{Options, Overrides};
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};
use super::toolchain::{self, Version};
use super::{coderabbit, idle, instructions, markdown, mdl, parsed_packs, rules_text};
use crate::code::kinds;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::domain::tree::Tree;

/// What one prompt takes of instruction files: about 40,000 tokens.
const MAX_INSTRUCTION_BYTES: usize = 2 * instructions::MAX_FILE_BYTES;

#[derive(Debug)]
pub struct RuleSet {
    rules: Vec<Rule>,
    problems: Vec<Problem>,
    overrides: Overrides,
    /// The ids of the rules that settings took out, in lower case.
    switched_off: BTreeSet<String>,
    /// Why each pack is on.
    pack_reasons: BTreeMap<String, String>,
    path_filter: Option<RuleGlobs>,
    toolchain: Option<Version>,
}

impl RuleSet {
    /// Whatever is broken is left out and named in [`Self::problems`].
    pub fn load(tree: &dyn Tree, options: &Options) -> Self {
        let (files, overrides) = (Files::new(tree).excluding(&options.exclude), Overrides::new(options));
        let mut problems = Vec::new();

        let packs = parsed_packs::all();
        let (mut rules, mut pack_reasons) = (Vec::new(), BTreeMap::new());
        for parsed in packs {
            let pack = &parsed.pack;
            let is_chosen = options.packs.iter().any(|name| name.eq_ignore_ascii_case(&pack.name));
            let chosen = is_chosen.then(|| format!("`packs` names {}", pack.name));
            if let Some(reason) = chosen.or_else(|| pack.detect(&files, &options.repos)) {
                rules.extend_from_slice(parsed.rules());
                pack_reasons.insert(pack.name.clone(), reason);
            }
        }
        let is_on = |origin: Origin| !origin.pack().is_some_and(|pack| overrides.disables_pack(pack));
        let (mut own, mut path_filter) = (Vec::new(), None);
        if is_on(Origin::Markdown) {
            own.extend(markdown::load(&files, options, &mut problems));
        }
        if is_on(Origin::Mdl) {
            own.extend(mdl::load(&files, &mut problems));
        }
        if is_on(Origin::Instructions) {
            let coderabbit = coderabbit::load(&files, &mut problems);
            own.extend(coderabbit.rules.into_iter().chain(instructions::load(&files, &mut problems)));
            path_filter = coderabbit.filter;
        }
        problems.extend(garbled(&own));
        rename_twins(&mut own, &mut problems);
        name_mdl_agents(&mut own);
        rules.retain(|built_in| !own.iter().any(|rule| rule.id.eq_ignore_ascii_case(&built_in.id)));
        rules.extend(own);

        let systems = [Origin::Markdown, Origin::Mdl, Origin::Instructions].into_iter().filter_map(Origin::pack);
        let mut pack_names: Vec<&str> = systems.collect();
        pack_names.extend(packs.iter().map(|parsed| parsed.pack.name.as_str()));
        let mut ids: Vec<&str> = packs.iter().flat_map(|parsed| parsed.pack.ids()).collect();
        ids.extend(rules.iter().map(|rule| rule.id.as_str()));
        problems.extend(overrides.unknown_names(options, &pack_names, &ids));

        let is_off = |rule: &mut Rule| overrides.disables_pack(&rule.pack) || overrides.disables_id(&rule.id);
        let switched_off = rules.extract_if(.., is_off).map(|rule| rule.id.to_lowercase()).collect();
        for rule in &mut rules {
            if let Some(severity) = overrides.severity(&rule.id) {
                (rule.severity, rule.fixed_severity) = (severity, true);
            }
        }
        let toolchain = toolchain::oldest(&files);
        Self { rules, problems, overrides, switched_off, pack_reasons, path_filter, toolchain }
    }

    /// Adds to the problems each glob of a rule that matches none of the paths, which are sorted, and each rule that is
    /// only for steps that are off.
    pub fn name_idle_rules(&mut self, paths: &[String], steps_off: &[&str]) {
        self.problems.extend(idle::patterns(&self.rules, paths).into_iter().chain(idle::steps(&self.rules, steps_off)));
    }

    /// Adds a warning about the settings, so that it is shown wherever those about rules are.
    pub fn warn_of_settings(&mut self, message: String, remedy: &str) {
        self.problems.insert(0, Place::SETTINGS.warning(message, remedy));
    }

    /// One rule with no other beside it, whatever a repository's settings and toolchain say.
    pub fn alone(rule: Rule) -> Self {
        Self {
            rules: vec![rule],
            problems: Vec::new(),
            overrides: Overrides::new(&Options::default()),
            switched_off: BTreeSet::new(),

            pack_reasons: BTreeMap::new(),
            path_filter: None,
            toolchain: None,
        }
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The rules in force, in prompt order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn mdl_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.origin == Origin::Mdl)
    }

    /// Ids match in any case.
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id.eq_ignore_ascii_case(id))
    }

    /// The built-in agents, then the repository's own. The groups of `.mdl` rules are not among them.
    pub fn agents(&self) -> Vec<String> {
        let named = self.rules.iter().filter(|rule| is_for_an_agent(rule)).map(|rule| rule.agent.as_str());
        let own: BTreeSet<_> = named.filter(|agent| !AGENTS.contains(agent)).collect();
        AGENTS.into_iter().chain(own).map(String::from).collect()
    }

    /// Whether a rule of one of [`Self::agents`] reaches the file.
    pub fn covers(&self, path: &str) -> bool {
        self.rules.iter().any(|rule| is_for_an_agent(rule) && self.reaches(rule, path))
    }

    /// The globs by which the team's own rules name a file.
    pub fn team_globs(&self, path: &str) -> Vec<&str> {
        let own = self.rules.iter().filter(|rule| rule.origin != Origin::Pack && self.reaches(rule, path));
        own.filter_map(|rule| rule.scope.files.as_ref()?.matching(path)).collect()
    }

    /// Whether the `path_filters` of `.coderabbit.yaml` keep the file from review.
    pub fn filters_out(&self, path: &str) -> bool {
        self.path_filter.as_ref().is_some_and(|filter| !filter.matches(path))
    }

    /// The rules of an agent or step that reach any of the files, in prompt order.
    pub fn reaching(&self, agent: &str, paths: &[&str]) -> Vec<&Rule> {
        self.fit(agent, paths).0
    }

    /// The instruction files that reach these files but for which a prompt has no room. Reports should name them.
    pub fn left_out(&self, paths: &[&str]) -> Vec<&Rule> {
        self.fit(HOUSE_AGENT, paths).1
    }

    /// The rules of [`Self::reaching`] as prompt text, if there are any.
    pub fn rules_text(&self, agent: &str, paths: &[&str]) -> Option<String> {
        let rules = self.reaching(agent, paths);
        let only = |rule: &Rule| {
            let reached: Vec<_> = paths.iter().copied().filter(|path| self.reaches(rule, path)).collect();
            if reached.len() == paths.len() {
                return None;
            }
            [rule.globs().join(", "), reached.join(", ")]
                .into_iter()
                .min_by_key(String::len)
                .filter(|files| !files.is_empty())
        };
        (!rules.is_empty()).then(|| rules_text::render(&rules, only))
    }

    /// One group for each `.mdl` rule that selects a file. A file's text is asked for at most once, and only if a
    /// rule with a `grep` reaches it.
    pub fn mdl_matches(&self, paths: &[&str], text: &mut dyn FnMut(&str) -> Option<String>) -> Vec<Group> {
        groups::select(&self.mdl_rules().collect::<Vec<_>>(), paths, text)
    }

    /// Each rule that reaches a file, and why.
    pub fn explain(&self, path: &str) -> Vec<(&Rule, String)> {
        let left_out = self.left_out(&[path]);
        let why = |rule: &Rule| {
            let mut reasons = vec![match &rule.scope.files {
                Some(files) => files.matching(path).map_or("not excluded".into(), |glob| format!("matches `{glob}`")),
                None if rule.scope.folder.is_empty() => "applies to all files".into(),
                None => format!("applies to files under {}", rule.scope.folder),
            }];
            reasons.extend(self.pack_reasons.get(&rule.pack).cloned());
            reasons.extend(rule.grep.as_ref().map(|_| "only if the file's text matches its `grep`".into()));
            if left_out.iter().any(|other| other.id == rule.id) {
                reasons.push("left out, as earlier instructions fill the prompt".into());
            }
            reasons.join("; ")
        };
        self.rules.iter().filter(|rule| self.reaches(rule, path)).map(|rule| (rule, why(rule))).collect()
    }

    /// Whether settings switch off a rule or a built-in check.
    pub fn switches_off(&self, id: &str) -> bool {
        self.overrides.disables_id(id) || self.switched_off.contains(&id.to_lowercase())
    }

    pub fn switched_off(&self) -> &BTreeSet<String> {
        &self.switched_off
    }

    /// The severity that settings give a rule or a built-in check.
    pub fn severity_override(&self, id: &str) -> Option<Severity> {
        self.overrides.severity(id)
    }

    /// Changes when what any rule says or reaches does.
    pub fn digest(&self) -> String {
        let rules = self.rules.iter().filter(|rule| self.suits_toolchain(rule)).map(Rule::digest);
        text::digest(rules.chain(self.path_filter.iter().flat_map(RuleGlobs::patterns)))
    }

    fn reaches(&self, rule: &Rule, path: &str) -> bool {
        if !self.suits_toolchain(rule) {
            return false;
        }
        if rule.origin != Origin::Pack {
            return rule.scope.admits(path);
        }
        // Of the built-in rules, a document gets the first reader's only.
        let suits_kind = rule.agent == AGENTS[0] || !kinds::is_prose(path);
        suits_kind && rule.scope.admits(&with_small_ending(path))
    }

    fn suits_toolchain(&self, rule: &Rule) -> bool {
        rule.min_rust.zip(self.toolchain).is_none_or(|(needed, used)| needed <= used)
    }

    /// The rules that reach the files: those that go into the prompt, and those that find no room.
    fn fit(&self, agent: &str, paths: &[&str]) -> (Vec<&Rule>, Vec<&Rule>) {
        let mut room = MAX_INSTRUCTION_BYTES;
        let of_agent = self.rules.iter().filter(|rule| rule.agent == agent);
        of_agent.filter(|rule| paths.iter().any(|path| self.reaches(rule, path))).partition(|rule| {
            let size = if rule.origin == Origin::Instructions { rule.guidance.len() } else { 0 };
            let fits = size <= room;
            if fits {
                room -= size;
            }
            fits
        })
    }
}

/// Packs write endings in small letters, and mean `Report.SQL` too.
fn with_small_ending(path: &str) -> Cow<'_, str> {
    match path.rsplit_once('.') {
        Some((stem, ending)) if !ending.contains('/') && ending.contains(char::is_uppercase) => {
            format!("{stem}.{}", ending.to_lowercase()).into()
        }
        _ => path.into(),
    }
}

fn is_for_an_agent(rule: &Rule) -> bool {
    rule.origin != Origin::Mdl && !STEPS.contains(&rule.agent.as_str())
}

/// A warning for each rule file that was saved in a legacy encoding.
fn garbled(rules: &[Rule]) -> Vec<Problem> {
    let garbled = rules.iter().filter(|rule| rule.guidance.contains(char::REPLACEMENT_CHARACTER));
    let files: BTreeSet<_> = garbled.filter_map(|rule| rule.source.as_deref()).collect();
    files
        .into_iter()
        .map(|file| Place::top(file).warning("some characters cannot be read", "save it as UTF-8"))
        .collect()
}

/// Numbers the later of two rules with one id, so that both are enforced and a finding names one of them.
fn rename_twins(rules: &mut [Rule], problems: &mut Vec<Problem>) {
    let mut ids = Names::default();
    for copies in rules.chunk_by_mut(|a, b| (&a.id, &a.source, a.line) == (&b.id, &b.source, b.line)) {
        let Rule { id: wanted, source, line, .. } = &copies[0];
        let id = ids.claim(wanted);
        if id != *wanted {
            let place = Place { file: source.as_deref().unwrap_or_default(), line: *line };
            let message = format!("another rule is called `{wanted}`, so this one runs as `{id}`");
            problems.push(place.warning(message, "give it an id of its own"));
            copies.iter_mut().for_each(|rule| rule.id.clone_from(&id));
        }
    }
}

fn name_mdl_agents(rules: &mut [Rule]) {
    let others = rules.iter().filter(|rule| rule.origin != Origin::Mdl).map(|rule| rule.agent.as_str());
    let mut agents = Names(AGENTS.into_iter().chain(STEPS).chain(others).map(|agent| (agent.into(), 1)).collect());
    for rule in rules.iter_mut().filter(|rule| rule.origin == Origin::Mdl) {
        rule.agent = agents.claim(&agent_name(&rule.id));
    }
}

/// The names that are taken, in lower case, each with the last number that was added to it.
#[derive(Default)]
struct Names(BTreeMap<String, usize>);

impl Names {
    /// The name itself if it is free, and otherwise the name with a number.
    fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name.to_lowercase()) {
            let number = self.0.entry(wanted.to_lowercase()).or_default();
            *number += 1;
            name = format!("{wanted}-{number}");
        }
        self.0.insert(name.to_lowercase(), 1);
        name
    }
}
