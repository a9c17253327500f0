//! The uses of the pipeline. They know no flag and no runner.

pub mod audit;
pub mod check;
pub mod commit_status;
mod dismissal;
pub mod eval;
pub mod findings_gate;
pub mod fix;
pub mod interruption;
mod keyless;
pub mod launch;
mod model_choice;
pub mod order;
pub mod post;
pub mod rules;
mod selection;
pub mod setup;
pub mod spending;
