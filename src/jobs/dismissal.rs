//! Why `/review dismiss` closed nothing, and what to write instead.

use crate::domain::candidate;
use crate::domain::finding::Finding;
use crate::domain::marker::{self, Kind};
use crate::domain::review::Review;
use crate::domain::text;
use crate::domain::thread::Thread;
use crate::review::history::threads::names_another_place;
use crate::review::recheck::named::{self, Unnamed};

const MAX_CHOICES: usize = 5;
const MAX_TYPED_CHARS: usize = 200;
const IN_THE_CONVERSATION: &str = "write `/review dismiss PATH:LINE` in the conversation";

/// None if it was obeyed. `thread` is where it was written, and `review` is what the run left.
pub fn refusal(words: &str, thread: Option<&Thread>, review: &Review) -> Option<String> {
    match thread {
        Some(thread) => in_thread(words, thread),
        None => by_place(words, review),
    }
}

/// A thread of another instance counts, since that one obeys the command.
fn in_thread(words: &str, thread: &Thread) -> Option<String> {
    if marker::ours_anywhere(&thread.opening, Kind::Finding).is_none() {
        return Some(format!(
            "This thread is not about a finding. Reply in the finding's own, or {IN_THE_CONVERSATION}."
        ));
    }
    let own = candidate::place(&thread.path, thread.line);
    names_another_place(words, thread).then(|| {
        format!(
            "This thread is about `{own}`. Leave the place out to dismiss that; for another, {IN_THE_CONVERSATION}."
        )
    })
}

fn by_place(words: &str, review: &Review) -> Option<String> {
    let findings =
        review.findings.iter().filter(|finding| finding.open || finding.is_advice() || finding.is_dismissed());
    Some(match named::by(words, &Vec::from_iter(findings)) {
        Ok(named) => {
            let left = named.into_iter().find(|finding| !finding.is_dismissed())?;
            format!("A finding there is still open. To close it, write `/review dismiss {} {}`.", left.place(), left.id)
        }
        Err(Unnamed::SeveralFiles(places)) => {
            format!("That fits several files: {}. Give the whole path.", choices(places))
        }
        Err(Unnamed::SeveralFindings(rules)) => {
            format!("Several findings are open there. After the place, add the id of a rule: {}.", choices(rules))
        }
        Err(Unnamed::NoSuchPlace) => nothing_there(words, review),
    })
}

fn nothing_there(words: &str, review: &Review) -> String {
    let typed = words.split_whitespace().next().unwrap_or_default().trim_end_matches(['`', ',', ':', '.']);
    let typed = text::shorten(typed.trim_start_matches('`').trim_start_matches("./"), MAX_TYPED_CHARS);
    let path = typed.split(':').next().unwrap_or_default();
    let is_meant = |file: &str| named::endings(file).any(|ending| ending == path);
    let neighbours: Vec<String> = review.open().filter(|finding| is_meant(&finding.file)).map(Finding::place).collect();
    let files = || review.coverage.files.iter().map(|file| file.path.as_str());
    if !neighbours.is_empty() {
        format!("No finding is open at `{typed}`. Name one that is: {}.", choices(neighbours))
    } else if files().any(is_meant) {
        format!("No finding is open in `{path}`. Copy the place from the latest review.")
    } else if !typed.contains(['/', '.', ':']) {
        "That names no place. Write `/review dismiss PATH:LINE`, or reply `/review dismiss` in the finding's thread."
            .into()
    } else if let Some(nearest) = text::nearest(path, files().flat_map(named::endings)) {
        format!("This change has no file `{path}`. Did you mean `{nearest}`?")
    } else {
        format!("This change has no file `{path}`. Copy the place from the latest review.")
    }
}

fn choices(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    let more = if names.len() > MAX_CHOICES { " and others" } else { "" };
    format!("{}{more}", names[..names.len().min(MAX_CHOICES)].join(", "))
}
