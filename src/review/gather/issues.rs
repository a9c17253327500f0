//! The issues that a pull request closes. A review can do without them, so no failure here ends it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::intent::{Issue, Message};
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::text;
use crate::outside::forge::{Error, Forge};

/// Each may cost a request.
const MAX_ISSUES: usize = 3;

/// The issues that a model may see, and notes on those that it will not.
pub(super) async fn closed_by(forge: &dyn Forge, pull: &PullRequest, commits: &[Message]) -> (Vec<Issue>, Vec<String>) {
    let mut notes = Vec::new();
    let mut issues = forge.closed_issues(pull).await.unwrap_or_else(|error| {
        tracing::info!("the linked issues could not be listed: {error}");
        Vec::new()
    });
    // A forge may link nothing that a commit names, and nothing at all unless the base is the default branch.
    let messages = commits.iter().flat_map(|commit| [&commit.subject, &commit.body]);
    let texts = Vec::from_iter([&pull.title, &pull.description].into_iter().chain(messages));
    let claimed = references(texts.iter().map(|text| as_read(text)), &pull.repo);
    // It may also link what only a template's example names.
    let mentioned = references(texts.iter().map(|text| text.as_str().into()), &pull.repo);
    issues.retain(|issue| {
        let reference = issue.reference.to_lowercase();
        claimed.contains(&reference) || !mentioned.contains(&reference)
    });
    // Anyone can name another repository's issue, so those are not read.
    let unlinked = claimed.iter().filter(|reference| issues.iter().all(|issue| issue.reference != **reference));
    let named: Vec<u64> = unlinked.filter_map(|reference| reference.strip_prefix('#')?.parse().ok()).collect();
    for number in named.into_iter().take(MAX_ISSUES.saturating_sub(issues.len())) {
        match forge.issue(&pull.repo, number).await {
            Ok(issue) => issues.extend(issue),
            Err(Error::Forbidden(_)) => {
                let right = forge.profile().issues_right;
                notes.push(format!("The token may not read the issues that this change closes; grant {right}."));
                break;
            }
            Err(error) => notes.push(format!("Issue {number} could not be read: {error}.")),
        }
    }
    // What a model has not seen, it cannot quote.
    let withheld = issues.extract_if(.., |issue| issue.is_confidential).count();
    if withheld > 0 {
        notes.push(format!("The review was made without {}.", text::count(withheld, "confidential issue")));
    }
    issues.truncate(MAX_ISSUES);
    (issues, notes)
}

/// Without hidden comments and code, in which templates show the keywords.
fn as_read(text: &str) -> Cow<'_, str> {
    static UNREAD: LazyLock<Regex> = LazyLock::new(|| {
        // A comment that opens a line and is never closed hides all the rest.
        let pattern = r"(?msx) ^\ {0,3}<!--.*?(?:-->|\z) | <!--.*?--> | ```.*?``` | `[^`\n]*`";
        Regex::new(pattern).expect("the pattern is valid")
    });
    UNREAD.replace_all(text, "\n")
}

/// What closing keywords name, in order and in lower case: `#12`, or `owner/name#12` in another repository.
fn references<'a>(texts: impl Iterator<Item = Cow<'a, str>>, repo: &RepoName) -> Vec<String> {
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix) \b (?:close[sd]? | fix(?:e[sd])? | resolve[sd]?) :? [\ \t]+
              (?: (?<repo>[\w./-]+)? \# | https?://[^/\s]+/ (?<path>\S+?) (?:/-)? /issues/ ) (?<number>[0-9]{1,9}) \b";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let (name, mut references) = (repo.to_string().to_lowercase(), Vec::new());
    for text in texts {
        for found in CLOSING.captures_iter(&text) {
            let part = |part| found.name(part).map(|part| part.as_str().to_lowercase());
            // A forge may be served from a folder.
            let path = part("path").filter(|path| !path.ends_with(&format!("/{name}")));
            let home = part("repo").or(path).filter(|home| *home != name).unwrap_or_default();
            let reference = format!("{home}#{}", &found["number"]);
            if !references.contains(&reference) {
                references.push(reference);
            }
        }
    }
    references
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closing_keywords_that_a_reader_sees_name_an_issue() {
        let table: [(&str, &[&str]); 8] = [
            ("Closes #12, fixes: #7 and RESOLVED #12.", &["#12", "#7"]),
            ("Fix Harbour/Depot#3; closes https://example.com/harbour/depot/issues/4", &["#3", "#4"]),
            (
                "Closes other/depot#3, closes https://example.com/other/depot/issues/4",
                &["other/depot#3", "other/depot#4"],
            ),
            ("See #12. This prefixes #13.", &[]),
            ("<!-- Write\nFixes #123 -->\n`closes #1`\n```\nfixes #2\n```\nFixes #5", &["#5"]),
            ("Fixes #5\n<!-- Write\nFixes #123", &["#5"]),
            ("Fixes #99999999999999999999999", &[]),
            ("Fixes\n\n#1 priority", &[]),
        ];
        for (text, expected) in table {
            assert_eq!(references([as_read(text)].into_iter(), &"harbour/depot".parse().unwrap()), expected, "{text}");
        }
    }
}
