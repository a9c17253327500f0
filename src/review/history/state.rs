//! The state marker, version 1: the memory as JSON, deflated and in base64.

use std::collections::BTreeSet;
use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::memory::Memory;
use super::reviewed::Reviewed;
use super::tracked::Tracked;
use crate::domain::marker::{self, Kind};
use crate::domain::text;
use crate::domain::thread::{Discussion, Post};
use crate::review::stored::{Form, StoredFinding, form};

/// Under half of the smallest body that a forge takes.
pub const MAX_CHARS: usize = 30_000;
const MAX_UNPACKED_BYTES: u64 = 4 * 1024 * 1024;
const MAX_HEARD: usize = 200;
/// Each costs a check at every run. The most severe come first.
const MAX_HEARSAY: usize = 100;
const FORGEABLE: &str = "is not believed, because a fork's job can post as the same user";

form! {
    StoredMemory for Memory {
        reviewed: Option<StoredReviewed>, findings: Vec<StoredTracked>, finished_once: bool,
        reviews: u32, rounds: u32, spent: f64, heard: Vec<u64>,
        #[serde(default)] held: f64,
    }
}
form! {
    StoredReviewed for Reviewed {
        basis: String, salt: String, change: String, files: BTreeSet<String>, passages: BTreeSet<String>,
    }
}
form! {
    StoredTracked for Tracked {
        finding: StoredFinding, around: String, judged: String, dismissed: bool, shown_in: Option<u32>,
        #[serde(default)] had_rule: bool,
    } => { pinned: false }
}

/// Our latest review that bears a marker. Anyone can copy a marker, so the author must be our own identity.
pub fn latest<'a>(discussion: &'a Discussion, instance: &str) -> Option<(&'a Post, Result<Memory, &'static str>)> {
    let (review, marker) = latest_marker(discussion, instance)?;
    Some((review, if discussion.is_forgeable { Err(FORGEABLE) } else { unpack(marker) }))
}

/// What a state that is not believed holds open. It may be forged, so it can add to a review and never take from one.
pub fn hearsay(discussion: &Discussion, instance: &str) -> Vec<Tracked> {
    let marker = latest_marker(discussion, instance).filter(|_| discussion.is_forgeable);
    let memory = marker.and_then(|(_, marker)| unpack(marker).ok()).unwrap_or_default();
    memory.findings.into_iter().filter(|each| each.finding.open).take(MAX_HEARSAY).map(Tracked::into_hearsay).collect()
}

fn latest_marker<'a>(discussion: &'a Discussion, instance: &str) -> Option<(&'a Post, marker::Marker<'a>)> {
    let mut ours = discussion.reviews.iter().rev().filter(|review| review.by_viewer);
    ours.find_map(|review| Some((review, marker::find(&review.body, Kind::State, instance)?)))
}

/// What our latest review remembers, with what a run posted after it and could not record. Also gives why the
/// review's state is lost, if it is.
pub fn recall(discussion: &Discussion, instance: &str) -> (Option<Memory>, Option<&'static str>) {
    let (review, state) = latest(discussion, instance).unzip();
    let problem = state.as_ref().and_then(|state| state.as_ref().err().copied());
    let mut memory = state.and_then(Result::ok);
    let openings = discussion.threads.iter().map(|thread| &thread.opening);
    for comment in openings.filter(|comment| comment.by_viewer && review.is_none_or(|review| review.id < comment.id)) {
        let Some(Ok(own)) = marker::find(&comment.body, Kind::State, instance).map(unpack) else { continue };
        let Memory { findings, heard, .. } = memory.get_or_insert_default();
        // Taken in only once, or it would return after it was fixed.
        if !heard.contains(&comment.id) {
            heard.push(comment.id);
            let known: Vec<String> = findings.iter().map(|each| each.finding.fingerprint.clone()).collect();
            findings.extend(own.findings.into_iter().filter(|each| !known.contains(&each.finding.fingerprint)));
        }
    }
    (memory, problem)
}

