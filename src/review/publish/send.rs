//! Posts one review, or brings the latest up to date. It is safe to stop anywhere and run again.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use tracing::info;

use super::threads;
use crate::config::Summary;
use crate::domain::finding::{Finding, Outcome, Verdict};
use crate::domain::marker::{self, Kind};
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::thread::{Draft, Post};
use crate::outside::forge::github::{Client, Error};
use crate::report::{body, comment};
use crate::review::gather::Conversation;
use crate::review::history::{Memory, Tracked};
use crate::review::judge::dedup::{Earlier, Wording};
use crate::review::plan::Reach;
use crate::review::recheck::{self, FollowUp};
use crate::review::{Judged, Run};

const MAX_BODY_CHARS: usize = 65_000;
const OVERTAKEN: &str =
    "**Review skipped.** The head moved during the review. Its cost counts toward `max-cost-per-pr`.";
/// How often to look again while another instance's review is pending under our identity.
const PENDING_LOOKS: u32 = 5;
const PENDING_PAUSE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Publication {
    Published,
    /// There was nothing to say, or no longer anyone to say it to.
    Withheld,
    /// The findings did not reach the pull request, and must be shown some other way.
    Refused,
}

impl Run {
    /// Whatever happens is recorded in the review, whose findings end with the outcome that they really had.
    pub async fn publish(&self, client: &Client, judged: &mut Judged) -> Publication {
        let published = self.try_to_publish(client, judged).await;
        let review = &mut judged.review;
        let publication = match published {
            Ok(publication) => publication,
            Err(Error::Forbidden(_)) => {
                review
                    .notes
                    .push("The token may not post reviews. To get comments, grant `pull-requests: write`.".into());
                Publication::Refused
            }
            Err(error) => {
                review.status = Status::Failed;
                review.reason = Some(format!("The review could not be posted: {error}."));
                Publication::Refused
            }
        };
        if publication != Publication::Published {
            review.mark_unsent();
        }
        publication
    }

    async fn try_to_publish(&self, client: &Client, judged: &mut Judged) -> Result<Publication, Error> {
        let Judged { review, follow_up } = judged;
        let Some(then) = self.plan.conversation.as_ref().filter(|_| self.has_something_to_say(review, follow_up))
        else {
            return Ok(Publication::Withheld);
        };
        let now = self.look_again(client, then).await?;
        let latest = Memory::latest(&now.discussion, self.plan.instance());
        let mut memory = latest.as_ref().and_then(|(_, memory)| memory.clone().ok()).unwrap_or_default();
        let latest = latest.map(|(post, _)| post);
        memory.spent += review.usage.cost.unwrap_or_default();
        if now.pull.head_sha != then.pull.head_sha || (then.pull.open && !now.pull.open) {
            let reason = if now.pull.open { "The head moved during the review" } else { "The pull request was closed" };
            (review.status, review.reason) = (Status::Skipped, Some(format!("{reason}, so no findings were posted.")));
            if latest.is_none() && now.pull.open && self.plan.settings.max_cost_per_pr.is_some() && memory.spent > 0.0 {
                self.open_account(client, &now, memory).await?;
            } else {
                self.replace_state(client, &now, latest, memory).await?;
            }
            return Ok(Publication::Withheld);
        }

        review.notes.extend(threads::answer(client, &now, self.plan.instance(), follow_up).await);
        self.drop_what_others_said_meanwhile(then, &now, &mut review.findings);
        memory.heard.clone_from(&follow_up.heard);
        if self.plan.reach == Reach::RepliesOnly && review.status != Status::Complete {
            // The body speaks of the last push that was reviewed, and stays as it is.
            memory.findings = self.remembered(&memory, review, follow_up);
            self.replace_state(client, &now, latest, memory).await?;
            return Ok(Publication::Withheld);
        }
        if self.covers_the_head(review) {
            memory.reviewed.clone_from(&self.plan.reviewed);
        }
        memory.finished_once |= review.status.is_finished();
        let is_news = |finding: &Finding| {
            finding.outcome == Outcome::Posted
                || (finding.outcome == Outcome::Listed && finding.open && finding.severity >= Severity::High)
        };
        match latest.filter(|_| !review.findings.iter().any(is_news)) {
            Some(latest) => {
                client.edit_review(&now.pull, latest, &self.body(&now, review, follow_up, memory, None)).await?;
                review.url = Some(latest.url.clone());
            }
            None => self.post(client, &now, review, follow_up, memory).await?,
        }
        Ok(Publication::Published)
    }

