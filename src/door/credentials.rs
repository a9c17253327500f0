//! Secrets that are known by where they stand, whatever they look like: in a file that exists to hold credentials, or
//! under a password-like key of a configuration file.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use serde::Deserialize;

use super::secrets::{MASK, join};
use crate::domain::change::FileChange;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Holder {
    /// Every line is a secret.
    Key,
    /// Every value is.
    Environment,
    Configuration,
}

/// `rules/credentials.toml` explains each pattern.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Patterns {
    key_files: String,
    environment_files: String,
    configuration_files: String,
    translations: String,
    key: String,
    values: Vec<String>,
    variable: String,
    opens_block: String,
    block_value: String,
    harmless: String,
}

struct Finders {
    values: Vec<Regex>,
    variable: Regex,
    opens_block: Regex,
    block_value: Regex,
    harmless: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/credentials.toml")).expect("the embedded credentials.toml is valid")
});
static FINDERS: LazyLock<Finders> = LazyLock::new(|| {
    let compile = |pattern: &String| {
        Regex::new(&pattern.replace("KEY", &PATTERNS.key)).expect("the patterns of credentials.toml are valid")
    };
    let Patterns { values, variable, opens_block, block_value, harmless, .. } = &*PATTERNS;
    Finders {
        values: values.iter().map(compile).collect(),
        variable: compile(variable),
        opens_block: compile(opens_block),
        block_value: compile(block_value),
        harmless: compile(harmless),
    }
});

/// Masks a file's own lines, or a run of them. Every line keeps its number.
pub fn mask<'a>(path: &str, text: &'a str) -> Cow<'a, str> {
    let Some(holder) = holder(path) else { return text.into() };
    if holder == Holder::Configuration && !may_hold_one(text) {
        return text.into();
    }
    let (mut masked, mut block_indent) = (String::with_capacity(text.len()), None);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end();
        let indent = line.len() - line.trim_start().len();
        let in_block = block_indent.is_some_and(|opened_at| line.is_empty() || indent > opened_at);
        masked += &match holder {
            Holder::Key if line.is_empty() || line.starts_with("-----") => line.into(),
            Holder::Key => MASK.into(),
            Holder::Environment if line.contains('=') => mask_values(line, &FINDERS.variable),
            // Any other line but a comment goes on with a value.
            Holder::Environment if line.is_empty() || line.trim_start().starts_with('#') => line.into(),
            Holder::Environment => MASK.into(),
            Holder::Configuration if in_block => mask_values(line, &FINDERS.block_value),
            Holder::Configuration => {
                FINDERS.values.iter().fold(line.into(), |line: String, finder| mask_values(&line, finder))
            }
        };
        masked += &whole[line.len()..];
        if !in_block {
            block_indent = FINDERS.opens_block.is_match(line).then_some(indent);
        }
    }
    masked.into()
}

/// Masks the hunks, as the file that they were in and as the one that they are in. `head` reads the file as it is now.
pub fn mask_change(file: &mut FileChange, head: impl Fn(&str) -> Option<String>) {
    for path in file.old_path.iter().chain([&file.path]).filter(|path| holder(path).is_some()) {
        let head = head(&file.path).unwrap_or_default();
        let head: Vec<&str> = head.lines().collect();
        for hunk in &mut file.hunks {
            let first = hunk.lines.iter().find_map(|line| line.new).map_or(0, |line| line as usize - 1);
            let parents = parents(&head[..first.min(head.len())]);
            let text = parents.iter().flat_map(|line| [line, "\n"]).collect::<String>() + &join(&hunk.lines);
            for (line, masked) in hunk.lines.iter_mut().zip(mask(path, &text).split('\n').skip(parents.len())) {
                masked.clone_into(&mut line.text);
            }
        }
    }
}

/// Whether a file has secrets that only an earlier line shows to be such.
pub fn has_blocks(path: &str, text: &str) -> bool {
    holder(path) == Some(Holder::Configuration)
        && text.lines().any(|line| FINDERS.opens_block.is_match(line.trim_end()))
}

