//! `rules learn`: proposes rules from what a team's reviewers keep asking for, and keep declining.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::lessons::{self, Lesson};
use super::proposal::{Proposal, Proposed};
use super::repeats;
use crate::code::overlay::Overlay;
use crate::config::Settings;
use crate::domain::misuse::misuse;
use crate::domain::pull::RepoName;
use crate::domain::review::Mode;
use crate::domain::text;
use crate::domain::tree::{Tree, Unreadable, stays_inside};
use crate::door::Visible;
use crate::jobs::launch::{self, Launcher};
use crate::outside::file;
use crate::outside::forge::Forge;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::report::wording;
use crate::review::gather::{Revision, Scratch, load_rules, subject_of_today};
use crate::review::plan::Plan;
use crate::rules::{DEFAULT_FOLDER, Origin, RuleSet};
use crate::task::{Answerer, Failure, Step, Task, Waiting, prompts};

const MAX_RULES: usize = 8;
const MAX_PRESENT_RULES_CHARS: usize = 8_000;

pub enum Learnt {
    Rules(Vec<Proposal>),
    /// There is no model, so someone else must answer the task in this work directory.
    Waiting(Waiting, String),
    OverBudget(String),
}

/// Writes nothing to the checkout or the forge.
pub async fn run(
    launcher: &Launcher,
    forge: &dyn Forge,
    repo: &RepoName,
    checkout: Option<&Checkout>,
) -> Result<Learnt> {
    if !forge.has_token() {
        misuse!(
            "telling maintainers from others needs a {} token; {}",
            forge.profile().name,
            forge.profile().token_remedy
        );
    }
    let policy = Checkout::policy(checkout)?;
    let settings = launcher.overrides.settings(&*policy)?;
    let present = load_rules(&*policy, &settings, vec![repo.clone()])?;
    let answerer = launcher.models(&settings)?.map_or(Answerer::Outside(None), Answerer::from);
    let plan = Plan::bare(subject_of_today(Mode::Audit), settings.clone());
    let (frame, head) = (plan.frame(answerer.model()), last_commit(checkout));
    let lessons = lessons::read(forge, repo, &Visible::new(head.tree.clone(), &frame.door)).await?;
    if lessons.is_empty() {
        log::say(&format!("No maintainer has written in a review thread of the latest pull requests of {repo}."));
        return Ok(Learnt::Rules(Vec::new()));
    }
    let (threads, shown) = newest_within(&lessons, frame.limit);
    log::say(&format!("Learning from the latest {shown} of {}.", text::count(lessons.len(), "thread")));
    let task =
        Task::numbered(Step::Learn, 1, frame.door.text(&[summary_of(&present), threads, frame.language].concat()));
    let work = launch::work_dir(&settings, &head.tree, &answerer)?;
    let paths = head.tree.paths();
    let run = launch::run(plan, head, work, answerer);
    let answer = run.runner.run::<Proposed>(&task).await;
    run.runner.clear_progress();
    if let Err(waiting) = run.runner.stop_if_waiting() {
        return Ok(Learnt::Waiting(waiting, run.work.path().display().to_string()));
    }
    let proposed = match answer {
        Ok(proposed) => proposed,
        Err(failure @ Failure::OutOfBudget(_)) => return Ok(Learnt::OverBudget(failure.to_string())),
        Err(Failure::Misconfigured(message)) => misuse!("{message}"),
        Err(failure) => bail!("no rules were learnt: {failure}"),
    };
    if run.runner.model().is_some() {
        let spent = run.runner.spent();
        log::say(&format!(
            "That took {} tokens, and cost {}.",
            wording::number(spent.tokens()),
            wording::cost(spent.cost)
        ));
    }
    Ok(Learnt::Rules(sound(proposed, &lessons[..shown], &paths, &policy, &settings)))
}

/// Writes nothing if a link lies on the way to any of the files, since it could lead anywhere.
pub fn write(root: &Path, proposals: &[Proposal]) -> Result<()> {
    if let Some(link) = proposals.iter().find_map(|proposal| file::link_in(root, Path::new(&proposal.path))) {
        misuse!("{} is a symbolic link, so nothing was written; leave --write out, and copy the rules", link.display());
    }
    proposals.iter().try_for_each(|proposal| file::replace(&root.join(&proposal.path), &proposal.text))
}

/// What the model's tools read. Files that git does not track stay out of their reach.
fn last_commit(checkout: Option<&Checkout>) -> Revision {
    let commit = checkout.and_then(|checkout| checkout.resolve("HEAD").ok());
    let revision = commit.and_then(|commit| Scratch::borrowing(checkout).ok()?.revision(&commit, &commit, None).ok());
    revision.unwrap_or_else(Revision::empty)
}

/// One prompt holds them all, because a habit shows only across threads. Also gives how many fit.
fn newest_within(lessons: &[Lesson], limit: usize) -> (String, usize) {
    let mut blocks = String::new();
    for (index, lesson) in lessons.iter().enumerate() {
        let block = prompts::block("thread", Some(&format!("T{}", index + 1)), &lesson.text);
        if index > 0 && blocks.len() + block.len() > limit {
            return (blocks, index);
        }
        blocks += &block;
    }
    (blocks, lessons.len())
}

fn summary_of(rules: &RuleSet) -> String {
    let own = rules.rules().iter().filter(|rule| matches!(rule.origin, Origin::Markdown | Origin::Mdl));
    let mut lines: Vec<String> =
        own.map(|rule| format!("{}: {}\n", rule.title, text::shorten(&text::one_line(&rule.guidance), 300))).collect();
    lines.dedup();
    if lines.is_empty() {
        return String::new();
    }
    prompts::block("present-rules", None, &text::shorten(&lines.concat(), MAX_PRESENT_RULES_CHARS))
}

/// The proposals that their threads bear out, that replace no file and repeat no rule, and in which
/// `rules lint` finds no error.
fn sound(
    proposed: Proposed,
    lessons: &[Lesson],
    paths: &[String],
    policy: &Arc<dyn Tree>,
    settings: &Settings,
) -> Vec<Proposal> {
    let named = settings.rules_dir.as_deref().map(|folder| folder.trim_start_matches("./").trim_end_matches('/'));
    let folder = named.filter(|folder| stays_inside(folder)).unwrap_or(DEFAULT_FOLDER);
    let settings = &Settings { rules_dir: Some(folder.into()), ..settings.clone() };
    let mut proposals: Vec<Proposal> = Vec::new();
    for rule in proposed.rules {
        let checked = rule.into_proposal(lessons, folder, paths).and_then(|proposal| {
            let path = &proposal.path;
            if policy.read(path) != Err(Unreadable::Missing) || proposals.iter().any(|earlier| earlier.path == *path) {
                return Err(format!("{path} exists already"));
            }
            let files = proposals.iter().chain([&proposal]).map(|each| (each.path.clone(), Some(each.text.clone())));
            let tree = Overlay::replacing(policy.clone(), files);
            let rules = load_rules(&tree, settings, Vec::new()).map_err(|error| error.to_string())?;
            if let Some(original) = repeats::original(&proposal, &rules, &tree) {
                return Err(format!("{path} would repeat {original}"));
            }
            match rules.problems().iter().find(|problem| problem.is_error && problem.file == *path) {
                Some(problem) => Err(problem.to_string()),
                None => Ok(proposal),
            }
        });
        match checked {
            Ok(proposal) if proposals.len() < MAX_RULES => proposals.push(proposal),
            Ok(_) => break,
            Err(reason) => log::say(&format!("Left out: {reason}.")),
        }
    }
    proposals
}
