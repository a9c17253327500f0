//! The uses of the pipeline. They know no flag and no runner.

pub mod audit;
pub mod check;
pub mod eval;
pub mod fix;
pub mod launch;
pub mod setup;
