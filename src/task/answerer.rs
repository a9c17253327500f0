//! Who answers a run's tasks.

use std::str::FromStr;

use super::models::Models;
use crate::outside::llm::Model;

pub enum Answerer {
    /// With a share, only those tasks are answered and the rest wait.
    Model(Box<Models>, Option<Share>),
    /// Someone else writes the answers. A task without one waits. The model, if known, prices the estimate.
    Outside(Option<Model>),
    /// No more answers will come. A task without one has failed.
    Nobody,
}

/// One of several equal parts of the tasks, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

impl Answerer {
    /// The model that a plan is made and priced for.
    pub fn model(&self) -> Option<&Model> {
        match self {
            Self::Model(models, _) => Some(models.main()),
            Self::Outside(model) => model.as_ref(),
            Self::Nobody => None,
        }
    }
}

impl From<Models> for Answerer {
    fn from(models: Models) -> Self {
        Self::Model(Box::new(models), None)
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("write it as I/N with I from 1 to N, such as 2/4"),
        }
    }
}