/// The last of some lines and those that it is indented below, any of which may have opened a block of secrets.
fn parents<'a>(above: &[&'a str]) -> Vec<&'a str> {
    let (mut parents, mut depth) = (Vec::new(), usize::MAX);
    for line in above.iter().rev().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        if indent < depth {
            parents.insert(0, *line);
            depth = indent;
        }
        if depth == 0 {
            break;
        }
    }
    parents
}

fn holder(path: &str) -> Option<Holder> {
    static FILES: LazyLock<RegexSet> = LazyLock::new(|| {
        let Patterns { key_files, environment_files, configuration_files, translations, .. } = &*PATTERNS;
        RegexSet::new([key_files, environment_files, configuration_files, translations])
            .expect("the patterns of credentials.toml are valid")
    });
    match FILES.matches(&path.to_lowercase()).into_iter().collect::<Vec<_>>()[..] {
        [0, ..] => Some(Holder::Key),
        [1, ..] => Some(Holder::Environment),
        [2] => Some(Holder::Configuration),
        _ => None,
    }
}

/// Spares most files the patterns, and most runs their compilation.
fn may_hold_one(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["pass", "pwd", "secret", "token", "key", "credential", "auth", "@"].iter().any(|word| text.contains(word))
}

/// The first group that a match fills is its value.
fn mask_values(line: &str, finder: &Regex) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for value in finder.captures_iter(line).filter_map(|found| found.iter().skip(1).flatten().next()) {
        if !value.as_str().starts_with("[masked") && !FINDERS.harmless.is_match(value.as_str()) {
            masked.extend([&line[done..value.start()], MASK]);
            done = value.end();
        }
    }
    masked + &line[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_masked_by_where_they_stand() {
        // `§` stands for the secret.
        let table = [
            (".env.production", "# Production\nDB_HOST=§\r\nexport A=§\n# OLD=§\n§\n"),
            ("deploy/server.KEY", "§\n"),
            (".pgpass", "§"),
            ("app.properties", "db.user=app\ndb.password=§\nPGPASSWORD = §"),
            ("a.yml", "user: app\nsmtp_pass: §\napiKey: '§'\n- POSTGRES_PASSWORD=§\nurl: pg://app:§@db/x\n"),
            ("a.yml", "password: |\n  §\n\n  §\nuser: app\n"),
            ("a.yml", "- name: DB_PASSWORD\n  value: §\n- name: HOST\n  value: db\nstringData:\n  user: §\n"),
            ("a.yml", "password: ${DB_PASSWORD:-§}\n"),
            ("a.json", r#"{"user": "app", "clientSecret": "§", "db": "Server=x;Password=§;Pool=1"}"#),
            ("web.config", r#"<password>§</password><add key="SmtpPassword" value="§"/><db password="§" user="app"/>"#),
            ("Dockerfile", "ENV ADMIN_PASSWORD=§\n"),
            (".netrc", "§"),
        ];
        for (path, template) in table {
            let masked = mask(path, &template.replace('§', "purple-teapot!")).into_owned();
            assert_eq!(masked, template.replace('§', MASK), "{path}");
            assert_eq!(mask(path, &masked), masked, "{path}");
        }
    }

    #[test]
    fn references_rights_and_wording_stay() {
        let table = [
            (
                "ci.yml",
                "token: ${{ secrets.X }}\nid-token: write\npersist-credentials: false\npassword: $PW\nsecretName: db\npassword:\n",
            ),
            (
                "a.yml",
                "bypass: cache\nmax_tokens: 5\npassword_file: /run/pw\n- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: pw\n",
            ),
            ("package.json", r#"{"jsonwebtoken": "9", "csrf-token": "^1.2.0", "secret": {"a": 1}}"#),
            ("locales/en.json", r#"{"password": "Your password"}"#),
            (".env.example", "DB_PASSWORD=\nURL=${OTHER}\n"),
            ("src/env.rs", "let password = read();"),
        ];
        for (path, text) in table {
            assert_eq!(mask(path, text), text);
        }
    }
}
