//! `--estimate`: what a review or an audit is expected to use, per agent, with nothing spent.

use anyhow::Result;
use serde_json::json;

use super::output::{self, Format};
use crate::domain::review::Mode;
use crate::domain::usage::Usage;
use crate::entry::exit::Exit;
use crate::jobs::launch::Launcher;
use crate::outside::llm::Model;
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::gather::{Target, load_rules_for};
use crate::review::plan::{Estimate, Plan, Reach};

/// Needs no key: without one, the named model or the provider's default gives the price.
pub fn print(launcher: &Launcher, format: Format, target: Target) -> Result<Exit> {
    let settings = launcher.overrides.settings(&*target.policy)?;
    let model = launcher.model_to_price(&settings)?;
    let rules = load_rules_for(&target, &settings)?;
    target.notes.iter().for_each(|note| log::say(note));
    print_plan(format, &Plan::of(target, settings, &rules, Reach::Review, Some(&model)), &model)
}

pub fn print_plan(format: Format, plan: &Plan, model: &Model) -> Result<Exit> {
    let estimate = Estimate::of(&plan.assignment, &plan.settings, Some(model));
    let of_agent = |agent: &str| -> Usage {
        plan.assignment
            .readings
            .iter()
            .zip(&estimate.readings)
            .filter(|(reading, _)| reading.agent == agent)
            .map(|(_, usage)| *usage)
            .sum()
    };
    let agents = plan.assignment.agents.iter().map(|(agent, _)| (agent.as_str(), of_agent(agent)));
    let agents = agents.filter(|(_, usage)| format == Format::Json || usage.tokens() > 0);
    let rows: Vec<_> = agents.chain([("verify", estimate.verification), ("total", estimate.total())]).collect();
    let refusal = estimate.refusal(&plan.assignment, &plan.settings, &plan.cap());
    if format == Format::Json {
        let (total, steps) = (estimate.total(), &rows[..rows.len() - 1]);
        let agents: Vec<_> = steps.iter().map(|(name, usage)| json!({ "name": name, "usage": usage })).collect();
        output::print_json(&json!({ "model": model.name, "agents": agents, "total": total, "refusal": refusal }))?;
    } else if plan.assignment.readings.is_empty() && plan.subject.mode == Mode::Audit {
        output::print("No committed `.mdl` rule has a file to read, so nothing would be spent.\n")?;
    } else if plan.assignment.readings.is_empty() {
        output::print("There is nothing for a model to read, so nothing would be spent.\n")?;
    } else {
        output::print(&defuse::terminal(&format!(
            "{}\n{}",
            table(model, &rows),
            refusal.as_deref().unwrap_or_default()
        )))?;
    }
    Ok(if refusal.is_some() { Exit::OverBudget } else { Exit::Success })
}

fn table(model: &Model, rows: &[(&str, Usage)]) -> String {
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default().max(16);
    let mut table = format!(
        "Estimate for {}\n\n{:width$}{:>10}{:>10}{:>10}{:>10}\n",
        model.name, "agent", "input", "cached", "output", "cost"
    );
    for (name, usage) in rows {
        let cost = usage.cost.map_or("unknown".into(), |cost| format!("${cost:.3}"));
        table += &format!(
            "{name:width$}{:>10}{:>10}{:>10}{cost:>10}\n",
            usage.input_tokens, usage.cached_tokens, usage.output_tokens
        );
    }
    if model.price.is_none() {
        table += "\nThe model has no known price. Set input-price and output-price to see the cost.\n";
    }
    format!("{table}\n{}\n", Estimate::assumptions())
}
