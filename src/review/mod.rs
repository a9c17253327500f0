//! The pipeline. `Run::stages` has a line for each stage between `plan` and `publish`.

pub mod account;
pub mod gather;
pub mod history;
pub mod judge;
pub mod plan;
pub mod publish;
pub mod read;
pub mod recheck;
mod stored;
pub mod work;

use anyhow::Result;

pub use self::account::Judged;
use self::account::summarize;
use self::gather::Revision;
use self::judge::{Examiner, Recorded};
use self::plan::{Estimate, Plan};
use self::read::claim::tidy;
use self::recheck::FollowUp;
use self::work::WorkDir;
use crate::code::source::Code;
use crate::domain::misuse::misuse;
use crate::domain::review::{Review, Status};
use crate::door::Visible;
use crate::outside::forge::Forge;
use crate::outside::ui::Progress;
use crate::task::{Answerer, Failure, Runner, Setup, Step, TaskStore, Tools, Waiting, prompts};

const MAX_FOCUS_CHARS: usize = 2_000;

/// A plan on its way to a review.
pub struct Run {
    pub plan: Plan,
    pub code: Code,
    pub runner: Runner,
    pub estimate: Estimate,
    pub work: WorkDir,
    /// Keeps the code on disk.
    _head: Revision,
}

/// What one round of judging knows beyond the plan.
#[derive(Default, Clone, Copy)]
pub struct Round<'a> {
    /// What a person asked of it.
    pub feedback: Option<&'a str>,
    /// What a writer wants the agents to look at most.
    pub focus: Option<&'a str>,
    /// An audit's ledger.
    pub recorded: &'a [Recorded],
    /// Where precedents are read from, once there is a finding.
    pub forge: Option<&'a dyn Forge>,
}

impl<'a> Round<'a> {
    pub fn on(forge: &'a dyn Forge) -> Self {
        Self { forge: Some(forge), ..Self::default() }
    }

    /// What every agent is told of a person's wishes. Empty if there are none.
    fn wishes(&self) -> String {
        let focus = self.focus.map(|focus| prompts::block("focus", None, &tidy(focus, MAX_FOCUS_CHARS)));
        let wishes = [("feedback", self.feedback), ("focus", focus.as_deref())].into_iter();
        wishes.filter_map(|(name, text)| Some(format!("\n{}\n", prompts::fill(name, &[(name, text?)])))).collect()
    }
}

impl Run {
    pub fn new(plan: Plan, head: Revision, work: WorkDir, answerer: Answerer, progress: Progress) -> Self {
        let store = TaskStore::new(work.path(), work.is_resumed());
        let estimate = Estimate::of(&plan.assignment, &plan.settings, answerer.model());
        // Several commands on one prepared plan share its cap.
        let spent = if work.is_resumed() { store.spent() } else { Default::default() };
        let parts = if let Answerer::Model(_, Some(share)) = answerer { share.count } else { 1 };
        let tree = Visible::new(head.tree.clone(), &plan.door());
        let pull = plan
            .history
            .conversation
            .as_ref()
            .map(|conversation| (plan.change.clone(), conversation.discussion.clone()));
        let runner = Runner::new(Setup {
            store,
            answerer,
            tools: Tools { tree: tree.clone(), history: head.history.clone(), pull },
            cap: plan.cap().share(&spent, parts),
            settings: &plan.settings,
            date: &plan.subject.date,
            progress,
        });
        Self { code: Code::new(plan.change.clone(), tree), plan, runner, estimate, work, _head: head }
    }

    /// Goes as far as the answers allow. Fails if the model was never usable, which is the user's to correct.
    pub async fn judge(&self, round: Round<'_>) -> Result<Result<Judged, Waiting>> {
        let Self { plan, estimate, .. } = self;
        if self.runner.model().is_some()
            && let Some(refusal) = plan.assignment.window_refusal(&plan.settings)
        {
            misuse!("{refusal}");
        }
        if let Some(refusal) = estimate.refusal(&plan.assignment, &plan.settings, &plan.cap()) {
            self.work.withdraw_plan();
            let review = Review::without_findings(plan.subject.clone(), Status::OverBudget, refusal);
            let review = Review { estimate: Some(estimate.total()), ..review };
            return Ok(Ok(Judged::new(review, Vec::new(), FollowUp::default())));
        }
        self.work.store_plan(plan, &self.code.head, estimate)?;
        let judged = self.stages(round).await;
        self.runner.clear_progress();
        if let Some(Failure::Misconfigured(message)) = self.runner.failure()
            && self.runner.records().iter().all(|record| matches!(record.failure, Some(Failure::Misconfigured(_))))
        {
            misuse!("{message}");
        }
        Ok(judged)
    }

    async fn stages(&self, round: Round<'_>) -> Result<Judged, Waiting> {
        let Self { plan, code, runner, estimate, .. } = self;
        let room_to_verify = runner.promise(estimate.verification);
        let waves = read::waves(plan, runner, estimate, &round.wishes()).await;
        let mut examiner = Examiner::new(plan, code, runner);
        let (follow_up, ()) = tokio::join!(
            async {
                let (first, follow_up) = tokio::join!(waves.first(), recheck::follow_up(plan, code, runner));
                examiner.verify_early(&first, &follow_up.tracked).await;
                follow_up
            },
            waves.read_all(),
        );
        // Someone outside may as well answer the early verification along with the rest.
        if runner.waits_for_more_than(Step::Verify) {
            runner.stop_if_waiting()?;
        }
        drop(room_to_verify);

        let reads = waves.into_reads();
        let examined = examiner.finish(&reads, &follow_up.tracked, round.forge).await;
        runner.stop_if_waiting()?;
        let mut settlement = judge::settle(examined, follow_up, round.recorded, plan.settings.advice);
        settlement.carry(recheck::hearsay::still_open(plan, code, runner, &settlement.findings).await);
        let summary = summarize::write(plan, code, runner, &settlement.findings).await.unwrap_or_default();
        runner.stop_if_waiting()?;
        Ok(account::draw_up(plan, runner, estimate, &reads, settlement, summary))
    }
}
