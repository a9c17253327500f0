//! Turns what the caller gave into clients and a run. The action and the command line both start here.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tracing::info;

use super::model_choice::{self, ModelChoice};
use crate::code::syntax::highlight;
use crate::config::{Access, Environment, Overrides, Provider, Settings};
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::review::Review;
use crate::domain::tree::{MemoryTree, Tree};
use crate::outside::file;
use crate::outside::forge::{self, Clues, Forge, Site};
use crate::outside::git::Checkout;
use crate::outside::llm::{self, Model};
use crate::outside::net::Network;
use crate::outside::ui::{Page, Progress, Shown, log};
use crate::report::sarif;
use crate::review::Run;
use crate::review::gather::{Revision, Target, add_lint_results, load_rules_for};
use crate::review::plan::{Plan, Reach};
use crate::review::work::WorkDir;
use crate::task::{Answerer, Models};

pub struct Launcher {
    pub environment: Environment,
    pub overrides: Overrides,
    access: Access,
    network: Network,
}

impl Launcher {
    pub fn new(environment: Environment, overrides: Overrides) -> Result<Self> {
        let access = overrides.access()?;
        log::hide(access.secrets(&environment));
        let network = match &access.ca_file {
            Some(path) => Network::with_ca_file(Path::new(path)).map_err(|error| Misuse(format!("{error:#}")))?,
            None => Network::default(),
        };
        Ok(Self { network, environment, overrides, access })
    }

    /// The forge of a runner, of a pull request's address, or else of the checkout's remote.
    pub fn site(&self, pull: Option<&str>, checkout: Option<&Checkout>) -> Result<Site> {
        let files = checkout.and_then(|checkout| Checkout::policy(Some(checkout)).ok());
        // A pull request is held to its base's settings, so a broken file here must not stop its review.
        let settings = match files.as_ref().and_then(|files| self.overrides.settings(&**files).ok()) {
            Some(settings) => settings,
            None => self.overrides.settings(&MemoryTree::default())?,
        };
        let remotes = checkout.map(Checkout::remotes).unwrap_or_default();
        let remote = remotes.first().map(|(_, address)| address.as_str());
        let paths = &files.map(|files| files.paths()).unwrap_or_default();
        Ok(Site::find(&Clues { pull, named: settings.forge, remote, paths }, &self.environment))
    }

    pub fn forge(&self, site: &Site) -> Result<Box<dyn Forge>> {
        forge::connect(site, &self.environment, self.access.github_token(&self.environment), &self.network)
    }

    /// In a terminal, a login that the forge's own command line holds will do for a token.
    pub async fn forge_with_login(&self, site: &Site) -> Result<Box<dyn Forge>> {
        if self.access.github_token(&self.environment).is_some() {
            return self.forge(site);
        }
        let token = forge::stored_login(site, &self.environment).await.inspect(|_| info!("using a stored login"));
        log::hide(token.clone());
        forge::connect(site, &self.environment, token, &self.network)
    }

    /// None if nothing asks for a model.
    pub fn models(&self, settings: &Settings) -> Result<Option<Models>> {
        match self.model_choice(settings)? {
            ModelChoice::Ready(config) => {
                info!("model {} through {:?}", config.model, config.provider);
                Models::new(*config, settings, &self.network).map(Some)
            }
            ModelChoice::None => Ok(None),
            ModelChoice::LacksKey(misuse) => Err(misuse.into()),
        }
    }

    /// The configured models, or else nobody.
    pub fn answerer(&self, settings: &Settings) -> Result<Answerer> {
        Ok(self.models(settings)?.map_or(Answerer::Nobody, Answerer::from))
    }

    /// For commands that can do nothing without one.
    pub fn required_models(&self, settings: &Settings) -> Result<Models> {
        let Some(models) = self.models(settings)? else {
            misuse!("this needs a model; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or give --base-url for a local one");
        };
        Ok(models)
    }

