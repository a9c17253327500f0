//! The agents read the change, and make claims about it.

pub mod claim;
mod readings;
mod triage;

pub use self::readings::Read;
use super::plan::{Estimate, Plan};
use crate::task::{Failure, Runner};

/// `feedback` is what a person asked of this round.
pub async fn all<'a>(plan: &'a Plan, runner: &'a Runner, estimate: &Estimate, feedback: Option<&str>) -> Vec<Read<'a>> {
    let choice = match triage::choose(plan, runner).await {
        Err(Failure::Waiting) => return Vec::new(),
        choice => choice.unwrap_or_default(),
    };
    readings::all(plan, runner, estimate, |reading| choice.keeps(reading), feedback).await
}
