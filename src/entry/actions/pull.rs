//! The `review` command: from an event to a published review.

use anyhow::Result;

use super::event::{Event, Occasion};
use super::step::{Ending, Step};
use super::when;
use crate::config::Settings;
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Review, Status, Subject};
use crate::domain::thread::Conversation;
use crate::domain::tree::MemoryTree;
use crate::jobs::commit_status::Indicator;
use crate::jobs::order::{NEEDS_A_MODEL, Order, Response};
use crate::jobs::post::{self, Posted};
use crate::jobs::{launch, spending};
use crate::review::gather::{Fetcher, Target, subject_of, subject_of_today};
use crate::review::history::{state, threads};
use crate::review::plan::Reach;
use crate::review::publish;
use crate::task::Answerer;

const CLOSED: &str = "The pull request is closed.";

/// An event that concerns a pull request.
struct Visit<'a> {
    step: &'a Step,
    event: &'a Event,
    number: u64,
    occasion: Occasion,
    /// Set if a command is the occasion.
    order: Option<Order<'a>>,
    log: String,
}

pub(super) async fn review(step: &Step) -> Result<Ending> {
    let (environment, forge) = (&step.launcher.environment, &*step.forge);
    let event = &Event::read(environment)?;
    if !forge.has_token() {
        misuse!("there is no GitHub token; leave the input `github-token` at its default, or give it one");
    }
    let (number, occasion) = match event.call(environment, forge).await? {
        Ok(call) => call,
        Err(reason) => return skipped(step, subject_of_today(Mode::Pr), reason),
    };
    let log =
        format!("{}/actions/runs/{}", forge.repo_url(&event.repo), environment.get("GITHUB_RUN_ID").unwrap_or("0"));
    let order = event.commands().map(|(commands, comment)| Order {
        forge,
        repo: &event.repo,
        number,
        comment,
        commands,
        log: log.clone(),
    });
    let visit = Visit { step, event, number, occasion, order, log };
    let (ending, response) = match visit.make().await {
        Ok((ending, response)) => (Ok(ending), response),
        // An error may quote an input that is one of the repository's secrets, which the runner masks only in its log.
        Err(error) => (Err(error), Response::Failed(String::new())),
    };
    // The repository's settings are unknown if the run failed before it could read them.
    let settings =
        step.settings.get().cloned().or_else(|| step.launcher.overrides.settings(&MemoryTree::default()).ok());
    if let Some((order, settings)) = visit.order.zip(settings) {
        order.respond(&settings, response).await;
    }
    ending
}

impl Visit<'_> {
    /// The response is for whoever gave a command, if anyone did.
    async fn make(&self) -> Result<(Ending, Response)> {
        let Self { step, event, occasion, .. } = *self;
        let forge = &*step.forge;
        let pull = event.pull(forge, self.number).await?;
        if !pull.open && self.order.is_none() {
            return Ok((skipped(step, subject_of(forge, &pull), CLOSED)?, Response::Done));
        }
        let target = Fetcher { forge, lender: step.workspace.checkout(), may_fetch: true }.target(pull).await?;
        let mut settings = step.launcher.overrides.settings(&*target.policy)?;
        settings.full |= occasion == Occasion::FullRequest;
        let settings = step.settings.get_or_init(|| settings);
        // Only now, because the repository's settings may ask for a dry run.
        if let Some(order) = &self.order {
            order.acknowledge(settings).await;
        }
        let conversation = &target.conversation.clone().expect("a pull request has a conversation");
        let indicator = Indicator::new(forge, conversation, settings, Some(self.log.clone()));
        if let Some(reason) = self.reason_to_skip(settings, conversation)? {
            let ending = self.unreviewed(target.subject, settings, conversation, &reason);
            // A draft is still due its review, and becomes ready with no new head.
            if occasion == Occasion::Activity && !conversation.pull.draft {
                indicator.end_skipped(&ending.review, event.previous_head()).await;
            }
            return Ok((ending, Response::Refused(reason)));
        }
        if matches!(occasion, Occasion::Reply | Occasion::Question) {
            let (ending, response) = self.run(target, settings, conversation, Reach::RepliesOnly).await?;
            let needs_no_review = when::reason_to_skip(settings, conversation).is_some();
            indicator.end_replies(&ending.review, needs_no_review).await;
            return Ok((ending, response));
        }
        indicator.begin().await;
        let ran = self.run(target, settings, conversation, Reach::Review).await;
        indicator.end(ran.as_ref().ok().map(|(ending, _)| &ending.review)).await;
        ran
    }

    fn reason_to_skip(&self, settings: &Settings, conversation: &Conversation) -> Result<Option<String>> {
        let reason = match self.occasion {
            Occasion::Activity => return Ok(when::reason_to_skip(settings, conversation)),
            Occasion::Help => "Only help was asked for.",
            Occasion::Question if !matches!(self.answerer(settings, conversation)?, Answerer::Nobody) => {
                return Ok(None);
            }
            Occasion::Question if !self.order.as_ref().is_some_and(Order::dismisses) => NEEDS_A_MODEL,
            _ if !conversation.pull.open => CLOSED,
            Occasion::Reply | Occasion::Question
                if state::latest(&conversation.discussion, settings.instance.name()).is_none() =>
            {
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
    ) -> Result<(Ending, Response)> {
        let (forge, workspace) = (&*self.step.forge, &self.step.workspace);
        settings.work_dir.as_ref().map(|path| workspace.guard_work_dir(path, &target)).transpose()?;
        settings.sarif_file.as_ref().map(|path| workspace.own_path(path)).transpose()?;
        let answerer = self.answerer(settings, conversation)?;
        if reach == Reach::Review {
            publish::ensure_can_post(forge, &target, settings, &answerer).await?;
        }
        let run = launch::review(target, settings.clone(), reach, answerer)?;
        let focus = self.order.as_ref().and_then(Order::focus);
        let mut judged = spending::judge(forge, &run, focus.as_deref()).await?;
        // A command gets an answer of its own, however it failed.
        if self.order.is_none() {
            spending::tell_if_refused(forge, &run, &judged).await;
        }
        let (review, posted) = post::post(forge, &run, &mut judged, None).await?;
        run.work.store_review(&review)?;
        let response = match &self.order {
            Some(_) if posted == Posted::Refused && review.status != Status::Failed => Response::Failed(String::new()),
            Some(order) => order.response(&review, &judged.follow_up, &conversation.discussion),
            None => Response::Done,
        };
        Ok((Ending { needs_annotations: posted != Posted::Done, ..self.ending(review, settings) }, response))
    }

    fn answerer(&self, settings: &Settings, conversation: &Conversation) -> Result<Answerer> {
        let launcher = &self.step.launcher;
        let lacks_secrets = self.event.lacks_secrets(conversation.pull.from_fork, &launcher.environment);
        if lacks_secrets && !launcher.has_key(settings)? { Ok(Answerer::Nobody) } else { launcher.answerer(settings) }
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
        let git_ref = Some(self.step.forge.profile().head_ref(self.number));
        Ending { review, settings: settings.clone(), git_ref, needs_annotations: false }
    }
}

fn skipped(step: &Step, subject: Subject, reason: impl Into<String>) -> Result<Ending> {
    Ok(Ending {
        git_ref: subject.pr_number.map(|number| step.forge.profile().head_ref(number)),
        review: Review::without_findings(subject, Status::Skipped, reason),
        settings: step.launcher.overrides.settings(&MemoryTree::default())?,
        needs_annotations: false,
    })
}
