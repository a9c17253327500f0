//! One job's visit to a pull request: whether to review, the run itself, and the outcome of each command.

use anyhow::Result;

use super::occasion::Occasion;
use super::step::{Ending, Step};
use super::waiting::Asked;
use super::when;
use crate::config::Settings;
use crate::domain::command::Command;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::review::{Review, Status, Subject};
use crate::domain::thread::Conversation;
use crate::domain::tree::MemoryTree;
use crate::jobs::commit_status::Indicator;
use crate::jobs::order::{NEEDS_A_MODEL, Order, Response};
use crate::jobs::post::{self, Posted};
use crate::jobs::{launch, spending};
use crate::review::gather::{Fetcher, Target, subject_of};
use crate::review::history::{state, threads};
use crate::review::plan::Reach;
use crate::review::publish;
use crate::task::Answerer;

const CLOSED: &str = "The pull request is closed.";

pub struct Visit<'a> {
    step: &'a Step,
    /// In the order in which they serve. Never empty.
    occasions: Vec<Occasion>,
    orders: Vec<Order<'a>>,
    /// The address of the job's log.
    log: String,
    /// The head that a push replaced, if the runner tells.
    pub previous_head: Option<&'a str>,
    /// Whether the forge keeps the repository's secrets from this job.
    pub lacks_secrets: bool,
}

/// With one response for each order.
type Visited = (Ending, Vec<Response>);

impl<'a> Visit<'a> {
    /// The commands add occasions of their own.
    pub fn new(
        step: &'a Step,
        (repo, number): (&'a RepoName, u64),
        occasions: &[Occasion],
        asked: &'a [Asked],
        log: String,
    ) -> Self {
        let order = |Asked { comment, body }: &'a Asked| {
            let commands = Command::all_in(body);
            Order { forge: &*step.forge, repo, number, comment: *comment, commands, log: log.clone() }
        };
        let orders: Vec<Order> = asked.iter().map(order).collect();
        let commands = orders.iter().flat_map(|order| &order.commands);
        let mut occasions: Vec<Occasion> =
            commands.copied().map(Occasion::of).chain(occasions.iter().copied()).collect();
        occasions.sort();
        Self { step, occasions, orders, log, previous_head: None, lacks_secrets: false }
    }

    /// Even if the pull request could not be read, each command gets its outcome.
    pub async fn pay(&self, pull: Result<PullRequest>) -> Result<Ending> {
        let (ending, responses) = match async { self.make(pull?).await }.await {
            Ok((ending, responses)) => (Ok(ending), responses),
            // An error may quote an input that is one of the repository's secrets, which the runner masks only in its log.
            Err(error) => (Err(error), self.for_all(Response::Failed(String::new()))),
        };
        // The repository's settings are unknown if the run failed before it could read them.
        let Step { settings, launcher, .. } = self.step;
        if let Some(settings) =
            settings.get().cloned().or_else(|| launcher.overrides.settings(&MemoryTree::default()).ok())
        {
            for (order, response) in self.orders.iter().zip(responses) {
                order.respond(&settings, response).await;
            }
        }
        ending
    }

    async fn make(&self, pull: PullRequest) -> Result<Visited> {
        let (step, forge) = (self.step, &*self.step.forge);
        if !pull.open && self.orders.is_empty() {
            return Ok((step.skipped(subject_of(forge, &pull), CLOSED)?, Vec::new()));
        }
        let target = Fetcher { forge, lender: step.workspace.checkout(), may_fetch: true }.target(pull).await?;
        let mut settings = step.launcher.overrides.settings(&*target.policy)?;
        settings.full |= self.occasions[0] == Occasion::FullRequest;
        let settings = step.settings.get_or_init(|| settings);
        // Only now, because the repository's settings may ask for a dry run.
        for order in &self.orders {
            order.acknowledge(settings).await;
        }
        let conversation = &target.conversation.clone().expect("a pull request has a conversation");
        let indicator = Indicator::new(forge, conversation, settings, Some(self.log.clone()));
        // A draft is still due its review, and becomes ready with no new head.
        let is_a_push = self.occasions.contains(&Occasion::Activity) && !conversation.pull.draft;
        match self.occasion_to_serve(settings, conversation)? {
            Err(reason) => {
                let ending = self.unreviewed(target.subject, settings, conversation, &reason);
                if is_a_push {
                    indicator.end_skipped(&ending.review, self.previous_head).await;
                }
                Ok((ending, self.for_all(Response::Refused(reason))))
            }
            Ok(Occasion::Reply | Occasion::Question) => {
                let (ending, responses) = self.run(target, settings, conversation, Reach::RepliesOnly).await?;
                if is_a_push && ending.review.status == Status::Skipped {
                    indicator.end_skipped(&ending.review, self.previous_head).await;
                } else {
                    indicator.end_replies(&ending.review, when::reason_to_skip(settings, conversation).is_some()).await;
                }
                Ok((ending, responses))
            }
            Ok(_) => {
                indicator.begin().await;
                let ran = self.run(target, settings, conversation, Reach::Review).await;
                indicator.end(ran.as_ref().ok().map(|(ending, _)| &ending.review)).await;
                ran
            }
        }
    }

