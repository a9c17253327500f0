//! Stacks the sources of settings, and names the source of a bad value.

use std::collections::BTreeMap;

use anyhow::Result;
use figment::Figment;
use figment::providers::Serialized;
use serde_json::{Value, json};

use super::access::Access;
use super::environment::Environment;
use super::keys::{self, Key, Kind};
use super::settings::Settings;
use super::strays::{FILE, stray_files};
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::tree::{Tree, Unreadable, stays_inside};
use crate::domain::{glob, text};

const PATH_KEYS: [&str; 4] = ["lint-results", "rules-dir", "sarif-file", "work-dir"];

type Layer = BTreeMap<String, Value>;

/// What the caller set, which wins over the repository's file.
#[derive(Clone, Default)]
pub struct Overrides {
    public: Layer,
    private: Layer,
}

impl Overrides {
    /// Reads the `REVIEWER_*` variables.
    pub fn from_environment(environment: &Environment) -> Result<Self> {
        let mut overrides = Self::default();
        for key in keys::keys() {
            let variable = format!("REVIEWER_{}", key.name.to_uppercase().replace('-', "_"));
            if let Some(typed) = environment.get(&variable) {
                overrides.set(&key.name, typed, &variable)?;
            }
        }
        refuse_slips(environment, "REVIEWER_")?;
        Ok(overrides)
    }

    /// Adds the action's inputs.
    pub fn with_inputs(mut self, environment: &Environment) -> Result<Self> {
        for key in keys::keys() {
            self.set(&key.name, environment.input(&key.name).unwrap_or_default(), &format!("input `{}`", key.name))?;
        }
        refuse_slips(environment, "INPUT_")?;
        Ok(self)
    }

    /// `source` is how the user knows this setting, such as `--max-cost`. Empty text sets nothing.
    pub fn set(&mut self, name: &str, typed: &str, source: &str) -> Result<()> {
        if typed.trim().is_empty() {
            return Ok(());
        }
        let blame = |problem| Misuse(format!("{source}: {problem}"));
        let key = keys::find(name).map_err(blame)?;
        let value = key.read(typed).and_then(|value| checked(key, value)).map_err(blame)?;
        let layer = if key.private { &mut self.private } else { &mut self.public };
        layer.insert(key.name.clone(), value);
        Ok(())
    }

    /// Checks an input of a workflow. `typed` is none if only the runner knows it.
    pub fn check_input(name: &str, typed: Option<&str>) -> Result<(), String> {
        let key = keys::find(name)?;
        let typed = typed.filter(|typed| !typed.trim().is_empty());
        typed.map(|typed| key.read(typed).and_then(|value| checked(key, value))).transpose().map(drop)
    }

    pub fn with_flags(mut self, flags: &[(&str, String)]) -> Result<Self> {
        flags.iter().try_for_each(|(name, typed)| self.set(name, typed, &format!("--{name}")))?;
        Ok(self)
    }

    pub fn has(&self, name: &str) -> bool {
        self.public.contains_key(name)
    }

    pub fn access(&self) -> Result<Access> {
        Ok(Figment::from(Serialized::defaults(&self.private)).extract()?)
    }

    /// Defaults, then the file in `tree` if there is one, then these.
    pub fn settings(&self, tree: &dyn Tree) -> Result<Settings> {
        let from_file = match tree.text(FILE) {
            Ok(text) => read_file(&text)?,
            Err(Unreadable::Missing) => {
                if let Some(stray) = stray_files(tree, &tree.paths()).iter().find(|stray| stray.sets_exclude) {
                    misuse!(
                        "{} sets `exclude`, but settings are read only from {FILE}; move them there, as TOML",
                        stray.path
                    );
                }
                Layer::new()
            }
            Err(problem) => misuse!("cannot read {FILE}: {problem}; make it a plain text file"),
        };
        let settings = self.over(Figment::from(Serialized::defaults(from_file)))?;
        settings.exclude.check_against(tree).map_err(|problem| Misuse(format!("`exclude`: {problem}")))?;
        Ok(settings)
    }

    /// Settings that an earlier command stored, then these.
    pub fn settings_after(&self, stored: &Settings) -> Result<Settings> {
        self.over(Figment::from(Serialized::defaults(stored)))
    }

    fn over(&self, below: Figment) -> Result<Settings> {
        Ok(below.merge(Serialized::defaults(&self.public)).extract()?)
    }
}

/// Refuses a variable that nearly names a setting. Other names may belong to other programs.
fn refuse_slips(environment: &Environment, prefix: &str) -> Result<()> {
    let settings = || keys::keys().iter().map(|key| key.name.as_str());
    for written in environment.names_after(prefix) {
        let name = written.to_lowercase().replace('_', "-");
        let meant = text::mistyped(&name, settings()).or(name.starts_with("exclude").then_some("exclude"));
        if let Some(meant) = meant.filter(|meant| *meant != name) {
            misuse!("{prefix}{written}: there is no such setting; did you mean `{meant}`?");
        }
    }
    Ok(())
}

fn read_file(text: &str) -> Result<Layer> {
    let entries: BTreeMap<toml::Spanned<String>, Value> = match toml::from_str(text) {
        Ok(entries) => entries,
        Err(error) => {
            let (line, problem) = (line_at(text, error.span().map_or(0, |span| span.start)), error.message());
            let remedy = match problem.starts_with("duplicate key") {
                true => "it is set twice, so keep one",
                false => "write each setting as TOML, like `min-severity = \"high\"`",
            };
            misuse!("{FILE}:{line}: {}; {remedy}", problem.replace('\n', ", "))
        }
    };
    let mut layer = Layer::new();
    for (name, value) in entries {
        let blame =
            |problem| Misuse(format!("{FILE}:{}: `{}`: {problem}", line_at(text, name.span().start), name.as_ref()));
        let value = read_entry(name.as_ref(), value).map_err(blame)?;
        layer.extend(value.map(|value| (name.into_inner(), value)));
    }
    Ok(layer)
}

