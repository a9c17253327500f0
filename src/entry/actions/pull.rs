//! The `review` command: from an event to a published review.

use anyhow::Result;

use super::event::{Event, Occasion};
use super::{Ending, Step, when};
use crate::domain::marker::{self, Kind};
use crate::domain::misuse::misuse;
use crate::domain::pull::PullRequest;
use crate::domain::review::{Mode, Review, Status, Subject};
use crate::domain::tree::MemoryTree;
use crate::jobs::launch;
use crate::review::Publication;
use crate::review::gather::subject_of_today;
use crate::review::history::Memory;
use crate::review::plan::Reach;

const HELP: &str = include_str!("../../../templates/help.md");

pub(super) async fn review(step: &Step) -> Result<Ending> {
    let Step { launcher, forge, workspace } = step;
    let event = Event::read(&launcher.environment)?;
    if !forge.has_token() {
        misuse!("there is no GitHub token; leave the input `github-token` at its default, or give it one");
    }
    let (number, occasion) = match event.call(&launcher.environment, &forge.client).await? {
        Ok(call) => call,
        Err(reason) => return skipped(step, subject_of_today(Mode::Pr), reason),
    };
    let pull = forge.client.pull(&event.repo, number).await?;
    if occasion == Occasion::Help {
        return help(step, &pull).await;
    }
    if !pull.open {
        return skipped(step, forge.subject(&pull), "The pull request is closed.");
    }
    let lacks_secrets = event.lacks_secrets(pull.from_fork, &launcher.environment);
    let target = forge.target(pull, workspace.checkout().as_ref()).await?;
    let mut settings = launcher.overrides.settings(&*target.policy)?;
    settings.full |= occasion == Occasion::FullRequest;
    let reason = target.conversation.as_ref().and_then(|conversation| match occasion {
        Occasion::Activity => when::reason_to_skip(&settings, conversation),
        Occasion::Reply => Memory::latest(&conversation.discussion, settings.instance.name())
            .is_none()
            .then(|| "There is no review to reply to.".into()),
        _ => None,
    });
    if let Some(reason) = reason {
        return skipped(step, target.subject, reason);
    }
    settings.work_dir.as_ref().map(|path| workspace.guard_work_dir(path, &target)).transpose()?;
    settings.sarif_file.as_ref().map(|path| workspace.own_path(path)).transpose()?;
    let models = if lacks_secrets && !launcher.has_key(&settings)? { None } else { launcher.models(&settings)? };
    let reach = if occasion == Occasion::Reply { Reach::RepliesOnly } else { Reach::Review };

    let run = launch::start(target, settings.clone(), reach, models)?;
    let mut judged = run.judge(None).await?;
    let needs_annotations = settings.dry_run || {
        run.approve(&mut judged);
        run.publish(&forge.client, &mut judged).await == Publication::Refused
    };
    run.work.store_review(&judged.review)?;
    Ok(Ending { review: judged.review, settings, git_ref: Some(head_ref(number)), needs_annotations })
}

async fn help(step: &Step, pull: &PullRequest) -> Result<Ending> {
    let ending = skipped(step, step.forge.subject(pull), "Only help was asked for.")?;
    let asked_in = step.launcher.environment.get("GITHUB_RUN_ID").unwrap_or("0");
    let marker = marker::write(Kind::Reply, ending.settings.instance.name(), asked_in);
    // A re-run keeps its id, and finds its own answer.
    let said = step.forge.client.discussion(&pull.repo, pull.number).await?.comments;
    if !ending.settings.dry_run && !said.iter().any(|post| post.by_viewer && post.body.trim_end().ends_with(&marker)) {
        step.forge.client.say(pull, &format!("{HELP}\n{marker}")).await?;
    }
    Ok(ending)
}

fn skipped(step: &Step, subject: Subject, reason: impl Into<String>) -> Result<Ending> {
    Ok(Ending {
        git_ref: subject.pr_number.map(head_ref),
        review: Review::without_findings(subject, Status::Skipped, reason),
        settings: step.launcher.overrides.settings(&MemoryTree::default())?,
        needs_annotations: false,
    })
}

fn head_ref(number: u64) -> String {
    format!("refs/pull/{number}/head")
}