    /// The first that nothing stands against, or else what stands against the first.
    fn occasion_to_serve(&self, settings: &Settings, conversation: &Conversation) -> Result<Result<Occasion, String>> {
        let mut reasons = Vec::new();
        for &occasion in &self.occasions {
            match self.reason_to_skip(occasion, settings, conversation)? {
                Some(reason) => reasons.push(reason),
                None => return Ok(Ok(occasion)),
            }
        }
        Ok(Err(reasons.swap_remove(0)))
    }

    fn reason_to_skip(
        &self,
        occasion: Occasion,
        settings: &Settings,
        conversation: &Conversation,
    ) -> Result<Option<String>> {
        let reason = match occasion {
            Occasion::Help => "Only help was asked for.",
            Occasion::Question if matches!(self.answerer(settings)?, Answerer::Nobody) => NEEDS_A_MODEL,
            Occasion::Question => return Ok(None),
            _ if !conversation.pull.open => CLOSED,
            Occasion::Activity => return Ok(when::reason_to_skip(settings, conversation)),
            Occasion::Reply if state::latest(&conversation.discussion, settings.instance.name()).is_none() => {
                "There is no review to reply to."
            }
            _ => return Ok(None),
        };
        Ok(Some(reason.into()))
    }

    async fn run(
        &self,
        target: Target,
        settings: &Settings,
        conversation: &Conversation,
        reach: Reach,
    ) -> Result<Visited> {
        let (forge, workspace) = (&*self.step.forge, &self.step.workspace);
        settings.work_dir.as_ref().map(|path| workspace.guard_work_dir(path, &target)).transpose()?;
        settings.sarif_file.as_ref().map(|path| workspace.own_path(path)).transpose()?;
        let answerer = self.answerer(settings)?;
        if reach == Reach::Review {
            publish::ensure_can_post(forge, &target, settings, &answerer).await?;
        }
        let run = launch::review(target, settings.clone(), reach, answerer)?;
        let focus = self.orders.iter().filter_map(Order::focus).reduce(|all, more| format!("{all}\n{more}"));
        let mut judged = spending::judge(forge, &run, focus.as_deref()).await?;
        // A command gets an answer of its own, however it failed.
        if self.orders.is_empty() {
            spending::tell_if_refused(forge, &run, &judged).await;
        }
        let (review, posted) = post::post(forge, &run, &mut judged, None).await?;
        run.work.store_review(&review)?;
        let responses = match posted {
            Posted::Refused if review.status != Status::Failed => self.for_all(Response::Failed(String::new())),
            _ => self
                .orders
                .iter()
                .map(|order| order.response(&review, &judged.follow_up, &conversation.discussion))
                .collect(),
        };
        Ok((Ending { needs_annotations: posted != Posted::Done, ..self.ending(review, settings) }, responses))
    }

    fn answerer(&self, settings: &Settings) -> Result<Answerer> {
        let launcher = &self.step.launcher;
        if self.lacks_secrets && !launcher.has_key(settings)? {
            Ok(Answerer::Nobody)
        } else {
            launcher.answerer(settings)
        }
    }

    /// What is open stays so, or a skipped push would open the gate.
    fn unreviewed(&self, subject: Subject, settings: &Settings, conversation: &Conversation, reason: &str) -> Ending {
        let mut review = Review::without_findings(subject, Status::Skipped, reason);
        if conversation.pull.open {
            review.findings = threads::still_open(conversation, settings.instance.name());
        }
        self.ending(review, settings)
    }

    fn ending(&self, review: Review, settings: &Settings) -> Ending {
        let git_ref = review.subject.pr_number.map(|number| self.step.forge.profile().head_ref(number));
        Ending { review, settings: settings.clone(), git_ref, needs_annotations: false }
    }

    fn for_all(&self, response: Response) -> Vec<Response> {
        vec![response; self.orders.len()]
    }
}
