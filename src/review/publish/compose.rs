//! Decides all that a run writes to the pull request. It reads and sends nothing.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::place::Placing;
use super::threads;
use crate::code::source::Code;
use crate::config::Summary;
use crate::domain::candidate::Verdict;
use crate::domain::change::FileChange;
use crate::domain::delivery::{Delivery, Draft, Write};
use crate::domain::fate::Placement;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::marker::{self, Kind};
use crate::domain::profile::{Profile, Suggestions};
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::thread::{Conversation, Post};
use crate::report::{body, comment, cost_line};
use crate::review::account::Judged;
use crate::review::history::questions::is_inquiry;
use crate::review::history::threads::thread_of;
use crate::review::history::{Memory, Tracked, state};
use crate::review::judge::dedup::{Earlier, Wording};
use crate::review::plan::{Plan, Reach};

const OVERTAKEN: &str =
    "**Review skipped.** The head moved during the review. Its cost counts toward `max-cost-per-pr`.";

#[derive(Clone, Copy)]
pub struct Composer<'a> {
    pub plan: &'a Plan,
    pub code: &'a Code,
    pub judged: &'a Judged,
    pub profile: &'a Profile,
    /// The pull request as it was when the review began.
    pub then: &'a Conversation,
    /// The US dollars that the state already holds for this run, in place of what it really spent.
    pub advance: f64,
}

