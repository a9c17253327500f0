//! A forge, a model host and a runner on loopback, around the real binary.
//!
//! ```ignore
//! let world = World::new();
//! world.model.finds(&[&rounding()]);
//! world.action().input("fail-on", "high").run().expect(3, "complete");
//! world.assert_posted(&[&rounding()]);
//! ```

// Each program that includes the harness uses its own part of it.
#![allow(dead_code, unused_imports)]

pub mod checkout;
pub mod event;
pub mod git;
pub mod github;
pub mod job;
pub mod model;
mod pipeline;
pub mod real_gitea;
pub mod relay;
pub mod run;
pub mod sample;
pub mod server;
pub mod world;

pub use checkout::Checkout;
pub use event::Event;
pub use git::{Edit, deleted, file, symlink};
pub use github::dialect::Forge;
pub use github::people::{AUTHOR, CONTENTS_WRITE, MAINTAINER, PERSONAL, READ_ONLY, READER, STRANGER, WRITE};
pub use github::{Call, fault};
pub use model::{Ending, Failure, Prompt, Reply, Wire};
pub use run::Run;
pub use sample::{Defect, blocking, bypass, layering, module, rounding, swappable, underflow, untested};
pub use serde_json::{Value, json};
pub use world::World;
