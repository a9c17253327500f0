//! The format of `REVIEW.md`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::field;
use super::run::{AuditRun, Issue};
use crate::domain::text::one_line;

const FORMAT_VERSION: u32 = 1;
const FINGERPRINT: &str = "<!-- fingerprint:";
const SEVERITY: &str = "<!-- severity:";

pub(super) struct Review {
    pub run: AuditRun,
    /// The statuses, in stores that keep them under `## Index` rather than in a file of their own. Earlier lines are
    /// blank, so that line numbers hold.
    pub index: Option<String>,
}

pub(super) fn render(run: &AuditRun) -> String {
    let rules: Vec<_> = run.rules.iter().map(|id| field::rule(id)).collect();
    let digests: Vec<_> = run.digests.iter().map(|(id, digest)| field::rule(&format!("{id}={digest}"))).collect();
    let keys = [
        ("formatVersion", FORMAT_VERSION.to_string()),
        ("branch", one_line(&run.branch)),
        ("commit", one_line(&run.commit)),
        ("base", one_line(&run.base)),
        ("mode", one_line(&run.mode)),
        ("createdAt", one_line(&run.created_at)),
        ("isFinalized", run.finalized.to_string()),
        ("groups", run.groups.to_string()),
        ("rules", format!("[{}]", rules.join(", "))),
        ("ruleDigests", format!("[{}]", digests.join(", "))),
        ("reviewId", run.slug.clone()),
    ];
    let frontmatter = keys.map(|(key, value)| format!("{key}: {value}\n")).concat();
    let errors = run.issues.iter().filter(|issue| issue.is_error).count();
    let summary = match run.issues.len() {
        0 if run.finalized => "<!-- no diagnostics: clean -->".into(),
        all => format!("_{errors} error(s), {} warning(s)._", all - errors),
    };
    let issues: String = run.issues.iter().map(render_issue).collect();
    format!("---\n{frontmatter}---\n\n{summary}\n{issues}")
}

pub(super) fn parse(slug: &str, text: &str) -> Result<Review> {
    let lines: Vec<_> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    ensure!(lines.first().is_some_and(is_fence), "it does not start with frontmatter; restore it or remove the store");
    let end = 1 + lines[1..].iter().position(is_fence).context("its frontmatter never ends; close it with `---`")?;
    let pairs = lines[1..end].iter().filter_map(|line| line.split_once(':'));
    let keys: BTreeMap<_, _> = pairs.map(|(key, value)| (key.trim().to_lowercase(), value.trim())).collect();
    let get = |key: &str| keys.get(&key.to_lowercase()).copied().unwrap_or_default();

    let list = |key| get(key).split(['[', ']', ',', ' ']).filter(|item| !item.is_empty());

    let version = get("formatVersion");
    ensure!(
        version.is_empty() || version.parse().is_ok_and(|version: u32| version <= FORMAT_VERSION),
        "it has format version {version}, and this program reads up to {FORMAT_VERSION}; upgrade reviewer"
    );
    let mut run = AuditRun {
        slug: slug.into(),
        branch: get("branch").into(),
        commit: get("commit").into(),
        base: get("base").into(),
        mode: Some(get("mode")).filter(|mode| !mode.is_empty()).unwrap_or("default").into(),
        created_at: get("createdAt").into(),
        finalized: get("isFinalized").eq_ignore_ascii_case("true"),
        groups: get("groups").parse().unwrap_or_default(),
        rules: list("rules").map(String::from).collect(),
        digests: list("ruleDigests")
            .filter_map(|pair| pair.rsplit_once('='))
            .map(|(id, digest)| (field::decode(id), digest.into()))
            .collect(),
        issues: Vec::new(),
    };
    let review_id = keys.get("reviewid").copied().unwrap_or(slug);
    run.issues = parse_issues(review_id, &lines, end + 1)?;
    // Stores from other tools escape nothing.
    if !version.is_empty() {
        unescape(&mut run);
    }
    Ok(Review { run, index: index(&lines) })
}