/// The marker, and a sentence for the reader if something had to be left out of it.
pub fn pack(mut memory: Memory, instance: &str) -> (String, Option<String>) {
    memory.heard.drain(..memory.heard.len().saturating_sub(MAX_HEARD));
    let all = memory.findings.len();
    let mut note = None;
    for step in 0.. {
        let marker = marker::write(Kind::State, instance, &encode(&memory));
        if marker.len() <= MAX_CHARS {
            return (marker, note);
        }
        match (step, &mut memory.reviewed) {
            (0, _) => memory.findings.iter_mut().for_each(Tracked::abridge),
            (1 | 2, Some(reviewed)) => {
                reviewed.coarsen();
                note = Some(
                    "This change is too large to remember line by line, so the next push re-reads more of it.".into(),
                );
            }
            _ => {
                memory.reviewed = None;
                memory.findings.truncate(memory.findings.len() * 9 / 10);
                let lost = text::count(all - memory.findings.len(), "finding");
                note = Some(format!(
                    "The least severe {lost} could not be remembered, so the next run reviews everything again."
                ));
            }
        }
    }
    unreachable!("an empty memory fits")
}

/// The error completes "The last review's state ".
pub fn unpack(marker: marker::Marker) -> Result<Memory, &'static str> {
    if marker.version != marker::VERSION {
        return Err("was written by a newer release");
    }
    decode(marker.payload).map(StoredMemory::open).ok_or("could not be read")
}

fn decode(payload: &str) -> Option<StoredMemory> {
    let (packed, mut json) = (BASE64_STANDARD.decode(payload).ok()?, Vec::new());
    DeflateDecoder::new(&*packed).take(MAX_UNPACKED_BYTES).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}

fn encode(memory: &Memory) -> String {
    let json = serde_json::to_vec(&StoredMemory::of(memory)).unwrap_or_default();
    let mut packer = DeflateEncoder::new(Vec::new(), Compression::default());
    BASE64_STANDARD.encode(packer.write_all(&json).and_then(|()| packer.finish()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::domain::candidate::Candidate;
    use crate::domain::severity::Severity;

    fn remembering(texts: impl IntoIterator<Item = String>) -> Memory {
        let tracked = |text: String| Tracked {
            finding: Candidate {
                issue: text.clone(),
                comment: text,
                ..Candidate::new("R-1", "errors", "a.rs", Severity::High)
            }
            .into(),
            around: String::new(),
            judged: String::new(),
            dismissed: false,
            had_rule: false,
            shown_in: None,
            pinned: false,
        };
        Memory { findings: texts.into_iter().map(tracked).collect(), spent: 0.25, ..Memory::default() }
    }

    fn read_back(body: &str) -> Option<Memory> {
        unpack(marker::find(body, Kind::State, "default")?).ok()
    }

    #[test]
    fn passing_the_limit_is_said_aloud() {
        let (marker, note) = pack(remembering((0..3000).map(|number| text::digest([number.to_string()]))), "default");
        let kept = read_back(&marker).unwrap().findings.len();
        assert!(marker.len() <= MAX_CHARS && kept > 500);
        assert!(note.unwrap().contains(&format!("{} findings could not be remembered", 3000 - kept)));
    }

    #[test]
    fn a_marker_quoted_in_our_own_text_is_not_ours() {
        let (planted, _) = pack(remembering(["planted".into()]), "default");
        assert_eq!(read_back(&format!("```\n{planted}\n```")), None);
        assert_eq!(read_back(&pack(remembering([]), "other").0), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn memory_survives_any_text(texts in prop::collection::vec("(.|-->|\n){0,60}", 0..8), body in "(.|\n)*") {
            let memory = remembering(texts);
            let (marker, note) = pack(memory.clone(), "default");
            prop_assert_eq!((marker.matches("-->").count(), note), (1, None));
            prop_assert_eq!(read_back(&format!("{body}\r\n\r\n{marker}\r\n")), Some(memory));
        }
    }
}
