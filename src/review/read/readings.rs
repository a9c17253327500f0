//! One agent reads one shard. A prompt that the host finds too long is halved until it fits.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::claim::Claims;
use crate::domain::candidate::Candidate;
use crate::door::Cleared;
use crate::review::plan::{self, Plan, Reading, View};
use crate::task::{Failure, Runner, Step, Task};

/// If even this little code is too long, the rest of the prompt is the cause.
const MIN_PART_BYTES: usize = 2_000;

/// What one agent made of one shard.
pub struct Read<'a> {
    pub reading: &'a Reading,
    pub candidates: Vec<Candidate>,
    /// The views that were in requests which finished, by index.
    pub shown: Vec<usize>,
    /// The files that it did not finish, and why.
    pub unread: Vec<(String, Failure)>,
}

pub(super) struct Reader<'a> {
    plan: &'a Plan,
    runner: &'a Runner,
    /// Set for the shards that several agents read.
    shared: HashMap<usize, OnceCell<Arc<Cleared>>>,
    wishes: Cleared,
}

impl Read<'_> {
    /// Whether its answer is still to come from outside.
    pub fn is_waiting(&self) -> bool {
        self.unread.iter().any(|(_, failure)| *failure == Failure::Waiting)
    }
}

impl<'a> Reader<'a> {
    /// `wishes` are what a person asked of this round.
    pub fn new(plan: &'a Plan, runner: &'a Runner, readings: &[&Reading], wishes: &str) -> Self {
        let twice_read = readings.windows(2).filter(|pair| pair[0].shard == pair[1].shard);
        Self {
            plan,
            runner,
            shared: twice_read.map(|pair| (pair[0].shard, OnceCell::new())).collect(),
            wishes: plan.door().text(wishes),
        }
    }

    /// `found` tells the agent what has been found already.
    pub async fn read(&self, reading: &'a Reading, position: usize, found: &Cleared) -> Read<'a> {
        let shard = &self.plan.assignment.shards[reading.shard];
        let views = || self.plan.assignment.views_in(reading.shard);
        let render = || plan::render(&shard.intro, views(), &shard.context).into();
        let code = self.shared.get(&reading.shard).map_or_else(render, |shared| shared.get_or_init(render).clone());
        let task = self.task(reading, reading.number, code).with_aid(found);
        let (claims, unread) = match self.runner.run_within(&task, position).await {
            Ok(claims) => (claims, Vec::new()),
            Err(Failure::TooLong(_)) => {
                let (claims, unread) = self.read_in_parts(reading, position, views().cloned().collect(), found).await;
                if unread.is_empty() {
                    self.runner.settle(&task, &claims);
                }
                (claims, unread)
            }
            Err(failure) => (Claims::default(), views().map(|view| (view.path.clone(), failure.clone())).collect()),
        };
        let finished =
            shard.views.iter().zip(views()).filter(|(_, view)| unread.iter().all(|(path, _)| *path != view.path));
        let shown = finished.map(|(&index, _)| index).collect();
        let candidates = claims.findings.into_iter().map(|claim| claim.into_candidate(&reading.agent)).collect();
        Read { reading, candidates, shown, unread }
    }

    /// One part at a time: a host with a small window is seldom a parallel one, and a hopeless case ends early.
    async fn read_in_parts(
        &self,
        reading: &Reading,
        position: usize,
        views: Vec<View>,
        found: &Cleared,
    ) -> (Claims, Vec<(String, Failure)>) {
        let planned = self.plan.assignment.readings.iter().filter(|each| each.agent == reading.agent).count();
        let (mut claims, mut unread) = (Claims::default(), Vec::new());
        // Parts are numbered as the nodes of a binary tree, so that a resumed run finds their answers.
        let mut parts: Vec<(usize, Vec<View>)> = (1..3).zip(halves(views)).rev().collect();
        let mut hopeless: Option<Failure> = None;
        while let Some((node, views)) = parts.pop() {
            let code = plan::render(&self.plan.assignment.shards[reading.shard].intro, &views, &Cleared::default());
            let task = self.task(reading, reading.number + planned * node, code.into());
            let bytes: usize = views.iter().map(View::bytes).sum();
            // The list must not be what makes a small part too long.
            let task = if found.len() < bytes { task.with_aid(found) } else { task };
            let can_halve = bytes > MIN_PART_BYTES && node < 1 << 16;
            let result = match &hopeless {
                Some(failure) => Err(failure.clone()),
                None => self.runner.run_within::<Claims>(&task, position).await,
            };
            match result {
                Ok(more) => claims.findings.extend(more.findings),
                Err(Failure::TooLong(_)) if can_halve && hopeless.is_none() => {
                    parts.extend((2 * node + 1..2 * node + 3).zip(halves(views)).rev());
                }
                Err(failure) => {
                    hopeless = Some(failure.clone()).filter(Failure::is_too_long);
                    unread.extend(views.into_iter().map(|view| (view.path, failure.clone())));
                }
            }
        }
        (claims, unread)
    }

    fn task(&self, reading: &Reading, number: usize, code: Arc<Cleared>) -> Task {
        let own = [&reading.rules_text, &self.wishes];
        // Writing the cache costs extra, and pays only if another agent reads it.
        let (shared, own) = match self.shared.contains_key(&reading.shard) {
            true => (code, Cleared::join(own)),
            false => (Arc::default(), Cleared::join([&*code, &Cleared::literal("\n")].into_iter().chain(own))),
        };
        let step = if reading.rule.is_some() { Step::Group } else { Step::Review };
        Task::new(reading.task_id(number), step, shared, own)
    }
}

/// One or two groups of about equal size. A single file is cut between lines.
fn halves(mut views: Vec<View>) -> std::vec::IntoIter<Vec<View>> {
    if views.len() == 1 {
        views = views
            .into_iter()
            .flat_map(|view| view.clone().into_parts(view.text.len().div_ceil(2).max(MIN_PART_BYTES / 2)))
            .collect();
    }
    let half = views.iter().map(View::bytes).sum::<usize>() / 2;
    let (mut middle, mut weight) = (0, 0);
    while middle < views.len() && (middle == 0 || weight + views[middle].bytes() <= half) {
        weight += views[middle].bytes();
        middle += 1;
    }
    let second = views.split_off(middle);
    [views, second].into_iter().filter(|half| !half.is_empty()).collect::<Vec<_>>().into_iter()
}