    fn covers_the_head(&self, review: &Review) -> bool {
        review.status == Status::Complete && self.plan.reach == Reach::Review
    }

    fn has_something_to_say(&self, review: &Review, follow_up: &FollowUp) -> bool {
        match review.status {
            Status::OverBudget => false,
            Status::Skipped => !review.findings.is_empty() || !follow_up.replies.is_empty(),
            Status::Failed => self.plan.memory.is_some() || !review.findings.is_empty() || review.usage.tokens() > 0,
            _ => true,
        }
    }

    /// Reads the head and the comments afresh, and clears away a review of ours that a killed run left pending.
    async fn look_again(&self, client: &Client, then: &Conversation) -> Result<Conversation, Error> {
        let (repo, number) = (&then.pull.repo, then.pull.number);
        let mut looks = 0;
        loop {
            let (pull, discussion) = tokio::try_join!(client.pull(repo, number), client.discussion(repo, number))?;
            if let Some(pending) = discussion.pending.as_ref().filter(|pending| marker::is_from_reviewer(pending)) {
                looks += 1;
                if looks < PENDING_LOOKS && marker::ours(pending, Kind::Attempt, self.plan.instance()).is_none() {
                    tokio::time::sleep(PENDING_PAUSE).await;
                    continue;
                }
                info!("deleting a pending review that an earlier run left");
                client.delete_pending(&pull, pending).await?;
            }
            return Ok(Conversation { pull, discussion: Arc::new(discussion), writers: then.writers.clone() });
        }
    }

    fn drop_what_others_said_meanwhile(&self, then: &Conversation, now: &Conversation, findings: &mut [Finding]) {
        let known: std::collections::HashSet<_> =
            then.discussion.threads.iter().map(|thread| &thread.node_id).collect();
        for thread in now.discussion.threads.iter().filter(|thread| !known.contains(&thread.node_id)) {
            let earlier = Earlier::of_thread(thread, self.plan.instance());
            for finding in findings.iter_mut().filter(|finding| finding.outcome == Outcome::Posted) {
                if earlier.is_exactly(finding) || earlier.says(finding, &Wording::of(finding)) {
                    finding.set(Outcome::Duplicate, "a comment made during the review says it");
                    finding.url = Some(thread.opening.url.clone());
                }
            }
        }
    }

    async fn post(
        &self,
        client: &Client,
        now: &Conversation,
        review: &mut Review,
        follow_up: &FollowUp,
        mut memory: Memory,
    ) -> Result<(), Error> {
        let instance = self.plan.instance();
        let posted: Vec<usize> =
            (0..review.findings.len()).filter(|&index| review.findings[index].outcome == Outcome::Posted).collect();
        let drafts: Vec<Draft> = posted.iter().map(|&index| draft(&review.findings[index], instance)).collect();
        let list_refused = |review: &mut Review, refused: &[usize]| {
            for &draft in refused {
                review.findings[posted[draft]].set(Outcome::Listed, "GitHub would not take a comment there");
            }
        };
        memory.reviews += 1;
        memory.rounds += u32::from(!drafts.is_empty());
        let stamp = new_stamp(instance);
        let body = |refused: &[usize]| {
            let mut review = review.clone();
            list_refused(&mut review, refused);
            self.body(now, &review, follow_up, memory.clone(), Some(&stamp))
        };
        let submitted = client.submit_review(&now.pull, &stamp, &drafts, &body).await?;
        list_refused(review, &submitted.refused);
        review.url = Some(submitted.url);
        Ok(())
    }

