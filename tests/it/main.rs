//! Tests of the whole binary. `harness` is the world that it runs in; each other module covers one subject.

mod architecture;
mod bad_input;
mod budget;
mod checkouts;
mod command_line;
mod dedup;
mod events;
mod files;
mod github_faults;
mod hand_off;
mod harness;
mod history;
mod later_pushes;
mod model_faults;
mod networks;
mod outputs;
mod posting;
mod providers;
mod repository_rules;
mod simulation;
mod trust;
mod verifier;
mod when_to_run;