    /// The configured model or, with no key, the one that a key would bring.
    pub fn model_to_price(&self, settings: &Settings) -> Result<Model> {
        let default = |provider| (model_choice::name(settings, provider), self.access.base_url.clone());
        let (name, base_url) = match self.model_choice(settings)? {
            ModelChoice::Ready(config) => (config.model, config.base_url),
            _ if settings.provider == Some(Provider::OpenAi) => default(llm::Provider::OpenAi),
            _ => default(llm::Provider::Anthropic),
        };
        let window = settings.context_window.map(Into::into);
        let model = Model::lookup(&name, model_choice::price(settings)?, window).at(base_url.as_deref());
        Models::ensure_cap_can_hold(&model, settings).map(|()| model)
    }

    /// Whether a model is set up with a credential.
    pub fn has_key(&self, settings: &Settings) -> Result<bool> {
        let choice = self.model_choice(settings)?;
        Ok(matches!(choice, ModelChoice::Ready(config) if config.has_credential()))
    }

    fn model_choice(&self, settings: &Settings) -> Result<ModelChoice> {
        model_choice::choose(&self.access, settings, self.overrides.has("model"), &self.environment)
    }
}

/// Every run is made here.
pub fn run(plan: Plan, head: Revision, work: WorkDir, answerer: Answerer) -> Run {
    let progress = if matches!(answerer, Answerer::Model(..)) { Progress::on_terminal() } else { Progress::hidden() };
    let run = Run::new(plan, head, work, answerer, progress);
    if let Some(page) = Page::current() {
        let shown = Shown { change: run.code.change.clone(), head: run.code.head.clone(), highlight };
        page.show_change(&run.plan.subject, &run.plan.files, shown);
    }
    run
}

/// Plans a review. With nobody to answer its tasks, only the built-in checks run.
pub fn review(mut target: Target, settings: Settings, reach: Reach, answerer: Answerer) -> Result<Run> {
    if reach == Reach::Review {
        add_lint_results(&mut target, &settings.lint_results)?;
    }
    let (work, head) = (work_dir(&settings, &target.base, &answerer)?, target.head.clone());
    let rules = load_rules_for(&target, &settings)?;
    let reach = if matches!(answerer, Answerer::Nobody) { Reach::ChecksOnly } else { reach };
    Ok(run(Plan::of(target, settings, &rules, reach, answerer.model()), head, work, answerer))
}

/// For a job that has tasks of its own about a change.
pub fn without_readings(target: Target, settings: Settings, answerer: Answerer) -> Result<Run> {
    let (work, head) = (work_dir(&settings, &target.base, &answerer)?, target.head.clone());
    let rules = load_rules_for(&target, &settings)?;
    Ok(run(Plan::without_readings(target, settings, &rules), head, work, answerer))
}

/// It outlasts the run if it is named, or if the answers are to come from outside.
pub fn work_dir(settings: &Settings, base: &Arc<dyn Tree>, answerer: &Answerer) -> Result<WorkDir> {
    match (settings.work_dir.as_deref().map(Path::new), answerer) {
        (None, Answerer::Model(..) | Answerer::Nobody) => WorkDir::temporary(),
        (path, _) => WorkDir::kept(path, base.clone()),
    }
}

/// Writes SARIF, and gives it. An unfinished run has none, because code scanning takes a missing alert for fixed.
pub fn write_sarif(review: &Review, settings: &Settings, path: Option<&Path>) -> Result<Option<String>> {
    if !review.status.is_finished() {
        return Ok(None);
    }
    let sarif = sarif::render(review, settings.instance.category());
    path.map(|path| file::replace(path, &sarif)).transpose()?;
    Ok(Some(sarif))
}

/// A failure is a note, since the review itself stands.
pub async fn upload_sarif(forge: &dyn Forge, review: &mut Review, git_ref: &str, sarif: &str) {
    let repo = review.subject.repo.as_deref().and_then(|repo| repo.parse().ok());
    let Some((repo, commit)) = repo.zip(review.subject.head_sha.as_ref()) else { return };
    if let Err(error) = forge.upload_sarif(&repo, commit, git_ref, sarif).await {
        review.notes.push(format!("SARIF was not uploaded: {error}."));
    }
}
