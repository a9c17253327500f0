//! The pipeline: target, plan, read, anchor, dedup and verify, approve, publish.

mod account;
pub mod gather;
pub mod history;
pub mod judge;
pub mod plan;
mod publish;
pub mod read;
pub mod recheck;
mod summarize;
pub mod work;

use self::judge::{anchor, carry, dedup, verify};
use self::read::{readings, triage};
use std::path::PathBuf;

use anyhow::Result;

use self::gather::Revision;
use self::judge::dedup::{Earlier, Matches};
use self::plan::{Estimate, Plan};
pub use self::publish::send::Publication;
use self::recheck::FollowUp;
use self::work::directory::WorkDir;
use crate::code::source::Code;
use crate::domain::review::{Review, Status};
use crate::task::{Answerer, Runner, Setup, Store, Tools};

/// A plan on its way to a review.
pub struct Run {
    pub plan: Plan,
    pub code: Code,
    pub runner: Runner,
    pub estimate: Estimate,
    pub work: WorkDir,
    /// Why the plan may not start.
    refusal: Option<String>,
    /// Keeps the code on disk.
    _head: Revision,
}

/// A review that has not been published, with what it has to say in earlier threads.
pub struct Judged {
    pub review: Review,
    follow_up: FollowUp,
}

/// The prompt files of the tasks that must be answered before the pipeline can go on.
#[derive(Debug, thiserror::Error)]
#[error("tasks are waiting for answers")]
pub struct Waiting(pub Vec<PathBuf>);

impl Run {
    pub fn new(plan: Plan, head: Revision, work: WorkDir, answerer: Answerer) -> Self {
        let (store, whole_cap) = (Store::new(work.path(), work.is_resumed()), plan.cap());
        let (model, parts) = match &answerer {
            Answerer::Model(models, share) => (Some(models.main()), share.map_or(1, |share| share.count)),
            Answerer::Outside(model) => (model.as_ref(), 1),
            Answerer::Nobody => (None, 1),
        };
        let estimate = Estimate::of(&plan, model);
        let refusal = estimate.refusal(&plan, &whole_cap);
        // Several commands on one prepared plan share its cap.
        let spent = if work.is_resumed() { store.spent() } else { Default::default() };
        let pull =
            plan.conversation.as_ref().map(|conversation| (plan.change.clone(), conversation.discussion.clone()));
        let runner = Runner::new(Setup {
            store,
            answerer,
            tools: Tools { tree: head.tree.clone(), history: head.history.clone(), pull },
            cap: whole_cap.share(&spent, parts),
            settings: &plan.settings,
            date: &plan.subject.date,
        });
        Self {
            code: Code::new(plan.change.clone(), head.tree.clone()),
            plan,
            runner,
            estimate,
            work,
            refusal,
            _head: head,
        }
    }

    /// Fails with [`Waiting`] if answers must come from outside. `feedback` is what a person asked of this round.
    pub async fn judge(&self, feedback: Option<&str>) -> Result<Judged> {
        let Self { plan, code, runner, estimate, .. } = self;
        if let Some(refusal) = &self.refusal {
            self.work.withdraw_plan();
            let review = Review::without_findings(plan.subject.clone(), Status::OverBudget, refusal);
            return Ok(Judged {
                review: Review { estimate: Some(estimate.total()), ..review },
                follow_up: FollowUp::default(),
            });
        }
        self.work.store_plan(self)?;
        let verification = runner.promise(estimate.verification);
        let reading = async {
            let choice = triage::choose(plan, runner).await.unwrap_or_default();
            self.go_on().ok()?;
            Some(readings::all(plan, runner, estimate, |reading| choice.keeps(reading), feedback).await)
        };
        let (reads, mut follow_up) = tokio::join!(reading, recheck::follow_up(plan, code, runner));
        self.go_on()?;
        drop(verification);
        let reads = reads.unwrap_or_default();

        let mut findings = anchor::all(plan, code, &reads);
        dedup::drop_exact_repeats(&mut findings);
        let earlier = match findings.is_empty() {
            true => Vec::new(),
            false => Earlier::all(&follow_up.tracked, plan.conversation.as_ref(), plan.instance()),
        };
        let mut matches = Matches::by_matcher(&findings, &earlier);
        let unsettled = matches.unsettled(&findings, &earlier, &follow_up.tracked);
        let (merged, rulings) = tokio::join!(
            dedup::ask(plan, runner, &findings, &unsettled, &earlier),
            verify::ask(plan, code, runner, &findings, &unsettled),
        );
        self.go_on()?;
        matches.extend(merged.unwrap_or_default());
        verify::apply(plan, code, &mut findings, rulings);
        let survivors = matches.collapse(&mut findings);
        let notes = carry::reconcile(code, &mut findings, survivors, &earlier, &mut follow_up);

        let summary = summarize::write(plan, runner, &findings).await.unwrap_or_default();
        self.go_on()?;
        let mut review = account::review(self, &reads, findings)?;
        review.summary = summary;
        review.notes.extend(notes);
        Ok(Judged { review, follow_up })
    }

    fn go_on(&self) -> Result<(), Waiting> {
        let waiting = self.runner.waiting();
        if waiting.is_empty() { Ok(()) } else { Err(Waiting(waiting)) }
    }
}
