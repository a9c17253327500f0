//! Every model call belongs to a task: a prompt with an id, whose answer is stored.

pub mod answer;
mod budget;
mod definition;
mod dialogue;
mod gate;
mod models;
mod probe;
pub mod prompts;
mod record;
mod runner;
mod step;
mod store;
mod tools;

pub use self::budget::{Cap, Promise, expected_tokens, worst_case};
pub use self::definition::Task;
pub use self::models::Models;
pub use self::record::{Failure, Record};
pub use self::runner::{Answerer, Runner, Setup, Share, Waiting};
pub use self::step::Step;
pub use self::store::TaskStore;
pub use self::tools::Tools;
