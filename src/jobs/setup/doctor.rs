//! Checks all that a review depends on. A check that does not pass names its remedy.

use anyhow::Result;
use serde::Serialize;

use super::pipeline;
use super::workflow::{self, Grant, Job};
use crate::config::{self, ForgeName, Settings};
use crate::domain::profile::Profile;
use crate::domain::pull::RepoName;
use crate::domain::text;
use crate::domain::tree::{MemoryTree, Tree, Unreadable};
use crate::jobs::launch::Launcher;
use crate::outside::forge::{self, Access, Site};
use crate::outside::git::Checkout;
use crate::outside::llm::Model;
use crate::review::gather::{self, load_rules};

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub name: &'static str,
    pub state: Health,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Reviews work, with less than they could have.
    Warning,
    Failed,
}

/// `given` is the repository, if not that of the checkout's first remote.
pub async fn examine(
    launcher: &Launcher,
    checkout: Option<&Checkout>,
    given: Option<&RepoName>,
) -> Result<Vec<Diagnosis>> {
    let (tree, site) = (&*Checkout::policy(checkout)?, launcher.site(None, checkout)?);
    let repos: Vec<_> = given.cloned().into_iter().chain(checkout.into_iter().flat_map(gather::repos_of)).collect();
    let (settings, configuration) = match launcher.overrides.settings(tree) {
        Ok(settings) if tree.read(config::FILE) == Err(Unreadable::Missing) => {
            (settings, Health::Ok.of("configuration", format!("there is no {}, so the defaults apply", config::FILE)))
        }
        Ok(settings) => (settings, Health::Ok.of("configuration", format!("{} is valid", config::FILE))),
        // The other checks still say something with the defaults.
        Err(error) => (launcher.overrides.settings(&MemoryTree::default())?, failure("configuration", &error)),
    };
    let (token, models) = tokio::join!(token(launcher, &site, checkout, given), models(launcher, &settings));
    let workflows =
        if site.forge == ForgeName::GitLab { pipeline(tree) } else { workflows(tree, &settings, site.forge) };
    let of_repository = match checkout {
        Some(_) => [rules(tree, &settings, &repos), workflows].into_iter().flatten().collect(),
        None => vec![Health::Warning.of("repository", "this is no git repository; run this in one, or give -C")],
    };
    let groups = [vec![configuration], of_repository, token, models];
    Ok(groups.into_iter().flatten().collect())
}

/// For a remote that nothing is known about.
pub fn unknown_forge(host: &str) -> String {
    format!(
        "cannot tell which forge {host} is; give --forge github, gitea or gitlab, or for GitHub Enterprise set GITHUB_SERVER_URL"
    )
}

impl Health {
    fn of(self, name: &'static str, detail: impl Into<String>) -> Diagnosis {
        Diagnosis { name, state: self, detail: detail.into() }
    }
}

fn failure(name: &'static str, error: &anyhow::Error) -> Diagnosis {
    Health::Failed.of(name, format!("{error:#}"))
}

fn rules(tree: &dyn Tree, settings: &Settings, repos: &[RepoName]) -> Vec<Diagnosis> {
    let rules = match load_rules(tree, settings, repos.into()) {
        Ok(rules) => rules,
        Err(error) => return vec![failure("rules", &error)],
    };
    let covered = tree.paths().iter().filter(|path| rules.covers(path) && !settings.exclude.matches(path)).count();
    let reach = match covered {
        0 => Health::Warning.of("rules", "no rule covers a file here; check exclude and disable, or write a rule"),
        _ => {
            let (rules, files) = (text::count(rules.rules().len(), "rule"), text::count(covered, "file"));
            Health::Ok.of("rules", format!("{rules} in force, covering {files}"))
        }
    };
    let problems = rules.problems().iter().map(|problem| {
        let state = if problem.is_error { Health::Failed } else { Health::Warning };
        state.of("rules", problem.to_string())
    });
    [reach].into_iter().chain(problems).collect()
}

fn pipeline(tree: &dyn Tree) -> Vec<Diagnosis> {
    vec![match pipeline::reviewing_file(tree) {
        Some(path) => {
            Health::Ok.of("workflow", format!("{path} brings in the review; posting needs the variable GITLAB_TOKEN"))
        }
        None => Health::Warning
            .of("workflow", format!("{} brings in no review; `reviewer init` says how", pipeline::MAIN_FILE)),
    }]
}

fn workflows(tree: &dyn Tree, settings: &Settings, forge: ForgeName) -> Vec<Diagnosis> {
    let mut checks = Vec::new();
    for workflow in workflow::all(tree, forge).iter().filter(|workflow| workflow.mentions_action()) {
        let path = &workflow.path;
        match workflow.reviewing_jobs() {
            Ok(jobs) => checks.extend(jobs.iter().flat_map(|job| job_checks(path, job, settings, forge))),
            Err(problem) => {
                let problem = problem.lines().next().unwrap_or_default().trim_start_matches("error: ");
                checks.push(Health::Failed.of("workflow", format!("{path}: {problem}; correct its YAML")));
            }
        }
    }
    if checks.is_empty() {
        checks.push(Health::Warning.of("workflow", "no workflow here posts reviews; `reviewer init` writes one"));
    }
    checks
}

