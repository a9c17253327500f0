//! The agents read the change, and make claims about it.

pub mod claim;
mod readings;
mod triage;
mod waves;

pub use self::readings::Read;
pub use self::waves::Waves;
use super::plan::{Estimate, Plan, Reading};
use crate::task::{Failure, Runner};

/// The readings to make, which are none while triage waits. `wishes` are what a person asked of this round.
pub async fn waves<'a>(plan: &'a Plan, runner: &'a Runner, estimate: &Estimate, wishes: &str) -> Waves<'a> {
    let choice = match triage::choose(plan, runner).await {
        Err(Failure::Waiting) => None,
        choice => Some(choice.unwrap_or_default()),
    };
    let wanted = |reading: &Reading| choice.as_ref().is_some_and(|choice| choice.keeps(reading));
    Waves::new(plan, runner, estimate, wanted, wishes)
}
