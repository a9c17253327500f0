//! `git log` and `git blame` for a reader, with bounded work and a note wherever history ends early.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Once};

use git2::{Commit, Oid, Repository};

use super::ancestry::{self, Walk};
use super::change;
use super::error::Error;
use super::fetch::Fetcher;
use super::libgit2::SharedRepository;
use super::objects::{self, Entry, Kind};
use crate::domain::diff::Hunk;
use crate::domain::text;
use crate::domain::tree::History;
use crate::outside::net::Remote;

const MAX_LOG_ENTRIES: usize = 100;
const MAX_BLAME_LINES: u32 = 500;
/// The most versions of a file that one blame compares.
const MAX_BLAME_DIFFS: usize = 300;
const MAX_LINE_CHARS: usize = 300;
const MAX_AUTHOR_CHARS: usize = 60;

const CUT_NOTE: &str = "(History is cut here: older commits are not available.)";
const LIMIT_NOTE: &str = "(History is cut here: older commits were not searched.)";
const OR_EARLIER: &str = " (or an earlier commit)";

pub struct CommitHistory {
    repository: SharedRepository,
    fetcher: Arc<Fetcher>,
    commit: String,
    remote: Option<Remote>,
    deepened: Once,
}

#[derive(Default)]
struct Answer {
    lines: Vec<String>,
    /// A commit or file that the answer needed is absent.
    is_cut: bool,
    gave_up: bool,
}

/// A line being blamed: its number in the starting commit, and in the version at hand.
#[derive(Clone, Copy)]
struct Traced {
    shown: u32,
    here: u32,
}

impl CommitHistory {
    pub fn new(repository: SharedRepository, fetcher: Arc<Fetcher>, commit: &str, remote: Option<Remote>) -> Self {
        Self { repository, fetcher, commit: commit.to_owned(), remote, deepened: Once::new() }
    }

    fn answer(&self, ask: impl Fn(&Repository, Oid) -> Result<Answer, String>) -> Result<String, String> {
        let start = objects::parse_id(&self.commit).ok();
        let start = start.filter(|&id| self.repository.lock().find_commit(id).is_ok());
        let start = start.ok_or("no history is available for this change")?;
        let was_deepened = self.deepened.is_completed();
        let mut answer = ask(&self.repository.lock(), start)?;
        if answer.is_cut
            && !was_deepened
            && let Some(remote) = &self.remote
        {
            self.deepened.call_once(|| {
                if let Err(error) = self.fetcher.history(remote, start) {
                    tracing::warn!("history stays cut: {error}");
                }
            });
            answer = ask(&self.repository.lock(), start)?;
        }
        if answer.is_cut {
            answer.lines.push(CUT_NOTE.to_owned());
        } else if answer.gave_up {
            answer.lines.push(LIMIT_NOTE.to_owned());
        } else if answer.lines.is_empty() {
            return Err("no commit touched that path".to_owned());
        }
        Ok(answer.lines.join("\n"))
    }
}

impl History for CommitHistory {
    fn log(&self, path: &str, limit: usize) -> Result<String, String> {
        let (path, limit) = (path.trim_end_matches('/'), limit.clamp(1, MAX_LOG_ENTRIES));
        self.answer(|repository, start| log(repository, start, path, limit).map_err(|error| error.to_string()))
    }

    fn blame(&self, path: &str, first: u32, last: u32) -> Result<String, String> {
        self.answer(|repository, start| blame(repository, start, path, first.max(1), last))
    }
}

fn log(repository: &Repository, start: Oid, path: &str, limit: usize) -> Result<Answer, Error> {
    let mut answer = Answer::default();
    let mut seen = HashSet::new();
    let mut walk = Walk::starting_at(repository, start);
    while answer.lines.len() < limit
        && let Some(commit) = walk.next()
    {
        let mut parents = ancestry::parents(&commit);
        if path.is_empty() {
            answer.lines.push(describe(&commit));
        } else {
            let ours = version(repository, commit.id(), path)?;
            let theirs: Vec<_> = parents.iter().map(|&parent| version(repository, parent, path).ok()).collect();
            // Like git, follow only the parent that the file came from unchanged.
            if let Some(source) = theirs.iter().position(|&version| version == Some(ours)) {
                parents = vec![parents[source]];
            } else if theirs.contains(&None) {
                answer.lines.extend(ours.map(|_| describe(&commit) + OR_EARLIER));
            } else if ours.is_some() || !parents.is_empty() {
                answer.lines.push(describe(&commit));
            }
        }
        for parent in parents.into_iter().filter(|&parent| seen.insert(parent)) {
            answer.is_cut |= !walk.push(parent);
        }
    }
    answer.gave_up = walk.gave_up();
    Ok(answer)
}

