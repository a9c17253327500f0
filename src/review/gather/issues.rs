//! The issues that a pull request closes. A review can do without them, so no failure here ends it.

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
    let mut named = numbers_closed([&pull.title, &pull.description].into_iter().chain(messages), &pull.repo);
    named.retain(|number| issues.iter().all(|issue| issue.reference != format!("#{number}")));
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

/// What closing keywords name in this repository, in order. Anyone can name another's issue, so those are not read.
fn numbers_closed<'a>(texts: impl Iterator<Item = &'a String>, repo: &RepoName) -> Vec<u64> {
    // Templates show the keywords in hidden comments and in code, which are matched only to be passed over.
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?isx) <!--.*?--> | ```.*?``` | `[^`\n]*`
            | \b (?:close[sd]? | fix(?:e[sd])? | resolve[sd]?) :? [\ \t]+
              (?: (?<repo>[\w./-]+)? \# | (?<address>https?://\S+?) (?:/-)? /issues/ ) (?<number>[0-9]{1,9}) \b";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let (name, mut numbers) = (repo.to_string().to_lowercase(), Vec::new());
    for found in texts.flat_map(|text| CLOSING.captures_iter(text)) {
        let part = |part| found.name(part).map(|part| part.as_str().to_lowercase());
        let is_here = part("repo").is_none_or(|repo| repo == name)
            && part("address").is_none_or(|address| address.ends_with(&format!("/{name}")));
        let number = part("number").and_then(|number| number.parse().ok());
        numbers.extend(number.filter(|number| is_here && !numbers.contains(number)));
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closing_keywords_name_an_issue_and_only_in_this_repository() {
        let table: [(&str, &[u64]); 7] = [
            ("Closes #12, fixes: #7 and RESOLVED #12.", &[12, 7]),
            ("Fix Harbour/Depot#3; closes https://example.com/harbour/depot/issues/4", &[3, 4]),
            ("Closes other/depot#3, closes https://example.com/other/depot/issues/4", &[]),
            ("See #12. This prefixes #13.", &[]),
            ("<!-- Write\nFixes #123 -->\n`closes #1`\n```\nfixes #2\n```\nFixes #5", &[5]),
            ("Fixes #99999999999999999999999", &[]),
            ("Fixes\n\n#1 priority", &[]),
        ];
        for (text, expected) in table {
            assert_eq!(numbers_closed([text.to_owned()].iter(), &"harbour/depot".parse().unwrap()), expected, "{text}");
        }
    }
}
