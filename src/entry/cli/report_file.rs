//! The report that a local review leaves in the checkout. Its last line is a digest of the rest, which shows an edit.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::domain::review::{Review, Status};
use crate::domain::text;
use crate::outside::file;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::report::markdown;

const MAX_SLUG_CHARS: usize = 60;
const SEAL: &str = "<!-- reviewer replaces this file unless it is edited:";

/// A run that read nothing leaves the last report as it is.
pub fn leave(checkout: &Checkout, review: &Review) -> Result<()> {
    let has_read = !matches!(review.status, Status::Skipped | Status::OverBudget | Status::Failed);
    let Some(branch) = review.subject.branch.as_ref().filter(|_| has_read && !checkout.is_bare()) else {
        return Ok(());
    };
    let is_unsafe = |c: char| c == '/' || c == '\\' || c.is_control();
    let slug: String = branch.replace(is_unsafe, "-").chars().take(MAX_SLUG_CHARS).collect();
    let (mut path, mut number) = (checkout.root().join(format!("REVIEW_{slug}.md")), 1);
    while !may_replace(&path) {
        log::say(&format!("Kept {}, which may have been edited", path.display()));
        number += 1;
        path.set_file_name(format!("REVIEW_{slug}.{number}.md"));
    }
    file::replace(&path, sealed(&(markdown::render(review) + "\n")))?;
    log::say(&format!("Wrote {}", path.display()));
    Ok(())
}

fn sealed(report: &str) -> String {
    format!("{report}{SEAL} {} -->\n", text::digest([report]))
}

fn may_replace(path: &Path) -> bool {
    let Ok(found) = path.symlink_metadata() else { return true };
    let Some(bytes) = found.is_file().then(|| fs::read(path).ok()).flatten() else { return false };
    let text = text::plain_line_ends(&text::decode(&bytes));
    text.rsplit_once(SEAL).is_some_and(|(report, _)| sealed(report) == text)
}