fn job_checks(path: &str, job: &Job, settings: &Settings, forge: ForgeName) -> Vec<Diagnosis> {
    let place = format!("job `{}` in {path}", job.name);
    let rights = match forge {
        // Gitea's jobs may post whatever their `permissions` say.
        ForgeName::Gitea => Health::Ok.of("workflow", format!("{place} may post")),
        _ => job_rights(&place, job, settings),
    };
    let slips = job.slips.iter().map(|slip| Health::Failed.of("workflow", format!("{place} {slip}")));
    [rights].into_iter().chain(slips).collect()
}

fn job_rights(place: &str, job: &Job, settings: &Settings) -> Diagnosis {
    let needed = [
        job.is_keyless.then_some("id-token"),
        Some("pull-requests"),
        settings.upload_sarif.then_some("security-events"),
    ];
    let needed = needed.into_iter().flatten();
    let lacking = needed.map(|name| (name, job.grant(name))).find(|(_, grant)| *grant != Grant::Write);
    match lacking {
        None if job.grant("statuses") != Grant::Write => Health::Ok
            .of("workflow", format!("{place} may post; with `statuses: write` it would set a commit status too")),
        None => Health::Ok.of("workflow", format!("{place} may post")),
        Some((name, Grant::Unstated)) => Health::Warning
            .of("workflow", format!("{place} relies on the default permissions; give it `{name}: write`")),
        Some((name, _)) => {
            Health::Failed.of("workflow", format!("{place} lacks a permission; give it `{name}: write`"))
        }
    }
}

async fn token(
    launcher: &Launcher,
    site: &Site,
    checkout: Option<&Checkout>,
    given: Option<&RepoName>,
) -> Vec<Diagnosis> {
    if let (Some(host), None) = (&site.unknown_host, given) {
        return vec![Health::Warning.of("token", format!("not tried: {}", unknown_forge(host)))];
    }
    let forge = match launcher.forge(site) {
        Ok(forge) => forge,
        Err(error) => return vec![failure("token", &error)],
    };
    let profile = forge.profile();
    if !forge.has_token() {
        let detail =
            format!("there is none here for {}; to post from a terminal, {}", profile.name, profile.token_remedy);
        return vec![Health::Warning.of("token", detail)];
    }
    let Some(repo) = &given.cloned().or_else(|| gather::repo_on(&*forge, checkout?)) else {
        return vec![Health::Warning.of("token", "not tried, as no remote names a repository; give --repo OWNER/NAME")];
    };
    match forge.access(repo).await {
        Ok(access) => vec![
            Health::Ok.of("token", format!("{} can read {repo} on {}", access.viewer, profile.name)),
            token_rights(&access, repo, profile),
        ],
        Err(error @ forge::Error::Forbidden(_)) => vec![failure("permissions", &error.into())],
        Err(error) => vec![failure("token", &error.into())],
    }
}

fn token_rights(Access { viewer, can_push, may_post }: &Access, repo: &RepoName, profile: &Profile) -> Diagnosis {
    let (state, detail) = match (may_post, can_push) {
        (Some(Err(lack)), _) => (Health::Failed, format!("the token cannot post; give it {lack}")),
        (_, Some(false)) => (
            Health::Warning,
            format!("{viewer} cannot write to {repo}; ask for write access to resolve threads and set the status"),
        ),
        (Some(Ok(())), _) => (Health::Ok, "the token may post".into()),
        (None, _) => {
            (Health::Ok, format!("the token's rights are not listed; to post, grant {}", profile.posting_right))
        }
    };
    Diagnosis { name: "permissions", state, detail }
}

async fn models(launcher: &Launcher, settings: &Settings) -> Vec<Diagnosis> {
    let models = match launcher.models(settings) {
        Ok(Some(models)) => models,
        Ok(None) => {
            let detail = "none is set up here, so only built-in checks run; set ANTHROPIC_API_KEY or OPENAI_API_KEY";
            return vec![Health::Warning.of("model", detail)];
        }
        Err(error) => return vec![failure("model", &error)],
    };
    let check = |(model, answer): (&Model, _)| match (answer, &model.name) {
        (Err(problem), name) => Health::Failed.of("model", format!("{name}: {problem}")),
        (Ok(()), name) if model.price.is_none() => Health::Warning
            .of("model", format!("{name} answers, but its cost is unknown; set input-price and output-price")),
        (Ok(()), name) => Health::Ok.of("model", format!("{name} answers")),
    };
    models.probe().await.into_iter().map(check).collect()
}
