//! The configured models, and which of them takes a task.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use tracing::warn;

use super::gate::Gate;
use super::health::Health;
use super::pace::Pace;
use super::probe;
use super::record::Failure;
use super::step::Step;
use crate::config::Settings;
use crate::domain::misuse::{Misuse, misuse};
use crate::door::Cleared;
use crate::outside::llm;
use crate::outside::net::Network;

pub struct Models {
    main: Host,
    helper: Option<Host>,
    fallback: Option<Host>,
}

/// One model, with what this run has learnt about it.
pub(super) struct Host {
    pub client: llm::Client,
    /// Set by a failure that every further request would meet too.
    pub halted: OnceLock<Failure>,
    pub health: Health,
    /// Hosts limit each model by itself, so the fallback is free while the first one waits.
    pub pace: Pace,
    gates: Mutex<HashMap<Arc<Cleared>, Arc<Gate>>>,
}

impl Models {
    /// A cap that the user set is never dropped silently.
    pub fn ensure_cap_can_hold(model: &llm::Model, settings: &Settings) -> Result<()> {
        if model.price.is_none() && settings.names_a_cost_cap() {
            let guess =
                model.known_near_it().map(|name| format!("did you mean `{name}`? If not, ")).unwrap_or_default();
            misuse!(
                "a cost cap needs the price of `{}`; {guess}set input-price and output-price, or cap tokens instead",
                model.name
            );
        }
        Ok(())
    }

    pub fn new(config: llm::Config, settings: &Settings, network: &Network) -> Result<Self> {
        let http = network.client()?;
        let host = |config: llm::Config| -> Result<Host> {
            let client = llm::Client::new(config, http.clone()).map_err(|error| Misuse(format!("{error:#}")))?;
            let model = client.model();
            Self::ensure_cap_can_hold(model, settings)?;
            if model.price.is_none() && settings.run_cap().is_some() {
                warn!(
                    "`{}` has no known price, so only max-total-tokens caps it; set input-price and output-price",
                    model.name
                );
            }
            Ok(Host {
                client,
                halted: OnceLock::new(),
                health: Health::default(),
                pace: Pace::default(),
                gates: Mutex::default(),
            })
        };
        // The configured price and window describe the main model, and serve another only if it has none of its own.
        let other = |name: &String| {
            let known = llm::Model::lookup(name, None, None).price.is_some();
            let (price, window) = if known { (None, None) } else { (config.price, config.window) };
            host(llm::Config { model: name.clone(), price, window, ..config.clone() })
        };
        Ok(Self {
            helper: settings.helper_model.as_ref().map(other).transpose()?,
            fallback: settings.fallback_model.as_ref().map(other).transpose()?,
            main: host(config)?,
        })
    }

    pub fn main(&self) -> &llm::Model {
        self.main.client.model()
    }

    /// Sends each model one tiny request.
    pub async fn probe(&self) -> Vec<(&llm::Model, Result<(), String>)> {
        let hosts = [&self.main].into_iter().chain(&self.helper).chain(&self.fallback);
        futures::future::join_all(hosts.map(|host| async { (host.client.model(), probe::ask(&host.client).await) }))
            .await
    }

    /// In the order in which to try them.
    pub(super) fn for_step(&self, step: Step) -> impl Iterator<Item = &Host> {
        let first = self.helper.as_ref().filter(|_| step.is_clerical()).unwrap_or(&self.main);
        [first].into_iter().chain(&self.fallback)
    }
}

impl Host {
    pub fn name(&self) -> &str {
        &self.client.model().name
    }

    pub fn gate(&self, shared: &Arc<Cleared>) -> Option<Arc<Gate>> {
        let mut gates = self.gates.lock().unwrap_or_else(PoisonError::into_inner);
        (!shared.is_empty()).then(|| gates.entry(shared.clone()).or_default().clone())
    }
}
