//! What one run leaves for the next, hidden in our latest review.

mod reviewed;
mod tracked;

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

pub use self::reviewed::{Reviewed, Seen};
pub use self::tracked::Tracked;
use crate::domain::marker::{self, Kind};
use crate::domain::text;
use crate::domain::thread::{Discussion, Post};

/// Under half of a review body's 65,536 characters.
pub const MAX_CHARS: usize = 30_000;
const MAX_UNPACKED_BYTES: u64 = 4 * 1024 * 1024;
const MAX_HEARD: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// What the last complete run covered.
    pub reviewed: Option<Reviewed>,
    /// Open findings, advice, and dismissed findings; most severe first.
    pub findings: Vec<Tracked>,
    /// Whether any run has finished, with a model or without.
    pub finished_once: bool,
    /// How many reviews we have posted.
    pub reviews: u32,
    /// How many of them held inline comments.
    pub rounds: u32,
    /// US dollars, over all runs.
    pub spent: f64,
    /// Comments that were read and called for no reply.
    pub heard: Vec<u64>,
}

impl Memory {
    /// Our latest review that bears a marker. Anyone can copy a marker, so the author must be our own identity.
    pub fn latest<'a>(discussion: &'a Discussion, instance: &str) -> Option<(&'a Post, Result<Self, &'static str>)> {
        let mut ours = discussion.reviews.iter().rev().filter(|review| review.by_viewer);
        ours.find_map(|review| Some((review, Self::unpack(marker::find(&review.body, Kind::State, instance)?))))
    }

    /// The marker, and a sentence for the reader if something had to be left out of it.
    pub fn pack(mut self, instance: &str) -> (String, Option<String>) {
        self.heard.drain(..self.heard.len().saturating_sub(MAX_HEARD));
        let all = self.findings.len();
        let mut note = None;
        for step in 0.. {
            let marker = marker::write(Kind::State, instance, &self.encode());
            if marker.len() <= MAX_CHARS {
                return (marker, note);
            }
            match (step, &mut self.reviewed) {
                (0, _) => self.findings.iter_mut().for_each(Tracked::abridge),
                (1 | 2, Some(reviewed)) => {
                    reviewed.coarsen();
                    note = Some(
                        "This change is too large to remember line by line, so the next push re-reads more of it."
                            .into(),
                    );
                }
                _ => {
                    self.reviewed = None;
                    self.findings.truncate(self.findings.len() * 9 / 10);
                    let lost = text::count(all - self.findings.len(), "finding");
                    note = Some(format!(
                        "The least severe {lost} could not be remembered, so the next run reviews everything again."
                    ));
                }
            }
        }
        unreachable!("an empty memory fits")
    }

    /// The error completes "The last review's state ".
    pub fn unpack(marker: marker::Marker) -> Result<Self, &'static str> {
        if marker.version != marker::VERSION {
            return Err("was written by a newer release");
        }
        let mut json = Vec::new();
        let packed = BASE64_STANDARD.decode(marker.payload).ok();
        let unpacked = packed
            .and_then(|packed| DeflateDecoder::new(&*packed).take(MAX_UNPACKED_BYTES).read_to_end(&mut json).ok());
        unpacked.and_then(|_| serde_json::from_slice(&json).ok()).ok_or("could not be read")
    }

    fn encode(&self) -> String {
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::default());
        let packed = packer.write_all(&serde_json::to_vec(self).unwrap_or_default()).and_then(|()| packer.finish());
        BASE64_STANDARD.encode(packed.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::domain::finding::Finding;
    use crate::domain::severity::Severity;

    fn remembering(texts: impl IntoIterator<Item = String>) -> Memory {
        let tracked = |text: String| Tracked {
            finding: Finding {
                issue: text.clone(),
                comment: text,
                ..Finding::new("R-1", "errors", "a.rs", Severity::High)
            },
            around: String::new(),
            judged: String::new(),
            dismissed: false,
            shown_in: None,
            pinned: false,
        };
        Memory { findings: texts.into_iter().map(tracked).collect(), spent: 0.25, ..Memory::default() }
    }

    fn read_back(body: &str) -> Option<Memory> {
        Memory::unpack(marker::find(body, Kind::State, "default")?).ok()
    }

    #[test]
    fn passing_the_limit_is_said_aloud() {
        let (marker, note) = remembering((0..3000).map(|number| text::digest([number.to_string()]))).pack("default");
        let kept = read_back(&marker).unwrap().findings.len();
        assert!(marker.len() <= MAX_CHARS && kept > 500);
        assert!(note.unwrap().contains(&format!("{} findings could not be remembered", 3000 - kept)));
    }

    #[test]
    fn a_marker_quoted_in_our_own_text_is_not_ours() {
        let (planted, _) = remembering(["planted".into()]).pack("default");
        assert_eq!(read_back(&format!("```\n{planted}\n```")), None);
        assert_eq!(read_back(&remembering([]).pack("other").0), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn memory_survives_any_text(texts in prop::collection::vec("(.|-->|\n){0,60}", 0..8), body in "(.|\n)*") {
            let memory = remembering(texts);
            let (marker, note) = memory.clone().pack("default");
            prop_assert_eq!((marker.matches("-->").count(), note), (1, None));
            prop_assert_eq!(read_back(&format!("{body}\r\n\r\n{marker}\r\n")), Some(memory));
        }
    }
}
