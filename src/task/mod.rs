//! Every model call belongs to a task: a prompt with an id, whose answer is stored.

mod advance;
pub mod answer;
mod answerer;
mod budget;
mod cap;
mod definition;
mod dialogue;
mod gate;
mod health;
mod ids;
mod models;
mod pace;
mod probe;
pub mod prompts;
mod record;
mod request;
mod runner;
mod shared_part;
mod step;
mod store;
mod tools;

pub use self::answerer::{Answerer, Share};
pub use self::budget::{Promise, expected_tokens};
pub use self::cap::{Cap, Limit};
pub use self::definition::Task;
pub use self::ids::ItemIds;
pub use self::models::Models;
pub use self::record::{Failure, Record};
pub use self::runner::{Runner, Setup, Waiting};
pub use self::shared_part::SharedPart;
pub use self::step::Step;
pub use self::store::TaskStore;
pub use self::tools::Tools;
