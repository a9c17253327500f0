//! Rules and built-in checks in one form, for people to look through.

use serde::Serialize;

use crate::domain::misuse::Misuse;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::rules::{self, CHECKS_PACK, Example, Rule, RuleSet, checks};

#[derive(Serialize)]
pub struct Entry {
    pub id: String,
    pub agent: String,
    pub severity: Severity,
    pub title: String,
    pub pack: String,
    /// The repository's file that holds it.
    pub source: Option<String>,
    pub line: Option<u32>,
    pub files: Vec<String>,
    pub tags: Vec<String>,
    pub in_force: bool,
    /// Why it reaches the file that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip)]
    pub guidance: String,
    #[serde(skip)]
    pub examples: Vec<Example>,
    /// None for a built-in check.
    #[serde(skip)]
    pub rule: Option<Rule>,
}

impl Entry {
    pub fn in_force(rules: &RuleSet) -> Vec<Self> {
        let checks = checks::list().into_iter().map(|check| Self::of_check(check, rules));
        rules.rules().iter().map(Self::of_rule).chain(checks.filter(|check| check.in_force)).collect()
    }

    /// Also the built-in rules and checks that are not detected, or switched off.
    pub fn all(rules: &RuleSet) -> Vec<Self> {
        let idle = rules::built_in().into_iter().filter(|rule| rules.rule(&rule.id).is_none());
        let idle = idle.map(|rule| Self { in_force: false, ..Self::of_rule(&rule) });
        let checks = checks::list().into_iter().map(|check| Self::of_check(check, rules));
        rules.rules().iter().map(Self::of_rule).chain(idle).chain(checks).collect()
    }

    pub fn of_rule(rule: &Rule) -> Self {
        Self {
            id: rule.id.clone(),
            agent: rule.agent.clone(),
            severity: rule.severity,
            title: rule.title.clone(),
            pack: rule.pack.clone(),
            source: rule.source.clone(),
            line: rule.source.is_some().then_some(rule.line),
            files: rule.globs(),
            tags: rule.tags.clone(),
            in_force: true,
            why: None,
            guidance: rule.guidance.clone(),
            examples: rule.examples.clone(),
            rule: Some(rule.clone()),
        }
    }

    fn of_check(check: checks::Description, rules: &RuleSet) -> Self {
        let checks::Description { id, agent, title, severity, guidance, flag, leave_alone } = check;
        let examples =
            flag.into_iter().map(|code| (true, code)).chain(leave_alone.into_iter().map(|code| (false, code)));
        Self {
            severity: rules.severity_override(&id).unwrap_or(severity),
            in_force: !rules.switches_off(&id),
            id,
            agent,
            title,
            pack: CHECKS_PACK.into(),
            source: None,
            line: None,
            files: Vec::new(),
            tags: Vec::new(),
            why: None,
            guidance,
            examples: examples.map(|(should_flag, code)| Example { should_flag, path: String::new(), code }).collect(),
            rule: None,
        }
    }
}

pub fn unknown(id: &str, known: &[Entry]) -> anyhow::Error {
    let remedy = match text::nearest(id, known.iter().map(|entry| entry.id.as_str())) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`reviewer rules list` names them".into(),
    };
    Misuse(format!("there is no rule `{id}`; {remedy}")).into()
}
