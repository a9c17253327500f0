//! How far each agent and step has got, and what it has cost.

use serde_json::{Value, json};

use crate::domain::usage::Usage;
use crate::report::wording;

/// In the order in which they began.
#[derive(Default)]
pub struct Workers(Vec<(String, Worker)>);

#[derive(Default)]
pub struct Worker {
    /// These two count tasks.
    pub begun: usize,
    pub ended: usize,
    pub has_failed: bool,
    /// What it waits for.
    pub wait: Option<String>,
    /// Of the tasks that have ended.
    pub usage: Usage,
}

impl Workers {
    pub fn named(&mut self, name: &str) -> &mut Worker {
        let position = self.0.iter().position(|(known, _)| known == name).unwrap_or(self.0.len());
        if position == self.0.len() {
            self.0.push((name.into(), Worker::default()));
        }
        &mut self.0[position].1
    }

    pub fn to_json(&self) -> Value {
        let entry = |(name, worker): &(String, Worker)| {
            json!({
                "name": name,
                "begun": worker.begun,
                "ended": worker.ended,
                "hasFailed": worker.has_failed,
                "wait": worker.wait,
                "tokens": wording::number(worker.usage.tokens()),
                "cost": wording::cost_of(&worker.usage),
            })
        };
        let total: Usage = self.0.iter().map(|(_, worker)| worker.usage).sum();
        json!({"workers": self.0.iter().map(entry).collect::<Vec<_>>(), "cost": wording::cost_of(&total)})
    }
}