impl Composer<'_> {
    pub fn has_something_to_say(&self) -> bool {
        let Judged { findings, follow_up, .. } = self.judged;
        // What was spent or recorded must reach the state, however the run ended.
        let has_a_bill = self.advance > 0.0 || self.judged.review().usage.tokens() > 0;
        match self.judged.status() {
            Status::OverBudget => false,
            _ if !follow_up.answers.is_empty() => true,
            Status::Skipped => has_a_bill || !findings.is_empty() || !follow_up.replies.is_empty(),
            Status::Failed => has_a_bill || !findings.is_empty() || self.plan.history.memory.is_some(),
            _ => true,
        }
    }

    /// `now` is the pull request as last read. `stamp` marks a new review as this attempt's.
    pub fn compose<'n>(&self, placing: &Placing, now: &'n Conversation, stamp: &str) -> Delivery<'n> {
        let (instance, follow_up) = (self.plan.instance(), &self.judged.follow_up);
        // An answer is paid for, and worth having even if the head has moved.
        let answers = threads::answers(now, instance, follow_up);
        let silent = |review, write| Delivery { review, replies: answers.clone(), closings: Vec::new(), write };
        if !self.has_something_to_say() {
            return silent(self.judged.review(), Write::Nothing);
        }
        let (latest, memory) = state::latest(&now.discussion, instance).unzip();
        let mut memory = memory.and_then(Result::ok).unwrap_or_default();
        let placements = self.without_what_others_said_meanwhile(&placing.placements, now);
        let mut review = self.judged.placed(&placements);
        memory.charge(review.usage.known_cost(), self.advance, self.plan.history.spent());
        review.pull_request_cost = review.pull_request_cost.map(|_| memory.spent);
        if let Some(reason) = self.overtaken(now) {
            let review = Review { status: Status::Skipped, reason: Some(reason), ..self.judged.review() };
            return silent(review, self.state_alone(now, latest, memory, stamp));
        }
        review.notes.extend_from_slice(&placing.notes);
        memory.heard.clone_from(&follow_up.heard);
        // The body then speaks of the last push that was reviewed, and stays as it is. Nothing new counts as said.
        let is_unmoved =
            follow_up.newly_dismissed.is_empty() && follow_up.closed.is_empty() && follow_up.replies.is_empty();
        let keeps_the_body = self.plan.reach == Reach::RepliesOnly && (review.status != Status::Complete || is_unmoved);
        if keeps_the_body {
            review.findings = self.judged.review().findings;
        }
        memory.findings = self.remembered(&memory, &review);
        let write = if keeps_the_body {
            latest.map_or(Write::Nothing, |latest| self.state_alone(now, Some(latest), memory, stamp))
        } else {
            if self.covers_the_head() {
                memory.reviewed.clone_from(&self.plan.history.reviewed);
            }
            memory.finished_once |= review.status.is_finished();
            match latest {
                Some(latest) if !review.findings.iter().zip(&placements).any(is_news) => {
                    Write::Edit { latest, body: self.body(now, &review, memory, None) }
                }
                _ => self.new_review(now, &review, memory, stamp),
            }
        };
        let (replies, closings) =
            (threads::replies(now, instance, follow_up), threads::closings(now, instance, follow_up));
        Delivery { review, replies: [replies, answers].concat(), closings, write }
    }

    fn covers_the_head(&self) -> bool {
        self.judged.status() == Status::Complete && self.plan.reach == Reach::Review
    }

    /// Why the findings are no longer worth posting.
    fn overtaken(&self, now: &Conversation) -> Option<String> {
        if now.pull.head_sha == self.then.pull.head_sha && (now.pull.open || !self.then.pull.open) {
            return None;
        }
        let cause = if now.pull.open { "The head moved during the review" } else { "The pull request was closed" };
        Some(format!("{cause}, so no findings were posted."))
    }

    fn without_what_others_said_meanwhile(&self, placements: &[Placement], now: &Conversation) -> Vec<Placement> {
        let known: HashSet<_> = self.then.discussion.threads.iter().map(|thread| &thread.id).collect();
        let mut placements = placements.to_vec();
        for thread in
            now.discussion.threads.iter().filter(|thread| !known.contains(&thread.id) && !is_inquiry(&thread.opening))
        {
            let earlier = Earlier::of_thread(thread, self.plan.instance());
            for (placement, finding) in placements.iter_mut().zip(&self.judged.findings) {
                let finding = &finding.candidate;
                if *placement == Placement::Inline
                    && (earlier.is_exactly(finding) || earlier.says(finding, &Wording::of(finding)))
                {
                    *placement = Placement::SaidMeanwhile(thread.opening.url.clone());
                }
            }
        }
        placements
    }

    /// Records what was spent and dismissed, and leaves the text alone but for the total cost.
    fn state_alone<'n>(&self, now: &Conversation, latest: Option<&'n Post>, memory: Memory, stamp: &str) -> Write<'n> {
        let pack = |memory| state::pack(memory, self.plan.instance()).0;
        let body = match latest {
            Some(latest) => {
                let text = cost_line::with_total(&latest.body, self.new_total(&memory));
                format!("{}{}", marker::without_state(&text), pack(memory))
            }
            // Without a review to hold the spending, pushes in quick succession would never reach the cap.
            None if now.pull.open && self.plan.settings.pull_cap().is_some() && memory.spent > 0.0 => {
                format!("{OVERTAKEN}\n\n{stamp}\n{}", pack(Memory { reviews: 1, ..memory }))
            }
            None => return Write::Nothing,
        };
        Write::State { latest, body }
    }

    /// The US dollars of all runs, if this one added to them.
    fn new_total(&self, memory: &Memory) -> Option<f64> {
        (self.judged.review().usage.known_cost() > 0.0).then_some(memory.spent)
    }

    fn new_review<'n>(&self, now: &Conversation, review: &Review, mut memory: Memory, stamp: &str) -> Write<'n> {
        let posted = review.findings.iter().filter(|finding| finding.outcome == Outcome::Posted);
        let drafts: Vec<Draft> = posted.map(|finding| self.draft(finding, &memory)).collect();
        memory.reviews += 1;
        memory.rounds += u32::from(!drafts.is_empty());
        Write::Post { drafts, body: self.body(now, review, memory, Some(stamp)) }
    }

    fn draft(&self, finding: &Finding, memory: &Memory) -> Draft {
        let (instance, fingerprint) = (self.plan.instance(), &finding.fingerprint);
        let spanned = finding.suggestion.as_ref().filter(|_| self.profile.suggestions == Suggestions::OverRange);
        let last = spanned.map(|suggestion| suggestion.end_line).or(finding.line);
        let mut markers = marker::write(Kind::Finding, instance, fingerprint);
        // The run may be cut off before the body, which holds the state. The comment then keeps its own finding open.
        if !self.profile.publishes_together {
            let findings =
                memory.findings.iter().filter(|each| each.finding.fingerprint == *fingerprint).cloned().collect();
            markers = format!("{markers}\n{}", state::pack(Memory { findings, ..Memory::default() }, instance).0);
        }
        let file = self.plan.change.file(&finding.file);
        Draft {
            path: finding.file.clone(),
            base_path: file.map_or(finding.file.as_str(), FileChange::base_path).into(),
            line: last,
            start_line: if last == finding.line { None } else { finding.line },
            side: finding.side,
            body: format!("{}\n\n{markers}", comment::render(finding, self.profile).trim_end()),
        }
    }

    fn body(&self, now: &Conversation, review: &Review, mut memory: Memory, stamp: Option<&str>) -> String {
        let (instance, mut shown) = (self.plan.instance(), review.clone());
        for tracked in memory.findings.iter_mut().filter(|tracked| !tracked.dismissed) {
            let fingerprint = &tracked.finding.fingerprint;
            if tracked.finding.open && !thread_of(now, instance, fingerprint).is_some_and(|thread| thread.resolved) {
                continue;
            }
            // Advice, and a thread resolved with its fault unfixed, are named in one review only.
            let belongs_here = *tracked.shown_in.get_or_insert(memory.reviews) == memory.reviews;
            let carried =
                |finding: &Finding| finding.outcome == Outcome::Carried && finding.fingerprint == *fingerprint;
            if !belongs_here {
                shown.findings.retain(|finding| finding.open || !carried(finding));
            } else if let Some(finding) = shown.findings.iter_mut().find(|finding| finding.open && carried(finding)) {
                finding.reason = Some("its thread was resolved, but it is not fixed".into());
            }
        }
        // An edit by a run that read nothing goes on saying what the review cost, as long as it is of the same head.
        let is_same_review = stamp.is_none() && self.plan.assignment.readings.is_empty();
        let edited = state::latest(&now.discussion, instance).map(|(latest, _)| &latest.body);
        let edited = edited.filter(|edited| is_same_review && body::is_about(edited, review));
        let cost_line = edited.and_then(|edited| cost_line::carried_over(edited, self.new_total(&memory)));
        let (state, overflow) = state::pack(memory, instance);
        shown.notes.extend(overflow);
        let markers = stamp.into_iter().chain([state.as_str()]).collect::<Vec<_>>().join("\n");
        let (brief, limit) = (self.plan.settings.summary == Summary::Off, self.profile.max_body_chars - markers.len());
        format!(
            "{}\n\n{markers}",
            body::with_accounts(
                &shown,
                &body::Options { brief, limit, bar: self.plan.settings.min_severity },
                cost_line
            )
            .trim_end()
        )
    }

    /// The earlier findings that are not closed, this run's, and any that another run added meanwhile.
    fn remembered(&self, current: &Memory, review: &Review) -> Vec<Tracked> {
        let follow_up = &self.judged.follow_up;
        // While the faulty code still counts as reviewed, no agent would read it again if the fix were reverted.
        let may_return = |old: &Tracked| {
            current.reviewed.is_some() && !self.covers_the_head() && old.finding.verdict != Verdict::BuiltIn
        };
        let is_closed = |old: &Tracked| follow_up.closed.contains_key(&old.finding.fingerprint);
        let earlier = follow_up.tracked.iter().filter(|old| old.dismissed || !is_closed(old) || may_return(old));
        let is_new = |finding: &&Finding| (finding.open || finding.is_advice()) && finding.outcome != Outcome::Carried;
        let mut all: Vec<Tracked> = earlier.cloned().collect();
        all.extend(review.findings.iter().filter(is_new).map(|finding| {
            Tracked::new(finding, self.code, &self.then.pull.head_sha, self.plan.rules.contains_key(&finding.id))
        }));
        let planned_with = self.plan.history.memory.iter().flat_map(|memory| &memory.findings);
        let known: HashSet<String> = planned_with.chain(&all).map(|each| each.finding.fingerprint.clone()).collect();
        all.extend(current.findings.iter().filter(|each| !known.contains(&each.finding.fingerprint)).cloned());
        all.sort_by_key(|each| Reverse((each.finding.open, each.finding.severity)));
        all
    }
}

/// Whether a finding is worth a notification, which an edit does not send.
fn is_news((finding, placement): (&Finding, &Placement)) -> bool {
    match placement {
        Placement::Inline | Placement::Refused => true,
        Placement::Body(_) => finding.open && finding.severity >= Severity::High,
        _ => false,
    }
}
