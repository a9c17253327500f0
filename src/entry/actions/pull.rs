//! The `review` command: from an event to a published review.

use anyhow::Result;

use super::event::{Event, Occasion};
use super::step::{Ending, Step};
use super::when;
use crate::domain::marker::{self, Kind};
use crate::domain::misuse::misuse;
use crate::domain::pull::PullRequest;
use crate::domain::review::{Mode, Review, Status, Subject};
use crate::domain::tree::MemoryTree;
use crate::jobs::launch;
use crate::jobs::post::{self, Posted};
use crate::outside::forge::Update;
use crate::review::Round;
use crate::review::gather::{Fetcher, subject_of, subject_of_today};
use crate::review::history::state;
use crate::review::plan::Reach;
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
    let pull = forge.pull(&event.repo, number).await?;
    if occasion == Occasion::Help {
        return help(step, &pull).await;
    }
    if !pull.open {
        return skipped(step, subject_of(forge, &pull), "The pull request is closed.");
    }
    let lacks_secrets = event.lacks_secrets(pull.from_fork, &launcher.environment);
    let target = Fetcher { forge, lender: workspace.checkout(), may_fetch: true }.target(pull).await?;
    let mut settings = launcher.overrides.settings(&*target.policy)?;
    settings.full |= occasion == Occasion::FullRequest;
    let reason = target.conversation.as_ref().and_then(|conversation| match occasion {
        Occasion::Activity => when::reason_to_skip(&settings, conversation),
        Occasion::Reply => state::latest(&conversation.discussion, settings.instance.name())
            .is_none()
            .then(|| "There is no review to reply to.".into()),
        _ => None,
    });
    if let Some(reason) = reason {
        return skipped(step, target.subject, reason);
    }
    settings.work_dir.as_ref().map(|path| workspace.guard_work_dir(path, &target)).transpose()?;
    settings.sarif_file.as_ref().map(|path| workspace.own_path(path)).transpose()?;
    let answerer =
        if lacks_secrets && !launcher.has_key(&settings)? { Answerer::Nobody } else { launcher.answerer(&settings)? };
    let reach = if occasion == Occasion::Reply { Reach::RepliesOnly } else { Reach::Review };

    let run = launch::review(target, settings.clone(), reach, answerer)?;
    let mut judged = run.judge(Round::default()).await??;
    let (review, posted) = post::post(forge, &run, &mut judged, None).await?;
    run.work.store_review(&review)?;
    Ok(Ending {
        review,
        settings,
        git_ref: Some(forge.profile().head_ref(number)),
        needs_annotations: posted != Posted::Done,
    })
}

async fn help(step: &Step, pull: &PullRequest) -> Result<Ending> {
    let ending = skipped(step, subject_of(&*step.forge, pull), "Only help was asked for.")?;
    let asked_in = step.launcher.environment.get("GITHUB_RUN_ID").unwrap_or("0");
    let marker = marker::write(Kind::Reply, ending.settings.instance.name(), asked_in);
    // A re-run keeps its id, and finds its own answer.
    let said = step.forge.discussion(pull).await?.comments;
    if !ending.settings.dry_run && !said.iter().any(|post| post.by_viewer && post.body.trim_end().ends_with(&marker)) {
        step.forge.update(pull, &Update::Say(format!("{HELP}\n{marker}"))).await?;
    }
    Ok(ending)
}

fn skipped(step: &Step, subject: Subject, reason: impl Into<String>) -> Result<Ending> {
    Ok(Ending {
        git_ref: subject.pr_number.map(|number| step.forge.profile().head_ref(number)),
        review: Review::without_findings(subject, Status::Skipped, reason),
        settings: step.launcher.overrides.settings(&MemoryTree::default())?,
        needs_annotations: false,
    })
}
