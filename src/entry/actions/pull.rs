//! The `review` command: from an event to a published review.

use anyhow::Result;

use super::event::{Event, Occasion};
use super::step::{Ending, Step};
use super::when;
use crate::config::Settings;
use crate::domain::marker::{self, Kind};
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Review, Status, Subject};
use crate::domain::thread::Conversation;
use crate::domain::tree::MemoryTree;
use crate::jobs::post::{self, Posted};
use crate::jobs::{launch, spending};
use crate::outside::forge::Update;
use crate::review::gather::{Fetcher, subject_of, subject_of_today};
use crate::review::history::{state, threads};
use crate::review::plan::Reach;
use crate::review::publish;
use crate::task::Answerer;

const HELP: &str = include_str!("../../../templates/help.md");

pub(super) async fn review(step: &Step) -> Result<Ending> {
    let (launcher, forge, workspace) = (&step.launcher, &*step.forge, &step.workspace);
    let event = Event::read(&launcher.environment)?;
    if !forge.has_token() {
        misuse!("there is no GitHub token; leave the input `github-token` at its default, or give it one");
    }
    let (number, occasion) = match event.call(&launcher.environment, forge).await? {
        Ok(call) => call,
        Err(reason) => return skipped(step, subject_of_today(Mode::Pr), reason),
    };
    let pull = event.pull(forge, number).await?;
    if !pull.open && occasion != Occasion::Help {
        return skipped(step, subject_of(forge, &pull), "The pull request is closed.");
    }
    let lacks_secrets = event.lacks_secrets(pull.from_fork, &launcher.environment);
    let target = Fetcher { forge, lender: workspace.checkout(), may_fetch: true }.target(pull).await?;
    let mut settings = launcher.overrides.settings(&*target.policy)?;
    settings.full |= occasion == Occasion::FullRequest;
    step.settings.get_or_init(|| settings.clone());
    let conversation = target.conversation.as_ref().expect("a pull request has a conversation");
    let reason = match occasion {
        Occasion::Activity => when::reason_to_skip(&settings, conversation),
        Occasion::Reply if state::latest(&conversation.discussion, settings.instance.name()).is_none() => {
            Some("There is no review to reply to.".into())
        }
        Occasion::Help => {
            help(step, &settings, conversation).await.map(|()| Some("Only help was asked for.".into()))?
        }
        _ => None,
    };
    if let Some(reason) = reason {
        // What is open stays so, or a skipped push would open the gate.
        let findings = threads::still_open(conversation, settings.instance.name());
        let review = Review { findings, ..Review::without_findings(target.subject, Status::Skipped, reason) };
        return Ok(Ending {
            review,
            settings,
            git_ref: Some(forge.profile().head_ref(number)),
            needs_annotations: false,
        });
    }
    settings.work_dir.as_ref().map(|path| workspace.guard_work_dir(path, &target)).transpose()?;
    settings.sarif_file.as_ref().map(|path| workspace.own_path(path)).transpose()?;
    let answerer =
        if lacks_secrets && !launcher.has_key(&settings)? { Answerer::Nobody } else { launcher.answerer(&settings)? };
    let reach = if occasion == Occasion::Reply { Reach::RepliesOnly } else { Reach::Review };
    if reach == Reach::Review {
        publish::ensure_can_post(forge, &target, &settings, &answerer).await?;
    }

    let run = launch::review(target, settings.clone(), reach, answerer)?;
    let mut judged = spending::judge(forge, &run).await?;
    // A command gets an answer of its own, however it failed.
    if !event.is_command() {
        spending::tell_if_refused(forge, &run, &judged).await;
    }
    let (review, posted) = post::post(forge, &run, &mut judged, None).await?;
    run.work.store_review(&review)?;
    Ok(Ending {
        review,
        settings,
        git_ref: Some(forge.profile().head_ref(number)),
        needs_annotations: posted != Posted::Done,
    })
}

async fn help(step: &Step, settings: &Settings, Conversation { pull, discussion, .. }: &Conversation) -> Result<()> {
    let asked_in = step.launcher.environment.get("GITHUB_RUN_ID").unwrap_or("0");
    let marker = marker::write(Kind::Reply, settings.instance.name(), asked_in);
    // A re-run keeps its id, and finds its own answer.
    if !settings.dry_run
        && !discussion.comments.iter().any(|post| post.by_viewer && post.body.trim_end().ends_with(&marker))
    {
        step.forge.update(pull, &Update::Say(format!("{HELP}\n{marker}"))).await?;
    }
    Ok(())
}

fn skipped(step: &Step, subject: Subject, reason: impl Into<String>) -> Result<Ending> {
    Ok(Ending {
        git_ref: subject.pr_number.map(|number| step.forge.profile().head_ref(number)),
        review: Review::without_findings(subject, Status::Skipped, reason),
        settings: step.launcher.overrides.settings(&MemoryTree::default())?,
        needs_annotations: false,
    })
}