fn blame(repository: &Repository, start: Oid, path: &str, first: u32, last: u32) -> Result<Answer, String> {
    let entry = version(repository, start, path).map_err(|error| error.to_string())?;
    let entry = entry.filter(|entry| entry.kind() == Kind::File).ok_or("no such file")?;
    let blob = objects::blob(repository, entry.id).map_err(|error| error.to_string())?;
    if text::is_binary(blob.content()) {
        return Err("it is not a text file".to_owned());
    }
    let in_range = (1..).zip(change::lines(blob.content())).filter(|(number, _)| (first..=last).contains(number));
    let shown: Vec<(u32, &[u8])> = in_range.take(MAX_BLAME_LINES as usize).collect();
    if shown.is_empty() {
        let length = text::count(change::lines(blob.content()).count(), "line");
        return Err(format!("the range {first}-{last} is outside the file, which has {length}"));
    }

    let mut answer = Answer::default();
    let traced = shown.iter().map(|&(number, _)| Traced { shown: number, here: number }).collect();
    let origins = trace(repository, start, (entry, traced), path, &mut answer);
    let mut previous = None;
    for (number, raw) in shown {
        let origin = origins.get(&number);
        if origin != previous {
            answer.lines.extend(origin.cloned());
            previous = origin;
        }
        let line = change::diff_line(None, Some(number), raw);
        answer.lines.push(format!("{number:>6}  {}", text::shorten(&line.text, MAX_LINE_CHARS)));
    }
    Ok(answer)
}

/// Hands each line down to a parent that has it too, and describes the commit where it stays. Renames end a trace.
fn trace(
    repository: &Repository,
    start: Oid,
    lines: (Entry, Vec<Traced>),
    path: &str,
    answer: &mut Answer,
) -> BTreeMap<u32, String> {
    let mut origins = BTreeMap::new();
    let mut suspects = HashMap::from([(start, lines)]);
    let mut walk = Walk::starting_at(repository, start);
    let mut diffs = 0;
    while diffs < MAX_BLAME_DIFFS
        && let Some(commit) = walk.next()
    {
        let Some((ours, mut lines)) = suspects.remove(&commit.id()) else { continue };
        let mut is_cut = false;
        let mut parents = Vec::new();
        for parent in ancestry::parents(&commit) {
            match version(repository, parent, path) {
                Ok(theirs) => parents.extend(theirs.filter(|entry| entry.kind() == Kind::File).map(|it| (parent, it))),
                Err(_) => is_cut = true,
            }
        }
        parents.sort_by_key(|(_, theirs)| theirs.id != ours.id);
        for (parent, theirs) in parents {
            let hunks = if theirs.id == ours.id || lines.is_empty() {
                Ok(Vec::new())
            } else {
                diffs += 1;
                change::hunks(repository, Some(theirs), Some(ours))
            };
            let Ok(hunks) = hunks else {
                is_cut = true;
                continue;
            };
            lines.retain(|&line| {
                let Some(here) = line_before(&hunks, line.here) else { return true };
                let (_, inherited) = suspects.entry(parent).or_insert_with(|| {
                    walk.push(parent);
                    (theirs, Vec::new())
                });
                inherited.push(Traced { here, ..line });
                false
            });
        }
        answer.is_cut |= is_cut && !lines.is_empty();
        let doubt = if is_cut { OR_EARLIER } else { "" };
        origins.extend(lines.iter().map(|line| (line.shown, describe(&commit) + doubt)));
    }
    for (id, (_, lines)) in suspects {
        answer.gave_up = true;
        let Ok(commit) = repository.find_commit(id) else { continue };
        origins.extend(lines.iter().map(|line| (line.shown, describe(&commit) + OR_EARLIER)));
    }
    origins
}

/// A line's number before the hunks, or `None` if they added it.
fn line_before(hunks: &[Hunk], number: u32) -> Option<u32> {
    // Every change is followed by context, unless the file ends, so the nearest line above gives the offset.
    let mut above = hunks.iter().flat_map(|hunk| &hunk.lines).rev();
    match above.find_map(|line| Some((line.old, line.new.filter(|&new| new <= number)?))) {
        Some((old, new)) => Some(old? + (number - new)),
        None => Some(number),
    }
}

fn version(repository: &Repository, commit: Oid, path: &str) -> Result<Option<Entry>, Error> {
    objects::find(repository, objects::root(repository, commit)?, path)
}

fn describe(commit: &Commit) -> String {
    let author = commit.author();
    let date = jiff::Timestamp::from_second(author.when().seconds()).unwrap_or_default().strftime("%Y-%m-%d");
    let name = text::one_line(&text::decode(author.name_bytes()));
    let id = commit.id().to_string();
    format!("{id:.10} {date} {}: {}", text::shorten(&name, MAX_AUTHOR_CHARS), ancestry::subject(commit))
}
