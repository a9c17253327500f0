//! The small print that ends a review's body, when a run that read no code edits that review.

use std::sync::LazyLock;

use regex::Regex;

use super::wording;
use crate::domain::marker;

/// As `layout::accounts` writes it. The group is all but the pull request's total.
static LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^<sub>(.* tokens, cost [^;]*)(?:;.*)?\.</sub>$").expect("the pattern is valid"));

/// The line of an earlier body, which says what that review cost, with the total of today if that has grown.
pub fn carried_over(earlier: &str, total: Option<f64>) -> Option<String> {
    let shown = marker::without_markers(earlier);
    let found = LINE.captures(shown.trim_end().lines().next_back()?)?;
    Some(match total {
        Some(total) => format!("<sub>{}; {}.</sub>", &found[1], wording::so_far(total)),
        None => found[0].into(),
    })
}

/// The earlier body, with nothing changed but its total.
pub fn with_total(earlier: &str, total: Option<f64>) -> String {
    let Some((old, new)) = carried_over(earlier, None).zip(carried_over(earlier, total)) else { return earlier.into() };
    earlier.rsplit_once(&old).map_or(earlier.into(), |(before, after)| format!("{before}{new}{after}"))
}
