//! The embedded syntax checks. Each is read and compiled only when a line gives it a reason to run.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRule, SerializableRuleCore};
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;
use globset::{Glob, GlobMatcher};
use include_dir::{Dir, File, include_dir};

use serde::Deserialize;

use super::description::{Description, Line, placed};
use crate::code::language::{Pattern, is_test_path};
use crate::domain::candidate::Candidate;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::door::secrets;

/// How much of the code that a metavariable matched is quoted in a message.
const MAX_FRAGMENT_CHARS: usize = 60;

pub type Match<'tree> = ast_grep_core::NodeMatch<'tree, StrDoc<SupportLang>>;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules/checks");

pub static CHECKS: LazyLock<Vec<CheckFile>> = LazyLock::new(|| {
    FOLDER.files().filter(|file| file.path().extension().is_some_and(|end| end == "yml")).map(CheckFile::load).collect()
});

/// One file of `rules/checks/`, read as far as its `---`. Most reviews need no more of most files.
///
/// The files are embedded and a test runs each one, so a fault in them is a bug of ours and panics.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckFile {
    pub language: SupportLang,
    triggers: Vec<String>,
    #[serde(skip)]
    id: String,
    #[serde(skip)]
    rest: &'static str,
    #[serde(skip)]
    check: OnceLock<SyntaxCheck>,
}

/// The rest of the file. `docs/checks.md` explains the keys.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct SyntaxCheck {
    #[serde(skip)]
    pub id: String,
    title: String,
    severity: Severity,
    agent: String,
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default)]
    pub in_tests: bool,
    line: Option<Pattern>,
    issue: String,
    comment: String,
    fix: String,
    rule: SerializableRule,
    pub flag: Vec<String>,
    pub leave_alone: Vec<String>,
    #[serde(skip)]
    globs: OnceLock<Vec<GlobMatcher>>,
    /// A language may have several grammars, and each numbers its kinds of node differently.
    #[serde(skip)]
    compiled: Mutex<HashMap<SupportLang, Arc<RuleCore>>>,
}

impl CheckFile {
    /// Whether a finding could sit on a line, as far as its text tells.
    pub fn suspects(&self, line: &str) -> bool {
        self.triggers.iter().any(|trigger| line.contains(trigger))
            && self.check().line.as_ref().is_none_or(|pattern| pattern.is_match(line))
    }

    pub fn check(&self) -> &SyntaxCheck {
        self.check.get_or_init(|| SyntaxCheck { id: self.id.clone(), ..parse(&self.id, self.rest) })
    }

    fn load(file: &'static File) -> Self {
        let id = file.path().with_extension("").display().to_string();
        let parts = file.contents_utf8().and_then(|text| text.split_once("\n---"));
        let (first, rest) = parts.unwrap_or_else(|| panic!("{id} lacks the `---` after its triggers"));
        let entry = parse(&id, first);
        Self { id, rest, ..entry }
    }
}

impl SyntaxCheck {
    pub fn covers(&self, path: &str) -> bool {
        let compile = |glob: &String| Glob::new(glob).expect("a check's globs are valid").compile_matcher();
        let globs = self.globs.get_or_init(|| self.files.iter().map(compile).collect());
        (globs.is_empty() || globs.iter().any(|glob| glob.is_match(path))) && (self.in_tests || !is_test_path(path))
    }

    pub fn rule(&self, grammar: SupportLang) -> Arc<RuleCore> {
        let compile = || {
            let rule =
                SerializableRuleCore { rule: self.rule.clone(), constraints: None, utils: None, transform: None };
            let matcher = rule.get_matcher(DeserializeEnv::new(grammar));
            Arc::new(matcher.unwrap_or_else(|error| panic!("{} does not compile: {error:?}", self.id)))
        };
        self.compiled.lock().unwrap_or_else(PoisonError::into_inner).entry(grammar).or_insert_with(compile).clone()
    }

    pub fn finding(&self, path: &str, (number, line): Line, matched: &Match) -> Candidate {
        let finding = Candidate {
            issue: fill(&self.issue, matched),
            comment: fill(&self.comment, matched),
            fix: fill(&self.fix, matched),
            ..Candidate::new(&self.id, &self.agent, path, self.severity)
        };
        placed(finding, (number, &secrets::mask(line)))
    }

    pub fn describe(&self) -> Description {
        Description {
            id: self.id.clone(),
            agent: self.agent.clone(),
            title: self.title.clone(),
            severity: self.severity,
            guidance: self.comment.clone(),
            flag: self.flag.clone(),
            leave_alone: self.leave_alone.clone(),
        }
    }
}

fn parse<T: Deserialize<'static>>(id: &str, yaml: &'static str) -> T {
    ast_grep_config::from_str(yaml).unwrap_or_else(|error| panic!("{id} is not a valid check: {error}"))
}

/// Replaces each `$NAME` that the rule bound with the code that it matched.
fn fill(template: &str, matched: &Match) -> String {
    let mut parts = template.split('$');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_uppercase).count());
        match matched.get_env().get_match(name) {
            Some(node) => {
                let code = text::one_line(&secrets::mask(&node.text())).replace('`', "'");
                filled.extend([&text::shorten(&code, MAX_FRAGMENT_CHARS), rest]);
            }
            None => filled.extend(["$", part]),
        }
    }
    filled
}