fn read_entry(name: &str, value: Value) -> Result<Option<Value>, String> {
    let holds_settings = value.as_object().is_some_and(|table| table.keys().any(|inner| keys::find(inner).is_ok()));
    let key = match keys::find(name) {
        Err(_) if holds_settings => return Err("settings go at the top level; remove this heading".into()),
        key => key?,
    };
    if key.private {
        return Err("addresses and credentials never come from the repository; give it as an input or a flag".into());
    }
    let value = match value {
        Value::String(typed) if typed.trim().is_empty() => return Ok(None),
        Value::String(typed) => key.read(&typed)?,
        Value::Bool(_) | Value::Number(_) if matches!(key.kind, Kind::Word | Kind::Text) => {
            key.read(&value.to_string())?
        }
        // Words of a list lose the spaces around them, as they do in a flag.
        Value::Array(items) => {
            items.into_iter().map(|item| item.as_str().map(|word| word.trim().into()).unwrap_or(item)).collect()
        }
        other => other,
    };
    let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    let leaves = |path: &str| !stays_inside(path.trim_end_matches('/'));
    if PATH_KEYS.contains(&name) && items.iter().filter_map(Value::as_str).any(leaves) {
        return Err("a path in this file must stay inside the repository; give others as an input or a flag".into());
    }
    checked(key, value).map(Some)
}

/// Tries the value alone, so that an error can name its key.
fn checked(key: &Key, value: Value) -> Result<Value, String> {
    if !key.private {
        let items = value.as_array().map(Vec::len).or(value.as_object().map(|table| table.len()));
        if items.is_some_and(|items| items > glob::MAX_PATTERNS) {
            return Err(format!("it has more than {} items; use globs to make it shorter", glob::MAX_PATTERNS));
        }
        if value.to_string().contains(char::REPLACEMENT_CHARACTER) {
            return Err("it holds bytes that are not UTF-8; save it as UTF-8".into());
        }
        let alone = json!({ &key.name: value });
        serde_json::from_value::<Settings>(alone).map_err(|error| error.to_string().replace("variant", "value"))?;
    }
    Ok(value)
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Summary;
    use crate::domain::severity::Severity;
    use crate::domain::tree::MemoryTree;

    fn from_file(text: &str) -> Result<Settings> {
        Overrides::default().settings(&MemoryTree::from_iter([(FILE, text)]))
    }

    #[test]
    fn a_file_as_people_type_it_means_the_same() {
        let clean = "min-severity = \"high\"\nexclude = [\"a/*.{rs,go}\", \"b\"]\nmax-cost = 2.0\nsummary = \"off\"\ndeadline = \"90s\"\n";
        let typed = "\u{feff}min-severity = 'High'\r\nexclude = 'a/*.{rs,go}, b'\r\nmax-cost = '$2'\r\nsummary = false\r\ndeadline = 90";
        assert_eq!(from_file(typed).unwrap(), from_file(clean).unwrap());
        assert_eq!(from_file(clean).unwrap().summary, Summary::Off);
    }

    #[test]
    fn a_bad_entry_is_named_with_its_line_and_remedy() {
        let message = |text| from_file(text).unwrap_err().to_string();
        assert!(
            message("\nmin_severity = 'high'")
                .contains(":2: `min_severity`: there is no such setting; did you mean `min-severity`?")
        );
        assert!(message("exclude = []\nexclude = ['a']").contains("set twice"));
        assert!(message("[reviewer]\nmax-cost = 1").contains("top level"));
        assert!(message("max-cost = -1").contains("zero or more"));
        assert!(message("base-url = 'http://localhost'").contains("never come from the repository"));
        assert!(message("sarif-file = '../out'").contains("inside the repository"));
    }

    #[test]
    fn the_caller_wins_and_stored_settings_survive() {
        let stored = from_file("min-severity = 'low'\nfail-on = 'high'\ndeadline = '1h 5m'").unwrap();
        let mut overrides = Overrides::default();
        assert_eq!(overrides.settings_after(&stored).unwrap(), stored);
        overrides.set("min-severity", "CRITICAL", "--min-severity").unwrap();
        assert_eq!(overrides.settings_after(&stored).unwrap().min_severity, Severity::Critical);
    }

    #[test]
    fn the_cap_is_five_dollars_until_it_is_set_or_lifted() {
        let caps = ["", "max-cost = 2", "max-cost = '$0.5'", "max-cost = 'None'"].map(|text| from_file(text).unwrap());
        assert_eq!(caps.each_ref().map(Settings::run_cap), [Some(5.0), Some(2.0), Some(0.5), None]);
        assert_eq!(caps.each_ref().map(Settings::names_a_cost_cap), [false, true, true, false]);
        for stored in &caps {
            assert_eq!(&Overrides::default().settings_after(stored).unwrap(), stored);
        }
        for text in ["max-cost = 'lots'", "max-cost = false", "input-price = 'none'"] {
            assert!(from_file(text).unwrap_err().to_string().contains("US dollars"), "{text}");
        }
    }

    #[test]
    fn exclude_reads_like_gitignore() {
        let exclude = from_file("exclude = ['secrets/', '*.snap', '/docs/*.rs']").unwrap().exclude;
        assert!(["secrets/key", "a/secrets/b/key", "a/b.snap", "docs/a.rs"].iter().all(|path| exclude.matches(path)));
        assert!(!["secrets.rs", "a/docs/a.rs", "docs/a/b.rs"].iter().any(|path| exclude.matches(path)));
    }
}
