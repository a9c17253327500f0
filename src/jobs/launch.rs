//! Turns what the caller gave into clients and a run. The action and the command line both start here.

use std::path::Path;

use anyhow::Result;
use secrecy::SecretString;
use tracing::info;

use crate::config::{Access, Environment, ModelChoice, Overrides, Provider, Settings};
use crate::domain::misuse::misuse;
use crate::domain::review::Review;
use crate::outside::file;
use crate::outside::llm::{self, Model};
use crate::outside::net::Network;
use crate::outside::ui::log;
use crate::report::sarif;
use crate::review::Run;
use crate::review::gather::{Forge, Target};
use crate::review::plan::{Plan, Reach};
use crate::review::work::directory::WorkDir;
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
        Ok(Self { network: access.network()?, environment, overrides, access })
    }

    pub fn github_token(&self) -> Option<SecretString> {
        self.access.github_token(&self.environment)
    }

    pub fn forge(&self, token: Option<SecretString>) -> Result<Forge> {
        Forge::new(self.environment.github_endpoints(), token, self.network.clone())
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

    /// For commands that can do nothing without one.
    pub fn required_models(&self, settings: &Settings) -> Result<Models> {
        let Some(models) = self.models(settings)? else {
            misuse!("this needs a model; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or give --base-url for a local one");
        };
        Ok(models)
    }

    /// The configured model or, with no key, the one that a key would bring.
    pub fn model_to_price(&self, settings: &Settings) -> Result<Model> {
        let name = match self.model_choice(settings)? {
            ModelChoice::Ready(config) => config.model,
            _ if settings.provider == Some(Provider::OpenAi) => settings.model_or_default(llm::Provider::OpenAi),
            _ => settings.model_or_default(llm::Provider::Anthropic),
        };
        Ok(Model::lookup(&name, settings.price()?, settings.context_window.map(Into::into)))
    }

    /// Whether a model is set up with a credential.
    pub fn has_key(&self, settings: &Settings) -> Result<bool> {
        let choice = self.model_choice(settings)?;
        Ok(matches!(choice, ModelChoice::Ready(config) if config.api_key.is_some() || config.auth_token.is_some()))
    }

    fn model_choice(&self, settings: &Settings) -> Result<ModelChoice> {
        self.access.model(settings, self.overrides.has("model"), &self.environment)
    }
}

/// Plans a run that answers its own tasks. Without models, only the built-in checks run.
pub fn start(target: Target, settings: Settings, reach: Reach, models: Option<Models>) -> Result<Run> {
    let work = match &settings.work_dir {
        Some(path) => WorkDir::kept(Some(Path::new(path)), target.base.clone())?,
        None => WorkDir::temporary()?,
    };
    let reach = if models.is_some() { reach } else { Reach::ChecksOnly };
    let (plan, head) = Plan::of(target, settings, reach, models.as_ref().map(Models::main))?;
    let answerer = models.map_or(Answerer::Nobody, |models| Answerer::Model(Box::new(models), None));
    Ok(Run::new(plan, head, work, answerer))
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
pub async fn upload_sarif(forge: &Forge, review: &mut Review, git_ref: &str, sarif: &str) {
    let repo = review.subject.repo.as_deref().and_then(|repo| repo.parse().ok());
    let Some((repo, commit)) = repo.zip(review.subject.head_sha.as_ref()) else { return };
    if let Err(error) = forge.client.upload_sarif(&repo, commit, git_ref, sarif).await {
        review.notes.push(format!("SARIF was not uploaded: {error}."));
    }
}