    /// Spending is remembered in a review. Without one, pushes in quick succession would never reach the cap.
    async fn open_account(&self, client: &Client, now: &Conversation, mut memory: Memory) -> Result<(), Error> {
        memory.reviews += 1;
        let (stamp, (state, _)) = (new_stamp(self.plan.instance()), memory.pack(self.plan.instance()));
        let body = format!("{OVERTAKEN}\n\n{stamp}\n{state}");
        client.submit_review(&now.pull, &stamp, &[], &|_| body.clone()).await.map(drop)
    }

    /// Records what was spent and dismissed, and leaves the text alone.
    async fn replace_state(
        &self,
        client: &Client,
        now: &Conversation,
        latest: Option<&Post>,
        memory: Memory,
    ) -> Result<(), Error> {
        let Some(latest) = latest else { return Ok(()) };
        let body = format!("{}{}", marker::without_state(&latest.body), memory.pack(self.plan.instance()).0);
        client.edit_review(&now.pull, latest, &body).await
    }

    fn body(
        &self,
        now: &Conversation,
        review: &Review,
        follow_up: &FollowUp,
        mut memory: Memory,
        stamp: Option<&str>,
    ) -> String {
        let mut shown = review.clone();
        memory.findings = self.remembered(&memory, review, follow_up);
        for tracked in memory.findings.iter_mut().filter(|tracked| !tracked.dismissed) {
            let fingerprint = &tracked.finding.fingerprint;
            let resolved =
                recheck::thread_of(now, self.plan.instance(), fingerprint).is_some_and(|thread| thread.resolved);
            if tracked.finding.open && !resolved {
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
        let (state, overflow) = memory.pack(self.plan.instance());
        shown.notes.extend(overflow);
        let markers = stamp.into_iter().chain([state.as_str()]).collect::<Vec<_>>().join("\n");
        let options =
            body::Options { brief: self.plan.settings.summary == Summary::Off, limit: MAX_BODY_CHARS - markers.len() };
        format!("{}\n\n{markers}", body::render(&shown, &options).trim_end())
    }

    /// The earlier findings that are not fixed, this run's, and any that another run added meanwhile.
    fn remembered(&self, current: &Memory, review: &Review, follow_up: &FollowUp) -> Vec<Tracked> {
        // While the faulty code still counts as reviewed, no agent would read it again if the fix were reverted.
        let may_return = |old: &Tracked| {
            current.reviewed.is_some() && !self.covers_the_head(review) && old.finding.verdict != Verdict::BuiltIn
        };
        let is_fixed = |old: &Tracked| follow_up.fixed.contains_key(&old.finding.fingerprint);
        let earlier = follow_up.tracked.iter().filter(|old| old.dismissed || !is_fixed(old) || may_return(old));
        let is_new = |finding: &&Finding| (finding.open || finding.is_advice()) && finding.outcome != Outcome::Carried;
        let mut all: Vec<Tracked> = earlier.cloned().collect();
        all.extend(review.findings.iter().filter(is_new).map(|finding| Tracked::new(finding, &self.code)));
        let planned_with = self.plan.memory.iter().flat_map(|memory| &memory.findings);
        let known: std::collections::HashSet<String> =
            planned_with.chain(&all).map(|each| each.finding.fingerprint.clone()).collect();
        all.extend(current.findings.iter().filter(|each| !known.contains(&each.finding.fingerprint)).cloned());
        all.sort_by_key(|each| std::cmp::Reverse((each.finding.open, each.finding.severity)));
        all
    }
}

fn new_stamp(instance: &str) -> String {
    marker::write(Kind::Attempt, instance, &format!("{:016x}", RandomState::new().hash_one(0)))
}

fn draft(finding: &Finding, instance: &str) -> Draft {
    let last = finding.suggestion.as_ref().map(|suggestion| suggestion.end_line).or(finding.line);
    Draft {
        path: finding.file.clone(),
        line: last,
        start_line: finding.line.filter(|_| last != finding.line),
        side: finding.side,
        body: format!(
            "{}\n\n{}",
            comment::render(finding).trim_end(),
            marker::write(Kind::Finding, instance, &finding.fingerprint)
        ),
    }
}
