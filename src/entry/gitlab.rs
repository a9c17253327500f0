//! A job of GitLab CI: its variables in; a review, the log and the Code Quality report out.

use anyhow::Result;

use super::exit::Exit;
use super::job::{Ending, Occasion, Step, Visit, waiting};
use crate::config::{Environment, ForgeName};
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::pull::RepoName;
use crate::domain::review::{Mode, Review, Status};
use crate::jobs::launch::Launcher;
use crate::outside::file;
use crate::outside::forge::{Clues, Site};
use crate::outside::ui::log;
use crate::report::{code_quality, terminal};
use crate::review::gather::subject_of_today;

const CODE_QUALITY_FILE: &str = "gl-code-quality-report.json";
const NO_MERGE_REQUEST: &str = "This pipeline is for no merge request. Give the job the rule `if: $CI_PIPELINE_SOURCE == \"merge_request_event\"`.";

pub async fn run(launcher: Launcher) -> Result<Exit> {
    if launcher.environment.get("CI_SERVER_URL").is_none() {
        misuse!("CI_SERVER_URL is not set, so this is no job of GitLab CI; from a terminal, use `reviewer pr URL`");
    }
    let site = Site::find(&Clues { named: Some(ForgeName::GitLab), ..Clues::default() }, &launcher.environment);
    let step = &Step::begin(launcher, &site, "CI_PROJECT_DIR")?;
    if is_on_default_branch(&step.launcher.environment) {
        // GitLab shows only what a merge request's report adds to its target's, and nothing if that has none.
        log::say("There is no merge request to review, so this only writes the report that theirs are compared with.");
        return file::replace(&step.workspace.own_path(CODE_QUALITY_FILE)?, "[]\n").map(|()| Exit::Success);
    }
    let mut ending = review(step).await.inspect_err(|_| {
        // Without a report, the merge request would show nothing of the failure. The error itself is the one to give.
        let failed = Review::without_findings(subject_of_today(Mode::Pr), Status::Failed, "See the job's log.");
        let _ = leave_report(step, &failed);
    })?;
    step.leave_files(&mut ending).await?;
    leave_report(step, &ending.review)?;
    // The job's log is the only summary that GitLab has.
    log::say(&terminal::render(&ending.review, &|_| None, false));
    Ok(Exit::of_review(&ending.review, ending.settings.fail_on.0))
}

/// It reviews the merge request's own head, whatever merge the job has checked out.
async fn review(step: &Step) -> Result<Ending> {
    let (environment, forge) = (&step.launcher.environment, &*step.forge);
    let Some((repo, number)) = &merge_request(environment)? else {
        return step.skipped(subject_of_today(Mode::Pr), NO_MERGE_REQUEST);
    };
    let pull = forge.pull(repo, *number).await?;
    let (discussion, previous_head) = tokio::join!(forge.discussion(&pull), forge.previous_head(&pull));
    let (discussion, previous_head) = (discussion?, previous_head.ok().flatten());
    // Comments start no pipeline.
    let asked = waiting::commands(forge, &pull, &discussion, |_, _| true).await?;
    let mut occasions = vec![Occasion::Activity];
    occasions.extend(waiting::has_reply(&discussion).then_some(Occasion::Reply));
    let log = environment.get("CI_JOB_URL").unwrap_or(&pull.url).into();
    let mut visit = Visit::new(step, (repo, *number), &occasions, &asked, log);
    visit.previous_head = previous_head.as_deref();
    // A fork's pipeline runs in the fork, unless a member starts it in the project.
    visit.lacks_secrets =
        pull.from_fork && environment.get("CI_PROJECT_ID") != environment.get("CI_MERGE_REQUEST_PROJECT_ID");
    visit.pay(Ok(pull)).await
}

/// A merge request's pipeline is for no branch.
fn is_on_default_branch(environment: &Environment) -> bool {
    environment.get("CI_COMMIT_BRANCH").is_some_and(|branch| environment.get("CI_DEFAULT_BRANCH") == Some(branch))
}

fn merge_request(environment: &Environment) -> Result<Option<(RepoName, u64)>, Misuse> {
    let Some(number) = environment.get("CI_MERGE_REQUEST_IID") else { return Ok(None) };
    let repo = environment.get("CI_MERGE_REQUEST_PROJECT_PATH").and_then(|path| path.parse().ok());
    let problem = "CI_MERGE_REQUEST_PROJECT_PATH and CI_MERGE_REQUEST_IID name no merge request; leave both to GitLab";
    repo.zip(number.parse().ok()).map(Some).ok_or(Misuse(problem.into()))
}

fn leave_report(step: &Step, review: &Review) -> Result<()> {
    file::replace(&step.workspace.own_path(CODE_QUALITY_FILE)?, code_quality::render(review))
}
