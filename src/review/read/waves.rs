//! The order of the readings. Six agents wait for the first reader of their shard, and are told what it found.

use std::cell::Cell;

use futures::{StreamExt, stream};
use tokio::sync::OnceCell;

use super::readings::{Read, Reader};
use crate::domain::candidate::Candidate;
use crate::domain::text;
use crate::door::Cleared;
use crate::review::plan::{Estimate, FOUND_BYTES, Plan, Reading};
use crate::task::{Promise, Runner, prompts};

/// Bounds the prompts in memory at once. The runner bounds the requests.
const READINGS_AT_ONCE: usize = 64;
const MAX_ISSUE_CHARS: usize = 500;

/// Each reading is made once, by whoever asks for it first.
pub struct Waves<'a> {
    plan: &'a Plan,
    reader: Reader<'a>,
    slots: Vec<Slot<'a>>,
}

struct Slot<'a> {
    reading: &'a Reading,
    position: usize,
    /// Keeps room in the budget until the reading is done.
    promise: Cell<Option<Promise<'a>>>,
    read: OnceCell<Read<'a>>,
}

impl<'a> Waves<'a> {
    /// `wanted` says which readings to make, and `wishes` are what a person asked of this round.
    pub(super) fn new(
        plan: &'a Plan,
        runner: &'a Runner,
        estimate: &Estimate,
        wanted: impl Fn(&Reading) -> bool,
        wishes: &str,
    ) -> Self {
        let chosen = plan.assignment.readings.iter().zip(&estimate.readings).filter(|(reading, _)| wanted(reading));
        let slots = chosen.enumerate().map(|(position, (reading, expected))| Slot {
            reading,
            position,
            promise: Cell::new(Some(runner.promise(*expected))),
            read: OnceCell::new(),
        });
        let slots: Vec<Slot> = slots.collect();
        let readings: Vec<&Reading> = slots.iter().map(|slot| slot.reading).collect();
        Self { plan, reader: Reader::new(plan, runner, &readings, wishes), slots }
    }

    /// Makes every reading, shard by shard, so that a shard is still in the host's cache when its second wave begins.
    pub async fn read_all(&self) {
        let read = async |slot| self.read(slot).await;
        stream::iter(&self.slots).for_each_concurrent(READINGS_AT_ONCE, read).await;
    }

    /// The reads that can be judged while others go on. There are none if nobody follows them, or if one is still to
    /// be answered from outside.
    pub async fn first(&self) -> Vec<&Read<'a>> {
        let mut reads = Vec::new();
        if self.slots.iter().any(|slot| slot.reading.follows) {
            for slot in self.slots.iter().filter(|slot| !slot.reading.follows) {
                reads.push(self.read_told(slot, &Cleared::default()).await);
            }
        }
        if reads.iter().any(|read| read.is_waiting()) { Vec::new() } else { reads }
    }

    /// The reads that were made, with the first wave's ahead.
    pub fn into_reads(self) -> Vec<Read<'a>> {
        let mut reads: Vec<Read> = self.slots.into_iter().filter_map(|slot| slot.read.into_inner()).collect();
        reads.sort_by_key(|read| read.reading.follows);
        reads
    }

    async fn read(&self, slot: &Slot<'a>) {
        let mut earlier = Vec::new();
        for leader in self.leaders_of(slot.reading) {
            earlier.push(self.read_told(leader, &Cleared::default()).await);
        }
        self.read_told(slot, &self.plan.door().text(&already_found(self.plan, &earlier))).await;
    }

    async fn read_told<'s>(&self, slot: &'s Slot<'a>, found: &Cleared) -> &'s Read<'a> {
        let read = slot.read.get_or_init(|| self.reader.read(slot.reading, slot.position, found)).await;
        slot.promise.take();
        read
    }

    /// The first reading of the same shard. An agent that reads the whole of a split change follows them all.
    fn leaders_of(&self, reading: &Reading) -> Vec<&Slot<'a>> {
        if !reading.follows {
            return Vec::new();
        }
        let firsts = || self.slots.iter().filter(|slot| slot.reading.is_first_reader());
        match firsts().find(|slot| slot.reading.shard == reading.shard) {
            Some(slot) => vec![slot],
            None => firsts().collect(),
        }
    }
}

/// Empty unless a first reading finished. "Nothing" would be untrue of one that failed.
fn already_found(plan: &Plan, reads: &[&Read]) -> String {
    let mut list = String::new();
    // One that may yet be dropped for its file or its rule must not silence the others.
    let will_count =
        |finding: &&Candidate| plan.covers(&finding.file) && !plan.switched_off.contains(&finding.id.to_lowercase());
    for finding in reads.iter().flat_map(|read| &read.candidates).filter(will_count) {
        let entry = format!("{} {}", finding.place(), text::shorten(&finding.issue, MAX_ISSUE_CHARS));
        if list.len() + entry.len() < FOUND_BYTES {
            list += &format!("- {}\n", text::one_line(&entry));
        }
    }
    if list.is_empty() && reads.iter().all(|read| read.shown.is_empty()) {
        return String::new();
    }
    let findings = prompts::block("already-found", None, if list.is_empty() { "Nothing." } else { &list });
    prompts::fill("already-found", &[("findings", &findings)]) + "\n\n"
}