fn render_issue(issue: &Issue) -> String {
    let (level, rule, place) = (issue.level(), field::rule(&issue.rule), field::place(issue));
    let fingerprint = match issue.fingerprint.as_str() {
        "" => String::new(),
        known => format!("\n{FINGERPRINT} {known} -->\n"),
    };
    let severity = issue.other_severity.map(|severity| format!("\n{SEVERITY} {severity} -->\n")).unwrap_or_default();
    format!("\n# {level} {} {rule} `{place}`\n\n{}\n{fingerprint}{severity}", issue.id, field::escape_text(&issue.text))
}

fn parse_issues(review_id: &str, lines: &[&str], start: usize) -> Result<Vec<Issue>> {
    let mut issues: Vec<Issue> = Vec::new();
    let mut in_issue = false;
    for (number, line) in (1..).zip(lines).skip(start) {
        if let Some((is_error, rest)) = level(line) {
            let issue = parse_header(rest, format!("{review_id}-{}", issues.len() + 1))
                .with_context(|| format!("line {number} names no file; write \"# WARN id rule `file:line`\""))?;
            issues.push(Issue { is_error, ..issue });
            in_issue = true;
        } else if matches!(line.trim_end(), "## Appendix" | "## Index") {
            in_issue = false;
        } else if let Some(issue) = issues.last_mut().filter(|_| in_issue) {
            let after = |start| line.strip_prefix(start).and_then(|rest| rest.split_whitespace().next());
            if let Some(fingerprint) = after(FINGERPRINT) {
                issue.fingerprint = fingerprint.into();
            } else if let Some(Ok(severity)) = after(SEVERITY).map(str::parse) {
                issue.other_severity = Some(severity);
            } else {
                issue.text.extend([line, "\n"]);
            }
        }
    }
    issues.iter_mut().for_each(|issue| issue.text = issue.text.trim().into());
    Ok(issues)
}

/// Whether a header is an error's, and the rest of it.
fn level(line: &str) -> Option<(bool, &str)> {
    let (word, rest) = line.strip_prefix("# ")?.split_once(' ')?;
    matches!(word, "ERROR" | "WARN").then_some((word == "ERROR", rest))
}

/// Older headers lack the rule, or both the id and the rule.
fn parse_header(header: &str, default_id: String) -> Option<Issue> {
    let (names, place) = header.split_once('`')?;
    let (place, _) = place.rsplit_once('`')?;
    let is_id = |word: &str| word.rsplit_once('-').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    let (id, rule) = match names.split_whitespace().collect::<Vec<_>>().as_slice() {
        [] => (default_id, ""),
        [id] if is_id(id) => ((*id).into(), ""),
        [rule] => (default_id, *rule),
        [id, rule, ..] => ((*id).into(), *rule),
    };
    let (file, line, column) = match last_number(place) {
        None => (place, None, None),
        Some((rest, last)) => match last_number(rest) {
            None => (rest, Some(last), None),
            Some((file, line)) => (file, Some(line), Some(last)),
        },
    };
    Some(Issue { id, rule: rule.into(), file: file.into(), line, column, ..Issue::default() })
}

fn last_number(place: &str) -> Option<(&str, u32)> {
    let (rest, number) = place.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

fn unescape(run: &mut AuditRun) {
    run.rules.iter_mut().for_each(|id| *id = field::decode(id));
    for issue in &mut run.issues {
        issue.rule = field::decode(&issue.rule);
        issue.file = field::decode(&issue.file);
        issue.text = field::unescape_text(&issue.text);
    }
}

fn index(lines: &[&str]) -> Option<String> {
    let start =
        1 + lines.iter().take_while(|line| level(line).is_none()).position(|line| line.trim_end() == "## Index")?;
    let section = lines[start..].iter().take_while(|line| !line.starts_with('#'));
    Some("\n".repeat(start) + &section.copied().collect::<Vec<_>>().join("\n"))
}
